"""The API calls of the review screen, which other programs can use too.

They use msgspec rather than DRF serializers, because their latency is felt at each key press. The docstrings of the
structs and of the endpoints are published in the OpenAPI schema, so they use the JSON keys.
"""

from typing import Annotated

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from msgspec import Meta, Struct, field
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request

from annotate.api.decorators import endpoint
from annotate.permissions import get_corpus, get_request_user, get_sentence
from annotate.review import lookups
from annotate.review.edit_notices import describe_dropped_work
from annotate.review.payload import ReviewSentence, build_review_sentence
from annotate.review.undo_summaries import TargetSummary, summarize_target
from annotate.tasks.training import retrain_if_due
from corpora.core.document import DatabaseId
from corpora.core.senses import split_ids
from corpora.core.visibility import Viewer
from corpora.localization import format_number
from corpora.models import Change, Corpus, Role, SentenceRow
from corpora.models.sentence import load_judgements
from corpora.review.batch_splits import MAX_BATCH_SIZE, SplitItem, SplitPattern, apply_batch_split
from corpora.review.judgements import Submission, record_judgements
from corpora.review.queues import Queue, get_next_sentence_id
from corpora.review.text_edits import Edit, apply_edit
from corpora.review.undo import redo_change, undo_change
from corpora.review.validation import check_layer_choice
from corpora.search.concordance import list_frequent_values
from models.services.pipeline import load_reprojector, suggest_after_edit
from models.services.projection.calibration import recalibrate_after_judgements


class WriteRequest(Struct, kw_only=True, forbid_unknown_fields=True):
    """`request` is an idempotency key: a second write with the same key is not applied again.

    If `author` is set, the write is rejected unless it is the id of the signed-in user.
    """

    idempotency_key: Annotated[str, Meta(max_length=64)] = field(name="request", default="")
    # A write can wait in a browser's outbox, and another user may have signed in there since.
    author_id: int | None = field(name="author", default=None)


class JudgementRequest(WriteRequest):
    """Annotations on one or more sentences. With `sheet` set to false, the response omits the sentence."""

    submissions: Annotated[list[Submission], Meta(min_length=1, max_length=1000)]
    returns_sentence: bool = field(name="sheet", default=True)


class EditRequest(WriteRequest):
    """An edit of a sentence's text."""

    edit: Edit


class BatchSplitRequest(WriteRequest):
    """A split, and the words to repeat it on."""

    pattern: SplitPattern
    items: Annotated[list[SplitItem], Meta(min_length=1, max_length=MAX_BATCH_SIZE)] = field(name="words")


class UndoRequest(WriteRequest):
    """`change` is the id of the change to undo, by default the latest."""

    change_id: DatabaseId | None = field(name="change", default=None)


class WriteResponse(Struct):
    """The id of a change, the current state of its first sentence, and the id of the first token that it annotated."""

    change_id: int = field(name="change")
    sentence: ReviewSentence | None = field(name="sheet", default=None)
    token_id: int | None = field(name="token", default=None)
    # For display: what was undone or redone, or which annotations an edit dropped.
    message: str = ""
    target: TargetSummary | None = None


class QueueCursor(Queue):
    """A queue, the id of the sentence served last, and the comma-separated ids of the sentences to skip."""

    after: DatabaseId = 0
    seen: Annotated[str, Meta(pattern=r"^[0-9]{1,18}(,[0-9]{1,18}){0,999}$")] = ""


class NextSentenceResponse(Struct):
    """`sheet` is null at the end of the queue."""

    sentence: ReviewSentence | None = field(name="sheet")


class LookupQuery(Struct):
    """`was` is a value that has just been corrected, which other occurrences may still have."""

    # `__post_init__` validates it against the registry. The enum is for the OpenAPI schema only.
    layer: Annotated[str, Meta(extra_json_schema={"enum": lookups.list_lookup_layers()})] = "tag"
    replaced_value: str = field(name="was", default="")

    def __post_init__(self) -> None:
        check_layer_choice(self.layer, lookups.list_lookup_layers())


