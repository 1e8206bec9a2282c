"""The steps of the comparison, for Label Studio, which runs in its own virtual environment and only on loopback."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys

import requests

from benchmarks.datasets import iter_semcor_sentences
from corpora.core.tagsets import UPOS
from harness.live_instance import PASSWORD
from harness.servers import find_free_port, is_listening, wait_until

REQUIREMENT = "label-studio==1.23.2"
USERNAME = "admin@example.org"
# Label Studio prefers a variable with this prefix to the same one without it.
OFFLINE_SETTINGS = {
    "LABEL_STUDIO_COLLECT_ANALYTICS": "false",
    "LABEL_STUDIO_SENTRY_DSN": "",
    "LABEL_STUDIO_FRONTEND_SENTRY_DSN": "",
    "LABEL_STUDIO_LATEST_VERSION_CHECK": "false",
    "LABEL_STUDIO_FEATURE_FLAGS_OFFLINE": "true",
}
# Label Studio reads a whole request into memory, so the import is split into several requests.
TASKS_PER_REQUEST = 2000
SUBMISSION_COUNT = 30
LABELS = "".join(f'<Label value="{tag}"/>' for tag in UPOS)
LABEL_CONFIG = f'<View><Labels name="pos" toName="text">{LABELS}</Labels><Text name="text" value="$text"/></View>'
TEXT_SELECTOR = ".lsf-htx-richtext"

# Like `review.TIME_PAINT_SCRIPT`. The editor is rebuilt for each task, so the whole page is observed.
TIME_PAINT_SCRIPT = """(selector) => {
    const text = () => document.querySelector(`${selector}:has(.htx-highlight)`)?.textContent;
    const before = text();
    window.painted = new Promise((resolve) => addEventListener("keydown", function watch({ key, timeStamp }) {
        if (key !== "Enter") return;
        removeEventListener("keydown", watch, true);
        new MutationObserver((changes, observer) => {
            if (!text() || text() === before) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        }).observe(document.body, { childList: true, subtree: true });
        setTimeout(() => resolve(null), 60000);
    }, true));
}"""


def install_label_studio(directory, python):
    """Install Label Studio in the virtual environment `directory` unless it is there, and return its command."""
    marker = directory / REQUIREMENT
    if not marker.exists():
        print(f"Installing {REQUIREMENT} in {directory}. This is done once.", file=sys.stderr)
        if not shutil.which(python) or subprocess.run([python, "-m", "venv", directory]).returncode:
            sys.exit(f"{python} does not run. Label Studio needs Python 3.10 to 3.13: name one with --python.")
        subprocess.run([directory / "bin" / "python", "-m", "pip", "install", "-qq", REQUIREMENT], check=True)
        marker.touch()
    return directory / "bin" / "label-studio"


def _build_task(sentence):
    """Return `sentence` as a Label Studio task, with its tags as a prediction."""
    regions = []
    start = 0
    for token in sentence.tokens:
        value = {"start": start, "end": start + len(token.form), "text": token.form, "labels": [token.upos or "X"]}
        regions.append({"from_name": "pos", "to_name": "text", "type": "labels", "value": value})
        start = value["end"] + 1
    return {"data": {"text": " ".join(sentence.forms)}, "predictions": [{"model_version": "file", "result": regions}]}


class LabelStudioDriver:
    """Runs the command `program` on the data directory `home`, and sends the requests that its own pages send.

    It has the same public methods as `OrpailDriver`.
    """

    def __init__(self, program, home):
        self.program = program
        self.home = home
        self.token = secrets.token_hex(20)
        self.server = None
        home.mkdir()
        # No setting turns off its tips, which it fetches from GitHub. So its proxy is a port that never listens.
        self.proxy_socket = socket.socket()
        self.proxy_socket.bind(("127.0.0.1", 0))

    def close(self):
        self.stop_server()
        self.proxy_socket.close()

    def stop_server(self):
        if self.server:
            self.server.kill()
            self.server.wait()

    def start_server(self):
        port = find_free_port()
        proxy = f"http://127.0.0.1:{self.proxy_socket.getsockname()[1]}"
        command = [self.program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
        command += ["--data-dir", self.home]
        if self.server is None:
            command += ["--username", USERNAME, "--password", PASSWORD, "--user-token", self.token]
            command += ["--enable-legacy-api-token"]
        environment = OFFLINE_SETTINGS | {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8"}
        environment |= {"http_proxy": proxy, "https_proxy": proxy}
        log = self.home / "log"
        with log.open("w") as file:
            self.server = subprocess.Popen(command, env=environment, cwd=self.home, stdout=file, stderr=file)
        wait_until(lambda: is_listening(port) or self.server.poll() is not None, timeout=900)
        assert self.server.poll() is None, log.read_text()
        self.url = f"http://127.0.0.1:{port}"
        self._send_request("GET", "/user/login/")

    def _send_request(self, method, path, **options):
        """Use a new connection for each request, since keep-alive delays this server's responses by 40 ms."""
        headers = {"Authorization": f"Token {self.token}", "Content-Type": "application/json"}
        with requests.Session() as session:
            session.trust_env = False
            response = session.request(method, self.url + path, headers=headers, timeout=3600, **options)
        assert response.ok, response.text[:2000]
        return response

    def prepare_import(self, semcor_path):
        tasks = [_build_task(sentence) for sentence in iter_semcor_sentences(semcor_path)]
        starts = range(0, len(tasks), TASKS_PER_REQUEST)
        self.uploads = [json.dumps(tasks[start : start + TASKS_PER_REQUEST]).encode() for start in starts]
        settings = {
            "title": "SemCor",
            "label_config": LABEL_CONFIG,
            "model_version": "file",
            "show_collab_predictions": True,
        }
        self.project_id = self._send_request("POST", "/api/projects/", json=settings).json()["id"]

    def import_corpus(self):
        responses = (
            self._send_request("POST", f"/api/projects/{self.project_id}/import", data=body) for body in self.uploads
        )
        return sum(response.json()["prediction_count"] for response in responses)

    def validate_next_sentence(self):
        task = self._send_request("GET", f"/api/projects/{self.project_id}/next/").json()
        self._send_request(
            "POST", f"/api/tasks/{task['id']}/annotations/", json={"result": task["predictions"][0]["result"]}
        )

    def search_word(self, word, page_size):
        item = {"filter": "filter:tasks:data.text", "operator": "contains", "type": "String", "value": word}
        query = json.dumps({"filters": {"conjunction": "and", "items": [item]}})
        response = self._send_request(
            "GET", "/api/tasks/", params={"project": self.project_id, "page_size": page_size, "query": query}
        )
        return len(response.json()["tasks"])

    def export_corpus(self):
        query = {"exportType": "JSON", "download_all_tasks": "true"}
        return self._send_request("GET", f"/api/projects/{self.project_id}/export", params=query).content

    @staticmethod
    def count_sentences(export):
        return export.count(b'"inner_id"')

    def time_submissions(self, page, pause_ms):
        page.set_extra_http_headers({"Connection": "close"})
        page.goto(f"{self.url}/user/login/?next=/projects/{self.project_id}/data%3Flabeling%3D1")
        page.fill("[name=email]", USERNAME)
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        latencies = []
        for _ in range(SUBMISSION_COUNT):
            page.wait_for_selector(f"{TEXT_SELECTOR} .htx-highlight")
            page.wait_for_selector("button[name=submit]:enabled")
            page.wait_for_timeout(pause_ms)
            page.evaluate(TIME_PAINT_SCRIPT, TEXT_SELECTOR)
            page.keyboard.press("Control+Enter")
            latencies.append(page.evaluate("painted"))
            assert latencies[-1], "Label Studio did not display the next sentence within 60 seconds."
        return latencies
