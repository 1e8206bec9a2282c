"""The review queues: which sentences each one contains, and in which order it serves them."""

from collections.abc import Collection
from typing import Literal

from django.db.models import Exists, OuterRef, Q
from msgspec import Struct, field

from corpora.core.document import DatabaseId
from corpora.core.visibility import Viewer
from corpora.models import Corpus, Judgement, Role, SentenceRow
from corpora.models.layer_sets import build_all_layers_filter, build_any_layer_filter
from corpora.models.sentence import SentenceQuerySet, compute_stable_hash
from corpora.reports.gold_wordnet import find_unreviewed_lemmas
from corpora.review.passes import get_pass_layers
from corpora.search.concordance import ConcordanceQuery, find_hits
from corpora.services.derived_fields import WARNING_PRIORITY_BOOST

# These names are in URLs and in the API. "doubt" sorts by `SentenceRow.priority`, "challenged" has the sentences with
# `has_model_disagreement`, and "aside" those with `is_excluded`.
QueueName = Literal[
    "doubt", "order", "word", "flagged", "disputed", "challenged", "lemmas", "gold", "judged", "aside", "all"
]
# The queues of the sentences that still need the viewer's judgement.
WORK_QUEUES = ("doubt", "order", "word")
# The "lemmas" queue holds this many sentences at a time, since each id is a query parameter.
MAX_LEMMA_QUEUE_SIZE = 10_000
# On average, the "doubt" queue serves one test sentence in this many sentences.
TEST_SENTENCE_INTERVAL = 10
# The queues that select by a derived column, which depends on every user's annotations.
_COLUMN_FILTERS = {
    "flagged": Q(is_flagged=True),
    "disputed": Q(is_disputed=True),
    "challenged": Q(has_model_disagreement=True),
}


class Queue(Struct, omit_defaults=True):
    """A queue with its parameters, as they appear in a query string."""

    name: QueueName = field(name="queue", default="order")
    # 0 for all documents.
    document_id: DatabaseId = field(name="document", default=0)
    # The form whose occurrences the "word" queue serves.
    form: str = field(name="word", default="")
    # The user whose sentences the "judged" queue lists, or 0 for the viewer.
    user_id: DatabaseId = field(name="person", default=0)
    # The pass, as comma-separated layers. By default, it has all the layers that the viewer is assigned.
    layers: str = ""


def is_blind(corpus: Corpus, viewer: Viewer) -> bool:
    """Return whether even counts and lists must hide other users' annotations from `viewer`."""
    return corpus.quorum > 1 and viewer.role == Role.ANNOTATOR


def get_queue_sentences(corpus: Corpus, viewer: Viewer, queue: Queue) -> SentenceQuerySet:
    """Return the sentences of `queue`, unordered. For the "word" queue, `queue.form` is not applied."""
    rows = corpus.sentences.published()
    if queue.name != "all":
        rows = rows.filter(is_excluded=queue.name == "aside")
    if queue.document_id:
        rows = rows.filter(document=queue.document_id)
    if queue.name in WORK_QUEUES:
        assigned_documents = corpus.documents.filter(assignees=viewer.user_id)
        if not queue.document_id and assigned_documents.exists():
            rows = rows.filter(document__in=assigned_documents)
        return _filter_open_sentences(rows, viewer, get_pass_layers(corpus, viewer, queue.layers))
    if queue.name == "lemmas":
        return rows.filter(pk__in=find_unreviewed_lemmas(corpus, viewer)[:MAX_LEMMA_QUEUE_SIZE])
    if queue.name == "judged":
        user_id = queue.user_id if queue.user_id and not is_blind(corpus, viewer) else viewer.user_id
        is_finished = build_all_layers_filter("judgements__finished_layers", filter(None, queue.layers.split(",")))
        return rows.filter(is_finished, judgements__author=user_id, judgements__is_complete=True)
    if queue.name in ("all", "aside"):
        return rows
    if is_blind(corpus, viewer):
        rows = rows.filter(quorum=1)
    if queue.name == "gold":
        return rows.gold_in(get_pass_layers(corpus, viewer, queue.layers))
    return rows.filter(_COLUMN_FILTERS[queue.name])


def _filter_open_sentences(rows: SentenceQuerySet, viewer: Viewer, layers: list[str]) -> SentenceQuerySet:
    """Keep the `rows` that need a judgement in one of `layers`, unless `viewer` has finished all of these."""
    has_finished_layers = build_all_layers_filter("finished_layers", layers)
    own_judgement = Judgement.objects.filter(has_finished_layers, sentence=OuterRef("pk"), author=viewer.user_id)
    # `is_gold=False` compiles to `NOT is_gold`, for which SQLite uses no index.
    return rows.filter(build_any_layer_filter("open_layers", layers), ~Exists(own_judgement), is_gold__in=[False])


def get_next_sentence_id(
    corpus: Corpus, viewer: Viewer, queue: Queue, after: SentenceRow | None = None, seen: Collection[int] = ()
) -> int | None:
    """Return the id of the sentence that `queue` serves after the sentence `after`, or None at its end.

    The `WORK_QUEUES` also skip the sentence ids in `seen`, and wrap around to the start of the corpus.
    """
    rows = get_queue_sentences(corpus, viewer, queue)
    if queue.name in WORK_QUEUES:
        rows = rows.exclude(pk__in=[*seen, after.pk] if after else seen)
    if queue.name == "doubt":
        return _get_highest_priority_id(rows, after)
    if queue.name == "word":
        if not queue.form:
            return None
        hits = find_hits(corpus, viewer, ConcordanceQuery(form=queue.form, status="open"), among=rows)
        return next((hit.row.pk for hit in hits), None)
    ids = rows.in_reading_order().values_list("pk", flat=True)
    if after is None:
        return ids.first()
    next_id = ids.filter(document=after.document_id, position__gt=after.position).first()
    if next_id is None:
        next_id = ids.filter(document__gt=after.document_id).first()
    if next_id is None and queue.name in WORK_QUEUES:
        next_id = ids.first()
    return next_id


def _get_highest_priority_id(rows: SentenceQuerySet, after: SentenceRow | None) -> int | None:
    """Return the id of the most uncertain of `rows` or, one time in `TEST_SENTENCE_INTERVAL`, of a test sentence.

    Test sentences are served in random order. In order of priority, the test set would hold only the hardest ones.
    """
    ids = rows.values_list("pk", flat=True)
    # The id breaks ties. PostgreSQL would break them by the order of writes, which reveals blind work.
    ids_by_priority = ids.filter(~Q(split="test") | Q(priority__gte=WARNING_PRIORITY_BOOST)).order_by("-priority", "pk")
    test_ids = ids.filter(split="test").order_by("sample_bucket", "pk")
    if after and compute_stable_hash(str(after.pk)) % TEST_SENTENCE_INTERVAL == 0:
        return test_ids.first() or ids_by_priority.first()
    return ids_by_priority.first() or test_ids.first()


def get_resume_sentence_id(corpus: Corpus, viewer: Viewer, queue: Queue) -> int | None:
    """Return the id of the sentence that `viewer` last changed if it is still in `queue`, or else of the next one."""
    last_change = corpus.changes.filter(author=viewer.user_id).order_by("-pk").first()
    last_row = corpus.sentences.filter(revisions__change=last_change).first() if last_change else None
    if last_row and get_queue_sentences(corpus, viewer, queue).filter(pk=last_row.pk).exists():
        return last_row.pk
    return get_next_sentence_id(corpus, viewer, queue, last_row)
