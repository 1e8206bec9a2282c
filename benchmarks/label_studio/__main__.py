"""Measure Orpail, then Label Studio, on the same SemCor: python -m benchmarks.label_studio"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import sync_playwright

from benchmarks.datasets import write_semcor_subset
from benchmarks.label_studio.label_studio_driver import REQUIREMENT, LabelStudioDriver, install_label_studio
from benchmarks.label_studio.orpail_driver import OrpailDriver
from benchmarks.measurement import get_cpu_seconds, get_peak_megabytes, print_table
from harness.browser import launch_chromium

CACHE_DIRECTORY = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
# The label and unit of each measurement.
ROWS = {
    "import": ("Import", "s"),
    "save": ("Fetch and save one sentence", "ms"),
    "submit": ("Submit to next sentence painted", "ms"),
    "search": ("Search for a word", "ms"),
    "export": ("Export of everything", "s"),
    "memory": ("Peak memory", "MB"),
    "start": ("Start to first page", "s"),
}
SAVE_COUNT = 50
START_COUNT = 3
SEARCH_WORDS = ("the", "said", "time", "water", "school", "government", "jury")
SEARCHES_PER_WORD = 3
SEARCH_PAGE_SIZE = 30
SUBMIT_PAUSE_MS = 300
LOOPBACK_ONLY_FLAGS = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Measurement(NamedTuple):
    """A value and, if it is a duration, the server processes' CPU time, which depends less on the machine's load."""

    value: float
    cpu_time: float | None = None


class ProcessMonitor:
    """Times the steps of `driver`, and tracks the CPU time and peak memory of its server and the server's children."""

    def __init__(self, driver):
        self.driver = driver
        self.cpu_seconds_by_pid = {}
        self.peak_megabytes_by_pid = {}
        self.last_result = None

    def poll_processes(self):
        """Update the figures of the running processes. Return the CPU seconds of all the processes seen so far."""
        server_pid = self.driver.server.pid
        for pid in (server_pid, *list_child_pids(server_pid)):
            with suppress(OSError):
                self.cpu_seconds_by_pid[pid] = get_cpu_seconds(pid)
                self.peak_megabytes_by_pid[pid] = get_peak_megabytes(pid)
        return sum(self.cpu_seconds_by_pid.values())

    def time_step(self, step):
        """Return the seconds that calling `step` takes, and store its result in `last_result`."""
        start_cpu_seconds = sum(self.cpu_seconds_by_pid.values())
        start_time = time.perf_counter()
        self.last_result = step()
        return Measurement(time.perf_counter() - start_time, self.poll_processes() - start_cpu_seconds)

    def compute_median_ms(self, steps):
        """Time each of `steps`, and return the medians in milliseconds."""
        self.poll_processes()
        measurements = [self.time_step(step) for step in steps]
        return Measurement(*(1000 * statistics.median(values) for values in zip(*measurements, strict=True)))


def list_child_pids(pid):
    child_pids = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        # The thread may have ended since its directory was listed.
        with suppress(OSError):
            child_pids.extend(map(int, path.read_text().split()))
    return child_pids


def measure_submit_latency(driver):
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright, *LOOPBACK_ONLY_FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 720}, service_workers="block")
        page.set_default_timeout(120_000)
        # Playwright's own routing would delay every request, and disable the cache.
        devtools = page.context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.setBlockedURLs", {"urls": ["*heidi-tips*"]})
        return Measurement(statistics.median(driver.time_submissions(page, SUBMIT_PAUSE_MS)))


def iter_measurements(driver, semcor_path):
    """Yield (name, measurement) for each of `ROWS`, and for "sentences", the number of sentences imported."""
    monitor = ProcessMonitor(driver)
    driver.start_server()
    driver.prepare_import(semcor_path)
    monitor.poll_processes()
    yield "import", monitor.time_step(driver.import_corpus)
    sentence_count = monitor.last_result
    yield "sentences", Measurement(sentence_count)
    yield "save", monitor.compute_median_ms([driver.validate_next_sentence] * SAVE_COUNT)
    searches = [partial(driver.search_word, word, SEARCH_PAGE_SIZE) for word in SEARCH_WORDS]
    yield "search", monitor.compute_median_ms(searches * SEARCHES_PER_WORD)
    assert monitor.last_result, f"The search for {SEARCH_WORDS[-1]!r} returned no result."
    yield "submit", measure_submit_latency(driver)
    monitor.poll_processes()
    yield "export", monitor.time_step(driver.export_corpus)
    exported_count = driver.count_sentences(monitor.last_result)
    assert exported_count == sentence_count, f"The export has {exported_count} of {sentence_count} sentences."
    yield "memory", Measurement(sum(monitor.peak_megabytes_by_pid.values()))
    starts = []
    for _ in range(START_COUNT):
        driver.stop_server()
        starts.append(monitor.time_step(driver.start_server))
    yield "start", statistics.median_low(starts)


def collect_measurements(driver, semcor_path):
    measurements = {}
    with closing(driver):
        for name, measurement in iter_measurements(driver, semcor_path):
            print(f"{type(driver).__name__}, {name}: {measurement.value:,.1f}", file=sys.stderr)
            measurements[name] = measurement
    return measurements


def format_amount(value, unit):
    return f"{value:,.1f} {unit}" if value < 100 else f"{value:,.0f} {unit}"


def print_comparison(orpail, label_studio):
    """Print the table of two results of `collect_measurements`."""
    assert orpail["sentences"] == label_studio["sentences"], "The tools imported different numbers of sentences."
    print(f"{orpail['sentences'].value:,} sentences; {REQUIREMENT}; load average {os.getloadavg()[1]:.1f}")
    rows = []
    for name, (label, unit) in ROWS.items():
        own = orpail[name]
        baseline = label_studio[name]
        amounts = [format_amount(own.value, unit), format_amount(baseline.value, unit)]
        cpu_ratio = f"{baseline.cpu_time / own.cpu_time:.1f}×" if own.cpu_time else ""
        rows.append([label, *amounts, f"{baseline.value / own.value:.1f}×", cpu_ratio])
    print_table(["", "Orpail", "Label Studio", "Ratio", "Ratio of the servers' CPU"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, metavar="N", help="only SemCor's first N documents, at least 3")
    parser.add_argument(
        "--environment",
        type=Path,
        default=CACHE_DIRECTORY / "orpail" / "label-studio",
        help="Label Studio's virtual environment (default: %(default)s)",
    )
    parser.add_argument("--python", default="python3.13", help="Label Studio's Python; its NumPy has no later build")
    options = parser.parse_args()
    program = install_label_studio(options.environment.resolve(), options.python)
    with tempfile.TemporaryDirectory() as directory:
        semcor_path, _translations_path = write_semcor_subset(options.documents, Path(directory))
        orpail = collect_measurements(OrpailDriver(Path(directory, "orpail")), semcor_path)
        label_studio = collect_measurements(LabelStudioDriver(program, Path(directory, "label-studio")), semcor_path)
    print_comparison(orpail, label_studio)


if __name__ == "__main__":
    main()
