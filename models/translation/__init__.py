"""Machine translation. Each backend is a class that implements the `Translator` protocol."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from corpora.core.document import Token
from corpora.formats.tokenized_text import split_token_forms
from corpora.progress import Progress
from models.alignment.data import Link


class SourceSentence(NamedTuple):
    """A sentence to translate. `line_index` is its 0-based line in `export --format lines`."""

    line_index: int
    words: Sequence[str]
    # The UPOS and the lemma of each word, if they are known. Both are empty for the words of an expression.
    tags_and_lemmas: Sequence[tuple[str, str]] = ()

    @classmethod
    def from_tokens(cls, line_index: int, tokens: Sequence[Token]) -> SourceSentence:
        words, token_ids = split_token_forms(tokens)
        annotations = {token.id: (token.upos, token.lemma) for token in tokens if token.form in words}
        return cls(line_index, words, [annotations.get(token_id, ("", "")) for token_id in token_ids])


class Translation(NamedTuple):
    """A translator's output for one sentence."""

    text: str
    # The decoder's own word links. If they are not None, `text` is tokenized, with single spaces between its words.
    links: list[Link] | None = None
    # Whether the input or the output reached the translator's length limit.
    is_truncated: bool = False


class Translator(Protocol):
    """A translation backend for one pair of languages."""

    def translate(self, sentences: Sequence[SourceSentence], progress: Progress) -> list[Translation]:
        """Return one translation for each of `sentences`, in order."""


class PrecomputedTranslator(NamedTuple):
    """A `Translator` that looks up the lines of the user's own file of translations."""

    translations: Sequence[Translation]

    def translate(self, sentences: Sequence[SourceSentence], progress: Progress) -> list[Translation]:
        return [self.translations[sentence.line_index] for sentence in sentences]
