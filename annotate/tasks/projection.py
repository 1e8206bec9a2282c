"""The tasks that project a corpus, with one subtask for each document, and the task that trains a translator."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import msgspec
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse
from django.utils.translation import gettext as _

from annotate import jobs
from annotate.jobs.registry import SubtaskPlan, TaskResult, bind_task, register_task
from annotate.language_scope import ModelScope, check_corpus_language
from annotate.models.job import Job
from annotate.permissions import has_role
from annotate.tasks.encoding import start_encoding
from annotate.uploads import delete_upload, open_local_copies, save_upload
from corpora.core import languages
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError
from corpora.localization import format_number
from corpora.models import Corpus, DocumentRow, Role
from corpora.progress import Progress
from models.services.projection.layers import DEFAULT_REVIEWED_LAYERS
from models.services.training import train_component
from models.services.translation.component import DEFAULT_SOURCE_LANGUAGE, TRANSLATOR, TranslatorOptions
lazy from models.services.alignment import get_default_aligner_name
lazy from models.services.projection import pipeline
lazy from models.services.projection.projector import ProjectionConfig, Projector
lazy from models.services.projection.reprojection import apply_reviews
lazy from models.services.projection.sense_inventory import check_sense_inventory
lazy from models.services.translation import backends

# The projectors that a worker keeps in memory.
PROJECTOR_CACHE_SIZE = 2


class ProjectionPlan(NamedTuple):
    """What a worker needs to rebuild the projector. Jobs store it as a JSON list, so keep the field order."""

    user_id: int
    source_id: int
    language: str
    # An engine name, or the name of the uploaded file.
    translator: str
    # The id of the upload that holds the user's translations, or "".
    upload_id: str
    aligner: str


def start_projection(
    *,
    user: User,
    source: Corpus,
    name: str,
    language: str,
    translator: str = "",
    translations: UploadedFile | None = None,
    documents: int = 0,
    aligner: str = "",
    layers: Sequence[str] = (),
) -> Job:
    """Start a job that projects `source` into the corpus `name`, or that resumes that projection.

    `user` must manage both corpora. Give either the engine `translator` or the file `translations`. A non-zero
    `documents` limits the projection to that many documents. An empty `aligner` or `layers` means the default.
    """
    language = pipeline.validate_projection(source, name, language)
    name = normalize_text(name)
    for corpus in (source, *Corpus.objects.published().filter(name=name)):
        if not has_role(user, corpus, Role.MANAGER):
            raise PermissionDenied
    check_corpus_language(user, ModelScope(language, source.sample))
    check_sense_inventory(source)
    if bool(translator) == bool(translations):
        raise UserError(_("Choose either a translator or a file of translations."))
    if translator == backends.AUTO:
        translator = backends.select_default_engine(source.language, language)
    if translator and not user.is_superuser and backends.requires_admin(translator):
        message = _("Only an admin can add the model %(name)s. Ask one, or choose a translator from the list.")
        raise UserError(message % {"name": translator})
    upload_id = ""
    if translations:
        upload_id = save_upload(user, [translations])
        translator = str(translations.name)
    aligner = aligner or get_default_aligner_name(source.sample)
    plan = ProjectionPlan(user.pk, source.pk, language, translator, upload_id, aligner)
    call = bind_task(
        create_pending_documents,
        plan=plan,
        name=name,
        documents=documents,
        layers=list(layers or DEFAULT_REVIEWED_LAYERS),
    )
    title = _("Project %(source)s into %(name)s") % {"source": source.name, "name": name}
    return jobs.start_job(user=user, title=title, call=call, corpus=source)


@register_task("project-corpus")
def create_pending_documents(
    progress: Progress,
    plan: Sequence[int | str],
    name: str,
    documents: int = 0,
    layers: Sequence[str] = DEFAULT_REVIEWED_LAYERS,
) -> SubtaskPlan:
    """Create the corpus `name` and its empty documents, and return a subtask for each. `plan` is a `ProjectionPlan`."""
    progress(0, 0, _("Opening the translator"))
    projection = msgspec.convert(plan, ProjectionPlan)
    owner = User.objects.get(pk=projection.user_id)
    run_id = uuid4().hex
    projector = _get_projector(projection, run_id)
    # Memberships may have changed since a job that is retried was first started.
    check_corpus_language(owner, ModelScope(projector.language, projector.source.sample))
    pending_ids = pipeline.prepare_projection(projector, name=name, documents=documents, layers=layers, owner=owner)
    corpus = Corpus.objects.published().get(name=name)
    notices: list[str] = []
    if pending_ids:
        projector.prepare_aligner(progress, notices.append, is_required=False)
    projection = projection._replace(aligner=projector.config.aligner)
    calls = [bind_task(project_document, plan=projection, run=run_id, document_id=pk) for pk in pending_ids]
    message = "\n".join([_("“%(name)s” is ready for review.") % {"name": name}, *notices])
    return SubtaskPlan(calls, TaskResult(message, reverse("coverage", args=[corpus.pk])))


@register_task("project-document")
def project_document(progress: Progress, plan: Sequence[int | str], run: str, document_id: int) -> TaskResult:
    """Project one pending document. After the corpus's last one, free the projector and delete the upload."""
    projection = msgspec.convert(plan, ProjectionPlan)
    pending = DocumentRow.objects.awaiting_projection()
    if document := pending.filter(pk=document_id).first():
        _get_projector(projection, run).project_documents([document_id], progress)
        start_encoding(projection.language, document.corpus.sample)
        if not pending.filter(corpus=document.corpus_id).exists():
            _get_projector.cache_clear()
            _delete_uploads(projection.user_id, projection.upload_id)
    return TaskResult()


