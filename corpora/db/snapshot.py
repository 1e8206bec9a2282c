"""Read the database as it was at one instant, without blocking writers (data rule 13).

A snapshot is a read-only transaction on a connection of its own, which temporarily replaces the thread's default one.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

_BEGIN_STATEMENTS = {
    "postgresql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY",
    # `transaction.atomic` would take the write lock.
    "sqlite": "BEGIN DEFERRED",
}


@contextmanager
def read_snapshot() -> Iterator[None]:
    """Run every query of the block on one snapshot. The block must not write."""
    with _open_snapshot() as snapshot, _use_connection(snapshot):
        yield


def stream_snapshot[T](items: Iterable[T]) -> Iterator[T]:
    """Yield `items`, a lazy iterable whose queries all run on one snapshot.

    The consumer keeps its own connection between items, so it may write, as middleware does after a streaming view.
    """
    with _open_snapshot() as snapshot:
        iterator = iter(items)
        while True:
            with _use_connection(snapshot):
                try:
                    item = next(iterator)
                except StopIteration:
                    return
            yield item


@contextmanager
def _open_snapshot() -> Iterator[BaseDatabaseWrapper]:
    current = connections[DEFAULT_DB_ALIAS]
    if not current.get_autocommit():
        # An enclosing snapshot or transaction decides what is visible.
        yield current
        return
    snapshot = current.copy()
    # The garbage collector may close an abandoned stream from another thread.
    snapshot.inc_thread_sharing()
    try:
        snapshot.set_autocommit(False)
        with snapshot.cursor() as cursor:
            cursor.execute(_BEGIN_STATEMENTS[snapshot.vendor])
        yield snapshot
    finally:
        snapshot.close()


@contextmanager
def _use_connection(connection: BaseDatabaseWrapper) -> Iterator[None]:
    previous = connections[DEFAULT_DB_ALIAS]
    connections[DEFAULT_DB_ALIAS] = connection
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS] = previous
