"""Request every page that a user can reach."""

from collections import Counter, deque
from contextlib import contextmanager
from http import HTTPStatus
from urllib.parse import parse_qsl, urldefrag, urljoin, urlsplit

import lxml.html
from django.db import transaction
from django.urls import resolve

from tests.annotate.sitewide.endpoints import ENDPOINTS

# The crawl follows this many links for each result of `_classify_url`.
MAX_SIMILAR_LINKS = 2


@contextmanager
def roll_back_changes():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def parse_html(response):
    """Return the element tree of `response`, which is an empty paragraph if it has no HTML body."""
    is_html = response.get("Content-Type", "").startswith("text/html") and not response.streaming and response.content
    return lxml.html.fromstring(response.text if is_html else "<p></p>")


def crawl_site(site, role, extra_urls=()):
    """Yield (URL, response) for each GET endpoint that allows `role`, for `extra_urls`, and for their links."""
    client = site.get_client(role)
    endpoints = [endpoint for endpoint in ENDPOINTS if endpoint.method == "GET" and role in endpoint.allowed_roles]
    pending_urls = deque([*(endpoint.build_path(site) for endpoint in endpoints), *extra_urls])
    visited_urls = set()
    link_counts = Counter()
    while pending_urls:
        url = pending_urls.popleft()
        if url in visited_urls:
            continue
        visited_urls.add(url)
        response = client.get(url)
        yield url, response
        for link in _extract_internal_links(url, response):
            if link in visited_urls:
                continue
            link_class = _classify_url(link)
            if link_counts[link_class] < MAX_SIMILAR_LINKS:
                link_counts[link_class] += 1
                pending_urls.append(link)


def _extract_internal_links(url, response):
    if response.status_code == HTTPStatus.FOUND:
        links = [response.url]
    else:
        links = parse_html(response).xpath("//a/@href | //@hx-get")
    resolved_links = (urldefrag(urljoin(url, link)).url for link in links)
    return [link for link in resolved_links if link.startswith("/")]


def _classify_url(url):
    """Return a key that is equal for URLs that run the same code on different objects."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    return resolve(parts.path).url_name, frozenset(query), query.get("queue"), query.get("layer")
