"""Rule 14: every write of the review screen and the concordance, with its request or its response dropped."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from corpora.models import Change
from tests.annotate.review.network import WRITE_URL, FaultyNetwork
from tests.support.factories import get_displayed_values, get_rows, submit_answers

pytestmark = pytest.mark.parametrize("dropped_part", ["request", "response"])

UNREACHABLE = "This needs the server"
# In order: the kind, the button, the word under the cursor, what is typed, and the resulting sentence.
EDITS = [
    ("respell", "Respell", "vei", "vetz", "Lo can la vetz ."),
    ("split", "Split at the spaces", "vetz", "ve tz", "Lo can la ve tz ."),
    ("merge", "Merge with the next word", "ve", None, "Lo can la vetz ."),
    ("multiword", "Make a multiword", "Lo", "e lo", "e lo can la vetz ."),
    ("split-sentence", "Start a new sentence", "vetz", None, "e lo can la"),
    ("merge-sentences", "Merge with the next sentence", "can", None, "e lo can la vetz ."),
    ("retype", "Correct the text", "can", "Un gat dormís .", "Un gat dormís ."),
    ("set-aside", "Set it aside", "gat", None, "Un gat dormís ."),
    ("bring-back", "Bring back", "gat", None, "Un gat dormís ."),
]


@contextmanager
def expect_one_change(page, dropped_part, kind):
    """Yield a faulty network. The block must retry one write, which must be applied once, as a change of `kind`."""
    change_count = Change.objects.count()
    network = FaultyNetwork(page, dropped_part)
    yield network
    page.unroute(WRITE_URL)
    network.assert_retried_with_one_key()
    assert [change.kind for change in Change.objects.order_by("pk")[change_count:]] == [kind]


def resend_outbox(screen, network):
    screen.expect_save_state("offline")
    network.restore_connection()
    screen.page.evaluate("dispatchEvent(new Event('online'))")
    screen.expect_saved()


def open_first_sentence(screen, corpus):
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w3")


def get_tags(corpus, user, index=0):
    return " ".join(item.value for item in get_displayed_values(corpus, user, index))


def test_rule_14_answers_flags_comments_and_validation_are_applied_once(screen, corpus, teammate, dropped_part):
    open_first_sentence(screen, corpus)
    actions = [
        lambda: screen.press_keys("Shift+U"),
        lambda: screen.fill_field("Shift+C", "clitic?"),
        lambda: screen.fill_field("Shift+L", "lo"),
        lambda: screen.press_keys("p"),
        lambda: screen.press_keys("Enter"),
    ]
    for perform_action in actions:
        with expect_one_change(screen.page, dropped_part, "judge") as network:
            perform_action()
            resend_outbox(screen, network)
    answers = get_rows(corpus)[0].judgements_by_user[teammate.pk].annotations
    assert [answers[layer][3].value for layer in ("flag", "comment", "lemma", "tag")] == ["1", "clitic?", "lo", "PRON"]
    assert len(answers["tag"]) == 5


def test_rule_14_senses_and_links_are_applied_once(screen, projection, teammate, dropped_part):
    screen.open_url(f"/sentences/{get_rows(projection)[0].pk}/#w2")
    for key in ("Delete", "Shift+B"):
        with expect_one_change(screen.page, dropped_part, "judge") as network:
            screen.press_keys(key)
            resend_outbox(screen, network)
    values = [get_displayed_values(projection, teammate, layer=layer)[1].value for layer in ("links", "sense")]
    assert values == ["", "bad-translation"]


def test_rule_14_each_text_edit_is_applied_once(screen, corpus, dropped_part):
    open_first_sentence(screen, corpus)
    for kind, button, form, typed, expected_words in EDITS:
        screen.get_word(form).click()
        screen.press_keys("Shift+E")
        if typed:
            screen.page.fill("#edit textarea" if kind == "retype" else "#edit-word input", typed)
        with expect_one_change(screen.page, dropped_part, kind) as network:
            screen.get_button(button).click()
            expect(screen.page.locator("#edit [role=alert]")).to_contain_text(UNREACHABLE)
            screen.expect_save_state("unconfirmed")
            network.restore_connection()
            screen.get_button(button).click()
            expect(screen.page.locator("#edit")).to_be_hidden()
            screen.expect_saved()
        screen.expect_words(expected_words)
        assert (get_rows(corpus)[0].content.forms, get_rows(corpus)[0].is_excluded) == (
            expected_words.split(),
            kind == "set-aside",
        )


def test_rule_14_a_retried_undo_or_redo_acts_on_one_answer(screen, corpus, teammate, dropped_part):
    for token_id, tag in ((1, "X"), (2, "ADJ"), (3, "PRON")):
        submit_answers(corpus, teammate, {token_id: tag})
    open_first_sentence(screen, corpus)
    steps = [
        ("undo", "Control+z", "X ADJ DET VERB PUNCT"),
        ("undo", "Control+z", "X NOUN DET VERB PUNCT"),
        ("redo", "Control+Shift+z", "X ADJ DET VERB PUNCT"),
    ]
    for kind, key, expected_tags in steps:
        with expect_one_change(screen.page, dropped_part, kind) as network:
            screen.press_keys(key)
            screen.expect_save_state("unconfirmed")
            network.restore_connection()
            screen.press_keys(key)
            screen.expect_saved()
        screen.expect_tags(expected_tags)
        assert get_tags(corpus, teammate) == expected_tags


def test_rule_14_an_unconfirmed_undo_keeps_its_key_through_a_reload(screen, corpus, teammate, dropped_part):
    submit_answers(corpus, teammate, {2: "ADJ"})
    submit_answers(corpus, teammate, {3: "PRON"})
    open_first_sentence(screen, corpus)
    with expect_one_change(screen.page, dropped_part, "undo") as network:
        screen.press_keys("Control+z")
        screen.expect_save_state("unconfirmed")
        screen.page.reload()
        screen.expect_save_state("unconfirmed")
        network.restore_connection()
        screen.get_button("try again").click()
        screen.expect_saved()
    screen.expect_tags("DET ADJ DET VERB PUNCT")


def test_rule_14_an_undo_after_a_new_answer_is_not_a_retry(screen, corpus, teammate, dropped_part):
    submit_answers(corpus, teammate, {2: "ADJ"})
    open_first_sentence(screen, corpus)
    network = FaultyNetwork(screen.page, dropped_part)
    screen.press_keys("Control+z")
    screen.expect_save_state("unconfirmed")
    expected_tags = f"DET {'ADJ' if dropped_part == 'request' else 'NOUN'} DET VERB PUNCT"
    screen.expect_tags(expected_tags)
    network.restore_connection()
    screen.press_keys("p Control+z")
    expect(screen.page.locator("#notice")).to_contain_text("Undone: tag PRON on “la”")
    assert get_tags(corpus, teammate) == expected_tags


def test_rule_14_a_revert_from_the_history_is_applied_once(screen, corpus, teammate, dropped_part):
    submit_answers(corpus, teammate, {3: "PRON"})
    open_first_sentence(screen, corpus)
    screen.press_keys("Shift+H")
    with expect_one_change(screen.page, dropped_part, "undo") as network:
        screen.get_button("Revert").click()
        expect(screen.page.locator("#fragment > [role=alert]")).to_contain_text(UNREACHABLE)
        screen.expect_save_state("unconfirmed")
        network.restore_connection()
        screen.get_button("Revert").click()
        screen.expect_saved()
    screen.expect_tags("DET NOUN DET VERB PUNCT")


def test_rule_14_a_conflict_resolution_is_applied_once(screen, corpus, teammate, dropped_part):
    open_first_sentence(screen, corpus)
    submit_answers(corpus, teammate, {3: "ADV"})
    screen.press_keys("p")
    screen.expect_save_state("conflict")
    with expect_one_change(screen.page, dropped_part, "judge") as network:
        screen.get_button("Save the ticked answers").click()
        resend_outbox(screen, network)
    screen.expect_tags("DET NOUN PRON VERB PUNCT")
    assert get_tags(corpus, teammate) == "DET NOUN PRON VERB PUNCT"


@pytest.mark.parametrize("closes_dialog", [False, True])
def test_rule_14_a_batch_of_similar_words_is_applied_once(screen, corpus, teammate, dropped_part, closes_dialog):
    open_first_sentence(screen, corpus)
    screen.press_keys("p")
    screen.get_button("Correct the 2 similar").click()
    with expect_one_change(screen.page, dropped_part, "judge") as network:
        screen.get_button("Validate the ticked words").click()
        expect(screen.page.get_by_role("alert")).to_contain_text(UNREACHABLE)
        screen.expect_save_state("unconfirmed")
        network.restore_connection()
        if closes_dialog:
            screen.page.keyboard.press("Escape")
        screen.get_button("try again" if closes_dialog else "Validate the ticked words").click()
        expect(screen.page.locator("#notice")).to_contain_text("2 words validated.")
        screen.expect_saved()
    assert get_tags(corpus, teammate, 1) == "PRON NOUN PRON VERB PUNCT"


def test_rule_14_the_concordances_batch_and_undo_are_applied_once(screen, corpus, teammate, dropped_part):
    submit_answers(corpus, teammate, {2: "ADJ"})
    page = screen.page
    page.goto(f"/corpora/{corpus.pk}/words/?form=la")
    page.select_option("[data-set-all]", "PRON")
    steps = [
        ("judge", "Validate the ticked words", "3 words validated.", "DET ADJ PRON VERB PUNCT"),
        ("undo", "Undo", "Undone: your answers on 3 words in 2 sentences.", "DET ADJ DET VERB PUNCT"),
    ]
    for kind, button, message, expected_tags in steps:
        with expect_one_change(page, dropped_part, kind) as network:
            screen.get_button(button).click()
            expect(page.get_by_role("alert")).to_contain_text(UNREACHABLE)
            expect(page.get_by_role("status")).to_have_count(0)
            network.restore_connection()
            screen.get_button(button).click()
            expect(page.get_by_role("status")).to_have_text(message)
        assert get_tags(corpus, teammate) == expected_tags
