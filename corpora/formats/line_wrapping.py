"""Rejoin the lines of text that was wrapped to a width. Each paragraph is judged on its own."""

import re
from collections.abc import Iterable, Iterator
from itertools import batched, chain, groupby, pairwise
from statistics import median_high
from typing import NamedTuple

from corpora.core.tokenizers import tokenize
from corpora.formats.input_file import InputFile
from corpora.i18n import gettext as _

_SENTENCE_END = re.compile(r"[.!?…।॥。！？؟][\W_]*$")
_TERMINATOR = re.compile("[.!?…।॥。！？؟]")
# A hyphen, a soft hyphen or the "¬" of OCR, after a letter.
_HYPHENS = "-‐\u00ad¬"
_HYPHENATED_WORD = re.compile(rf"(?<![^\W\d_])([^\W\d_]{{1,60}})([{_HYPHENS}])$")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
# A line is full if the next word would bring it to this share of the width. Proportional fonts make it less than 1.
_MIN_FULL_LINE_RATIO = 0.85
# A line that exceeds the width by this factor was not wrapped to it.
_MAX_FULL_LINE_RATIO = 1.25
# A wrapped paragraph may have this share of such lines, or one: a heading, or an address that cannot be broken.
_MAX_OVERLONG_LINE_RATIO = 0.1
# In wrapped text, this share of the line breaks are within a sentence, and this share of those follow a full line.
_MIN_OPEN_BREAK_RATIO = 1 / 4
_MIN_FULL_BREAK_RATIO = 0.6
# Lines that all start with a capital are verse or a list if they are narrower, or if more end within a sentence.
_MIN_WIDTH_BEFORE_CAPITAL = 20
_MAX_WRAPS_BEFORE_CAPITALS = 2
# Text without blank lines is judged this many lines at a time.
_WINDOW_LINE_COUNT = 500


class Line(NamedTuple):
    """A line, or a part of a very long one."""

    number: int
    text: str
    # Whether the next `Line` is the rest of this one.
    is_cut: bool = False


def read_line_parts(input_file: InputFile) -> Iterator[Line]:
    """Yield the lines of `input_file`, and a very long one in parts."""
    line_number = 1
    for fragment in input_file.read_fragments():
        *texts, rest = fragment.split("\n")
        for text in texts:
            yield Line(line_number, text)
            line_number += 1
        if rest:
            yield Line(line_number, rest, is_cut=True)


def _is_full(text: str, next_text: str, width: int) -> bool:
    next_word = next_text.split(maxsplit=1)[0]
    return _MIN_FULL_LINE_RATIO * width <= len(text) + 1 + len(next_word) and len(text) <= _MAX_FULL_LINE_RATIO * width


def _find_width(texts: list[str]) -> int:
    """Return the width to which the consecutive non-blank `texts` were wrapped, or 0 if they were not."""
    open_breaks = [(text, next_text) for text, next_text in pairwise(texts) if not _SENTENCE_END.search(text[-12:])]
    if not open_breaks or not any(map(_TERMINATOR.search, texts)):
        return 0
    width = median_high([len(text) for text, _next_text in open_breaks])
    full_breaks = [(text, next_text) for text, next_text in open_breaks if _is_full(text, next_text, width)]
    capital_count = sum(next_text[0].isupper() for _text, next_text in full_breaks)
    if capital_count == len(full_breaks) and not any(text[0].islower() for text in texts):
        return _find_width_before_capitals(texts, open_breaks)
    has_words = sum(" " in text for text, _next_text in full_breaks) > len(full_breaks) / 2
    if not has_words or len(full_breaks) < _MIN_FULL_BREAK_RATIO * len(open_breaks):
        return 0
    overlong_count = sum(len(text) > _MAX_FULL_LINE_RATIO * width for text in texts)
    if len(full_breaks) >= _MIN_OPEN_BREAK_RATIO * (len(texts) - 1):
        return width if overlong_count <= max(1, _MAX_OVERLONG_LINE_RATIO * len(texts)) else 0
    # Few lines are wrapped, as in a dialogue. Then none may be longer, and most must continue in lower case.
    return width if not overlong_count and capital_count < len(full_breaks) / 2 else 0


