"""Data rule 6: an import is published completely or not at all."""

import pytest

from corpora.exceptions import UserError
from corpora.imports.importer import import_paths
from corpora.imports.options import ImportOptions
from corpora.imports.staging import delete_orphaned_imports, open_staging_area
from corpora.models import DocumentRow, EntryRow, SentenceRow
from tests.support.factories import get_rows
from tests.support.import_export import SONG, TALE, import_content, is_database_empty, make_conllu, make_zip
from tests.support.synthetic_corpus import write_corpus

pytestmark = pytest.mark.django_db
INVALID_CONLLU = "# sent_id = 1\n1\tLo\t_\tDET\t_\t_\t_\t_\t_\t_\n3-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_\n\n"


def test_rule_6_one_invalid_file_fails_the_import_and_stores_nothing():
    files = {"a.tab": "# w\toci\tx\ty\n02084071-n\toci:lemma\tcan\n", "b.conllu": TALE, "c.conllu": INVALID_CONLLU}
    with pytest.raises(UserError, match=r"both\.zip/c\.conllu, line 3"):
        import_content(make_zip(files), "both.zip")
    assert is_database_empty()


def test_rule_6_staged_sentences_are_unpublished_until_the_import_completes():
    corpus = import_content(make_conllu("Òc/INTJ")).corpus
    stored_and_published_counts = []

    def record_counts(done, total, step):
        stored_and_published_counts.append((corpus.sentences.count(), len(get_rows(corpus))))

    import_content(TALE + SONG, progress=record_counts)
    assert stored_and_published_counts == [(1, 1), (3, 1)]
    assert len(get_rows(corpus)) == 4


def test_rule_6_a_cancelled_import_leaves_the_corpus_unchanged():
    def cancel_import(done, total, step):
        if done:
            raise KeyboardInterrupt

    corpus = import_content(make_conllu("Òc/INTJ")).corpus
    with pytest.raises(KeyboardInterrupt):
        import_content(TALE + SONG, progress=cancel_import)
    assert (corpus.documents.count(), SentenceRow.objects.count()) == (1, 1)


def test_rule_6_cleanup_deletes_an_orphaned_import_but_not_a_pending_projection(corpus):
    with open_staging_area("anything") as staging_id:
        pass
    corpus.documents.create(name="orphaned", staging_id=staging_id)
    corpus.documents.create(name="projected", staging_id="worker-1")
    delete_orphaned_imports()
    assert sorted(DocumentRow.objects.values_list("name", flat=True)) == ["first", "projected"]


def test_a_lexicon_and_a_corpus_are_published_together(tmp_path):
    (tmp_path / "wn-data-fra.tab").write_text("# WOLF\tfra\t-\tCeCILL\n02084071-n\tfra:lemma\tchien\n")
    write_corpus(tmp_path / "en.conllu", 1, 3)
    import_paths([tmp_path], ImportOptions(corpus="English", language="en"))
    assert (EntryRow.objects.count(), SentenceRow.objects.count()) == (1, 3)
