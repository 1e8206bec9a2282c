"""Confirming and rejecting induced pairs on the word list's page."""

import pytest
from django.urls import reverse

from harness.review_screen import sign_in
from models.services.pos import word_lists
from models.services.pos.component import TAGGER
from tests.support.factories import make_corpus
from tests.support.pos_data import CATALAN, RESPELLED_CATALAN, strip_annotations
from tests.support.training import train_tagger

PAGE_URL = reverse("word-list", args=["qaa"])
DECISIONS_URL = reverse("word-list-induced", args=["qaa"])


@pytest.fixture(autouse=True)
def tagger(members):
    make_corpus(CATALAN, name="Catalan", language="ca", trusted=True)
    make_corpus(strip_annotations(RESPELLED_CATALAN), name="Raw", language="qaa", members=members)
    make_corpus(["El gos parlla ."] * 9, name="Private", language="qaa")
    train_tagger("qaa", recipe="light", close=["ca"])


def list_offered_forms(client, user):
    client.force_login(user)
    return [pair.form for pair in client.get(PAGE_URL).context["induced_pairs"]]


def test_answers_reach_the_list_and_the_next_tagger(page):
    sign_in(page, "teammate")
    page.goto(PAGE_URL)

    def find_row(form):
        return page.locator(".induced-pairs tr").filter(has=page.get_by_role("rowheader", name=form, exact=True))

    find_row("manja").get_by_label("Confirm").check()
    find_row("sens").get_by_label("Reject").check()
    find_row("mot").get_by_role("textbox").fill("força")
    with page.expect_navigation():
        page.get_by_role("button", name="Save answers").click()
    assert word_lists.get_word_list_pairs("qaa") == {"manja": "menja", "mot": "força"}
    assert [find_row(form).count() for form in ("manja", "sens", "mot", "e")] == [0, 0, 0, 1]

    word_list = TAGGER.load_model(train_tagger("qaa", recipe="light", close=["ca"])).transfer_model.word_list
    assert word_list.transpose_sentences([["mot", "sens", "e"]]) == [["força", "sens", "i"]]


def test_only_forms_of_the_users_own_corpora_are_offered(client, teammate, admin):
    assert "parlla" in list_offered_forms(client, admin)
    assert "parlla" not in list_offered_forms(client, teammate)


def test_a_stale_page_does_not_overwrite_a_colleagues_answer(client, teammate):
    word_lists.update_word_list("qaa", False, {"manja": "dina"})
    client.force_login(teammate)
    fields = {"form": "manja", "close_form": "menja", "proposed_close_form": "menja", "decision-0": "reject"}
    client.post(DECISIONS_URL, fields)
    assert word_lists.get_word_list_pairs("qaa") == {"manja": "dina"}
