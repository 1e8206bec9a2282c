"""Training a sense classifier from English gold and a wordnet alone, by the command, the page and the API."""

import pytest
from django.core.management import call_command

from corpora.exceptions import UserError
from corpora.imports.lexicons import install_lexicon, install_wordnet
from models.services.wsd.component import SENSE_CLASSIFIER
from tests.models.wsd import toy_wordnet as toy
from tests.support.factories import get_rows, make_corpus
from tests.support.training import train_senses


def make_english_corpus(synset_id, name="English", trusted=True, **settings):
    lines = [f"{name} mouse/NOUN/mouse/{synset_id}"] * 5
    return make_corpus(lines, name=name, language="en", layers=["sense"], trusted=trusted, **settings)


def train_from_english(language="fr", **arguments):
    return train_senses(language, recipe="light", close=["en"], **arguments)


def get_suggested_sense(corpus):
    return get_rows(corpus)[0].suggestions["sense"][2].value


def list_sources(version):
    return [(source.name, source.role) for source in version.sources]


@pytest.fixture
def raw_corpus(db):
    install_wordnet(toy.SYNSETS)
    install_lexicon("omw", "French", "fr", toy.FRENCH)
    return make_corpus(["une/DET souris/NOUN"], name="French", language="fr", layers=["sense"])


def test_the_command_trains_with_no_french_sense(raw_corpus):
    make_english_corpus(toy.DEVICE)
    call_command("train", "senses", "--lang", "fr", "--from", "en", "--recipe", "light")
    assert get_suggested_sense(raw_corpus) == toy.DEVICE


def test_the_api_takes_english_as_a_close_language(raw_corpus, client, admin):
    make_english_corpus(toy.DEVICE)
    client.force_login(admin)
    body = {"kind": "senses", "language": "fr", "recipe": "light", "close": ["en"]}
    client.post("/api/train/", body, content_type="application/json")
    assert get_suggested_sense(raw_corpus) == toy.DEVICE


def test_the_page_offers_english_to_other_languages_and_remembers_the_choice(raw_corpus, client, admin):
    make_english_corpus(toy.DEVICE)
    client.force_login(admin)
    assert "from_english" not in client.get("/models/languages/en/").text
    client.post("/models/languages/fr/", {"kind": "senses", "recipe": "light", "from_english": "on"})
    assert list_sources(SENSE_CLASSIFIER.get_active_version("fr")) == [("English", "close")]
    assert 'id="senses_from_english" checked' in client.get("/models/languages/fr/").text


def test_only_english_gold_outside_the_test_split_is_read(raw_corpus):
    make_english_corpus(toy.DEVICE)
    make_english_corpus(toy.RODENT, "Test", split="test")
    make_english_corpus(toy.RODENT, "Unreviewed", trusted=False)
    make_english_corpus(toy.RODENT, "Excluded", use_for_training=False)
    assert list_sources(train_from_english()) == [("English", "close")]


def test_a_chosen_english_corpus_is_combined_with_the_senses_of_the_language(raw_corpus):
    make_english_corpus(toy.RODENT, "Other")
    make_corpus(toy.LINES, name="Imported", language="fr", layers=["sense"])
    version = train_from_english(corpora=[make_english_corpus(toy.DEVICE)])
    assert list_sources(version) == [("Imported", "suggested"), ("English", "close")]


def test_the_errors_name_what_is_missing(raw_corpus):
    with pytest.raises(UserError, match="--from en"):
        train_senses("fr", recipe="light")
    with pytest.raises(UserError, match="no English gold"):
        train_from_english()
    make_english_corpus(toy.DEVICE)
    with pytest.raises(UserError, match="Spanish has no wordnet"):
        train_from_english("es")
