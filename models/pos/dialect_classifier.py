"""Classify each sentence by dialect, so that a CRF can learn dialect-specific tags for a word.

The target model's classes are the dialects of the documents. The transfer model's are the related languages.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from models.common.arrays import FloatArray, HashArray, IntArray
from models.common.feature_hashing import (
    SparseFeatures,
    add_namespace,
    build_vocabulary,
    conjoin_features,
    find_vocabulary_indices,
)
from models.pos import feature_namespaces as namespaces
from models.pos.features import SpellingFeatures

# Pseudo-occurrences of each word, spread over the dialects by their priors, so that a rare word is weak evidence.
SMOOTHING_COUNT = 3


class DialectClassifier(Struct):
    """Naive Bayes over the words of a sentence. Saved models use the encoded field names."""

    names: list[str]
    # (vocabulary_size,): the sorted word hashes.
    vocabulary: HashArray
    # (vocabulary_size, dialect_count): log(P(word | dialect) / P(word)). Row 0, for unknown words, is zero.
    log_ratios: FloatArray = field(name="evidence")
    # (dialect_count,)
    log_priors: FloatArray = field(name="prior")

    def predict(self, features: SpellingFeatures) -> IntArray:
        """Return (sentence_count,): the index in `names` of each sentence's most probable dialect."""
        tokens = features.tokens
        log_ratios = self.log_ratios[_find_word_indices(self.vocabulary, features)]
        # A difference of cumulative sums, unlike `np.add.reduceat`, is correct for an empty sentence.
        cumulative = np.vstack([np.zeros_like(self.log_priors), np.cumsum(log_ratios, axis=0, dtype=float)])
        sums = cumulative[tokens.sentence_starts + tokens.sentence_lengths] - cumulative[tokens.sentence_starts]
        return (sums + self.log_priors).argmax(axis=1)

    def extract_features(self, features: SpellingFeatures) -> list[SparseFeatures]:
        """Pair each token's word with its sentence's predicted dialect. Return [] with fewer than two dialects."""
        if len(self.names) < 2:
            return []
        # Dialects are numbered from 1, since 0 means "no feature".
        sentence_dialect_ids = self.predict(features).astype(np.uint64) + 1
        dialect_ids = np.repeat(sentence_dialect_ids, features.tokens.sentence_lengths)
        pair_hashes = conjoin_features(dialect_ids[:, None], features.word_hashes[features.tokens.type_ids])
        hashes = [
            add_namespace(namespaces.DIALECT_WORD, pair_hashes),
            add_namespace(namespaces.DIALECT_WORD_COPY, pair_hashes),
        ]
        return [SparseFeatures(np.hstack(hashes), np.arange(len(pair_hashes)))]


def fit_dialect_classifier(texts: Sequence[SpellingFeatures], labels: Sequence[Sequence[str]]) -> DialectClassifier:
    """Train on `texts`, where `labels[i][j]` is the dialect of sentence j of `texts[i]`."""
    names = sorted({name for text_labels in labels for name in text_labels})
    # With one dialect there is nothing to predict, so no word is stored.
    word_features = []
    if len(names) > 1:
        word_features = [SparseFeatures(text.word_hashes, text.tokens.type_ids) for text in texts]
    vocabulary = build_vocabulary(word_features)

    counts = np.zeros((len(vocabulary), len(names)))
    for text, text_labels in zip(texts, labels, strict=True):
        sentence_dialects = [names.index(name) for name in text_labels]
        token_dialects = np.repeat(sentence_dialects, text.tokens.sentence_lengths).astype(np.intp)
        np.add.at(counts, (_find_word_indices(vocabulary, text), token_dialects), 1)

    priors = (counts.sum(axis=0) + 1) / (counts.sum() + len(names))
    word_totals = counts.sum(axis=1, keepdims=True)
    ratios = (counts / priors + SMOOTHING_COUNT) / (word_totals + SMOOTHING_COUNT)
    log_ratios = np.log(ratios)
    return DialectClassifier(names, vocabulary, log_ratios.astype(np.float32), np.log(priors))


def _find_word_indices(vocabulary: HashArray, features: SpellingFeatures) -> IntArray:
    """Return (token_count,): the index in `vocabulary` of each token's word, or 0."""
    return find_vocabulary_indices(vocabulary, features.word_hashes)[features.tokens.type_ids, 0]
