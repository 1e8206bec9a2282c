"""Grouping sentences into documents by a pattern in `sent_id`."""

import pytest

from corpora.exceptions import UserError
from corpora.review.text_edits import Edit, apply_edit
from corpora.services.document_grouping import SentenceIdPattern, apply_grouping, plan_groups
from corpora.services.documents import update_document
from tests.support.factories import get_displayed_values, get_rows, submit_answers
from tests.support.import_export import export_text, import_content, make_conllu

pytestmark = pytest.mark.django_db
PATTERN = "{document}_{dialect}.s*"
SHUFFLED_CONLLU = make_conllu(
    "a/X b/X", "c/X", "d/X", "e/X", ids=["Drac_2_gascon.s10", "Hont_lemosin.s1", "Drac_2_gascon.s9", "odd"]
)


def summarize_documents(corpus):
    """Return the metadata and the sentence texts of each document, by name."""
    return {
        document.name: (document.metadata, [row.content.text for row in document.sentences.order_by("position")])
        for document in corpus.documents.order_by("pk")
    }


def test_documents_and_metadata_are_parsed_from_ids_and_the_export_keeps_file_order():
    report = import_content(SHUFFLED_CONLLU, status="gold", pattern=PATTERN)
    assert summarize_documents(report.corpus) == {
        "file": ({}, ["e"]),
        "Drac_2": ({"dialect": "gascon"}, ["d", "a b"]),
        "Hont": ({"dialect": "lemosin"}, ["c"]),
    }
    assert export_text(report.corpus) == SHUFFLED_CONLLU
    assert "such as “odd”" in str(report)


def test_a_later_file_joins_the_same_documents_and_a_repeated_file_is_skipped():
    later_conllu = make_conllu("f/X", ids=["Hont_lemosin.s0"])
    for text in (SHUFFLED_CONLLU, later_conllu, SHUFFLED_CONLLU):
        corpus = import_content(text, status="gold", pattern=PATTERN).corpus
    assert summarize_documents(corpus)["Hont"][1] == ["f", "c"]
    assert export_text(corpus) == SHUFFLED_CONLLU + later_conllu


def test_regrouping_keeps_judgements_and_a_split_sentence_keeps_its_file_order(owner):
    corpus = import_content(SHUFFLED_CONLLU, status="gold", owner=owner).corpus
    submit_answers(corpus, owner, {1: "NOUN"}, index=1)
    apply_grouping(corpus, plan_groups(corpus.sentences.all(), SentenceIdPattern(PATTERN)))
    assert get_displayed_values(corpus, owner, index=3)[0].value == "NOUN"
    apply_edit(author=owner, corpus=corpus, sentence_id=get_rows(corpus)[2].pk, edit=Edit("split-sentence", 1, 0, 2))
    assert [line[2] for line in export_text(corpus).split("\n") if line[:1] == "1"] == list("abcde")


def test_a_regular_expression_is_accepted_as_a_pattern():
    pattern = SentenceIdPattern(r"(?P<document>(?P<genre>[nw])\d{5})")
    assert pattern.read("n01001011") == {"document": "n01001", "genre": "n"}


@pytest.mark.parametrize(
    ("pattern", "expected_message"), [("(?P<document>", "cannot be read"), ("{document}!", "Drac_2_gascon")]
)
def test_an_invalid_or_unmatched_pattern_is_rejected(pattern, expected_message):
    with pytest.raises(UserError, match=expected_message):
        import_content(SHUFFLED_CONLLU, pattern=pattern)


def test_after_a_regrouped_document_is_edited_the_export_has_all_names_and_metadata():
    corpus = import_content("# newdoc id = old\n" + SHUFFLED_CONLLU, status="gold", pattern=PATTERN).corpus
    update_document(corpus.documents.get(name="Hont"), "La Hont", {"dialect": "gascon"})
    reimported = import_content(export_text(corpus), corpus="reimported").corpus
    assert summarize_documents(reimported) == summarize_documents(corpus)
    assert summarize_documents(reimported)["La Hont"] == ({"dialect": "gascon"}, ["c"])
