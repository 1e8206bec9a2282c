"""The layers that a projected corpus can have under review. Importing this module does not load NumPy."""

from corpora.core.layers import LAYERS, LayerSpec

DEFAULT_REVIEWED_LAYERS = ("tag", "sense", "links")


def list_projected_layers() -> list[LayerSpec]:
    """Return the registered layers that projection produces."""
    return [spec for spec in LAYERS.values() if spec.is_projected]
