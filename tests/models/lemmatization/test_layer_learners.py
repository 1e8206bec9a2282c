"""The lemmatizer, the morphologizer and the glosser as learners."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpora.core.document import Token
from corpora.core.tagsets import UPOS
from models.common.labelled_data import LabelledSentence
from models.glossing.glosser import fit_glosser
from models.glossing.resources import build_gloss_resources
from models.lemmatization.lemmatizer import count_lemmas, fit_lemmatizer
from models.lemmatization.resources import build_lemma_resources
from models.morphology.attributes import Word
from models.morphology.morphologizer import build_morphology_resources, fit_morphologizer
from models.morphology.stage import Hint, fit_stage
from tests.support.factories import make_sentence
from tests.support.layer_data import CATALAN, OCCITAN


def label_sentences(sentences, layer):
    return [LabelledSentence(item.tokens, [token.get_value(layer) for token in item.tokens]) for item in sentences]


def predict_values(model, line):
    return [ranking[0][0] for ranking in model.rank_values(make_sentence(line).tokens)]


@cache
def fit_all_learners():
    return [
        fit_lemmatizer(label_sentences(OCCITAN, "lemma"), build_lemma_resources("oc", [], [])),
        fit_morphologizer(
            label_sentences(OCCITAN, "feats"), build_morphology_resources("oc", label_sentences(CATALAN, "feats"))
        ),
        fit_glosser(label_sentences(OCCITAN, "gloss"), build_gloss_resources("qaa", OCCITAN[0].tokens, [], [])),
    ]


def test_without_gold_the_word_list_and_the_raw_text_give_attested_lemmas():
    raw_sentences = [["lo", "lo", "portar", "pòrta", "ostal", "de"]]
    resources = build_lemma_resources("oc", raw_sentences, [count_lemmas(label_sentences(CATALAN, "lemma"))])
    model = fit_lemmatizer([], replace(resources, word_pairs={"las": "les", "lo": "el"}))
    line = "Las/DET pòrta/VERB ostals/NOUN d’/ADP Tolosa/PROPN"
    assert predict_values(model, line) == ["lo", "portar", "ostal", "de", "Tolosa"]


def test_lemmas_are_capitalized_as_those_of_their_tag_are():
    gold = [make_sentence("Hunde/NOUN/Hund Katze/NOUN/Katze Gross/ADJ/gross")]
    model = fit_lemmatizer(label_sentences(gold, "lemma"), build_lemma_resources("gsw", [], []))
    assert predict_values(model, "hüs/NOUN Klein/ADJ") == ["Hüs", "klein"]


@pytest.mark.parametrize(("word", "expected_gloss"), [("ostal/NOUN/ostal", "maison"), ("nacion/NOUN/nacion", "nation")])
def test_without_gold_the_wordnets_and_cognates_give_glosses(word, expected_gloss):
    gloss_senses = [("maison", "00000001-n"), ("nation", "00000002-n"), ("notion", "00000003-n")]
    model = fit_glosser([], build_gloss_resources("qaa", [], gloss_senses, [("ostal", "00000001-n")]))
    assert predict_values(model, word) == [expected_gloss]


def test_a_training_margin_increases_the_score_gap_between_bundles():
    sentences = [
        [Word("can", "NOUN", "can", bundle="Number=Sing")],
        [Word("cans", "NOUN", "can", bundle="Number=Plur")],
    ]
    score_gaps = []
    for margin in (0.0, 3.0):
        stage = fit_stage(sentences, [Hint(), Hint()], margin=margin)
        [row] = stage.compute_scores([[Word("pans", "NOUN", "pan")]], [Hint()])
        scores = dict(zip(stage.bundles, row, strict=True))
        score_gaps.append(scores["Number=Plur"] - scores["Number=Sing"])
    assert 0 < score_gaps[0] < score_gaps[1]


@given(st.lists(st.tuples(st.text("asnl'-İß।é1 ", min_size=1, max_size=6), st.sampled_from(UPOS)), max_size=4))
def test_any_sentence_gets_distinct_values_in_order_of_probability(words):
    tokens = [Token(index, form, upos=upos) for index, (form, upos) in enumerate(words, 1)]
    for model in fit_all_learners():
        rankings = model.rank_values(tokens)
        assert len(rankings) == len(tokens)
        for ranking in rankings:
            probabilities = [probability for _value, probability in ranking]
            assert probabilities == sorted(probabilities, reverse=True)
            assert sum(probabilities) <= 1.001
            assert len(dict(ranking)) == len(ranking)
    assert all(lemma for ranking in fit_all_learners()[0].rank_values(tokens) for lemma, _probability in ranking)
