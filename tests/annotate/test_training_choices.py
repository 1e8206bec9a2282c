"""Choosing a training's corpora and options on the page and through the API."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotate.models import Job
from annotate.tasks import training
from corpora.exceptions import UserError
from corpora.progress import ignore_progress
from corpora.services.deletion import delete_corpus
from harness.review_screen import sign_in
from models.models import ModelVersion
from models.services import versions
from tests.support.factories import make_corpus
from tests.support.pos_data import OCCITAN
from tests.support.training import train_tagger

TRAINING_URL = reverse("training", args=["oc"])


@pytest.fixture
def gold_corpus(db):
    return make_corpus(OCCITAN, trusted=True, name="Gold")


def test_unticking_every_corpus_starts_no_training(page, admin, gold_corpus):
    sign_in(page, "admin")
    page.goto(TRAINING_URL)
    page.get_by_text("Data and methods").click()
    page.get_by_label("Gold (oc)").uncheck()
    page.get_by_role("button", name="Retrain the tagger").click()
    expect(page.get_by_text("Tick at least one corpus")).to_be_visible()
    assert not Job.objects.exists()


def test_the_page_repeats_the_active_options_and_lets_an_admin_promote_others(page, admin, gold_corpus):
    make_corpus(["Lo/DET gat/NOUN"], trusted=True, name="Unticked")
    train_tagger("oc", recipe="naive-bayes", transpose=False, corpora=[gold_corpus], close=[])
    sign_in(page, "admin")
    page.goto(TRAINING_URL)
    page.get_by_role("button", name="Retrain the tagger").click()
    expect(page.locator("#job")).to_contain_text("It was activated untested")

    page.goto(TRAINING_URL)
    page.select_option("#tagger [name=recipe]", "light")
    page.get_by_role("button", name="Retrain the tagger").click()
    expect(page.locator("#job")).to_contain_text("It was not activated")
    assert versions.get_active_version("pos", "oc").recipe == "naive-bayes"

    page.goto(ModelVersion.objects.filter(kind="pos").first().get_absolute_url())
    page.get_by_role("button", name="Activate this version").click()
    expect(page.locator("#job")).to_have_attribute("data-state", "done")
    assert versions.get_active_version("pos", "oc").recipe == "light"


def test_the_api_promotes_another_recipe_only_when_told_to(client, admin, gold_corpus):
    train_tagger("oc", recipe="naive-bayes")
    client.force_login(admin)
    body = {"kind": "pos", "language": "oc", "recipe": "light"}
    client.post(reverse("api-train"), body, "application/json")
    assert versions.get_active_version("pos", "oc").recipe == "naive-bayes"
    client.post(reverse("api-train"), body | {"promote_untested": True}, "application/json")
    assert versions.get_active_version("pos", "oc").recipe == "light"


@pytest.mark.parametrize("kind", ["translator", "parser"])
def test_the_api_rejects_a_kind_that_is_not_in_the_pipeline(client, admin, kind):
    client.force_login(admin)
    response = client.post(reverse("api-train"), {"kind": kind, "language": "oc"}, "application/json")
    assert response.status_code == 400
    assert "Choose one of: pos, lemmas, features, glosses, senses" in response.text


def test_a_job_whose_corpora_were_all_deleted_does_not_train_on_the_others(gold_corpus):
    chosen = make_corpus(OCCITAN, trusted=True, name="Chosen")
    delete_corpus(chosen)
    with pytest.raises(UserError, match="have been deleted"):
        training.run_training(ignore_progress, "pos", "oc", False, [chosen.pk], {"recipe": "naive-bayes"})
