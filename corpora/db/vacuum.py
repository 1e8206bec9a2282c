"""Returning the pages of deleted rows to the file system, which SQLite does not do by default."""

import logging

from django.db import OperationalError, connection

from corpora.db import bulk

logger = logging.getLogger(__name__)
AUTO_VACUUM_INCREMENTAL = 2
PAGES_PER_TRANSACTION = 1000


def enable_incremental_vacuum() -> None:
    """Convert the SQLite file, once. Without the space to do so, its free pages are only reused by later writes."""
    if connection.vendor != "sqlite" or _is_incremental():
        return
    try:
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA auto_vacuum = {AUTO_VACUUM_INCREMENTAL}")
            cursor.execute("VACUUM")
        _truncate_wal()
    except OperationalError as error:
        logger.warning("VACUUM failed, so the database file will not shrink after deletions: %s", error)


def release_free_pages() -> None:
    """Shrink the SQLite file and its write-ahead log after a large deletion."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    remaining_page_count = _read_pragma("freelist_count") if _is_incremental() else 0
    while remaining_page_count > 0:
        with bulk.short_transaction(), connection.cursor() as cursor:
            # Python steps a statement without result columns only once, which frees one page.
            for _ in range(min(remaining_page_count, PAGES_PER_TRANSACTION)):
                cursor.execute("PRAGMA incremental_vacuum(1)")
        remaining_page_count -= PAGES_PER_TRANSACTION
    _truncate_wal()


def _truncate_wal() -> None:
    """Do not wait for readers: a waiting checkpoint blocks every writer."""
    busy_timeout = _read_pragma("busy_timeout")
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {busy_timeout}")


def _is_incremental() -> bool:
    return _read_pragma("auto_vacuum") == AUTO_VACUUM_INCREMENTAL


def _read_pragma(name: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {name}")
        return cursor.fetchone()[0]
