"""Compare the speed of this checkout with another's, in one run.

python -m benchmarks.compare OTHER_CHECKOUT [--documents N] [--rounds N]

Both run on this interpreter's libraries, and are used only through commands and HTTP, so any two releases can be
compared. They alternate, so that a change in the machine's load affects both. Each figure is a median.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.datasets import FRENCH_WORDNET_PATH, WORDNET_PATH, write_semcor_subset
from benchmarks.measurement import get_cpu_seconds, measure_command, print_table
from benchmarks.review_client import build_validation_body
from harness.live_instance import REPOSITORY_ROOT, LiveInstance

SENTENCES_PER_ROUND = 50
# The first requests for a corpus load code and fill caches, so they are not counted.
WARMUP_SENTENCE_COUNT = 5
REVIEWED_CORPORA = {"suggested": "SemCor", "french": "French SemCor"}


class Checkout:
    """One side of the comparison: a checkout's own data directory, and its samples by row label."""

    def __init__(self, path: Path, directory: Path) -> None:
        self.site = LiveInstance(
            directory / "home",
            (sys.executable, path / "manage.py"),
            PYTHONPATH=str(path),
            # Neither checkout is written to, and both run from cached bytecode.
            PYTHONPYCACHEPREFIX=str(directory.parent / "bytecode"),
            PYTHONDONTWRITEBYTECODE="",
        )
        self.snapshot_directory = directory / "snapshot"
        self.samples: dict[str, list[float]] = defaultdict(list)

    def import_wordnets(self) -> None:
        """Import the lexicons, and save the data directory for `reset_home`."""
        self.site.run_command("import", WORDNET_PATH, FRENCH_WORDNET_PATH)
        shutil.copytree(self.site.home, self.snapshot_directory)

    def reset_home(self) -> None:
        shutil.rmtree(self.site.home)
        shutil.copytree(self.snapshot_directory, self.site.home)

    def start_server(self) -> None:
        self.server = self.site.start_server()
        self.client = self.site.create_admin()
        corpora = self.client.get("/api/corpora/").json()["results"]
        self.corpus_ids = {corpus["name"]: corpus["id"] for corpus in corpora}
        self.last_sentence_ids = dict.fromkeys(self.corpus_ids, 0)

    def validate_next_sentence(self, corpus_name: str) -> tuple[float, float]:
        """Fetch a sentence and save its validation. Return the elapsed and the server's CPU milliseconds."""
        corpus_url = f"/api/corpora/{self.corpus_ids[corpus_name]}"
        cursor = {"queue": "order", "after": self.last_sentence_ids[corpus_name]}
        start_cpu_seconds = get_cpu_seconds(self.server.pid)
        start_time = time.perf_counter()
        response = self.client.get(f"{corpus_url}/next/", params=cursor)
        response.raise_for_status()
        sentence = response.json()["sheet"]
        if not sentence:
            sys.exit(f"Corpus {corpus_name!r} has no sentence left to review. Raise --documents or lower --rounds.")
        self.client.post(f"{corpus_url}/judgements/", json=build_validation_body(sentence)).raise_for_status()
        elapsed_seconds = time.perf_counter() - start_time
        self.last_sentence_ids[corpus_name] = sentence["id"]
        return 1000 * elapsed_seconds, 1000 * (get_cpu_seconds(self.server.pid) - start_cpu_seconds)


def order_checkouts(checkouts: Sequence[Checkout], iteration: int) -> Sequence[Checkout]:
    """Reverse `checkouts` in odd iterations, so that neither always runs first."""
    return checkouts[::-1] if iteration % 2 else checkouts


def measure_commands(checkouts: Sequence[Checkout], semcor_path: Path, output_path: Path, round_count: int) -> None:
    """Time the imports and exports. The last round leaves the corpora "gold" and "suggested" in each checkout."""
    commands = {
        "Import SemCor as gold": ("import", semcor_path, "--corpus", "gold", "--as", "gold"),
        "Export its gold": ("export", "gold", "-o", output_path),
        "Import SemCor as suggestions": ("import", semcor_path, "--corpus", "suggested"),
        "Export that with `--all`": ("export", "suggested", "--all", "-o", output_path),
    }
    for round_index in range(round_count):
        for checkout in checkouts:
            checkout.reset_home()
        for label, arguments in commands.items():
            print(f"Round {round_index + 1} of {round_count}: {label}", file=sys.stderr)
            for checkout in order_checkouts(checkouts, round_index):
                usage = measure_command(checkout.site, *arguments)
                checkout.samples[f"{label}, CPU s"].append(usage.cpu_seconds)


def measure_review(checkouts: Sequence[Checkout], translations_path: Path, sentence_count: int) -> None:
    """Project the corpus "gold" to French, then time `sentence_count` validations in each reviewed corpus."""
    options = ("--lang", "fr", "--translations", translations_path, "--aligner", "statistical")
    print("Projecting SemCor to French", file=sys.stderr)
    for checkout in checkouts:
        checkout.site.run_command("project", "gold", "--corpus", "french", *options)
        checkout.start_server()
    for corpus_name, title in REVIEWED_CORPORA.items():
        label = f"Fetch and save a sentence of {title}"
        for index in range(WARMUP_SENTENCE_COUNT + sentence_count):
            for checkout in order_checkouts(checkouts, index):
                elapsed_ms, cpu_ms = checkout.validate_next_sentence(corpus_name)
                if index >= WARMUP_SENTENCE_COUNT:
                    checkout.samples[f"{label}, elapsed ms"].append(elapsed_ms)
                    checkout.samples[f"{label}, server CPU ms"].append(cpu_ms)


def print_ratios(this: Checkout, other: Checkout) -> None:
    rows = []
    for label, samples in this.samples.items():
        this_median = statistics.median(samples)
        other_median = statistics.median(other.samples[label])
        rows.append([label, f"{this_median:.2f}", f"{other_median:.2f}", f"{this_median / other_median:.2f}"])
    print_table(["Median", "This checkout", "Other checkout", "This / other"], rows)
    print(f"\nLoad average: {os.getloadavg()[1]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other_checkout", type=Path, help="the directory of the other checkout's manage.py")
    parser.add_argument("--documents", type=int, metavar="N", help="only SemCor's first N documents")
    rounds_help = f"run each command N times, and review {SENTENCES_PER_ROUND} × N sentences (default: %(default)s)"
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help=rounds_help)
    options = parser.parse_args()
    if not (options.other_checkout / "manage.py").is_file():
        parser.error(f"{options.other_checkout} is not a checkout: it has no manage.py")
    if options.rounds < 1:
        parser.error(f"--rounds must be at least 1, not {options.rounds}")
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        semcor_path, translations_path = write_semcor_subset(options.documents, directory)
        this = Checkout(REPOSITORY_ROOT, directory / "this")
        other = Checkout(options.other_checkout.resolve(), directory / "other")
        checkouts = [this, other]
        for checkout in checkouts:
            stack.enter_context(checkout.site)
            checkout.import_wordnets()
        measure_commands(checkouts, semcor_path, directory / "export.conllu", options.rounds)
        measure_review(checkouts, translations_path, SENTENCES_PER_ROUND * options.rounds)
    print_ratios(this, other)


if __name__ == "__main__":
    main()
