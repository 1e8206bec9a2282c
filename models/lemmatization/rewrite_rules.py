"""Rules that replace the end of a word, with their probabilities given its tag and its suffix."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from rapidfuzz.distance import Prefix

# Rules are conditioned on a suffix of at most this length, and remove no more than that.
MAX_SUFFIX_LENGTH = 7
# The weight of a shorter suffix's estimate, as a number of observations of the next longer suffix.
BACKOFF_WEIGHT = 2.0


def get_rule(word: str, rewritten_word: str) -> tuple[str, str]:
    """Return the ending to remove from `word` and the one to append, which give `rewritten_word`."""
    stem_length = Prefix.similarity(word, rewritten_word)
    return word[stem_length:], rewritten_word[stem_length:]


class RewriteRules:
    """Counts the rules in `examples`, which are (UPOS, word, rewritten word). Give each word type once."""

    def __init__(self, examples: Iterable[tuple[str, str, str]]) -> None:
        # Both are keyed by (UPOS, suffix). A rule is counted only under the suffixes that contain what it removes.
        self._totals: dict[tuple[str, str], int] = defaultdict(int)
        self._rule_counts: dict[tuple[str, str], dict[tuple[int, str], int]] = defaultdict(dict)
        self.counts_by_tag: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for upos, word, rewritten_word in examples:
            removed, appended = get_rule(word, rewritten_word)
            self.counts_by_tag[upos][removed, appended] += 1
            rule = (len(removed), appended)
            for length in range(min(MAX_SUFFIX_LENGTH, len(word) - 1) + 1):
                key = (upos, word[len(word) - length :])
                self._totals[key] += 1
                if length >= len(removed):
                    counts = self._rule_counts[key]
                    counts[rule] = counts.get(rule, 0) + 1

    def rewrite_word(self, word: str, upos: str, prior: Mapping[str, float] | None = None) -> dict[str, float]:
        """Return the probability of each rewriting of `word`. Evidence overrides `prior`, which has the same layout."""
        probabilities: dict[str, float] = defaultdict(float)
        remaining_share = 1.0
        for length in range(min(MAX_SUFFIX_LENGTH, len(word) - 1), -1, -1):
            key = (upos, word[len(word) - length :])
            if key not in self._totals:
                continue
            share = remaining_share / (self._totals[key] + BACKOFF_WEIGHT)
            for (removed_length, appended), count in self._rule_counts.get(key, {}).items():
                probabilities[word[: len(word) - removed_length] + appended] += share * count
            remaining_share = share * BACKOFF_WEIGHT
        for rewritten_word, probability in (prior or {}).items():
            probabilities[rewritten_word] += remaining_share * probability
        return dict(probabilities)

    def estimate_unchanged_probability(self, word: str, upos: str, prior: float) -> float:
        """Return the probability that `rewrite_word` gives to `word` itself, several times faster."""
        probability = prior
        for length in range(min(MAX_SUFFIX_LENGTH, len(word) - 1) + 1):
            key = (upos, word[len(word) - length :])
            if key not in self._totals:
                break
            count = self._rule_counts.get(key, {}).get((0, ""), 0)
            probability = (count + BACKOFF_WEIGHT * probability) / (self._totals[key] + BACKOFF_WEIGHT)
        return probability
