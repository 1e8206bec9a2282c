"""Preview an import: read its files and report what it would store, without writing anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from django.contrib.auth.models import User
from msgspec.structs import replace

from corpora.archives import UnpackedFiles, unpack_paths
from corpora.core.document import Document, Sentence
from corpora.exceptions import UserError
from corpora.formats import FORMATS, InputFile
from corpora.formats.readings import AmbiguousInputError
from corpora.formats.release_layout import ReleaseManifest
from corpora.formats.wordnet import WORDNET_SYNSET_COUNT, LexiconEntry
from corpora.imports import detection, lexicons
from corpora.imports.detection import DetectedFile
from corpora.imports.options import ImportOptions
from corpora.imports.reader import read_import_documents
from corpora.imports.reading_samples import ReadingSample, sample_line_end_readings, sample_readings
from corpora.imports.sentence_versions import SentenceVersions
from corpora.imports.statistics import ImportStatistics
from corpora.imports.tag_mapping import apply_tag_map, get_default_tag_map
from corpora.imports.validation import get_target_corpus, validate_import_options
from corpora.models import Corpus
from corpora.models.lexicon import LexiconKind
from corpora.services.document_grouping import SentenceIdPattern

# A preview runs within a request, so by default it stops after about one second of reading.
QUICK_TOKEN_LIMIT = 150_000
# The limit when the user asks for more. It covers all of SemCor.
THOROUGH_TOKEN_LIMIT = 1_000_000
_PREVIEW_SENTENCE_COUNT = 3
_PREVIEW_ENTRY_COUNT = 5


@dataclass
class FileSummary:
    """One row of the preview's table of files."""

    name: str
    format_label: str
    encoding: str = ""
    sentence_count: int = 0
    # For a lexicon, the number of entries or synsets.
    token_count: int = 0


class TagMapping(TypedDict):
    """A tag of the files that the user can map to a UPOS."""

    name: str
    count: int
    # The UPOS that the tag gets without a mapping, and the one that it gets with the current options. May be empty.
    default_upos: str
    upos: str


@dataclass
class ImportPreview:
    """The result of `build_preview`."""

    options: ImportOptions
    # The existing corpus that the import would add to.
    corpus: Corpus | None = None
    language: str = ""
    # Whether a file declared `language` after another had been read without it.
    is_language_late: bool = False
    files: list[FileSummary] = field(default_factory=list)
    # The reason for each skipped file, by file name.
    skipped: dict[str, str] = field(default_factory=dict)
    # Tags are counted as the files have them, before `options.tag_map` is applied.
    statistics: ImportStatistics = field(default_factory=ImportStatistics)
    # The first sentences, after `options.tag_map` is applied.
    sentences: list[Sentence] = field(default_factory=list)
    # The first entries of the first word list.
    entries: list[LexiconEntry] = field(default_factory=list)
    # The first file that is a table, for its header, first rows and column roles.
    table: InputFile | None = None
    # The metadata of each document that `options.pattern` finds in the sentence ids, by document name.
    groups: dict[str, dict[str, str]] = field(default_factory=dict)
    # The licence and credit of a release among the files.
    manifest: ReleaseManifest = field(default_factory=ReleaseManifest)
    warnings: list[str] = field(default_factory=list)
    # Why the import would fail. The other fields keep what was read until then, since other options may fix it.
    error: str = ""
    # If `error` is a question, the possible answers. For plain text, the ways to read its line ends.
    readings: list[ReadingSample] = field(default_factory=list)
    # Whether reading stopped at the token limit, so that the counts are incomplete.
    is_partial: bool = False

    @property
    def first_sentence_id(self) -> str:
        return self.sentences[0].get_comment("sent_id") if self.sentences else ""

    @property
    def tag_column(self) -> str:
        """The tag column that the corpus would review."""
        if self.corpus:
            return self.corpus.tag_column
        return self.options.column or self.statistics.infer_tag_column()

    def list_tag_mappings(self) -> list[TagMapping]:
        """Return, by descending count, every XPOS if XPOS is reviewed, and otherwise the tags that are not UPOS."""
        if self.tag_column == "xpos":
            tag_counts = self.statistics.count_xpos_tags()
            default_tag_map = {tag.name: tag.upos for tag in self.statistics.build_tagset({})}
            default_tag_map |= get_default_tag_map(self.corpus)
        else:
            tag_counts = self.statistics.count_non_upos_tags()
            default_tag_map = {}
        mappings = []
        for tag, count in tag_counts.most_common():
            default_upos = default_tag_map.get(tag, "")
            upos = self.options.tag_map.get(tag) or default_upos
            mappings.append(TagMapping(name=tag, count=count, default_upos=default_upos, upos=upos))
        return mappings


