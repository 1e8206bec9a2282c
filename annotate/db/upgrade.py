"""Applying the pending migrations, after a backup, before any command uses the database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from annotate.backup import corruption, tables
from annotate.backup.create import create_backup
from corpora import disk
from corpora.db import vacuum
from corpora.exceptions import UserError
from corpora.file_locks import acquire_file_lock
from corpora.search.index import install_search_index

# The key of a PostgreSQL advisory lock. It is arbitrary, but every machine that shares the database must use the same.
MIGRATION_LOCK_KEY = 1849


def prepare_database(write_notice: Callable[[str], None], *, migrate: bool = True) -> None:
    """If migrations are pending, back up any existing data and apply them. `write_notice` reports the backup's name.

    With `migrate=False` the caller applies them. Raises `UserError` if a newer release has migrated the database.
    """
    with _acquire_migration_lock():
        executor = MigrationExecutor(connection)
        loader = executor.loader
        unknown_migrations = loader.applied_migrations.keys() - loader.graph.nodes.keys()
        if any(app_label in loader.migrated_apps for app_label, _name in unknown_migrations):
            raise UserError(
                "This database was migrated by a newer Orpail. Upgrade this installation, or restore an older backup."
            )
        if executor.migration_plan(loader.graph.leaf_nodes()):
            if has_data():
                backup_path = create_backup("before-upgrade")
                write_notice(f"Upgrading the database. It was first backed up as {backup_path}.")
            vacuum.enable_incremental_vacuum()
            if migrate:
                apply_migrations()
        elif connection.vendor == "sqlite":
            # The last migration may have been killed before `post_migrate` restored the search triggers.
            install_search_index(connection.alias)


def describe_storage_error(error: BaseException) -> str:
    """Return a command's message for a full disk or a corrupt database, and "" for any other `error`."""
    if disk.is_disk_full_error(error):
        return disk.get_disk_full_message()
    if corruption.is_corruption_error(error):
        return corruption.CORRUPTION_MESSAGE
    return ""


@contextmanager
def _acquire_migration_lock() -> Iterator[None]:
    """Serialize the processes that start at the same time, on this machine and, with PostgreSQL, on all machines."""
    with acquire_file_lock(settings.HOME / "migration.lock"):
        try:
            # Inside the lock, because the first connection switches a new SQLite file to WAL mode.
            connection.ensure_connection()
        except DatabaseError as error:
            cause = describe_storage_error(error) or " ".join(str(error).split())
            raise UserError(f"The database cannot be opened: {cause}") from error
        if connection.vendor != "postgresql":
            yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK_KEY])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK_KEY])


def apply_migrations() -> None:
    call_command("migrate", verbosity=0, skip_checks=True)


def has_data() -> bool:
    """Return whether any table that a backup includes has a row. This works while migrations are pending."""
    models = tables.get_models_by_table(tables.list_applied_migrations())
    return any(model._base_manager.exists() for model in models.values())
