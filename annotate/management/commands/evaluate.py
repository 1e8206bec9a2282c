"""`orpail evaluate`, which scores the active version of a component, or an aligner, on gold files."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec

from annotate.management import base
from corpora.core import languages
from corpora.exceptions import UserError
from models.alignment.names import ALIGNER_NAMES
from models.services.components import COMPONENTS, list_pipeline
from models.services.pos.component import TAGGER
lazy from models.services import alignment
lazy from models.services.pos.raw_evaluation import evaluate_from_raw_text

# An aligner has no saved versions, so it is not a component, but it is evaluated by the same command.
ALIGNMENT = "alignment"


class Command(base.Command):
    help = "Score an active model, such as the tagger, or an aligner, on the whole of some gold files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=[*(component.name for component in list_pipeline()), ALIGNMENT])
        parser.add_argument("files", nargs="+", type=Path, metavar="GOLD_FILE")
        parser.add_argument("--lang", metavar="CODE")
        parser.add_argument("--json", action="store_true")
        parser.add_argument(
            "--raw", action="store_true", help="pos: start from the files' text, and score words and sentences too"
        )
        group = parser.add_argument_group(ALIGNMENT)
        group.add_argument("--aligner", choices=ALIGNER_NAMES, default="", help="default: encoder")
        group.add_argument(
            "--learn-from", nargs="+", type=Path, default=[], metavar="FILE", help="more pairs to learn from"
        )

    def handle(self, *args: Any, kind: str, files: list[Path], lang: str | None, **options: Any) -> None:
        language = languages.normalize_language_code(lang) if lang else None
        if options["raw"]:
            if kind != TAGGER.name:
                raise UserError(f"--raw is for `evaluate {TAGGER.name}`, not for `evaluate {kind}`.")
            result = evaluate_from_raw_text(files, language, self.report_progress)
            self._write_result(result, result.format_summary(), as_json=options["json"])
        elif kind == ALIGNMENT:
            aligner = alignment.prepare_command_aligner(options["aligner"], self.report_progress, self.write_notice)
            scores = alignment.evaluate_alignment(
                files, aligner=aligner, learn_from=options["learn_from"], progress=self.report_progress
            )
            self._write_result(scores, alignment.format_alignment_scores(scores), as_json=options["json"])
        else:
            evaluation = COMPONENTS[kind].evaluate_files(files, language, self.report_progress)
            self._write_result(evaluation, evaluation.format_summary(), as_json=options["json"])

    def _write_result(self, result: object, summary: str, *, as_json: bool) -> None:
        if as_json:
            self.stdout.write(json.dumps(msgspec.to_builtins(result), ensure_ascii=False, indent=2))
        else:
            self.stdout.write(summary)
