"""The phrase-based translator and its splits."""

import io
from math import exp

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from corpora.progress import ignore_progress
from models.alignment.data import Link
from models.common import serialization
from models.translation import SourceSentence
from models.translation.smt import preprocessing
from models.translation.smt.bleu import compute_bleu, compute_bleu_statistics
from models.translation.smt.language_model import END, train_language_model
from models.translation.smt.phrase_table import extract_phrase_pairs
from models.translation.smt.translator import PhraseTranslator, train_phrase_translator
from tests.support.parallel_data import LINKS, PAIRS


@pytest.fixture(scope="module")
def translator():
    return train_phrase_translator([pair for index, pair in enumerate(PAIRS) if index % 4], PAIRS[::4], [], "en")


def test_an_unseen_sentence_is_translated_and_reordered_with_the_decoders_links(translator):
    [translation] = translator.translate(
        [SourceSentence(0, ["The", "red", "bird", "follows", "a", "bird", "."])], ignore_progress
    )
    assert translation.text == "Le oiseau rouge suit un oiseau ."
    assert {link[:2] for link in translation.links} == LINKS


def test_a_name_is_copied_and_linked_but_an_unknown_word_is_only_copied(translator):
    words, links = translator.decode(["Rex", "sees", "marmalade", "dogs"])
    assert words == ["Rex", "voit", "marmalade", "chien"]
    assert [link[:2] for link in links] == [(0, 0), (1, 1), (3, 3)]


def test_a_long_sentence_is_translated_to_its_end(translator):
    words, links = translator.decode(PAIRS[0][0] * 30)
    assert words == PAIRS[0][1] * 30
    assert max(links)[:2] == (209, 209)


def test_a_translator_is_stored_as_data_and_reads_back_the_same(translator):
    serialization.write_model_archive(file := io.BytesIO(), {}, translator.to_data())
    data = serialization.read_model_archive(file)[1]
    assert set(data.values) == {"source_language", "table", "language_model", "weights"}
    assert set(data.values["language_model"]) == {"probabilities", "back_offs", "unknown"}
    assert PhraseTranslator.from_data(data) == translator
    data.values["table"]["dog"][0][1] = [[0, 7]]
    with pytest.raises(ValueError, match="dog"):
        PhraseTranslator.from_data(data)


def test_a_phrase_holds_no_word_that_is_linked_outside_it():
    phrase_pairs = {phrase[:2] for phrase in extract_phrase_pairs(("abc", "xyz"), [Link(0, 0), Link(1, 2), Link(2, 1)])}
    assert phrase_pairs == {("a", "x"), ("b", "z"), ("c", "y"), ("b c", "y z"), ("a b c", "x y z")}


@given(st.lists(st.lists(st.sampled_from("abcd"), max_size=6), min_size=1), st.sampled_from(["ab", "cc", "za", "zz"]))
def test_the_language_models_probabilities_add_up_to_one(sentences, context):
    model = train_language_model(sentences)
    words = {word for sentence in sentences for word in sentence} | {END, "unseen"}
    assert sum(exp(model.score_trigram(*context, word)) for word in words) == pytest.approx(1, abs=0.01)


def test_bleu_matches_sacrebleu():
    references = [target for _source, target in PAIRS[:40]]
    hypotheses = [target[1:4] + target[: index % 6] for index, target in enumerate(references)]
    actual = compute_bleu(
        np.sum([compute_bleu_statistics(*pair) for pair in zip(hypotheses, references, strict=True)], axis=0)
    )
    expected = sacrebleu.corpus_bleu(
        list(map(" ".join, hypotheses)), [list(map(" ".join, references))], tokenize="none"
    )
    assert actual == pytest.approx(expected.score)


def test_cleaning_removes_markup_and_redundant_punctuation_and_unifies_spellings():
    assert preprocessing.clean_parallel_text("<p>«Cafe\u0301 &amp; <b>thé</b>»!!!</p>", "fr") == [
        '"',
        "Café",
        "&",
        "thé",
        '"',
        "!",
    ]


def test_long_unbalanced_empty_and_repeated_pairs_are_counted_and_left_out():
    texts = [("a b", "c d"), ("A b", "c d"), ("a " * 51, "c " * 50), ("a", "c " * 10), ("<br>", "c")]
    splits = preprocessing.split_parallel_data(texts, "en", "fr")
    assert splits.train == [(("a", "b"), ("c", "d"))]
    assert splits.dropped == {"repeated": 1, "long": 1, "ratio": 1, "empty": 1}


def test_the_split_is_the_papers_and_keeps_a_sentences_translations_together():
    splits = preprocessing.split_parallel_data(
        [(f"this is number {n}", word) for n in range(2000) for word in "ab"], "en", "fr"
    )
    assert [len(part) / 4000 for part in splits[:3]] == pytest.approx([0.85, 0.1, 0.05], abs=0.02)
    assert not {source for source, _ in splits.train} & {source for source, _ in splits.tune + splits.test}