def build_preview(
    paths: Sequence[Path], options: ImportOptions, owner: User | None = None, token_limit: int = QUICK_TOKEN_LIMIT
) -> ImportPreview:
    """Read `paths` as `import_paths` would, stopping after the document that exceeds `token_limit`.

    A UserError is not raised, but stored in the result's `error`.
    """
    preview = _build_preview_once(paths, options, owner, token_limit)
    if preview.is_language_late and not preview.error:
        # The page proposes that language, so the import will read every file in it.
        return _build_preview_once(paths, replace(options, language=preview.language), owner, token_limit)
    return preview


def _build_preview_once(
    paths: Sequence[Path], options: ImportOptions, owner: User | None, token_limit: int
) -> ImportPreview:
    preview = ImportPreview(options)
    try:
        preview.options = validate_import_options(options, paths)
        with unpack_paths(paths) as unpacked:
            preview.skipped = unpacked.skipped
            _read_files(preview, unpacked, owner, token_limit)
    except UserError as error:
        preview.error = str(error)
    return preview


def _read_files(preview: ImportPreview, unpacked: UnpackedFiles, owner: User | None, token_limit: int) -> None:
    try:
        files = detection.classify_files(unpacked, preview.options)
        preview.manifest = files.manifest
        for detected in files.lexicons:
            _read_lexicon(preview, detected)
        _read_texts(preview, files.texts, owner, token_limit)
    except AmbiguousInputError as error:
        preview.error = error.question
        preview.readings = [ReadingSample(reading) for reading in error.readings]
        if file := next((file for file in unpacked.files if file.name == error.file_name), None):
            detected = DetectedFile(file, "", preview.options)
            corpus = get_target_corpus(preview.options, owner)
            preview.language = detection.get_initial_language(preview.options, corpus, [detected])
            preview.readings = sample_readings(detected, preview.language, error.readings)


def _read_lexicon(preview: ImportPreview, detected: DetectedFile) -> None:
    summary = FileSummary(detected.file.name, str(LexiconKind.WORDNET.label), token_count=WORDNET_SYNSET_COUNT)
    if detected.format != LexiconKind.WORDNET:
        input_file, _header, entries = lexicons.read_lexicon_file(detected)
        summary.format_label = FORMATS[detected.format].label
        summary.encoding = input_file.encoding_label
        summary.token_count = len(entries)
        preview.entries = preview.entries or entries[:_PREVIEW_ENTRY_COUNT]
        preview.warnings += input_file.warnings
    preview.files.append(summary)


def _read_texts(preview: ImportPreview, texts: list[DetectedFile], owner: User | None, token_limit: int) -> None:
    options = preview.options
    if texts:
        preview.corpus = get_target_corpus(options, owner)
    preview.language = detection.get_initial_language(options, preview.corpus, texts)
    pattern = SentenceIdPattern(options.pattern) if options.pattern else None
    if texts and all(text.format and FORMATS[text.format].is_raw_text for text in texts):
        preview.readings = sample_line_end_readings(texts[0], preview.language)
    versions = SentenceVersions()
    for text in texts:
        for document in _read_documents(preview, text.open(preview.language), versions):
            for sentence in document.sentences[: _PREVIEW_SENTENCE_COUNT - len(preview.sentences)]:
                preview.sentences.append(apply_tag_map(sentence, options.tag_map, {}))
            if pattern:
                _add_groups(preview, document, pattern)
            if preview.statistics.token_count > token_limit:
                preview.is_partial = True
                return


def _add_groups(preview: ImportPreview, document: Document, pattern: SentenceIdPattern) -> None:
    for sentence in document.sentences:
        if metadata := pattern.read(sentence.get_comment("sent_id")):
            document_name = metadata.pop("document")
            preview.groups[document_name] = metadata


def _read_documents(preview: ImportPreview, input_file: InputFile, versions: SentenceVersions) -> Iterator[Document]:
    """Yield the documents of `input_file` with unmapped tags, and add their counts and warnings to `preview`."""
    format_label = detection.get_readable_formats().get(input_file.format, "?")
    summary = FileSummary(input_file.name, format_label, input_file.encoding_label)
    preview.files.append(summary)
    unmapped_options = replace(preview.options, tag_map={})
    try:
        for imported in read_import_documents(input_file, unmapped_options, preview.corpus, versions):
            document = imported.document
            preview.statistics.add_document(document)
            summary.sentence_count += len(document.sentences)
            summary.token_count += sum(len(sentence.tokens) for sentence in document.sentences)
            yield document
    finally:
        # Also after an error or an early stop: the user needs the table to correct its column roles.
        if preview.table is None and input_file.preview_rows:
            preview.table = input_file
        if not preview.language:
            preview.language = detection.get_declared_language(input_file)
            preview.is_language_late = bool(preview.language) and preview.statistics.token_count > summary.token_count
        preview.warnings += input_file.warnings
