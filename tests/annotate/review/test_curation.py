"""A curator settles disputes and confirms gold, from the pages that list them."""

import pytest
from playwright.sync_api import expect

from corpora.core.visibility import SYSTEM_VIEWER
from corpora.reports import agreement
from harness.review_screen import ReviewScreen, sign_in
from tests.support.factories import add_suggestions, get_rows, make_corpus, make_translated_sentence, submit_answers


@pytest.fixture
def curator_screen(page, owner):
    sign_in(page, "owner")
    return ReviewScreen(page)


def get_gold_tags(corpus):
    return get_rows(corpus)[0].get_view(SYSTEM_VIEWER).get_gold_values("tag")


def choose_option(screen, text):
    screen.get_choices().filter(has_text=text).first.click()
    screen.expect_saved()


def test_settling_from_an_agreement_link_does_not_change_agreement(curator_screen, members, owner, teammate, colleague):
    corpus = make_corpus(["Lo/DET can/NOUN la/DET vei/VERB"], members=members, quorum=2)
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    submit_answers(corpus, colleague, validate=True)
    expected = agreement.measure_agreement(corpus, corpus.get_viewer(owner), "tag")
    page = curator_screen.page
    page.goto(f"/corpora/{corpus.pk}/agreement/cases/")
    page.get_by_role("link", name="la", exact=True).click()
    expect(page.get_by_text("your answers are decisions")).to_be_visible()
    choose_option(curator_screen, "PRON")
    curator_screen.press_keys("Enter")
    expect(page.locator("#notice")).to_have_attribute("data-state", "finished")
    curator_screen.expect_saved()
    assert get_gold_tags(corpus) == ["DET", "NOUN", "PRON", "VERB"]
    assert agreement.measure_agreement(corpus, corpus.get_viewer(owner), "tag") == expected


def test_a_curator_accepts_a_blind_correction_to_imported_gold(curator_screen, members, teammate):
    corpus = make_corpus(["Lo/DET can/NOUN la/DET vei/VERB"], members=members, quorum=2, trusted=True)
    submit_answers(corpus, teammate, {3: "PRON"})
    curator_screen.open_url(f"/corpora/{corpus.pk}/queue/?queue=disputed").expect_current_word("la")
    expect(curator_screen.get_word("la")).to_contain_text("PRON ≠ DET")
    choose_option(curator_screen, "teammate")
    assert get_gold_tags(corpus) == ["DET", "NOUN", "PRON", "VERB"]
    assert not get_rows(corpus)[0].is_disputed


def test_confirmed_gold_leaves_the_consistency_page(curator_screen, members, owner):
    corpus = make_corpus(["la/DET", "la/PRON", "vei/VERB"], members=members)
    for index in range(3):
        submit_answers(corpus, owner, index=index, validate=True)
    add_suggestions(corpus, {"vei": "NOUN"}, confidence=0.99)
    page = curator_screen.page
    consistency_url = f"/corpora/{corpus.pk}/consistency/"

    page.goto(consistency_url)
    page.get_by_role("link", name="×1").click()
    expect(page.locator("[name=tick]")).to_have_count(2)
    for checkbox in page.locator("[name=tick]").all():
        checkbox.check()
    curator_screen.get_button("Validate").click()
    expect(page.get_by_text("2 words validated")).to_be_visible()

    page.goto(consistency_url)
    expect(page.get_by_text("No word has different gold in the same context.")).to_be_visible()
    page.get_by_role("link", name="vei", exact=True).click()
    curator_screen.expect_current_word("vei")
    curator_screen.press_keys("Enter")
    expect(page.locator("#notice")).to_have_attribute("data-state", "finished")
    curator_screen.expect_saved()
    page.goto(consistency_url)
    expect(page.get_by_text("None so far.")).to_be_visible()


def test_a_dispute_over_links_names_its_layer_and_both_values(curator_screen, members, teammate, colleague):
    sentence = make_translated_sentence("commentaires/NOUN", "commented", {1: [1]})
    corpus = make_corpus([sentence], members=members, quorum=2, language="fr", layers=["tag", "links"])
    submit_answers(corpus, teammate, {1: ""}, layer="links", validate=True)
    submit_answers(corpus, colleague, validate=True)
    page = curator_screen.open_url(f"/corpora/{corpus.pk}/queue/?queue=disputed").page
    expect(page.locator("#dispute")).to_have_text("Disputed layer: links")
    expect(curator_screen.get_word("commentaires")).to_contain_text("– ≠ commented")
    choose_option(curator_screen, "commented")
    expect(page.locator("#dispute")).to_be_hidden()
    assert not get_rows(corpus)[0].is_disputed
