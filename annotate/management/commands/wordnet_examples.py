"""`orpail wordnet-examples`, which imports WordNet's example sentences as a corpus."""

from typing import Any

from annotate.management import base
from models.services.wsd.wordnet_examples import EXAMPLES_CORPUS_NAME, import_wordnet_examples


class Command(base.Command):
    help = f"Make the English corpus “{EXAMPLES_CORPUS_NAME}” from WordNet's own examples, to project like SemCor."

    def handle(self, *args: Any, **options: Any) -> None:
        report = import_wordnet_examples(progress=self.report_progress)
        self.stdout.write(str(report))
