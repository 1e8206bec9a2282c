"""The cost of an edit and of a sentence's history is bounded."""

import pytest

from corpora.core.document import MAX_SENTENCE_TOKENS
from corpora.core.retokenization import MAX_FORM_LENGTH
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exceptions import UserError
from corpora.review import history
from corpora.review.text_edits import MAX_TYPED_LENGTH, Edit, apply_edit
from tests.support.factories import get_rows, make_corpus, submit_answers, submit_edit


def test_history_takes_two_queries_after_many_splits_and_merges(corpus, teammate, django_assert_num_queries):
    submit_answers(corpus, teammate, {1: "X", 4: "AUX"})
    for _ in range(14):
        submit_edit(corpus, teammate, "split-sentence", get_rows(corpus)[0].content.tokens[2].id)
        submit_edit(corpus, teammate, "merge-sentences")
    row = get_rows(corpus)[0]
    with django_assert_num_queries(2):
        entries = history.list_history_entries(row, SYSTEM_VIEWER)
    assert len(entries) == 29
    assert [(item.token.form, item.after) for item in entries[-1].corrections] == [("Lo", "X"), ("vei", "AUX")]


def test_history_does_not_list_a_moved_token_as_superseded(corpus, teammate):
    submit_answers(corpus, teammate, {4: "AUX"})
    submit_edit(corpus, teammate, "respell", 2, "gos")
    submit_edit(corpus, teammate, "split-sentence", 3)
    entries = history.list_history_entries(get_rows(corpus)[0], SYSTEM_VIEWER)
    assert [entry.change.kind for entry in entries] == ["split-sentence", "respell"]


@pytest.mark.parametrize("kind", ["respell", "split", "multiword", "retype"])
def test_oversized_text_is_rejected_without_a_query(corpus, teammate, kind, django_assert_num_queries):
    oversized_edit = Edit(kind, 1, 0, 1, "a" * (MAX_TYPED_LENGTH + 1))
    sentence_id = get_rows(corpus)[0].pk
    with django_assert_num_queries(0), pytest.raises(UserError, match="characters long at most"):
        apply_edit(author=teammate, corpus=corpus, sentence_id=sentence_id, edit=oversized_edit)


def test_too_many_retyped_tokens_are_rejected_before_any_lock(corpus, teammate, django_assert_num_queries):
    oversized_edit = Edit("retype", 1, 0, typed_text="a " * (MAX_SENTENCE_TOKENS + 1))
    sentence_id = get_rows(corpus)[0].pk
    # The two queries read the language's tokenizer.
    with django_assert_num_queries(2), pytest.raises(UserError, match="words at most"):
        apply_edit(author=teammate, corpus=corpus, sentence_id=sentence_id, edit=oversized_edit)


@pytest.mark.parametrize(("kind", "prefix"), [("respell", ""), ("multiword", "a "), ("retype", "Lo can ")])
def test_an_oversized_form_is_rejected(corpus, teammate, kind, prefix):
    with pytest.raises(UserError, match=f"A word can be {MAX_FORM_LENGTH} characters"):
        submit_edit(corpus, teammate, kind, 1, prefix + "a" * (MAX_FORM_LENGTH + 1))


def test_retyping_the_longest_repetitive_sentence_keeps_its_unchanged_tokens(members, teammate):
    forms = ["aaaaaaaa"] * MAX_SENTENCE_TOKENS
    corpus = make_corpus([" ".join(forms)], members=members)
    forms[::100] = ["b"] * 20
    submit_edit(corpus, teammate, "retype", typed=" ".join(forms))
    assert [token.form for token in get_rows(corpus)[0].content.tokens if token.is_retokenized] == ["b"] * 20
