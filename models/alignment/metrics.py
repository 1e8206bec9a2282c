"""Alignment error rate, precision and recall (Och and Ney 2003)."""

from collections.abc import Sequence

from models.alignment.data import SURE_LINK_THRESHOLD, GoldLinks, Link


def compute_alignment_scores(predicted: Sequence[Sequence[Link]], gold: Sequence[GoldLinks]) -> dict[str, float]:
    """Return "aer", "precision" and "recall", in percent. Predicted links below SURE_LINK_THRESHOLD are ignored.

    With predicted links A, sure gold links S and possible gold links P:
    precision = |A ∩ P| / |A|, recall = |A ∩ S| / |S|, and AER = 1 - (|A ∩ P| + |A ∩ S|) / (|A| + |S|).
    """
    predicted_count = 0
    sure_count = 0
    possible_matches = 0
    sure_matches = 0
    for links, reference in zip(predicted, gold, strict=True):
        index_pairs = {(link.source, link.target) for link in links if link.confidence >= SURE_LINK_THRESHOLD}
        predicted_count += len(index_pairs)
        sure_count += len(reference.sure)
        possible_matches += len(index_pairs & reference.possible)
        sure_matches += len(index_pairs & reference.sure)
    return {
        "aer": round(100 - 100 * (possible_matches + sure_matches) / max(predicted_count + sure_count, 1), 2),
        "precision": round(100 * possible_matches / max(predicted_count, 1), 2),
        "recall": round(100 * sure_matches / max(sure_count, 1), 2),
    }
