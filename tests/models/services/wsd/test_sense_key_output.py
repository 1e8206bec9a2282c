"""`orpail disambiguate` writes the sense keys that English scorers compare."""

import io

import pytest
from django.core.management import CommandError, call_command

from corpora.formats.wordnet import LexiconEntry
from corpora.imports.lexicons import install_lexicon
from tests.models.wsd import toy_wordnet
from tests.support.factories import make_corpus
from tests.support.training import train_senses

TASK = """<corpus lang="en"><text id="d1"><sentence id="d1.s1">
<instance id="d1.s1.t1" lemma="shore" pos="NOUN">shores</instance>
<instance id="d1.s1.t2" lemma="interest_rate" pos="NOUN">interest rates</instance>
</sentence></text></corpus>
"""
SHORE_KEY = f"shore%1:17:{toy_wordnet.SHORE[6:8]}::"
RATE_KEY = f"interest_rate%1:17:{toy_wordnet.RATE[6:8]}::"


@pytest.fixture
def task_path(members, tmp_path):
    entries = [
        LexiconEntry(entry.word, entry.value, f"{entry.word}%1:17:{entry.value[6:8]}::", 1)
        for entry in toy_wordnet.ENGLISH
    ]
    install_lexicon("wordnet", "WordNet", "en", entries, toy_wordnet.SYNSETS)
    lines = [f"the/DET/the bank/NOUN/bank/{synset}" for synset in (toy_wordnet.SHORE, toy_wordnet.BANK)]
    make_corpus(lines * 6, members=members, name="English", language="en", layers=["sense"])
    train_senses("en", recipe="light")
    path = tmp_path / "task.xml"
    path.write_text(TASK, encoding="utf-8")
    return path


def run_disambiguate(path, *options, language="en"):
    output = io.StringIO()
    call_command("disambiguate", str(path), "--lang", language, *options, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def test_semeval_output_has_sense_keys_for_english(task_path):
    assert run_disambiguate(task_path, "--format=semeval") == f"d1 d1.s1.t1 {SHORE_KEY}\nd1 d1.s1.t2 {RATE_KEY}\n"


def test_keys_output_has_sense_keys_on_request(task_path):
    assert (
        run_disambiguate(task_path, "--format=keys") == f"d1.s1.t1 {toy_wordnet.SHORE}\nd1.s1.t2 {toy_wordnet.RATE}\n"
    )
    assert (
        run_disambiguate(task_path, "--format=keys", "--sense-keys") == f"d1.s1.t1 {SHORE_KEY}\nd1.s1.t2 {RATE_KEY}\n"
    )


def test_sense_keys_are_rejected_for_other_languages(db, tmp_path):
    with pytest.raises(CommandError, match="needs English, but --lang is fr"):
        run_disambiguate(tmp_path / "task.xml", "--sense-keys", language="fr")
