"""Simulating a full disk without filling a real one."""

import resource
import shutil
from contextlib import contextmanager

from django.db import connection

TOTAL_BYTES = 2**40
# PostgreSQL has no size limit to set, so a trigger raises its error.
CREATE_FAILING_TRIGGER = """
CREATE FUNCTION fail_write() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file'; END $$;
CREATE TRIGGER fail_write BEFORE INSERT ON {table} EXECUTE FUNCTION fail_write()
"""


def set_free_space(monkeypatch, get_free_bytes):
    """Make every volume report `get_free_bytes()` free bytes."""
    usage = shutil.disk_usage("/")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(total=TOTAL_BYTES, free=get_free_bytes()))


@contextmanager
def limit_file_size(byte_count):
    """Fail every write past offset `byte_count` of any file, in this process and in those that it starts meanwhile."""
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, hard_limit))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft_limit, hard_limit))


@contextmanager
def fail_inserts(table):
    """Make each insert into `table` raise the database's own error for a full disk, on every connection."""
    if connection.vendor == "postgresql":
        create_statement = CREATE_FAILING_TRIGGER.format(table=table)
        drop_statement = "DROP FUNCTION fail_write CASCADE"
    else:
        # SQLite reports SQLITE_FULL when an AUTOINCREMENT table has no id left.
        connection.cursor().execute("CREATE TABLE exhausted (id INTEGER PRIMARY KEY AUTOINCREMENT)")
        connection.cursor().execute("INSERT INTO exhausted VALUES (%s)", [2**63 - 1])
        create_statement = (
            f"CREATE TRIGGER fail_write BEFORE INSERT ON {table} BEGIN INSERT INTO exhausted VALUES (NULL); END"
        )
        drop_statement = "DROP TRIGGER fail_write"
    connection.cursor().execute(create_statement)
    try:
        yield
    finally:
        connection.cursor().execute(drop_statement)
        connection.cursor().execute("DROP TABLE IF EXISTS exhausted")
