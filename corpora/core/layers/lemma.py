"""The lemma layer."""

from corpora.core.layers.base import LayerSpec
from corpora.i18n import gettext_noop

LAYER = LayerSpec(
    name="lemma",
    label=gettext_noop("lemma"),
    token_field="lemma",
    shortcut="L",
    expects_value=True,
    is_indexed=True,
    is_projected=True,
)
