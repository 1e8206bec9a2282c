"""The state transitions of a job. Each is a conditional UPDATE, so only one of several processes can make it."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from annotate.jobs.registry import SubtaskPlan, TaskCall, TaskResult
from annotate.models.job import RETRYABLE_STATES, Job, JobQuerySet, JobState
from corpora.models import Corpus
lazy from annotate.jobs import executor, redis

# The field values that put a job back in the queue.
RESET_FIELDS = {
    "state": JobState.QUEUED,
    "runner": "",
    "heartbeat": None,
    "started_at": None,
    "step": "",
    "step_ends_at": None,
    "done": 0,
    "total": 0,
}


def start_job(*, user: User | None, title: str, call: TaskCall, corpus: Corpus | None = None) -> Job:
    """Queue a job that runs `call`, which comes from `bind_task`. The managers of `corpus` can see the job too.

    If an identical job is already active, return that one, so that a double click starts only one.
    """
    identity = {"user": user, "corpus": corpus, "task": call.task_name, "arguments": call.arguments}
    if job := Job.objects.active().filter(**identity, is_cancelling=False).first():
        return job
    language = translation.get_language() or settings.LANGUAGE_CODE
    job = Job.objects.create(**identity, title=str(title), language=language)
    dispatch_jobs(Job.objects.filter(pk=job.pk))
    job.refresh_from_db()
    return job


def dispatch_jobs(jobs: JobQuerySet) -> None:
    """Notify the runners of the queued `jobs`. Without Redis there is nothing to do, since they poll the table."""
    if settings.JOBS_EAGER:
        for job in jobs.queued().order_by("pk"):
            executor.run_job(job.pk)
    elif settings.REDIS_URL:
        transaction.on_commit(lambda: redis.enqueue_jobs(jobs))


def claim_job(job_id: int, runner_name: str) -> Job | None:
    """Mark a queued job as running on `runner_name`, and return it. Return None if it is no longer queued."""
    now = timezone.now()
    queued_job = Job.objects.queued().filter(pk=job_id)
    if queued_job.update(state=JobState.RUNNING, runner=runner_name, heartbeat=now, started_at=now):
        return Job.objects.get(pk=job_id)
    return None


def filter_claimed_job(job: Job) -> JobQuerySet:
    """Select the row of `job`, unless it has finished or been requeued since `job` was loaded."""
    return Job.objects.running().filter(pk=job.pk, runner=job.runner, started_at=job.started_at)


@transaction.atomic
def finish_job(job: Job, state: JobState, result: TaskResult) -> None:
    """Store the final `state` and `result` of a claimed `job`. A subtask that fails cancels its siblings."""
    parent = None
    if job.parent_id:
        # The lock serializes the subtasks, so that exactly one of them sees that it is the last.
        parent = Job.objects.select_for_update().filter(pk=job.parent_id).first()
    updated_count = filter_claimed_job(job).update(
        state=state, result=str(result.message), result_url=result.url, finished_at=timezone.now()
    )
    if updated_count and parent:
        if state != JobState.DONE:
            _request_cancellation(parent.subtasks.all())
        _update_parent_state(parent)


def pause_job(job: Job) -> None:
    """Queue the claimed `job` again with its progress. It keeps `started_at`, and so runs after the other jobs."""
    filter_claimed_job(job).update(state=JobState.QUEUED, runner="", heartbeat=None)
    dispatch_jobs(Job.objects.filter(pk=job.pk))


def create_subtasks(job: Job, plan: SubtaskPlan) -> None:
    """Queue a subtask of the claimed `job` for each call in `plan`. `job` keeps running, with no runner."""
    with transaction.atomic():
        updated_count = filter_claimed_job(job).update(
            runner="", heartbeat=None, step="", result=str(plan.result.message), result_url=plan.result.url
        )
        if not updated_count:
            return
        Job.objects.bulk_create(_build_subtask(job, call) for call in plan.calls)
        if Job.objects.get(pk=job.pk).is_cancelling:
            _request_cancellation(job.subtasks.all())
        _update_parent_state(job)
    dispatch_jobs(job.subtasks.all())


def _build_subtask(parent: Job, call: TaskCall) -> Job:
    return Job(
        parent=parent,
        user_id=parent.user_id,
        corpus_id=parent.corpus_id,
        title=parent.title,
        language=parent.language,
        task=call.task_name,
        arguments=call.arguments,
    )


def _update_parent_state(parent: Job) -> None:
    """Derive the progress of `parent` from its subtasks, and its final state once none of them is active."""
    running_parent = Job.objects.running().filter(pk=parent.pk)
    now = timezone.now()
    done_count = parent.subtasks.filter(state=JobState.DONE).count()
    total_count = parent.subtasks.count()
    is_active = parent.subtasks.active().exists()
    # Subtasks that are too short to report progress leave the parent's to be counted here.
    counted_parent = running_parent.filter(step="") if is_active else running_parent
    counted_parent.update(done=done_count, total=total_count)
    if is_active:
        return
    if failed_subtask := parent.subtasks.filter(state=JobState.FAILED).first():
        running_parent.update(state=JobState.FAILED, result=failed_subtask.result, result_url="", finished_at=now)
    elif done_count < total_count:
        running_parent.update(state=JobState.CANCELLED, result="", result_url="", finished_at=now)
    else:
        running_parent.update(state=JobState.DONE, finished_at=now)


def _request_cancellation(jobs: JobQuerySet) -> None:
    jobs.queued().update(state=JobState.CANCELLED, finished_at=timezone.now())
    jobs.running().update(is_cancelling=True)


@transaction.atomic
def cancel_job(job: Job) -> None:
    """Cancel `job` and its subtasks. One that is running stops when it next reports progress."""
    _request_cancellation(Job.objects.filter(pk=job.pk))
    if job.subtasks.exists():
        _request_cancellation(job.subtasks.all())
        _update_parent_state(job)


def retry_job(job: Job) -> None:
    """Queue a failed or cancelled `job` again, and delete its subtasks."""
    selected_job = Job.objects.filter(pk=job.pk)
    with transaction.atomic():
        updated_count = selected_job.filter(state__in=RETRYABLE_STATES).update(
            **RESET_FIELDS, crash_count=0, is_cancelling=False, result="", finished_at=None
        )
        if updated_count:
            job.subtasks.all().delete()
    dispatch_jobs(selected_job)


def requeue_jobs(jobs: JobQuerySet) -> None:
    """Queue the running `jobs` again after a normal shutdown of their runner, without counting a crash."""
    jobs.running().update(**RESET_FIELDS)


def recover_crashed_jobs(jobs: JobQuerySet) -> None:
    """Queue the running `jobs` again after their runner crashed. A second crash fails a job, which may be its cause."""
    for job in jobs.running():
        restartable_job = filter_claimed_job(job).filter(crash_count=0, is_cancelling=False)
        restartable_job.update(**RESET_FIELDS, crash_count=F("crash_count") + 1)
        # `finish_job` has no effect on a job that has just been requeued.
        if job.is_cancelling:
            finish_job(job, JobState.CANCELLED, TaskResult())
        else:
            finish_job(job, JobState.FAILED, TaskResult(_get_crash_message(job.language)))
        dispatch_jobs(Job.objects.filter(pk=job.pk))


def _get_crash_message(language: str) -> str:
    with translation.override(language):
        return _("The worker was stopped twice during this job. The machine may have too little memory for it.")
