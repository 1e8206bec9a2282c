"""Refitting the weights of `SenseCalibration` on projected senses that reviewers have judged."""

from collections.abc import Mapping, Sequence

import numpy as np

from corpora.core.sense_calibration import DEFAULT_WEIGHTS

# The precision of the Gaussian prior on each weight, whose mean is its default. A few judgements therefore change
# little. The overall rate of errors varies most between corpora, so the bias has a weaker prior.
PRIOR_PRECISION = 8.0
BIAS_PRIOR_PRECISION = 3.0
ITERATION_COUNT = 100
WEIGHT_DIGITS = 3
# The largest variance of a Bernoulli variable, which bounds the curvature of the logistic loss.
MAX_VARIANCE = 0.25


def fit_weights(examples: Sequence[Mapping[str, float]], labels: Sequence[bool]) -> dict[str, float]:
    """Return the most probable weights of a logistic regression from the features `examples` to `labels`.

    scikit-learn's can only shrink weights towards 0. This takes Newton steps with a fixed bound on the Hessian, which
    always converge (Böhning and Lindsay 1988).
    """
    names = sorted(set(DEFAULT_WEIGHTS).union(*examples))
    rows = [[example.get(name, 0) for name in names] for example in examples]
    features = np.array(rows, np.float64).reshape(len(examples), len(names))
    targets = np.array(labels, np.float64)
    prior_means = np.array([DEFAULT_WEIGHTS.get(name, 0) for name in names], np.float64)
    precisions = np.array([BIAS_PRIOR_PRECISION if name == "bias" else PRIOR_PRECISION for name in names])
    hessian_bound = MAX_VARIANCE * features.T @ features + np.diag(precisions)
    inverse_hessian = np.linalg.inv(hessian_bound)
    weights = prior_means
    for _iteration in range(ITERATION_COUNT):
        probabilities = (1 + np.tanh(features @ weights / 2)) / 2
        gradient = features.T @ (probabilities - targets) + precisions * (weights - prior_means)
        weights = weights - inverse_hessian @ gradient
    return {name: round(weight, WEIGHT_DIGITS) for name, weight in zip(names, weights.tolist(), strict=True)}