def _find_width_before_capitals(texts: list[str], open_breaks: list[tuple[str, str]]) -> int:
    """Like `_find_width`, if no line continues in lower case. Verse is like that, so the evidence must be exact."""
    width = max(map(len, texts))
    are_wraps = all(
        text[-1].isalnum() and len(text) + 1 + len(next_text.split()[0]) > width for text, next_text in open_breaks
    )
    is_plausible = width >= _MIN_WIDTH_BEFORE_CAPITAL and len(open_breaks) <= _MAX_WRAPS_BEFORE_CAPITALS
    return width if are_wraps and is_plausible else 0


def _is_wrap(text: str, next_text: str, width: int) -> bool:
    """Return whether the break between two lines of a paragraph that was wrapped to `width` is only a wrap."""
    is_mid_sentence = next_text[0].islower() and not _SENTENCE_END.search(text[-12:])
    return is_mid_sentence or _is_full(text, next_text, width)


def remove_break_hyphen(input_file: InputFile, text: str, next_text: str, line_number: int) -> str | None:
    """Return the line `text` as it attaches to `next_text` if it ends in a hyphenated word, and otherwise None.

    The hyphen is removed, and that is reported, unless it belongs to a name, a clitic or a compound of the file.
    """
    match = _HYPHENATED_WORD.search(text[-100:]) if text.endswith(tuple(_HYPHENS)) else None
    next_word = _FIRST_WORD.match(next_text)
    if not (match and next_word):
        return None
    compound = f"{match[1]}-{next_word[0]}"
    has_clitic = len(tokenize(compound, input_file.lang).tokens) > 1
    if match[2] == "-" and (has_clitic or not next_word[0].islower() or compound in input_file.head):
        return text
    input_file.add_warning(_("removed a hyphen at the end of a line, to rejoin a word"), line_number)
    return text[:-1]


def _pair_with_widths(lines: Iterable[Line], *, joins_all: bool) -> Iterator[tuple[Line, int]]:
    """Yield each of `lines` with the width to which its paragraph was wrapped, or 0."""
    for is_blank, group in groupby(lines, key=lambda line: not line.text.strip()):
        # The parts of a very long line are few and large, so they are not collected.
        for is_cut, run in groupby(group, key=lambda line: line.is_cut and len(line.text) > _WINDOW_LINE_COUNT):
            for window in batched(run, 1 if is_cut else _WINDOW_LINE_COUNT, strict=False):
                width = 0 if is_blank or joins_all else _find_width([line.text.strip() for line in window])
                yield from ((line, width) for line in window)


def unwrap_lines(input_file: InputFile, *, joins_all: bool = False) -> Iterator[str]:
    """Yield the text of `input_file` in pieces. A piece that ends with a line feed ends its paragraph.

    With `joins_all`, only a blank line ends a paragraph.
    """
    lines = _pair_with_widths(read_line_parts(input_file), joins_all=joins_all)
    is_within_word = False
    for (line, width), (next_line, _next_width) in pairwise(chain(lines, [(Line(0, ""), 0)])):
        text = line.text.strip()
        next_text = next_line.text.strip()
        if is_within_word:
            line = line._replace(text=line.text.lstrip())
        is_within_word = False
        if line.is_cut and next_line.number:
            yield line.text
        elif text and next_text and (joins_all or (width and _is_wrap(text, next_text, width))):
            if not joins_all:
                input_file.add_warning(_("joined lines that were wrapped to a width"))
            piece = remove_break_hyphen(input_file, line.text.rstrip(), next_text, line.number)
            is_within_word = piece is not None
            yield f"{line.text} " if piece is None else piece
        else:
            yield line.text + "\n"
