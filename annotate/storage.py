"""The default storage for uploads, models and backups."""

import os
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from corpora import disk, tempdirs

# Inside the storage, since only a rename within one file system is atomic.
TEMPORARY_DIRECTORY = ".incomplete"


class AtomicFileStorage(FileSystemStorage):
    """A file appears under its name complete or not at all, whether the disk fills up or the process is killed."""

    def _save(self, name: str, content: File) -> str:
        root = Path(self.location)
        root.mkdir(mode=self.directory_permissions_mode or 0o777, parents=True, exist_ok=True)
        tempdirs.delete_orphaned_directories(root / TEMPORARY_DIRECTORY)
        disk.require_free_space(root, content.size)
        with tempdirs.create_temporary_directory(root / TEMPORARY_DIRECTORY) as temporary_directory:
            temporary_path = temporary_directory / "content"
            _write_file(temporary_path, content)
            return super()._save(name, _MovableFile(temporary_path))  # type: ignore[misc]


class _MovableFile:
    """`FileSystemStorage` renames content that has a `temporary_file_path`, and does not copy it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def temporary_file_path(self) -> str:
        return str(self.path)


def _write_file(path: Path, content: File) -> None:
    with path.open("wb") as file:
        for chunk in content.chunks():
            file.write(chunk.encode() if isinstance(chunk, str) else chunk)
        file.flush()
        os.fsync(file.fileno())
