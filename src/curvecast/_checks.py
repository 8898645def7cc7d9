"""Checks of parameters, with messages that say what is allowed."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import CurvecastError


def check_choice(name: str, value: Any, allowed: Collection[Any]) -> None:
    if not (isinstance(value, str | None) and value in allowed):
        raise CurvecastError(f"{name} must be one of {', '.join(map(repr, allowed))}; got {value!r}.")


def check_count(name: str, value: Any, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise CurvecastError(f"{name} must be a whole number of at least {least}; got {value!r}.")


def check_positive(name: str, value: Any) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise CurvecastError(f"{name} must be a positive number; got {value!r}.")


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def candidates_of(name: str, value: Any, *, whole: bool = False, zero: bool = False) -> np.ndarray:
    """A tuning parameter that is one number or a sequence, as ascending distinct candidates."""
    try:
        values = np.unique(np.asarray(value, dtype=float))
    except (TypeError, ValueError):
        values = np.empty(0)
    valid = (values >= 0) if zero else (values > 0)
    if whole:
        valid &= np.isfinite(values) & (values == np.round(values))
    if not (len(values) and valid.all()):
        kind = "a whole number from 1" if whole else "a number from 0" if zero else "a positive number"
        raise CurvecastError(
            f"{name} must be {kind}, a sequence of such candidates, or 'auto'; got {value!r}."
        )
    return values.astype(np.int64) if whole else values


def check_level(level: Any) -> None:
    if not (isinstance(level, int | float | np.number) and 1 <= level < 100):
        raise CurvecastError(f"level is a percentage from 1 to under 100, such as 90; got {level!r}.")


def levels_of(level: Any) -> list[float]:
    """One percentage or several, checked, in the order given."""
    levels = list(level) if isinstance(level, Iterable) and not isinstance(level, str) else [level]
    for one in levels:
        check_level(one)
    return levels
