"""Finding the written tokens of a line: `TokenizerRules`, compiled to regular expressions."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise

lazy import regex

from corpora.core.tokenizer_rules import (
    APOSTROPHES,
    HYPHENS,
    TokenizerRules,
    get_entry_form,
    get_entry_pieces,
    normalize_form,
)

# No word has more clitics than this. The bound keeps tokenization fast on malformed input.
MAX_CLITIC_COUNT = 6
# The most letters that * stands for in an entry.
MAX_WILDCARD_LENGTH = 8
WORD_CACHE_SIZE = 50_000

_APOSTROPHE = f"[{APOSTROPHES}]"
_HYPHEN = f"[{HYPHENS}]"
# Han and Hiragana are written without spaces, so they are not letters here: each of their characters is a token.
_LETTER = r"[[\p{L}\p{M}\p{N}_\u200c\u200d\u00ad]--[\p{Han}\p{Hiragana}ʼʹ]]"
_MARK_PATTERNS = {"'": _APOSTROPHE, "-": _HYPHEN}
_WILDCARD_PATTERNS = {"?": r"\w", "*": rf"\w{{0,{MAX_WILDCARD_LENGTH}}}"}
_NEVER_MATCHES = "(?!)"
# The word joiner, the byte order mark and the direction marks.
_INVISIBLE = "[\u2060\ufeff\u200e\u200f]"
# A zero-width space, or invisible characters between punctuation and a letter, stand for a space.
_INVISIBLE_BOUNDARY = re.compile(rf"\u200b|(?<=[.!?…]){_INVISIBLE}+(?=[^\W\d])")

# A token's form, and whether a space follows it.
SpacedForm = tuple[str, bool]
# A `type` statement is evaluated lazily, so it does not import `regex`.
type _Pattern = regex.Pattern[str]


def _build_entry_pattern(entry: str, *, has_wildcards: bool = True) -> str:
    patterns = _MARK_PATTERNS | _WILDCARD_PATTERNS if has_wildcards else _MARK_PATTERNS
    return "".join(patterns.get(character) or regex.escape(character) for character in entry)


def _build_list_pattern(entries: Iterable[str]) -> str:
    """Return a case-insensitive group that matches any of `entries`, and tries the longest first."""
    patterns = map(_build_entry_pattern, sorted(entries, key=len, reverse=True))
    return f"(?i:{'|'.join(patterns) or _NEVER_MATCHES})"


def _build_word_pattern(rules: TokenizerRules) -> str:
    """Return the pattern of a word with its clitics."""
    joiners = [f"[{HYPHENS}·]", _APOSTROPHE, _HYPHEN + _APOSTROPHE, _APOSTROPHE + _HYPHEN, r"(?<=\d)[.,:/](?=\d)"]
    for sequence in rules.joined_sequences:
        before, mark, after = map(regex.escape, sequence)
        joiners.append(f"(?<={before}){mark}(?={after})")
    word = rf"{_LETTER}+(?:(?:{'|'.join(joiners)}){_LETTER}+)*"
    if rules.has_edge_apostrophes:
        return rf"(?:(?<!{_LETTER}){_APOSTROPHE}(?=\p{{Ll}}|\p{{L}}\b))?{word}{_APOSTROPHE}?"
    return word


def _build_token_pattern(rules: TokenizerRules) -> str:
    """Return the pattern that finds each token. A match of its group `word` may still contain clitics."""
    word = _build_word_pattern(rules)
    # The first alternative that matches is used.
    alternatives = [
        r"(?:https?://|www\.)[^\s<>\"]*[\w/]",  # A URL.
        r"\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+",  # An email address.
        r"(?<!\S)[:;=]-?[()DP](?!\S)",  # An emoticon.
        r"(?:\p{L}\.){2,}(?!\p{L})",  # A dotted abbreviation: "z.B."
        r"\p{Lu}\.(?=\s+\p{L}|-)",  # An initial.
    ]
    # Whole words that have other punctuation than a word may: "km/h".
    if punctuated_words := [entry for entry in rules.whole_words if regex.search(r"[^\w'*?-]", entry)]:
        alternatives.insert(0, rf"{_build_list_pattern(punctuated_words)}(?!{_LETTER})")
    if rules.abbreviations:
        names = [
            f"(?i:{regex.escape(name[0])}){_build_entry_pattern(name[1:], has_wildcards=False)}"
            for name in rules.abbreviations
        ]
        alternatives.append(rf"(?:{'|'.join(names)})\.(?!\.|\s*$)")
    if rules.has_dotted_ordinals:
        alternatives.append(r"\d\d?\.(?=\s+\w)")
    # A number with no-break spaces as thousands separators.
    alternatives.append(r"\d{1,3}(?:[\u00a0\u202f]\d{3})+(?:,\d+)?\b")
    # A clitic that was typed apart from its word. With edge apostrophes, such a proclitic is a word anyway.
    if rules.proclitics and not rules.has_edge_apostrophes:
        alternatives.append(rf"{_build_list_pattern(rules.proclitics)}(?!{_LETTER})")
    if rules.enclitics:
        alternatives.append(rf"(?<=\w ){_build_list_pattern(rules.enclitics)}(?!\w|{_APOSTROPHE})")
    alternatives += [
        rf"(?P<word>{word}(?:-(?=,? \p{{Ll}}))?)",  # A word, with a suspended hyphen: "Ein- und Ausgang".
        r"\.{2,}|-{2,}|\x60{2}|\x27{2}|[!?]+",  # Repeated punctuation.
        r"(?=\S)\X",  # Any other grapheme.
    ]
    return "|".join(alternatives)


def _compile_pattern(pattern: str) -> _Pattern:
    # Unlike `regex`, `re` has no class for the combining marks that are part of a Bengali word.
    return regex.compile(pattern, regex.V1)


def _normalize_line(line: str) -> str:
    """Return `line` in NFC, without the invisible characters that would hide a boundary or become a token."""
    if line.isascii():
        return line
    return unicodedata.normalize("NFC", re.sub(_INVISIBLE, "", _INVISIBLE_BOUNDARY.sub(" ", line)))


class TokenFinder:
    """Splits a line into written tokens by `rules`. It leaves contractions whole."""

    def __init__(self, rules: TokenizerRules) -> None:
        host = rf"\w{{{rules.min_host_length}}}" if rules.min_host_length else "."
        self._token = _compile_pattern(_build_token_pattern(rules))
        self._proclitic = _compile_pattern(f"{_build_list_pattern(rules.proclitics)}(?={host})")
        self._enclitic = _compile_pattern(f"(?<=.){_build_list_pattern(rules.enclitics)}$")
        self._infix = _compile_pattern(rf"(?<=\w)({_build_list_pattern(rules.infixes)})(?=\w)")
        self._whole_word = _compile_pattern(_build_list_pattern(rules.whole_words))
        self._pieces_by_form = {get_entry_form(entry): get_entry_pieces(entry) for entry in rules.split_words}
        self._split_word = lru_cache(WORD_CACHE_SIZE)(self._split_clitics)

    def find_tokens(self, line: str) -> list[SpacedForm]:
        line = _normalize_line(line)
        spaced_forms: list[SpacedForm] = []
        for match in self._token.finditer(line):
            form = match[0]
            # Every clitic has an apostrophe or a hyphen, so a word of ASCII letters is split only if it is listed.
            is_plain = form.isascii() and form.isalpha() and form.lower() not in self._pieces_by_form
            if not is_plain and match.lastgroup == "word":
                *attached_forms, form = self._split_word(form)
                spaced_forms += [(attached_form, False) for attached_form in attached_forms]
            end = match.end()
            spaced_forms.append((form, end == len(line) or line[end].isspace()))
        return spaced_forms

    def _split_clitics(self, word: str) -> tuple[str, ...]:
        """Return the tokens of `word`, in order: its proclitics, its host split at any infix, and its enclitics."""
        proclitics: list[str] = []
        enclitics: list[str] = []
        for _index in range(MAX_CLITIC_COUNT):
            if listed_pieces := self._find_listed_pieces(word):
                return (*proclitics, *listed_pieces, *enclitics)
            if match := self._proclitic.match(word):
                proclitics.append(match[0])
                word = word[match.end() :]
            elif match := self._enclitic.search(word):
                enclitics.insert(0, match[0])
                word = word[: match.start()]
            else:
                break
        return (*proclitics, *filter(None, self._infix.split(word)), *enclitics)

    def _find_listed_pieces(self, word: str) -> list[str]:
        """Return the pieces of `word` in its own spelling if it is a split word, `[word]` if it is whole, or []."""
        pieces = self._pieces_by_form.get(normalize_form(word))
        # Lower case can be longer, as for "İ", and its offsets then do not apply.
        if pieces and sum(map(len, pieces)) == len(word):
            offsets = accumulate(map(len, pieces), initial=0)
            return [word[start:end] for start, end in pairwise(offsets)]
        return [word] if self._whole_word.fullmatch(word) else []
