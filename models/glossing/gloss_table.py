"""The glosses that the gold gives to each word, and what can be derived from them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from msgspec import Struct

from corpora.core.document import Token
from corpora.core.normalization import fold_case_and_accents
from models.glossing.resources import CognateIndex
from models.lemmatization.rewrite_rules import RewriteRules
from models.pos.transposition import lowercase_form

# Only these words have a gloss that depends on the next word often enough to be worth counting.
FUNCTION_TAGS = ("ADP", "ADV", "DET", "PART", "PRON", "SCONJ")


class GlossedWord(NamedTuple):
    """A token as the glosser sees it. `text` and `lemma` are in lower case. Archives store it by position."""

    text: str
    lemma: str
    upos: str
    # The UPOS of the next token, for a function word.
    next_upos: str

    def list_keys(self) -> dict[str, tuple[str, ...]]:
        """Return, by name, each key under which earlier answers are looked up."""
        return {
            "context": (self.lemma, self.upos, self.next_upos),
            "lemma and tag": (self.lemma, self.upos),
            "form and tag": (self.text, self.upos),
            "lemma": (fold_case_and_accents(self.lemma),),
            "form": (fold_case_and_accents(self.text),),
        }


def build_words(tokens: Sequence[Token]) -> list[GlossedWord]:
    words = []
    for index, token in enumerate(tokens):
        has_context = token.upos in FUNCTION_TAGS and index + 1 < len(tokens)
        next_upos = tokens[index + 1].upos if has_context else ""
        words.append(
            GlossedWord(lowercase_form(token.form), lowercase_form(token.lemma or token.form), token.upos, next_upos)
        )
    return words


class GlossTable(Struct, dict=True):
    """`entries` has each distinct word and gloss, with its number of occurrences. A gloss may be empty."""

    entries: list[tuple[GlossedWord, str, int]] = []

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[GlossedWord, str]]) -> Self:
        return cls([(word, gloss, count) for (word, gloss), count in Counter(pairs).items()])

    def iter_matches(self, word: GlossedWord) -> Iterator[tuple[str, dict[str, int]]]:
        """Yield the name of each key of `word` that the gold has, and the count of each gloss under it."""
        for name, key in word.list_keys().items():
            if counts := self._counts_by_key.get((name, key)):
                yield name, counts

    @cached_property
    def _counts_by_key(self) -> dict[tuple[str, tuple[str, ...]], dict[str, int]]:
        counts_by_key: dict[tuple[str, tuple[str, ...]], dict[str, int]] = defaultdict(dict)
        for word, gloss, count in self.entries:
            for named_key in word.list_keys().items():
                counts = counts_by_key[named_key]
                counts[gloss] = counts.get(gloss, 0) + count
        return dict(counts_by_key)

    @cached_property
    def glosses_by_lemma(self) -> dict[str, dict[str, str]]:
        """The most frequent gloss other than "", by lemma and then by UPOS."""
        glosses: dict[str, dict[str, str]] = defaultdict(dict)
        for word, gloss, _count in sorted(self.entries, key=lambda entry: -entry[2]):
            if gloss:
                glosses[word.lemma].setdefault(word.upos, gloss)
        return dict(glosses)

    @cached_property
    def tags_by_gloss(self) -> dict[str, set[str]]:
        tags: dict[str, set[str]] = defaultdict(set)
        for word, gloss, _count in self.entries:
            tags[gloss].add(word.upos)
        return dict(tags)

    @cached_property
    def empty_shares(self) -> dict[str, float]:
        """By UPOS, the share of the distinct words that were reviewed and left without a gloss."""
        totals = Counter(word.upos for word, _gloss, _count in self.entries)
        empty_counts = Counter(word.upos for word, gloss, _count in self.entries if not gloss)
        return {upos: count / totals[upos] for upos, count in empty_counts.items()}

    @cached_property
    def lemma_index(self) -> CognateIndex:
        return CognateIndex(self.glosses_by_lemma)

    @cached_property
    def rules(self) -> RewriteRules:
        """The rules that turn the ending of a lemma, without its accents, into that of a gloss with the same stem."""
        return RewriteRules(
            (upos, fold_case_and_accents(lemma), lowercase_form(gloss))
            for lemma, glosses in self.glosses_by_lemma.items()
            for upos, gloss in glosses.items()
            if fold_case_and_accents(lemma)[:2] == lowercase_form(gloss)[:2]
        )
