import re

from playwright.sync_api import expect

from corpora.models import Change
from tests.support.factories import add_suggestions, get_displayed_values, get_rows, make_corpus, submit_answers


def get_tags(corpus, user, form):
    words = [(row.get_view(corpus.get_viewer(user)), token) for row in get_rows(corpus) for token in row.content.tokens]
    return [view.get_layer_value(token, "tag").value for view, token in words if token.form == form]


def test_similar_words_are_filtered_previewed_corrected_and_undone_at_once(screen, members, teammate):
    lines = ["la/DET vei/VERB", "la/DET canta/VERB", "la/DET femna/NOUN", "la/DET sap/VERB", "la/DET ven/VERB"]
    corpus = make_corpus(lines, members=members)
    screen.open_url(f"/corpora/{corpus.pk}/queue/").press_keys("p")
    expect(screen.page.locator("#notice")).to_contain_text("Correct the 4 similar", use_inner_text=True)
    screen.press_keys("Shift+A")
    screen.page.fill("[name=right_tag]", "VERB")
    screen.page.keyboard.press("Enter")
    expect(screen.page.locator("[name=tick]")).to_have_count(3)
    screen.page.get_by_label("[la] sap").uncheck()
    screen.get_button("Validate the ticked words").click()
    expect(screen.page.locator("#notice")).to_contain_text("2 words validated.", use_inner_text=True)
    assert get_tags(corpus, teammate, "la") == ["PRON", "PRON", "DET", "DET", "PRON"]
    screen.page.reload()
    screen.press_keys("Control+z")
    expect(screen.page.locator("#notice")).to_contain_text("Undone: your answers on 2 words in 2 sentences.")
    screen.expect_words("la vei")
    assert get_tags(corpus, teammate, "la") == ["PRON", "DET", "DET", "DET", "DET"]
    screen.page.reload()
    screen.press_keys("Control+Shift+z")
    expect(screen.page.locator("#notice")).to_contain_text("Redone: your answers on 2 words in 2 sentences.")
    assert get_tags(corpus, teammate, "la") == ["PRON", "PRON", "DET", "DET", "PRON"]


def test_a_page_of_occurrences_is_judged_at_once(screen, corpus, teammate):
    screen.page.goto(f"/corpora/{corpus.pk}/words/?form=la")
    screen.page.select_option("[data-set-all]", "PRON")
    screen.page.focus("[name=value-2]")
    screen.page.select_option("[name=value-2]", "DET")
    screen.get_button("Validate the ticked words").click()
    expect(screen.page.locator(".lines .badge.gold")).to_have_count(3)
    assert (get_tags(corpus, teammate, "la"), get_tags(corpus, teammate, "La")) == (["PRON", "PRON"], ["DET"])
    screen.page.keyboard.press("Control+z")
    expect(screen.page.locator(".lines .badge.gold")).to_have_count(0)


def test_a_batch_with_one_stale_line_saves_nothing_and_keeps_the_choices(screen, corpus, teammate):
    screen.page.goto(f"/corpora/{corpus.pk}/words/?form=la")
    screen.page.select_option("[data-set-all]", "PRON")
    submit_answers(corpus, teammate, {2: "ADJ"}, index=1)
    screen.get_button("Validate the ticked words").click()
    expect(screen.page.get_by_role("alert")).to_contain_text("Nothing was saved")
    assert Change.objects.count() == 1
    screen.get_button("Validate the ticked words").click()
    expect(screen.page.locator(".lines .badge.gold")).to_have_count(3)
    assert get_tags(corpus, teammate, "la") == ["PRON", "PRON"]


def test_words_and_sentences_are_resegmented_from_the_screen(screen, corpus):
    screen.open_url(f"/sentences/{get_rows(corpus)[2].pk}/#w2")
    for typed, words in (("a lo", "Parla a lo vesin ."), ("à", "Parla à lo vesin .")):
        screen.press_keys("Shift+E Control+a")
        screen.page.keyboard.type(f"{typed}\n")
        screen.expect_words(words)
    for button, words in (("Merge with the next word", "Parla al vesin ."), ("Start a new sentence", "Parla")):
        screen.press_keys("Shift+E")
        screen.get_button(button).click()
        screen.expect_words(words)
    screen.press_keys("Shift+E")
    screen.get_button("Merge with the next sentence").click()
    screen.expect_words("Parla al vesin .")


def test_a_rejected_edit_says_why_and_keeps_what_was_typed(screen, corpus):
    screen.open_url(f"/sentences/{get_rows(corpus)[2].pk}/#w2").press_keys("Shift+E")
    screen.page.fill("#edit-word input", "a lo")
    screen.get_button("Split at the spaces").click()
    expect(screen.page.locator("#edit [role=alert]")).to_contain_text("change no letter")
    expect(screen.page.locator("#edit-word input")).to_have_value("a lo")
    screen.get_button("Set it aside").click()
    expect(screen.page.locator("#aside")).to_be_visible()


def test_history_shows_who_changed_what_and_reverts_ones_own(screen, corpus, teammate, colleague):
    submit_answers(corpus, teammate, {3: "PRON"})
    submit_answers(corpus, colleague, {2: "ADJ"})
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/").press_keys("Shift+H")
    expected = [r"colleague answered\s+can · tag: NOUN → ADJ\s*$", r"teammate answered\s+la · tag: DET → PRON\s+Revert"]
    expect(screen.page.locator(".history tr")).to_have_text([re.compile(text) for text in expected])
    screen.get_button("Revert").click()
    screen.expect_tags("DET ADJ DET VERB PUNCT")


def test_the_consistency_page_leads_to_varying_and_disputed_gold(screen, members):
    corpus = make_corpus(["e/X la/DET vei/VERB", "e/X la/PRON vei/VERB"], members=members, trusted=True)
    add_suggestions(corpus, {"la": "PRON"}, confidence=0.97)
    screen.page.goto(f"/corpora/{corpus.pk}/consistency/")
    screen.page.click("text=/PRON ×1/")
    expect(screen.page.locator("[name=tick]")).to_have_count(2)
    screen.page.go_back()
    screen.page.get_by_role("link", name="la", exact=True).click()
    screen.expect_tags("X DET VERB")
    screen.expect_current_word("la")


def test_every_count_of_the_overview_opens_its_queue(screen, corpus, teammate):
    submit_answers(corpus, teammate, validate=True, index=1)
    for count, words in (("Gold", "La femna la canta ."), ("To review", "Lo can la vei .")):
        screen.page.goto(f"/corpora/{corpus.pk}/")
        expect(screen.page.get_by_role("row", name="teammate").get_by_role("cell")).to_have_text(
            ["teammate", "1", "5", "–", "100%"]
        )
        screen.page.locator(".counts div", has_text=count).get_by_role("link").click()
        screen.expect_words(words)
    assert get_displayed_values(corpus, teammate)[0].state == "suggested"