class SenseQuery(Struct):
    """`q` is the text to search for."""

    text: str = field(name="q", default="")


def _get_author(request: Request, body: WriteRequest) -> User:
    """Return the signed-in user. Raise NotAuthenticated if `body` was written by another user."""
    user = get_request_user(request)
    if body.author_id not in (None, user.pk):
        raise NotAuthenticated
    return user


def _load_sentence(corpus: Corpus, sentence_id: int) -> SentenceRow:
    # A reused idempotency key may return a change in another corpus, so the lookup is restricted to `corpus`.
    row = get_object_or_404(corpus.sentences.select_related("document").defer("search_terms"), pk=sentence_id)
    return load_judgements([row])[0]


def _build_write_response(change: Change, corpus: Corpus, viewer: Viewer) -> WriteResponse:
    revision = change.revisions.order_by("pk")[0]
    row = _load_sentence(corpus, revision.sentence_id)
    token_ids = (token_id for annotations in revision.after.annotations.values() for token_id in annotations)
    # Most writes annotate one token and leave the sentence incomplete. They skip the queries that count its document.
    is_partial = change.kind == "judge" and not row.judgements_by_user[change.author_id].is_complete
    messages = []
    target = None
    if change.target:
        target = summarize_target(change.target, row)
        message = _("Undone: %(description)s.") if change.kind == "undo" else _("Redone: %(description)s.")
        messages.append(message % {"description": target.description})
    if notice := describe_dropped_work(change):
        messages.append(notice)
    return WriteResponse(
        change_id=change.pk,
        sentence=build_review_sentence(row, viewer, with_context=not is_partial),
        token_id=next(token_ids, None),
        message=" ".join(messages),
        target=target,
    )


@endpoint("GET", operation_id="read_sheet")
def get_review_sentence(request: Request, pk: int) -> ReviewSentence:
    """Get a sentence for review, with its values, their states, the alternatives and the candidate senses."""
    row, viewer = get_sentence(request, pk)
    return build_review_sentence(row, viewer)


@endpoint("GET", operation_id="next_sheet")
def get_next_sentence(request: Request, pk: int, query: QueueCursor) -> NextSentenceResponse:
    """Get the sentence that a queue serves after the sentence `after`, skipping those in `seen`."""
    corpus, viewer = get_corpus(request, pk)
    previous_row = corpus.sentences.filter(pk=query.after).only("corpus", "document", "position").first()
    sentence_id = get_next_sentence_id(corpus, viewer, query, previous_row, split_ids(query.seen))
    if sentence_id is None:
        return NextSentenceResponse(None)
    return NextSentenceResponse(build_review_sentence(_load_sentence(corpus, sentence_id), viewer))


@endpoint("POST", operation_id="judge")
def submit_judgements(request: Request, pk: int, body: JudgementRequest) -> WriteResponse:
    """Record your annotations on one or more sentences. If one is rejected, none is recorded."""
    corpus, viewer = get_corpus(request, pk, Role.ANNOTATOR)
    author = _get_author(request, body)
    change = record_judgements(
        author=author, corpus=corpus, submissions=body.submissions, idempotency_key=body.idempotency_key
    )
    retrain_if_due(corpus)
    recalibrate_after_judgements(corpus, body.submissions)
    return _build_write_response(change, corpus, viewer) if body.returns_sentence else WriteResponse(change.pk)


@endpoint("POST", operation_id="edit")
def submit_edit(request: Request, pk: int, body: EditRequest) -> WriteResponse:
    """Split, merge or respell tokens, split or merge sentences, or set a sentence aside."""
    row, viewer = get_sentence(request, pk, Role.ANNOTATOR)
    change = apply_edit(
        author=_get_author(request, body),
        corpus=row.corpus,
        sentence_id=pk,
        edit=body.edit,
        idempotency_key=body.idempotency_key,
        reproject=load_reprojector(row.corpus),
    )
    suggest_after_edit(change)
    return _build_write_response(change, row.corpus, viewer)


