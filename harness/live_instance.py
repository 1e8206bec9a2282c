"""Run Orpail as its users do: real processes with their own data directory, reached over loopback."""

import os
import re
import subprocess
import sys
from pathlib import Path

import requests

from harness.servers import wait_until

REPOSITORY_ROOT = Path(__file__).resolve().parents[1]
# The password of every user that a test or a benchmark creates.
PASSWORD = "pan for gold 1849"
REQUEST_TIMEOUT_SECONDS = 120
COMMAND_TIMEOUT_SECONDS = 900


class HttpClient(requests.Session):
    """An HTTP session that resolves paths against the base URL `site` and sends the CSRF token."""

    def __init__(self, site):
        super().__init__()
        self.site = site
        # Ignore the environment's proxies.
        self.trust_env = False

    def request(self, method, url, headers=None, **options):
        headers = {"X-CSRFToken": self.cookies.get("csrftoken", ""), **(headers or {})}
        absolute_url = self.site + url.removeprefix(self.site)
        return super().request(method, absolute_url, headers=headers, timeout=REQUEST_TIMEOUT_SECONDS, **options)

    def submit_form(self, url, **fields):
        """Load the page at `url`, post `fields` to it, and assert that the response is a redirect."""
        response = self.post(self.get(url).url, data=fields, allow_redirects=False)
        assert response.is_redirect, response.text
        return response

    def sign_up(self, link, name):
        """Create the user `name` through a setup or invitation `link`. Return this client, now signed in."""
        self.submit_form(link, username=name, password1=PASSWORD, password2=PASSWORD)
        assert "sessionid" in self.cookies
        return self

    def get_job(self, pk):
        return self.get(f"/api/jobs/{pk}/").json()

    def wait_for_job(self, response, timeout=COMMAND_TIMEOUT_SECONDS):
        """Poll the job that the API's 202 `response` describes, and return its JSON once it has finished."""
        assert response.status_code == 202, response.text
        job_id = response.json()["id"]

        def get_finished_job():
            job = self.get_job(job_id)
            return job if job["finished_at"] else None

        return wait_until(get_finished_job, timeout, poll_interval=0.3)


class LiveInstance:
    """An Orpail installation whose data directory is `home`. As a context manager, it kills its processes on exit.

    `program` is the command line that runs Orpail, and `variables` are added to its environment. The caller's own
    Orpail, Django and database settings are not inherited.
    """

    def __init__(self, home, program=(sys.executable, REPOSITORY_ROOT / "manage.py"), **variables):
        self.home = Path(home)
        self.program = program
        self.processes = []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("ORPAIL_", "DJANGO_"))}
        inherited.pop("DATABASE_URL", None)
        self.environment = inherited | {"ORPAIL_HOME": str(home)} | variables
        self.home.parent.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *exception_info):
        for process in self.processes:
            process.kill()
            process.communicate()

    def start_command(self, *arguments, **streams):
        """Start a command in the background and return its process. `streams` are passed to `subprocess.Popen`."""
        command = [*self.program, *map(str, arguments)]
        process = subprocess.Popen(command, env=self.environment, cwd=self.home.parent, text=True, **streams)
        self.processes.append(process)
        return process

    def try_command(self, *arguments):
        """Run a command, and return its exit status, standard output and standard error."""
        process = self.start_command(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate(timeout=COMMAND_TIMEOUT_SECONDS)
        self.processes.remove(process)
        return process.returncode, stdout, stderr

    def run_command(self, *arguments):
        """Run a command that must succeed, and return its standard output."""
        status, stdout, stderr = self.try_command(*arguments)
        assert status == 0, stderr
        return stdout

    def run_python(self, code):
        """Run `code` in this installation's Django shell, and return what it prints."""
        return self.run_command("shell", "--verbosity", 0, "--command", code).strip()

    def start_server(self, port=0):
        """Start `serve` and return its process. Sets `url`, and `setup_link`, which is empty once an admin exists."""
        log_path = self.home.with_suffix(".log")
        with log_path.open("w") as file:
            process = self.start_command("serve", "--port", port, "--no-browser", stdout=file, stderr=file)
        wait_until(lambda: "Ctrl+C" in log_path.read_text() or process.poll() is not None)
        log = log_path.read_text()
        assert process.poll() is None, log
        self.url = re.findall(r"http://127\.0\.0\.1:\d+", log)[0]
        self.setup_link = "".join(re.findall(r"/setup/\S+", log))
        return process

    def create_admin(self):
        """Create the first user, "admin", and return an `HttpClient` that is signed in as that user."""
        return HttpClient(self.url).sign_up(self.setup_link, "admin")
