"""A linear-chain conditional random field (CRF) over hashed sparse features and dense vectors.

Token t has binary features f[t], a dense vector x[t] and an optional prior. Its emission scores, one for each tag, are

    s[t] = f[t] @ sparse_weights + x[t] @ dense_weights + relu(x[t] @ hidden_weights) @ output_weights + prior[t]

and the probability of a sentence's tag sequence y is

    P(y) = exp(sum_t s[t, y[t]] + sum_t transitions[y[t - 1], y[t]]) / Z

Training maximizes the log of the total probability of the sequences that the annotations allow, so a sentence may be
partly tagged. The gradient of that objective with respect to s[t, k] is

    P(y[t] = k | y is allowed) - P(y[t] = k)

and, with respect to `transitions`, the same difference between expected counts of tag pairs.

scikit-learn has no sequence model, and CRFsuite supports neither partly tagged sentences nor a prior from another
tagger. A tagger needs both to improve from the first validated word.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct, field
from scipy.sparse import csr_array

from models.common.arrays import BoolArray, FloatArray, HashArray, IntArray
from models.common.feature_hashing import (
    SparseFeatures,
    TokenIndex,
    build_indicator_matrix,
    build_vocabulary,
    find_vocabulary_indices,
    iter_row_sums,
    sum_feature_weights,
)

# Tokens in each forward-backward pass at prediction time.
PREDICTION_BATCH_SIZE = 5000
# A sentence of this length counts double in a batch's size, so that one very long sentence does not pad a whole batch.
DOUBLE_COST_LENGTH = 200
# The lowest emission score, relative to the token's best. It keeps products of potentials from underflowing float32.
MIN_RELATIVE_SCORE = -30


class DenseFeatures(NamedTuple):
    """Dense features of a text: token i has the concatenation of the rows `vectors[row_indices[i]]`.

    `vectors` is (row_count, width) and `row_indices` is (token_count, rows_per_token). The concatenation for a whole
    text would be too large, so it is built only for one batch at a time.
    """

    vectors: FloatArray
    row_indices: IntArray

    @classmethod
    def from_token_vectors(cls, vectors: FloatArray) -> Self:
        """Wrap `vectors`, which is (token_count, width)."""
        return cls(vectors, np.arange(len(vectors))[:, None])


class CrfInput(NamedTuple):
    """A text's features. `prior` is (token_count, tag_count), and is added to the emission scores."""

    tokens: TokenIndex
    sparse_features: Sequence[SparseFeatures]
    dense_features: Sequence[DenseFeatures]
    prior: FloatArray | None = None


class TrainingSet(NamedTuple):
    """A text's features and labels. `allowed_tags` is (token_count, tag_count), and all true for an untagged token."""

    inputs: CrfInput
    allowed_tags: BoolArray


@dataclass(frozen=True)
class TrainingConfig:
    """The hyperparameters of `fit_crf`."""

    epoch_count: int = 10
    # In tokens.
    batch_size: int = 400
    # Initial learning rates. The transitions use the sparse one, and the output weights use the hidden one.
    sparse_learning_rate: float = 0.15
    dense_learning_rate: float = 0.02
    hidden_learning_rate: float = 0.02
    # The probability of dropping each input feature.
    sparse_dropout: float = 0.5
    dense_dropout: float = 0.2
    # AdaGrad's initial sum of squared gradients. It keeps a rare feature's weight from moving as far as a common one's.
    initial_accumulator: float = 0.1
    # The number of ReLU units over the dense features. 0 means no hidden layer.
    hidden_size: int = 0


