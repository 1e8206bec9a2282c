"""Model archives of format version 1 give the predictions that they gave when they were written."""

import io
import json
import zipfile

import pytest

from tests.compatibility import outputs
from tests.compatibility.outputs import FIXTURE_DIRECTORY, read_fixture

EXPECTED_PREDICTIONS = read_fixture("predictions.json")
# Confidences are rounded to three decimals. The fixtures' encoder is 8 wide and random, which magnifies quantization.
CONFIDENCE_TOLERANCE = 0.002
ENCODER_CONFIDENCE_TOLERANCE = 0.1


@pytest.fixture(autouse=True)
def configure_site(client, admin, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.EXTERNAL_TAGGERS = outputs.EXTERNAL_TAGGERS
    monkeypatch.setenv("ORPAIL_ENCODERS", json.dumps(dict.fromkeys(outputs.ENCODER_MODELS, outputs.ENCODER_DIRECTORY)))
    monkeypatch.chdir(FIXTURE_DIRECTORY)
    client.force_login(admin)


def activate_archive(client, name):
    with (FIXTURE_DIRECTORY / "models" / f"{name}.npz").open("rb") as file:
        version_url = client.post("/models/upload/", {"file": file}).url
    assert client.post(f"{version_url}live/").status_code == 302


@pytest.mark.parametrize("name", [name for name in EXPECTED_PREDICTIONS if not name.startswith("translator")])
def test_a_tagger_or_sense_classifier_predicts_the_same(client, name):
    kind, recipe = name.split("-", 1)
    tolerance = CONFIDENCE_TOLERANCE
    if recipe == "encoder":
        tolerance = ENCODER_CONFIDENCE_TOLERANCE
    activate_archive(client, name)
    expected_words = [
        word | {"confidence": pytest.approx(word["confidence"], abs=tolerance)} for word in EXPECTED_PREDICTIONS[name]
    ]
    assert outputs.predict_words(client, kind) == expected_words


def test_a_translator_translates_the_same(client, tmp_path):
    activate_archive(client, "translator-phrase-based")
    assert outputs.translate_text(tmp_path) == EXPECTED_PREDICTIONS["translator-phrase-based"]


def test_a_new_archive_states_its_format_version(client):
    path = FIXTURE_DIRECTORY.parents[2] / "corpora" / "sample" / "oc.conllu"
    outputs.run_command("import", path, "--corpus", "Occitan", "--lang", "oc", "--as", "gold")
    body = {"kind": "pos", "language": "oc", "recipe": "naive-bayes"}
    version_url = client.post("/api/train/", body, content_type="application/json").json()["link"]
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"{version_url}download/").getvalue()))
    assert json.loads(archive.read("version.json"))["format_version"] >= 1


def test_an_archive_of_a_later_format_version_is_rejected(client):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("version.json", json.dumps({"format_version": 99}))
    file.seek(0)
    assert "format version 99" in client.post("/models/upload/", {"file": file}, follow=True).text
