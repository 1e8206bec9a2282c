"""CoNLL-U, and its variants with fewer columns. A valid file is written back byte for byte."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

import msgspec
from msgspec.structs import replace

from corpora.core.document import Document, Multiword, Sentence, Token, get_comment_key
from corpora.core.tagsets import UPOS
from corpora.formats.conllu_layout import COLUMN_COUNT, COLUMN_NAMES, ColumnLayout
from corpora.formats.conllu_misc import adopt_keyed_gloss, find_gloss_key, parse_token, serialize_misc
from corpora.formats.documents import group_into_documents, iter_sentences, merge_document_parts
from corpora.formats.input_file import InputFile
from corpora.formats.tabular import delimited
from corpora.formats.tabular.delimited import NumberedRow
from corpora.formats.tabular.sample import SPACE, TableSample, sample_table
from corpora.i18n import gettext as _

# The comment that holds `Sentence.source` as JSON.
_SOURCE_COMMENT_PREFIX = "# source_tokens = "
# The prefix of the comment keys that hold `Document.metadata`.
_METADATA_KEY_PREFIX = "meta::"
_RANGE_ID = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE_ID = re.compile(r"[0-9]{1,9}\.[0-9]{1,9}")
_HEAD_INDEX = COLUMN_NAMES.index("HEAD")
_UPOS_INDEX = COLUMN_NAMES.index("UPOS")
_UPOS_BY_OTHER_CASE = {spelling: upos for upos in UPOS for spelling in (upos.lower(), upos.title()) if spelling != upos}
_DETECTION_LINE_COUNT = 500


def matches_file(input_file: InputFile) -> bool:
    """Return whether the file starts with CoNLL-U's comments and a numbered row, or with a row of its ten columns."""
    lines = [line for line in input_file.get_head_lines(_DETECTION_LINE_COUNT) if line.strip()]
    leading_comment_keys = {get_comment_key(line) for line in takewhile(lambda line: line[0] == "#", lines)}
    if "global.columns" in leading_comment_keys:
        return True
    first_row = next((line for line in lines if line[0] != "#"), "1\t")
    if _is_complete_row(first_row.split("\t")):
        return True
    return "sent_id" in leading_comment_keys and bool(re.match(r" *[0-9][0-9.-]* *\t", first_row))


def _is_complete_row(cells: list[str]) -> bool:
    """Return whether `cells` are the first row of a sentence. In another table of ten columns, the tag may be third."""
    if len(cells) != COLUMN_COUNT or cells[0].partition("-")[0] != "1" or "_" not in cells:
        return False
    return cells[2] not in UPOS or cells[_UPOS_INDEX] in UPOS


def has_layout(sample: TableSample) -> bool:
    """Return whether `sample` has numbered rows that start with CoNLL-U's columns, or comments between them."""
    if sample.layout.header or sample.has_titles or sample.has_structure or not sample.rows:
        return False
    first_row = sample.rows[0]
    is_complete = _is_complete_row(first_row)
    if sample.separator not in ("\t", SPACE) or first_row[0].partition("-")[0] != "1":
        return False
    if sample.separator == SPACE or is_complete:
        return is_complete
    has_four_columns = sample.roles[:4] in (["number", "form", role, "tag"] for role in ("lemma", "other", ""))
    return has_four_columns or (sample.has_comments and sample.roles[:2] == ["number", "form"])


def score_file(input_file: InputFile) -> float:
    sample = sample_table(input_file)
    return sum(row[0][:1].isdigit() for row in sample.rows) / len(sample.rows) if has_layout(sample) else 0


def read_documents(input_file: InputFile) -> Iterator[Document]:
    return group_into_documents(input_file, _parse_file(input_file))


