"""The runner: a subprocess of a worker that runs jobs one at a time. It is imported before Django is set up."""

import multiprocessing
import os
import signal
import threading
import time

from django.conf import settings
from django.db import close_old_connections

from annotate.cli import set_up_process
lazy from annotate.jobs import redis
lazy from annotate.jobs.executor import run_job
lazy from annotate.models import Job

POLL_INTERVAL_SECONDS = 0.2
# Until an idle runner exits, it keeps the models that it has loaded, for the next retraining.
IDLE_TIMEOUT_SECONDS = 600
# Jobs get a lower CPU priority than the web server.
NICENESS = 10


def main(accepts_subtasks: bool) -> None:
    """Run queued jobs until there has been none for `IDLE_TIMEOUT_SECONDS`, or the worker exits."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Ctrl+C signals every process of the terminal. The worker handles it, and stops this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    set_up_process()
    if settings.REDIS_URL:
        redis.consume_jobs(accepts_subtasks, IDLE_TIMEOUT_SECONDS)
    else:
        _poll_jobs(accepts_subtasks)


def _poll_jobs(accepts_subtasks: bool) -> None:
    last_job_time = time.monotonic()
    while time.monotonic() - last_job_time < IDLE_TIMEOUT_SECONDS:
        close_old_connections()
        if job_id := Job.objects.get_next_id(accepts_subtasks):
            run_job(job_id)
            last_job_time = time.monotonic()
        else:
            time.sleep(POLL_INTERVAL_SECONDS)


def _exit_with_parent() -> None:
    if parent_process := multiprocessing.parent_process():
        parent_process.join()
        os._exit(1)
