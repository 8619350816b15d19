"""Reads the sheets of an Excel workbook as rows of text."""

import io
import re
import zipfile
import zlib
from datetime import datetime, time, timedelta
from pathlib import Path

from proofbook.base.errors import InputError

MAX_UNPACKED_BYTES = 200_000_000
MAX_CELLS = 20_000_000

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COLUMN = re.compile(rb"""r=["']([A-Za-z]+)\d""")
_ROW = re.compile(rb"""r=["'][A-Za-z]*(\d{1,12})""")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(data: bytes, path: str | Path) -> dict[str, list[tuple[int, list[str]]]]:
    """For each visible sheet, the rows that hold anything, with their numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(_unpacked(data, path))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        raise InputError(
            f"{path}: not an .xlsx workbook, or one that is damaged or has a password; save it as .xlsx or CSV"
        ) from None
    return {
        name: [(line, cells) for line, row in enumerate(rows, 1) if any(cells := list(map(_text, row)))]
        for name, rows in sheets.items()
    }


def _unpacked(data: bytes, path: str | Path) -> io.BytesIO:
    """The workbook stored afresh, once its size is known to be safe."""
    cells, stored = 0, io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(stored, "w") as copy:
        archive.getinfo("xl/workbook.xml")
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: over the limit of {MAX_UNPACKED_BYTES:,} bytes unpacked; save it as CSV"
            )
        for part in archive.infolist():
            with archive.open(part) as file:
                xml = file.read(part.file_size)
            if b"sheetData" in xml:
                # The reader fills in every cell up to the farthest, so one stray cell could ask for gigabytes.
                columns = max(map(_column_number, set(_COLUMN.findall(xml))), default=0)
                cells += columns * max(map(int, set(_ROW.findall(xml))), default=0)
                # It would also give an error such as #N/A as an empty cell, where a CSV has its text.
                xml = xml.replace(b' t="e"', b' t="str"')
            copy.writestr(part.filename, xml)
    if cells > MAX_CELLS:
        raise InputError(
            f"{path}: its sheets span over the limit of {MAX_CELLS:,} cells; "
            "delete the rows and columns beyond the table, or save it as CSV"
        )
    stored.seek(0)
    return stored


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:-8:-1]))


def _text(cell: object) -> str:
    """What the cell holds, whatever format shows it: dates in ISO, and numbers to Excel's 15 digits."""
    match cell:
        case str():
            return cell.strip()
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"
        case datetime() if cell.time() == time():
            return str(cell.date())
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' if cell < timedelta() else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
