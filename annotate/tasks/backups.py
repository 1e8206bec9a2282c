"""Creating a backup as a job."""

from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils.translation import gettext as _

from annotate.backup.create import create_backup, describe_missing_files, read_manifest
from annotate.backup.restore import DAMAGED_ARCHIVE_ERRORS
from annotate.jobs.registry import TaskResult, register_task
from corpora.progress import Progress


@register_task("create-backup")
def run_backup(progress: Progress) -> TaskResult:
    """Create a backup on the default storage."""
    storage_path = create_backup("on-request", progress)
    if warning := get_backup_warning(storage_path):
        message = _("The backup was taken, but is incomplete.") + f"\n{warning}"
    else:
        message = _("The backup is ready. Download it, and keep it on another machine.")
    return TaskResult(message, reverse("backup"))


def get_backup_warning(storage_path: str) -> str:
    """Return the warning for the backup at `storage_path`, or "" if it is complete."""
    try:
        with default_storage.open(storage_path) as file:
            manifest = read_manifest(file)
    except DAMAGED_ARCHIVE_ERRORS:
        return _("This file is damaged, and cannot be restored.")
    return describe_missing_files(manifest) if manifest.missing_files else ""
