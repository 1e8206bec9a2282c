"""The Try it page, and the pages and downloads of the gold wordnet."""

import pytest
from django.urls import reverse

from corpora.formats import InputFile, omw
from corpora.imports.lexicons import install_lexicon, install_wordnet
from corpora.models import Corpus
from corpora.sample import load_sample
from tests.models.wsd import toy_wordnet
from tests.support.factories import get_rows, make_corpus, make_sentence, submit_answers
from tests.support.training import train_senses


@pytest.fixture
def french_corpus(members, client, owner):
    install_wordnet(toy_wordnet.SYNSETS)
    install_lexicon("omw", "French", "fr", toy_wordnet.FRENCH)
    client.force_login(owner)
    return make_corpus(
        toy_wordnet.LINES, members=members, name="French", language="fr", layers=["sense"], licence="CC0"
    )


def validate_lemmas(corpus, user, index=0):
    submit_answers(corpus, user, dict(enumerate(get_lemmas(corpus, index), 1)), layer="lemma", index=index)


def get_lemmas(corpus, index):
    return [token.lemma for token in get_rows(corpus)[index].content.tokens]


def list_wordnet_rows(client, **query):
    rows = client.get(reverse("wordnet", args=["fr"]), query).context["rows"]
    return [(entry.lemma, entry.sense, sum(counts.values())) for entry, _, counts in rows]


def download_file(client, url_name, path):
    path.write_bytes(client.get(reverse(url_name, args=["fr"])).content)
    return path


def test_try_it_shows_each_words_tag_and_sense_as_text(french_corpus, client):
    train_senses("fr", recipe="light")
    page = client.post(reverse("try-it"), {"language": "fr", "text": "La rivière <b>coule</b>."}).text
    assert "flowing water with fish" in page
    assert "<small>DET</small>" in page
    assert "<b>" not in page


def test_try_it_offers_the_samples_models_separately(client, owner):
    client.force_login(owner)
    assert "No model has been trained yet" in client.get(reverse("try-it")).text
    load_sample(owner)
    train_senses("fr", sample=True)
    assert client.post(reverse("try-it"), {"language": "fr", "text": "Une souris."}).context["form"].errors
    assert "souris</bdi><sup>" in client.post(reverse("try-it"), {"language": "fr sample", "text": "Une souris."}).text


def test_only_gold_senses_are_listed_and_the_list_follows_review(french_corpus, client, owner):
    validate_lemmas(french_corpus, owner)
    validate_lemmas(french_corpus, owner, index=1)
    assert list_wordnet_rows(client) == []
    submit_answers(french_corpus, owner, {2: toy_wordnet.BANK, 6: "wrong-source"}, layer="sense")
    submit_answers(french_corpus, owner, layer="sense", index=1, validate=True)
    assert list_wordnet_rows(client) == [("argent", toy_wordnet.MONEY, 1), ("banque", toy_wordnet.BANK, 2)]


def test_a_lemma_an_english_word_or_a_synset_finds_a_row(french_corpus, client, owner):
    submit_answers(french_corpus, owner, layer="sense", validate=True)
    validate_lemmas(french_corpus, owner)
    for query in ("RIVIERE", "river", toy_wordnet.RIVER):
        assert list_wordnet_rows(client, q=query) == [("rivière", toy_wordnet.RIVER, 1)]


def test_an_expression_is_listed_whole(french_corpus, client, members):
    sentence = make_sentence(f"Taux/NOUN/taux/{toy_wordnet.RATE} d'/ADP/de intérêt/NOUN/intérêt")
    sentence.tokens[0].span = (2, 3)
    sentence.tokens[0].expression_lemma = "taux d'intérêt"
    make_corpus([sentence], members=members, trusted=True, name="Gold", language="fr", layers=["sense"])
    assert list_wordnet_rows(client) == [("taux d'intérêt", toy_wordnet.RATE, 1)]


def test_the_wordnet_hides_blind_judgements_from_annotators(french_corpus, client, members, owner, teammate, colleague):
    blind_corpus = make_corpus(
        [toy_wordnet.MUDDY], members=members, name="Blind", language="fr", layers=["sense"], quorum=2
    )
    for user in owner, colleague:
        submit_answers(blind_corpus, user, {2: toy_wordnet.FISH}, layer="sense")
        validate_lemmas(blind_corpus, user)
    assert list_wordnet_rows(client) == [("banque", toy_wordnet.FISH, 1)]
    client.force_login(teammate)
    assert list_wordnet_rows(client) == []
    response = client.get(reverse("wordnet-omw", args=["fr"]))
    assert response.status_code == 200
    assert toy_wordnet.FISH not in response.text


def test_other_peoples_corpora_and_the_sample_add_nothing(french_corpus, client, owner, outsider):
    make_corpus([toy_wordnet.MUDDY], trusted=True, name="Secret", language="fr", layers=["sense"])
    load_sample(owner)
    assert list_wordnet_rows(client) == []
    assert list_wordnet_rows(client, sample="")
    client.force_login(outsider)
    for url_name in ("wordnet", "wordnet-omw", "wordnet-lmf"):
        assert client.get(reverse(url_name, args=["fr"])).status_code == 404


def test_the_omw_file_reads_back(french_corpus, client, owner, tmp_path):
    submit_answers(french_corpus, owner, {3: "new:pleine de boue"}, layer="sense", validate=True)
    validate_lemmas(french_corpus, owner)
    source = InputFile(download_file(client, "wordnet-omw", tmp_path / "fr.tab"))
    assert omw.read_header(source)[1:] == ("fra", "CC0")
    assert [(entry.word, entry.value) for entry in omw.read_lemmas(source)] == [
        ("banque", toy_wordnet.SHORE),
        ("rivière", toy_wordnet.RIVER),
    ]


def test_the_wn_package_loads_the_lmf_file(french_corpus, client, owner, tmp_path):
    import wn

    submit_answers(
        french_corpus,
        owner,
        {2: toy_wordnet.LOAN, 3: "new:<pleine> de boue & d'eau", 6: toy_wordnet.MONEY},
        layer="sense",
    )
    submit_answers(french_corpus, owner, {3: "ADJ"})
    validate_lemmas(french_corpus, owner)
    wn.config.data_directory = tmp_path
    wn.add(download_file(client, "wordnet-lmf", tmp_path / "fr.xml"), progress_handler=None)
    wordnet = wn.Wordnet("orpail-fr")
    assert [synset.lemmas() for synset in wordnet.synsets("banque")[0].hypernyms()] == [["rivière"]]
    assert wordnet.synsets("boueux", pos="a")[0].definition() == "<pleine> de boue & d'eau"


def test_only_an_admin_makes_a_corpus_of_wordnets_examples(french_corpus, client, admin):
    assert client.post(reverse("wordnet-examples")).status_code == 403
    client.force_login(admin)
    assert "Make the corpus" in client.get(reverse("wordnets")).text
    client.post(reverse("wordnet-examples"))
    assert Corpus.objects.get(name="wordnet-examples").sentences.count() == 2
