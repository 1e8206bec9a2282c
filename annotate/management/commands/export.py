"""`orpail export`: write a corpus to a file or to standard output."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from annotate.management import base
from annotate.management.corpus_lookup import get_corpus_by_name
from corpora.exceptions import UserError
from corpora.exports.exporter import ExportSelection, ExportStatus
from corpora.exports.releases import open_export
from corpora.models.sentence import SPLITS

_BINARY_EXTENSIONS = (".zip", ".xlsx")


class Command(base.Command):
    help = "Export a corpus: its gold sentences, or with --all everything, with suggestions marked."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("corpus", metavar="CORPUS")
        add("--format", default="conllu", metavar="F", help="default: conllu. `release` is a zip with a data card")
        add("--all", dest="status", action="store_const", const="all", default="gold", help="the same as --status all")
        add("--status", choices=get_args(ExportStatus), default="gold", help="which sentences (default: gold)")
        add("--document", action="append", default=[], metavar="NAME", help="only this document; may be repeated")
        add("--dialect", help="only the documents in this dialect")
        add("--where", action="append", default=[], metavar="KEY=VALUE", help="only the documents with this metadata")
        add("--split", choices=SPLITS, default="")
        add("--layer", action="append", default=[], metavar="NAME", help="only this layer; may be repeated")
        add("--babelnet", action="store_true", help="name senses by BabelNet ids")
        add("-o", "--output", type=Path, metavar="FILE", help="default: standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        metadata = {}
        for condition in options["where"]:
            key, _separator, value = condition.partition("=")
            metadata[key] = value
        if options["dialect"]:
            metadata["dialect"] = options["dialect"]
        selection = ExportSelection(
            status=options["status"],
            documents=options["document"],
            metadata=metadata,
            split=options["split"],
            layers=options["layer"],
            babelnet=options["babelnet"],
        )
        corpus = get_corpus_by_name(options["corpus"])
        export = open_export(corpus, options["format"], selection, progress=self.report_progress)
        if options["output"] and str(options["output"]) != "-":
            _write_output_file(export, options["output"])
        elif sys.stdout.isatty() and export.file_name.endswith(_BINARY_EXTENSIONS):
            raise UserError(f"The format “{options['format']}” is not text. Name an output file with -o.")
        elif binary_stdout := getattr(self.stdout, "buffer", None):
            binary_stdout.writelines(export)
            binary_stdout.flush()
        else:
            self.stdout.write(b"".join(export).decode(), ending="")
        self.write_notice(export.format_summary())


def _write_output_file(chunks: Iterable[bytes], path: Path) -> None:
    """Write `chunks` to `path` atomically, so that a failure neither replaces an earlier file nor leaves a partial one.

    A symbolic link, pipe or device is written directly, since renaming a file onto it would replace it.
    """
    if path.is_symlink() or (path.exists() and not path.is_file()):
        with path.open("wb") as file:
            file.writelines(chunks)
        return
    if not path.parent.is_dir():
        raise UserError(f"The output directory {path.parent} does not exist. Create it, or change -o.")
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with temporary_path.open("wb") as file:
            file.writelines(chunks)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
