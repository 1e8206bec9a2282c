"""Score senses by the topic of the sentence and of the document.

A synset's description is a TF-IDF vector of English terms: its lemmas, its gloss, and those of its related synsets.
A word of any language is represented by the English lemmas of its probable synsets.

- The document score is the similarity of the description to the chunk's words, term by term.
- The sentence score is their similarity in a latent semantic (LSA) space, in which `coach` is near `goalkeeper`. That
  space is also trained on the words around each synset's examples.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.sparse import csc_array, csr_array

from corpora.formats.wordnet import Synset
from corpora.i18n import gettext as _
from models.common.arrays import FloatArray, IntArray
from models.common.embedding_cache import EmbeddingCache
from models.lemmatization.dictionary import lemmatize_form
from models.wsd.array_operations import (
    compute_row_dot,
    count_columns,
    count_rows_by_column,
    normalize_l2,
    normalize_sparse_rows,
    split_rows,
)
from models.wsd.batching import TrainingData
from models.wsd.candidates import CandidateBatch
from models.wsd.data import normalize_word
from models.wsd.inventory import NO_ROW, Inventory
from models.wsd.latent_semantics import compute_latent_vectors
from models.wsd.relations import build_relation_matrix
from models.wsd.scorers.base import CandidateScores, ScoreName
from models.wsd.serialization import ArchiveKey

# The weights of a term in a synset's lemmas and in its examples. One in its definition has weight 1.
LEMMA_WEIGHT = 2
EXAMPLE_WEIGHT = 0.5
# The weight in a description of the words around the synset's training examples.
CONTEXT_WEIGHT = 0.5
# A word is represented by an English lemma if the synsets with that lemma have at least this total prior.
MIN_LEMMA_PROBABILITY = 0.1

# IDF is log(1 + COMMON_SHARE * row_count / frequency), so a term in more rows than this share gets almost no weight.
COMMON_SHARE = 0.04
# The lower bound of row_count. In a few rows, every term would seem common.
MIN_IDF_ROW_COUNT = 5000
# Subtracted from the IDF of gloss terms, which removes the most common ones entirely.
TERM_IDF_OFFSET = 0.5
# The upper bound of the IDF of corpus words.
MAX_WORD_IDF = 6

# The lower bound of a document vector's norm, about that of two sentences, so that one word cannot dominate a short
# text.
MIN_DOCUMENT_NORM = 20.0
# The value for archives of format version 1, which do not contain it. Never change it.
FORMAT_1_MIN_DOCUMENT_NORM = 20.0

_TERM_PATTERN = re.compile(r"[a-z]{2,}")


@dataclass
class TopicScorer:
    """The descriptions of the synsets and of the inventory's words. Sparse matrices are float32, with unit rows."""

    ARCHIVE_PREFIX: ClassVar[str] = "Topics"
    SCORE_NAMES: ClassVar[tuple[ScoreName, ...]] = (ScoreName.SENTENCE_TOPIC, ScoreName.DOCUMENT_TOPIC)
    TRAINING_SECONDS: ClassVar[float] = 12

    # (synset_count, term_count)
    gloss_terms: Annotated[csr_array, ArchiveKey("glosses")]
    # (synset_count, synset_count)
    relations: Annotated[csr_array, ArchiveKey("relatives")]
    # (synset_count, dimension_count) in int8.
    latent_vectors: Annotated[IntArray, ArchiveKey("vectors")]
    # (word_count, term_count)
    word_terms: Annotated[csr_array, ArchiveKey("terms")]
    # (word_count,): the IDF over the training sentences.
    word_idf: Annotated[FloatArray, ArchiveKey("rarity")]
    min_document_norm: Annotated[float, ArchiveKey("min_document_norm")] = FORMAT_1_MIN_DOCUMENT_NORM

    @classmethod
    def fit(cls, data: TrainingData) -> Self:
        data.progress(0, 0, _("Reading WordNet's glosses"))
        inventory = data.inventory
        lemma_counts, gloss_counts = _count_synset_terms(data.lexicons.synsets)
        term_idf = _compute_idf(count_rows_by_column(gloss_counts), gloss_counts.shape[0])
        term_idf = np.maximum(term_idf - TERM_IDF_OFFSET, 0)
        gloss_terms = normalize_sparse_rows(gloss_counts * term_idf)
        relations = build_relation_matrix(data.lexicons.synsets)

        lemma_probabilities = inventory.prior_matrix @ lemma_counts
        probable_lemmas = lemma_probabilities.multiply(lemma_probabilities >= MIN_LEMMA_PROBABILITY)
        word_terms = normalize_sparse_rows(probable_lemmas * term_idf)

        data.progress(0, 0, _("Learning topics"))
        matrices = [_build_sentence_word_matrix(batch.candidates, inventory) for batch in data.batches]
        no_sentences = csr_array((0, len(inventory.word_keys)), dtype=np.float32)
        sentence_words = sparse.vstack([no_sentences, *matrices], format="csr")
        word_idf = _compute_word_idf(sentence_words, data)
        context_words = (_build_synset_sentence_matrix(data) @ sentence_words).sqrt() * word_idf
        context_words = csr_array(context_words)
        blocks = []
        for rows in split_rows(len(inventory.synset_ids)):
            context_terms = normalize_sparse_rows(context_words[rows] @ word_terms)
            descriptions = _build_descriptions(gloss_terms, relations, rows) + CONTEXT_WEIGHT * context_terms
            blocks.append(normalize_sparse_rows(descriptions))
        latent_vectors = compute_latent_vectors(blocks)
        return cls(gloss_terms, relations, latent_vectors, word_terms, word_idf, MIN_DOCUMENT_NORM)

    def score_candidates(
        self, candidates: CandidateBatch, inventory: Inventory, cache: EmbeddingCache | None
    ) -> CandidateScores:
        """Return both scores. An instance's own word is left out of its context, being no evidence for its senses."""
        sentence_words = _build_sentence_word_matrix(candidates, inventory)
        # For speed, matrices are reduced to the words and the synsets of this chunk.
        word_rows = np.union1d(sentence_words.indices, candidates.word_rows)
        synset_indices, synset_positions = np.unique(candidates.synset_indices, return_inverse=True)
        chunk = _ChunkSubset(
            word_rows=word_rows,
            sentence_words=sentence_words[:, word_rows],
            word_positions=np.searchsorted(word_rows, candidates.word_rows),
            synset_indices=synset_indices,
            synset_positions=synset_positions,
        )
        return {
            ScoreName.SENTENCE_TOPIC: self._score_sentence_topic(chunk, candidates, inventory),
            ScoreName.DOCUMENT_TOPIC: self._score_document_topic(chunk, candidates),
        }

    def _score_sentence_topic(
        self, chunk: _ChunkSubset, candidates: CandidateBatch, inventory: Inventory
    ) -> FloatArray:
        """Return the cosine of each candidate's latent vector with the IDF-weighted sum of its sentence's words."""
        # A word's vector is the mean of its synsets' vectors, weighted by their priors.
        priors = inventory.prior_matrix[chunk.word_rows]
        used_synsets = np.unique(priors.indices)
        word_vectors = priors[:, used_synsets] @ normalize_l2(self.latent_vectors[used_synsets])

        sentence_indices = [instance.sentence_index for instance in candidates.instances]
        word_weights = (chunk.sentence_words[sentence_indices] * self.word_idf[chunk.word_rows]).tocsr()
        own_weights = word_weights[np.arange(candidates.instance_count), chunk.word_positions]
        own_vectors = own_weights[:, None] * word_vectors[chunk.word_positions]
        sentence_vectors = normalize_l2(word_weights @ word_vectors - own_vectors)
        synset_vectors = normalize_l2(self.latent_vectors[chunk.synset_indices])
        return compute_row_dot(synset_vectors[chunk.synset_positions], sentence_vectors[candidates.segment_ids])

    def _score_document_topic(self, chunk: _ChunkSubset, candidates: CandidateBatch) -> FloatArray:
        """Return the term overlap of each candidate's description with the chunk's words, weighted by TF-IDF."""
        sentence_counts = chunk.sentence_words.sum(axis=0)
        word_weights = np.sqrt(sentence_counts) * self.word_idf[chunk.word_rows]
        descriptions = _build_descriptions(self.gloss_terms, self.relations, chunk.synset_indices)
        # (chunk synset count, chunk word count)
        overlaps = (descriptions @ self.word_terms[chunk.word_rows].T).tocsr()
        total_overlaps = overlaps @ word_weights
        own_positions = chunk.word_positions[candidates.segment_ids]
        own_overlaps = overlaps[chunk.synset_positions, own_positions] * word_weights[own_positions]
        document_norm = max(float(np.linalg.norm(word_weights)), self.min_document_norm)
        return (total_overlaps[chunk.synset_positions] - own_overlaps) / document_norm


