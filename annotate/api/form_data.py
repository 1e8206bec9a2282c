"""The API's conventions for forms and query strings, in which every value is a string."""

import unicodedata
from collections.abc import Container
from contextlib import suppress

from django.http import QueryDict

from annotate.request_parsing import MalformedRequestError, decode_json


def convert_form_data(
    data: QueryDict, list_fields: Container[str], mapping_fields: Container[str]
) -> dict[str, object]:
    """Return `data` in the structure that a JSON body would have, with text in NFC and without the empty fields.

    Each of `list_fields` is repeated once for each item, and each of `mapping_fields` is written as a JSON object.
    Any other field keeps its last value.
    """
    fields: dict[str, object] = {}
    for name, values in data.lists():
        if not any(values):
            continue
        if name in list_fields:
            fields[name] = [_normalize_value(value) for value in values]
        elif name in mapping_fields and isinstance(values[-1], str):
            fields[name] = _decode_mapping(values[-1])
        else:
            fields[name] = _normalize_value(values[-1])
    return fields


def _normalize_value(value: object) -> object:
    """Normalize a string to NFC. An uploaded file is returned as it is."""
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


def _decode_mapping(text: str) -> object:
    """Decode the JSON `text`. If it is invalid, return it unchanged, so that validation reports the field's name."""
    with suppress(MalformedRequestError):
        return decode_json(text.encode(), object)
    return text
