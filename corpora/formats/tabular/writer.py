"""Write CSV or XLSX tables with one token per row."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from corpora.core.document import Document, Sentence, Token, get_comment_key
from corpora.core.misc import get_misc_value, replace_misc_value
from corpora.formats import conllu, conllu_misc
from corpora.formats.documents import number_sentences
from corpora.formats.tabular import delimited, xlsx
from corpora.formats.tabular.headers import CONTINUATION_PREFIX, SOURCE_TEXT_HEADER

HEADER = [
    "document",
    "sentence",
    "id",
    "form",
    "lemma",
    "upos",
    "xpos",
    "gloss",
    "sense",
    "suggested",
    "feats",
    "head",
    "deprel",
    "deps",
    "misc",
    # On the first row of a sentence.
    SOURCE_TEXT_HEADER,
    # On every row: the sentence's `# orpail` comment, which identifies it when corrections are imported.
    "orpail",
    # From the first row of a sentence: its other non-token lines.
    "conllu",
]
# The number of characters written to one cell. The margin is for those above U+FFFF, which Excel counts twice.
_MAX_CHUNK_LENGTH = xlsx.MAX_CELL_LENGTH - 2000


def _build_token_cells(token: Token) -> list[str]:
    """Return the cells of the columns `id` to `misc`. A value that has a column of its own is omitted from `misc`."""
    misc = conllu_misc.serialize_misc(replace(token, gloss="", sense=""))
    suggested = get_misc_value(misc, "Suggested")
    if suggested:
        misc = replace_misc_value(misc, "Suggested", "")
    return [
        str(token.id),
        token.form,
        token.lemma,
        token.upos,
        token.xpos,
        token.gloss,
        token.sense,
        suggested,
        token.feats,
        token.head,
        token.deprel,
        token.deps,
        misc,
    ]


def _build_sentence_rows(document_name: str, number: int, sentence: Sentence) -> Iterator[list[str]]:
    orpail_id = sentence.get_comment("orpail")
    comments = [line for line in sentence.comments if get_comment_key(line) != "orpail"]
    embedded_text = "\n".join(conllu.get_non_token_lines(replace(sentence, comments=comments)))
    chunks = _split_into_chunks(embedded_text, max_count=len(sentence.tokens))
    source_text = Sentence(sentence.source).text[:_MAX_CHUNK_LENGTH]
    for index, token in enumerate(sentence.tokens):
        chunk = chunks[index] if index < len(chunks) else ""
        yield [document_name, str(number), *_build_token_cells(token), source_text, orpail_id, chunk]
        source_text = ""


def _build_rows(documents: Iterable[Document]) -> Iterator[list[str]]:
    yield HEADER
    for document, sentences in number_sentences(documents):
        for index, (number, sentence) in enumerate(sentences):
            if index == 0:
                sentence = conllu.add_metadata_comments(sentence, document)
            yield from _build_sentence_rows(document.name, number, sentence)


def _split_into_chunks(text: str, max_count: int) -> list[str]:
    """Split `text` into at most `max_count` cells. Only the last may exceed `_MAX_CHUNK_LENGTH`.

    No chunk but the last ends with whitespace, which the reader would strip.
    """
    chunks: list[str] = []
    while len(text) > _MAX_CHUNK_LENGTH and len(chunks) < max_count - 1:
        chunk = text[:_MAX_CHUNK_LENGTH].rstrip()
        chunks.append(chunk)
        text = CONTINUATION_PREFIX + text[len(chunk) :]
    return [*chunks, text]


def write_csv_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    return delimited.write_rows(_build_rows(documents))


def write_xlsx_documents(documents: Iterable[Document], lang: str = "") -> Iterator[bytes]:
    return xlsx.write_rows(_build_rows(documents))
