"""Sentence pairs and word links, and the files that hold them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from corpora.core.document import MAX_SENTENCE_TOKENS
from corpora.formats import InputFile, pharaoh
from corpora.i18n import gettext as _
from corpora.localization import format_number

# The words of a sentence and of its translation.
type SentencePair = tuple[Sequence[str], Sequence[str]]
# The index of each side in a `SentencePair` or a `Link`.
SOURCE = 0
TARGET = 1

# A link with at least this confidence is "sure": both directions of the aligner support it.
SURE_LINK_THRESHOLD = 0.45

_ZERO_INDEX_PATTERN = re.compile(r"(?<![0-9])0")


class Link(NamedTuple):
    """A link between a source word and a target word, by 0-based index."""

    source: int
    target: int
    confidence: float = 1.0


class GoldLinks(NamedTuple):
    """The reference links of one sentence pair, as (source, target) indices. `possible` includes `sure`."""

    sure: set[tuple[int, int]]
    possible: set[tuple[int, int]]


def write_pharaoh(links: Iterable[Link]) -> str:
    """Return the sure links among `links` in Pharaoh notation, such as "0-0 1-2"."""
    return " ".join(f"{link.source}-{link.target}" for link in sorted(links) if link.confidence >= SURE_LINK_THRESHOLD)


def read_sentence_pairs(path: Path) -> list[SentencePair]:
    """Read tokenized lines of `source ||| target`. A blank line becomes a pair with no words."""
    file = InputFile(path)
    pairs: list[SentencePair] = []
    for line_number, line in enumerate(file.read_lines(), 1):
        sides = [_split_words(side) for side in line.split(pharaoh.FIELD_SEPARATOR)]
        if len(sides) != 2 and line.strip():
            cause = _("this is not “source ||| target”")
            raise file.build_error(line_number, cause, _("Each line needs exactly one |||."))
        if max(map(len, sides)) > MAX_SENTENCE_TOKENS:
            cause = _("a sentence has more than %(limit)s words") % {"limit": format_number(MAX_SENTENCE_TOKENS)}
            raise file.build_error(line_number, cause, _("Divide it into sentences."))
        pairs.append((sides[0], sides[-1]))
    return pairs


def _split_words(text: str) -> list[str]:
    """Split on spaces and tabs only: a no-break space is part of a word, as in "10 000"."""
    return [word for word in text.replace("\t", " ").split(" ") if word]


def read_gold_links(file: InputFile, pairs: Sequence[SentencePair]) -> list[GoldLinks]:
    """Read a line of links for each of `pairs`: `1-2` is sure, and `1p2` or `1?2` is possible.

    The indices are taken to be 1-based unless one of them is 0.
    """
    lines = list(pharaoh.read_expected_lines(file, len(pairs)))
    index_base = 0 if any(_ZERO_INDEX_PATTERN.search(line) for line in lines) else 1
    gold = []
    for line_number, (line, (source, target)) in enumerate(zip(lines, pairs, strict=True), 1):
        links = pharaoh.parse_links(file, line_number, line, (len(source), len(target)), index_base)
        sure = {(i, j) for i, j, is_sure in links if is_sure}
        possible = {(i, j) for i, j, _is_sure in links}
        gold.append(GoldLinks(sure, possible))
    return gold
