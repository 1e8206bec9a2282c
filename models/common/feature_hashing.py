"""Sparse features as 64-bit hashes, computed with array operations and once for each word type.

A model stores the sorted hashes that it was trained on (its vocabulary) and one row of weights for each. Hash 0 means
"no feature". Saved models depend on every hash function, multiplier and namespace here: after a change to one of them,
their features are silently not found.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from models.common.arrays import FloatArray, HashArray, IntArray

# Hashed into the weights of saved models: never change these values.
PREFIX_NAMESPACE = "prefix"
SUFFIX_NAMESPACE = "suffix"
TRIGRAM_NAMESPACE = "trigram"

# Trigrams are taken from this many characters at the start of a word.
TRIGRAM_WINDOW_LENGTH = 9
MAX_AFFIX_LENGTH = 5
# Features read the tokens up to this distance on either side.
MAX_CONTEXT_OFFSET = 2
# Tokens summed at a time, so that the partial sums stay in the processor's cache. Tagging is 10% slower without it.
SUM_CHUNK_SIZE = 1000
# With fewer queries than this for each vocabulary entry, binary search is faster than building a bucket table.
MIN_BUCKET_QUERY_RATIO = 1 / 8

# Powers of 2**64 divided by the golden ratio, the usual odd multiplier of multiplicative hashing.
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, power + 1, 2**64) for power in range(MAX_AFFIX_LENGTH)], np.uint64)


class TokenIndex:
    """Sentences flattened into one sequence of tokens, each represented by the id of its word type.

    `types` lists the distinct forms. Type 0 is the empty string, which pads both ends of a sentence.
    `type_ids` is (token_count,). `sentence_lengths` and `sentence_starts` are (sentence_count,).
    """

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self.sentences = sentences
        lengths = np.array([len(sentence) for sentence in sentences], np.intp)
        self.sentence_lengths = lengths
        self.sentence_starts = np.cumsum(lengths) - lengths

        # A new form gets the next id when it is first looked up.
        ids_by_form = defaultdict(count(1).__next__, {"": 0})
        self.type_ids = np.fromiter(map(ids_by_form.__getitem__, chain(*sentences)), np.intp, lengths.sum())
        self.types = list(ids_by_form)

        self._preceding_counts = np.arange(len(self.type_ids)) - np.repeat(self.sentence_starts, lengths)
        self._following_counts = np.repeat(lengths, lengths) - self._preceding_counts - 1
        offsets = range(-MAX_CONTEXT_OFFSET, MAX_CONTEXT_OFFSET + 1)
        self._type_ids_by_offset = {offset: self.shift_values(self.type_ids, offset) for offset in offsets}

    def __len__(self) -> int:
        return len(self.type_ids)

    def shift_values(self, values: IntArray, offset: int) -> IntArray:
        """Return `values[i + offset]` for each token i, or 0 where token i + offset is outside the sentence."""
        shifted = np.roll(values, -offset, axis=0)
        shifted[(self._preceding_counts < -offset) | (self._following_counts < offset)] = 0
        return shifted

    def get_type_ids(self, offset: int) -> IntArray:
        """Return the type id of token i + `offset` for each token i, or 0 outside the sentence."""
        return self._type_ids_by_offset[offset]


class SparseFeatures(NamedTuple):
    """Binary features of a text: token i has the features `hashes[row_indices[i]]`.

    `hashes` is (row_count, feature_count), usually with a row for each word type. `row_indices` is (token_count,).
    """

    hashes: HashArray
    row_indices: IntArray


class AffixHasher:
    """Hash character n-grams of `words`. Each result has a row for each word, with 0 where the word is too short.

    The end of a word counts as a character, so the n-gram that contains a whole word differs from the same letters in
    a longer word.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words

    @cached_property
    def _code_points(self) -> HashArray:
        return _encode_code_points(self.words, TRIGRAM_WINDOW_LENGTH)

    @cached_property
    def _suffix_hashes(self) -> HashArray:
        reversed_words = [word[::-1] for word in self.words]
        return _hash_row_prefixes(_encode_code_points(reversed_words, MAX_AFFIX_LENGTH))

    def hash_prefixes(self, max_length: int) -> HashArray:
        """Return a column for each prefix length from 1 to `max_length`."""
        return add_namespace(PREFIX_NAMESPACE, _hash_row_prefixes(self._code_points[:, :max_length]))

    def hash_suffixes(self, max_length: int, min_length: int = 1) -> HashArray:
        """Return a column for each suffix length from `min_length` to `max_length`."""
        return add_namespace(SUFFIX_NAMESPACE, self._suffix_hashes[:, min_length - 1 : max_length])

    def hash_trigrams(self) -> HashArray:
        """Return a column for each trigram that starts after the first character."""
        first = self._code_points[:, 1:-2]
        second = self._code_points[:, 2:-1]
        third = self._code_points[:, 3:]
        hashes = first * _MULTIPLIERS[0] + second * _MULTIPLIERS[1] + third * _MULTIPLIERS[2]
        return add_namespace(TRIGRAM_NAMESPACE, hashes * (third > 0))


