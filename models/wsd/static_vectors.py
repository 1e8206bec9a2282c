"""Vectors of words and of synsets, from an encoder's input embeddings alone.

Running the network on all of WordNet's glosses takes most of an hour. These vectors take seconds, and since each also
covers the synset's relatives, they select senses as well.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from corpora.formats.wordnet import Synset
from models.common.arrays import FloatArray, IntArray
from models.common.subword_embeddings import list_subword_ids, read_subword_embeddings
from models.wsd.array_operations import (
    count_columns,
    count_rows_by_column,
    normalize_l2,
    normalize_sparse_rows,
    quantize_directions,
    split_rows,
)
from models.wsd.relations import build_relation_matrix

SYNSET_DIMENSION_COUNT = 256
# The weights of a synset's lemmas and examples. Its definition has weight 1.
LEMMA_WEIGHT = 0.7
EXAMPLE_WEIGHT = 0.3
# A word in this many glosses has half the weight of a rare one.
HALF_WEIGHT_GLOSS_COUNT = 1500
# Each round adds the relatives' vectors with this weight, so two rounds reach the relatives of relatives.
RELATIVE_WEIGHT = 0.8
PROPAGATION_ROUND_COUNT = 2
# Each principal axis is scaled by its standard deviation to this power, which halfway whitens the vectors.
WHITENING_EXPONENT = -0.5
# Keeps that scale finite on an axis that no synset uses.
MIN_AXIS_STD = 0.01
# The axes are estimated from about this many synsets.
AXIS_SAMPLE_COUNT = 6000

_WORD_PATTERN = re.compile(r"[A-Za-z]{2,}|\d+")


class WordVectors(NamedTuple):
    """The unit vectors of many words, as the product of two far smaller factors."""

    # (word_count, subword_count)
    weights: csr_array
    # (subword_count,) and (subword_count, width): the subwords' ids and centred embeddings.
    subword_ids: IntArray
    embeddings: FloatArray

    def to_dense(self) -> FloatArray:
        return self.weights @ self.embeddings


class SynsetVectors(NamedTuple):
    """The result of `build_synset_vectors`."""

    # (synset_count, dimension_count) in int8.
    vectors: IntArray
    # (width, dimension_count): maps a word's static vector to the space of `vectors`.
    axes: FloatArray
    # (width,): the argument `mean` of `embed_words`.
    subword_mean: FloatArray


def embed_words(model: str, words: Sequence[str], mean: FloatArray) -> WordVectors:
    """Return the normalized sum of each word's subword embeddings, from each of which `mean` is subtracted."""
    counts, subword_ids = _count_subwords(model, words)
    embeddings = read_subword_embeddings(model, subword_ids)
    embeddings -= mean
    return _normalize_words(counts, subword_ids, embeddings)


def build_synset_vectors(model: str, synsets: Sequence[Synset]) -> SynsetVectors:
    """Return a vector for each of `synsets`: the weighted mean of the words of its gloss and of its relatives'."""
    words, part_matrices = _count_gloss_words(synsets)
    subword_counts, subword_ids = _count_subwords(model, words)
    embeddings = read_subword_embeddings(model, subword_ids)
    subword_mean = subword_counts.sum(axis=0) @ embeddings / subword_counts.sum()
    embeddings -= subword_mean
    word_vectors = _normalize_words(subword_counts, subword_ids, embeddings)
    parts = [matrix @ word_vectors.weights for matrix in part_matrices]

    stride = len(synsets) // AXIS_SAMPLE_COUNT + 1
    sampled_parts = [part[::stride] for part in parts]
    part_means = [normalize_l2(part @ word_vectors.embeddings).mean(axis=0) for part in sampled_parts]
    sample = _combine_parts(sampled_parts, part_means, word_vectors.embeddings)
    _eigenvalues, eigenvectors = np.linalg.eigh(sample.T @ sample)
    axes = eigenvectors[:, ::-1][:, :SYNSET_DIMENSION_COUNT].copy()
    axis_stds = (sample @ axes).std(axis=0)
    axes *= np.maximum(axis_stds, MIN_AXIS_STD) ** WHITENING_EXPONENT

    vectors = np.empty((len(synsets), axes.shape[1]), np.int8)
    for rows in split_rows(len(synsets)):
        block = _combine_parts([part[rows] for part in parts], part_means, word_vectors.embeddings)
        vectors[rows] = quantize_directions(block @ axes)
    return SynsetVectors(_add_relatives(vectors, build_relation_matrix(synsets)), axes, subword_mean)


