"""The confidence of a translation's senses, and its refit from judgements."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.review.payload import build_review_sentence
from corpora.core.annotations import Suggestion
from corpora.core.sense_calibration import DEFAULT_WEIGHTS, MIN_TRUST_COUNT
from corpora.core.sense_evidence import SenseEvidence
from corpora.exports.exporter import Export, ExportSelection
from corpora.services.suggestions import refresh_suggestions
from models.projection.calibration import fit_weights
from models.services.projection.calibration import MIN_REFIT_INTERVAL, recalibrate_if_due
from tests.support.factories import add_suggestions, get_rows, make_corpus, make_translated_sentence, submit_answers

DOG = "02084071-n"
CAT = "02121620-n"
BONE = "05269901-n"


def make_projection(members, sentence_count, **settings):
    """In each sentence, "chien" is listed in the wordnet, "chat" is not, and "os" has no projected sense."""
    sentences = []
    for _index in range(sentence_count):
        target = f"chien/NOUN/chien/{DOG} chat/NOUN/chat/{CAT} os/NOUN/os"
        sentence = make_translated_sentence(target, f"dog/NOUN/dog/{DOG} cat/NOUN/cat/{CAT}", {1: [1], 2: [2]})
        for token, is_listed in zip(sentence.tokens, (1, 0), strict=False):
            token.confidence = {"sense": 0.85}
            token.sense_evidence = SenseEvidence(is_listed=is_listed, has_other_senses=1 - is_listed)
        sentences.append(sentence)
    source = make_corpus(["dog"], name="English", language="en")
    return make_corpus(sentences, members=members, language="fr", layers=["sense"], source=source, **settings)


def get_sense_cells(corpus, user, index=-1):
    payload = build_review_sentence(get_rows(corpus)[index], corpus.get_viewer(user))
    return [word.cells["sense"] for word in payload.words]


def judge_sentences(corpus, user, values, indices):
    for index in indices:
        submit_answers(corpus, user, values, index=index, layer="sense", validate=True)
    recalibrate_if_due(corpus.pk)


def test_senses_like_those_that_reviewers_rejected_become_doubtful(members, owner):
    corpus = make_projection(members, 21)
    assert not any(cell.is_doubtful for cell in get_sense_cells(corpus, owner))
    judge_sentences(corpus, owner, {2: ""}, range(20))
    assert [cell.is_doubtful for cell in get_sense_cells(corpus, owner)] == [False, True, False]


def test_the_judgement_endpoint_refits_once_enough_sentences_are_judged(members, owner, client):
    corpus = make_projection(members, MIN_REFIT_INTERVAL + 1)
    client.force_login(owner)
    counts = []
    for row in get_rows(corpus):
        replies = [{"token": 2, "layer": "sense", "value": ""}]
        body = {"submissions": [{"sentence": row.pk, "text_version": 1, "version": 0, "replies": replies}]}
        assert client.post(f"/api/corpora/{corpus.pk}/judgements/", body, "application/json").status_code == 200
        corpus.refresh_from_db()
        counts.append(len(corpus.sense_calibrations))
    assert counts == [0] * (MIN_REFIT_INTERVAL - 1) + [1, 1]


@pytest.mark.parametrize(("answer", "is_trusted"), [(BONE, True), ("", False)])
def test_a_sense_from_the_model_alone_is_doubtful_until_the_model_has_proved_right(members, owner, answer, is_trusted):
    corpus = make_projection(members, MIN_TRUST_COUNT + 1)
    add_suggestions(corpus, {"os": BONE}, layer="sense", confidence=1.0)
    cell = get_sense_cells(corpus, owner)[2]
    assert (cell.is_doubtful, cell.options[0].confidence) == (True, 0.5)
    judge_sentences(corpus, owner, {3: answer}, range(MIN_TRUST_COUNT))
    assert get_sense_cells(corpus, owner)[2].is_doubtful != is_trusted


def test_the_classifier_raises_or_lowers_the_confidence_of_a_projected_sense(members, owner):
    corpus = make_projection(members, 1)
    suggestions = [Suggestion(DOG, 0.9, "model:1", (), (0.95, 0.9)), Suggestion(CAT, 0.6, "model:1", (), (0.01, 0.1))]
    refresh_suggestions(corpus, corpus.sentences.all(), lambda rows: [{"sense": [*suggestions, None]}])
    confirmed, contradicted, _empty = get_sense_cells(corpus, owner)
    assert confirmed.options[0].confidence > 0.85 > contradicted.options[0].confidence


def test_rule_3_blind_annotations_change_no_confidence_until_they_are_gold(members, teammate, colleague):
    corpus = make_projection(members, 12, quorum=2)
    before = get_sense_cells(corpus, colleague)
    judge_sentences(corpus, teammate, {2: ""}, range(11))
    assert get_sense_cells(corpus, colleague) == before
    judge_sentences(corpus, colleague, {2: ""}, range(10))
    assert get_sense_cells(corpus, colleague)[1].options[0].confidence < before[1].options[0].confidence
    # The second annotator of a sentence sees what the first one saw.
    assert get_sense_cells(corpus, colleague, index=10) == before


@pytest.mark.parametrize("status", ["gold", "all"])
def test_the_evidence_is_not_exported(members, owner, status):
    corpus = make_projection(members, 1)
    submit_answers(corpus, owner, validate=True)
    exported = b"".join(Export(corpus, "jsonl", selection=ExportSelection(status=status)))
    assert DOG.encode() in exported and b"evidence" not in exported


@given(st.lists(st.tuples(st.floats(-5, 5), st.booleans()), max_size=30))
def test_a_fit_moves_the_bias_towards_the_labels_and_keeps_unseen_weights(examples):
    features = [{"bias": 1, "projection": log_odds} for log_odds, _label in examples]
    assert (
        fit_weights(features, [label for _log_odds, label in examples])["classifier"] == DEFAULT_WEIGHTS["classifier"]
    )
    assert fit_weights(features, [False] * len(examples)).get("bias", 0) <= 0
