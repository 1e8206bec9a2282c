"""Lemmatization without training data: simplemma's dictionary where there is one, checked against a wordnet.

A word class is one of WordNet's part-of-speech letters: "n", "v", "a" or "r".
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

import regex
import simplemma
from rapidfuzz.distance import Prefix
from simplemma.strategies.dictionaries.dictionary_factory import DEFAULT_DICTIONARY_FACTORY, SUPPORTED_LANGUAGES

from corpora.core.languages import get_primary_subtag
from corpora.core.tagsets import WORDNET_CLASSES

# A word with one of these tags is its own lemma.
UNINFLECTED_TAGS = ("PROPN", "PUNCT", "NUM", "SYM")

# `find_nearest_lemma` removes at most this many graphemes from the end of a form.
MAX_VERB_SUFFIX_LENGTH = 4
MAX_OTHER_SUFFIX_LENGTH = 1
# It may then append this many characters, for verbs only.
INFINITIVE_ENDING_LENGTH = 2
# It keeps at least this many graphemes: fewer if the form has combining marks, since a grapheme is then a syllable.
MIN_STEM_LENGTH = 3
MIN_SYLLABIC_STEM_LENGTH = 2

# `_filter_infinitives` applies to at least this many verbs. An ending is frequent if it has more than
# `FREQUENT_ENDING_SHARE` of them, and the frequent endings together must have `MIN_FREQUENT_ENDING_COVERAGE`.
MIN_VERB_COUNT = 100
FREQUENT_ENDING_SHARE = 0.03
MIN_FREQUENT_ENDING_COVERAGE = 0.6

_UPOS_BY_WORD_CLASS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}
_LAST_CODE_POINT = "\U0010ffff"


@lru_cache(maxsize=100_000)
def normalize_lemma(word: str) -> str:
    """Return `word` as it is compared with a wordnet's lemmas: `Taux_d’ intérêt` becomes `taux d'intérêt`."""
    return word.lower().replace("_", " ").replace("’", "'").replace("' ", "'")


def get_synset_upos(synset_id: str) -> str:
    return _UPOS_BY_WORD_CLASS.get(synset_id[-1], "X")


class WordnetIndex:
    """A language's normalized lemmas, by synset and by word class. `senses` has (lemma, synset id) pairs, or none."""

    def __init__(self, senses: Iterable[tuple[str, str]] = ()) -> None:
        self.lemmas_by_synset: dict[str, set[str]] = {}
        self._lemmas_by_class: dict[str, set[str]] = {word_class: set() for word_class in WORDNET_CLASSES.values()}
        for word, synset_id in senses:
            lemma = normalize_lemma(word)
            self.lemmas_by_synset.setdefault(synset_id, set()).add(lemma)
            word_class = synset_id[-1]
            if word_class in self._lemmas_by_class:
                self._lemmas_by_class[word_class].add(lemma)
        self._lemmas_by_class["v"] = _filter_infinitives(self._lemmas_by_class["v"])
        self._sorted_lemmas = {word_class: sorted(lemmas) for word_class, lemmas in self._lemmas_by_class.items()}

    def has_lemma(self, lemma: str, word_class: str) -> bool:
        return normalize_lemma(lemma) in self._lemmas_by_class.get(word_class, ())

    def find_nearest_lemma(self, form: str, word_class: str) -> str:
        """Return a lemma that differs from `form` only in a short ending, or "". The longest common prefix wins."""
        form = normalize_lemma(form)
        stem = _get_shortest_stem(form, word_class)
        lemmas = self._sorted_lemmas[word_class]
        max_ending_length = INFINITIVE_ENDING_LENGTH if word_class == "v" else 0
        ranks = {}
        for lemma in lemmas[bisect_left(lemmas, stem) : bisect_left(lemmas, stem + _LAST_CODE_POINT)]:
            prefix_length = Prefix.similarity(lemma, form)
            ending_length = len(lemma) - prefix_length
            if ending_length <= max_ending_length:
                ranks[lemma] = (prefix_length, -ending_length)
        return max(ranks, key=ranks.__getitem__, default="")


def _get_shortest_stem(form: str, word_class: str) -> str:
    """Return the prefix of `form` that its lemma must also have."""
    # Count graphemes, so that a vowel sign stays with the letter that it follows.
    graphemes = regex.findall(r"\X", form)
    max_suffix_length = MAX_VERB_SUFFIX_LENGTH if word_class == "v" else MAX_OTHER_SUFFIX_LENGTH
    min_stem_length = MIN_STEM_LENGTH if len(graphemes) == len(form) else MIN_SYLLABIC_STEM_LENGTH
    return "".join(graphemes[: max(len(graphemes) - max_suffix_length, min_stem_length)])


def _filter_infinitives(verbs: set[str]) -> set[str]:
    """Return the `verbs` that have a frequent ending, or all of them if no few endings dominate.

    Automatically built wordnets list inflected forms and nouns as verbs.
    """
    ending_counts = Counter(verb[-INFINITIVE_ENDING_LENGTH:] for verb in verbs if " " not in verb)
    total = ending_counts.total()
    frequent_counts = {
        ending: count for ending, count in ending_counts.items() if count > FREQUENT_ENDING_SHARE * total
    }
    if len(verbs) < MIN_VERB_COUNT or sum(frequent_counts.values()) < MIN_FREQUENT_ENDING_COVERAGE * total:
        return verbs
    return {verb for verb in verbs if verb[-INFINITIVE_ENDING_LENGTH:] in frequent_counts}


def has_dictionary(language: str) -> bool:
    return get_primary_subtag(language) in SUPPORTED_LANGUAGES


@lru_cache(maxsize=200_000)
def get_dictionary_lemma(form: str, language: str) -> str:
    """Return simplemma's lemma of `form`, or "" if it has no dictionary for `language`."""
    if not has_dictionary(language):
        return ""
    return simplemma.lemmatize(form.replace("’", "'"), get_primary_subtag(language))


@lru_cache
def load_dictionary(language: str) -> Mapping[str, str]:
    """Return simplemma's lemma of each form of `language`. It is empty if simplemma lacks the language."""
    if not has_dictionary(language):
        return {}
    return DEFAULT_DICTIONARY_FACTORY.get_dictionary(get_primary_subtag(language))


@lru_cache
def count_lemma_forms(language: str) -> Counter[str]:
    """Return the number of forms of each lemma in `load_dictionary`."""
    return Counter(load_dictionary(language).values())


def is_dictionary_word(form: str, language: str) -> bool:
    """Whether simplemma's dictionary for `language` has `form`."""
    return bool(form) and has_dictionary(language) and simplemma.is_known(form, get_primary_subtag(language))


def lemmatize_form(form: str, language: str, upos: str = "", wordnet: WordnetIndex | None = None) -> str:
    """Return the lemma of `form`, or else `form` itself, in lower case unless it is an acronym or a name.

    simplemma has one lemma for each form, so it takes `upos` and `wordnet` to tell the noun `été` from the verb `être`.
    """
    if upos in UNINFLECTED_TAGS or not any(map(str.isalpha, form)):
        return form
    is_acronym = form.isupper() and len(form) > 1
    normalized_form = form if is_acronym else form.lower()
    # German nouns keep their capital.
    dictionary_lemma = get_dictionary_lemma(form if upos in ("NOUN", "") else normalized_form, language)
    word_class = WORDNET_CLASSES.get(upos)
    if not word_class or wordnet is None:
        return dictionary_lemma or normalized_form

    if dictionary_lemma:
        is_in_wordnet = wordnet.has_lemma(dictionary_lemma, word_class)
        if word_class == "v":
            if is_in_wordnet:
                return dictionary_lemma
        elif not _is_verb_lemma(dictionary_lemma, normalized_form, wordnet):
            if not is_in_wordnet and wordnet.has_lemma(normalized_form, word_class):
                return normalized_form
            return dictionary_lemma

    # The dictionary has no lemma of this word class.
    if wordnet.has_lemma(normalized_form, word_class):
        return normalized_form
    return wordnet.find_nearest_lemma(form, word_class) or dictionary_lemma or normalized_form


def _is_verb_lemma(lemma: str, form: str, wordnet: WordnetIndex) -> bool:
    """Whether `lemma` results from reading `form` as a verb, as `être` does for `été`."""
    return wordnet.has_lemma(lemma, "v") and not form.startswith(lemma)
