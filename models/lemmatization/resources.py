"""What a lemmatizer knows of a language without its gold: raw text, lexicons, and the lemmas of related languages."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct, field

from corpora.core.document import Token
from corpora.core.normalization import fold_case_and_accents
from models.lemmatization.dictionary import get_synset_upos, has_dictionary
from models.lemmatization.lemma_table import LemmaTable, group_by_folded_form
from models.lemmatization.rewrite_rules import get_rule
from models.pos.transposition import ALTERNATIVE_SEPARATOR, WordList, is_rule, lowercase_form

# `estimate_rule_support` checks at most this many words, and adds `SUPPORT_SMOOTHING` to their number.
SUPPORT_SAMPLE_SIZE = 40
SUPPORT_SMOOTHING = 3
# A stem has at least this many characters.
MIN_STEM_LENGTH = 2
# The rules of a related language count this much less than those of the language before it.
RELATED_LANGUAGE_DECAY = 0.3
_LAST_CODE_POINT = "\U0010ffff"


class LemmaResources(Struct, dict=True):
    """It does not depend on the language's gold, so a retraining reuses it."""

    language: str
    # The frequency of each word of the raw text, in lower case.
    word_counts: dict[str, int] = {}
    # The inflected forms of imported lexicons, and the headwords of wordnets.
    lexicon: LemmaTable = field(default_factory=LemmaTable)
    # The gold of each related language, most useful first.
    related_tables: list[LemmaTable] = []
    # The word list: see `models.pos.transposition`.
    word_pairs: dict[str, str] = {}

    @cached_property
    def word_list(self) -> WordList:
        return WordList(self.word_pairs)

    @cached_property
    def words_by_folded_form(self) -> dict[str, list[str]]:
        return group_by_folded_form(self.word_counts)

    @cached_property
    def _words_by_equivalent(self) -> dict[str, list[str]]:
        """The word list in reverse."""
        words: dict[str, list[str]] = defaultdict(list)
        for word, equivalents in self.word_pairs.items():
            if not is_rule(word):
                for equivalent in equivalents.split(ALTERNATIVE_SEPARATOR):
                    words[lowercase_form(equivalent)].append(lowercase_form(word))
        return dict(words)

    @cached_property
    def _reversed_words(self) -> list[str]:
        return sorted(word[::-1] for word in self.word_counts)

    @cached_property
    def _support_cache(self) -> dict[tuple[str, str], float]:
        return {}

    def estimate_rule_support(self, removed: str, appended: str) -> float:
        """Return the share of the raw words that end in `removed` and are also attested with `appended` instead."""
        if (removed, appended) not in self._support_cache:
            start = bisect_left(self._reversed_words, removed[::-1])
            end = bisect_left(self._reversed_words, removed[::-1] + _LAST_CODE_POINT)
            sample = self._reversed_words[start : end : (end - start) // SUPPORT_SAMPLE_SIZE + 1]
            stems = [word[len(removed) :][::-1] for word in sample if len(word) > len(removed) + MIN_STEM_LENGTH]
            attested_count = sum(stem + appended in self.word_counts for stem in stems)
            # One of the attested words is the one that is being lemmatized.
            self._support_cache[removed, appended] = max(attested_count - 1, 0) / (len(stems) + SUPPORT_SMOOTHING)
        return self._support_cache[removed, appended]

    def apply_rules(self, word: str, upos: str) -> dict[str, float]:
        """Return the probability of each lemma of `word`, by the rules of the related languages and the lexicon."""
        probabilities: dict[str, float] = defaultdict(float)
        transposed_word = self.word_list.apply_rules(word)
        for table, share in self._weighted_tables:
            for lemma, probability in table.rules.rewrite_word(word, upos).items():
                probabilities[lemma] += share * probability / 2
            for lemma, probability in table.rules.rewrite_word(transposed_word, upos).items():
                probabilities[_restore_stem(word, transposed_word, lemma)] += share * probability / 2
        return self.lexicon.rules.rewrite_word(word, upos, probabilities) if self._has_inflections else probabilities

    def estimate_lemma_probability(self, word: str, upos: str) -> float:
        """Return the probability that `word` is its own lemma, by the rules of the related languages."""
        estimates = [
            share * table.rules.estimate_unchanged_probability(word, upos, 0.5)
            for table, share in self._weighted_tables
        ]
        return sum(estimates) if estimates else 0.5

    @cached_property
    def _has_inflections(self) -> bool:
        """Whether the lexicon is more than a list of headwords, from which only the empty rule would be learned."""
        inflected_count = sum(word != lowercase_form(lemma) for _upos, word, lemma in self.lexicon.iter_entries())
        return 3 * inflected_count > len(self.lexicon.counts)

    @cached_property
    def _weighted_tables(self) -> list[tuple[LemmaTable, float]]:
        weights = [RELATED_LANGUAGE_DECAY**index for index in range(len(self.related_tables))]
        return [(table, weight / sum(weights)) for table, weight in zip(self.related_tables, weights, strict=True)]

    def transfer_lemmas(self, word: str, upos: str) -> dict[str, float]:
        """Return lemmas of `word` by way of a related language: `las` is `les`, whose lemma `el` is `lo` or `eth`.

        Their weights sum to at most 1, in proportion to their frequencies in the raw text.
        """
        for table in self.related_tables:
            equivalents = [*map(lowercase_form, self.word_list.find_equivalents(word)), word]
            for equivalent in equivalents:
                if counts := table.get_lemma_counts(equivalent, upos):
                    related_lemma = lowercase_form(max(counts, key=counts.__getitem__))
                    return self._translate_back(related_lemma)
        return {}

    def _translate_back(self, related_lemma: str) -> dict[str, float]:
        words = [*self._words_by_equivalent.get(related_lemma, ()), related_lemma]
        # An elided form is never a lemma.
        counts = Counter({word: self.word_counts.get(word, 0) + 1 for word in words if "'" not in word})
        return {word: count / counts.total() for word, count in counts.most_common(3)}

    def is_related_lemma(self, word: str, upos: str) -> bool:
        """Whether `word`, or its transposition, is a lemma with `upos` in a related language, ignoring accents."""
        equivalents = self.word_list.find_equivalents(word) or [self.word_list.apply_rules(word)]
        return any(
            upos in table.spellings[lemma]
            for table in self.related_tables
            for equivalent in {word, *equivalents}
            for lemma in table.lemmas_by_folded_form.get(fold_case_and_accents(equivalent), ())
        )


def build_lemma_resources(
    language: str,
    raw_sentences: Iterable[Sequence[str]],
    related_tables: Sequence[LemmaTable],
    lexicon_tokens: Iterable[Token] = (),
    senses: Iterable[tuple[str, str]] = (),
) -> LemmaResources:
    """`lexicon_tokens` are the entries of tag lexicons, and `senses` are the (lemma, synset id) of wordnets."""
    word_counts = Counter(lowercase_form(form) for forms in raw_sentences for form in forms)
    entries = [(token.form, token.upos, token.lemma) for token in lexicon_tokens]
    # Wordnets that were built automatically list inflected forms too, so a dictionary is preferred to them.
    if not has_dictionary(language):
        entries += [(lemma, get_synset_upos(synset_id), lemma) for lemma, synset_id in senses if " " not in lemma]
    return LemmaResources(language, dict(word_counts), LemmaTable.from_entries(entries), list(related_tables))


def _restore_stem(word: str, transposed_word: str, transposed_lemma: str) -> str:
    """Return the lemma of `word` that corresponds to `transposed_lemma`, the lemma of `transposed_word`."""
    removed, appended = get_rule(transposed_word, transposed_lemma)
    if word.endswith(removed):
        return word.removesuffix(removed) + appended
    return transposed_lemma
