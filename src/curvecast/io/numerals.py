"""Cells to floats: missing values, decimal commas and thousands marks."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "#n/a", "#na", "<na>", "-", "--", "–", "—", ".", "?"}
MISSING |= {"none", "missing"}
NUMBER = r"[-+−]?(?:\d+(?:[.,'’\xa0\u202f]\d+)*\.?|[.,]\d+)(?:[eE][-+]?\d+)?"  # under either decimal mark
OTHER_MARK = {".": ",", ",": "."}


def matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False).to_numpy(zero_copy_only=False)


def without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells trimmed, with null for each spelling of a missing value."""
    trimmed = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(pc.ascii_lower(trimmed), pa.array(MISSING)), None, trimmed)


def ambiguous(mark: str) -> str:
    """The pattern of ``1,234``, in which the mark may set off decimals or thousands."""
    return rf"\s*[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}\s*"


def _written_with(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[mark]}'’ \xa0{chr(0x202F)}]\d{{3}})+"
    return rf"\s*[-+−]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?\s*"


def evident_mark(cells: pa.ChunkedArray) -> str | None:
    """The decimal mark that more cells need, or None if they read as well with either."""
    point, comma = (int(matches(cells, _written_with(mark)).sum()) for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def parse_numbers(
    cells: pa.ChunkedArray, decimal: str | None, usual_mark: Callable[[], str | None]
) -> tuple[np.ndarray, np.ndarray]:
    """Floats, with NaN for missing cells, and a mask of the cells that are not plainly numbers.

    Without ``decimal`` the cells settle the mark; where they do not, ``usual_mark`` is asked.
    """
    mark = decimal or evident_mark(cells[:2000])
    if mark is None and any(pc.any(pc.match_substring(cells, sign)).as_py() for sign in ".,"):
        mark = evident_mark(cells) or usual_mark()
        if mark is None:
            values, bad = _parse_any(cells, ".", trust_thousands=False)
            return values, bad | matches(cells, ambiguous("."))
    values = _parse_plain(cells, mark or ".")
    if values is None:
        return _parse_any(cells, mark or ".", trust_thousands=decimal is not None)
    return values, np.isinf(values)


def _parse_plain(cells: pa.ChunkedArray, mark: str) -> np.ndarray | None:
    """The fast way, without patterns; None if some cell needs them."""
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    for prepare in (lambda same: same, without_missing):
        try:
            # Chunk by chunk, because a cast that fails is slow to say so.
            chunks = [prepare(chunk).cast(pa.float64()) for chunk in cells.chunks]
        except pa.ArrowInvalid:
            continue
        return pa.chunked_array(chunks, pa.float64()).to_numpy()
    return None


def _parse_any(cells: pa.ChunkedArray, mark: str, trust_thousands: bool) -> tuple[np.ndarray, np.ndarray]:
    cells, other = without_missing(cells), OTHER_MARK[mark]
    good = matches(cells, _written_with(mark))
    if not trust_thousands:
        # A lone 2,618 among 2.617 and 2.619 is more likely a slip than two thousand.
        unsure = matches(cells, ambiguous(other))
        if not (good & ~unsure & matches(cells, f".*[{other}].*")).any():
            good = good & ~unsure
    plain = pc.replace_substring_regex(pc.if_else(good, cells, None), rf"[^-+−\deE{mark}]", "")
    plain = pc.replace_substring(pc.replace_substring(plain, "−", "-"), ",", ".")
    values = plain.cast(pa.float64()).to_numpy()
    return values, (~good & cells.is_valid().to_numpy()) | np.isinf(values)
