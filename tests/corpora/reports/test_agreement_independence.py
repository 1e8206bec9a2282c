"""Kappa and alpha count a curator's annotation only if it was made before the curator could see the others'."""

import pytest

from corpora.reports import agreement
from tests.support.factories import make_corpus, submit_answers

SENTENCE = "Lo/DET can/NOUN la/DET vei/VERB"


def measure_agreement(corpus, curator):
    return agreement.measure_agreement(corpus, corpus.get_viewer(curator), "tag")


@pytest.fixture
def blind_corpus(members, teammate):
    corpus = make_corpus([SENTENCE], members=members, quorum=2)
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    return corpus


@pytest.mark.parametrize("curator_fixture", ["owner", "admin"])
def test_a_curator_who_annotates_after_the_quorum_adds_nothing(request, blind_corpus, colleague, curator_fixture):
    curator = request.getfixturevalue(curator_fixture)
    submit_answers(blind_corpus, colleague, validate=True)
    expected = measure_agreement(blind_corpus, curator)
    assert (expected.items, expected.disagreements, len(expected.pairs)) == (4, 1, 1)
    submit_answers(blind_corpus, curator, {3: "PRON"}, validate=True)
    assert measure_agreement(blind_corpus, curator) == expected
    submit_answers(blind_corpus, curator, {3: "DET"}, final=True)
    assert measure_agreement(blind_corpus, curator) == expected


def test_a_curator_who_adopts_the_other_value_counts_with_their_first(blind_corpus, owner):
    submit_answers(blind_corpus, owner, validate=True)
    expected = measure_agreement(blind_corpus, owner)
    submit_answers(blind_corpus, owner, {3: "PRON"})
    assert measure_agreement(blind_corpus, owner) == expected
    assert expected.disagreements == 1


def test_a_curator_who_judges_first_counts_with_their_corrected_value(members, owner, teammate):
    corpus = make_corpus([SENTENCE], members=members, quorum=2)
    submit_answers(corpus, owner, {3: "ADV"})
    submit_answers(corpus, owner, {3: "PRON"}, validate=True)
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    result = measure_agreement(corpus, owner)
    assert (result.items, result.disagreements) == (4, 0)


def test_a_third_blind_annotator_counts(blind_corpus, owner, colleague, outsider):
    blind_corpus.memberships.create(user=outsider, role="annotator")
    for annotator in (colleague, outsider):
        submit_answers(blind_corpus, annotator, validate=True)
    assert len(measure_agreement(blind_corpus, owner).pairs) == 3
