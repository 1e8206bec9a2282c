"""Convert the rows of CoNLL-U variants (missing columns, CoNLL-U Plus, spreadsheet output) to the standard columns."""

import re
from collections import Counter

from corpora.core.misc import escape_misc_value
from corpora.core.tagsets import UPOS, map_to_upos
from corpora.exceptions import UserError
from corpora.formats import conllu_misc
from corpora.formats.input_file import InputFile
from corpora.formats.tabular.headers import CONLLU_ROLES
from corpora.formats.tabular.sample import sample_table
from corpora.i18n import gettext as _

COLUMN_NAMES = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
COLUMN_COUNT = len(COLUMN_NAMES)
_NAME_BY_ROLE = dict(zip(CONLLU_ROLES, COLUMN_NAMES, strict=True)) | {"tag": "UPOS", "gloss": "Gloss"}
_UPOS_INDEX = COLUMN_NAMES.index("UPOS")
_XPOS_INDEX = COLUMN_NAMES.index("XPOS")
_FORM_INDEX = COLUMN_NAMES.index("FORM")
# A short row must reach UPOS if it is a token, and FORM if it is a multiword.
_MIN_TOKEN_COLUMNS = 4
_MIN_MULTIWORD_COLUMNS = 2
_TOKEN_LINE = re.compile(r"^ *[0-9]+\t.*", re.MULTILINE)
# A spreadsheet quotes the cells that have a comma or a quotation mark, and pads comments and blank lines with tabs.
_SPREADSHEET_LINE = re.compile(r'^"#|^(#.*)?\t{9}$', re.MULTILINE)


