"""Decoding request bodies and query strings into msgspec types."""

from collections.abc import Mapping

import msgspec
from django.utils.translation import gettext as _

from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError


class MalformedRequestError(UserError):
    """A request's body or query string is invalid. `cause` names the field and what is wrong with it."""

    def __init__(self, cause: object) -> None:
        super().__init__(_("The request is malformed: %(cause)s") % {"cause": cause})


def decode_json[T](content: bytes, target_type: type[T], *, strict: bool = True) -> T:
    """Decode the JSON `content` as `target_type`. With `strict=False`, strings are coerced to numbers and booleans.

    Raises `UserError` if it is invalid, or has a null character or a lone surrogate, which a database cannot store.
    """
    # Escaped backslashes are removed first, since one of them before "u0000" is not a null character.
    if b"\\u0000" in content.replace(b"\\\\", b""):
        raise UserError(_("The request holds a null character."))
    try:
        return msgspec.json.decode(content, type=target_type, strict=strict)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise MalformedRequestError(error) from error


def parse_fields[T](fields: Mapping[str, object], target_type: type[T]) -> T:
    """Convert the `fields` of a form or a query string, whose scalar values are all strings, to `target_type`."""
    try:
        # Going through JSON applies the checks of `decode_json` to every nested string.
        content = msgspec.json.encode(fields)
    except (UnicodeError, TypeError) as error:
        raise MalformedRequestError(error) from error
    return decode_json(content, target_type, strict=False)


def parse_query[T](parameters: Mapping[str, str], target_type: type[T]) -> T:
    """Convert the query `parameters` of a page to `target_type`. An empty value counts as an absent one."""
    normalized_values = {name: normalize_text(value) for name, value in parameters.items()}
    return parse_fields({name: value for name, value in normalized_values.items() if value}, target_type)
