"""The relative error metric, and the outlier rule that goes with it."""

from typing import Any

import numpy as np

from .errors import CurvecastError, listing

MAD_OF_NORMAL = 0.6745
_ROOT_CHI_SQUARED_975 = 2.241402727604947


def relative_squared_error(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The mean of ((y - ŷ) / y)². Fits `sklearn.metrics.make_scorer` with ``greater_is_better=False``.

    >>> relative_squared_error([2, 4], [1, 4])
    0.125
    """
    measured, predicted = np.asarray(y_true, dtype=float), np.asarray(y_pred, dtype=float)
    if measured.shape != predicted.shape or not measured.size:
        raise CurvecastError(
            f"y_true has shape {measured.shape} and y_pred {predicted.shape}: give one prediction for each value."
        )
    if sample_weight is not None and np.shape(sample_weight) != (len(measured),):
        raise CurvecastError(
            f"sample_weight has shape {np.shape(sample_weight)}: give one for each of {len(measured)} rows."
        )
    usable = np.isfinite(measured) & np.isfinite(predicted) & (measured != 0)
    if not usable.all():
        rows = np.flatnonzero(~usable.reshape(len(usable), -1).all(axis=1))
        raise CurvecastError(
            f"Relative error is undefined in row {listing(rows)} (counting from 0), where y_true is 0 or a "
            "value is not finite: leave those rows out, or add a constant to both."
        )
    return float(np.average((1 - predicted / measured) ** 2, axis=0, weights=sample_weight).mean())


def mad_outliers(values: Any, threshold: float = _ROOT_CHI_SQUARED_975) -> np.ndarray:
    """Which values have |y - median| / (MAD / 0.6745) > `threshold`, in each column.

    Missing values are ignored and never flagged. Where most values are equal, the MAD is 0 and all
    others are flagged.

    >>> mad_outliers([1, 2, 3, 4, 50])
    array([False, False, False, False,  True])
    """
    values = np.asarray(values, dtype=float)
    deviations = np.abs(values - np.nanmedian(values, axis=0))
    return deviations * MAD_OF_NORMAL > threshold * np.nanmedian(deviations, axis=0)
