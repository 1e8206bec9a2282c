"""`orpail train`, `orpail tag` and `orpail evaluate pos`."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from corpora.models import Corpus
from corpora.sample import load_sample
from tests.support.factories import get_rows, make_corpus
from tests.support.pos_data import OCCITAN

pytestmark = pytest.mark.django_db


def run_command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def format_sentence(*words):
    lines = [f"{token_id}\t{form}\t_\t{tag}\t_\t_\t0\tdep\t_\t_\n" for token_id, (form, tag) in enumerate(words, 1)]
    return "".join(lines) + "\n"


def read_columns(text, *indices):
    return [[line.split("\t")[index] for index in indices] for line in text.split("\n") if line[:1].isdigit()]


@pytest.fixture
def training_output():
    make_corpus(OCCITAN, trusted=True)
    return run_command("train", "pos", "--lang", "oci", "--recipe", "light")


def test_train_reports_the_version_its_data_and_that_it_is_untested(training_output):
    assert "too few gold test sentences" in training_output
    assert "Occitan (oc, gold): 34" in training_output


def test_tag_ignores_the_tags_in_its_input_and_keeps_the_other_columns(training_output, tmp_path):
    path = tmp_path / "in.conllu"
    path.write_text(format_sentence(("Lo", "X"), ("gat", "X"), ("canta", "X")))
    columns = read_columns(run_command("tag", path, "--lang", "oc"), 2, 3, 7, 9)
    assert columns == [["lo", "DET", "dep", "_"], ["gat", "NOUN", "dep", "_"], ["cantar", "VERB", "dep", "_"]]
    assert "tag:0." in run_command("tag", path, "--lang", "oc", "--confidence")


def test_evaluate_scores_every_tagged_word_as_upos_and_counts_the_training_sentences(training_output, tmp_path):
    training_sentence = format_sentence(("Lo", "DET"), ("can", "ADJ"), ("manja", "_"), (".", "PUNCT"))
    path = tmp_path / "oc-ud-test.conllu"
    path.write_text(training_sentence + format_sentence(("parlan", "VERB"), ("e", "CONJ")))
    result = json.loads(run_command("evaluate", "pos", path, "--json"))
    assert (result["accuracy"], result["words"], result["sentences_trained_on"]) == (80, 5, 1)
    assert "80.00 ±" in run_command("evaluate", "pos", tmp_path, "--lang", "oc")


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("train pos --lang oc --recipe light", "--as gold"),
        ("train pos --lang oc --gold-only", "train senses"),
        ("train pos --lang oc --corpus missing", "missing"),
        ("train translator --lang oc", "--parallel"),
        ("train translator --lang oc --recipe light", "is for `train pos` and `train senses`"),
        ("train senses --lang oc --from fr", "needs WordNet"),
        ("tag any.txt --lang oc", "orpail train pos --lang oc"),
        ("evaluate pos any.conllu", "--lang"),
    ],
)
def test_an_empty_home_gives_one_clear_error(arguments, expected_message):
    with pytest.raises(CommandError, match=expected_message):
        run_command(*arguments.split())


@pytest.mark.parametrize("language", ["gsw", "pcd", "oc"])
def test_the_sample_trains_offline_and_gives_real_corpora_no_model(language, tmp_path):
    load_sample()
    assert f"({language}, light)" in run_command("train", "pos", "--lang", language, "--sample")
    with pytest.raises(CommandError, match="no tagger"):
        run_command("tag", tmp_path, "--lang", language)


def test_picard_runs_from_raw_text_to_export(shared):
    french = shared / "data/treebanks/UD_French-Sequoia/fr_sequoia-ud-dev.conllu"
    run_command("import", french, "--lang", "fr", "--as", "gold", "--corpus", "french")
    run_command("import", shared / "data/raw/pcd", "--lang", "pcd", "--as", "raw", "--corpus", "picard")
    run_command("train", "pos", "--lang", "pcd", "--recipe", "light")
    words = read_columns(run_command("export", "picard", "--all"), 1, 3)
    assert {tag for form, tag in words if form in ("aveu", "aveuc", "dins")} == {"ADP"}
    assert all(row.suggestions["tag"] for row in get_rows(Corpus.objects.get(name="picard")))
