"""Restoring a backup atomically: after an error, the database and its files are unchanged."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import msgspec
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from annotate.backup import corruption, files, tables
from annotate.backup.create import create_backup, read_manifest
from annotate.db.upgrade import apply_migrations, has_data
from corpora.db import vacuum
from corpora.exceptions import UserError
from corpora.progress import Progress, ignore_progress
from corpora.search.index import install_search_index

# A restore drops only these tables, since a PostgreSQL database may contain others.
OWNED_TABLE_PREFIXES = ("annotate_", "auth_", "corpora_", "django_", "models_")
DAMAGED_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, msgspec.DecodeError)


def restore_backup(
    path: Path, *, overwrite: bool = False, progress: Progress = ignore_progress
) -> tuple[tables.Manifest, str]:
    """Load the backup at `path`, then apply the newer migrations. Existing data is replaced only with `overwrite`.

    Returns the backup's manifest, and the location of a copy of the replaced data, or "" if there was none.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _validate_archive(archive, path)
            with _preserve_current_data(overwrite, progress) as preserved_location:
                _load_archive(archive, manifest, progress)
    except DAMAGED_ARCHIVE_ERRORS as error:
        raise UserError(f"{path} is damaged, or is not an Orpail backup ({error}). Nothing was changed.") from error
    except DatabaseError as error:
        raise UserError(f"The database could not load {path} ({error}). Nothing was changed.") from error
    apply_migrations()
    vacuum.enable_incremental_vacuum()
    if connection.vendor == "postgresql":
        # The query planner chooses poor plans until it has statistics of the new tables.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    return manifest, preserved_location


def _validate_archive(archive: zipfile.ZipFile, path: Path) -> tables.Manifest:
    """Check the version, the entry names and the checksums of `archive`, and return its manifest."""
    if tables.MANIFEST_NAME not in archive.namelist():
        raise UserError(f"{path} is not an Orpail backup. To import a corpus, use `orpail import`.")
    manifest = read_manifest(path)
    if manifest.is_from_newer_release:
        raise UserError(f"{path} was created by a newer Orpail. Upgrade this installation first.")
    for name in archive.namelist():
        if ".." in PurePosixPath(name.replace("\\", "/")).parts or "//" in name:
            raise ValueError(f"the path {name} leads outside the archive")
    if damaged_name := archive.testzip():
        raise ValueError(f"{damaged_name} fails its checksum")
    return manifest


@contextmanager
def _preserve_current_data(overwrite: bool, progress: Progress) -> Iterator[str]:
    """Yield the name of a backup of the current data, the directory that a corrupt file was moved to, or ""."""
    if corruption.is_database_corrupt():
        if not overwrite:
            raise UserError(corruption.CORRUPTION_MESSAGE)
        with corruption.replace_with_empty_database() as corrupt_directory:
            yield str(corrupt_directory)
    elif has_data():
        if not overwrite:
            raise UserError("This site already has data. To replace all of it with the backup, add --overwrite.")
        yield create_backup("before-restore", progress)
    else:
        yield ""


def _load_archive(archive: zipfile.ZipFile, manifest: tables.Manifest, progress: Progress) -> None:
    with (
        files.add_files(archive, progress) as stored_names,
        # SQLite alters tables only with foreign key checks disabled, and cannot disable them inside a transaction.
        connection.constraint_checks_disabled(),
        transaction.atomic(),
    ):
        _recreate_tables(manifest.migrations)
        _load_tables(archive, manifest, progress)
        files.update_file_references(tables.get_models_by_table(manifest.migrations).values(), stored_names)


def _recreate_tables(migrations: list[tables.MigrationKey]) -> None:
    """Drop Orpail's tables, and create empty ones by applying exactly `migrations`."""
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(OWNED_TABLE_PREFIXES):
                cursor.execute(f'DROP TABLE IF EXISTS "{table}"{cascade}')
    executor = MigrationExecutor(connection)
    full_plan = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [
        (migration, is_backwards)
        for migration, is_backwards in full_plan
        if (migration.app_label, migration.name) in migrations
    ]
    executor.migrate(migrations, plan=plan)
    install_search_index(connection.alias)


def _load_tables(archive: zipfile.ZipFile, manifest: tables.Manifest, progress: Progress) -> None:
    """Insert the rows of `archive`, check their counts and foreign keys, and reset the id sequences."""
    models = tables.get_models_by_table(manifest.migrations)
    total_count = sum(manifest.row_counts.values())
    loaded_count = 0
    for table, model in models.items():
        with archive.open(tables.get_entry_name(table)) as lines:
            for row_count in tables.load_rows(model, lines):
                loaded_count += row_count
                progress(loaded_count, total_count, "Loading the database")
        if model._base_manager.count() != manifest.row_counts[table]:
            raise ValueError(f"rows of {table} are missing")
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
