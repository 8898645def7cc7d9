"""Codes for a missing value, such as -999: those that the user names, and those that the file declares."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curvecast.errors import CurvecastError
from curvecast.io.names import option
from curvecast.io.tables.table import Table

Codes = str | float | Sequence[str | float] | None

_DECLARATION = re.compile(r"missing|deleted (number|value|point|channel)|no.?data|fill.?value", re.I)
# Only what no measurement is likely to be, because a sentence holds other numbers too.
_EVIDENT_CODE = re.compile(
    r"(?<![\w.])(?:-99+(?:\.\d+)?|9999+(?:\.\d+)?|-?\d(?:\.\d+)?e\+?[23]\d)(?!\w)", re.I
)


def with_codes(table: Table, missing: Codes) -> Table:
    """The table, with words that are codes emptied, and numbers that are codes recorded for `Table.numbers`."""
    lines = (" ".join(row) for row in table.preamble)
    declared = [code for line in lines if _DECLARATION.search(line) for code in _EVIDENT_CODE.findall(line)]
    words = []
    for code in _named(missing) + declared:
        try:
            table.codes.append(float(code.replace("−", "-")))
        except ValueError:
            words.append(code)
    if words:
        table.columns = [_emptied(column, words) for column in table.columns]
    return table


def _named(missing: Codes) -> list[str]:
    if missing is None:
        return []
    texts = [str(code) for code in np.atleast_1d(np.array(missing, dtype=object))]
    for text in texts:
        if re.search(r"\d,\d", text):
            raise CurvecastError(
                f"{option('missing')} got {text!r}, which may be one code or two. "
                "Write decimals with a point, and give each code on its own."
            )
    return [code.strip() for text in texts for code in text.split(",")]


def _emptied(column: pa.ChunkedArray, words: list[str]) -> pa.ChunkedArray:
    if column.type != pa.string():
        return column
    is_code = pc.is_in(
        pc.utf8_lower(pc.utf8_trim_whitespace(column)), pa.array([word.lower() for word in words])
    )
    return pc.if_else(is_code, None, column)
