"""The sense inventory: each word's candidate synsets, with their probabilities before the context is considered.

A word key is a normalized word, "#" and a word class, such as "taux_d_intérêt#n". A row is the index of a word key in
`Inventory.word_keys`. A synset index is an index in `Inventory.synset_ids`.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
from rapidfuzz import fuzz, process
from scipy.sparse import csr_array

from corpora.core.document import Sentence, Token
from corpora.core.normalization import fold_case_and_accents
from corpora.core.tagsets import WORDNET_CLASSES
from models.common.arrays import BoolArray, FloatArray, IntArray
from models.lemmatization.dictionary import WordnetIndex, lemmatize_form
from models.wsd.array_operations import concatenate_ranges
from models.wsd.candidates import CandidateBatch
from models.wsd.data import WORD_CLASS_BY_UPOS, DocumentChunk, Instance, normalize_word
from models.wsd.serialization import ArchiveKey

# Begins the keys of the English words in another language's inventory, which match names and loanwords. Saved models
# contain it.
ENGLISH_PREFIX = "="
# The row of a word that is not in the inventory.
NO_ROW = -1
# The order in which word classes are tried for an untagged token.
ALL_WORD_CLASSES = "nvar"


@dataclass
class Inventory:
    """The words of `language` and their candidates, which `priors.build_inventory` computes."""

    ARCHIVE_PREFIX: ClassVar[str] = "Inventory"

    language: Annotated[str, ArchiveKey("language")]
    synset_ids: Annotated[list[str], ArchiveKey("synset_ids")]
    word_keys: Annotated[list[str], ArchiveKey("words")]
    # (word_count + 1,): row i has the candidates from offsets[i] up to offsets[i + 1], the most probable first.
    offsets: Annotated[IntArray, ArchiveKey("starts")]
    # Each (candidate_count,): the synset index, P(synset | word), and the total weight of the training examples.
    synset_indices: Annotated[IntArray, ArchiveKey("synsets")]
    priors: Annotated[FloatArray, ArchiveKey("priors")]
    example_counts: Annotated[FloatArray, ArchiveKey("counts")]
    # (synset_count,): whether the synset is a proper name, such as that of a country.
    is_name_synset: Annotated[BoolArray, ArchiveKey("names")]
    # Archives of format version 1 have neither of these two. (word_count,): the number of the word's gold examples.
    word_gold_counts: Annotated[FloatArray, ArchiveKey("gold_counts")] = field(default_factory=lambda: np.empty(0))
    # (synset_count,): the synset's number of occurrences in English.
    synset_counts: Annotated[FloatArray, ArchiveKey("synset_counts")] = field(default_factory=lambda: np.empty(0))

    def __post_init__(self) -> None:
        if not len(self.synset_counts):
            self.synset_counts = np.zeros(len(self.synset_ids), np.float32)

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each word key."""
        return {word_key: row for row, word_key in enumerate(self.word_keys)}

    @cached_property
    def indices_by_synset_id(self) -> dict[str, int]:
        return {synset_id: index for index, synset_id in enumerate(self.synset_ids)}

    @cached_property
    def word_example_counts(self) -> FloatArray:
        """(word_count,): the total weight of each word's training examples."""
        return np.add.reduceat(self.example_counts, self.offsets[:-1])

    @cached_property
    def prior_matrix(self) -> csr_array:
        """`priors` as a (word_count, synset_count) matrix."""
        shape = (len(self.word_keys), len(self.synset_ids))
        return csr_array((self.priors, self.synset_indices, self.offsets), shape=shape, copy=True)

    @cached_property
    def wordnet(self) -> WordnetIndex:
        """The language's single words, as candidates for the lemmatizer."""
        return WordnetIndex(
            split_word_key(word_key)
            for word_key in self.word_keys
            if "_" not in word_key and not word_key.startswith(ENGLISH_PREFIX)
        )

    @cached_property
    def expression_prefixes(self) -> set[str]:
        """The proper prefixes, in whole words, of the language's multiword expressions."""
        prefixes: set[str] = set()
        for word_key in self.word_keys:
            if "_" in word_key and not word_key.startswith(ENGLISH_PREFIX):
                words = word_key.split("_")
                prefixes.update("_".join(words[:end]) for end in range(1, len(words)))
        return prefixes

    @cached_property
    def _rows_by_folded_key(self) -> dict[str, int]:
        return {fold_case_and_accents(key): row for row, key in enumerate(self.word_keys) if not key.isascii()}

    @cached_property
    def _folded_words_by_class(self) -> dict[str, tuple[list[int], list[str]]]:
        """For each word class, two parallel lists: its rows, and their words without accents."""
        words_by_class: dict[str, tuple[list[int], list[str]]] = {}
        for row, word_key in enumerate(self.word_keys):
            word, word_class = split_word_key(word_key)
            rows, words = words_by_class.setdefault(word_class, ([], []))
            rows.append(row)
            words.append(fold_case_and_accents(word.lstrip(ENGLISH_PREFIX)))
        return words_by_class

    def is_name(self, row: int) -> bool:
        """Whether the most probable synset of `row` is a proper name."""
        first_candidate = self.offsets[row]
        synset_index = self.synset_indices[first_candidate]
        return bool(self.is_name_synset[synset_index])

    def get_english_row(self, word_key: str) -> int:
        """Return the row of an English word, which it shares with any homograph in the language, or `NO_ROW`."""
        return self.rows.get(ENGLISH_PREFIX + word_key, self.rows.get(word_key, NO_ROW))

    def get_word_class(self, row: int) -> str:
        return self.word_keys[row][-1]

    def is_attested(self, row: int) -> bool:
        """Whether the word of `row` has any training example."""
        return bool(self.word_example_counts[row])

    def find_token_row(self, token: Token) -> int:
        """Return the row of `token` if it is a content word or is untagged, and otherwise `NO_ROW`."""
        if not token.upos:
            return self._find_row([normalize_word(token.lemma), normalize_word(token.form)], ALL_WORD_CLASSES)
        word_class = WORD_CLASS_BY_UPOS.get(token.upos)
        if not word_class:
            return NO_ROW
        lemma = normalize_word(token.lemma)
        # The most common case, without the cost of `_find_row`.
        row = self.rows.get(build_word_key(lemma, word_class))
        if row is not None:
            return row
        return self._find_row([lemma, normalize_word(token.form)], word_class)

    def find_instance_row(self, sentence: Sentence, instance: Instance) -> int:
        """Return the row of `instance`, or `NO_ROW` if neither the language nor English has it in its word class."""
        word_classes = get_instance_word_classes(sentence, instance)
        return self._find_row(list(iter_citation_forms(sentence, instance, self.language)), word_classes)

    def guess_instance_row(self, sentence: Sentence, instance: Instance) -> int:
        """Return a row for any `instance`: that of a part of it, of another word class, or of a similar spelling."""
        token = sentence.tokens[instance.head_index]
        word_classes = _get_word_classes(token)
        lemma = normalize_word(token.lemma)
        parts = lemma.split("_")
        if self.language == "en":
            # The head of an English compound comes last.
            parts.reverse()
        words = []
        for part in (lemma, *parts):
            words += [part, normalize_word(lemmatize_form(part, self.language, token.upos))]
        for classes in (word_classes, ALL_WORD_CLASSES):
            row = self._find_row(words, classes)
            if row != NO_ROW:
                return row
        return self._find_most_similar_row(lemma, word_classes[0])

    def get_candidates(self, chunk: DocumentChunk, *, guess_unknown: bool = False) -> CandidateBatch:
        """Return the candidates of the instances of `chunk`. Unknown words are left out, unless `guess_unknown`."""
        found_indices = []
        found_rows = []
        for index, instance in enumerate(chunk.instances):
            sentence = chunk.get_sentence(instance)
            row = self.find_instance_row(sentence, instance)
            if row == NO_ROW and guess_unknown:
                row = self.guess_instance_row(sentence, instance)
            if row != NO_ROW:
                found_indices.append(index)
                found_rows.append(row)
        word_rows = np.array(found_rows, np.intp)
        starts = self.offsets[word_rows]
        lengths = self.offsets[word_rows + 1] - starts
        offsets, segment_ids, candidate_indices = concatenate_ranges(starts, lengths)
        return CandidateBatch(
            chunk=chunk,
            token_rows=[[self.find_token_row(token) for token in sentence.tokens] for sentence in chunk.sentences],
            instance_indices=np.array(found_indices, np.intp),
            word_rows=word_rows,
            offsets=offsets,
            segment_ids=segment_ids,
            candidate_indices=candidate_indices,
            synset_indices=self.synset_indices[candidate_indices],
            priors=self.priors[candidate_indices],
        )

    def _find_row(self, words: Sequence[str], word_classes: str) -> int:
        """Return the row of the first of `words` that matches: exactly, or else without accents or in English."""
        word_keys = [build_word_key(word, word_class) for word in words for word_class in word_classes]
        for word_key in word_keys:
            if word_key in self.rows:
                return self.rows[word_key]
        for folded_key in map(fold_case_and_accents, word_keys):
            if folded_key in self._rows_by_folded_key:
                return self._rows_by_folded_key[folded_key]
            if folded_key in self.rows:
                return self.rows[folded_key]
            if ENGLISH_PREFIX + folded_key in self.rows:
                return self.rows[ENGLISH_PREFIX + folded_key]
        return NO_ROW

    def _find_most_similar_row(self, word: str, word_class: str) -> int:
        """Return the row nearest to `word` in edit distance, in `word_class` if the inventory has that class."""
        rows, words = self._folded_words_by_class.get(word_class) or next(iter(self._folded_words_by_class.values()))
        [(_match, _similarity, index)] = process.extract(fold_case_and_accents(word), words, scorer=fuzz.ratio, limit=1)
        return rows[index]


