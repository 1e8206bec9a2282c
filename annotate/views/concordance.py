"""The concordance page: the tokens that match a query, which can be validated a page at a time."""

import uuid
from itertools import islice
from urllib.parse import urlencode

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods
from django.views.decorators.vary import vary_on_headers

from annotate.error_display import display_user_errors
from annotate.middleware import HtmxRequest
from annotate.permissions import get_corpus, get_request_user
from annotate.request_parsing import parse_query
from annotate.review.bulk_edit import parse_ticked_lines, save_batch
from annotate.review.concordance_lines import Proposal, build_line, list_choices
from annotate.review.labels import describe_senses
from annotate.review.shortcuts import assign_tag_shortcuts
from corpora.core import languages
from corpora.core.document import DatabaseId
from corpora.core.layers import LAYERS
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError, VersionConflictError
from corpora.models import Corpus, Role
from corpora.search.concordance import ConcordanceQuery, Hit, find_hits, list_concordance_layers

PAGE_SIZE = 50


class PageQuery(ConcordanceQuery):
    """A query with its cursor, which is the last hit of the previous page."""

    after_sentence_id: DatabaseId = msgspec.field(name="after", default=0)
    after_token_index: int = msgspec.field(name="at", default=-1)


@require_http_methods(["GET", "POST"])
def dispatch_concordance(request: HtmxRequest, pk: int) -> HttpResponse:
    """A batch is posted to the URL of its page. The page's Undo button calls the API."""
    if request.method == "POST":
        return validate_batch(request, pk)
    return show_concordance(request, pk)


# Without this header, the Back button could show a cached fragment as the whole page.
@vary_on_headers("HX-Request")
def show_concordance(request: HtmxRequest, pk: int) -> HttpResponse:
    """Render one page of hits: the whole page, or only the concordance for a script."""
    corpus, viewer = get_corpus(request, pk)
    query = parse_query(request.GET, PageQuery)
    layer = _choose_layer(corpus, query)
    proposal = _parse_proposal(request, layer, corrects_gold=bool(query.gold))
    cursor = (query.after_sentence_id, query.after_token_index)
    # One extra hit tells whether there is a next page.
    hits = list(islice(find_hits(corpus, viewer, query, after=cursor), PAGE_SIZE + 1))
    lines = [build_line(hit, layer, proposal) for hit in hits[:PAGE_SIZE]]
    senses = describe_senses((line.sense for line in lines), corpus.sample)
    choices = list_choices(corpus, layer, lines)
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "query": query,
        "proposal": proposal,
        "layer": layer,
        "layer_labels": {name: LAYERS[name].get_label() for name in list_concordance_layers()},
        "tags": [tag.name for tag in assign_tag_shortcuts(corpus)],
        "lines": [(line, senses[line.sense]["name"], choices.get(line.value)) for line in lines],
        "has_sense_column": layer != "sense" and any(line.sense for line in lines),
        "choices": choices,
        "direction": "rtl" if languages.is_right_to_left(corpus.language) else "ltr",
        "can_judge": Role.ANNOTATOR.is_held_by(viewer),
        "idempotency_key": uuid.uuid4().hex,
        "next_page": _build_page_query(query, proposal, lines[-1].hit) if len(hits) > PAGE_SIZE else None,
    }
    return render(request, "concordance.html#concordance" if request.htmx else "concordance.html", context)


def validate_batch(request: HtmxRequest, pk: int) -> HttpResponse:
    """Save the ticked lines. A script gets the outcome as JSON, and a plain form a redirect with a message."""
    corpus, _viewer = get_corpus(request, pk, Role.ANNOTATOR)
    layer = _choose_layer(corpus, parse_query(request.GET, PageQuery))

    def save_posted_batch() -> str:
        return save_batch(
            author=get_request_user(request),
            corpus=corpus,
            layer=layer,
            lines=parse_ticked_lines(request.POST),
            form_key=request.POST.get("request", ""),
        )

    if request.htmx:
        try:
            return JsonResponse({"message": save_posted_batch()})
        except UserError as error:
            return JsonResponse({"detail": str(error)}, status=409 if isinstance(error, VersionConflictError) else 400)
    with display_user_errors(request):
        messages.success(request, save_posted_batch())
    return redirect(request.get_full_path())


def _choose_layer(corpus: Corpus, query: ConcordanceQuery) -> str:
    """Return the layer that the page displays and validates."""
    if query.layer:
        return query.layer
    if query.sense or (query.lemma and "sense" in corpus.layers):
        return "sense"
    return "tag"


def _parse_proposal(request: HttpRequest, layer: str, corrects_gold: bool) -> Proposal | None:
    if "value" not in request.GET:
        return None
    value = normalize_text(request.GET.get("value", ""))
    return Proposal(request.GET.get("value_layer", layer), value, corrects_gold)


def _build_page_query(query: PageQuery, proposal: Proposal | None, last_hit: Hit) -> str:
    """Return the query string of the page that follows `last_hit`."""
    parameters = msgspec.to_builtins(query) | {"after": last_hit.row.pk, "at": last_hit.token_index}
    if proposal:
        parameters |= {"value": proposal.value, "value_layer": proposal.layer}
    return urlencode(parameters)


urlpatterns = [path("corpora/<int:pk>/words/", dispatch_concordance, name="concordance")]
