"""A first training activates a light version, then an encoder version, which a job runs on the whole corpus."""

import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotate import data_directory
from annotate.jobs import executor, queue
from annotate.models import Job
from annotate.tasks import encoding as encoding_task
from annotate.tasks.encoding import start_encoding
from annotate.tasks.training import start_training
from corpora.exceptions import UserError
from corpora.models import Corpus
from models.common import encoder_store
from models.models import ModelVersion
from models.services import encoding
from models.services.pos.component import TAGGER
from tests.support.factories import get_rows, make_corpus, submit_answers
from tests.support.pos_data import CATALAN, OCCITAN, strip_annotations
from tests.support.tiny_encoder import create_tiny_encoder
from tests.support.training import train_tagger


@pytest.fixture(scope="module")
def encoder_directory(tmp_path_factory):
    return create_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def corpus(members, settings, monkeypatch, tmp_path, encoder_directory):
    """Raw Occitan with no test sentence, beside Catalan gold. Every encoder is the tiny one."""
    settings.DEFAULT_RECIPE = "encoder"
    # Jobs stay queued until a test runs them.
    monkeypatch.setattr(queue, "dispatch_jobs", lambda jobs: None)
    monkeypatch.setenv("ORPAIL_CACHE", str(tmp_path))
    monkeypatch.setenv("ORPAIL_ENCODERS", json.dumps(dict.fromkeys(encoder_store.DOWNLOAD_SIZES, encoder_directory)))
    make_corpus(CATALAN, trusted=True, name="Catalan", language="ca")
    return make_corpus(strip_annotations(OCCITAN), members=members)


@pytest.fixture
def offline(corpus, monkeypatch):
    def fail_download(*arguments):
        raise UserError("There is no network.")

    monkeypatch.setattr(encoder_store, "_find_source_directory", lambda model: None)
    monkeypatch.setattr(encoder_store, "_download_sources", fail_download)


def run_command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def list_tag_origins(corpus):
    return [row.suggestions["tag"][1].origin for row in get_rows(corpus)]


def run_next_job():
    job_id = Job.objects.get_next_id(accepts_subtasks=True)
    executor.run_job(job_id)
    return Job.objects.get(pk=job_id)


def test_the_site_activates_a_light_version_and_then_an_untested_encoder_version(corpus, admin):
    start_training(user=admin, language="oc", kind="pos")
    assert "follows as a job" in run_next_job().result
    light_version = TAGGER.get_active_version("oc")
    assert light_version.recipe == "light"
    run_next_job()
    encoder_version = TAGGER.get_active_version("oc")
    assert encoder_version.recipe == "encoder"
    assert set(list_tag_origins(corpus)) == {light_version.origin}
    assert run_next_job().state == "done"
    assert set(list_tag_origins(corpus)) == {encoder_version.origin}
    # A retraining that was queued for the light version must not replace it.
    assert not train_tagger("oc", recipe="light", is_automatic=True).is_active


def test_the_command_trains_both_versions_unless_a_worker_is_running(corpus, settings):
    with data_directory.lock_as_worker(settings.HOME):
        assert "follows as a job" in run_command("train", "pos", "--lang", "oc")
    assert TAGGER.get_active_version("oc").recipe == "light"
    assert Job.objects.queued().delete()[0] == 1
    run_command("train", "pos", "--lang", "oc")
    version = TAGGER.get_active_version("oc")
    assert (version.recipe, set(list_tag_origins(corpus))) == ("encoder", {version.origin})
    assert not Job.objects.exists()


def test_offline_the_size_is_stated_and_the_light_version_stays(offline, client, admin):
    client.force_login(admin)
    assert "needs a download of" in client.get(reverse("training", args=["oc"])).text
    output = run_command("train", "pos", "--lang", "oc")
    assert output.index("needs a download of") < output.index("stays active. There is no network.")
    [version] = ModelVersion.objects.filter(kind="pos")
    assert (version.recipe, version.is_active) == ("light", True)
    assert "There is no network." in client.get(version.get_absolute_url()).text


def test_offline_a_projection_uses_the_statistical_aligner_and_says_why(offline, tmp_path):
    path = tmp_path / "translations.txt"
    path.write_text("\n".join(" ".join(row.content.forms) for row in get_rows(Corpus.objects.get(name="Catalan"))))
    train_tagger("oc", recipe="light")
    output = run_command("project", "Catalan", "--corpus", "Projected", "--lang", "oc", "--translations", path)
    assert output.index("needs a download of") < output.index("statistical aligner is used instead")
    assert all("tag" in row.suggestions for row in get_rows(Corpus.objects.get(name="Projected")))


def test_encoding_goes_ahead_of_a_reviewer_pauses_for_other_jobs_and_resumes(
    corpus, admin, teammate, monkeypatch, tmp_path
):
    monkeypatch.setattr(encoding_task, "MIN_RUN_SECONDS", 0)
    monkeypatch.setattr(encoding, "LOOKAHEAD_SIZE", 1)
    version = train_tagger("oc", refresh=True)
    assert set(list_tag_origins(corpus)) == {f"{version.origin}:light"}
    submit_answers(corpus, teammate, index=2, validate=True)
    first_by_priority = corpus.sentences.order_by("-priority").first().position
    job = start_encoding("oc", sample=False)
    other_job = start_training(user=admin, language="oc", kind="pos", recipe="naive-bayes")

    assert (run_next_job(), run_next_job()) == (job, other_job)
    encoded_indices = {index for index, origin in enumerate(list_tag_origins(corpus)) if origin == version.origin}
    assert encoded_indices == {0, 3, first_by_priority}

    path = tmp_path / "new.txt"
    path.write_text("La luna dormís.")
    run_command("import", path, "--corpus", corpus.name)
    assert list_tag_origins(corpus)[-1] == f"{version.origin}:light"
    assert (run_next_job().state, Job.objects.active().count()) == ("done", 0)
    unfinished_origins = {row.suggestions["tag"][1].origin for row in get_rows(corpus) if not row.is_gold}
    assert unfinished_origins == {version.origin}
