"""Link scores from a multilingual encoder: the cosine similarity of two words' contextual embeddings."""

from collections.abc import Sequence

import numpy as np

from corpora.i18n import gettext as _
from corpora.progress import Progress
from models.alignment.data import SentencePair
from models.common.arrays import FloatArray
from models.common.encoder import MINILM, Encoder, SubwordVectors

# Layer 7 has an alignment error rate 0.1 lower and takes a sixth longer. Layer 5's is 0.7 higher.
ENCODER = Encoder(MINILM, layers=(6,))
# A similarity gives log odds of 0 at this fraction of the median source word's best similarity. That median is
# measured, since it is 0.7 in French but 0.3 in Bengali, on which the encoder had less training.
NEUTRAL_SIMILARITY_RATIO = 0.5
# The increase in similarity that multiplies the odds of a link by e.
TEMPERATURE = 0.06
# Pseudo-observations of the best similarity, which dominate the median while there are few words.
PRIOR_BEST_SIMILARITIES = [0.7] * 20
# A short sentence's mean vector would be mostly its own words, so it also counts this many copies of the batch's mean.
SENTENCE_MEAN_PRIOR_COUNT = 4
# For the same reason, the batch's mean counts this many zero vectors.
BATCH_MEAN_PRIOR_COUNT = 20
# The sentence pairs that are encoded and centered together.
BATCH_SIZE = 250
# Avoids dividing by the norm of a zero vector.
EPSILON = 1e-6


def compute_embedding_scores(pairs: Sequence[SentencePair], progress: Progress) -> list[FloatArray]:
    """Return, for each of `pairs`, the log odds of each link: float32 (source words, target words)."""
    similarities: list[FloatArray] = []
    for start in range(0, len(pairs), BATCH_SIZE):
        batch = pairs[start : start + BATCH_SIZE]
        sentences = [source for source, _target in batch] + [target for _source, target in batch]
        encoded = ENCODER.encode_subwords(sentences)
        sources = _center_vectors(encoded[: len(batch)])
        targets = _center_vectors(encoded[len(batch) :])
        similarities += map(_compute_word_similarity, sources, targets, strict=True)
        progress(len(similarities), len(pairs), _("Encoding sentences"))
    row_maxima = [matrix.max(axis=1) for matrix in similarities]
    best_similarities = np.concatenate([PRIOR_BEST_SIMILARITIES, *row_maxima])
    median_best = np.median(best_similarities)
    neutral_similarity = np.float32(NEUTRAL_SIMILARITY_RATIO * median_best)
    return [(matrix - neutral_similarity) / TEMPERATURE for matrix in similarities]


def _center_vectors(sentences: list[SubwordVectors]) -> list[SubwordVectors]:
    """Subtract each sentence's smoothed mean vector, which mostly encodes its language and its topic."""
    vector_sums = [sentence.vectors.sum(axis=0) for sentence in sentences]
    vector_count = sum(len(sentence.vectors) for sentence in sentences)
    batch_mean = np.sum(vector_sums, axis=0) / (vector_count + BATCH_MEAN_PRIOR_COUNT)
    centered = []
    for (vectors, word_indices), vector_sum in zip(sentences, vector_sums, strict=True):
        smoothed_sum = vector_sum + SENTENCE_MEAN_PRIOR_COUNT * batch_mean
        sentence_mean = smoothed_sum / (len(vectors) + SENTENCE_MEAN_PRIOR_COUNT)
        centered.append(SubwordVectors(vectors - sentence_mean, word_indices))
    return centered


def _compute_word_similarity(source: SubwordVectors, target: SubwordVectors) -> FloatArray:
    """Return float32 (source words, target words): the mean of the pooled words' cosine and their best subword cosine.

    The subword term lets one part of a compound match its translation.
    """
    best_subword_cosines = _compute_cosines(source.vectors, target.vectors)
    for axis, sentence in enumerate((source, target)):
        word_starts = sentence.find_word_starts()
        best_subword_cosines = np.maximum.reduceat(best_subword_cosines, word_starts, axis)
    word_cosines = _compute_cosines(source.pool_by_word(), target.pool_by_word())
    return (best_subword_cosines + word_cosines) / 2


def _compute_cosines(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return the cosines (m, n) between the rows of `left` (m, dimensions) and of `right` (n, dimensions)."""
    left_squared_norms = np.vecdot(left, left)
    right_squared_norms = np.vecdot(right, right)
    norm_products = np.sqrt(left_squared_norms[:, None] * right_squared_norms)
    return left @ right.T / (norm_products + EPSILON)
