"""Rule 14: answers that are sent late, and what an undo says and leaves in position."""

import pytest
from playwright.sync_api import expect

from corpora.models import Change
from harness.review_screen import ReviewScreen
from tests.annotate.review.network import FaultyNetwork
from tests.support.factories import get_displayed_values, get_rows, submit_answers, submit_edit


def open_first_sentence(screen, corpus):
    """Open it on `la`, and wait until the rest of the queue is loaded."""
    with screen.page.expect_response(lambda response: "/next/" in response.url and not response.json()["sheet"]):
        return screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/?queue=order#w3")


@pytest.fixture
def prefetched_screen(screen, corpus):
    return open_first_sentence(screen, corpus)


def expect_notice(screen, text):
    expect(screen.page.locator("#notice [data-when=text]")).to_have_text(text)


def assert_validated_and_correctable(screen, corpus, user, index):
    expect(screen.page.locator("#target .word[data-state=gold]")).to_have_count(5)
    screen.press_keys("Home x")
    screen.expect_saved()
    assert get_displayed_values(corpus, user, index)[0].value == "X"


@pytest.mark.parametrize("sender", ["same tab", "other tab"])
def test_rule_14_late_validations_show_and_raise_no_conflict(prefetched_screen, corpus, teammate, sender):
    screen = prefetched_screen
    network = FaultyNetwork(screen.page, "request")
    screen.press_keys("Enter Enter")
    screen.page.goto(f"/corpora/{corpus.pk}/")
    open_first_sentence(screen, corpus)
    if sender == "other tab":
        ReviewScreen(screen.page.context.new_page()).open_url(f"/sentences/{get_rows(corpus)[2].pk}/").expect_saved()
    network.restore_connection()
    screen.expect_saved()
    assert_validated_and_correctable(screen, corpus, teammate, 0)
    screen.open_url(f"/sentences/{get_rows(corpus)[1].pk}/")
    assert_validated_and_correctable(screen, corpus, teammate, 1)


def test_rule_14_a_sentence_prefetched_before_its_late_validation_is_current(prefetched_screen, corpus, teammate):
    screen = prefetched_screen
    network = FaultyNetwork(screen.page, "request")
    screen.press_keys("Shift+Enter Enter")
    screen.page.goto(f"/corpora/{corpus.pk}/")
    open_first_sentence(screen, corpus)
    network.restore_connection()
    screen.expect_saved()
    screen.press_keys("Shift+Enter")
    assert_validated_and_correctable(screen, corpus, teammate, 1)


def test_rule_14_back_to_the_review_screen_shows_what_is_saved(screen, corpus):
    # The screen rewrites its URL to this form, so Back finds the page in the HTTP cache.
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w3").press_keys("p")
    screen.expect_saved()
    screen.page.goto(f"/corpora/{corpus.pk}/")
    screen.page.go_back()
    screen.expect_tags("DET NOUN PRON VERB PUNCT")


def test_undoing_a_validation_returns_to_the_word_that_was_current(prefetched_screen):
    prefetched_screen.press_keys("Enter Control+z")
    expect_notice(prefetched_screen, "Undone: your answers on 5 words, in “Lo can la vei .”.")
    prefetched_screen.expect_words("Lo can la vei .")
    prefetched_screen.expect_current_word("la")


def test_undoing_work_elsewhere_names_it_and_keeps_the_position(screen, corpus, teammate):
    submit_edit(corpus, teammate, "respell", 3, "vezin", index=2)
    submit_answers(corpus, teammate, {2: "ADJ"}, index=1)
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w4").press_keys("Control+z")
    expect_notice(screen, "Undone: tag ADJ on “femna”, in “La femna la canta .”.")
    screen.press_keys("Control+z")
    expect_notice(screen, "Undone: teammate respelled a word, in “Parla al vesin .”.")
    screen.expect_words("Lo can la vei .")
    screen.expect_current_word("vei")


def test_undoing_a_split_leaves_the_sentence_that_it_removes(screen, corpus, teammate):
    submit_edit(corpus, teammate, "split-sentence", 3)
    [tail] = [row for row in get_rows(corpus) if row.content.forms == ["la", "vei", "."]]
    screen.open_url(f"/sentences/{tail.pk}/").press_keys("Control+z")
    screen.expect_words("Lo can la vei .")


def test_undo_during_a_conflict_does_not_take_back_saved_work(prefetched_screen, corpus, teammate):
    submit_answers(corpus, teammate, {3: "ADV"})
    prefetched_screen.press_keys("p")
    dialog = prefetched_screen.page.locator("#conflict")
    expect(dialog).to_be_visible()
    prefetched_screen.press_keys("Escape Control+z")
    expect(dialog).to_be_visible()
    assert Change.objects.count() == 1
