"""Temporary directories that can be deleted after their process is killed.

Each directory has a lock file, and the operating system releases the lock when the process ends. A directory whose lock
is free is therefore an orphan.
"""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from corpora.file_locks import acquire_file_lock


def _create_root(root: Path | None) -> Path:
    """The default is in the data directory, since the system's temporary directory is often small, or in memory."""
    root = root or Path(settings.HOME) / "scratch"
    root.mkdir(mode=0o700, exist_ok=True)
    return root


@contextmanager
def _lock_and_delete(directory: Path) -> Iterator[None]:
    """Try to lock `directory` without waiting. If that succeeds, delete it after the block."""
    lock_path = directory.with_suffix(".lock")
    is_acquired = False
    try:
        with acquire_file_lock(lock_path, blocking=False) as is_acquired:
            try:
                yield
            finally:
                if is_acquired:
                    shutil.rmtree(directory, ignore_errors=True)
    finally:
        # Windows cannot delete the lock file while it is open.
        if is_acquired:
            lock_path.unlink(missing_ok=True)


@contextmanager
def create_temporary_directory(root: Path | None = None) -> Iterator[Path]:
    """Yield a new directory under `root`, and delete it after the block."""
    directory = _create_root(root) / uuid.uuid4().hex
    # Lock first, so that `delete_orphaned_directories` never finds the directory unlocked.
    with _lock_and_delete(directory):
        directory.mkdir()
        yield directory


def delete_orphaned_directories(root: Path | None = None) -> None:
    """Delete the directories under `root` that no running process has locked."""
    for directory in filter(Path.is_dir, _create_root(root).iterdir()):
        with _lock_and_delete(directory):
            pass
