"""`orpail disambiguate`, which runs the active sense classifier on a file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.management import base
from corpora import formats
from corpora.core import languages
from corpora.exceptions import UserError
from corpora.formats import conllu
from corpora.formats.wsd_answers import write_answer_lines
from corpora.lexicons.queries import get_babelnet_ids
from models.services.inference import read_file_documents
from models.services.wsd.component import SENSE_CLASSIFIER
from models.services.wsd.inference import add_babelnet_ids, add_sense_keys, disambiguate_documents


class Command(base.Command):
    help = "Give a sense to each content word of a text, or to each instance of a WSD task's XML."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="raw text, CoNLL-U, or the XML of an all-words task")
        parser.add_argument("--lang", required=True, metavar="CODE")
        parser.add_argument(
            "--format",
            choices=["conllu", "keys", "semeval"],
            default="conllu",
            help='keys: lines of "instance-id synset"; semeval: the same, each after its text\'s id',
        )
        inventory_group = parser.add_mutually_exclusive_group()
        inventory_group.add_argument(
            "--babelnet", action="store_true", help="answer with ids from the imported BabelNet table"
        )
        inventory_group.add_argument(
            "--sense-keys",
            action="store_true",
            help="answer with WordNet sense keys, as English scorers expect; the default for English with semeval",
        )

    def handle(
        self, *args: Any, file: Path, lang: str, format: str, babelnet: bool, sense_keys: bool, **options: Any
    ) -> None:
        language = languages.normalize_language_code(lang)
        is_english = languages.get_primary_subtag(language) == "en"
        if sense_keys and not is_english:
            raise UserError(f"--sense-keys needs English, but --lang is {language}. Omit it to get synsets.")
        SENSE_CLASSIFIER.require_active_version(language)
        babelnet_ids = get_babelnet_ids() if babelnet else {}
        if babelnet and not babelnet_ids:
            raise UserError(
                "No BabelNet table has been imported. Import one with lines like “bn:00000085n 13748622-n”."
            )

        # The whole file is read first, so that a damaged one is rejected before anything is written.
        input_documents = list(read_file_documents(file, language))
        documents = disambiguate_documents(input_documents, language, self.report_progress)
        if babelnet:
            documents = add_babelnet_ids(documents, babelnet_ids)
        elif sense_keys or (is_english and format == "semeval"):
            documents = add_sense_keys(documents)

        if format == "conllu":
            chunks = formats.write_documents("conllu", conllu.add_required_comments(documents), language)
            self.stdout.writelines(chunk.decode() for chunk in chunks)
        else:
            self.stdout.writelines(
                write_answer_lines(documents, keys_only=babelnet, include_text_id=format == "semeval")
            )
