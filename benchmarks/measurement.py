"""Measure the CPU time and memory of functions, commands and running processes, on Linux, and print the results."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.live_instance import LiveInstance

COMMAND_TABLE_HEADER = ("Command", "CPU, s", "Elapsed, s", "Peak memory, MB")
# A child's peak memory starts at its parent's size, so the measured command is started by this small process.
RUSAGE_SCRIPT = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)"""


class CommandUsage(NamedTuple):
    """The resources that one command used."""

    cpu_seconds: float
    elapsed_seconds: float
    peak_megabytes: float


def time_call[Result](function: Callable[[], Result]) -> tuple[Result, float]:
    """Return the result of `function` and its CPU seconds, which depend little on the machine's other load."""
    start_time = time.process_time()
    result = function()
    return result, time.process_time() - start_time


def measure_command(site: LiveInstance, *arguments: object) -> CommandUsage:
    """Run an Orpail command on `site`. If it fails, exit with its standard error."""
    command = [sys.executable, "-c", RUSAGE_SCRIPT, *site.program, *map(str, arguments)]
    start_time = time.monotonic()
    process = subprocess.run(command, env=site.environment, cwd=site.home.parent, capture_output=True, text=True)
    elapsed_seconds = time.monotonic() - start_time
    if process.returncode:
        sys.exit(process.stderr)
    cpu_seconds, peak_megabytes = map(float, process.stdout.split())
    return CommandUsage(cpu_seconds, elapsed_seconds, peak_megabytes)


def report_command(label: str, site: LiveInstance, *arguments: object) -> CommandUsage:
    """Measure a command, and print its row of a table whose header is `COMMAND_TABLE_HEADER`."""
    usage = measure_command(site, *arguments)
    print_row([label, usage.cpu_seconds, usage.elapsed_seconds, round(usage.peak_megabytes)])
    return usage


def get_cpu_seconds(pid: int) -> float:
    """Return the CPU time of the running process `pid`."""
    # The clock id that C's `clock_getcpuclockid` computes. /proc only counts ticks of 10 ms.
    return time.clock_gettime(~pid << 3 | 2)


def get_peak_megabytes(pid: int) -> float:
    """Return the peak resident memory of the running process `pid`."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024


def print_row(cells: Iterable[object]) -> None:
    """Print a row of a Markdown table. Floats get one decimal."""
    texts = [f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


def print_table(header: Sequence[str], rows: Iterable[Iterable[object]] = ()) -> None:
    """Print a Markdown table whose columns after the first are right-aligned."""
    print()
    print_row(header)
    print("|---|" + "--:|" * (len(header) - 1))
    for row in rows:
        print_row(row)