@lru_cache(maxsize=PROJECTOR_CACHE_SIZE)
def _get_projector(plan: ProjectionPlan, run_id: str) -> Projector:
    """Return this worker's projector for one run of a job, so that its models load once and keep their counts.

    `run_id` is only a cache key: a retried job gets a new projector.
    """
    source = Corpus.objects.published().filter(pk=plan.source_id).first()
    if source is None:
        raise UserError(_("The source corpus has been deleted."))
    with _open_upload(plan.user_id, plan.upload_id) as paths:
        translations_path = paths[0] if paths else None
        return Projector(source, plan.language, ProjectionConfig(plan.translator, translations_path, plan.aligner))


def start_reprojection(*, user: User | None, corpus: Corpus) -> Job:
    """Start a job that applies the reviews of the projection `corpus` to its unreviewed documents."""
    title = _("Apply the corrections to the unreviewed documents of %(name)s") % {"name": corpus.name}
    return jobs.start_job(user=user, title=title, call=bind_task(run_reprojection, corpus_id=corpus.pk), corpus=corpus)


@register_task("reproject-corpus")
def run_reprojection(progress: Progress, corpus_id: int) -> TaskResult:
    corpus = Corpus.objects.published().filter(pk=corpus_id, source__isnull=False).first()
    if corpus is None:
        raise UserError(_("The corpus or its source has been deleted."))
    message = _("Documents changed: %(count)s.") % {"count": format_number(apply_reviews(corpus, progress))}
    return TaskResult(message, reverse("coverage", args=[corpus.pk]))


def start_translator_training(
    *,
    user: User,
    language: str,
    parallel: Sequence[UploadedFile],
    monolingual: Sequence[UploadedFile] = (),
    source_language: str = DEFAULT_SOURCE_LANGUAGE,
) -> Job:
    """Start a job that trains a translator. Only an admin may: a language has one active translator for the site."""
    if not user.is_superuser:
        raise PermissionDenied
    language = languages.normalize_language_code(language)
    source_language = languages.normalize_language_code(source_language)
    call = bind_task(
        run_translator_training,
        user_id=user.pk,
        uploads=[save_upload(user, parallel), save_upload(user, monolingual) if monolingual else ""],
        language=language,
        source_language=source_language,
    )
    title = _("Train a translator into %(language)s") % {"language": languages.get_language_name(language)}
    return jobs.start_job(user=user, title=title, call=call)


@register_task("train-translator")
def run_translator_training(
    progress: Progress, user_id: int, uploads: list[str], language: str, source_language: str
) -> TaskResult:
    """Train a translator. `uploads` has the ids of the parallel and the monolingual upload; the second may be empty."""
    parallel_id, monolingual_id = uploads
    with _open_upload(user_id, parallel_id) as parallel, _open_upload(user_id, monolingual_id) as monolingual:
        options = TranslatorOptions(parallel=parallel, monolingual=monolingual, source_language=source_language)
        version = train_component(TRANSLATOR, language, options, progress=progress)
    _delete_uploads(user_id, *uploads)
    return TaskResult(version.summary, reverse("translators") if version.is_active else version.get_absolute_url())


def _delete_uploads(user_id: int, *upload_ids: str) -> None:
    for upload_id in filter(None, upload_ids):
        delete_upload(user_id, upload_id)


def _open_upload(user_id: int, upload_id: str) -> AbstractContextManager[list[Path]]:
    """Return a context with local copies of the upload's files. An empty `upload_id` has no files."""
    return open_local_copies(user_id, upload_id) if upload_id else nullcontext([])
