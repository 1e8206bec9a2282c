"""Count-based word embeddings, computed from the left and right neighbours of each word in untagged text.

Neighbours are counted in their transposed spelling, so the target and related languages share one vector space: what
the transfer model learns about words that follow Catalan `el` also applies to words that follow Occitan `lo`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest

import numpy as np
from msgspec import Struct
from scipy.sparse import coo_array, csr_array

from models.common.arrays import FloatArray, HashArray, IntArray
from models.common.crf import DenseFeatures
from models.common.feature_hashing import SparseFeatures, build_vocabulary, find_vocabulary_indices
from models.pos.features import SentenceBatch

EMBEDDING_SIZE = 64
# A neighbour's class is its word if that is frequent, else its suffix if that is frequent, else `RARE_WORD_CLASS`.
FREQUENT_WORD_COUNT = 300
FREQUENT_SUFFIX_COUNT = 100
SUFFIX_LENGTH = 2
RARE_WORD_CLASS = FREQUENT_WORD_COUNT + FREQUENT_SUFFIX_COUNT
CLASS_COUNT = RARE_WORD_CLASS + 1

# Added to each word's total count, so that a word seen once or twice gets a shorter vector than a frequent one.
COUNT_SMOOTHING = 2
# Each column is divided by its total to this power, which reduces the influence of frequent classes.
COLUMN_DAMPING_EXPONENT = 0.25
# Vectors are scaled towards this norm, at which their components have a root mean square of 0.5.
MAX_NORM = EMBEDDING_SIZE**0.5 / 2
# This fraction of the median norm is added to each norm before dividing by it, so that short vectors stay shorter.
NORM_SMOOTHING = 0.5
# Prevents a division by zero.
EPSILON = 1e-9


class ContextEmbeddings(Struct):
    """A table of embeddings. The field names are stored in archives."""

    # (vocabulary_size,): the sorted hashes of the words, in their original spelling.
    vocabulary: HashArray
    # (vocabulary_size, EMBEDDING_SIZE) in float16. Row 0, for unknown words, is zero.
    vectors: FloatArray

    def extract_features(self, batch: SentenceBatch, *, use_transposition: bool = False) -> DenseFeatures:
        """Give each token of `batch` the float32 embeddings of the previous token, itself and the next token.

        With `use_transposition`, an unknown word has the embedding of its transposed form.
        """
        indices = find_vocabulary_indices(self.vocabulary, batch.original.word_hashes)[:, 0]
        if use_transposition:
            transposed_indices = find_vocabulary_indices(self.vocabulary, batch.transposed.word_hashes)[:, 0]
            indices = np.where(indices > 0, indices, transposed_indices)
        type_ids = np.column_stack([batch.tokens.get_type_ids(offset) for offset in (-1, 0, 1)])
        return DenseFeatures(self.vectors[indices].astype(np.float32), type_ids)


def fit_context_embeddings(batches: Sequence[SentenceBatch]) -> ContextEmbeddings:
    """Reduce the matrix of word and neighbour counts by truncated SVD. `batches` has one batch for each language."""
    word_features = [SparseFeatures(batch.original.word_hashes, batch.tokens.type_ids) for batch in batches]
    vocabulary = build_vocabulary(word_features)
    counts = _count_neighbours(batches, vocabulary)

    # Square roots keep the most frequent neighbours from dominating.
    row_totals = counts.sum(axis=1) + COUNT_SMOOTHING
    weights = counts.sqrt() / np.sqrt(row_totals)[:, None]
    weights = (weights / (weights.sum(axis=0) + 1) ** COLUMN_DAMPING_EXPONENT).tocsr()
    # The eigenvectors are the right singular vectors of `weights`, in ascending order of singular value.
    _eigenvalues, eigenvectors = np.linalg.eigh((weights.T @ weights).toarray())
    vectors = weights @ eigenvectors[:, -EMBEDDING_SIZE:]

    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    smoothed_norms = norms + NORM_SMOOTHING * np.median(norms)
    vectors = vectors * MAX_NORM / (smoothed_norms + EPSILON)
    return ContextEmbeddings(vocabulary, vectors.astype(np.float16))


def _count_neighbours(batches: Sequence[SentenceBatch], vocabulary: HashArray) -> csr_array:
    """Return (vocabulary_size, 2 * CLASS_COUNT): each word's counts of left, and then of right, neighbour classes."""
    rows = []
    columns = []
    for batch, class_ids in zip(batches, _assign_neighbour_classes(batches), strict=True):
        word_indices = find_vocabulary_indices(vocabulary, batch.original.word_hashes)[batch.tokens.type_ids, 0]
        for offset, first_column in ((-1, 0), (1, CLASS_COUNT)):
            rows.append(word_indices)
            columns.append(first_column + class_ids[batch.tokens.get_type_ids(offset)])
    coordinates = (np.concatenate(rows), np.concatenate(columns))
    ones = np.ones(len(coordinates[0]), np.float32)
    return coo_array((ones, coordinates), (len(vocabulary), 2 * CLASS_COUNT)).tocsr()


def _assign_neighbour_classes(batches: Sequence[SentenceBatch]) -> list[IntArray]:
    """Return the class of each word type, for each batch."""
    # Relative frequencies give every language the same weight. The sentence boundary, "", always gets a class.
    frequencies = defaultdict(float, {"": float(len(batches))})
    for batch in batches:
        type_counts = np.bincount(batch.tokens.type_ids).tolist()
        for word, count in zip(batch.transposed.folded_words, type_counts, strict=False):
            frequencies[word] += count / len(batch.tokens)

    frequent_words = nlargest(FREQUENT_WORD_COUNT, frequencies, key=frequencies.__getitem__)
    word_classes = {word: class_id for class_id, word in enumerate(frequent_words)}
    suffix_counts = Counter(word[-SUFFIX_LENGTH:] for word in frequencies).most_common(FREQUENT_SUFFIX_COUNT)
    suffix_classes = {suffix: class_id for class_id, (suffix, _count) in enumerate(suffix_counts, FREQUENT_WORD_COUNT)}

    def get_class_id(word: str) -> int:
        return word_classes.get(word, suffix_classes.get(word[-SUFFIX_LENGTH:], RARE_WORD_CLASS))

    return [np.array([get_class_id(word) for word in batch.transposed.folded_words]) for batch in batches]
