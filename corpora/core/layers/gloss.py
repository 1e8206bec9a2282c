"""The gloss layer: a word's equivalent in another language."""

from corpora.core.layers.base import LayerSpec
from corpora.i18n import gettext_noop

LAYER = LayerSpec(
    name="gloss",
    label=gettext_noop("gloss"),
    token_field="gloss",
    pattern=r"[^\|]+",
    example="dog",
    shortcut="G",
)
