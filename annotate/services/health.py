"""The checks that `/health/` reports: the database, the job queue and the disk."""

import tempfile
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error
from django.utils import timezone

from annotate.models import Job
from corpora import disk

# The queue is stalled if an active job is older than this, and no job has had a heartbeat within it.
STALL_TIMEOUT = timedelta(minutes=2)
# The size of the file that tests whether the data directory is writable.
PROBE_BYTES = 4096


def check_health() -> dict[str, str]:
    """Return a status for "database" and "jobs", which is "ok" if healthy, and for "disk" only if it is unhealthy."""
    try:
        is_stalled = _is_queue_stalled()
    except Error:
        return {"database": "unreachable", "jobs": "unknown"}
    statuses = {"database": "ok", "jobs": "stalled" if is_stalled else "ok"}
    if disk_problem := _find_disk_problem():
        statuses["disk"] = disk_problem
    return statuses


def _is_queue_stalled() -> bool:
    cutoff = timezone.now() - STALL_TIMEOUT
    has_overdue_job = Job.objects.active().filter(created_at__lt=cutoff).exists()
    return has_overdue_job and not Job.objects.filter(heartbeat__gte=cutoff).exists()


def _find_disk_problem() -> str:
    """Return "full" or "unwritable", or "" if the disk is healthy."""
    try:
        disk.require_free_space(Path(settings.MEDIA_ROOT))
        disk.require_free_space(settings.HOME)
        # Free space does not reflect a quota or a read-only file system.
        with tempfile.TemporaryFile(dir=settings.HOME) as file:
            file.write(bytes(PROBE_BYTES))
    except OSError as error:
        return "full" if disk.is_disk_full_error(error) else "unwritable"
    return ""