def _encode_code_points(words: Sequence[str], width: int) -> HashArray:
    """Return (word_count, width): the first code points of each word, then 1 to mark its end, then zeros."""
    truncated_words = np.array(words, f"U{width}")
    code_points = truncated_words.view(np.uint32).reshape(-1, width).astype(np.uint64)
    code_points[:, 1:] += (code_points[:, 1:] == 0) & (code_points[:, :-1] > 0)
    return code_points


def _hash_row_prefixes(code_points: HashArray) -> HashArray:
    """Return the polynomial hash of `code_points[i, : j + 1]` at [i, j], or 0 past the end of word i."""
    width = code_points.shape[1]
    terms = code_points * _MULTIPLIERS[:width]
    prefix_hashes = np.cumsum(terms, axis=1, dtype=np.uint64)
    prefix_hashes *= code_points > 0
    return prefix_hashes


def hash_strings(strings: Sequence[str]) -> HashArray:
    """Return the hashes of `strings`, as a (string_count, 1) column."""
    checksums = np.fromiter(map(zlib.crc32, map(str.encode, strings)), np.uint64, len(strings))
    # The empty string has checksum 0, which would mean "no feature".
    return _mix_bits(checksums[:, None] + np.uint64(1))


def add_namespace(namespace: str, hashes: HashArray) -> HashArray:
    """Return `hashes` rehashed with `namespace`, so that equal values of two features differ. 0 stays 0."""
    return _mix_bits(hashes + np.uint64(zlib.crc32(namespace.encode()))) * (hashes > 0)


def conjoin_features(first: HashArray, second: HashArray) -> HashArray:
    """Return the hashes of the ordered pairs (`first`, `second`), with broadcasting. 0 in either gives 0."""
    return _mix_bits(first * _MULTIPLIERS[2] + second) * ((first > 0) & (second > 0))


def _mix_bits(hashes: HashArray) -> HashArray:
    """Spread `hashes` uniformly over 64 bits: multiply, xor-shift, multiply."""
    mixed = hashes * _MULTIPLIERS[0]
    mixed ^= mixed >> np.uint64(31)
    mixed *= _MULTIPLIERS[1]
    return mixed


def build_vocabulary(feature_groups: Sequence[SparseFeatures]) -> HashArray:
    """Return 0 followed by the sorted, distinct hashes that at least one token has."""
    used_hashes = [np.zeros(1, np.uint64)]
    for hashes, row_indices in feature_groups:
        is_used = np.bincount(row_indices, minlength=len(hashes)) > 0
        used_hashes.append(hashes[is_used].ravel())
    sorted_hashes = np.sort(np.concatenate(used_hashes))
    differs_from_previous = sorted_hashes[1:] != sorted_hashes[:-1]
    is_first = np.append(True, differs_from_previous)
    return sorted_hashes[is_first]


