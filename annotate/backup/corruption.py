"""Detecting a corrupt SQLite file, and moving it to another directory before a restore."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import DatabaseError, connection
from django.utils import timezone

CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# The low byte of an extended result code is its primary code.
PRIMARY_CODE_MASK = 0xFF
# The write-ahead log moves first, so that a killed process never leaves it beside a new database file.
FILE_SUFFIXES = ("-wal", "-shm", "-journal", "")
CORRUPTION_MESSAGE = (
    "The database file is corrupt. To replace it with a backup, run `orpail restore FILE --overwrite`, "
    "which keeps the corrupt file in another directory."
)


def is_corruption_error(error: BaseException) -> bool:
    return getattr(error.__cause__, "sqlite_errorcode", 0) & PRIMARY_CODE_MASK in CORRUPTION_CODES


def is_database_corrupt() -> bool:
    if connection.vendor != "sqlite":
        return False
    try:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA integrity_check(1)")
            return cursor.fetchone()[0] != "ok"
    except UnicodeDecodeError:
        # SQLite's error message quotes the damaged schema.
        return True
    except DatabaseError as error:
        if is_corruption_error(error):
            return True
        raise


@contextmanager
def replace_with_empty_database() -> Iterator[Path]:
    """Move the SQLite file into a new directory, and yield that. Move it back if the block raises an error."""
    database_path = Path(connection.settings_dict["NAME"])
    prefix = f"corrupt-{timezone.now():%Y-%m-%d-%H%M%S}-"
    corrupt_directory = Path(tempfile.mkdtemp(prefix=prefix, dir=database_path.parent))
    corrupt_path = corrupt_directory / database_path.name
    _move_database(database_path, corrupt_path)
    try:
        database_path.touch(mode=0o600)
        yield corrupt_directory
    except Exception:
        _move_database(corrupt_path, database_path)
        corrupt_directory.rmdir()
        raise


def _move_database(source_path: Path, target_path: Path) -> None:
    connection.close()
    for suffix in FILE_SUFFIXES:
        source_file = Path(f"{source_path}{suffix}")
        target_file = Path(f"{target_path}{suffix}")
        target_file.unlink(missing_ok=True)
        if source_file.exists():
            source_file.rename(target_file)
