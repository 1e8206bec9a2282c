"""Latent semantic analysis (LSA) of the synsets' descriptions.

The matrix is given as blocks of rows. scikit-learn's `randomized_svd` would need it whole, and several dense arrays
with a row for each synset, which doubles the peak memory of a training.
"""

from collections.abc import Sequence

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array

from models.common.arrays import BoolArray, FloatArray, IntArray
from models.wsd.array_operations import count_rows_by_column, normalize_l2, quantize_directions

LATENT_DIMENSION_COUNT = 200
ITERATION_COUNT = 3
# The subspace has this many more dimensions, so that the last ones that are kept converge.
EXTRA_DIMENSION_COUNT = 10
# The terms that are in fewer descriptions than this are ignored.
MIN_DESCRIPTION_COUNT = 2


def compute_latent_vectors(blocks: Sequence[csr_array]) -> IntArray:
    """Reduce the rows of `blocks` by truncated SVD, and return (row_count, dimension_count) in int8."""
    row_count = sum(block.shape[0] for block in blocks)
    description_counts = np.sum([count_rows_by_column(block) for block in blocks], axis=0)
    is_shared = description_counts >= MIN_DESCRIPTION_COUNT
    dimension_count = min(LATENT_DIMENSION_COUNT + EXTRA_DIMENSION_COUNT, row_count, int(is_shared.sum()))
    # The first dimension and the mean only measure how typical a description is, so there must be two dimensions.
    if dimension_count < 2:
        return np.zeros((row_count, 1), np.int8)
    axes = _find_singular_vectors(blocks, is_shared, dimension_count)[:, 1:LATENT_DIMENSION_COUNT]
    vector_blocks = [normalize_l2(block[:, is_shared] @ axes) for block in blocks]
    mean = np.sum([vectors.sum(axis=0) for vectors in vector_blocks], axis=0) / row_count
    return np.concatenate([quantize_directions(vectors - mean) for vectors in vector_blocks])


def _find_singular_vectors(blocks: Sequence[csr_array], is_shared: BoolArray, dimension_count: int) -> FloatArray:
    """Return the first right singular vectors of the columns `is_shared`, by subspace iteration from random vectors."""

    def multiply_by_gram_matrix(basis: FloatArray) -> FloatArray:
        product = np.zeros_like(basis)
        for block in blocks:
            shared_terms = block[:, is_shared]
            product += shared_terms.T @ (shared_terms @ basis)
        return product

    basis = np.random.default_rng(0).standard_normal((is_shared.sum(), dimension_count), np.float32)
    for _iteration in range(ITERATION_COUNT):
        basis, _triangle = linalg.qr(multiply_by_gram_matrix(basis), overwrite_a=True, mode="economic")
        basis = np.ascontiguousarray(basis)
    _eigenvalues, rotation = np.linalg.eigh(basis.T @ multiply_by_gram_matrix(basis))
    return basis @ rotation[:, ::-1]
