"""Normalizing strings for storage and for comparison."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache
from itertools import count

lazy from rapidfuzz.distance import OSA

# Runs of spaces, control characters, line and paragraph separators, and the noncharacters that XML forbids.
_SEPARATORS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029\ufffe\uffff]+")
# From 0 to 1. This value allows one edit for every three characters.
MIN_WORD_SIMILARITY = 0.66


def normalize_text(text: str) -> str:
    """Return typed `text` as it is stored: in NFC, on one line, without control characters."""
    return unicodedata.normalize("NFC", _SEPARATORS.sub(" ", text).strip())


def make_unique_name(name: str, existing_names: Container[str]) -> str:
    """Return `name`, or "name (2)", "name (3)" and so on if it is in `existing_names`."""
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in existing_names)


@lru_cache(maxsize=30_000)
def fold_case_and_accents(word: str) -> str:
    """Return `word` case-folded, with straight apostrophes and without combining diacritics (U+0300 to U+036F).

    Marks that belong to a script, such as Bengali vowel signs, are kept.
    """
    if word.isascii():
        return word.lower()
    decomposed = unicodedata.normalize("NFD", word.casefold().replace("’", "'"))
    unaccented = "".join(character for character in decomposed if not "\u0300" <= character <= "\u036f")
    return unicodedata.normalize("NFC", unaccented)


def has_similar_word(text: str, form: str) -> bool:
    """Return whether a word of `text` is within a small edit distance of `form`, ignoring case and accents."""
    folded_form = fold_case_and_accents(form)
    words = re.split(r"[\s'-]", fold_case_and_accents(text))
    return any(OSA.normalized_similarity(word, folded_form) >= MIN_WORD_SIMILARITY for word in words)
