"""Plain text, which is segmented and tokenized as it is read."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from msgspec.structs import replace

from corpora.core.document import Document, Sentence
from corpora.formats import markup, word_tag
from corpora.formats.documents import group_into_documents, merge_document_parts
from corpora.formats.input_file import BLOCK_SIZE, InputFile
from corpora.formats.line_wrapping import read_line_parts, unwrap_lines
from corpora.formats.scores import UNLIKELY
from corpora.formats.tabular.sample import sample_table
from corpora.i18n import gettext as _

# A file is all columns if this share of its lines have a tab between two words.
_FULL_TAB_LINE_RATIO = 1 / 3
# When a very long paragraph is cut, at most this many sentences are read again with its next part.
_MAX_CARRIED_SENTENCE_COUNT = 20


def score_file(input_file: InputFile) -> float:
    """Score the file as prose. If it was given with its source, it is more likely to be parallel text."""
    return score_prose(input_file) * (UNLIKELY if input_file.source_path else 1)


def score_prose(input_file: InputFile) -> float:
    """Return the share of the file's start that is prose: neither markup, nor columns, nor tagged words."""
    lines = [stripped for line in input_file.head.split("\n") if (stripped := line.strip())]
    tab_score = sum("\t" in line for line in lines) / max(1, len(lines)) / _FULL_TAB_LINE_RATIO
    other_scores = [markup.find_markup(input_file).score, sample_table(input_file).fit, word_tag.score_file(input_file)]
    return 1 - min(1, max(tab_score, *other_scores))


def segment_text(input_file: InputFile, text: str, comments: Sequence[str] = ()) -> Iterator[Sentence]:
    """Yield the tokenized sentences of `text`, each with a copy of `comments`.

    If there are several, a `sent_id` in `comments` gets the suffixes "-1", "-2" and so on, to stay unique.
    """
    sentences = input_file.tokenizer.split_sentences(text)
    for position, sentence in enumerate(sentences, 1):
        sentence = replace(sentence, comments=list(comments))
        if len(sentences) > 1 and (sentence_id := sentence.get_comment("sent_id")):
            sentence = sentence.replace_comment("sent_id", f"{sentence_id}-{position}")
        yield sentence


def tokenize_line(input_file: InputFile, text: str) -> Sentence:
    """Tokenize `text` as one sentence, into the same words as `segment_text` gives."""
    return input_file.tokenizer.tokenize(text)


def _segment_pieces(input_file: InputFile, pieces: Iterable[str]) -> Iterator[Sentence]:
    """Yield the sentences of the text in `pieces`, holding little of it. A final line feed ends a paragraph."""
    text = ""
    for piece in pieces:
        if "<" in piece and markup.TAG.search(piece):
            input_file.add_warning(_("read some XML or HTML tags as text"))
        text += piece
        if text.endswith("\n"):
            yield from segment_text(input_file, text[:-1])
            text = ""
        elif len(text) > BLOCK_SIZE:
            sentences, text = _split_off_sentences(input_file, text)
            yield from sentences
    yield from segment_text(input_file, text)


def _split_off_sentences(input_file: InputFile, text: str) -> tuple[list[Sentence], str]:
    """Return the first sentences of `text`, which is the start of a paragraph, and the text that is left."""
    # The last word may be incomplete.
    start, space, last_word = text.rpartition(" ")
    if len(last_word) > BLOCK_SIZE / 2:
        start, space, last_word = text, "", ""
    sentences = list(segment_text(input_file, start))
    # Whether a straight quotation mark opens or closes depends on those before it, so do not cut within a quotation.
    cut_indices = range(len(sentences) - 1, max(0, len(sentences) - _MAX_CARRIED_SENTENCE_COUNT), -1)
    quote_counts = list(accumulate(sentence.forms.count('"') for sentence in sentences))
    cut_index = next((index for index in cut_indices if quote_counts[index - 1] % 2 == 0), len(sentences) - 1)
    if cut_index < 1:
        # One endless word or sentence: holding it would read it again with every piece.
        return sentences, last_word
    return sentences[:cut_index], " ".join(sentence.text for sentence in sentences[cut_index:]) + space + last_word


def read_documents(input_file: InputFile) -> Iterator[Document]:
    """Read prose. A line end ends a sentence, unless its paragraph was wrapped to a width."""
    return group_into_documents(input_file, _segment_pieces(input_file, unwrap_lines(input_file)))


def read_paragraph_documents(input_file: InputFile) -> Iterator[Document]:
    """Read text whose sentences run on over line ends, up to a blank line."""
    return group_into_documents(input_file, _segment_pieces(input_file, unwrap_lines(input_file, joins_all=True)))


def read_verse_documents(input_file: InputFile) -> Iterator[Document]:
    """Read text whose lines are never joined."""
    pieces = (line.text if line.is_cut else f"{line.text}\n" for line in read_line_parts(input_file))
    return group_into_documents(input_file, _segment_pieces(input_file, pieces))


def read_presegmented_documents(input_file: InputFile) -> Iterator[Document]:
    """Read each line as one sentence, whatever its punctuation."""
    return group_into_documents(input_file, _tokenize_lines(input_file))


def _tokenize_lines(input_file: InputFile) -> Iterator[Sentence]:
    for line_number, line in enumerate(input_file.read_lines(), 1):
        sentence = tokenize_line(input_file, line)
        if sentence.tokens:
            yield input_file.validate_sentence(sentence, line_number)


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    """Write one detokenized sentence per line, with a blank line between documents."""
    for index, (_document, sentences) in enumerate(merge_document_parts(documents)):
        if index > 0:
            yield "\n"
        for sentence in sentences:
            yield f"{sentence.text}\n"