class Crf(Struct):
    """The model's parameters, in float32. Saved models use the encoded field names."""

    # (vocabulary_size,): the sorted feature hashes.
    vocabulary: HashArray
    # (vocabulary_size, tag_count)
    sparse_weights: FloatArray = field(name="sparse")
    # (dense_width, tag_count)
    dense_weights: FloatArray = field(name="dense")
    # (dense_width, hidden_size) and (hidden_size, tag_count)
    hidden_weights: FloatArray = field(name="inner")
    output_weights: FloatArray = field(name="outer")
    # (tag_count, tag_count), indexed by the previous tag and then the current one.
    transitions: FloatArray = field(name="transitions")

    def predict_proba(self, inputs: CrfInput) -> FloatArray:
        """Return the marginal probability of each tag for each token, as (token_count, tag_count)."""
        return compute_marginals(inputs.tokens, self.compute_emission_scores(inputs), self.transitions)

    def compute_emission_scores(self, inputs: CrfInput) -> FloatArray:
        """Return the scores s of the module's equation, as (token_count, tag_count)."""
        scores = sum_feature_weights(inputs.sparse_features, self.vocabulary, self.sparse_weights)
        tag_count = scores.shape[1]
        if tables := self._project_dense_features(inputs.dense_features):
            dense_scores = []
            for activations in iter_row_sums(tables):
                hidden = np.maximum(activations[:, tag_count:], 0)
                dense_scores.append(activations[:, :tag_count] + hidden @ self.output_weights)
            scores += np.vstack(dense_scores)
        if inputs.prior is None:
            return scores
        return scores + inputs.prior

    def _project_dense_features(self, dense_features: Sequence[DenseFeatures]) -> list[tuple[FloatArray, IntArray]]:
        """Return the tables for `iter_row_sums`, each with tag_count + hidden_size columns.

        Each vector is multiplied by the weights once, however many tokens share it.
        """
        weights = np.hstack([self.dense_weights, self.hidden_weights])
        tables = []
        start = 0
        for vectors, row_indices in dense_features:
            if not vectors.size:
                continue
            for indices in row_indices.T:
                end = start + vectors.shape[1]
                tables.append((vectors @ weights[start:end], indices))
                start = end
        return tables


class _ForwardBackward(NamedTuple):
    """The tables of `_run_forward_backward`, each (max_length, sentence_count, tag_count) in float32."""

    alpha: FloatArray
    beta: FloatArray
    # emissions[t] * beta[t] / c[t], from which pair marginals are computed.
    emission_beta: FloatArray


class _Expectations(NamedTuple):
    """A batch's tag marginals (token_count, tag_count), and its expected tag pair counts (tag_count, tag_count)."""

    tag_marginals: FloatArray
    pair_counts: FloatArray


class _Batch(NamedTuple):
    """The sentences of one gradient step. Tokens are in the order of `_iter_length_batches`."""

    token_indices: IntArray
    mask: BoolArray
    # The vocabulary indices of the batch's features, and a (token_count, len(feature_indices)) matrix of them.
    feature_indices: IntArray
    indicators: csr_array
    # Those of the whole text.
    dense_features: Sequence[DenseFeatures]
    prior: FloatArray | float
    # 1.0 where a token may have a tag.
    allowed_tags: FloatArray
    # Set if every token has exactly one allowed tag: the constrained expectations then do not depend on the model.
    fixed_expectations: _Expectations | None


def compute_marginals(tokens: TokenIndex, emission_scores: FloatArray, transitions: FloatArray) -> FloatArray:
    """Return P(y[t] = k) for each token t and tag k. The result and `emission_scores` are (token_count, tag_count)."""
    emissions = _exponentiate_scores(emission_scores)
    transition_potentials = np.exp(transitions)
    marginals = np.empty_like(emissions)
    for token_indices, mask in _iter_length_batches(tokens, PREDICTION_BATCH_SIZE):
        tables = _run_forward_backward(emissions.take(token_indices, axis=0), mask, transition_potentials)
        marginals[token_indices] = _remove_padding(tables.alpha * tables.beta, mask)
    return marginals


