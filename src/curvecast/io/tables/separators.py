"""Tell the separator of a text table from its first lines."""

import csv
import re
from collections.abc import Sequence

import numpy as np

from curvecast.errors import CurvecastError
from curvecast.io.names import option
from curvecast.io.tables.extent import Row, body_sample, usual_width
from curvecast.io.tables.numerals import NUMBER
from curvecast.io.tables.scales import is_axis

_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def named_separator(separator: str) -> str:
    separator = _SPELLED.get(separator.lower(), separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise CurvecastError(
            f"{option('separator')} takes one character, 'tab' or 'space', not {separator!r}."
        )
    return separator


def split_rows(lines: Sequence[str], separator: str) -> tuple[list[Row], list[int]]:
    """Rows of trimmed cells, and the line on which each starts, with the line after the last."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, starts = [], [0]
    for row in reader:
        rows.append([cell.strip() for cell in row])
        starts.append(reader.line_num)
    return rows, starts


def guess_separator(lines: Sequence[str], stretch: slice, source: str) -> str:
    """A single column gets a tab, so that its commas stay in their cells."""
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0].rstrip("\r\n"), re.I):
        return named_separator(declared[1])
    # With the line above the numbers, which may be their header.
    lines = [line.strip("\r\n ") for line in lines[max(stretch.start - 1, 0) : stretch.stop]]
    fitting = {mark: rows for mark in "\t;|, " if (rows := _sample_if_fitting(lines, mark))}
    has_comma_header = re.fullmatch(r"[^\W\d]\w*(,[^\W\d]\w*)+", lines[0])  # above 20240131 1330,5.2
    if (
        " " in fitting
        and not has_comma_header
        and all(re.fullmatch(NUMBER, cell) for row in fitting[" "][:-1] or fitting[" "] for cell in row)
    ):
        fitting.pop(",", None)  # 850,5 0,123
    elif "," in fitting and _is_one_column(lines, source):
        return "\t"
    for mark, rows in fitting.items():
        if any(re.fullmatch(NUMBER, cell) for row in rows for cell in row):
            return mark
    return next((mark for mark in fitting if mark != " "), "\t")


def _sample_if_fitting(lines: Sequence[str], separator: str) -> list[Row]:
    if not any(separator in line for line in lines):
        return []
    try:
        sample = body_sample(split_rows(lines, separator)[0])
    except csv.Error:  # one endless cell
        return []
    width = usual_width(sample)
    return [row for row in sample if len(row) == width] if width > 1 else []


def _is_one_column(lines: Sequence[str], source: str) -> bool:
    """Whether lines such as ``12,5`` are numbers, rather than a counter and a value."""
    with_commas = [line for line in lines if "," in line]
    if not all(re.fullmatch(r"-?\d[\d.]*,\d+|-?\d{1,3}(,\d{3})+(\.\d+)?", line) for line in with_commas):
        return False
    if any(re.fullmatch(NUMBER, line) and "," not in line for line in lines[lines.index(with_commas[0]) :]):
        return True
    leading = [line.split(",")[0] for line in with_commas]
    if any(re.search(r"\.(?!\d{3}\b)", cell) for cell in leading):  # 850.5,12
        return False
    counter = np.array([float(cell.replace(".", "")) for cell in leading])
    if not ((np.diff(counter) > 0).all() or is_axis(counter)):
        return True
    has_one_name = lines[max(lines.index(with_commas[0]) - 1, 0)] not in ("", with_commas[0])
    if has_one_name or not is_axis(counter):
        raise CurvecastError(
            f"{source}: {with_commas[0]!r} may be two cells or one number. "
            f"Give {option('separator', ',')} for two, or {option('separator', 'tab')} for one."
        )
    return False
