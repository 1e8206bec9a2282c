"""Senses in the reviewer's languages: synonyms, a pivot language, validated examples and translated definitions."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from corpora.formats.wordnet import LexiconEntry, Synset
from corpora.imports.lexicons import install_lexicon, install_wordnet
from models.translation import apertium
from tests.support.factories import get_rows, make_corpus, submit_answers

RIVER_BANK = "09213565-n"


@pytest.fixture
def catalan_lexicon(projection):
    install_lexicon("omw", "cat", "ca", [LexiconEntry("riba", RIVER_BANK)], sample=True)


def get_description(client, corpus):
    return client.get(reverse("api-sheet", args=[get_rows(corpus)[0].pk])).json()["senses"][RIVER_BANK]


def list_examples(client, corpus):
    response = client.get(reverse("api-sense-examples", args=[get_rows(corpus)[0].pk]), {"senses": RIVER_BANK})
    return ["{before}[{word}]{after}".format(**example) for example in response.json().get(RIVER_BANK, [])]


def make_example_corpus(name, members, author, **settings):
    corpus = make_corpus(
        [f"la {name} fleurie"], name=name, members=members, language="fr", layers=["sense"], sample=True, **settings
    )
    submit_answers(corpus, author, {2: RIVER_BANK}, layer="sense", validate=True)
    return corpus


def test_each_user_has_a_pivot_language(client, projection, catalan_lexicon, teammate, colleague):
    for name, lemmas in (("first", ["talus", "rive"]), ("second", ["rive"])):
        install_lexicon("omw", name, "fr", [LexiconEntry(lemma, RIVER_BANK) for lemma in lemmas], sample=True)
    client.force_login(teammate)
    response = client.post(reverse("api-preferences"), {"pivot_language": "de"})
    assert (response.status_code, "ca, fr" in response.text) == (400, True)
    client.post(reverse("api-preferences"), {"pivot_language": "ca"})
    description = get_description(client, projection)
    assert (description["synonyms"], description["pivot"]) == ("rive, talus", "riba")
    client.force_login(colleague)
    assert "pivot" not in get_description(client, projection)


def test_rule_3_examples_come_only_from_gold_that_the_user_may_see(
    client, projection, members, teammate, colleague, owner
):
    make_example_corpus("berge", members, colleague)
    make_example_corpus("privée", {colleague: "annotator"}, colleague)
    blind = make_example_corpus("aveugle", members, colleague, quorum=2)
    submit_answers(blind, owner, {2: RIVER_BANK}, layer="sense", validate=True)
    client.force_login(teammate)
    assert list_examples(client, projection) == ["la [berge] fleurie"]
    projection.control_percent = 100
    projection.save()
    assert list_examples(client, projection) == []


def test_without_a_translator_no_definition_is_translated(client, projection, teammate, monkeypatch):
    monkeypatch.setattr(apertium, "list_installed_pairs", list)
    client.force_login(teammate)
    url = reverse("api-sense-translations", args=[projection.pk])
    assert client.get(url, {"senses": RIVER_BANK}).json() == {"language": "", "definitions": {}}
    assert client.get(url, {"senses": ",".join([RIVER_BANK] * 13)}).status_code == 400


@pytest.mark.skipif("eng-cat" not in apertium.list_installed_pairs(), reason="needs Apertium's English-Catalan pair")
def test_the_list_shows_the_pivot_an_example_and_a_translation(screen, projection, catalan_lexicon, members, colleague):
    make_example_corpus("berge", members, colleague)
    page = screen.open_url(f"/sentences/{get_rows(projection)[0].pk}/#w2").page
    screen.get_button("More").click()
    page.select_option("#pivot-language", "ca")
    first_choice = screen.get_choices().first
    expect(first_choice).to_contain_text(re.compile("riba · bank.*✓ la berge fleurie"))
    expect(page.locator("#target")).to_be_focused()
    screen.get_button("More").click()
    screen.press_keys("Escape")
    expect(page.locator("#target")).to_be_focused()
    screen.press_keys("=")
    expect(first_choice).to_contain_text(re.compile("machine translation.* riu.*beside a river"))


def test_eight_senses_fit_a_laptop_screen_and_all_have_a_key(screen, members):
    synset_ids = [f"{number:08}-n" for number in range(1, 12)]
    install_wordnet(
        [Synset(key, ("right", "entitlement"), "a long definition " * 12) for key in synset_ids], sample=True
    )
    install_lexicon("omw", "fra", "fr", [LexiconEntry("droit", key) for key in synset_ids], sample=True)
    corpus = make_corpus(["droit/NOUN/droit"], members=members, language="fr", layers=["tag", "sense"], sample=True)
    screen.page.set_viewport_size({"width": 1366, "height": 650})
    screen.open_url(get_rows(corpus)[0].get_absolute_url())
    expect(screen.get_choices().nth(7)).to_be_in_viewport(ratio=0.99)
    screen.press_keys("PageDown 2")
    expect(screen.get_choices().nth(10)).to_have_attribute("aria-pressed", "true")
