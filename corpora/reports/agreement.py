"""Inter-annotator agreement on the items that several users judged, and the items on which they disagree.

An item is one layer of one token, and a label is a value that a user gave it. The API returns the dataclasses of this
module, so their field names are public.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Q

from corpora.core.annotations import Annotation
from corpora.core.document import Token
from corpora.core.visibility import Viewer
from corpora.models import Corpus, Judgement, Role, SentenceRow
from corpora.models.sentence import SentenceQuerySet
from corpora.reports import agreement_metrics
from corpora.reports.cache import CachedReport, RowViews, sum_counters

# The (user id, label) pairs of one item, sorted by user id.
UserLabels = tuple[tuple[int, str], ...]
# A curator's annotation that follows this many other users' counts as an adjudication, even if the quorum is 1.
MIN_COMPARED_ANNOTATIONS = 2


class MultiplyAnnotatedItem(NamedTuple):
    """An item with independent annotations from two users or more."""

    row: SentenceRow
    token: Token
    user_labels: UserLabels


@dataclass
class PairAgreement:
    """Agreement between the users with the ids `first` and `second`. `items` and `disagreements` are counts."""

    first: int
    second: int
    items: int
    disagreements: int
    observed: float | None
    kappa: float | None


@dataclass
class LabelAgreement:
    """Agreement on `label` against all other labels. `items` and `disagreements` count the items that received it."""

    label: str
    items: int
    disagreements: int
    alpha: float | None


@dataclass
class Confusion:
    """The number of items that received both the label `first` and the label `second`."""

    first: str
    second: str
    items: int


@dataclass
class Agreement:
    """Agreement in one layer. `labels` and `confusions` are sorted by decreasing number of disagreements."""

    items: int
    disagreements: int
    observed: float | None
    alpha: float | None
    pairs: list[PairAgreement]
    labels: list[LabelAgreement]
    confusions: list[Confusion]


def measure_agreement(corpus: Corpus, viewer: Viewer, layer: str) -> Agreement:
    """Return the agreement in `layer`, over the annotations that `viewer` may see."""
    return _REPORT.get_result(corpus, _get_shared_sentences(corpus), viewer, layer, _get_curator_ids(corpus))


def find_disagreements(
    corpus: Corpus, viewer: Viewer, layer: str, *, user_ids: Sequence[int] = (), labels: Sequence[str] = ()
) -> Iterator[MultiplyAnnotatedItem]:
    """Yield the items on which `user_ids` (by default all users) disagree, and to which they gave all of `labels`."""
    row_views = _get_shared_sentences(corpus).iter_views(viewer)
    for item in _iter_items(row_views, layer, _get_curator_ids(corpus)):
        item_labels = {label for user_id, label in item.user_labels if not user_ids or user_id in user_ids}
        if len(item_labels) > 1 and item_labels.issuperset(labels):
            yield item


def summarize_agreement(item_counts: Counter[UserLabels]) -> Agreement:
    """Compute the coefficients from the number of items that received each combination of labels."""
    counts_by_labels: Counter[tuple[str, ...]] = Counter()
    for user_labels, count in item_counts.items():
        counts_by_labels[tuple(sorted(label for _user_id, label in user_labels))] += count

    label_counts: Counter[str] = Counter()
    disagreement_counts: Counter[str] = Counter()
    confusion_counts: Counter[tuple[str, str]] = Counter()
    for labels, count in counts_by_labels.items():
        distinct_labels = sorted(set(labels))
        for label in distinct_labels:
            label_counts[label] += count
            # Adding 0 keeps the labels without any disagreement in the list.
            disagreement_counts[label] += count if len(distinct_labels) > 1 else 0
        for pair in combinations(distinct_labels, 2):
            confusion_counts[pair] += count

    coincidences = agreement_metrics.build_coincidence_matrix(counts_by_labels)
    alphas = agreement_metrics.compute_alpha_by_label(coincidences)
    return Agreement(
        items=item_counts.total(),
        disagreements=sum(count for labels, count in counts_by_labels.items() if len(set(labels)) > 1),
        observed=agreement_metrics.compute_observed_agreement(coincidences),
        alpha=agreement_metrics.compute_alpha(coincidences),
        pairs=_compute_pair_agreements(item_counts),
        labels=[
            LabelAgreement(label, label_counts[label], count, alphas[label])
            for label, count in disagreement_counts.most_common()
        ],
        confusions=[Confusion(first, second, count) for (first, second), count in confusion_counts.most_common()],
    )


def _compute_pair_agreements(item_counts: Counter[UserLabels]) -> list[PairAgreement]:
    matrices: dict[tuple[int, int], Counter[tuple[str, str]]] = defaultdict(Counter)
    for user_labels, count in item_counts.items():
        for (first_id, first_label), (second_id, second_label) in combinations(user_labels, 2):
            matrices[first_id, second_id][first_label, second_label] += count
    return [
        PairAgreement(
            first=first_id,
            second=second_id,
            items=matrix.total(),
            disagreements=sum(count for (first, second), count in matrix.items() if first != second),
            observed=agreement_metrics.compute_observed_agreement(matrix),
            kappa=agreement_metrics.compute_kappa(matrix),
        )
        for (first_id, second_id), matrix in sorted(matrices.items())
    ]


def _get_shared_sentences(corpus: Corpus) -> SentenceQuerySet:
    """Return the sentences that two users or more have judged.

    If `corpus` has blind sentences, only those count: on the others, the second annotator saw the first one's work.
    """
    judgements = Judgement.objects.filter(sentence__corpus=corpus).values("sentence").alias(user_count=Count("pk"))
    sentence_ids = judgements.filter(user_count__gt=1).values("sentence")
    # A sentence outside the blind sample has quorum 1, so it matches only if the corpus's quorum is 1 too.
    return corpus.sentences.included().filter(pk__in=sentence_ids, quorum=corpus.quorum)


def _get_curator_ids(corpus: Corpus) -> frozenset[int]:
    """Return the ids of the users who can read others' blind annotations in `corpus`."""
    member_ids = corpus.memberships.filter(role__in=[Role.CURATOR, Role.MANAGER]).values("user")
    users = User.objects.filter(Q(is_superuser=True) | Q(pk__in=member_ids))
    return frozenset(users.values_list("pk", flat=True))


