"""The preview of "split all like this", for a dialog of the review screen. `annotate.api.review` applies it."""

from typing import NamedTuple

import msgspec
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from annotate.permissions import get_corpus
from corpora.models import Role
from corpora.review.batch_splits import MAX_BATCH_SIZE, Occurrence, SplitPattern, find_occurrences
from corpora.review.text_edits import get_editing_role

# The tokens that a line has on each side of its word.
CONTEXT_TOKEN_COUNT = 6


class PreviewLine(NamedTuple):
    """One occurrence. `item_json` is its `SplitItem`, which the browser sends back if the line is ticked."""

    item_json: str
    is_reviewed: bool
    before: str
    form: str
    after: str


def _build_line(occurrence: Occurrence) -> PreviewLine:
    item, sentence, index = occurrence
    forms = sentence.forms
    before = " ".join(forms[max(index - CONTEXT_TOKEN_COUNT, 0) : index])
    after = " ".join(forms[index + 1 : index + 1 + CONTEXT_TOKEN_COUNT])
    return PreviewLine(msgspec.json.encode(item).decode(), item.is_reviewed, before, forms[index], after)


@require_GET
def preview_batch_split(request: HttpRequest, pk: int) -> HttpResponse:
    """List the words that the `SplitPattern` in the query string matches."""
    corpus, viewer = get_corpus(request, pk, Role.ANNOTATOR)
    if not get_editing_role(corpus).is_held_by(viewer):
        raise PermissionDenied
    try:
        pattern = msgspec.convert(request.GET.dict(), SplitPattern)
    except msgspec.ValidationError as error:
        raise BadRequest from error
    lines = [_build_line(occurrence) for occurrence in find_occurrences(corpus, viewer, pattern)]
    context = {"pattern": pattern, "lines": lines, "is_truncated": len(lines) == MAX_BATCH_SIZE}
    return render(request, "review/batch_split.html", context)


urlpatterns = [path("corpora/<int:pk>/splits/", preview_batch_split, name="split-preview")]
