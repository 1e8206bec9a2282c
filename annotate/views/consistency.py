"""The consistency page: gold that varies in the same context, and gold with which the model confidently disagrees."""

from itertools import islice
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotate import jobs
from annotate.jobs.registry import bind_task
from annotate.permissions import get_corpus, get_request_user
from annotate.review.labels import build_value_formatter
from annotate.tasks.corpora import run_gold_check
from corpora.models import Role
from corpora.search.concordance import ConcordanceQuery, find_hits, get_predicted_value
from corpora.services.derived_fields import has_model_disagreement
lazy from corpora.reports.consistency import find_variations

MAX_LISTED_TOKENS = 100


@require_GET
def show_consistency(request: HttpRequest, pk: int) -> HttpResponse:
    """Render the page with the model's disagreements. It loads `list_variations` once it is displayed."""
    corpus, viewer = get_corpus(request, pk)
    disagreements = []
    for hit in islice(find_hits(corpus, viewer, ConcordanceQuery(status="challenged")), MAX_LISTED_TOKENS):
        for layer in corpus.layers:
            gold = hit.view.get_gold(hit.token, layer)
            if gold and has_model_disagreement(hit.view.annotations, hit.token, layer):
                disagreements.append((hit, layer, gold, get_predicted_value(hit.view, hit.token, layer)))
    layer_values = [(layer, value) for _hit, layer, gold, predicted in disagreements for value in (gold, predicted)]
    format_value = build_value_formatter(layer_values, corpus.sample)
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "disagreements": [
            (hit, format_value(layer, gold), format_value(layer, predicted))
            for hit, layer, gold, predicted in disagreements
        ],
        "can_start_check": Role.CURATOR.is_held_by(viewer),
    }
    return render(request, "consistency.html", context)


@require_GET
def list_variations(request: HttpRequest, pk: int) -> HttpResponse:
    """Render the fragment with the contexts whose gold varies. It is a separate request because it reads all gold."""
    corpus, viewer = get_corpus(request, pk)
    context_count, variations = find_variations(corpus, viewer)
    layer_values = [(context.layer, value) for context, value_counts in variations for value in value_counts]
    format_value = build_value_formatter(layer_values, corpus.sample)
    rows = []
    for context, value_counts in variations:
        formatted_counts = [(format_value(context.layer, value), count) for value, count in value_counts.most_common()]
        # The fields of `context` are also parameters of the concordance.
        rows.append((context, urlencode(context._asdict()), formatted_counts))
    template_context = {"corpus": corpus, "rows": rows, "context_count": context_count}
    return render(request, "consistency.html#variations", template_context)


@require_POST
def start_gold_check(request: HttpRequest, pk: int) -> HttpResponse:
    """Start the job that makes suggestions for the gold sentences, so that they can be compared with the gold."""
    corpus, _viewer = get_corpus(request, pk, Role.CURATOR)
    job = jobs.start_job(
        user=get_request_user(request),
        title=_("Compare the gold with the model"),
        corpus=corpus,
        call=bind_task(run_gold_check, corpus_id=pk),
    )
    return redirect(job)


urlpatterns = [
    path("corpora/<int:pk>/consistency/", show_consistency, name="consistency"),
    path("corpora/<int:pk>/consistency/variations/", list_variations, name="variations"),
    path("corpora/<int:pk>/consistency/check/", start_gold_check, name="check-gold"),
]