def _iter_items(row_views: RowViews, layer: str, curator_ids: frozenset[int]) -> Iterator[MultiplyAnnotatedItem]:
    """Yield the items of `layer` that have two independent annotations or more."""
    for row, view in row_views:
        # A curator's correction or adjudication may have overwritten their independent annotation, which the history
        # still has. No other case needs the history, so it is loaded on first use.
        load_history = cache(partial(_load_annotation_history, row, layer))
        for token in view.tokens:
            user_annotations = view.get_user_annotations(token, layer)
            labels = {}
            for user_id, annotation in user_annotations:
                if not annotation.is_adjudicated and user_id not in curator_ids:
                    labels[user_id] = annotation.value
                    continue
                own_annotations = [annotation]
                keeps_initial_value = annotation.value == annotation.displayed_value == annotation.initial_value
                if annotation.is_adjudicated or not keeps_initial_value:
                    own_annotations = load_history().get((user_id, token.id), own_annotations)
                other_timestamps = [other.timestamp for other_id, other in user_annotations if other_id != user_id]
                if independent := _find_independent_annotation(own_annotations, other_timestamps, row.quorum):
                    labels[user_id] = independent.value
            # Most tokens have no sense, gloss or link. Counting agreement on that would inflate the coefficients.
            if len(labels) > 1 and any(labels.values()):
                yield MultiplyAnnotatedItem(row, token, tuple(sorted(labels.items())))


def _find_independent_annotation(
    own_annotations: list[Annotation], other_timestamps: list[float], quorum: int
) -> Annotation | None:
    """Return the last of a curator's `own_annotations` on an item that they made before seeing the other users'.

    `own_annotations` is sorted oldest first, and the others were made at `other_timestamps`. A curator sees those once
    there are `quorum` of them, or once the curator has annotated the item. An adjudication is never independent.
    """
    independent = None
    for annotation in own_annotations:
        earlier_count = sum(timestamp < annotation.timestamp for timestamp in other_timestamps)
        visibility_threshold = 1 if independent else max(quorum, MIN_COMPARED_ANNOTATIONS)
        if annotation.is_adjudicated or earlier_count >= visibility_threshold:
            break
        independent = annotation
    return independent


def _load_annotation_history(row: SentenceRow, layer: str) -> dict[tuple[int, int], list[Annotation]]:
    """Return the annotations in `layer` that were not undone, oldest first, by (user id, token id)."""
    history = defaultdict(list)
    revisions = row.revisions.filter(change__kind="judge", change__is_undone=False).order_by("pk")
    for user_id, snapshot in revisions.values_list("change__author", "after"):
        for token_id, annotation in snapshot.annotations.get(layer, {}).items():
            history[user_id, token_id].append(annotation)
    return history


def _count_items(row_views: RowViews, layer: str, curator_ids: frozenset[int]) -> Counter[UserLabels]:
    return Counter(item.user_labels for item in _iter_items(row_views, layer, curator_ids))


def _combine_counts(document_counts: list[Counter[UserLabels]]) -> Agreement:
    return summarize_agreement(sum_counters(document_counts))


_REPORT = CachedReport("agreement", _count_items, _combine_counts)
