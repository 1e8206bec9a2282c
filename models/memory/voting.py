"""Weighing the earlier annotations of a form against the suggestion for its next occurrence.

The suggestion is a prior that is worth some annotations, and each annotation is a vote. The weights were tuned by
`python -m benchmarks.memory`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpora.core.annotations import Suggestion

# The layers that can be remembered. In the first, a form and its tag determine the value, so the latest answer holds.
DETERMINED_LAYERS = ("lemma", "correct_form")
REMEMBERED_LAYERS = ("tag", *DETERMINED_LAYERS, "feats", "gloss")
# Only this many of a form's latest answers are weighed.
MAX_ANSWER_COUNT = 20

# The votes that a suggestion is worth. By default, one correction outweighs it.
PRIOR_VOTES = 0.9
# If it has been both accepted and rejected for this form, the model may be telling two readings apart.
AMBIGUOUS_PRIOR_VOTES = 5.0
# Function words are often ambiguous, so it takes two corrections to change a confident tag into another of these.
FUNCTION_WORD_PRIOR_VOTES = 1.5
FUNCTION_WORD_TAGS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})
MIN_FUNCTION_WORD_CONFIDENCE = 0.9
# The votes of all the confirmations of a tag together, against another tag. The tagger was right there, so it may be
# right here too.
TAG_CONFIRMATION_VOTES = 0.4
# The confidence of the latest answer in `DETERMINED_LAYERS`, if the earlier ones agree with it and if they do not.
UNANIMOUS_CONFIDENCE = 0.97
DISPUTED_CONFIDENCE = 0.7

_NO_SUGGESTION = Suggestion("", 0.0)


class Answer(NamedTuple):
    """An annotation of one occurrence, and the value and the origin of the stored suggestion there."""

    value: str
    suggested_value: str = ""
    suggestion_origin: str = ""


class Verdict(NamedTuple):
    """The value to display, the probability that it is right, and the likeliest value among the answers."""

    value: str
    confidence: float
    answered_value: str


def weigh_answers(layer: str, suggestion: Suggestion | None, answers: Sequence[Answer]) -> Verdict:
    """Return what to display for an item that has `suggestion`. `answers` is not empty, and has the latest first."""
    suggestion = suggestion or _NO_SUGGESTION
    answered_values = list(dict.fromkeys(answer.value for answer in answers))
    if layer in DETERMINED_LAYERS:
        confidence = UNANIMOUS_CONFIDENCE if len(answered_values) == 1 else DISPUTED_CONFIDENCE
        return Verdict(answered_values[0], confidence, answered_values[0])

    is_ambiguous = suggestion.value in answered_values and len(answered_values) > 1
    if is_ambiguous:
        prior_votes = AMBIGUOUS_PRIOR_VOTES if suggestion.confidence else 0
        votes = _count_votes_on_suggestion(suggestion, answers)
    else:
        prior_votes = _get_prior_votes(suggestion, answered_values[0])
        votes = _count_votes(layer, suggestion, answers)
    probabilities = dict(suggestion.alternatives) | {suggestion.value: suggestion.confidence}
    scores = {
        value: votes.get(value, 0) + prior_votes * probabilities.get(value, 0)
        for value in [*answered_values, suggestion.value]
    }
    value = max(scores, key=scores.__getitem__)
    other_values = [other for other in answered_values if other != suggestion.value] or answered_values
    answered_value = value if value != suggestion.value else max(other_values, key=scores.__getitem__)
    share = scores[value] / (prior_votes + sum(votes.values()) or 1)
    if value != suggestion.value and len(answered_values) == 1:
        # The share understates it: most forms have one reading, so two identical corrections leave little doubt.
        share = 1 - (1 - share) ** 2
    elif value == suggestion.value and is_ambiguous and suggestion.confidence:
        share = suggestion.confidence
    return Verdict(value, share, answered_value)


def _get_prior_votes(suggestion: Suggestion, latest_value: str) -> float:
    is_confident = suggestion.confidence >= MIN_FUNCTION_WORD_CONFIDENCE
    if is_confident and {suggestion.value, latest_value} <= FUNCTION_WORD_TAGS:
        return FUNCTION_WORD_PRIOR_VOTES
    return PRIOR_VOTES


def _count_votes(layer: str, suggestion: Suggestion, answers: Sequence[Answer]) -> Mapping[str, float]:
    votes: dict[str, float] = {}
    confirmed_tags = set()
    for answer in answers:
        if layer == "tag" and answer.value == answer.suggested_value != suggestion.value:
            confirmed_tags.add(answer.value)
        else:
            votes[answer.value] = votes.get(answer.value, 0) + 1
    for tag in confirmed_tags:
        votes[tag] = votes.get(tag, 0) + TAG_CONFIRMATION_VOTES
    return votes


def _count_votes_on_suggestion(suggestion: Suggestion, answers: Sequence[Answer]) -> Mapping[str, float]:
    """Count only the answers to the same suggestion from the same origin, which tell how often it is wrong."""
    votes: dict[str, float] = {}
    for answer in answers:
        if (answer.suggested_value, answer.suggestion_origin) == (suggestion.value, suggestion.origin):
            votes[answer.value] = votes.get(answer.value, 0) + 1
    return votes
