"""Classify an import's files as texts or lexicons, and infer their format, language and split."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _

from corpora import formats
from corpora.archives import ImportFile, UnpackedFiles
from corpora.core import languages
from corpora.exceptions import UserError
from corpora.formats import InputFile, translation_sides
from corpora.formats.detection import score_formats
from corpora.formats.markup import find_markup
from corpora.formats.readings import AmbiguousInputError
from corpora.formats.release_layout import MANIFEST_NAME, ReleaseManifest
from corpora.formats.scores import MIN_CLEAR_SCORE
from corpora.formats.wordnet import DATA_FILES, SENSE_INDEX
from corpora.imports.options import ImportOptions
from corpora.imports.releases import ImportedRelease, find_releases
from corpora.imports.tokenization import load_import_tokenizer
from corpora.localization import format_number
from corpora.models import Corpus
from corpora.models.lexicon import LexiconKind

UNKNOWN_LANGUAGE = "und"
# Universal Dependencies (UD) names its files LANGUAGE_TREEBANK-ud-SPLIT.conllu.
_UD_LANGUAGE = re.compile(r"([a-z]{2,3}(?:-[A-Za-z0-9]+)*)_\w+-ud-")
_UD_SPLIT = re.compile(r"-ud-(train|dev|test)\b")
_WORDNET_FILE = re.compile(r"(data|index)\.\w+|\w+\.(exc|vrb|idx)|cntlist(\.rev)?|lexnames|verb\.Framestext|Makefile.*")
_MAX_DEFAULT_NAME_LENGTH = 90
_MAX_LISTED_SKIPPED_FILES = 30


class DetectedFile(NamedTuple):
    """A file with its format: a key of `FORMATS`, a `LexiconKind`, or "" if it was not recognized."""

    file: ImportFile
    format: str
    options: ImportOptions = ImportOptions()
    # The file of this import that `file` may translate line for line.
    source_path: Path | None = None

    def open(self, language: str) -> InputFile:
        """Return the file, ready to be read as `language` with the import's options."""
        return InputFile(
            self.file.path,
            self.file.name,
            lang=language,
            columns=self.options.columns,
            format=self.format,
            encoding=self.options.encoding,
            source_path=self.source_path,
            load_tokenizer=partial(load_import_tokenizer, self.options),
        )


@dataclass
class ClassifiedFiles:
    """The files to import."""

    # For a WordNet, the path is its directory.
    lexicons: list[DetectedFile] = field(default_factory=list)
    texts: list[DetectedFile] = field(default_factory=list)
    # The gold releases that some of `texts` come from.
    releases: list[ImportedRelease] = field(default_factory=list)

    @property
    def manifest(self) -> ReleaseManifest:
        """The first release's manifest, or an empty one."""
        return self.releases[0].manifest if self.releases else ReleaseManifest()

    def iterate_splits(self, file: ImportFile, options: ImportOptions) -> Iterator[str]:
        """Yield the split of each sentence of `file`, indefinitely; "" where nothing determines it."""
        if options.split:
            yield from repeat(options.split)
        yield from next((release.splits for release in self.releases if release.full_file == file), [])
        match = _UD_SPLIT.search(file.path.name)
        yield from repeat(match[1] if match else "")


def classify_files(unpacked: UnpackedFiles, options: ImportOptions) -> ClassifiedFiles:
    """Sort `unpacked.files` into lexicons and texts, and add the other files to `unpacked.skipped`.

    If the user has named the corpus, no file is taken for a word list. Raise AmbiguousInputError for a file whose
    format is not clear, and UserError if nothing is left to import.
    """
    files = [file for file in unpacked.files if re.search(options.only, file.name)]
    wordnets, files = _find_wordnets(files, unpacked.skipped)
    classified = ClassifiedFiles(lexicons=wordnets, releases=find_releases(files))
    files = _exclude_redundant_files(files, classified.releases, unpacked.skipped)
    language = options.language or _get_corpus_language(options)
    detected_files = _detect_formats(files, options, language, unpacked.skipped)
    has_annotated_file = any(detected.format not in ("", "text") for detected in detected_files)
    for detected in detected_files:
        file = detected.file
        format = formats.FORMATS.get(detected.format)
        if format and format.is_lexicon:
            classified.lexicons.append(detected)
        elif file.is_explicit:
            classified.texts.append(detected)
        elif detected.format == "text" and has_annotated_file and _is_in_documentation(file):
            unpacked.skipped[file.name] = _("documentation")
        elif format and format.is_readable and file.path.stat().st_size:
            classified.texts.append(detected)
        else:
            unpacked.skipped[file.name] = _("not a corpus or a lexicon")
    if not (classified.lexicons or classified.texts):
        message = _("There is no corpus or lexicon among these files. Check that they are the right ones.")
        raise UserError("\n".join([message, *format_skipped_files(unpacked.skipped)]))
    classified.texts = _filter_by_language(classified.texts, language, unpacked.skipped)
    return classified


