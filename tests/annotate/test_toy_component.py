"""A layer and a component, added through the two registries alone, are trained, suggested, reviewed and exported."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from playwright.sync_api import expect

from annotate.models import Job
from corpora.core.layers import LAYERS
from corpora.models import Corpus
from harness.review_screen import ReviewScreen, sign_in
from models.common.metrics import Score
from models.services.components import COMPONENTS, list_dependencies, list_dependents, list_pipeline
from models.services.inference import analyse_text
from models.services.pos.component import TAGGER
from tests.support.factories import get_rows, make_corpus, make_sentence, submit_answers
from tests.support.toy_component import ANIMACY, ANIMACY_TAGGER
from tests.support.training import train_tagger, train_version

GOLD_CONLLU = """\
1\tLo\tlo\tDET\t_\t_\t_\t_\t_\t_
2\tcan\tcan\tNOUN\t_\t_\t_\t_\t_\tAnimacy=Anim
3\tmanja\tmanjar\tVERB\t_\t_\t_\t_\t_\t_
4\tpan\tpan\tNOUN\t_\t_\t_\t_\t_\tAnimacy=Inan

"""


@pytest.fixture(autouse=True)
def register_toys(monkeypatch):
    monkeypatch.setitem(LAYERS, ANIMACY.name, ANIMACY)
    monkeypatch.setitem(COMPONENTS, ANIMACY_TAGGER.name, ANIMACY_TAGGER)


@pytest.fixture
def gold_path(tmp_path):
    path = tmp_path / "oc-ud-train.conllu"
    path.write_text(GOLD_CONLLU)
    return path


@pytest.fixture
def gold_corpus(db, gold_path):
    run_command("import", gold_path, "--corpus", "Gold", "--lang", "oc", "--as", "gold")
    return Corpus.objects.get(name="Gold")


@pytest.fixture
def corpus(gold_corpus, members):
    """A corpus that reviews animacy. The gold has "can", but not "gat"."""
    return make_corpus(["Lo/DET can/NOUN vei/VERB lo/DET gat/NOUN"], members=members, layers=["animacy"])


def run_command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def get_suggested_values(corpus):
    """Return the suggested animacy by token id."""
    suggestions = get_rows(corpus)[0].suggestions["animacy"]
    return {token_id: suggestion.value for token_id, suggestion in suggestions.items()}


def export_misc_by_form(corpus):
    """Return the MISC column of the gold export."""
    rows = [line.split("\t") for line in run_command("export", corpus.name).splitlines() if line[:1].isdigit()]
    return {columns[1]: columns[9] for columns in rows}


def test_the_command_trains_it_and_stores_its_suggestions(corpus):
    output = run_command("train", "animacy", "--lang", "oc")
    version = ANIMACY_TAGGER.get_active_version("oc")
    version.full_clean(exclude=["options", "sources", "scores", "metrics"])
    assert f"Animacy tagger {version.pk} (oc, lookup)" in output
    assert "Gold (oc, gold): 2" in output
    assert get_suggested_values(corpus) == {2: "Anim", 5: "Inan"}


def test_the_page_trains_it_and_lists_its_version(client, admin, corpus):
    client.force_login(admin)
    training_url = reverse("training", args=["oc"])
    assert "Retrain the animacy tagger" in client.get(training_url).text
    client.post(training_url, {"kind": "animacy", "recipe": "lookup"})
    version_url = ANIMACY_TAGGER.get_active_version("oc").get_absolute_url()
    job = Job.objects.get()
    assert (job.title, job.state, job.result_url) == ("Train the Occitan animacy tagger", "done", version_url)
    assert get_suggested_values(corpus) == {2: "Anim", 5: "Inan"}
    assert version_url in client.get(training_url).text
    assert version_url in client.get(reverse("languages")).text


def test_its_suggestions_are_reviewed_through_the_api_and_exported_and_trained_on(client, corpus, teammate):
    run_command("train", "animacy", "--lang", "oc")
    client.force_login(teammate)
    [row] = get_rows(corpus)
    words = client.get(reverse("api-sheet", args=[row.pk])).json()["words"]
    displayed_values = {word["id"]: word["cells"]["animacy"].get("value", "") for word in words}
    assert displayed_values == {1: "", 2: "Anim", 3: "", 4: "", 5: "Inan"}

    def submit_values(values):
        replies = [
            {"token": token_id, "layer": "animacy", "value": value, "shown": displayed_values[token_id]}
            for token_id, value in values.items()
        ]
        submission = {"sentence": row.pk, "text_version": row.text_version, "version": 0, "replies": replies}
        body = {"request": f"request-{values[5]}", "submissions": [submission]}
        return client.post(reverse("api-judge", args=[corpus.pk]), body, "application/json")

    rejection = submit_values(displayed_values | {5: "Maybe"})
    assert rejection.status_code == 400
    assert "animacy layer" in rejection.text
    assert submit_values(displayed_values | {5: "Anim"}).status_code == 200

    misc_by_form = export_misc_by_form(corpus)
    assert (misc_by_form["can"], misc_by_form["gat"]) == ("Animacy=Anim", "Animacy=Anim")
    model = ANIMACY_TAGGER.load_model(train_version(ANIMACY_TAGGER, "oc"))
    assert model["gat"] == ("Anim", 1.0)


def test_its_suggestions_are_reviewed_on_the_screen_and_exported(page, corpus):
    run_command("train", "animacy", "--lang", "oc")
    sign_in(page, "teammate")
    screen = ReviewScreen(page).open_url(reverse("review", args=[get_rows(corpus)[0].pk]))
    expect(screen.get_word("can")).to_contain_text("Anim")
    expect(screen.get_word("gat")).to_contain_text("Inan")

    screen.get_word("gat").click()
    screen.fill_field(f"Shift+{ANIMACY.shortcut}", "Anim")
    expect(screen.get_word("gat")).to_contain_text("Anim")
    screen.press_keys("Enter")
    screen.expect_saved()

    misc_by_form = export_misc_by_form(corpus)
    assert (misc_by_form["can"], misc_by_form["gat"]) == ("Animacy=Anim", "Animacy=Anim")


def test_it_is_scored_on_test_sentences_and_on_files(gold_corpus, gold_path):
    sentence = make_sentence("can/NOUN gat/NOUN")
    sentence.tokens = [token.replace_value("animacy", "Anim") for token in sentence.tokens]
    make_corpus([sentence], trusted=True, split="test", name="Test", layers=["tag", "animacy"])
    assert train_version(ANIMACY_TAGGER, "oc").scores == {"test": Score(1, 2)}
    result = json.loads(run_command("evaluate", "animacy", gold_path, "--json"))
    assert (result["accuracy"], result["words"]) == (100, 2)


def test_it_is_downloaded_uploaded_and_rolled_back(client, admin, corpus):
    version = train_version(ANIMACY_TAGGER, "oc")
    client.force_login(admin)
    archive = client.get(reverse("version-download", args=[version.pk])).getvalue()
    uploaded_url = client.post(reverse("version-upload"), {"file": SimpleUploadedFile("model.npz", archive)}).url
    assert "Activate this version" in client.get(uploaded_url).text
    client.post(f"{uploaded_url}live/")
    active_version = ANIMACY_TAGGER.get_active_version("oc")
    assert active_version != version
    assert {suggestion.origin for suggestion in get_rows(corpus)[0].suggestions["animacy"].values()} == {
        active_version.origin
    }


def test_it_runs_after_the_tagger(gold_corpus):
    assert list_pipeline()[0] is TAGGER
    assert list_dependencies(ANIMACY_TAGGER) == [TAGGER]
    assert ANIMACY_TAGGER in list_dependents(TAGGER)
    train_tagger("oc", recipe="naive-bayes")
    train_version(ANIMACY_TAGGER, "oc")
    [sentence] = analyse_text("Lo can manja pan", "oc")
    assert [token.get_value("animacy") for token in sentence.tokens] == ["", "Anim", "", "Inan"]


def test_activating_a_tagger_refreshes_it_from_the_corrected_tags(client, admin, corpus, teammate):
    tagger_version = train_tagger("oc", recipe="naive-bayes")
    train_version(ANIMACY_TAGGER, "oc")
    submit_answers(corpus, teammate, {5: "ADJ"})
    client.force_login(admin)
    client.post(reverse("version-live", args=[tagger_version.pk]))
    assert get_suggested_values(corpus) == {2: "Anim"}
