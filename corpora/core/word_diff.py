"""Matching the words of a retyped sentence with its previous words, as pure functions.

RapidFuzz's comparisons are bit-parallel, so the longest accepted sentence takes milliseconds.
"""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from corpora.core.document import Sentence
from corpora.core.normalization import fold_case_and_accents

# Within one changed range, an old and a new word correspond if they share a prefix of this length.
STEM_LENGTH = 3


class Word(NamedTuple):
    """A typed word, before it becomes a `Token`."""

    form: str
    space_after: bool


class Block(NamedTuple):
    """Equal items: `old[old_start:][:size] == new[new_start:][:size]`."""

    old_start: int
    new_start: int
    size: int


class Match(NamedTuple):
    """The indices of some new words, which are adjacent, and of the old words that they replace, if any."""

    old_indices: list[int]
    new_indices: list[int]


def tokenize_like(typed: Sentence, previous: Sentence) -> list[Word]:
    """Return the words of `typed`, with the boundaries of `previous` wherever their text is equal."""
    text = typed.text
    boundaries = {offset for extent in _get_extents(typed) for offset in extent}
    extents = _get_extents(previous)
    for old_start, new_start, size in _find_equal_text(previous.text, text):
        old_stop = old_start + size
        for start, stop in extents[bisect_left(extents, (old_start,)) : bisect_left(extents, (old_stop,))]:
            first = start - old_start + new_start
            last = stop - old_start + new_start
            # A word at the edge of a block may have grown, unless the tokenizer also has a boundary there.
            keeps_start = old_start < start or first in boundaries
            keeps_stop = stop < old_stop or (stop == old_stop and last in boundaries)
            if keeps_start and keeps_stop:
                boundaries.difference_update(range(first + 1, last))
                boundaries.update((first, last))
    pieces = [(text[start:stop], text[stop : stop + 1]) for start, stop in pairwise(sorted(boundaries))]
    return [Word(form.strip(), form.endswith(" ") or after in ("", " ")) for form, after in pieces if form.strip()]


def _get_extents(sentence: Sentence) -> list[tuple[int, int]]:
    """Return the start and stop offsets of each written token in `sentence.text`."""
    extents = []
    start = 0
    for unit in sentence.get_surface_tokens().values():
        extents.append((start, start + len(unit.form)))
        start += len(unit.form) + unit.space_after
    return extents


def _find_equal_text(old: str, new: str) -> list[Block]:
    """Return maximal blocks of equal characters."""
    blocks: list[Block] = []
    for block in _diff_text(old, new):
        last = blocks[-1] if blocks else None
        if last and (last.old_start + last.size, last.new_start + last.size) == (block.old_start, block.new_start):
            blocks[-1] = last._replace(size=last.size + block.size)
        elif block.size:
            blocks.append(block)
    return blocks


def _diff_text(old: str, new: str) -> Iterator[Block]:
    """Compare space-delimited chunks first, so that an unchanged word is never matched letter by letter elsewhere."""
    old_chunks = re.findall("[^ ]* ", f"{old} ")
    new_chunks = re.findall("[^ ]* ", f"{new} ")
    old_offsets = [0, *accumulate(map(len, old_chunks))]
    new_offsets = [0, *accumulate(map(len, new_chunks))]
    old_cursor = 0
    new_cursor = 0
    for old_index, new_index, count in Indel.opcodes(old_chunks, new_chunks).as_matching_blocks():
        old_start = old_offsets[old_index]
        new_start = new_offsets[new_index]
        operations = Levenshtein.opcodes(old[old_cursor:old_start], new[new_cursor:new_start])
        for block in operations.as_matching_blocks():
            yield Block(old_cursor + block.a, new_cursor + block.b, block.size)
        old_cursor = old_offsets[old_index + count]
        new_cursor = new_offsets[new_index + count]
        yield Block(old_start, new_start, old_cursor - old_start)


def match_words(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    """Return matches that cover every index of `new`, in order. An old word that is in no match was deleted."""
    # By new index, the index of the one old word that corresponds to it.
    pairs: dict[int, int] = {}
    gaps = []
    old_cursor = 0
    new_cursor = 0
    for old_start, new_start, size in Indel.opcodes(old, new).as_matching_blocks():
        gaps.append((range(old_cursor, old_start), range(new_cursor, new_start)))
        old_cursor = old_start + size
        new_cursor = new_start + size
        pairs.update(zip(range(new_start, new_cursor), range(old_start, old_cursor), strict=True))
    # Words that moved; then those that also changed case, as the first word of a sentence does.
    for get_key in (str, str.casefold):
        paired = set(pairs.values())
        old_words = {index: form for index, form in enumerate(old) if index not in paired}
        new_words = {index: form for index, form in enumerate(new) if index not in pairs}
        pairs |= _pair_by_key(old_words, new_words, get_key)
    paired = set(pairs.values())
    matches = [Match([old_index], [new_index]) for new_index, old_index in pairs.items()]
    for old_gap, new_gap in gaps:
        old_words = {index: old[index] for index in old_gap if index not in paired}
        new_words = {index: new[index] for index in new_gap if index not in pairs}
        matches += _match_changed_words(old_words, new_words)
    return sorted(matches, key=lambda match: match.new_indices)


def _pair_by_key(old: dict[int, str], new: dict[int, str], get_key: Callable[[str], str]) -> dict[int, int]:
    """Return, by new index, the first unused old index whose form has the same key."""
    candidates: dict[str, deque[int]] = defaultdict(deque)
    for index, form in old.items():
        candidates[get_key(form)].append(index)
    return {index: unused.popleft() for index, form in new.items() if (unused := candidates[get_key(form)])}


def _match_changed_words(old: dict[int, str], new: dict[int, str]) -> Iterator[Match]:
    """Match the forms of one changed range, keyed by index: by stem, else one to one, else as a whole."""
    is_resegmented = "".join(old.values()) == "".join(new.values())
    pairs = {} if is_resegmented else _pair_by_key(old, new, lambda form: fold_case_and_accents(form)[:STEM_LENGTH])
    old_indices = sorted(old.keys() - pairs.values())
    new_indices = sorted(new.keys() - pairs.keys())
    if len(old_indices) == len(new_indices):
        pairs.update(zip(new_indices, old_indices, strict=True))
    elif new_indices:
        adjacent = [index for offset, index in enumerate(new_indices) if index == new_indices[0] + offset]
        yield Match(old_indices, adjacent)
        yield from (Match([], [index]) for index in new_indices[len(adjacent) :])
    yield from (Match([old_index], [new_index]) for new_index, old_index in pairs.items())
