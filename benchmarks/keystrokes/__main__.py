"""The keystrokes that take real text to gold on the review screen, in Chromium against a real server.

python -m benchmarks.keystrokes {senses,occitan,catalan} [--release DIRECTORY] [--recipe NAME] [--home DIRECTORY]
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.keystrokes.layers import review_catalan, review_occitan
from benchmarks.keystrokes.senses import review_senses
from benchmarks.keystrokes.session import format_counts
from harness.browser import launch_chromium
from harness.keystrokes.current_reviewer import CurrentReviewer
from harness.keystrokes.release_reviewer import ReleaseReviewer
from harness.live_instance import REPOSITORY_ROOT, LiveInstance

TASKS = {"senses": review_senses, "occitan": review_occitan, "catalan": review_catalan}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    version_options = parser.add_mutually_exclusive_group()
    version_options.add_argument(
        "--release", type=Path, help="a checkout of release 0.1.0, to measure in place of this one"
    )
    parser.add_argument("--recipe", default="light", choices=["light", "encoder"])
    parser.add_argument("--documents", type=int, metavar="N", help="senses: learn from SemCor's first N documents")
    parser.add_argument(
        "--home", type=Path, help="senses: a data directory to copy, with French SemCor and its classifier"
    )
    version_options.add_argument("--retrain", action="store_true", help="senses: train again after each document")
    options = parser.parse_args()
    checkout = (options.release or REPOSITORY_ROOT).resolve()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as directory:
        home = Path(directory, "home")
        if options.home:
            shutil.copytree(options.home, home)
        page = launch_chromium(playwright).new_page(viewport={"width": 1366, "height": 650})
        reviewer = (ReleaseReviewer if options.release else CurrentReviewer)(page)
        with LiveInstance(home, (sys.executable, checkout / "manage.py"), PYTHONPATH=str(checkout)) as site:
            TASKS[options.task](site, reviewer, options)
        print(format_counts(reviewer))


if __name__ == "__main__":
    main()
