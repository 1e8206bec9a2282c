"""What a simulated reviewer reads on the review screen, and the items that differ from the gold."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct


class Position(NamedTuple):
    """The cursor: a word, and either one of its layers or a source word whose sense was not projected."""

    word_index: int
    layer: str = ""
    source_id: int = 0


class Word(Struct):
    form: str
    multiword: str
    # By layer: the displayed value, and the distinct suggested values in the order of their digit keys.
    values: dict[str, str]
    options: dict[str, list[str]]
    doubtful_layers: list[str]
    label: str
    # In pixels: the top of its line, and its horizontal centre.
    top: float
    centre: float


class SourceWord(Struct):
    id: int
    sense: str


class ScreenState(Struct):
    sentence_id: int
    words: list[Word]
    source: list[SourceWord]
    position: Position
    # Where Space stops, in order.
    stops: list[Position]
    # The layers that ← and → move among. It is empty outside the table.
    columns: list[str]
    # The values of the numbered list or, on an unprojected sense, the indices of its words.
    choices: list[str | int]
    mode: str


class Error(NamedTuple):
    """An item whose displayed value is none of `gold_values`."""

    word_index: int
    layer: str
    gold_values: tuple[str, ...]


class SurfaceToken(NamedTuple):
    """A written token and the indices of its words. `offset` counts the characters before it, without spaces."""

    offset: int
    form: str
    word_indices: list[int]


def list_surface_tokens(words: Sequence[tuple[str, str]]) -> list[SurfaceToken]:
    """Group `words`, each a (form, multiword form or ""). A multiword that only joins its words is left as words."""
    groups = []
    for index, (form, multiword) in enumerate(words):
        if multiword and index and words[index - 1][1] == multiword:
            groups[-1][1].append(index)
        else:
            groups.append((multiword or form, [index]))
    tokens = []
    offset = 0
    for form, indices in groups:
        is_concatenation = "".join(words[index][0] for index in indices) == form
        parts = [(words[index][0], [index]) for index in indices] if is_concatenation else [(form, indices)]
        for part_form, part_indices in parts:
            tokens.append(SurfaceToken(offset, part_form, part_indices))
            offset += len("".join(part_form.split()))
    return tokens
