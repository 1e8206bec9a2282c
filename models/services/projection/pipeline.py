"""Projecting a corpus into another language: translate, align, project the annotations, and publish each document.

`prepare_projection` creates an unpublished, empty document for each source document. `Projector.project_documents`
then fills any of them, in any process and any number of times. A document is published once and atomically, so a
killed projection is resumed by running it again.
"""

from collections.abc import Callable, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from corpora.core import languages
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError
from corpora.models import Corpus, DocumentRow, Role
from corpora.progress import Progress, ignore_progress
from models.services import alignment
from models.services.components import ignore_notice
from models.services.projection.layers import DEFAULT_REVIEWED_LAYERS
from models.services.projection.projector import ProjectionConfig, Projector

MAX_NAME_LENGTH = 100


def project_corpus(
    *,
    source: Corpus,
    name: str,
    language: str,
    config: ProjectionConfig,
    documents: int = 0,
    layers: Sequence[str] = DEFAULT_REVIEWED_LAYERS,
    progress: Progress = ignore_progress,
    write_notice: Callable[[str], None] = ignore_notice,
) -> Corpus:
    """Run or resume a projection in this process, and return the corpus. See `prepare_projection` for the options."""
    language = validate_projection(source, name, language)
    projector = Projector(source, language, config)
    pending_ids = prepare_projection(projector, name=name, documents=documents, layers=layers)
    if pending_ids:
        if notice := alignment.describe_aligner_download(projector.config.aligner):
            write_notice(notice)
        projector.prepare_aligner(progress, write_notice, is_required=bool(config.aligner))
    projector.project_documents(pending_ids, progress)
    return Corpus.objects.published().get(name=normalize_text(name))


def validate_projection(source: Corpus, name: str, language: str) -> str:
    """Return the normalized `language`. Raise `UserError` if it or `name` cannot be used to project `source`."""
    language = languages.normalize_language_code(language)
    name = normalize_text(name)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UserError(_("Give the new corpus a name of at most 100 characters."))
    if language == source.language:
        raise UserError(_("“%(name)s” is already in that language. Choose another.") % {"name": source.name})
    if Corpus.objects.filter(name=name, deleted_at=None).exclude(source=source, language=language).exists():
        message = _("There is already a corpus “%(name)s”, which is not this projection. Choose another name.")
        raise UserError(message % {"name": name})
    return language


def prepare_projection(
    projector: Projector,
    *,
    name: str,
    documents: int = 0,
    layers: Sequence[str] = DEFAULT_REVIEWED_LAYERS,
    owner: User | None = None,
) -> list[int]:
    """Get or create the corpus `name`, and return the ids of its documents that are still to be projected.

    A non-zero `documents` limits the projection to that many source documents. `layers`, which reviewers validate,
    and `owner`, who becomes a manager, apply only to a new corpus.
    """
    source = projector.source
    source_ids = projector.source_document_ids[: documents or None]
    if not source_ids:
        raise UserError(_("“%(name)s” has no sentences to project.") % {"name": source.name})
    projector.check_translation_count(source_ids)
    corpus_fields = {
        "language": projector.language,
        "source": source,
        "layers": list(layers),
        "licence": source.licence,
        "credit": source.credit,
        "sample": source.sample,
        "use_for_training": source.use_for_training,
    }
    with transaction.atomic():
        # The lock serializes two users who start the same projection at once.
        Corpus.objects.select_for_update().get(pk=source.pk)
        validate_projection(source, name, projector.language)
        corpus, is_new = Corpus.objects.get_or_create(
            name=normalize_text(name), deleted_at=None, defaults=corpus_fields
        )
        if is_new and owner:
            corpus.memberships.create(user=owner, role=Role.MANAGER)
        existing_source_ids = set(corpus.documents.values_list("source", flat=True))
        DocumentRow.objects.bulk_create(
            DocumentRow(corpus=corpus, source=document, name=document.name, metadata=document.metadata)
            for document in source.documents.filter(is_published=True).order_by("pk")
            if document.pk in source_ids and document.pk not in existing_source_ids
        )
    pending = corpus.documents.awaiting_projection().order_by("pk")
    return [pk for pk, source_id in pending.values_list("pk", "source") if source_id in source_ids]
