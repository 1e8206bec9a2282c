"""Validation of the token ids and the values that users submit."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from corpora.core.annotations import SentenceAnnotations
from corpora.core.document import Token
from corpora.core.features import FeatureInventory, check_bundle, split_bundle
from corpora.core.layers import LAYERS, get_layer
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError
from corpora.localization import format_number

MAX_VALUE_LENGTH = 1000


def get_token(tokens_by_id: Mapping[int, Token], token_id: int) -> Token:
    """Return the token `token_id` of a sentence. Raise UserError if it has none."""
    if token_id not in tokens_by_id:
        raise UserError(_("There is no word %(id)s in this sentence. Reload the sentence.") % {"id": token_id})
    return tokens_by_id[token_id]


def validate_value(
    layer: str,
    value: str,
    displayed_value: str,
    token: Token,
    annotations: SentenceAnnotations,
    inventory: FeatureInventory,
) -> str:
    """Return the form in which `value` is stored for `layer` of `token`. Raise UserError if it is not valid.

    `displayed_value` is stored as it was sent, so only its length is checked.
    """
    spec = get_layer(layer)
    if layer in LAYERS and value == spec.get_value(token, annotations.tag_column):
        # An imported value can always be confirmed, even if it does not match the layer's pattern.
        return value
    length = max(len(normalize_text(value)), len(displayed_value))
    if length > MAX_VALUE_LENGTH:
        message = _("A value in the %(layer)s layer has %(length)s characters. Shorten it to %(limit)s at most.")
        raise UserError(
            message
            % {"layer": spec.get_label(), "length": format_number(length), "limit": format_number(MAX_VALUE_LENGTH)}
        )
    value = spec.parse_value(value, token, annotations.sentence)
    if layer == "feats":
        stored_bundles = _list_stored_bundles(token, annotations)
        if value not in stored_bundles:
            check_bundle(value, inventory, {feature for bundle in stored_bundles for feature in split_bundle(bundle)})
    return value


def _list_stored_bundles(token: Token, annotations: SentenceAnnotations) -> list[str]:
    """Return the features that `token` has from a file, a model or a user. It may keep them, whatever the inventory."""
    bundles = [token.feats, *(item.annotation.value for item in annotations.get_user_annotations(token, "feats"))]
    if suggestion := annotations.get_model_suggestion(token, "feats"):
        bundles.append(suggestion.value)
    return bundles


def check_layer_choice(layer: str, valid_layers: list[str]) -> None:
    """Raise UserError unless `layer`, a request's parameter, is one of `valid_layers`."""
    if layer not in valid_layers:
        message = _("The layer “%(layer)s” cannot be used here. Use one of these: %(layers)s.")
        raise UserError(message % {"layer": layer, "layers": ", ".join(valid_layers)})
