"""The promotion score is measured on documents that the classifier was not trained on."""

import pytest

from corpora.exceptions import UserError
from corpora.services.sentences import add_sentences
from models.common.metrics import Score
from models.models import PromotionStatus
from models.services.training import rescore_version
from models.services.wsd.component import SENSE_CLASSIFIER
from tests.models.wsd.toy_wordnet import DEVICE, FISH, RODENT
from tests.support.factories import make_corpus, make_sentence
from tests.support.training import train_senses


def add_document(corpus, name, lines, splits):
    document = corpus.documents.create(name=name, is_published=True)
    add_sentences(document, [make_sentence(line) for line in lines], is_imported_gold=True, splits=splits)


@pytest.fixture
def gold_corpus(wordnet):
    """Nine documents in which `souris` is a rodent. Eight of them have a test sentence."""
    corpus = make_corpus([f"souris/NOUN/souris/{RODENT}"], language="fr", layers=["sense"], trusted=True)
    for number in range(2, 10):
        lines = [f"{word} souris/NOUN/souris/{RODENT}" for word in ("une", "la")]
        add_document(corpus, f"d{number}", lines, ["train", "test"])
    return corpus


def add_tenth_document(corpus):
    lines = [f"cette souris/NOUN/souris/{DEVICE}"] * 99 + [f"zut/NOUN/zut/{FISH}"]
    add_document(corpus, "d10", lines, ["train"] * len(lines))


def train_french():
    return train_senses("fr", recipe="light", refresh=False)


def test_the_tenth_document_is_scored_and_never_trained_on(gold_corpus):
    add_tenth_document(gold_corpus)
    version = train_french()
    assert version.scores["test"] == Score(0, 100)
    assert "test" not in version.metrics
    assert "zut#n" not in SENSE_CLASSIFIER.load_model(version).inventory.rows
    assert rescore_version(version) == Score(0, 100)


def test_without_held_out_gold_the_score_is_on_test_sentences_and_is_called_optimistic(gold_corpus):
    version = train_french()
    assert version.scores["test"] == Score(8, 8)
    assert version.metrics["test"].startswith("optimistic")


def test_a_version_from_before_the_held_out_document_is_compared_on_it(gold_corpus):
    train_french()
    add_tenth_document(gold_corpus)
    assert train_french().promotion_status == PromotionStatus.PASSED


def test_a_version_that_was_trained_on_a_held_out_document_is_not_compared_on_it(gold_corpus, monkeypatch):
    add_tenth_document(gold_corpus)
    with monkeypatch.context() as patch:
        patch.setattr("models.services.wsd.dataset.MAX_HELD_OUT_COUNT", 0)
        old_version = train_french()
    new_version = train_french()
    assert (new_version.promotion_status, new_version.is_active) == (PromotionStatus.UNTESTED, True)
    with pytest.raises(UserError, match="held out"):
        rescore_version(old_version)


def test_senses_that_are_only_in_a_held_out_document_give_a_clear_error(wordnet):
    corpus = make_corpus(["une souris"], language="fr", layers=["sense"])
    for number in range(2, 10):
        add_document(corpus, f"d{number}", ["une souris"], ["train"])
    add_tenth_document(corpus)
    with pytest.raises(UserError, match="are in held-out documents"):
        train_french()
