"""BLEU (Papineni et al. 2002) for tokenized text with one reference."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from models.common.arrays import FloatArray

MAX_NGRAM_ORDER = 4
# The length of the list that `compute_bleu_statistics` returns.
STATISTIC_COUNT = 2 * MAX_NGRAM_ORDER + 1
# Replaces a match count of 0, whose logarithm is undefined.
MIN_MATCH_COUNT = 0.01


def compute_bleu_statistics(hypothesis: Sequence[str], reference: Sequence[str]) -> list[int]:
    """Return the matched n-grams of each order, the hypothesis's n-grams of each order, and the reference's length.

    These are sufficient statistics: their sum over a corpus gives its BLEU.
    """
    match_counts = []
    ngram_counts = []
    for order in range(1, MAX_NGRAM_ORDER + 1):
        hypothesis_ngrams = _count_ngrams(hypothesis, order)
        match_counts.append((hypothesis_ngrams & _count_ngrams(reference, order)).total())
        ngram_counts.append(hypothesis_ngrams.total())
    return [*match_counts, *ngram_counts, len(reference)]


def _count_ngrams(words: Sequence[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[start:] for start in range(order)), strict=False))


def compute_bleu(statistics: FloatArray) -> FloatArray:
    """Return BLEU, from 0 to 100, for summed `statistics` of shape (..., STATISTIC_COUNT). The result is (...)."""
    match_counts: FloatArray = np.maximum(statistics[..., :MAX_NGRAM_ORDER], MIN_MATCH_COUNT)
    ngram_counts: FloatArray = np.maximum(statistics[..., MAX_NGRAM_ORDER:-1], 1)
    log_precisions: FloatArray = np.log(match_counts / ngram_counts)
    mean_log_precision: FloatArray = log_precisions.mean(axis=-1)
    # The hypothesis's length is its number of unigrams.
    length_ratio: FloatArray = statistics[..., -1] / ngram_counts[..., 0]
    log_brevity_penalty: FloatArray = np.minimum(1 - length_ratio, 0)
    score: FloatArray = np.exp(mean_log_precision + log_brevity_penalty)
    return 100 * score
