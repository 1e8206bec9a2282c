"""Data rule 14 for every form, with its request dropped and then with its response dropped."""

from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import connection
from django.urls import resolve, reverse

from annotate.models import FormSubmission, Job
from annotate.services import accounts
from harness.live_instance import REPOSITORY_ROOT
from models.models import ModelVersion
from models.services.pos import word_lists
from tests.annotate.sitewide.endpoints import ENDPOINTS
from tests.annotate.sitewide.form_cases import FORM_CASES
from tests.annotate.sitewide.site_fixture import SiteFixture
from tests.support.factories import make_corpus
from tests.support.gateway import Gateway
from tests.support.pos_data import CATALAN, RESPELLED_CATALAN, strip_annotations
from tests.support.training import train_tagger

# These forms are resent from Chromium's own error page, which is slow, and the others from the gateway's. They cover a
# URL-encoded body, a multipart body, a confirmation page and a form that replaces the session cookie.
BROWSER_ERROR_PAGE_URL_NAMES = {"account", "upload", "token-revoke", "sign-in"}


def test_rule_14_every_form_has_a_case():
    """The review screen's API calls and the concordance have their own idempotency keys, and their own tests."""
    url_names = {endpoint.name for endpoint in ENDPOINTS if endpoint.method == "POST"}
    form_url_names = {name for name in url_names if not name.startswith("api-") and name != "concordance"}
    assert form_url_names - {case.url_name for case in FORM_CASES} == set()


def test_rule_14_no_template_bypasses_the_idempotency_key():
    """`forms.js` handles neither htmx writes nor a method that is set by a button."""
    attributes = ("hx-post", "hx-put", "hx-patch", "hx-delete", "hx-boost", "formmethod", 'method="POST"')
    templates = (path for path in (REPOSITORY_ROOT / "templates").rglob("*.html") if path.name != "concordance.html")
    assert [path.name for path in templates if any(name in path.read_text("utf-8") for name in attributes)] == []


def take_snapshot():
    """Return every stored row and file name, except sessions and recorded submissions."""
    models = set(apps.get_models(include_auto_created=True)) - {Session, FormSubmission}
    rows = {}
    # Raw rows are enough to detect a change, and the ORM would spend most of its time building queries and decoding.
    with connection.cursor() as cursor:
        for model in models:
            cursor.execute(f'SELECT * FROM "{model._meta.db_table}" ORDER BY "{model._meta.pk.column}"')
            rows[model._meta.db_table] = cursor.fetchall()
    return rows | {"files": sorted(path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())}


def click_button(page, label):
    button = page.locator(label) if label.startswith("css=") else page.get_by_role("button", name=label, exact=True)
    button.first.click()


def prepare_site(site, case):
    """Create what `case` needs and `SiteFixture` does not have."""
    if case.url_name == "word-list-glosses":
        word_lists.update_word_list("fr", False, {"la": "the"}, site.gold_corpus)
    if case.url_name == "word-list-induced":
        make_corpus(CATALAN, name="Catalan", language="ca", trusted=True)
        make_corpus(strip_annotations(RESPELLED_CATALAN), name="Raw", language="fr", members=site.members)
        train_tagger("fr", recipe="light", close=["ca"], promote_untested=True)
    if case.url_name == "version-live":
        site.url_arguments["uploaded-version"] = ModelVersion.objects.latest("pk").pk
    if case.url_name == "setup":
        User.objects.update(is_superuser=False)
        site.url_arguments["setup-token"] = resolve(accounts.build_setup_path()).kwargs["token"]
    if case.url_name == "password":
        # An earlier case has changed this user's password, which ended their session.
        site.start_session(case.role)


def open_form(page, site, case, site_url, upload_directory):
    """Open the page of `case` as its user, and fill in the form."""
    site.sign_in_browser(page, case.role, site_url)
    page_name, *argument_names = case.page.split()
    page.goto(reverse(page_name, args=[site.url_arguments[name] for name in argument_names]))
    for name, value in case.fields.items():
        control = page.locator(f"main [name={name}]:visible").first
        if control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(value)
    if case.url_name == "upload-preview":
        # Leaving the language field refreshes the preview, and that request must not be the one that is dropped.
        with page.expect_response(lambda response: response.request.method == "POST"):
            page.keyboard.press("Tab")
    for name, (file_name, content) in case.files.items():
        file = upload_directory / file_name
        file.write_text(content)
        page.set_input_files(f"[name={name}]", file)
    if case.url_name == "version-upload":
        page.set_input_files("[name=file]", ModelVersion.objects.get(pk=site.url_arguments["version"]).file.path)
    if case.first_button:
        with page.expect_navigation():
            click_button(page, case.first_button)


def check_retries(page, gateway, site, case):
    """Submit the open form three times: with its request dropped, with its response dropped, and with neither."""
    initial_state = take_snapshot()
    button = case.button
    if case.confirmation:
        with page.expect_navigation():
            click_button(page, button)
        assert case.confirmation in page.inner_text("main")
        button = "css=#confirmation button"

    gateway.drop_next = "request"
    gateway.wait_for_error_page(page, lambda: click_button(page, button))
    assert take_snapshot() == initial_state

    gateway.drop_next = "response"
    gateway.wait_for_error_page(page, page.reload)
    path, dropped_response = gateway.exchanges[-1]
    assert resolve(path).url_name == case.url_name
    assert (take_snapshot() != initial_state) == case.changes_data
    # `jobs.start_job` reuses an active job, which would hide a second call of the view.
    Job.objects.active().exclude(pk=site.url_arguments["job"]).update(state="done")
    applied_state = take_snapshot()

    final_response = page.reload()
    _path, response = gateway.exchanges[-1]
    assert response is not dropped_response
    assert take_snapshot() == applied_state
    assert (response.get("Location"), response.content) == (dropped_response.get("Location"), dropped_response.content)
    assert final_response.status == 200
    assert page.url.endswith(dropped_response.get("Location", path))
    assert page.locator(".errorlist").count() == 0


def test_rule_14_every_form_is_applied_once_after_a_dropped_request_and_a_dropped_response(
    page, live_server, settings, monkeypatch, subtests, tmp_path_factory
):
    site = SiteFixture().add_judgements().create_related_objects()
    settings.JOBS_EAGER = False
    gateway = Gateway(monkeypatch)
    # Each case paints four pages or more, in software.
    page.set_viewport_size({"width": 500, "height": 500})
    for case in FORM_CASES:
        with subtests.test(f"{case.url_name}: {case.button}"):
            gateway.has_error_page = case.url_name not in BROWSER_ERROR_PAGE_URL_NAMES
            prepare_site(site, case)
            open_form(page, site, case, live_server.url, tmp_path_factory.mktemp("uploads"))
            check_retries(page, gateway, site, case)
