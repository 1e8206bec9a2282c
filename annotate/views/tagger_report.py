"""The Tagger tab of a corpus, which displays its `TaggerReport`."""

import math
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _

from annotate import jobs
from annotate.charts import build_chart
from annotate.jobs.registry import bind_task
from annotate.language_scope import ModelScope
from annotate.permissions import get_corpus, get_request_user
from annotate.tasks.training import measure_tagger, suggest_corpus_tags
from corpora.localization import format_number
from corpora.models import Corpus, Role
from corpora.review.queues import is_blind
from models.models import TaggerMetrics, TaggerReport
from models.services.pos.component import TAGGER

# models.css has the classes shade-1 to shade-4 for errors, and shade-0 for the diagonal.
ERROR_SHADE_COUNT = 4


class ConfusionCell(NamedTuple):
    """A cell of the confusion matrix. `url` opens its tokens in the concordance."""

    predicted_tag: str
    token_count: int
    url: str
    shade: int


def show_tagger_report(request: HttpRequest, pk: int) -> HttpResponse:
    """Display the report of corpus `pk`. A POST starts a measurement, or a refresh of the suggestions."""
    if request.method == "POST":
        return _start_tagger_job(request, pk)
    corpus, viewer = get_corpus(request, pk)
    context: dict[str, object] = {
        "corpus": corpus,
        "viewer": viewer,
        "scope": ModelScope(corpus.language, corpus.sample),
        "version": TAGGER.get_active_version(corpus.language, corpus.sample),
        "is_curator": Role.CURATOR.is_held_by(viewer),
    }
    # In a small blind corpus, the counts would tell an annotator what the others answered.
    report = None if is_blind(corpus, viewer) else TaggerReport.objects.filter(corpus=corpus).first()
    context["report"] = report
    if report:
        context["confusion_rows"] = _build_confusion_rows(corpus, report.metrics)
        context |= _build_charts(report.metrics)
        context |= _build_score_tables(corpus, report.metrics)
    return render(request, "models/report.html", context)


def _start_tagger_job(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, _viewer = get_corpus(request, pk, Role.CURATOR)
    if "measure" in request.POST:
        title = _("Measure the tagger on %(name)s") % {"name": corpus.name}
        call = bind_task(measure_tagger, corpus_id=pk)
    else:
        title = _("Tag %(name)s") % {"name": corpus.name}
        call = bind_task(suggest_corpus_tags, corpus_id=pk)
    return redirect(jobs.start_job(user=get_request_user(request), title=title, call=call, corpus=corpus))


def _build_charts(metrics: TaggerMetrics) -> dict[str, object]:
    """Return the context of the two charts. Each has a series of (x, y, tooltip) points for each recipe."""
    curve_points = {
        recipe: [(size, accuracy, f"{recipe}, {format_number(size)}") for size, accuracy in curve]
        for recipe, curve in metrics.learning_curves.items()
    }
    document_points = {
        recipe: [(unknown_percent, score.percent, f"{recipe}, {name}") for name, unknown_percent, score in results]
        for recipe, results in metrics.leave_one_out.items()
    }
    return {
        "learning_curve_chart": build_chart(curve_points, is_curve=True),
        "leave_one_out_chart": build_chart(document_points, is_curve=False),
    }


def _build_score_tables(corpus: Corpus, metrics: TaggerMetrics) -> dict[str, object]:
    """Return the context of the three tables. Each row is (name, score, URL of its tokens or "")."""
    return {
        "tag_rows": [(tag, score, _get_concordance_url(corpus, tag=tag)) for tag, score in metrics.tag_scores.items()],
        "dialect_rows": [(dialect, score, "") for dialect, score in metrics.dialect_scores.items()],
        "document_rows": [
            (name, score, _get_concordance_url(corpus, document=document_id))
            for document_id, name, score in metrics.document_scores
        ],
    }


def _build_confusion_rows(corpus: Corpus, metrics: TaggerMetrics) -> list[tuple[str, list[ConfusionCell | None]]]:
    """Return each gold tag with a cell for each of `metrics.tags`, or None where the count is zero."""
    tags = metrics.tags
    max_error_count = metrics.max_error_count
    rows = []
    for gold_tag, counts in metrics.confusion.items():
        cells: list[ConfusionCell | None] = []
        for tag in tags:
            if tag not in counts:
                cells.append(None)
                continue
            shade = 0 if tag == gold_tag else _compute_error_shade(counts[tag], max_error_count)
            cells.append(
                ConfusionCell(tag, counts[tag], _get_concordance_url(corpus, tag=gold_tag, predicted=tag), shade)
            )
        rows.append((gold_tag, cells))
    return rows


def _compute_error_shade(count: int, max_count: int) -> int:
    """Return a shade from 1 to `ERROR_SHADE_COUNT`. The square root keeps small counts distinguishable."""
    return math.ceil(ERROR_SHADE_COUNT * math.sqrt(count / max_count))


def _get_concordance_url(corpus: Corpus, **filters: str | int) -> str:
    return reverse("concordance", args=[corpus.pk], query={"status": "gold", **filters})


urlpatterns = [path("corpora/<int:pk>/tagger/", show_tagger_report, name="tagger-report")]
