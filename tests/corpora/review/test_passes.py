"""Passes: queues, progress and exports by layer."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotate.services.teams import assign_layers
from corpora.exceptions import UserError
from corpora.exports.exporter import Export, ExportSelection
from corpora.reports.progress import count_by_layer, list_annotator_statistics
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from corpora.review.passes import get_pass_layers
from corpora.review.queues import Queue, get_queue_sentences
from corpora.review.undo import undo_change
from corpora.spreadsheets.corrections import import_corrections
from tests.support.factories import get_rows, make_corpus, submit_answers, submit_edit

LAYERS = ["tag", "lemma", "gloss"]
SENTENCES = ["Lo/DET/lo gat/NOUN/gat", "Los/DET/lo cans/NOUN/can"]


@pytest.fixture
def corpus(members):
    return make_corpus(SENTENCES, members=members, layers=LAYERS)


def validate_layers(corpus, user, layers, index=0):
    row = get_rows(corpus)[index]
    view = row.get_view(corpus.get_viewer(user))
    values = [(token.id, layer, view.get_layer_value(token, layer).value) for token in view.tokens for layer in layers]
    annotations = [AnnotationInput(token_id, layer, value, value) for token_id, layer, value in values]
    submission = Submission(row.pk, row.text_version, row.get_judgement_version(user.pk), annotations)
    record_judgements(author=user, corpus=corpus, submissions=[submission])


def list_positions(corpus, user, layers="", queue="order"):
    rows = get_queue_sentences(corpus, corpus.get_viewer(user), Queue(queue, layers=layers))
    return sorted(rows.values_list("position", flat=True))


def export_columns(corpus, **selection):
    text = b"".join(Export(corpus, selection=ExportSelection(**selection))).decode()
    return [line.split("\t")[1:4] for line in text.splitlines() if line[:1].isdigit()]


def test_rule_11_a_pass_leaves_the_other_layers_unreviewed(corpus, teammate, colleague):
    validate_layers(corpus, teammate, ["tag"])
    assert list_positions(corpus, colleague, "tag") == [1]
    assert list_positions(corpus, teammate, "lemma") == list_positions(corpus, teammate) == [0, 1]
    assert list_positions(corpus, colleague, "tag", "gold") == [0]
    assert list_positions(corpus, colleague, queue="gold") == []
    assert export_columns(corpus) == export_columns(corpus, layers=["tag", "gloss"]) == []
    assert export_columns(corpus, layers=["tag"]) == [["Lo", "_", "DET"], ["gat", "_", "NOUN"]]


def test_two_people_make_a_sentence_gold_with_a_pass_each(corpus, owner, teammate, colleague):
    validate_layers(corpus, teammate, ["tag"])
    validate_layers(corpus, colleague, ["lemma", "gloss"])
    assert export_columns(corpus) == [["Lo", "lo", "DET"], ["gat", "gat", "NOUN"]]
    assert export_columns(corpus, layers=["lemma"]) == [["Lo", "lo", "_"], ["gat", "gat", "_"]]
    assert list_positions(corpus, owner) == [1]
    assert [row.sentence_count for row in list_annotator_statistics(corpus, corpus.get_viewer(owner))] == [1, 1]


def test_an_undo_or_an_edit_reopens_the_layer(corpus, teammate):
    validate_layers(corpus, teammate, ["tag"])
    undo_change(author=teammate, corpus=corpus)
    assert list_positions(corpus, teammate, "tag") == [0, 1]
    validate_layers(corpus, teammate, ["tag"])
    submit_edit(corpus, teammate, "respell", 2, "can")
    assert list_positions(corpus, teammate, "tag") == [0, 1]


def test_assigned_layers_limit_the_pass(corpus, teammate):
    viewer = corpus.get_viewer(teammate)
    assign_layers(corpus, teammate, ["tag", "gloss"])
    assert get_pass_layers(corpus, viewer, "") == get_pass_layers(corpus, viewer, "lemma") == ["tag", "gloss"]
    assert get_pass_layers(corpus, viewer, "gloss,lemma") == ["gloss"]
    validate_layers(corpus, teammate, ["tag", "gloss"])
    assert list_positions(corpus, teammate) == [1]
    with pytest.raises(UserError, match="no layer “colour”"):
        get_pass_layers(corpus, viewer, "colour")
    with pytest.raises(UserError, match="“sense” cannot be used"):
        assign_layers(corpus, teammate, ["sense"])


def test_assigning_every_layer_includes_those_added_later(corpus, teammate):
    assign_layers(corpus, teammate, LAYERS)
    corpus.layers = [*LAYERS, "feats"]
    assert get_pass_layers(corpus, corpus.get_viewer(teammate), "") == corpus.layers


@pytest.mark.parametrize("second_tag", ["NOUN", "VERB"])
def test_rule_3_layer_counts_do_not_reveal_blind_agreement(members, teammate, outsider, second_tag):
    corpus = make_corpus(SENTENCES, members=members | {outsider: "annotator"}, layers=LAYERS, quorum=2)
    validate_layers(corpus, teammate, ["tag"])
    assert (list_positions(corpus, teammate, "tag"), list_positions(corpus, outsider, "tag")) == ([1], [0, 1])
    submit_answers(corpus, outsider, {1: "DET", 2: second_tag})
    counts = count_by_layer(corpus, corpus.get_viewer(teammate))
    assert [(item.complete_count, item.open_count, item.percent) for item in counts.values()] == [
        (1, 1, 50),
        (0, 2, 0),
        (0, 2, 0),
    ]
    assert list_positions(corpus, teammate, "tag", "gold") == []


def test_rule_11_a_spreadsheet_of_one_layer_confirms_no_other(corpus, teammate, tmp_path):
    selection = ExportSelection(status="all", layers=["tag"])
    path = tmp_path / "tags.csv"
    path.write_bytes(b"".join(Export(corpus, "csv", selection, corpus.get_viewer(teammate))))
    import_corrections(author=teammate, corpus=corpus, path=path, confirm=True)
    counts = count_by_layer(corpus, corpus.get_viewer(teammate))
    assert {layer: item.percent for layer, item in counts.items()} == {"tag": 100, "lemma": 0, "gloss": 0}


def test_an_export_refuses_a_layer_that_is_not_under_review(corpus):
    with pytest.raises(UserError, match="tag, lemma, gloss"):
        Export(corpus, selection=ExportSelection(layers=["feats"]))


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    quorum=st.integers(1, 2),
    passes=st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1), st.sets(st.sampled_from(LAYERS), min_size=1))),
)
def test_each_layer_count_equals_the_length_of_its_queue(members, teammate, quorum, passes):
    corpus = make_corpus(SENTENCES, members=members, layers=LAYERS, quorum=quorum)
    for user_index, sentence_index, layers in passes[:5]:
        validate_layers(corpus, list(members)[user_index], sorted(layers), sentence_index)
    for layer, counts in count_by_layer(corpus, corpus.get_viewer(teammate)).items():
        assert counts.open_count == len(list_positions(corpus, teammate, layer))
        assert counts.complete_count == len(list_positions(corpus, teammate, layer, "judged" if quorum > 1 else "gold"))
    corpus.delete()
