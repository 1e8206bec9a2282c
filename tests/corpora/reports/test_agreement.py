"""The agreement coefficients match reference implementations, and each figure links to its disagreements."""

from collections import Counter

import krippendorff
import numpy as np
import pytest
from django.urls import reverse
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from corpora.reports import agreement
from tests.support.factories import make_corpus, submit_answers

# For each item, the label from each of three annotators, or None.
RATINGS = st.lists(st.tuples(*[st.sampled_from([None, 0, 1, 2, 3])] * 3), min_size=1, max_size=40)


def summarize_ratings(ratings):
    items = (
        tuple((user_id, str(label)) for user_id, label in enumerate(item) if label is not None) for item in ratings
    )
    return agreement.summarize_agreement(Counter(item for item in items if len(item) > 1))


def compute_reference_alpha(ratings):
    return krippendorff.alpha(np.array(ratings, dtype=float).T, level_of_measurement="nominal")


@given(RATINGS)
def test_alpha_matches_the_krippendorff_package_overall_and_by_label(ratings):
    result = summarize_ratings(ratings)
    assume(len(result.labels) > 1)
    assert result.alpha == pytest.approx(compute_reference_alpha(ratings))
    for label_agreement in result.labels:
        binary_ratings = [
            [None if label is None else str(label) == label_agreement.label for label in item] for item in ratings
        ]
        assert label_agreement.alpha == pytest.approx(compute_reference_alpha(binary_ratings))


@given(RATINGS)
def test_kappa_matches_scikit_learn_for_each_pair(ratings):
    for pair in summarize_ratings(ratings).pairs:
        label_pairs = [(item[pair.first], item[pair.second]) for item in ratings]
        first, second = zip(*(labels for labels in label_pairs if None not in labels), strict=True)
        assert pair.kappa == (pytest.approx(cohen_kappa_score(first, second)) if len({*first, *second}) > 1 else None)


@pytest.fixture
def blind_corpus(members, teammate, colleague):
    corpus = make_corpus(["Lo/DET can/NOUN la/DET vei/VERB"], members=members, quorum=2)
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    return corpus


def test_each_figure_links_to_its_disagreements(client, blind_corpus, owner, colleague):
    submit_answers(blind_corpus, colleague, validate=True)
    client.force_login(owner)
    page = client.get(reverse("agreement", args=[blind_corpus.pk]))
    assert (page.context["agreement"].items, page.context["agreement"].observed) == (4, 0.75)
    assert "label=DET&amp;label=PRON" in page.text
    cases_url = reverse("agreement-cases", args=[blind_corpus.pk])
    assert [line.token.form for line in client.get(cases_url, {"label": ["DET", "PRON"]}).context["lines"]] == ["la"]
    assert client.get(cases_url, {"label": "NOUN"}).context["lines"] == []


def test_a_curator_who_adjudicates_their_own_disagreement_does_not_raise_agreement(blind_corpus, owner):
    submit_answers(blind_corpus, owner, validate=True)
    before = agreement.measure_agreement(blind_corpus, blind_corpus.get_viewer(owner), "tag")
    submit_answers(blind_corpus, owner, {3: "PRON"}, final=True)
    assert agreement.measure_agreement(blind_corpus, blind_corpus.get_viewer(owner), "tag") == before
    assert before.disagreements == 1