def find_vocabulary_indices(vocabulary: HashArray, hashes: HashArray) -> IntArray:
    """Return the index in `vocabulary` of each of `hashes`, or 0 if it is absent. The shape is that of `hashes`."""
    queries = hashes.ravel()
    if len(queries) < MIN_BUCKET_QUERY_RATIO * len(vocabulary):
        indices = np.searchsorted(vocabulary, queries)
        is_present = vocabulary.take(indices, mode="clip") == queries
        return (indices * is_present).reshape(hashes.shape)
    return _search_buckets(vocabulary, queries).reshape(hashes.shape)


def _search_buckets(vocabulary: HashArray, queries: HashArray) -> IntArray:
    """Return the index in `vocabulary` of each query, or 0. Tagging is 12% slower with `np.searchsorted` instead.

    Hashes are uniform, so their high bits select a bucket of one or two consecutive entries, which is then scanned.
    """
    last_index = len(vocabulary) - 1
    bit_count = len(vocabulary).bit_length()
    shift = np.uint64(64 - bit_count)
    bucket_starts = np.full(1 << bit_count, last_index, np.int32)
    # Assigned in descending order, so that the lowest index of each bucket is the one that remains.
    reversed_buckets = (vocabulary[::-1] >> shift).view(np.int64)
    bucket_starts[reversed_buckets] = np.arange(last_index, -1, -1, dtype=np.int32)

    indices = bucket_starts.take((queries >> shift).view(np.int64))
    entries = vocabulary.take(indices)
    pending = np.flatnonzero(entries < queries)
    while len(pending):
        has_next_entry = indices[pending] < last_index
        pending = pending[has_next_entry]
        indices[pending] += 1
        next_entries = vocabulary.take(indices[pending])
        entries[pending] = next_entries
        is_below_query = next_entries < queries[pending]
        pending = pending[is_below_query]
    return indices * (entries == queries)


def sum_feature_weights(
    feature_groups: Sequence[SparseFeatures], vocabulary: HashArray, weights: FloatArray
) -> FloatArray:
    """Return (token_count, tag_count): the sum of `weights` (vocabulary_size, tag_count) over each token's features."""
    all_hashes = np.concatenate([group.hashes.ravel() for group in feature_groups])
    group_ends = np.cumsum([group.hashes.size for group in feature_groups])
    indices_by_group = np.split(find_vocabulary_indices(vocabulary, all_hashes), group_ends[:-1])
    tables = []
    for group, indices in zip(feature_groups, indices_by_group, strict=True):
        indicators = build_indicator_matrix(indices.reshape(group.hashes.shape), len(weights))
        tables.append((indicators @ weights, group.row_indices))
    return np.vstack(list(iter_row_sums(tables)))


def iter_row_sums(tables: Sequence[tuple[FloatArray, IntArray]]) -> Iterator[FloatArray]:
    """Yield the sum of `table[row_indices]` over the (table, row_indices) pairs, `SUM_CHUNK_SIZE` tokens at a time."""
    first_table, first_row_indices = tables[0]
    for start in range(0, len(first_row_indices), SUM_CHUNK_SIZE):
        chunk = slice(start, start + SUM_CHUNK_SIZE)
        total = first_table.take(first_row_indices[chunk], axis=0)
        for table, row_indices in tables[1:]:
            total += table.take(row_indices[chunk], axis=0)
        yield total


def build_indicator_matrix(column_indices: IntArray, column_count: int) -> csr_array:
    """Return a float32 matrix whose row i has ones in the columns `column_indices[i]`, except in column 0."""
    row_count, row_width = column_indices.shape
    columns = column_indices.astype(np.int32).ravel()
    row_offsets = np.arange(0, columns.size + 1, row_width, dtype=np.int32)
    matrix = csr_array(((columns > 0).astype(np.float32), columns, row_offsets), (row_count, column_count))
    matrix.eliminate_zeros()
    return matrix
