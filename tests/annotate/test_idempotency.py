"""Data rule 14 for forms: the idempotency key in the browser, and the middleware that replays responses."""

import errno
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotate import idempotency
from annotate.models import ApiToken, FormSubmission, Invitation
from annotate.services import teams
from harness.live_instance import PASSWORD
from harness.review_screen import sign_in
from models.services.pos import word_lists
from tests.support.gateway import Gateway

KEY = "1234567890-1234567890-1234567890-1234567890"
THREAD_TIMEOUT_SECONDS = 30


def create_client(user=None):
    """Return a client that has the CSRF cookie, as a browser does."""
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    if user:
        client.force_login(user)
    client.get(reverse("sign-in"))
    return client


def build_fields(client, **fields):
    return {"idempotency_key": KEY, "csrfmiddlewaretoken": client.cookies["csrftoken"].value} | fields


def create_token(client, name="script", **fields):
    return client.post(reverse("account"), build_fields(client, name=name, **fields))


def test_rule_14_a_resent_form_gets_the_first_response(owner):
    client = create_client(owner)
    first_response = create_token(client)
    second_response = create_token(client)
    assert ApiToken.objects.count() == 1
    assert first_response.context["secret"] in second_response.text
    assert "no-store" in second_response["Cache-Control"]


def test_rule_14_only_the_latest_submission_of_a_key_is_replayed(owner):
    client = create_client(owner)
    for name in ("a", "b", "b", "a"):
        create_token(client, name)
    assert list(ApiToken.objects.order_by("pk").values_list("name", flat=True)) == ["a", "b", "a"]


def test_rule_14_an_upload_with_the_same_name_and_other_content_is_applied(corpus, owner):
    client = create_client(owner)
    for content in (b"can\tgos\n", b"can\tca\n"):
        fields = build_fields(client, file=SimpleUploadedFile("list.tsv", content))
        client.post(reverse("word-list-import", args=["oc"]), fields)
    assert word_lists.get_word_list_pairs("oc")["can"] == "ca"


def test_rule_14_a_replayed_redirect_shows_its_message(corpus, owner, outsider):
    client = create_client(owner)
    initial_cookies = deepcopy(client.cookies)
    url = reverse("team-add", args=[corpus.pk])
    fields = build_fields(client, username="outsider", role="reader")
    client.post(url, fields)
    client.cookies = initial_cookies
    assert "The team has been changed." in client.get(client.post(url, fields)["Location"]).text


def test_rule_14_a_sign_in_is_replayed_after_it_has_replaced_the_cookies(owner):
    client = create_client()
    fields = build_fields(client, username="owner", password=PASSWORD)
    client.post(reverse("sign-in"), fields)
    assert client.post(reverse("sign-in"), fields)["Location"] == "/"
    assert client.get(reverse("account")).status_code == 200


def test_rule_14_no_secret_is_stored_in_the_clear(owner):
    client = create_client()
    client.post(reverse("sign-in"), build_fields(client, username="owner", password=PASSWORD))
    token = create_token(client, idempotency_key="another key").context["secret"]
    rows = list(FormSubmission.objects.values_list("key_digest", "request_digest", "encrypted_response"))
    stored_text = repr([(key, request, bytes(response)) for key, request, response in rows])
    assert len(rows) == 2
    assert [secret for secret in (KEY, PASSWORD, token, client.session.session_key) if secret in stored_text] == []


def test_rule_14_a_response_is_not_replayed_after_sign_out_or_in_another_browser(owner):
    client = create_client(owner)
    fields = build_fields(client, name="script")
    token = client.post(reverse("account"), fields).context["secret"]
    client.post(reverse("sign-out"), build_fields(client, idempotency_key="another key"))
    for other_client in (client, create_client(owner)):
        response = other_client.post(reverse("account"), fields)
        assert response.status_code == 409
        assert token not in response.text
    assert ApiToken.objects.count() == 1


