"""A sheet of an Excel workbook as the lines of a tab-separated table."""

import contextlib
import csv
import io
import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...infra.errors import InputError
from ...infra.settings import suggestion
from ..text import MAX_UNPACKED_BYTES

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")


def shown_sheets(path: Path, sheet: str | None) -> dict[str, list[str]]:
    """One line for each row of `sheet`, or else of each sheet that is not hidden."""
    try:
        sheets, hidden = _sheets(path)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        remedy = "Save it again as .xlsx without a password, or as CSV."
        raise InputError(f"not a readable workbook ({error})", remedy, path) from None
    if sheet is None:
        return {name: lines for name, lines in sheets.items() if name not in hidden}
    if sheet not in sheets:
        raise InputError(f"there is no sheet '{sheet}'", suggestion(sheet, sheets), path)
    return {sheet: sheets[sheet]}


def _sheets(path: Path) -> tuple[dict[str, list[str]], set[str]]:
    """With the names of the hidden ones."""
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            cause = f"holds over {MAX_UNPACKED_BYTES:,} bytes when unpacked"
            raise InputError(cause, "Save the table alone.", path)
    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # on styles and extensions, which are not read
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with contextlib.closing(book):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state too few rows
                sheets[sheet.title] = [_line(row) for row in sheet.iter_rows()]
    return sheets, {one.title for one in book.worksheets if one.sheet_state != "visible"}


def _line(row: Iterable[Any]) -> str:
    cells = [_shown(cell.value, cell.number_format or "") for cell in row]
    line = io.StringIO()
    csv.writer(line, delimiter="\t", quoting=csv.QUOTE_ALL, lineterminator="").writerow(cells)
    return line.getvalue() if any(cells) else ""


def _shown(value: object, number_format: str) -> str:
    """As the spreadsheet shows an id: 12 and not 12.0, and 0012 under the format `0000`."""
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        return str(int(value)).zfill(len(number_format) if set(number_format) == {"0"} else 0)
    return "" if value is None else str(value).replace("\r", "").replace("\n", " ")
