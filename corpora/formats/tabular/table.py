"""Read the rows of a table by the roles of its columns, and repair the rows that have unquoted separators."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from corpora.exceptions import UserError
from corpora.formats.input_file import InputFile
from corpora.formats.tabular import headers
from corpora.formats.tabular.column_inference import is_known_tag
from corpora.formats.tabular.delimited import NumberedRow
from corpora.formats.tabular.layout import SAMPLE_ROW_COUNT, detect_layout
from corpora.formats.tabular.sample import is_comment
from corpora.formats.tabular.xlsx import COERCED_CELL_MARKER
from corpora.i18n import gettext as _

# (row number, non-empty cells by key). A key is a role or, for the role "other", `MISC_KEY_PREFIX` and a MISC key.
Record = tuple[int, dict[str, str]]
MISC_KEY_PREFIX = "="

# A cell that the spreadsheet has coerced is an error in these columns, and is kept as text in the others.
_UNCOERCIBLE_ROLES = ("form", "lemma", "gloss", *headers.TAG_ROLES)


def _is_comment_row(cells: list[str]) -> bool:
    return bool(cells) and is_comment(cells[0])


class Table:
    """The table of one sheet. Iterate over it once to get a `Record` for each row; that of an empty row has no cells.

    `separator` is "" for a workbook. `chosen_roles`, if given, overrides the detected roles.
    """

    def __init__(
        self, input_file: InputFile, rows: Iterable[NumberedRow], separator: str, chosen_roles: list[str] | None
    ) -> None:
        self.input_file = input_file
        self.separator = separator
        stripped_rows = ((row_number, [cell.strip() for cell in cells]) for row_number, cells in rows)
        first_rows = list(islice(stripped_rows, SAMPLE_ROW_COUNT))
        layout = detect_layout([[] if _is_comment_row(cells) else cells for _row_number, cells in first_rows])
        data_start = layout.data_start
        self.header = layout.header
        # No format was scored for a workbook's sheet, so one that has neither a header nor tags may be mere notes.
        is_table = bool(separator or layout.header) or "tag" in layout.roles or "text" in layout.roles
        roles = chosen_roles or (layout.get_roles(input_file) if is_table else [])
        self.roles = [role if role in headers.COLUMN_ROLES else "" for role in roles]
        # The first non-empty data rows.
        self.sample_rows = [cells for _row_number, cells in first_rows[data_start:] if any(cells)]
        self._data_rows = chain(first_rows[data_start:], stripped_rows)

        self._are_roles_inferred = not chosen_roles and not headers.parse_header(self.header)
        self._preferred_headers = [] if chosen_roles else headers.find_preferred_headers(self.header, self.roles)
        titles_end = data_start - 1 if self.header else data_start
        self._title_row_numbers = [row_number for row_number, cells in first_rows[:titles_end] if any(cells)]

        # The position of a row's tag reveals unquoted separators, provided that the column holds known tags.
        self._tag_index = next((index for index, role in enumerate(self.roles) if role in headers.TAG_ROLES), 0)
        tags = [cells[self._tag_index] for cells in self.sample_rows if len(cells) > self._tag_index]
        self._can_repair_rows = (
            bool(separator) and self._tag_index > 0 and sum(map(is_known_tag, tags)) >= len(tags) / 2
        )

    def load_rows(self) -> None:
        """Read all the rows now, so that the table can be iterated after its workbook is closed."""
        self._data_rows = chain(list(self._data_rows))

    def __iter__(self) -> Iterator[Record]:
        self._add_layout_warnings()
        keys = [self._get_column_key(index) for index in range(len(self.roles))]
        header = [cell.casefold() for cell in self.header if cell]
        for row_number, cells in self._data_rows:
            if header and len(cells) >= len(header) and [cell.casefold() for cell in cells if cell] == header:
                self.input_file.add_warning(_("skipped a repeated header"), row_number)
                cells = []
            if "conllu" not in keys and "text" not in keys and _is_comment_row(cells):
                self.input_file.add_warning(_("skipped a title, a comment or markup"), row_number)
                continue
            if self._can_repair_rows and (shift := self._measure_tag_shift(cells)):
                cells = self._rejoin_cells(cells, shift, row_number)
            if any(cells[len(keys) :]):
                if "text" in self.roles and self.separator in (",", ";"):
                    raise self._build_quoting_error(row_number)
                self.input_file.add_warning(_("skipped cells to the right of the table"), row_number)
            cells_by_key = {key: cell for key, cell in zip(keys, cells, strict=False) if cell and key}
            if any(cell[0] == COERCED_CELL_MARKER for cell in cells_by_key.values()):
                cells_by_key = self._resolve_coerced_cells(cells_by_key, row_number)
            yield row_number, cells_by_key

    def _add_layout_warnings(self) -> None:
        for row_number in self._title_row_numbers:
            self.input_file.add_warning(_("skipped what is above the table"), row_number)
        if self._are_roles_inferred:
            message = _("its columns were taken to be %(roles)s; choose others if that is wrong")
            self.input_file.add_warning(message % {"roles": ",".join(self.roles)})
            if self.header:
                message = _("took the row that starts with “%(cell)s” for a header")
                self.input_file.add_warning(message % {"cell": self.header[0]})
        for header in self._preferred_headers:
            message = _("of two similar columns, read “%(name)s” and kept the other in MISC")
            self.input_file.add_warning(message % {"name": header})

    def _get_column_key(self, index: int) -> str:
        """Return the `Record` key of column `index`. A MISC key is the column's header in CamelCase."""
        if self.roles[index] != "other":
            return self.roles[index]
        header = self.header[index] if index < len(self.header) else ""
        misc_key = "".join(word.capitalize() for word in re.split(r"[\s|=_]+", header)) or f"Column{index + 1}"
        if header and header.casefold() in map(str.casefold, self.header[:index]):
            misc_key += str(index + 1)
        return MISC_KEY_PREFIX + misc_key

    def _resolve_coerced_cells(self, cells_by_key: dict[str, str], row_number: int) -> dict[str, str]:
        """Remove `COERCED_CELL_MARKER` from the cells. Raise `UserError` if it is in one of `_UNCOERCIBLE_ROLES`."""
        for key, cell in cells_by_key.items():
            if cell[0] == COERCED_CELL_MARKER and key in _UNCOERCIBLE_ROLES:
                message = _(
                    "the spreadsheet turned a cell into “%(value)s”. Format the column as text, and type it again."
                )
                raise self.input_file.build_error(row_number, message, value=cell[1:])
        return {key: cell.removeprefix(COERCED_CELL_MARKER) for key, cell in cells_by_key.items()}

    def _build_quoting_error(self, row_number: int) -> UserError:
        message = _("a cell seems to hold “%(mark)s” without quotes. Put that cell in double quotes.")
        return self.input_file.build_error(row_number, message, mark=self.separator)

    def _measure_tag_shift(self, cells: list[str]) -> int:
        """Return the number of columns by which unquoted separators have shifted the tag to the right, or 0."""
        tag_index = self._tag_index
        if len(cells) <= tag_index or is_known_tag(cells[tag_index]) or "form" not in self.roles[:tag_index]:
            return 0
        has_extra_cells = len(cells) > len(self.header or self.roles)
        # An upper-case cell in a row of normal length is an unknown tag.
        if cells[tag_index].isupper() and not has_extra_cells:
            return 0
        has_form = bool(cells[self.roles.index("form")])
        # Allow one unquoted separator in each column up to that of the tag.
        max_shift = tag_index + 1
        for index in range(tag_index + 1, min(len(cells), tag_index + max_shift + 1)):
            if not is_known_tag(cells[index]):
                continue
            # A tag-like value in a column with a role of its own, such as a lemma, is no evidence of a shift.
            has_own_role = index < len(self.roles) and self.roles[index] != "other"
            is_shifted = has_extra_cells or not has_form or (cells[tag_index] and not has_own_role)
            return index - tag_index if is_shifted else 0
        return 0

    def _rejoin_cells(self, cells: list[str], shift: int, row_number: int) -> list[str]:
        """Undo `shift` splits between the form and the tag, or raise `UserError` if they cannot be located.

        After the tag, nothing shows where cells were split, so the "other" columns there are emptied.
        """
        form_index = self.roles.index("form")
        shifted_tag_index = self._tag_index + shift
        split_cells = cells[form_index:shifted_tag_index]
        # A cell that was only the separator has become two empty cells. Accept that for a form, then for its copies.
        index = 0
        while shift and index < len(split_cells) - 1:
            if split_cells[index : index + 2] == ["", ""] and (index == 0 or split_cells[0] == self.separator):
                split_cells[index : index + 2] = [self.separator]
                shift -= 1
            index += 1
        if shift:
            # The gloss is the only free text, so the remaining separators must belong to it.
            if "gloss" not in self.roles[form_index : self._tag_index]:
                raise self._build_quoting_error(row_number)
            gloss_start = self.roles.index("gloss") - form_index
            gloss_end = gloss_start + shift + 1
            split_cells[gloss_start:gloss_end] = [self.separator.join(split_cells[gloss_start:gloss_end])]
        message = _("rejoined cells that an unquoted “%(mark)s” had split, and skipped unnamed columns after the tag")
        self.input_file.add_warning(message % {"mark": self.separator}, row_number)
        trailing_columns = zip(self.roles[self._tag_index :], cells[shifted_tag_index:], strict=False)
        trailing_cells = ["" if role == "other" else cell for role, cell in trailing_columns]
        return cells[:form_index] + split_cells + trailing_cells