def _parse_file(input_file: InputFile) -> Iterator[Document | Sentence]:
    gloss_key = find_gloss_key(input_file.head)
    for comments, rows in _read_sentence_blocks(input_file):
        sentence = _parse_sentence(input_file, comments, rows)
        if gloss_key:
            sentence.tokens = [adopt_keyed_gloss(token, gloss_key) for token in sentence.tokens]
        if any(get_comment_key(line) in ("newdoc", "newdoc id") for line in comments if "newdoc" in line):
            yield Document(sentence.get_comment("newdoc id"), [], get_document_metadata(sentence))
        yield sentence


def get_document_metadata(sentence: Sentence) -> dict[str, str]:
    """Return the values of the `# meta::key = value` comments of `sentence`, the first of its document."""
    keys = [key for key in map(get_comment_key, sentence.comments) if key.startswith(_METADATA_KEY_PREFIX)]
    return {key.removeprefix(_METADATA_KEY_PREFIX): sentence.get_comment(key) for key in keys}


def add_metadata_comments(sentence: Sentence, document: Document) -> Sentence:
    """Return `sentence` with a `# meta::key = value` comment for each item of `document.metadata`."""
    for key, value in document.metadata.items():
        comment_key = _METADATA_KEY_PREFIX + " ".join(key.replace("=", " ").split())
        if sentence.get_comment(comment_key) != value:
            sentence = sentence.replace_comment(comment_key, " ".join(value.splitlines()))
    return sentence


def _read_sentence_blocks(input_file: InputFile) -> Iterator[tuple[list[str], list[NumberedRow]]]:
    """Yield the comments and the rows of each sentence. Every row has ten non-empty cells."""
    layout = ColumnLayout(input_file)
    comments: list[str] = []
    # Comments belong to the sentence of the next row, which has not been read yet.
    pending_comments: list[str] = []
    rows: list[NumberedRow] = []
    for line_number, line in enumerate(input_file.read_lines(), 1):
        if layout.is_quoted and '"' in line:
            line = "\t".join(delimited.split_line(line, "\t"))
        cells = line.split("\t")
        if line.startswith("#"):
            # A spreadsheet pads every line to the same number of cells.
            is_padded = len(cells) >= layout.column_count or layout.is_padded
            pending_comments.append(line.rstrip("\t ") if is_padded else line)
        elif line and not line.isspace():
            if len(cells) != COLUMN_COUNT or layout.declared_columns or "" in cells or " " in line:
                cells = layout.normalize_row(cells, line_number)
            # The id 1, or a range from 1, directly after a token row starts a sentence.
            if rows and cells[0].partition("-")[0] == "1" and rows[-1][1][0].isdigit():
                input_file.add_warning(_("began a new sentence where the blank line is missing"), line_number)
                yield comments, rows
                comments = []
                rows = []
            if pending_comments:
                comments += pending_comments
                pending_comments = []
            rows.append((line_number, cells))
        elif rows:
            yield comments, rows
            comments = []
            rows = []
    if rows:
        yield comments, rows
    if pending_comments:
        input_file.add_warning(_("skipped the comments after the last sentence"))


def _parse_sentence(input_file: InputFile, comments: list[str], rows: list[NumberedRow]) -> Sentence:
    tokens: list[Token] = []
    non_token_rows: list[NumberedRow] = []
    for line_number, cells in rows:
        row_id = cells[0]
        expected_id = len(tokens) + 1
        if row_id != str(expected_id):
            if not (row_id.isascii() and row_id.isdigit()):
                _validate_non_token_id(input_file, row_id, len(tokens), line_number)
                non_token_rows.append((line_number, cells))
                continue
            if _has_id_references(rows):
                message = _("word %(id)s stands where word %(expected)s should. Number the words from 1, without gaps.")
                raise input_file.build_error(line_number, message, id=row_id, expected=expected_id)
            input_file.add_warning(_("renumbered words that were out of sequence"), line_number)
        if cells[_UPOS_INDEX] in _UPOS_BY_OTHER_CASE:
            input_file.add_warning(_("wrote its UPOS in capitals"))
            cells[_UPOS_INDEX] = _UPOS_BY_OTHER_CASE[cells[_UPOS_INDEX]]
        values = ["" if cell == "_" else cell for cell in cells[2:]]
        tokens.append(parse_token(expected_id, cells[1], *values))
    first_line_number = rows[0][0]
    if not tokens:
        raise input_file.build_error(first_line_number, _("this sentence has no words. Add them, or remove the line."))
    # `ColumnLayout` has converted the rows to the standard columns, so any other declaration no longer applies.
    if comments and comments[0].startswith("# global.columns") and comments[0].split()[3:] != COLUMN_NAMES:
        comments = comments[1:]
    return _assemble_sentence(input_file, tokens, comments, non_token_rows, first_line_number)


