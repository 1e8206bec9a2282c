"""Which sentences each review queue serves, and in which order."""

from corpora.review import queues
from corpora.review.queues import Queue
from tests.support.factories import add_suggestions, get_rows, make_corpus, make_sentence, submit_answers, submit_edit


def list_served_positions(corpus, user, queue, limit=100):
    """Return the positions of the first `limit` sentences that `queue` serves to `user`, in order."""
    viewer = corpus.get_viewer(user)
    rows = []
    while len(rows) < limit:
        previous_row = rows[-1] if rows else None
        sentence_id = queues.get_next_sentence_id(corpus, viewer, queue, previous_row, [row.pk for row in rows])
        if sentence_id is None:
            break
        rows.append(corpus.sentences.get(pk=sentence_id))
    return [row.position for row in rows]


def test_reading_order_skips_gold_and_excluded_sentences(corpus, teammate):
    submit_answers(corpus, teammate, validate=True)
    submit_edit(corpus, teammate, "set-aside", index=1)
    assert [list_served_positions(corpus, teammate, Queue(name)) for name in ("order", "gold", "aside")] == [
        [2],
        [0],
        [1],
    ]


def test_an_uncertain_form_that_recurs_has_the_highest_priority(members, teammate):
    corpus = make_corpus(["rare e/X", "sovent e/X", "sovent e/X", "e/X e/X"], members=members)
    add_suggestions(corpus, {"rare": "ADJ", "sovent": "ADV"})
    assert list_served_positions(corpus, teammate, Queue("doubt"))[2:] == [0, 3]


def test_a_translation_with_a_warning_precedes_any_uncertain_sentence(members, teammate):
    corpus = make_corpus(["a b c", make_sentence("e/X").replace_comment("warning", "looping")], members=members)
    assert list_served_positions(corpus, teammate, Queue("doubt")) == [1, 0]


def test_rule_9_test_sentences_are_interleaved_whatever_their_priority(members, teammate):
    corpus = make_corpus(
        [f"w{index}" for index in range(100)] + [f"w{index}/X" for index in range(30)], members=members
    )
    corpus.sentences.filter(position__gte=100).update(split="test")
    assert 1 <= sum(position >= 100 for position in list_served_positions(corpus, teammate, Queue("doubt"))) <= 25


def test_a_blind_sentence_is_served_only_to_its_second_annotator(members, teammate, colleague, owner):
    corpus = make_corpus(["a/X"], members=members, quorum=2)
    submit_answers(corpus, teammate, validate=True)
    assert [list_served_positions(corpus, user, Queue()) for user in (teammate, colleague)] == [[], [0]]
    submit_answers(corpus, colleague, validate=True)
    assert [list_served_positions(corpus, user, Queue("gold")) for user in (teammate, owner)] == [[], [0]]


def test_users_with_assignments_are_served_only_their_documents(corpus, teammate, colleague):
    corpus.documents.create(name="second", is_published=True).assignees.add(teammate)
    assert [list_served_positions(corpus, user, Queue()) for user in (teammate, colleague)] == [[], [0, 1, 2]]


def test_resuming_opens_the_incomplete_sentence_or_else_the_next(corpus, teammate):
    viewer = corpus.get_viewer(teammate)
    submit_answers(corpus, teammate, {3: "PRON"}, index=1)
    assert queues.get_resume_sentence_id(corpus, viewer, Queue()) == get_rows(corpus)[1].pk
    submit_answers(corpus, teammate, validate=True, index=1)
    assert queues.get_resume_sentence_id(corpus, viewer, Queue()) == get_rows(corpus)[2].pk


def test_a_rejected_suggestion_is_no_model_disagreement(members, teammate):
    corpus = make_corpus(["la"], members=members)
    add_suggestions(corpus, {"la": "DET"}, confidence=0.99)
    submit_answers(corpus, teammate, {1: "PRON"})
    assert not get_rows(corpus)[0].has_model_disagreement
    add_suggestions(corpus, {"la": "ADV"}, confidence=0.99)
    assert get_rows(corpus)[0].has_model_disagreement
