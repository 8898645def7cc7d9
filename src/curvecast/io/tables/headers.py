"""Find the header among the first rows of a file, below any titles and export details."""

import re
from collections.abc import Sequence

import numpy as np

from curvecast.io.names import AXIS_NAME, ID_NAME, is_named
from curvecast.io.tables.extent import Row, is_full, is_remark, is_value, span, usual_width
from curvecast.io.tables.numerals import MISSING, NUMBER
from curvecast.io.tables.scales import is_axis, is_counter

_PLAIN_NUMBER = re.compile(r"-?\d+[.,]?\d*([eE][-+]?\d+)?")
_UNIT = re.compile(
    r"[(\[].*[)\]]|.{0,6}[%°€$£].{0,4}|\w{1,4}/\w{1,6}|[ymdh]{2,4}[-/.:].*|units?|[nµμumck]?[mgl]|cm-1|[kmg]?wh?"
    r"|a\.?u\.?|abs|pp[mb]|pcs|eur|usd|gbp|counts?|(ccd )?cts|rel\. 1/cm|[hst-]|min|",
    re.I,
)


def is_units(row: Row) -> bool:
    return any(row) and all(map(_UNIT.fullmatch, row))


def find_header(rows: Sequence[Row], sample: Sequence[Row]) -> tuple[int | None, int]:
    """The position of the header, if there is one, and of the first row of data. ``sample``: rows of data."""
    width = min(usual_width(sample), max(map(span, sample)))
    sample = [row for row in sample if len(row) >= width]
    sample = sample[:: len(sample) // (20 if width < 100 else 6) + 1]
    rows = [row + [""] * (width - len(row)) for row in rows]
    value_columns = [column for column in range(width) if _holds_values(sample, column)]
    top = _preamble_end(rows, value_columns, width)
    first = next((at for at in range(top, len(rows)) if _is_data(rows[at], value_columns, width)), None)
    if first is None:
        header = next((at for at, row in enumerate(rows) if is_full(row, width)), 0)
        return header, header + 1
    # A row of nothing but missing values, or of an id alone, may come before the first with numbers.
    above = [at for at in range(first) if is_full(rows[at], width) and _has_names(rows[at], value_columns)]
    is_scaled = value_columns[0] == 0  # the rows begin with a number or a date, so words are no data
    if above and is_scaled and not _may_head(rows[above[-1]], rows[above[-1] + 1 : first], width):
        above = []
    if _is_numeric_header(rows[first], rows[first + 1 :], value_columns, alone=not above):
        # Channels numbered 1, 2, 3 may have their wavelengths in the next row.
        first += _is_scale_below_channels(rows[first:])
        return first, first + 1
    if not above:
        return None, first
    header = above.pop()
    while above and above[-1] == header - 1 and not _names_the_scale(rows[header], rows[header - 1]):
        below_id = value_columns[0] > 0 and [
            is_named(rows[at][0], ID_NAME) for at in (header - 1, header)
        ] == [True, False]
        if not (below_id or is_units(rows[header]) or _is_bad_data(rows[header], width)):
            break
        header = above.pop()
    return header, max(header + 1, top if is_scaled else 0)


def _names_the_scale(row: Row, above: Row) -> bool:
    """Whether ``cm-1,%T`` is the header below a title, and not the units below a header."""
    return is_named(row[0], AXIS_NAME) and not is_named(above[0], AXIS_NAME + "|x|")


def _preamble_end(rows: Sequence[Row], value_columns: list[int], width: int) -> int:
    """The position below the last remark above the table, which starts where rows of values prevail."""
    if not value_columns:
        return 0
    start, lead = len(rows), 0
    value_columns = value_columns[:: len(value_columns) // 40 + 1]
    for at, row in enumerate(rows):
        values = sum(is_value(row[column]) for column in value_columns)
        if span(row) <= width and 2 * values > len(value_columns) and not _has_names(row, value_columns):
            start, lead = min(start, at), lead + 1
        elif is_remark(row, width) and not row[0].startswith("#") and not _is_id(row[0], value_columns):
            start, lead = (start, lead - 1) if lead else (len(rows), 0)
        if lead == 10:
            break
    if start == len(rows):
        return 0
    remarks = [at for at in range(start) if is_remark(rows[at], width)]
    if value_columns[0] != 0:
        remarks = [at for at in remarks if not _is_data(rows[at], value_columns, width)]
    else:  # a title may be a number: it lacks the table's shape, and stands above any names
        names = next((at for at in range(start) if is_full(rows[at], width)), start)
        if names < start or width > 3:
            remarks += [at for at in range(names) if any(rows[at])]
    return max(remarks, default=-1) + 1


def _is_id(first_cell: str, value_columns: list[int]) -> bool:
    return value_columns[0] != 0 and not first_cell.endswith((":", "="))


def _may_head(row: Row, between: Sequence[Row], width: int) -> bool:
    """Whether names belong to the columns, and not to a preamble that goes on below them."""
    if re.search("[:=]$|^#.*[:=]", row[0]) or (span(row) > width and any(map(is_value, row)) and width < 5):
        return False
    remarks = [each[0] for each in between if is_remark(each, width)]
    if remarks and any(map(is_value, row)):
        return False
    return not any(re.match(r"[^#]*\w|#[A-Z]+$", remark) for remark in remarks)


def with_row_above(above: Row, names: Row) -> Row:
    """The names of a header that has two rows; the same names if the row above is no part of it."""
    width = span(names)
    above = above + [""] * (len(names) - len(above))
    if is_full(above, width) and is_axis(_floats(names)):  # id and fat, with the wavelengths a row lower
        return [name or upper for name, upper in zip(names, above, strict=False)]
    return names


def _holds_values(sample: Sequence[Row], column: int) -> bool:
    cells = [row[column] for row in sample if column < len(row) and row[column].lower() not in MISSING]
    return bool(cells) and 2 * sum(map(is_value, cells)) >= len(cells)


def _has_names(row: Row, value_columns: list[int]) -> bool:
    return any(row[at].lower() not in MISSING and not is_value(row[at]) for at in value_columns)


def _is_data(row: Row, value_columns: list[int], width: int) -> bool:
    values = [at for at in value_columns if is_value(row[at])]
    if values[:1] == [0]:
        return width == 1 or any(row[1:]) or (width <= 3 and not re.search("[a-zA-Z]{2}", row[0]))
    # "Exported, 2024-05-01" has a value too, but a name where the table has values, or too few cells.
    return bool(values) and is_full(row, width) and (len(values) > 1 or value_columns[0] != 0 or not row[0])


def _is_bad_data(row: Row, width: int) -> bool:
    """Whether a row without numbers may be a sample with a bad cell, such as ``M01, pending``."""
    return (
        width == 1 or bool(re.search(r"\d", row[0])) or any(cell.startswith(("#", "<")) for cell in row[1:])
    )


def _is_numeric_header(row: Row, below: Sequence[Row], value_columns: list[int], alone: bool) -> bool:
    """Whether the first row with numbers names the columns. ``alone``: no row above could do so."""
    has_names, axis = _has_names(row, value_columns), _floats(row)
    begins_like_next = below and is_value(row[0]) and _form(row[0]) == _form(below[0][0])
    if has_names and begins_like_next and len(row[0]) > 1:
        return False  # it is data with a bad cell
    lower = [_floats(each) for each in below[:20] if any(each)]
    apart = _lies_apart(axis, lower)
    if not alone:
        return bool(has_names or apart) and len(axis) >= 5 and is_axis(axis)
    is_corner = not row[0] or (is_named(row[0], ID_NAME) and all(row[:1] != each[:1] for each in below[:1]))
    if has_names or apart or (is_corner and len(axis) > 1):
        return True
    if is_axis(axis):  # unless it is the first of several smooth, rising curves
        steps = np.diff(axis)
        return not (lower and is_axis(lower[0])) or bool(np.allclose(steps, steps[0], rtol=1e-3, atol=0))
    # "850 nm" or "2024-01" above plain numbers
    others = [cell for cell in row[1:] if is_value(cell) and not re.fullmatch(NUMBER, cell)]
    return len(others) > 1 and bool(lower) and len(lower[-1]) >= len(axis) + len(others)


def _form(cell: str) -> str:
    return re.sub(r"\d", "0", cell)


def _lies_apart(axis: np.ndarray, lower: list[np.ndarray]) -> bool:
    """Wavelengths that are uneven or out of order still lie apart from the measurements."""
    measured = np.concatenate([np.empty(0), *(each[1:] for each in lower)])
    return bool(
        len(axis) >= 3
        and len(measured)
        and axis.min() > 10 * np.quantile(np.abs(measured), 0.9, method="nearest")
    )


def _is_scale_below_channels(rows: Sequence[Row]) -> bool:
    channels = _floats(rows[0])
    if len(channels) < 5 or len(rows) < 3 or not is_counter(channels):
        return False
    scale, *lower = map(_floats, rows[1:22])
    return is_axis(scale) and (_lies_apart(scale, lower) or not (rows[1][0] or any(map(is_axis, lower))))


def _floats(row: Row) -> np.ndarray:
    return np.array([float(cell.replace(",", ".")) for cell in filter(_PLAIN_NUMBER.fullmatch, row)])