def _count_subwords(model: str, words: Sequence[str]) -> tuple[csr_array, IntArray]:
    """Return (word_count, subword_count) and the id of each column, for only the subwords that `words` have."""
    id_lists = list_subword_ids(model, words)
    subword_ids = np.array(sorted(set(chain.from_iterable(id_lists))))
    counts = count_columns(id_lists, int(subword_ids[-1]) + 1)
    return counts[:, subword_ids], subword_ids


def _normalize_words(counts: csr_array, subword_ids: IntArray, embeddings: FloatArray) -> WordVectors:
    blocks = (counts[rows] for rows in split_rows(counts.shape[0]))
    norms = np.concatenate([np.linalg.norm(block @ embeddings, axis=1) for block in blocks])
    scales = 1 / np.maximum(norms, np.finfo(np.float32).eps)
    return WordVectors(csr_array(counts * scales[:, None]), subword_ids, embeddings)


def _count_gloss_words(synsets: Sequence[Synset]) -> tuple[list[str], list[csr_array]]:
    """Return the words, and their weights in each synset's lemmas, definition and examples as three matrices."""
    word_indices: dict[str, int] = {}

    def index_words(words: list[str]) -> list[int]:
        return [word_indices.setdefault(word, len(word_indices)) for word in words]

    # The first lemma is the most typical, and so counts twice.
    lemmas = [index_words("_".join(synset.lemmas[:1] + synset.lemmas).split("_")) for synset in synsets]
    definitions = [index_words(_WORD_PATTERN.findall(synset.definition)) for synset in synsets]
    examples = [index_words(_WORD_PATTERN.findall(" ".join(synset.examples))) for synset in synsets]
    lemma_counts = count_columns(lemmas, len(word_indices))
    definition_counts = count_columns(definitions, len(word_indices))
    example_counts = count_columns(examples, len(word_indices))
    gloss_counts = count_rows_by_column(definition_counts + example_counts)
    word_weights = 1 / (1 + gloss_counts / HALF_WEIGHT_GLOSS_COUNT)
    matrices = [lemma_counts, definition_counts * word_weights, example_counts * word_weights]
    return list(word_indices), [normalize_sparse_rows(matrix) for matrix in matrices]


def _combine_parts(parts: Sequence[csr_array], part_means: Sequence[FloatArray], embeddings: FloatArray) -> FloatArray:
    """Return the unit vectors of some synsets, from the subword weights of their lemmas, definitions and examples."""
    vectors = np.zeros((parts[0].shape[0], embeddings.shape[1]), np.float32)
    for part, mean, weight in zip(parts, part_means, (LEMMA_WEIGHT, 1, EXAMPLE_WEIGHT), strict=True):
        part_vectors = normalize_l2(part @ embeddings)
        is_present = part_vectors.any(axis=1, keepdims=True)
        vectors += weight * normalize_l2(part_vectors - is_present * mean)
    return normalize_l2(vectors)


def _add_relatives(own_vectors: IntArray, relations: csr_array) -> IntArray:
    """Return `own_vectors` mixed with those of each synset's relatives. Both are in int8."""
    vectors = own_vectors
    for _round in range(PROPAGATION_ROUND_COUNT):
        blocks = []
        for rows in split_rows(len(own_vectors)):
            block_relations = relations[rows]
            relatives = np.unique(block_relations.indices)
            relative_vectors = normalize_l2(block_relations[:, relatives] @ vectors[relatives])
            mixed_vectors = normalize_l2(own_vectors[rows]) + RELATIVE_WEIGHT * relative_vectors
            blocks.append(quantize_directions(mixed_vectors))
        vectors = np.concatenate(blocks)
    return vectors