def _iter_length_batches(
    tokens: TokenIndex, batch_size: int, is_selected: BoolArray | None = None
) -> Iterator[tuple[IntArray, BoolArray]]:
    """Group sentences of similar length into batches of about `batch_size` tokens, and yield (token_indices, mask).

    `mask` is (max_length, sentence_count), with sentences in ascending order of length, and is false for padding.
    `token_indices` has an item for each true cell, in row-major order. `is_selected` has a flag for each sentence.
    """
    lengths = tokens.sentence_lengths
    order = np.flatnonzero(lengths if is_selected is None else is_selected)
    if not len(order):
        return
    permutation = lengths[order].argsort(kind="stable")
    order = order[permutation]
    sorted_lengths = lengths[order]
    costs = sorted_lengths + sorted_lengths**2 // DOUBLE_COST_LENGTH
    batch_numbers = np.cumsum(costs) // batch_size
    last_indices = np.flatnonzero(np.diff(batch_numbers))
    for sentence_indices in np.split(order, last_indices + 1):
        batch_lengths = lengths[sentence_indices]
        positions = np.arange(batch_lengths.max())[:, None]
        mask = positions < batch_lengths
        padded_token_indices = positions + tokens.sentence_starts[sentence_indices]
        yield padded_token_indices[mask], mask


def _exponentiate_scores(scores: FloatArray) -> FloatArray:
    """Return exp(scores - each row's maximum), which leaves the marginals unchanged and cannot overflow."""
    # NumPy reduces across a few long rows several times faster than along many short ones.
    row_maxima = np.ascontiguousarray(scores.T).max(axis=0)
    relative_scores = scores - row_maxima[:, None]
    np.maximum(relative_scores, MIN_RELATIVE_SCORE, out=relative_scores)
    return np.exp(relative_scores, out=relative_scores)


def _remove_padding(values: FloatArray, mask: BoolArray) -> FloatArray:
    """Convert `values` from (max_length, sentence_count, tag_count) to (token_count, tag_count)."""
    return values.reshape(mask.size, -1).compress(mask.ravel(), axis=0)


def _run_forward_backward(emissions: FloatArray, mask: BoolArray, transitions: FloatArray) -> _ForwardBackward:
    """Run the scaled forward-backward algorithm on one batch of `_iter_length_batches`.

    `emissions` (token_count, tag_count) and `transitions` (tag_count, tag_count) are exponentiated scores.

        alpha[t] = emissions[t] * (alpha[t - 1] @ transitions) / c[t]    where c[t] makes alpha[t] sum to 1
        beta[t - 1] = (emissions[t] * beta[t] / c[t]) @ transitions.T    and beta is 1 at a sentence's last token
        P(y[t] = k) = alpha[t, k] * beta[t, k]
    """
    tag_count = len(transitions)
    ones = np.ones((tag_count, 1), np.float32)
    emission_beta = np.ones((*mask.shape, tag_count), np.float32)
    emission_beta[mask] = emissions

    alpha = emission_beta.copy()
    for position in range(len(mask)):
        if position > 0:
            alpha[position] *= alpha[position - 1] @ transitions
        # The row sums. A matrix product is faster than `sum` along short rows.
        scale = alpha[position] @ ones
        alpha[position] /= scale
        emission_beta[position] /= scale

    beta = np.ones_like(alpha)
    for position in range(len(mask) - 1, 0, -1):
        emission_beta[position] *= beta[position]
        # Sentences are sorted by length, so those that reach `position` are the last ones.
        active = slice(mask[position].argmax(), None)
        beta[position - 1, active] = emission_beta[position, active] @ transitions.T
    return _ForwardBackward(alpha, beta, emission_beta)


def _compute_expectations(emissions: FloatArray, mask: BoolArray, transitions: FloatArray) -> _Expectations:
    """Return a batch's marginals and pair counts. The arguments are those of `_run_forward_backward`.

    The counts are the sum over t of P(y[t - 1] = j, y[t] = k), which is
    alpha[t - 1, j] * transitions[j, k] * emission_beta[t, k].
    """
    alpha, beta, emission_beta = _run_forward_backward(emissions, mask, transitions)
    has_successor = mask[1:]
    first_factors = alpha[:-1][has_successor]
    second_factors = emission_beta[1:][has_successor]
    pair_counts = (first_factors.T @ second_factors) * transitions
    return _Expectations(_remove_padding(alpha * beta, mask), pair_counts)


