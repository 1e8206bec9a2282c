"""Sense projection and classifiers compared with Nasiruddin et al. (2015).

python -m benchmarks.senses [--home DIRECTORY]

It imports WordNet, the lexicons and SemCor into an empty installation, then projects, trains and evaluates with
default options. The part "speed" is skipped without the neural extra.
"""

import argparse
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from tempfile import TemporaryDirectory

from benchmarks import alignment, projection
from benchmarks.datasets import DATA_DIRECTORY
from benchmarks.django_setup import setup_django
from models.common.optional_dependencies import has_neural_extra
from models.wsd import SENSE_RECIPES

PARTS = ("french", "spanish", "projection", "english", "alignment", "speed")
PAPER_SUMMARY = """\
The paper's table 1, on SemEval-2013 task 12 with BabelNet keys
                 precision  recall     F1
  SUP-EN             64.80   64.70  64.75
  MFS-EN             66.90   66.60  66.64
  SUP-FR             51.60   51.50  51.55
  MFS-FR             45.60   45.10  45.34
The test sets differ. The paper has all 13 documents, and instances that only BabelNet covers. Our English
semeval2013 is the same documents' 1,644 WordNet instances. Our French is documents 1-5, on which it was tuned: the 448
instances that have a WordNet synset, and beside them all 512, counting the rest as wrong, which is nearest the paper.
We answer every instance, so precision, recall and F1 are equal."""


def iter_report_lines(parts: list[str], recipes: list[str]) -> Iterator[str]:
    from benchmarks import sense_evaluation, sense_projection

    yield PAPER_SUMMARY
    if "french" in parts:
        yield from sense_evaluation.iter_french_report_lines(recipes)
    if "spanish" in parts:
        yield from sense_evaluation.iter_spanish_report_lines(recipes)
    if "projection" in parts:
        sense_evaluation.get_or_import_semcor()
        yield from sense_projection.iter_report_lines("encoder" if "encoder" in recipes else "statistical")
    if "english" in parts:
        yield from sense_evaluation.iter_english_report_lines(recipes)
    if "alignment" in parts:
        yield "\nAlignment and projected tags"
        yield from alignment.iter_report_lines()
    if "speed" in parts and has_neural_extra() and find_spec("simalign"):
        yield "\nSpeed"
        yield from projection.iter_report_lines(sense_evaluation.get_or_import_semcor())
    elif "speed" in parts:
        yield "\nSpeed: not measured. It needs the neural extra and simalign."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", metavar="DIRECTORY", help="keep the imports, projections and embeddings here")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--recipes", nargs="+", choices=SENSE_RECIPES, default=SENSE_RECIPES)
    options = parser.parse_args()
    if not DATA_DIRECTORY.is_dir():
        sys.exit(f"The benchmark needs its data in {DATA_DIRECTORY}.")
    with TemporaryDirectory() as temporary_directory:
        setup_django(options.home or temporary_directory)
        for line in iter_report_lines(options.parts, options.recipes):
            print(line, flush=True)


if __name__ == "__main__":
    main()
