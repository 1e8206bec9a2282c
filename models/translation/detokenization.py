"""Preparing a corpus's words for a translator: detokenizing them, and splitting sentences that are too long."""

import re
from collections.abc import Callable, Sequence

_TREEBANK_ESCAPES = {"``": "“", "''": "”", "`": "‘", "-LRB-": "(", "-RRB-": ")", "--": "-"}
# Tokens with no space before them (closing punctuation and English clitics), and tokens with no space after them.
_ATTACHES_LEFT_PATTERN = re.compile(r"[.,;:!?%)\]”’…]+|['’](s|re|ve|ll|d|m)|n['’]t", re.IGNORECASE)
_ATTACHES_RIGHT = {"(", "[", "“", "‘", "$"}
# Small subword vocabularies have only the straight quotation marks.
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
# The punctuation after which a long sentence is split, in order of preference.
_SPLIT_PUNCTUATION = ({".", "!", "?"}, {";", ":"}, {"--", "-", "–", "—"}, {","})
# Each part of a split sentence has at least about 1 / this of its words.
_MIN_PART_DIVISOR = 5


def detokenize_words(words: Sequence[str]) -> str:
    """Join Penn Treebank-style `words` into the running text that translators are trained on."""
    pieces: list[str] = []
    follows_opening = True
    is_in_quotation = False
    for word in words:
        word = _TREEBANK_ESCAPES.get(word, word)
        if word == '"':
            word = "”" if is_in_quotation else "“"
        previous = pieces[-1] if pieces else ""
        if word == "." and previous.endswith(".") and previous.strip(" ."):
            # An abbreviation's full stop also ends the sentence.
            continue
        if word in ("“", "”"):
            is_in_quotation = word == "“"
        is_possessive = word == "'" and previous.endswith("s")
        if follows_opening or is_possessive or _ATTACHES_LEFT_PATTERN.fullmatch(word):
            pieces.append(word)
        else:
            pieces.append(f" {word}")
        follows_opening = word in _ATTACHES_RIGHT
    return "".join(pieces).translate(_STRAIGHT_QUOTES)


def split_long_sentence(words: Sequence[str], is_short_enough: Callable[[Sequence[str]], bool]) -> list[Sequence[str]]:
    """Split `words` recursively until each part `is_short_enough` or is a single word. No word is dropped."""
    if len(words) < 2 or is_short_enough(words):
        return [words]
    index = _find_split_index(words)
    return split_long_sentence(words[:index], is_short_enough) + split_long_sentence(words[index:], is_short_enough)


def _find_split_index(words: Sequence[str]) -> int:
    """Return the index after the strongest punctuation near the middle of `words`, or else the middle."""
    middle = len(words) // 2
    first = max(len(words) // _MIN_PART_DIVISOR, 1)
    last = len(words) * (_MIN_PART_DIVISOR - 1) // _MIN_PART_DIVISOR
    indices = sorted(range(first, last + 1), key=lambda index: abs(index - middle))
    for punctuation in _SPLIT_PUNCTUATION:
        for index in indices:
            if words[index - 1] in punctuation:
                return index
    return middle
