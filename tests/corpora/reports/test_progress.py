"""The progress counts of documents and users."""

from corpora.reports.progress import AnnotatorStatistics, count_by_document, list_annotator_statistics
from tests.support.factories import make_corpus, submit_answers


def test_a_blind_annotators_progress_does_not_reveal_who_agrees(members, teammate, colleague):
    corpus = make_corpus(["a/X b/X"], members=members, quorum=2)
    submit_answers(corpus, teammate, validate=True)
    expected = count_by_document(corpus, corpus.get_viewer(teammate))
    assert [(counts.percent, counts.open_count) for counts in expected.values()] == [(100, 0)]
    submit_answers(corpus, colleague, {1: "SYM"}, validate=True)
    assert count_by_document(corpus, corpus.get_viewer(teammate)) == expected


def test_a_users_speed_and_acceptance_rate_are_hidden_from_other_annotators(corpus, teammate, colleague, owner):
    submit_answers(corpus, teammate, {3: "ADV"})
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    corpus.changes.update(seconds=45)
    expected = AnnotatorStatistics(
        teammate.pk, "teammate", sentence_count=1, token_count=5, tokens_per_hour=200, accepted_percent=80
    )
    assert list_annotator_statistics(corpus, corpus.get_viewer(owner)) == [expected]
    assert list_annotator_statistics(corpus, corpus.get_viewer(colleague)) == []
