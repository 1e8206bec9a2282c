"""Every human write updates the `priority` column, which orders the "doubt" queue."""

import pytest

from corpora.review import queues
from corpora.review.undo import redo_change, undo_change
from corpora.services.derived_fields import recompute_derived_fields
from tests.support.factories import add_suggestions, get_rows, make_corpus, make_sentence, submit_answers, submit_edit


def get_priorities(corpus):
    return [row.priority for row in get_rows(corpus)]


def get_first_queued_position(corpus, user):
    sentence_id = queues.get_next_sentence_id(corpus, corpus.get_viewer(user), queues.Queue("doubt"))
    return corpus.sentences.get(pk=sentence_id).position


def test_a_corrected_translation_is_not_first_in_the_queue_until_the_correction_is_undone(members, teammate):
    corpus = make_corpus(["a b c", make_sentence("e/X e/X e/X").replace_comment("warning", "looping")], members=members)
    submit_edit(corpus, teammate, "retype", typed="e e", index=1)
    assert get_first_queued_position(corpus, teammate) == 0
    undo_change(author=teammate, corpus=corpus)
    assert get_first_queued_position(corpus, teammate) == 1


def test_an_annotation_removes_the_uncertainty_of_its_token_and_undo_restores_it(members, teammate):
    corpus = make_corpus(["sovent rare", "sovent e/X", "sovent sovent"], members=members)
    add_suggestions(corpus, {"rare": "ADJ", "sovent": "ADV"})
    initial_priorities = get_priorities(corpus)
    submit_answers(corpus, teammate, {2: "NOUN"})
    # The remaining uncertainty is that of "sovent", still weighted by its frequency.
    annotated_priorities = [initial_priorities[1], *initial_priorities[1:]]
    assert get_priorities(corpus) == annotated_priorities != initial_priorities
    undo_change(author=teammate, corpus=corpus)
    assert get_priorities(corpus) == initial_priorities
    redo_change(author=teammate, corpus=corpus)
    assert get_priorities(corpus) == annotated_priorities


def test_each_half_of_a_split_sentence_has_its_own_priority(members, teammate):
    corpus = make_corpus(["a b c/X d/X"], members=members)
    [initial_priority] = get_priorities(corpus)
    submit_edit(corpus, teammate, "split-sentence", 3)
    assert get_priorities(corpus) == [pytest.approx(2 / 7, abs=1e-4), 0]
    undo_change(author=teammate, corpus=corpus)
    assert get_priorities(corpus) == [initial_priority]


def test_a_change_of_the_layers_under_review_updates_the_priority(corpus):
    assert get_priorities(corpus) == [0, 0, 0]
    corpus.layers = ["tag", "lemma"]
    corpus.save()
    recompute_derived_fields(corpus)
    assert all(get_priorities(corpus))


def test_rule_3_the_priority_does_not_reveal_whether_blind_annotations_agree(members, teammate, colleague):
    corpus = make_corpus(["a b"], members=members, quorum=2)
    initial_priorities = get_priorities(corpus)
    for annotator in (teammate, colleague):
        submit_answers(corpus, annotator, {1: "DET"})
    assert get_rows(corpus)[0].gold_token_count == 1
    assert get_priorities(corpus) == initial_priorities
