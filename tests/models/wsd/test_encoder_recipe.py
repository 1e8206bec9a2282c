"""The recipe "encoder": its examples, its scores and the candidates that it adds."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file

from corpora.core.document import Sentence, Token
from corpora.exceptions import UserError
from corpora.progress import ignore_progress
from models.common.encoder_store import MINILM, download_encoders
from models.common.subword_embeddings import read_subword_embeddings
from models.wsd import ENCODER_MODEL
from models.wsd.data import DocumentChunk, Instance, Lexicons
from models.wsd.example_selection import select_training_examples
from models.wsd.training import fit_classifier, prepare_training_data
from tests.models.wsd import toy_wordnet as toy
from tests.models.wsd.toy_wordnet import (
    LEXICONS,
    build_projected_sentence,
    make_chunk,
    make_chunks,
    predict_sense,
    reload_classifier,
)
from tests.support.factories import make_sentence
from tests.support.tiny_encoder import create_tiny_encoder

FORMS = st.sampled_from(["banque", "souris", "l'", "_", "-"]) | st.text(min_size=1, max_size=6)
TAGS = st.sampled_from(["", "NOUN", "VERB", "ADV", "X"])
HINTS = st.sampled_from([(), (toy.LOAN,), (toy.SWIM, "09999999-v")])
ENGLISH_LINES = [
    f"the cat ate a mouse/NOUN/mouse/{toy.RODENT}",
    f"click with the mouse/NOUN/mouse/{toy.DEVICE}",
    f"a grey mouse/NOUN/mouse/{toy.RODENT} hid from the owl",
    f"move the mouse/NOUN/mouse/{toy.DEVICE} to the top of the screen",
    f"we sat on the grassy bank/NOUN/bank/{toy.SHORE}",
    f"the bank/NOUN/bank/{toy.BANK} closed my account",
]


def fit_from_english(chunks=()):
    english_chunks = make_chunks(ENGLISH_LINES, is_gold=True)
    return reload_classifier(fit_classifier(chunks, LEXICONS, "fr", "encoder", english_chunks=english_chunks))


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    """Replace the encoder with one that has random weights."""
    directory = tmp_path_factory.mktemp("encoder")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ORPAIL_ENCODERS", json.dumps({ENCODER_MODEL: create_tiny_encoder(directory)}))
        yield directory


@pytest.fixture(scope="module")
def tiny_classifier(tiny_encoder):
    return fit_from_english(make_chunks())


@pytest.fixture(scope="module")
def pretrained_classifier():
    """A classifier that has seen no French example, on the smallest pretrained multilingual encoder."""
    try:
        download_encoders([MINILM])
    except UserError as error:
        pytest.skip(f"needs a model download: {error}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("models.wsd.scorers.encoder.ENCODER_MODEL", MINILM)
        return fit_from_english()


def list_selected_examples(chunks, english_chunks=()):
    _vocabulary, data = prepare_training_data(chunks, english_chunks, LEXICONS, "fr", None, ignore_progress)
    return [
        (batch.candidates.chunk.get_head_token(instance).form, *instance.senses)
        for batch in select_training_examples(data)
        for instance in batch.candidates.instances
    ]


def test_the_encoder_is_trained_on_gold_and_on_the_english_source_of_a_projection():
    unreviewed_sentence = build_projected_sentence(f"banque/NOUN/banque/{toy.BANK}", f"bank/NOUN/bank/{toy.SHORE}")
    gold_sentence = build_projected_sentence(toy.RICH, "a private bank has money")
    chunks = [make_chunk(unreviewed_sentence), make_chunk(gold_sentence, is_gold=True)]
    assert list_selected_examples(chunks) == [("banque", toy.BANK), ("bank", toy.SHORE)]


def test_english_gold_that_is_also_the_source_of_a_projection_is_selected_once():
    source_line = f"bank/NOUN/bank/{toy.SHORE}"
    chunks = [make_chunk(build_projected_sentence(f"banque/NOUN/banque/{toy.BANK}", source_line))]
    assert list_selected_examples(chunks, make_chunks([source_line], is_gold=True)) == [("bank", toy.SHORE)]


def test_within_the_token_limit_a_new_sense_is_preferred_to_a_repeated_one(monkeypatch):
    monkeypatch.setattr("models.wsd.example_selection.MAX_SOURCE_TOKEN_COUNT", 3)
    lines = [f"bank/NOUN/bank/{toy.SHORE}"] * 5 + [f"a bank/NOUN/bank/{toy.BANK}"]
    examples = list_selected_examples([], make_chunks(lines, is_gold=True))
    assert examples == [("bank", toy.SHORE), ("bank", toy.BANK)]


def test_subword_embeddings_match_the_checkpoint(tiny_encoder):
    expected = load_file(tiny_encoder / "model.safetensors")["embeddings.word_embeddings.weight"]
    subword_ids = np.array([58, 0, 7])
    np.testing.assert_allclose(read_subword_embeddings(ENCODER_MODEL, subword_ids), expected[subword_ids], atol=0.02)


def test_with_skip_encoder_an_encoder_model_ranks_like_a_light_one_and_needs_no_encoder(tiny_encoder, monkeypatch):
    encoder_classifier = reload_classifier(fit_classifier(make_chunks(), LEXICONS, "fr", "encoder"))
    monkeypatch.setenv("ORPAIL_ENCODERS", json.dumps({ENCODER_MODEL: str(tiny_encoder / "missing")}))
    chunk = make_chunk(make_sentence(toy.MUDDY))
    expected_rankings = fit_classifier(make_chunks(), LEXICONS, "fr", "light").rank_senses(chunk)
    assert encoder_classifier.rank_senses(chunk, skip_encoder=True) == expected_rankings


@pytest.mark.parametrize("language", ["en", "fr"])
def test_one_unambiguous_example_is_enough_to_train(tiny_encoder, language):
    lexicons = LEXICONS if language == "fr" else Lexicons(toy.SYNSETS, toy.ENGLISH)
    classifier = fit_classifier(
        make_chunks([f"fish/NOUN/fish/{toy.FISH}"], is_gold=True), lexicons, language, "encoder"
    )
    assert predict_sense(reload_classifier(classifier), "fish/NOUN", 0) == toy.FISH


@settings(max_examples=25, deadline=None)
@given(st.lists(st.tuples(FORMS, TAGS, HINTS), min_size=1, max_size=6))
def test_any_instance_gets_distinct_senses_with_valid_probabilities(tiny_classifier, words):
    sentence = Sentence([Token(token_id, form, upos=upos) for token_id, (form, upos, _hint) in enumerate(words, 1)])
    instances = [Instance(0, index, hint_senses=hint, hint_odds=4) for index, (*_token, hint) in enumerate(words)]
    for ranking, hint_probability, hint_fit in tiny_classifier.assess_senses(DocumentChunk([sentence], instances)):
        probabilities = list(dict(ranking).values())
        assert len(probabilities) == len(ranking)
        assert probabilities == sorted(probabilities, reverse=True)
        assert 0 < sum(probabilities) < 1
        assert 0 <= hint_probability < 1
        assert 0 <= hint_fit <= 1


def test_an_unknown_content_word_is_an_instance_and_an_unknown_name_is_not(tiny_classifier):
    sentence = make_sentence("Dupont/PROPN zzz/DET komputer/NOUN 12/NOUN")
    assert [instance.head_index for instance in tiny_classifier.find_instances(sentence, 0)] == [2]
    assert predict_sense(tiny_classifier, "komputer/NOUN", 0, skip_encoder=True) is None


def test_a_few_gold_examples_outweigh_the_added_candidates(tiny_encoder):
    classifier = fit_from_english(make_chunks([f"fishe/NOUN/fishe/{toy.LOAN}"] * 3, is_gold=True))
    assert predict_sense(classifier, "fishe/NOUN", 0) == toy.LOAN


def test_the_encoder_matches_french_words_with_english_glosses(pretrained_classifier):
    # None of the context words is in the lexicons, so only the encoder can use them.
    assert predict_sense(pretrained_classifier, "Le chat affamé dévore une souris/NOUN", 5) == toy.RODENT
    assert predict_sense(pretrained_classifier, "Cliquez sur l' écran avec la souris/NOUN", 6) == toy.DEVICE


@pytest.mark.parametrize(
    ("word", "synset_id"), [("poisson", toy.FISH), ("monnaie", toy.MONEY), ("computeur", toy.COMPUTER)]
)
def test_a_word_that_no_wordnet_lists_gets_the_sense_of_its_translation(pretrained_classifier, word, synset_id):
    assert predict_sense(pretrained_classifier, f"Il demande un {word}/NOUN", 3) == synset_id


def test_a_hinted_sense_fits_better_if_its_gloss_matches_the_word(pretrained_classifier):
    instances = [Instance(0, 2, hint_senses=(synset_id,)) for synset_id in (toy.RODENT, toy.LOAN)]
    sentence = make_sentence("Le chat souris/NOUN")
    matching, unrelated = pretrained_classifier.assess_senses(DocumentChunk([sentence], instances))
    assert matching.hint_fit > unrelated.hint_fit
    assert matching.hint_probability > unrelated.hint_probability
