"""The registry of annotation layers.

To add a layer, define its `LayerSpec` in a module of this package and add it to `_SPECS`. Other modules must not list
layers: they filter `LAYERS` by a property of `LayerSpec` when they are called.
"""

from corpora.core.layers import correct_form, expression_lemma, feats, gloss, lang, lemma, links, notes, sense, tag
from corpora.core.layers.base import LayerSpec, TagColumn
from corpora.exceptions import UserError
from corpora.i18n import gettext as _

__all__ = ["EXPRESSION_LEMMA", "LAYERS", "NOTE_LAYERS", "LayerSpec", "TagColumn", "get_layer", "strip_span"]

# Pages and exports list layers in this order. A layer must come after its `parent_layer`.
_SPECS = (
    tag.LAYER,
    lemma.LAYER,
    feats.LAYER,
    gloss.LAYER,
    correct_form.LAYER,
    sense.LAYER,
    links.LAYER,
    lang.LAYER,
    expression_lemma.LAYER,
)
LAYERS: dict[str, LayerSpec] = {spec.name: spec for spec in _SPECS}
# These are submitted, stored and undone like layers, but have no value on a token and never become gold.
NOTE_LAYERS: dict[str, LayerSpec] = {
    spec.name: spec for spec in (notes.FLAG_LAYER, notes.COMMENT_LAYER, notes.DISMISSED_SENSES_LAYER)
}

EXPRESSION_LEMMA = expression_lemma.LAYER.name


def get_layer(name: str) -> LayerSpec:
    """Return the spec of the layer or note layer `name`. Raise `UserError` if there is none."""
    spec = LAYERS.get(name) or NOTE_LAYERS.get(name)
    if spec is None:
        message = _("There is no layer “%(layer)s”. Use one of these: %(layers)s.")
        raise UserError(message % {"layer": name, "layers": ", ".join(LAYERS | NOTE_LAYERS)})
    return spec


def strip_span(layer: str, value: str) -> str:
    """Return `value` without its "|ids" suffix, if the values of `layer` can have one."""
    if layer in LAYERS and LAYERS[layer].has_span:
        return value.partition("|")[0]
    return value
