"""The built-in sample's corpora and wordnet."""

import zipfile

import pytest

from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exports.exporter import Export
from corpora.lexicons.queries import get_synsets, is_wordnet_installed, iterate_synsets
from corpora.models import Corpus, SentenceRow
from corpora.sample import load_sample
from tests.support.factories import make_corpus


@pytest.fixture
def sample(owner):
    """The sample's corpora, by language."""
    return {corpus.language: corpus for corpus in load_sample(owner)}


def test_each_language_has_train_and_test_gold_and_suggestions_to_review(sample):
    for language in ("gsw", "pcd", "oc", "fr"):
        sentences = sample[language].sentences
        assert set(sentences.filter(is_gold=True).values_list("split", flat=True)) == {"train", "test"}
        views = [view for _row, view in sentences.filter(is_gold=False).iter_views(SYSTEM_VIEWER)]
        states = {view.get_layer_value(token, "tag").state for view in views for token in view.tokens}
        assert states == {"suggested"}


def test_loading_twice_creates_no_duplicates_and_adds_the_second_user(sample, teammate):
    sentence_count = SentenceRow.objects.count()
    assert load_sample(teammate) == list(sample.values())
    assert SentenceRow.objects.count() == sentence_count
    assert Corpus.objects.visible_to(teammate).count() == 5


def test_an_existing_corpus_keeps_its_name(db):
    existing_corpus = make_corpus(["Adiu/INTJ"], name="Occitan sample")
    assert existing_corpus not in load_sample()
    assert Corpus.objects.get(language="oc", sample=True).name == "Occitan sample (2)"


def test_the_projected_senses_are_linked_and_in_the_sample_wordnet(sample):
    tokens = [token for row in sample["fr"].sentences.all() for token in row.content.tokens]
    senses = {token.sense for token in tokens if token.sense}
    assert all(token.links for token in tokens if token.sense)
    assert get_synsets(senses, sample=True).keys() == senses
    assert not is_wordnet_installed()


def test_the_sample_gold_can_be_exported(sample):
    assert b"".join(Export(sample["oc"], "conllu")).count(b"# sent_id") == 20


def test_the_sample_synsets_are_in_wordnet_3_0(sample, shared):
    with zipfile.ZipFile(shared / "data/wordnet/wordnet-3.0.zip") as archive:
        index = (line.split() for line in archive.read("wordnet/index.sense").decode().splitlines())
        wordnet_senses = {(key.partition("%")[0], offset) for key, offset, *_ in index}
    assert {
        (lemma, synset.id[:8]) for synset in iterate_synsets(sample=True) for lemma in synset.lemmas
    } <= wordnet_senses
