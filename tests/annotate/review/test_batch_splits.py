"""“Split all like this”: its preview, its single undo, and what it must not overwrite."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exceptions import UserError, VersionConflictError
from corpora.review.batch_splits import SplitPattern, apply_batch_split, find_occurrences
from corpora.review.undo import redo_change, undo_change
from tests.support.factories import (
    export_conllu,
    get_displayed_values,
    get_rows,
    make_corpus,
    submit_answers,
    submit_edit,
)
from tests.support.pos_data import OCCITAN
from tests.support.training import train_tagger

PATTERN = SplitPattern("multiword", "pel", "per lo")


@pytest.fixture
def corpus(members):
    return make_corpus(["Ven pel camin", "Pel bòsc e pel prat", "Lo pel negre"], members=members)


def list_items(corpus, pattern=PATTERN):
    return [occurrence.item for occurrence in find_occurrences(corpus, SYSTEM_VIEWER, pattern)]


def list_lines(corpus):
    return [" ".join(row.content.forms) for row in get_rows(corpus)]


def test_the_screen_offers_previews_applies_and_undoes_the_batch(screen, corpus, teammate, colleague):
    make_corpus(OCCITAN, name="Gold", trusted=True)
    train_tagger("oc", recipe="light")
    submit_answers(corpus, colleague, {2: "NOUN"}, index=2)
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w2").press_keys("Shift+E Control+a")
    screen.page.keyboard.type("per lo\n")
    expect(screen.page.locator("#notice")).to_contain_text("Split all like this (3)")
    screen.press_keys("Shift+A")
    expect(screen.page.locator("#batch-split :checked")).to_have_count(2)
    screen.press_keys("Enter")
    expect(screen.page.locator("#notice")).to_contain_text("Words split: 2.")
    assert list_lines(corpus) == ["Ven per lo camin", "Per lo bòsc e per lo prat", "Lo pel negre"]
    assert get_displayed_values(corpus, teammate, index=1)[1].value == "DET"

    screen.press_keys("Shift+Enter")
    screen.expect_words("Per lo bòsc e per lo prat")
    screen.press_keys("Control+z")
    screen.expect_words("Pel bòsc e pel prat")
    assert list_lines(corpus)[0] == "Ven per lo camin"


def test_rule_12_one_undo_restores_the_export_and_a_retry_splits_once(corpus, teammate):
    submit_answers(corpus, teammate, {2: "NOUN"}, index=2)
    export = export_conllu(corpus, "all")
    items = list_items(corpus)
    for _attempt in range(2):
        apply_batch_split(author=teammate, corpus=corpus, pattern=PATTERN, items=items, idempotency_key="batch")
    undo_change(author=teammate, corpus=corpus)
    assert export_conllu(corpus, "all") == export
    redo_change(author=teammate, corpus=corpus)
    assert list_lines(corpus) == ["Ven per lo camin", "Per lo bòsc e per lo prat", "Lo per lo negre"]


def test_rule_12_the_response_names_the_dropped_answers(client, corpus, teammate, colleague):
    submit_answers(corpus, colleague, {2: "NOUN"}, index=2)
    words = [{"sentence": row.pk, "text_version": 1, "token": 2, "reviewed": True} for row in get_rows(corpus)[::2]]
    body = {"pattern": {"kind": "split", "form": "pel", "typed": "pe l"}, "words": words}
    client.force_login(teammate)
    response = client.post(reverse("api-split-all", args=[corpus.pk]), body, content_type="application/json")
    assert "no longer count: pel (tag)." in response.json()["message"]
    assert list_lines(corpus)[::2] == ["Ven pe l camin", "Lo pe l negre"]


@pytest.mark.parametrize("is_edit", [False, True])
def test_work_done_since_the_preview_rejects_the_whole_batch(corpus, teammate, colleague, is_edit):
    items = list_items(corpus)
    if is_edit:
        submit_edit(corpus, colleague, "respell", 3, "blanc", index=2)
    else:
        submit_answers(corpus, colleague, {2: "NOUN"}, index=2)
    with pytest.raises(VersionConflictError):
        apply_batch_split(author=teammate, corpus=corpus, pattern=PATTERN, items=items)
    assert list_lines(corpus)[0] == "Ven pel camin"


def test_in_blind_work_an_annotator_can_neither_preview_nor_split(client, corpus, teammate):
    corpus.quorum = 2
    corpus.save()
    client.force_login(teammate)
    query = {"kind": "multiword", "form": "pel", "typed": "per lo"}
    assert client.get(reverse("split-preview", args=[corpus.pk]), query).status_code == 403
    with pytest.raises(UserError, match="curator"):
        apply_batch_split(author=teammate, corpus=corpus, pattern=PATTERN, items=list_items(corpus))
