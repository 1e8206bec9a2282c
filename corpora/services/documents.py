"""Editing a document's name and metadata, removing it, and restoring it."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from corpora.core.metadata import normalize_metadata
from corpora.core.normalization import make_unique_name, normalize_text
from corpora.db.locks import lock_corpus, lock_sentence_rows
from corpora.exceptions import UserError
from corpora.models import DocumentRow, SentenceRow
from corpora.services.document_versions import activate_version


def parse_metadata(text: str) -> dict[str, str]:
    """Parse `text`, which has one `key = value` on each line. A key with an empty value is omitted."""
    metadata = {}
    for line in filter(None, map(normalize_text, text.split("\n"))):
        key, separator, value = (part.strip() for part in line.partition("="))
        if not (separator and key):
            raise UserError(_("“%(line)s” is not of the form key = value.") % {"line": line})
        metadata[key] = value
    return normalize_metadata({key: value for key, value in metadata.items() if value})


def update_document(document: DocumentRow, name: str, metadata: dict[str, str]) -> None:
    """Save `name` and `metadata`. Raise `UserError` if `name` is empty, or another document of the corpus has it."""
    name = normalize_text(name)
    if not name or document.corpus.documents.filter(name=name, removed_at=None).exclude(pk=document.pk).exists():
        raise UserError(_("A document needs a name that no other in the corpus has."))
    if name == document.name and metadata == document.metadata:
        return
    document.name = name
    document.metadata = metadata
    # Exports must now write the name and the metadata, which the imported file did not contain.
    document.is_verbatim = False
    document.save(update_fields=["name", "metadata", "is_verbatim"])


def remove_document(document: DocumentRow) -> None:
    """Hide `document` from every page, queue, export and training run. No row is deleted."""
    DocumentRow.objects.filter(pk=document.pk, is_published=True).update(is_published=False, removed_at=timezone.now())


@transaction.atomic
def restore_document(removed: DocumentRow) -> None:
    """Undo `remove_document` or, for an inactive version, make it the active one. A name in use gets a number."""
    lock_corpus(removed.corpus)
    removed.refresh_from_db()
    document = removed.version_of or removed
    if removed.version_of:
        lock_sentence_rows(SentenceRow.objects.filter(document__in=[document, *document.versions.all()]))
        activate_version(removed)
    other_documents = document.corpus.documents.filter(removed_at=None).exclude(pk=document.pk)
    document.name = make_unique_name(document.name, set(other_documents.values_list("name", flat=True)))
    document.is_published = True
    document.removed_at = None
    document.save(update_fields=["name", "is_published", "removed_at"])
