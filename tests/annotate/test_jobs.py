"""The job queue's state transitions, with jobs run in the test's own process."""

import pytest

from annotate import jobs
from annotate.jobs import executor, queue
from annotate.jobs.registry import Pause, SubtaskPlan, TaskResult, bind_task, register_task
from annotate.models import Job
from corpora.exceptions import UserError

FAILING_LIMIT = 13


@register_task("test-count")
def run_counter(progress, limit):
    for number in range(limit):
        progress(number, limit, "Counting")
    if limit == FAILING_LIMIT:
        raise UserError("Not thirteen.")
    return TaskResult(f"Counted to {limit}.", "/counted/")


@register_task("test-count-in-subtasks")
def plan_counters(progress, limits):
    return SubtaskPlan([bind_task(run_counter, limit=limit) for limit in limits], TaskResult("Counted all."))


@register_task("test-divide-by-zero")
def raise_zero_division(progress):
    return 1 / 0


@register_task("test-pause")
def pause_for_other_jobs(progress):
    return Pause() if Job.objects.queued().exists() else TaskResult("Resumed.")


def start_counter(user, limit, corpus=None):
    return jobs.start_job(user=user, title="Count", call=bind_task(run_counter, limit=limit), corpus=corpus)


def start_subtask_counters(user, limits):
    return jobs.start_job(user=user, title="Count", call=bind_task(plan_counters, limits=limits))


@pytest.fixture
def queued_job(settings, owner):
    settings.JOBS_EAGER = False
    return start_counter(owner, limit=3)


def reload_state(job):
    job.refresh_from_db()
    return job.state


def test_a_job_page_shows_the_result_and_its_link(client, owner):
    job = start_counter(owner, limit=3)
    client.force_login(owner)
    page = client.get(job.get_absolute_url()).text
    assert "Counted to 3." in page
    assert 'href="/counted/"' in page
    assert "Count" in client.get("/jobs/", headers={"HX-Request": "true"}).text


@pytest.mark.parametrize(
    ("args", "kwargs", "expected_message"),
    [
        ((), {}, "missing a required argument: 'limit'"),
        ((), {"limit": 1, "step": 2}, "unexpected keyword argument 'step'"),
        ((), {"limit": {1}}, "not JSON serializable"),
        ((1,), {}, "keyword arguments only"),
    ],
)
def test_arguments_that_do_not_fit_the_task_are_rejected_before_queueing(args, kwargs, expected_message):
    with pytest.raises(TypeError, match=expected_message):
        bind_task(run_counter, *args, **kwargs)


def test_a_user_error_becomes_the_result_of_the_failed_job(owner):
    job = start_counter(owner, FAILING_LIMIT)
    assert (job.state, job.result) == ("failed", "Not thirteen.")


def test_a_job_is_done_when_all_its_subtasks_are(owner):
    job = start_subtask_counters(owner, [1, 2, 3])
    assert (job.state, job.result, job.done, job.total) == ("done", "Counted all.", 3, 3)
    assert list(Job.objects.visible_to(owner)) == [job]


def test_a_failed_subtask_cancels_the_others_and_fails_its_parent(owner):
    job = start_subtask_counters(owner, [1, FAILING_LIMIT, 3])
    assert (job.state, job.result) == ("failed", "Not thirteen.")
    assert [subtask.state for subtask in job.subtasks.order_by("pk")] == ["done", "failed", "cancelled"]


def test_starting_an_identical_job_returns_the_active_one(queued_job, owner):
    assert start_counter(owner, limit=3) == queued_job
    assert start_counter(owner, limit=4) != queued_job


def test_a_cancelled_job_runs_only_if_it_is_retried(client, queued_job, owner):
    client.force_login(owner)
    client.post(f"/jobs/{queued_job.pk}/cancel/")
    executor.run_job(queued_job.pk)
    assert reload_state(queued_job) == "cancelled"
    client.post(f"/jobs/{queued_job.pk}/retry/")
    executor.run_job(queued_job.pk)
    assert reload_state(queued_job) == "done"


def test_a_job_is_claimed_once(queued_job):
    assert queue.claim_job(queued_job.pk, "first-runner") == queued_job
    assert queue.claim_job(queued_job.pk, "second-runner") is None


def test_a_job_is_requeued_after_one_crash_and_fails_after_two(queued_job):
    for expected_state in ("queued", "failed"):
        queue.claim_job(queued_job.pk, "crashed-runner")
        queue.recover_crashed_jobs(Job.objects.all())
        assert reload_state(queued_job) == expected_state
    assert "stopped twice" in queued_job.result


def test_a_runner_cannot_finish_a_job_that_was_requeued(queued_job):
    stale_job = queue.claim_job(queued_job.pk, "suspended-runner")
    queue.recover_crashed_jobs(Job.objects.all())
    queue.finish_job(stale_job, "done", TaskResult("Too late."))
    assert reload_state(queued_job) == "queued"


def test_an_unexpected_error_is_named_without_its_traceback(settings, owner):
    settings.JOBS_EAGER = False
    job = jobs.start_job(user=owner, title="Divide", call=bind_task(raise_zero_division))
    executor.run_job(job.pk)
    assert reload_state(job) == "failed"
    assert "ZeroDivisionError" in job.result
    assert "Traceback" not in job.result


def test_a_top_level_job_precedes_the_subtasks_of_an_older_one(settings, owner):
    settings.JOBS_EAGER = False
    executor.run_job(start_subtask_counters(owner, [1, 2]).pk)
    assert Job.objects.get_next_id(accepts_subtasks=False) is None
    newer_job = start_counter(owner, limit=1)
    assert Job.objects.get_next_id(accepts_subtasks=True) == newer_job.pk


def test_through_redis_a_paused_job_resumes_after_the_subtasks_of_a_newer_one(transactional_db, settings, redis_url):
    redis = pytest.importorskip("annotate.jobs.redis", reason="needs the redis extra")
    settings.JOBS_EAGER = False
    settings.REDIS_URL = redis_url
    paused_job = jobs.start_job(user=None, title="Pause", call=bind_task(pause_for_other_jobs))
    other_job = start_subtask_counters(None, [1, 2])
    redis.consume_jobs(accepts_subtasks=True, idle_timeout_seconds=1)
    assert [reload_state(paused_job), reload_state(other_job)] == ["done", "done"]
    assert paused_job.finished_at > other_job.finished_at


def test_a_manager_can_cancel_a_members_job_but_not_retry_it(client, corpus, owner, teammate):
    job = start_counter(teammate, FAILING_LIMIT, corpus)
    client.force_login(owner)
    assert client.post(f"/jobs/{job.pk}/cancel/").status_code == 302
    assert client.post(f"/jobs/{job.pk}/retry/").status_code == 403


def test_the_health_check_fails_when_a_job_stays_queued(client, queued_job):
    assert client.get("/health/").json() == {"database": "ok", "jobs": "ok"}
    Job.objects.update(created_at=queued_job.created_at.replace(year=2020))
    assert client.get("/health/").status_code == 503
