"""The lemmas of a tagger that has no lemmatizer beside it. The taggers of release 0.1.0 contain a table of rules."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field

from corpora.core.document import Token
from models.pos.transposition import lowercase_form
lazy from models.common.ranking import Ranking
lazy from models.lemmatization.dictionary import lemmatize_form

# Rules are conditioned on the UPOS and on a suffix of at most this length.
MAX_SUFFIX_LENGTH = 6
# The confidence of a lemma that comes from neither the table nor a rule.
FALLBACK_LEMMA_CONFIDENCE = 0.5
# Unknown words with these tags keep their case.
CASE_PRESERVING_TAGS = ("PROPN", "X")
# A pseudo-word in `known_lemmas`, under each tag whose lemmas are mostly capitalized, as German nouns are.
CAPITALIZED_MARKER = "^"

# The number of characters to remove from the end of a word, and the string to append.
type SuffixRule = tuple[int, str]


class SuffixLemmatizer(Struct):
    """Maps "UPOS word" to (lemma, confidence), and "UPOS suffix" to (rule, confidence). Keys are in lower case."""

    known_lemmas: dict[str, tuple[str, float]] = field(name="words", default_factory=dict)
    rules: dict[str, tuple[SuffixRule, float]] = field(name="endings", default_factory=dict)

    def predict_lemma(self, form: str, upos: str) -> tuple[str, float]:
        """Return (lemma, confidence). An unknown `form` gets the rule of its longest known suffix."""
        word = lowercase_form(form)
        if known_lemma := self.known_lemmas.get(f"{upos} {word}"):
            return known_lemma
        preserves_case = upos in CASE_PRESERVING_TAGS or f"{upos} {CAPITALIZED_MARKER}" in self.known_lemmas
        stem = form if preserves_case else word
        for suffix_length in range(min(MAX_SUFFIX_LENGTH, len(word) - 1), -1, -1):
            if entry := self.rules.get(f"{upos} {word[len(word) - suffix_length :]}"):
                (removed_length, appended), confidence = entry
                return stem[: len(stem) - removed_length] + appended, confidence
        return stem, FALLBACK_LEMMA_CONFIDENCE


class TaggerLemmatizer(NamedTuple):
    """Applies a tagger's `table`, or if that is empty, simplemma's dictionary for `language`."""

    table: SuffixLemmatizer
    language: str

    @property
    def word_count(self) -> int:
        """The number of distinct words and tags whose lemma it has learned."""
        return sum(lemma != CAPITALIZED_MARKER for lemma, _confidence in self.table.known_lemmas.values())

    @property
    def has_gold(self) -> bool:
        return bool(self.table.known_lemmas)

    def rank_values(self, tokens: Sequence[Token]) -> list[Ranking]:
        if self.has_gold:
            return [[self.table.predict_lemma(token.form, token.upos)] for token in tokens]
        return [
            [(lemmatize_form(token.form, self.language, token.upos), FALLBACK_LEMMA_CONFIDENCE)] for token in tokens
        ]
