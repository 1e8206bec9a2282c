"""The sparse features of the `light` and `encoder` recipes, in the original and the transposed spelling.

Saved models depend on the exact strings that this module hashes, including word shapes and consonant skeletons.
"""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from corpora.core.normalization import fold_case_and_accents
from models.common.arrays import BoolArray, HashArray
from models.common.feature_hashing import (
    AffixHasher,
    SparseFeatures,
    TokenIndex,
    add_namespace,
    conjoin_features,
    find_vocabulary_indices,
    hash_strings,
)
from models.pos import feature_namespaces as namespaces
from models.pos.data import Words
from models.pos.transposition import ALTERNATIVE_SEPARATOR, WordList, lowercase_form

# The longest affixes of the token itself.
MAX_PREFIX_LENGTH = 4
MAX_SUFFIX_LENGTH = 5
MAX_ACCENTED_SUFFIX_LENGTH = 3
# The longest suffix that is paired with the token's shape.
MAX_SHAPE_SUFFIX_LENGTH = 2
# The suffixes of the two adjacent tokens.
MIN_CONTEXT_SUFFIX_LENGTH = 2
MAX_CONTEXT_SUFFIX_LENGTH = 3

# Dialects and writers differ in vowels, voicing and doubled letters, so a consonant skeleton has none of them.
_SKELETON_TRANSLATION = bytes.maketrans(b"bdgvwzcqj", b"ptkffskks")
_SKELETON_DELETIONS = b"aeiouyh'-"
_DIGIT = re.compile(r"\d")
_ALPHANUMERIC = re.compile(r"[^\W_]")


def compute_shape(form: str) -> str:
    """Return the case pattern of `form`, or "." for punctuation, then marks for a digit, hyphen and apostrophe."""
    if not form:
        return ""
    if form.isalpha():
        return _get_case_pattern(form)
    shape = _get_case_pattern(form) if _ALPHANUMERIC.search(form) else "."
    if _DIGIT.search(form):
        shape += "9"
    if "-" in form:
        shape += "-"
    if "'" in lowercase_form(form):
        shape += "'"
    return shape


def _get_case_pattern(form: str) -> str:
    if form.islower():
        return "a"
    if form.isupper() and len(form) > 1:
        return "A"
    if form[0].isupper():
        return "Aa"
    return "x"


def compute_skeletons(words: list[str]) -> list[str]:
    """Return the consonant skeleton of each of `words`, which are in lower case: `gatta` and `cat` both give `kt`."""
    # Processing all the words as one byte string is ten times faster than a loop over them.
    joined = "\n".join(word.replace("\n", " ") for word in words).encode()
    codes = np.frombuffer(joined.translate(_SKELETON_TRANSLATION, _SKELETON_DELETIONS), np.uint8)
    previous_codes = np.append(np.uint8(0), codes[:-1])
    is_visible_ascii = (codes > ord(" ")) & (codes < 128)
    is_doubled = (codes == previous_codes) & is_visible_ascii
    return codes[~is_doubled].tobytes().decode().split("\n")


