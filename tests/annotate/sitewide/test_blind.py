"""Blind annotation leaks nothing: every response to an annotator is the same, whatever a colleague has submitted."""

import re
import zipfile
from io import BytesIO
from typing import NamedTuple

import pytest
from django.urls import reverse

from corpora.formats import FORMATS
from tests.annotate.sitewide.crawling import crawl_site, roll_back_changes
from tests.annotate.sitewide.site_fixture import MONEY_SYNSET, SiteFixture
from tests.support.factories import get_rows, submit_answers

# What differs between any two requests: CSRF tokens, idempotency keys and timestamps.
VOLATILE_PATTERN = re.compile(rb"[A-Za-z0-9]{64}|[0-9a-f-]{32,36}|\d{4}-\d\d-\d\dT[\d:.+]+Z?")
QUEUE_NAMES = ("doubt", "order", "flagged", "disputed", "challenged", "gold", "judged", "all")
EXPORT_STATUSES = ("gold", "all", "unfinished", "disputed", "flagged")
SEARCH_QUERIES = (
    "tag=SECRET",
    "tag=DET",
    "lemma=secret",
    "sense=new:",
    f"sense={MONEY_SYNSET}",
    "form=la&status=gold",
    "form=la&status=open",
    "right_tag=VERB",
)


class ResponseSummary(NamedTuple):
    """The parts of a response that could leak a judgement."""

    status: int
    location: str | None
    left_out_header: str | None
    content: bytes


def submit_agreement(site):
    for index in range(3):
        submit_answers(site.corpus, site.users["colleague"], index=index, validate=True)


def submit_disagreement(site):
    colleague = site.users["colleague"]
    for index in range(3):
        submit_answers(site.corpus, colleague, {1: "SECRET", 2: "VERB"}, index=index, validate=True)
        submit_answers(site.corpus, colleague, {1: MONEY_SYNSET, 2: "new:secret"}, index=index, layer="sense")
        for layer in ("lemma", "gloss", "comment"):
            submit_answers(site.corpus, colleague, {2: "secret"}, index=index, layer=layer)


def submit_flag(site):
    submit_agreement(site)
    submit_answers(site.corpus, site.users["colleague"], {2: "secret"}, layer="flag")


def submit_adjudication(site):
    submit_disagreement(site)
    submit_answers(site.corpus, site.users["curator"], {1: "DECIDED"}, validate=True, final=True)


def list_probe_urls(site):
    """Return the searches, queues, exports and sentence pages that could reveal the colleague's judgements."""
    queue_queries = [f"queue={name}" for name in QUEUE_NAMES]
    colleague_query = f"queue=judged&person={site.users['colleague'].pk}"
    export_queries = [f"status={status}" for status in EXPORT_STATUSES]
    export_queries += [f"status=all&format={name}" for name, file_format in FORMATS.items() if file_format.is_writable]
    queries_by_url_name = {
        "concordance": SEARCH_QUERIES,
        "api-search": SEARCH_QUERIES,
        "api-sentences": queue_queries,
        "export-download": export_queries,
        "queue": [*queue_queries, colleague_query],
        "api-next": [*queue_queries, colleague_query],
        "api-completions": ["layer=lemma", "layer=gloss"],
        "api-senses": ["q=secret"],
    }
    urls = []
    for url_name, queries in queries_by_url_name.items():
        urls += [f"{reverse(url_name, args=[site.corpus.pk])}?{query}" for query in queries]
    for row in get_rows(site.corpus):
        urls += [reverse(url_name, args=[row.pk]) for url_name in ("review", "history", "api-sheet")]
        urls += [f"{reverse('api-usage', args=[row.pk, 2])}?layer={layer}&was=NOUN" for layer in ("tag", "sense")]
    return urls


def summarize_response(response):
    content = response.getvalue()
    if zipfile.is_zipfile(BytesIO(content)):
        archive = zipfile.ZipFile(BytesIO(content))
        content = b"".join(archive.read(name) for name in archive.namelist())
    content = VOLATILE_PATTERN.sub(b"", content)
    return ResponseSummary(response.status_code, response.get("Location"), response.get("X-Orpail-Left-Out"), content)


def collect_responses(site, role, submit_judgements):
    """Call `submit_judgements(site)`, crawl as `role`, roll back, and return each response's summary by URL."""
    with roll_back_changes():
        submit_judgements(site)
        return {url: summarize_response(response) for url, response in crawl_site(site, role, list_probe_urls(site))}


@pytest.fixture
def site():
    site = SiteFixture(quorum=2).create_related_objects()
    for index in (0, 3):
        submit_answers(site.corpus, site.users["annotator"], index=index, validate=True)
    return site


def test_an_annotator_gets_the_same_responses_whatever_others_submitted(site):
    expected = collect_responses(site, "annotator", submit_agreement)
    # Two error pages would be equal too, so check that the probes get real responses.
    assert {url: summary.status for url, summary in expected.items() if summary.status >= 400} == {}
    assert sum(b"banque" in summary.content for summary in expected.values()) > 20
    for submit_judgements in (submit_disagreement, submit_flag, submit_adjudication):
        actual = collect_responses(site, "annotator", submit_judgements)
        different_urls = [url for url in expected | actual if actual.get(url) != expected.get(url)]
        assert different_urls == [], submit_judgements.__name__
    # The same URLs do show the judgements to a curator.
    curator_responses = collect_responses(site, "curator", submit_disagreement)
    assert sum(b"SECRET" in summary.content for summary in curator_responses.values()) > 3
