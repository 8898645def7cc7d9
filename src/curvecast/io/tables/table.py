"""A table of cells as typed, which knows where in its file each cell stands."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curvecast.errors import CurvecastError, warn
from curvecast.io.names import counted, find_name, folded, is_named, option, quoted
from curvecast.io.tables.numerals import (
    FLAG,
    NUMBER,
    ambiguous,
    evident_mark,
    matches,
    parse_numbers,
    shared_sign,
    without_flags,
    without_missing,
)


@dataclass
class Table:
    source: str
    header: list[str]  # "" where a column has no name
    columns: list[pa.ChunkedArray]  # text, with null for an empty cell; from Parquet, also numbers or times
    row_numbers: np.ndarray  # as a spreadsheet would show them
    column_numbers: list[int]
    decimal: str | None = None
    separator: str = ","
    transposed: bool = False
    notes: list[str] = field(default_factory=list)  # for the summary: what was guessed or left out
    preamble: list[list[str]] = field(default_factory=list)  # the rows above the header
    codes: list[float] = field(default_factory=list)  # numbers that stand for a missing value

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def names(self) -> list[str]:
        return [name or f"column {at}" for name, at in zip(self.header, self.column_numbers, strict=True)]

    def find(self, name: str) -> int:
        numbered = [f"column {number}" for number in self.column_numbers]
        if folded(str(name)) in set(numbered) - set(map(folded, self.header)):
            return numbered.index(folded(str(name)))
        return find_name(self.names, str(name), self.source)

    def named(self, pattern: str) -> list[int]:
        return [column for column, name in enumerate(self.header) if is_named(name, pattern)]

    def others(self, used: Sequence[int | None]) -> list[int]:
        taken = set(used)
        return [column for column in range(len(self.columns)) if column not in taken]

    def caution(self, note: str) -> None:
        """A note that also warns, because the result may not be what the user meant."""
        self.notes.append(note)
        warn(f"{self.source}: {note}.")

    def note_unused(self, columns: Sequence[int]) -> None:
        if columns:
            self.notes.append(f"not used: {quoted(self.names[column] for column in columns)}")

    def take(self, rows: np.ndarray) -> "Table":
        chosen = pa.array(rows, pa.int64())
        columns = [column.take(chosen) for column in self.columns]
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows])

    def cell(self, row: int, column: int) -> str:
        return (_as_text(self.columns[column][row]).as_py() or "").strip()

    def place(self, row: int, column: int) -> str:
        if self.transposed:
            where = (
                f"row {self.column_numbers[column]} ({self.names[column]!r}), column {self.row_numbers[row]}"
            )
        else:
            name = repr(self.header[column]) if self.header[column] else self.column_numbers[column]
            where = f"row {self.row_numbers[row]}, column {name}"
        return f"{self.source}, {where}"

    def refuse(
        self, wrong: np.ndarray | pd.Series, column: int, expected: str, remedy: str = "Correct the cell"
    ) -> None:
        """Raise at the first cell of a column that is marked wrong."""
        if wrong.any():
            row = int(wrong.argmax())
            found = repr(self.cell(row, column)[:60]) if self.cell(row, column) else "an empty cell"
            raise CurvecastError(f"{self.place(row, column)}: {found} is not {expected}. {remedy}.")

    def text(self, column: int) -> np.ndarray:
        """A column as typed, less the spaces around each cell."""
        codes, distinct = self.factorized(column)
        return distinct[codes]

    def factorized(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's position among the column's distinct texts, and those texts."""
        coded = _as_text(self.columns[column]).fill_null("").dictionary_encode().combine_chunks()
        typed = pc.utf8_trim_whitespace(coded.dictionary).to_pylist()
        merged, distinct = pd.factorize(
            np.array([unicodedata.normalize("NFC", text) for text in typed], object)
        )
        codes = coded.indices.to_numpy()
        return codes if len(distinct) == len(typed) else merged[codes], distinct

    def labels(self, column: int) -> pd.Series:
        """A column of ids or categories, with a warning if two of them look like one."""
        codes, texts = self.factorized(column)
        distinct = pd.Series(texts, dtype="str")
        alike = distinct[distinct.map(lambda label: folded(label).rstrip(".")).duplicated(keep=False)]
        if len(alike):
            self.caution(f"{quoted(alike)} in {self.names[column]!r} look alike but count as different")
        return pd.Series(distinct.array.take(codes), copy=False)

    def joined_labels(self, columns: Sequence[int]) -> pd.Series:
        """Several columns that make an id together, as ``north/bread``."""
        joined = self.labels(columns[0])
        for column in columns[1:]:
            joined = joined + "/" + self.labels(column)
        return joined

    def share(self, column: int, pattern: str = NUMBER) -> float:
        """The share of a column's values that match a pattern, judged on a sample; 0 without values."""
        cells = self.columns[column].drop_null()
        if len(cells) > 500:
            runs = (cells[start : start + 50] for start in range(0, len(cells), len(cells) // 10))
            cells = pa.chunked_array([chunk for run in runs for chunk in run.chunks])
        sample = without_missing(_as_text(cells)).drop_null()
        form = re.compile(pattern, re.IGNORECASE)
        return sum(bool(form.fullmatch(cell)) for cell in sample.to_pylist()) / max(len(sample), 1)

    def is_numeric(self, column: int) -> bool:
        """Whether a column is meant to hold numbers, even if some of its cells are bad."""
        return self.share(column, rf"[<>≤≥($€£]? ?{NUMBER}( \d{{3}}[\d ,.]*)? ?[-)%$€£]?(?-i:{FLAG})?") >= 0.5

    def numbers(self, columns: Sequence[int], required: str | None = None) -> np.ndarray:
        """Columns as a matrix of floats. ``required`` is the reason, if any, why none may be missing."""
        values, bad = (flat.reshape(len(columns), -1).T for flat in self._parsed(columns))
        if required:
            bad = bad | np.isnan(values)
        if bad.any():
            row = int(bad.any(axis=1).argmax())
            raise self._not_a_number(row, columns[int(bad[row].argmax())], int(bad.sum()), required)
        for code in [] if required else self.codes:
            is_code = (values == code) | (values == _in_single_precision(code))
            if is_code.any():
                values = np.where(is_code, np.nan, values)
                self._note_once(f"took {code:.12g} as missing")
        return values

    def _parsed(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The columns' values end to end, and a mask of the cells that are not numbers."""
        types = {self.columns[column].type for column in columns}
        if all(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in types):
            values = np.concatenate([self.columns[column].to_numpy() for column in columns], dtype=float)
            return values, np.isinf(values)
        cells = self._joined(columns)
        if sign := shared_sign(cells):
            cells = pc.replace_substring_regex(cells, rf"[ \xa0]?[{sign}][ \xa0]?", "", max_replacements=1)
        values, bad = parse_numbers(cells, self.decimal, self._usual_mark)
        if bad.any():
            refused = bad.sum()
            values, bad = parse_numbers(without_flags(cells), self.decimal, self._usual_mark)
            if not bad.any():
                self._note_once(f"ignored the flag after {counted(int(refused), 'number')}")
        return values, bad

    def _note_once(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def _not_a_number(self, row: int, column: int, count: int, required: str | None) -> CurvecastError:
        cell, place = self.cell(row, column), self.place(row, column)
        more = f" ({count:,} such cells)" if count > 1 else ""
        if self.decimal is None and matches(pa.array([cell]), ambiguous(".,"))[0]:
            return CurvecastError(
                f"{place}: the mark in {cell!r} may set off decimals or thousands{more}. "
                f"Name the decimal mark with {option('decimal', ',')} or {option('decimal', '.')}."
            )
        if without_missing(pa.array([cell])).null_count:
            return CurvecastError(
                f"{place}: the value is missing{more}, but {required}. Fill it in or remove it."
            )
        if re.fullmatch(NUMBER, cell) and re.search("[.,]", cell):
            remedy = f"Use one decimal mark throughout; {option('decimal')} names it"
        else:
            remedy = (
                "Type a plain number"
                if required
                else "Type a plain number, or empty the cell if it is unknown"
            )
        return CurvecastError(f"{place}: {cell[:60]!r} is not a number{more}. {remedy}.")

    def _joined(self, columns: Sequence[int], rows: int | None = None) -> pa.ChunkedArray:
        chunks = [chunk for column in columns for chunk in _as_text(self.columns[column][:rows]).chunks]
        return pa.chunked_array(chunks, pa.string())

    def _usual_mark(self) -> str | None:
        """The decimal mark of the other columns. Between semicolons, 1.234 may be over a thousand."""
        mark = evident_mark(self._joined(range(min(len(self.columns), 100)), rows=500))
        return mark or (None if self.separator == ";" else ".")


def _as_text(cells: pa.ChunkedArray | pa.Scalar) -> pa.ChunkedArray | pa.Scalar:
    return cells if cells.type == pa.string() else cells.cast(pa.string())


def _in_single_precision(code: float) -> float:
    """A code as a file of 32-bit numbers holds it. A whole number is taken only as it is."""
    return float(np.float32(code)) if abs(code) < 3e38 and (code % 1 or abs(code) > 1e15) else code
