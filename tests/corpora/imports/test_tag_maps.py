"""A tag map applies to new documents, and to stored ones that are imported again."""

import pytest

from corpora.models import Corpus
from tests.support.factories import get_rows, submit_answers
from tests.support.import_export import export_text, import_content

pytestmark = pytest.mark.django_db
FIRST_FILE = "Lo\tZd\ncan\tZn\n\nLa\tZd\nluna\tZn\n"
SECOND_FILE = "Un\tZd\ngat\tZn\n\nUna\tZd\nflor\tZn\n"
TAG_MAP = {"Zd": "DET", "Zn": "NOUN"}
MAPPED_TAGS = [("DET", "Zd"), ("NOUN", "Zn")]


def import_table(content, **options):
    return import_content(content, "file.tsv", format="vertical", **options)


def get_exported_tags(**selection):
    lines = export_text(Corpus.objects.get(), **selection).splitlines()
    return [tuple(line.split("\t")[3:5]) for line in lines if "\t" in line]


@pytest.mark.parametrize("column", ["upos", "xpos"])
@pytest.mark.parametrize("first_status", ["suggested", "gold"])
def test_rule_11_a_tag_map_applies_to_a_file_that_is_uploaded_again(column, first_status):
    import_table(FIRST_FILE, column=column, status=first_status)
    report = import_table(FIRST_FILE, status="gold", tag_map=TAG_MAP)
    assert get_exported_tags() == MAPPED_TAGS * 2
    assert "tag map was applied: 2." in str(report)


def test_a_tag_map_updates_tags_that_the_tagset_already_has():
    import_table(FIRST_FILE, column="xpos")
    corpus = import_table(SECOND_FILE, tag_map=TAG_MAP).corpus
    assert corpus.upos_by_tag == TAG_MAP


def test_a_later_file_gets_the_upos_of_the_tagset():
    import_table(FIRST_FILE, column="xpos", status="gold", tag_map=TAG_MAP)
    import_table(SECOND_FILE, status="gold")
    assert get_exported_tags() == MAPPED_TAGS * 4


def test_a_tag_map_changes_no_judgement(owner):
    corpus = import_table(FIRST_FILE, column="upos", owner=owner).corpus
    submit_answers(corpus, owner, {1: "PRON"})
    import_table(FIRST_FILE, status="gold", tag_map=TAG_MAP)
    assert [upos for upos, _xpos in get_exported_tags()] == ["PRON", "NOUN", "DET", "NOUN"]


def test_a_tag_map_leaves_other_documents_unchanged():
    import_table(FIRST_FILE, column="upos")
    import_table(SECOND_FILE)
    corpus = import_table(SECOND_FILE, tag_map=TAG_MAP).corpus
    assert [row.content.tokens[0].upos for row in get_rows(corpus)] == ["", "", "DET", "DET"]
