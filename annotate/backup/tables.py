"""A backup's manifest and tables: which tables it has, and their rows in a form that is independent of the database.

Each row is one line: a JSON array of its values, in the alphabetical order of the column names.
"""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import batched
from typing import Any

import msgspec
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, FileField, Model

MANIFEST_NAME = "orpail-backup.json"
FILES_PREFIX = "files/"
ROWS_PER_BATCH = 2000
# Sessions and the records of recent requests are transient, and Django recreates content types and permissions.
EXCLUDED_TABLE_PREFIXES = (
    "django_",
    "auth_permission",
    "auth_group",
    "auth_user_",
    "annotate_signinattempt",
    "annotate_formsubmission",
)
# The tables whose row counts summarize a backup, with their labels.
SUMMARY_TABLES = {"corpora_corpus": "corpora", "corpora_sentencerow": "sentences", "models_modelversion": "models"}

# An app label and a migration name.
type MigrationKey = tuple[str, str]


class Manifest(msgspec.Struct):
    """The contents of a backup's `MANIFEST_NAME` file."""

    created_at: datetime
    # The applied migrations, which determine the tables and their columns.
    migrations: list[MigrationKey]
    # By table name.
    row_counts: dict[str, int] = msgspec.field(name="rows")
    # The files that rows refer to, but that the storage did not have.
    missing_files: list[str] = []

    @property
    def has_data(self) -> bool:
        return any(self.row_counts.values())

    @property
    def is_from_newer_release(self) -> bool:
        return not set(self.migrations) <= MigrationLoader(None).graph.nodes.keys()

    def __str__(self) -> str:
        return ", ".join(f"{label}: {self.row_counts.get(table, 0):,}" for table, label in SUMMARY_TABLES.items())


def get_entry_name(table: str) -> str:
    """Return the name of the zip entry that holds the rows of `table`."""
    return f"tables/{table}.jsonl"


def list_applied_migrations() -> list[MigrationKey]:
    """Return the migrations of this release that have been applied to the database."""
    loader = MigrationLoader(connection)
    return sorted(key for key in loader.applied_migrations if key in loader.graph.nodes)


def get_models_by_table(migrations: Sequence[MigrationKey]) -> dict[str, type[Model]]:
    """Return the historical models of the tables that a backup includes, in their state after `migrations`."""
    if not migrations:
        return {}
    models = MigrationLoader(None).project_state(migrations).apps.get_models(include_auto_created=True)
    return {
        model._meta.db_table: model for model in models if not model._meta.db_table.startswith(EXCLUDED_TABLE_PREFIXES)
    }


def list_file_fields(models: Iterable[type[Model]]) -> list[tuple[type[Model], str]]:
    """Return the model and field name of each column that holds the name of a stored file."""
    return [(model, field.name) for model in models for field in _list_fields(model) if isinstance(field, FileField)]


def _list_fields(model: type[Model]) -> list[Field]:
    return sorted(model._meta.concrete_fields, key=lambda field: str(field.column))


def _format_column_list(model: type[Model]) -> str:
    return ", ".join(f'"{field.column}"' for field in _list_fields(model))


def dump_rows(model: type[Model]) -> Iterator[tuple[int, bytes]]:
    """Yield the rows of `model` in batches, each as its row count and its encoded lines."""
    encoder = msgspec.json.Encoder()
    query = f'SELECT {_format_column_list(model)} FROM "{model._meta.db_table}" ORDER BY "{model._meta.pk.column}"'
    with connection.chunked_cursor() as cursor:
        cursor.execute(query)
        while rows := cursor.fetchmany(ROWS_PER_BATCH):
            yield len(rows), encoder.encode_lines(rows)


def read_datetimes(model: type[Model], column: str, lines: Iterable[bytes]) -> list[datetime]:
    """Return the values of one datetime `column` in the dumped `lines` of `model`."""
    column_index = [field.column for field in _list_fields(model)].index(column)
    return [_parse_datetime(msgspec.json.decode(line)[column_index]) for line in lines]


def _parse_datetime(value: str) -> datetime:
    # SQLite stores UTC with no offset.
    timestamp = datetime.fromisoformat(value)
    return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)


def _decode_datetime(value: str) -> object:
    return connection.ops.adapt_datetimefield_value(_parse_datetime(value))


# By field type: converts a dumped value to a query parameter. The values of other types need no conversion.
_VALUE_DECODERS: dict[str, Callable[[str], object]] = {
    "DateTimeField": _decode_datetime,
    "BinaryField": base64.b64decode,
}


def load_rows(model: type[Model], lines: Iterable[bytes]) -> Iterator[int]:
    """Insert the dumped `lines` into the table of `model` in batches, and yield the row count of each batch."""
    column_decoders = [
        (index, _VALUE_DECODERS[field.get_internal_type()])
        for index, field in enumerate(_list_fields(model))
        if field.get_internal_type() in _VALUE_DECODERS
    ]
    for rows in batched(map(msgspec.json.decode, lines), ROWS_PER_BATCH, strict=False):
        for row in rows:
            for index, decode_value in column_decoders:
                if row[index]:
                    row[index] = decode_value(row[index])
        _insert_rows(model, rows)
        yield len(rows)


def _insert_rows(model: type[Model], rows: Sequence[list[Any]]) -> None:
    target = f'"{model._meta.db_table}" ({_format_column_list(model)})'
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            placeholders = ", ".join(["%s"] * len(rows[0]))
            cursor.executemany(f"INSERT INTO {target} VALUES ({placeholders})", rows)
