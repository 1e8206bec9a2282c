"""Django's SQLite backend, extended so that one writer cannot starve the others.

A connection that waits for SQLite's write lock polls with a growing backoff, so an import that commits in quick
succession can block a reviewer for seconds. Here a connection holds a file lock while it waits. The import needs that
file lock to begin its next transaction, so the waiting connection goes first.
"""

from pathlib import Path

from django.db.backends.sqlite3 import base

from corpora.file_locks import acquire_file_lock

# Appended to the database's path, to name the lock file.
WRITER_LOCK_SUFFIX = "-turn"


class DatabaseWrapper(base.DatabaseWrapper):
    """Holds the writer lock during `BEGIN IMMEDIATE`. The hook is private to Django, so a test guards it."""

    def _start_transaction_under_autocommit(self) -> None:
        with acquire_file_lock(Path(f"{self.settings_dict['NAME']}{WRITER_LOCK_SUFFIX}")):
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
