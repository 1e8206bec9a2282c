"""Writers in real threads, on one document. A deadlock would raise `OperationalError` in one of them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest
from django.db import connection

from corpora.exceptions import VersionConflictError
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from corpora.review.text_edits import Edit, apply_edit
from corpora.review.undo import redo_change, undo_change
from corpora.services.derived_fields import recompute_derived_fields
from tests.support.factories import add_suggestions, get_rows, make_corpus

pytestmark = pytest.mark.django_db(transaction=True)
SENTENCE_COUNT = 18


@pytest.fixture
def corpus(members, outsider):
    lines = [f"a{index} b{index} c{index}" for index in range(SENTENCE_COUNT)]
    return make_corpus(lines, members=members | {outsider: "annotator"})


def run_concurrently(functions):
    barrier = threading.Barrier(len(functions))

    def run_function(function):
        try:
            barrier.wait()
            function()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(functions)) as pool:
        list(pool.map(run_function, functions))


def edit_sentence(corpus, author, sentence_id, kind, token_id=0):
    text_version = corpus.sentences.get(pk=sentence_id).text_version
    apply_edit(author=author, corpus=corpus, sentence_id=sentence_id, edit=Edit(kind, text_version, 0, token_id))


def get_forms(corpus):
    return [form for row in get_rows(corpus) for form in row.content.forms]


def test_concurrent_splits_get_distinct_positions_and_keep_the_order(corpus, members):
    original_forms = get_forms(corpus)
    sentence_ids = [row.pk for row in get_rows(corpus)]

    def split_sentences(author, offset):
        for sentence_id in sentence_ids[offset::3]:
            edit_sentence(corpus, author, sentence_id, "split-sentence", 2)

    run_concurrently([partial(split_sentences, author, offset) for offset, author in enumerate(members)])
    assert get_forms(corpus) == original_forms
    assert [row.position for row in get_rows(corpus)] == list(range(2 * SENTENCE_COUNT))


def test_edits_undos_batches_and_refreshes_do_not_deadlock(corpus, members, outsider):
    original_forms = get_forms(corpus)
    sentence_ids = [row.pk for row in get_rows(corpus)]

    def split_and_merge(author, offset):
        for sentence_id in reversed(sentence_ids[offset::6]):
            edit_sentence(corpus, author, sentence_id, "split-sentence", 2)
            undo_change(author=author, corpus=corpus)
            redo_change(author=author, corpus=corpus)
            edit_sentence(corpus, author, sentence_id, "merge-sentences")
            undo_change(author=author, corpus=corpus)

    def judge_batches():
        unedited_ids = sentence_ids[4::6] + sentence_ids[5::6]
        for version in range(6):
            submissions = [
                Submission(pk, 1, version, [AnnotationInput(1, "tag", f"T{version}")]) for pk in unedited_ids
            ]
            record_judgements(author=outsider, corpus=corpus, submissions=submissions)

    def refresh_derived_data():
        for _ in range(4):
            add_suggestions(corpus, dict.fromkeys(original_forms, "NOUN"))
            recompute_derived_fields(corpus)

    editors = [partial(split_and_merge, author, offset) for offset, author in enumerate(members)]
    run_concurrently([*editors, judge_batches, refresh_derived_data])
    assert get_forms(corpus) == original_forms
    positions = list(corpus.sentences.values_list("position", flat=True))
    assert len(set(positions)) == len(positions) == SENTENCE_COUNT + 9


def test_concurrent_merges_of_adjacent_sentences_lose_no_token(corpus, members):
    original_forms = get_forms(corpus)
    sentence_ids = [row.pk for row in get_rows(corpus)]

    def merge_sentences(author, offset):
        for sentence_id in sentence_ids[offset:9:3]:
            # Another thread may have merged this sentence into the previous one.
            with suppress(VersionConflictError):
                edit_sentence(corpus, author, sentence_id, "merge-sentences")

    run_concurrently([partial(merge_sentences, author, offset) for offset, author in enumerate(members)])
    assert get_forms(corpus) == original_forms
    assert len(get_rows(corpus)) == SENTENCE_COUNT - corpus.changes.count()
