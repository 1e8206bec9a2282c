"""A log-linear model that ranks a few candidate values, each described by named features.

The probability of a candidate is proportional to exp(weights · features). One more outcome, `NO_CANDIDATE`, stands for
"the right value is none of these", so that the probabilities stay calibrated when every candidate is poor.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.sparse import csr_array

from corpora.core.document import Token
from models.common.arrays import FloatArray
from models.common.metrics import Score

# The only feature of the outcome that no candidate is right.
NO_CANDIDATE = "no candidate"
# The optimizer has converged for practical purposes after this many steps.
MAX_ITERATION_COUNT = 60

type Features = dict[str, float]
type Candidates = dict[str, Features]
type Weights = Mapping[str, float]
# Values and their probabilities, best first.
type Ranking = list[tuple[str, float]]


class RankingExample(NamedTuple):
    """The candidates for a held-out word, its gold value, and the number of tokens that it stands for."""

    candidates: Candidates
    gold_value: str
    token_count: int


def rank_candidates(candidates: Candidates, weights: Weights) -> Ranking:
    """Return `candidates` with their probabilities, which sum to less than 1 by that of `NO_CANDIDATE`."""
    scores = {
        value: sum(weights.get(name, 0.0) * amount for name, amount in features.items())
        for value, features in candidates.items()
    }
    all_scores = [weights[NO_CANDIDATE], *scores.values()]
    max_score = max(all_scores)
    total = sum(math.exp(score - max_score) for score in all_scores)
    ranking = [(value, math.exp(score - max_score) / total) for value, score in scores.items()]
    return sorted(ranking, key=lambda item: -item[1])


def discount_ranking(values: Ranking, token: Token, tag_sensitivity: float) -> Ranking:
    """Return `values`, which assume that the tag of `token` is right, with lower probabilities if it is doubtful.

    `tag_sensitivity` is the probability that a wrong tag makes a right value wrong.
    """
    tag_confidence = (token.confidence or {}).get("tag", 1.0)
    if tag_confidence == 1:
        return values
    factor = 1 - tag_sensitivity * (1 - tag_confidence)
    return [(value, factor * probability) for value, probability in values]


def score_examples(examples: Sequence[RankingExample], weights: Weights) -> Score:
    """Return the accuracy of the best candidates, by token."""
    score = Score()
    for candidates, gold_value, token_count in examples:
        best_values = [value for value, _probability in rank_candidates(candidates, weights)[:1]]
        score += Score(token_count if best_values == [gold_value] else 0, token_count)
    return score


def fit_weights(examples: Sequence[RankingExample], default_weights: Weights, penalty: float) -> dict[str, float]:
    """Maximize the likelihood of `examples`, minus `penalty` times the squared distance from `default_weights`.

    So a few examples change the defaults only a little. A feature that has no default weight starts at 0.
    """
    if not examples:
        return dict(default_weights)
    columns = {name: index for index, name in enumerate(default_weights)}
    compute_loss = _build_loss_function(examples, columns)
    defaults = np.array([default_weights.get(name, 0.0) for name in columns])

    def compute_penalized_loss(weights: FloatArray) -> tuple[float, FloatArray]:
        loss, gradient = compute_loss(weights)
        offsets = weights - defaults
        return loss + penalty * float(offsets @ offsets), gradient + 2 * penalty * offsets

    options = {"maxiter": MAX_ITERATION_COUNT}
    result = minimize(compute_penalized_loss, defaults, jac=True, method="L-BFGS-B", options=options)
    return dict(zip(columns, result.x.round(4).tolist(), strict=True))


def _build_loss_function(
    examples: Sequence[RankingExample], columns: dict[str, int]
) -> Callable[[FloatArray], tuple[float, FloatArray]]:
    """Return the log loss of `examples` and its gradient, as a function of the weights. New features join `columns`."""
    rows: list[Features] = []
    start_indices = []
    gold_indices = []
    for candidates, gold_value, _token_count in examples:
        start_indices.append(len(rows))
        gold_indices.append(len(rows) + (list(candidates).index(gold_value) + 1 if gold_value in candidates else 0))
        rows += [{NO_CANDIDATE: 1.0}, *candidates.values()]
    column_indices = [columns.setdefault(name, len(columns)) for features in rows for name in features]
    amounts = [amount for features in rows for amount in features.values()]
    row_starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_array((amounts, column_indices, row_starts), shape=(len(rows), len(columns)), dtype=float)
    starts = np.array(start_indices)
    golds = np.array(gold_indices)
    sizes = np.diff(starts, append=len(rows))
    token_counts = np.array([example.token_count for example in examples], float)
    row_weights = token_counts.repeat(sizes)

    def compute_loss(weights: FloatArray) -> tuple[float, FloatArray]:
        scores = matrix @ weights
        max_scores = np.maximum.reduceat(scores, starts)
        scores -= max_scores.repeat(sizes)
        potentials = np.exp(scores)
        totals = np.add.reduceat(potentials, starts)
        errors = potentials / totals.repeat(sizes)
        errors[golds] -= 1
        losses = np.log(totals) - scores[golds]
        return float(losses @ token_counts), matrix.T @ (errors * row_weights)

    return compute_loss
