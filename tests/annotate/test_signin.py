"""Creating the first admin, signing in, throttling, sign-in links and password changes."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotate.models import SignInAttempt
from annotate.services import accounts
from corpora.exceptions import UserError
from corpora.models import Judgement
from harness.live_instance import PASSWORD
from tests.support.factories import submit_answers

NEW_ACCOUNT = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}


def can_sign_in(username, password=PASSWORD, ip_address="127.0.0.1"):
    client = Client(REMOTE_ADDR=ip_address)
    client.post("/sign-in/", {"username": username, "password": password})
    return "_auth_user_id" in client.session


def test_the_setup_link_creates_the_admin_once(client, db):
    link = accounts.build_setup_path()
    assert client.post(link, NEW_ACCOUNT).url == "/"
    assert Client().post(link, NEW_ACCOUNT | {"username": "second"}).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_an_invalid_setup_link_creates_nobody(client, db):
    assert client.post("/setup/guess/", NEW_ACCOUNT).status_code == 404
    assert not User.objects.exists()


def test_a_weak_password_is_rejected(client, db):
    response = client.post(
        accounts.build_setup_path(), NEW_ACCOUNT | {"password1": "password", "password2": "password"}
    )
    assert "too common" in response.text
    assert not User.objects.exists()


def test_a_sign_in_link_sets_a_new_password_once(client, owner):
    link = accounts.build_sign_in_path(owner)
    client.post(client.get(link).url, {"new_password1": "a better one 77", "new_password2": "a better one 77"})
    assert client.get("/account/").status_code == 200
    assert can_sign_in("owner", "a better one 77")
    assert Client().get(link).status_code == 404


def test_five_wrong_passwords_throttle_that_username_from_that_ip_address(owner, teammate):
    for _ in range(5):
        assert not can_sign_in("owner", "wrong")
    assert not can_sign_in("owner")
    assert can_sign_in("teammate")
    assert can_sign_in("owner", ip_address="127.0.0.2")
    SignInAttempt.objects.update(created_at=timezone.now() - timedelta(minutes=16))
    assert can_sign_in("owner")


def test_failures_with_many_usernames_throttle_the_ip_address(owner):
    for number in range(50):
        accounts.record_sign_in_attempt(f"name{number}", "127.0.0.1")
    assert not can_sign_in("owner")


def test_signing_in_often_is_not_throttled(owner):
    assert all(can_sign_in("owner") for _ in range(8))


def test_signing_in_never_leads_to_another_site(client, owner):
    assert client.post("/sign-in/", {"username": "owner", "password": PASSWORD, "next": "//example.org"}).url == "/"


def test_an_expired_sign_in_reloads_the_page_rather_than_a_part_of_it(client, db):
    assert client.get("/jobs/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_a_deactivated_user_is_signed_out_and_their_work_stays(client, admin, corpus, teammate):
    submit_answers(corpus, teammate, validate=True)
    teammate_client = Client()
    teammate_client.force_login(teammate)
    client.force_login(admin)
    client.post(f"/people/{teammate.pk}/standing/", {"status": "deactivated", "confirmed": ""})
    assert teammate_client.get("/account/").status_code == 302
    assert not can_sign_in("teammate")
    assert Judgement.objects.get().sentence.is_gold


def test_the_last_admin_cannot_be_demoted(admin):
    with pytest.raises(UserError, match="needs an admin"):
        accounts.set_account_status(admin, is_active=True, is_admin=False)


def test_changing_the_password_keeps_this_browser_signed_in(client, owner):
    client.force_login(owner)
    fields = {"old_password": PASSWORD, "new_password1": "a better one 77", "new_password2": "a better one 77"}
    assert "has been changed" in client.post("/account/password/", fields, follow=True).text
    assert can_sign_in("owner", "a better one 77")
