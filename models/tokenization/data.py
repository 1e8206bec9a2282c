"""The training data of a tokenizer."""

from collections.abc import Iterator
from typing import NamedTuple

from corpora.core.document import Multiword, Sentence

# An edit is a deliberate choice, whereas a validation may overlook a word. So it counts as this many occurrences.
EDIT_WEIGHT = 3


class WrittenToken(NamedTuple):
    """A token or a multiword, as it is written."""

    form: str
    space_after: bool
    # The words of a multiword, or else empty.
    words: tuple[str, ...]
    # The number of occurrences that it counts as. 0 means that nobody has reviewed it.
    weight: int


class TrainingSentence(NamedTuple):
    """A sentence, and what it is evidence for. A token that an edit created always is."""

    sentence: Sentence
    has_reviewed_words: bool = True
    has_reviewed_boundaries: bool = True
    # Whether its corpus keeps contractions whole, so that it shows nothing about them.
    keeps_contractions: bool = False

    def iter_written_tokens(self) -> Iterator[WrittenToken]:
        tokens = self.sentence.tokens
        for index, unit in self.sentence.get_surface_tokens().items():
            words = tokens[index : unit.last] if isinstance(unit, Multiword) else []
            is_edited = tokens[index].is_retokenized
            weight = EDIT_WEIGHT if is_edited else int(self.has_reviewed_words)
            yield WrittenToken(unit.form, unit.space_after, tuple(word.form for word in words), weight)