def test_rule_14_a_rejected_request_runs_again(corpus, owner, teammate):
    client = create_client(teammate)
    url = reverse("invite", args=[corpus.pk])
    assert client.post(url, build_fields(client, role="reader")).status_code == 403
    teams.set_role(corpus, teammate, "manager")
    assert client.post(url, build_fields(client, role="reader")).status_code == 200
    assert Invitation.objects.count() == 1


def test_rule_14_a_request_that_failed_after_its_write_is_not_applied_again(owner, monkeypatch):
    def raise_error(*arguments):
        raise RuntimeError

    client = create_client(owner)
    with monkeypatch.context() as patch:
        patch.setattr("annotate.views.account.render", raise_error)
        assert create_token(client).status_code == 500
    assert "Check whether the change was made." in create_token(client).text
    assert ApiToken.objects.count() == 1


def test_a_form_works_when_its_submission_cannot_be_recorded(owner, monkeypatch):
    def raise_disk_full(path):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(idempotency, "acquire_file_lock", raise_disk_full)
    assert create_token(create_client(owner)).status_code == 200
    assert ApiToken.objects.count() == 1


def test_expired_and_anonymous_submissions_are_not_kept(owner, settings):
    create_token(create_client(owner))
    FormSubmission.objects.update(created_at=timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE + 1))
    client = create_client()
    client.post(reverse("sign-in"), build_fields(client, idempotency_key="other", username="owner", password="wrong"))
    assert not FormSubmission.objects.exists()


def test_rule_14_simultaneous_duplicates_are_applied_once(transactional_db, owner):
    thread_count = 4
    cookies = create_client(owner).cookies
    barrier = threading.Barrier(thread_count, timeout=THREAD_TIMEOUT_SECONDS)

    def submit_form(_index):
        client = Client()
        client.cookies = deepcopy(cookies)
        barrier.wait()
        try:
            response = create_token(client)
            return response.status_code, response.content
        finally:
            connection.close()

    with ThreadPoolExecutor(thread_count) as executor:
        results = set(executor.map(submit_form, range(thread_count)))
    assert [status for status, _content in results] == [200]
    assert ApiToken.objects.count() == 1


@pytest.fixture
def team_page(page, corpus):
    sign_in(page, "owner")
    page.goto(reverse("team", args=[corpus.pk]))
    return page


def click_invite(page):
    page.click("text=Make an invitation link")


def test_rule_14_a_reload_shows_the_same_invitation(team_page):
    click_invite(team_page)
    link = team_page.inner_text("#secret")
    team_page.reload()
    assert team_page.inner_text("#secret") == link
    assert Invitation.objects.count() == 1


def test_rule_14_a_double_click_makes_one_invitation(team_page, monkeypatch):
    """The first click reaches the server, and HTTP 204 keeps its page displayed for the second."""
    gateway = Gateway(monkeypatch)
    team_page.route("**/invitations/", lambda route: route.fetch() and route.fulfill(status=204), times=1)
    with team_page.expect_response("**/invitations/"):
        click_invite(team_page)
    click_invite(team_page)
    link = team_page.inner_text("#secret")
    assert [link in response.text for _path, response in gateway.exchanges] == [True, True]
    assert Invitation.objects.count() == 1


@pytest.mark.parametrize(("second_note", "expected_notes"), [("Ana", ["Ana"]), ("Bo", ["Ana", "Bo"])])
def test_rule_14_back_after_a_lost_response_applies_only_a_different_submission(
    team_page, monkeypatch, second_note, expected_notes
):
    gateway = Gateway(monkeypatch)
    gateway.drop_next = "response"
    team_page.fill("[name=note]", "Ana")
    gateway.wait_for_error_page(team_page, lambda: click_invite(team_page))
    team_page.go_back()
    team_page.fill("[name=note]", second_note)
    click_invite(team_page)
    team_page.wait_for_selector("#secret")
    assert list(Invitation.objects.order_by("pk").values_list("note", flat=True)) == expected_notes


def test_rule_14_back_after_a_displayed_response_applies_the_same_submission_again(team_page):
    click_invite(team_page)
    first_link = team_page.inner_text("#secret")
    team_page.go_back()
    click_invite(team_page)
    assert team_page.inner_text("#secret") != first_link
    assert Invitation.objects.count() == 2
