"""Recording annotations: validation, version checks and idempotency."""

import pytest

from corpora.exceptions import UserError, VersionConflictError
from corpora.models import Change
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from tests.support.factories import get_displayed_values, get_rows, submit_answers


def submit_inputs(corpus, user, inputs, *, version=0, text_version=1, idempotency_key=""):
    submission = Submission(get_rows(corpus)[0].pk, text_version, version, inputs)
    return record_judgements(author=user, corpus=corpus, submissions=[submission], idempotency_key=idempotency_key)


def test_a_token_is_gold_before_its_sentence_is(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    assert [item.state for item in get_displayed_values(corpus, teammate)][1:4] == ["suggested", "gold", "suggested"]
    assert (get_rows(corpus)[0].gold_token_count, get_rows(corpus)[0].is_gold) == (1, False)


def test_a_write_with_an_outdated_version_is_rejected(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    with pytest.raises(VersionConflictError, match="version 1; the request has 0"):
        submit_inputs(corpus, teammate, [AnnotationInput(3, "tag", "ADV")])
    with pytest.raises(VersionConflictError, match="text version 1; the request has 2"):
        submit_inputs(corpus, teammate, [AnnotationInput(3, "tag", "ADV")], version=1, text_version=2)
    assert get_displayed_values(corpus, teammate)[2].value == "PRON"
    assert Change.objects.count() == 1


def test_a_repeated_write_is_applied_once(corpus, teammate):
    first = submit_inputs(corpus, teammate, [AnnotationInput(3, "tag", "PRON")], idempotency_key="r1")
    assert submit_inputs(corpus, teammate, [AnnotationInput(3, "tag", "PRON")], idempotency_key="r1") == first
    assert get_rows(corpus)[0].get_judgement_version(teammate.pk) == 1


@pytest.mark.parametrize(
    "invalid_input",
    [
        AnnotationInput(9, "tag", "X"),
        AnnotationInput(1, "colour", "red"),
        AnnotationInput(1, "tag", "A B"),
        AnnotationInput(1, "feats", "Plural"),
        AnnotationInput(1, "gloss", "a|b"),
        AnnotationInput(1, "sense", "dog"),
        AnnotationInput(1, "sense", "02084071-n|9"),
        AnnotationInput(1, "links", "1"),
        AnnotationInput(1, "lemma", "a" * 1001),
    ],
)
def test_an_invalid_input_rejects_the_whole_submission(corpus, teammate, invalid_input):
    with pytest.raises(UserError):
        submit_inputs(corpus, teammate, [AnnotationInput(3, "tag", "PRON"), invalid_input])
    assert get_rows(corpus)[0].judgements_by_user == {}


def test_typed_text_is_stored_in_nfc_on_one_line(corpus, teammate):
    submit_answers(corpus, teammate, {2: " ca\u0300n\tgròs\n"}, layer="lemma")
    assert get_displayed_values(corpus, teammate, layer="lemma")[1].value == "càn gròs"


def test_only_a_curator_can_adjudicate(corpus, teammate):
    with pytest.raises(UserError, match="curator"):
        submit_answers(corpus, teammate, {3: "PRON"}, final=True)
