"""The jobs that import uploads, catalogue entries and corrected spreadsheets, and the functions that start them.

In each task, `upload` is an upload id from `annotate.uploads`. The upload is deleted only after a successful import,
so that a failed job can be retried.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse
from django.utils.translation import gettext as _

from annotate import jobs
from annotate.jobs.registry import TaskResult, bind_task, register_task
from annotate.language_scope import ModelScope, check_corpus_language
from annotate.models import Job
from annotate.permissions import can_import_files
from annotate.tasks.encoding import start_encoding
from annotate.uploads import delete_upload, list_upload_files, open_local_copies, save_upload
from corpora.exceptions import UserError
from corpora.imports import catalogue
from corpora.imports.detection import UNKNOWN_LANGUAGE
from corpora.imports.importer import ImportReport, import_paths
from corpora.imports.options import ImportOptions
from corpora.imports.preview import ImportPreview, build_preview
from corpora.imports.validation import get_target_corpus, validate_import_options
from corpora.localization import format_number
from corpora.models import Corpus
from corpora.progress import Progress, split_progress
from corpora.spreadsheets.corrections import import_corrections
from models.models import ModelVersion
from models.services.pos.component import TAGGER
from models.services.suggestions import add_missing_suggestions
from models.services.wsd.wordnet_examples import import_wordnet_examples

# The JSON form of `ImportOptions`.
type EncodedImportOptions = dict[str, str | bool | list[str] | dict[str, str] | None]

# A job's title has a maximum length, so the list of catalogue names in it is truncated.
_MAX_TITLE_NAMES_LENGTH = 150
# The relative durations of importing sentences and of suggesting on them.
_PHASE_WEIGHTS = (1, 6)


def preview_import(*, user: User, upload_id: str, options: ImportOptions, token_limit: int) -> ImportPreview:
    """Preview the import of an upload. The result's `error` includes every error that `start_import` would raise."""
    with open_local_copies(user.pk, upload_id) as paths:
        preview = build_preview(paths, options, user, token_limit)
    if preview.language and not preview.error:
        try:
            check_corpus_language(user, ModelScope(preview.language, preview.options.sample))
        except UserError as error:
            preview.error = str(error)
    return preview


def start_import(*, user: User, options: ImportOptions, files: Sequence[UploadedFile] = (), upload_id: str = "") -> Job:
    """Start a job that imports the upload `upload_id`, or else `files`.

    Raise PermissionDenied if `user` may not import, and UserError for invalid `options` or another team's corpus.
    """
    if not can_import_files(user):
        raise PermissionDenied
    names = list_upload_files(user.pk, upload_id) if upload_id else [file.name or "" for file in files]
    # Without files, validation still needs a path; `save_upload` or the job then reports the error.
    options = validate_import_options(options, [Path(name) for name in names] or [Path("corpus")])
    corpus = get_target_corpus(options, user)
    if options.language:
        check_corpus_language(user, ModelScope(options.language, options.sample))
    upload_id = upload_id or save_upload(user, files)
    call = bind_task(run_import, user_id=user.pk, upload=upload_id, options=msgspec.to_builtins(options))
    return jobs.start_job(user=user, title=_("Import %(name)s") % {"name": options.corpus}, call=call, corpus=corpus)


@register_task("import-files")
def run_import(progress: Progress, user_id: int, upload: str, options: EncodedImportOptions) -> TaskResult:
    owner = User.objects.get(pk=user_id)
    import_options = msgspec.convert(options, ImportOptions)

    def check_language(language: str) -> None:
        check_corpus_language(owner, ModelScope(language, import_options.sample))

    import_progress, suggestion_progress = split_import_progress(progress, import_options)
    with open_local_copies(user_id, upload) as paths:
        report = import_paths(
            paths, import_options, owner=owner, check_language=check_language, progress=import_progress
        )
    suggest_tags_after_import(report, suggestion_progress)
    delete_upload(user_id, upload)
    return TaskResult(str(report), report.corpus.get_absolute_url() if report.corpus else reverse("catalogue"))


def split_import_progress(progress: Progress, options: ImportOptions) -> Sequence[Progress]:
    """Return the callbacks of an import and of its suggestions, which share one bar if there are likely to be any."""
    active_versions = ModelVersion.objects.filter(is_active=True, sample=options.sample)
    if options.language:
        active_versions = active_versions.filter(language=options.language)
    if options.status == "gold" or not active_versions.exists():
        return [progress, progress]
    return split_progress(progress, _PHASE_WEIGHTS)


