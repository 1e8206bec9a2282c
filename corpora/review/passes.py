"""Passes. A pass is the subset of a corpus's layers under review that one user reviews at a time."""

from collections.abc import Collection

from corpora.core.layers import get_layer
from corpora.core.visibility import Viewer
from corpora.models import Corpus


def get_assigned_layers(corpus: Corpus, viewer: Viewer) -> list[str]:
    """Return the layers under review that a manager has assigned to `viewer`, or all of them if none is assigned."""
    if len(corpus.layers) == 1:
        return corpus.layers
    memberships = corpus.memberships.filter(user=viewer.user_id)
    return _select_layers(corpus.layers, memberships.values_list("layers", flat=True).first() or [])


def get_pass_layers(corpus: Corpus, viewer: Viewer, chosen_layers: str) -> list[str]:
    """Return the layers that `viewer` reviews: those assigned, restricted to `chosen_layers` if it names any of them.

    `chosen_layers` is a comma-separated list. Raise UserError if it has a name that is not a layer's.
    """
    names = [get_layer(name).name for name in chosen_layers.split(",") if name]
    return _select_layers(get_assigned_layers(corpus, viewer), names)


def _select_layers(layers: list[str], names: Collection[str]) -> list[str]:
    """Return those of `layers` that are in `names`, or all of them if none is: a choice can outlive its layers."""
    return [layer for layer in layers if layer in names] or layers
