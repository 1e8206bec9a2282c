"""Choosing a pass and typing a normalized spelling on the review screen, in a browser."""

from playwright.sync_api import expect

from tests.support.factories import add_suggestions, export_conllu, get_displayed_values, get_rows, make_corpus


def test_rule_11_enter_validates_only_the_chosen_layers(screen, page, members, teammate):
    sentences = ["Lo/DET/lo gat/NOUN", "Los/DET/lo cans/NOUN/can"]
    corpus = make_corpus(sentences, members=members, layers=["tag", "lemma"])
    add_suggestions(corpus, {"gat": "gat"}, layer="lemma")
    screen.open_url(f"/corpora/{corpus.pk}/queue/?queue=order")
    page.click("#pass-menu")
    page.get_by_role("checkbox", name="lemma").uncheck()
    with page.expect_navigation():
        screen.get_button("Apply").click()
    expect(page.locator("#pass-menu")).to_contain_text("Pass: tag ▾")
    # The doubtful lemma of "gat" is not in the pass.
    screen.press_keys("Home Space")
    screen.expect_current_word("Lo")
    screen.press_keys("Enter")
    screen.expect_words("Los cans")
    screen.expect_saved()
    assert {value.state for value in get_displayed_values(corpus, teammate)} == {"gold"}
    assert {value.state for value in get_displayed_values(corpus, teammate, layer="lemma")} == {"suggested"}

    screen.open_url(f"/corpora/{corpus.pk}/queue/?queue=order")
    screen.expect_words("Los cans")
    expect(page.locator("#progress")).to_have_text("50%")
    screen.press_keys("Enter")
    screen.expect_saved()
    page.goto(f"/corpora/{corpus.pk}/queue/?queue=order")
    page.get_by_role("link", name="Review the other layers too").click()
    screen.expect_words("Lo gat")
    expect(page.locator("#pass-menu")).to_contain_text("Pass: tag, lemma")


def test_a_normalized_spelling_keeps_the_written_form(screen, members):
    corpus = make_corpus(["freda/ADJ"], members=members)
    screen.open_url(get_rows(corpus)[0].get_absolute_url())
    screen.fill_field("Shift+Z", "freja")
    screen.press_keys("Enter")
    screen.expect_saved()
    assert "1\tfreda\t_\tADJ\t_\t_\t_\t_\t_\tCorrectForm=freja\n" in export_conllu(corpus)
