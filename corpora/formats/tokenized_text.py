"""One sentence per line, with a space between words: the input of translators and aligners."""

import re
from collections.abc import Iterable, Iterator

from corpora.core.document import Document, Sentence, Token
from corpora.formats.documents import group_into_documents, iter_sentences
from corpora.formats.input_file import InputFile

_WORD = re.compile(r"[^\s_]+")
_SPACED_WORD = re.compile(r"\S+", re.ASCII)


def split_token_forms(tokens: Iterable[Token]) -> tuple[list[str], list[int]]:
    """Split the forms of `tokens` at spaces and underscores: `interest_rate` and `10 000` are two words each.

    Return the words, and for each word the id of its token.
    """
    words: list[str] = []
    token_ids: list[int] = []
    for token in tokens:
        # `isalnum` is a fast path that avoids the regular expression.
        token_words = [token.form] if token.form.isalnum() else _WORD.findall(token.form) or ["_"]
        words += token_words
        token_ids += [token.id] * len(token_words)
    return words, token_ids


def split_words(line: str) -> list[str]:
    """Split `line` at ASCII whitespace only, as aligners do: `10 000` with a no-break space is one word."""
    return _SPACED_WORD.findall(line)


def parse_tokens(line: str) -> list[Token]:
    """Return one token for each word of `line`."""
    return [Token(token_id, form) for token_id, form in enumerate(split_words(line), 1)]


def read_documents(input_file: InputFile) -> Iterator[Document]:
    return group_into_documents(input_file, _parse_file(input_file))


def _parse_file(input_file: InputFile) -> Iterator[Sentence]:
    for line_number, line in enumerate(input_file.read_lines(), 1):
        if tokens := parse_tokens(line):
            yield input_file.validate_sentence(Sentence(tokens), line_number)


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    for sentence in iter_sentences(documents):
        words, _token_ids = split_token_forms(sentence.tokens)
        yield " ".join(words) + "\n"
