"""Partial least squares, tuned as a chemometrician would."""

from typing import Any

import numpy as np

from .._checks import check_count
from .._state import saveable
from ..errors import CurvecastError
from ..models import PLSMethod
from ..models.views import checked_ranges
from ..semimetrics.pretreatments import Pretreatment
from .regressor import CurveRegressor, chosen


@saveable
class PLSRegressor(CurveRegressor):
    """Partial least squares, with its pre-treatment and components chosen by ten-fold cross-validation.

    Curves are centred and not scaled. Each response gets a model of its own.

    Parameters
    ----------
    n_components : "auto", int or list of int
        "auto" tries up to 25.
    pretreatment : "auto", str or list of str
        "raw", "snv", "detrend", or a Savitzky-Golay filter of degree 2: "smooth", "d1" or "d2". A filter takes
        an optional window in points, and SNV before or after it: "snv+d1", "d2:21+snv". "auto" tries fourteen.
    ranges : list of (low, high), optional
        Read only these wavelengths.
    group_duplicates, grid
        As in `KernelRegressor`.

    Attributes
    ----------
    n_components_, pretreatment_, cv_results_
    coef_, intercept_
        The regression vector, which applies to the pre-treated curve. It has a value for each column of X,
        and is 0 outside `ranges`.

    Examples
    --------
    >>> model = PLSRegressor(2, "raw").fit([[0, 0], [1, 0], [0, 1], [2, 3]], [1, 3, 0, 2])
    >>> model.coef_.round(9), round(model.intercept_, 9)
    (array([ 2., -1.]), 1.0)
    """

    n_components_ = chosen("n_components_")
    pretreatment_ = chosen("pretreatment_")
    coef_ = chosen("coef_")
    intercept_ = chosen("intercept_")

    def __init__(
        self,
        n_components: Any = "auto",
        pretreatment: Any = "auto",
        *,
        ranges: Any = None,
        group_duplicates: bool = True,
        grid: Any = None,
    ):
        self.n_components = n_components
        self.pretreatment = pretreatment
        self.ranges = ranges
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _method(self) -> PLSMethod:
        counts, names = _listed("n_components", self.n_components), _listed("pretreatment", self.pretreatment)
        for count in counts or []:
            check_count("n_components", count)
        for name in names or []:
            Pretreatment.named(name, usual_window=3)
        return PLSMethod(None if counts is None else np.array(counts), names, checked_ranges(self.ranges))


def _listed(parameter: str, given: Any) -> list[Any] | None:
    """The candidates, or None for "auto"."""
    if isinstance(given, str) and given == "auto":
        return None
    if not np.size(given):
        raise CurvecastError(f"{parameter} is empty: give 'auto', one value or a list of them.")
    return np.ravel(given).tolist()
