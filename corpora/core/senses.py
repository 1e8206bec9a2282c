"""Encoding senses and lists of token ids as strings.

A sense *label* is one or more synset ids ("01234567-n;01234568-n"), one of `ERROR_LABELS`, or `NEW_SENSE_PREFIX`
followed by a definition. A sense *value* is a label, then "|" and its span if it has one: "01234567-n|3,4". A *span*
holds the ids of the other tokens that the sense covers.
"""

import re
from collections.abc import Iterable

# Labels that say why a projected token has no correct sense. They are stored and exported, so they must not change.
ERROR_LABELS = ("bad-translation", "wrong-source")
NEW_SENSE_PREFIX = "new:"

_ID_LIST = re.compile(r"[0-9]{1,9}(,[0-9]{1,9})*")


def join_ids(ids: Iterable[int]) -> str:
    """Return `ids` sorted and separated by commas."""
    return ",".join(map(str, sorted(ids)))


def split_ids(value: str) -> tuple[int, ...]:
    """Parse a result of `join_ids`."""
    return tuple(map(int, value.split(","))) if value else ()


def is_id_list(value: str) -> bool:
    """Return whether `value` is a non-empty list of ids that `split_ids` can parse."""
    return _ID_LIST.fullmatch(value) is not None


def join_sense(label: str, span: tuple[int, ...]) -> str:
    """Return the value for `label` and `span`. It is empty if `label` is."""
    return f"{label}|{join_ids(span)}" if label and span else label


def split_sense(value: str) -> tuple[str, tuple[int, ...]]:
    """Return the label and the span of a sense or an expression lemma."""
    label, _, span = value.partition("|")
    return label, split_ids(span)


def have_same_span(first: str, second: str) -> bool:
    """Return whether two values, each a sense or an expression lemma, cover the same tokens."""
    return split_sense(first)[1] == split_sense(second)[1]


def needs_lemma(sense: str) -> bool:
    """Return whether the value `sense` makes a wordnet entry: it is a synset or a new sense."""
    return sense[:1].isdigit() or sense.startswith(NEW_SENSE_PREFIX)


def get_synset_ids(sense: str) -> list[str]:
    """Return the synset ids in the label or value `sense`. An error label or a new sense has none."""
    return sense.partition("|")[0].split(";") if sense[:1].isdigit() else []
