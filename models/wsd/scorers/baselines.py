"""The baselines of Nasiruddin et al. (2015): a linear classifier for each word, with Lee and Ng's (2002) features."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.naive_bayes import MultinomialNB

from corpora.core.document import Token
from corpora.i18n import gettext as _
from models.common.arrays import FloatArray, IntArray
from models.common.embedding_cache import EmbeddingCache
from models.wsd.batching import TrainingData
from models.wsd.candidates import CandidateBatch
from models.wsd.inventory import Inventory
from models.wsd.scorers.base import CandidateScores, ScoreName, hash_feature
from models.wsd.serialization import ArchiveKey

# These begin the feature strings, which are hashed into the weights of saved models: never change the values.
COLLOCATION_PREFIX = "C"
TAG_PREFIX = "P"
WORD_PREFIX = "W"
# Stands for a position outside the sentence. Its form is hashed too.
PADDING_TOKEN = Token(0, "#")

# The offsets, from the head token, of the first and the last word of each collocation.
COLLOCATIONS = ((-1, -1), (1, 1), (-2, -2), (2, 2), (-2, -1), (-1, 1), (1, 2), (-3, -1), (-2, 1), (-1, 2), (1, 3))
WINDOW_OFFSETS = range(-3, 4)
# The intercept of a sense that has no example, in a word that has some. It is far below any score.
UNSEEN_SENSE_INTERCEPT = -1e4
# Multiplies the weight of a gold example, in a word that also has unreviewed ones.
GOLD_WEIGHT_FACTOR = 10
# MaxEnt's stopping criteria, which are loose because there are thousands of classifiers to train.
MAXENT_TOLERANCE = 1e-3
MAXENT_MAX_ITERATIONS = 50


class _WordExample(NamedTuple):
    """One correct sense of one instance."""

    feature_keys: IntArray
    # In the inventory's candidate arrays.
    candidate_index: int
    weight: float
    is_gold: bool


@dataclass
class NaiveBayesScorer:
    """The classifiers of all the words, in one table. A word with no example is scored by its priors."""

    ARCHIVE_PREFIX: ClassVar[str] = "NaiveBayes"
    SCORE_NAMES: ClassVar[tuple[ScoreName, ...]] = (ScoreName.WORD_CLASSIFIER,)
    TRAINING_SECONDS: ClassVar[float] = 30

    # (key_count,): the sorted keys of `_compute_feature_keys`. The first is -1, and stands for any unknown feature.
    feature_keys: Annotated[IntArray, ArchiveKey("keys")]
    # (key_count, synset_count). Row 0 is empty.
    weights: Annotated[csr_array, ArchiveKey("weights")]
    # One for each of the inventory's candidates.
    intercepts: Annotated[FloatArray, ArchiveKey("biases")]

    @classmethod
    def fit(cls, data: TrainingData) -> Self:
        inventory = data.inventory
        synset_count = len(inventory.synset_ids)
        intercepts = np.zeros(len(inventory.synset_indices), np.float32)
        key_blocks = [np.array([-1])]
        weight_blocks = [csr_array((1, synset_count), dtype=np.float32)]
        # In the order of the rows, so that the concatenated keys are sorted.
        examples_by_row = sorted(_group_examples_by_word(data).items())
        for index, (row, examples) in enumerate(examples_by_row):
            data.progress(index, len(examples_by_row), _("Training a classifier for each word"))
            labels = np.array([example.candidate_index for example in examples])
            seen_candidates = np.unique(labels)
            start = inventory.offsets[row]
            end = inventory.offsets[row + 1]
            intercepts[start:end] = UNSEEN_SENSE_INTERCEPT
            intercepts[seen_candidates] = 0
            if len(seen_candidates) == 1:
                continue

            example_keys = np.array([example.feature_keys for example in examples])
            word_keys, columns = np.unique(example_keys, return_inverse=True)
            features = _build_count_matrix(columns.reshape(example_keys.shape), len(word_keys))
            coefficients, word_intercepts = cls.fit_word_classifier(features, labels, _compute_sample_weights(examples))
            intercepts[seen_candidates] = word_intercepts
            # Each feature's row has a coefficient in the column of each seen synset.
            synset_columns = np.tile(inventory.synset_indices[seen_candidates], (len(word_keys), 1))
            weights = _build_count_matrix(synset_columns, synset_count)
            weights.data[:] = coefficients.T.ravel()
            key_blocks.append(word_keys.astype(np.int64))
            weight_blocks.append(weights)
        return cls(np.concatenate(key_blocks), sparse.vstack(weight_blocks, format="csr"), intercepts)

    @staticmethod
    def fit_word_classifier(
        features: csr_array, labels: IntArray, sample_weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return coefficients (sense_count, feature_count) and intercepts (sense_count,), in ascending label order."""
        model = MultinomialNB().fit(features, labels, sample_weights)
        return model.feature_log_prob_, model.class_log_prior_

    def score_candidates(
        self, candidates: CandidateBatch, inventory: Inventory, cache: EmbeddingCache | None
    ) -> CandidateScores:
        keys = _compute_feature_keys(candidates)
        key_indices = np.searchsorted(self.feature_keys, keys, "right") - 1
        is_known = self.feature_keys[key_indices] == keys
        features = _build_count_matrix(np.where(is_known, key_indices, 0), len(self.feature_keys))
        synset_scores = features @ self.weights
        scores = synset_scores[candidates.segment_ids, candidates.synset_indices]
        scores = scores + self.intercepts[candidates.candidate_indices]

        example_counts = inventory.example_counts[candidates.candidate_indices]
        has_examples = np.add.reduceat(example_counts, candidates.offsets) > 0
        log_priors = np.log(candidates.priors)
        return {ScoreName.WORD_CLASSIFIER: np.where(has_examples[candidates.segment_ids], scores, log_priors)}


