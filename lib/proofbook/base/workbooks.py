"""Reads the sheets of an Excel workbook as rows of text."""

import io
import re
import zipfile
import zlib
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from proofbook.base.errors import InputError

MAX_UNPACKED_BYTES = 200_000_000
MAX_CELLS = 20_000_000

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COLUMN = re.compile(rb"""r=["']([A-Za-z]+)\d""")
_ROW = re.compile(rb"""r=["'][A-Za-z]*(\d{1,12})""")
_FROM_1904 = re.compile(rb"""date1904=["'](1|true)""")
_DAYS_SINCE_YEAR_1 = 693_593

Sheets = dict[str, list[list[Any]]]


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(data: bytes, path: str | Path) -> dict[str, list[tuple[int, list[str]]]]:
    """For each visible sheet, the rows that hold anything, with their numbers."""
    from python_calamine import CalamineError

    try:
        parts = _unpacked(data, path)
        sheets = _cells(parts)
        _restore_negative_times(sheets, parts)
    except (CalamineError, zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        raise InputError(
            f"{path}: not an .xlsx workbook, or one that is damaged or has a password; save it as .xlsx or CSV"
        ) from None
    return {
        name: [(line, cells) for line, row in enumerate(rows, 1) if any(cells := list(map(_text, row)))]
        for name, rows in sheets.items()
    }


def _unpacked(data: bytes, path: str | Path) -> dict[str, bytes]:
    """The workbook's parts by name, once their size is known to be safe."""
    parts, cells = {}, 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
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
            parts[part.filename] = xml
    if cells > MAX_CELLS:
        raise InputError(
            f"{path}: its sheets span over the limit of {MAX_CELLS:,} cells; "
            "delete the rows and columns beyond the table, or save it as CSV"
        )
    return parts


def _cells(parts: dict[str, bytes]) -> Sheets:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    stored.seek(0)
    book = CalamineWorkbook.from_filelike(stored)
    return {
        sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    }


def _restore_negative_times(sheets: Sheets, parts: dict[str, bytes]) -> None:
    """A date before 1900 and an offset such as -10:00 are negative, and the reader gives both as a time of day.

    Without the workbook's styles, it gives their numbers of days.
    """
    if not any(isinstance(cell, time) for rows in sheets.values() for row in rows for cell in row):
        return
    epoch = datetime(1904, 1, 1) if _FROM_1904.search(parts["xl/workbook.xml"]) else datetime(1899, 12, 30)
    numbers = _cells({name: xml for name, xml in parts.items() if name != "xl/styles.xml"})
    for name, rows in sheets.items():
        for row, plain in zip(rows, numbers[name], strict=True):
            for place, (cell, days) in enumerate(zip(row, plain, strict=True)):
                if isinstance(cell, time) and days < 0:
                    span = timedelta(seconds=round(max(days, -_DAYS_SINCE_YEAR_1) * 86_400))
                    row[place] = span if days > -1 else epoch + span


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
