"""Temperature scaling by cross-validation, so that a tag's confidence estimates the probability that it is correct."""

from collections.abc import Sequence

import numpy as np

from models.common.arrays import BoolArray, FloatArray
from models.common.metrics import Score
from models.pos.data import Example, RuntimeContext, Tagset, Words, hash_forms, sample_by_hash
from models.pos.tagger import TaggerHead, Trainer, apply_temperature

FOLD_COUNT = 5
# Folds are held out in turn until they total this many tagged tokens, which is enough to calibrate and to score.
HELD_OUT_TOKEN_COUNT = 1500
# A larger fold is sampled down to this size.
MAX_FOLD_TOKEN_COUNT = 4 * HELD_OUT_TOKEN_COUNT

# By recipe, the temperature that was measured with no target-language gold.
DEFAULT_TEMPERATURES = {"naive-bayes": 6.0, "maxent": 1.2, "external": 1.0, "light": 1.0, "encoder": 1.0}
# The candidate temperatures, as multiples of the default.
TEMPERATURE_FACTORS = np.geomspace(1 / 3, 3, 31)
# The weight of the penalty log(temperature / default) ** 2. The log loss is a sum, so enough gold outweighs it.
TEMPERATURE_PENALTY_WEIGHT = 200
# Confidences are clipped to this distance from 0 and 1, which bounds the loss of any one token.
CONFIDENCE_EPSILON = 1e-4


def get_fold_index(forms: Words) -> int:
    """Return the cross-validation fold of a sentence. It does not change when other sentences are added."""
    # The hash's last digit already selected the sentence's train, dev or test split.
    return hash_forms(forms) // 10 % FOLD_COUNT


def fit_calibrated_head(
    trainer: Trainer, examples: Sequence[Example], tagset: Tagset, default_temperature: float, context: RuntimeContext
) -> TaggerHead:
    """Train on all the `examples`, and take the score and the temperature from models that each lack one fold."""
    fold_results = []
    score = Score()
    fold_indices = [get_fold_index(example.forms) for example in examples]
    for fold_index in range(FOLD_COUNT):
        if score.total >= HELD_OUT_TOKEN_COUNT:
            break
        held_out = [example for example, index in zip(examples, fold_indices, strict=True) if index == fold_index]
        training = [example for example, index in zip(examples, fold_indices, strict=True) if index != fold_index]
        if not held_out or not training:
            continue
        held_out = sample_by_hash(held_out, MAX_FOLD_TOKEN_COUNT)
        model = trainer(training)
        gold_tags = np.array([tag for example in held_out for tag in example.tags])
        is_scored = np.isin(gold_tags, list(tagset))
        probabilities = model.predict_proba([example.forms for example in held_out], context)[is_scored]
        is_correct = np.array(model.tags)[probabilities.argmax(axis=1)] == gold_tags[is_scored]
        fold_results.append((probabilities, is_correct))
        score += Score(int(is_correct.sum()), len(is_correct))
    return TaggerHead(trainer(examples), select_temperature(fold_results, default_temperature), score)


def select_temperature(fold_results: Sequence[tuple[FloatArray, BoolArray]], default_temperature: float) -> float:
    """Return the candidate with the lowest penalized log loss. With no `fold_results`, that is the default.

    Each fold has probabilities (token_count, tag_count), and whether each token's best tag is correct (token_count,).
    """

    def compute_loss(temperature: float) -> float:
        log_loss = sum(
            _compute_log_loss(apply_temperature(probabilities, temperature), is_correct)
            for probabilities, is_correct in fold_results
        )
        log_ratio = np.log(temperature / default_temperature)
        return log_loss + TEMPERATURE_PENALTY_WEIGHT * log_ratio**2

    return float(min(default_temperature * TEMPERATURE_FACTORS, key=compute_loss))


def _compute_log_loss(probabilities: FloatArray, is_correct: BoolArray) -> float:
    """Return the total log loss of each token's highest probability, as a prediction of `is_correct`."""
    # `sklearn.metrics.log_loss` makes a `light` retraining about 10% slower, and takes over half a second to import.
    confidences = probabilities.max(axis=1).clip(CONFIDENCE_EPSILON, 1 - CONFIDENCE_EPSILON)
    likelihoods = np.where(is_correct, confidences, 1 - confidences)
    return -np.log(likelihoods).sum()
