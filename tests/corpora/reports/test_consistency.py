"""The report of gold that varies in the same context."""

from collections import Counter, defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.reports import consistency
from corpora.reports.consistency import find_variations
from tests.support.factories import make_corpus, submit_answers

LINES = ["que/SCONJ la/DET vei/VERB", "Que/SCONJ la/PRON vei/VERB", "que/SCONJ la/PRON vei/VERB", "e/X la/X"]
CONTEXT = ("tag", "que", "la", "vei")
WORDS = st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from(["DET", "PRON", "X"])), min_size=1, max_size=4)


def test_different_gold_in_the_same_context_is_listed(members, teammate):
    corpus = make_corpus(LINES, members=members, trusted=True)
    assert find_variations(corpus, corpus.get_viewer(teammate)) == (1, [(CONTEXT, {"PRON": 2, "DET": 1})])


def test_a_context_leaves_the_list_once_its_error_is_corrected(members, teammate):
    corpus = make_corpus(LINES, members=members, trusted=True)
    assert find_variations(corpus, corpus.get_viewer(teammate))[0] == 1
    submit_answers(corpus, teammate, {2: "PRON"})
    assert find_variations(corpus, corpus.get_viewer(teammate)) == (0, [])


def test_only_the_most_frequent_contexts_are_listed(members, teammate, monkeypatch):
    monkeypatch.setattr(consistency, "MAX_LISTED_CONTEXTS", 1)
    corpus = make_corpus([*LINES, "e/X la/DET"], members=members, trusted=True)
    assert find_variations(corpus, corpus.get_viewer(teammate)) == (2, [(CONTEXT, {"PRON": 2, "DET": 1})])


@settings(max_examples=25)
@given(sentences=st.lists(WORDS, min_size=1, max_size=12))
def test_the_counts_match_a_count_without_hashes(admin, sentences):
    counts = defaultdict(Counter)
    for words in sentences:
        forms = ["", *(form for form, _tag in words), ""]
        for index, (_form, tag) in enumerate(words):
            counts["tag", *forms[index : index + 3]][tag] += 1
    corpus = make_corpus([" ".join(map("/".join, words)) for words in sentences], trusted=True)
    variations = dict(find_variations(corpus, corpus.get_viewer(admin))[1])
    corpus.delete()
    assert variations == {context: tags for context, tags in counts.items() if len(tags) > 1}
