"""Annotation progress by corpus, document, layer and user. It reads only derived columns, so it needs no cache."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Count, Q, Sum

from corpora.core.visibility import Viewer
from corpora.models import Corpus, Judgement, Role
from corpora.models.layer_sets import build_all_layers_filter, decode_layer_set
from corpora.review.queues import is_blind

SECONDS_PER_HOUR = 3600
# A user's speed is not reported until they have worked for this long.
MIN_TIMED_SECONDS = 60


class ProgressCounts(NamedTuple):
    """The counts of a document or a corpus. An excluded sentence and its tokens are only in `excluded_count`."""

    token_count: int = 0
    gold_token_count: int = 0
    # The remaining fields count sentences.
    sentence_count: int = 0
    complete_count: int = 0
    # Those with a layer that is not gold and has fewer annotators than their quorum.
    open_count: int = 0
    flagged_count: int = 0
    disputed_count: int = 0
    excluded_count: int = 0

    @property
    def percent(self) -> int:
        """The percentage of gold tokens, rounded down so that 100 means finished."""
        return 100 * self.gold_token_count // max(self.token_count, 1)


class AnnotatorStatistics(NamedTuple):
    """The sentences that one user has completed, with their speed and their acceptance rate."""

    user_id: int
    username: str
    sentence_count: int
    token_count: int
    # None below `MIN_TIMED_SECONDS` of work.
    tokens_per_hour: int | None
    # The percentage of annotations that kept the value first displayed, or None if there are no annotations.
    accepted_percent: int | None


def count_by_document(corpus: Corpus, viewer: Viewer) -> dict[int, ProgressCounts]:
    """Return the counts of the published documents of `corpus`, by document id."""
    document_filter = Q(document__in=corpus.documents.filter(is_published=True))
    return _query_counts(corpus, viewer, document_filter, ProgressCounts._fields)


def get_document_percent(corpus: Corpus, viewer: Viewer, document_id: int) -> int:
    """Return a document's percentage of gold tokens. It runs for each sentence served, so it counts nothing else."""
    counts = _query_counts(corpus, viewer, Q(document=document_id), ("token_count", "gold_token_count"))
    return sum_progress_counts(counts.values()).percent


def count_by_layer(corpus: Corpus, viewer: Viewer, document_id: int | None = None) -> dict[str, ProgressCounts]:
    """Return the counts of each layer under review, in `corpus` or in one of its documents.

    `gold_token_count` has the tokens of the sentences that are complete in the layer. In blind sentences, an
    annotator's counts are of their own work. Flags, disputes and excluded sentences are not counted.
    """
    sentences = corpus.sentences.included()
    if document_id:
        sentences = sentences.filter(document=document_id)
    totals = (Count("pk"), Sum("token_count"))
    is_viewer_blind = is_blind(corpus, viewer)
    terms: dict[str, list[ProgressCounts]] = {layer: [] for layer in corpus.layers}
    groups = sentences.values_list("quorum", "unfinished_layers", "open_layers").annotate(*totals)
    for quorum, unfinished_layers, open_layers, sentence_count, token_count in groups:
        is_visible = quorum == 1 or not is_viewer_blind
        for layer, layer_terms in terms.items():
            open_count = sentence_count if layer in decode_layer_set(open_layers) else 0
            layer_terms.append(ProgressCounts(token_count, sentence_count=sentence_count, open_count=open_count))
            if is_visible and layer not in decode_layer_set(unfinished_layers):
                layer_terms.append(ProgressCounts(gold_token_count=token_count, complete_count=sentence_count))
    if is_viewer_blind:
        own_sentences = sentences.filter(quorum__gt=1, judgements__author=viewer.user_id)
        own_groups = own_sentences.values_list("judgements__finished_layers", "open_layers").annotate(*totals)
        for finished_layers, open_layers, sentence_count, token_count in own_groups:
            for layer in decode_layer_set(finished_layers) & terms.keys():
                open_count = sentence_count if layer in decode_layer_set(open_layers) else 0
                terms[layer].append(_count_own_work(token_count, sentence_count, open_count))
    return {layer: sum_progress_counts(layer_terms) for layer, layer_terms in terms.items()}


