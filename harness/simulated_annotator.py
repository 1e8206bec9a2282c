"""Simulated annotators, who send the review screen's requests to a real server and record what it acknowledged."""

import json
import random
import re
import time
from collections import Counter

import requests

from harness.live_instance import HttpClient

TAGS = ("ADJ", "ADP", "ADV", "DET", "NOUN", "PRON", "VERB")
SAVES_PER_SENTENCE = 4
# The probability that a save is sent twice, as a browser does when the response is lost.
RESEND_PROBABILITY = 0.05
MAX_ATTEMPTS = 600
RETRY_DELAY_SECONDS = 0.1
PRINT_STORED_SAVES = """
import json
from corpora.models import Judgement, Revision
tags = {
    f"{judgement.author.username} {judgement.sentence_id} {token_id}": annotation.value
    for judgement in Judgement.objects.select_related("author")
    for token_id, annotation in judgement.annotations["tag"].items()
}
version_total = sum(Judgement.objects.values_list("version", flat=True))
print(json.dumps([list(Revision.objects.values_list("change__idempotency_key", flat=True)), tags, version_total]))
"""


def _get_displayed_tag(word):
    return word["cells"]["tag"].get("value", "")


def _build_request_body(sentence, tags):
    """Return the API body that annotates the payload `sentence` with `tags`, a dict by token id."""
    replies = [
        {"token": word["id"], "layer": "tag", "value": tags[word["id"]], "shown": _get_displayed_tag(word)}
        for word in sentence["words"]
        if word["id"] in tags
    ]
    versions = {name: sentence[name] for name in ("text_version", "version")}
    return {"submissions": [{"sentence": sentence["id"], **versions, "replies": replies}]}


class SimulatedAnnotator:
    """A new user `name`, whom the client `admin` invites to the corpus with id `corpus_id`."""

    def __init__(self, admin, corpus_id, name):
        page = admin.post(f"/corpora/{corpus_id}/team/invitations/", data={"role": "annotator"}).text
        self.client = HttpClient(admin.site).sign_up(re.findall(r"/join/[\w-]+/", page)[0], name)
        self.corpus_id = corpus_id
        self.name = name
        self.rng = random.Random(name)
        # The idempotency key of each save that the server acknowledged.
        self.acknowledged = []
        # The last tag saved for each "username sentence_id token_id".
        self.saved_tags = {}
        self.save_seconds = []
        # The status code or exception name of each failed request.
        self.errors = []

    def review_sentences(self, save_count, pause=0.0):
        """Save `save_count` random tags in reading order, a mean of `pause` seconds apart."""
        sentence = None
        for index in range(save_count):
            time.sleep(self.rng.uniform(0, 2 * pause))
            if index % SAVES_PER_SENTENCE == 0:
                cursor = {"queue": "order", "after": sentence["id"] if sentence else 0}
                sentence = self._call_api("GET", "next", params=cursor)["sheet"] or sentence
            sentence = self._save_random_tag(sentence, f"{self.name}-{index}")

    def validate(self, corrections):
        """Validate the next sentence. `corrections` maps forms to the tags that replace the displayed ones."""
        sentence = self._call_api("GET", "next")["sheet"]
        tags = {word["id"]: corrections.get(word["form"], _get_displayed_tag(word)) for word in sentence["words"]}
        self._call_api("POST", "judgements", json=_build_request_body(sentence, tags))

    def _save_random_tag(self, sentence, idempotency_key):
        """Change the tag of one word of `sentence`, and return the updated payload."""
        word = self.rng.choice(sentence["words"])
        tag = self.rng.choice([tag for tag in TAGS if tag != _get_displayed_tag(word)])
        body = _build_request_body(sentence, {word["id"]: tag}) | {"request": idempotency_key}
        start_time = time.perf_counter()
        result = self._call_api("POST", "judgements", json=body)
        self.save_seconds.append(time.perf_counter() - start_time)
        self.acknowledged.append(idempotency_key)
        self.saved_tags[f"{self.name} {sentence['id']} {word['id']}"] = tag
        if self.rng.random() < RESEND_PROBABILITY:
            self._call_api("POST", "judgements", json=body)
        return result["sheet"]

    def _call_api(self, method, endpoint, **options):
        """Return the response's JSON. Like the review screen, retry after a connection error or a 5xx status."""
        for _ in range(MAX_ATTEMPTS):
            try:
                response = self.client.request(method, f"/api/corpora/{self.corpus_id}/{endpoint}/", **options)
            except requests.RequestException as error:
                self.errors.append(type(error).__name__)
            else:
                if response.status_code < 500:
                    assert response.ok, response.text
                    return response.json()
                self.errors.append(response.status_code)
            time.sleep(RETRY_DELAY_SECONDS)
        raise AssertionError(f"{method} {endpoint} failed {MAX_ATTEMPTS} times. Last error: {self.errors[-1]}")


def count_save_mismatches(site, annotators):
    """Count the acknowledged saves that the database of `site` lacks ("lost"), and its extra ones ("doubled")."""
    idempotency_keys, stored_tags, version_total = json.loads(site.run_python(PRINT_STORED_SAVES))
    stored = Counter(idempotency_keys)
    acknowledged = Counter(key for annotator in annotators for key in annotator.acknowledged)
    wrong_tag_count = sum(
        stored_tags.get(item) != tag for annotator in annotators for item, tag in annotator.saved_tags.items()
    )
    return {
        "lost": max((acknowledged - stored).total(), wrong_tag_count),
        "doubled": max((stored - acknowledged).total(), version_total - acknowledged.total()),
    }
