"""The lemmatizer, the morphologizer and the glosser on stored corpora: training, suggestions and versions."""

import io

import pytest

from corpora.core.document import Sentence, Token
from corpora.formats.wordnet import LexiconEntry
from corpora.imports import lexicons
from models.services import versions
from models.services.inference import annotate_sentences
from models.services.layers.components import GLOSSER, LEMMATIZER
from models.services.pos.component import TAGGER
from models.services.rollback import replace_model_output
from models.services.uploads import import_version
from tests.annotate.test_corpus_pages import save_settings
from tests.compatibility.outputs import FIXTURE_DIRECTORY
from tests.support.factories import get_displayed_values, get_rows, make_corpus, make_sentence, submit_answers
from tests.support.layer_data import CATALAN, OCCITAN, make_annotated_sentence
from tests.support.training import train_pipeline

pytestmark = pytest.mark.django_db
ALL_LAYERS = ["tag", "lemma", "feats", "gloss"]


def get_values(corpus, user, layer, index=0):
    return [displayed.value for displayed in get_displayed_values(corpus, user, index, layer)]


def annotate_line(line):
    return annotate_sentences(TAGGER, [make_sentence(line)], "oc")[0].tokens


def test_one_training_suggests_every_layer_with_runners_up(members, teammate):
    make_corpus(OCCITAN, trusted=True, name="Gold")
    corpus = make_corpus(["Las gatas parlan ."], members=members, layers=ALL_LAYERS)
    trained = train_pipeline("oc")
    assert {"pos", "lemmas", "features", "glosses"} <= {kind for kind, version in trained.items() if version.is_active}
    assert get_values(corpus, teammate, "lemma") == ["lo", "gata", "parlar", "."]
    assert get_values(corpus, teammate, "feats")[1::2] == ["Gender=Fem|Number=Plur", ""]
    assert get_values(corpus, teammate, "gloss")[::2] == ["le", "parler"]
    unknown_word = get_rows(corpus)[0].suggestions["lemma"][2]
    assert unknown_word.origin == trained["lemmas"].origin
    assert 0 < unknown_word.confidence < 1
    assert "gatas" in dict(unknown_word.alternatives)


def test_a_related_language_gives_lemmas_and_features_without_gold(members, teammate):
    make_corpus(CATALAN, trusted=True, name="Catalan", language="ca")
    corpus = make_corpus(["Los gats parlan .", "Lo gat parla ."], members=members, layers=ALL_LAYERS)
    train_pipeline("oc")
    assert get_values(corpus, teammate, "lemma")[:2] == ["lo", "gat"]
    assert get_values(corpus, teammate, "feats")[1] == "Gender=Masc|Number=Plur"


def test_a_word_annotated_twice_is_not_blank_even_if_it_was_left_empty_more_often(members, teammate):
    corpus = make_corpus([f"Lo/DET can/NOUN {number}/NUM" for number in range(8)], members=members, layers=ALL_LAYERS)
    for index in range(7):
        answers = {"feats": {1: "Number=Sing", 3: "NumType=Card"}, "gloss": {1: "le", 3: "x"}, "lemma": {2: "can"}}
        if index < 2:
            answers["feats"][2] = "Gender=Masc"
            answers["gloss"][2] = "chien"
        for layer, values in answers.items():
            submit_answers(corpus, teammate, values, index=index, layer=layer)
        submit_answers(corpus, teammate, index=index, validate=True)
    train_pipeline("oc")
    assert [get_values(corpus, teammate, layer, 7)[1] for layer in ALL_LAYERS[1:]] == ["can", "Gender=Masc", "chien"]


def test_a_layer_is_learned_from_sentences_that_have_no_other_gold(members, teammate):
    make_corpus(["Lo/DET gat/NOUN"], trusted=True, name="Tags")
    corpus = make_corpus(["Lo can", "Un can"], members=members)
    submit_answers(corpus, teammate, {2: "chien"}, layer="gloss")
    assert [source.size for source in train_pipeline("oc")["glosses"].sources] == [1]
    assert get_values(corpus, teammate, "gloss", 1)[1] == "chien"


def test_suggestions_follow_a_corpus_inventory_and_gloss_language(members, teammate):
    make_corpus(OCCITAN, trusted=True, name="Gold")
    english = [make_annotated_sentence("can/NOUN/can//dog")]
    make_corpus(english, trusted=True, name="English", gloss_language="en")
    settings = {"feature_inventory": {"Number": ["Sing"]}, "gloss_language": "en"}
    corpus = make_corpus(["Lo can manja ."], members=members, layers=ALL_LAYERS, **settings)
    train_pipeline("oc")
    assert [get_values(corpus, teammate, layer)[1] for layer in ("feats", "gloss")] == ["Number=Sing", "dog"]
    assert annotate_line("Lo can manja .")[1].gloss == "chien"


