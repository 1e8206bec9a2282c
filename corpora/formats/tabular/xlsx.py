"""Read the cells of Excel workbooks with openpyxl, and write them with XlsxWriter, which is faster at that."""

import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

lazy from openpyxl import load_workbook
lazy from openpyxl.cell.read_only import EmptyCell, ReadOnlyCell
lazy from openpyxl.worksheet._read_only import ReadOnlyWorksheet
lazy from xlsxwriter import Workbook

from corpora.exceptions import UserError
from corpora.formats.input_file import BLOCK_SIZE, ZIP_SIGNATURE, InputFile
from corpora.formats.tabular.delimited import NumberedRow
from corpora.i18n import gettext as _
from corpora.localization import format_number

MIME_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Excel's limits. The length of a cell is in UTF-16 code units.
MAX_ROW_COUNT = 1_048_576
MAX_CELL_LENGTH = 32_767
MAX_UNCOMPRESSED_SIZE = 1 << 30
# The prefix of a cell that Excel has converted to a date, a boolean or an error, losing the text that was typed.
COERCED_CELL_MARKER = "\0"

# An entity declaration is searched for in this many bytes at the start of each zip member.
_PROLOGUE_SIZE = 4096
# XLSX writes a carriage return as `_x000D_`, and so puts `_x005F` before literal text of that shape, which the base64
# of an export snapshot can have. openpyxl decodes neither in an inline string.
_CHARACTER_ESCAPE = re.compile(r"_x005F(_x[0-9A-Fa-f]{4}_)|_x000D_")
# The number format "Text", in which Excel keeps whatever is typed unchanged.
_TEXT_NUMBER_FORMAT = 49
_COLUMN_WIDTH = 14
# A constant creation date, so that exporting the same rows gives the same bytes.
_CREATION_DATE = datetime(1980, 1, 1)


def matches_file(input_file: InputFile) -> bool:
    if not input_file.head_bytes.startswith(ZIP_SIGNATURE):
        return False
    with _convert_read_errors(input_file), zipfile.ZipFile(input_file.path) as archive:
        return "xl/workbook.xml" in archive.namelist()


@contextmanager
def _convert_read_errors(input_file: InputFile) -> Iterator[None]:
    """Convert any exception in the block to a `UserError`, and suppress openpyxl's warnings."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UserError:
        raise
    # A corrupt workbook makes zipfile, the XML parser and openpyxl raise exceptions of almost any class.
    except Exception as error:
        message = _("this is not a workbook that can be read (%(error)s). Save it again as XLSX or CSV.")
        raise input_file.build_error(0, message, error=str(error)[:100]) from None


def _validate_archive(input_file: InputFile) -> None:
    """Raise `UserError` if the workbook exceeds `MAX_UNCOMPRESSED_SIZE` or declares XML entities."""
    with zipfile.ZipFile(input_file.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNCOMPRESSED_SIZE:
            raise input_file.build_error(0, _("the workbook unpacks to over 1 GB. Save it as CSV."))
        for member in archive.infolist():
            with archive.open(member) as file:
                # Removing the null bytes makes the search work for UTF-16 too.
                if b"<!ENTITY" in file.read(_PROLOGUE_SIZE).replace(b"\0", b""):
                    message = _("the file declares entities, which are never expanded. Save it again.")
                    raise input_file.build_error(0, message)


def read_sheets(input_file: InputFile) -> Iterator[tuple[str, Iterator[NumberedRow]]]:
    """Yield (name, rows) for each non-empty sheet. The name is "" if there is only one."""
    # Pass a file object: given a path, openpyxl rejects it unless it has an Excel extension.
    with input_file.path.open("rb") as file:
        with _convert_read_errors(input_file):
            _validate_archive(input_file)
            workbook = load_workbook(file, read_only=True, data_only=True)
            sheets = [
                sheet
                for sheet in workbook.worksheets
                if isinstance(sheet, ReadOnlyWorksheet)
                and any(any(cells) for _row_number, cells in _read_rows(input_file, sheet))
            ]
        for sheet in sheets:
            yield sheet.title if len(sheets) > 1 else "", _read_rows(input_file, sheet)


def _read_rows(input_file: InputFile, sheet: ReadOnlyWorksheet) -> Iterator[NumberedRow]:
    with _convert_read_errors(input_file):
        # Some programs declare dimensions that are too small, and openpyxl would skip the rows beyond them.
        sheet.reset_dimensions()
        for row_number, cells in zip(range(1, MAX_ROW_COUNT + 1), sheet.iter_rows(), strict=False):
            yield row_number, [_get_cell_text(cell) for cell in cells]


def _get_cell_text(cell: ReadOnlyCell | EmptyCell) -> str:
    """Return the text that was typed in `cell`, or its value after `COERCED_CELL_MARKER` if that text is lost."""
    value = cell.value
    if cell.data_type == "e" or isinstance(value, date | time | timedelta | bool):
        return f"{COERCED_CELL_MARKER}{value}"
    if value is None:
        return ""
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{value * 100:g}%"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = unicodedata.normalize("NFC", str(value)).replace("\r", "")
    return _CHARACTER_ESCAPE.sub(r"\1", text) if "_x" in text else text


def write_rows(rows: Iterable[list[str]]) -> Iterator[bytes]:
    """Yield the bytes of a workbook in which every cell is text, and whose first row is a frozen header.

    Memory use is constant: the workbook is built in a temporary directory, so no byte is yielded before the last row.
    """
    with TemporaryDirectory(prefix="orpail-xlsx-") as directory:
        path = Path(directory) / "workbook.xlsx"
        with Workbook(path, {"constant_memory": True, "tmpdir": directory}) as workbook:
            workbook.set_properties({"created": _CREATION_DATE})
            _write_sheet(workbook, rows)
        with path.open("rb") as file:
            while block := file.read(BLOCK_SIZE):
                yield block


def _write_sheet(workbook: Workbook, rows: Iterable[list[str]]) -> None:
    sheet = workbook.add_worksheet("Corpus")
    text_format = workbook.add_format({"num_format": _TEXT_NUMBER_FORMAT})
    sheet.set_column("A:Z", _COLUMN_WIDTH, text_format)
    sheet.freeze_panes(1, 0)
    for row_index, cells in enumerate(rows):
        if row_index >= MAX_ROW_COUNT:
            raise UserError(_("A sheet holds about a million words. Export fewer documents, or choose CSV."))
        for column_index, text in enumerate(cells):
            # Unlike `write`, `write_string` never makes a formula or a link. It returns nonzero if it truncates `text`.
            if text and sheet.write_string(row_index, column_index, text, text_format):
                message = _(
                    "Row %(row)s has a value of %(length)s characters, which is more than the cells of a workbook "
                    "can hold. Choose another format."
                )
                raise UserError(message % {"row": format_number(row_index + 1), "length": format_number(len(text))})
