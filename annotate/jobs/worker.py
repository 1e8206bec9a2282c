"""Supervising two runner subprocesses: updating `Job.heartbeat` while they run, and recovering jobs if they crash.

A runner is spawned when a job is queued, and exits after an idle timeout, which frees its memory. The worker writes the
heartbeat, because a runner can spend minutes in compiled code that holds the GIL.
"""

import logging
import math
import multiprocessing
import threading
import time
from contextlib import closing
from datetime import timedelta
from multiprocessing.process import BaseProcess

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection
from django.utils import timezone

from annotate import data_directory
from annotate.jobs import process, queue
from annotate.jobs.executor import format_runner_name
from annotate.models.job import Job, JobQuerySet
from corpora.imports import staging

logger = logging.getLogger(__name__)

HEARTBEAT_INTERVAL_SECONDS = settings.JOB_TIMEOUT / 10
RESTART_BACKOFF_SECONDS = 3 * HEARTBEAT_INTERVAL_SECONDS
DISPATCH_INTERVAL_SECONDS = 60
CLEANUP_INTERVAL_SECONDS = 60
# A runner is killed if its job is still running this many heartbeats after a cancellation.
MAX_HEARTBEATS_AFTER_CANCEL = 5


class RunnerSlot:
    """One runner subprocess. Only one slot has `accepts_subtasks=True`, so subtasks cannot starve other jobs."""

    def __init__(self, accepts_subtasks: bool) -> None:
        self.accepts_subtasks = accepts_subtasks
        self.process: BaseProcess | None = None
        self.backoff_deadline = 0.0
        self.heartbeats_since_cancel = 0

    def filter_running_jobs(self) -> JobQuerySet:
        pid = self.process.pid if self.process else None
        return Job.objects.running().filter(runner=format_runner_name(pid))

    def supervise_process(self, *, can_spawn: bool) -> None:
        """Recover the job of a runner that has exited. With `can_spawn`, fill an empty slot if a job is queued."""
        if self.process and not self.process.is_alive():
            queue.recover_crashed_jobs(self.filter_running_jobs())
            if self.process.exitcode == 1:
                # The error was outside any task, such as Redis being down, so the next runner may fail too.
                self.backoff_deadline = time.monotonic() + RESTART_BACKOFF_SECONDS
            self.process = None
        is_available = self.process is None and can_spawn and time.monotonic() > self.backoff_deadline
        if is_available and Job.objects.get_next_id(self.accepts_subtasks):
            context = multiprocessing.get_context("spawn")
            self.process = context.Process(target=process.main, args=[self.accepts_subtasks])
            self.process.start()

    def update_heartbeat(self) -> None:
        """Update the heartbeat of the running job. Kill the runner if the job has ignored a cancellation."""
        job = self.filter_running_jobs().first() if self.process else None
        if job:
            self.filter_running_jobs().update(heartbeat=timezone.now())
        if job and job.is_cancelling:
            self.heartbeats_since_cancel += 1
        else:
            self.heartbeats_since_cancel = 0
        if self.process and self.heartbeats_since_cancel > MAX_HEARTBEATS_AFTER_CANCEL:
            self.process.kill()

    def stop_process(self) -> None:
        """Kill the runner, and queue its job again."""
        if self.process:
            self.process.kill()
            self.process.join()
            queue.requeue_jobs(self.filter_running_jobs())


def _run_periodic_cleanup(stop_event: threading.Event) -> None:
    """Delete orphaned imports and expired sessions. It repeats, as an import on a full disk may fail to clean up."""
    while True:
        try:
            with closing(connection):
                staging.delete_orphaned_imports()
                SessionStore.clear_expired()
        except (Error, OSError) as error:
            logger.warning("Deleting unpublished rows failed, and will be retried: %s", error)
        if stop_event.wait(CLEANUP_INTERVAL_SECONDS):
            return


class Worker:
    """The supervision loop of `orpail worker` and `orpail serve`. Setting `stop_event` ends it."""

    def __init__(self) -> None:
        self.slots = (RunnerSlot(accepts_subtasks=True), RunnerSlot(accepts_subtasks=False))
        self.stop_event = threading.Event()
        self.last_heartbeat_time = -math.inf
        self.last_dispatch_time = -math.inf

    def run_loop(self) -> None:
        with data_directory.lock_as_worker(settings.HOME):
            self._run_until_stopped()

    def _run_until_stopped(self) -> None:
        # Deleting a large import is slow, and must not delay the heartbeats.
        threading.Thread(target=_run_periodic_cleanup, args=[self.stop_event], daemon=True).start()
        try:
            while not self.stop_event.wait(process.POLL_INTERVAL_SECONDS):
                try:
                    self._supervise_runners()
                except (Error, OSError) as error:
                    logger.warning("Supervising the runners failed, and will be retried: %s", error)
                    connection.close()
                    self.stop_event.wait(HEARTBEAT_INTERVAL_SECONDS)
        finally:
            for slot in self.slots:
                slot.stop_process()

    def _supervise_runners(self) -> None:
        first_slot, second_slot = self.slots
        first_slot.supervise_process(can_spawn=True)
        is_first_slot_busy = first_slot.process is not None and first_slot.filter_running_jobs().exists()
        second_slot.supervise_process(can_spawn=is_first_slot_busy)
        now = time.monotonic()
        if now - self.last_heartbeat_time > HEARTBEAT_INTERVAL_SECONDS:
            self.last_heartbeat_time = now
            for slot in self.slots:
                slot.update_heartbeat()
            # These are the jobs of other workers that have crashed.
            heartbeat_cutoff = timezone.now() - timedelta(seconds=settings.JOB_TIMEOUT)
            queue.recover_crashed_jobs(Job.objects.filter(heartbeat__lt=heartbeat_cutoff))
        if now - self.last_dispatch_time > DISPATCH_INTERVAL_SECONDS:
            # Redis may have been flushed, or unreachable when a job was queued.
            self.last_dispatch_time = now
            queue.dispatch_jobs(Job.objects.all())
