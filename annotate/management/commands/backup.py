"""`orpail backup`: writing a backup to a file, without destroying an earlier backup that has other data."""

import os
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotate.backup import overwrite_check, tables
from annotate.backup.create import describe_missing_files, is_backup, read_manifest, write_backup
from annotate.backup.restore import DAMAGED_ARCHIVE_ERRORS
from annotate.management import base
from corpora.exceptions import UserError

BYTES_PER_MEGABYTE = 1_000_000


class Command(base.Command):
    help = "Copy the corpora, their history, the accounts and the models into one zip. The site can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path)

    def handle(self, *, path: Path, **options: Any) -> None:
        _validate_output_path(path)
        # Writing to a temporary file means that the previous backup is replaced only by a complete one.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".orpail-") as temporary_directory:
            temporary_path = Path(temporary_directory, "backup.zip")
            temporary_path.touch(mode=0o600)
            with temporary_path.open("wb") as file:
                manifest = write_backup(file, self.report_progress)
                file.flush()
                os.fsync(file.fileno())
            if is_backup(path):
                self._protect_previous_backup(path, temporary_path, manifest)
            temporary_path.replace(path)
        self.stdout.write(f"Backed up to {path} ({path.stat().st_size / BYTES_PER_MEGABYTE:,.1f} MB; {manifest}).")
        if not manifest.has_data:
            self.write_notice(f"The site in {settings.HOME} has no data. Check ORPAIL_HOME and DATABASE_URL.")
        if manifest.missing_files:
            self.write_notice(describe_missing_files(manifest))

    def _protect_previous_backup(self, previous_path: Path, new_path: Path, manifest: tables.Manifest) -> None:
        """Raise `UserError`, or rename the backup at `previous_path`, if replacing it would lose data."""
        try:
            previous_manifest = read_manifest(previous_path)
            if previous_manifest.is_from_newer_release:
                raise UserError(f"{previous_path} is from a newer Orpail, so it was not replaced. Name another file.")
            is_from_another_site = overwrite_check.is_from_another_site(previous_path, new_path)
        except DAMAGED_ARCHIVE_ERRORS as error:
            message = f"{previous_path} is damaged ({error}), and was not replaced. Name another file."
            raise UserError(message) from error
        if is_from_another_site:
            raise UserError(
                f"{previous_path} is a backup of other data ({previous_manifest}) than the site in {settings.HOME} "
                f"({manifest}), so it was not replaced. Check ORPAIL_HOME and DATABASE_URL, or name another file."
            )
        if overwrite_check.contains_any_file(previous_path, manifest.missing_files):
            new_stem = f"{previous_path.stem}-{previous_manifest.created_at:%Y-%m-%d-%H%M%S}"
            renamed_path = previous_path.rename(previous_path.with_stem(new_stem))
            self.write_notice(f"The previous backup has files that are missing here, and was kept as {renamed_path}.")


def _validate_output_path(path: Path) -> None:
    """Raise `UserError` unless `path` is a new file in an existing directory, an empty file or a backup."""
    if not path.parent.is_dir():
        raise UserError(f"The directory {path.parent} does not exist.")
    is_replaceable = path.is_file() and (path.stat().st_size == 0 or is_backup(path))
    if path.exists() and not is_replaceable:
        raise UserError(f"{path} exists and is not a backup, so it was not replaced. Name another file.")
