"""The pages on which an admin creates, downloads and deletes backups."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from annotate import jobs
from annotate.backup.create import BACKUP_DIRECTORY, list_backup_names
from annotate.confirmation import is_confirmed, render_confirmation
from annotate.jobs.registry import bind_task
from annotate.permissions import get_request_user, require_admin
from annotate.tasks.backups import get_backup_warning, run_backup


def list_backups(request: HttpRequest) -> HttpResponse:
    """List the stored backups. A POST starts a job that creates one."""
    require_admin(request)
    if request.method == "POST":
        job = jobs.start_job(user=get_request_user(request), title=_("Take a backup"), call=bind_task(run_backup))
        return redirect(job)
    storage_paths = {name: f"{BACKUP_DIRECTORY}/{name}" for name in list_backup_names()}
    context = {
        "backups": [(name, default_storage.size(storage_path)) for name, storage_path in storage_paths.items()],
        "warnings": [(name, get_backup_warning(storage_path)) for name, storage_path in storage_paths.items()],
    }
    return render(request, "backups.html", context)


@require_safe
def download_backup(request: HttpRequest, name: str) -> FileResponse:
    require_admin(request)
    return FileResponse(default_storage.open(_get_storage_path_or_404(name)), as_attachment=True, filename=name)


@require_POST
def delete_backup(request: HttpRequest, name: str) -> HttpResponse:
    require_admin(request)
    storage_path = _get_storage_path_or_404(name)
    if not is_confirmed(request):
        consequences = [_("The file will be erased from this server, and cannot be recovered.")]
        if list_backup_names() == [name]:
            consequences.append(_("It is the only backup on this server."))
        question = _("Delete the backup %(name)s?") % {"name": name}
        return render_confirmation(request, question=question, consequences=consequences, action=_("Delete"))
    default_storage.delete(storage_path)
    return redirect("backup")


def _get_storage_path_or_404(name: str) -> str:
    if name not in list_backup_names():
        raise Http404
    return f"{BACKUP_DIRECTORY}/{name}"


urlpatterns = [
    path("backups/", list_backups, name="backup"),
    path("backups/<name>", download_backup, name="backup-download"),
    path("backups/<name>/delete/", delete_backup, name="backup-delete"),
]
