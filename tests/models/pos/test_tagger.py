"""Training and prediction, for each recipe that needs neither a download nor another program."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.core.document import Multiword
from corpora.formats import read_documents
from models.common.serialization import read_model_archive, write_model_archive
from models.pos import TaggerConfig
from models.pos.cross_validation import evaluate_leave_one_out
from models.pos.data import (
    Example,
    RuntimeContext,
    TransferResources,
    build_related_example,
    build_tagset,
    build_target_example,
)
from models.pos.serialization import deserialize_tagger, serialize_tagger
from models.pos.training import build_trainer, fit_tagger
from models.pos.transposition import load_default_word_list
from tests.support.factories import make_sentence
from tests.support.pos_data import CATALAN, OCCITAN, make_examples

CONTEXT = RuntimeContext()
OFFLINE_RECIPES = ["naive-bayes", "maxent", "light"]
NO_RESOURCES = TransferResources("oc")
CATALAN_RESOURCES = TransferResources("oc", {"ca": make_examples(CATALAN)}, word_pairs=load_default_word_list("oc"))


def tag_text(tagger, text):
    """Return the UPOS tags of the space-separated words of `text`, joined by spaces."""
    return " ".join(tagger.upos_head.predict_tags([text.split()], CONTEXT))


def predict_tag_probability(tagger, form, tag):
    head = tagger.upos_head
    return head.predict_proba([[form]], CONTEXT)[0, head.model.tags.index(tag)]


def read_examples(path):
    return [build_target_example(sentence) for document in read_documents(path) for sentence in document.sentences]


@pytest.fixture(scope="module")
def light_tagger():
    return fit_tagger(TaggerConfig("light"), CATALAN_RESOURCES, make_examples(OCCITAN), CONTEXT)


@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
def test_a_tagger_trained_on_gold_tags_correctly_after_serialization(recipe):
    tagger = fit_tagger(TaggerConfig(recipe), NO_RESOURCES, make_examples(OCCITAN), CONTEXT)
    file = io.BytesIO()
    write_model_archive(file, {}, serialize_tagger(tagger))
    _metadata, data = read_model_archive(file)
    assert tag_text(deserialize_tagger(data), "Lo gat canta .") == "DET NOUN VERB PUNCT"


@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
def test_with_no_gold_the_word_list_transfers_the_tags_of_a_related_language(recipe):
    tagger = fit_tagger(TaggerConfig(recipe), CATALAN_RESOURCES, [], CONTEXT)
    assert tag_text(tagger, "Aqueste vesin parla fòrça .") == "DET NOUN VERB ADV PUNCT"
    assert tag_text(tagger, "Lo can parla e balla .").split()[3] == "CCONJ"
    untransposed_tagger = fit_tagger(TaggerConfig(recipe, transpose=False), CATALAN_RESOURCES, [], CONTEXT)
    assert predict_tag_probability(tagger, "e", "CCONJ") > predict_tag_probability(untransposed_tagger, "e", "CCONJ")


@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
def test_partly_tagged_sentences_are_used_for_training(recipe):
    examples = make_examples([f"Lo vesin {verb} ailàs/INTJ ." for verb in ("parla", "canta", "manja", "dança") * 6])
    tagger = fit_tagger(TaggerConfig(recipe), CATALAN_RESOURCES, examples, CONTEXT)
    assert tag_text(tagger, "Lo vesin parla ailàs .") == "DET NOUN VERB INTJ PUNCT"


def test_self_training_learns_the_words_of_the_unlabelled_text():
    resources = TransferResources(
        "oc",
        related_examples=CATALAN_RESOURCES.related_examples,
        unlabelled_sentences=[["Lo", "vesin", "parla", "fòrça", "."]] * 9,
        word_pairs=CATALAN_RESOURCES.word_pairs,
    )
    tagger = fit_tagger(TaggerConfig("maxent", self_train=True), resources, [], CONTEXT)
    assert tagger.upos_head.model.lexicon["vesin"] == ["NOUN"]
    assert tag_text(tagger, "Lo vesin parla fòrça .") == "DET NOUN VERB ADV PUNCT"


@pytest.mark.parametrize("recipe", ["maxent", "light"])
def test_a_lexicon_entry_raises_the_probability_of_its_tag_for_an_unseen_word(recipe):
    def predict_verb_probability(lexicon):
        resources = TransferResources("oc", lexicon=lexicon)
        tagger = fit_tagger(TaggerConfig(recipe), resources, make_examples(OCCITAN * 3), CONTEXT)
        return predict_tag_probability(tagger, "zzz", "VERB")

    assert predict_verb_probability({"zzz": ["VERB"]}) > predict_verb_probability({})


def test_the_dialect_of_each_sentence_is_predicted():
    lines_by_dialect = {
        "gascon": "eth/DET gat/NOUN ei/AUX aquiu/ADV que/PART",
        "lengadocian": "lo/DET can/NOUN es/AUX aicí/ADV que/SCONJ",
    }
    examples = [build_target_example(make_sentence(line), dialect) for dialect, line in lines_by_dialect.items()] * 5
    model = fit_tagger(TaggerConfig("light"), NO_RESOURCES, examples, CONTEXT).upos_head.model
    features = model.transfer_model.extract_features([["lo", "can", "que"], ["que", "aquiu"]], CONTEXT)
    indices = model.dialect_classifier.predict(features.batch.original)
    assert [model.dialect_classifier.names[index] for index in indices] == ["lengadocian", "gascon"]


@pytest.mark.parametrize("recipe", ["maxent", "light"])
def test_an_xpos_tagset_with_no_gold_is_predicted_through_its_upos_mapping(recipe):
    tagset = {"Da": "DET", "Nc": "NOUN", "Vm": "VERB", "F": "PUNCT"}
    tagger = fit_tagger(TaggerConfig(recipe), CATALAN_RESOURCES, [], CONTEXT, xpos_datasets=[(tagset, [])])
    head = tagger.find_xpos_head({*tagset, "Rg"})
    assert head.predict_tags([["Lo", "vesin", "parla", "."]], CONTEXT) == ["Da", "Nc", "Vm", "F"]
    assert tagger.find_xpos_head({"ART", "NN"}) is None


@given(sentences=st.lists(st.lists(st.text(st.characters(codec="utf-8"), max_size=30), max_size=6), max_size=4))
def test_the_probabilities_of_any_token_sum_to_one(light_tagger, sentences):
    probabilities = light_tagger.upos_head.predict_proba(sentences, CONTEXT)
    assert len(probabilities) == sum(map(len, sentences))
    assert np.allclose(probabilities.sum(axis=1), 1, atol=1e-4)


def test_probabilities_do_not_depend_on_the_other_sentences_of_the_batch(light_tagger):
    single = light_tagger.upos_head.predict_proba([["Lo", "can"]], CONTEXT)
    batched = light_tagger.upos_head.predict_proba([["Parla", "."], ["Lo", "can"]], CONTEXT)
    assert np.allclose(single, batched[2:], atol=1e-4)


@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
@pytest.mark.parametrize("line", ["Òc/INTJ", "Òc/INTJ !/PUNCT"])
def test_one_or_two_tagged_tokens_are_enough_to_train(recipe, line):
    tagger = fit_tagger(TaggerConfig(recipe), NO_RESOURCES, make_examples([line]), CONTEXT)
    assert tag_text(tagger, "Òc") == "INTJ"


def test_related_examples_have_contractions_both_whole_and_split():
    variants = set()
    for number in range(20):
        sentence = make_sentence(f"de/ADP el/DET {number}/NUM")
        sentence.multiwords = [Multiword(1, 2, "del")]
        example = build_related_example(sentence)
        variants.add(tuple(zip(example.forms[:-1], example.tags[:-1], strict=True)))
    assert variants == {(("del", "ADP"),), (("de", "ADP"), ("el", "DET"))}


def test_leave_one_out_reports_the_percentage_of_unknown_tokens():
    texts = {"a": make_examples(OCCITAN), "b": [Example(["Lo", "lop"], ["DET", "NOUN"])]}
    trainer = build_trainer(TaggerConfig("maxent"), NO_RESOURCES, None, build_tagset([]), CONTEXT)
    result = list(evaluate_leave_one_out(trainer, texts, CONTEXT))[1]
    assert (result.text_name, result.unknown_percent) == ("b", 50)


@pytest.mark.parametrize(("recipe", "min_accuracy"), [("maxent", 88), ("light", 91.5)])
def test_a_tagger_of_the_occitan_treebank_is_accurate_and_calibrated(shared, recipe, min_accuracy):
    treebank_directory = shared / "data/treebanks/UD_Occitan-TTB"
    train_examples = read_examples(treebank_directory / "oc_ttb-ud-train.conllu")
    dev_examples = read_examples(treebank_directory / "oc_ttb-ud-dev.conllu")
    resources = TransferResources("oc", word_pairs=load_default_word_list("oc"))
    head = fit_tagger(TaggerConfig(recipe), resources, train_examples, CONTEXT).upos_head
    accuracy = head.evaluate(dev_examples, CONTEXT).percent
    assert accuracy >= min_accuracy
    confidences = head.predict_proba([example.forms for example in dev_examples], CONTEXT).max(axis=1)
    assert abs(100 * confidences.mean() - accuracy) < 3
