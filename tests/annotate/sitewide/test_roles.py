"""Every endpoint serves the roles that `ENDPOINTS` allows, and rejects the others without writing anything."""

import json
from http import HTTPStatus

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.annotate.sitewide.crawling import crawl_site, roll_back_changes
from tests.annotate.sitewide.endpoints import ALL_ROLES, ENDPOINTS, REQUEST_BODIES
from tests.annotate.sitewide.site_fixture import SiteFixture
from tests.support.url_patterns import list_url_patterns

LISTED_ENDPOINTS = {(endpoint.name, endpoint.method) for endpoint in ENDPOINTS}


def send_request(site, role, method, endpoint):
    """Return the response's status, and whether the request wrote to any table but that of sessions.

    A redirect to the sign-in page is returned as 401, the status that the API uses.
    """
    body = json.dumps(REQUEST_BODIES[endpoint.name]) if endpoint.name in REQUEST_BODIES else ""
    with roll_back_changes():
        client = site.get_client(role)
        with CaptureQueriesContext(connection) as queries:
            response = client.generic(method, endpoint.build_path(site), body, "application/json")
            # A streaming response runs its queries only when it is read.
            response.getvalue()
    writes = [query["sql"] for query in queries if query["sql"].split()[0] in ("INSERT", "UPDATE", "DELETE")]
    has_written = any("django_session" not in sql for sql in writes)
    if response.status_code == HTTPStatus.FOUND and response.url.startswith("/sign-in/?next="):
        return HTTPStatus.UNAUTHORIZED, has_written
    return response.status_code, has_written


def get_rejection_status(endpoint, role):
    if role == "anonymous" and endpoint.allowed_roles:
        return HTTPStatus.UNAUTHORIZED
    return HTTPStatus.NOT_FOUND if role in endpoint.not_found_roles else HTTPStatus.FORBIDDEN


def find_access_errors(site, role, endpoint):
    """Yield a description of each way in which `endpoint` treats `role` incorrectly."""
    status, has_written = send_request(site, role, endpoint.method, endpoint)
    if role not in endpoint.allowed_roles:
        is_correct = status == get_rejection_status(endpoint, role) and not has_written
    elif endpoint.method == "GET":
        is_correct = status in (200, 302) and not has_written
    else:
        is_correct = status in (200, 202, 302, 400)
    if not is_correct:
        yield f"{role}: {endpoint.method} {endpoint.name} has status={status}, has_written={has_written}"
    other_method = "POST" if endpoint.method == "GET" else "GET"
    if (endpoint.name, other_method) not in LISTED_ENDPOINTS:
        _status, has_written = send_request(site, role, other_method, endpoint)
        if has_written:
            yield f"{role}: {other_method} {endpoint.name} writes, and is not in ENDPOINTS"


def test_every_url_pattern_is_listed():
    assert {pattern.name for pattern in list_url_patterns()} == {endpoint.name for endpoint in ENDPOINTS}


def test_every_endpoint_serves_its_allowed_roles_and_no_other(settings):
    site = SiteFixture(quorum=2).add_judgements().create_related_objects()
    settings.JOBS_EAGER = False
    errors = []
    for role in ALL_ROLES:
        for endpoint in ENDPOINTS:
            errors += find_access_errors(site, role, endpoint)
    assert not errors, "\n".join(errors)


def test_no_page_has_a_link_that_its_user_cannot_follow():
    site = SiteFixture(quorum=2).add_judgements().create_related_objects()
    for role in ("outsider", "reader", "manager"):
        statuses = {url: response.status_code for url, response in crawl_site(site, role)}
        assert statuses["/"] == HTTPStatus.OK
        assert {url: status for url, status in statuses.items() if status not in (200, 302)} == {}, role


def test_an_outsider_reads_nothing_of_a_private_corpus():
    def mark_private_text(text):
        return text if text in ("outsider", "admin", "lexicon") else f"private{text}"

    site = SiteFixture(mark_private_text).add_judgements().create_related_objects()
    contents = {url: response.getvalue() for url, response in crawl_site(site, "outsider")}
    assert b"You are not a member of any corpus yet." in contents["/"]
    assert "privateProjected" in site.get_client("reader").get("/").text
    # An invitation names its corpus, and a sign-in link names its user, to whoever has the link.
    leaking_urls = [url for url, content in contents.items() if b"private" in content]
    assert [url for url in leaking_urls if not url.startswith(("/join", "/sign"))] == []
