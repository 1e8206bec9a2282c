import re

from playwright.sync_api import expect

from annotate.review.shortcuts import COMMANDS, assign_tag_shortcuts
from corpora.core.document import Sentence, Token
from corpora.core.tagsets import Tag
from corpora.models import Corpus
from harness.review_screen import ReviewScreen, sign_in
from tests.support.factories import add_suggestions, get_displayed_values, get_rows, make_corpus, submit_answers


def get_values(corpus, user, index=0, layer="tag"):
    return " ".join(item.value or "_" for item in get_displayed_values(corpus, user, index, layer))


def test_one_key_sets_a_tag_and_enter_validates_the_rest(screen, corpus, teammate):
    add_suggestions(corpus, {"la": "PRON", "vei": "NOUN"})
    screen.open_url(f"/corpora/{corpus.pk}/queue/").expect_current_word("la")
    screen.press_keys("p")
    screen.expect_current_word("vei")
    screen.press_keys("Enter")
    screen.expect_words("La femna la canta .")
    screen.expect_saved()
    assert (get_values(corpus, teammate), get_rows(corpus)[0].is_gold) == ("DET NOUN PRON VERB PUNCT", True)


def test_space_cycles_through_doubtful_words_and_a_digit_selects_an_alternative(screen, members, teammate):
    corpus = make_corpus(["la e/X vei"], members=members)
    add_suggestions(corpus, {"la": "DET", "vei": "VERB"}, runners_up=(("PRON", 0.3),))
    screen.open_url(f"/corpora/{corpus.pk}/queue/").press_keys("Space")
    screen.expect_current_word("vei")
    screen.press_keys("Space 2")
    screen.expect_tags("PRON X VERB")


def test_the_mouse_does_all_that_the_keys_do(screen, corpus, teammate):
    screen.open_url(f"/corpora/{corpus.pk}/queue/").get_word("la").click()
    screen.get_button("PRON").click()
    screen.get_button("Validate: tag").click()
    screen.expect_words("La femna la canta .")
    screen.get_button("Undo").click()
    screen.expect_tags("DET NOUN PRON VERB PUNCT")
    assert [item.state for item in get_displayed_values(corpus, teammate)].count("gold") == 1


def test_azerty_caps_lock_and_other_scripts_give_the_same_keys(screen, members):
    corpus = make_corpus(["a b c d"], members=members)
    add_suggestions(corpus, dict.fromkeys("abcd", "X"), runners_up=(("SYM", 0.3),))
    screen.open_url(f"/corpora/{corpus.pk}/queue/")
    for key, code in (("é", "Digit2"), ("a", "KeyQ"), ("N", "KeyN"), ("ব", "KeyV")):
        screen.page.dispatch_event("#target", "keydown", {"key": key, "code": code})
    screen.expect_tags("SYM ADJ NOUN VERB")


def test_a_held_enter_validates_one_sentence(screen, corpus):
    screen.open_url(f"/corpora/{corpus.pk}/queue/").page.keyboard.down("Enter")
    screen.expect_words("La femna la canta .")
    screen.page.keyboard.down("Enter")
    screen.expect_saved()
    assert [row.is_gold for row in get_rows(corpus)] == [True, False, False]


def test_each_of_35_tags_has_a_key_of_its_own():
    corpus = Corpus(tag_column="xpos", tagset=[Tag(f"{a}{b}") for a in "NVADPC" for b in "cpmasr"])
    keys = [tag.key for tag in assign_tag_shortcuts(corpus)]
    assert len(set(keys) - {""} - {command.key for command in COMMANDS}) == 35
    assert (keys[0], keys[6]) == ("n", "v")


def test_a_corpus_reviews_its_own_tagset_by_key_or_by_name(screen, members, teammate):
    tagset = [Tag(f"T{number}", "NOUN" if number < 30 else "VERB") for number in range(45)]
    corpus = make_corpus(["a b"], members=members, tag_column="xpos", tagset=tagset)
    key = assign_tag_shortcuts(corpus)[33].key
    screen.open_url(f"/corpora/{corpus.pk}/queue/").press_keys(f"Shift+{key}" if key.isupper() else key)
    screen.fill_field("Shift+T", "t44")
    screen.expect_tags("T33 T44")
    screen.expect_saved()
    assert [
        token.upos for token in get_rows(corpus)[0].get_view(corpus.get_viewer(teammate)).get_gold_sentence().tokens
    ] == ["VERB"] * 2


def test_lemma_features_and_gloss_are_set_in_place(screen, corpus, teammate):
    submit_answers(corpus, teammate, {2: "femèla"}, layer="lemma", index=1)
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w4").press_keys("Shift+L f")
    expect(screen.page.locator("#completions li")).to_have_text(["femèla"])
    screen.press_keys("Backspace")
    screen.page.keyboard.type("v")
    screen.page.click("#fields [data-character=é]")
    screen.page.keyboard.type("ser\n")
    screen.press_keys("Shift+F p 3 m i Enter")
    screen.fill_field("Shift+G", "voir|regarder")
    expect(screen.page.locator("[name=gloss]:invalid")).to_be_focused()
    screen.page.keyboard.press("Escape")
    screen.fill_field("Shift+G", "voir")
    screen.expect_saved()
    typed = [get_displayed_values(corpus, teammate, layer=layer)[3].value for layer in ("lemma", "feats", "gloss")]
    assert typed == ["véser", "Mood=Ind|Person=3", "voir"]
    screen.expect_texts("#source .form", "El can la veu .")


