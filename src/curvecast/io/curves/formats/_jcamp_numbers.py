"""The numbers of a JCAMP-DX table, plain or compressed, with the checks that the standard provides.

In a compressed table a letter stands for a number's sign and first digit, and tells its role: a value (SQZ),
a difference from the value before (DIF), or how often the item before occurs (DUP). Each line starts with
the x of its first value: the X check. A line that ends in a difference is followed by its last value
again: the Y check.
"""

import math
import re
from contextlib import suppress

import numpy as np

_VALUES = {letter: str(digit) for digit, letter in enumerate("@ABCDEFGHI")}
_VALUES |= {letter: str(-digit) for digit, letter in enumerate("abcdefghi", 1)}
_DIFFERENCES = {letter: str(digit) for digit, letter in enumerate("%JKLMNOPQR")}
_DIFFERENCES |= {letter: str(-digit) for digit, letter in enumerate("jklmnopqr", 1)}
_REPEATS = {letter: str(digit) for digit, letter in enumerate("STUVWXYZs", 1)}
_DIGITS = r"(?:\d+\.?\d*|\.\d+)"
# The last choice in each catches what is no number, so that nothing is passed over.
_PLAIN = re.compile(rf"[-+]?{_DIGITS}(?:[eE][-+]?\d+)?|[^\s,;]", re.ASCII)
_COMPRESSED = re.compile(
    rf"^\s*-?{_DIGITS}[eE][-+]\d\d+|[-+]?{_DIGITS}|[@%A-Za-s]\d*\.?\d*|[^\s,;]", re.ASCII
)


def decode_pairs(table: str, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    numbers = np.array([_plain(item) for item in _PLAIN.findall(re.sub("[()]", " ", table))])
    if len(numbers) % 2 or (count is not None and len(numbers) != 2 * count):
        raise ValueError(f"its {len(numbers):,} numbers do not make the pairs that NPOINTS promises")
    return numbers[::2], numbers[1::2]


def decode_lines(table: str, grid: np.ndarray, x_factor: float) -> np.ndarray:
    """The values of an ``(X++(Y..Y))`` table, before their factor."""
    if re.search("[@%A-DF-Za-df-s]", table):
        return _decoded(table, _COMPRESSED, grid, x_factor)
    try:
        return _decoded(table, _PLAIN, grid, x_factor)
    except ValueError:
        with suppress(ValueError):  # an E is also the compressed 5, which the checks then bear out
            return _decoded(table, _COMPRESSED, grid, x_factor)
        raise


def _decoded(table: str, items_in: re.Pattern[str], grid: np.ndarray, x_factor: float) -> np.ndarray:
    values: list[float] = []
    starts: list[tuple[str, int]] = []  # each line's x as written, and the position of its first value
    is_check = False
    for line in table.splitlines():
        x, *items = items_in.findall(line) or [""]
        if not items:
            continue
        own, ends_in_difference = _line(items, room=len(grid) - len(values) + 1)
        starts.append((x.strip(), len(values) - is_check))
        if is_check and not math.isclose(own[0], values[-1], rel_tol=1e-12, abs_tol=1e-9):
            raise ValueError(f"the line at x = {x} fails its Y check, with {own[0]:g} for {values[-1]:g}")
        values += own[is_check:]
        is_check = ends_in_difference
    if len(values) != len(grid):
        raise ValueError(f"it has {len(values):,} values, where NPOINTS is {len(grid):,}")
    _check_x(starts, grid, x_factor)
    return np.array(values)


def _line(items: list[str], room: int) -> tuple[list[float], bool]:
    """A line's values, and whether the last came from a difference."""
    values: list[float] = []
    difference = None
    for item in items:
        letter, rest = item[0], item[1:]
        if letter in _DIFFERENCES or letter in _REPEATS:
            if not values:
                raise ValueError(f"a line starts with {item!r}, which needs a value before it")
            if letter in _DIFFERENCES:
                difference, more = float(_DIFFERENCES[letter] + rest), 1
            else:
                more = int(float(_REPEATS[letter] + rest[:18])) - 1
            if len(values) + more > room:
                raise ValueError("it has more values than NPOINTS")
            for _ in range(more):
                values.append(values[-1] + (difference or 0))
        else:
            values.append(float(_VALUES[letter] + rest) if letter in _VALUES else _plain(item))
            difference = None
    return values, difference is not None


def _plain(item: str) -> float:
    try:
        return math.nan if item == "?" else float(item)
    except ValueError:
        raise ValueError(f"its data hold {item!r}, which is not a number") from None


def _check_x(starts: list[tuple[str, int]], grid: np.ndarray, x_factor: float) -> None:
    if len(grid) < 2:
        return
    step = grid[1] - grid[0]
    written = np.array([_plain(x) for x, _ in starts]) * x_factor
    # Writers round x, some to whole numbers, and some give the x of the value after the check.
    rounding = abs(x_factor) * 10.0 ** -max(len(x.partition(".")[2]) for x, _ in starts)
    wrong = ~(np.abs(written - grid[[position for _, position in starts]]) <= 1.01 * abs(step) + rounding / 2)
    wrong[1:] |= np.diff(written) * np.sign(step) < -rounding / 2
    if wrong.any():
        x, position = starts[int(wrong.argmax())]
        raise ValueError(f"the line at x = {x} fails its X check, as it stands at {grid[position]:g}")
