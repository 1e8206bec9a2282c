"""Widen a word's candidates past its language's wordnet, with the senses of its likely English translations.

Those are the English words that are nearest to it for the encoder, that are spelled like it, or that share a synset
with it. So a word that no wordnet lists gets candidates too.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from rapidfuzz import process
from rapidfuzz.distance import Indel
from scipy import sparse
from scipy.sparse import csr_array
from scipy.special import softmax

from corpora.core.normalization import fold_case_and_accents
from models.common.arrays import FloatArray, IntArray
from models.common.subword_embeddings import read_subword_embeddings
from models.wsd.array_operations import normalize_l2
from models.wsd.candidates import CandidateBatch
from models.wsd.data import Lexicons, normalize_word
from models.wsd.inventory import (
    NO_ROW,
    Inventory,
    build_word_key,
    get_instance_word_classes,
    split_word_key,
)
from models.wsd.priors import build_inventory
from models.wsd.scorers.encoder import EncoderScorer
from models.wsd.serialization import ArchiveKey
from models.wsd.static_vectors import embed_words

# The words that are compared with all of English at a time, which bounds the memory.
QUERY_BATCH_SIZE = 32


class TranslationWeights(Struct, frozen=True):
    """The weights of the evidence that an English word translates a word. The field names are stored in archives."""

    # The cosine of their static vectors, and that of the English one with the word's projected vector in context.
    static_similarity: float
    context_similarity: float
    # From 0 to 1, by edit distance.
    spelling_similarity: float
    # log(1 + the English word's count).
    frequency: float
    # The square root of the word's total prior on the English word's synsets.
    shared_synsets: float


class WideningConfig(Struct, frozen=True):
    """The tuned values of a `TranslationIndex`. The field names are stored in archives."""

    # These select `shortlist_length` English words, among which the next give each one's probability.
    shortlist_weights: TranslationWeights
    shortlist_length: int
    weights: TranslationWeights
    # The total prior of the added senses, beside 1 for the inventory's, for a word with no example. It is divided by
    # sqrt(1 + example count) and by (1 + gold count) ** 2, so that three gold examples outweigh everything else.
    max_added_prior: float
    # Below this total, the search is not worth its time.
    min_added_prior: float
    # An added sense needs this share of that total.
    min_sense_share: float


# Tuned on French and Spanish nouns.
WIDENING_CONFIG = WideningConfig(
    shortlist_weights=TranslationWeights(5, 10, 3, 0.3, 8),
    shortlist_length=32,
    weights=TranslationWeights(2.3, 2, 3, 0.25, 5),
    max_added_prior=3,
    min_added_prior=0.5,
    min_sense_share=0.002,
)


class _Word(NamedTuple):
    """A distinct word of a chunk."""

    lemma: str
    word_class: str
    # In the inventory, or `NO_ROW`.
    row: int


class _ClassIndex(NamedTuple):
    """The part of a `TranslationIndex` for one word class."""

    words: list[str]
    priors: csr_array
    # (synset_count, word_count): 1 where the word has the synset.
    synset_words: csr_array
    subword_weights: csr_array
    frequencies: FloatArray


@dataclass
class TranslationIndex:
    """The English words, with their senses and their static vectors."""

    ARCHIVE_PREFIX: ClassVar[str] = "Translations"

    config: Annotated[WideningConfig, ArchiveKey("config")]
    model: Annotated[str, ArchiveKey("model")]
    word_keys: Annotated[list[str], ArchiveKey("word_keys")]
    # (word_count, synset_count): P(synset | word).
    priors: Annotated[csr_array, ArchiveKey("priors")]
    # (word_count,): log(1 + the word's count in English).
    frequencies: Annotated[FloatArray, ArchiveKey("frequencies")]
    # As in `WordVectors`, and the mean that its embeddings are centred on.
    subword_weights: Annotated[csr_array, ArchiveKey("subword_weights")]
    subword_ids: Annotated[IntArray, ArchiveKey("subword_ids")]
    subword_mean: Annotated[FloatArray, ArchiveKey("subword_mean")]

    @classmethod
    def fit(cls, lexicons: Lexicons, scorer: EncoderScorer) -> Self:
        english = build_inventory([], lexicons, "en")
        counts = np.zeros(len(english.word_keys), np.float32)
        for entry in lexicons.english_entries:
            if entry.count:
                counts[english.rows[build_word_key(normalize_word(entry.word), entry.value[-1])]] += entry.count
        words = [_format_word(english, row) for row in range(len(english.word_keys))]
        vectors = embed_words(scorer.model, words, scorer.subword_mean)
        return cls(
            config=WIDENING_CONFIG,
            model=scorer.model,
            word_keys=english.word_keys,
            priors=english.prior_matrix,
            frequencies=np.log1p(counts),
            subword_weights=vectors.weights,
            subword_ids=vectors.subword_ids,
            subword_mean=scorer.subword_mean,
        )

    @cached_property
    def _embeddings(self) -> FloatArray:
        embeddings = read_subword_embeddings(self.model, self.subword_ids)
        embeddings -= self.subword_mean
        return embeddings

    @cached_property
    def _indexes_by_class(self) -> dict[str, _ClassIndex]:
        rows_by_class = defaultdict(list)
        for row, word_key in enumerate(self.word_keys):
            rows_by_class[word_key[-1]].append(row)
        return {
            word_class: _ClassIndex(
                words=[split_word_key(self.word_keys[row])[0] for row in rows],
                priors=self.priors[rows],
                synset_words=self.priors[rows].sign().T.tocsr(),
                subword_weights=self.subword_weights[rows],
                frequencies=self.frequencies[rows],
            )
            for word_class, rows in rows_by_class.items()
        }

    def widen_candidates(
        self, candidates: CandidateBatch, inventory: Inventory, context_vectors: FloatArray
    ) -> CandidateBatch:
        """Return `candidates` with the added senses. An unknown word takes the row of its best translation.

        `context_vectors` has, for each instance of the chunk, its vector after `EncoderScorer.word_projection`.
        """
        word_rows = np.full(len(candidates.chunk.instances), NO_ROW)
        word_rows[candidates.instance_indices] = candidates.word_rows
        indices_by_word = self._group_instances(candidates, word_rows, inventory)
        added_priors = [csr_array((1, len(inventory.synset_ids)), dtype=np.float32)]
        # For each instance, its row in `added_priors`.
        added_rows = np.zeros(len(word_rows), np.intp)
        for word_class, index in self._indexes_by_class.items():
            class_words = [word for word in indices_by_word if word.word_class == word_class]
            for words in batched(class_words, QUERY_BATCH_SIZE, strict=False):
                vectors = np.array([context_vectors[indices_by_word[word]].mean(axis=0) for word in words])
                translations = self._find_translations(words, normalize_l2(vectors), index, inventory)
                for word, (english_rows, probabilities) in zip(words, translations, strict=True):
                    added_rows[indices_by_word[word]] = len(added_priors)
                    senses = self._mix_senses(index.priors[english_rows], probabilities)
                    added_priors.append(senses * self._compute_added_prior(word.row, inventory))
                    if word.row == NO_ROW:
                        english_key = build_word_key(index.words[english_rows[probabilities.argmax()]], word_class)
                        word_rows[indices_by_word[word]] = inventory.get_english_row(english_key)

        prior_matrix = candidates.build_prior_matrix(len(inventory.synset_ids))
        prior_matrix += sparse.vstack(added_priors, format="csr")[added_rows]
        instance_indices = np.flatnonzero(word_rows != NO_ROW)
        candidates = candidates._replace(instance_indices=instance_indices, word_rows=word_rows[instance_indices])
        return candidates.replace_priors(prior_matrix)

    def _group_instances(
        self, candidates: CandidateBatch, word_rows: IntArray, inventory: Inventory
    ) -> dict[_Word, list[int]]:
        """Return the indices of the instances of each word of the chunk that is to be widened."""
        indices_by_word = defaultdict(list)
        for index, (instance, row) in enumerate(zip(candidates.chunk.instances, word_rows.tolist(), strict=True)):
            if self._compute_added_prior(row, inventory) < self.config.min_added_prior:
                continue
            sentence = candidates.chunk.get_sentence(instance)
            lemma = sentence.tokens[instance.head_index].lemma
            if instance.span_indices:
                token_indices = sorted([instance.head_index, *instance.span_indices])
                lemma = " ".join(sentence.tokens[token_index].form for token_index in token_indices)
            word_classes = get_instance_word_classes(sentence, instance)
            word_class = word_classes[0] if row == NO_ROW else inventory.get_word_class(row)
            if word_class not in self._indexes_by_class:
                word_class = next(iter(self._indexes_by_class))
            indices_by_word[_Word(lemma.replace("_", " "), word_class, row)].append(index)
        return indices_by_word

    def _compute_added_prior(self, row: int, inventory: Inventory) -> float:
        if row == NO_ROW:
            return self.config.max_added_prior
        evidence = (1 + inventory.word_example_counts[row]) ** 0.5 * (1 + inventory.word_gold_counts[row]) ** 2
        return float(self.config.max_added_prior / evidence)

    def _find_translations(
        self, words: Sequence[_Word], context_vectors: FloatArray, index: _ClassIndex, inventory: Inventory
    ) -> Iterator[tuple[IntArray, FloatArray]]:
        """Yield, for each of `words`, the rows in `index` of its likeliest translations, and their probabilities."""
        static_vectors = embed_words(self.model, [word.lemma for word in words], self.subword_mean).to_dense()
        static_similarities = index.subword_weights @ (self._embeddings @ static_vectors.T)
        context_similarities = index.subword_weights @ (self._embeddings @ context_vectors.T)
        spellings = [fold_case_and_accents(normalize_word(word.lemma)) for word in words]
        spelling_similarities = process.cdist(spellings, index.words, scorer=Indel.normalized_similarity)
        shortlist_weights = np.array(astuple(self.config.shortlist_weights), np.float32)
        weights = np.array(astuple(self.config.weights), np.float32)
        shortlist_length = min(self.config.shortlist_length, len(index.words))
        for position, word in enumerate(words):
            shared_priors = np.zeros(len(index.words), np.float32)
            if word.row != NO_ROW:
                shared_priors = (inventory.prior_matrix[[word.row]] @ index.synset_words).toarray()[0]
            # In the order of the fields of `TranslationWeights`.
            evidence = [
                static_similarities[:, position],
                context_similarities[:, position],
                spelling_similarities[position],
                index.frequencies,
                np.sqrt(shared_priors),
            ]
            features = np.stack(evidence)
            shortlist = np.argpartition(shortlist_weights @ features, -shortlist_length)[-shortlist_length:]
            yield shortlist, softmax(weights @ features[:, shortlist])

    def _mix_senses(self, priors: csr_array, probabilities: FloatArray) -> csr_array:
        """Return (1, synset_count): the sum of the rows of `priors`, times `probabilities`, without rare senses."""
        senses = csr_array(probabilities[None]) @ priors
        is_rare = senses.data < min(self.config.min_sense_share, senses.data.max())
        senses.data[is_rare] = 0
        senses.eliminate_zeros()
        return senses


def _format_word(english: Inventory, row: int) -> str:
    """Return the word of `row` as it is written in a text."""
    word, _word_class = split_word_key(english.word_keys[row])
    text = word.replace("_", " ")
    return text.title() if english.is_name(row) else text
