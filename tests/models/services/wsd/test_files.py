"""`orpail disambiguate` and `orpail evaluate senses`."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from corpora.exceptions import UserError
from corpora.formats.wordnet import LexiconEntry
from corpora.imports.lexicons import install_lexicon
from models.services.wsd.evaluation import evaluate_senses
from tests.models.wsd import toy_wordnet
from tests.support.training import train_senses

TASK = """<?xml version="1.0" encoding="UTF-8"?>
<corpus lang="fr"><text id="d1"><sentence id="d1.s1">
<wf lemma="le" pos="DET">La</wf>
<instance id="d1.s1.t1" lemma="rivière" pos="{noun}">rivière</instance>
<instance id="d1.s1.t2" lemma="fromage" pos="{noun}">fromages</instance>
<instance id="d1.s1.t3" lemma="komputer" pos="{noun}">komputer</instance>
<wf lemma="argent" pos="{noun}">argent</wf>
</sentence></text>
<text id="d2"><sentence id="d2.s1"><wf lemma="banque" pos="{noun}">banque</wf></sentence></text></corpus>
"""
KEYS = f"d1.s1.t1 {toy_wordnet.RIVER}\nd1.s1.t2 {toy_wordnet.MONEY} {toy_wordnet.CHEESE}\nd1.s1.t3 {toy_wordnet.FISH}\n"
SEMEVAL_KEYS = "".join(f"d1 d1.s1.t{n} bn:0000000{n}n !! lemma=x#n\n" for n in (1, 2, 3))


@pytest.fixture
def active_classifier(french_corpus):
    return train_senses("fr", recipe="light")


@pytest.fixture
def task_path(active_classifier, tmp_path):
    return write_text(tmp_path / "task.data.xml", TASK.format(noun="NOUN"))


def write_text(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def install_babelnet_table():
    install_lexicon(
        "babelnet",
        "table",
        "",
        [LexiconEntry("bn:00000001n", toy_wordnet.RIVER), LexiconEntry("bn:00000009n", toy_wordnet.CHEESE)],
    )


def run_disambiguate(path, *options):
    output = io.StringIO()
    call_command("disambiguate", str(path), "--lang", "fr", *options, stdout=output, stderr=io.StringIO())
    return output.getvalue()


@pytest.mark.parametrize("noun", ["NOUN", "NOM"])
def test_every_instance_is_answered_and_nothing_else(active_classifier, tmp_path, noun):
    keys = run_disambiguate(write_text(tmp_path / "task.xml", TASK.format(noun=noun)), "--format", "keys")
    assert keys == f"d1.s1.t1 {toy_wordnet.RIVER}\nd1.s1.t2 {toy_wordnet.CHEESE}\nd1.s1.t3 {toy_wordnet.COMPUTER}\n"


def test_the_keys_beside_a_file_do_not_change_the_answers(task_path):
    before = run_disambiguate(task_path, "--format", "keys")
    write_text(task_path.with_name("task.gold.key.txt"), KEYS)
    assert run_disambiguate(task_path, "--format", "keys") == before


def test_raw_text_comes_back_as_conllu_with_tags_and_senses(active_classifier, tmp_path):
    lines = run_disambiguate(write_text(tmp_path / "raw.txt", "La rivière. Les taux d'intérêt.")).splitlines()
    words = {cells[1]: cells for line in lines if len(cells := line.split("\t")) == 10}
    assert (words["La"][3], words["La"][9]) == ("DET", "_")
    assert f"Synset={toy_wordnet.RIVER}" in words["rivière"][9]
    assert f"Synset={toy_wordnet.RATE}|SenseSpan=3,4" in words["taux"][9]


def test_the_keys_of_raw_text_count_documents_sentences_and_words(active_classifier, tmp_path):
    keys = run_disambiguate(write_text(tmp_path / "raw.txt", "Oui. La rivière."), "--format", "keys")
    assert keys == f"d001.s002.t002 {toy_wordnet.RIVER}\n"


def test_the_senses_in_a_conllu_file_are_replaced_and_its_tags_kept(active_classifier, tmp_path):
    text = f"1\trivière\trivière\tNOUN\tNC\t_\t_\t_\t_\tSynset={toy_wordnet.FISH}\n\n"
    output = run_disambiguate(write_text(tmp_path / "in.conllu", text))
    assert f"1\trivière\trivière\tNOUN\tNC\t_\t_\t_\t_\tSynset={toy_wordnet.RIVER}" in output
    assert toy_wordnet.FISH not in output


def test_answers_can_be_babelnet_ids_in_semevals_own_lines(task_path):
    with pytest.raises(CommandError, match="No BabelNet table"):
        run_disambiguate(task_path, "--babelnet")
    install_babelnet_table()
    assert (
        run_disambiguate(task_path, "--format=semeval", "--babelnet")
        == "d1 d1.s1.t1 bn:00000001n\nd1 d1.s1.t2 bn:00000009n\n"
    )


def test_without_a_classifier_the_message_says_how_to_get_one(db, tmp_path):
    with pytest.raises(CommandError, match="orpail train senses --lang fr"):
        run_disambiguate(write_text(tmp_path / "raw.txt", "Bonjour."))


def test_a_data_file_finds_its_keys_and_any_of_several_is_right(task_path):
    write_text(task_path.with_name("task.gold.key.txt"), KEYS)
    result = evaluate_senses([task_path])
    assert [result.precision, result.recall, result.f1, result.instance_count] == [66.67, 66.67, 66.67, 3]
    assert "Most frequent sense: precision 66.67" in result.format_summary()


def test_the_json_output_has_the_documented_keys(task_path):
    write_text(task_path.with_name("task.gold.key.txt"), KEYS)
    output = io.StringIO()
    call_command("evaluate", "senses", str(task_path), "--json", stdout=output, stderr=io.StringIO())
    result = json.loads(output.getvalue())
    score_keys = {"precision", "recall", "f1", "interval", "answered"}
    assert set(result.pop("most_frequent_sense")) == score_keys
    assert set(result) == score_keys | {"language", "instances", "outside_wordnet", "first_three"}


def test_keys_may_be_named_first_or_last(task_path, tmp_path):
    keys = write_text(tmp_path / "answers.txt", KEYS)
    assert evaluate_senses([keys, task_path]).f1 == evaluate_senses([task_path, keys], "fr").f1 == 66.67


def test_against_babelnet_keys_a_synset_that_the_table_lacks_is_no_answer(task_path, tmp_path):
    keys = write_text(tmp_path / "keys-bn.txt", SEMEVAL_KEYS)
    with pytest.raises(UserError, match="BabelNet ids"):
        evaluate_senses([task_path, keys])
    install_babelnet_table()
    result = evaluate_senses([task_path, keys])
    assert [result.precision, result.recall, result.f1, result.outside_wordnet_count] == [50, 33.33, 40, 2]


def test_each_sense_of_a_conllu_file_is_an_instance(active_classifier, tmp_path):
    text = f"1\tla\tle\tDET\t_\t_\t_\t_\t_\t_\n2\trivière\trivière\tNOUN\t_\t_\t_\t_\t_\tSynset={toy_wordnet.RIVER}\n\n"
    result = evaluate_senses([write_text(tmp_path / "gold.conllu", text)], "fr")
    assert (result.f1, result.instance_count) == (100, 1)


def test_data_without_keys_and_keys_without_data_are_rejected(task_path, tmp_path):
    with pytest.raises(UserError, match="No gold sense"):
        evaluate_senses([task_path])
    with pytest.raises(UserError, match="only keys"):
        evaluate_senses([write_text(tmp_path / "answers.txt", KEYS)])
