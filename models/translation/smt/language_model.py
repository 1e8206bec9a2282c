"""A trigram language model with interpolated Kneser-Ney smoothing.

P(w | h) = (count(h w) - DISCOUNT) / count(h) + backoff(h) P(w | h without its first word)
backoff(h) = DISCOUNT * (the number of distinct words after h) / count(h)
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log

from msgspec import Struct, field

# The sentence boundaries. Archives hold them inside n-grams.
START = "<s>"
END = "</s>"
# The absolute discount, which is subtracted from each n-gram's count.
DISCOUNT = 0.8
# Rounding keeps the archive small.
LOG_DECIMALS = 3


class LanguageModel(Struct):
    """As in an ARPA file, keys are words joined by spaces. Values are natural logarithms. `name=` is the stored key."""

    log_probabilities: dict[str, float] = field(name="probabilities")
    log_backoffs: dict[str, float] = field(name="back_offs")
    unknown_log_probability: float = field(name="unknown")

    def score_trigram(self, first: str, second: str, word: str) -> float:
        """Return log P(`word` | `first`, `second`)."""
        log_probabilities = self.log_probabilities
        if (trigram_score := log_probabilities.get(f"{first} {second} {word}")) is not None:
            return trigram_score
        backoff = self.log_backoffs.get(f"{first} {second}", 0.0)
        if (bigram_score := log_probabilities.get(f"{second} {word}")) is not None:
            return backoff + bigram_score
        backoff += self.log_backoffs.get(second, 0.0)
        return backoff + log_probabilities.get(word, self.unknown_log_probability)


def train_language_model(sentences: Iterable[Sequence[str]]) -> LanguageModel:
    """Estimate a model from tokenized `sentences`."""
    trigram_counts: Counter[str] = Counter()
    for sentence in sentences:
        words = [START, START, *sentence, END]
        trigram_counts.update(map(" ".join, zip(words, words[1:], words[2:], strict=False)))
    # Lower orders use continuation counts: the number of distinct words that precede the n-gram.
    bigram_counts = Counter(map(_drop_first_word, trigram_counts))
    unigram_counts = Counter(map(_drop_first_word, bigram_counts))

    # The empty n-gram is the uniform distribution over the vocabulary and one unknown word.
    probabilities = {"": 1 / (len(unigram_counts) + 1)}
    backoffs: dict[str, float] = {}
    for counts in (unigram_counts, bigram_counts, trigram_counts):
        history_counts: Counter[str] = Counter()
        for ngram, count in counts.items():
            history_counts[_drop_last_word(ngram)] += count
        successor_counts = Counter(map(_drop_last_word, counts))
        for history, history_count in history_counts.items():
            backoffs[history] = DISCOUNT * successor_counts[history] / history_count
        for ngram, count in counts.items():
            history = _drop_last_word(ngram)
            lower_order_mass = backoffs[history] * probabilities[_drop_first_word(ngram)]
            probabilities[ngram] = (count - DISCOUNT) / history_counts[history] + lower_order_mass
    unknown_log_probability = log(probabilities.pop("") * backoffs.pop(""))
    return LanguageModel(_convert_to_logs(probabilities), _convert_to_logs(backoffs), unknown_log_probability)


def _drop_first_word(ngram: str) -> str:
    return ngram.partition(" ")[2]


def _drop_last_word(ngram: str) -> str:
    return ngram.rpartition(" ")[0]


def _convert_to_logs(values: dict[str, float]) -> dict[str, float]:
    return {key: round(log(value), LOG_DECIMALS) for key, value in values.items()}