@endpoint("POST", operation_id="split_all")
def submit_batch_split(request: Request, pk: int, body: BatchSplitRequest) -> WriteResponse:
    """Split several occurrences of a word in the same way, as one change. If one is rejected, none is split."""
    corpus, viewer = get_corpus(request, pk, Role.ANNOTATOR)
    change = apply_batch_split(
        author=_get_author(request, body),
        corpus=corpus,
        pattern=body.pattern,
        items=body.items,
        idempotency_key=body.idempotency_key,
        reproject=load_reprojector(corpus),
    )
    suggest_after_edit(change)
    response = _build_write_response(change, corpus, viewer)
    summary = _("Words split: %(count)s.") % {"count": format_number(len(body.items))}
    response.message = f"{summary} {response.message}".strip()
    return response


@endpoint("POST", operation_id="undo")
def submit_undo(request: Request, pk: int, body: UndoRequest) -> WriteResponse:
    """Undo your latest change in a corpus, or your change with the id `change`."""
    corpus, viewer = get_corpus(request, pk, Role.ANNOTATOR)
    author = _get_author(request, body)
    change = undo_change(author=author, corpus=corpus, target_id=body.change_id, idempotency_key=body.idempotency_key)
    return _build_write_response(change, corpus, viewer)


@endpoint("POST", operation_id="redo")
def submit_redo(request: Request, pk: int, body: WriteRequest) -> WriteResponse:
    """Redo the change that you undid last."""
    corpus, viewer = get_corpus(request, pk, Role.ANNOTATOR)
    change = redo_change(author=_get_author(request, body), corpus=corpus, idempotency_key=body.idempotency_key)
    return _build_write_response(change, corpus, viewer)


@endpoint("GET", operation_id="usage")
def get_token_usage(request: Request, pk: int, token: int, query: LookupQuery) -> lookups.Usage:
    """Get the values of a word's other occurrences, and how many unjudged ones still have the value `was`."""
    row, viewer = get_sentence(request, pk)
    return lookups.get_usage(row, viewer, token, query.layer, query.replaced_value)


@endpoint("GET", operation_id="completions")
def list_completions(request: Request, pk: int, query: LookupQuery) -> list[str]:
    """List the most frequent values of a layer in a corpus."""
    corpus, viewer = get_corpus(request, pk)
    return list_frequent_values(corpus, viewer, query.layer)


@endpoint("GET", operation_id="search_senses")
def search_senses(request: Request, pk: int, query: SenseQuery) -> lookups.SenseSearchResult:
    """Search for `q` in the senses that users have defined in this corpus, then in WordNet."""
    corpus, viewer = get_corpus(request, pk)
    return lookups.search_senses(corpus, viewer, query.text)


urlpatterns = [
    path("api/sentences/<int:pk>/sheet/", get_review_sentence, name="api-sheet"),
    path("api/sentences/<int:pk>/edits/", submit_edit, name="api-edit"),
    path("api/sentences/<int:pk>/words/<int:token>/usage/", get_token_usage, name="api-usage"),
    path("api/corpora/<int:pk>/next/", get_next_sentence, name="api-next"),
    path("api/corpora/<int:pk>/judgements/", submit_judgements, name="api-judge"),
    path("api/corpora/<int:pk>/splits/", submit_batch_split, name="api-split-all"),
    path("api/corpora/<int:pk>/undo/", submit_undo, name="api-undo"),
    path("api/corpora/<int:pk>/redo/", submit_redo, name="api-redo"),
    path("api/corpora/<int:pk>/completions/", list_completions, name="api-completions"),
    path("api/corpora/<int:pk>/senses/", search_senses, name="api-senses"),
]
