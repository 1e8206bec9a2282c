"""Restoring letters that are outside a model's vocabulary: T5 writes "mise en ⁇ uvre" for "mise en œuvre"."""

import re
from collections.abc import Sequence
from functools import partial

from corpora.core.languages import get_special_characters
from models.lemmatization.dictionary import is_dictionary_word
from models.translation.quality_checks import UNK_MARKER

# A marker with the word fragments around it. Some decoders put a space on each side of the marker.
_UNK_PATTERN = re.compile(rf"(\w*)( *){UNK_MARKER}( *)(\w*)")
# Whether the missing letter joins the fragment on its (left, right), in the order in which they are tried.
_JOIN_OPTIONS = ((True, True), (False, True), (True, False), (False, False))


def replace_unknown_characters(lines: Sequence[str], language: str) -> list[str]:
    """Replace each UNK_MARKER in `lines` where exactly one special letter of `language` makes a dictionary word."""
    text = "".join(lines)
    if UNK_MARKER not in text:
        return list(lines)
    # A letter that occurs in any line is in the model's vocabulary, so it is not a candidate.
    letters = [letter for letter in get_special_characters(language) if letter.isalpha() and letter not in text]
    restore_match = partial(_restore_letter, letters, language)
    return [_UNK_PATTERN.sub(restore_match, line) if UNK_MARKER in line else line for line in lines]


def _restore_letter(letters: list[str], language: str, match: re.Match[str]) -> str:
    """Return the text of `match` with one of `letters` for its marker, or unchanged if that is ambiguous."""
    left, left_space, right_space, right = match.groups()
    is_sentence_start = not left and not match.string[: match.start()].strip('«"“( ')
    for joins_left, joins_right in _JOIN_OPTIONS:
        if joins_left and not left:
            continue
        # Only a space can separate the letter from a fragment.
        if (not joins_left and left and not left_space) or (not joins_right and not right_space):
            continue
        prefix = left if joins_left else ""
        suffix = right if joins_right else ""
        # A one-letter word, such as "À", would match anywhere, so it is accepted only at the start of a sentence.
        if not (prefix or suffix or is_sentence_start):
            continue
        candidates = [prefix + letter + suffix for letter in letters]
        words = [word for word in candidates if _is_plausible_word(word, language)]
        if len({word.lower() for word in words}) == 1:
            # Of "œuvre" and "Œuvre", only the start of a sentence takes the capital.
            word = min(words, key=lambda word: word[0].isupper() != is_sentence_start)
            text_before = "" if joins_left else left + left_space
            text_after = "" if joins_right else right_space + right
            return text_before + word + text_after
    return match[0]


def _is_plausible_word(word: str, language: str) -> bool:
    """Return whether `word` is in the dictionary, and has no capital after its first letter."""
    return is_dictionary_word(word, language) and (len(word) == 1 or word[1:].islower())
