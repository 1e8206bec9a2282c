"""Changed links on the review screen: the senses displayed at once are the ones that Enter stores."""

import pytest
from playwright.sync_api import expect

from tests.support.factories import get_displayed_values, get_rows, submit_answers
from tests.support.relinking_cases import BANK, CASES, HAPPEN, TODAY, make_projection

# Sends the steps as a key would, and returns the displayed senses before any response can arrive.
APPLY_STEPS = """async (steps) => {
    const script = document.querySelector("script[src*='review/main']");
    const { annotateWord, state } = await import(new URL("state.js", script.src));
    const { findWord, getValue } = await import(new URL("cells.js", script.src));
    for (const [layer, tokenId, value] of steps) annotateWord(layer, value, findWord(state.sentence, tokenId));
    return state.sentence.words.map((word) => [word.id, getValue(word, "sense")]).filter(([, sense]) => sense);
}"""


def get_gold_senses(corpus, user):
    items = get_displayed_values(corpus, user, layer="sense")
    assert {item.state for item in items} == {"gold"}
    return {token_id: item.value for token_id, item in enumerate(items, 1) if item.value}


def open_word(screen, corpus, token_id):
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w{token_id}")


def test_rule_14_the_browser_derives_the_same_senses_as_the_server(screen, members):
    for case, (steps, expected) in CASES.items():
        open_word(screen, make_projection(members, name=case), 1)
        assert dict(screen.page.evaluate(APPLY_STEPS, steps)) == expected, case
        screen.expect_saved()
        assert dict(screen.page.evaluate(APPLY_STEPS, [])) == expected, case


def test_rule_11_three_words_linked_to_one_source_word_have_one_sense(screen, members, teammate):
    corpus = make_projection(members)
    open_word(screen, corpus, 1)
    for form in ("ce", "qui", "arrivé"):
        screen.get_word(form).click()
        screen.get_word("happened", "#source").click()
    screen.press_keys("Enter")
    screen.expect_saved()
    assert get_gold_senses(corpus, teammate) == {4: HAPPEN, 5: BANK, 7: TODAY}


def test_rule_14_a_deleted_links_sense_does_not_return_as_the_models(screen, members, teammate):
    corpus = make_projection(members)
    open_word(screen, corpus, 5)
    screen.press_keys("Delete")
    screen.expect_saved()
    expect(screen.get_word("banque").locator(".sense")).to_have_text("")
    screen.press_keys("Enter")
    screen.expect_saved()
    assert get_gold_senses(corpus, teammate) == {7: TODAY}


@pytest.mark.parametrize("saved_step_count", [0, 1, 2])
def test_rule_14_relinking_then_enter_keeps_the_sense_whatever_is_saved(screen, members, teammate, saved_step_count):
    corpus = make_projection(members)
    open_word(screen, corpus, 6)
    steps = [screen.get_word("bank", "#source").click, lambda: screen.press_keys("ArrowLeft Delete")]
    for step in steps[:saved_step_count]:
        step()
        screen.expect_saved()
    screen.page.context.set_offline(True)
    for step in steps[saved_step_count:]:
        step()
    expect(screen.page.locator("#target .word:has(.sensed) .form")).to_have_text(["rive", "ici"])
    screen.press_keys("Enter")
    screen.page.context.set_offline(False)
    screen.expect_saved()
    assert get_gold_senses(corpus, teammate) == {6: BANK, 7: TODAY}


def test_enter_in_link_mode_keeps_only_the_link_at_the_cursor(screen, members, teammate):
    corpus = make_projection(members)
    submit_answers(corpus, teammate, {5: "2,3,4"}, layer="links")
    open_word(screen, corpus, 5)
    screen.press_keys("Shift+K ArrowRight Enter")
    screen.expect_saved()
    assert get_displayed_values(corpus, teammate, layer="links")[4].value == "3"


def test_removing_the_links_of_a_reviewed_sense_shows_a_notice(screen, members, teammate):
    corpus = make_projection(members)
    token = next(token for token in get_rows(corpus)[0].content.tokens if token.form == "banque")
    submit_answers(corpus, teammate, {token.id: BANK}, layer="sense")
    open_word(screen, corpus, token.id)
    screen.press_keys("Delete")
    expect(screen.page.get_by_text("The sense stays, because it was reviewed")).to_be_visible()
    screen.expect_saved()
    assert get_displayed_values(corpus, teammate, layer="links")[token.id - 1].value == ""
    assert get_displayed_values(corpus, teammate, layer="sense")[token.id - 1].value == BANK
