"""Sets of layer names in a text column, such as ",tag,lemma,", which both databases can index and filter."""

from collections.abc import Iterable

from django.db.models import Q


def encode_layer_set(layers: Iterable[str]) -> str:
    """Return the column's value for `layers`. It is "" if there are none."""
    names = ",".join(layers)
    return f",{names}," if names else ""


def decode_layer_set(text: str) -> set[str]:
    return set(filter(None, text.split(",")))


def build_all_layers_filter(field_name: str, layers: Iterable[str]) -> Q:
    """Return a filter for the rows whose column `field_name` has every one of `layers`."""
    return Q(*((f"{field_name}__contains", encode_layer_set([layer])) for layer in layers))


def build_any_layer_filter(field_name: str, layers: Iterable[str]) -> Q:
    """Return a filter for the rows whose column `field_name` has at least one of `layers`."""
    return Q(*build_all_layers_filter(field_name, layers).children, _connector=Q.OR)
