"""`import_paths`: statuses, splits, repeated imports, languages, permissions and options."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.core.layers import LAYERS, LayerSpec
from corpora.exceptions import UserError
from corpora.imports.importer import import_paths
from corpora.imports.options import ImportOptions
from corpora.models import Corpus
from tests.support.factories import get_displayed_values, get_rows, submit_answers
from tests.support.format_io import write_file
from tests.support.import_export import (
    SONG,
    TALE,
    export_text,
    import_content,
    is_database_empty,
    make_conllu,
    make_zip,
)

pytestmark = pytest.mark.django_db


def get_splits(corpus):
    return {row.content.text: row.split for row in get_rows(corpus)}


def test_rule_7_text_is_stored_in_nfc():
    corpus = import_content(unicodedata.normalize("NFD", TALE), status="gold").corpus
    assert export_text(corpus) == TALE


FORMS = st.text(st.sampled_from("aéœ'-=#\"<&|_অ\u2028"), min_size=1, max_size=4)
MISC_VALUES = st.sampled_from(["_", "SpaceAfter=No", "B=1|A=2", "Gloss=_", "Odd", "Gloss=un|Z=é"])
TOKENS = st.tuples(FORMS, st.sampled_from(["NOUN", "ADP+DET", "_"]), FORMS.map("l{}".format), MISC_VALUES).map("/".join)


@given(st.lists(st.lists(TOKENS, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=3))
def test_rule_7_valid_conllu_imported_as_gold_is_exported_byte_for_byte(lines):
    Corpus.objects.all().delete()
    text = make_conllu(*lines, document="d") + make_conllu(*lines, document="d")
    assert export_text(import_content(text, status="gold").corpus) == text


def test_rule_9_the_split_option_overrides_the_file_name():
    corpus_from_name = import_content(TALE, "oc_x-ud-dev.conllu", corpus="a").corpus
    corpus_from_option = import_content(TALE, "oc_x-ud-dev.conllu", corpus="b", split="test").corpus
    assert (set(get_splits(corpus_from_name).values()), set(get_splits(corpus_from_option).values())) == (
        {"dev"},
        {"test"},
    )


def test_rule_9_a_sentence_keeps_its_split_in_any_order_and_as_the_corpus_grows():
    lines = [f"mot{number}/NOUN" for number in range(200)]
    original = import_content(make_conllu(*lines), corpus="a").corpus
    reordered = import_content(make_conllu(*lines[:50:-1]), corpus="b").corpus
    import_content(make_conllu(*lines[:51]), corpus="b")
    assert get_splits(reordered) == get_splits(original)
    assert 10 <= list(get_splits(original).values()).count("test") <= 30


def test_by_default_annotations_are_suggestions(owner):
    corpus = import_content(TALE, owner=owner).corpus
    assert [(displayed.value, displayed.state) for displayed in get_displayed_values(corpus, owner)[:1]] == [
        ("DET", "suggested")
    ]


def test_a_raw_import_keeps_only_the_text_and_its_spacing():
    corpus = import_content(make_conllu("Òc/INTJ/òc/Gloss=oui|SpaceAfter=No !/PUNCT"), status="raw").corpus
    assert export_text(corpus, status="all") == make_conllu("Òc/_/_/SpaceAfter=No !")


def test_text_with_no_annotation_is_never_gold():
    report = import_content("Lo can dormís.\n", "tale.txt", status="gold")
    assert export_text(report.corpus) == ""
    assert "not as gold" in str(report)


def test_a_registered_misc_layer_is_imported_as_gold_and_stripped_from_raw_text(monkeypatch):
    monkeypatch.setitem(LAYERS, "entity", LayerSpec(name="entity", label="entity"))
    content = make_conllu("Joan/_/_/Entity=PER")
    assert import_content(content, corpus="gold", status="gold").corpus.sentences.get().is_imported_gold
    assert export_text(import_content(content, status="raw").corpus, status="all") == make_conllu("Joan")


def test_values_that_a_file_marks_as_suggestions_never_become_gold(owner):
    corpus = import_content(make_conllu("Lo/DET can/NOUN/can/Suggested=tag:0.5"), status="gold", owner=owner).corpus
    assert [displayed.state for displayed in get_displayed_values(corpus, owner)] == ["gold", "suggested"]
    assert export_text(corpus) == ""


def test_a_corpus_reviews_the_senses_and_links_that_it_has():
    senses = import_content(SONG + make_conllu("can/NOUN/can/Synset=02084071-n", document="later"), corpus="a").corpus
    links = import_content("a dog ||| un can ||| 0-0 1-1\n", "pairs.txt", corpus="b").corpus
    assert (senses.layers, links.layers, import_content(TALE).corpus.layers) == (["tag", "sense"], ["links"], ["tag"])


def test_the_same_file_in_another_encoding_is_not_imported_twice():
    import_content(TALE)
    report = import_content(TALE.replace("\n", "\r\n").encode("utf-16"), "copy.conllu")
    assert report.skipped == {"copy.conllu": "already in the corpus"}
    assert len(get_rows(report.corpus)) == 2


def test_reimporting_text_with_a_language_sets_it_and_adds_no_sentence():
    import_content("Diga-me qu'es aquò!", "tale.txt", language="")
    corpus = import_content("Diga-me qu'es aquò!", "tale.txt").corpus
    assert (corpus.language, len(get_rows(corpus))) == ("oc", 1)


def test_a_file_that_has_grown_adds_only_its_new_documents():
    import_content(TALE, status="gold")
    assert export_text(import_content(TALE + SONG, status="gold").corpus) == TALE + SONG


def test_importing_suggestions_again_as_gold_promotes_them_and_keeps_corrections(owner):
    corpus = import_content(TALE, owner=owner).corpus
    submit_answers(corpus, owner, {2: "PROPN"})
    import_content(TALE, status="gold")
    assert export_text(corpus) == TALE.replace("can\tNOUN", "can\tPROPN")


def test_a_raw_import_is_not_promoted():
    import_content(TALE, status="raw")
    report = import_content(TALE, status="gold")
    assert "as raw text" in str(report)
    assert export_text(report.corpus) == ""


@pytest.mark.parametrize(
    ("file", "name", "language"),
    [
        ("oc_ttb-ud-dev.conllu", "oc_ttb", "oc"),
        ("tales.pcd.conllu", "tales.pcd", "pcd"),
        ("x.en-fr.conllu", "x.en-fr", "fr"),
        ("x.fra.conllu", "x.fra", "fr"),
        ("x.conllu", "x", "und"),
    ],
)
def test_the_corpus_name_and_language_are_inferred_from_the_file_name(tmp_path, file, name, language):
    corpus = import_paths([write_file(tmp_path, TALE, file)]).corpus
    assert (corpus.name, corpus.language) == (name, language)


def test_files_in_several_languages_require_the_language_option():
    files = make_zip({"oc_a-ud-dev.conllu": TALE, "ca_a-ud-dev.conllu": SONG})
    with pytest.raises(UserError, match=r"several languages \(ca, oc\)"):
        import_content(files, "ud.zip", language="")
    assert import_content(files, "ud.zip").skipped == {"ud.zip/ca_a-ud-dev.conllu": "in another language"}


def test_an_import_in_another_language_than_the_corpus_is_rejected():
    import_content(TALE)
    with pytest.raises(UserError, match="is in the language oc"):
        import_content(SONG, language="fr")


def test_only_a_manager_can_add_to_a_corpus(corpus, owner, teammate):
    with pytest.raises(UserError, match="only its managers"):
        import_content(TALE, corpus=corpus.name, owner=teammate)
    assert import_content(TALE, corpus=corpus.name, owner=owner).corpus == corpus


def test_a_mapped_tag_sets_the_upos_and_is_kept_as_the_xpos():
    report = import_content(make_conllu("e/CONJ al/ADP+DET"), status="gold", tag_map={"CONJ": "CCONJ"})
    assert "1\te\t_\tCCONJ\tCONJ\t" in export_text(report.corpus)
    assert "kept as they are: ADP+DET (1)." in str(report)


def test_a_file_with_its_own_tagset_is_reviewed_in_xpos():
    corpus = import_content(
        "Lo\tZA\ncan\tZB\n\nLa\tZA\nluna\tZB\n", "own.tsv", tag_map={"ZA": "DET"}, column="xpos"
    ).corpus
    assert (corpus.tag_column, [(tag.name, tag.upos) for tag in corpus.tagset]) == ("xpos", [("ZA", "DET"), ("ZB", "")])


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (ImportOptions(format="pdf"), "does not read"),
        (ImportOptions(language="not a language"), "not a language code"),
        (ImportOptions(corpus="x" * 101), "101 characters.*1 to 100"),
        (ImportOptions(licence="x" * 201), "licence has 201 characters"),
        (ImportOptions(columns=["form", "colour"]), "“colour” is not a column role"),
        (ImportOptions(tag_map={"N": "NOUNS"}), "not a UPOS"),
        (ImportOptions(pattern="{dialect}"), "where the document"),
    ],
)
def test_an_invalid_option_is_rejected(tmp_path, options, expected_message):
    with pytest.raises(UserError, match=expected_message):
        import_paths([write_file(tmp_path, TALE)], options)
    assert is_database_empty()


def test_column_roles_make_a_vertical_file_be_read_as_a_table():
    corpus = import_content("lo\tDET\tLo\ncan\tNOUN\tcans\n", columns=["lemma", "tag", "form"]).corpus
    assert corpus.sentences.get().content.forms == ["Lo", "cans"]


def test_the_report_warns_of_the_windows_1252_fallback():
    assert "read as Windows-1252" in str(import_content("L’òme èra aquí.\nÀ l'œuvre !\n".encode("cp1252")))
