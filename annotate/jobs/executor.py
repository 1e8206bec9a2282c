"""Running one job: calling its task, storing its progress, and storing its result or its error."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from annotate.eta import EtaEstimator
from annotate.jobs import queue
from annotate.jobs.registry import Pause, SubtaskPlan, TaskOutcome, TaskResult, load_task
from annotate.models.job import Job, JobState
from corpora import disk
from corpora.exceptions import UserError

logger = logging.getLogger(__name__)

PROGRESS_INTERVAL_SECONDS = 0.5
DISK_FULL_RETRY_SECONDS = 2
# Leaves room for the process id in `Job.runner`.
MAX_HOSTNAME_LENGTH = 80
MAX_ERROR_LENGTH = 500


class JobCancelledError(BaseException):
    """Raised inside a task by its `progress`. Like `KeyboardInterrupt`, it is not caught by `except Exception`."""


def format_runner_name(pid: int | None) -> str:
    """Return the value of `Job.runner` for the process `pid` of this machine."""
    return f"{socket.gethostname()[:MAX_HOSTNAME_LENGTH]}:{pid}"


@lru_cache(maxsize=1)
def _get_parent_estimator(parent_id: int) -> EtaEstimator:
    """Return the estimator that this runner keeps from one subtask of a job to the next."""
    return EtaEstimator()


class ProgressReporter:
    """The `progress` argument of a task. A thread does the writes, so calls are cheap and safe in a transaction."""

    def __init__(self, job: Job) -> None:
        self.claimed_job = queue.filter_claimed_job(job)
        # Replaced and never mutated, so that the writer thread needs no lock.
        self.progress_fields: dict[str, object] = {}
        # A subtask reports the progress of its parent.
        self.reported_job = Job.objects.running().filter(pk=job.parent_id) if job.parent_id else self.claimed_job
        self.eta_estimator = _get_parent_estimator(job.parent_id) if job.parent_id else EtaEstimator()
        self.is_cancelled = job.is_cancelling

    def __call__(self, done: int, total: int, step: str) -> None:
        if self.is_cancelled:
            raise JobCancelledError
        time_left = self.eta_estimator.estimate_time_left(done, total)
        estimated_end = None if time_left is None else timezone.now() + time_left
        self.progress_fields = {"step": str(step), "done": done, "total": total, "step_ends_at": estimated_end}

    @contextmanager
    def run_writer_thread(self) -> Iterator[None]:
        """For the duration of the block, periodically store the latest progress and check for cancellation."""
        stop_event = threading.Event()
        if not settings.JOBS_EAGER:
            threading.Thread(target=self._write_progress, args=[stop_event], daemon=True).start()
        try:
            yield
        finally:
            stop_event.set()

    def _write_progress(self, stop_event: threading.Event) -> None:
        written_fields = None
        while not stop_event.wait(PROGRESS_INTERVAL_SECONDS):
            # A busy database only delays the progress bar.
            with suppress(Error):
                self.is_cancelled = not self.claimed_job.filter(is_cancelling=False).exists()
                if self.progress_fields and self.progress_fields is not written_fields:
                    written_fields = self.progress_fields
                    self.reported_job.update(**written_fields)
        connection.close()


def run_job(job_id: int) -> None:
    """Claim and run a queued job. Do nothing if another runner claims it first."""
    job = _retry_while_disk_full(queue.claim_job, job_id, format_runner_name(os.getpid()))
    if job is None:
        return
    with translation.override(job.language):
        try:
            result = _call_task(job)
            if isinstance(result, SubtaskPlan):
                # The last subtask to end finishes the job.
                queue.create_subtasks(job, result)
                return
            if isinstance(result, Pause):
                _retry_while_disk_full(queue.pause_job, job)
                return
            state = JobState.DONE
        except JobCancelledError:
            state = JobState.CANCELLED
            result = TaskResult()
        except Exception as error:
            state = JobState.FAILED
            result = TaskResult(_handle_task_error(job, error))
        _retry_while_disk_full(queue.finish_job, job, state, result)


def _call_task(job: Job) -> TaskOutcome:
    reporter = ProgressReporter(job)
    with reporter.run_writer_thread():
        return load_task(job.task)(reporter, **job.arguments)


def _handle_task_error(job: Job, error: Exception) -> str:
    """Return the message for a `job` that raised `error`, and log the errors that an admin must see."""
    if disk.is_disk_full_error(error):
        logger.error("Job %s failed because the disk is full: %s", job.pk, error)
        return disk.get_disk_full_message()
    if isinstance(error, UserError):
        return str(error)
    if settings.JOBS_EAGER:
        raise error
    logger.error("Job %s failed", job.pk, exc_info=error)
    message = _("Orpail met an unexpected error (%(error)s). The worker's log has the details.")
    return message % {"error": f"{type(error).__name__}: {error}"[:MAX_ERROR_LENGTH]}


def _retry_while_disk_full[**P, Result](change_state: Callable[P, Result], *args: P.args, **kwargs: P.kwargs) -> Result:
    """Call `change_state` until the disk has space for it. If the runner exited, the job would count as crashed."""
    while True:
        try:
            return change_state(*args, **kwargs)
        except Error as error:
            if settings.JOBS_EAGER or not disk.is_disk_full_error(error):
                raise
        time.sleep(DISK_FULL_RETRY_SECONDS)
