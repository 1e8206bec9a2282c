"""Data rule 11: the gold export, the release and training read the same gold, which holds only reviewed values."""

import pytest

from corpora.core.visibility import SYSTEM_VIEWER
from corpora.review import queues
from corpora.review.undo import undo_change
from corpora.services.derived_fields import recompute_derived_fields
from tests.support.factories import (
    add_suggestions,
    get_displayed_values,
    get_rows,
    make_corpus,
    submit_answers,
    submit_edit,
)
from tests.support.import_export import DOG, export_bytes, export_text, import_content, make_conllu, read_zip


def parse_token_lines(content):
    """Return the form, lemma, UPOS and MISC of each token, joined by `/`."""
    token_rows = [line.split("\t") for line in content.splitlines() if line[:1].isdigit()]
    return ["/".join([*columns[1:4], columns[9]]) for columns in token_rows]


def list_published_tokens(corpus):
    """Return the tokens of the gold export, after checking that the release has the same."""
    tokens = parse_token_lines(export_text(corpus))
    if tokens:
        release = read_zip(export_bytes(corpus, "release"))
        for suffix in ("-all.conllu", "-train.conllu"):
            [split_file] = [content for name, content in release.items() if name.endswith(suffix)]
            assert parse_token_lines(split_file) == tokens
    return tokens


def get_gold_values(corpus, layer):
    """Return the values that training and reports read from the first sentence; None where there is no gold."""
    return get_rows(corpus)[0].get_view(SYSTEM_VIEWER).get_gold_values(layer)


def count_disputed_sentences(corpus, user):
    return queues.get_queue_sentences(corpus, corpus.get_viewer(user), queues.Queue("disputed")).count()


def test_rule_11_a_value_in_a_layer_that_nobody_reviewed_is_not_published(members, teammate):
    corpus = make_corpus([f"cans/NOUN/can/{DOG} dormon/VERB"], members=members)
    add_suggestions(corpus, {"dormon": "dormar"}, layer="lemma", confidence=0.99)
    submit_answers(corpus, teammate, validate=True)
    assert list_published_tokens(corpus) == ["cans/_/NOUN/_", "dormon/_/VERB/_"]
    submit_answers(corpus, teammate, {1: "can"}, layer="lemma")
    assert list_published_tokens(corpus) == ["cans/can/NOUN/_", "dormon/_/VERB/_"]
    assert get_gold_values(corpus, "lemma") == ["can", None]


def test_rule_11_an_empty_value_is_published_only_once_it_is_reviewed(members, teammate):
    corpus = make_corpus([f"lo/DET can/NOUN/can/{DOG}"], members=members, layers=["sense"])
    submit_answers(corpus, teammate, {2: DOG}, layer="sense")
    assert get_gold_values(corpus, "sense") == [None, DOG]
    assert list_published_tokens(corpus) == []
    submit_answers(corpus, teammate, layer="sense", validate=True)
    assert get_gold_values(corpus, "sense") == ["", DOG]
    assert list_published_tokens(corpus) == ["lo/_/_/_", f"can/_/_/Synset={DOG}"]


def set_layers(corpus, layers):
    corpus.layers = layers
    corpus.save()
    recompute_derived_fields(corpus)


def test_rule_11_imported_gold_is_not_gold_in_a_layer_that_its_document_lacks(members, teammate):
    corpus = make_corpus(["lo/DET can/NOUN"], members=members, trusted=True)
    set_layers(corpus, ["tag", "sense"])
    assert get_gold_values(corpus, "sense") == [None, None]
    assert list_published_tokens(corpus) == []
    submit_edit(corpus, teammate, "split-sentence", 2)
    assert queues.get_queue_sentences(corpus, corpus.get_viewer(teammate), queues.Queue()).count() == 2
    submit_answers(corpus, teammate, validate=True)
    assert list_published_tokens(corpus) == ["lo/_/DET/_"]
    set_layers(corpus, ["tag"])
    assert list_published_tokens(corpus) == ["lo/_/DET/_", "can/_/NOUN/_"]


def test_rule_11_an_empty_value_is_imported_gold_in_a_layer_that_its_document_has(members):
    corpus = make_corpus(["lo/DET", f"can/NOUN/can/{DOG}"], members=members, trusted=True)
    set_layers(corpus, ["tag", "sense"])
    assert list_published_tokens(corpus) == ["lo/_/DET/_", f"can/can/NOUN/Synset={DOG}"]


