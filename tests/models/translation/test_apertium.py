"""Routing and running Apertium."""

import os
import sys

import pytest

from corpora.exceptions import UserError
from corpora.progress import ignore_progress
from models.services.translation import backends
from models.translation import SourceSentence
from models.translation.apertium import Apertium, find_route, list_installed_pairs
from tests.support.factories import make_sentence

needs_apertium = pytest.mark.skipif(
    not {"eng-cat", "ca-oc"} <= set(list_installed_pairs()), reason="needs apertium-eng-cat and apertium-oc-ca"
)


def test_the_route_is_the_shortest_chain_of_plain_pairs():
    pairs = ["ca-oc_aran", "eng-spa", "es-ca", "eng-cat_valencia", "eng-cat", "ca-oc", "oc-ca"]
    assert find_route("en", "oc", pairs) == ["eng-cat", "ca-oc"]
    assert find_route("en-US", "es", pairs) == ["eng-spa"]
    assert find_route("en", "bn", pairs) == []


@pytest.mark.skipif(sys.platform == "win32", reason="the stub is a shell script")
def test_a_run_that_exceeds_the_timeout_is_reported(tmp_path, monkeypatch):
    stub = tmp_path / "apertium"
    stub.write_text('#!/bin/sh\nif [ "$1" = -l ]; then echo eng-cat; else exec sleep 60; fi\n')
    stub.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    translator = Apertium("en", "ca")
    monkeypatch.setattr("models.translation.apertium.TIMEOUT_SECONDS", 0.2)
    with pytest.raises(UserError, match="apertium -u eng-cat” did not finish"):
        translator.translate([SourceSentence(0, ["dog"])], ignore_progress)


@needs_apertium
def test_english_reaches_occitan_through_catalan_one_sentence_to_a_line():
    lines = ["The white dog", "house", "^ $ [ ] @ / \\", "", "The cat eats ."]
    translations = Apertium("en", "oc").translate([SourceSentence(0, line.split()) for line in lines], ignore_progress)
    assert [translation.text for translation in translations][:2] == ["Lo can blanc", "Ostal"]
    assert set(translations[2].text) >= set("^$[]@/\\") and translations[3].text == ""
    assert translations[4].text.startswith("Lo gat")


@needs_apertium
def test_the_tags_of_the_source_choose_among_the_analyses_of_a_word():
    tagged = SourceSentence.from_tokens(0, make_sentence("The/DET dog/NOUN sleeps/VERB/sleep").tokens)
    translations = Apertium("en", "oc").translate([SourceSentence(0, []), tagged], ignore_progress)
    assert [translation.text for translation in translations] == ["", "Lo can dòrm"]


@needs_apertium
@pytest.mark.django_db
@pytest.mark.parametrize(("has_extra", "expected"), [(True, "facebook/m2m100_418M"), (False, "apertium")])
def test_auto_takes_apertium_only_without_a_neural_model(monkeypatch, has_extra, expected):
    monkeypatch.setattr(backends, "has_neural_extra", lambda: has_extra)
    assert backends.select_default_engine("en", "oc") == expected


@needs_apertium
@pytest.mark.parametrize(("target", "pairs"), [("bn", []), ("oc", ["eng-cat", "-d"])])
def test_a_missing_pair_is_rejected_with_the_installed_pairs(target, pairs):
    with pytest.raises(UserError, match="eng-cat"):
        Apertium("en", target, pairs)
