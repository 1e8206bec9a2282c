"""Activating an earlier version leaves no suggestion or report of the rejected one."""

import html
import re

import pytest
from django.urls import reverse

from annotate.tasks import training
from corpora.core.tagsets import Tag
from corpora.imports.lexicons import install_wordnet
from corpora.models import SentenceRow
from corpora.progress import ignore_progress
from corpora.review.undo import undo_change
from corpora.services.deletion import delete_corpus
from models.models import TaggerReport
from models.services import versions
from models.services.pos.component import TAGGER
from models.services.pos.suggestions import TagSuggester
from models.services.suggestions import refresh_language_suggestions
from tests.models.wsd import toy_wordnet
from tests.support.factories import get_rows, make_corpus, submit_answers, submit_edit
from tests.support.pos_data import CATALAN, OCCITAN
from tests.support.training import train_senses, train_tagger


def train_active_tagger():
    version = train_tagger("oc", recipe="naive-bayes", refresh=True)
    assert version.is_active
    return version


def get_stored_origins():
    stored = SentenceRow.objects.values_list("suggestions", flat=True)
    return {suggestion.origin for layers in stored for layer in layers.values() for suggestion in layer.values()}


@pytest.fixture
def roll_back(client, admin):
    client.force_login(admin)
    return lambda version: client.post(reverse("version-live", args=[version.pk]))


@pytest.fixture
def gold_corpus(members):
    """Gold tags without lemmas."""
    return make_corpus(CATALAN[:12], members=members, trusted=True, name="Gold")


def test_rollback_deletes_the_rejected_taggers_suggestions_everywhere(
    roll_back, gold_corpus, corpus, members, teammate
):
    previous = train_active_tagger()
    make_corpus(OCCITAN, trusted=True, name="More gold")
    make_corpus(["La vaca"], name="XPOS", tag_column="xpos", tagset=[Tag("Da", "DET"), Tag("Nf", "NOUN")])
    deleted_corpus = make_corpus(["Lo gat"], name="Deleted")
    rejected = train_active_tagger()
    submit_answers(corpus, teammate, validate=True)
    corpus.sentences.filter(position=1).update(is_excluded=True)
    delete_corpus(deleted_corpus)
    assert get_stored_origins() == {rejected.origin}

    roll_back(previous)

    assert get_stored_origins() == {previous.origin}
    assert get_rows(corpus)[0].is_gold


def test_rollback_deletes_the_rejected_classifiers_suggestions_everywhere(roll_back):
    install_wordnet(toy_wordnet.SYNSETS)
    corpus = make_corpus(toy_wordnet.LINES, language="fr", layers=["sense"])
    previous = train_senses("fr", recipe="light")
    rejected = train_senses("fr", recipe="light")
    corpus.sentences.filter(position=0).update(is_excluded=True)
    assert get_stored_origins() == {rejected.origin}
    roll_back(previous)
    assert get_stored_origins() == {previous.origin}


def test_rule_3_rollback_keeps_the_suggestions_that_blind_answers_were_given_to(
    roll_back, gold_corpus, members, teammate
):
    corpus = make_corpus(["El gos"], members=members, quorum=2)
    previous = train_active_tagger()
    rejected = train_active_tagger()
    submit_answers(corpus, teammate, {1: "DET"})
    roll_back(previous)
    origins = [suggestion.origin for suggestion in get_rows(corpus)[0].suggestions["tag"].values()]
    assert origins == [rejected.origin, previous.origin]


def test_rollback_deletes_the_rejected_taggers_report_and_its_lists(roll_back, client, gold_corpus):
    report_url = reverse("tagger-report", args=[gold_corpus.pk])
    previous = train_active_tagger()
    train_active_tagger()
    training.measure_tagger(ignore_progress, gold_corpus.pk)
    cell_url = html.unescape(re.search(r'href="([^"]+)" title="NOUN → NOUN"', client.get(report_url).text)[1])
    assert "gos" in client.get(cell_url).text

    roll_back(previous)

    assert not TaggerReport.objects.exists()
    response = client.get(cell_url)
    assert response.status_code == 200
    assert "gos" not in response.text


def test_a_report_of_an_earlier_version_keeps_its_scores_and_hides_its_matrix(client, owner, gold_corpus):
    train_active_tagger()
    training.measure_tagger(ignore_progress, gold_corpus.pk)
    train_active_tagger()
    client.force_login(owner)
    page = client.get(reverse("tagger-report", args=[gold_corpus.pk])).text
    assert "Measured on" in page
    assert "The active tagger has changed" in page
    assert "NOUN → NOUN" not in page


def test_a_refresh_that_is_running_during_a_rollback_stores_nothing(roll_back, gold_corpus, corpus, monkeypatch):
    previous = train_active_tagger()
    train_tagger("oc", recipe="naive-bayes")
    predict = TagSuggester.predict

    def predict_during_rollback(suggester, chunk):
        if versions.get_active_version("pos", "oc") != previous:
            roll_back(previous)
        return predict(suggester, chunk)

    monkeypatch.setattr(TagSuggester, "predict", predict_during_rollback)
    refresh_language_suggestions(TAGGER, "oc")
    assert get_stored_origins() == {previous.origin}


def test_undoing_an_edit_restores_no_suggestion_of_the_rejected_version(roll_back, gold_corpus, corpus, teammate):
    previous = train_active_tagger()
    make_corpus(OCCITAN, trusted=True, name="With lemmas")
    train_active_tagger()
    submit_edit(corpus, teammate, "respell", 2, "gat")
    roll_back(previous)
    undo_change(author=teammate, corpus=corpus)
    assert get_rows(corpus)[0].content.forms[1] == "can"
    assert get_stored_origins() == {previous.origin}
