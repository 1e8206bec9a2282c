"""Find where a table starts, whether it has a header, and what its columns hold."""

from typing import NamedTuple

from corpora.formats.input_file import InputFile
from corpora.formats.readings import Reading
from corpora.formats.tabular import column_inference, headers
from corpora.i18n import gettext as _

# The number of rows from which the layout is inferred, and in which the header is searched.
SAMPLE_ROW_COUNT = 1000
_HEADER_SEARCH_ROW_COUNT = 30
# A row is not a header if more rows above it are as wide: they are data, and it is a word such as "form".
_MAX_WIDE_TITLE_COUNT = 3


class Layout(NamedTuple):
    """The layout of one table."""

    # The index of the first data row.
    data_start: int = 0
    header: list[str] = []
    # The plausible lists of column roles, the most likely first. Empty if the columns have no roles that are known.
    role_choices: list[list[str]] = []
    # The language of each column that the header names by one.
    languages: dict[int, str] = {}

    @property
    def roles(self) -> list[str]:
        return self.role_choices[0] if self.role_choices else []

    def get_roles(self, input_file: InputFile) -> list[str]:
        """Return the roles, or raise `AmbiguousInputError` about `input_file` if there are several plausible lists."""
        if len(self.role_choices) < 2:
            return self.roles
        readings = [Reading(_describe_roles(roles), "columns", ",".join(roles)) for roles in self.role_choices]
        raise input_file.build_question(0, _("it has no header, and what its columns hold is not clear"), readings)


def _describe_roles(roles: list[str]) -> str:
    numbers = {role: roles.index(role) + 1 if role in roles else "–" for role in ("form", "lemma", "tag")}
    return _("Columns: form %(form)s, lemma %(lemma)s, tag %(tag)s") % numbers


def _count_cells(row: list[str]) -> int:
    return sum(map(bool, row))


def _find_header_index(rows: list[list[str]]) -> int | None:
    for index, row in enumerate(rows[:_HEADER_SEARCH_ROW_COUNT]):
        if headers.parse_header(row) or headers.parse_side_header(row):
            wide_row_count = sum(_count_cells(title) >= _count_cells(row) for title in rows[:index])
            return index if wide_row_count <= _MAX_WIDE_TITLE_COUNT else None
    return None


def _find_tag_column(roles: list[str], rows: list[list[str]]) -> list[str]:
    """Return a header's `roles`. If it names no tags, the first column of known tags under an unknown name has them."""
    if any(role in headers.TAG_ROLES for role in roles):
        return roles
    for index, role in enumerate(roles):
        score = column_inference.score_tags(column_inference.get_column_values(rows, index))
        if role == "other" and score >= column_inference.KNOWN_TAG_SCORE:
            return [*roles[:index], "tag", *roles[index + 1 :]]
    return roles


def _is_unrecognized_header(first_row: list[str], other_rows: list[list[str]], roles: list[str]) -> bool:
    """Return whether `first_row` is a header in unknown words: its number or tag is unlike those below it."""
    for index, (cell, role) in enumerate(zip(first_row, roles, strict=False)):
        values = column_inference.get_column_values(other_rows, index)
        if not cell[:1].isalpha() or cell in values or column_inference.is_known_tag(cell):
            continue
        if role in ("number", "sentence") and values[0].isdecimal():
            return True
        if role == "tag" and headers.get_header_role(cell):
            return True
        has_capital_tags = all(value[:2].isupper() for value in values if value[0].isalpha())
        if role == "tag" and has_capital_tags and not cell[:2].isupper():
            return True
    return False


def detect_layout(rows: list[list[str]]) -> Layout:
    """Return the layout of a table that starts with `rows`, whose cells are stripped. Titles may precede it."""
    header_index = _find_header_index(rows)
    if header_index is not None:
        header = rows[header_index]
        roles = headers.parse_side_header(header) or _find_tag_column(
            headers.parse_header(header), rows[header_index + 1 :]
        )
        return Layout(header_index + 1, header, [roles])
    # A title has a single cell.
    data_rows = [row for row in rows if _count_cells(row) > 1] or [row for row in rows if any(row)]
    if not data_rows:
        return Layout()
    first_row, *other_rows = data_rows
    start = rows.index(first_row)
    choices = column_inference.infer_token_roles(other_rows)
    if choices and "tag" in choices[0] and _is_unrecognized_header(first_row, other_rows, choices[0]):
        refined_choices = [column_inference.refine_roles(roles, first_row) for roles in choices]
        return Layout(start + 1, first_row, refined_choices[:1] if refined_choices != choices else choices)
    choices = column_inference.infer_token_roles(data_rows)
    if choices and "tag" in choices[0]:
        return Layout(start, [], choices)
    are_sentences = sum(any(map(column_inference.is_sentence, row)) for row in other_rows) > len(other_rows) / 2
    if other_rows and (languages := headers.parse_language_header(first_row, are_sentences=are_sentences)):
        return Layout(start + 1, first_row, [], languages)
    header, roles = column_inference.infer_sentence_roles(data_rows)
    if roles:
        return Layout(start + bool(header), header, [roles])
    return Layout(start, [], choices)
