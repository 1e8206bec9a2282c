"""Array operations that the scorers share.

Each `Instance` (a word to disambiguate) has its own number of candidate senses, so the candidates of many instances are
kept in one flat array, with one segment for each instance. `offsets[i]` is the first index of segment i, and element j
is in segment `segment_ids[j]`.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array, sparray
lazy from sklearn.preprocessing import normalize

from models.common.arrays import FloatArray, IntArray

# Vectors of unit length are stored in int8 after multiplication by this.
QUANTIZATION_SCALE = 127
# The rows of a large matrix that are processed at a time, to bound the size of intermediate results.
BLOCK_ROW_COUNT = 5000


def concatenate_ranges(starts: IntArray, lengths: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Concatenate range(start, start + length) for `starts` and `lengths`. Return (offsets, segment_ids, values)."""
    offsets = np.cumsum(lengths) - lengths
    segment_ids = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    shifts = (starts - offsets).astype(np.int32)
    values = np.arange(len(segment_ids), dtype=np.int32) + shifts[segment_ids]
    return offsets, segment_ids, values


def compute_segment_softmax(scores: FloatArray, offsets: IntArray, segment_ids: IntArray) -> FloatArray:
    """Apply softmax to `scores` (candidate_count,) within each segment."""
    maxima = np.maximum.reduceat(scores, offsets)
    shifted_scores = scores - maxima[segment_ids]
    exponentials = np.exp(shifted_scores)
    totals = np.add.reduceat(exponentials, offsets)
    return exponentials / totals[segment_ids]


def normalize_l2(vectors: FloatArray | IntArray) -> FloatArray:
    """Return the rows of `vectors` with unit length, in float32. A zero row stays zero."""
    return normalize(vectors.astype(np.float32, copy=False))


def compute_row_dot(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return the dot product of each row of `left` with the same row of `right`."""
    return np.einsum("ij,ij->i", left, right)


def split_rows(row_count: int) -> Iterator[slice]:
    """Yield the slices that divide `row_count` rows into blocks."""
    for start in range(0, row_count, BLOCK_ROW_COUNT):
        yield slice(start, start + BLOCK_ROW_COUNT)


def quantize_directions(vectors: FloatArray) -> IntArray:
    """Return the directions of `vectors` in int8, which `normalize_l2` converts back. This overwrites `vectors`."""
    scaled_vectors = normalize(vectors, copy=False)
    scaled_vectors *= QUANTIZATION_SCALE
    np.round(scaled_vectors, out=scaled_vectors)
    return scaled_vectors.astype(np.int8)


def count_columns(rows: Sequence[Sequence[int]], column_count: int) -> csr_array:
    """Return a float32 matrix whose cell (i, j) is the number of times that j occurs in `rows[i]`."""
    row_offsets = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    ones = np.ones(len(columns), np.float32)
    matrix = csr_array((ones, columns, row_offsets), shape=(len(rows), column_count))
    matrix.sum_duplicates()
    return matrix


def count_rows_by_column(matrix: csr_array) -> IntArray:
    """Return the document frequency of each column: the number of rows that store a value in it."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def normalize_sparse_rows(matrix: sparray) -> csr_array:
    """Return `matrix` in float32, with rows of unit length, sorted indices and no stored zeros. It may be modified."""
    rows = csr_array(matrix, dtype=np.float32)
    rows.eliminate_zeros()
    rows.sum_duplicates()
    return csr_array(normalize(rows, copy=False))
