"""Which data a tagger is trained on, and the suggestions that it stores."""

import pytest

from corpora.core.tagsets import Tag
from corpora.exceptions import UserError
from corpora.formats.wordnet import LexiconEntry
from corpora.imports import lexicons
from models.services import versions
from models.services.inference import annotate_sentences
from models.services.pos import word_lists
from models.services.pos.component import TAGGER
from models.services.pos.dataset import PosDataset, read_test_examples
from models.services.suggestions import add_missing_suggestions, predict_on_gold, refresh_corpus_suggestions
from tests.support.factories import get_displayed_values, get_rows, make_corpus, make_sentence, submit_answers
from tests.support.pos_data import CATALAN, OCCITAN
from tests.support.training import train_tagger

pytestmark = pytest.mark.django_db
UNIQUE_SENTENCE = "Zorglub/PROPN/Zorglub bonzina/VERB/bonzinar"


def train_occitan(**options):
    return train_tagger("oc", **{"recipe": "light"} | options)


def get_source_sizes(version):
    return {(source.name, source.role): source.size for source in version.sources}


def get_suggestions(corpus, index=0, layer="tag"):
    return list(get_rows(corpus)[index].suggestions.get(layer, {}).values())


def tag_line(line):
    [sentence] = annotate_sentences(TAGGER, [make_sentence(line)], "oc")
    return sentence.tokens


def test_with_no_gold_training_says_so_and_names_the_option(corpus):
    with pytest.raises(UserError, match=r"Occitan, Catalan, French.*--as gold"):
        train_occitan()


def test_rule_9_test_sentences_are_scored_on_and_never_trained_on_even_as_raw_text_or_as_copies():
    make_corpus([*OCCITAN, UNIQUE_SENTENCE], trusted=True)
    make_corpus([UNIQUE_SENTENCE], trusted=True, split="test", name="Test")
    version = train_occitan()
    assert get_source_sizes(version) == {("Occitan", "raw"): 34, ("Occitan", "gold"): 34}
    assert version.scores["test"].total == 2
    assert b"bonzina" not in version.file.read()


def test_rule_9_the_test_split_of_a_related_language_is_trained_on():
    make_corpus(CATALAN, trusted=True, split="test", name="Catalan", language="ca")
    assert get_source_sizes(train_occitan()) == {("Catalan", "close"): sum(len(line.split()) for line in CATALAN)}
    with pytest.raises(UserError, match="no gold"):
        train_occitan(close=[])


@pytest.mark.parametrize("corpus_settings", [{"use_for_training": False}, {"sample": True}, {"is_published": False}])
def test_rule_9_a_corpus_can_be_kept_out_of_training(corpus_settings):
    make_corpus(OCCITAN, trusted=True)
    make_corpus([UNIQUE_SENTENCE], trusted=True, name="Apart", **corpus_settings)
    make_corpus(CATALAN, trusted=True, name="Catalan", language="ca", **corpus_settings)
    assert {source.name for source in train_occitan().sources} == {"Occitan"}


def test_naming_a_corpus_that_is_kept_out_is_rejected():
    with pytest.raises(UserError, match="kept out"):
        train_occitan(corpora=[make_corpus(OCCITAN, trusted=True, use_for_training=False)])


