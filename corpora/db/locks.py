"""Row locks, which are held until the transaction ends.

To avoid deadlocks, every writer takes its locks in this order, skipping those that it does not need: its author's row,
the corpus's row, then all its sentences in one statement, by id. SQLite has no row locks: one lock serializes all
writers.
"""

from collections.abc import Iterable

from django.db import connection

from corpora.models import Corpus, SentenceRow
from corpora.models.sentence import SentenceQuerySet, load_judgements


def select_sentences_for_update(ids: Iterable[int]) -> SentenceQuerySet:
    """Return a query that locks the sentences with `ids`, in id order, when it is evaluated."""
    return SentenceRow.objects.filter(pk__in=ids).select_for_update().order_by("pk")


def lock_sentences(corpus: Corpus, ids: Iterable[int]) -> list[SentenceRow]:
    """Lock the sentences with `ids`, and return those that belong to `corpus`, with their judgements loaded."""
    # With a filter on the corpus, SQLite would scan that corpus's whole index rather than look up `ids`.
    rows = [row for row in select_sentences_for_update(ids).defer("search_terms") if row.corpus_id == corpus.pk]
    for row in rows:
        row.corpus = corpus
    return load_judgements(rows)


def lock_corpus(corpus: Corpus) -> None:
    """Serialize the writers that reorder the sentences of `corpus`."""
    # Without `no_key`, this would also block the foreign-key check of a writer that already holds sentences.
    Corpus.objects.select_for_update(no_key=True).filter(pk=corpus.pk).exists()


def lock_documents(corpus: Corpus, sentence_ids: Iterable[int]) -> None:
    """Lock `corpus`, then every sentence of the documents that contain `sentence_ids`."""
    lock_corpus(corpus)
    document_ids = SentenceRow.objects.filter(pk__in=sentence_ids).values("document")
    lock_sentence_rows(SentenceRow.objects.filter(document__in=document_ids))


def lock_sentence_rows(sentences: SentenceQuerySet) -> None:
    """Lock `sentences` in id order without loading them."""
    if connection.features.has_select_for_update:
        list(sentences.select_for_update(of=["self"]).order_by("pk").values_list("pk"))
