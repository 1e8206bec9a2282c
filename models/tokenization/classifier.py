"""Binary logistic regression over string features, as a correction to a prior.

scikit-learn's has no prior for each example, and importing it takes longer than training a tokenizer.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

EPOCH_COUNT = 8
LEARNING_RATE = 0.5
# AdaGrad's initial sum of squared gradients. It keeps a rare feature's weight from moving as far as a common one's.
INITIAL_ACCUMULATOR = 0.5
# Smaller gradients are skipped, which saves most of the updates. Smaller weights are not stored.
MIN_GRADIENT = 0.002
MIN_WEIGHT = 0.01
WEIGHT_DECIMALS = 3


class Decision(NamedTuple):
    """A training example. `prior` is the log odds of `label` being true, before any feature is seen."""

    features: Sequence[str]
    prior: float
    label: bool


def compute_log_odds(weights: Mapping[str, float], features: Iterable[str], prior: float) -> float:
    return prior + sum([weights.get(feature, 0.0) for feature in features])


def fit_weights(decisions: Sequence[Decision]) -> dict[str, float]:
    """Return the weight of each feature, by AdaGrad. The result is deterministic."""
    weights: dict[str, float] = defaultdict(float)
    accumulators: dict[str, float] = defaultdict(lambda: INITIAL_ACCUMULATOR)
    rng = random.Random(0)
    for _epoch in range(EPOCH_COUNT):
        for features, prior, label in rng.sample(decisions, len(decisions)):
            # This form of the logistic function cannot overflow.
            gradient = label - (1 + math.tanh(compute_log_odds(weights, features, prior) / 2)) / 2
            if abs(gradient) < MIN_GRADIENT:
                continue
            for feature in features:
                accumulators[feature] += gradient * gradient
                weights[feature] += LEARNING_RATE * gradient / math.sqrt(accumulators[feature])
    return {feature: round(weight, WEIGHT_DECIMALS) for feature, weight in weights.items() if abs(weight) >= MIN_WEIGHT}
