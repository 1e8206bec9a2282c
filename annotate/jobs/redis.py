"""Dispatching jobs to runners through RQ. Redis holds only job ids: the `Job` table is the source of truth."""

import logging
import os

from django.conf import settings
from django.db import Error, close_old_connections
from redis import Redis, RedisError
from rq import Queue, SimpleWorker
from rq.serializers import JSONSerializer

from annotate.jobs.executor import run_job
from annotate.models.job import JobQuerySet

logger = logging.getLogger(__name__)

# Redis keeps these names across an upgrade.
MAIN_QUEUE_NAME = "orpail"
SUBTASK_QUEUE_NAME = "orpail-parts"
CONNECT_TIMEOUT_SECONDS = 5
NO_TIMEOUT = -1


def _open_queues() -> tuple[Queue, Queue]:
    """Return the queue of top-level jobs and the queue of subtasks."""
    connection = Redis.from_url(settings.REDIS_URL, socket_connect_timeout=CONNECT_TIMEOUT_SECONDS)

    def open_queue(name: str) -> Queue:
        # By default RQ would use pickle, and stop a job after three minutes.
        return Queue(name, connection, default_timeout=NO_TIMEOUT, serializer=JSONSerializer)

    return open_queue(MAIN_QUEUE_NAME), open_queue(SUBTASK_QUEUE_NAME)


def enqueue_jobs(jobs: JobQuerySet) -> None:
    """Add the queued `jobs` that are not in Redis yet. A job that a race adds twice is still claimed only once."""
    main_queue, subtask_queue = _open_queues()
    try:
        enqueued_ids = {*main_queue.job_ids, *subtask_queue.job_ids}
        for job_id, parent_id, started_at in jobs.queued().order_by("pk").values_list("pk", "parent", "started_at"):
            # A paused job is queued while RQ still runs its previous entry, so it needs another id.
            rq_job_id = f"job-{job_id}-{started_at:%H%M%S%f}" if started_at else f"job-{job_id}"
            if rq_job_id not in enqueued_ids:
                rq_queue = subtask_queue if parent_id or started_at else main_queue
                rq_queue.enqueue(perform, job_id, job_id=rq_job_id)
    except RedisError as error:
        logger.warning("Redis is unreachable, so jobs stay queued: %s", error)


def perform(job_id: int) -> None:
    """Run a job for RQ. Entries in Redis hold this function's dotted path, so do not rename or move it."""
    close_old_connections()
    try:
        run_job(job_id)
    except Error:
        # RQ would continue, and leave the job in the running state. Exiting makes the worker recover it.
        logger.exception("The final state of job %s could not be stored", job_id)
        os._exit(1)


def consume_jobs(accepts_subtasks: bool, idle_timeout_seconds: int) -> None:
    """Run jobs from Redis until there has been none for `idle_timeout_seconds`."""
    main_queue, subtask_queue = _open_queues()
    rq_queues = [main_queue, subtask_queue] if accepts_subtasks else [main_queue]
    rq_worker = SimpleWorker(rq_queues, connection=main_queue.connection, serializer=JSONSerializer)
    rq_worker.work(max_idle_time=idle_timeout_seconds, logging_level="WARNING")
