"""Detecting a full disk, and keeping a reserve of free space.

SQLite needs free space even to delete rows. Bulk writes therefore stop before the disk is full, which leaves the
reserve for deleting their unpublished rows and for saving judgements.
"""

import errno
import os
import shutil
import sqlite3
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _

RESERVE_BYTES = 64 * 2**20
# Caps the reserve on a very small volume.
MAX_RESERVE_FRACTION = 0.25
DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
POSTGRESQL_DISK_FULL = "53100"
# SQLite reports these in place of SQLITE_FULL for a quota, a file size limit, or the WAL index.
SQLITE_WRITE_ERRORS = (sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_SHMOPEN)


def is_disk_full_error(error: BaseException | None) -> bool:
    """Return whether `error`, or an exception that led to it, is a write that failed for lack of space."""
    if error is None:
        return False
    if isinstance(error, OSError) and error.errno in DISK_FULL_ERRNOS:
        return True
    if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, *SQLITE_WRITE_ERRORS):
        return True
    if getattr(error, "sqlstate", None) == POSTGRESQL_DISK_FULL:
        return True
    return is_disk_full_error(error.__cause__ or error.__context__)


def get_disk_full_message() -> str:
    return _(
        "The disk is full or cannot be written to. Work that was already saved is safe. "
        "Free some space on the machine that runs Orpail, then try again."
    )


def require_free_space(directory: Path, byte_count: int = 0) -> None:
    """Raise `OSError(ENOSPC)` if writing `byte_count` bytes under `directory` would use the reserve."""
    existing_directory = next(path for path in (directory, *directory.parents) if path.exists())
    usage = shutil.disk_usage(existing_directory)
    reserve_bytes = min(RESERVE_BYTES, usage.total * MAX_RESERVE_FRACTION)
    if usage.free - byte_count < reserve_bytes:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(directory))


def require_database_space() -> None:
    """Raise `OSError(ENOSPC)` if SQLite's disk is down to the reserve. PostgreSQL's disk cannot be measured here."""
    if connection.vendor == "sqlite":
        require_free_space(Path(settings.HOME))
