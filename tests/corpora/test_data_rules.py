"""Data rules 1 to 5. The rules about files and models are tested with importing, exporting and training."""

import pytest

from corpora.core.annotations import Suggestion
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exceptions import UserError
from corpora.models import Change, Corpus
from corpora.review import history
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from corpora.review.undo import undo_change
from corpora.search.concordance import ConcordanceQuery, find_hits
from corpora.services.derived_fields import recompute_derived_fields
from corpora.services.suggestions import refresh_suggestions
from tests.support.factories import (
    add_suggestions,
    get_displayed_values,
    get_rows,
    make_corpus,
    make_translated_sentence,
    submit_answers,
    submit_edit,
)


@pytest.fixture
def blind_corpus(members):
    return make_corpus(["Lo/DET can/NOUN la/DET vei/VERB"], members=members, quorum=2)


def get_gold_tags(corpus):
    return [token.upos for token in get_rows(corpus)[0].get_view(SYSTEM_VIEWER).get_gold_sentence().tokens]


def test_rule_1_a_model_does_not_change_a_judgement_or_gold(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    add_suggestions(corpus, {"la": "ADV", "can": "X"}, confidence=0.99)
    assert get_gold_tags(corpus) == ["DET", "NOUN", "PRON", "VERB", "PUNCT"]


def test_rule_1_a_refresh_keeps_a_concurrent_annotation_and_quorum_change(corpus, teammate):
    def predict(chunk):
        submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
        Corpus.objects.filter(pk=corpus.pk).update(quorum=2)
        recompute_derived_fields(Corpus.objects.get(pk=corpus.pk))
        return [{"tag": [Suggestion("X", 0.6, "model:1")] * row.token_count} for row in chunk]

    refresh_suggestions(corpus, corpus.sentences.all(), predict)
    judged_row, other_row = get_rows(corpus)[:2]
    assert (judged_row.quorum, judged_row.annotator_count, judged_row.is_gold) == (2, 1, False)
    assert (other_row.quorum, other_row.suggestions["tag"][1].value) == (2, "X")


def test_rule_1_model_disagreement_keeps_the_imported_value_and_raises_priority(corpus, teammate):
    add_suggestions(corpus, {"vesin": "ADJ"})
    row = corpus.sentences.order_by("-priority").first()
    assert row.content.forms[2] == "vesin"
    view = get_rows(corpus)[2].get_view(SYSTEM_VIEWER)
    suggestions = view.get_suggestions(view.tokens[2], "tag")
    assert [(suggestion.value, suggestion.origin) for suggestion in suggestions] == [
        ("NOUN", "file"),
        ("ADJ", "model:1"),
    ]


def test_rule_1_a_more_confident_predicted_tag_precedes_the_projected_tag(members):
    projected = make_translated_sentence("qui/DET", "which/DET", {1: [1]})
    projected.tokens[0].confidence = {"tag": 0.7}
    corpus = make_corpus([projected], members=members)
    add_suggestions(corpus, {"qui": "PRON"}, confidence=0.98)
    view = get_rows(corpus)[0].get_view(SYSTEM_VIEWER)
    assert [suggestion.value for suggestion in view.get_suggestions(view.tokens[0], "tag")] == ["PRON", "DET"]


def test_rule_2_validating_confirms_only_the_layers_under_review(members, teammate):
    corpus = make_corpus(["canta/VERB/cantar"], members=members)
    submit_answers(corpus, teammate, validate=True)
    states = [get_displayed_values(corpus, teammate, layer=layer)[0].state for layer in ("tag", "lemma")]
    assert states == ["gold", "suggested"]


def test_rule_2_the_displayed_value_is_stored_even_after_retraining(members, teammate):
    corpus = make_corpus(["canta"], members=members)
    add_suggestions(corpus, {"canta": "VERB"})
    submission = Submission(get_rows(corpus)[0].pk, 1, 0, [AnnotationInput(1, "tag", "VERB", "VERB")])
    add_suggestions(corpus, {"canta": "NOUN"})
    record_judgements(author=teammate, corpus=corpus, submissions=[submission])
    assert get_gold_tags(corpus) == ["VERB"]


def test_rule_3_blind_gold_is_only_where_two_annotators_agree(blind_corpus, teammate, colleague, owner):
    submit_answers(blind_corpus, teammate, {3: "PRON"}, validate=True)
    assert [(item.value, item.state) for item in get_displayed_values(blind_corpus, colleague)][2] == (
        "DET",
        "suggested",
    )
    assert get_gold_tags(blind_corpus) == ["", "", "", ""]
    submit_answers(blind_corpus, colleague, validate=True)
    assert get_gold_tags(blind_corpus) == ["DET", "NOUN", "", "VERB"]
    assert {item.state for item in get_displayed_values(blind_corpus, colleague)} == {"judged"}
    assert [item.state for item in get_displayed_values(blind_corpus, owner)] == ["gold", "gold", "disputed", "gold"]


def test_rule_3_neither_search_nor_history_reveals_a_blind_annotation(blind_corpus, teammate, colleague, owner):
    submit_answers(blind_corpus, teammate, {3: "PRON"})
    submit_answers(blind_corpus, teammate, {3: "surely a pronoun"}, layer="comment")
    for user, hit_count, entry_count in ((teammate, 1, 2), (colleague, 0, 0), (owner, 0, 1)):
        viewer = blind_corpus.get_viewer(user)
        assert len(list(find_hits(blind_corpus, viewer, ConcordanceQuery(tag="PRON")))) == hit_count
        assert len(history.list_history_entries(get_rows(blind_corpus)[0], viewer)) == entry_count


def test_rule_3_suggestions_freeze_on_an_item_that_awaits_a_second_judgement(members, teammate, colleague):
    corpus = make_corpus(["la vei"], members=members, quorum=2)
    add_suggestions(corpus, {"la": "DET", "vei": "NOUN"})
    submit_answers(corpus, teammate, {1: "PRON"})
    add_suggestions(corpus, {"la": "PRON", "vei": "VERB"})
    assert [item.value for item in get_displayed_values(corpus, colleague)] == ["DET", "VERB"]


def test_a_curator_adjudicates_a_dispute(blind_corpus, teammate, colleague, owner):
    submit_answers(blind_corpus, teammate, {3: "PRON"}, validate=True)
    submit_answers(blind_corpus, colleague, validate=True)
    assert get_rows(blind_corpus)[0].is_disputed
    submit_answers(blind_corpus, owner, {3: "ADV"}, final=True)
    assert (
        get_gold_tags(blind_corpus)[2],
        get_rows(blind_corpus)[0].is_disputed,
        get_rows(blind_corpus)[0].is_gold,
    ) == ("ADV", False, True)


def test_in_open_review_a_correction_overrides_the_displayed_gold(corpus, teammate, colleague):
    submit_answers(corpus, teammate, validate=True)
    submit_answers(corpus, colleague, {3: "PRON"})
    assert get_gold_tags(corpus)[2] == "PRON"


def test_confirming_a_stale_value_does_not_override_a_correction(corpus, teammate, colleague):
    stale_submission = Submission(get_rows(corpus)[0].pk, 1, 0, [AnnotationInput(3, "tag", "DET", "DET")])
    submit_answers(corpus, teammate, {3: "PRON"})
    record_judgements(author=colleague, corpus=corpus, submissions=[stale_submission])
    assert (get_gold_tags(corpus)[2], get_rows(corpus)[0].is_disputed) == ("", True)


def test_a_flagged_token_needs_another_annotator(corpus, teammate, colleague):
    submit_answers(corpus, teammate, {3: "1"}, layer="flag", validate=True)
    assert (get_gold_tags(corpus)[2], get_rows(corpus)[0].is_flagged) == ("", True)
    submit_answers(corpus, colleague, {3: "PRON"})
    assert (get_gold_tags(corpus)[2], get_rows(corpus)[0].is_flagged) == ("PRON", False)


def test_rule_4_a_write_is_one_entry_and_its_undo_is_another(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    undo_change(author=teammate, corpus=corpus)
    assert list(Change.objects.order_by("pk").values_list("kind", "is_undone")) == [("judge", True), ("undo", False)]
    assert get_gold_tags(corpus) == [""] * 5


def test_rule_4_a_user_cannot_undo_another_users_change(corpus, teammate, owner):
    change = submit_answers(corpus, teammate, {3: "PRON"})
    with pytest.raises(UserError, match="nothing to undo"):
        undo_change(author=owner, corpus=corpus, target_id=change.pk)


def test_rule_4_undo_is_rejected_if_a_later_change_depends_on_it(corpus, teammate, colleague):
    submit_edit(corpus, teammate, "multiword", 2, "a lo", index=2)
    submit_answers(corpus, colleague, {6: "DET"}, index=2)
    with pytest.raises(UserError, match="Later work"):
        undo_change(author=teammate, corpus=corpus)
    assert get_rows(corpus)[2].content.forms == ["Parla", "a", "lo", "vesin", "."]


def test_rule_5_annotations_of_replaced_tokens_are_superseded_and_requeued(corpus, teammate):
    submit_answers(corpus, teammate, validate=True, index=2)
    submit_edit(corpus, teammate, "multiword", 2, "a lo", index=2)
    row = get_rows(corpus)[2]
    states = [item.state for item in get_displayed_values(corpus, teammate, 2)]
    assert states == ["gold", "suggested", "empty", "gold", "gold"]
    assert (row.is_gold, row.annotator_count) == (False, 0)
    corrections = history.list_history_entries(row, SYSTEM_VIEWER)[-1].corrections
    assert [(correction.token.form, correction.is_superseded) for correction in corrections] == [("al", True)]


def test_rule_5_in_a_blind_corpus_only_curators_retokenize(blind_corpus, teammate, owner):
    submit_answers(blind_corpus, teammate, {2: "ADJ"})
    with pytest.raises(UserError, match="curator"):
        submit_edit(blind_corpus, teammate, "respell", 2, "gos")
    submit_edit(blind_corpus, owner, "respell", 2, "gos")
    assert get_rows(blind_corpus)[0].content.tokens[1].upos == "NOUN"


def test_rule_5_get_requests_do_not_write(client, corpus, teammate):
    client.force_login(teammate)
    for name in ("judgements", "undo", "redo"):
        assert client.get(f"/api/corpora/{corpus.pk}/{name}/").status_code == 405
    assert client.get(f"/api/sentences/{get_rows(corpus)[0].pk}/edits/").status_code == 405
    assert client.get(f"/corpora/{corpus.pk}/words/?tick=1").status_code == 200
    assert not Change.objects.exists()


def test_a_second_correction_still_overrides_the_initially_displayed_gold(corpus, teammate, colleague):
    submit_answers(corpus, teammate, validate=True)
    submit_answers(corpus, colleague, {3: "ADJ"})
    submit_answers(corpus, colleague, {3: "PRON"})
    assert get_gold_tags(corpus)[2] == "PRON"


def test_a_flagged_annotation_is_displayed_to_its_author_instead_of_gold(members, teammate):
    corpus = make_corpus(["la/DET"], members=members, trusted=True)
    submit_answers(corpus, teammate, {1: "PRON"})
    submit_answers(corpus, teammate, {1: "1"}, layer="flag")
    submit_answers(corpus, teammate, validate=True)
    submit_answers(corpus, teammate, {1: ""}, layer="flag")
    assert get_gold_tags(corpus) == ["PRON"]


def test_a_missing_tag_never_becomes_gold(members, teammate):
    corpus = make_corpus(["la/DET vei"], members=members)
    submit_answers(corpus, teammate, validate=True)
    assert (get_rows(corpus)[0].gold_token_count, get_rows(corpus)[0].annotator_count) == (1, 0)


def test_in_blind_review_the_quorum_applies_to_a_layer_that_is_not_under_review(
    blind_corpus, teammate, colleague, owner
):
    submit_answers(blind_corpus, teammate, {4: "véser"}, layer="lemma")
    assert [get_displayed_values(blind_corpus, user, layer="lemma")[3].value for user in (owner, colleague)] == ["", ""]
    submit_answers(blind_corpus, colleague, {4: "veire"}, layer="lemma")
    assert get_rows(blind_corpus)[0].is_disputed


def test_undo_skips_a_repeated_validation_and_another_users_edit(corpus, teammate, colleague):
    submit_answers(corpus, teammate, validate=True)
    submit_answers(corpus, teammate, validate=True)
    submit_edit(corpus, colleague, "respell", 2, "gos")
    undo_change(author=teammate, corpus=corpus)
    assert get_gold_tags(corpus) == [""] * 5


def test_a_tokens_history_moves_with_it_to_another_sentence(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    submit_edit(corpus, teammate, "split-sentence", 3)
    corrections = [
        [correction for entry in history.list_history_entries(row, SYSTEM_VIEWER) for correction in entry.corrections]
        for row in get_rows(corpus)
    ]
    assert corrections[0] == []
    assert [(correction.after, correction.is_superseded) for correction in corrections[1]] == [("PRON", False)]
