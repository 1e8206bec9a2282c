"""One stage of the morphologizer: a classifier, with the tables that give it attributes and a prior."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from corpora.core.features import split_bundle
from models.common.arrays import FloatArray
from models.morphology.attributes import SentenceDescriber, Word
from models.morphology.classifier import BundleClassifier, build_membership_matrix, fit_classifier
from models.morphology.word_table import WordTable

# Only the most frequent bundles are classes, which bounds the memory of a training.
MAX_BUNDLE_COUNT = 600
# The prior of a bundle is `TAG_PRIOR_WEIGHT` times the logarithm of its share of the tag, which has this floor.
TAG_PRIOR_WEIGHT = 0.5
MIN_TAG_SHARE = 1e-6
# The factor on the logarithm of 1 + a bundle's count for the word itself.
WORD_PRIOR_WEIGHT = 1.5
# The factor on the log probabilities from the earlier stage, and their floor.
HINT_WEIGHT = 0.7
MIN_HINT_PROBABILITY = 1e-3
# Added for each feature that a lexicon gives to the word, and subtracted for each that contradicts it.
LEXICON_WEIGHT = 2.0


class Hint(NamedTuple):
    """What is known of a token from other sources than a stage's gold."""

    # The earlier stage's bundles and their probabilities, best first.
    ranking: Sequence[tuple[str, float]] = ()
    # The word's bundles in the lexicons.
    lexicon_bundles: Sequence[str] = ()


class Stage(Struct, dict=True):
    """The field names are stored in archives."""

    table: WordTable
    # As `table`, with lemmas in place of words.
    lemma_table: WordTable
    bundles: list[str]
    # None during training, and if there was no gold.
    classifier: BundleClassifier | None = None

    def compute_scores(self, sentences: Sequence[Sequence[Word]], hints: Sequence[Hint]) -> FloatArray:
        """Return (token_count, bundle_count), whose softmax is the probabilities. `hints` has one item a token."""
        priors = self.compute_priors([word for words in sentences for word in words], hints)
        if self.classifier is None:
            return priors
        return priors + self.classifier.score_features(self.list_attributes(sentences, hints)) @ self._membership

    def list_attributes(self, sentences: Sequence[Sequence[Word]], hints: Sequence[Hint]) -> list[list[str]]:
        token_attributes: list[list[str]] = []
        for words in sentences:
            describer = SentenceDescriber(words, self.table, self.lemma_table)
            token_attributes += map(describer.list_attributes, range(len(words)))
        for attributes, hint in zip(token_attributes, hints, strict=True):
            for bundle, _probability in hint.ranking[:1]:
                attributes += [f"transfer {feature}" for feature in split_bundle(bundle)]
            attributes += dict.fromkeys(
                f"lexicon {feature}" for bundle in hint.lexicon_bundles for feature in split_bundle(bundle)
            )
        return token_attributes

    def compute_priors(self, words: Sequence[Word], hints: Sequence[Hint]) -> FloatArray:
        """Return (token_count, bundle_count): the scores from the tag, the word's other occurrences and `hints`."""
        priors = np.zeros((len(words), len(self.bundles)), np.float32)
        indices = self._bundle_indices
        hint_weight = HINT_WEIGHT if self.table.counts else 1.0
        for row, word, hint in zip(priors, words, hints, strict=True):
            row += self._get_tag_prior(word.upos, has_hint=bool(hint.ranking or hint.lexicon_bundles))
            for bundle, count in self.table.get_bundle_counts(word.upos, word.text, word.bundle).items():
                if bundle in indices:
                    row[indices[bundle]] += WORD_PRIOR_WEIGHT * math.log1p(count)
            for bundle, probability in hint.ranking:
                if bundle in indices:
                    row[indices[bundle]] += hint_weight * math.log1p(probability / MIN_HINT_PROBABILITY)
            if hint.lexicon_bundles:
                row += self._score_lexicon_bundles(tuple(hint.lexicon_bundles))
        return priors

    def _get_tag_prior(self, upos: str, has_hint: bool) -> FloatArray | float:
        """Return (bundle_count,), or 0 for no preference."""
        if has_hint:
            # A tag's few gold tokens must not exclude the bundles that a hint proposes.
            return self._smoothed_tag_priors.get(upos, 0.0)
        return self._tag_priors.get(upos, self._unknown_tag_prior)

    @cached_property
    def _unknown_tag_prior(self) -> FloatArray:
        """A tag that the gold lacks has no features."""
        shares = np.array([not bundle for bundle in self.bundles], np.float32)
        return TAG_PRIOR_WEIGHT * np.log(shares + MIN_TAG_SHARE)

    def _score_lexicon_bundles(self, lexicon_bundles: tuple[str, ...]) -> FloatArray:
        """Return (bundle_count,): how well each bundle matches one of `lexicon_bundles`, which may be partial."""
        if lexicon_bundles not in self._lexicon_cache:
            scores = [
                max(_compare_bundles(bundle, lexicon_bundle) for lexicon_bundle in lexicon_bundles)
                for bundle in self.bundles
            ]
            self._lexicon_cache[lexicon_bundles] = LEXICON_WEIGHT * np.array(scores, np.float32)
        return self._lexicon_cache[lexicon_bundles]

    @cached_property
    def _lexicon_cache(self) -> dict[tuple[str, ...], FloatArray]:
        return {}

    @cached_property
    def _bundle_indices(self) -> dict[str, int]:
        return {bundle: index for index, bundle in enumerate(self.bundles)}

    @cached_property
    def _membership(self) -> FloatArray:
        assert self.classifier
        return build_membership_matrix(self.classifier.features, self.bundles)

    @cached_property
    def _tag_priors(self) -> dict[str, FloatArray]:
        return self._compute_tag_priors(smoothing=0.0)

    @cached_property
    def _smoothed_tag_priors(self) -> dict[str, FloatArray]:
        return self._compute_tag_priors(smoothing=1.0)

    def _compute_tag_priors(self, smoothing: float) -> dict[str, FloatArray]:
        priors: dict[str, FloatArray] = {}
        for upos, counts in self.table.bundle_counts_by_tag.items():
            shares = (np.array([counts[bundle] for bundle in self.bundles], np.float32) + smoothing) / counts.total()
            priors[upos] = TAG_PRIOR_WEIGHT * np.log(shares + MIN_TAG_SHARE)
        return priors


