"""Delimited text to a table. Arrow splits the cells; titles, totals and odd rows are dealt with here."""

import csv
import re
import unicodedata
from bisect import bisect_left

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from curvecast.errors import CurvecastError
from curvecast.io.names import ID_NAME, counted, is_named, option
from curvecast.io.sources import check_limit
from curvecast.io.tables.aligned import single_spaced
from curvecast.io.tables.extent import (
    Row,
    body_sample,
    first_lines,
    is_value,
    numeric_stretch,
    span,
    trailer_start,
    usual_width,
)
from curvecast.io.tables.extra_rows import no_data, without_extras
from curvecast.io.tables.headers import find_header, is_units, with_row_above
from curvecast.io.tables.separators import guess_separator, named_separator, split_rows
from curvecast.io.tables.table import Table

_BLOCK = 1 << 24


def parse_delimited(
    text: bytes, source: str, separator: str | None, decimal: str | None, header_row: int | None
) -> Table:
    """A table from UTF-8 text."""
    height = _count(text, "\n") or _count(text, "\r")
    check_limit(source, "rows", height)
    lines, stretch = _head(text, header_row)
    longest = max(lines, key=len)
    check_limit(source, "columns", max(map(longest.count, ",;\t|")))
    separator = named_separator(separator) if separator else guess_separator(lines, stretch, source)
    if separator == " ":
        text = single_spaced(text, lines, stretch)
        lines, stretch = _head(text, header_row)
    try:
        rows, starts = split_rows(lines[: stretch.stop + 1], separator)
        sampled = slice(bisect_left(starts, stretch.start), bisect_left(starts, stretch.stop))
        del rows[sampled.stop :]
        header, first = _locate(rows, sampled, source, header_row)
        # Without the rows above the data, which may have any width.
        width = usual_width(body_sample(rows[first:])) or len(rows[first - 1])
        has_more_words = header is not None and len(rows[header]) - rows[header].count("#") > width
        if separator == " " and has_more_words and header_row is None:
            header = None  # it is a sentence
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
        text = _without_trailer(table, text, offset, rows[first:])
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


def _head(text: bytes, header_row: int | None) -> tuple[list[str], slice]:
    """The first lines, and those among them that show the table's form."""
    lines = first_lines(text, header_row or 0) or [b""]
    start = min(max((header_row or 0) - 1, 0), len(lines) - 1)
    return [line.decode() for line in lines], numeric_stretch(lines, start)


def _locate(rows: list[Row], sampled: slice, source: str, header_row: int | None) -> tuple[int | None, int]:
    if not any(map(any, rows)):
        raise CurvecastError(f"{source} is empty. Export it again.")
    if header_row is None:
        header, first = find_header(rows, body_sample(rows[sampled]) or body_sample(rows))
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
    if span(names) > width == sum(map(bool, names)) and names[0]:  # padded with tabs to look aligned
        names = list(filter(None, names))
    if all(re.match("#.", name) for name in names[: span(names)]):
        names = [name[1:].strip() for name in names]
    elif names[0].startswith("# "):  # as numpy.savetxt writes it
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
    table.preamble = [rows[at] for at in skipped]
    if skipped:
        start = " ".join(filter(None, rows[skipped[0]]))[:30]
        table.notes.append(f"left out {counted(len(skipped), 'row')} above the table, from {start!r}")
    if header is None:
        table.notes.append("no header")
    elif first > header + 1:
        table.notes.append(f"left out row {first} as units or a remark")


def _without_trailer(table: Table, text: bytes, offset: int, rows: list[Row]) -> bytes:
    if is_named(table.header[0], f"{ID_NAME}|code") or not any(is_value(row[0]) for row in rows[:5] if row):
        return text  # below ids, a word may be one more id

    def split(line: bytes) -> Row:
        return split_rows([line.decode().replace("\r", "")], table.separator)[0][0]

    width = span(table.header) or max(map(span, rows[:5]))
    end = trailer_start(text, offset, width, split)
    if trailer := [line for line in text[end:].decode().splitlines() if line.strip(table.separator + " ")]:
        table.notes.append(
            f"left out {counted(len(trailer), 'row')} below the table, from {trailer[0][:30]!r}"
        )
    return text[:end]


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
