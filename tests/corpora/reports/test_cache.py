"""A cached report reads only the documents that have changed, and never returns a stale result."""

from collections import Counter

import pytest

from corpora.core.visibility import Viewer
from corpora.reports.cache import CachedReport, sum_counters
from corpora.review.undo import undo_change
from corpora.services.derived_fields import recompute_derived_fields
from corpora.services.sentences import add_sentences
from tests.support.factories import make_sentence, submit_answers, submit_edit


class GoldTagReport:
    """A cached count of gold tags. `read_documents` has the names of the documents that the last call read."""

    def __init__(self, corpus):
        self.corpus = corpus
        self.read_documents = []
        self.report = CachedReport("gold-tags", self.summarize_document, sum_counters)

    def summarize_document(self, row_views):
        rows, views = zip(*row_views, strict=True)
        self.read_documents.append(rows[0].document.name)
        return Counter(tag for view in views for tag in view.get_gold_values("tag") if tag)

    def get_result(self, viewer):
        self.read_documents = []
        return self.report.get_result(self.corpus, self.corpus.sentences.included(), viewer)

    def count_tags(self, user):
        return self.get_result(self.corpus.get_viewer(user))


@pytest.fixture
def report(corpus):
    document = corpus.documents.create(name="second", is_published=True)
    add_sentences(document, [make_sentence("Adieu/INTJ")], is_imported_gold=True)
    return GoldTagReport(corpus)


def test_only_the_document_that_changed_is_read_again(report, corpus, teammate):
    assert (report.count_tags(teammate), report.read_documents) == ({"INTJ": 1}, ["first", "second"])
    assert (report.count_tags(teammate), report.read_documents) == ({"INTJ": 1}, [])
    submit_answers(corpus, teammate, {3: "PRON"})
    assert (report.count_tags(teammate), report.read_documents) == ({"INTJ": 1, "PRON": 1}, ["first"])


def test_an_undo_and_an_exclusion_invalidate_the_result(report, corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    assert report.count_tags(teammate) == {"INTJ": 1, "PRON": 1}
    undo_change(author=teammate, corpus=corpus)
    submit_edit(corpus, teammate, "set-aside", index=3)
    assert report.count_tags(teammate) == {}


def test_a_cached_result_is_not_returned_once_the_corpus_is_blind(report, corpus, owner, teammate, colleague):
    for user in (owner, colleague):
        submit_answers(corpus, user, {3: "PRON"})
    assert report.count_tags(teammate) == {"INTJ": 1, "PRON": 1}
    corpus.quorum = 2
    corpus.save()
    recompute_derived_fields(corpus)
    assert report.count_tags(owner) == {"INTJ": 1, "PRON": 1}
    assert report.count_tags(teammate) == {"INTJ": 1}


def test_a_team_of_twenty_does_not_evict_its_own_results(report):
    viewers = [Viewer(user_id, "annotator") for user_id in range(1, 21)]
    for viewer in viewers:
        report.get_result(viewer)
    for viewer in viewers:
        assert (report.get_result(viewer), report.read_documents) == ({"INTJ": 1}, [])


def test_modifying_a_result_does_not_change_the_cache(report, teammate):
    report.count_tags(teammate).clear()
    assert report.count_tags(teammate) == {"INTJ": 1}
