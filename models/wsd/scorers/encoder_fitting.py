"""Fit the parameters of `EncoderScorer`.

`word_vectors` is (instance_count, width) in float16, with a row for each instance of the training batches. It is large,
so it is converted to float32 only in parts.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from corpora.i18n import gettext as _
from models.common.arrays import FloatArray, IntArray
from models.wsd.array_operations import compute_row_dot, normalize_l2, quantize_directions, split_rows
from models.wsd.batching import TrainingData
from models.wsd.static_vectors import embed_words

# AdaGrad's hyperparameters, for the bilinear weights. The batch size is in instances.
EPOCH_COUNT = 3
BATCH_SIZE = 512
LEARNING_RATE = 0.28
INITIAL_ACCUMULATOR = 1e-4
# The share of the dimensions of each word vector that a step ignores.
DROPOUT_RATE = 0.25
# The factor on `LabelledBatch.log_priors` in training.
PRIOR_WEIGHT = 0.5
# The value of the non-zero item of a one-hot lexname, beside a synset vector of unit length.
LEXNAME_FEATURE_SCALE = 0.5

# The mean and standard deviation are estimated from at most this many word vectors.
MAX_SCALER_SAMPLE_COUNT = 5000
# Fewer vectors than this are too few to estimate the standard deviations.
MIN_SCALER_SAMPLE_COUNT = 200
# Added to each standard deviation, so that standardization does not amplify a nearly constant dimension.
STD_SMOOTHING = 0.01

# In the word projection, an example's weight is its word's count to this power, so that rare words matter too.
WORD_COUNT_EXPONENT = -0.5
# The ridge penalty, as a fraction of the mean eigenvalue of the inputs' Gram matrix.
RIDGE_PENALTY = 0.3
# A fixed penalty on the distance from the identity matrix, which takes over when there are few examples.
IDENTITY_PENALTY = 1.0


def fit_scaler(word_vectors: FloatArray) -> FloatArray:
    """Return (2, width) in float32: the mean and the smoothed standard deviation."""
    stride = len(word_vectors) // MAX_SCALER_SAMPLE_COUNT + 1
    sample = word_vectors[::stride].astype(np.float32)
    mean = sample.mean(axis=0)
    std = np.ones_like(mean)
    if len(sample) > MIN_SCALER_SAMPLE_COUNT:
        std = sample.std(axis=0) + STD_SMOOTHING
    return np.stack([mean, std])


def fit_bilinear_weights(
    word_vectors: FloatArray, synset_vectors: IntArray, lexname_ids: IntArray, data: TrainingData
) -> FloatArray:
    """Return `EncoderScorer.bilinear_weights`, trained by AdaGrad to rank each instance's sense first."""
    lexname_features = LEXNAME_FEATURE_SCALE * np.eye(lexname_ids.max() + 1, dtype=np.float32)
    dimension_count = synset_vectors.shape[1]
    weights = np.zeros((word_vectors.shape[1], dimension_count + len(lexname_features)), np.float32)
    accumulator = np.full_like(weights, INITIAL_ACCUMULATOR)
    rng = np.random.default_rng(0)
    for step, mini_batch in enumerate(data.iter_mini_batches(BATCH_SIZE, EPOCH_COUNT)):
        data.progress(step * BATCH_SIZE, EPOCH_COUNT * len(word_vectors), _("Learning to match words with glosses"))
        inputs = word_vectors[mini_batch.instance_indices].astype(np.float32)
        is_kept = rng.random(inputs.shape, np.float32) > DROPOUT_RATE
        inputs *= is_kept
        inputs /= 1 - DROPOUT_RATE
        candidate_vectors = normalize_l2(synset_vectors[mini_batch.synset_indices])
        candidate_lexnames = lexname_features[lexname_ids[mini_batch.synset_indices]]
        candidate_features = np.hstack([candidate_vectors, candidate_lexnames])

        projected_vectors = inputs @ weights
        scores = compute_row_dot(projected_vectors[mini_batch.segment_ids], candidate_features)
        score_gradient = mini_batch.compute_score_gradient(scores + PRIOR_WEIGHT * mini_batch.log_priors)
        # (instance_count, candidate_count): multiplying by it sums the weighted candidates of each instance.
        candidate_numbers = np.arange(len(score_gradient))
        gradient_matrix = csr_array((score_gradient, (mini_batch.segment_ids, candidate_numbers)))
        gradient = inputs.T @ (gradient_matrix @ candidate_features)
        accumulator += gradient * gradient
        weights += LEARNING_RATE * gradient / np.sqrt(accumulator)
    # Prediction uses one-hot lexnames of value 1.
    weights[:, dimension_count:] *= LEXNAME_FEATURE_SCALE
    return weights


def fit_word_projection(
    word_vectors: FloatArray, words: Sequence[str], model: str, subword_mean: FloatArray
) -> FloatArray:
    """Return `EncoderScorer.word_projection`: a ridge regression of the static vectors of `words`."""
    word_counts = Counter(word.lower() for word in words)
    example_weights = np.array([word_counts[word.lower()] for word in words], np.float32) ** WORD_COUNT_EXPONENT
    static_vectors = embed_words(model, words, subword_mean)
    target_mean = example_weights @ static_vectors.weights @ static_vectors.embeddings / example_weights.sum()
    width = word_vectors.shape[1]
    gram_matrix = np.zeros((width, width), np.float32)
    cross_products = np.zeros_like(gram_matrix)
    for rows in split_rows(len(words)):
        inputs = word_vectors[rows].astype(np.float32)
        targets = static_vectors.weights[rows] @ static_vectors.embeddings - target_mean
        weighted_inputs = inputs.T * example_weights[rows]
        gram_matrix += weighted_inputs @ inputs
        cross_products += weighted_inputs @ targets
    identity = np.eye(width, dtype=np.float32)
    penalty = RIDGE_PENALTY * np.trace(gram_matrix) / width + IDENTITY_PENALTY
    return np.linalg.solve(gram_matrix + penalty * identity, cross_products + IDENTITY_PENALTY * identity)


def fit_centroids(word_vectors: FloatArray, data: TrainingData) -> tuple[IntArray, IntArray]:
    """Return `EncoderScorer.centroid_rows` and `EncoderScorer.centroids`."""
    has_examples = np.zeros(len(data.lexicons.synsets), bool)
    for batch in data.batches:
        has_examples[batch.candidates.synset_indices[batch.label_weights > 0]] = True
    centroid_rows = has_examples.cumsum(dtype=np.int32) * has_examples
    sums = np.zeros((centroid_rows.max() + 1, word_vectors.shape[1]), np.float32)
    first_instance = 0
    for batch in data.batches:
        candidates = batch.candidates
        for index in np.flatnonzero(batch.label_weights):
            vector = word_vectors[first_instance + candidates.segment_ids[index]]
            sums[centroid_rows[candidates.synset_indices[index]]] += batch.label_weights[index] * vector
        first_instance += candidates.instance_count
    return centroid_rows, quantize_directions(sums)
