"""Rows that are not data: empty ones, repeats of the header, totals and footnotes."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curvecast.errors import CurvecastError, listing
from curvecast.io.names import option
from curvecast.io.tables.extent import is_value
from curvecast.io.tables.table import Table

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|std?\.? ?dev\.?):?", re.I)
# These may be ids as well, so they count only near a total or a mean.
_STATISTIC = re.compile(r"(min(imum)?|max(imum)?|median|r?sd|std|standard deviation|count|n)\.?:?", re.I)


def _rows_equal_to(table: Table, cells: list[str]) -> np.ndarray:
    def equal(column: pa.ChunkedArray, cell: str) -> np.ndarray:
        return pc.indices_nonzero(pc.equal(pc.utf8_trim_whitespace(column).fill_null(""), cell)).to_numpy()

    rows = equal(table.columns[0], cells[0]).astype(int)
    for column, cell in zip(table.columns[1:], cells[1:], strict=True):
        if len(rows):
            rows = rows[equal(column.take(rows), cell)]
    return rows


def _is_footer(table: Table, row: int) -> bool:
    filled = {at: cell for at in range(len(table.columns)) if (cell := table.cell(row, at))}
    for column, cell in filled.items():
        # A series or a category may be called "Total", but then more than once.
        if _TOTAL.fullmatch(cell) and (table.text(column) == cell).sum() == 1:
            return True
    if _STATISTIC.fullmatch(filled.get(0, "")) and (table.text(0) == filled[0]).sum() == 1:
        return any(map(_TOTAL.fullmatch, table.text(0)[-8:]))
    remark = filled.get(0, "") if len(filled) == 1 else ""
    is_prose = len(table.columns) > 1 and bool(re.search(r"[^\W\d]{2}[:.]? +[^\W\d]|: ", remark))
    return remark.startswith(("#", "```")) or (is_prose and not is_value(remark))


def without_extras(table: Table) -> Table:
    """The table less its empty rows and columns, repeats of the header, totals and footnotes."""
    keep = np.ones(len(table), dtype=bool)
    keep[_rows_equal_to(table, [""] * len(table.header))] = False
    if any(table.header) and len(repeats := _rows_equal_to(table, table.header)):
        keep[repeats] = False
        table.caution(f"left out row {listing(table.row_numbers[repeats])} as a repeat of the header")
    for row in np.flatnonzero(keep)[:0:-1]:
        if not _is_footer(table, row):
            break
        keep[row] = False
        table.caution(f"left out row {table.row_numbers[row]} as a total or a footnote")
    if not keep.any():
        raise no_data(table)
    used = [at for at, name in enumerate(table.header) if name or any(table.factorized(at)[1])]
    if len(used) == 1:  # in a bare column, an empty row holds the place of a value
        start, end = np.flatnonzero(keep)[[0, -1]]
        if len(gaps := table.row_numbers[start:end][~keep[start:end]]):
            table.caution(f"took empty row {listing(gaps)} as a missing value")
        keep[start:end] = True
    table = replace(
        table,
        header=[table.header[at] for at in used],
        columns=[table.columns[at] for at in used],
        column_numbers=[table.column_numbers[at] for at in used],
    )
    return table if keep.all() else table.take(np.flatnonzero(keep))


def no_data(table: Table) -> CurvecastError:
    return CurvecastError(
        f"{table.source} has a header but no rows of data. "
        f"Export it again, or give {option('header_row', 0)} if that row is data."
    )