@dataclass
class _ChunkSubset:
    """The distinct words and synsets of one `CandidateBatch`."""

    # The sorted inventory rows of the words, and the (sentence_count, len(word_rows)) matrix of their occurrences.
    word_rows: IntArray
    sentence_words: csr_array
    # (instance_count,): the index in `word_rows` of each instance's word.
    word_positions: IntArray
    # The sorted synset indices, and (candidate_count,): the index among them of each candidate's synset.
    synset_indices: IntArray
    synset_positions: IntArray


def _build_descriptions(gloss_terms: csr_array, relations: csr_array, synset_indices: IntArray | slice) -> csr_array:
    """Return the terms of each of `synset_indices`, with equal weight for its own gloss and its related synsets'."""
    related_terms = normalize_sparse_rows(relations[synset_indices] @ gloss_terms)
    return normalize_sparse_rows(gloss_terms[synset_indices] + related_terms)


def _compute_idf(frequencies: FloatArray | IntArray, row_count: int) -> FloatArray:
    """Return the smoothed inverse of each of `frequencies`, which count among `row_count` rows, in float32."""
    ratios = COMMON_SHARE * max(row_count, MIN_IDF_ROW_COUNT) / (frequencies + 1)
    return np.log1p(ratios).astype(np.float32)


def _compute_word_idf(sentence_words: csr_array, data: TrainingData) -> FloatArray:
    """Return `TopicScorer.word_idf`. If most of the text is English, a word is as frequent as its synsets are."""
    english_sentence_count = sum(len(chunk.sentences) for chunk in data.english_chunks)
    if english_sentence_count <= sentence_words.shape[0]:
        word_idf = _compute_idf(count_rows_by_column(sentence_words), sentence_words.shape[0])
    else:
        word_idf = _compute_idf(data.inventory.prior_matrix @ data.inventory.synset_counts, english_sentence_count)
    return np.minimum(word_idf, MAX_WORD_IDF)