class ColumnLayout:
    """The column layout of one file, inferred from its first lines."""

    def __init__(self, input_file: InputFile) -> None:
        self.input_file = input_file
        token_lines = _TOKEN_LINE.findall(input_file.head)
        frequencies = Counter(line.count("\t") + 1 for line in token_lines)
        # The most frequent number of columns; the larger one in a tie.
        self.column_count = max(frequencies, key=lambda count: (frequencies[count], count), default=COLUMN_COUNT)
        self.is_padded = all(line.endswith((" ", "\t")) for line in token_lines)
        self.is_quoted = bool(_SPREADSHEET_LINE.search(input_file.head))
        # A file that leaves cells empty, instead of writing "_", often loses the trailing tabs.
        has_empty_cells = sum("\t\t" in line for line in token_lines) > len(token_lines) / 2
        self.allows_short_rows = self.column_count < COLUMN_COUNT or has_empty_cells
        declaration = re.match(r"# *global\.columns *= *(.*)", input_file.head)
        names = declaration[1].split() if declaration else COLUMN_NAMES
        # The columns of a CoNLL-U Plus file, or [] if they are the standard ones.
        self.declared_columns = names if names != COLUMN_NAMES and {"ID", "FORM"} <= set(names) else []
        self.are_columns_inferred = not declaration and self.column_count != COLUMN_COUNT
        if self.are_columns_inferred:
            self.declared_columns = self._infer_columns()

    def _infer_columns(self) -> list[str]:
        """Return the names of the columns of a file that has not ten, or [] if they are the first standard ones."""
        input_file = self.input_file
        layout = sample_table(input_file).layout
        roles = list(layout.roles)
        if roles[:2] != ["number", "form"] or not (input_file.columns or "tag" in roles):
            return []
        if roles[3:4] == ["tag"] and not input_file.columns:
            # The first four columns are CoNLL-U's, so the third is the lemma in whichever spelling.
            roles = ["other" if role == "lemma" else role for role in roles]
            roles[2] = "lemma"
        else:
            roles = layout.get_roles(input_file)
        names = [_NAME_BY_ROLE.get(role, f"Column{number}") for number, role in enumerate(roles, 1)]
        columns = zip(roles, names, COLUMN_NAMES, strict=False)
        if len(roles) < COLUMN_COUNT and all(role in ("", "misc") or name == usual for role, name, usual in columns):
            return []
        message = _("its columns were taken to be %(roles)s; choose others if that is wrong")
        input_file.add_warning(message % {"roles": ",".join(roles)})
        return names

    def normalize_row(self, cells: list[str], line_number: int) -> list[str]:
        """Return `cells` as ten non-empty cells, or raise `UserError` if their number does not fit the layout."""
        if len(cells) == 1 and len(cells[0].split()) == COLUMN_COUNT:
            self.input_file.add_warning(_("read spaces as the tabs between columns"), line_number)
            cells = cells[0].split()
        # In a complete row, FORM may start or end with a space.
        cells = [
            cell if index == _FORM_INDEX and len(cells) == COLUMN_COUNT else cell.strip(" ")
            for index, cell in enumerate(cells)
        ]
        if self.declared_columns:
            cells = self._reorder_cells(cells, line_number)
        while len(cells) > COLUMN_COUNT and not cells[-1]:
            cells.pop()
        if len(cells) > COLUMN_COUNT:
            raise self._build_column_count_error(cells, COLUMN_COUNT, line_number)
        if len(cells) < COLUMN_COUNT:
            cells = self._pad_short_row(cells, line_number)
        if not cells[_FORM_INDEX].strip(" "):
            self.input_file.add_warning(_("wrote _ for a missing form"), line_number)
            cells[_FORM_INDEX] = "_"
        if self.are_columns_inferred:
            self._map_tag(cells)
        return [cell or "_" for cell in cells]

    def _map_tag(self, cells: list[str]) -> None:
        """Move a tag of another known tagset from UPOS to XPOS. Fused UPOS, such as `ADP+DET`, stay."""
        tag = cells[_UPOS_INDEX]
        upos = map_to_upos(tag, self.input_file.lang)
        if upos and tag.upper().partition("+")[0] not in UPOS:
            cells[_UPOS_INDEX] = upos
            if cells[_XPOS_INDEX] in ("", "_"):
                cells[_XPOS_INDEX] = tag

    def _pad_short_row(self, cells: list[str], line_number: int) -> list[str]:
        """Pad `cells` with "_". If the last cell has MISC items, move it to the MISC column."""
        min_count = _MIN_MULTIWORD_COLUMNS if "-" in cells[0] else min(_MIN_TOKEN_COLUMNS, self.column_count)
        if not self.allows_short_rows or len(cells) < min_count:
            raise self._build_column_count_error(cells, COLUMN_COUNT, line_number)
        self.input_file.add_warning(_("filled the columns that the file lacks with _"))
        misc = "_"
        if len(cells) > _MIN_TOKEN_COLUMNS and re.search("Gloss=|SpaceAfter=", cells[-1]):
            misc = cells.pop()
        padding = ["_"] * (COLUMN_COUNT - 1 - len(cells))
        return [*cells, *padding, misc]

    def _reorder_cells(self, cells: list[str], line_number: int) -> list[str]:
        """Convert a CoNLL-U Plus row to the standard columns. Each nonstandard column becomes a MISC item."""
        if self.are_columns_inferred and len(cells) >= _MIN_MULTIWORD_COLUMNS:
            cells = cells + ["_"] * (len(self.declared_columns) - len(cells))
        if len(cells) != len(self.declared_columns):
            raise self._build_column_count_error(cells, len(self.declared_columns), line_number)
        cells_by_name = {
            name: cell
            for name, cell in zip(self.declared_columns, cells, strict=True)
            if cell not in ("", "_") or name == "FORM"
        }
        *standard_cells, misc = [cells_by_name.pop(name, "") for name in COLUMN_NAMES]
        extra_items = [f"{name}={escape_misc_value(cell)}" for name, cell in cells_by_name.items()]
        return [*standard_cells, conllu_misc.join_items([misc, *extra_items])]

    def _build_column_count_error(self, cells: list[str], expected_count: int, line_number: int) -> UserError:
        message = _("this line has %(count)s columns, not %(expected)s. Put tabs between columns, and _ in empty ones.")
        return self.input_file.build_error(line_number, message, count=len(cells), expected=expected_count)
