"""HTML markup in any string that a user controls is escaped on every page."""

from http import HTTPStatus
from urllib.parse import quote, urlencode, urlsplit

import pytest
from django.urls import resolve, reverse

from tests.annotate.sitewide.crawling import crawl_site, parse_html, roll_back_changes
from tests.annotate.sitewide.endpoints import ENDPOINTS
from tests.annotate.sitewide.site_fixture import SiteFixture
from tests.support.factories import get_rows

# Unescaped, it closes a quoted attribute or a raw text element, and adds an element or attribute named "x-injected".
MARKUP = "\"x-injected\"'x-injected'></script></title></textarea><x-injected>"
INJECTED_XPATH = "//x-injected | //*[@*[starts-with(name(), 'x-injected')]]"
INLINE_CODE_XPATH = (
    "//script[not(@src or @type='application/json')] | //style | //*[@style or @*[starts-with(name(), 'on')]]"
)
TEXT_FIELD_NAMES_XPATH = ".//textarea/@name | .//input[not(@type) or @type='text' or @type='search']/@name"
QUERY_PARAMETERS = (
    "page q language layer label form lemma tag sense queue document word person corpus name next skip after".split()
)


@pytest.fixture
def site():
    return SiteFixture(lambda text: text + MARKUP, quorum=2).add_judgements().create_related_objects()


def is_escaped(response):
    """Return whether `response` has the content security policy, no injected markup, and no inline script or style."""
    has_policy = "default-src 'self'" in response["Content-Security-Policy"]
    return has_policy and not parse_html(response).xpath(f"{INJECTED_XPATH} | {INLINE_CODE_XPATH}")


def test_the_check_detects_unescaped_markup(client):
    response = client.get("/sign-in/")
    assert is_escaped(response)
    for template in ("<p>{}</p>", '<p title="{}"></p>', "<textarea>{}</textarea>"):
        response.content = template.format(MARKUP)
        assert not is_escaped(response)


def test_stored_markup_is_escaped_on_every_page(site):
    pages = [page for role in ("manager", "admin") for page in crawl_site(site, role)]
    assert [url for url, response in pages if response.status_code >= HTTPStatus.BAD_REQUEST] == []
    assert [url for url, response in pages if not is_escaped(response)] == []
    assert sum("x-injected" in parse_html(response).text_content() for _url, response in pages) > 100


def collect_forms(site):
    """Return (role, action URL, form element) for each distinct pair of a URL name and a set of field names."""
    forms = {}
    for role in ("admin", "manager"):
        for url, response in crawl_site(site, role):
            for form in parse_html(response).forms:
                action = form.get("action") or url
                field_names = frozenset(field.name for field in form.inputs if field.name)
                forms.setdefault((resolve(urlsplit(action).path).url_name, field_names), (role, action, form))
    return list(forms.values())


def test_markup_submitted_in_any_form_is_escaped(site, settings):
    settings.JOBS_EAGER = False
    forms = collect_forms(site)
    assert len(forms) > 30
    for role, action, form in forms:
        markup_in_text_fields = dict(form.form_values()) | dict.fromkeys(form.xpath(TEXT_FIELD_NAMES_XPATH), MARKUP)
        markup_in_all_fields = dict.fromkeys(markup_in_text_fields, MARKUP)
        # Markup in a hidden field or a menu can also name an object that the user may not access.
        cases = [(markup_in_text_fields, {200, 400}), (markup_in_all_fields, {200, 400, 403, 404})]
        if not form.xpath(".//button"):
            # The catalogue's form is displayed to non-admins too, without its submit button.
            cases = [(data, {*statuses, 403}) for data, statuses in cases]
        for data, expected_statuses in cases:
            with roll_back_changes():
                client = site.get_client(role)
                send_request = client.post if form.method == "POST" else client.get
                response = send_request(action, data, follow=True)
                assert response.status_code in expected_statuses, action
                assert is_escaped(response), action


@pytest.mark.parametrize(
    ("value", "expected_statuses"),
    [(MARKUP, {200, 302, 400, 404}), ("9" * 30, {200, 302, 400, 404}), ("\0", {400})],
    ids=["markup", "overflow", "nul"],
)
def test_an_invalid_query_parameter_is_escaped_and_causes_no_server_error(site, value, expected_statuses):
    client = site.get_client("admin")
    query = urlencode(dict.fromkeys(QUERY_PARAMETERS, value))
    statuses = set()
    for endpoint in ENDPOINTS:
        if endpoint.method == "GET":
            response = client.get(f"{endpoint.build_path(site)}?{query}")
            assert is_escaped(response), endpoint.name
            statuses.add(response.status_code)
    assert statuses == expected_statuses
    response = client.get(f"/{quote(value)}/")
    assert response.status_code == (HTTPStatus.BAD_REQUEST if value == "\0" else HTTPStatus.NOT_FOUND)
    assert is_escaped(response)


def test_markup_is_escaped_where_scripts_render_it(page, live_server, site):
    site.sign_in_browser(page, "curator", live_server.url)
    for row in get_rows(site.corpus):
        page.goto(reverse("review", args=[row.pk]))
        for key in ("ArrowRight", "ArrowRight", "?"):
            page.keyboard.press(key)
            page.wait_for_load_state("networkidle")
            assert "x-injected" in page.inner_text("main")
            assert page.locator(f"xpath={INJECTED_XPATH}").count() == 0
