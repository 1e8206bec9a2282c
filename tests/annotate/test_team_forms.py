"""The team's forms do what their buttons say, or say why they did not."""

import pytest
from django.urls import reverse

from annotate.services import teams
from corpora.exceptions import UserError
from harness.review_screen import sign_in


def test_distributing_to_fewer_users_than_the_quorum_is_rejected(client, corpus, owner, teammate, colleague):
    corpus.quorum = 2
    corpus.save()
    teams.assign_documents(corpus.documents.all(), [colleague])
    client.force_login(owner)
    fields = {"scope": "all", "assignees": [teammate.pk], "distribute": ""}
    response = client.post(reverse("assignments", args=[corpus.pk]), fields)
    assert "Each document needs 2 people, and you ticked 1." in response.text
    with pytest.raises(UserError, match="needs 2 people"):
        teams.assign_documents(corpus.documents.all(), [teammate], assignee_count=2)
    assert list(corpus.documents.get().assignees.all()) == [colleague]


def test_adding_a_curator_again_keeps_their_role(page, corpus, teammate):
    teams.set_role(corpus, teammate, "curator")
    sign_in(page, "owner")
    page.goto(reverse("team", args=[corpus.pk]))
    page.fill("#add_username", "Teammate")
    page.click("text=Add to the team")
    assert "teammate is already on the team, as curator." in page.inner_text(".message")
    assert corpus.get_viewer(teammate).role == "curator"


@pytest.mark.parametrize(("is_assigned", "expected_role"), [(True, "annotator"), (False, "reader")])
def test_making_a_reader_needs_confirmation_if_it_discards_assignments(
    client, corpus, owner, teammate, is_assigned, expected_role
):
    teams.assign_documents(corpus.documents.all(), [teammate] if is_assigned else [])
    client.force_login(owner)
    response = client.post(reverse("team-member", args=[corpus.pk]), {"username": "teammate", "role": "reader"})
    assert ("Make teammate a reader?" in response.text) == is_assigned
    assert corpus.get_viewer(teammate).role == expected_role


def test_a_confirmation_keeps_multiple_values_and_can_be_cancelled(page, corpus, owner, teammate, colleague):
    document = corpus.documents.get()
    teams.assign_documents([document], [owner])
    sign_in(page, "owner")
    page.goto(reverse("assignments", args=[corpus.pk]))
    for choice, expected_assignees in (("a", {owner}), ("button", {teammate, colleague})):
        page.check("[name=documents]")
        page.get_by_label("teammate").check()
        page.get_by_label("colleague").check()
        page.click("[name=share]")
        page.click(f"#confirmation {choice}")
        page.wait_for_selector("[name=share]")
        assert set(document.assignees.all()) == expected_assignees
