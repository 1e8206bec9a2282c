"""The steps of the comparison, for Orpail."""

from benchmarks.datasets import WORDNET_PATH
from benchmarks.review import time_validations
from benchmarks.review_client import build_validation_body
from harness.live_instance import HttpClient, LiveInstance
from harness.review_screen import ReviewScreen, sign_in


class OrpailDriver:
    """Runs Orpail on the data directory `home`. It has the same public methods as `LabelStudioDriver`."""

    def __init__(self, home):
        self.site = LiveInstance(home)
        self.server = None
        self.last_sentence_id = 0

    def close(self):
        if self.server:
            self.stop_server()

    def stop_server(self):
        # SIGKILL would orphan the process that ran the import.
        self.server.terminate()
        self.server.wait()

    def start_server(self):
        """Start the server, and load its first page."""
        self.server = self.site.start_server()
        HttpClient(self.site.url).get(self.site.setup_link or "/sign-in/").raise_for_status()

    def _send_request(self, method, path, **options):
        response = self.admin.request(method, path, headers={"Connection": "close"}, **options)
        assert response.ok, response.text[:2000]
        return response

    def prepare_import(self, semcor_path):
        """Do the untimed work that `import_corpus` needs."""
        self.admin = self.site.create_admin()
        self.upload = semcor_path.read_bytes()
        self.site.run_command("import", WORDNET_PATH)

    def import_corpus(self):
        """Import SemCor as suggestions, and return the number of sentences."""
        form = {"corpus": "SemCor", "status": "suggested"}
        response = self._send_request("POST", "/api/import/", data=form, files={"files": ("semcor.zip", self.upload)})
        job = self.admin.wait_for_job(response)
        assert job["state"] == "done", job["report"]
        self.corpus_id = self._send_request("GET", "/api/corpora/").json()["results"][0]["id"]
        self.corpus_url = f"/api/corpora/{self.corpus_id}"
        return self._send_request("GET", f"{self.corpus_url}/").json()["counts"]["sentences"]

    def validate_next_sentence(self):
        cursor = {"queue": "order", "after": self.last_sentence_id}
        sentence = self._send_request("GET", f"{self.corpus_url}/next/", params=cursor).json()["sheet"]
        self._send_request("POST", f"{self.corpus_url}/judgements/", json=build_validation_body(sentence))
        self.last_sentence_id = sentence["id"]

    def search_word(self, word, page_size):
        """Return the number of results on the first page."""
        response = self._send_request(
            "GET", f"{self.corpus_url}/search/", params={"form": word, "page_size": page_size}
        )
        return len(response.json()["results"])

    def export_corpus(self):
        return self._send_request("GET", f"{self.corpus_url}/export/", params={"status": "all"}).content

    @staticmethod
    def count_sentences(export):
        return export.count(b"\n\n")

    def time_submissions(self, page, pause_ms):
        """Validate sentences in the Playwright `page`. Return the milliseconds from each key press to the paint."""
        sign_in(page, "admin", self.site.url)
        screen = ReviewScreen(page).open_url(f"{self.site.url}/corpora/{self.corpus_id}/queue/?queue=order")
        return time_validations(screen, pause_ms)