def build_word_key(word: str, word_class: str) -> str:
    return f"{word}#{word_class}"


def split_word_key(word_key: str) -> tuple[str, str]:
    """Return (word, word class)."""
    return word_key[:-2], word_key[-1]


def _get_word_classes(token: Token) -> str:
    """Return the word classes that `token` may have, one character for each."""
    return WORDNET_CLASSES.get(token.upos, ALL_WORD_CLASSES)


def get_instance_word_classes(sentence: Sentence, instance: Instance) -> str:
    """Return the word class of the senses of `instance` if it has any, or else those that its head may have."""
    if senses := instance.senses or instance.hint_senses:
        return senses[0][-1]
    return _get_word_classes(sentence.tokens[instance.head_index])


def iter_citation_forms(sentence: Sentence, instance: Instance, language: str) -> Iterator[str]:
    """Yield the normalized words under which a dictionary may list `instance`, the most likely first."""
    head = sentence.tokens[instance.head_index]
    head_lemma = normalize_word(head.lemma)
    head_form = normalize_word(head.form)
    if not instance.span_indices:
        yield head_lemma
        yield head_form
        if "_" in head_lemma:
            yield "_".join(normalize_word(lemmatize_form(part, language)) for part in head_lemma.split("_"))
        return

    indices = sorted({instance.head_index, *instance.span_indices})
    tokens = [sentence.tokens[index] for index in indices]
    forms = [normalize_word(token.form) for token in tokens]
    head_position = indices.index(instance.head_index)
    yield "_".join([*forms[:head_position], head_lemma, *forms[head_position + 1 :]])
    yield "_".join(forms)
    # A file may give the head the lemma of the whole expression.
    if head_lemma.count("_") > head_form.count("_"):
        yield head_lemma
    else:
        yield "_".join(normalize_word(token.lemma) for token in tokens)


def select_word_key(sentence: Sentence, instance: Instance, language: str, dictionary_keys: Container[str]) -> str:
    """Return the word key of a labelled `instance`: one of `dictionary_keys` if possible, and otherwise its lemmas."""
    word_class = instance.senses[0][-1]
    word_keys = [build_word_key(word, word_class) for word in iter_citation_forms(sentence, instance, language)]
    lemma_key = word_keys[-1] if instance.span_indices else word_keys[0]
    return next((word_key for word_key in word_keys if word_key in dictionary_keys), lemma_key)
