"""The probability that a suggested sense of a translated sentence is right.

A projected sense has a logistic model. Its inputs are the confidence that the projection stored, the evidence for
that confidence, and the sense classifier's scores. `models.services.projection.calibration` refits the weights.
"""

import math
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict

from corpora.core.document import Token
from corpora.core.senses import get_synset_ids

# Rounded from a fit on SemEval-2013's French and Spanish. A weight that is not listed is 0, since the stored confidence
# already reflects the evidence. The names are stored.
DEFAULT_WEIGHTS = {"projection": 1.0, "classifier": 0.2, "gloss_fit": 0.5}
# The classifier's probability and the gloss fit that neither raise nor lower a confidence.
NEUTRAL_CLASSIFIER_PROBABILITY = 0.15
NEUTRAL_GLOSS_FIT = 0.5
# Probabilities are clipped to this range, so that no single input is decisive.
MIN_PROBABILITY = 0.01
MAX_PROBABILITY = 0.99
CONFIDENCE_DIGITS = 2

# The classifier is trusted on a corpus once this many of the senses that only it proposed have been judged, and this
# share of them was right. Until then, such a sense has at most UNTRUSTED_CONFIDENCE, and so is marked as doubtful.
MIN_TRUST_COUNT = 30
MIN_TRUSTED_PRECISION = 0.85
UNTRUSTED_CONFIDENCE = 0.5
# Above this uncertainty, a projected sense with a calibrated confidence is doubtful. About a third of the senses are.
CALIBRATED_UNCERTAINTY_THRESHOLD = 0.575
# The probability from which the classifier's sense overrides a doubtful projected sense: it is more likely than not.
MIN_OVERRIDE_PROBABILITY = 0.5


class SenseCalibration(Struct, frozen=True):
    """What one corpus's judgements say about its suggested senses. It is stored, so keep the field names."""

    # By the keys of `extract_features`.
    weights: dict[str, float]
    # The judged senses that only the classifier proposed, and those of them that were right.
    model_sense_count: int = 0
    model_right_count: int = 0
    # The corpus's number of judgements at the fit, and its time in seconds since the epoch.
    judgement_count: int = 0
    fitted_at: float = 0

    def compute_projected_confidence(self, token: Token, hint_scores: Sequence[float]) -> float:
        """Return the probability that the projected sense of `token` is right. See `Suggestion.hint_scores`."""
        if self is DEFAULT_CALIBRATION and not hint_scores:
            # A shortcut for a new projection, which calls this on every sense.
            return (token.confidence or {})["sense"]
        features = extract_features(token, hint_scores)
        return compute_probability(sum(self.weights.get(name, 0) * value for name, value in features.items()))

    @property
    def max_model_confidence(self) -> float:
        """The highest confidence of a sense that only the classifier proposes."""
        precision = self.model_right_count / max(self.model_sense_count, 1)
        if self.model_sense_count < MIN_TRUST_COUNT or precision < MIN_TRUSTED_PRECISION:
            return UNTRUSTED_CONFIDENCE
        return round(min(precision, MAX_PROBABILITY), CONFIDENCE_DIGITS)


DEFAULT_CALIBRATION = SenseCalibration(DEFAULT_WEIGHTS)


def extract_features(token: Token, hint_scores: Sequence[float]) -> dict[str, float]:
    """Return the inputs of the logistic model by name. One that is unknown is omitted, and so counts as 0."""
    features = {"bias": 1.0, "projection": compute_log_odds((token.confidence or {}).get("sense", 1))}
    # Verbs, with their many close senses, need another bias than nouns. A synset id ends with its word class.
    if synset_ids := get_synset_ids(token.sense):
        features[f"class_{synset_ids[0][-1]}"] = 1
    if token.sense_evidence:
        features |= asdict(token.sense_evidence)
    if hint_scores:
        features["classifier"] = compute_log_odds(hint_scores[0]) - compute_log_odds(NEUTRAL_CLASSIFIER_PROBABILITY)
    if len(hint_scores) > 1:
        features["gloss_fit"] = hint_scores[1] - NEUTRAL_GLOSS_FIT
    return features


def compute_log_odds(probability: float) -> float:
    clipped = min(max(probability, MIN_PROBABILITY), MAX_PROBABILITY)
    return math.log(clipped / (1 - clipped))


def compute_probability(log_odds: float) -> float:
    """Return the logistic function of `log_odds`, clipped and rounded as a confidence is."""
    probability = (1 + math.tanh(log_odds / 2)) / 2
    return round(min(max(probability, MIN_PROBABILITY), MAX_PROBABILITY), CONFIDENCE_DIGITS)
