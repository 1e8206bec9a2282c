"""The ensemble weights of release 0.1.0, whose archives do not contain their weights.

NEVER CHANGE THESE VALUES: those models' predictions and stored scores depend on them. Tune `ensembles.RECIPE_WEIGHTS`.
"""

from models.wsd.ensembles import EnsembleWeights, LinearFusion
from models.wsd.scorers.base import ScoreName

_BASELINE_FUSION = LinearFusion({ScoreName.WORD_CLASSIFIER: 1})
_BASELINE_WEIGHTS = EnsembleWeights(_BASELINE_FUSION, _BASELINE_FUSION, _BASELINE_FUSION)
_LIGHT_WEIGHTS = EnsembleWeights(
    english=LinearFusion(
        {
            ScoreName.PRIOR: 0.6,
            ScoreName.LOCAL_CONTEXT: 0.85,
            ScoreName.SENTENCE_TOPIC: 5,
            ScoreName.DOCUMENT_TOPIC: 18,
        },
        pooling=0.1,
    ),
    non_english_nouns=LinearFusion(
        {
            ScoreName.PRIOR: 1.15,
            ScoreName.LOCAL_CONTEXT: 0.2,
            ScoreName.SENTENCE_TOPIC: 1,
            ScoreName.DOCUMENT_TOPIC: 30,
        },
        pooling=0.6,
    ),
    non_english_other_classes=LinearFusion(
        {
            ScoreName.PRIOR: 0.95,
            ScoreName.LOCAL_CONTEXT: 0.8,
            ScoreName.SENTENCE_TOPIC: 3.5,
            ScoreName.DOCUMENT_TOPIC: 12,
        },
        pooling=0.1,
    ),
)
_ENCODER_WEIGHTS = EnsembleWeights(
    english=LinearFusion(
        {
            ScoreName.PRIOR: 0.35,
            ScoreName.LOCAL_CONTEXT: 0.4,
            ScoreName.SENTENCE_TOPIC: 2.5,
            ScoreName.DOCUMENT_TOPIC: 13,
            ScoreName.BILINEAR: 0.75,
            ScoreName.WORD_SIMILARITY: 2,
        },
        pooling=0.1,
    ),
    non_english_nouns=LinearFusion(
        {
            ScoreName.PRIOR: 0.9,
            ScoreName.DOCUMENT_TOPIC: 28,
            ScoreName.BILINEAR: 0.5,
            ScoreName.WORD_SIMILARITY: 3,
            ScoreName.SENTENCE_SIMILARITY: 3,
        },
        pooling=0.6,
    ),
    non_english_other_classes=LinearFusion(
        {
            ScoreName.PRIOR: 0.7,
            ScoreName.LOCAL_CONTEXT: 0.4,
            ScoreName.SENTENCE_TOPIC: 2.5,
            ScoreName.DOCUMENT_TOPIC: 10,
            ScoreName.BILINEAR: 0.6,
            ScoreName.WORD_SIMILARITY: 1.5,
        },
        pooling=0.1,
    ),
    without_encoder=_LIGHT_WEIGHTS,
)
FORMAT_1_WEIGHTS = {
    "naive-bayes": _BASELINE_WEIGHTS,
    "maxent": _BASELINE_WEIGHTS,
    "light": _LIGHT_WEIGHTS,
    "encoder": _ENCODER_WEIGHTS,
}
