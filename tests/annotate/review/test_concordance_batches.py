"""What a batch of the concordance validates, in the review screen's dialog and on its own page."""

import lxml.html
import pytest
from playwright.sync_api import expect

from corpora.models import Change
from corpora.review.undo import undo_change
from tests.annotate.review.network import FaultyNetwork
from tests.support.factories import get_displayed_values, get_rows, make_corpus, submit_answers

VALIDATE = "Validate the ticked words"
SENTENCES = ["la/DET/lo vei/VERB", "la/DET/lo canta/VERB", "la/DET/lo femna/NOUN", "la/DET/lo sap/VERB"]


@pytest.fixture
def similar_corpus(members):
    return make_corpus(SENTENCES, members=members)


@pytest.fixture
def dialog_screen(screen, similar_corpus):
    """The ⇧A dialog, which proposes PRON for the last three `la`."""
    screen.open_url(f"/corpora/{similar_corpus.pk}/queue/?queue=order").press_keys("p")
    screen.get_button("Correct the 3 similar").click()
    expect(screen.page.locator("[name=tick]:checked")).to_have_count(3)
    return screen


def get_first_values(corpus, user, layer="tag"):
    return [get_displayed_values(corpus, user, index, layer)[0].value for index in range(len(SENTENCES))]


def read_batch_form(client, url):
    return dict(lxml.html.fromstring(client.get(url).text).get_element_by_id("batch").form_values())


def test_unticked_and_corrected_lines_survive_a_filter(dialog_screen, similar_corpus, teammate):
    page = dialog_screen.page
    page.get_by_label("[la] canta").uncheck()
    page.fill("[name=right_tag]", "VERB")
    page.focus("[name=value-3]")
    page.select_option("[name=value-3]", "X")
    page.press("[name=right_tag]", "Enter")
    expect(page.locator("[name=tick]")).to_have_count(2)
    expect(page.get_by_label("[la] canta")).not_to_be_checked()
    dialog_screen.get_button(VALIDATE).click()
    expect(page.locator("#notice")).to_contain_text("1 word validated.")
    assert get_first_values(similar_corpus, teammate) == ["PRON", "DET", "DET", "X"]


def test_validating_with_a_typed_filter_shows_the_filtered_lines_first(dialog_screen, similar_corpus, teammate):
    page = dialog_screen.page
    page.fill("[name=right_tag]", "VERB")
    page.get_by_label("[la] sap").uncheck()
    dialog_screen.get_button(VALIDATE).click()
    expect(page.get_by_role("alert")).to_contain_text("the filter had changed")
    assert Change.objects.count() == 1
    dialog_screen.get_button(VALIDATE).click()
    expect(page.locator("#notice")).to_contain_text("1 word validated.")
    assert get_first_values(similar_corpus, teammate) == ["PRON", "PRON", "DET", "DET"]


def test_a_proposed_tag_is_not_offered_in_another_layer(dialog_screen, similar_corpus, teammate):
    page = dialog_screen.page
    page.select_option("[name=layer]", "lemma")
    expect(page.locator("input[name=value-1]")).to_have_value("lo")
    expect(page.locator("[name=tick]:checked")).to_have_count(0)
    page.select_option("[name=layer]", "tag")
    expect(page.locator("select[name=value-1]")).to_have_value("PRON")
    page.select_option("[name=layer]", "lemma")
    expect(page.locator("input[name=value-1]")).to_be_visible()
    page.check("[data-tick-all]")
    dialog_screen.get_button(VALIDATE).click()
    expect(page.locator("#notice")).to_contain_text("words validated.")
    assert get_first_values(similar_corpus, teammate, "lemma") == ["lo"] * 4


def test_a_plain_search_ticks_nothing_and_counts_only_tagged_words(screen, members, teammate):
    corpus = make_corpus(["la vei", "la/DET femna", "la sap"], members=members)
    page = screen.page
    page.goto(f"/corpora/{corpus.pk}/words/?form=la")
    expect(page.locator("[name=tick]:not(:checked)")).to_have_count(3)
    page.get_by_label("[la] vei").check()
    screen.get_button(VALIDATE).click()
    expect(page.get_by_role("alert")).to_contain_text("The ticked words have no tag.")
    page.check("[data-tick-all]")
    screen.get_button(VALIDATE).click()
    expect(page.get_by_role("status")).to_have_text("1 word validated. 2 words have no tag, and were skipped.")
    assert [get_displayed_values(corpus, teammate, index)[0].state for index in range(3)] == ["empty", "gold", "empty"]


