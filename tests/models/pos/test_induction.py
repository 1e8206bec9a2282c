"""Inducing a word list, at training and on the text being tagged."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.pos import TaggerConfig
from models.pos.adaptation import adapt_tagger
from models.pos.data import RuntimeContext, TransferResources
from models.pos.induction.candidates import Candidate, find_validated_tags, select_pairs
from models.pos.induction.decipherment import induce_candidates
from models.pos.induction.related_hmm import fit_related_hmm
from models.pos.induction.spelling import EditModel
from models.pos.serialization import deserialize_tagger, serialize_tagger
from models.pos.training import fit_tagger
from models.pos.transposition import WordList, load_default_word_list
from tests.support.pos_data import CATALAN, RESPELLED_CATALAN, make_examples

CONTEXT = RuntimeContext()
CATALAN_EXAMPLES = make_examples(CATALAN)
HMM = fit_related_hmm(CATALAN_EXAMPLES)
EXAMPLES = make_examples(RESPELLED_CATALAN)
SENTENCES = [example.forms for example in EXAMPLES]


def fit_light_tagger(sentences=(), word_pairs=None, examples=()):
    resources = TransferResources("qaa", {"ca": CATALAN_EXAMPLES}, sentences, word_pairs or {})
    return fit_tagger(TaggerConfig("light"), resources, examples, CONTEXT)


def test_pairs_are_found_by_spelling_and_by_context():
    pairs = select_pairs(induce_candidates(HMM, SENTENCES, WordList({})), {})
    assert {"manja": "menja", "sens": "sense", "e": "i"}.items() <= pairs.items()


def test_a_listed_or_rejected_form_is_not_induced():
    transfer_model = fit_light_tagger(SENTENCES, {"manja": "parla", "sens": "sens"}).transfer_model
    assert transfer_model.word_list.transpose_sentences([["Manja", "sens", "e"]]) == [["Parla", "sens", "i"]]


def test_a_starter_list_needs_no_induction():
    tagger = fit_light_tagger(SENTENCES, load_default_word_list("oc"))
    assert tagger.transfer_model.candidates == {}
    assert adapt_tagger(tagger, SENTENCES, CONTEXT) is tagger


def test_a_validated_tag_selects_the_equivalent():
    candidates = {"a": [Candidate("a", "ADP", 0.9), Candidate("ha", "AUX", 0.05)]}
    assert select_pairs(candidates, find_validated_tags([("A", "")])) == {"a": "a"}
    assert select_pairs(candidates, find_validated_tags([("A", "AUX")])) == {"a": "ha"}
    assert select_pairs(candidates, find_validated_tags([("A", "INTJ")])) == {}


def test_training_drops_a_pair_that_the_gold_contradicts():
    assert "sens" in fit_light_tagger(SENTENCES).transfer_model.induced_pairs
    assert "sens" not in fit_light_tagger(SENTENCES, examples=make_examples(["sens/INTJ"])).transfer_model.induced_pairs


def test_a_saved_tagger_with_no_raw_text_adapts_to_the_text_being_tagged():
    tagger = deserialize_tagger(serialize_tagger(fit_light_tagger()))
    adapted = adapt_tagger(tagger, [*SENTENCES, []], CONTEXT)
    assert adapted.transfer_model.induced_pairs["e"] == "i"
    assert adapted.upos_head.evaluate(EXAMPLES, CONTEXT).percent == 100
    assert tagger.transfer_model.induced_pairs == {}


def test_the_edit_model_learns_a_regular_change():
    model = EditModel(["cantar"], ["chantar", "cuntar"], np.array([0, 0]), np.array([0, 1]))
    assert model.score_pairs().argmax() == 1
    model.fit([("cant", "chant", 30), ("car", "char", 30)])
    assert model.score_pairs().argmax() == 0


@given(st.lists(st.lists(st.text("aeLs'.1«ক\u0301\n", max_size=25), max_size=5), max_size=4))
def test_the_candidates_of_any_text_are_probabilities_of_related_words(sentences):
    for candidates in induce_candidates(HMM, sentences, WordList({})).values():
        assert {candidate.word for candidate in candidates} <= set(HMM.words)
        total = sum(candidate.probability for candidate in candidates)
        assert total == pytest.approx(0.5, abs=0.51)
