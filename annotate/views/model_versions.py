"""The page of a model version, and the actions on versions: download, upload, activate, rescore and delete."""

from typing import IO, NamedTuple, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotate import jobs
from annotate.confirmation import is_confirmed, render_confirmation
from annotate.error_display import display_user_errors
from annotate.jobs.registry import bind_task
from annotate.language_scope import ModelScope, get_model_scope
from annotate.permissions import get_request_user, require_admin
from annotate.tasks.training import refresh_model_output, rescore_versions
from corpora.exceptions import UserError
from corpora.models import Corpus
from models.models import ModelVersion, TrainingSource
from models.services import versions
from models.services.components import list_pipeline
from models.services.uploads import import_version


class DisplayedSource(NamedTuple):
    """A training source, its corpus if the user can open that, and whether the user may see its name."""

    source: TrainingSource
    corpus: Corpus | None
    is_name_visible: bool


def get_version(request: HttpRequest, pk: int, *, admin_only: bool = False) -> ModelVersion:
    """Return the version `pk`. Raise Http404 if the user has no access to the models of its language."""
    version = get_object_or_404(ModelVersion, pk=pk)
    get_model_scope(request, version.language, version.sample)
    if admin_only:
        require_admin(request)
    return version


def _list_other_versions(version: ModelVersion) -> list[ModelVersion]:
    return list(versions.list_versions(version.kind, version.language, version.sample).exclude(pk=version.pk))


def _get_compared_version(request: HttpRequest, version: ModelVersion) -> ModelVersion | None:
    """Return the other version of the same model whose id is in the query parameter `with`, if there is one."""
    return next((other for other in _list_other_versions(version) if str(other.pk) == request.GET.get("with")), None)


def _list_displayed_sources(user: User, version: ModelVersion) -> list[DisplayedSource]:
    visible_corpora = Corpus.objects.visible_to(user).in_bulk([source.corpus for source in version.sources])
    displayed_sources = []
    for source in version.sources:
        corpus = visible_corpora.get(source.corpus)
        displayed_sources.append(DisplayedSource(source, corpus, user.is_superuser or corpus is not None))
    return displayed_sources


@require_GET
def show_version(request: HttpRequest, pk: int) -> HttpResponse:
    """Display a table with a column for the version, and one for the version that it is compared with."""
    version = get_version(request, pk)
    columns = [version]
    if compared_version := _get_compared_version(request, version):
        columns.append(compared_version)
    metric_labels = dict.fromkeys(label for column in columns for label in column.labelled_metrics)
    metric_rows = [(label, [column.labelled_metrics.get(label, "—") for column in columns]) for label in metric_labels]
    context = {
        "version": version,
        "scope": ModelScope(version.language, version.sample),
        "columns": columns,
        "other_versions": _list_other_versions(version),
        "metric_rows": metric_rows,
        "sources_by_column": [_list_displayed_sources(get_request_user(request), column) for column in columns],
        # Only a component that assigns a layer can be scored on a corpus's test sentences.
        "can_rescore": any(component.name == version.kind for component in list_pipeline()),
    }
    return render(request, "models/version.html", context)


@require_GET
def download_version(request: HttpRequest, pk: int) -> FileResponse:
    """Send the archive. It is for admins only, because it contains words of every corpus that it was trained on."""
    version = get_version(request, pk, admin_only=True)
    if not versions.has_archive(version):
        raise Http404
    filename = f"orpail-{version.kind}-{version.language}-{version.pk}.npz"
    return FileResponse(version.file.open("rb"), as_attachment=True, filename=filename)


@require_POST
def upload_version(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    with display_user_errors(request):
        if "file" not in request.FILES:
            raise UserError(_("Choose a model's file."))
        return redirect(import_version(cast(IO[bytes], request.FILES["file"])))
    return redirect("languages")


@require_POST
def activate_version(request: HttpRequest, pk: int) -> HttpResponse:
    """Activate the version, and start the job that replaces the suggestions of the others."""
    version = get_version(request, pk, admin_only=True)
    versions.activate_version(version)
    call = bind_task(refresh_model_output, kind=version.kind, language=version.language, sample=version.sample)
    title = _("Refresh suggestions with %(version)s") % {"version": version}
    return redirect(jobs.start_job(user=get_request_user(request), title=title, call=call))


@require_POST
def start_rescoring(request: HttpRequest, pk: int) -> HttpResponse:
    """Start the job that scores the version, and the one that it is compared with, on the current test sentences."""
    version = get_version(request, pk, admin_only=True)
    version_ids = [version.pk]
    query = None
    if compared_version := _get_compared_version(request, version):
        version_ids.append(compared_version.pk)
        query = {"with": compared_version.pk}
    call = bind_task(rescore_versions, ids=version_ids, link=reverse("version", args=[pk], query=query))
    title = _("Score on today's test sentences")
    return redirect(jobs.start_job(user=get_request_user(request), title=title, call=call))


@require_POST
def delete_version(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_version(request, pk, admin_only=True)
    if not is_confirmed(request):
        return render_confirmation(
            request,
            question=_("Delete %(version)s?") % {"version": version},
            consequences=[_("Its model file and its scores will be erased. You will not be able to roll back to it.")],
            action=_("Delete"),
        )
    with display_user_errors(request):
        versions.delete_version(version)
        messages.success(request, _("The version was deleted."))
    return redirect("languages")


urlpatterns = [
    path("models/upload/", upload_version, name="version-upload"),
    path("models/versions/<int:pk>/", show_version, name="version"),
    path("models/versions/<int:pk>/download/", download_version, name="version-download"),
    path("models/versions/<int:pk>/live/", activate_version, name="version-live"),
    path("models/versions/<int:pk>/score/", start_rescoring, name="version-score"),
    path("models/versions/<int:pk>/delete/", delete_version, name="version-delete"),
]
