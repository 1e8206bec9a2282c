"""Measure the encoder models of this checkout and of another, in one run.

python -m benchmarks.encoders OTHER_CHECKOUT [--parts PART...] [--results DIRECTORY]

Both checkouts run on this interpreter's libraries. The part "accuracy" runs each one's own benchmarks of taggers,
senses and alignment, and needs `../shared` beside both.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.encoders.parts import PARTS, Figures
from benchmarks.measurement import print_row, print_table
from harness.live_instance import REPOSITORY_ROOT

ACCURACY_PART = "accuracy"
ACCURACY_COMMANDS = (
    ("benchmarks.taggers", "accuracy", "expert"),
    ("benchmarks.senses", "--parts", "french", "english", "alignment"),
)


def load_or_measure(part: str, checkout: Path, result_path: Path) -> Figures:
    """Return the figures in `result_path`. If it is missing, measure `part` on `checkout` and save them there."""
    if not result_path.exists():
        with tempfile.TemporaryDirectory() as directory:
            result_path.write_text(json.dumps(PARTS[part](checkout, Path(directory))))
    return json.loads(result_path.read_text())


def print_comparison(parts: list[str], other_checkout: Path, results_directory: Path) -> None:
    print_table(["", "This checkout", "Other checkout", "Other / this"])
    for part in parts:
        other_figures = load_or_measure(part, other_checkout, results_directory / f"{part}-other.json")
        for label, value in load_or_measure(part, REPOSITORY_ROOT, results_directory / f"{part}-this.json").items():
            print_row([label, value, other_figures[label], f"{other_figures[label] / value:.2f}"])


def print_accuracy(checkout: Path) -> None:
    print(f"\n{checkout}", flush=True)
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    for arguments in ACCURACY_COMMANDS:
        subprocess.run([sys.executable, "-m", *arguments], cwd=checkout, env=environment, check=True)


def main() -> None:
    part_names = [*PARTS, ACCURACY_PART]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other_checkout", type=Path, help="the directory of the other checkout's manage.py")
    parser.add_argument("--parts", nargs="+", choices=part_names, default=part_names)
    results_help = "save each part's figures here, and reuse those that an interrupted run saved"
    parser.add_argument("--results", type=Path, metavar="DIRECTORY", help=results_help)
    options = parser.parse_args()
    other_checkout = options.other_checkout.resolve()
    if not (other_checkout / "manage.py").is_file():
        parser.error(f"{other_checkout} is not a checkout: it has no manage.py")
    with tempfile.TemporaryDirectory() as temporary_directory:
        results_directory = options.results or Path(temporary_directory)
        results_directory.mkdir(parents=True, exist_ok=True)
        print_comparison([part for part in options.parts if part in PARTS], other_checkout, results_directory)
    if ACCURACY_PART in options.parts:
        print_accuracy(REPOSITORY_ROOT)
        print_accuracy(other_checkout)


if __name__ == "__main__":
    main()
