"""The aligner, its HMM, its metrics and its file formats."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.exceptions import UserError
from corpora.formats import InputFile
from harness.parallel_corpora import read_english_french_pairs
from models.alignment import hmm
from models.alignment.aligner import Aligner
from models.alignment.data import (
    SURE_LINK_THRESHOLD,
    GoldLinks,
    Link,
    read_gold_links,
    read_sentence_pairs,
    write_pharaoh,
)
from models.alignment.embedding_similarity import ENCODER, compute_embedding_scores
from models.alignment.metrics import compute_alignment_scores
from tests.support.format_io import write_file
from tests.support.parallel_data import LINKS, LONG_PAIR_COUNT, PAIRS

SENTENCES = st.lists(st.sampled_from(["a", "cat", "chat", "Paris", ".", "বই", "\u0301"]), max_size=9)


def get_sure_links(links):
    return {link[:2] for link in links if link.confidence >= SURE_LINK_THRESHOLD}


def test_co_occurring_words_are_linked_even_out_of_order():
    assert all(get_sure_links(links) == LINKS for links in Aligner().align(PAIRS)[:LONG_PAIR_COUNT])


def test_earlier_counts_align_a_single_sentence():
    aligner = Aligner()
    aligner.partial_fit(PAIRS)
    [links] = aligner.align(
        [(["the", "red", "bird", "hears", "a", "cat", "."], ["le", "oiseau", "rouge", "entend", "un", "chat", "."])]
    )
    assert get_sure_links(links) == LINKS


def test_spelling_alone_links_cognates_and_names():
    [links] = Aligner().align([(["Atlanta", "'s", "recent", "election"], ["élection", "récente", "d'", "Atlanta"])])
    assert get_sure_links(links) >= {(0, 3), (2, 1), (3, 0)}


@given(st.lists(st.tuples(SENTENCES, SENTENCES), max_size=6))
def test_links_are_always_inside_their_sentences_with_a_probability(pairs):
    for (source, target), links in zip(pairs, Aligner().align(pairs), strict=True):
        assert all(i < len(source) and j < len(target) and 0 < weight <= 1 for i, j, weight in links)


def test_a_very_long_sentence_is_aligned_to_its_end():
    words = [f"{number}" for number in range(400)]
    assert get_sure_links(Aligner().align([(words, words)])[0]) == {(index, index) for index in range(400)}


@given(st.integers(0, 1000))
def test_hmm_posteriors_match_exhaustive_enumeration(seed):
    rng = np.random.default_rng(seed)
    distortion = hmm.build_initial_distortion()
    # Three words, one sentence, and three positions followed by one of padding.
    emissions = rng.random((3, 1, 4), np.float32)
    emissions[:, :, 3] = 0
    null_weights = rng.random((3, 1), np.float32)
    expected = np.zeros((3, 4))
    total_weight = 0
    for path in product([None, 1, 2, 3], repeat=3):
        weight = 1
        state = 0
        for word, position in enumerate(path):
            if position is None:
                weight *= null_weights[word, 0]
                continue
            transitions = distortion[np.arange(1, 4) - state + hmm.MAX_JUMP]
            weight *= emissions[word, 0, position - 1] * transitions[position - 1] / transitions.sum()
            state = position
        weight *= distortion[4 - state + hmm.MAX_JUMP]
        total_weight += weight
        for word, position in enumerate(path):
            if position is not None:
                expected[word, position - 1] += weight
    posteriors, _jump_counts = hmm.compute_posteriors(emissions, null_weights, np.array([3]), distortion)
    assert np.allclose(posteriors[:, 0], expected / total_weight, atol=1e-5)


def test_aer_accepts_possible_links_and_ignores_unsure_ones():
    gold = GoldLinks(sure={(0, 0), (1, 1)}, possible={(0, 0), (1, 1), (1, 2)})
    predicted = [Link(0, 0), Link(1, 2), Link(2, 2), Link(1, 1, 0.2)]
    assert compute_alignment_scores([predicted], [gold]) == {"aer": 40.0, "precision": 66.67, "recall": 50.0}
    assert write_pharaoh(predicted) == "0-0 1-2 2-2"


@pytest.mark.parametrize("text", ["1-1 2p2\n", "0-0 1?1\n"])
def test_gold_links_may_count_from_zero_or_one(tmp_path, text):
    assert read_gold_links(InputFile(write_file(tmp_path, text)), [("ab", "cd")]) == [
        GoldLinks({(0, 0)}, {(0, 0), (1, 1)})
    ]


def test_pairs_keep_their_lines_and_their_no_break_spaces(tmp_path):
    path = write_file(tmp_path, "\ufeff10,000  men ||| 10\xa0000 hommes\r\n\r\nyes |||\r\n")
    assert read_sentence_pairs(path) == [(["10,000", "men"], ["10\xa0000", "hommes"]), ([], []), (["yes"], [])]


def test_a_line_without_the_separator_is_rejected_with_its_line_number(tmp_path):
    with pytest.raises(UserError, match="line 2"):
        read_sentence_pairs(write_file(tmp_path, "a ||| b\nc d\n"))


@pytest.fixture
def hansards(shared):
    pairs = read_sentence_pairs(shared / "data/alignment/hansards-en-fr.src-tgt")
    return pairs, read_gold_links(InputFile(shared / "data/alignment/hansards-en-fr.gold"), pairs)


def test_the_statistical_aligner_has_an_aer_under_seven_percent_on_the_hansards(shared, hansards):
    aligner = Aligner()
    aligner.partial_fit(read_english_french_pairs(shared / "data"))
    assert compute_alignment_scores(aligner.align(hansards[0]), hansards[1])["aer"] < 7


@pytest.fixture
def encoder_aligner():
    try:
        ENCODER.encode_subwords([["word"]])
    except UserError as error:
        pytest.skip(str(error))
    return Aligner(compute_embedding_scores)


def test_the_encoder_aligner_has_an_aer_under_five_percent_on_the_hansards(encoder_aligner, hansards):
    assert compute_alignment_scores(encoder_aligner.align(hansards[0]), hansards[1])["aer"] < 5


@pytest.mark.parametrize(
    ("source", "target", "links"),
    [("yes", "oui", {(0, 0)}), ("the white house", "la maison blanche", {(0, 0), (1, 2), (2, 1)})],
)
def test_the_encoder_needs_no_other_sentence(encoder_aligner, source, target, links):
    assert get_sure_links(encoder_aligner.align([(source.split(), target.split())])[0]) == links
