"""Several layers at once: the table, jump labels, the feature picker and completions."""

from playwright.sync_api import expect

from annotate.review.shortcuts import assign_feature_shortcuts
from corpora.core.document import Multiword
from corpora.formats.wordnet import LexiconEntry
from corpora.imports.lexicons import install_lexicon
from corpora.models import Corpus
from tests.support.factories import (
    add_suggestions,
    get_displayed_values,
    get_rows,
    make_corpus,
    make_sentence,
    submit_answers,
)

LAYERS = ["tag", "lemma", "feats", "gloss"]


def get_values(corpus, user, layer):
    return [item.value for item in get_displayed_values(corpus, user, layer=layer)]


def expect_active_cell(screen, form, layer):
    screen.expect_current_word(form)
    expect(screen.page.locator("#target .active")).to_have_attribute("data-layer", layer)


def test_the_table_has_the_same_keys_for_every_layer(screen, members, teammate):
    sentence = make_sentence("Parla/VERB de/ADP/de lo/DET/lo castèl/NOUN/castèl")
    sentence.multiwords = [Multiword(2, 3, "dau")]
    corpus = make_corpus([sentence], members=members, layers=LAYERS)
    install_lexicon("omw", "fra", "fr", [LexiconEntry(word, "02980441-n") for word in ("chou", "château", "cri")])
    add_suggestions(corpus, {"Parla": "parla"}, layer="lemma", runners_up=(("parlar", 0.3),))
    add_suggestions(corpus, {"Parla": "parler", "lo": "lui"}, layer="gloss")
    page = screen.open_url(get_rows(corpus)[0].get_absolute_url()).page
    expect(page.locator("#written")).to_have_text("Parla dau castèl")

    expect_active_cell(screen, "Parla", "lemma")
    screen.press_keys("2")
    expect_active_cell(screen, "Parla", "gloss")
    screen.press_keys("Space")
    expect_active_cell(screen, "lo", "gloss")
    expect(page.locator("#written mark")).to_have_text("dau")
    screen.press_keys("0 , d g c")
    expect(page.locator("#completions li").first).to_have_text("château")
    screen.press_keys("Tab , b g c h")
    expect(page.locator("#completions li").first).to_be_visible()
    screen.press_keys(f"{page.locator('#completions li').all_text_contents().index('chou') + 1}")
    screen.press_keys("Home ArrowDown ArrowLeft")
    expect_active_cell(screen, "de", "feats")

    screen.press_keys("Home Shift+F m i p 3 c a c Shift+D r r n s n p Enter")
    expect(page.locator("#target .feats").first).to_have_text("Case=Acc,Dat Mood=Ind Number=Plur Person=3")
    screen.press_keys("Enter")
    screen.expect_saved()
    assert get_values(corpus, teammate, "lemma")[0] == "parlar"
    assert get_values(corpus, teammate, "gloss") == ["parler", "chou", "", "château"]
    assert get_values(corpus, teammate, "feats")[0] == "Case=Acc,Dat|Mood=Ind|Number=Plur|Person=3"
    assert get_rows(corpus)[0].is_gold

    expect(page.locator("#columns")).to_contain_text("Transposed")
    screen.press_keys("*")
    expect(page.locator("#left")).to_be_visible()
    screen.press_keys("<")
    page.reload()
    screen.wait_until_ready()
    expect(page.locator("#left")).to_be_hidden()
    expect(page.locator("#columns")).to_be_hidden()


def test_the_features_of_other_words_with_the_tag_are_offered(screen, members, teammate, colleague):
    corpus = make_corpus(["cans/NOUN", "cats/NOUN pòrta/NOUN vaca/NOUN"], members=members, layers=["feats"])
    submit_answers(corpus, colleague, {1: "Gender=Masc|Number=Plur"}, layer="feats")
    screen.open_url(get_rows(corpus)[1].get_absolute_url())
    expect(screen.get_choices()).to_have_count(1)
    screen.press_keys("1 f g f n s ArrowDown f g f 2")
    expected = ["Gender=Masc Number=Plur", "Gender=Fem Number=Sing", "Gender=Fem Number=Sing"]
    expect(screen.page.locator("#target .feats")).to_have_text(expected)


def test_every_word_of_a_long_sentence_has_a_label(screen, members):
    corpus = make_corpus([" ".join(f"w{number}" for number in range(1, 71))], members=members, layers=["tag", "gloss"])
    url = get_rows(corpus)[0].get_absolute_url()
    screen.open_url(url)
    for keys, form in ((", n", "w14"), (", 1", "w27"), (", Shift+Z", "w62"), (", , h", "w70"), (", Escape", "w70")):
        screen.press_keys(keys)
        screen.expect_current_word(form)
    # In a pass without tags, a letter is enough. "g" opens the gloss, so it is no label.
    screen.open_url(f"{url}?layers=gloss").press_keys("h")
    screen.expect_current_word("w7")


def test_each_feature_and_each_value_has_its_own_key():
    features = assign_feature_shortcuts(Corpus())
    assert len({feature.key for feature in features} - {""}) == len(features)
    number = next(feature for feature in features if feature.name == "Number")
    assert [number.key, *(value.key for value in number.values[:2])] == ["n", "s", "p"]
    for feature in features:
        keys = [value.key for value in feature.values if value.key]
        assert len(set(keys)) == len(keys) == min(len(feature.values), 36)
