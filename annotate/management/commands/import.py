"""`orpail import`: import corpora and lexicons, or the corrections in an exported spreadsheet."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.language_scope import SHARED_MODEL_NOTE
from annotate.management import base
from annotate.services.teams import find_user
from annotate.tasks.imports import split_import_progress, suggest_tags_after_import
from corpora.exceptions import UserError
from corpora.imports.importer import import_paths
from corpora.imports.options import ImportOptions
from corpora.imports.validation import validate_import_options
from corpora.models import Corpus
from corpora.spreadsheets.corrections import import_corrections, is_exported_spreadsheet


class Command(base.Command):
    help = "Import corpora, WordNet or lexicons from files, directories or zips."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add(
            "--corpus", default="", metavar="NAME", help="the corpus to make or add to (default: the first file's name)"
        )
        add("--lang", dest="language", default="", metavar="CODE", help="default: what the corpus or the files say")
        add("--as", dest="status", choices=["gold", "suggested", "raw"], default="suggested", help="default: suggested")
        add("--format", default="", metavar="F", help="default: recognised from the content")
        add("--encoding", default="", metavar="NAME", help="such as cp850 or mac-roman (default: detected)")
        add("--split", choices=["train", "dev", "test"], default="", help="default: by UD file name, else by a hash")
        add("--column", choices=["upos", "xpos"], default="", help="the tags that a new corpus reviews")
        add("--columns", metavar="ROLE,...", help="the role of each column of a table, such as ,form,tag,lemma")
        add("--map", action="append", default=[], metavar="TAG=UPOS", help="the UPOS of a tag outside the tagset")
        add("--pattern", default="", help="group documents by sent_id, as in '{document}_{dialect}.conllu.s*'")
        existing_help = "for a changed document of the same name (default: replace it if the text is similar)"
        add("--existing", choices=["replace", "add"], default="", help=existing_help)
        add("--keep-contractions", action="store_true", help="keep del as one word, instead of de lo")
        add("--licence", default="")
        add("--credit", default="")
        add("--by", metavar="USER", help="who becomes a new corpus's manager, or who corrected an exported spreadsheet")
        add("--confirm", action="store_true", help="with a corrected spreadsheet: confirm what was left unchanged")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        import_options = _parse_import_options(options)
        user = find_user(options["by"]) if options["by"] else None
        valid_options = validate_import_options(import_options, paths)
        encoding = valid_options.encoding
        existing_corpus = Corpus.objects.published().filter(name=valid_options.corpus).first()
        if user and existing_corpus and is_exported_spreadsheet(paths[0], existing_corpus, encoding):
            for path in paths:
                summary = import_corrections(
                    path, corpus=existing_corpus, author=user, confirm=options["confirm"], encoding=encoding
                )
                self.stdout.write(summary)
            return
        import_progress, suggestion_progress = split_import_progress(self.report_progress, valid_options)
        report = import_paths(paths, import_options, owner=user, progress=import_progress)
        suggest_tags_after_import(report, suggestion_progress)
        self.stdout.write(str(report))
        if report.corpus and not existing_corpus:
            self.write_notice(SHARED_MODEL_NOTE)


def _parse_import_options(options: dict[str, Any]) -> ImportOptions:
    """Build `ImportOptions` from the parsed command-line `options`."""
    tag_map = {}
    for mapping in options["map"]:
        # A tag may itself contain "=".
        tag, separator, upos = mapping.rpartition("=")
        if not separator:
            raise UserError(f"--map takes TAG=UPOS, and “{mapping}” has no “=”.")
        tag_map[tag] = upos
    return ImportOptions(
        corpus=options["corpus"],
        language=options["language"],
        status=options["status"],
        format=options["format"],
        encoding=options["encoding"],
        split=options["split"],
        columns=[role.strip() for role in options["columns"].split(",")] if options["columns"] else None,
        column=options["column"],
        tag_map=tag_map,
        pattern=options["pattern"],
        existing=options["existing"],
        keep_contractions=options["keep_contractions"],
        licence=options["licence"],
        credit=options["credit"],
    )
