"""Affix hashes, and the lookup of hashes in a vocabulary."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.common.feature_hashing import (
    AffixHasher,
    SparseFeatures,
    build_vocabulary,
    find_vocabulary_indices,
    hash_strings,
)


@given(st.lists(st.text("abé𐌰", min_size=3, max_size=30), min_size=2, max_size=2))
def test_two_words_share_a_suffix_hash_exactly_when_they_share_the_suffix(words):
    first, second = AffixHasher(words).hash_suffixes(3)
    assert (first == second).tolist() == [words[0][-length:] == words[1][-length:] for length in (1, 2, 3)]


@given(st.sets(st.integers(1, 2**64 - 1), max_size=40), st.lists(st.integers(0, 2**64 - 1), max_size=40))
def test_lookup_finds_hashes_of_any_value(known_hashes, other_hashes):
    vocabulary = [0, *sorted(known_hashes)]
    queries = [*known_hashes, *other_hashes]
    indices = find_vocabulary_indices(np.array(vocabulary, np.uint64), np.array(queries, np.uint64))
    assert indices.tolist() == [vocabulary.index(query) if query in known_hashes else 0 for query in queries]


def test_a_hash_that_no_token_has_gets_index_zero():
    hashes = hash_strings(["lo", "can", "unused"])
    vocabulary = build_vocabulary([SparseFeatures(hashes, np.array([0, 1]))])
    assert (find_vocabulary_indices(vocabulary, hashes)[:, 0] > 0).tolist() == [True, True, False]
