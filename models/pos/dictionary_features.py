"""Features of a word from simplemma's dictionary, which has lemmas but no tags.

How a word differs from its lemma, and how many forms that lemma has, tell a verb from a noun even if the gold has
neither. Saved models have weights for these strings, so they must not change.
"""

from collections.abc import Sequence

import numpy as np

from models.common.arrays import IntArray
from models.common.feature_hashing import SparseFeatures, add_namespace, hash_strings
from models.lemmatization.dictionary import count_lemma_forms, load_dictionary
from models.lemmatization.rewrite_rules import get_rule

# Lemmas with more forms than `MAX_EXACT_FORM_COUNT` are one class, and those with `LARGE_FORM_COUNT` another.
MAX_EXACT_FORM_COUNT = 5
LARGE_FORM_COUNT = 10
# Each feature is repeated under these namespaces, which gives it more weight against the many spelling features.
NAMESPACES = ("dictionary", "dictionary 2", "dictionary 3")
DESCRIPTION_COUNT = 6


def extract_dictionary_features(words: Sequence[str], type_ids: IntArray, language: str) -> SparseFeatures:
    """Return the features of the tokens whose indices in `words`, which are in lower case, are `type_ids`."""
    descriptions = [f"{index} {text}" for word in words for index, text in enumerate(describe_word(word, language))]
    hashes = hash_strings(descriptions).reshape(len(words), DESCRIPTION_COUNT)
    return SparseFeatures(np.hstack([add_namespace(namespace, hashes) for namespace in NAMESPACES]), type_ids)


def describe_word(word: str, language: str) -> list[str]:
    """Return `DESCRIPTION_COUNT` strings for `word`, which is in lower case. The first is its lemma, if it has one."""
    dictionary = load_dictionary(language)
    lemma = dictionary.get(word)
    if lemma is None:
        return [f"unknown {word.capitalize() in dictionary}"] * DESCRIPTION_COUNT
    form_count = count_lemma_forms(language)[lemma]
    size = LARGE_FORM_COUNT if form_count >= LARGE_FORM_COUNT else min(form_count, MAX_EXACT_FORM_COUNT)
    is_lemma = word == lemma
    # The dictionary has one lemma for each form. The forms that are one letter away reveal its other readings.
    neighbour_lemmas = [dictionary.get(neighbour) for neighbour in (word + "s", word + "e", word[:-1])]
    neighbours = [(other is not None, other in (word, lemma)) for other in neighbour_lemmas]
    return [
        lemma,
        ">".join(get_rule(word, lemma)),
        f"{is_lemma} {lemma[-2:]}",
        f"{is_lemma} {size}",
        f"{is_lemma} {size} {word[-2:]}",
        f"{neighbours} {size}",
    ]