def _has_id_references(rows: list[NumberedRow]) -> bool:
    """Return whether `rows` have a head, a range or an empty node, which renumbering the tokens would invalidate."""
    return any(cells[_HEAD_INDEX] != "_" or not cells[0].isdigit() for _line_number, cells in rows)


def _validate_non_token_id(input_file: InputFile, row_id: str, token_count: int, line_number: int) -> None:
    """Raise `UserError` unless `row_id` is a range or an empty node that may follow `token_count` tokens."""
    if match := _RANGE_ID.fullmatch(row_id):
        if int(match[1]) >= int(match[2]):
            message = _("the range %(id)s does not run forwards. Give its first word, then its last.")
            raise input_file.build_error(line_number, message, id=row_id)
        if int(match[1]) != token_count + 1:
            message = _("the range %(id)s is out of place. Put it before its first word.")
            raise input_file.build_error(line_number, message, id=row_id)
    elif not _EMPTY_NODE_ID.fullmatch(row_id):
        message = _("“%(id)s” is not a word's number. Begin the line with one, or with # if it is a comment.")
        raise input_file.build_error(line_number, message, id=row_id[:40])
    elif int(row_id.partition(".")[0]) != token_count:
        message = _("the empty node %(id)s is out of place. Put it after its word.")
        raise input_file.build_error(line_number, message, id=row_id)


def _assemble_sentence(
    input_file: InputFile, tokens: list[Token], comments: list[str], non_token_rows: list[NumberedRow], line_number: int
) -> Sentence:
    """Build and validate the sentence at `line_number`. `non_token_rows` are its ranges and empty nodes."""
    sentence = Sentence(tokens)
    for comment in comments:
        if not comment.startswith(_SOURCE_COMMENT_PREFIX):
            sentence.comments.append(comment)
            continue
        try:
            sentence.source = msgspec.json.decode(comment.removeprefix(_SOURCE_COMMENT_PREFIX), type=list[Token])
        except (msgspec.DecodeError, RecursionError) as error:
            message = _("the comment source_tokens is damaged (%(error)s). Export the file again.")
            raise input_file.build_error(line_number, message, error=error) from None
    for row_line_number, cells in non_token_rows:
        match = _RANGE_ID.fullmatch(cells[0])
        if not match:
            sentence.empty_nodes.append(cells)
            continue
        first = int(match[1])
        last = int(match[2])
        previous_last = sentence.multiwords[-1].last if sentence.multiwords else 0
        if not previous_last < first < last <= len(tokens):
            message = _("the range %(id)s overlaps another, or runs past the last word. Correct its numbers.")
            raise input_file.build_error(row_line_number, message, id=cells[0])
        _id, form, *inner_cells, misc = cells
        columns = tuple(inner_cells) if set(inner_cells) != {"_"} else ()
        sentence.multiwords.append(Multiword(first, last, form, misc="" if misc == "_" else misc, columns=columns))
    return input_file.validate_sentence(sentence, line_number)


def build_sentence(
    input_file: InputFile, tokens: list[Token], non_token_lines: Iterable[str], line_number: int
) -> Sentence:
    """Build a sentence from `tokens` and the result of `get_non_token_lines`. An unknown line becomes a comment."""
    comments = []
    non_token_rows = []
    for line in filter(None, non_token_lines):
        cells = line.split("\t")
        if line.startswith("#"):
            comments.append(line)
        elif len(cells) == COLUMN_COUNT and is_non_token_id(cells[0]):
            non_token_rows.append((line_number, cells))
        else:
            comments.append(f"# {line}")
    return _assemble_sentence(input_file, tokens, comments, non_token_rows, line_number)


