"""Rule 14: a double press answers for one sentence. The page's clock is simulated."""

import pytest

from corpora.models import Change
from tests.support.factories import get_rows

DOUBLE_PRESS_MILLISECONDS = 90
FAST_READING_MILLISECONDS = 250


def open_with_paused_clock(screen, url):
    screen.page.clock.install(time=0)
    screen.open_url(url)
    screen.page.clock.pause_at(3600)


def test_rule_14_a_double_enter_validates_one_sentence_and_a_fast_reviewer_goes_on(screen, corpus):
    open_with_paused_clock(screen, f"/corpora/{corpus.pk}/queue/?queue=order")
    keyboard, clock = screen.page.keyboard, screen.page.clock
    keyboard.press("Enter")
    screen.expect_words("La femna la canta .")
    clock.run_for(DOUBLE_PRESS_MILLISECONDS)
    keyboard.press("Enter")
    clock.run_for(FAST_READING_MILLISECONDS - DOUBLE_PRESS_MILLISECONDS)
    screen.expect_saved()
    assert [row.is_gold for row in get_rows(corpus)] == [True, False, False]
    keyboard.press("Enter")
    screen.expect_words("Parla al vesin .")


@pytest.mark.parametrize("key", ["p", "1"])
def test_rule_14_a_double_press_in_the_queue_by_word_answers_once(screen, corpus, key):
    open_with_paused_clock(screen, f"/corpora/{corpus.pk}/queue/?queue=word&word=la")
    screen.page.keyboard.press(key)
    screen.expect_words("La femna la canta .")
    screen.page.clock.run_for(DOUBLE_PRESS_MILLISECONDS)
    screen.page.keyboard.press(key)
    screen.page.clock.resume()
    screen.expect_saved()
    assert Change.objects.count() == 1


def test_rule_14_a_double_click_validates_one_sentence(screen, corpus):
    with screen.page.expect_response(lambda response: "/next/" in response.url and not response.json()["sheet"]):
        screen.open_url(f"/corpora/{corpus.pk}/queue/?queue=order")
    screen.get_button("Validate: tag").dblclick()
    screen.expect_saved()
    assert [row.is_gold for row in get_rows(corpus)] == [True, False, False]
