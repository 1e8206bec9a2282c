"""Loading a backup's files without changing any file that the current database refers to.

Files cannot be rolled back. A restore therefore only adds files, and the commit of its rows switches over to them.
"""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Model

from annotate.backup import tables
from corpora.progress import Progress


@contextmanager
def add_files(archive: zipfile.ZipFile, progress: Progress) -> Iterator[dict[str, str]]:
    """Store the files of `archive`, and delete them again if the block raises an error.

    Yields the stored name of each added file by its name in the backup. They differ if other content has that name.
    """
    entries = [entry for entry in archive.infolist() if entry.filename.startswith(tables.FILES_PREFIX)]
    stored_names = {}
    try:
        for index, entry in enumerate(entries):
            progress(index, len(entries), "Loading files")
            name = entry.filename.removeprefix(tables.FILES_PREFIX)
            if not entry.is_dir() and not _is_already_stored(archive, entry, name):
                stored_names[name] = _store_entry(archive, entry, name)
        yield stored_names
    # Not an interrupt, which may arrive just after the commit.
    except Exception:
        for stored_name in stored_names.values():
            default_storage.delete(stored_name)
        raise


def update_file_references(models: Iterable[type[Model]], stored_names: dict[str, str]) -> None:
    """Point each row at the name under which `add_files` stored its file."""
    for model, field_name in tables.list_file_fields(models):
        rows = model._base_manager
        for pk, name in list(rows.filter(**{f"{field_name}__in": stored_names}).values_list("pk", field_name)):
            rows.filter(pk=pk).update(**{field_name: stored_names[name]})


def _is_already_stored(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> bool:
    if not default_storage.exists(name):
        return False
    with archive.open(entry) as archived_file, default_storage.open(name) as stored_file:
        return _compute_digest(archived_file) == _compute_digest(stored_file)


def _compute_digest(file: IO[bytes]) -> bytes:
    digest = hashlib.sha256()
    for chunk in File(file).chunks():
        digest.update(chunk)
    return digest.digest()


def _store_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> str:
    with archive.open(entry) as source:
        content = File(source)
        content.size = entry.file_size
        return default_storage.save(name, content)
