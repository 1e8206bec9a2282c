"""`orpail restore`: replacing the site's data with a backup."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings

from annotate import data_directory
from annotate.backup.create import describe_missing_files
from annotate.backup.restore import restore_backup
from annotate.management import base
from corpora.exceptions import UserError


class Command(base.Command):
    help = "Load a backup into SQLite or PostgreSQL, whichever it was created on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path)
        parser.add_argument(
            "--overwrite", "--force", action="store_true", help="replace the site's data, after backing it up"
        )

    @contextmanager
    def open_database(self) -> Iterator[None]:
        """Lock the data directory exclusively. Do not migrate: a restore must work on a database that cannot be."""
        with data_directory.lock_data_directory(settings.HOME, exclusive=True) as is_acquired:
            if not is_acquired:
                raise UserError("Orpail is running on this data. Stop the site, its workers and other commands first.")
            yield

    def handle(self, *, path: Path, overwrite: bool, **options: Any) -> None:
        manifest, preserved_location = restore_backup(path, overwrite=overwrite, progress=self.report_progress)
        if preserved_location:
            self.write_notice(f"The replaced data is kept in {preserved_location}.")
        if manifest.missing_files:
            self.write_notice(describe_missing_files(manifest))
        self.stdout.write(f"Restored the backup of {manifest.created_at:%Y-%m-%d %H:%M} UTC ({manifest}).")
