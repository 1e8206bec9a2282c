"""Taggers that run another program."""

import shlex
import sys

import pytest

from corpora.exceptions import UserError
from models.pos import TaggerConfig
from models.pos.data import RuntimeContext, TransferResources
from models.pos.serialization import serialize_tagger
from models.pos.training import fit_tagger
from models.pos.transposition import load_default_word_list

# Prints tags of TreeTagger's French tagset.
TAGGER_SOURCE = """
import sys
for word in sys.stdin.read().split():
    print(word, {"le": "DET:ART", "avec": "PRP"}.get(word, "NOM"), sep="\\t")
"""
EXTERNAL_CONFIG = TaggerConfig("external", external="tree")
PICARD_RESOURCES = TransferResources(
    "pcd",
    related_examples={"fr": []},
    unlabelled_sentences=[["ch'", "tchien", "aveuc", "ch'", "cat"]] * 20,
    word_pairs=load_default_word_list("pcd"),
)


def make_context(source=TAGGER_SOURCE):
    """Return a context in which the external tagger "tree" runs the Python code `source`."""
    return RuntimeContext(external_commands={"tree": shlex.join([sys.executable, "-c", source])})


def test_the_program_gets_transposed_words_and_its_tags_are_mapped_to_upos():
    tagger = fit_tagger(EXTERNAL_CONFIG, PICARD_RESOURCES, [], make_context())
    assert tagger.upos_head.predict_tags([["ch'", "tchien", "aveuc"]], make_context()) == ["DET", "NOUN", "ADP"]


def test_a_model_has_the_name_of_the_program_and_not_its_command():
    tagger = fit_tagger(EXTERNAL_CONFIG, PICARD_RESOURCES, [], make_context())
    values = serialize_tagger(tagger).values
    assert values["upos"]["model"]["name"] == "tree"
    assert "import sys" not in str(values)
    with pytest.raises(UserError, match="names no tagger “tree”"):
        tagger.upos_head.predict_tags([["ch'"]], RuntimeContext())


def test_the_program_can_tag_the_unlabelled_text_for_self_training():
    config = TaggerConfig("naive-bayes", self_train=True, external="tree")
    tagger = fit_tagger(config, PICARD_RESOURCES, [], make_context())
    assert tagger.upos_head.predict_tags([["ch'", "cat", "aveuc"]], RuntimeContext()) == ["DET", "NOUN", "ADP"]


@pytest.mark.parametrize(
    ("source", "expected_message"), [("print('a\\tNOM')", "1 tags for 2 words"), ("exit('no model')", "no model")]
)
def test_a_failure_of_the_program_is_reported(source, expected_message):
    context = make_context(source)
    tagger = fit_tagger(EXTERNAL_CONFIG, PICARD_RESOURCES, [], context)
    with pytest.raises(UserError, match=expected_message):
        tagger.upos_head.predict_tags([["ch'", "cat"]], context)