def _compare_bundles(bundle: str, lexicon_bundle: str) -> int:
    """Return minus the number of features of `lexicon_bundle` that `bundle` lacks. A contradiction counts twice."""
    features = split_bundle(bundle)
    names = {feature.partition("=")[0] for feature in features}
    missing_features = [feature for feature in split_bundle(lexicon_bundle) if feature not in features]
    return -sum(2 if feature.partition("=")[0] in names else 1 for feature in missing_features)


def fit_stage(
    sentences: Sequence[Sequence[Word]], hints: Sequence[Hint], other_bundles: Sequence[str] = (), margin: float = 0.0
) -> Stage:
    """Train on the words of `sentences` that have a bundle. `other_bundles` are more classes, most frequent first.

    `margin` is subtracted from the score of each gold bundle during training (the softmax-margin loss).
    """
    words = [word for sentence in sentences for word in sentence]
    entries = [(word.upos, word.text, word.lemma, word.bundle) for word in words if word.bundle is not None]
    bundle_counts = Counter(bundle for _upos, _text, _lemma, bundle in entries)
    gold_bundles = [bundle for bundle, _count in bundle_counts.most_common()]
    bundles = list(dict.fromkeys(["", *gold_bundles, *other_bundles]))[:MAX_BUNDLE_COUNT]
    stage = Stage(
        WordTable.from_entries((upos, text, bundle) for upos, text, _lemma, bundle in entries),
        WordTable.from_entries((upos, lemma, bundle) for upos, _text, lemma, bundle in entries),
        bundles,
    )
    indices = {bundle: index for index, bundle in enumerate(bundles)}
    token_indices = [index for index, word in enumerate(words) if word.bundle in indices]
    if token_indices:
        token_attributes = stage.list_attributes(sentences, hints)
        gold_words = [words[index] for index in token_indices]
        labels = np.array([indices[word.bundle or ""] for word in gold_words])
        priors = stage.compute_priors(gold_words, [hints[index] for index in token_indices])
        priors[np.arange(len(labels)), labels] -= margin
        stage.classifier = fit_classifier([token_attributes[index] for index in token_indices], priors, labels, bundles)
    return stage
