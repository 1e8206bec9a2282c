"""The data directory (`ORPAIL_HOME`, `settings.HOME`), which holds the SQLite file, the secret key and stored files."""

import os
import secrets
import stat
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import platformdirs

from corpora.file_locks import acquire_file_lock

DATABASE_FILE = "orpail.sqlite3"
SECRET_KEY_FILE = "secret-key"
# `orpail serve` writes the site's URL here, for commands that print links.
SITE_URL_FILE = "address"
WORKER_LOCK_FILE = "worker.lock"
SECRET_KEY_BYTES = 50


def create_data_directory() -> Path:
    """Create the data directory and its private files if needed, readable only by their owner. Return its path."""
    directory = Path(os.environ.get("ORPAIL_HOME") or platformdirs.user_data_dir("orpail")).expanduser().resolve()
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_accessible_to_others = directory.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
        # An empty directory was created for Orpail. One with other contents keeps its permissions.
        if is_accessible_to_others and not any(directory.iterdir()):
            with suppress(PermissionError):
                directory.chmod(0o700)
        for path in (directory / SECRET_KEY_FILE, directory / DATABASE_FILE):
            if not path.exists():
                path.touch(mode=0o600)
    except OSError as error:
        sys.exit(
            f"Orpail cannot store its data in {directory}: {error.strerror}. Set ORPAIL_HOME to another directory."
        )
    return directory


def lock_data_directory(directory: Path, *, exclusive: bool) -> AbstractContextManager[bool]:
    """Mark `directory` as in use for the duration of a `with` block, which receives whether the lock was acquired.

    A shared lock waits for an `exclusive` one to be released. An `exclusive` lock does not wait.
    """
    return acquire_file_lock(directory / "in-use.lock", shared=not exclusive, blocking=not exclusive)


def lock_as_worker(directory: Path) -> AbstractContextManager[bool]:
    """Make `has_running_worker` true for the duration of a `with` block."""
    return acquire_file_lock(directory / WORKER_LOCK_FILE, shared=True)


def has_running_worker(directory: Path) -> bool:
    """Return whether `orpail serve` or `orpail worker` is running on `directory`."""
    with acquire_file_lock(directory / WORKER_LOCK_FILE, blocking=False) as is_acquired:
        return not is_acquired


def load_secret_key(directory: Path) -> str:
    """Return the secret key that is stored in `directory`. Generate it on first use."""
    path = directory / SECRET_KEY_FILE
    try:
        with acquire_file_lock(path.with_suffix(".lock")):
            if not path.read_text():
                path.write_text(secrets.token_urlsafe(SECRET_KEY_BYTES))
            return path.read_text()
    except OSError as error:
        sys.exit(f"Orpail cannot store its secret key in {path}: {error.strerror}.")
