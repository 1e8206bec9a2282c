"""Learning where the punctuation misleads: a heading that has no full stop, or an abbreviation that ends a sentence."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from msgspec import Struct

from corpora.core.sentence_ends import TERMINATORS, iter_punctuated_ends
from corpora.core.token_patterns import SpacedForm
from models.tokenization.classifier import Decision, compute_log_odds, fit_weights

# The log odds that the rules are right, before any feature is seen.
RULE_LOG_ODDS = 2.0
# A sentence may start with one of these, besides a capital.
OPENING_MARKS = frozenset('-–—«"“„([¿¡')
# A word's count of occurrences is a feature up to this value.
MAX_WORD_COUNT = 3
# The token counts that separate the classes of a sentence's length so far.
LENGTH_LIMITS = (1, 3, 6, 10)


class SentenceModel(Struct):
    """A classifier of the gaps between tokens. The field names are stored in archives."""

    # By word, in lower case: its count in lower case, and with a capital inside a sentence. Each is capped.
    lowercase_counts: dict[str, int] = {}
    capitalized_counts: dict[str, int] = {}
    weights: dict[str, float] = {}

    def find_sentence_starts(self, spaced_forms: Sequence[SpacedForm], rule_starts: Iterable[int]) -> list[int]:
        """Return the index of the first token of each sentence but the first. `rule_starts` are those of the rules."""
        return [
            index
            for index, features, prior in self.iter_candidates(spaced_forms, set(rule_starts))
            if compute_log_odds(self.weights, features, prior) > 0
        ]

    def iter_candidates(
        self, spaced_forms: Sequence[SpacedForm], rule_starts: set[int], gold_starts: set[int] | None = None
    ) -> Iterator[tuple[int, list[str], float]]:
        """Yield the index, the features and the prior log odds of each token that may start a sentence.

        `gold_starts` is given in training, so that a word's own occurrence is left out of `capitalized_counts`.
        """
        last_start = 0
        for index in range(1, len(spaced_forms)):
            form = spaced_forms[index][0]
            previous, has_space = spaced_forms[index - 1]
            is_rule_start = index in rule_starts
            may_start = form[0].isupper() or form in OPENING_MARKS or (previous[-1] in TERMINATORS and form.isalpha())
            if is_rule_start or (has_space and may_start):
                is_counted = gold_starts is not None and index not in gold_starts
                features = self._extract_features(spaced_forms, index, index - last_start, is_counted)
                prior = RULE_LOG_ODDS if is_rule_start else -RULE_LOG_ODDS
                yield index, [f"{is_rule_start:d} {feature}" for feature in features], prior
            if is_rule_start:
                last_start = index

    def _extract_features(
        self, spaced_forms: Sequence[SpacedForm], index: int, length: int, is_counted: bool
    ) -> list[str]:
        """Return the features of the gap before token `index`. Saved models depend on these strings."""
        second_previous, previous, form, following = (
            spaced_forms[index + offset][0] if 0 <= index + offset < len(spaced_forms) else ""
            for offset in (-2, -1, 0, 1)
        )
        before = _classify_form(previous)
        after = self._classify_word(form, is_counted)
        length_class = sum(length > limit for limit in LENGTH_LIMITS)
        return [
            f"before {before}",
            f"after {after}",
            f"around {before} {after}",
            f"previous {previous.lower()}",
            f"form {form}",
            f"form {form} after {before}",
            f"two before {_classify_form(second_previous)} {before}",
            f"two after {after} {_classify_form(following)} {spaced_forms[index][1]:d}",
            f"length {length_class} {before}",
            f"length {length_class} after {after}",
        ]

    def _classify_word(self, form: str, is_counted: bool) -> str:
        """Return `_classify_form`, and for a capitalized word whether it is known as a common word or as a name."""
        if not form[0].isupper():
            return _classify_form(form)
        lowercase_count = self.lowercase_counts.get(form.lower(), 0)
        is_name = self.capitalized_counts.get(form.lower(), 0) > is_counted
        return f"{_classify_form(form)} {lowercase_count} {is_name:d}"


def _classify_form(form: str) -> str:
    """Return punctuation as it is, and otherwise a symbol of the case, with any final full stop."""
    if not any(map(str.isalnum, form)):
        return form
    if form[0].isdigit():
        shape = "9"
    elif form.isupper() and len(form) > 1:
        shape = "AA"
    else:
        shape = "Aa" if form[0].isupper() else "a"
    return shape + "." if form.endswith(".") else shape


def fit_sentence_model(sentences: Sequence[Sequence[SpacedForm]], extra_terminators: str) -> SentenceModel:
    """Learn from `sentences` as if they were one paragraph."""
    inner_forms = [form for sentence in sentences for form, _space_after in sentence[1:]]
    lowercase_counts = Counter(form for form in inner_forms if form.islower())
    capitalized_counts = Counter(form.lower() for form in inner_forms if form[0].isupper())
    model = SentenceModel(_cap_counts(lowercase_counts), _cap_counts(capitalized_counts))

    paragraph: list[SpacedForm] = []
    for *inner_tokens, (last_form, _space_after) in sentences:
        paragraph += [*inner_tokens, (last_form, True)]
    gold_starts = set(accumulate(map(len, sentences)))
    rule_starts = set(iter_punctuated_ends(paragraph, extra_terminators))
    candidates = model.iter_candidates(paragraph, rule_starts, gold_starts)
    model.weights = fit_weights(
        [Decision(features, prior, index in gold_starts) for index, features, prior in candidates]
    )
    return model


def _cap_counts(counts: Counter[str]) -> dict[str, int]:
    return {word: min(count, MAX_WORD_COUNT) for word, count in counts.items()}
