"""Gold that was confirmed leaves the consistency report, until new gold or a new prediction conflicts with it."""

import pytest

from corpora.reports.consistency import find_variations
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from corpora.review.undo import undo_change
from tests.support.factories import add_suggestions, get_rows, make_corpus, submit_answers


def count_listed_contexts(corpus, user):
    return find_variations(corpus, corpus.get_viewer(user))[0]


def confirm_lines(corpus, user, tags_by_index):
    """Confirm the first token of some sentences, as a batch in the concordance does."""
    submissions = []
    for index, tag in tags_by_index.items():
        row = get_rows(corpus)[index]
        submissions.append(
            Submission(
                row.pk, row.text_version, row.get_judgement_version(user.pk), [AnnotationInput(1, "tag", tag, tag)]
            )
        )
    record_judgements(author=user, corpus=corpus, submissions=submissions, confirm_gold=True)


@pytest.fixture
def varying_corpus(members, teammate):
    """`la` is gold as DET once and as PRON twice. A fourth occurrence is not reviewed."""
    corpus = make_corpus(["la vei/VERB"] * 4, members=members)
    for index, tag in enumerate(["DET", "PRON", "PRON"]):
        submit_answers(corpus, teammate, {1: tag}, index=index)
        submit_answers(corpus, teammate, index=index, validate=True)
    assert count_listed_contexts(corpus, teammate) == 1
    return corpus


def test_a_confirmed_minority_value_leaves_the_list_until_that_is_undone(varying_corpus, teammate):
    confirm_lines(varying_corpus, teammate, {0: "DET"})
    assert find_variations(varying_corpus, varying_corpus.get_viewer(teammate)) == (0, [])
    undo_change(author=teammate, corpus=varying_corpus)
    assert count_listed_contexts(varying_corpus, teammate) == 1


def test_confirming_only_the_majority_value_keeps_the_context_listed(varying_corpus, teammate):
    confirm_lines(varying_corpus, teammate, {1: "PRON", 2: "PRON"})
    assert count_listed_contexts(varying_corpus, teammate) == 1


@pytest.mark.parametrize("new_tag", ["DET", "PRON", "ADV"])
def test_a_context_returns_with_new_conflicting_gold(varying_corpus, teammate, colleague, new_tag):
    confirm_lines(varying_corpus, teammate, {0: "DET", 1: "PRON", 2: "PRON"})
    assert count_listed_contexts(varying_corpus, teammate) == 0
    submit_answers(varying_corpus, colleague, {1: new_tag}, index=3)
    assert count_listed_contexts(varying_corpus, teammate) == 1
    confirm_lines(varying_corpus, teammate, {0: "DET", 1: "PRON", 2: "PRON", 3: new_tag})
    assert count_listed_contexts(varying_corpus, teammate) == 0


def test_validating_imported_gold_confirms_it_and_a_tie_needs_both_values(members, teammate):
    corpus = make_corpus(["la/DET", "la/PRON"], members=members, trusted=True)
    submit_answers(corpus, teammate, validate=True)
    assert count_listed_contexts(corpus, teammate) == 1
    submit_answers(corpus, teammate, index=1, validate=True)
    assert count_listed_contexts(corpus, teammate) == 0


def test_in_blind_work_only_a_curator_confirms_gold(members, owner, teammate, colleague):
    corpus = make_corpus(["la/DET", "la/PRON", "la/PRON"], members=members, trusted=True, quorum=2)
    for annotator in (teammate, colleague):
        confirm_lines(corpus, annotator, {0: "DET"})
    assert count_listed_contexts(corpus, owner) == 1
    confirm_lines(corpus, owner, {0: "DET"})
    assert count_listed_contexts(corpus, owner) == 0


@pytest.mark.parametrize("is_imported_gold", [False, True])
def test_validating_gold_that_the_model_disputes_rejects_that_prediction_only(members, teammate, is_imported_gold):
    corpus = make_corpus(["la/DET vei/VERB"], members=members, trusted=is_imported_gold)
    if not is_imported_gold:
        submit_answers(corpus, teammate, validate=True)
    add_suggestions(corpus, {"la": "PRON"}, confidence=0.99)
    assert get_rows(corpus)[0].has_model_disagreement
    submit_answers(corpus, teammate, validate=True)
    add_suggestions(corpus, {"la": "PRON"}, confidence=0.99)
    assert not get_rows(corpus)[0].has_model_disagreement
    add_suggestions(corpus, {"la": "ADV"}, confidence=0.99)
    assert get_rows(corpus)[0].has_model_disagreement
