"""Cells to floats: missing values, decimal commas and thousands marks."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "#n/a", "#na", "<na>", "-", "--", "–", "—", ".", "?"}
MISSING |= {"none", "missing", ":", "---", "..", "...", "…", "n/e"} | {"*" * count for count in range(3, 13)}
# Agencies mark a value as provisional, estimated or the like: "12 p", "12 bp", "12(P)", "12 [r]", "12*".
FLAG = r"(?: [bcdefnprsuz]{1,3}| ?[(\[][a-zA-Z][)\]]| ?[*†])"
TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
NUMBER = r"[-+−]?(?:\d+(?:[.,'’\xa0\u202f]\d+)*\.?|[.,]\d+)(?:[eE][-+]?\d+)?"  # under either decimal mark
_PLAINLY_A_POINT = re.compile(r"-?(\d+\.(\d\d?|\d{4,})|(0|\d{4,})\.\d+)")
_MARKS_SWAPPED = bytes.maketrans(b".,", b",.")
_PIECE = 1 << 18
OTHER_MARK = {".": ",", ",": "."}


def matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False).to_numpy(zero_copy_only=False)


def without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells trimmed, with null for each spelling of a missing value."""
    trimmed = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(pc.ascii_lower(trimmed), pa.array(MISSING)), None, trimmed)


def without_flags(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(cells, rf"([\d:]){FLAG}\s*$", r"\1")


def shared_sign(cells: pa.ChunkedArray) -> str | None:
    """The currency or per cent sign that a spreadsheet's format has put before or after every number."""
    texts = ((cell.as_py() or "").strip() for cell in cells[:500])
    for sign in set("$€£%").intersection(next((text for text in texts if text.lower() not in MISSING), "")):
        if matches(without_missing(cells).drop_null(), rf"[-+−]?[{sign}].+|.+[{sign}]").all():
            return sign
    return None


def ambiguous(mark: str) -> str:
    """The pattern of ``1,234``, in which the mark may set off decimals or thousands."""
    return rf"\s*[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}\s*"


def _written_with(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[mark]}'’ \xa0{chr(0x202F)}]\d{{3}})+"
    return rf"\s*[-+−]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?\s*"


def evident_mark(cells: pa.ChunkedArray) -> str | None:
    """The decimal mark that more cells need, or None if they read as well with either."""
    if not pc.any(pc.match_substring(cells, ",")).as_py() and any(
        _PLAINLY_A_POINT.fullmatch(cell or "") for cell in cells[:10].to_pylist()
    ):
        return "."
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
    plain = _parse_plain(cells, mark or ".")
    if plain is None:
        return _parse_any(cells, mark or ".", trust_thousands=decimal is not None)
    return plain, np.isinf(plain)


def _parse_plain(cells: pa.ChunkedArray, mark: str) -> np.ndarray | None:
    """The fast way, without patterns; None if some cell needs them."""
    values = np.empty(len(cells))

    def fill(start: int) -> bool:
        piece = cells[start : start + _PIECE]
        if mark == ",":
            piece = pa.chunked_array(map(_with_marks_swapped, piece.chunks), pa.string())
        try:
            values[start : start + _PIECE] = piece.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            try:
                values[start : start + _PIECE] = without_missing(piece).cast(pa.float64()).to_numpy()
            except pa.ArrowInvalid:
                return False
        return True

    starts = range(0, len(cells), _PIECE)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return values if all((pool.map if len(starts) > 1 else map)(fill, starts)) else None


def _with_marks_swapped(cells: pa.Array) -> pa.Array:
    """Swapped in the bytes, which is many times faster than cell by cell. A former point fails to parse."""
    if not len(cells):
        return cells
    cells = pa.concat_arrays([cells])  # a slice would bring the bytes of its whole array
    validity, offsets, text = cells.buffers()
    swapped = text.to_pybytes().translate(_MARKS_SWAPPED)
    return pa.Array.from_buffers(pa.string(), len(cells), [validity, offsets, pa.py_buffer(swapped)])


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
