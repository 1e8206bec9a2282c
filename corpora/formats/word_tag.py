"""`word/TAG` text, one sentence per line. The variants `word_TAG`, `word|TAG` and with a lemma are read too."""

from collections.abc import Iterator
from itertools import chain, product
from typing import NamedTuple

from corpora.core.document import Document, Sentence, Token
from corpora.core.tagsets import derive_tag_columns
from corpora.formats.documents import group_into_documents, segment_tokens
from corpora.formats.input_file import InputFile
from corpora.formats.tabular.column_inference import KNOWN_TAG_SCORE, score_tags
from corpora.i18n import gettext as _

_DETECTION_WORD_COUNT = 2000
# The first wins a tie, so that a lemma is not left within the form.
_FIELD_ORDERS = (("tag", "lemma"), ("lemma", "tag"), ("tag",))
# The file fits fully if this share of its words have a tag. A title has none.
_FULL_TAGGED_RATIO = 0.8


class _Layout(NamedTuple):
    separator: str = "/"
    # What follows the form.
    fields: tuple[str, ...] = ("tag",)
    # The share of the first words that have a tag in this layout.
    tagged_ratio: float = 0


def _detect_layout(input_file: InputFile) -> _Layout:
    words = input_file.head.split(maxsplit=_DETECTION_WORD_COUNT)[:_DETECTION_WORD_COUNT]
    scores = {_Layout(): 0.0}
    for separator, fields in product("/_|", _FIELD_ORDERS):
        rows = (word.rsplit(separator, len(fields)) for word in words if separator in word)
        tags = [row[1 + fields.index("tag")] for row in rows if len(row) > len(fields) and all(row)]
        tag_score = score_tags(tags)
        # One code after a slash may be a name or a reference.
        if tag_score >= KNOWN_TAG_SCORE or (tag_score and len(tags) > 1):
            tagged_ratio = len(tags) / len(words)
            scores[_Layout(separator, fields, tagged_ratio)] = tag_score * tagged_ratio
    return max(scores, key=scores.__getitem__)


def _has_one_word_per_line(input_file: InputFile) -> bool:
    lines = [line.strip() for line in input_file.get_head_lines(_DETECTION_WORD_COUNT) if line.strip()]
    return sum(" " not in line for line in lines) > max(1, _FULL_TAGGED_RATIO * (len(lines) - 1))


def score_file(input_file: InputFile) -> float:
    layout = _detect_layout(input_file)
    if layout.separator == "|" and _has_one_word_per_line(input_file):
        # This is a table.
        return 0
    return min(1, layout.tagged_ratio / _FULL_TAGGED_RATIO)


def read_documents(input_file: InputFile) -> Iterator[Document]:
    return group_into_documents(input_file, _parse_file(input_file, _detect_layout(input_file)))


def _parse_file(input_file: InputFile, layout: _Layout) -> Iterator[Sentence]:
    """Yield a sentence for each line. If each has one word, blank lines and punctuation divide the sentences."""
    is_vertical = _has_one_word_per_line(input_file)
    tokens: list[Token] = []
    for line_number, line in enumerate(chain(input_file.read_lines(), [""]), 1):
        if layout.separator in line:
            for word in line.split():
                form, *values = word.rsplit(layout.separator, len(layout.fields))
                if not (form and values):
                    input_file.add_warning(_("found a word that has no tag"), line_number)
                    form, values = word, []
                # A word that lacks a field lacks its lemma.
                names = layout.fields if len(values) == len(layout.fields) else ("tag",)
                tokens.append(
                    _build_token(len(tokens) + 1, form, dict(zip(names, values, strict=False)), input_file.lang)
                )
        elif line.strip():
            input_file.add_warning(_("skipped a line that has no tags"), line_number)
        if tokens and not is_vertical:
            yield input_file.validate_sentence(Sentence(tokens), line_number)
            tokens = []
        elif tokens and not line.strip():
            yield from segment_tokens(input_file, tokens, line_number)
            tokens = []


def _build_token(token_id: int, form: str, values: dict[str, str], lang: str) -> Token:
    upos, xpos = derive_tag_columns(values.get("tag", ""), lang)
    return Token(token_id, form.replace("\\/", "/"), lemma=values.get("lemma", ""), upos=upos, xpos=xpos)
