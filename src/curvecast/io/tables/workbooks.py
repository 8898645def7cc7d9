"""A workbook's sheet as tab-separated text, so that it follows the same rules as any other table."""

import csv
import datetime
import re
import zipfile
import zlib
from functools import cache
from io import BytesIO, StringIO
from typing import Any
from xml.etree import ElementTree

from curvecast._dates import as_clock
from curvecast.errors import CurvecastError
from curvecast.io.names import find_name, option, quoted
from curvecast.io.sources import LIMITS, check_limit

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAY_ONE = datetime.date(1900, 1, 1)  # the number 1, which is what a cell formatted as a time holds for 24:00


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((_ZIP, _OLD_EXCEL))


def sheet_as_text(raw: bytes, source: str, sheet: str | int | None, decimal: str) -> tuple[bytes, str | None]:
    """The text, and a note if the sheet was chosen among several."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    @cache
    def load(name: str) -> Any:
        check_limit(f"{source}, sheet {name!r},", "spreadsheet cells", areas.get(name, 0))
        return book.get_sheet_by_name(name, load_merged_cells=False)

    def as_text(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", decimal)
        if isinstance(cell, datetime.timedelta):
            return as_clock(cell)
        if cell == _DAY_ONE and has_clocks():
            return "24:00:00"
        return cell.value if isinstance(cell, CellError) else str(cell)

    @cache
    def has_clocks() -> bool:
        return any(isinstance(cell, datetime.time) for row in rows for cell in row)

    others: list[str] = []
    try:
        areas = _sheet_areas(raw, source) if raw.startswith(_ZIP) else {}
        book = CalamineWorkbook.from_filelike(BytesIO(raw))
        names = book.sheet_names
        if sheet is None:
            visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            sizes = {name: load(name).height * load(name).width for name in visible or names}
            name = max(sizes, key=sizes.__getitem__)
            others = [other for other, size in sizes.items() if size and other != name]
        elif str(sheet) not in names and str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
            name = names[int(sheet) - 1]
        else:
            name = names[find_name(names, str(sheet), source, "sheet")]
        rows = load(name).to_python(skip_empty_area=False, preserve_errors=True)
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        KeyError,
        RuntimeError,
    ) as error:
        raise CurvecastError(
            f"{source} cannot be opened as a workbook ({error}). "
            "Unpack it if it is an archive; else save it again, without a password."
        ) from None
    text = StringIO()
    csv.writer(text, delimiter="\t").writerows(map(as_text, row) for row in rows)
    note = f"read the largest sheet, {name!r}, and not {quoted(others)}; {option('sheet')} chooses"
    return text.getvalue().encode(), note if others else None


def _sheet_areas(raw: bytes, source: str) -> dict[str, int]:
    """Calamine allocates the rectangle around a sheet's values, so one far out could exhaust the memory."""
    with zipfile.ZipFile(BytesIO(raw)) as archive:
        check_limit(source, "bytes", sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links}
        return {
            sheet.get("name", ""): _area(archive, parts[link])
            for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link
        }


def _area(archive: zipfile.ZipFile, part: str) -> int:
    with archive.open(part) as member:
        declared = _rectangle(re.findall(rb'dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096)))
    if declared <= LIMITS["spreadsheet cells"]:
        return declared
    # The declared size counts empty cells that have a format.
    return _rectangle(re.findall(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)', archive.read(part)))


def _rectangle(cells: list[tuple[bytes, bytes]]) -> int:
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"")
    width = sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
    return width * max((int(row) for _, row in cells), default=0)
