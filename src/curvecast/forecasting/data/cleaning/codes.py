"""Numbers that stand for "no reading", such as -200 or 9999."""

import re

import numpy as np

from ..series import GriddedSeries

_USUAL_CODE = re.compile(r"-99+(\.9+)?|999+(\.9+)?|99\.99+|-8888*|-7777*|-?3276[78]|65535|-?214748364[78]")
_FEWEST_OTHER_VALUES = 5
_MOST_CODES = 3
_UNEVENNESS = 0.25  # months differ, and payments move off weekends
_LARGE = 9  # a lone -1 or -2 among counts may be returns


def find_codes(series: GriddedSeries, explained: np.ndarray) -> np.ndarray:
    """The steps that hold a code: a lowest or highest value that stands apart, and looks like one."""
    distinct, counts = np.unique(series.values[~np.isnan(series.values)], return_counts=True)
    codes: list[float] = []
    # A series may hold several codes, such as -999 and 9999; the outermost hides the next.
    while len(distinct) > 1 and len(codes) < _MOST_CODES:
        ends = [end for end in (0, -1) if _is_code(series, explained, distinct, counts, end)]
        if not ends:
            break
        codes.append(distinct[ends[0]])
        distinct, counts = np.delete(distinct, ends[0]), np.delete(counts, ends[0])
    return np.flatnonzero(np.isin(series.values, codes)) if codes else np.arange(0)


def _is_code(
    series: GriddedSeries, explained: np.ndarray, distinct: np.ndarray, counts: np.ndarray, end: int
) -> bool:
    value, others = distinct[end], np.delete(distinct, end)
    if _looks_like_a_code(value):
        return _usual_code_stands_apart(value, others)
    if end != 0 or value >= 0 or counts[0] < 2 or len(others) < _FEWEST_OTHER_VALUES:
        return False
    apart, spacing = others[0] - value, np.diff(others[:_FEWEST_OTHER_VALUES]).min()
    is_only_negative = others[0] >= 0 and (value <= -_LARGE or apart > 3 * spacing)
    if not is_only_negative and apart <= np.ptp(others):
        return False
    steps = np.flatnonzero(series.values == value)
    return not (explained[steps].all() or _is_regular(steps))


def _is_regular(steps: np.ndarray) -> bool:
    """Whether runs of one length come at even intervals, as does a sum that is paid on each 1st."""
    firsts = np.flatnonzero(np.diff(steps, prepend=-2) > 1)
    intervals, lengths = np.diff(steps[firsts]), np.diff(firsts)[1:]  # the first and last runs may be cut
    if len(intervals) < 2:
        return False
    return bool(np.ptp(intervals) <= _UNEVENNESS * np.median(intervals) and np.ptp(lengths) == 0)


def _usual_code_stands_apart(value: float, others: np.ndarray) -> bool:
    plain = others[[not _looks_like_a_code(other) for other in others]]
    if not len(plain):
        return False
    if value < 0:
        return bool(plain[0] >= 0 or plain[0] - value > max(np.ptp(plain), 0.3 * -value))
    return bool(value - plain[-1] > max(np.ptp(plain), 0.6 * value))  # a price may rise from 799 to 999


def _looks_like_a_code(value: float) -> bool:
    return _USUAL_CODE.fullmatch(f"{value:.10g}") is not None
