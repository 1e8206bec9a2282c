"""A sentence id that an export generates is never reused for another sentence."""

import csv
import io
import re

import lxml.etree
import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from corpora.exports.exporter import Export, ExportSelection
from corpora.review.undo import redo_change, undo_change
from corpora.services.document_grouping import SentenceIdPattern, apply_grouping, plan_groups
from corpora.services.sentences import add_sentences
from models.services.projection.pipeline import ProjectionConfig, project_corpus
from tests.support.factories import make_corpus, make_sentence, submit_answers, submit_edit

FORMATS = ["conllu", "wsd-xml", "semcor", "csv"]


@pytest.fixture
def corpus(members):
    corpus = make_corpus(["a/X b/X", "c/X d/X", "e/X f/X"], members=members)
    add_sentences(corpus.documents.create(name="second", is_published=True), [make_sentence("g/X h/X")])
    return corpus


def get_first_words(corpus, export_format, status="all"):
    """Return the first word of each exported sentence, by the sentence's id."""
    content = b"".join(Export(corpus, export_format, ExportSelection(status=status)))
    if export_format == "conllu":
        return dict(re.findall(r"# sent_id = (\S+)\n(?:#.*\n)*1\t(\w+)", content.decode()))
    if export_format == "csv":
        records = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
        return {f"{row['document']} {row['sentence']}": row["form"] for row in records if row["id"] == "1"}
    root = lxml.etree.fromstring(content)
    if export_format == "semcor":
        return {f"{node.xpath('../../@filename')[0]} {node.get('snum')}": node[0].text for node in root.iter("s")}
    return {node.get("id"): node[0].text for node in root.iter("sentence")}


@pytest.mark.parametrize("export_format", FORMATS)
def test_rule_12_ids_survive_splits_merges_and_undo(corpus, teammate, export_format):
    original = get_first_words(corpus, export_format)
    words_by_id = dict(original)

    def check_ids(expected_words):
        current = get_first_words(corpus, export_format)
        assert "".join(current.values()) == expected_words
        assert {
            sentence_id: words_by_id.setdefault(sentence_id, word) for sentence_id, word in current.items()
        } == current

    submit_edit(corpus, teammate, "split-sentence", 2)
    check_ids("abceg")
    undo_change(author=teammate, corpus=corpus)
    assert get_first_words(corpus, export_format) == original
    redo_change(author=teammate, corpus=corpus)
    check_ids("abceg")
    submit_edit(corpus, teammate, "merge-sentences", index=1)
    check_ids("abeg")
    submit_edit(corpus, teammate, "set-aside")
    submit_edit(corpus, teammate, "split-sentence", 2, index=2)
    check_ids("befg")
    assert len(words_by_id) == len(set(words_by_id.values()))
    for _ in range(4):
        undo_change(author=teammate, corpus=corpus)
    assert get_first_words(corpus, export_format) == original


@pytest.mark.parametrize("export_format", FORMATS)
@pytest.mark.parametrize("index", [2, 3])
def test_ids_do_not_depend_on_which_sentences_are_gold(corpus, teammate, export_format, index):
    submit_answers(corpus, teammate, validate=True, index=index)
    expected = list(get_first_words(corpus, export_format).items())[index]
    assert list(get_first_words(corpus, export_format, "gold").items()) == [expected]


def test_regrouping_gives_a_moved_sentence_an_unused_number(members):
    sentences = [
        make_sentence("a").replace_comment("sent_id", "first.2"),
        make_sentence("b").replace_comment("sent_id", "other.1"),
    ]
    corpus = make_corpus(sentences, members=members)
    add_sentences(
        corpus.documents.create(name="second", is_published=True),
        [make_sentence("c").replace_comment("sent_id", "first.1")],
    )
    apply_grouping(corpus, plan_groups(corpus.sentences.published(), SentenceIdPattern("{document}.*")))
    assert get_first_words(corpus, "csv") == {"first 3": "c", "first 1": "a", "other 1": "b"}


def test_a_projection_has_the_ids_of_its_source(members, admin, tmp_path):
    source = make_corpus(["dogs bark cats sleep", "birds sing"], members=members, language="en")
    submit_edit(source, admin, "split-sentence", 3)
    translations = tmp_path / "fr.txt"
    translations.write_text("chiens aboient\nchats dorment\noiseaux chantent\n")
    config = ProjectionConfig("file", translations, "statistical")
    projection = project_corpus(source=source, name="French", language="fr", config=config)
    assert get_first_words(projection, "conllu") == {"first-1": "chiens", "first-3": "chats", "first-2": "oiseaux"}


def test_the_migration_keeps_the_ids_of_release_0_1_0(transactional_db, corpus, teammate):
    submit_edit(corpus, teammate, "split-sentence", 2)
    submit_edit(corpus, teammate, "merge-sentences", index=1)
    executor = MigrationExecutor(connection)
    executor.migrate([("corpora", "0002_sentence_form_frequencies")])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    submit_edit(corpus, teammate, "split-sentence", 2, index=2)
    assert list(get_first_words(corpus, "conllu")) == ["first-1", "first-2", "first-4", "first-5", "second-1"]
    assert list(get_first_words(corpus, "csv")) == ["first 1", "first 2", "first 3", "first 5", "second 1"]
