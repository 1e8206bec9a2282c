"""Parallel text with word alignments: `source ||| target ||| 0-0 1-2`, or the same fields in two files.

Links index words from 0. `1?2` and `1p2` are possible links, as opposed to sure ones. A suggestion is written `1?2`.
"""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path

from msgspec.structs import replace

from corpora.core.document import Document, Sentence, Token
from corpora.formats import tokenized_text
from corpora.formats.documents import group_into_documents, iter_sentences
from corpora.formats.input_file import InputFile
from corpora.i18n import gettext as _

FIELD_SEPARATOR = "|||"
_LINK = re.compile(r"([0-9]{1,6})([-p?])([0-9]{1,6})")
_LINK_LINE = re.compile(rf"\s*(?:{_LINK.pattern}(?:\s+|$))*")
# The character references with which Moses escapes its special characters.
_MOSES_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|#124|#91|#93);")
_LINK_FILE_EXTENSIONS = (".gold", ".align", ".alignment", ".links", ".pharaoh")
# A file whose name has one of these words holds the input of Moses.
_SOURCE_FILE_MARKERS = {"source", "src", "input"}
_DETECTION_LINE_COUNT = 200
# The confidence assigned to the links of a token that has a possible link.
_POSSIBLE_LINK_CONFIDENCE = 0.5

# (source word index, target word index, is_sure)
PharaohLink = tuple[int, int, bool]


def _get_detection_lines(input_file: InputFile) -> list[str]:
    return [line for line in input_file.get_head_lines(_DETECTION_LINE_COUNT) if line.strip()]


def score_file(input_file: InputFile) -> float:
    lines = _get_detection_lines(input_file)
    return sum(FIELD_SEPARATOR in line for line in lines) / max(1, len(lines))


def matches_file(input_file: InputFile) -> bool:
    """Return whether most lines have fields, for a caller that expects either these or plain lines."""
    return score_file(input_file) > 0.5


def matches_links_file(input_file: InputFile) -> bool:
    """Return whether the file has links only, without sentences."""
    lines = _get_detection_lines(input_file)
    return bool(lines) and all(map(_LINK_LINE.fullmatch, lines))


def _is_moses_output(input_file: InputFile) -> bool:
    """Return whether the lines are `target ||| links`."""
    rows = [line.split(FIELD_SEPARATOR) for line in _get_detection_lines(input_file)]
    if any(len(fields) > 2 for fields in rows):
        return False
    second_fields = [fields[1].strip() for fields in rows if len(fields) == 2 and fields[1].strip()]
    return sum(bool(_LINK.match(field)) for field in second_fields) >= len(second_fields) / 2


def find_sidecar_files(input_file: InputFile) -> list[Path]:
    """Return [the source file of Moses's output], or [the links file of `source ||| target` lines], or []."""
    own_path = input_file.path
    paths = sorted(path for path in own_path.parent.iterdir() if path != own_path and path.is_file())
    if not _is_moses_output(input_file):
        return [path for path in paths if path.stem == own_path.stem and path.suffix.lower() in _LINK_FILE_EXTENSIONS][
            :1
        ]
    source_paths = [path for path in paths if _SOURCE_FILE_MARKERS & set(re.split(r"[-_. ]", path.name.lower()))]
    same_prefix_paths = [path for path in source_paths if path.name.split(".")[0] == own_path.name.split(".")[0]]
    if len(same_prefix_paths) == 1:
        return same_prefix_paths
    return source_paths if len(source_paths) == 1 else []


def unescape_text(text: str) -> str:
    """Replace Moses's character references in `text`."""
    if "&" not in text:
        return text
    return _MOSES_ESCAPE.sub(lambda match: html.unescape(match[0]), text)


def parse_links(
    input_file: InputFile, line_number: int, text: str, lengths: tuple[int, int], base: int = 0
) -> list[PharaohLink]:
    """Parse the links in `text`, whose indices start at `base`, and return them with indices from 0.

    `lengths` is (source word count, target word count). Raise `UserError` for a malformed or out-of-range link.
    """
    source_length, target_length = lengths
    items = text.split()
    links = []
    for item in items:
        match = _LINK.fullmatch(item)
        if not match:
            message = _("“%(link)s” is not a link. Write links as 0-0 1-2, counting words from 0.")
            raise input_file.build_error(line_number, message, link=item[:40])
        links.append((int(match[1]) - base, int(match[3]) - base, match[2] == "-"))
    for item, (source_index, target_index, _is_sure) in zip(items, links, strict=True):
        if 0 <= source_index < source_length and 0 <= target_index < target_length:
            continue
        message = _("the link %(link)s is out of range for %(source)s source and %(target)s target words")
        if all(0 < link[0] <= source_length and 0 < link[1] <= target_length for link in links):
            remedy = _("The file looks 1-based: number the words from 0.")
        else:
            remedy = _("Links go from source to target, and count the words between spaces.")
        raise input_file.build_error(
            line_number, message, remedy, link=item, source=source_length, target=target_length
        )
    return links


