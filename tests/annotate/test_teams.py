"""Invitations, roles, document assignments and the quorum."""

from collections import Counter

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotate.models import Invitation
from annotate.services import teams
from corpora.exceptions import UserError
from harness.live_instance import PASSWORD
from tests.support.factories import get_rows, submit_answers

NEW_ACCOUNT = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def manager_client(client, owner):
    client.force_login(owner)
    return client


def get_roles(corpus):
    return dict(corpus.memberships.values_list("user__username", "role"))


def test_an_invitation_makes_one_account_with_its_role(manager_client, corpus):
    link = manager_client.post(reverse("invite", args=[corpus.pk]), {"role": "curator"}).context["invitation_url"]
    assert Client().post(link, NEW_ACCOUNT).url == corpus.get_absolute_url()
    assert Client().post(link, NEW_ACCOUNT | {"username": "another"}).status_code == 404
    assert get_roles(corpus)["newcomer"] == "curator"
    assert "another" not in get_roles(corpus)


def test_opening_an_invitation_does_not_use_it(client, corpus, owner, outsider):
    link = teams.create_invitation(author=owner, corpus=corpus, role="reader")
    client.force_login(outsider)
    assert "Join as outsider" in client.get(link).text
    assert "outsider" not in get_roles(corpus)
    client.post(link)
    assert get_roles(corpus)["outsider"] == "reader"


def test_an_invitation_never_lowers_a_role(client, corpus, owner, teammate):
    client.force_login(teammate)
    client.post(teams.create_invitation(author=owner, corpus=corpus, role="reader"))
    assert get_roles(corpus)["teammate"] == "annotator"


def test_an_invitation_expires(client, corpus, owner):
    link = teams.create_invitation(author=owner, corpus=corpus, role="reader")
    Invitation.objects.update(expires_at=timezone.now())
    assert client.get(link).status_code == 404


def test_an_invitation_is_invalid_when_its_author_stops_managing(client, corpus, owner, teammate):
    link = teams.create_invitation(author=owner, corpus=corpus, role="manager")
    teams.set_role(corpus, teammate, "manager")
    teams.set_role(corpus, owner, "annotator")
    assert client.get(link).status_code == 404


def test_the_last_manager_cannot_be_removed(corpus, owner):
    with pytest.raises(UserError, match="needs a manager"):
        teams.set_role(corpus, owner, None)


def test_a_removed_member_loses_their_documents_but_not_their_work(manager_client, corpus, teammate):
    submit_answers(corpus, teammate, validate=True)
    teams.assign_documents(corpus.documents.all(), [teammate])
    fields = {"username": "teammate", "role": "annotator", "remove": "", "confirmed": ""}
    manager_client.post(reverse("team-member", args=[corpus.pk]), fields)
    assert corpus.get_viewer(teammate) is None
    assert not teammate.assigned_documents.exists()
    assert get_rows(corpus)[0].is_gold


def test_adding_an_unknown_name_points_to_invitations(manager_client, corpus):
    response = manager_client.post(
        reverse("team-add", args=[corpus.pk]), {"username": "nobody", "role": "reader"}, follow=True
    )
    assert "Send a newcomer an invitation" in response.text


def test_distributing_gives_each_document_a_quorum_and_each_user_an_equal_share(manager_client, corpus, members):
    corpus.quorum = 2
    corpus.save()
    documents = [*corpus.documents.all(), *(corpus.documents.create(name=name, is_published=True) for name in "abcde")]
    fields = {"scope": "unassigned", "assignees": [user.pk for user in members], "distribute": ""}
    manager_client.post(reverse("assignments", args=[corpus.pk]), fields)
    assert [document.assignees.count() for document in documents] == [2] * 6
    assert Counter(teams.Assignment.objects.values_list("user", flat=True)) == {user.pk: 4 for user in members}


def test_an_outsider_cannot_be_given_a_document(manager_client, corpus, outsider):
    response = manager_client.post(
        reverse("assignments", args=[corpus.pk]), {"scope": "all", "assignees": [outsider.pk]}
    )
    assert response.context["form"].has_error("assignees", "invalid_choice")
    assert not teams.Assignment.objects.exists()


def test_raising_the_quorum_sends_single_judgements_back_and_lowering_it_restores_them(
    manager_client, corpus, teammate
):
    submit_answers(corpus, teammate, validate=True)
    for quorum, is_gold in ((2, False), (1, True)):
        fields = {"quorum": quorum, "quorum_percent": 100, "control_percent": 0}
        manager_client.post(reverse("team-quorum", args=[corpus.pk]), fields)
        assert get_rows(corpus)[0].is_gold == is_gold


def test_the_team_page_counts_each_members_work(manager_client, corpus, teammate):
    submit_answers(corpus, teammate, validate=True)
    members = manager_client.get(reverse("team", args=[corpus.pk])).context["members"]
    assert [member.finished_sentence_count for member in members if member.user == teammate] == [1]
