"""What the columns of a curve stand for, and the arithmetic that depends on their abscissae."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._state import record
from ..errors import CurvecastError, listing

_LONGEST_GAP = 0.25  # as a share of the curve's points


def number_in(name: object) -> float:
    """The abscissa that a column name spells, or NaN."""
    try:
        value = float(name)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return np.nan
    return value if np.isfinite(value) and "_" not in str(name) else np.nan


def column_names(X: Any) -> list[str] | None:
    """A frame's column names; pandas' stand-ins 0, 1, 2, ... are none."""
    labels = list(getattr(X, "columns", []))
    is_counted = all(type(label) is int and label == place for place, label in enumerate(labels))
    return None if is_counted else list(map(str, labels))


def column_places(wanted: list[str], names: list[str]) -> list[int] | None:
    """Where each wanted column stands, reading 850 and 850.0 as one name; None if any is absent."""
    wanted_keys, keys = (
        [name if np.isnan(number_in(name)) else number_in(name) for name in each] for each in (wanted, names)
    )
    places = {key: place for place, key in enumerate(keys)}
    repeated = {key for place, key in enumerate(keys) if places[key] != place} & set(wanted_keys)
    if repeated:
        raise CurvecastError(
            f"X has more than one column {listing(repeated)}: give each column its own name."
        )
    return [places[key] for key in wanted_keys] if all(key in places for key in wanted_keys) else None


@record
class Columns:
    """Column names, if any; which columns hold category codes; and abscissae, if the user gave them."""

    names: list[str] | None
    categorical: np.ndarray
    given_grid: np.ndarray | None = None

    @classmethod
    def of(cls, categorical: np.ndarray, names: list[str] | None = None, grid: Any = None) -> "Columns":
        if grid is not None:
            try:
                grid = np.array(grid, dtype=float)
            except (TypeError, ValueError) as error:
                raise CurvecastError(f"grid must hold one number a column: {error}.") from error
            if grid.shape != categorical.shape or not np.isfinite(grid).all():
                raise CurvecastError(
                    f"grid has {grid.size} values, {np.isfinite(grid).sum()} of them finite, but the curves have "
                    f"{len(categorical)} points: give one finite abscissa a column."
                )
        return cls(names, categorical, grid)

    def __len__(self) -> int:
        return len(self.categorical)

    def take(self, positions: np.ndarray) -> "Columns":
        names = None if self.names is None else [self.names[position] for position in positions]
        grid = None if self.given_grid is None else self.given_grid[positions]
        return Columns(names, self.categorical[positions], grid)

    def label(self, positions: Sequence[int] | np.ndarray) -> str:
        return listing(int(place) if self.names is None else repr(self.names[place]) for place in positions)

    @property
    def named_grid(self) -> np.ndarray | None:
        """The abscissae that the names spell, if all of them do."""
        numbers = np.array([number_in(name) for name in self.names or [""]])
        return None if np.isnan(numbers).any() else numbers

    @property
    def numbered_grid(self) -> np.ndarray | None:
        """Names that differ in one number, such as "850 nm" or "x_001", give the order and spacing on [0, 1]."""
        parts = [re.fullmatch(r"(\D*)(\d+(?:\.\d+)?)(.*)", name) for name in self.names or [""]]
        if len({part and (part[1], part[3]) for part in parts}) > 1:
            return None
        numbers = np.array([float(part[2]) for part in parts if part])
        return (numbers - numbers.min()) / np.ptp(numbers) if len(set(numbers)) == len(self) > 1 else None

    @property
    def may_be_curve(self) -> bool:
        """False when names such as "pH" and "mass" show that neighbouring columns have nothing in common."""
        return (
            any(each is not None for each in (self.given_grid, self.named_grid, self.numbered_grid))
            or not self.names
        )

    def require_numbers(self) -> None:
        if self.categorical.any():
            raise CurvecastError(
                f"Column {self.label(np.flatnonzero(self.categorical))} holds text or categories, which are no "
                "part of a curve: drop it if it is an id, or mend the cells that should be numbers. To use it, take "
                "LocalLinearRegressor with the semi-metric 'gower' or Combined."
            )

    def curve_grid(self) -> np.ndarray:
        """The abscissae of these columns as one curve: given, else named, else even on [0, 1]."""
        self.require_numbers()
        grid = self.named_grid if self.given_grid is None else self.given_grid
        if grid is None:
            strangers = np.flatnonzero([np.isnan(number_in(name)) for name in self.names or []])
            if 0 < len(strangers) < len(self) / 2:
                raise CurvecastError(
                    f"Most columns are named by a number, but not {self.label(strangers)}, which would become "
                    "part of the curve: drop it, or give it a part of its own in a Combined semi-metric."
                )
            return np.linspace(0, 1, len(self)) if self.numbered_grid is None else self.numbered_grid
        values, counts = np.unique(grid, return_counts=True)
        if counts.max() > 1:
            raise CurvecastError(
                f"The grid repeats {listing(values[counts > 1])}: keep one column an abscissa, or use a "
                "Combined semi-metric if these are two curves."
            )
        return grid


def trapezoid_weights(grid: np.ndarray) -> np.ndarray:
    """Quadrature weights on an ascending grid. A lone point weighs 1."""
    if len(grid) == 1:
        return np.ones(1)
    halves = np.diff(grid) / 2
    return np.append(halves, 0) + np.insert(halves, 0, 0)


def resample(curves: np.ndarray, grid: np.ndarray, onto: np.ndarray) -> np.ndarray:
    """Complete curves on another grid, by cubic splines. Refuses to extrapolate beyond a rounding of the ends."""
    from scipy.interpolate import make_interp_spline

    order = np.argsort(grid)
    grid = grid[order]
    slack = np.diff(grid).min() / 20 if len(grid) > 1 else -np.inf
    if grid[0] > onto.min() + slack or grid[-1] < onto.max() - slack:
        raise CurvecastError(
            f"These curves cover {grid[0]:g} to {grid[-1]:g}, but the model needs {onto.min():g} to "
            f"{onto.max():g}: check that the columns are named in the model's units, measure the whole "
            "range, or fit a model on the part that both share."
        )
    return make_interp_spline(grid, curves[:, order], k=min(3, len(grid) - 1), axis=1)(onto)


def unreached(grid: np.ndarray, onto: np.ndarray) -> int:
    """How many points of `onto` have no point of `grid` beside them. Refuses a long hole."""
    grid, onto = np.sort(grid), np.sort(onto)
    after = np.clip(np.searchsorted(grid, onto), 1, len(grid) - 1)
    distances = np.minimum(np.abs(grid[after] - onto), np.abs(grid[after - 1] - onto))
    is_far = distances > 0.75 * (np.gradient(onto) if len(onto) > 1 else np.inf)
    holes = np.bincount(after[is_far], minlength=1)
    if holes.max() > max(2, _LONGEST_GAP * len(onto)):
        raise CurvecastError(
            f"These curves have no point between {grid[holes.argmax() - 1]:g} and {grid[holes.argmax()]:g}, over a "
            "quarter of the model's grid: measure that stretch, or fit a model without it."
        )
    return int(is_far.sum())


def on_even_grid(curves: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Curves on an ascending grid, resampled to as many evenly spaced points unless they are so already."""
    even = np.linspace(grid[0], grid[-1], len(grid))
    is_even = np.abs(grid - even).max() <= 1e-3 * (even[1] - even[0])
    return curves if is_even else resample(curves, grid, even)


