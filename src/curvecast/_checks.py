"""Checks of parameters, with messages that say what is allowed."""

from collections.abc import Collection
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
