"""Store uploaded files until a job imports them. They go to Django's storage, where a worker on any machine finds them.

An upload is a directory of files, identified by its user's id and a random upload id. Only that user can access it.
"""

import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone
from django.utils.translation import gettext as _

from corpora import tempdirs
from corpora.archives import check_file_size
from corpora.exceptions import UserError

UPLOAD_DIRECTORY = "uploads"
# How long an upload that was never imported is kept.
UPLOAD_RETENTION = timedelta(days=7)
# A file system allows 255 bytes in a name, and the storage may add a suffix.
_MAX_FILE_NAME_BYTES = 200


def save_upload(user: User, files: Sequence[UploadedFile]) -> str:
    """Store all of `files` or none, and return the new upload id. Expired uploads are deleted first."""
    if not files:
        raise UserError(_("Choose a file."))
    check_file_size(_("This upload"), sum(file.size or 0 for file in files))
    _delete_expired_uploads()
    upload_id = uuid.uuid4().hex
    try:
        for file in files:
            # The end of the name is kept, for its extension.
            name = (file.name or "file").encode()[-_MAX_FILE_NAME_BYTES:].decode(errors="ignore")
            default_storage.save(f"{_get_upload_directory(user.pk, upload_id)}/{name}", file)
    except OSError:
        delete_upload(user.pk, upload_id)
        raise
    return upload_id


def list_upload_files(user_id: int, upload_id: str) -> list[str]:
    """Return the upload's file names, sorted, but with a treebank's train file first. Empty if it does not exist."""
    _directories, names = _list_directory(_get_upload_directory(user_id, upload_id))
    # "-ud-a" sorts before "-ud-dev" and "-ud-test".
    return sorted(names, key=lambda name: name.replace("-ud-train", "-ud-a"))


@contextmanager
def open_local_copies(user_id: int, upload_id: str) -> Iterator[list[Path]]:
    """Copy the upload's files into a temporary directory and yield their paths. Raise UserError if it is gone."""
    names = list_upload_files(user_id, upload_id)
    if not names:
        raise UserError(_("These files have been imported, or their upload has expired. Upload them again."))
    upload_directory = _get_upload_directory(user_id, upload_id)
    with tempdirs.create_temporary_directory() as local_directory:
        paths = [local_directory / name for name in names]
        for name, path in zip(names, paths, strict=True):
            with default_storage.open(f"{upload_directory}/{name}") as stored_file, path.open("wb") as local_file:
                shutil.copyfileobj(stored_file, local_file)
        yield paths


def delete_upload(user_id: int, upload_id: str) -> None:
    _delete_directory(_get_upload_directory(user_id, upload_id))


def _get_upload_directory(user_id: int, upload_id: str) -> str:
    return f"{UPLOAD_DIRECTORY}/{user_id}-{upload_id}"


def _list_directory(directory: str) -> tuple[list[str], list[str]]:
    """Return the names of the subdirectories and files of a storage `directory`, which need not exist."""
    try:
        return default_storage.listdir(directory)
    except FileNotFoundError:
        return [], []


def _delete_directory(directory: str) -> None:
    _directories, names = _list_directory(directory)
    for name in names:
        default_storage.delete(f"{directory}/{name}")
    default_storage.delete(directory)


def _delete_expired_uploads() -> None:
    directory_names, _files = _list_directory(UPLOAD_DIRECTORY)
    for directory_name in directory_names:
        directory = f"{UPLOAD_DIRECTORY}/{directory_name}"
        # The upload's job may be deleting it at the same time.
        with suppress(OSError):
            _directories, names = _list_directory(directory)
            modified_times = [default_storage.get_modified_time(f"{directory}/{name}") for name in names]
            if modified_times and max(modified_times) < timezone.now() - UPLOAD_RETENTION:
                _delete_directory(directory)
