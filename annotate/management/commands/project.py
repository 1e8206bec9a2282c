"""`orpail project`, which runs or resumes a projection in this process."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotate.language_scope import SHARED_MODEL_NOTE
from annotate.management import base
from annotate.tasks.encoding import start_encoding
from corpora.exceptions import UserError
from models.alignment.names import ALIGNER_NAMES
from models.services.projection.layers import DEFAULT_REVIEWED_LAYERS, list_projected_layers
lazy from annotate.management.corpus_lookup import get_corpus_by_name
lazy from models.services.projection import coverage, pipeline


class Command(base.Command):
    help = "Translate a corpus, and project its tags and senses. Run it again to resume."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", help="the name of the corpus to project")
        parser.add_argument("--corpus", required=True, metavar="NAME", help="the name of the new corpus")
        parser.add_argument("--lang", required=True, metavar="CODE", help="its language")
        translation_source = parser.add_mutually_exclusive_group(required=True)
        translation_source.add_argument(
            "--translator",
            metavar="ENGINE",
            help="auto, a Hugging Face model, a model's directory, apertium, apertium:PAIR,PAIR or phrase-based",
        )
        translation_source.add_argument(
            "--translations", type=Path, metavar="FILE", help="one line a sentence: plain, or Moses's text ||| 0-0 1-2"
        )
        parser.add_argument("--documents", type=int, metavar="N", help="only the first N documents")
        parser.add_argument("--aligner", choices=ALIGNER_NAMES, help="default: encoder, if it can be downloaded")
        parser.add_argument(
            "--layers",
            nargs="+",
            choices=[spec.name for spec in list_projected_layers()],
            default=DEFAULT_REVIEWED_LAYERS,
            help=f"what reviewers validate (default: {' '.join(DEFAULT_REVIEWED_LAYERS)})",
        )

    def handle(self, *args: Any, translations: Path | None, documents: int | None, **options: Any) -> None:
        source = get_corpus_by_name(options["source"])
        if documents is not None and documents < 1:
            raise UserError(f"--documents must be at least 1, not {documents}.")
        translator = translations.name if translations else options["translator"]
        corpus = pipeline.project_corpus(
            source=source,
            name=options["corpus"],
            language=options["lang"],
            config=pipeline.ProjectionConfig(translator, translations, options["aligner"] or ""),
            documents=documents or 0,
            layers=options["layers"],
            progress=self.report_progress,
            write_notice=self.write_notice,
        )
        start_encoding(corpus.language, corpus.sample)
        self.stdout.write(f"{corpus.name}\n{coverage.get_corpus_coverage(corpus)}")
        if corpus.use_for_training:
            self.write_notice(SHARED_MODEL_NOTE)
