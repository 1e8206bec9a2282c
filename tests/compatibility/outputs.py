"""Collect Orpail's outputs through its commands, API and pages alone, so that any two releases can be compared."""

import io
import json
import shlex
import sys
from pathlib import Path

import lxml.html
from django.core.management import call_command

FIXTURE_DIRECTORY = Path(__file__).parent / "format_1"
EXPORT_FORMATS = ("conllu", "jsonl", "semcor", "wsd-keys")
# The command of the external tagger that the archives name: it tags capitalized words PROPN, and the others NOUN.
EXTERNAL_TAGGER_SOURCE = """
import sys
for word in sys.stdin.read().split():
    print(word, "PROPN" if word.istitle() else "NOUN", sep="\\t")
"""
EXTERNAL_TAGGERS = {"capitals": shlex.join([sys.executable, "-c", EXTERNAL_TAGGER_SOURCE])}
ENCODER_MODELS = ("google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base")
# Sense classifiers store this path, which is relative to the fixture directory.
ENCODER_DIRECTORY = "encoder"
# As release 0.1.0 tokenized them, with contractions whole.
OCCITAN_SENTENCES = ["Lo can del vesin manja amb la filha .", "Las femnas cantavan una cançon polida dins l' ostal ."]
FRENCH_SENTENCES = ["Le pêcheur trouve la clé de la porte .", "La clé du problème est dans la lettre de la banque ."]
ENGLISH_TEXT = "the black dog sees a cat . the horse is red ."


def read_fixture(name):
    return json.loads((FIXTURE_DIRECTORY / name).read_text())


def run_command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def get_results(client, url):
    response = client.get(url, {"page_size": 500})
    assert response.status_code == 200, response.content
    return response.json()["results"]


def get_corpus_ids(client):
    return {corpus["name"]: corpus["id"] for corpus in get_results(client, "/api/corpora/")}


def get_history(client, sentence_id):
    """Return the timestamp, author and quoted texts and values of each entry, without the page's own wording."""
    response = client.get(f"/sentences/{sentence_id}/history/")
    assert response.status_code == 200
    page = lxml.html.fromstring(response.content.decode())
    query = ".//time/@datetime | .//b/text() | .//del/text() | .//div[@dir]/text() | .//bdi/text()"
    return [" | ".join(row.xpath(query)) for row in page.xpath("//table[@class='history']//tr")]


def collect_corpus_outputs(client, name):
    corpus_id = get_corpus_ids(client)[name]
    response = client.get(f"/api/corpora/{corpus_id}/sentences/", {"queue": "all", "page_size": 500})
    sentence_ids = [sentence["id"] for sentence in response.json()["results"]]
    exports = {"gold": run_command("export", name).splitlines()}
    for export_format in EXPORT_FORMATS:
        exports[export_format] = run_command("export", name, "--all", "--format", export_format).splitlines()
    return {
        "exports": exports,
        "answers": get_results(client, f"/api/corpora/{corpus_id}/answers/"),
        "history": {str(pk): history for pk in sentence_ids if (history := get_history(client, pk))},
    }


def predict_words(client, kind):
    """Return the words of a fixed text, as the active model of `kind` ("pos" or "senses") annotates them."""
    url = {"pos": "/api/tag/", "senses": "/api/disambiguate/"}[kind]
    language, sentences = {"pos": ("oc", OCCITAN_SENTENCES), "senses": ("fr", FRENCH_SENTENCES)}[kind]
    body = {"language": language, "sentences": [sentence.split() for sentence in sentences]}
    response = client.post(url, body, content_type="application/json")
    assert response.status_code == 200, response.content
    return [word for sentence in response.json()["sentences"] for word in sentence]


def translate_text(working_directory):
    """Return the words and links that the active phrase-based translator gives a fixed English text."""
    source_path = working_directory / "source.txt"
    source_path.write_text(ENGLISH_TEXT)
    run_command("import", source_path, "--corpus", "Source", "--lang", "en")
    options = ["--lang", "fr", "--translator", "phrase-based", "--aligner", "statistical"]
    run_command("project", "Source", "--corpus", "Target", *options)
    return run_command("export", "Target", "--all", "--format", "pharaoh").splitlines()
