"""What deactivating an account revokes, and what reactivating it does not restore."""

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.test import Client
from django.urls import reverse

from annotate.services import accounts, teams
from corpora.exceptions import UserError
from harness.live_instance import PASSWORD

NEW_PASSWORDS = {"new_password1": "a better one 77", "new_password2": "a better one 77"}


def set_active(user, is_active):
    accounts.set_account_status(user, is_active=is_active, is_admin=False)
    user.refresh_from_db()


def test_a_sign_in_link_stops_working_at_deactivation_and_after_reactivation(client, owner):
    link = accounts.build_sign_in_path(owner)
    form_url = client.get(link).url
    for is_active in (False, True):
        set_active(owner, is_active)
        assert Client().get(link).status_code == 404
        assert client.post(form_url, NEW_PASSWORDS).status_code == 404
    assert User.objects.get().check_password(PASSWORD)


def test_a_reactivated_user_has_their_password_and_can_use_a_new_link(client, owner):
    set_active(owner, False)
    set_active(owner, True)
    assert Client().login(username="owner", password=PASSWORD)
    owner.refresh_from_db()
    assert client.post(client.get(accounts.build_sign_in_path(owner)).url, NEW_PASSWORDS).url == "/"


def test_reactivation_revives_no_session_and_other_users_stay_signed_in(client, owner, teammate):
    client.force_login(owner)
    other_client = Client()
    other_client.force_login(teammate)
    set_active(owner, False)
    set_active(owner, True)
    assert client.get(reverse("account")).status_code == 302
    assert other_client.get(reverse("account")).status_code == 200


def test_an_account_that_release_0_1_0_deactivated_regains_no_session_or_link(client, owner):
    client.force_login(owner)
    link = accounts.build_sign_in_path(owner)
    User.objects.update(is_active=False)
    assert Client().get(link).status_code == 404
    set_active(owner, True)
    assert Client().get(link).status_code == 404
    assert client.get(reverse("account")).status_code == 302


def test_a_link_that_release_0_1_0_made_for_an_active_user_is_valid(owner):
    assert accounts.sign_in_tokens.check_token(owner, default_token_generator.make_token(owner))


def test_becoming_an_admin_ends_no_session(client, owner):
    client.force_login(owner)
    accounts.set_account_status(owner, is_active=True, is_admin=True)
    assert client.get(reverse("people")).status_code == 200


def test_the_last_active_manager_cannot_be_demoted(corpus, owner, teammate):
    teams.set_role(corpus, teammate, "manager")
    set_active(teammate, False)
    with pytest.raises(UserError, match="needs a manager"):
        teams.set_role(corpus, owner, "annotator")


def test_a_deactivated_manager_can_be_removed(corpus, owner):
    set_active(owner, False)
    teams.set_role(corpus, owner, None)
    assert not corpus.memberships.filter(user=owner).exists()
