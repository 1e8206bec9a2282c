"""The pages and API calls that are timed, against a real server."""

import statistics
import time
from collections import defaultdict
from functools import partial

import psycopg

from benchmarks.measurement import get_cpu_seconds
from benchmarks.review_client import build_validation_body, create_signed_in_client

REPEAT_COUNT = 9
# A request is not repeated once its repetitions have taken this long.
REPEAT_TIMEOUT_SECONDS = 1.0
BATCH_SIZE = 500
# The number of sentences that the review screen prefetches, and so excludes from its next request.
PREFETCH_COUNT = 3
FRENCH_TEXT = (
    "Le conseil a voté une nouvelle loi sur la banque centrale. Les prix du pétrole ont encore baissé cette année."
)

# Requested by an annotator of the French corpus, which is partly blind.
ANNOTATOR_URLS = [
    "/corpora/{fr}/continue/",
    "/corpora/{fr}/queue/?queue=doubt",
    "/corpora/{fr}/queue/?queue=word&word=maison",
    "/sentences/{sentence}/",
    "/sentences/{sentence}/history/",
    "/api/sentences/{sentence}/sheet/",
    "/api/sentences/{sentence}/words/1/usage/?layer=tag&was=DET",
    "/api/sentences/{sentence}/words/2/usage/?layer=sense",
    "/api/corpora/{fr}/senses/?q=banque",
    "/api/corpora/{fr}/senses/?q=go",
    "/api/corpora/{fr}/completions/?layer=lemma",
    "/corpora/{fr}/words/?form=de",
    "/corpora/{fr}/words/?form=maison",
    "/corpora/{fr}/words/?form=le&tag=DET&status=open",
]
ADMIN_URLS = [
    "/",
    "/corpora/{fr}/",
    "/corpora/{en}/",
    "/corpora/{fr}/queue/?queue=flagged",
    "/corpora/{fr}/queue/?queue=disputed",
    "/corpora/{fr}/queue/?queue=judged",
    "/corpora/{fr}/words/",
    "/corpora/{fr}/words/?lemma=temps",
    "/corpora/{fr}/words/?sense=00007846-n",
    "/corpora/{fr}/words/?tag=VERB&status=gold",
    "/corpora/{fr}/words/?tag=NOUN&predicted=VERB",
    "/corpora/{fr}/words/?form=de&left=la",
    "/corpora/{en}/words/?form=jury",
    "/corpora/{fr}/consistency/",
    "/corpora/{fr}/consistency/variations/",
    "/corpora/{en}/consistency/variations/",
    "/corpora/{fr}/agreement/",
    "/corpora/{fr}/agreement/cases/",
    "/corpora/{fr}/agreement/sway/",
    "/corpora/{fr}/team/",
    "/corpora/{fr}/team/assignments/",
    "/corpora/{fr}/documents/",
    "/corpora/{fr}/documents/{document}/",
    "/corpora/{fr}/documents/regroup/",
    "/corpora/{fr}/coverage/",
    "/corpora/{en}/project/",
    "/corpora/{fr}/tagger/",
    "/corpora/{fr}/export/",
    "/corpora/{fr}/settings/",
    "/corpora/{fr}/delete/",
    "/models/",
    "/models/languages/fr/?{sample}",
    "/models/languages/fr/words/?{sample}",
    "/models/versions/{version}/",
    "/translators/",
    "/wordnets/",
    "/wordnets/fr/?{sample}",
    "/wordnets/fr/omw.tab?{sample}",
    "/try/",
    "/data/",
    "/upload/",
    "/deleted/",
    "/jobs/",
    "/people/",
    "/account/",
    "/backups/",
    "/health/",
    "/api/",
    "/api/schema/",
    "/api/jobs/",
    "/api/corpora/",
    "/api/corpora/{fr}/",
    "/api/corpora/{fr}/documents/",
    "/api/corpora/{fr}/sentences/",
    "/api/corpora/{fr}/answers/",
    "/api/corpora/{fr}/search/?form=de",
    "/api/corpora/{fr}/agreement/",
]