def test_a_flag_a_comment_and_another_language_sit_on_a_word(screen, corpus, teammate):
    screen.open_url(f"/sentences/{get_rows(corpus)[1].pk}/#w2").press_keys("Shift+U")
    screen.fill_field("Shift+C", "French?")
    screen.fill_field("Shift+O", "fr")
    screen.expect_saved()
    assert get_values(corpus, teammate, 1, "lang") == "_ fr _ _ _"
    screen.page.context.clear_cookies()
    sign_in(screen.page, "owner")
    screen.open_url(f"/corpora/{corpus.pk}/queue/?queue=flagged").expect_current_word("femna")
    expect(screen.page.locator("#notes")).to_have_text("teammate: ⚑ not sureteammate: French?")


def test_guidelines_and_tag_descriptions_are_one_key_away(screen, corpus):
    Corpus.objects.update(guidelines="Participles are verbs.", tagset=[Tag("AUX", "AUX", "èsser and aver only")])
    screen.open_url(f"/corpora/{corpus.pk}/queue/").press_keys("?")
    expect(screen.page.locator("#help[open]")).to_contain_text(
        re.compile("Participles are verbs.*èsser and aver only", re.S)
    )


def test_every_word_has_a_url_and_continue_resumes(screen, corpus):
    screen.open_url(f"/corpora/{corpus.pk}/queue/").press_keys("Enter ArrowRight n")
    expect(screen.page).to_have_url(re.compile(rf"/sentences/{get_rows(corpus)[1].pk}/#w3$"))
    screen.expect_saved()
    screen.page.goto("/")
    screen.page.click("text=Continue")
    screen.expect_words("La femna la canta .")
    screen.press_keys("Shift+Enter Backspace")
    screen.expect_words("La femna la canta .")


def test_the_queue_by_word_goes_from_one_occurrence_to_the_next(screen, corpus, teammate):
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w3")
    with screen.page.expect_navigation(url=re.compile("queue=word")):
        screen.page.select_option("#queue select", "word")
    screen.expect_current_word("la")
    screen.press_keys("p d p")
    expect(screen.page.locator("#notice")).to_have_attribute("data-state", "finished")
    screen.expect_saved()
    assert get_values(corpus, teammate, 1) == "DET NOUN PRON VERB PUNCT"


def test_a_curator_settles_a_disagreement_by_keyboard(page, members, teammate, colleague, owner):
    corpus = make_corpus(["Lo/DET can/NOUN la/DET"], members=members, quorum=2)
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    submit_answers(corpus, colleague, validate=True)
    sign_in(page, "owner")
    screen = ReviewScreen(page).open_url(f"/corpora/{corpus.pk}/queue/?queue=disputed")
    expect(screen.get_choices()).to_have_text([re.compile("PRON.*teammate"), re.compile("DET.*colleague")])
    screen.press_keys("Enter")
    expect(screen.page.locator("#notice")).to_have_attribute("data-state", "undecided")
    screen.press_keys("1")
    screen.expect_saved()
    assert (get_values(corpus, owner), get_rows(corpus)[0].is_gold) == ("DET NOUN PRON", True)


def test_arrows_follow_right_to_left_text_and_bengali_stays_whole(screen, members):
    arabic = make_corpus(["كتب الولد درسا"], members=members, name="Arabic", language="ar")
    screen.open_url(f"/corpora/{arabic.pk}/queue/").press_keys("ArrowLeft")
    screen.expect_current_word("الولد")
    assert screen.get_word("الولد").bounding_box()["x"] < screen.get_word("كتب").bounding_box()["x"]
    bengali = make_corpus(
        [Sentence([Token(1, "র‍্যাব"), Token(2, "পড়ে")])], members=members, name="Bengali", language="bn"
    )
    screen.open_url(f"/corpora/{bengali.pk}/queue/").expect_words("র‍্যাব পড়ে")


def test_the_theme_can_be_switched_and_is_remembered(screen, corpus):
    def get_background_colour():
        return screen.page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = get_background_colour()
    screen.get_button("Switch between light and dark").click()
    screen.open_url(f"/corpora/{corpus.pk}/queue/")
    assert get_background_colour() != light


def test_enter_stops_on_a_word_without_a_tag(screen, members):
    corpus = make_corpus(["la/DET vei ./PUNCT"], members=members)
    screen.open_url(f"/corpora/{corpus.pk}/queue/").press_keys("End Enter")
    screen.expect_current_word("vei")
    expect(screen.page.locator("#notice")).to_have_attribute("data-state", "untagged")


def test_sentences_that_are_undone_in_a_burst_are_served_again(screen, corpus):
    screen.open_url(f"/corpora/{corpus.pk}/queue/").press_keys("Enter Enter")
    screen.expect_words("Parla al vesin .")
    for _ in range(2):
        screen.page.keyboard.press("Control+z")
    screen.expect_words("Lo can la vei .")
    screen.press_keys("Enter")
    screen.expect_words("La femna la canta .")


def test_a_retraining_does_not_change_the_sentence_that_is_being_read(screen, members):
    corpus = make_corpus(["la vei"], members=members)
    add_suggestions(corpus, {"la": "DET", "vei": "VERB"})
    screen.open_url(f"/corpora/{corpus.pk}/queue/")
    add_suggestions(corpus, {"la": "DET", "vei": "NOUN"})
    screen.press_keys("p")
    screen.expect_saved()
    screen.expect_tags("PRON VERB")