def test_features_of_single_occurrences_are_not_taken_for_morphology():
    make_corpus([Sentence([Token(1, "de", "de", "ADP", feats="ExtPos=ADV")])], trusted=True)
    assert "features" not in train_pipeline("oc")


@pytest.mark.parametrize("gold", [OCCITAN, ["Los/DET cans/NOUN manjan/VERB ./PUNCT"]], ids=["all layers", "tags only"])
def test_a_lexicon_gives_lemmas_and_features(gold):
    make_corpus(gold, trusted=True)
    entry = LexiconEntry("fan", "VERB", "faire", features="Number=Plur|Person=3")
    lexicons.install_lexicon("lexicon", "Lexicon", "oc", [entry])
    train_pipeline("oc")
    tokens = annotate_line("Los cans fan .")
    assert (tokens[2].lemma, tokens[2].feats, tokens[3].feats) == ("faire", entry.features, "")


def test_a_change_of_settings_refreshes_the_suggestions_that_it_affects(client, members, owner):
    make_corpus(OCCITAN, trusted=True, name="Gold")
    corpus = make_corpus(["Lo can manja ."], members=members)
    train_pipeline("oc")
    assert not any(get_values(corpus, owner, "gloss"))
    client.force_login(owner)
    save_settings(client, corpus, layers=ALL_LAYERS)
    assert [get_values(corpus, owner, layer)[1] for layer in ("feats", "gloss")] == ["Gender=Masc|Number=Sing", "chien"]
    save_settings(client, corpus, gloss_language="en", feature_inventory="Gender=Masc")
    assert [get_values(corpus, owner, layer)[1] for layer in ("feats", "gloss")] == ["Gender=Masc", ""]


def test_rule_9_test_sentences_are_scored_on_and_never_trained_on():
    make_corpus(OCCITAN, trusted=True)
    test_sentence = make_annotated_sentence("Lo/DET/lo/Number=Sing/le zumzum/NOUN/zumzum/Number=Sing/bzzz")
    make_corpus([test_sentence], trusted=True, split="test", name="Test")
    trained = train_pipeline("oc")
    for kind in ("lemmas", "features", "glosses"):
        assert trained[kind].scores["test"].total == 2
        assert b"zumzum" not in trained[kind].file.read()


def test_a_companion_is_rolled_back_alone(members, teammate):
    make_corpus(OCCITAN, trusted=True, name="Gold")
    corpus = make_corpus(["Lo lop canta", "Lo lop manja"], members=members, layers=ALL_LAYERS)
    first = train_pipeline("oc")
    submit_answers(corpus, teammate, {2: "bête"}, layer="gloss")
    second = train_pipeline("oc")
    assert get_values(corpus, teammate, "gloss", 1)[1] == "bête"
    versions.activate_version(first["glosses"])
    replace_model_output(GLOSSER, "oc")
    assert get_values(corpus, teammate, "gloss", 1)[1] != "bête"
    assert TAGGER.get_active_version("oc") == second["pos"]


def test_every_archive_is_uploaded_and_predicts_the_same():
    make_corpus(OCCITAN, trusted=True)
    make_corpus(CATALAN, trusted=True, name="Catalan", language="ca")
    trained = train_pipeline("oc")
    expected_tokens = annotate_line("Las gatas parlan .")
    for version in trained.values():
        versions.activate_version(import_version(io.BytesIO(version.file.read())))
    assert annotate_line("Las gatas parlan .") == expected_tokens


def test_a_tagger_of_release_0_1_0_gives_lemmas_until_the_gold_has_as_many(members, teammate):
    with (FIXTURE_DIRECTORY / "models" / "pos-naive-bayes.npz").open("rb") as file:
        old_tagger = import_version(file)
    versions.activate_version(old_tagger)
    corpus = make_corpus(["Las femnas"], members=members)
    replace_model_output(TAGGER, "oc")
    assert get_values(corpus, teammate, "lemma")[0] == "lo"
    submit_answers(corpus, teammate, validate=True)
    assert "lemmas" not in train_pipeline("oc")
    assert LEMMATIZER.get_active_version("oc") == old_tagger
    versions.activate_version(versions.list_versions("pos", "oc").exclude(pk=old_tagger.pk).get())
    replace_model_output(TAGGER, "oc")
    assert not any(get_values(corpus, teammate, "lemma"))
