"""`orpail tag`, which runs the active tagger and its companions on a file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management import base
from corpora.core import languages
from corpora.core.document import Sentence
from corpora.formats import conllu
from models.services.inference import annotate_file, list_active_components
from models.services.pos.component import TAGGER


class Command(base.Command):
    help = "Write a file as CoNLL-U, with the tags, lemmas, features and glosses of a language's active models."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, metavar="FILE", help="CoNLL-U, plain text, or any other corpus that Orpail imports"
        )
        parser.add_argument("--lang", required=True, metavar="CODE")
        parser.add_argument(
            "--format", default="", metavar="F", help="the file's format (default: detected from its content)"
        )
        parser.add_argument("--confidence", action="store_true", help="write each word's confidence in MISC")

    def handle(self, *args: Any, file: Path, lang: str, format: str, confidence: bool, **options: Any) -> None:
        language = languages.normalize_language_code(lang)
        layers = [layer for component in list_active_components(TAGGER, language) for layer in component.assigns]
        documents = annotate_file(TAGGER, file, language, format, self.report_progress)
        for document in conllu.add_required_comments(documents):
            for sentence in document.sentences:
                if not confidence:
                    _remove_confidences(sentence, layers)
                self.stdout.write(conllu.serialize_sentence(sentence), ending="")


def _remove_confidences(sentence: Sentence, layers: list[str]) -> None:
    """Remove the confidences in `layers`, and keep those that the input file had for other layers."""
    for token in sentence.tokens:
        confidences = token.confidence or {}
        token.confidence = {layer: value for layer, value in confidences.items() if layer not in layers}
