"""The tokens that a text edit creates get suggestions in the edit's response."""

import threading

import pytest
from django.urls import reverse

from corpora.core.layers import LAYERS
from models.services import pipeline
from models.services.components import COMPONENTS
from models.services.pos.component import TAGGER
from models.services.timeouts import call_with_timeout
from tests.support.factories import export_conllu, get_rows, make_corpus, make_sentence, submit_answers
from tests.support.toy_component import ANIMACY, ANIMACY_TAGGER
from tests.support.training import train_tagger, train_version


@pytest.fixture
def corpus(members, monkeypatch):
    """Raw text, with a tagger and a component that depends on it."""
    monkeypatch.setitem(LAYERS, ANIMACY.name, ANIMACY)
    monkeypatch.setitem(COMPONENTS, ANIMACY_TAGGER.name, ANIMACY_TAGGER)
    gold = make_sentence("lo/DET can/NOUN vei/VERB lo/DET gat/NOUN")
    gold.tokens[4] = gold.tokens[4].replace_value("animacy", "Anim")
    make_corpus([gold] * 3, trusted=True, name="Gold", layers=["tag", "animacy"])
    corpus = make_corpus(["lo can vei logat"], members=members, layers=["tag", "animacy"])
    train_version(ANIMACY_TAGGER, "oc")
    train_tagger("oc", recipe="naive-bayes", refresh=True)
    return corpus


def split_last_word(client, user, corpus):
    """Return the cells of each word in the response."""
    client.force_login(user)
    [row] = get_rows(corpus)
    edit = {"kind": "split", "text_version": 1, "version": 0, "token": 4, "typed": "lo gat"}
    response = client.post(reverse("api-edit", args=[row.pk]), {"edit": edit}, "application/json")
    assert response.status_code == 200
    return [word["cells"] for word in response.json()["sheet"]["words"]]


def test_training_the_tagger_refreshes_the_component_that_depends_on_it(corpus):
    assert get_rows(corpus)[0].suggestions["animacy"][2].value == "Inan"


def test_rule_12_new_tokens_get_every_layer_and_undo_restores_the_export(client, corpus, teammate):
    export = export_conllu(corpus, "all")
    cells = split_last_word(client, teammate, corpus)
    assert [word["tag"]["value"] for word in cells[3:]] == ["DET", "NOUN"]
    assert cells[4]["animacy"]["value"] == "Anim"
    client.post(reverse("api-undo", args=[corpus.pk]), {}, "application/json")
    assert export_conllu(corpus, "all") == export


def test_a_model_that_fails_does_not_fail_the_edit(client, corpus, teammate, monkeypatch, caplog):
    monkeypatch.setattr(type(TAGGER), "create_predictor", lambda *arguments: 1 / 0)
    assert len(split_last_word(client, teammate, corpus)) == 5
    assert "ZeroDivisionError" in caplog.text


def test_rule_3_blind_annotations_do_not_reach_stored_suggestions(corpus, teammate, colleague):
    corpus.quorum = 2
    corpus.save()
    for user in (teammate, colleague):
        submit_answers(corpus, user, {3: "NOUN"})
    [row] = get_rows(corpus)
    pipeline.suggest_on_tokens(corpus, {row.pk: [3]})
    assert 3 not in get_rows(corpus)[0].suggestions["animacy"]


def test_a_slow_call_times_out_and_still_finishes(settings):
    settings.JOBS_EAGER = False
    may_finish = threading.Event()
    has_finished = threading.Event()
    assert call_with_timeout(lambda: may_finish.wait() and has_finished.set(), timeout_seconds=0) is None
    may_finish.set()
    assert has_finished.wait(timeout=30)
    assert call_with_timeout(lambda: 7, timeout_seconds=30) == 7
