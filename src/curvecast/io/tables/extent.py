"""Where in a text file its table lies: below any preamble, and above any log or notes."""

import re
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from curvecast.io.tables.numerals import FLAG, NUMBER

Row = list[str]

# A number, a date, or an attempt at one such as "<0.1": anything but a name.
_VALUE = re.compile(
    rf"[-+−<>≤≥~($€£]? ?[.,]?\d[^a-z]*|{NUMBER}(?-i:{FLAG})?"
    r"|\d.*\d(z| ?[ap]m| utc)?|[a-z]{3,9}[-. /]+(\d\d?,? )?\d{4}",
    re.I,
)
_HEAD_LINES, _LONG_HEAD_LINES, _SAMPLED_LINES = 500, 12, 240
_LONGEST_TRAILER = 100_000  # lines
_DIGITS, _LETTERS = string.digits.encode(), string.ascii_letters.encode()


def is_value(cell: str) -> bool:
    return _VALUE.fullmatch(cell) is not None


def span(row: Row) -> int:
    """The width of a row without its empty cells at the end."""
    width = len(row)
    while width and not row[width - 1]:
        width -= 1
    return width


def is_full(row: Row, width: int) -> bool:
    """Whether a row is wide enough for a header, in which the corner may be empty."""
    return any(row) and 2 * (1 + sum(map(bool, row[1:]))) > width


def is_remark(row: Row, width: int) -> bool:
    """Whether a row begins with words and lacks the table's shape, or is a comment or a ``key:`` and value."""
    if not row or not row[0] or is_value(row[0]):
        return False
    return not is_full(row, width) or span(row) > width or re.search("^#|[:=]$", row[0]) is not None


def body_sample(rows: Sequence[Row]) -> list[Row]:
    """The later rows that hold something, which are likely to be data."""
    filled = [row for row in rows if any(row)]
    return filled[len(filled) // 3 :]


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells in a row; of equals, the largest."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def first_lines(text: bytes, at_least: int = 0) -> list[bytes]:
    """Enough lines to get past a preamble; fewer if they are long."""
    size, wanted = 1 << 15, at_least + _HEAD_LINES
    while True:
        lines = text[:size].splitlines(keepends=True)
        if size >= len(text):
            return lines[:wanted]
        long_lines = sum(len(line) > 2_000 for line in lines[at_least:-1])
        if len(lines) > wanted or long_lines >= _LONG_HEAD_LINES:
            return lines[:-1][:wanted]
        size *= 2


def numeric_stretch(lines: Sequence[bytes], start: int = 0) -> slice:
    """Lines from which to learn the table's form: the run in which digits most outnumber letters.

    A table of mostly words has no such run, and then the lines from `start` serve.
    """
    # With an empty line in front, sums run from before the first line. A comment's digits do not count.
    counted = [b"", *(b"comment" if line.startswith(b"#") else line for line in lines[start:])]
    digits = np.array([len(line) - len(line.translate(None, _DIGITS)) for line in counted])
    letters = np.array([len(line) - len(line.translate(None, _LETTERS)) for line in counted])
    lead = np.cumsum(digits - letters)
    end = int(np.argmax(lead - np.minimum.accumulate(lead)))
    begin = int(np.argmin(lead[: end + 1]))
    held = digits[begin + 1 : end + 1].sum()
    if 3 * held < digits.sum() or (end - begin < 3 and held < 100):
        begin, end = 0, len(lines) - start
    return slice(start + begin, start + min(end, begin + _SAMPLED_LINES))


def trailer_start(text: bytes, offset: int, width: int, split: Callable[[bytes], Row]) -> int:
    """Where a log or notes begin, below a table whose rows begin with a number or a date."""
    below: list[tuple[int, Row]] = []
    for start, line in _lines_backwards(text, offset):
        row = split(line)
        if _may_be_data(row, width) or len(below) > _LONGEST_TRAILER:
            break
        below.append((start, row))
    below.reverse()
    cut = next((at for at, (_, row) in enumerate(below) if is_remark(row, width)), None)
    if cut is None:
        return len(text)
    # The log's title may be a number, but then it stands alone.
    lone = cut
    while lone and span(below[lone - 1][1]) <= 1:
        lone -= 1
    cut = next((at for at in range(lone, cut) if width > 3 or not any(below[at][1])), cut)
    start = below[cut][0]
    return len(text) if text.count(b'"', start) % 2 else start  # else the lines continue a quoted cell


def _may_be_data(row: Row, width: int) -> bool:
    if 2 <= span(row) <= width and all(map(is_value, filter(None, row))):  # its last cells are only empty
        return True
    if not is_full(row, width):
        return False
    has_many_values = width > 2 and 2 * sum(map(is_value, row[:100])) > min(len(row), 100)
    return has_many_values or (is_value(row[0]) and span(row) <= width)


def _lines_backwards(text: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    newline = b"\n" if text.find(b"\n", offset) >= 0 else b"\r"
    end = len(text)
    while end > offset:
        start = max(text.rfind(newline, offset, end - 1) + 1, offset)
        yield start, text[start:end]
        end = start