def test_rule_11_a_later_gold_file_is_not_gold_in_a_layer_that_it_lacks(db):
    first_file = make_conllu(f"can/NOUN/can/Synset={DOG}", document="first")
    import_content(first_file, status="gold")
    corpus = import_content(make_conllu("gat/NOUN/gat", document="second"), "second.conllu", status="gold").corpus
    assert export_text(corpus) == first_file
    assert [row.is_gold for row in get_rows(corpus)] == [True, False]


def test_rule_11_a_gold_file_is_gold_in_its_layers_whichever_document_has_them_first(db):
    content = make_conllu("Lo/DET", document="first") + make_conllu(f"can/NOUN/can/Synset={DOG}", document="second")
    corpus = import_content(content, status="gold").corpus
    assert corpus.layers == ["tag", "sense"]
    assert export_text(corpus) == content


def test_rule_11_a_new_token_in_imported_gold_is_not_reviewed_in_any_layer(members, teammate):
    corpus = make_corpus(["can/NOUN/can"], members=members, trusted=True)
    submit_edit(corpus, teammate, "retype", typed="lo can")
    assert get_gold_values(corpus, "lemma") == [None, "can"]
    assert list_published_tokens(corpus) == []


def test_rule_11_the_quorum_applies_to_a_layer_that_is_not_under_review(members, teammate, colleague):
    corpus = make_corpus(["vei/VERB"], members=members, quorum=2)
    submit_answers(corpus, teammate, {1: "véser"}, layer="lemma", validate=True)
    submit_answers(corpus, colleague, validate=True)
    assert list_published_tokens(corpus) == ["vei/_/VERB/_"]
    submit_answers(corpus, colleague, {1: "véser"}, layer="lemma")
    assert list_published_tokens(corpus) == ["vei/véser/VERB/_"]
    assert not get_rows(corpus)[0].is_disputed


def test_rule_11_a_single_blind_correction_is_disputed_once_no_queue_serves_it(members, owner, teammate, colleague):
    corpus = make_corpus(["vei/VERB"], members=members, quorum=2)
    submit_answers(corpus, teammate, {1: "véser"}, layer="lemma", validate=True)
    assert count_disputed_sentences(corpus, owner) == 0
    submit_answers(corpus, colleague, validate=True)
    assert count_disputed_sentences(corpus, owner) == 1
    assert get_displayed_values(corpus, owner, layer="lemma")[0].state == "disputed"
    assert "\tvei\t" in export_text(corpus, status="disputed")
    submit_answers(corpus, owner, {1: "véser"}, layer="lemma", final=True)
    assert count_disputed_sentences(corpus, owner) == 0
    assert list_published_tokens(corpus) == ["vei/véser/VERB/_"]


@pytest.mark.parametrize(("decision", "expected_token"), [("PRON", "la/lo/PRON/_"), ("DET", "la/lo/DET/_")])
def test_rule_11_a_blind_correction_to_imported_gold_waits_for_a_curator(
    members, owner, teammate, decision, expected_token
):
    corpus = make_corpus(["la/DET/lo"], members=members, trusted=True, quorum=2)
    submit_answers(corpus, teammate, validate=True)
    assert count_disputed_sentences(corpus, owner) == 0
    submit_answers(corpus, teammate, {1: "PRON"})
    assert count_disputed_sentences(corpus, owner) == 1
    assert get_displayed_values(corpus, owner)[0].state == "disputed"
    assert list_published_tokens(corpus) == ["la/lo/DET/_"]
    submit_answers(corpus, owner, {1: decision}, final=True)
    assert count_disputed_sentences(corpus, owner) == 0
    assert list_published_tokens(corpus) == [expected_token]
    undo_change(author=owner, corpus=corpus)
    assert count_disputed_sentences(corpus, owner) == 1


def test_rule_3_a_correction_to_imported_gold_is_hidden_from_other_annotators(members, teammate, colleague):
    corpus = make_corpus(["la/DET/lo"], members=members, trusted=True, quorum=2)

    def read_as_colleague():
        exports = [export_text(corpus, user=colleague, status=status) for status in ("gold", "all", "disputed")]
        return get_displayed_values(corpus, colleague), count_disputed_sentences(corpus, colleague), exports

    expected = read_as_colleague()
    submit_answers(corpus, teammate, {1: "PRON"})
    assert get_rows(corpus)[0].is_disputed
    assert read_as_colleague() == expected