def suggest_tags_after_import(report: ImportReport, progress: Progress) -> None:
    """Run the language's pipeline on the new sentences of `report.corpus`, and add a note to `report`."""
    corpus = report.corpus
    if corpus is None:
        return
    statistics = report.statistics
    lacks_tags = "tag" in corpus.layers and statistics.token_count > 0 and statistics.tagged_token_count == 0
    if (
        lacks_tags
        and corpus.language != UNKNOWN_LANGUAGE
        and not TAGGER.get_active_version(corpus.language, corpus.sample)
    ):
        message = _("This language has no tagger yet. Train one for suggestions: orpail train pos --lang %s")
        report.notes.append(message % corpus.language)
    try:
        # An import that added no token continues: it may be the retry of one that was killed at this step.
        if sentence_count := add_missing_suggestions(corpus, corpus.sentences.filter(suggestions={}), progress):
            report.notes.append(_("Sentences that received suggestions: %s.") % format_number(sentence_count))
            start_encoding(corpus.language, corpus.sample)
    except UserError as error:
        report.notes.append(_("The import is complete, but nothing could be suggested. %s") % error)


def start_fetch(*, user: User, names: Sequence[str], language: str = "", file: UploadedFile | None = None) -> Job:
    """Start a job that downloads and imports the catalogue entries `names`. `file` is a copy of a single entry."""
    if not user.is_superuser:
        raise UserError(_("Only an admin can download from the catalogue."))
    entries = [catalogue.get_catalogue_entry(name) for name in names]
    if not entries:
        raise UserError(_("No catalogue entry is selected. Tick at least one."))
    if file and len(entries) > 1:
        message = _("%(count)s catalogue entries are selected for one file. Select only the entry that it contains.")
        raise UserError(message % {"count": len(entries)})
    title = _("Get %(names)s") % {"names": ", ".join(entry.name for entry in entries)[:_MAX_TITLE_NAMES_LENGTH]}
    upload_id = save_upload(user, [file]) if file else ""
    call = bind_task(run_fetch, user_id=user.pk, names=list(names), language=language, upload=upload_id)
    return jobs.start_job(user=user, title=title, call=call)


@register_task("fetch-catalogue")
def run_fetch(progress: Progress, user_id: int, names: list[str], language: str, upload: str) -> TaskResult:
    owner = User.objects.get(pk=user_id)
    messages: list[str] = []
    with ExitStack() as stack:
        file = stack.enter_context(open_local_copies(user_id, upload))[0] if upload else None
        for entry in map(catalogue.get_catalogue_entry, names):
            try:
                report = catalogue.fetch_catalogue_entry(
                    entry, language=language, file=file, owner=owner, progress=progress
                )
            except UserError as error:
                # The earlier entries stay imported, so the error includes their reports.
                raise UserError("\n".join([*messages, str(error)])) from None
            suggest_tags_after_import(report, progress)
            messages.append(str(report))
    delete_upload(user_id, upload)
    return TaskResult("\n".join(messages), reverse("catalogue"))


def start_corrections_import(*, user: User, corpus: Corpus, file: UploadedFile | None, confirm: bool) -> Job:
    """Start a job that records the corrections in the spreadsheet `file` as judgements by `user`."""
    upload_id = save_upload(user, [file] if file else [])
    call = bind_task(run_corrections_import, user_id=user.pk, corpus_id=corpus.pk, upload=upload_id, confirm=confirm)
    return jobs.start_job(user=user, title=_("Import corrections"), call=call, corpus=corpus)


@register_task("import-corrections")
def run_corrections_import(progress: Progress, user_id: int, corpus_id: int, upload: str, confirm: bool) -> TaskResult:
    corpus = Corpus.objects.get(pk=corpus_id)
    author = User.objects.get(pk=user_id)
    progress(0, 0, _("Reading the spreadsheet"))
    with open_local_copies(user_id, upload) as [path]:
        summary = import_corrections(path, corpus=corpus, author=author, confirm=confirm)
    delete_upload(user_id, upload)
    return TaskResult(summary, corpus.get_absolute_url())


@register_task("import-wordnet-examples")
def run_wordnet_examples_import(progress: Progress, user_id: int) -> TaskResult:
    report = import_wordnet_examples(User.objects.get(pk=user_id), progress)
    return TaskResult(str(report), report.corpus.get_absolute_url() if report.corpus else "")
