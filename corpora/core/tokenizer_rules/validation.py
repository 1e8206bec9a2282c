"""Checking the entries that experts type. The limits keep every compiled pattern fast."""

lazy import regex

from corpora.core.tokenizer_rules import RULE_LISTS, TokenizerRules, normalize_form
from corpora.exceptions import UserError
from corpora.i18n import gettext as _

MAX_ENTRY_COUNT = 1000
MAX_ENTRY_LENGTH = 60

_LETTER = r"[\p{L}\p{M}\p{N}]"
_WORD = r"[\p{L}\p{M}\p{N}'·-]+"
_WILDCARD_WORD = r"[\p{L}\p{M}\p{N}'·?*-]*"
# By list name, the pattern of an entry in normal form, and an example of one.
_ENTRY_FORMATS = {
    "proclitics": (rf"(?=.*[^'-]){_WILDCARD_WORD}['-]", "l'"),
    "enclitics": (rf"(?=.*['-])(?=.*{_LETTER}){_WILDCARD_WORD}", "-me"),
    "infixes": (rf"['-]{_LETTER}+['-]", "-n-"),
    "whole_words": (r"(?=.*[^*?])(?!.*[+=])\S+", "quelqu'un"),
    "split_words": (rf"{_WORD}(?:\+{_WORD})+", "dins+lo"),
    "contractions": (rf"{_WORD}={_WORD}(?:\+{_WORD})+", "del=de+lo"),
    "abbreviations": (rf"{_LETTER}(?:[\p{{L}}\p{{M}}\p{{N}}'.-]*{_LETTER})?", "etc"),
    "joined_sequences": (r"\p{L}[\p{P}\p{S}]\p{L}", "n.h"),
    "terminators": (r"[\p{P}\p{S}]", ";"),
}


def validate_entries(list_name: str, entries: tuple[str, ...]) -> None:
    """Raise `UserError` if `entries` are too many, or if one does not fit the list `list_name`."""
    if len(entries) > MAX_ENTRY_COUNT:
        raise UserError(_("A list of rules can hold %(limit)s entries at most.") % {"limit": MAX_ENTRY_COUNT})
    pattern, example = _ENTRY_FORMATS[list_name]
    for entry in entries:
        if len(entry) > MAX_ENTRY_LENGTH or entry.count("*") > 1 or not regex.fullmatch(pattern, normalize_form(entry)):
            message = _("“%(entry)s” does not fit this list. Write it like %(example)s, with one * at most.")
            raise UserError(message % {"entry": entry[:MAX_ENTRY_LENGTH], "example": example})


def validate_rules(rules: TokenizerRules) -> None:
    for list_name in RULE_LISTS:
        validate_entries(list_name, getattr(rules, list_name))
