"""Data rule 13: an export or a release reads one snapshot, whatever is edited while it streams."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from corpora import formats
from corpora.db.snapshot import read_snapshot
from corpora.exports.exporter import Export, ExportSelection
from corpora.exports.releases import Release
from corpora.models.sentence import CHUNK_SIZE
from tests.support.factories import make_corpus, submit_answers, submit_edit

pytestmark = pytest.mark.django_db(transaction=True)
LAST_INDEX = CHUNK_SIZE + 1


@pytest.fixture
def corpus(members, monkeypatch):
    """More gold sentences than one query reads, in a stream that yields after each of them."""
    monkeypatch.setattr(formats, "BLOCK_SIZE", 1)
    lines = [f"Lo/DET can{index}/NOUN manja/VERB ./PUNCT" for index in range(LAST_INDEX + 1)]
    return make_corpus(lines, members=members, trusted=True)


def edit_last_sentences(corpus, user):
    submit_answers(corpus, user, {2: "PROPN"}, index=LAST_INDEX)
    submit_edit(corpus, user, "split-sentence", 3, index=LAST_INDEX)
    submit_edit(corpus, user, "merge-sentences", index=CHUNK_SIZE - 1)
    submit_edit(corpus, user, "set-aside", index=CHUNK_SIZE)


def read_members(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("export_format", ["conllu", "csv"])
def test_rule_13_an_export_ignores_later_edits(corpus, teammate, export_format):
    earlier_export = Export(corpus, export_format, ExportSelection("all"))
    expected = b"".join(earlier_export)
    export = Export(corpus, export_format, ExportSelection("all"))
    chunks = iter(export)
    content = next(chunks) + next(chunks)
    edit_last_sentences(corpus, teammate)
    assert content + b"".join(chunks) == expected
    assert export.format_summary() == earlier_export.format_summary()
    assert b"".join(Export(corpus, export_format, ExportSelection("all"))) != expected


def test_rule_13_a_releases_files_and_card_agree(corpus, teammate):
    expected = read_members(b"".join(Release(corpus)))
    chunks = iter(Release(corpus))
    content = next(chunks)
    edit_last_sentences(corpus, teammate)
    assert read_members(content + b"".join(chunks)) == expected


def test_rule_13_a_download_ignores_later_edits(client, corpus, teammate):
    client.force_login(teammate)
    url = f"/api/corpora/{corpus.pk}/export/"
    expected = client.get(url).getvalue()
    response = client.get(url)
    edit_last_sentences(corpus, teammate)
    assert response.getvalue() == expected
    assert response["X-Orpail-Left-Out"] == "0"


def test_rule_13_a_snapshot_blocks_no_writer(corpus, teammate):
    def write_in_thread():
        edit_last_sentences(corpus, teammate)
        connection.close()

    with read_snapshot(), ThreadPoolExecutor() as executor:
        assert corpus.changes.count() == 0
        executor.submit(write_in_thread).result(timeout=60)
        assert corpus.changes.count() == 0
    assert corpus.changes.count() == 4
