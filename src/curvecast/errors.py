"""The root error, the root warning, and the wording that their messages share."""

import warnings
from collections.abc import Iterable
from itertools import islice


class CurvecastError(ValueError):
    """Input that curvecast cannot use. The message names the cause, the place and the remedy."""


class CurvecastWarning(UserWarning):
    """Something was mended or widened on the way to a result, and the user should know."""


def warn(message: str) -> None:
    warnings.warn(message, CurvecastWarning, stacklevel=3)


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items for a message: ``3, 7, 9 and 12 more``."""
    remaining = iter(items)
    shown = ", ".join(str(item) for item in islice(remaining, most))
    more = sum(1 for _ in remaining)
    return f"{shown} and {more} more" if more else shown
