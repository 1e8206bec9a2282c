"""Agreement coefficients for nominal labels. A coefficient is None if chance alone would give full agreement.

The matrices are sparse. scikit-learn's `cohen_kappa_score`, which the tests use as a reference, builds a dense
(label_count, label_count) matrix, and the sense layer has tens of thousands of labels.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import permutations

# For each ordered pair of labels, how often both were given to one item.
PairMatrix = Mapping[tuple[str, str], float]


def compute_observed_agreement(matrix: PairMatrix) -> float | None:
    """Return the proportion of the pairs in `matrix` whose labels are equal, or None if it is empty."""
    total = sum(matrix.values())
    if not total:
        return None
    return sum(count for (first, second), count in matrix.items() if first == second) / total


def compute_kappa(matrix: PairMatrix) -> float | None:
    """Return Cohen's kappa for the confusion `matrix` of one annotator's labels against another's."""
    first_totals = _compute_marginals(matrix, 0)
    second_totals = _compute_marginals(matrix, 1)
    total = sum(matrix.values())
    expected = sum(count * second_totals.get(label, 0) / total**2 for label, count in first_totals.items())
    return _correct_for_chance(compute_observed_agreement(matrix), expected)


def build_coincidence_matrix(item_counts: Mapping[tuple[str, ...], int]) -> PairMatrix:
    """Return Krippendorff's coincidence matrix.

    `item_counts` maps a tuple of labels, one for each annotator, to the number of items that received them.
    """
    matrix: dict[tuple[str, str], float] = {}
    for labels, item_count in item_counts.items():
        for pair, pair_count in Counter(permutations(labels, 2)).items():
            matrix[pair] = matrix.get(pair, 0) + item_count * pair_count / (len(labels) - 1)
    return matrix


def compute_alpha(coincidences: PairMatrix) -> float | None:
    """Return Krippendorff's alpha for a coincidence matrix."""
    marginals = _compute_marginals(coincidences, 0)
    return _compute_alpha_from_marginals(compute_observed_agreement(coincidences), marginals.values())


def compute_alpha_by_label(coincidences: PairMatrix) -> dict[str, float | None]:
    """Return Krippendorff's alpha for each label against all the other labels together."""
    total = sum(coincidences.values())
    alphas = {}
    for label, count in _compute_marginals(coincidences, 0).items():
        # The matrix is symmetric, so the label's column has as many disagreements as its row.
        disagreement_count = 2 * (count - coincidences.get((label, label), 0))
        alphas[label] = _compute_alpha_from_marginals(1 - disagreement_count / total, [count, total - count])
    return alphas


def _compute_marginals(matrix: PairMatrix, label_index: int) -> dict[str, float]:
    """Return the row sums of `matrix` if `label_index` is 0, and its column sums if it is 1."""
    marginals: dict[str, float] = defaultdict(float)
    for labels, count in matrix.items():
        marginals[labels[label_index]] += count
    return marginals


def _compute_alpha_from_marginals(observed: float | None, marginals: Collection[float]) -> float | None:
    total = sum(marginals)
    expected = sum(count * (count - 1) / (total * (total - 1)) for count in marginals)
    return _correct_for_chance(observed, expected)


def _correct_for_chance(observed: float | None, expected: float) -> float | None:
    if observed is None or math.isclose(expected, 1):
        return None
    return (observed - expected) / (1 - expected)