def format_skipped_files(skipped: dict[str, str]) -> list[str]:
    """Return the lines of a report for the first files of `skipped`, which has the reason for each by its name."""
    lines = [
        _("Skipped %(file)s: %(why)s.") % {"file": name, "why": reason}
        for name, reason in islice(skipped.items(), _MAX_LISTED_SKIPPED_FILES)
    ]
    if unlisted_count := len(skipped) - len(lines):
        lines.append(_("Skipped %(count)s more files.") % {"count": format_number(unlisted_count)})
    return lines


def _is_in_documentation(file: ImportFile) -> bool:
    return file.path.parent.name in ("doc", "docs")


def _get_corpus_language(options: ImportOptions) -> str:
    """Return the language of the existing corpus that `options` name, or ""."""
    if not options.corpus:
        return ""
    corpora = Corpus.objects.filter(name=options.corpus, deleted_at=None).exclude(language=UNKNOWN_LANGUAGE)
    return corpora.values_list("language", flat=True).first() or ""


def _find_wordnets(files: list[ImportFile], skipped: dict[str, str]) -> tuple[list[DetectedFile], list[ImportFile]]:
    """Return the WordNet directories among `files`, and the files outside them. Add WordNet's manuals to `skipped`."""
    database_files = [file for file in files if file.path.name in (*DATA_FILES, SENSE_INDEX)]
    directory_names = {file.path.parent: file.name.rpartition("/")[0] or file.name for file in database_files}
    # Princeton's distribution has programs and manuals beside its "dict" directory.
    distribution_roots = {
        path.parent for path in directory_names if path.name == "dict" and path.parent.name.startswith("WordNet")
    }
    other_files = []
    for file in files:
        if file.path.parent in directory_names and _WORDNET_FILE.fullmatch(file.path.name):
            continue
        if not file.is_explicit and any(root in file.path.parents for root in distribution_roots):
            skipped[file.name] = _("documentation")
        else:
            other_files.append(file)
    wordnets = [DetectedFile(ImportFile(path, name), LexiconKind.WORDNET) for path, name in directory_names.items()]
    return wordnets, other_files


def _exclude_redundant_files(
    files: list[ImportFile], releases: list[ImportedRelease], skipped: dict[str, str]
) -> list[ImportFile]:
    """Return `files` without the redundant files of `releases`, and update `skipped` for those releases."""
    for release in releases:
        # The manifest has been read, so it is not reported as skipped.
        directory_name = release.full_file.name.rpartition("/")[0]
        skipped.pop(f"{directory_name}/{MANIFEST_NAME}", None)
        if release.full_file.path in release.redundant_paths:
            reason = _("it differs from the train, dev and test files, which are imported instead")
            skipped[release.full_file.name] = reason
    redundant_paths = {path for release in releases for path in release.redundant_paths}
    return [file for file in files if file.path not in redundant_paths]


def _detect_formats(
    files: list[ImportFile], options: ImportOptions, language: str, skipped: dict[str, str]
) -> list[DetectedFile]:
    """Return `files` with their formats, without those that another's reader opens or that are added to `skipped`."""
    source_paths = translation_sides.pair_files([file.path for file in files], language)
    allows_word_list = options.is_name_inferred or not options.corpus
    detected_files = []
    sidecar_paths: set[Path] = set()
    errors: dict[ImportFile, UserError] = {}
    for file in files:
        detected = DetectedFile(file, options.format, options, source_paths.get(file.path))
        input_file = detected.open(language)
        try:
            input_file.format = options.format or formats.choose_format(input_file, allows_word_list=allows_word_list)
        except UserError as error:
            errors[file] = error
            continue
        if input_file.format:
            sidecar_paths.update(formats.find_sidecar_files(input_file))
        detected_files.append(detected._replace(format=input_file.format))
    for file, file_error in errors.items():
        if file.path in sidecar_paths:
            continue
        reason = "" if file.is_explicit else _find_reason_to_skip(DetectedFile(file, "", options), file_error)
        if not reason:
            raise file_error
        skipped[file.name] = reason
    return [detected for detected in detected_files if detected.file.path not in sidecar_paths]


