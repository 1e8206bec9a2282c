"""A language's tokenizer rules, as data. The built-in ones are the TOML files of this package, and are model-labelled.

Each list holds entries that are separated by whitespace. Entries ignore case, ' stands for any apostrophe and - for any
hyphen. In clitics and whole words, ? stands for one letter and * for several, or none.
"""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from corpora.core.languages import get_primary_subtag

APOSTROPHES = "'’ʼ‘´`′ʹ＇"
HYPHENS = "-‐‑−"
# Between the pieces of a split word or a contraction, and between a contraction and its words.
PIECE_SEPARATOR = "+"
EXPANSION_SEPARATOR = "="
# The lists that say what happens to one whole form. A form should be in only one of them.
FORM_LISTS = ("whole_words", "split_words", "contractions")

_TO_ASCII_MARKS = str.maketrans(dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys(HYPHENS, "-"))


class TokenizerRules(Struct, frozen=True, forbid_unknown_fields=True):
    """The rules for one language. The field names are stored in `RuleChanges`."""

    # The clitics to split from the start of a word (l'), from its end (-me), and from between two words (-n-).
    proclitics: tuple[str, ...] = ()
    enclitics: tuple[str, ...] = ()
    infixes: tuple[str, ...] = ()
    # The words that are never split, whatever else matches them: quelqu'un, km/h.
    whole_words: tuple[str, ...] = ()
    # The words that are split with no change of letters: dins+lo.
    split_words: tuple[str, ...] = ()
    # The forms that become a multiword: del=de+lo.
    contractions: tuple[str, ...] = ()
    # The words that keep a following full stop. They are case-sensitive after the first letter.
    abbreviations: tuple[str, ...] = ()
    # Two letters around a mark that does not end a word between them: n.h.
    joined_sequences: tuple[str, ...] = ()
    # The marks that end a sentence, in addition to the usual ones.
    terminators: tuple[str, ...] = ()
    # Whether an apostrophe at the start or end of a word marks an elision, rather than a quotation.
    has_edge_apostrophes: bool = False
    # Whether the full stop after a small number makes it an ordinal.
    has_dotted_ordinals: bool = False
    # A proclitic is split only from a word that starts with this many letters. 0 means any word.
    min_host_length: int = 0


RULE_FLAGS = ("has_edge_apostrophes", "has_dotted_ordinals")
RULE_LISTS = tuple(field.name for field in msgspec.structs.fields(TokenizerRules) if field.default == ())


class RuleChanges(Struct, omit_defaults=True):
    """Changes to some `TokenizerRules`, by field name. Experts' edits and trained tokenizers are stored like this."""

    added: dict[str, list[str]] = {}
    removed: dict[str, list[str]] = {}
    flags: dict[str, bool] = {}

    def list_changed_forms(self) -> set[str]:
        """Return the form of each entry that is added to the `FORM_LISTS`, or removed from them."""
        entry_lists = [changes.get(name, []) for changes in (self.added, self.removed) for name in FORM_LISTS]
        return {get_entry_form(entry) for entries in entry_lists for entry in entries}

    def apply_to(self, rules: TokenizerRules) -> TokenizerRules:
        """Return `rules` with these changes. An added entry replaces any other for its form in the `FORM_LISTS`."""
        changed_forms = self.list_changed_forms()
        lists = {}
        for name in RULE_LISTS:
            entries = [entry for entry in getattr(rules, name) if entry not in self.removed.get(name, ())]
            if name in FORM_LISTS:
                entries = [entry for entry in entries if get_entry_form(entry) not in changed_forms]
            lists[name] = tuple(dict.fromkeys([*entries, *self.added.get(name, ())]))
        return replace(rules, **lists, **self.flags)


def compare_rules(old: TokenizerRules, new: TokenizerRules) -> RuleChanges:
    """Return the changes that turn `old` into `new`."""

    def subtract_lists(first: TokenizerRules, second: TokenizerRules) -> dict[str, list[str]]:
        differences = {name: sorted(set(getattr(first, name)) - set(getattr(second, name))) for name in RULE_LISTS}
        return {name: entries for name, entries in differences.items() if entries}

    flags = {name: getattr(new, name) for name in RULE_FLAGS if getattr(new, name) != getattr(old, name)}
    return RuleChanges(subtract_lists(new, old), subtract_lists(old, new), flags)


@lru_cache(maxsize=30_000)
def normalize_form(form: str) -> str:
    """Return `form` as rules match it: in lower case, with ASCII apostrophes and hyphens."""
    return form.lower().translate(_TO_ASCII_MARKS)


def get_entry_form(entry: str) -> str:
    """Return the written form of an entry of the `FORM_LISTS`: `del` for `del=de+lo`, and `dinslo` for `dins+lo`."""
    return normalize_form(entry.partition(EXPANSION_SEPARATOR)[0].replace(PIECE_SEPARATOR, ""))


def get_entry_pieces(entry: str) -> tuple[str, ...]:
    """Return the words of a contraction, or the pieces of a split word."""
    return tuple(entry.rpartition(EXPANSION_SEPARATOR)[2].split(PIECE_SEPARATOR))


@cache
def load_builtin_rules(language: str) -> TokenizerRules:
    """Return the rules that Orpail ships for the primary subtag of `language`. An unknown language has no entries."""
    code = get_primary_subtag(language)
    path = files(__name__) / f"{code}.toml"
    if not re.fullmatch("[a-z]+", code) or not path.is_file():
        return TokenizerRules()
    values = tomllib.loads(path.read_text("utf-8"))
    lists = {name: value.split() for name, value in values.items() if name in RULE_LISTS}
    return msgspec.convert(values | lists, TokenizerRules)
