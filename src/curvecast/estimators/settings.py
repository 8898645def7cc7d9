"""The `rank` and `ridge` parameters of the distance-based regressors."""

from numbers import Integral
from typing import Any

import numpy as np

from .._checks import candidates_of, is_auto
from ..errors import CurvecastError
from ..fits import Shrinkage


def shrinkage_of(rank: Any, ridge: Any, auto_ranks: np.ndarray, auto_ridges: np.ndarray) -> Shrinkage:
    """Every candidate rank with every candidate ridge. A rank alone has no ridge; with neither, ridge is "auto"."""
    if rank is None and ridge is None:
        ridge = "auto"
    ridges = (
        0.0 if ridge is None else auto_ridges if is_auto(ridge) else candidates_of("ridge", ridge, zero=True)
    )
    if not np.isfinite(ridges).all():
        raise CurvecastError(f"ridge must be finite; got {ridge!r}.")
    if rank is None or is_auto(rank):
        return Shrinkage.crossing(np.inf if rank is None else auto_ranks[::-1], ridges)
    ranks = candidates_of("rank", rank)
    if ((ranks > 1) & (ranks != np.round(ranks))).any():
        raise CurvecastError(f"rank is a whole number of components, or a share up to 1.0; got {rank!r}.")
    # As in scikit-learn, the integer 1 is a count and the float 1.0 is the whole share.
    given = np.array(rank, dtype=object).ravel()
    ranks = np.unique(
        [np.inf if value == 1 and not isinstance(value, Integral) else float(value) for value in given]
    )
    return Shrinkage.crossing(ranks[::-1], ridges)  # descending, so that ties go to the simplest fit
