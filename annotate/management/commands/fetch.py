"""`orpail fetch`: list the catalogue of public data, or download and import some of its entries."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management import base
from annotate.tasks.imports import suggest_tags_after_import
from corpora.core import languages
from corpora.exceptions import UserError
from corpora.imports import catalogue

_NAME_COLUMN_WIDTH = 18


class Command(base.Command):
    help = "List the catalogue of public data, or download and import from it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME")
        parser.add_argument("--lang", default="", metavar="CODE", help="list what it needs, or take its part of OMW")
        parser.add_argument("--file", type=Path, help="a copy that you downloaded yourself")

    def handle(self, *args: Any, names: list[str], lang: str, file: Path | None, **options: Any) -> None:
        entries = [catalogue.get_catalogue_entry(name) for name in names]
        language = languages.normalize_language_code(lang) if lang else ""
        if file and len(entries) != 1:
            raise UserError(f"--file needs exactly one NAME, the entry that it contains; {len(entries)} were given.")
        if not entries:
            self._print_catalogue(language)
        for entry in entries:
            report = catalogue.fetch_catalogue_entry(entry, language=language, file=file, progress=self.report_progress)
            suggest_tags_after_import(report, self.report_progress)
            self.stdout.write(str(report))

    def _print_catalogue(self, language: str) -> None:
        """Print the entries that `language` needs, or every entry if it is empty."""
        if language:
            entries = catalogue.list_tagging_entries(language) + catalogue.list_sense_entries(language)
        else:
            entries = list(catalogue.CATALOGUE.values())
        installed_names = catalogue.get_installed_names(language)
        for entry in dict.fromkeys(entries):
            details = [entry.language] if entry.language else []
            if entry.name in installed_names:
                details.append("already here")
            heading = f"{entry.title} ({', '.join(details)})" if details else entry.title
            self.stdout.write(f"{entry.name:<{_NAME_COLUMN_WIDTH}} {heading}")
            for line in (f"Licence: {entry.licence}", f"Credit: {entry.credit}", entry.url):
                self.stdout.write(f"{' ' * _NAME_COLUMN_WIDTH} {line}")
