"""Transposition: rewriting the target language's words in a related language's spelling, with a word list.

A pair such as `lo  el` replaces a word. `a  a|ha` gives alternatives, the most likely first. A pair with stars is a
rule for words that the list lacks: it replaces a suffix (`*cion  *ció`), a prefix (`ar*`) or any substring (`*lh*`).
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files

from corpora.core.document import Token
from corpora.core.languages import get_primary_subtag
from corpora.core.normalization import fold_case_and_accents
from corpora.core.tagsets import map_to_upos

ALTERNATIVE_SEPARATOR = "|"
CLOSED_CLASSES = {"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"}
# `extract_pairs_from_glosses` considers this many of the most frequent forms.
FREQUENT_FORM_COUNT = 200
# The languages that have a built-in word list, each with the related language that the list transposes into.
DEFAULT_WORD_LIST_LANGUAGES = {"gsw": "de", "oc": "ca", "pcd": "fr"}

_NEVER_MATCHING_PATTERN = "(?!)"


def lowercase_form(form: str) -> str:
    """Return `form` in lower case, with typographic apostrophes replaced by ASCII ones."""
    if form.isascii():
        return form.lower()
    return form.lower().replace("’", "'").replace("ʼ", "'").replace("‘", "'")


class WordList:
    """Applies `pairs`, which map target-language words and rules to their equivalents in the related language.

    `related_words` is the vocabulary of the related language. A word in it is replaced only if `pairs` lists it with
    the same accents, and never by a rule. `induced_pairs` apply to the words, in lower case, that `pairs` lacks.
    """

    def __init__(
        self,
        pairs: Mapping[str, str],
        related_words: Iterable[str] = (),
        induced_pairs: Mapping[str, str] | None = None,
    ) -> None:
        self.pairs = dict(pairs)
        self._related_words = set(related_words)
        self._equivalents: dict[str, list[str]] = {}
        self._replacements: dict[str, str] = {}
        for form, equivalent in pairs.items():
            if is_rule(form):
                self._replacements[lowercase_form(form)] = equivalent.strip("*")
            else:
                self._equivalents[lowercase_form(form)] = equivalent.split(ALTERNATIVE_SEPARATOR)

        # Accents vary most between writers, so an accented word also matches an entry with other accents, or none.
        # If several entries match, the unaccented one is used, and otherwise the first.
        self._equivalents_by_folded_form: dict[str, list[str]] = {}
        for form, equivalents in self._equivalents.items():
            folded_form = fold_case_and_accents(form)
            self._equivalents_by_folded_form.setdefault(folded_form, self._equivalents.get(folded_form, equivalents))

        # An induced pair is less certain, so it matches only its own accents.
        for form, equivalent in (induced_pairs or {}).items():
            self._equivalents.setdefault(form, [equivalent])

        # At each position, suffix rules take precedence, and then longer rules.
        rules = sorted(self._replacements, key=lambda rule: (rule.endswith("*"), -len(rule)))
        self._rule_pattern = re.compile("|".join(map(_build_rule_pattern, rules)) or _NEVER_MATCHING_PATTERN)

    def find_equivalents(self, form: str) -> list[str]:
        """Return the listed equivalents of `form`, or []. A clitic is also looked up without its hyphen."""
        word = lowercase_form(form)
        if equivalents := self._equivalents.get(word):
            return equivalents
        word = word.strip("-")
        if equivalents := self._equivalents.get(word):
            return equivalents
        # An unaccented word is more often a different word (`et` is not `ét`) than one that has lost its accents.
        if word.isascii() or word in self._related_words:
            return []
        return self._equivalents_by_folded_form.get(fold_case_and_accents(word), [])

    def transpose_form(self, form: str) -> str:
        """Return the first equivalent of `form`, capitalized like it, or else `form`. Rules are not applied."""
        if equivalents := self.find_equivalents(form):
            return copy_capitalization(form, equivalents[0])
        return form

    def transpose_sentences(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        transposed_forms = {form: self.transpose_form(form) for form in set().union(*sentences)}
        return [[transposed_forms[form] for form in sentence] for sentence in sentences]

    def apply_rules(self, word: str) -> str:
        """Return `word`, which is in lower case, rewritten by the starred pairs."""
        if word in self._related_words:
            return word
        return self._rule_pattern.sub(self._get_replacement, word)

    def _get_replacement(self, match: re.Match[str]) -> str:
        substring = match[0]
        if match.start() == 0 and f"{substring}*" in self._replacements:
            return self._replacements[f"{substring}*"]
        if match.end() == len(match.string) and f"*{substring}" in self._replacements:
            return self._replacements[f"*{substring}"]
        return self._replacements[f"*{substring}*"]


def is_rule(form: str) -> bool:
    """Whether `form` has a star at its start, its end or both, and nowhere else."""
    return re.fullmatch(r"\*[^*]+\*?|[^*]+\*", form) is not None


def _build_rule_pattern(rule: str) -> str:
    """Return a regular expression for `rule`. A prefix or suffix needs a stem of at least two characters."""
    # Each pattern begins with the literal and checks its position afterwards, which lets the search skip most letters.
    literal = re.escape(lowercase_form(rule).strip("*"))
    if not rule.startswith("*"):
        return f"{literal}(?<=^{literal})(?=..)"
    if not rule.endswith("*"):
        return f"{literal}$(?<=..{literal})"
    return literal


def copy_capitalization(original: str, word: str) -> str:
    """Return `word` with an initial capital if `original` has one."""
    if original[:1].isupper():
        return word[:1].upper() + word[1:]
    return word


@cache
def load_default_word_list(language: str) -> dict[str, str]:
    """Return the built-in pairs for the primary subtag of `language`, or {}. No speaker has checked them."""
    code = get_primary_subtag(language)
    if code not in DEFAULT_WORD_LIST_LANGUAGES:
        return {}
    path = files("models.pos") / "lists" / f"{code}-{DEFAULT_WORD_LIST_LANGUAGES[code]}.tsv"
    return dict(line.split("\t") for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))


def extract_pairs_from_glosses(tokens: Iterable[Token]) -> dict[str, str]:
    """Pair each frequent closed-class form with its most common gloss, if they differ (Magistry et al., 2017)."""
    tokens_by_form: dict[str, list[Token]] = defaultdict(list)
    for token in tokens:
        tokens_by_form[lowercase_form(token.form)].append(token)
    frequent_forms = sorted(tokens_by_form, key=lambda form: -len(tokens_by_form[form]))[:FREQUENT_FORM_COUNT]
    pairs = {}
    for form in frequent_forms:
        tag = _find_most_common(map_to_upos(token.upos) for token in tokens_by_form[form])
        gloss = _find_most_common(token.gloss for token in tokens_by_form[form] if map_to_upos(token.upos) == tag)
        if tag in CLOSED_CLASSES and gloss and lowercase_form(gloss) != form:
            pairs[form] = gloss
    return pairs


def _find_most_common(values: Iterable[str]) -> str:
    """Return the most common of `values` other than "" and "_", or "" if there is none."""
    return next((value for value, _count in Counter(values).most_common() if value not in ("", "_")), "")
