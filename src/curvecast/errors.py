"""The root error, the root warning, and the wording that their messages share."""

import sys
import traceback
import warnings
from collections.abc import Iterable
from itertools import islice, takewhile


class CurvecastError(ValueError):
    """Input that curvecast cannot use. The message names the cause, the place and the remedy."""


class CurvecastWarning(UserWarning):
    """Something was mended or widened on the way to a result, and the user should know."""


def warn(message: str) -> None:
    """The warning points at the user's line, however deep it arose."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    own = takewhile(lambda frame: frame.f_globals.get("__name__", "").startswith("curvecast."), frames)
    warnings.warn(message, CurvecastWarning, stacklevel=1 + len(list(own)))


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items for a message: ``3, 7, 9 and 12 more``."""
    remaining = iter(items)
    shown = ", ".join(str(item) for item in islice(remaining, most))
    more = sum(1 for _ in remaining)
    return f"{shown} and {more} more" if more else shown
