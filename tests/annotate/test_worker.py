"""The web server, its worker and the runners, as real processes."""

import os
import signal
import subprocess

import pytest

from harness.live_instance import LiveInstance
from harness.servers import is_listening, wait_until

START_JOB = """
from annotate import jobs
from annotate.jobs.registry import bind_task
from tests.support.blocking_task import block_until_released
call = bind_task(block_until_released, signal_directory={signal_directory!r}, reports_progress={reports_progress})
print(jobs.start_job(user=None, title="Wait", call=call).pk)
"""


@pytest.fixture
def site(tmp_path):
    environment = {"ORPAIL_JOB_TIMEOUT": "4", "DJANGO_SETTINGS_MODULE": "tests.support.worker_settings"}
    with LiveInstance(tmp_path / "home", **environment) as site:
        site.server = site.start_server()
        site.admin_client = site.create_admin()
        yield site


def start_blocking_job(site, signal_directory, reports_progress=True):
    """Start a job, wait until it runs, and return its id and its runner's process id."""
    signal_directory.mkdir()
    code = START_JOB.format(signal_directory=str(signal_directory), reports_progress=reports_progress)
    job_id = site.run_python(code)
    signal_path = wait_until(lambda: next(signal_directory.glob("started-*"), None))
    return job_id, int(signal_path.name.removeprefix("started-"))


def release_job(signal_directory):
    (signal_directory / "release").touch()


def wait_for_job_fields(site, job_id, **expected_fields):
    return wait_until(lambda: expected_fields.items() <= site.admin_client.get_job(job_id).items())


def is_process_alive(pid):
    """Return whether `pid` is running. A zombie, which has exited and is not reaped yet, does not count."""
    state = subprocess.run(["ps", "-o", "state=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state not in ("", "Z")


def test_a_long_job_reports_progress_does_not_block_another_and_can_be_cancelled(site, tmp_path):
    long_job_id, _pid = start_blocking_job(site, tmp_path / "long")
    short_job_id, _pid = start_blocking_job(site, tmp_path / "short")
    release_job(tmp_path / "short")
    assert wait_for_job_fields(site, short_job_id, state="done", report="Released.")
    assert wait_for_job_fields(site, long_job_id, state="running", step="Waiting", done=1, total=2)
    site.admin_client.post(f"/jobs/{long_job_id}/cancel/")
    assert wait_for_job_fields(site, long_job_id, state="cancelled")


def test_a_job_that_reports_no_progress_can_still_be_cancelled(site, tmp_path):
    job_id, runner_pid = start_blocking_job(site, tmp_path / "job", reports_progress=False)
    site.admin_client.post(f"/jobs/{job_id}/cancel/")
    assert wait_for_job_fields(site, job_id, state="cancelled")
    assert not is_process_alive(runner_pid)


def test_the_job_of_a_killed_runner_is_restarted(site, tmp_path):
    job_id, runner_pid = start_blocking_job(site, tmp_path / "job")
    os.kill(runner_pid, signal.SIGKILL)
    release_job(tmp_path / "job")
    assert wait_for_job_fields(site, job_id, state="done")


@pytest.mark.parametrize(("signal_number", "exit_status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 0)])
def test_runners_exit_with_the_server_and_a_restart_resumes_their_jobs(site, tmp_path, signal_number, exit_status):
    job_id, runner_pid = start_blocking_job(site, tmp_path / "job")
    port = int(site.url.rpartition(":")[2])
    site.server.send_signal(signal_number)
    assert site.server.wait() == exit_status
    wait_until(lambda: not is_process_alive(runner_pid) and not is_listening(port))
    release_job(tmp_path / "job")
    site.start_server(port)
    assert site.setup_link == ""
    assert wait_for_job_fields(site, job_id, state="done")