def test_only_gold_is_trained_on_and_a_word_is_gold_before_its_sentence(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    assert [example.tags for example in PosDataset("oc").target_examples] == [["", "", "PRON", "", ""]]


def test_an_unfinished_test_sentence_is_not_scored_on(members, teammate):
    corpus = make_corpus(OCCITAN, members=members, split="test")
    submit_answers(corpus, teammate, {1: "PRON"})
    submit_answers(corpus, teammate, index=1, validate=True)
    assert [example.forms[1] for example in read_test_examples("oc")] == ["femna"]


def test_retraining_reuses_the_transfer_model_until_its_data_or_the_word_list_change(corpus, teammate):
    def inspect_training():
        """Train, and return whether it pretrained, and whether the version lists the related corpus."""
        steps = set()
        version = train_occitan(progress=lambda done, total, step: steps.add(step.partition(":")[0]))
        return "Learning from close languages" in steps, ("Catalan", "close") in get_source_sizes(version)

    make_corpus(CATALAN, trusted=True, name="Catalan", language="ca")
    assert inspect_training() == (True, True)
    submit_answers(corpus, teammate, validate=True)
    assert inspect_training() == (False, True)
    word_lists.update_word_list("oc", False, {"vei": "veu", "can": "gos"})
    assert inspect_training() == (True, True)


def test_a_version_trained_on_bad_gold_does_not_replace_a_good_one():
    make_corpus(OCCITAN, trusted=True)
    make_corpus(
        [f"{line} {number}/NUM" for line in OCCITAN for number in range(4)], trusted=True, split="test", name="T"
    )
    bad = make_corpus(["Lo/X can/X manja/X ./X e/X"], trusted=True, name="Bad")
    good = train_occitan()
    worse = train_occitan(corpora=[bad])
    assert (worse.promotion_status, versions.get_active_version("pos", "oc")) == ("worse", good)


def test_refreshing_changes_suggestions_and_keeps_judgements_and_the_files_tags(members, teammate):
    make_corpus(OCCITAN, trusted=True, name="Gold")
    corpus = make_corpus(["Lo gat/ADJ canta ."], members=members)
    submit_answers(corpus, teammate, {3: "AUX"})
    version = train_occitan()
    assert refresh_corpus_suggestions(TAGGER, corpus) == 1
    assert [item.value for item in get_displayed_values(corpus, teammate)] == ["DET", "ADJ", "AUX", "PUNCT"]
    assert (get_suggestions(corpus)[1].value, get_suggestions(corpus)[1].origin) == ("NOUN", version.origin)
    assert add_missing_suggestions(corpus, corpus.sentences.filter(suggestions={})) == 0


def test_a_gold_sentence_is_tagged_by_a_model_that_was_trained_without_it():
    nouns = ["gat", "lop", "ors", "òme", "paire", "rei", "mèstre", "pastre"]
    corpus = make_corpus(
        ["Lo/DET can/INTJ parla/VERB", *(f"Lo/DET {noun}/NOUN parla/VERB" for noun in nouns)], trusted=True
    )
    train_occitan(recipe="naive-bayes")
    assert tag_line("Lo can parla")[1].upos == "INTJ"
    assert refresh_corpus_suggestions(TAGGER, corpus) == 0
    predict_on_gold(TAGGER, corpus)
    assert get_suggestions(corpus)[1].value == "NOUN"


def test_a_corpus_that_reviews_xpos_is_given_its_own_tags(members, teammate):
    make_corpus(OCCITAN, trusted=True, name="Gold")
    tagset = [Tag("Da", "DET"), Tag("Nm", "NOUN"), Tag("Nf", "NOUN"), Tag("Vm", "VERB")]
    corpus = make_corpus(["La vaca bramava", "La vaca manja"], members=members, tag_column="xpos", tagset=tagset)
    submit_answers(corpus, teammate, {1: "Da", 2: "Nf", 3: "Vm"})
    train_occitan()
    refresh_corpus_suggestions(TAGGER, corpus)
    assert [item.value for item in get_displayed_values(corpus, teammate, 1)] == ["Da", "Nf", "Vm"]
    noun = tag_line("La vaca manja")[1]
    assert (noun.upos, noun.xpos) == ("NOUN", "Nf")


@pytest.mark.parametrize("recipe", ["maxent", "light"])
def test_a_tagset_that_maps_to_no_upos_is_trained_on(members, teammate, recipe):
    corpus = make_corpus(["La vaca", "La vaca"], members=members, tag_column="xpos", tagset=[Tag("Da"), Tag("Nf")])
    other = make_corpus(["La vaca"], name="Other", tag_column="xpos", tagset=[Tag("Zz")])
    submit_answers(corpus, teammate, {1: "Da", 2: "Nf"})
    train_occitan(recipe=recipe)
    refresh_corpus_suggestions(TAGGER, corpus)
    refresh_corpus_suggestions(TAGGER, other)
    assert [item.value for item in get_displayed_values(corpus, teammate, 1)] == ["Da", "Nf"]
    assert {token.upos for token in tag_line("La vaca")} == {"X"}


def test_an_imported_lexicon_is_used_with_its_tags_as_upos():
    lexicons.install_lexicon("lexicon", "Lexicon", "oc", [LexiconEntry("Bèl", "ADJ"), LexiconEntry("bèl", "NOM")])
    assert PosDataset("oc").lexical_resources.lexicon == {"bèl": ["ADJ", "NOUN"]}


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [({"recipe": "best"}, "no recipe"), ({"recipe": "external", "external": "rm -r"}, "ORPAIL_TAGGERS")],
)
def test_an_unknown_recipe_or_external_tagger_is_rejected(options, expected_message):
    with pytest.raises(UserError, match=expected_message):
        train_occitan(**options)
