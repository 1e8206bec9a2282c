"""Writing many rows quickly, in transactions that are short enough not to block reviewers."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import batched, chain
from operator import attrgetter
from typing import Any, cast

from django.db import connection, models, transaction

from corpora import disk

# The limit for one statement. SQLite allows 32,766.
MAX_PARAMETERS = 10_000
# After a bulk transaction on SQLite, sleep for this fraction of its duration, up to a limit.
PAUSE_FRACTION = 0.25
MAX_PAUSE_SECONDS = 0.025
# The database driver accepts the values of these fields as they are. Skipping `get_prep_value` saves 10% of an import.
PRIMITIVE_FIELDS = (
    models.BooleanField,
    models.CharField,
    models.FloatField,
    models.ForeignKey,
    models.IntegerField,
    models.TextField,
)


@contextmanager
def short_transaction() -> Iterator[None]:
    """Run one step of bulk work atomically. SQLite's write lock is not fair, so then pause for any waiting writer."""
    with transaction.atomic():
        start_time = time.monotonic()
        yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        duration = time.monotonic() - start_time
        time.sleep(min(duration * PAUSE_FRACTION, MAX_PAUSE_SECONDS))


def _prepare_values(rows: Sequence[models.Model], fields: Sequence[models.Field]) -> list[list[Any]]:
    """Return the query parameters for each row. There must be at least two `fields`."""
    get_values = attrgetter(*(field.attname for field in fields))
    encoders = [
        (index, field.get_prep_value) for index, field in enumerate(fields) if not isinstance(field, PRIMITIVE_FIELDS)
    ]
    parameters = [list(get_values(row)) for row in rows]
    for values in parameters:
        for index, encode in encoders:
            values[index] = encode(values[index])
    return parameters


def insert_rows(rows: Sequence[models.Model]) -> None:
    """Insert `rows`, which are of one model, several times faster than `bulk_create`. Their `pk` is not set.

    Their fields must need no database-specific conversion, which rules out dates and `JSONField`.
    """
    if not rows:
        return
    disk.require_database_space()
    options = rows[0]._meta
    fields = [field for field in options.concrete_fields if field is not options.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    row_placeholder = f"({', '.join(['%s'] * len(fields))})"
    # Serialize before taking the write lock, so that other writers run meanwhile.
    values = _prepare_values(rows, fields)
    with transaction.atomic(), connection.cursor() as cursor:
        # Put many rows in each statement, since SQLite flushes its full-text index at the end of each.
        for batch in batched(values, MAX_PARAMETERS // len(fields), strict=False):
            placeholders = ", ".join([row_placeholder] * len(batch))
            statement = f'INSERT INTO "{options.db_table}" ({columns}) VALUES {placeholders}'
            cursor.execute(statement, list(chain.from_iterable(batch)))


def update_rows(rows: Sequence[models.Model], field_names: Sequence[str]) -> None:
    """Save `field_names` of `rows` without the CASE expressions of `bulk_update`. The caller opens the transaction.

    The fields have the same restriction as in `insert_rows`.
    """
    if not rows:
        return
    options = rows[0]._meta
    fields = [cast(models.Field, options.get_field(name)) for name in field_names]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    statement = f'UPDATE "{options.db_table}" SET {assignments} WHERE id = %s'
    with connection.cursor() as cursor:
        cursor.executemany(statement, _prepare_values(rows, [*fields, options.pk]))