class RequestTimer:
    """Records the elapsed and CPU milliseconds of requests, by label.

    CPU time is that of the process `server`, plus PostgreSQL's client backends if `database_url` is not empty.
    """

    def __init__(self, server, database_url):
        self.server = server
        self.connection = psycopg.connect(database_url, autocommit=True) if database_url else None
        self.timings = defaultdict(list)

    def _get_total_cpu_seconds(self):
        query = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid != pg_backend_pid()"
        backend_pids = [pid for (pid,) in self.connection.execute(query)] if self.connection else []
        return sum(map(get_cpu_seconds, [self.server.pid, *backend_pids]))

    def time_request(self, label, send_request):
        """Time one call of `send_request`, and return its response."""
        start_cpu_seconds = self._get_total_cpu_seconds()
        start_time = time.perf_counter()
        response = send_request()
        elapsed_seconds = time.perf_counter() - start_time
        assert response.ok, f"{label}: {response.status_code} {response.text[:300]}"
        cpu_seconds = self._get_total_cpu_seconds() - start_cpu_seconds
        self.timings[label].append((1000 * elapsed_seconds, 1000 * cpu_seconds))
        return response

    def repeat_request(self, label, send_request):
        """Time one to `REPEAT_COUNT` calls, after one that is not counted because it loads code and models."""
        deadline = time.monotonic() + REPEAT_TIMEOUT_SECONDS
        self.time_request(label, send_request)
        self.timings[label].pop()
        for _ in range(REPEAT_COUNT):
            self.time_request(label, send_request)
            if time.monotonic() > deadline:
                break

    def compute_medians(self):
        """Return the median [elapsed, CPU] milliseconds, by label."""
        return {
            label: [statistics.median(values) for values in zip(*timings, strict=True)]
            for label, timings in self.timings.items()
        }


def _time_urls(timer, client, url_templates, parameters):
    for template in url_templates:
        label = template.replace("?{sample}", "").replace("{", "").replace("}", "")
        timer.repeat_request(f"`{label}`", partial(client.get, template.format(**parameters)))


def _time_validation(timer, client, corpus_url):
    for queue in ("order", "doubt"):
        seen_ids = [0]
        for _ in range(REPEAT_COUNT):
            cursor = {"queue": queue, "after": seen_ids[-1], "seen": ",".join(map(str, seen_ids[-PREFETCH_COUNT:]))}
            fetch = partial(client.get, f"{corpus_url}/next/", params=cursor)
            sentence = timer.time_request(f"Next sentence, {queue} queue", fetch).json()["sheet"]
            seen_ids.append(sentence["id"])
            save = partial(client.post, f"{corpus_url}/judgements/", json=build_validation_body(sentence))
            timer.time_request("Validate a sentence", save)
            timer.time_request("Undo it", partial(client.post, f"{corpus_url}/undo/", json={}))


def _time_text_edit(timer, client, corpus_url, sentence_url):
    for _ in range(REPEAT_COUNT):
        sentence = client.get(f"{sentence_url}/sheet/").json()
        edit = {"kind": "respell", "token": sentence["words"][0]["id"], "typed": "mot"}
        edit |= {name: sentence[name] for name in ("text_version", "version")}
        timer.time_request("Respell a word", partial(client.post, f"{sentence_url}/edits/", json={"edit": edit}))
        client.post(f"{corpus_url}/undo/", json={}).raise_for_status()


def _time_bulk_edit(timer, client, corpus_url):
    response = client.get(f"{corpus_url}/sentences/", params={"queue": "order", "page_size": BATCH_SIZE})
    submissions = [
        {
            "sentence": sentence["id"],
            "text_version": sentence["text_version"],
            "version": sentence["version"],
            "replies": [{"token": sentence["words"][0]["id"], "layer": "tag", "value": "X"}],
        }
        for sentence in response.json()["results"]
    ]
    save = partial(client.post, f"{corpus_url}/judgements/", json={"submissions": submissions})
    timer.time_request(f"Judge a word in each of up to {BATCH_SIZE} sentences", save)
    timer.time_request("Undo that batch", partial(client.post, f"{corpus_url}/undo/", json={}))


def time_annotator_requests(timer, site, parameters):
    """Time the review path. `parameters` is the output of `populate.print_url_parameters`."""
    client = create_signed_in_client(site, "ana")
    corpus_url = f"/api/corpora/{parameters['fr']}"
    _time_urls(timer, client, ANNOTATOR_URLS, parameters)
    _time_validation(timer, client, corpus_url)
    _time_bulk_edit(timer, client, corpus_url)


def time_admin_requests(timer, site, parameters):
    """Time the other pages and API calls. `parameters` is the output of `populate.print_url_parameters`."""
    client = create_signed_in_client(site, "admin")
    _time_urls(timer, client, ADMIN_URLS, parameters)
    _time_text_edit(timer, client, f"/api/corpora/{parameters['fr']}", f"/api/sentences/{parameters['sentence']}")
    timer.time_request("`/wordnets/fr/` after a change", partial(client.get, f"/wordnets/fr/?{parameters['sample']}"))
    body = {"language": "fr", "text": FRENCH_TEXT, "sample": bool(parameters["sample"])}
    for url in ("/api/tag/", "/api/disambiguate/"):
        timer.repeat_request(f"`{url}`, two sentences", partial(client.post, url, json=body))
