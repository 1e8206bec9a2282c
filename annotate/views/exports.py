"""A corpus's Export page: download a file, or import the corrections in a spreadsheet."""

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotate.error_display import display_user_errors
from annotate.export_response import build_export_response
from annotate.forms.exports import ExportForm
from annotate.permissions import get_corpus, get_request_user
from annotate.tasks.imports import start_corrections_import
from corpora.core.visibility import Viewer
from corpora.exports.exporter import Export
from corpora.formats import FORMATS
from corpora.models import Corpus, Role


@require_safe
def show_export(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk)
    return _render_export_page(request, corpus, viewer, ExportForm(corpus, viewer))


@require_safe
def download_export(request: HttpRequest, pk: int) -> HttpResponseBase:
    """Stream the file that the query selects, or show the page with the form's errors."""
    corpus, viewer = get_corpus(request, pk)
    form = ExportForm(corpus, viewer, request.GET)
    if form.is_valid():
        with display_user_errors(form):
            return build_export_response(corpus, viewer, form.get_format(), form.get_selection())
    return _render_export_page(request, corpus, viewer, form, status=400)


@require_POST
def upload_corrections(request: HttpRequest, pk: int) -> HttpResponse:
    """Start a job that imports a corrected spreadsheet, and redirect to it."""
    corpus, _viewer = get_corpus(request, pk, Role.ANNOTATOR)
    with display_user_errors(request):
        job = start_corrections_import(
            user=get_request_user(request),
            corpus=corpus,
            file=next(iter(request.FILES.getlist("file")), None),
            confirm="confirm" in request.POST,
        )
        return redirect(job)
    return redirect("export", pk)


def _render_export_page(
    request: HttpRequest, corpus: Corpus, viewer: Viewer, form: ExportForm, status: int = 200
) -> HttpResponse:
    counts = Export(corpus, viewer=viewer).counts
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "form": form,
        "gold_count": counts.gold,
        "omitted_count": counts.left_out,
        "format_warnings": [format.export_warning for format in FORMATS.values() if format.omitted_data],
        "can_import_corrections": Role.ANNOTATOR.is_held_by(viewer),
        "can_release": Role.CURATOR.is_held_by(viewer),
    }
    return render(request, "data/export.html", context, status=status)


urlpatterns = [
    path("corpora/<int:pk>/export/", show_export, name="export"),
    path("corpora/<int:pk>/export/download/", download_export, name="export-download"),
    path("corpora/<int:pk>/export/sheet/", upload_corrections, name="sheet-back"),
]
