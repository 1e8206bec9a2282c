"""The writer lock of the SQLite backend, which overrides a private method of Django's."""

import threading
from pathlib import Path

import pytest
from django.conf import settings
from django.db.utils import ConnectionHandler

from annotate.db.backends.sqlite3.base import WRITER_LOCK_SUFFIX
from corpora.file_locks import acquire_file_lock
from harness.servers import wait_until


def is_locked(path):
    with acquire_file_lock(path, blocking=False) as is_acquired:
        return not is_acquired


@pytest.mark.django_db
def test_a_waiting_writer_precedes_one_that_has_just_committed(tmp_path):
    database_path = tmp_path / "test.sqlite3"
    options = {"ENGINE": "annotate.db.backends.sqlite3", "NAME": str(database_path), "OPTIONS": settings.SQLITE_OPTIONS}
    connections = ConnectionHandler({"default": options})
    writer_names = []

    def run_transaction(writer_name, before_commit=None):
        connection = connections["default"]
        connection.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
        writer_names.append(writer_name)
        if before_commit:
            before_commit()
        connection.commit()
        connection.set_autocommit(True)

    def start_reviewer():
        reviewer_thread.start()
        wait_until(lambda: is_locked(Path(f"{database_path}{WRITER_LOCK_SUFFIX}")))

    reviewer_thread = threading.Thread(target=run_transaction, args=["reviewer"])
    run_transaction("import", before_commit=start_reviewer)
    run_transaction("import")
    reviewer_thread.join()
    assert writer_names == ["import", "reviewer", "import"]
