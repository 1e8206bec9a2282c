"""A disk cache of encoded sentences, so that retraining runs the encoder only on new sentences."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

# How long a connection waits for another process's write lock.
LOCK_TIMEOUT_SECONDS = 60
DEFAULT_MAX_BYTES = 2**30

# `stored` is the time of insertion, and `size` is the length of `value`.
SCHEMA_SQL = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, stored REAL, size INTEGER, value BLOB);
CREATE INDEX IF NOT EXISTS by_age ON vectors (stored, size);
"""
EVICTION_SQL = """
DELETE FROM vectors WHERE rowid IN (
    SELECT rowid FROM (SELECT rowid, sum(size) OVER (ORDER BY stored DESC, rowid DESC) AS total FROM vectors)
    WHERE total > ?
)
"""


@dataclass(frozen=True)
class EmbeddingCache:
    """A key-value store in the SQLite file at `path`, which several processes may share."""

    path: Path
    max_bytes: int = DEFAULT_MAX_BYTES

    def get_many(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """Return the values of those `keys` that are cached."""
        with self._open_transaction() as connection:
            query = "SELECT key, value FROM vectors WHERE key = ?"
            return dict(row for key in keys for row in connection.execute(query, [key]))

    def set_many(self, values: Mapping[bytes, bytes]) -> None:
        """Store `values`, then evict the oldest entries until the total size is at most `max_bytes`."""
        rows = [(key, time.time(), len(value), value) for key, value in values.items()]
        with self._open_transaction() as connection:
            connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)
            connection.execute(EVICTION_SQL, [self.max_bytes])

    @contextmanager
    def _open_transaction(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=LOCK_TIMEOUT_SECONDS)) as connection, connection:
            connection.executescript(SCHEMA_SQL)
            yield connection
