import re

from playwright.sync_api import expect

from corpora.formats.wordnet import LexiconEntry
from corpora.imports.lexicons import install_lexicon
from tests.support.factories import get_displayed_values, get_rows, make_corpus, make_translated_sentence


def get_senses(corpus, user, index=0):
    return [item.value for item in get_displayed_values(corpus, user, index, "sense")]


def open_word(screen, corpus, word, index=0):
    return screen.open_url(f"/sentences/{get_rows(corpus)[index].pk}/#w{word}")


def test_candidates_come_from_the_projection_the_source_word_and_the_lemma(screen, projection, teammate):
    expected = [
        r"bank n. ‹ slope.*projected.*beside a river.*fished from",
        "source word.*keeps money",
        "lexicon.*premises",
    ]
    expect(open_word(screen, projection, 2).get_choices()).to_have_text([re.compile(text) for text in expected])
    screen.press_keys("2")
    screen.expect_saved()
    assert get_senses(projection, teammate)[1] == "08420278-n"


def test_all_of_wordnet_can_be_searched_whatever_the_tag(screen, projection, teammate):
    open_word(screen, projection, 1).fill_field("/", "rise")
    expect(screen.page.locator("#target")).to_be_focused()
    expect(screen.get_choices()).to_have_text([re.compile("to go up")])
    screen.press_keys("1")
    screen.expect_saved()
    assert get_senses(projection, teammate)[0] == "01968569-v"


def test_a_digit_chooses_among_the_displayed_results_unless_an_id_is_being_typed(screen, projection, teammate):
    open_word(screen, projection, 1).fill_field("/", "01968569-v")
    expect(screen.get_choices()).to_have_text([re.compile("to go up")])
    screen.press_keys("/ s l o")
    expect(screen.get_choices()).to_have_text([re.compile("not level")])
    screen.press_keys("1")
    screen.expect_saved()
    assert get_senses(projection, teammate)[0] == "09437454-n"


def test_an_expression_of_the_lexicon_is_a_candidate_with_its_span(screen, projection, teammate):
    install_lexicon("omw", "expressions", "fr", [LexiconEntry("taux d'intérêt", "09437454-n")], sample=True)
    open_word(screen, projection, 5).get_choices().filter(has_text="not level").click()
    screen.expect_saved()
    assert get_senses(projection, teammate)[4] == "09437454-n|6,7"


def test_a_sense_can_be_rejected_in_three_ways(screen, projection, teammate):
    open_word(screen, projection, 2).press_keys("0 , c Shift+B , e Shift+R")
    screen.expect_saved()
    assert get_senses(projection, teammate)[1:5] == ["", "bad-translation", "", "wrong-source"]


def test_a_sense_that_wordnet_lacks_is_defined_once_and_reused(screen, projection, teammate):
    open_word(screen, projection, 2, index=1).fill_field("Shift+N", "a savings account")
    screen.expect_saved()
    open_word(screen, projection, 2).fill_field("/", "savings")
    expect(screen.get_choices()).to_have_text([re.compile("new sense.*a savings account")])
    screen.get_choices().click()
    screen.expect_saved()
    assert get_senses(projection, teammate)[1] == get_senses(projection, teammate, 1)[1] == "new:a savings account"


def test_a_span_covers_several_words_and_may_have_a_gap(screen, projection, teammate):
    open_word(screen, projection, 5).press_keys("Shift+S ArrowRight Space Enter")
    screen.expect_saved()
    assert get_senses(projection, teammate)[4] == "13319032-n|7"
    screen.get_word("d'").click(modifiers=["Shift"])
    screen.expect_saved()
    assert get_senses(projection, teammate)[4] == "13319032-n|6,7"


def test_a_new_link_is_drawn_and_brings_its_sense(screen, projection, teammate):
    expect(open_word(screen, projection, 3).page.locator("#links path")).to_have_count(0)
    screen.press_keys("Shift+K ArrowRight Space Enter")
    expect(screen.page.locator("#links path.current")).to_have_count(1)
    expect(screen.get_choices().first).to_contain_text(re.compile("rise.*projected"))
    screen.get_word("raises", "#source").click()
    screen.expect_saved()
    assert get_senses(projection, teammate)[2] == ""


def test_one_key_unlinks_a_word_and_enter_moves_a_link(screen, projection, teammate):
    open_word(screen, projection, 1).press_keys("Delete ArrowRight Shift+K ArrowRight Enter")
    screen.expect_saved()
    assert [item.value for item in get_displayed_values(projection, teammate, layer="links")][:2] == ["", "3"]


def test_correcting_the_translation_keeps_the_work_on_unchanged_words(screen, projection, teammate):
    open_word(screen, projection, 2).press_keys("2 End Shift+E")
    screen.page.fill("#edit textarea", "La banque relève son taux d' intérêt")
    screen.page.keyboard.press("Enter")
    screen.expect_words("La banque relève son taux d' intérêt")
    screen.expect_current_word("relève")
    assert (
        get_senses(projection, teammate)[1],
        get_displayed_values(projection, teammate, layer="sense")[1].state,
    ) == (
        "08420278-n",
        "gold",
    )


def test_a_long_sentence_keeps_its_text_and_the_current_link_in_view(screen, members):
    words = " ".join(["maison/NOUN", "de/ADP", "la/DET"] * 20)
    long = make_translated_sentence(words, words, {n: [61 - n] for n in range(1, 61)})
    open_word(screen, make_corpus([long], members=members, layers=["tag", "sense", "links"]), 60)
    for selector in ("#target .word >> nth=59", "#source .word >> nth=0", "#links path", "#written mark"):
        expect(screen.page.locator(selector)).to_be_in_viewport(ratio=0.9)


def test_enter_right_after_changing_links_stores_the_senses_that_follow(screen, projection, teammate):
    open_word(screen, projection, 2).page.context.set_offline(True)
    screen.press_keys("Delete ArrowRight Shift+K ArrowRight Enter Enter")
    screen.page.context.set_offline(False)
    screen.expect_saved()
    assert get_senses(projection, teammate)[1:3] == ["", "01968569-v"]
