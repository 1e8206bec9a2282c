"""The base class of Orpail's management commands."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from annotate import data_directory
from annotate.db.upgrade import describe_storage_error, prepare_database
from annotate.eta import EtaEstimator
from corpora.exceptions import UserError
from corpora.progress import FRACTION_TOTAL, describe_step

# A shell reports a process that a signal ended as 128 plus the signal's number.
SIGINT_EXIT_STATUS = 130
SIGPIPE_EXIT_STATUS = 141
# The minimum time between two progress reports, on a terminal and in a file or a pipe.
TERMINAL_PROGRESS_INTERVAL_SECONDS = 0.1
LOG_PROGRESS_INTERVAL_SECONDS = 5
# The ANSI sequence that moves to the start of the line and erases it.
CLEAR_LINE = "\r\x1b[K"


def describe_error(error: Exception) -> str:
    """Return the message for an error that the user can remedy, and "" for one that needs a traceback."""
    if message := describe_storage_error(error):
        return message
    if isinstance(error, BrokenPipeError):
        return ""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error) if isinstance(error, UserError | OSError) else ""


class Command(BaseCommand):
    """Creates or migrates the database before `handle` runs, and prints an expected error as one line.

    Write results to `self.stdout`. `report_progress` and `write_notice` write to stderr.
    """

    # The checks would import every view, which takes longer than most commands.
    requires_system_checks: Any = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--skip-checks",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._eta_estimator = EtaEstimator()
        self._last_reported_step = ""
        self._last_report_time = 0.0
        self._has_progress_line = False

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand.replace("_", "-"), **options)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            with self.open_database():
                return super().execute(*args, **options)
        except Exception as error:
            if message := describe_error(error):
                raise CommandError(message) from error
            raise
        finally:
            self._clear_progress_line()

    @contextmanager
    def open_database(self) -> Iterator[None]:
        """Apply the pending migrations, and hold a shared lock on the data directory while the command runs."""
        with data_directory.lock_data_directory(settings.HOME, exclusive=False):
            prepare_database(self.write_notice)
            yield

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            # `--traceback` makes Django re-raise, where it would print the message after "CommandError:".
            super().run_from_argv([*argv[:2], "--traceback", *argv[2:]])
        except CommandError as error:
            if "--traceback" in argv:
                raise
            sys.exit(f"orpail {argv[1].replace('_', '-')}: {error}")
        except KeyboardInterrupt:
            sys.exit(SIGINT_EXIT_STATUS)
        except BrokenPipeError:
            # The reader, such as `head`, has closed the pipe. Redirecting stdout avoids a second error at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(SIGPIPE_EXIT_STATUS)

    def write_result(self, text: str) -> None:
        """Write `text` to stdout at once, for a command that then goes on working."""
        self._clear_progress_line()
        self.stdout.write(text)
        self.stdout.flush()

    def write_notice(self, text: str) -> None:
        """Write `text` to stderr, without the error style."""
        self._clear_progress_line()
        self.stderr.write(text, style_func=str)

    def report_progress(self, done: int, total: int, step: str) -> None:
        """A `Progress` callback. On a terminal it overwrites one line, and elsewhere it adds one every few seconds."""
        time_left = self._eta_estimator.estimate_time_left(done, total)
        is_terminal = self.stderr.isatty()
        now = time.monotonic()
        elapsed_seconds = now - self._last_report_time
        if is_terminal:
            is_due = elapsed_seconds >= TERMINAL_PROGRESS_INTERVAL_SECONDS or (
                not done and step != self._last_reported_step
            )
        else:
            is_due = elapsed_seconds >= LOG_PROGRESS_INTERVAL_SECONDS
        if not is_due:
            return
        self._last_reported_step = step
        self._last_report_time = now
        self._has_progress_line = is_terminal
        text = _format_progress(done, total, step)
        if time_left:
            text += f", about {time_left} left"
        self.stderr.write(CLEAR_LINE + text if is_terminal else f"{text}\n", style_func=str, ending="")
        self.stderr.flush()

    def _clear_progress_line(self) -> None:
        if self._has_progress_line:
            self.stderr.write(CLEAR_LINE, style_func=str, ending="")
            self._has_progress_line = False


def _format_progress(done: int, total: int, step: str) -> str:
    if total == FRACTION_TOTAL:
        return f"{done / total:.0%}, {step}"
    return describe_step(done, total, step)
