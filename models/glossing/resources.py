"""What a glosser knows without gold: the vocabulary of the gloss language, and translations from lexicons."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from heapq import nlargest

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import Indel

from corpora.core.document import Token
from corpora.core.normalization import fold_case_and_accents
from models.lemmatization.dictionary import count_lemma_forms, get_synset_upos, has_dictionary
from models.pos.transposition import WordList, lowercase_form

# `find_cognates` returns at most this many words, each with at least this similarity, from 0 to 1.
COGNATE_COUNT = 8
MIN_COGNATE_SIMILARITY = 0.6
# The wordnets give a lemma at most this many translations.
MAX_TRANSLATION_COUNT = 6
# Letters that related languages often exchange. A cognate starts with a letter of the same group.
_INITIAL_GROUPS = ("aeiouy", "ckq", "fh", "gj", "bv", "sz")
_GROUP_BY_INITIAL = {letter: group for group in _INITIAL_GROUPS for letter in group}
_REPEATED_LETTER = re.compile(r"(.)\1")


class GlossResources(Struct, dict=True):
    """For one language and one gloss language. It does not depend on the gold, so a retraining reuses it."""

    # The lemmas of the gloss language, each with its frequency under each UPOS. A dictionary's have no frequencies.
    vocabulary: dict[str, dict[str, int]] = {}
    # By "class lemma", where the class is a WordNet letter, the weight of each translation through the wordnets.
    pivot_translations: dict[str, dict[str, float]] = {}
    # The word list, and imported bilingual lexicons, which are part of it. Their language is not recorded.
    word_pairs: dict[str, str] = {}

    @cached_property
    def word_list(self) -> WordList:
        return WordList(self.word_pairs)

    @cached_property
    def cognate_index(self) -> CognateIndex:
        return CognateIndex(self.vocabulary)


class CognateIndex:
    """Finds the `words` whose spelling is nearest to that of a query."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words: dict[str, list[str]] = defaultdict(list)
        self._skeletons: dict[str, list[str]] = defaultdict(list)
        for word in words:
            skeleton = build_skeleton(word)
            self._words[_get_initial_group(skeleton)].append(word)
            self._skeletons[_get_initial_group(skeleton)].append(skeleton)

    def find_cognates(self, query: str, limit: int = COGNATE_COUNT) -> list[tuple[str, float]]:
        """Return the nearest words and their similarities, best first."""
        skeleton = build_skeleton(query)
        group = _get_initial_group(skeleton)
        matches = process.extract(
            skeleton,
            self._skeletons.get(group, []),
            scorer=Indel.normalized_similarity,
            limit=limit,
            score_cutoff=MIN_COGNATE_SIMILARITY,
        )
        return [(self._words[group][index], similarity) for _skeleton, similarity, index in matches]


def build_skeleton(word: str) -> str:
    """Return `word` without case, accents or doubled letters, which vary most between related languages."""
    return _REPEATED_LETTER.sub(r"\1", fold_case_and_accents(word))


def _get_initial_group(skeleton: str) -> str:
    return _GROUP_BY_INITIAL.get(skeleton[:1], skeleton[:1])


def build_gloss_resources(
    gloss_language: str,
    gloss_tokens: Iterable[Token],
    gloss_senses: Iterable[tuple[str, str]],
    senses: Iterable[tuple[str, str]],
) -> GlossResources:
    """`gloss_tokens` are gold in `gloss_language`. Senses are (lemma, synset id), in it and in the glossed language."""
    vocabulary: dict[str, Counter[str]] = {lemma: Counter() for lemma in count_lemma_forms(gloss_language)}
    for token in gloss_tokens:
        if token.lemma.isalpha():
            vocabulary.setdefault(token.lemma, Counter())[token.upos] += 1
    glosses_by_synset: dict[str, Counter[str]] = defaultdict(Counter)
    for lemma, synset_id in gloss_senses:
        glosses_by_synset[synset_id][lemma] += 1
        # A lemma's number of senses stands in for its frequency.
        if lemma in vocabulary or not has_dictionary(gloss_language):
            vocabulary.setdefault(lemma, Counter())[get_synset_upos(synset_id)] += 1
    translations = _build_pivot_translations(senses, glosses_by_synset)
    return GlossResources({lemma: dict(counts) for lemma, counts in vocabulary.items()}, translations)


def _build_pivot_translations(
    senses: Iterable[tuple[str, str]], glosses_by_synset: Mapping[str, Mapping[str, int]]
) -> dict[str, dict[str, float]]:
    """Return `GlossResources.pivot_translations` for `senses`, which are (lemma, synset id).

    `glosses_by_synset` has the lemmas of the gloss language, each with the number of wordnets that list it.
    """
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for lemma, synset_id in senses:
        counts = glosses_by_synset.get(synset_id, {})
        for gloss, count in counts.items():
            weights[f"{synset_id[-1]} {lowercase_form(lemma)}"][gloss] += count / sum(counts.values())
    translations = {}
    for key, gloss_weights in weights.items():
        total = sum(gloss_weights.values())
        best_items = nlargest(MAX_TRANSLATION_COUNT, gloss_weights.items(), key=lambda item: item[1])
        translations[key] = {gloss: round(weight / total, 3) for gloss, weight in best_items}
    return translations
