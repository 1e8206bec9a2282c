"""Creating a backup from one snapshot of the database, without blocking writers."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.backup import tables
from annotate.storage import TEMPORARY_DIRECTORY
from corpora.db.snapshot import read_snapshot
from corpora.progress import Progress, ignore_progress

# The directory of the default storage that holds the site's own backups.
BACKUP_DIRECTORY = "backups"


def create_backup(reason: str, progress: Progress = ignore_progress) -> str:
    """Save a backup in `BACKUP_DIRECTORY`, with `reason` in its file name. Return its path in the storage."""
    with tempfile.TemporaryFile() as file:
        write_backup(file, progress)
        storage_path = f"{BACKUP_DIRECTORY}/orpail-{timezone.now():%Y-%m-%d-%H%M%S}-{reason}.zip"
        return default_storage.save(storage_path, File(file))


def list_backup_names() -> list[str]:
    """Return the file names in `BACKUP_DIRECTORY`, newest first."""
    try:
        _directory_names, file_names = default_storage.listdir(BACKUP_DIRECTORY)
    except FileNotFoundError:
        return []
    return sorted(file_names, reverse=True)


def write_backup(file: IO[bytes], progress: Progress = ignore_progress) -> tables.Manifest:
    """Write a backup of the database and the stored files to `file`, and return its manifest."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with read_snapshot():
            manifest = _write_tables(archive, progress)
            referenced_names = _list_referenced_files(manifest)
        # A file is stored before the row that refers to it, so every file that the snapshot refers to exists by now.
        copied_names = _write_files(archive, manifest, progress)
        manifest.missing_files = sorted(referenced_names - copied_names)
        archive.writestr(tables.MANIFEST_NAME, msgspec.json.encode(manifest))
    return manifest


def is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, tables.MANIFEST_NAME).exists()


def read_manifest(file: Path | IO[bytes]) -> tables.Manifest:
    with zipfile.ZipFile(file) as archive:
        return msgspec.json.decode(archive.read(tables.MANIFEST_NAME), type=tables.Manifest)


def describe_missing_files(manifest: tables.Manifest) -> str:
    message = _(
        "These model files were missing from the storage, so the backup does not contain them: %(names)s. "
        "Put them back, or train new versions and delete those that use them."
    )
    return message % {"names": ", ".join(manifest.missing_files)}


def _write_tables(archive: zipfile.ZipFile, progress: Progress) -> tables.Manifest:
    migrations = tables.list_applied_migrations()
    models = tables.get_models_by_table(migrations)
    row_counts = {table: model._base_manager.count() for table, model in models.items()}
    total_count = sum(row_counts.values())
    written_count = 0
    for table, model in models.items():
        with archive.open(tables.get_entry_name(table), "w", force_zip64=True) as entry_file:
            for row_count, lines in tables.dump_rows(model):
                entry_file.write(lines)
                written_count += row_count
                progress(written_count, total_count, _("Copying the database"))
    return tables.Manifest(timezone.now(), migrations, row_counts)


def _list_referenced_files(manifest: tables.Manifest) -> set[str]:
    names: set[str] = set()
    for model, field_name in tables.list_file_fields(tables.get_models_by_table(manifest.migrations).values()):
        names.update(model._base_manager.exclude(**{field_name: ""}).values_list(field_name, flat=True))
    return names


def _write_files(archive: zipfile.ZipFile, manifest: tables.Manifest, progress: Progress) -> set[str]:
    """Copy the stored files into `archive`, and return the names of those that were not deleted meanwhile."""
    names = list(_iter_stored_files(""))
    copied_names = set()
    for index, name in enumerate(names):
        progress(index, len(names), _("Copying files"))
        with suppress(FileNotFoundError), default_storage.open(name) as stored_file:
            # A plain `ZipInfo` is not compressed. Most of the bytes are models, which deflate poorly.
            entry = zipfile.ZipInfo(tables.FILES_PREFIX + name, manifest.created_at.timetuple()[:6])
            with archive.open(entry, "w", force_zip64=True) as entry_file:
                shutil.copyfileobj(stored_file, entry_file)
            copied_names.add(name)
    return copied_names


def _iter_stored_files(prefix: str) -> Iterator[str]:
    """Yield the storage paths under `prefix`, which is "" or ends in "/". Skip backups and incomplete files."""
    with suppress(FileNotFoundError):
        directory_names, file_names = default_storage.listdir(prefix)
        for name in sorted(file_names):
            yield prefix + name
        for name in sorted(directory_names):
            if prefix + name not in (BACKUP_DIRECTORY, TEMPORARY_DIRECTORY):
                yield from _iter_stored_files(f"{prefix}{name}/")
