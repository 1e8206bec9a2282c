"""Data rule 12: which reviewed values survive a change to a token's form."""

import pytest

from annotate.review.edit_notices import describe_dropped_work
from annotate.review.payload import build_review_sentence
from corpora.core.layers import EXPRESSION_LEMMA, LAYERS
from corpora.core.visibility import LayerValue
from corpora.review.undo import undo_change
from tests.support.factories import (
    export_conllu,
    get_displayed_values,
    get_rows,
    make_corpus,
    submit_answers,
    submit_edit,
)

SYNSET = "08414381-n"


def is_doubtful(corpus, user, token_index, layer):
    """Return whether the review screen marks an item of the first sentence as doubtful."""
    payload = build_review_sentence(get_rows(corpus)[0], corpus.get_viewer(user))
    cells = payload.words[token_index].cells
    return layer in cells and cells[layer].is_doubtful


def make_expression(members, user, **settings):
    """Return a corpus in which `user` has typed the lemma "grand jury" for tokens 2 and 3."""
    corpus = make_corpus(["les grand jurys siègent"], members=members, layers=["sense"], **settings)
    submit_answers(corpus, user, {3: f"{SYNSET}|2"}, layer="sense")
    submit_answers(corpus, user, {3: "grand jury|2"}, layer=EXPRESSION_LEMMA)
    return corpus


@pytest.mark.parametrize(
    ("token_id", "new_form", "expected_value"), [(2, "grands", "grand jury|5"), (3, "jury", "grand jury|2")]
)
def test_rule_12_a_typed_expression_lemma_is_suggested_after_a_respelling(
    members, teammate, token_id, new_form, expected_value
):
    corpus = make_expression(members, teammate)
    submit_edit(corpus, teammate, "respell", token_id, new_form)
    assert get_displayed_values(corpus, teammate, layer=EXPRESSION_LEMMA)[2] == LayerValue(
        expected_value, "suggested", 0.5
    )
    assert is_doubtful(corpus, teammate, 2, EXPRESSION_LEMMA)
    assert "ExpressionLemma=grand jury|Suggested=" in export_conllu(corpus, "all")
    undo_change(author=teammate, corpus=corpus)
    assert get_displayed_values(corpus, teammate, layer=EXPRESSION_LEMMA)[2] == LayerValue("grand jury|2", "gold")


def test_a_suggested_expression_lemma_becomes_gold_when_it_is_confirmed(members, teammate):
    corpus = make_expression(members, teammate)
    submit_edit(corpus, teammate, "respell", 2, "grands")
    submit_answers(corpus, teammate, {3: "grand jury|5"}, layer=EXPRESSION_LEMMA)
    assert get_displayed_values(corpus, teammate, layer=EXPRESSION_LEMMA)[2] == LayerValue("grand jury|5", "gold")
    assert not is_doubtful(corpus, teammate, 2, EXPRESSION_LEMMA)


@pytest.mark.parametrize("edit", [("respell", 2, "petits"), ("retype", 0, "les jurys siègent")])
def test_rule_12_an_expression_lemma_is_dropped_if_a_word_is_replaced_or_deleted(members, teammate, edit):
    corpus = make_expression(members, teammate)
    submit_edit(corpus, teammate, *edit)
    assert {item.state for item in get_displayed_values(corpus, teammate, layer=EXPRESSION_LEMMA)} == {"empty"}


def test_rule_3_a_blind_expression_lemma_is_suggested_only_to_its_author(members, owner, teammate, colleague):
    corpus = make_expression(members, teammate, quorum=2)
    submit_answers(corpus, colleague, {3: f"{SYNSET}|2"}, layer="sense")
    submit_edit(corpus, owner, "respell", 2, "grands")
    values = [get_displayed_values(corpus, user, layer=EXPRESSION_LEMMA)[2].value for user in (teammate, colleague)]
    assert values == ["grand jury|5", ""]


@pytest.mark.parametrize(
    ("old_form", "new_form"),
    [("enquête", "requête"), ("irrégularités", "régularités"), ("déclaré", "déclamé"), ("gota", "rota")],
)
@pytest.mark.parametrize("layer", ["lemma", "feats", "gloss"])
def test_rule_12_a_reviewed_value_does_not_pass_to_a_similar_form(members, teammate, layer, old_form, new_form):
    corpus = make_corpus([f"{old_form}/NOUN"], members=members)
    submit_answers(corpus, teammate, {1: "Number=Sing" if layer == "feats" else old_form}, layer=layer)
    change = submit_edit(corpus, teammate, "retype", typed=new_form)
    assert get_displayed_values(corpus, teammate, layer=layer) == [LayerValue()]
    assert f"{old_form} ({LAYERS[layer].label})" in describe_dropped_work(change)


@pytest.mark.parametrize(
    ("new_form", "expected_lemma"),
    [("Jòrns", LayerValue("jorn", "suggested", 0.5)), ("jorms", LayerValue()), ("ans", LayerValue())],
)
def test_rule_12_a_gold_lemma_is_only_suggested_and_only_if_case_or_accents_change(
    members, teammate, new_form, expected_lemma
):
    corpus = make_corpus(["jorns/NOUN/jorn"], members=members, trusted=True)
    change = submit_edit(corpus, teammate, "respell", 1, new_form)
    assert get_displayed_values(corpus, teammate, layer="lemma") == [expected_lemma]
    assert is_doubtful(corpus, teammate, 0, "lemma") == bool(expected_lemma.value)
    assert "jorns (tag, lemma)" in describe_dropped_work(change)
