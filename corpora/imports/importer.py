"""Import files. All rows are written unpublished, and one transaction then publishes them (see `staging`)."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from msgspec.structs import replace

from corpora.archives import unpack_paths
from corpora.core.normalization import make_unique_name
from corpora.core.tagsets import Tag
from corpora.db.locks import lock_sentence_rows
from corpora.exceptions import UserError
from corpora.imports import detection, lexicons
from corpora.imports.detection import UNKNOWN_LANGUAGE, ClassifiedFiles
from corpora.imports.options import ImportOptions, ImportStatus
from corpora.imports.reader import ImportedDocument, read_import_documents
from corpora.imports.sentence_versions import SentenceVersions
from corpora.imports.staging import open_staging_area
from corpora.imports.statistics import ImportStatistics
from corpora.imports.tag_mapping import map_stored_tags
from corpora.imports.updates import DocumentUpdate, StagedDocument, apply_update, plan_updates
from corpora.imports.validation import get_target_corpus, validate_import_options
from corpora.lexicons.queries import is_wordnet_installed
from corpora.lexicons.sense_keys import SenseKeyResolver, resolve_stored_keys
from corpora.localization import format_number
from corpora.models import Corpus, DocumentRow, Lexicon, Role
from corpora.models.lexicon import LexiconKind
from corpora.progress import Progress, ignore_progress
from corpora.services.derived_fields import recompute_derived_fields
from corpora.services.document_grouping import GroupingPlan, SentenceIdPattern, apply_grouping, plan_groups
from corpora.services.sentences import add_sentences, update_absent_layers

# The number of tags outside the tagset that a report lists.
_MAX_LISTED_ITEMS = 30


@dataclass
class ImportReport:
    """The result of an import. `str(report)` is the text shown to the user."""

    corpus: Corpus | None = None
    # Counts only the documents that were added to `corpus`.
    statistics: ImportStatistics = field(default_factory=ImportStatistics)
    lexicons: list[Lexicon] = field(default_factory=list)
    # The reason for each skipped file, by file name.
    skipped: dict[str, str] = field(default_factory=dict)
    # Warnings and other translated messages.
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lexicon_lines = map(lexicons.describe_lexicon, self.lexicons)
        skipped_lines = detection.format_skipped_files(self.skipped)
        return "\n".join([*lexicon_lines, *self._format_counts(), *self.notes, *skipped_lines])

    def _format_counts(self) -> list[str]:
        statistics = self.statistics
        if not (self.corpus and statistics.document_count):
            return []
        document_count = statistics.document_count
        sentence_count = statistics.sentence_count
        counts = [
            ngettext("%s document", "%s documents", document_count) % format_number(document_count),
            ngettext("%s sentence", "%s sentences", sentence_count) % format_number(sentence_count),
            ngettext("%s token", "%s tokens", statistics.token_count) % format_number(statistics.token_count),
        ]
        lines = [f"{self.corpus.name} ({self.corpus.language}): {', '.join(counts)}."]
        if statistics.sense_count:
            details = {
                "resolved": format_number(statistics.resolved_sense_count),
                "senses": format_number(statistics.sense_count),
            }
            lines.append(_("%(resolved)s of %(senses)s senses resolved.") % details)
        return lines


def import_paths(
    paths: Sequence[Path | str],
    options: ImportOptions | None = None,
    *,
    owner: User | None = None,
    check_language: Callable[[str], None] | None = None,
    progress: Progress = ignore_progress,
) -> ImportReport:
    """Import the corpus and lexicons in `paths` (files, directories and zips), completely or not at all.

    `owner` becomes the manager of a new corpus. If it is None, as for a command, no permission is checked.
    `check_language` is called with the corpus's language, which a file may declare, and raises to cancel the import.
    """
    input_paths = [Path(path) for path in paths]
    options = validate_import_options(options or ImportOptions(), input_paths)
    with unpack_paths(input_paths) as unpacked, ExitStack() as staging_areas:
        files = detection.classify_files(unpacked, options)
        report = ImportReport(skipped=unpacked.skipped)
        if files.lexicons:
            if owner and not owner.is_superuser:
                raise UserError(_("Wordnets and lexicons serve every corpus, so only an admin can import them."))
            staging_id = staging_areas.enter_context(open_staging_area("lexicons", progress))
            report.lexicons = lexicons.stage_lexicon_files(files.lexicons, options, staging_id, report.notes, progress)
        writer = None
        if files.texts:
            licence = options.licence or files.manifest.licence
            credit = options.credit or files.manifest.credit
            staging_id = staging_areas.enter_context(open_staging_area(f"corpus {options.corpus}", progress))
            writer = _CorpusWriter(replace(options, licence=licence, credit=credit), staging_id, owner, report)
            writer.stage_files(files, progress)
            if check_language:
                check_language(writer.language or UNKNOWN_LANGUAGE)
        with transaction.atomic():
            lexicons.publish_lexicons(report.lexicons)
            if writer:
                writer.publish_corpus()
    if writer and writer.promoted_digests:
        recompute_derived_fields(writer.corpus, progress)
    _resolve_pending_senses(report, writer, {lexicon.format for lexicon in files.lexicons}, progress)
    if writer and report.statistics.document_count:
        report.notes += writer.build_notes()
    return report


class _CorpusWriter:
    """Stages the texts of one import in a new or existing corpus, then publishes them. It fills in `report`."""

    def __init__(self, options: ImportOptions, staging_id: str, owner: User | None, report: ImportReport) -> None:
        self.options = options
        self.staging_id = staging_id
        self.owner = owner
        self.report = report
        self.corpus = get_target_corpus(options, owner) or Corpus.objects.create(
            name=staging_id,
            language=UNKNOWN_LANGUAGE,
            is_published=False,
            licence=options.licence,
            credit=options.credit,
            sample=options.sample,
        )
        # Empty until the options, the corpus or a file determine it.
        self.language = ""
        self.resolver = SenseKeyResolver(options.sample, report.lexicons)
        has_staged_wordnet = any(lexicon.kind == LexiconKind.WORDNET for lexicon in report.lexicons)
        self.had_wordnet = has_staged_wordnet or is_wordnet_installed(options.sample)
        self.existing_documents = list(self.corpus.documents.filter(is_published=True))
        self.document_names = {document.name for document in self.existing_documents}
        # The status with which each document content in the corpus was imported.
        self.status_by_digest: dict[str, ImportStatus] = {
            digest: status for document in self.existing_documents for digest, status in document.digests.items()
        }
        # Content that is stored as suggestions and is now imported as gold.
        self.promoted_digests: set[str] = set()
        # Stored content that is imported again with its annotations. The tag map applies to it too.
        self.reimported_digests: set[str] = set()
        self.sentence_versions = SentenceVersions()
        self.grouping_plan: GroupingPlan | None = None
        # The digests of all the documents in the files, and those of them that are new.
        self.read_digests: set[str] = set()
        self.staged_documents: list[StagedDocument] = []
        self.updates: list[DocumentUpdate] = []

    def stage_files(self, files: ClassifiedFiles, progress: Progress) -> None:
        """Store the new documents of `files.texts`, unpublished."""
        self.language = detection.get_initial_language(self.options, self.corpus, files.texts)
        for index in range(len(files.texts)):
            self._stage_file(files, index, progress)
        unread_documents = [
            row for row in self.existing_documents if not row.source_id and self.read_digests.isdisjoint(row.digests)
        ]
        self.updates = plan_updates(self.staged_documents, unread_documents, self.options)
        if self.options.pattern and self.report.statistics.document_count:
            staged_rows = self.corpus.sentences.filter(document__staging_id=self.staging_id)
            self.grouping_plan = plan_groups(staged_rows, SentenceIdPattern(self.options.pattern))

    def _stage_file(self, files: ClassifiedFiles, index: int, progress: Progress) -> None:
        file = files.texts[index].file
        input_file = files.texts[index].open(self.language)
        file_splits = files.iterate_splits(file, self.options)
        added_digests: dict[str, ImportStatus] = {}
        # Documents that are already in the corpus, by their stored status.
        duplicate_counts: Counter[ImportStatus] = Counter()
        for imported in read_import_documents(input_file, self.options, self.corpus, self.sentence_versions):
            if len(files.texts) > 1:
                progress(index, len(files.texts), _("Importing"))
            else:
                progress(self.report.statistics.sentence_count, 0, _("Importing"))
            splits = list(islice(file_splits, len(imported.document.sentences)))
            self.read_digests.add(imported.digest)
            stored_status = self.status_by_digest.get(imported.digest)
            if stored_status is None:
                self._stage_document(imported, file.name, splits, is_verbatim=input_file.format == "conllu")
                added_digests[imported.digest] = imported.status
                continue
            if imported.status != "raw":
                self.reimported_digests.add(imported.digest)
            if stored_status == "suggested" and imported.status == "gold":
                self.promoted_digests.add(imported.digest)
            else:
                duplicate_counts[stored_status] += 1
        # Updated after the loop, because a document that occurs twice in one file is stored twice.
        self.status_by_digest |= added_digests
        self.language = self.language or detection.get_declared_language(input_file)
        self.report.notes += input_file.warnings
        if duplicate_counts:
            self.report.skipped[file.name] = self._describe_duplicates(duplicate_counts, bool(added_digests))

    def _stage_document(self, imported: ImportedDocument, file_name: str, splits: list[str], is_verbatim: bool) -> None:
        document = imported.document
        self.resolver.resolve_sentences(document.sentences, is_verbatim)
        self.report.statistics.add_document(document)
        if not self.corpus.is_published:
            self._infer_corpus_settings()
        row = DocumentRow.objects.create(
            corpus=self.corpus,
            name=make_unique_name(document.name, self.document_names),
            metadata=document.metadata,
            file_name=file_name,
            digests={imported.digest: imported.status},
            is_verbatim=is_verbatim,
            staging_id=self.staging_id,
        )
        self.document_names.add(row.name)
        self.staged_documents.append(StagedDocument(row, document.name, imported.is_tokenized))
        add_sentences(
            row,
            document.sentences,
            is_imported_gold=imported.status == "gold",
            splits=splits,
            is_later_import=self.corpus.is_published,
        )

    def _infer_corpus_settings(self) -> None:
        """Set a new corpus's layers from all the documents so far, and its tag column from the first."""
        statistics = self.report.statistics
        layers = statistics.infer_layers()
        if self.corpus.layers != layers:
            self.corpus.layers = layers
            update_absent_layers(self.corpus)
        if statistics.document_count == 1:
            self.corpus.tag_column = self.options.column or statistics.infer_tag_column()

    def _describe_duplicates(self, duplicate_counts: Counter[ImportStatus], has_new_documents: bool) -> str:
        """Return the reason for skipping a file, or some of its documents."""
        if "raw" in duplicate_counts and self.options.status != "raw":
            return _("already in the corpus as raw text; for its annotations, import it into another corpus")
        if not has_new_documents:
            return _("already in the corpus")
        message = _("%(count)s of its documents only, which are already in the corpus")
        return message % {"count": format_number(duplicate_counts.total())}

    def publish_corpus(self) -> None:
        """Publish the staged documents and update the corpus. Call it inside a transaction."""
        is_new = not self.corpus.is_published
        if is_new:
            self.corpus.name = self.options.corpus
            self.corpus.is_published = True
        else:
            # Reloaded, because its settings may have changed during staging.
            self.corpus = Corpus.objects.select_for_update(no_key=True).get(pk=self.corpus.pk)
            if self.options.tag_map or self.promoted_digests or self.grouping_plan or self.updates:
                # These rewrite stored sentences in several statements. See `lock_corpus` for the lock order.
                lock_sentence_rows(self.corpus.sentences.all())
        self._save_corpus()
        if is_new and self.owner:
            self.corpus.memberships.create(user=self.owner, role=Role.MANAGER)
        self.report.notes += [apply_update(update) for update in self.updates]
        self.corpus.documents.filter(staging_id=self.staging_id).update(is_published=True, staging_id="")
        self._map_reimported_tags()
        if self.promoted_digests:
            self._promote_to_gold()
        if self.grouping_plan:
            apply_grouping(self.corpus, self.grouping_plan)
        self.report.corpus = self.corpus

    def _save_corpus(self) -> None:
        corpus = self.corpus
        corpus.language = self.language or UNKNOWN_LANGUAGE
        corpus.licence = corpus.licence or self.options.licence
        corpus.credit = corpus.credit or self.options.credit
        corpus.keeps_contractions |= self.options.keep_contractions
        if corpus.tag_column == "xpos":
            corpus.tagset = self._merge_tagset()
        try:
            with transaction.atomic():
                corpus.save()
        except IntegrityError:
            raise UserError(_("The name “%s” was taken meanwhile. Choose another.") % corpus.name) from None

    def _merge_tagset(self) -> list[Tag]:
        """Return the corpus's tagset with the tag map applied, followed by the tags that are new."""
        tag_map = self.options.tag_map
        tags = {tag.name: replace(tag, upos=tag_map.get(tag.name, tag.upos)) for tag in self.corpus.tagset}
        for tag in self.report.statistics.build_tagset(tag_map):
            tags.setdefault(tag.name, tag)
        return list(tags.values())

    def _map_reimported_tags(self) -> None:
        documents = [row for row in self.existing_documents if not self.reimported_digests.isdisjoint(row.digests)]
        if changed_count := map_stored_tags(self.corpus, documents, self.options.tag_map):
            message = _("Sentences already in the corpus to which the tag map was applied: %s.")
            self.report.notes.append(message % format_number(changed_count))

    def _promote_to_gold(self) -> None:
        """Mark as imported gold the stored documents whose content is entirely in `promoted_digests`."""
        documents = [
            row for row in self.existing_documents if row.digests and self.promoted_digests.issuperset(row.digests)
        ]
        for document in documents:
            self.corpus.documents.filter(pk=document.pk).update(digests=dict.fromkeys(document.digests, "gold"))
            # These derived fields are wrong only for sentences with judgements or with values marked as suggestions.
            # `import_paths` recomputes them after the transaction.
            document.sentences.update(
                is_imported_gold=True,
                is_gold=True,
                gold_token_count=F("token_count"),
                priority=0,
                cache_token=F("cache_token") - 1,
            )
        message = _("Documents that were suggestions and are now gold: %s.")
        self.report.notes.append(message % format_number(len(documents)))

    def build_notes(self) -> list[str]:
        """Return the messages about the published documents: what is unresolved, unknown or untagged."""
        corpus = self.corpus
        statistics = self.report.statistics
        notes = []
        if statistics.resolved_sense_count < statistics.sense_count and not is_wordnet_installed(corpus.sample):
            notes.append(_("Sense keys will be resolved once WordNet 3.0 is imported: `orpail fetch wordnet`."))
        if corpus.language == UNKNOWN_LANGUAGE:
            notes.append(_("The language is unknown. Import again with --lang, or set it in the corpus's settings."))
        if corpus.tag_column == "upos" and (tag_counts := statistics.count_non_upos_tags()):
            tags = [f"{tag} ({format_number(count)})" for tag, count in tag_counts.most_common(_MAX_LISTED_ITEMS)]
            notes.append(_("Tags outside the tagset were kept as they are: %(tags)s.") % {"tags": ", ".join(tags)})
        if self.options.status == "gold" and 0 < statistics.tagged_token_count < statistics.token_count:
            untagged_count = statistics.token_count - statistics.tagged_token_count
            notes.append(_("Words that have no tag: %s.") % format_number(untagged_count))
        if self.grouping_plan:
            notes.append(self.grouping_plan.format_summary())
        return notes


def _resolve_pending_senses(
    report: ImportReport, writer: _CorpusWriter | None, lexicon_kinds: set[str], progress: Progress
) -> None:
    """Resolve every corpus's unresolved sense keys if a WordNet or a BabelNet table has become available."""
    # Another import may have published WordNet while `writer` was staging its sentences.
    is_concurrent_wordnet = writer is not None and not writer.had_wordnet and is_wordnet_installed()
    has_new_wordnet = LexiconKind.WORDNET in lexicon_kinds or is_concurrent_wordnet
    if not (has_new_wordnet or LexiconKind.BABELNET in lexicon_kinds):
        return
    for corpus in Corpus.objects.filter(is_published=True):
        if resolved_count := resolve_stored_keys(corpus, babelnet_only=not has_new_wordnet, progress=progress):
            message = _("%(name)s: %(count)s more senses resolved.")
            report.notes.append(message % {"name": corpus.name, "count": format_number(resolved_count)})
