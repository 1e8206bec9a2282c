"""Convert between a stream of sentences and a stream of documents, for all readers and writers."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise

from msgspec.structs import replace

from corpora.core.document import Document, Sentence, Token
from corpora.core.sentence_ends import find_sentence_ends
from corpora.formats.input_file import InputFile
from corpora.i18n import gettext as _


def group_into_documents(input_file: InputFile, items: Iterable[Document | Sentence]) -> Iterator[Document]:
    """Append each `Sentence` of `items` to the preceding `Document`, and yield the documents that have sentences.

    A document without a name, such as the implicit one before the first `Document`, is named after `input_file`.
    """
    document = Document("", [])
    document_count = 0
    token_count = 0
    # The extra document flushes the last real one.
    for item in chain(items, [Document("", [])]):
        if isinstance(item, Sentence) and token_count < input_file.max_document_tokens:
            document.sentences.append(item)
            token_count += len(item.tokens)
            continue
        if document.sentences:
            document_count += 1
            if not document.name:
                document.name = input_file.stem if document_count == 1 else f"{input_file.stem}-{document_count}"
            yield document
        elif document.name:
            input_file.add_warning(_("skipped the empty document “%(name)s”") % {"name": document.name})
        if isinstance(item, Sentence):
            input_file.add_warning(_("read a very long document in parts"))
            document = replace(document, sentences=[item])
            token_count = len(item.tokens)
        else:
            document = item
            token_count = 0


def segment_tokens(input_file: InputFile, tokens: list[Token], line_number: int) -> Iterator[Sentence]:
    """Split `tokens` into sentences at punctuation, for a file that does not mark sentence boundaries."""
    ends = list(find_sentence_ends([(token.form, True) for token in tokens]))
    if len(ends) > 1:
        input_file.add_warning(_("divided the words into sentences by their punctuation"))
    for start, end in pairwise([0, *ends]):
        sentence = Sentence([replace(token, id=token.id - start) for token in tokens[start:end]])
        yield input_file.validate_sentence(sentence, line_number)


def merge_document_parts(documents: Iterable[Document]) -> Iterator[tuple[Document, Iterator[Sentence]]]:
    """For each run of `documents` with the same name, yield the first of them and the sentences of all of them."""
    for _name, parts in groupby(documents, key=lambda document: document.name):
        first_part = next(parts)
        yield first_part, iter_sentences(chain([first_part], parts))  # noqa: B031


def number_sentences(documents: Iterable[Document]) -> Iterator[tuple[Document, Iterator[tuple[int, Sentence]]]]:
    """Like `merge_document_parts`, with (number, sentence) pairs in place of sentences.

    Numbers start at a part's `first_sentence_number` if an export has set it, else at 1 in each document.
    """
    for _name, parts in groupby(documents, key=lambda document: document.name):
        first_part = next(parts)
        yield first_part, _number_part_sentences(chain([first_part], parts))  # noqa: B031


def _number_part_sentences(parts: Iterable[Document]) -> Iterator[tuple[int, Sentence]]:
    number = 1
    for part in parts:
        number = part.first_sentence_number or number
        for sentence in part.sentences:
            yield number, sentence
            number += 1


def iter_sentences(documents: Iterable[Document]) -> Iterator[Sentence]:
    return chain.from_iterable(document.sentences for document in documents)
