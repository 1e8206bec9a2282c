"""Fixtures for all tests: a fixed set of users, a small corpus, the real data and a browser."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from harness.browser import find_chromium, launch_chromium
from harness.live_instance import PASSWORD
from tests.support.factories import make_corpus

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Playwright's synchronous API keeps an event loop running, and by default Django rejects queries in that case.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"


@pytest.fixture(scope="session")
def shared():
    """The directory of real corpora, beside the checkout. Skips the test if it is missing."""
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not directory.is_dir():
        pytest.skip("needs the real data in ../shared")
    return directory


@pytest.fixture
def admin(db, django_user_model):
    return django_user_model.objects.create_superuser("admin", password=PASSWORD)


@pytest.fixture
def owner(db, django_user_model):
    return django_user_model.objects.create_user("owner", password=PASSWORD)


@pytest.fixture
def teammate(db, django_user_model):
    return django_user_model.objects.create_user("teammate", password=PASSWORD)


@pytest.fixture
def colleague(db, django_user_model):
    return django_user_model.objects.create_user("colleague", password=PASSWORD)


@pytest.fixture
def outsider(db, django_user_model):
    return django_user_model.objects.create_user("outsider", password=PASSWORD)


@pytest.fixture
def members(owner, teammate, colleague):
    """The role of each member of `corpus`, by user."""
    return {owner: "manager", teammate: "annotator", colleague: "annotator"}


@pytest.fixture
def corpus(members):
    """Three Occitan sentences with suggested tags."""
    lines = [
        "Lo/DET can/NOUN la/DET vei/VERB ./PUNCT",
        "La/DET femna/NOUN la/DET canta/VERB ./PUNCT",
        "Parla/VERB al/ADP vesin/NOUN ./PUNCT",
    ]
    return make_corpus(lines, members=members)


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def page(browser, live_server):
    """A browser page on the live server. A script error, or a request to another origin, fails the test."""
    context = browser.new_context(base_url=live_server.url, viewport={"width": 1280, "height": 720})
    context.set_default_timeout(20_000)
    errors = []

    def record_external_request(request):
        if not request.url.startswith(live_server.url):
            errors.append(request.url)

    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.on("request", record_external_request)
    yield context.new_page()
    context.close()
    assert errors == []
