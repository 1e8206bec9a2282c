"""`orpail align`, which prints the word links of a file of sentence pairs."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotate.management import base
from models.alignment.names import ALIGNER_NAMES
lazy from models.alignment.data import read_sentence_pairs, write_pharaoh
lazy from models.services.alignment import align_pairs, prepare_command_aligner


class Command(base.Command):
    help = "Align the words of “source ||| target” lines, and write a line of 0-based Pharaoh links for each."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="sentence pairs, with spaces between the words")
        parser.add_argument("--aligner", choices=ALIGNER_NAMES, help="default: encoder, if it can be downloaded")
        parser.add_argument(
            "--learn-from", nargs="+", type=Path, default=[], metavar="FILE", help="more parallel text to learn from"
        )

    def handle(self, *args: Any, file: Path, aligner: str | None, learn_from: list[Path], **options: Any) -> None:
        pairs = read_sentence_pairs(file)
        aligner = prepare_command_aligner(aligner or "", self.report_progress, self.write_notice)
        alignments = align_pairs(pairs, aligner=aligner, learn_from=learn_from, progress=self.report_progress)
        for links in alignments:
            self.stdout.write(write_pharaoh(links))
