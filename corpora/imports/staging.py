"""Keep an import's rows unpublished until it completes, and delete those of an interrupted import.

An import marks its rows with a staging id and holds a lock of that name, which is released when its process exits.
Unpublished rows whose lock is free therefore belong to an interrupted import. Imports into the same corpus have the
same staging id, so they run one at a time.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from corpora import tempdirs
from corpora.db import bulk, vacuum
from corpora.file_locks import acquire_file_lock
from corpora.models import Corpus, DocumentRow, EntryRow, Lexicon, SentenceRow, SynsetRow
from corpora.progress import Progress, ignore_progress

# A staging id is this prefix followed by so many hexadecimal digits.
STAGING_ID_PREFIX = "import-"
_STAGING_ID_DIGITS = 32
# The key of an advisory lock is a signed 64-bit integer, which holds 15 hexadecimal digits.
_LOCK_KEY_DIGITS = 15
_LOCK_POLL_SECONDS = 0.2
# Rows deleted in one transaction.
_DELETE_BATCH_SIZE = 900
# Advisory locks are re-entrant. This fails if the session already holds the lock, or an import would see its own rows
# as orphaned.
_TRY_ADVISORY_LOCK = """
SELECT CASE WHEN EXISTS (
    SELECT FROM pg_locks
    WHERE locktype = 'advisory' AND pid = pg_backend_pid() AND (classid::bigint << 32 | objid::bigint) = %(key)s
) THEN false ELSE pg_try_advisory_lock(%(key)s) END
"""


@contextmanager
def open_staging_area(lock_name: str, progress: Progress = ignore_progress) -> Iterator[str]:
    """Wait until no other import holds `lock_name`, then yield its staging id.

    On exit, the rows with that staging id that are still unpublished are deleted.
    """
    staging_id = STAGING_ID_PREFIX + hashlib.sha256(lock_name.encode()).hexdigest()[:_STAGING_ID_DIGITS]
    delete_orphaned_imports()
    while True:
        with _try_lock(staging_id) as is_acquired:
            if is_acquired:
                _delete_staged_rows(staging_id)
                try:
                    yield staging_id
                finally:
                    _delete_staged_rows(staging_id)
                return
        progress(0, 0, _("Waiting for another import to finish"))
        time.sleep(_LOCK_POLL_SECONDS)


def delete_orphaned_imports() -> None:
    """Delete the temporary directories and rows that interrupted imports and corpus purges have left."""
    tempdirs.delete_orphaned_directories()
    unpublished_corpora = Corpus.objects.filter(is_published=False)
    for corpus_id in unpublished_corpora.exclude(deleted_at=None).values_list("pk", flat=True):
        delete_corpus_rows(corpus_id)
    staging_ids = set(unpublished_corpora.filter(name__startswith=STAGING_ID_PREFIX).values_list("name", flat=True))
    for model in (DocumentRow, Lexicon):
        staged_rows = model.objects.filter(is_published=False, staging_id__startswith=STAGING_ID_PREFIX)
        staging_ids.update(staged_rows.values_list("staging_id", flat=True))
    for staging_id in staging_ids:
        with _try_lock(staging_id) as is_acquired:
            if is_acquired:
                _delete_staged_rows(staging_id)


def delete_corpus_rows(corpus_id: int) -> None:
    """Delete a corpus and its sentences permanently."""
    delete_in_batches(SentenceRow.objects.filter(corpus=corpus_id))
    Corpus.objects.filter(pk=corpus_id).delete()


def delete_in_batches(rows: QuerySet) -> None:
    """Delete `rows` in short transactions, so that reviewers' writes do not wait, and release their disk space."""
    if not rows.exists():
        return
    while ids := list(rows.values_list("pk", flat=True)[:_DELETE_BATCH_SIZE]):
        with bulk.short_transaction():
            rows.model.objects.filter(pk__in=ids).only("pk").delete()
    vacuum.release_free_pages()


def _delete_staged_rows(staging_id: str) -> None:
    documents = DocumentRow.objects.filter(is_published=False, staging_id=staging_id)
    delete_in_batches(SentenceRow.objects.filter(document__in=documents))
    documents.delete()
    # A new corpus has its staging id as its name until it is published.
    Corpus.objects.filter(is_published=False, name=staging_id).delete()
    lexicons = Lexicon.objects.filter(is_published=False, staging_id=staging_id)
    delete_in_batches(SynsetRow.objects.filter(lexicon__in=lexicons))
    delete_in_batches(EntryRow.objects.filter(lexicon__in=lexicons))
    lexicons.delete()


def _try_lock(staging_id: str) -> AbstractContextManager[bool]:
    """Return a context manager that tries to lock `staging_id` without waiting, and yields whether it has."""
    if connection.vendor == "postgresql":
        return _try_advisory_lock(staging_id)
    directory = Path(settings.HOME) / "locks"
    directory.mkdir(exist_ok=True)
    return acquire_file_lock(directory / staging_id, blocking=False)


@contextmanager
def _try_advisory_lock(staging_id: str) -> Iterator[bool]:
    key = int(staging_id.removeprefix(STAGING_ID_PREFIX)[:_LOCK_KEY_DIGITS], 16)
    with connection.cursor() as cursor:
        cursor.execute(_TRY_ADVISORY_LOCK, {"key": key})
        is_acquired = cursor.fetchone()[0]
        try:
            yield is_acquired
        finally:
            if is_acquired:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])
