"""Checking whether data would be lost if a new backup replaced an earlier one with the same file name."""

import zipfile
from pathlib import Path

from annotate.backup import tables
from annotate.backup.create import read_manifest

# These columns never change, and a restore preserves them, so a shared value identifies a site.
IDENTITY_COLUMNS = {"auth_user": "date_joined", "corpora_corpus": "created_at"}


def is_from_another_site(previous_path: Path, new_path: Path) -> bool:
    """Return whether the previous backup has data, and the new one has none or shares no account or corpus with it."""
    if not read_manifest(new_path).has_data:
        return read_manifest(previous_path).has_data
    previous_identities = _read_identities(previous_path)
    return bool(previous_identities) and previous_identities.isdisjoint(_read_identities(new_path))


def contains_any_file(backup_path: Path, names: list[str]) -> bool:
    with zipfile.ZipFile(backup_path) as archive:
        return not {tables.FILES_PREFIX + name for name in names}.isdisjoint(archive.namelist())


def _read_identities(backup_path: Path) -> set[object]:
    models = tables.get_models_by_table(read_manifest(backup_path).migrations)
    identities: set[object] = set()
    with zipfile.ZipFile(backup_path) as archive:
        for table in IDENTITY_COLUMNS.keys() & models.keys():
            with archive.open(tables.get_entry_name(table)) as lines:
                identities.update(tables.read_datetimes(models[table], IDENTITY_COLUMNS[table], lines))
    return identities
