"""axe finds no serious accessibility violation on any page, in either theme."""

from http import HTTPStatus

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import resolve

from harness.review_screen import ReviewScreen, sign_in
from tests.annotate.sitewide.endpoints import ENDPOINTS
from tests.annotate.sitewide.site_fixture import SiteFixture
from tests.support.factories import add_suggestions, get_rows
from tests.support.relinking_cases import make_projection


@pytest.fixture
def site(transactional_db):
    return SiteFixture().add_judgements().create_related_objects()


def find_serious_violations(page):
    """Return (URL, rule id, start of the HTML) for the first two elements of each serious or critical violation."""
    results = Axe().run(page, options={"resultTypes": ["violations"]}).response
    assert results["passes"]
    return [
        (page.url, violation["id"], node["html"][:120])
        for violation in results["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:2]
    ]


def is_html_page(site, role, path):
    response = site.get_client(role).get(path)
    return response.status_code == HTTPStatus.FOUND or (not response.streaming and b"<html" in response.content[:200])


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_no_page_has_a_serious_violation(page, live_server, site, theme):
    page.emulate_media(color_scheme=theme)
    violations = []
    checked_url_names = set()
    for endpoint in ENDPOINTS:
        if endpoint.method != "GET" or not endpoint.allowed_roles:
            continue
        role = "anonymous" if "anonymous" in endpoint.allowed_roles else endpoint.allowed_roles[-1]
        path = endpoint.build_path(site)
        if is_html_page(site, role, path):
            site.sign_in_browser(page, role, live_server.url)
            assert page.goto(path).status == HTTPStatus.OK, path
            violations += find_serious_violations(page)
            checked_url_names.add(resolve(path).url_name)
    assert violations == []
    assert {"review", "concordance", "corpus", "training", "upload-preview", "sign-in"} <= checked_url_names


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_no_dialog_of_the_review_screen_has_a_serious_violation(page, live_server, site, theme):
    page.emulate_media(color_scheme=theme)
    site.sign_in_browser(page, "curator", live_server.url)
    screen = ReviewScreen(page).open_url(f"/sentences/{site.url_arguments['sentence']}/#w2")
    violations = []
    for key in ("?", "Shift+E", "Shift+H", "Shift+W"):
        screen.press_keys(key)
        page.wait_for_selector("dialog[open]")
        violations += find_serious_violations(page)
        page.keyboard.press("Escape")
    assert violations == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_no_mode_of_the_review_screen_has_a_serious_violation(page, members, teammate, theme):
    page.emulate_media(color_scheme=theme)
    corpus = make_projection(members)
    add_suggestions(corpus, {"arrivé": "arrive"}, layer="lemma")
    sign_in(page, "teammate")
    screen = ReviewScreen(page).open_url(get_rows(corpus)[0].get_absolute_url())
    violations = []
    # An unprojected sense, the table with the feature picker, and completions.
    for keys, selector in (
        ("Home Space", ".unprojected #options"),
        ("* Shift+F", "#feature-picker"),
        ("Enter Shift+L", "#completions"),
    ):
        screen.press_keys(keys)
        page.wait_for_selector(selector)
        violations += find_serious_violations(page)
    assert violations == []
