"""Any file to a table. The content tells the container, whatever the file is called."""

import csv
import re
import zipfile
import zlib
from functools import cache, partial
from io import BytesIO, StringIO
from pathlib import Path

import numpy as np
import pyarrow as pa

from curvecast.errors import CurvecastError
from curvecast.io.names import check_choice, find_name, option, quoted
from curvecast.io.sources import as_utf8, check_limit, read_bytes, source_name
from curvecast.io.tables.delimited import parse_delimited
from curvecast.io.tables.table import Table

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_table(
    path: str | Path,
    *,
    content: bytes | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
) -> Table:
    """``content`` is for a caller that has read the bytes already."""
    check_choice("decimal", decimal, [".", ","])
    source, raw = source_name(path), content or read_bytes(path)
    if raw.startswith((_ZIP, _OLD_EXCEL)):
        text, note = _sheet_as_text(raw, source, sheet, decimal or ".")
        table = parse_delimited(text, source, "\t", decimal, header_row)
        if note:
            table.caution(note)
        return table
    if sheet is not None:
        raise CurvecastError(f"{source} is not a workbook. Leave out {option('sheet')}.")
    if raw.startswith(b"PAR1"):
        return _parquet_table(raw, source)
    return parse_delimited(as_utf8(raw, source), source, separator, decimal, header_row)


def _sheet_as_text(
    raw: bytes, source: str, sheet: str | int | None, decimal: str
) -> tuple[bytes, str | None]:
    """A sheet as tab-separated text, so that it follows the same rules as any other table."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    def as_text(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", decimal)
        return cell.value if isinstance(cell, CellError) else str(cell)

    others: list[str] = []
    try:
        if raw.startswith(_ZIP):
            _check_workbook_size(raw, source)
        book = CalamineWorkbook.from_filelike(BytesIO(raw))
        names, load = book.sheet_names, cache(partial(book.get_sheet_by_name, load_merged_cells=False))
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
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise CurvecastError(
            f"{source} cannot be opened as a workbook ({error}). "
            "Unpack it if it is an archive; else save it again, without a password."
        ) from None
    text = StringIO()
    csv.writer(text, delimiter="\t").writerows(map(as_text, row) for row in rows)
    note = f"read the largest sheet, {name!r}, and not {quoted(others)}; {option('sheet')} chooses"
    return text.getvalue().encode(), note if others else None


def _check_workbook_size(raw: bytes, source: str) -> None:
    """Calamine allocates a sheet's whole rectangle, so one stray cell far out could exhaust the memory."""
    with zipfile.ZipFile(BytesIO(raw)) as archive:
        check_limit(source, "bytes", sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if corner:
                width = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
                check_limit(source, "spreadsheet cells", width * int(corner[2]))


def _parquet_table(raw: bytes, source: str) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(raw))
        height, width = file.metadata.num_rows, file.metadata.num_columns
        check_limit(source, "rows", height)
        check_limit(source, "columns", width)
        stored = sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups))
        check_limit(source, "bytes", max(stored, 8 * height * width))
        cells = file.read()
        # pandas stores its index last; as the first column it is taken for the ids or the time.
        index = (cells.schema.pandas_metadata or {}).get("index_columns", [])
        order = sorted(range(cells.num_columns), key=lambda at: cells.field(at).name not in index)
        columns = [cells.column(at).cast(pa.string()) for at in order]
    except (pa.ArrowException, OSError) as error:
        raise CurvecastError(
            f"{source} cannot be read as a Parquet table ({error}). Write it again, with one value a cell."
        ) from None
    if not height or not width:
        raise CurvecastError(f"{source} has no rows of data. Export it again.")
    header = [re.sub(r"__index_level_\d+__", "", cells.field(at).name).strip() for at in order]
    return Table(source, header, columns, np.arange(1, height + 1), [at + 1 for at in order], decimal=".")
