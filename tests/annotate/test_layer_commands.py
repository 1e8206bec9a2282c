"""Lemmas, features and glosses through `orpail train`, `tag` and `evaluate`, the API and the training page."""

import json

import pytest
from django.core.management import CommandError

from corpora.formats import conllu
from tests.annotate.test_training_commands import read_columns, run_command
from tests.support.factories import make_corpus
from tests.support.layer_data import OCCITAN, make_annotated_sentence

pytestmark = pytest.mark.django_db


@pytest.fixture
def training_output():
    make_corpus(OCCITAN, trusted=True)
    return run_command("train", "pos", "--lang", "oc", "--recipe", "naive-bayes")


def test_every_layer_is_reported_and_written(training_output, tmp_path, client, admin):
    client.force_login(admin)
    page = client.get("/models/languages/oc/").text
    for label in ("Tagger", "Lemmatizer", "Morphologizer", "Glosser"):
        assert f"\n{label} " in f"\n{training_output}"
        assert f"<h2>{label}</h2>" in page
    assert training_output.count("Held out, with gold tags") == 3

    path = tmp_path / "in.txt"
    path.write_text("Las femnas cantan .")
    columns = read_columns(run_command("tag", path, "--lang", "oc"), 2, 3, 5, 9)
    assert columns[1] == ["femna", "NOUN", "Gender=Fem|Number=Plur", "Gloss=femme"]
    assert "gloss:" in run_command("tag", path, "--lang", "oc", "--confidence")
    body = {"language": "oc", "text": path.read_text()}
    word = client.post("/api/tag/", body, content_type="application/json").json()["sentences"][0][1]
    assert (word["feats"], word["gloss"]) == ("Gender=Fem|Number=Plur", "femme")
    assert set(word["confidence"]) == {"tag", "lemma", "feats", "gloss"}


def test_every_layer_is_evaluated_from_gold_words_or_raw_text(training_output, tmp_path):
    # The gloss of `can` is not the model's, and the tokenizer splits the last word in two.
    line = "Lo/DET/lo/ms/le can/NOUN/can/ms/toutou manja/VERB/manjar/3s/manger canta./X/x/ms"
    path = tmp_path / "gold.conllu"
    path.write_text(conllu.serialize_sentence(make_annotated_sentence(line)))
    result = json.loads(run_command("evaluate", "pos", path, "--json"))
    assert (result["lemma_accuracy"], result["features_accuracy"], result["gloss_accuracy"]) == (75, 75, 66.67)
    assert json.loads(run_command("evaluate", "glosses", path, "--json"))["accuracy"] == 66.67
    scores = json.loads(run_command("evaluate", "pos", path, "--raw", "--json"))["f1"]
    assert (scores["sentences"], scores["words"], scores["lemmas"], scores["glosses"]) == (100, 66.67, 66.67, 59.26)
    with pytest.raises(CommandError, match="--raw is for `evaluate pos`"):
        run_command("evaluate", "senses", path, "--raw")
