"""The lemmas that a language's gold or its lexicons attest, and what can be derived from them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

from msgspec import Struct

from corpora.core.document import Token
from corpora.core.normalization import fold_case_and_accents
from models.lemmatization.rewrite_rules import RewriteRules
from models.pos.transposition import lowercase_form

# Rules are learned from at most this many words, which bounds the time that a large lexicon takes to load.
MAX_RULE_WORD_COUNT = 30_000


class LemmaTable(Struct, dict=True):
    """Occurrence counts by word in lower case, then by UPOS, then by lemma as it was written."""

    counts: dict[str, dict[str, dict[str, int]]] = {}

    @classmethod
    def from_entries(cls, entries: Iterable[tuple[str, str, str]]) -> Self:
        """Count `entries`, which are (form, UPOS, lemma). Those without a lemma are skipped."""
        counts: dict[str, dict[str, dict[str, int]]] = {}
        for (form, upos, lemma), count in Counter(entries).items():
            if form and lemma:
                lemma_counts = counts.setdefault(lowercase_form(form), {}).setdefault(upos, {})
                lemma_counts[lemma] = lemma_counts.get(lemma, 0) + count
        return cls(counts)

    @classmethod
    def from_tokens(cls, tokens: Iterable[Token]) -> Self:
        return cls.from_entries((token.form, token.upos, token.lemma) for token in tokens)

    def get_lemma_counts(self, word: str, upos: str) -> dict[str, int]:
        return self.counts.get(word, {}).get(upos, {})

    def iter_entries(self) -> Iterator[tuple[str, str, str]]:
        """Yield (UPOS, word, its most frequent lemma) once for each word and UPOS."""
        for word, counts_by_tag in self.counts.items():
            for upos, counts in counts_by_tag.items():
                yield upos, word, max(counts, key=counts.__getitem__)

    @cached_property
    def rules(self) -> RewriteRules:
        """The rules from words to their lemmas in lower case."""
        entries = list(self.iter_entries())
        step = len(entries) // MAX_RULE_WORD_COUNT + 1
        return RewriteRules((upos, word, lowercase_form(lemma)) for upos, word, lemma in entries[::step])

    @cached_property
    def spellings(self) -> dict[str, dict[str, str]]:
        """Each lemma as it was written, by its lower case and then by UPOS."""
        spellings: dict[str, dict[str, str]] = defaultdict(dict)
        for upos, _word, lemma in self.iter_entries():
            spellings[lowercase_form(lemma)].setdefault(upos, lemma)
        return dict(spellings)

    @cached_property
    def words_by_folded_form(self) -> dict[str, list[str]]:
        return group_by_folded_form(self.counts)

    @cached_property
    def lemmas_by_folded_form(self) -> dict[str, list[str]]:
        return group_by_folded_form(self.spellings)

    @cached_property
    def capitalization_votes(self) -> Counter[str]:
        """By UPOS, the number of capitalized lemmas minus the number of others."""
        votes: Counter[str] = Counter()
        for upos, _word, lemma in self.iter_entries():
            votes[upos] += 1 if lemma[0].isupper() else -1
        return votes


def group_by_folded_form(words: Iterable[str]) -> dict[str, list[str]]:
    """Return `words` by their spelling without case and accents."""
    groups: dict[str, list[str]] = defaultdict(list)
    for word in words:
        groups[fold_case_and_accents(word)].append(word)
    return dict(groups)