def _count_own_work(token_count: int, sentence_count: int, open_count: int) -> ProgressCounts:
    """Return what to add for the blind sentences that the viewer has completed, which are no longer open for them."""
    return ProgressCounts(gold_token_count=token_count, complete_count=sentence_count, open_count=-open_count)


def sum_progress_counts(counts: Iterable[ProgressCounts]) -> ProgressCounts:
    return ProgressCounts(*map(sum, zip(*counts, strict=True)))


def _query_counts(
    corpus: Corpus, viewer: Viewer, document_filter: Q, field_names: Sequence[str]
) -> dict[int, ProgressCounts]:
    """Return the counts `field_names` of the documents that match `document_filter`, by document id.

    In blind sentences, an annotator's `complete_count` and `gold_token_count` count their own work, because gold would
    reveal that the others agree with them.
    """
    is_viewer_blind = is_blind(corpus, viewer)
    is_included = Q(is_excluded=False)
    is_open = ~Q(open_layers="")
    is_visible = is_included & Q(quorum=1) if is_viewer_blind else is_included
    aggregates = {
        "token_count": Sum("token_count", filter=is_included, default=0),
        "gold_token_count": Sum("gold_token_count", filter=is_visible, default=0),
        "sentence_count": Count("pk", filter=is_included),
        "complete_count": Count("pk", filter=is_visible & Q(is_gold=True)),
        "open_count": Count("pk", filter=is_included & is_open),
        "flagged_count": Count("pk", filter=is_visible & Q(is_flagged=True)),
        "disputed_count": Count("pk", filter=is_visible & Q(is_disputed=True)),
        "excluded_count": Count("pk", filter=~is_included),
    }
    sentences = corpus.sentences.filter(document_filter, is_superseded=False)
    # The prefix avoids a clash with the columns of the same names.
    rows = sentences.values_list("document").annotate(**{f"total_{name}": aggregates[name] for name in field_names})
    counts = {
        document_id: ProgressCounts(**dict(zip(field_names, totals, strict=True))) for document_id, *totals in rows
    }
    if is_viewer_blind:
        is_finished = build_all_layers_filter("judgements__finished_layers", corpus.layers)
        own_sentences = sentences.filter(is_included, is_finished, quorum__gt=1, judgements__author=viewer.user_id)
        own_rows = own_sentences.values_list("document").annotate(
            Sum("token_count"), Count("pk"), open_count=Count("pk", filter=is_open)
        )
        for document_id, token_count, complete_count, open_count in own_rows:
            own = _count_own_work(token_count, complete_count, open_count)
            counts[document_id] = sum_progress_counts([counts[document_id], own])
    return counts


def list_annotator_statistics(corpus: Corpus, viewer: Viewer) -> list[AnnotatorStatistics]:
    """Return each user's statistics, by decreasing `token_count`. A viewer who is no curator gets only their own."""
    author_filter = Q() if Role.CURATOR.is_held_by(viewer) else Q(author=viewer.user_id)
    seconds_by_user = dict(corpus.changes.filter(author_filter).values_list("author").annotate(Sum("seconds")))
    judgements = Judgement.objects.filter(author_filter, sentence__corpus=corpus, sentence__is_superseded=False)
    judgements = judgements.filter(sentence__document__is_published=True)
    rows = judgements.values_list("author", "author__username").annotate(
        total_sentences=Count("pk", filter=Q(is_complete=True)),
        total_tokens=Sum("sentence__token_count", filter=Q(is_complete=True), default=0),
        total_annotations=Sum("annotation_count"),
        total_accepted=Sum("accepted_count"),
    )
    rows = rows.order_by("-total_tokens")
    statistics = []
    for user_id, username, sentence_count, token_count, annotation_count, accepted_count in rows:
        seconds = seconds_by_user.get(user_id, 0)
        speed = round(SECONDS_PER_HOUR * token_count / seconds) if seconds >= MIN_TIMED_SECONDS else None
        accepted_percent = 100 * accepted_count // annotation_count if annotation_count else None
        statistics.append(AnnotatorStatistics(user_id, username, sentence_count, token_count, speed, accepted_percent))
    return statistics
