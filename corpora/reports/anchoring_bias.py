"""Anchoring bias: how much more often an annotation equals the suggestion when the suggestion is displayed.

A random control sample (`SentenceRow.is_control`) is served without suggestions, and compared with the other sentences.
"""

import math
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from django.db.models import F, Min
from msgspec.structs import replace

from corpora.core.visibility import SentenceView, Viewer
from corpora.models import Corpus, Judgement
from corpora.models.sentence import SentenceQuerySet
from corpora.reports.cache import CachedReport, RowViews

# The size of the random sample of each group. It gives an interval of about one percentage point, and a fast page.
MAX_SAMPLE_SIZE = 1000
# The standard normal quantile of a two-sided 95% confidence interval.
Z_SCORE = 1.96


class MatchCount(NamedTuple):
    """The number of annotations in one sentence, and of those that equal the suggestion."""

    match_count: int
    annotation_count: int


@dataclass
class Proportion:
    """The proportion `value` of a group's annotations that equal the suggestion, and its sampling `variance`."""

    sentence_count: int
    annotation_count: int
    value: float
    variance: float


@dataclass
class AnchoringBias:
    """The proportions with the suggestion shown and hidden. A group with fewer than two sentences has None."""

    shown: Proportion | None
    hidden: Proportion | None

    @property
    def difference(self) -> float | None:
        return self.shown.value - self.hidden.value if self.shown and self.hidden else None

    @property
    def margin(self) -> float | None:
        """Half the width of the 95% confidence interval of `difference`."""
        return Z_SCORE * math.sqrt(self.shown.variance + self.hidden.variance) if self.shown and self.hidden else None


def measure_anchoring_bias(corpus: Corpus, viewer: Viewer, layer: str) -> AnchoringBias:
    """Return the anchoring bias in `layer`, over the annotations that `viewer` may see."""
    # The SQL equivalent of `SentenceRow.is_control`.
    sentences = corpus.sentences.included().filter(is_imported_gold=False).alias(percentile=F("sample_bucket") % 100)
    control_sentences = sentences.filter(percentile__lt=corpus.control_percent)
    other_sentences = sentences.filter(percentile__gte=corpus.control_percent)
    # Suggestions improve with each retraining, so both groups start at the first judgement of a control sentence.
    first_id = Judgement.objects.filter(sentence__in=control_sentences).aggregate(first=Min("pk", default=0))["first"]
    judged_ids = Judgement.objects.filter(pk__gte=first_id).values("sentence")
    shown_sample = _sample_sentences(other_sentences.filter(pk__in=judged_ids))
    hidden_sample = _sample_sentences(control_sentences.filter(pk__in=judged_ids))
    return AnchoringBias(
        shown=_REPORT.get_result(corpus, shown_sample, viewer, layer, "shown"),
        hidden=_REPORT.get_result(corpus, hidden_sample, viewer, layer, "hidden"),
    )


def _sample_sentences(sentences: SentenceQuerySet) -> SentenceQuerySet:
    """Return a stable random sample of about `MAX_SAMPLE_SIZE` of `sentences`, or all of them if there are fewer."""
    last_bucket = sentences.order_by("sample_bucket").values_list("sample_bucket", flat=True)[MAX_SAMPLE_SIZE:].first()
    return sentences if last_bucket is None else sentences.filter(sample_bucket__lte=last_bucket)


def _count_matches(row_views: RowViews, layer: str, _group_name: str) -> list[MatchCount]:
    """Return the counts of each sentence that has comparable annotations. `_group_name` is for the cache key only."""
    comparisons = (_compare_with_suggestions(view, layer) for _row, view in row_views)
    return [MatchCount(sum(matches), len(matches)) for matches in comparisons if matches]


def _compare_with_suggestions(view: SentenceView, layer: str) -> list[bool]:
    """Return, for each annotation that no other user's could have influenced, whether it equals the suggestion."""
    matches = []
    view_with_suggestions = replace(view, is_control=False)
    for token in view.tokens:
        user_annotations = view.get_user_annotations(token, layer)
        if view.annotations.quorum == 1:
            # Outside blind work, the later annotators saw the first one's value.
            user_annotations = user_annotations[:1]
        for _user_id, annotation in user_annotations:
            if not view.is_control:
                suggested_value = annotation.initial_value
            elif annotation.initial_value:
                # It was made before its sentence joined the control sample, so it belongs to neither group.
                continue
            else:
                suggestions = view_with_suggestions.get_suggestions(token, layer)
                suggested_value = suggestions[0].value if suggestions else ""
            if suggested_value and not annotation.is_adjudicated:
                matches.append(annotation.value == suggested_value)
    return matches


def _estimate_proportion(document_counts: list[list[MatchCount]]) -> Proportion | None:
    counts = list(chain.from_iterable(document_counts))
    sentence_count = len(counts)
    if sentence_count < 2:
        return None
    annotation_count = sum(count.annotation_count for count in counts)
    proportion = sum(count.match_count for count in counts) / annotation_count
    # The cluster-robust variance: sentences are the sampling units, and the annotations in one are not independent.
    residual_sum = sum((count.match_count - proportion * count.annotation_count) ** 2 for count in counts)
    variance = residual_sum * sentence_count / (sentence_count - 1) / annotation_count**2
    return Proportion(sentence_count, annotation_count, proportion, variance)


_REPORT = CachedReport("anchoring-bias", _count_matches, _estimate_proportion)
