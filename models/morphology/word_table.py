"""The bundles of features that each word has in the gold."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Self

from msgspec import Struct

from corpora.core.features import split_bundle

# The features in which a word agrees with its neighbours.
AGREEMENT_NAMES = ("Gender", "Number", "Person", "Case", "VerbForm")
# An unknown word is described by the words with the same suffix: the longest one that enough of them have.
MAX_SUFFIX_LENGTH = 4
MIN_SUFFIX_WORD_COUNT = 3
# A feature describes a word or a suffix if at least this share of its occurrences have it.
MIN_FEATURE_SHARE = 0.75


class WordTable(Struct, dict=True):
    """Occurrence counts by UPOS, then by word in lower case, then by bundle."""

    counts: dict[str, dict[str, dict[str, int]]] = {}

    @classmethod
    def from_entries(cls, entries: Iterable[tuple[str, str, str]]) -> Self:
        """Count `entries`, which are (UPOS, word, bundle)."""
        counts: dict[str, dict[str, dict[str, int]]] = {}
        for (upos, word, bundle), count in Counter(entries).items():
            counts.setdefault(upos, {}).setdefault(word, {})[bundle] = count
        return cls(counts)

    def get_bundle_counts(self, upos: str, word: str, own_bundle: str | None = None) -> dict[str, int]:
        """Return the bundles of `word`, less one occurrence of `own_bundle`.

        A training token is described without its own gold, as a new token will be.
        """
        counts = self.counts.get(upos, {}).get(word, {})
        if own_bundle not in counts:
            return counts
        remaining_counts = {bundle: count - (bundle == own_bundle) for bundle, count in counts.items()}
        return {bundle: count for bundle, count in remaining_counts.items() if count}

    def guess_features(self, upos: str, word: str, own_bundle: str | None = None) -> list[str]:
        """Return the agreement features that `word` usually has, or if it is unknown, that its suffix has."""
        key = (upos, word, own_bundle)
        if key not in self._guess_cache:
            counts = self.get_bundle_counts(upos, word, own_bundle) or self._count_by_suffix(upos, word, own_bundle)
            features = find_usual_features(counts)
            self._guess_cache[key] = [feature for feature in features if feature.startswith(AGREEMENT_NAMES)]
        return self._guess_cache[key]

    def _count_by_suffix(self, upos: str, word: str, own_bundle: str | None) -> dict[str, int]:
        for length in range(min(MAX_SUFFIX_LENGTH, len(word)), 0, -1):
            counts = dict(self._suffix_counts.get((upos, word[-length:]), {}))
            if own_bundle in counts:
                counts[own_bundle] -= 1
            if sum(counts.values()) >= MIN_SUFFIX_WORD_COUNT:
                return counts
        return {}

    @cached_property
    def _guess_cache(self) -> dict[tuple[str, str, str | None], list[str]]:
        return {}

    @cached_property
    def _suffix_counts(self) -> dict[tuple[str, str], dict[str, int]]:
        """The number of words with each bundle, by (UPOS, suffix)."""
        suffix_counts: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for upos, counts_by_word in self.counts.items():
            for word, bundles in counts_by_word.items():
                for length in range(1, min(MAX_SUFFIX_LENGTH, len(word)) + 1):
                    counts = suffix_counts[upos, word[-length:]]
                    for bundle in bundles:
                        counts[bundle] = counts.get(bundle, 0) + 1
        return dict(suffix_counts)

    @cached_property
    def bundle_counts_by_tag(self) -> dict[str, Counter[str]]:
        counts_by_tag: dict[str, Counter[str]] = defaultdict(Counter)
        for upos, counts_by_word in self.counts.items():
            for counts in counts_by_word.values():
                counts_by_tag[upos].update(counts)
        return dict(counts_by_tag)


def find_usual_features(bundle_counts: dict[str, int]) -> list[str]:
    """Return the features that at least `MIN_FEATURE_SHARE` of the occurrences in `bundle_counts` have."""
    feature_counts: dict[str, int] = defaultdict(int)
    for bundle, count in bundle_counts.items():
        for feature in split_bundle(bundle):
            feature_counts[feature] += count
    min_count = MIN_FEATURE_SHARE * sum(bundle_counts.values())
    return sorted(feature for feature, count in feature_counts.items() if count >= min_count)