def _find_reason_to_skip(detected: DetectedFile, error: UserError) -> str:
    """Return why a file of a directory or a zip, which raised `error`, is not a corpus; or "" if it may be one."""
    if not isinstance(error, AmbiguousInputError) or error.readings[0].option != "format":
        return ""
    input_file = detected.open("")
    if _is_in_documentation(detected.file):
        return _("documentation")
    clear_names = [name for name, score in score_formats(input_file).items() if score >= MIN_CLEAR_SCORE]
    if clear_names and all(formats.FORMATS[name].is_word_list for name in clear_names):
        return _("a word list, which is imported without naming a corpus")
    markup = find_markup(input_file)
    return markup.cause if markup.score == 1 and not clear_names else ""


def get_readable_formats() -> dict[str, str]:
    """Return the label of each valid value of `ImportOptions.format`."""
    return {name: format.label for name, format in formats.FORMATS.items() if format.is_importable}


def infer_language_from_name(file: ImportFile) -> str:
    """Return the language code in a path such as oc_ttb-ud-dev.conllu, tales.oc.txt or oc/tales.txt, or ""."""
    if match := _UD_LANGUAGE.match(file.path.name):
        return languages.parse_language_code(match[1])
    candidates = []
    for index, suffix in enumerate(reversed(file.path.name.split(".")[1:])):
        # Of a language pair such as en-fr or gsw-de, the corpus's language is the one that is less often a source.
        first_code, _separator, second_code = suffix.partition("-")
        is_pair = second_code in languages.LANGUAGES
        code = max(first_code, second_code, key=translation_sides.rank_source) if is_pair else first_code
        # The last suffix is usually a file type, so it is not converted from a three-letter ISO 639 code.
        if index > 0 and len(code) == 3:
            code = languages.parse_language_code(code)
        candidates.append(code)
    candidates.append(file.path.parent.name)
    return next((code for code in candidates if code in languages.LANGUAGES), "")


def get_initial_language(options: ImportOptions, corpus: Corpus | None, texts: list[DetectedFile]) -> str:
    """Return the language that is known before reading: from `options`, `corpus` or the names of `texts`; else ""."""
    if options.language:
        return options.language
    if corpus and corpus.language not in ("", UNKNOWN_LANGUAGE):
        return corpus.language
    return next((code for text in texts if (code := infer_language_from_name(text.file))), "")


def get_declared_language(input_file: InputFile) -> str:
    """Return the language that the reader of `input_file` has found in it, or "" if there is no valid code."""
    return languages.parse_language_code(input_file.lang)


def _filter_by_language(texts: list[DetectedFile], language: str, skipped: dict[str, str]) -> list[DetectedFile]:
    """If the names of `texts` indicate several languages, move those that are not in `language` to `skipped`.

    Raise UserError if `language` is then empty.
    """
    file_languages = {
        text.file: languages.get_primary_subtag(code) for text in texts if (code := infer_language_from_name(text.file))
    }
    distinct_languages = set(file_languages.values())
    if len(distinct_languages) < 2:
        return texts
    if not language:
        message = _("These files are in several languages (%(codes)s). Say which one to import, with --lang.")
        raise UserError(message % {"codes": ", ".join(sorted(distinct_languages))})
    target_language = languages.get_primary_subtag(language)
    if target_language not in distinct_languages:
        return texts
    excluded_files = {file for file, code in file_languages.items() if code != target_language and not file.is_explicit}
    for name in sorted(file.name for file in excluded_files):
        skipped[name] = _("in another language")
    return [text for text in texts if text.file not in excluded_files]


def get_default_corpus_name(paths: Sequence[Path]) -> str:
    """Return a corpus name from the first of `paths`. All the split files of a UD treebank give the same name."""
    path = paths[0]
    name = path.resolve().name if path.is_dir() else _UD_SPLIT.split(path.stem)[0]
    return name.strip()[:_MAX_DEFAULT_NAME_LENGTH] or "corpus"