def unfillable(missing: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Which rows miss more than half of their points, or more than a quarter in one stretch.

    One or two points can always be filled, if any other is there.
    """
    missing = missing[:, np.argsort(grid)]
    seen = np.cumsum(missing, axis=1)
    stretch = seen - np.maximum.accumulate(np.where(missing, 0, seen), axis=1)
    is_much = (seen[:, -1] > len(grid) / 2) | (stretch.max(axis=1) > _LONGEST_GAP * len(grid))
    return is_much & (seen[:, -1] > min(2, len(grid) - 1))


def fill_gaps(curve: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Interpolate a curve's NaNs, smoothly enough for derivatives; at an end, continue the nearby trend."""
    from scipy.interpolate import Akima1DInterpolator

    order = np.argsort(grid)
    known, unknown = order[~np.isnan(curve[order])], order[np.isnan(curve[order])]
    filled = curve.copy()
    if len(known) == 1:
        filled[unknown] = curve[known[0]]
        return filled
    # Scaled to its own range, since the interpolator has an absolute threshold for flat stretches.
    level, span = curve[known[0]], np.ptp(curve[known]) or 1.0
    between = Akima1DInterpolator(grid[known], (curve[known] - level) / span, method="makima")
    filled[unknown] = level + span * between(grid[unknown])
    for inward, beyond in ((known, grid < grid[known[0]]), (known[::-1], grid > grid[known[-1]])):
        if beyond.any():
            end, partner = inward[0], inward[min(beyond.sum() + 1, len(inward) - 1)]
            slope = (curve[partner] - curve[end]) / (grid[partner] - grid[end])
            filled[beyond] = curve[end] + slope * (grid[beyond] - grid[end])
    return filled
