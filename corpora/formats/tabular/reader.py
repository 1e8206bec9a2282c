"""Read CSV or XLSX tables that have one token per row, or one sentence per row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise

from msgspec.structs import replace

from corpora.core.document import Document, Sentence, Token
from corpora.core.languages import find_language_code
from corpora.core.misc import escape_misc_value
from corpora.core.tagsets import UPOS, derive_tag_columns
from corpora.formats import conllu, conllu_misc, plain_text, vertical
from corpora.formats.documents import group_into_documents, segment_tokens
from corpora.formats.input_file import InputFile
from corpora.formats.markup import find_markup
from corpora.formats.tabular import delimited, xlsx
from corpora.formats.tabular.column_inference import get_column_values, is_sentence
from corpora.formats.tabular.delimited import NumberedRow
from corpora.formats.tabular.headers import CONLLU_ROLES, CONTINUATION_PREFIX, SOURCE_TEXT_HEADER, TAG_ROLES
from corpora.formats.tabular.sample import SPACE, sample_table
from corpora.formats.tabular.table import MISC_KEY_PREFIX, Record, Table
from corpora.formats.xml_common import normalize_value
from corpora.i18n import gettext as _

# A row with one of these cells describes a token, so it must have a form.
_ANNOTATION_ROLES = ("lemma", "sense", *TAG_ROLES)
# A longer value in the "number" column is not read as a token number.
_MAX_NUMBER_DIGITS = 9
_COMPOUND_NUMBER = re.compile(r"[0-9]+[-.]([1-9][0-9]*)")


def score_csv_file(input_file: InputFile) -> float:
    """Score the file as a table of tokens or sentences, unless its layout is that of a more specific format."""
    sample = sample_table(input_file)
    if sample.separator == SPACE or vertical.has_layout(sample) or conllu.has_layout(sample):
        return 0
    if "text" in sample.roles and "source" not in sample.roles:
        return sample.fit * (1 if sample.layout.header else find_markup(input_file).table_factor)
    return vertical.score_running_text(input_file)


def read_csv_documents(input_file: InputFile) -> Iterator[Document]:
    """Read a delimited file. If no table is detected, use the most frequent separator."""
    separator = sample_table(input_file).separator.strip(SPACE) or max(delimited.SEPARATORS, key=input_file.head.count)
    sheets = [("", delimited.read_rows(input_file, separator))]
    return group_into_documents(input_file, _parse_sheets(input_file, sheets, separator))


def read_xlsx_documents(input_file: InputFile) -> Iterator[Document]:
    input_file.counts_rows = True
    return group_into_documents(input_file, _parse_sheets(input_file, xlsx.read_sheets(input_file), separator=""))


def _parse_sheets(
    input_file: InputFile, sheets: Iterable[tuple[str, Iterable[NumberedRow]]], separator: str
) -> Iterator[Document | Sentence]:
    """Parse the (name, rows) `sheets`. Store the header, first rows and roles of the first table in `input_file`."""
    chosen_roles = input_file.columns
    has_found_table = False
    # Sentences under no header are notes about the workbook if another of its sheets has a table.
    possible_notes: list[tuple[str, Table]] = []
    for sheet_name, rows in sheets:
        input_file.sheet_name = sheet_name if has_found_table else ""
        table = Table(input_file, rows, separator, chosen_roles)
        if not has_found_table:
            _store_preview(input_file, table)
        if sheet_name and "text" in table.roles and not (table.header or chosen_roles):
            table.load_rows()
            possible_notes.append((sheet_name, table))
        elif "form" in table.roles or "text" in table.roles:
            has_found_table = True
            parse_table = _parse_token_table if "form" in table.roles else _parse_sentence_table
            yield from parse_table(input_file, table, sheet_name)
        elif sheet_name:
            _report_skipped_sheet(input_file, sheet_name)
    for sheet_name, table in possible_notes:
        if has_found_table:
            _report_skipped_sheet(input_file, sheet_name)
        else:
            _store_preview(input_file, table)
            yield from _parse_sentence_table(input_file, table, sheet_name)
    if not (has_found_table or possible_notes):
        raise input_file.build_error(0, _("no column holds the words. Head one of them “form”, or choose the columns."))


def _store_preview(input_file: InputFile, table: Table) -> None:
    input_file.header = table.header
    input_file.preview_rows = table.sample_rows
    input_file.columns = table.roles or [""] * max(map(len, table.sample_rows), default=0)


def _report_skipped_sheet(input_file: InputFile, sheet_name: str) -> None:
    input_file.add_warning(_("skipped the sheet “%(name)s”, which has no column of forms") % {"name": sheet_name})


def _parse_sentence_table(input_file: InputFile, table: Table, sheet_name: str) -> Iterator[Document | Sentence]:
    """Tokenize the "text" cell of each row. The other cells become comments."""
    yield Document("" if "document" in table.roles else sheet_name, [])
    document_name = sheet_name
    for row_number, raw_cells in table:
        cells = {key: normalize_value(cell) for key, cell in raw_cells.items()}
        row_document_name = cells.pop("document", document_name)
        if row_document_name != document_name:
            document_name = row_document_name
            yield Document(document_name, [])
        # A sentence that is alone in its row, such as a stage direction, is text in any column.
        if len(cells) == 1 and is_sentence(*cells.values()):
            _key, text = cells.popitem()
        else:
            text = cells.pop("text", "")
        if text:
            comments = [f"# {_get_comment_key(key)} = {cell}" for key, cell in cells.items()]
            yield from plain_text.segment_text(input_file, text, comments)
        elif cells:
            input_file.add_warning(_("skipped a row that has no form"), row_number)


def _get_comment_key(column_key: str) -> str:
    """Return the comment key for a `Record` key. The review screen displays a `text_*` comment as the translation."""
    if column_key == "sentence":
        return "sent_id"
    if column_key == "gloss":
        return "text_translation"
    if not column_key.startswith(MISC_KEY_PREFIX):
        return column_key
    name = column_key.removeprefix(MISC_KEY_PREFIX)
    code = find_language_code(name)
    return f"text_{code}" if code else name.lower()


def _read_token_records(input_file: InputFile, table: Table) -> Iterator[Record]:
    """Yield the records of `table`, filling the "document" and "sentence" cells down, as merged cells require.

    The record of a row with no form has only those two keys.
    """
    labels: dict[str, str] = {}
    numbers = get_column_values(table.sample_rows, table.roles.index("number")) if "number" in table.roles else []
    # If every number is like "2.5", it is that of a sentence and its token, and not of a multiword or an empty node.
    has_compound_numbers = bool(numbers) and all(map(_COMPOUND_NUMBER.fullmatch, numbers))
    for row_number, cells in table:
        if has_compound_numbers and (match := _COMPOUND_NUMBER.fullmatch(cells.get("number", ""))):
            cells["number"] = match[1]
        # Programs that store all numbers as floats write 12 as 12.0.
        cells |= {role: cells[role].removesuffix(".0") for role in ("sentence", "number") if role in cells}
        labels |= {role: cells[role] for role in ("document", "sentence") if role in cells}
        if "form" in cells:
            yield row_number, labels | cells
            continue
        if any(role in cells for role in _ANNOTATION_ROLES):
            raise input_file.build_error(row_number, _("this row has no form. Type the word, or delete the row."))
        if cells.keys() - {"document", "sentence"}:
            input_file.add_warning(_("skipped a row that has no form"), row_number)
        yield row_number, dict(labels)


def _parse_token_table(input_file: InputFile, table: Table, sheet_name: str) -> Iterator[Document | Sentence]:
    all_records = _read_token_records(input_file, table)
    for document_name, records in groupby(all_records, key=lambda record: record[1].get("document", sheet_name)):
        sentences = _parse_sentences(input_file, records, has_labels="sentence" in table.roles)
        first_sentence = next(sentences, None)
        if first_sentence is not None:
            yield Document(normalize_value(document_name), [], conllu.get_document_metadata(first_sentence))
            yield first_sentence
            yield from sentences


def _parse_sentences(input_file: InputFile, records: Iterable[Record], *, has_labels: bool) -> Iterator[Sentence]:
    """Return the sentences of one document. If nothing in `records` marks a boundary, split them at punctuation."""
    groups = _validate_sentence_labels(input_file, _group_by_sentence(input_file, records, has_labels=has_labels))
    first_groups = list(islice(groups, 2))
    if len(first_groups) == 1 and not has_labels and all(_is_token(cells) for _row_number, cells in first_groups[0]):
        first_row_number, _cells = first_groups[0][0]
        return segment_tokens(input_file, _parse_tokens(input_file, first_groups[0]), first_row_number)
    return (_parse_sentence(input_file, group) for group in chain(first_groups, groups))


def _group_by_sentence(input_file: InputFile, records: Iterable[Record], *, has_labels: bool) -> Iterator[list[Record]]:
    """Split `records` where the "sentence" label changes, else where token numbers restart, else at empty rows."""
    group: list[Record] = []
    follows_empty_row = False
    # -1 stands for a row without a token number.
    previous_position = -1
    for row_number, cells in records:
        if "form" not in cells:
            follows_empty_row = True
            continue
        digits, range_separator, _range_end = cells.get("number", "").partition("-")
        position = int(digits) if digits.isdecimal() and len(digits) <= _MAX_NUMBER_DIGITS else -1
        has_restarted = 0 <= position <= previous_position
        if has_labels:
            is_boundary = bool(group) and cells.get("sentence") != group[-1][1].get("sentence")
        elif position >= 0:
            is_boundary = has_restarted
        else:
            is_boundary = follows_empty_row
        # Sorting a sheet by form or tag interleaves its sentences. In an export, each sentence starts at 1.
        lacks_first_token = "orpail" in cells and position > 1 and (is_boundary or not group)
        if (has_restarted and not is_boundary) or lacks_first_token:
            message = _("the words are out of order. Sort the rows by document, sentence and id.")
            raise input_file.build_error(row_number, message)
        if is_boundary and group:
            yield group
            group = []
        group.append((row_number, cells))
        follows_empty_row = False
        # The multiword 2-3 is followed by the token 2, which is not a restart.
        previous_position = position - 1 if range_separator else position
    if group:
        yield group


def _get_sentence_label(group: list[Record]) -> str:
    if not group:
        return ""
    _row_number, cells = group[0]
    return cells.get("sentence", "")


def _validate_sentence_labels(input_file: InputFile, groups: Iterator[list[Record]]) -> Iterator[list[Record]]:
    """Yield `groups`, raising `UserError` at a mistyped sentence label.

    That is a group of one row, either between two groups with the same label, or with no digit after a numeric label.
    """
    previous_label = ""
    for group, next_group in pairwise(chain(groups, [[]])):
        label = _get_sentence_label(group)
        next_label = _get_sentence_label(next_group)
        if not label and next_label:
            message = _("this row has no sentence number, though later rows have. Give it one.")
            raise input_file.build_error(group[0][0], message)
        if (
            len(group) == 1
            and not previous_label
            and next_label.isdigit()
            and not (label.isascii() and label.isdigit())
        ):
            message = _("“%(label)s” is not a sentence number, as those of later rows are. Correct it.")
            raise input_file.build_error(group[0][0], message, label=label[:40])
        interrupts_sentence = previous_label == next_label
        lacks_number = previous_label.isdigit() and not any(map(str.isdigit, label))
        if len(group) == 1 and previous_label and (interrupts_sentence or lacks_number):
            row_number, _cells = group[0]
            message = _("the sentence “%(label)s” interrupts the sentence “%(before)s”. Correct this row's sentence.")
            raise input_file.build_error(row_number, message, label=label[:40], before=previous_label[:40])
        previous_label = label
        yield group


def _is_token(cells: dict[str, str]) -> bool:
    """Return False if the row is numbered like a CoNLL-U multiword or empty node."""
    number = cells.get("number", "")
    return number.isdigit() or not conllu.is_non_token_id(number)


def _parse_sentence(input_file: InputFile, records: list[Record]) -> Sentence:
    token_records = [(row_number, cells) for row_number, cells in records if _is_token(cells)]
    if not token_records:
        raise input_file.build_error(records[0][0], _("this sentence has no words. Add them, or remove the line."))
    tokens = _parse_tokens(input_file, token_records)
    first_row_number, first_cells = token_records[0]
    embedded_text = first_cells.get("conllu", "")
    for _row_number, cells in token_records[1:]:
        if cells.get("conllu", "").startswith(CONTINUATION_PREFIX):
            embedded_text += cells["conllu"].removeprefix(CONTINUATION_PREFIX)
    non_token_lines = embedded_text.split("\n")
    for _row_number, cells in records:
        if not _is_token(cells):
            non_token_lines.append("\t".join(normalize_value(cells.get(role, "_")) for role in CONLLU_ROLES))
    # A numeric label is only a position. Any other label is kept as the sentence's id.
    if "sentence" in first_cells and not first_cells["sentence"].isdigit() and "conllu" not in first_cells:
        non_token_lines.append(f"# sent_id = {normalize_value(first_cells['sentence'])}")
    if "orpail" in first_cells:
        non_token_lines.append(f"# orpail = {normalize_value(first_cells['orpail'])}")
    sentence = conllu.build_sentence(input_file, tokens, non_token_lines, first_row_number)
    if "orpail" in (input_file.columns or ()):
        input_file.token_row_numbers.append([row_number for row_number, _cells in token_records])
        source_text = normalize_value(Sentence(sentence.source).text)
        for row_number, cells in token_records:
            # The writer truncates a very long source.
            if not source_text.startswith(normalize_value(cells.get("source", ""))):
                input_file.add_warning(
                    _("edits in the column “%(name)s” were not saved") % {"name": SOURCE_TEXT_HEADER}, row_number
                )
    return sentence


def _parse_tokens(input_file: InputFile, records: list[Record]) -> list[Token]:
    return [
        _parse_token(input_file, token_id, row_number, cells) for token_id, (row_number, cells) in enumerate(records, 1)
    ]


def _parse_token(input_file: InputFile, token_id: int, row_number: int, cells: dict[str, str]) -> Token:
    values = {key: cell if cell.isprintable() else normalize_value(cell) for key, cell in cells.items() if cell != "_"}
    upos, xpos = derive_tag_columns(values.get("tag", ""), input_file.lang)
    if upos_value := values.get("upos"):
        upos = upos_value.upper() if upos_value.upper() in UPOS else upos_value
    token = conllu_misc.parse_token(
        token_id,
        form=values.get("form", "_"),
        lemma=values.get("lemma", ""),
        upos=upos,
        xpos=values.get("xpos", xpos),
        feats=values.get("feats", ""),
        head=values.get("head", ""),
        deprel=values.get("deprel", ""),
        deps=values.get("deps", ""),
        misc=_build_misc(input_file, row_number, values),
    )
    # Use `cells` and not `values`, since "_" is a valid gloss.
    gloss = normalize_value(cells.get("gloss", token.gloss))
    return replace(conllu_misc.strip_layer_items(token), gloss=gloss)


def _build_misc(input_file: InputFile, row_number: int, values: dict[str, str]) -> str:
    """Combine the "misc", "other", "sense" and "suggested" cells of a row into one MISC value."""
    items = [values.get("misc", "")]
    for key in sorted(key for key in values if key[0] == MISC_KEY_PREFIX):
        items.append(f"{key.removeprefix(MISC_KEY_PREFIX)}={escape_misc_value(values[key])}")
    if "sense" in values:
        sense = values["sense"]
        if label := conllu_misc.parse_sense_label(sense):
            items.append(conllu_misc.serialize_sense(label))
        elif "%" in sense or sense.startswith("bn:"):
            items.append(f"SenseKey={escape_misc_value(sense)}")
        else:
            message = _("“%(sense)s” is not a sense. Write a synset such as 01234567-n, or new: and a definition.")
            raise input_file.build_error(row_number, message, sense=sense[:60])
    if "suggested" in values:
        items.append(f"Suggested={values['suggested'].replace(' ', '')}")
    return conllu_misc.join_items(items)