def test_ctrl_z_undoes_nothing_in_a_search_box_and_elsewhere_keeps_the_scroll_position(screen, members, teammate):
    corpus = make_corpus(["la/DET vei/VERB"] * 50, members=members)
    submit_answers(corpus, teammate, {2: "AUX"})
    submit_answers(corpus, teammate, {1: "PRON"})
    page = screen.page
    page.goto(f"/corpora/{corpus.pk}/words/?form=la")
    page.press("[name=form]", "Control+z")
    page.press("[name=lemma]", "Control+z")
    expect(page.locator(".lines .badge.gold")).to_have_count(1)
    page.locator("[name=tick]").last.focus()
    scroll_offset = page.evaluate("scrollY")
    page.keyboard.press("Control+z")
    expect(page.get_by_role("status")).to_have_text("Undone: tag PRON on “la”, in “la vei”.")
    expect(page.get_by_role("status")).to_be_in_viewport()
    assert page.evaluate("scrollY") == scroll_offset > 0
    assert Change.objects.filter(kind="undo").count() == 1


def test_rule_14_a_second_batch_after_back_is_saved(screen, similar_corpus, teammate):
    page = screen.page
    page.goto(f"/corpora/{similar_corpus.pk}/words/?form=la")
    for label in ("[la] vei", "[la] sap"):
        page.get_by_label(label).check()
        page.select_option("[data-set-all]", "PRON")
        screen.get_button(VALIDATE).click()
        expect(page.get_by_role("status")).to_have_text("1 word validated.")
        page.goto(f"/corpora/{similar_corpus.pk}/")
        page.go_back()
        expect(page.locator("header.site")).to_be_visible()
    assert get_first_values(similar_corpus, teammate) == ["PRON", "DET", "DET", "PRON"]


def test_rule_14_a_form_key_is_a_retry_only_with_the_same_lines(client, similar_corpus, teammate):
    client.force_login(teammate)
    url = f"/corpora/{similar_corpus.pk}/words/?form=la"
    fields = read_batch_form(client, url)
    for line_number in (1, 1, 2):
        client.post(url, fields | {"tick": line_number})
    assert [row.gold_token_count for row in get_rows(similar_corpus)] == [1, 1, 0, 0]
    assert Change.objects.count() == 2
    undo_change(author=teammate, corpus=similar_corpus)
    response = client.post(url, fields | {"tick": 2}, headers={"HX-Request": "true"})
    assert (response.status_code, Change.objects.count()) == (409, 3)


def test_an_expired_sign_in_is_reported_and_keeps_the_ticks(screen, similar_corpus):
    page = screen.page
    page.goto(f"/corpora/{similar_corpus.pk}/words/?form=la")
    page.check("[data-tick-all]")
    page.context.clear_cookies(name="sessionid")
    screen.get_button(VALIDATE).click()
    expect(page.get_by_role("alert")).to_contain_text("Sign in again")
    expect(page.locator("[name=tick]:checked")).to_have_count(4)


def test_rule_14_a_conflict_with_an_unconfirmed_batch_says_that_it_may_be_saved(screen, members, teammate):
    corpus = make_corpus(["la/DET vei/VERB la/DET femna/NOUN"], members=members)
    page = screen.page
    page.goto(f"/corpora/{corpus.pk}/words/?form=la")
    network = FaultyNetwork(page, "response")
    page.locator("[name=tick]").first.check()
    screen.get_button(VALIDATE).click()
    expect(page.get_by_text("This needs the server")).to_be_visible()
    network.restore_connection()
    page.locator("[name=tick]").last.check()
    screen.get_button(VALIDATE).click()
    expect(page.get_by_text("Your earlier attempt may have reached the server")).to_be_visible()
    assert [value.state for value in get_displayed_values(corpus, teammate)][::2] == ["gold", "suggested"]
