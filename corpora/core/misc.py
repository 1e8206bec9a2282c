"""Reading and writing the items of CoNLL-U's MISC column: "Key=value|Other=value"."""

import re

_ESCAPES = {"\\": "\\\\", "|": "\\p", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {sequence: character for character, sequence in _ESCAPES.items()} | {"\\_": "_"}
_SPECIAL_CHARACTER = re.compile(r"[\\|\t\n\r]")


def get_misc_value(misc: str, key: str) -> str:
    """Return the value of the first item `key` of `misc`, still escaped, or "" if there is none."""
    if key not in misc:
        return ""
    prefix = f"{key}="
    return next((item.removeprefix(prefix) for item in misc.split("|") if item.startswith(prefix)), "")


def replace_misc_value(misc: str, key: str, value: str) -> str:
    """Return `misc` with `key=value` at the index of the first item `key`, or last. An empty `value` removes it."""
    items = misc.split("|") if misc else []
    item_index = next((index for index, item in enumerate(items) if item.startswith(f"{key}=")), len(items))
    items[item_index : item_index + 1] = [f"{key}={value}"] if value else []
    return "|".join(items)


def escape_misc_value(value: str) -> str:
    """Escape the characters of `value` that would end an item, a column or a line."""
    # Treebanks write a bare underscore for a missing value.
    if value == "_":
        return "\\_"
    return _SPECIAL_CHARACTER.sub(lambda match: _ESCAPES[match[0]], value)


def unescape_misc_value(value: str) -> str:
    """Reverse `escape_misc_value`. An unknown escape sequence is kept."""
    if "\\" not in value:
        return "" if value == "_" else value
    return re.sub(r"\\.", lambda match: _UNESCAPES.get(match[0], match[0]), value)
