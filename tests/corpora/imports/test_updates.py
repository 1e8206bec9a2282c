"""Importing a changed file again, and removing and restoring documents."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.exceptions import UserError
from corpora.imports.importer import import_paths
from corpora.imports.options import ImportOptions
from corpora.models import Corpus
from corpora.review.undo import undo_change
from corpora.services.documents import remove_document, restore_document
from tests.support.factories import export_conllu, get_displayed_values, get_rows, submit_answers, submit_edit

SENTENCES = ["Lo gat dormís.", "La femna canta.", "Lo can jaupa.", "Un ausèl vòla."]


@pytest.fixture
def import_text(tmp_path, admin):
    def import_sentences(sentences, name="conte.txt", corpus="c", **options):
        path = tmp_path / name
        path.write_text(" ".join(sentences), encoding="utf-8")
        return import_paths([path], ImportOptions(corpus=corpus, language="oc", **options))

    return import_sentences


def list_texts(corpus):
    return [row.content.text for row in get_rows(corpus)]


def list_names(corpus):
    return list(corpus.documents.filter(is_published=True).order_by("pk").values_list("name", flat=True))


def restore_latest(corpus):
    restore_document(corpus.documents.exclude(removed_at=None).latest("removed_at"))


def build_conllu(tags):
    return "".join(f"# sent_id = {form}\n1\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t_\n\n" for form, tag in tags.items())


def test_rule_12_a_changed_file_keeps_the_work_on_unchanged_sentences_and_is_undone(import_text, admin):
    corpus = import_text(SENTENCES).corpus
    for index in (0, 1):
        submit_answers(corpus, admin, {1: "DET", 2: "NOUN", 3: "VERB", 4: "PUNCT"}, index=index)
    old_export = export_conllu(corpus, "all")
    new_sentences = ["Bonjorn a totes.", SENTENCES[0], "La filha canta.", *SENTENCES[2:]]
    report = import_text(new_sentences)
    assert "judgements: 3. New or changed: 2. Removed or changed: 1, of which 1 had" in str(report)
    assert (list_names(corpus), list_texts(corpus)) == (["conte"], new_sentences)
    assert [(row.number, row.is_gold) for row in get_rows(corpus)] == [(5, 0), (1, 1), (6, 0), (3, 0), (4, 0)]
    new_export = export_conllu(corpus, "all")
    assert import_text(new_sentences).skipped == {"conte.txt": "already in the corpus"}
    restore_latest(corpus)
    assert export_conllu(corpus, "all") == old_export
    restore_latest(corpus)
    assert export_conllu(corpus, "all") == new_export


def test_changed_annotations_replace_the_files_values_and_no_judgement(import_text, admin):
    corpus = import_text([build_conllu({"gat": "X", "can": "X", "e": "CCONJ"})], "a.conllu", status="gold").corpus
    submit_answers(corpus, admin, {1: "NOUN"})
    import_text([build_conllu({"gat": "VERB", "can": "NOUN", "e": "CCONJ"})], "a.conllu", status="gold")
    assert export_conllu(corpus) == build_conllu({"gat": "NOUN", "can": "NOUN", "e": "CCONJ"})
    restore_latest(corpus)
    assert export_conllu(corpus) == build_conllu({"gat": "NOUN", "can": "X", "e": "CCONJ"})


def test_reviewers_edits_of_unchanged_sentences_stay_and_can_be_undone(import_text, admin):
    corpus = import_text(SENTENCES).corpus
    submit_edit(corpus, admin, "respell", 2, "cat")
    submit_edit(corpus, admin, "merge-sentences", index=1)
    submit_edit(corpus, admin, "split-sentence", 3)
    import_text([*SENTENCES[:3], "Un ausèl canta."])
    assert list_texts(corpus) == ["Lo cat", "dormís.", "La femna canta. Lo can jaupa.", "Un ausèl canta."]
    for _step in range(3):
        undo_change(author=admin, corpus=corpus)
    assert list_texts(corpus) == [*SENTENCES[:3], "Un ausèl canta."]


def test_a_version_is_not_restored_across_a_later_merge(import_text, admin):
    corpus = import_text(SENTENCES).corpus
    import_text([*SENTENCES, "E ara plòu."])
    submit_edit(corpus, admin, "merge-sentences", index=3)
    with pytest.raises(UserError, match="Undo that merge"):
        restore_latest(corpus)
    assert list_texts(corpus)[-1] == "Un ausèl vòla. E ara plòu."


def test_an_excerpt_is_a_question(import_text):
    corpus = import_text(SENTENCES).corpus
    with pytest.raises(UserError, match=r"--existing replace.*--existing add"):
        import_text(SENTENCES[:2])
    assert list_texts(corpus) == SENTENCES
    import_text(SENTENCES[:2], existing="replace")
    assert list_texts(corpus) == SENTENCES[:2]
    import_text(SENTENCES[:1], existing="add")
    assert list_names(corpus) == ["conte", "conte (2)"]


def test_another_text_of_the_same_name_is_added_unless_it_must_replace(import_text):
    corpus = import_text(SENTENCES).corpus
    import_text(["Plòu dempuèi ièr al vilatge!"])
    assert list_names(corpus) == ["conte", "conte (2)"]
    import_text(["Fa solelh uèi sus la montanha?"], existing="replace")
    assert list_texts(corpus) == ["Fa solelh uèi sus la montanha?", "Plòu dempuèi ièr al vilatge!"]


def test_a_removed_document_leaves_exports_and_returns_with_its_judgements(import_text, admin):
    corpus = import_text(SENTENCES[:1]).corpus
    submit_answers(corpus, admin, {1: "DET"})
    remove_document(corpus.documents.get())
    assert export_conllu(corpus, "all") == ""
    import_text(SENTENCES[:1])
    restore_latest(corpus)
    assert list_names(corpus) == ["conte (2)", "conte"]
    assert get_displayed_values(corpus, admin)[0].state == "gold"


@settings(max_examples=8)
@given(versions=st.lists(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=5), min_size=2, max_size=3))
def test_every_version_can_be_restored_and_no_id_names_two_sentences(import_text, versions):
    name = f"c{Corpus.objects.count()}"
    exports = set()
    for sentences in versions:
        corpus = import_text(sentences, corpus=name, existing="replace").corpus
        assert list_texts(corpus) == sentences
        exports.add(export_conllu(corpus, "all"))
    restored_exports = {export_conllu(corpus, "all")}
    for version in corpus.documents.exclude(removed_at=None):
        restore_document(version)
        restored_exports.add(export_conllu(corpus, "all"))
    assert restored_exports == exports
    assert corpus.sentences.values("number").distinct().count() == corpus.sentences.count()
