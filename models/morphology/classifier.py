"""A linear classifier whose classes are bundles of features, and share their weights.

An attribute has a weight for each feature, such as `Number=Plur`, and the score of a bundle is the sum over its
features. So a rare bundle learns from every bundle that overlaps it. scikit-learn's classifiers have a separate weight
for each class, and take no prior from another model.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from corpora.core.features import split_bundle
from models.common.arrays import FloatArray, IntArray

# The number of passes over the data: as many as total `TOKEN_BUDGET` tokens, within these limits.
MIN_EPOCH_COUNT = 4
MAX_EPOCH_COUNT = 10
TOKEN_BUDGET = 300_000
BATCH_SIZE = 200
# With little gold, batches are smaller, so that an epoch has this many steps.
MIN_STEPS_PER_EPOCH = 10
# AdaGrad's learning rate and its initial sum of squared gradients.
LEARNING_RATE = 0.2
INITIAL_ACCUMULATOR = 1.0
# The probability of dropping each attribute of a training token.
DROPOUT = 0.2
# In a training set of more tokens than this, an attribute that occurs once is ignored.
PRUNING_TOKEN_COUNT = 10_000
# Only the most frequent features have weights, which bounds the size of a model.
MAX_FEATURE_COUNT = 200


class BundleClassifier(Struct, dict=True):
    """The field names are stored in archives."""

    attributes: list[str]
    features: list[str]
    # (attribute_count, feature_count), in float16.
    weights: FloatArray

    @cached_property
    def _attribute_indices(self) -> dict[str, int]:
        return {attribute: index for index, attribute in enumerate(self.attributes)}

    @cached_property
    def _float32_weights(self) -> FloatArray:
        return self.weights.astype(np.float32)

    def score_features(self, token_attributes: Sequence[Sequence[str]]) -> FloatArray:
        """Return the score of each of `features` for each token, as (token_count, feature_count)."""
        return _build_attribute_matrix(token_attributes, self._attribute_indices) @ self._float32_weights


def build_membership_matrix(features: Sequence[str], bundles: Sequence[str]) -> FloatArray:
    """Return (feature_count, bundle_count), with 1 where the bundle has the feature."""
    indices = {feature: index for index, feature in enumerate(features)}
    matrix = np.zeros((len(features), len(bundles)), np.float32)
    for bundle_index, bundle in enumerate(bundles):
        matrix[[indices[feature] for feature in split_bundle(bundle) if feature in indices], bundle_index] = 1
    return matrix


def compute_softmax(scores: FloatArray) -> FloatArray:
    potentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return potentials / potentials.sum(axis=1, keepdims=True)


def _build_attribute_matrix(token_attributes: Sequence[Sequence[str]], indices: dict[str, int]) -> csr_array:
    """Return (token_count, len(indices)), with 1 where the token has the attribute."""
    rows = [[indices[attribute] for attribute in attributes if attribute in indices] for attributes in token_attributes]
    columns = np.array([index for row in rows for index in row], np.int32)
    row_starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, row_starts), shape=(len(rows), len(indices)))


def fit_classifier(
    token_attributes: Sequence[Sequence[str]], priors: FloatArray, labels: IntArray, bundles: Sequence[str]
) -> BundleClassifier:
    """Minimize the log loss with AdaGrad.

    `priors` is (token_count, bundle_count), and is added to the scores. `labels` has each token's index in `bundles`.
    """
    token_count = len(token_attributes)
    attribute_counts = Counter(attribute for attributes in token_attributes for attribute in attributes)
    min_count = 2 if token_count > PRUNING_TOKEN_COUNT else 1
    attributes = [attribute for attribute, count in attribute_counts.items() if count >= min_count]
    feature_counts = Counter(feature for bundle in bundles for feature in split_bundle(bundle))
    features = [feature for feature, _count in feature_counts.most_common(MAX_FEATURE_COUNT)]
    membership = build_membership_matrix(features, bundles)
    matrix = _build_attribute_matrix(token_attributes, {attribute: index for index, attribute in enumerate(attributes)})

    random = np.random.default_rng(0)
    order = random.permutation(token_count)
    batch_count = min(max(token_count // BATCH_SIZE, MIN_STEPS_PER_EPOCH), token_count)
    batches = [_compact_rows(matrix, indices) for indices in np.array_split(order, batch_count)]
    weights = np.zeros((len(attributes), len(features)), np.float32)
    accumulators = np.full_like(weights, INITIAL_ACCUMULATOR)
    epoch_count = min(max(TOKEN_BUDGET // token_count, MIN_EPOCH_COUNT), MAX_EPOCH_COUNT)
    for _epoch in range(epoch_count):
        for batch_index in random.permutation(batch_count):
            token_indices, attribute_indices, inputs = batches[batch_index]
            is_kept = random.random(inputs.nnz, np.float32) >= DROPOUT
            inputs.data = is_kept * np.float32(1 / (1 - DROPOUT))
            batch_weights = weights[attribute_indices]
            errors = compute_softmax(inputs @ batch_weights @ membership + priors[token_indices])
            errors[np.arange(len(errors)), labels[token_indices]] -= 1
            gradient = inputs.T @ (errors @ membership.T)
            batch_accumulators = accumulators[attribute_indices] + gradient * gradient
            accumulators[attribute_indices] = batch_accumulators
            weights[attribute_indices] = batch_weights - LEARNING_RATE * gradient / np.sqrt(batch_accumulators)
    return BundleClassifier(attributes, features, weights.astype(np.float16))


def _compact_rows(matrix: csr_array, row_indices: IntArray) -> tuple[IntArray, IntArray, csr_array]:
    """Return `row_indices`, the columns that those rows use, and the rows with only those columns."""
    rows = matrix[row_indices]
    column_indices, compact_indices = np.unique(rows.indices, return_inverse=True)
    shape = (len(row_indices), len(column_indices))
    return row_indices, column_indices, csr_array((rows.data, compact_indices, rows.indptr), shape=shape)