@dataclass
class MaxEntScorer(NaiveBayesScorer):
    """The same table, filled by logistic regression."""

    ARCHIVE_PREFIX: ClassVar[str] = "MaxEnt"

    @staticmethod
    def fit_word_classifier(
        features: csr_array, labels: IntArray, sample_weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        model = LogisticRegression(tol=MAXENT_TOLERANCE, max_iter=MAXENT_MAX_ITERATIONS)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            # A rare word often has as many senses as examples, which scikit-learn mistakes for a regression problem.
            warnings.filterwarnings("ignore", "The number of unique classes")
            model.fit(features, labels, sample_weights)
        if len(model.classes_) == 2:
            # With two classes, scikit-learn stores only the second one's weights. The first one's are zero.
            return np.pad(model.coef_, [(1, 0), (0, 0)]), np.pad(model.intercept_, (1, 0))
        return model.coef_, model.intercept_


def extract_baseline_features(tokens: list[Token], head_index: int) -> list[str]:
    """Return the 11 collocations around `head_index`, then the tags and the other words within three tokens of it."""
    window = {}
    for offset in WINDOW_OFFSETS:
        index = head_index + offset
        window[offset] = tokens[index] if 0 <= index < len(tokens) else PADDING_TOKEN
    words = {offset: token.form.lower() for offset, token in window.items()}
    features = []
    for first, last in COLLOCATIONS:
        collocation = " ".join(words[offset] for offset in range(first, last + 1))
        features.append(f"{COLLOCATION_PREFIX}{first},{last} {collocation}")
    features += [f"{TAG_PREFIX}{offset} {token.upos}" for offset, token in window.items()]
    features += [f"{WORD_PREFIX} {word}" for offset, word in words.items() if offset != 0]
    return features


def _compute_feature_keys(candidates: CandidateBatch) -> IntArray:
    """Return (instance_count, feature_count) in int64: the word's row in the high half, a feature hash in the low."""
    hashes = []
    for instance in candidates.instances:
        features = extract_baseline_features(candidates.chunk.get_sentence(instance).tokens, instance.head_index)
        hashes.append([hash_feature(feature) for feature in features])
    word_rows = candidates.word_rows.astype(np.int64)[:, None]
    return (word_rows << 32) | np.array(hashes, np.int64)


def _build_count_matrix(column_indices: IntArray, column_count: int) -> csr_array:
    """Return a float32 matrix whose row i stores a 1 for each of `column_indices[i]`, in that order."""
    row_count, row_width = column_indices.shape
    row_offsets = np.arange(row_count + 1, dtype=np.int32) * row_width
    columns = column_indices.ravel().astype(np.int32)
    ones = np.ones(len(columns), np.float32)
    return csr_array((ones, columns, row_offsets), shape=(row_count, column_count))


def _compute_sample_weights(examples: list[_WordExample]) -> FloatArray:
    weights = np.array([example.weight for example in examples], np.float32)
    is_gold = np.array([example.is_gold for example in examples])
    if not is_gold.all():
        weights[is_gold] *= GOLD_WEIGHT_FACTOR
    return weights


def _group_examples_by_word(data: TrainingData) -> dict[int, list[_WordExample]]:
    """Return the examples of each row of the inventory that has any."""
    examples_by_row = defaultdict(list)
    for batch in data.iter_batches(_("Reading the examples")):
        candidates = batch.candidates
        feature_keys = _compute_feature_keys(candidates)
        instances = candidates.instances
        for index in np.flatnonzero(batch.label_weights).tolist():
            segment_id = int(candidates.segment_ids[index])
            example = _WordExample(
                feature_keys=feature_keys[segment_id],
                candidate_index=int(candidates.candidate_indices[index]),
                weight=float(batch.label_weights[index]),
                is_gold=instances[segment_id].is_gold,
            )
            examples_by_row[int(candidates.word_rows[segment_id])].append(example)
    return examples_by_row
