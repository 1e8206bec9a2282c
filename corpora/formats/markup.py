"""Recognize markup that no format reads, so that it is never tokenized as prose."""

import re
from functools import lru_cache
from typing import NamedTuple

from corpora.formats.input_file import InputFile
from corpora.formats.scores import UNLIKELY
from corpora.i18n import gettext as _
from corpora.i18n import gettext_noop

# Any start or end tag. A word in angle brackets alone, such as <sic>, is one too.
TAG = re.compile(r"</?[A-Za-z][\w:.-]*(?: +[\w:.-]+=[^<>\n]*)? */?>")
# What a line has, untranslated -> the pattern that finds it. Of several that match a line, the first is named.
_PATTERNS = {
    gettext_noop("time codes, as subtitles have"): r"\d:\d\d[.,:]\d+ *(?:-->|,) *\d+:\d\d|^[\[(]?\d\d?:\d\d[:.]\d\d"
    r"|^\[\d\d:\d\d\]|^\{\d+\}\{\d+\}|^WEBVTT",
    gettext_noop("a tagger's analyses, such as Constraint Grammar's or Apertium's"): r'^"<.+>"|^\s+"[^"]+" \S'
    r"|\^[^\s^$]+/[^^$]+\$",
    gettext_noop("the keywords of a gettext catalogue"): r'^(?:#~ )?msg(?:id|str|ctxt)\S* "',
    gettext_noop("XML or HTML tags"): rf"{TAG.pattern}|^\s*<[?!]",
    gettext_noop("backslash commands, as LaTeX and Toolbox have"): r"^\s*\\[A-Za-z_]+|\\[A-Za-z]+\{",
    gettext_noop("a bracketed tree"): r"\([A-Z][A-Z$+-]* +\(|\([A-Z][A-Z$+-]* [^\s()]+\)\s*[()]",
    gettext_noop("the tiers of a CHAT transcript"): r"^(?:\*[A-Z0-9]{3}|%[a-z]{3}|@[A-Z]\w+):\s|^@(?:Begin|End)$",
    gettext_noop("wiki or Markdown markup"): r"\[\[.+\]\]|\{\{.+\}\}|^==+ ?[^=]+==+$|\]\(\S+\)|^#{2,6} \w|^\|.+\|$",
    gettext_noop("keys and values, as JSON or a settings file has"): r'^\s*"[\w.-]+" *: *["\[{\d]|^[\s#]*[\w.]+ ?= ?\S'
    r'|^\s*[\[{]\s*["\[{]|^\s*[\]}],?$|^\s*[a-z_][\w.-]*: "',
    gettext_noop("fields between “|||”"): r"\|\|\|",
}
_COMPILED_PATTERNS = {description: re.compile(pattern) for description, pattern in _PATTERNS.items()}
# Every pattern needs one of these characters, which most lines of prose lack.
_MARKUP_CHARACTER = re.compile(r'[<\\{}\[\]=|#^@]|:\S|:\s+["\d]|:\t|^\s*"\S+" |msg|\([A-Z]|^WEBVTT|^[*%]')
_SAMPLE_LINE_COUNT = 1000
# Some patterns take quadratic time, so only the start of a line is searched.
_MAX_SEARCHED_LINE_LENGTH = 400
# A file is all markup if this share of its lines have some: a subtitle has one time code in up to five lines.
_FULL_MARKUP_LINE_RATIO = 0.2


class Markup(NamedTuple):
    """The markup in the first lines of a file."""

    # From 0 for prose, to 1 for a file in a markup language.
    score: float = 0
    # The first line that has the most frequent kind, and the untranslated name of that kind.
    line_number: int = 0
    description: str = ""

    @property
    def table_factor(self) -> float:
        """The factor for the score of a table of text. Its cells may have markup, so it is always offered."""
        return max(UNLIKELY, 1 - self.score)

    @property
    def cause(self) -> str:
        return _("it is not plain text, since it has %(markup)s") % {"markup": _(self.description)}


def find_markup(input_file: InputFile) -> Markup:
    return _find_markup_in_text(input_file.head)


# Several formats' scorers ask about the same file.
@lru_cache(maxsize=1)
def _find_markup_in_text(text: str) -> Markup:
    lines = [line[:_MAX_SEARCHED_LINE_LENGTH] for line in text.split("\n", _SAMPLE_LINE_COUNT)[:_SAMPLE_LINE_COUNT]]
    line_numbers_by_kind: dict[str, list[int]] = {}
    for line_number, line in enumerate(lines, 1):
        if not _MARKUP_CHARACTER.search(line):
            continue
        if description := next((name for name, pattern in _COMPILED_PATTERNS.items() if pattern.search(line)), ""):
            line_numbers_by_kind.setdefault(description, []).append(line_number)
    if not line_numbers_by_kind:
        return Markup()
    description, line_numbers = max(line_numbers_by_kind.items(), key=lambda item: len(item[1]))
    line_ratio = sum(map(len, line_numbers_by_kind.values())) / sum(bool(line.strip()) for line in lines)
    # An XML document may have long stretches without a tag.
    is_document = bool(re.match(r"\s*<[?!]|\s*<\w[^<>\n]*>\s*(?:<|\n)", text))
    return Markup(1 if is_document else min(1, line_ratio / _FULL_MARKUP_LINE_RATIO), line_numbers[0], description)
