"""The scorers of each recipe, and the weights that combine their scores (late fusion).

A classifier saves the weights that it was trained with, so retuning `RECIPE_WEIGHTS` affects only new models.
"""

from collections.abc import Mapping, Set
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.special import expit

from models.common.arrays import FloatArray
from models.wsd.array_operations import compute_segment_softmax
from models.wsd.candidates import CandidateBatch
from models.wsd.inventory import Inventory
from models.wsd.scorers.base import CandidateScores, ScoreName, TrainableScorer
from models.wsd.scorers.baselines import MaxEntScorer, NaiveBayesScorer
from models.wsd.scorers.encoder import EncoderScorer
from models.wsd.scorers.local_context import LocalContextScorer
from models.wsd.scorers.topic import TopicScorer


class FusedScores(NamedTuple):
    """The result of a fusion. A candidate's probability is its instance's coverage times its softmax of `logits`."""

    # (candidate_count,)
    logits: FloatArray
    # (instance_count,): the probability that the correct sense is among the candidates.
    coverages: FloatArray


class LinearFusion(Struct, frozen=True):
    """A weighted sum of scores. The field names are stored in archives."""

    weights: dict[ScoreName, float]
    # The weight of a candidate's mean score over all the chunk's instances of the word: one sense per discourse.
    pooling: float = 0.0
    # Coverage is a logistic regression on the scores' expected values over the candidates. Without a bias, it is 1.
    coverage_bias: float | None = None
    coverage_weights: dict[ScoreName, float] = {}

    def combine_scores(self, scores: CandidateScores, candidates: CandidateBatch) -> FusedScores:
        totals = _sum_scores(scores, self.weights)
        # A group is one candidate sense of one word.
        word_rows = candidates.word_rows[candidates.segment_ids].astype(np.int64)
        _keys, group_ids = np.unique(word_rows << 32 | candidates.synset_indices, return_inverse=True)
        group_means = np.bincount(group_ids, totals) / np.bincount(group_ids)
        logits = (1 - self.pooling) * totals + self.pooling * group_means[group_ids]
        if self.coverage_bias is None:
            return FusedScores(logits, np.ones(candidates.instance_count))
        probabilities = compute_segment_softmax(logits, candidates.offsets, candidates.segment_ids)
        coverage_scores = probabilities * _sum_scores(scores, self.coverage_weights)
        expected_scores = np.add.reduceat(coverage_scores, candidates.offsets)
        return FusedScores(logits, expit(self.coverage_bias + expected_scores))


def _sum_scores(scores: CandidateScores, weights: Mapping[ScoreName, float]) -> FloatArray:
    return np.sum([weight * scores[name] for name, weight in weights.items()], axis=0)


class EnsembleWeights(Struct, frozen=True):
    """The fusion for each language and word class. The field names are stored in archives."""

    english: LinearFusion
    # Other languages rely more on their priors. Their weights were tuned on French and Spanish.
    non_english_nouns: LinearFusion
    non_english_other_classes: LinearFusion
    # For a recipe with an encoder: the weights for when it is skipped, or is unreliable in the language.
    without_encoder: EnsembleWeights | None = None
    # The prior of a hinted sense that is not among its word's candidates. With 0, that sense is not scored.
    hint_prior: float = 0.0

    def combine_scores(self, scores: CandidateScores, candidates: CandidateBatch, inventory: Inventory) -> FusedScores:
        if inventory.language == "en":
            return self.english.combine_scores(scores, candidates)
        is_noun = np.array([inventory.get_word_class(row) == "n" for row in candidates.word_rows])
        nouns = self.non_english_nouns.combine_scores(scores, candidates)
        others = self.non_english_other_classes.combine_scores(scores, candidates)
        logits = np.where(is_noun[candidates.segment_ids], nouns.logits, others.logits)
        return FusedScores(logits, np.where(is_noun, nouns.coverages, others.coverages))

    def check_score_names(self, available_names: Set[ScoreName]) -> None:
        """Raise `ValueError` unless each fusion uses at least one score, and only those in `available_names`."""
        for fusion in (self.english, self.non_english_nouns, self.non_english_other_classes):
            used_names = fusion.weights | fusion.coverage_weights
            if not fusion.weights or not used_names.keys() <= available_names:
                names = ", ".join(used_names)
                raise ValueError(
                    f"ensemble weights name [{names}]; valid scores are {', '.join(sorted(available_names))}"
                )


RECIPE_SCORERS: dict[str, tuple[type[TrainableScorer], ...]] = {
    "naive-bayes": (NaiveBayesScorer,),
    "maxent": (MaxEntScorer,),
    "light": (LocalContextScorer, TopicScorer),
    "encoder": (LocalContextScorer, TopicScorer, EncoderScorer),
}

# About that of the least likely candidates of a frequent word.
HINT_PRIOR = 0.005

