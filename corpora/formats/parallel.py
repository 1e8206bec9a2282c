"""Parallel text: TMX, two columns, two line-aligned files, or a file of translations only."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from corpora.core.document import Document, Sentence
from corpora.core.languages import LANGUAGES, get_primary_subtag, parse_language_code
from corpora.core.tokenizers import tokenize
from corpora.formats import pharaoh, plain_text, tokenized_text, translation_sides, xml_common
from corpora.formats.documents import group_into_documents
from corpora.formats.input_file import InputFile
from corpora.formats.markup import find_markup
from corpora.formats.scores import MIN_CLEAR_SCORE, UNLIKELY
from corpora.formats.tabular import column_inference, delimited
from corpora.formats.tabular.delimited import NumberedRow
from corpora.formats.tabular.sample import SPACE, TableSample, sample_table
from corpora.i18n import gettext as _

# The TMX elements that hold a translation tool's formatting codes instead of text.
_TMX_CODE_ELEMENTS = ("bpt", "ept", "it", "ph", "ut")
_TMX_VARIANT_LANGUAGE = re.compile(r"""<tuv\b[^>]*?lang=["']([^"']+)""")
_TMX_SOURCE_LANGUAGE = re.compile(r"""\bsrclang=["']([^"']+)""")
# The space that replaces an inline element is not kept before punctuation that attaches to the word, nor doubled.
_INLINE_MARK = "\ufffc"
_SPURIOUS_INLINE_MARK = re.compile(r"(?<![^\s(\['’])\ufffc+|\ufffc+(?![^\s.,)\]])")
# A column is text if this share of its cells are sentences.
_MIN_SENTENCE_RATIO = 0.2
# The score of single words under a header of two languages: a word list wins, unless a corpus is asked for.
_WORD_PAIR_SCORE = 0.75


class _Pair(NamedTuple):
    """A sentence and its translation. Either may be empty."""

    line_number: int
    source: str
    translation: str
    # The code of the source's language, or "" if it is unknown.
    source_lang: str


class FileTranslation(NamedTuple):
    """The translation of one sentence, as read from a file."""

    text: str
    # (source word index, index of a word of `text`) pairs, from 0. None if the file has no links.
    links: list[tuple[int, int]] | None


def read_translations(input_file: InputFile, source_lengths: Sequence[int]) -> Iterator[FileTranslation]:
    """Yield one translation per source sentence, from plain lines or from `text ||| links` lines.

    `source_lengths` has the word count of each source sentence, against which the links are validated.
    """
    has_links = pharaoh.matches_file(input_file)
    lines = pharaoh.read_expected_lines(input_file, len(source_lengths))
    for line_number, (line, source_length) in enumerate(zip(lines, source_lengths, strict=True), 1):
        if not has_links:
            yield FileTranslation(line.strip(), None)
            continue
        fields = line.split(pharaoh.FIELD_SEPARATOR)
        if len(fields) == 1:
            fields.append("")
        # The source sentence may come first, as in Orpail's exports.
        text, links_text = fields[-2:]
        words = tokenized_text.split_words(text)
        links = pharaoh.parse_links(input_file, line_number, links_text, (source_length, len(words)))
        index_pairs = [(source_index, target_index) for source_index, target_index, _is_sure in links]
        yield FileTranslation(pharaoh.unescape_text(" ".join(words)), index_pairs)


def matches_tmx_file(input_file: InputFile) -> bool:
    return xml_common.get_root_name(input_file) == "tmx"


def _find_text_columns(sample: TableSample) -> list[int]:
    """Return the indices of the columns of sentences."""
    column_count = max(map(len, sample.rows), default=0)
    counts = [
        sum(map(column_inference.is_sentence, column_inference.get_column_values(sample.rows, index)))
        for index in range(column_count)
    ]
    return [index for index, count in enumerate(counts) if count > _MIN_SENTENCE_RATIO * len(sample.rows)]


def score_two_column_file(input_file: InputFile) -> float:
    sample = sample_table(input_file)
    if "source" in sample.roles and "text" in sample.roles:
        return sample.fit
    if sample.separator in ("", SPACE) or sample.has_tags or "text" in sample.roles or input_file.columns:
        return 0
    has_sentences = len(_find_text_columns(sample)) > 1
    if sample.layout.languages:
        return sample.fit * (1 if has_sentences else _WORD_PAIR_SCORE)
    if sample.has_punctuation or sample.layout.header:
        return 0
    return sample.fit * find_markup(input_file).table_factor * (1 if has_sentences else UNLIKELY)


def matches_two_column_file(input_file: InputFile) -> bool:
    """Return whether the file can be read as two columns of sentences or of words."""
    sample = sample_table(input_file)
    return sample.fit >= MIN_CLEAR_SCORE and bool(score_two_column_file(input_file))


def score_aligned_file(input_file: InputFile) -> float:
    """Score the file as the translation of `input_file.source_path`, which must have as many lines."""
    if input_file.source_path is None or (text_score := plain_text.score_prose(input_file)) < MIN_CLEAR_SCORE:
        return 0
    has_same_length = pharaoh.count_lines(input_file) == pharaoh.count_lines(
        input_file.open_sidecar(input_file.source_path)
    )
    return text_score if has_same_length else UNLIKELY


def find_sidecar_files(input_file: InputFile, source_lang: str = "") -> list[Path]:
    """Return [the file that `input_file` translates], or [].

    That is `input_file.source_path`, else the file beside it whose name differs only in its language, which must be
    `source_lang` if that is given.
    """
    if input_file.source_path:
        return [input_file.source_path]
    stem, code = translation_sides.parse_file_name(input_file.path)
    if not code or code == source_lang:
        return []
    paths = [input_file.path]
    for path in sorted(input_file.path.parent.iterdir()):
        other_stem, other_code = translation_sides.parse_file_name(path)
        if other_stem == stem and other_code != code and source_lang in ("", other_code) and path.is_file():
            paths.append(path)
    source_path = translation_sides.pair_files(paths, code).get(input_file.path)
    return [source_path] if source_path else []


def _read_aligned_pairs(target_file: InputFile, source_file: InputFile) -> Iterator[_Pair]:
    _stem, source_lang = translation_sides.parse_file_name(source_file.path)
    translations = pharaoh.read_expected_lines(target_file, pharaoh.count_lines(source_file))
    pairs = zip(source_file.read_lines(), translations, strict=False)
    for line_number, (source_text, translation) in enumerate(pairs, 1):
        yield _Pair(line_number, source_text, translation, source_lang)


def _read_rows(input_file: InputFile, separator: str, first_line: str) -> Iterator[NumberedRow]:
    """Yield the rows. With a tab or `|||`, quotation marks are text unless they are doubled or enclose every cell."""
    if separator in ";,":
        for line_number, cells in delimited.read_rows(input_file, separator):
            yield line_number, delimited.rejoin_prose_cells(cells, separator)
    elif separator == "\t" and first_line.startswith('"') and '"\t"' in first_line:
        yield from delimited.read_rows(input_file, separator)
    else:
        for line_number, line in enumerate(input_file.read_lines(), 1):
            yield line_number, delimited.split_line(line, separator) if '""' in line else line.split(separator)


def _choose_columns(input_file: InputFile, sample: TableSample, source_lang: str) -> tuple[int, int, str]:
    """Return the indices of the source and of its translation, and the source's language or "".

    Set `input_file.lang` if it is empty and a header names the languages.
    """
    if sample.layout.languages and "source" not in sample.roles:
        index_by_code = {code: index for index, code in sample.layout.languages.items()}
        source, target = translation_sides.choose_languages(input_file, list(index_by_code), source_lang)
        input_file.lang = input_file.lang or target
        return index_by_code[source], index_by_code[target], source
    is_declared = "source" in sample.roles and "text" in sample.roles
    indices = [sample.roles.index(role) for role in ("source", "text")] if is_declared else _find_text_columns(sample)
    first, second = indices[:2] if len(indices) > 1 else (0, 1)
    first_lang, second_lang = [
        translation_sides.guess_source_language(column_inference.get_column_values(sample.rows, index))
        for index in (first, second)
    ]
    if is_declared:
        return first, second, first_lang
    # The source comes first, unless the languages show otherwise.
    target_lang = get_primary_subtag(input_file.lang)
    is_second_source = translation_sides.rank_source(second_lang) < translation_sides.rank_source(first_lang)
    if first_lang != second_lang and target_lang in (first_lang, second_lang) and target_lang:
        is_second_source = first_lang == target_lang
    if is_second_source:
        first, second, first_lang = second, first, second_lang
    message = _("read as parallel text, with the source in column %(source)s and its translation in column %(target)s")
    input_file.add_warning(message % {"source": first + 1, "target": second + 1})
    return first, second, first_lang


def _read_column_pairs(input_file: InputFile, source_lang: str) -> Iterator[_Pair]:
    if pharaoh.matches_file(input_file):
        sample = TableSample(pharaoh.FIELD_SEPARATOR)
        source_index, target_index = 0, 1
    else:
        sample = sample_table(input_file)
        source_index, target_index, source_lang = _choose_columns(input_file, sample, source_lang)
        width = max([source_index + 1, target_index + 1, *map(len, sample.rows)])
        input_file.columns = [{source_index: "source", target_index: "text"}.get(index, "") for index in range(width)]
        input_file.header = sample.layout.header
        input_file.preview_rows = sample.rows
    if sample.has_titles:
        input_file.add_warning(_("skipped what is above the table"))
    data_start = sample.layout.data_start
    first_line = next(islice(input_file.head.split("\n", data_start + 1), data_start, None), "")
    last_index = max(source_index, target_index)
    for line_number, cells in _read_rows(input_file, sample.separator.strip(SPACE) or "\t", first_line):
        if line_number <= data_start or not any(cell.strip() for cell in cells):
            continue
        if len(cells) <= last_index:
            message = _("this line does not have two columns. Separate them with a tab.")
            raise input_file.build_error(line_number, message)
        if any(cell.strip() for cell in cells[last_index + 1 :]):
            input_file.add_warning(_("skipped cells to the right of the table"))
        yield _Pair(line_number, cells[source_index], cells[target_index], source_lang)


def _extract_variant_text(variant: xml_common.Element) -> str:
    """Return the text of the TMX `<tuv>` element `variant`. A formatting code or an empty element separates words."""
    texts = []
    for segment in variant.iterchildren("{*}seg"):
        for element in segment.iterdescendants():
            if xml_common.get_local_name(element) in _TMX_CODE_ELEMENTS or not (element.text or len(element)):
                element.text = _INLINE_MARK
        texts.append(xml_common.get_text(segment))
    return _SPURIOUS_INLINE_MARK.sub("", " ".join(texts)).replace(_INLINE_MARK, " ")


def _read_tmx_pairs(input_file: InputFile, source_lang: str) -> Iterator[_Pair]:
    """Yield one pair per `<tu>`. Its translation is in `input_file.lang`, and never in another dialect."""
    for is_start, _name, unit in xml_common.iter_events(input_file, ["tu"]):
        if is_start:
            continue
        variants = unit.iterchildren("{*}tuv")
        variant_by_code = {parse_language_code(xml_common.get_attributes(tuv).get("lang", "")): tuv for tuv in variants}
        line_number = xml_common.get_line_number(unit)
        if len(variant_by_code) > 1 and translation_sides.match_language(input_file.lang, variant_by_code):
            source, target = translation_sides.choose_languages(input_file, list(variant_by_code), source_lang)
            source_text = _extract_variant_text(variant_by_code[source])
            yield _Pair(line_number, source_text, _extract_variant_text(variant_by_code[target]), source)
        else:
            input_file.add_warning(_("skipped a sentence that has no translation"), line_number)
        xml_common.release_element(unit)


def _choose_tmx_language(input_file: InputFile, source_lang: str) -> None:
    """Set `input_file.lang` if it is empty. Raise `AmbiguousInputError` if that is unclear, or the file lacks it."""
    codes = set(map(parse_language_code, _TMX_VARIANT_LANGUAGE.findall(input_file.head))) - {""}
    if translation_sides.match_language(input_file.lang, codes):
        return
    # A region, as in fr-FR, is not a dialect, unless Orpail lists it as a language.
    languages = sorted({code if code in LANGUAGES else re.sub("-[A-Z]{2}$", "", code) for code in codes})
    if len(languages) > 1:
        _source, input_file.lang = translation_sides.choose_languages(input_file, languages, source_lang)


def _read_pairs(input_file: InputFile, source_lang: str, source_file: InputFile | None) -> Iterator[_Pair]:
    """Yield the pairs that have both sides, from whichever layout the file has."""
    if matches_tmx_file(input_file):
        if input_file.format or not input_file.lang:
            _choose_tmx_language(input_file, source_lang)
        pairs = _read_tmx_pairs(input_file, source_lang)
    elif source_file is not None:
        pairs = _read_aligned_pairs(input_file, source_file)
    else:
        pairs = _read_column_pairs(input_file, source_lang)
    for pair in pairs:
        source_text = xml_common.normalize_value(pair.source)
        translation = xml_common.normalize_value(pair.translation)
        if source_text.strip() and translation.strip():
            yield pair._replace(source=source_text, translation=translation)
        elif source_text.strip() or translation.strip():
            input_file.add_warning(_("skipped a sentence that has no translation"), pair.line_number)


def read_sentence_pairs(
    path: Path | InputFile, lang: str = "", source_lang: str = "en", source_file: Path | InputFile | None = None
) -> Iterator[tuple[str, str]]:
    """Yield (sentence in `source_lang`, translation in `lang`) from the file `path`.

    `source_file` is the file that `path` translates line by line. By default, `find_sidecar_files` looks for one.
    """
    input_file = path if isinstance(path, InputFile) else InputFile(path)
    input_file.lang = lang or input_file.lang
    source_lang = get_primary_subtag(source_lang)
    source_file = source_file or next(iter(find_sidecar_files(input_file, source_lang)), None)
    if source_file is not None and not isinstance(source_file, InputFile):
        source_file = input_file.open_sidecar(source_file)
    return ((pair.source, pair.translation) for pair in _read_pairs(input_file, source_lang, source_file))


def read_documents(input_file: InputFile) -> Iterator[Document]:
    """Read the translations of TMX or of two columns as a corpus, with the other side in `Sentence.source`."""
    match = _TMX_SOURCE_LANGUAGE.search(input_file.head)
    pairs = _read_pairs(input_file, parse_language_code(match[1]) if match else "", source_file=None)
    return group_into_documents(input_file, _tokenize_pairs(input_file, pairs))


def read_aligned_documents(input_file: InputFile) -> Iterator[Document]:
    """Like `read_documents`, for a file that translates another line for line."""
    source_paths = find_sidecar_files(input_file)
    if not source_paths:
        message = _(
            "it has no source. Give two files that are named for their languages, such as a.en.txt and a.oc.txt."
        )
        raise input_file.build_error(0, message)
    input_file.lang = input_file.lang or translation_sides.parse_file_name(input_file.path)[1]
    pairs = _read_pairs(input_file, "", input_file.open_sidecar(source_paths[0]))
    return group_into_documents(input_file, _tokenize_pairs(input_file, pairs))


def _tokenize_pairs(input_file: InputFile, pairs: Iterator[_Pair]) -> Iterator[Sentence]:
    for pair in pairs:
        # Short English sentences have no function word by which to know their language.
        source = tokenize(pair.source, pair.source_lang or "en").tokens
        sentence = replace(plain_text.tokenize_line(input_file, pair.translation), source=source)
        yield input_file.validate_sentence(sentence, pair.line_number)
