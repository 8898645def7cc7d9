"""Delimited text to a table. Arrow splits the cells; titles, totals and odd rows are dealt with here."""

import csv
import re
import unicodedata
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from curvecast.errors import CurvecastError, listing
from curvecast.io.headers import Row, body_sample, find_header, is_units, is_value, span, usual_width
from curvecast.io.names import counted, option
from curvecast.io.separators import guess_separator, named_separator, split_rows
from curvecast.io.sources import check_limit
from curvecast.io.table import Table

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|std\.? ?dev\.?):?", re.I)


def parse_delimited(
    text: bytes, source: str, separator: str | None, decimal: str | None, header_row: int | None
) -> Table:
    """A table from UTF-8 text."""
    check_limit(source, "rows", text.count(b"\n") or text.count(b"\r"))
    lines = _first_lines(text, header_row or 0)
    check_limit(source, "columns", max((line.count(mark) for line in lines for mark in ",;\t|"), default=0))
    separator = named_separator(separator) if separator else guess_separator(lines or [""])
    if separator == " ":
        text = re.sub(rb"(?m)^ | (?=\r|$)", b"", re.sub(rb"[ \t]+", b" ", text))
        lines = _first_lines(text, header_row or 0)
    try:
        rows, starts = split_rows(lines, separator)
        header, first = _locate(rows, source, header_row)
        # Without the rows above the data, which may have any width.
        width = usual_width(body_sample(rows[first:])) or len(rows[first - 1])
        names = _names(rows, header, width, lines[starts[first] :][:1])
        if span(names) > width or (
            header is not None and 0 < len(names) < max(map(span, rows[first:][:1]), default=0)
        ):
            width = len(names)
        check_limit(source, "columns", width)
        names = (names + [""] * width)[:width]
        table = Table(source, names, [], np.empty(0), list(range(1, width + 1)), decimal, separator)
        _note_preamble(table, rows, header, first)
        offset = sum(len(line.encode()) for line in lines[: starts[first]])
        _read_body(table, text, offset, first + 1)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise CurvecastError(
            f"{source} is not a table ({str(error)[:100]}). "
            f"Look for a stray quote, or give {option('separator')}."
        ) from None
    return _without_extras(table)


def _first_lines(text: bytes, at_least: int) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in re.finditer(rb"[^\r\n]+(?:\r\n|\r|\n)?|\r\n|\r|\n", text):
        lines.append(line[0].decode())
        size += min(len(line[0]), 25_000) * (len(lines) > at_least)
        if len(lines) >= at_least + 500 or size >= 200_000:
            break
    return lines


def _locate(rows: list[Row], source: str, header_row: int | None) -> tuple[int | None, int]:
    if not any(map(any, rows)):
        raise CurvecastError(f"{source} is empty. Export it again.")
    if header_row is None:
        header, first = find_header(rows)
    elif 0 <= header_row <= len(rows):
        header, first = header_row - 1 if header_row else None, header_row
    else:
        raise CurvecastError(f"{source} has no row {header_row}. Correct {option('header_row')}.")
    if (
        header is not None
        and first + 1 < len(rows)
        and is_units(rows[first])
        and not is_units(rows[first + 1])
    ):
        first += 1
    return header, first


def _names(rows: list[Row], header: int | None, width: int, next_line: list[str]) -> list[str]:
    if header is None:
        return []
    names = [unicodedata.normalize("NFC", name) for name in rows[header]] or [""]
    if names[0].startswith("# "):  # as numpy.savetxt writes it
        names[0] = names[0][2:]
    elif names[0] == "#" and len(names) == width + 1:
        del names[0]
    if (
        len(names) == width - 1
        and re.match(r'"[^"]*"[^"]', "".join(next_line))
        and span(rows[header + 1]) == width
    ):
        return ["", *names]  # R's write.table leaves its row names without a header cell
    return ["" if re.fullmatch(r"Unnamed: \d+", name) else name for name in names]


def _note_preamble(table: Table, rows: list[Row], header: int | None, first: int) -> None:
    skipped = [at for at in range(first if header is None else header) if any(rows[at])]
    if skipped:
        start = " ".join(filter(None, rows[skipped[0]]))[:30]
        table.notes.append(f"left out {counted(len(skipped), 'row')} above the table, from {start!r}")
    if header is None:
        table.notes.append("no header")
    elif first > header + 1:
        table.notes.append(f"left out row {first} as units")