# An English word's candidates are all its senses in WordNet, and miss the correct one about once in a hundred.
_ENGLISH_COVERAGE_BIAS = 4.5
# These two regressions were fitted on French and Spanish nouns, and serve every word class.
_LIGHT_COVERAGE_BIAS = 0.6
_LIGHT_COVERAGE_WEIGHTS = {ScoreName.SYNSET_COUNT: 0.13, ScoreName.EXAMPLE_COUNT: 0.7}
_ENCODER_COVERAGE_BIAS = 0.6
_ENCODER_COVERAGE_WEIGHTS = {ScoreName.SYNSET_COUNT: 0.06, ScoreName.EXAMPLE_COUNT: 0.2, ScoreName.WORD_SIMILARITY: 4.3}

_BASELINE_FUSION = LinearFusion(
    {ScoreName.WORD_CLASSIFIER: 1}, coverage_bias=_LIGHT_COVERAGE_BIAS, coverage_weights=_LIGHT_COVERAGE_WEIGHTS
)
_BASELINE_WEIGHTS = EnsembleWeights(
    english=LinearFusion({ScoreName.WORD_CLASSIFIER: 1}, coverage_bias=_ENGLISH_COVERAGE_BIAS),
    non_english_nouns=_BASELINE_FUSION,
    non_english_other_classes=_BASELINE_FUSION,
)
_LIGHT_WEIGHTS = EnsembleWeights(
    english=LinearFusion(
        {
            ScoreName.PRIOR: 0.6,
            ScoreName.LOCAL_CONTEXT: 0.85,
            ScoreName.SENTENCE_TOPIC: 5,
            ScoreName.DOCUMENT_TOPIC: 18,
        },
        pooling=0.1,
        coverage_bias=_ENGLISH_COVERAGE_BIAS,
    ),
    non_english_nouns=LinearFusion(
        {
            ScoreName.PRIOR: 1.15,
            ScoreName.LOCAL_CONTEXT: 0.1,
            ScoreName.SENTENCE_TOPIC: 1,
            ScoreName.DOCUMENT_TOPIC: 35,
        },
        pooling=0.6,
        coverage_bias=_LIGHT_COVERAGE_BIAS,
        coverage_weights=_LIGHT_COVERAGE_WEIGHTS,
    ),
    non_english_other_classes=LinearFusion(
        {
            ScoreName.PRIOR: 0.95,
            ScoreName.LOCAL_CONTEXT: 0.8,
            ScoreName.SENTENCE_TOPIC: 3.5,
            ScoreName.DOCUMENT_TOPIC: 12,
        },
        pooling=0.1,
        coverage_bias=_LIGHT_COVERAGE_BIAS,
        coverage_weights=_LIGHT_COVERAGE_WEIGHTS,
    ),
    hint_prior=HINT_PRIOR,
)
_ENCODER_WEIGHTS = EnsembleWeights(
    english=LinearFusion(
        {
            ScoreName.PRIOR: 0.3,
            ScoreName.LOCAL_CONTEXT: 0.35,
            ScoreName.SENTENCE_TOPIC: 3,
            ScoreName.DOCUMENT_TOPIC: 17,
            ScoreName.BILINEAR: 0.7,
            ScoreName.WORD_SIMILARITY: 2.5,
            ScoreName.CENTROID_SIMILARITY: 1,
            ScoreName.HAS_CENTROID: -0.5,
        },
        pooling=0.1,
        coverage_bias=_ENGLISH_COVERAGE_BIAS,
    ),
    non_english_nouns=LinearFusion(
        {
            ScoreName.PRIOR: 0.95,
            ScoreName.DOCUMENT_TOPIC: 18,
            ScoreName.BILINEAR: 0.58,
            ScoreName.WORD_SIMILARITY: 4.6,
            ScoreName.CENTROID_SIMILARITY: 1.5,
            ScoreName.HAS_CENTROID: -1.3,
        },
        pooling=0.6,
        coverage_bias=_ENCODER_COVERAGE_BIAS,
        coverage_weights=_ENCODER_COVERAGE_WEIGHTS,
    ),
    non_english_other_classes=LinearFusion(
        {
            ScoreName.PRIOR: 0.75,
            ScoreName.LOCAL_CONTEXT: 0.45,
            ScoreName.SENTENCE_TOPIC: 2,
            ScoreName.DOCUMENT_TOPIC: 8,
            ScoreName.BILINEAR: 0.45,
            ScoreName.WORD_SIMILARITY: 2.5,
            ScoreName.CENTROID_SIMILARITY: 2.2,
            ScoreName.HAS_CENTROID: -1.3,
        },
        pooling=0.1,
        coverage_bias=_ENCODER_COVERAGE_BIAS,
        coverage_weights=_ENCODER_COVERAGE_WEIGHTS,
    ),
    without_encoder=_LIGHT_WEIGHTS,
    hint_prior=HINT_PRIOR,
)
RECIPE_WEIGHTS = {
    "naive-bayes": _BASELINE_WEIGHTS,
    "maxent": _BASELINE_WEIGHTS,
    "light": _LIGHT_WEIGHTS,
    "encoder": _ENCODER_WEIGHTS,
}