class SpellingFeatures:
    """The features of `tokens` in one spelling, under `namespace`.

    `words` has that spelling of each word type, in lower case. `shape_hashes` and `word_hashes` are (type_count, 1).
    """

    def __init__(self, namespace: str, tokens: TokenIndex, words: list[str], shape_hashes: HashArray) -> None:
        self.namespace = namespace
        self.tokens = tokens
        self.words = words
        self.shape_hashes = shape_hashes
        self.folded_words = [word if word.isascii() else fold_case_and_accents(word) for word in words]
        self.word_hashes = hash_strings(self.folded_words)
        self._affixes = AffixHasher(self.folded_words)

    def is_in_vocabulary(self, vocabulary: HashArray) -> BoolArray:
        """Return (type_count, 1): whether each word type was in the training data of the CRF with `vocabulary`."""
        return find_vocabulary_indices(vocabulary, add_namespace(self.namespace, self.word_hashes)) > 0

    @cached_property
    def word_features(self) -> SparseFeatures:
        """The features that depend only on the token's own word."""
        hashes = [
            self.word_hashes,
            self._affixes.hash_suffixes(MAX_SUFFIX_LENGTH),
            self._affixes.hash_prefixes(MAX_PREFIX_LENGTH),
            self._affixes.hash_trigrams(),
            add_namespace(namespaces.CONSONANT_SKELETON, hash_strings(compute_skeletons(self.folded_words))),
            add_namespace(namespaces.ACCENTED_FORM, hash_strings(self.words)),
            add_namespace(namespaces.ACCENTED_FORM, AffixHasher(self.words).hash_suffixes(MAX_ACCENTED_SUFFIX_LENGTH)),
            add_namespace(namespaces.SHAPE, self.shape_hashes),
            conjoin_features(self._affixes.hash_suffixes(MAX_SHAPE_SUFFIX_LENGTH), self.shape_hashes),
            add_namespace(namespaces.BIAS, np.ones_like(self.shape_hashes)),
        ]
        return SparseFeatures(add_namespace(self.namespace, np.hstack(hashes)), self.tokens.type_ids)

    @cached_property
    def all_features(self) -> list[SparseFeatures]:
        """`word_features`, and the features of the two tokens on either side."""
        suffix_hashes = self._affixes.hash_suffixes(MAX_CONTEXT_SUFFIX_LENGTH, MIN_CONTEXT_SUFFIX_LENGTH)
        shape_hashes = add_namespace(namespaces.SHAPE, self.shape_hashes)
        adjacent_hashes = np.hstack([self.word_hashes, suffix_hashes, shape_hashes])
        return [
            self.word_features,
            self._build_context_features(adjacent_hashes, -1),
            self._build_context_features(adjacent_hashes, 1),
            self._build_context_features(self.word_hashes, -2),
            self._build_context_features(self.word_hashes, 2),
            self._build_shape_trigram_features(),
            self._build_bigram_features(),
        ]

    def _build_context_features(self, type_hashes: HashArray, offset: int) -> SparseFeatures:
        """Give each token the row of `type_hashes` that belongs to the token at `offset` from it."""
        namespace = namespaces.CONTEXT_TEMPLATE.format(spelling=self.namespace, offset=offset)
        return SparseFeatures(add_namespace(namespace, type_hashes), self.tokens.get_type_ids(offset))

    def _build_shape_trigram_features(self) -> SparseFeatures:
        """Return the joint shape of each token and its two neighbours, and the shape of a sentence's first token."""
        # There are few distinct shapes, so the table has a row for each possible trigram rather than for each token.
        shapes, shape_ids = np.unique(self.shape_hashes[:, 0], return_inverse=True)
        dimensions = (len(shapes),) * 3
        token_shape_ids = tuple(shape_ids[self.tokens.get_type_ids(offset)] for offset in (-1, 0, 1))
        row_indices = np.ravel_multi_index(token_shape_ids, dimensions)

        trigram_shape_ids = np.indices(dimensions).reshape(3, -1, 1)
        previous, current, following = shapes[trigram_shape_ids]
        trigram_hashes = conjoin_features(conjoin_features(previous, current), following)
        # Type 0, the padding, has a shape of its own.
        is_sentence_initial = previous == self.shape_hashes[0]
        hashes = [
            add_namespace(namespaces.SHAPE_TRIGRAM, trigram_hashes),
            add_namespace(namespaces.SENTENCE_INITIAL_SHAPE, current * is_sentence_initial),
        ]
        return SparseFeatures(add_namespace(self.namespace, np.hstack(hashes)), row_indices)

    def _build_bigram_features(self) -> SparseFeatures:
        def hash_bigrams(template: str, offset: int) -> HashArray:
            """Pair the word at `offset` from each token with the word after it."""
            first_hashes = add_namespace(template.format(spelling=self.namespace), self.word_hashes)
            first_ids = self.tokens.get_type_ids(offset)
            second_ids = self.tokens.get_type_ids(offset + 1)
            return conjoin_features(first_hashes[first_ids], self.word_hashes[second_ids])

        hashes = [
            hash_bigrams(namespaces.PREVIOUS_BIGRAM_TEMPLATE, -1),
            hash_bigrams(namespaces.NEXT_BIGRAM_TEMPLATE, 0),
        ]
        return SparseFeatures(np.hstack(hashes), np.arange(len(self.tokens)))


class SentenceBatch:
    """Sentences with their sparse features, which are computed on demand and shared by all the models that use them."""

    def __init__(self, sentences: Sequence[Words], word_list: WordList) -> None:
        self.tokens = TokenIndex(sentences)
        self.word_list = word_list
        self.lowercase_types = [lowercase_form(form) for form in self.tokens.types]
        self._shape_hashes = hash_strings([compute_shape(form) for form in self.tokens.types])

    @cached_property
    def original(self) -> SpellingFeatures:
        return SpellingFeatures(namespaces.ORIGINAL_SPELLING, self.tokens, self.lowercase_types, self._shape_hashes)

    @cached_property
    def transposed(self) -> SpellingFeatures:
        """The related language's spelling.

        A word with several equivalents is spelled as all of them, such as `a|ha`. The transfer model is trained on such
        strings too, as words of their own.
        """
        words = []
        for word in self.lowercase_types:
            equivalents = ALTERNATIVE_SEPARATOR.join(self.word_list.find_equivalents(word))
            words.append(equivalents.lower() or self.word_list.apply_rules(word))
        return SpellingFeatures(namespaces.TRANSPOSED_SPELLING, self.tokens, words, self._shape_hashes)
