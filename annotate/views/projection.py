"""The page that starts a projection, and the page that shows its coverage."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotate.error_display import display_user_errors
from annotate.forms.projection import ProjectionForm
from annotate.models.job import Job
from annotate.permissions import get_corpus, get_request_user
from annotate.tasks.projection import start_projection, start_reprojection
from corpora.core import languages
from corpora.models import Role
from models.services.projection.coverage import list_document_coverage, sum_coverage
lazy from models.services.alignment import get_default_aligner_name


@require_http_methods(["GET", "HEAD", "POST"])
def create_projection(request: HttpRequest, pk: int) -> HttpResponse:
    """Show the form, and on POST start a job that projects corpus `pk`. The query string prefills a resumption."""
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    user = get_request_user(request)
    initial = {"name": request.GET.get("name"), "language": request.GET.get("language")}
    initial["aligner"] = get_default_aligner_name(corpus.sample)
    if request.method == "POST":
        form = ProjectionForm(request.POST, request.FILES, initial=initial, user=user)
    else:
        form = ProjectionForm(initial=initial, user=user)
    if form.is_valid():
        with display_user_errors(form):
            job = start_projection(
                user=user,
                source=corpus,
                name=form.cleaned_data["name"],
                language=form.cleaned_data["language"],
                translator=form.get_engine(),
                translations=form.get_translations_file(),
                documents=form.cleaned_data["documents"] or 0,
                aligner=form.cleaned_data.get("aligner", ""),
                layers=form.cleaned_data["layers"],
            )
            return redirect(job)
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "form": form,
        "languages": {code: languages.get_language_name(code) for code in languages.LANGUAGES},
        "projections": corpus.projections.visible_to(user).order_by("pk"),
    }
    return render(request, "projection/project.html", context)


@require_safe
def show_coverage(request: HttpRequest, pk: int) -> HttpResponse:
    """Show the coverage of the projected corpus `pk`. A manager of it and of its source also sees what remains."""
    corpus, viewer = get_corpus(request, pk)
    user = get_request_user(request)
    documents = list_document_coverage(corpus)
    if not documents and not corpus.source:
        raise Http404
    source = corpus.source if corpus.source and not corpus.source.deleted_at else None
    source_viewer = source.get_viewer(user) if source else None
    context: dict[str, object] = {
        "corpus": corpus,
        "viewer": viewer,
        "documents": documents,
        "total": sum_coverage(documents),
        "source": source if source_viewer else None,
        "can_reproject": bool(corpus.source_id) and Role.MANAGER.is_held_by(viewer),
    }
    if source and source_viewer and Role.MANAGER.is_held_by(viewer) and Role.MANAGER.is_held_by(source_viewer):
        projected_ids = corpus.documents.filter(is_published=True, source__isnull=False).values("source")
        context["remaining_count"] = source.documents.filter(is_published=True).exclude(pk__in=projected_ids).count()
        active_jobs = Job.objects.active().visible_to(user)
        context["job"] = active_jobs.filter(corpus=source, arguments__name=corpus.name).first()
    return render(request, "projection/coverage.html", context)


@require_POST
def reproject_corpus(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, _viewer = get_corpus(request, pk, Role.MANAGER)
    if not corpus.source_id:
        raise Http404
    return redirect(start_reprojection(user=get_request_user(request), corpus=corpus))


urlpatterns = [
    path("corpora/<int:pk>/project/", create_projection, name="project"),
    path("corpora/<int:pk>/coverage/", show_coverage, name="coverage"),
    path("corpora/<int:pk>/reproject/", reproject_corpus, name="reproject"),
]
