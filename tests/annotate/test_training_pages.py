"""The training page, a version's page, automatic retraining, and the tagger's report."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotate.models.job import Job
from annotate.tasks.training import retrain_if_due
from models.models import ModelVersion
from models.pos import TaggerConfig
from models.services import versions
from models.services.pos.component import TAGGER
from models.services.training import MAX_AUTOMATIC_VERSIONS
from tests.support.factories import get_rows, make_corpus, submit_answers
from tests.support.pos_data import CATALAN, OCCITAN
from tests.support.training import train_tagger

TRAINING_URL = reverse("training", args=["oc"])


@pytest.fixture
def gold_corpus(db):
    return make_corpus(OCCITAN, trusted=True, name="Private gold")


@pytest.fixture
def version(gold_corpus):
    return train_tagger("oc", recipe="naive-bayes")


def get_first_tag_origin(corpus):
    return get_rows(corpus)[0].suggestions["tag"][1].origin


def test_the_button_trains_in_a_job_and_refreshes_suggestions(client, admin, corpus, gold_corpus):
    client.force_login(admin)
    assert "Retrain the tagger" in client.get(TRAINING_URL).text
    client.post(TRAINING_URL, {"kind": "pos", "recipe": "light", "corpora": [corpus.pk, gold_corpus.pk]})
    job = Job.objects.get()
    version = versions.get_active_version("pos", "oc")
    assert (job.state, job.result_url, get_first_tag_origin(corpus)) == (
        "done",
        version.get_absolute_url(),
        version.origin,
    )
    assert "Held out" in client.get(job.result_url).text


def test_the_papers_methods_and_the_corpora_can_be_chosen(client, admin, corpus, gold_corpus):
    client.force_login(admin)
    catalan = make_corpus(CATALAN, trusted=True, name="Catalan", language="ca")
    client.post(TRAINING_URL, {"recipe": "maxent", "self_train": "on", "corpora": [catalan.pk, corpus.pk]})
    version = versions.get_active_version("pos", "oc")
    assert TAGGER.load_model(version).config == TaggerConfig("maxent", self_train=True)
    assert [(source.name, source.role) for source in version.sources] == [("Catalan", "close"), ("Occitan", "raw")]


def test_training_without_gold_fails_with_a_readable_reason(client, admin, corpus):
    client.force_login(admin)
    client.post(TRAINING_URL, {"recipe": "light", "corpora": [corpus.pk]})
    assert "no gold to learn from" in Job.objects.get(state="failed").result


@pytest.mark.parametrize("name", ["version-live", "version-delete", "version-score"])
def test_only_an_admin_changes_models_and_an_outsider_gets_404(client, owner, outsider, corpus, version, name):
    urls = [reverse(name, args=[version.pk]), TRAINING_URL, reverse("training-rule", args=["oc"])]
    for user, status in ((owner, 403), (outsider, 404)):
        client.force_login(user)
        assert [client.post(url).status_code for url in urls] == [status] * 3
        assert client.get(reverse("version-download", args=[version.pk])).status_code == status


def test_a_member_sees_scores_but_not_the_names_of_corpora_that_they_cannot_open(client, teammate, corpus, version):
    client.force_login(teammate)
    pages = "".join(client.get(url).text for url in (reverse("languages"), TRAINING_URL, version.get_absolute_url()))
    assert str(version.scores["held-out"]) in pages
    assert "Another corpus" in pages
    assert "Private gold" not in pages


def test_a_downloaded_version_can_be_uploaded_compared_scored_and_activated(client, admin, corpus, version):
    client.force_login(admin)
    make_corpus(["Lo/DET gat/NOUN"], trusted=True, split="test", name="Test")
    content = b"".join(client.get(reverse("version-download", args=[version.pk])).streaming_content)
    url = client.post(reverse("version-upload"), {"file": SimpleUploadedFile("model.npz", content)}).url
    client.post(f"{url}score/?with={version.pk}")
    assert client.get(url, {"with": version.pk}).text.count("(n = 2)") == 2
    client.post(f"{url}live/")
    assert get_first_tag_origin(corpus) == versions.get_active_version("pos", "oc").origin != version.origin


def test_a_file_that_is_no_model_is_rejected_on_the_page(client, admin):
    client.force_login(admin)
    page = client.post(reverse("version-upload"), {"file": SimpleUploadedFile("model.npz", b"text")}, follow=True)
    assert "not a model that Orpail saved" in page.text


def test_retraining_starts_automatically_after_every_n_sentences_with_the_same_recipe(
    client, admin, corpus, teammate, version
):
    client.force_login(admin)
    client.post(reverse("training-rule", args=["oc"]), {"every": 2})
    started = []
    for index in (0, 0, 1, 1, 2):
        submit_answers(corpus, teammate, index=index, validate=True)
        started.append(bool(retrain_if_due(corpus)))
    assert started == [False, False, True, False, False]
    assert [version.recipe for version in ModelVersion.objects.filter(kind="pos")] == ["naive-bayes"] * 2
    assert ModelVersion.objects.filter(kind="lemmas", is_active=True).exists()


def test_only_the_latest_automatic_versions_are_kept(client, admin, members, teammate, version):
    client.force_login(admin)
    client.post(reverse("training-rule", args=["oc"]), {"every": 1})
    corpus = make_corpus([f"{number}/NUM" for number in range(MAX_AUTOMATIC_VERSIONS + 3)], members=members)
    for index in range(MAX_AUTOMATIC_VERSIONS + 3):
        submit_answers(corpus, teammate, index=index, validate=True)
        retrain_if_due(corpus)
    assert ModelVersion.objects.filter(kind="pos").exclude(pk=version.pk).count() == MAX_AUTOMATIC_VERSIONS + 1
    assert ModelVersion.objects.filter(pk=version.pk).exists()


def test_a_save_costs_one_query_if_automatic_retraining_is_disabled(corpus, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert retrain_if_due(corpus) == []


def test_the_report_draws_the_charts_and_a_confusion_cell_opens_its_words(client, members, owner, teammate):
    corpus = make_corpus([*CATALAN, "El/DET lop/INTJ parla/VERB ./PUNCT"], members=members, trusted=True)
    second = corpus.documents.create(name="second", is_published=True, metadata={"dialect": "gascon"})
    corpus.sentences.filter(position__gte=30).update(document=second)
    train_tagger("oc", recipe="light")
    url = reverse("tagger-report", args=[corpus.pk])
    client.force_login(teammate)
    assert client.post(url, {"measure": ""}).status_code == 403
    client.force_login(owner)
    client.post(url, {"measure": ""})
    page = client.get(url).text
    assert page.count("<polyline") == 3
    assert "light, second" in page
    assert "gascon" in page
    cell_url = html.unescape(re.search(r'href="([^"]+)" title="INTJ → NOUN">1<', page)[1])
    assert "lop" in client.get(cell_url).text
