"""Read and write the cells of CSV and of its variants with semicolons, tabs or vertical bars."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from corpora.formats.input_file import MAX_LINE_LENGTH, InputFile

# (line or row number from 1, cells)
NumberedRow = tuple[int, list[str]]

SEPARATORS = "\t;,|"
# A spreadsheet evaluates a cell with this prefix as a formula. The writer escapes such a cell with a leading
# apostrophe, and the reader removes it. Leading apostrophes also match, so that escaping is reversible.
_FORMULA = re.compile(r"'*[=+\-@]")
# A spreadsheet converts these to a number, date or boolean, and saves the result: 007, 1/2, 3.50, 1e5, 50%, true.
_COERCIBLE_VALUE = re.compile(
    r"'*(?:[$€(.,]?\d[\d.,/:\s%€)e-]*(?<![e\s-])|true|false|vrai|faux|wahr|falsch)", re.IGNORECASE
)
# An integer that a spreadsheet saves unchanged.
_PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,10}")

csv.field_size_limit(MAX_LINE_LENGTH)


def split_line(line: str, separator: str) -> list[str]:
    """Return the cells of `line`. Unlike in CSV, quotation marks that do not enclose a whole cell are plain text."""
    if '"' not in line:
        return line.split(separator)
    escaped_separator = re.escape(separator)
    cell_pattern = rf'(?:"((?:[^"\t]|"")*)"|([^{escaped_separator}]*)){escaped_separator}'
    return [unquoted or quoted.replace('""', '"') for quoted, unquoted in re.findall(cell_pattern, line + separator)]


def rejoin_prose_cells(cells: list[str], separator: str) -> list[str]:
    """Undo the splits at a `separator` that is punctuation: a decimal comma, or one before a space in a sentence."""
    joined_cells = cells[:1]
    for cell in cells[1:]:
        previous_cell = joined_cells[-1]
        is_decimal = separator == "," and cell[:1].isdigit() and previous_cell[-1:].isdigit() and " " in previous_cell
        if is_decimal or (cell.startswith(" ") and not previous_cell.endswith((".", "!", "?"))):
            joined_cells[-1] += separator + cell
        else:
            joined_cells.append(cell)
    return joined_cells


def split_prose_line(line: str, separator: str) -> list[str]:
    """Like `split_line`, but do not split at a `separator` that is the punctuation of a sentence."""
    return rejoin_prose_cells(split_line(line, separator), separator)


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell))


def _needs_apostrophe(cell: str) -> bool:
    """Return whether a spreadsheet would evaluate or convert `cell`."""
    return bool(_FORMULA.match(cell) or (_COERCIBLE_VALUE.fullmatch(cell) and not _PLAIN_INTEGER.fullmatch(cell)))


def _parse_csv(input_file: InputFile, separator: str) -> Iterator[NumberedRow]:
    """Parse strict CSV, in which a quoted cell may span lines. Each row has the number of its first line."""
    reader = csv.reader((f"{line}\n" for line in input_file.read_lines()), delimiter=separator, strict=True)
    line_number = 1
    for cells in reader:
        yield line_number, cells
        line_number = reader.line_num + 1


def _has_csv_quoting(input_file: InputFile, separator: str) -> bool:
    """Return whether the whole file follows CSV's quoting rules.

    If a form is an unescaped `"`, a CSV parser reads the following separator and lines as one quoted cell.
    """
    try:
        return not any(
            cell[:1] == separator and (cell == "\t" or "\n" in cell)
            for _line_number, cells in _parse_csv(input_file, separator)
            for cell in cells
        )
    except csv.Error:
        return False


def read_rows(input_file: InputFile, separator: str) -> Iterator[NumberedRow]:
    """Yield the rows of `input_file`, without the apostrophes that `write_rows` adds."""
    # Only Orpail's exports, whose header has a `conllu` column, escape values. In another file, '07 is a year.
    is_orpail_export = "conllu" in input_file.head.partition("\n")[0]
    is_escaped = _needs_apostrophe if is_orpail_export else _is_formula
    if _has_csv_quoting(input_file, separator):
        rows = _parse_csv(input_file, separator)
    else:
        rows = enumerate((split_line(line, separator) for line in input_file.read_lines()), 1)
    # An export's cells span lines, and it is edited in a spreadsheet program, which numbers its rows.
    input_file.counts_rows = is_orpail_export
    for row_number, (line_number, cells) in enumerate(rows, 1):
        number = row_number if is_orpail_export else line_number
        yield number, [cell[1:] if cell[:1] == "'" and is_escaped(cell) else cell for cell in cells]


def write_rows(rows: Iterable[list[str]]) -> Iterator[str]:
    """Yield `rows` as CSV, with an apostrophe before each cell that a spreadsheet would evaluate or convert."""
    # Without a byte order mark, Excel does not read a file as UTF-8.
    yield "\ufeff"
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    for cells in rows:
        writer.writerow([f"'{cell}" if cell and _needs_apostrophe(cell) else cell for cell in cells])
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()
