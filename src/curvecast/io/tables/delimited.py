"""Delimited text to a table. Arrow splits the cells; titles, totals and odd rows are dealt with here."""

import csv
import re
import unicodedata

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from curvecast.errors import CurvecastError
from curvecast.io.names import counted, option
from curvecast.io.sources import check_limit
from curvecast.io.tables.extra_rows import no_data, without_extras
from curvecast.io.tables.headers import (
    Row,
    body_sample,
    find_header,
    is_units,
    span,
    usual_width,
    with_row_above,
)
from curvecast.io.tables.separators import guess_separator, named_separator, split_rows
from curvecast.io.tables.table import Table

_BLOCK = 1 << 24


def parse_delimited(
    text: bytes, source: str, separator: str | None, decimal: str | None, header_row: int | None
) -> Table:
    """A table from UTF-8 text."""
    height = _count(text, "\n") or _count(text, "\r")
    check_limit(source, "rows", height)
    lines = _first_lines(text, header_row or 0)
    check_limit(source, "columns", max((line.count(mark) for line in lines for mark in ",;\t|"), default=0))
    separator = named_separator(separator) if separator else guess_separator(lines or [""], source)
    if separator == " ":
        text = re.sub(rb"(?m)^ | (?=\r|$)", b"", re.sub(rb"[ \t]+", b" ", text))
        lines = _first_lines(text, header_row or 0)
    try:
        rows, starts = split_rows(lines, separator)
        header, first = _locate(rows, source, header_row)
        # Without the rows above the data, which may have any width.
        width = usual_width(body_sample(rows[first:])) or len(rows[first - 1])
        if header and (joined := with_row_above(rows[header - 1], rows[header])) != rows[header]:
            rows[header - 1 : header + 1] = [], joined
        names = _names(rows, header, width, lines[starts[first] :][:1])
        if names and (span(names) > width or any(span(row) > len(names) for row in rows[first:])):
            width = len(names)  # so that the rows that do not fit the header are refused
        check_limit(source, "columns", width)
        check_limit(source, "cells", height * width)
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
    return without_extras(table)


def _count(text: bytes, character: str) -> int:
    """As ``bytes.count``, which is several times slower."""
    codes, step = np.frombuffer(text, np.uint8), 1 << 18
    return sum(
        int(np.count_nonzero(codes[at : at + step] == ord(character))) for at in range(0, len(codes), step)
    )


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
        raise no_data(table)
    has_quotes = text.find(b'"', offset) >= 0
    parsing = arrow_csv.ParseOptions(
        delimiter=table.separator, newlines_in_values=has_quotes, ignore_empty_lines=False
    )
    as_text = arrow_csv.ConvertOptions(
        column_types=dict.fromkeys(keys, pa.string()),
        null_values=[""],
        strings_can_be_null=True,
        check_utf8=False,
    )

    def read(threads: bool) -> pa.Table:
        reading = arrow_csv.ReadOptions(column_names=keys, use_threads=threads, block_size=_BLOCK)
        return arrow_csv.read_csv(pa.BufferReader(pa.py_buffer(text)[offset:]), reading, parsing, as_text)

    try:
        cells = read(threads=len(text) > _BLOCK)
    except pa.ArrowInvalid:
        parsing.invalid_row_handler = set_aside
        cells = read(threads=False)  # with threads, Arrow cannot number the rows that it sets aside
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