def _count_synset_terms(synsets: Sequence[Synset]) -> tuple[csr_array, csr_array]:
    """Return two (synset_count, term_count) matrices: of the lemmas, and of the lemmas, definitions and examples."""
    term_ids: dict[str, int] = {}

    def get_term_id(term: str) -> int:
        return term_ids.setdefault(term, len(term_ids))

    @cache
    def get_form_term_id(form: str) -> int:
        return get_term_id(lemmatize_form(form, "en").lower())

    def extract_term_ids(text: str) -> list[int]:
        return [get_form_term_id(form) for form in _TERM_PATTERN.findall(text.lower())]

    lemma_ids = [[get_term_id(normalize_word(lemma)) for lemma in synset.lemmas] for synset in synsets]
    definition_ids = [extract_term_ids(synset.definition) for synset in synsets]
    example_ids = [extract_term_ids(" ".join(synset.examples)) for synset in synsets]
    lemma_counts = count_columns(lemma_ids, len(term_ids))
    definition_counts = count_columns(definition_ids, len(term_ids))
    example_counts = count_columns(example_ids, len(term_ids))
    return lemma_counts, LEMMA_WEIGHT * lemma_counts + definition_counts + EXAMPLE_WEIGHT * example_counts


def _build_sentence_word_matrix(candidates: CandidateBatch, inventory: Inventory) -> csr_array:
    """Return (sentence_count, word_count), with 1 where a sentence of the chunk has a word of the inventory."""
    distinct_rows = [list(set(rows) - {NO_ROW}) for rows in candidates.token_rows]
    return count_columns(distinct_rows, len(inventory.word_keys))


def _build_synset_sentence_matrix(data: TrainingData) -> csr_array:
    """Return (synset_count, training sentence count): the weight of each synset's examples in each sentence."""
    blocks = [csc_array((len(data.lexicons.synsets), 0), dtype=np.float32)]
    for batch in data.batches:
        candidates = batch.candidates
        is_correct = batch.label_weights > 0
        sentence_indices = np.array([instance.sentence_index for instance in candidates.instances])
        segment_ids = candidates.segment_ids[is_correct]
        coordinates = (candidates.synset_indices[is_correct], sentence_indices[segment_ids])
        shape = (len(data.lexicons.synsets), len(candidates.token_rows))
        blocks.append(csc_array((batch.label_weights[is_correct], coordinates), shape))
    return sparse.hstack(blocks).tocsr()