def is_non_token_id(row_id: str) -> bool:
    """Return whether `row_id` is the id of a multiword ("2-3") or of an empty node ("2.1")."""
    return bool(_RANGE_ID.fullmatch(row_id) or _EMPTY_NODE_ID.fullmatch(row_id))


def get_non_token_lines(sentence: Sentence) -> list[str]:
    """Return the CoNLL-U lines of the comments, multiwords and empty nodes. Other formats embed them to be lossless."""
    return [
        *_get_comment_lines(sentence),
        *map(_serialize_multiword, sentence.multiwords),
        *map("\t".join, sentence.empty_nodes),
    ]


def _get_comment_lines(sentence: Sentence) -> list[str]:
    if not sentence.source:
        return sentence.comments
    return [*sentence.comments, _SOURCE_COMMENT_PREFIX + msgspec.json.encode(sentence.source).decode()]


def _serialize_multiword(multiword: Multiword) -> str:
    # The seven columns from LEMMA to DEPS.
    inner_cells = [cell or "_" for cell in multiword.columns] or ["_"] * 7
    return "\t".join([f"{multiword.first}-{multiword.last}", multiword.form, *inner_cells, multiword.misc or "_"])


def serialize_sentence(sentence: Sentence) -> str:
    """Return the CoNLL-U lines of `sentence`, including the terminating blank line."""
    token_lines = [
        f"{token.id}\t{token.form}\t{token.lemma or '_'}\t{token.upos or '_'}\t{token.xpos or '_'}"
        f"\t{token.feats or '_'}\t{token.head or '_'}\t{token.deprel or '_'}\t{token.deps or '_'}"
        f"\t{serialize_misc(token) or '_'}"
        for token in sentence.tokens
    ]
    # Multiwords and empty nodes are joined to a token's line, so that `token_lines` stays indexed by position.
    for multiword in sentence.multiwords:
        index = multiword.first - 1
        token_lines[index] = f"{_serialize_multiword(multiword)}\n{token_lines[index]}"
    leading_lines = list(_get_comment_lines(sentence))
    for cells in sentence.empty_nodes:
        preceding_position = min(int(cells[0].partition(".")[0]), len(token_lines))
        if preceding_position:
            token_lines[preceding_position - 1] += "\n" + "\t".join(cells)
        else:
            leading_lines.append("\t".join(cells))
    return "\n".join(leading_lines + token_lines) + "\n\n"


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    """Write the sentences only. To keep document names and metadata, call `add_required_comments` first."""
    return map(serialize_sentence, iter_sentences(documents))


def ensure_sentence_id(sentence: Sentence, document_name: str, number: int) -> Sentence:
    """Return `sentence`, with the comment `# sent_id = <document_name>-<number>` if it has no `sent_id`."""
    if sentence.get_comment("sent_id"):
        return sentence
    return sentence.replace_comment("sent_id", re.sub(r"[\s/]+", "_", f"{document_name}-{number}"))


def add_required_comments(documents: Iterable[Document]) -> Iterator[Document]:
    """Add the missing `newdoc` and metadata comments, and the `sent_id` and `text` comments that UD requires.

    Yield one document part for each sentence, so that the input is streamed.
    """
    for document, sentences in merge_document_parts(documents):
        for number, sentence in enumerate(sentences, 1):
            if number == 1:
                if not any(get_comment_key(line).startswith("newdoc") for line in sentence.comments):
                    sentence = replace(sentence, comments=[f"# newdoc id = {document.name}", *sentence.comments])
                sentence = add_metadata_comments(sentence, document)
            sentence = ensure_sentence_id(sentence, document.name, number)
            if not sentence.get_comment("text"):
                sentence = sentence.replace_comment("text", sentence.text)
            yield Document(document.name, [sentence], document.metadata)