def read_expected_lines(input_file: InputFile, expected_count: int) -> Iterator[str]:
    """Return the first `expected_count` lines. Raise `UserError` if there are fewer, or more that are not blank."""
    line_count = 0
    last_non_blank_number = 0
    for line in input_file.read_lines():
        line_count += 1
        if line.strip():
            last_non_blank_number = line_count
    if not last_non_blank_number <= expected_count <= line_count:
        message = _("there are %(lines)s lines for %(sentences)s sentences. Give one line for each, in their order.")
        raise input_file.build_error(0, message, lines=last_non_blank_number, sentences=expected_count)
    return islice(input_file.read_lines(), expected_count)


def count_lines(input_file: InputFile) -> int:
    """Return the number of lines, not counting trailing blank ones."""
    return max((number for number, line in enumerate(input_file.read_lines(), 1) if line.strip()), default=0)


def _read_fields(input_file: InputFile) -> Iterator[tuple[str, str, str]]:
    """Yield (source, target, links) for each line, completing it from the sidecar file."""
    sidecar_paths = find_sidecar_files(input_file)
    sidecar_file = input_file.open_sidecar(sidecar_paths[0]) if sidecar_paths else None
    if _is_moses_output(input_file):
        if sidecar_file is None:
            message = _("these are translations without their source. Put it beside them, with “source” in its name.")
            raise input_file.build_error(0, message)
        lines = read_expected_lines(input_file, count_lines(sidecar_file))
        for line, source_text in zip(lines, sidecar_file.read_lines(), strict=False):
            target_text, _separator, links_text = line.partition(FIELD_SEPARATOR)
            yield source_text, target_text, links_text
        return
    sidecar_lines = read_expected_lines(sidecar_file, count_lines(input_file)) if sidecar_file else ()
    line_pairs = zip_longest(input_file.read_lines(), sidecar_lines, fillvalue="")
    for line_number, (line, sidecar_links_text) in enumerate(line_pairs, 1):
        fields = line.split(FIELD_SEPARATOR)
        if len(fields) not in (2, 3) and line.strip():
            raise input_file.build_error(line_number, _("this line is not “source ||| target ||| links”. Correct it."))
        source_text, target_text, links_text = [*fields, "", ""][:3]
        yield source_text, target_text, links_text.strip() or sidecar_links_text


def _detect_index_base(input_file: InputFile) -> int:
    """Return 1 if the links file is in the Hansards notation, which has `1p2` links and no index 0. Else return 0."""
    if _is_moses_output(input_file):
        return 0
    for path in find_sidecar_files(input_file):
        links_head = input_file.open_sidecar(path).head
        if "p" in links_head and not re.search(r"(?<![0-9])0", links_head):
            input_file.add_warning(_("read its links as counting words from 1"))
            return 1
    return 0


def read_documents(input_file: InputFile) -> Iterator[Document]:
    return group_into_documents(input_file, _parse_file(input_file))


def _parse_tokens(text: str) -> list[Token]:
    return tokenized_text.parse_tokens(unescape_text(text))


def _parse_file(input_file: InputFile) -> Iterator[Sentence]:
    base = _detect_index_base(input_file)
    for line_number, (source_text, target_text, links_text) in enumerate(_read_fields(input_file), 1):
        sentence = Sentence(_parse_tokens(target_text), source=_parse_tokens(source_text))
        lengths = (len(sentence.source), len(sentence.tokens))
        for source_index, target_index, is_sure in parse_links(input_file, line_number, links_text, lengths, base):
            token = sentence.tokens[target_index]
            links = tuple(sorted({*token.links, source_index + 1}))
            confidence = token.confidence if is_sure else {"links": _POSSIBLE_LINK_CONFIDENCE}
            sentence.tokens[target_index] = replace(token, links=links, confidence=confidence)
        if sentence.tokens:
            yield input_file.validate_sentence(sentence, line_number)
        elif sentence.source:
            input_file.add_warning(_("skipped a sentence that has no translation"), line_number)


def _serialize_words(words: list[str]) -> str:
    """Join `words`, escaping "|" and the "&" of any text that `unescape_text` would replace."""
    return _MOSES_ESCAPE.sub(lambda match: f"&amp;{match[0][1:]}", " ".join(words)).replace("|", "&#124;")


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    for sentence in iter_sentences(documents):
        source_words, source_ids = tokenized_text.split_token_forms(sentence.source)
        target_words, target_ids = tokenized_text.split_token_forms(sentence.tokens)
        target_tokens = [sentence.tokens[token_id - 1] for token_id in target_ids]
        links = [
            f"{source_index}{'?' if token.is_tentative('links') else '-'}{target_index}"
            for source_index, source_id in enumerate(source_ids)
            for target_index, token in enumerate(target_tokens)
            if source_id in token.links
        ]
        fields = [_serialize_words(source_words), _serialize_words(target_words), " ".join(links)]
        yield f" {FIELD_SEPARATOR} ".join(fields) + "\n"
