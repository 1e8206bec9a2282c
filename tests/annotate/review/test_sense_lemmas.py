"""The lemma of each sense is displayed, can be corrected, and is validated with the sense."""

import pytest
from playwright.sync_api import expect

from corpora.core.visibility import SYSTEM_VIEWER
from corpora.reports.gold_wordnet import build_gold_wordnet
from tests.support.factories import get_displayed_values, get_rows, make_corpus, make_sentence, submit_answers

BANK = "08420278-n"
PRIMARY = "00182571-n"


@pytest.fixture
def french(members):
    text = make_sentence(
        f"Les/DET/le banques/NOUN/banque/{BANK} élections/NOUN/élection/{PRIMARY} primaires/ADJ/primaire "
        f"ouvertes/ADJ/ouvert caisses/NOUN//{BANK}"
    )
    text.tokens[2].span = (4,)
    return make_corpus([text], members=members, language="fr", layers=["sense"])


def get_published(corpus):
    return [pairing.lemma for pairing in build_gold_wordnet([(corpus, SYSTEM_VIEWER)])]


def open_word(screen, corpus, token_id):
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w{token_id}")


def expect_lemmas(screen, lemmas):
    expect(screen.page.locator("#target .sense-lemma:visible")).to_have_text(lemmas)


def test_rule_11_enter_validates_the_displayed_lemmas_and_no_others(screen, french, teammate):
    open_word(screen, french, 1)
    expect_lemmas(screen, ["banque", "élection primaires", "–"])
    screen.press_keys("Space")
    screen.expect_current_word("élections")
    screen.fill_field("Shift+L", "élection primaire")
    expect_lemmas(screen, ["banque", "élection primaire", "–"])
    screen.press_keys("Enter")
    screen.expect_saved()
    assert get_published(french) == ["banque", "élection primaire"]
    states = [item.state for item in get_displayed_values(french, teammate, layer="lemma")]
    assert states == ["suggested", "gold", "suggested", "suggested", "suggested", "empty"]


def test_rule_14_a_changed_span_displays_and_stores_a_new_lemma_offline(screen, french, teammate):
    submit_answers(french, teammate, {3: "élection primaire|4"}, layer="expression_lemma", validate=True)
    open_word(screen, french, 3)
    screen.page.context.set_offline(True)
    screen.get_word("ouvertes").click(modifiers=["Shift"])
    expect_lemmas(screen, ["banque", "élection primaires ouvertes", "–"])
    screen.press_keys("Enter")
    screen.page.context.set_offline(False)
    screen.expect_saved()
    assert get_published(french) == ["banque", "élection primaires ouvertes"]


def test_senses_validated_without_their_lemmas_are_reviewed_from_the_wordnet_page(screen, french, teammate):
    submit_answers(french, teammate, layer="sense", validate=True)
    screen.page.goto("/wordnets/fr/")
    screen.page.get_by_role("link", name="Review 1 sentence").click()
    screen.expect_current_word("élections")
    screen.fill_field("Shift+L", "élection primaire")
    screen.press_keys("End")
    screen.fill_field("Shift+L", "caisse")
    screen.press_keys("Enter")
    screen.expect_saved()
    screen.page.goto("/wordnets/fr/")
    expect(screen.page.locator("tbody th")).to_have_text(["banque", "caisse", "élection primaire"])
    expect(screen.page.locator("#unreviewed-lemmas")).to_have_count(0)


def test_a_curator_decides_between_two_blind_expression_lemmas(screen, french, owner, teammate, colleague):
    text = get_rows(french)[0].content
    members = {teammate: "curator", owner: "annotator", colleague: "annotator"}
    blind = make_corpus([text], members=members, name="Blind", language="fr", layers=["sense"], quorum=2)
    submit_answers(blind, owner, {3: "élection primaires|4"}, layer="expression_lemma", validate=True)
    submit_answers(blind, colleague, {3: "élection primaire|4"}, layer="expression_lemma", validate=True)
    screen.open_url(f"/corpora/{blind.pk}/queue/?queue=disputed").expect_current_word("élections")
    expect_lemmas(screen, ["banque", "élection primaires ≠ élection primaire", "–"])
    screen.press_keys("2 Enter")
    screen.expect_saved()
    assert get_published(blind) == ["banque", "élection primaire"]


def test_choosing_a_sense_in_the_word_queue_validates_its_lemma(screen, french):
    screen.open_url(f"/corpora/{french.pk}/queue/?queue=word&word=banques").press_keys("1")
    screen.expect_saved()
    assert get_published(french) == ["banque"]


def test_rule_11_a_concordance_batch_validates_the_lemmas_of_single_words(screen, french):
    for sense in (BANK, PRIMARY):
        screen.page.goto(f"/corpora/{french.pk}/words/?sense={sense}")
        screen.page.check("[data-tick-all]")
        screen.get_button("Validate the ticked words").click()
        expect(screen.page.locator("tbody .badge.gold").first).to_be_visible()
    assert get_published(french) == ["banque"]