def _read_body(table: Table, text: bytes, offset: int, first_number: int) -> None:
    keys = [str(number) for number in table.column_numbers]
    odd: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - 1 + first_number] = row.text
        return "skip"

    if offset == len(text):
        raise _no_data(table)
    has_quotes = text.find(b'"', offset) >= 0
    cells = arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)[offset:]),
        # With threads, Arrow cannot number the rows that it sets aside.
        arrow_csv.ReadOptions(column_names=keys, use_threads=False, block_size=1 << 26),
        arrow_csv.ParseOptions(
            delimiter=table.separator,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(keys, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    numbers = np.arange(first_number, first_number + len(cells) + len(odd))
    if odd:
        regular = np.delete(numbers, np.array(list(odd)) - first_number)
        mended = _mend(table, odd, regular, cells)
        cells = pa.concat_tables([cells, pa.table(mended, schema=cells.schema)])
        cells = cells.take(np.argsort(np.concatenate([regular, list(odd)])))
    table.columns, table.row_numbers = cells.columns, numbers
    last_cells = (column[-1].as_py() or "" for column in table.columns)
    if has_quotes and text.count(b'"', offset) % 2 and any(re.search("[\r\n]", cell) for cell in last_cells):
        raise CurvecastError(
            f"{table.source}, row {numbers[-1]}: a quote is never closed. Close or remove it."
        )


def _mend(table: Table, odd: dict[int, str], regular: np.ndarray, cells: pa.Table) -> list[list[str | None]]:
    """The columns of rows with too few or too many cells, where no cell can have slipped sideways."""
    width, needed = len(table.header), span(table.header) or len(table.header)
    last = regular[cells.column(0).is_valid().to_numpy()].max(initial=0)
    rows = []
    for number, line in odd.items():
        row = split_rows([line], table.separator)[0][0] if line.strip() else []
        short = len(row) < needed and any(row)
        at_end = number > last and (last > 0 or len(odd) == 1)
        if span(row) > width or (short and not at_end and not row[0].startswith("#")):
            raise CurvecastError(
                f"{table.source}, row {number}: {counted(len(row), 'cell')} where the table has {width}. "
                f"Add the missing cells, quote those that contain {table.separator!r}, "
                f"or give {option('separator')} or {option('header_row')}."
            )
        if short and not at_end:
            table.notes.append(f"left out row {number} as a comment")
            row = []
        elif short and span(row) > 1:
            table.caution(f"row {number} ends early, so its last cells count as missing")
        rows.append([cell or None for cell in row[:width]] + [None] * (width - len(row)))
    return [list(column) for column in zip(*rows, strict=True)]


def _rows_equal_to(table: Table, cells: list[str]) -> np.ndarray:
    rows = np.arange(len(table))
    for column, cell in zip(table.columns, cells, strict=True):
        if len(rows):
            candidates = column if len(rows) == len(table) else column.take(rows)
            rows = rows[pc.equal(pc.utf8_trim_whitespace(candidates).fill_null(""), cell).to_numpy()]
    return rows


def _is_footer(table: Table, row: int) -> bool:
    filled = {at: cell for at in range(len(table.columns)) if (cell := table.cell(row, at))}
    for column, cell in filled.items():
        # A series or a category may be called "Total", but then more than once.
        if _TOTAL.fullmatch(cell) and (table.text(column) == cell).sum() == 1:
            return True
    remark = filled.get(0, "") if len(filled) == 1 else ""
    is_prose = len(table.columns) > 1 and bool(re.search(r"[^\W\d]{2}[:.]? +[^\W\d]|: ", remark))
    return remark.startswith(("#", "```")) or (is_prose and not is_value(remark))


def _without_extras(table: Table) -> Table:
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
        raise _no_data(table)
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


def _no_data(table: Table) -> CurvecastError:
    return CurvecastError(
        f"{table.source} has a header but no rows of data. "
        f"Export it again, or give {option('header_row', 0)} if that row is data."
    )
