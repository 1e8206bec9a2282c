"""Rule 9 in every learner: copies of a test sentence are excluded, however they are tokenized."""

import pytest
from msgspec.structs import replace

from corpora.core.document import Multiword
from corpora.imports.lexicons import install_wordnet
from models.common.sentence_keys import compute_sentence_keys
from models.services.pos import report, word_lists
from models.services.projection.training import AlignerTrainer
from models.services.wsd.component import SENSE_CLASSIFIER
from tests.models.wsd import toy_wordnet
from tests.support.factories import make_corpus, make_sentence
from tests.support.pos_data import OCCITAN
from tests.support.training import train_senses, train_tagger

SPLIT_SENTENCE = "Bonzina/VERB/bonzinar a/ADP/a lo/DET/lo vesin/NOUN/vesin"
CONTRACTED_SENTENCE = "Bonzina/VERB/bonzinar al/ADP/al vesin/NOUN/vesin"


def are_copies(first, second, language="oc"):
    return not compute_sentence_keys(first, language).isdisjoint(compute_sentence_keys(second, language))


@pytest.mark.parametrize(
    ("first", "second", "language"),
    [
        ("Parla al vesin .", "Parla a lo vesin .", "oc"),
        ("Du pain aux noix", "De le pain à les noix", "fr-CA"),
        ("l'ostal es naut.", "L’ ostal es naut .", "oc"),
        ("le sous-ministre", "le sous - ministre", "fr"),
        ("I don't live in New_York", "I do n't live in New York", "en"),
        ("im Hüs", "i m Hüs", "gsw"),
        ("...", ". . .", "oc"),
    ],
)
def test_rule_9_tokenizations_of_one_sentence_share_a_key(first, second, language):
    assert are_copies(make_sentence(first), make_sentence(second), language)


def test_rule_9_a_multiword_token_or_a_text_comment_gives_the_written_form_in_any_language():
    written = make_sentence("Vive nel bosco")
    split = make_sentence("Vive in il bosco")
    assert are_copies(written, replace(split, multiwords=[Multiword(2, 3, "nel")]), "it")
    assert are_copies(written, split.replace_comment("text", "Vive nel bosco"), "it")


@pytest.mark.parametrize(("first", "second"), [("Lo can", "La can"), ("Art 1", "Art 2"), ("কাল", "কুল"), ("!", "?")])
def test_different_sentences_share_no_key(first, second):
    assert not are_copies(make_sentence(first), make_sentence(second))


@pytest.fixture
def corpus_with_copy(db):
    make_corpus([CONTRACTED_SENTENCE], trusted=True, split="test", name="Test")
    return make_corpus([*OCCITAN, SPLIT_SENTENCE], trusted=True)


def test_rule_9_a_tagger_does_not_train_on_a_retokenized_copy(corpus_with_copy):
    version = train_tagger("oc", recipe="light")
    assert {source.role: source.size for source in version.sources} == {"gold": 34, "raw": 34}
    assert b"bonzina" not in version.file.read()


def test_rule_9_the_report_does_not_train_on_a_copy(corpus_with_copy):
    [examples] = report.read_examples_by_document(corpus_with_copy).values()
    assert [example.forms for example in examples] == [make_sentence(line).forms for line in OCCITAN]


def test_rule_9_projection_does_not_learn_lemmas_from_a_copy(corpus_with_copy):
    make_corpus(["Zumzum/VERB/zumzumar"], trusted=True, name="Control")
    trainer = AlignerTrainer("en", "oc", sample=False)
    trainer.add_language_data()
    verb_lemmas = trainer.model.gold_lemmas["VERB"]
    assert verb_lemmas["Zumzum"] == "zumzumar" and "Bonzina" not in verb_lemmas


def test_rule_9_the_word_list_takes_no_gloss_from_a_copy(db):
    glossed = make_sentence("Zum/ADP al/ADP vesin/NOUN")
    glossed.tokens[0].gloss = "vers"
    corpus = make_corpus([glossed] * 5, trusted=True)
    assert word_lists.derive_gloss_pairs(corpus) == 1
    make_corpus(["Zum a lo vesin"], split="test", name="Test")
    assert word_lists.derive_gloss_pairs(corpus) == 0


def test_rule_9_a_sense_classifier_does_not_train_on_a_copy(db):
    install_wordnet(toy_wordnet.SYNSETS)
    settings = {"language": "fr", "layers": ["sense"], "trusted": True}
    make_corpus([*toy_wordnet.LINES, f"de/ADP le/DET zut/NOUN/zut/{toy_wordnet.FISH}"], name="Train", **settings)
    make_corpus([f"du/ADP zut/NOUN/zut/{toy_wordnet.FISH}"], name="Test", split="test", **settings)
    version = train_senses("fr", recipe="light")
    assert version.scores["test"].total == 1
    assert "zut#n" not in SENSE_CLASSIFIER.load_model(version).inventory.rows