def fit_crf(
    training_sets: Sequence[TrainingSet],
    config: TrainingConfig,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Crf:
    """Train a CRF by mini-batch AdaGrad with input dropout. The result is deterministic.

    The learning rates are constant for the first half of the steps, then fall linearly to zero. `on_progress` gets the
    fraction of the steps that are done.
    """
    rng = np.random.default_rng(0)
    vocabulary = build_vocabulary([group for inputs, _labels in training_sets for group in inputs.sparse_features])
    first_inputs, first_allowed_tags = training_sets[0]
    dense_width = _gather_dense_features(first_inputs.dense_features, np.zeros(1, np.intp)).shape[1]
    tag_count = first_allowed_tags.shape[1]

    def create_parameters(value: float) -> Crf:
        return Crf(
            vocabulary=vocabulary,
            sparse_weights=np.full((len(vocabulary), tag_count), value, np.float32),
            dense_weights=np.full((dense_width, tag_count), value, np.float32),
            hidden_weights=np.full((dense_width, config.hidden_size), value, np.float32),
            output_weights=np.full((config.hidden_size, tag_count), value, np.float32),
            transitions=np.full((tag_count, tag_count), value, np.float32),
        )

    crf = create_parameters(0)
    crf.hidden_weights[:] = rng.normal(0, max(dense_width, 1) ** -0.5, crf.hidden_weights.shape)
    accumulators = create_parameters(config.initial_accumulator)

    batches: list[_Batch] = []
    for training_set in training_sets:
        batches.extend(_iter_training_batches(training_set, vocabulary, config.batch_size))
    order = [index for _epoch in range(config.epoch_count) for index in rng.permutation(len(batches))]
    for step, batch_index in enumerate(order):
        lr_scale = min(1.0, 2 - 2 * step / len(order))
        _run_training_step(crf, accumulators, batches[batch_index], config, lr_scale, rng)
        on_progress(step / len(order))
    return crf


def _iter_training_batches(training_set: TrainingSet, vocabulary: HashArray, batch_size: int) -> Iterator[_Batch]:
    """Yield the sentences that have at least one tagged token, in batches of about `batch_size` tokens."""
    tokens, sparse_features, dense_features, prior = training_set.inputs
    index_tables = [(find_vocabulary_indices(vocabulary, hashes), rows) for hashes, rows in sparse_features]
    is_tagged = ~training_set.allowed_tags.all(axis=1)
    has_tagged_token = np.logical_or.reduceat(is_tagged, tokens.sentence_starts)
    tag_count = training_set.allowed_tags.shape[1]
    uniform_transitions = np.ones((tag_count, tag_count), np.float32)

    for token_indices, mask in _iter_length_batches(tokens, batch_size, has_tagged_token):
        index_blocks = [table.take(rows[token_indices], axis=0) for table, rows in index_tables]
        vocabulary_indices = np.hstack(index_blocks)
        full_matrix = build_indicator_matrix(vocabulary_indices, len(vocabulary))
        # Keep only the columns in use, so that a step reads and writes only those rows of the weights.
        feature_indices, columns = np.unique(full_matrix.indices, return_inverse=True)
        shape = (len(token_indices), len(feature_indices))
        indicators = csr_array((full_matrix.data, columns.astype(np.int32), full_matrix.indptr), shape)

        allowed_tags = training_set.allowed_tags[token_indices].astype(np.float32)
        fixed_expectations = None
        if allowed_tags.sum() == len(token_indices):
            fixed_expectations = _compute_expectations(allowed_tags, mask, uniform_transitions)
        yield _Batch(
            token_indices=token_indices,
            mask=mask,
            feature_indices=feature_indices,
            indicators=indicators,
            dense_features=dense_features,
            prior=0.0 if prior is None else prior[token_indices],
            allowed_tags=allowed_tags,
            fixed_expectations=fixed_expectations,
        )


def _gather_dense_features(dense_features: Sequence[DenseFeatures], token_indices: IntArray) -> FloatArray:
    """Return a new (len(token_indices), dense_width) array with the vectors x of those tokens."""
    blocks = [
        vectors.take(row_indices[token_indices], axis=0).reshape(len(token_indices), -1)
        for vectors, row_indices in dense_features
    ]
    if len(blocks) == 1:
        return blocks[0]
    return np.hstack(blocks)


def _sample_dropout_mask(shape: tuple[int, ...], dropout: float, rng: np.random.Generator) -> FloatArray:
    """Return a float32 array whose items are 0 with probability `dropout`, and otherwise 1 / (1 - dropout)."""
    # One random byte for each item. `rng.random` needs four, and makes retraining 15% slower.
    size = math.prod(shape)
    random_bytes = rng.bit_generator.random_raw(size // 8 + 1).view(np.uint8)[:size]
    is_kept = random_bytes.reshape(shape) >= int(dropout * 256)
    return is_kept * np.float32(1 / (1 - dropout))


def _run_training_step(
    crf: Crf, accumulators: Crf, batch: _Batch, config: TrainingConfig, lr_scale: float, rng: np.random.Generator
) -> None:
    """Update `crf` and `accumulators` in place with the gradient on `batch`, at `lr_scale` times the learning rates."""
    # Every stored value of `indicators` stands for 1, so the dropout mask replaces the values.
    indicators = batch.indicators
    indicators.data = _sample_dropout_mask(indicators.data.shape, config.sparse_dropout, rng)
    dense = _gather_dense_features(batch.dense_features, batch.token_indices)
    dense *= _sample_dropout_mask(dense.shape, config.dense_dropout, rng)

    hidden = np.maximum(dense @ crf.hidden_weights, 0)
    sparse_weights = crf.sparse_weights.take(batch.feature_indices, axis=0)
    scores = indicators @ sparse_weights + dense @ crf.dense_weights + hidden @ crf.output_weights + batch.prior
    emissions = _exponentiate_scores(scores)
    transitions = np.exp(crf.transitions)

    unconstrained = _compute_expectations(emissions, batch.mask, transitions)
    constrained = batch.fixed_expectations
    if constrained is None:
        constrained = _compute_expectations(emissions * batch.allowed_tags, batch.mask, transitions)
    score_gradient = constrained.tag_marginals - unconstrained.tag_marginals
    transition_gradient = constrained.pair_counts - unconstrained.pair_counts

    sparse_rate = lr_scale * config.sparse_learning_rate
    sparse_accumulator = accumulators.sparse_weights.take(batch.feature_indices, axis=0)
    _apply_adagrad_update(sparse_weights, sparse_accumulator, indicators.T @ score_gradient, sparse_rate)
    crf.sparse_weights[batch.feature_indices] = sparse_weights
    accumulators.sparse_weights[batch.feature_indices] = sparse_accumulator
    _apply_adagrad_update(crf.transitions, accumulators.transitions, transition_gradient, sparse_rate)

    dense_rate = lr_scale * config.dense_learning_rate
    _apply_adagrad_update(crf.dense_weights, accumulators.dense_weights, dense.T @ score_gradient, dense_rate)

    if config.hidden_size:
        hidden_rate = lr_scale * config.hidden_learning_rate
        hidden_gradient = score_gradient @ crf.output_weights.T * (hidden > 0)
        _apply_adagrad_update(crf.hidden_weights, accumulators.hidden_weights, dense.T @ hidden_gradient, hidden_rate)
        _apply_adagrad_update(crf.output_weights, accumulators.output_weights, hidden.T @ score_gradient, hidden_rate)


def _apply_adagrad_update(
    weights: FloatArray, accumulator: FloatArray, gradient: FloatArray, learning_rate: float
) -> None:
    """Take one step of gradient ascent in place. `gradient` is overwritten, which saves allocations."""
    accumulator += gradient * gradient
    gradient *= learning_rate
    gradient /= np.sqrt(accumulator)
    weights += gradient
