"""From the user's arrays and frames to one float matrix, in the training columns' order."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from .._state import record
from ..errors import CurvecastError, listing, warn
from ..semimetrics import Precomputed, Semimetric
from ..semimetrics.grids import (
    Columns,
    column_names,
    column_places,
    fill_gaps,
    number_in,
    resample,
    unfillable,
    unreached,
)

LARGEST_VALUE = 1e100  # squares of sums of these still fit a float
_FEW_ROWS = 100  # converting these is quicker than asking each column for its type


class Rows(NamedTuple):
    """Checked rows: their values, their ids if a frame's index gave any, and their interpolated points."""

    values: np.ndarray
    ids: np.ndarray | None
    gaps: np.ndarray
    results: dict[Any, Any]  # what a model has worked out about these rows so far

    def label(self, rows: np.ndarray) -> str:
        """Name rows, given as a mask or as positions, for a message."""
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        noun = "row" if len(positions) == 1 else "rows"
        if self.ids is None:
            return f"{noun} {listing(positions)} (counting from 0)"
        return f"{noun} {listing(self.ids[positions])}"

    @property
    def index(self) -> np.ndarray:  # type: ignore[override]
        return np.arange(len(self.values)) if self.ids is None else self.ids


class _Match(NamedTuple):
    """Which of a frame's columns to read, if not all as they stand; and their grid, if they need resampling."""

    places: np.ndarray | None
    grid: np.ndarray | None


@record
class Schema:
    """What a model expects of X: its columns, each categorical column's levels, and where the curves lie."""

    columns: Columns
    levels: dict[int, list[str]]
    curves: list[np.ndarray]
    is_precomputed: bool
    has_text_names: bool = False

    @classmethod
    def learn(cls, X: Any, grid: Any, semimetrics: list[Semimetric]) -> tuple["Schema", Rows]:
        table = as_table(X)
        levels = {}
        if isinstance(table, pd.DataFrame):
            for place, dtype in enumerate(table.dtypes):
                if dtype.kind not in "fiu" and _holds_categories(table.iloc[:, place]):
                    levels[place] = sorted(_spelled(table.iloc[:, place]).dropna().unique())
        columns = Columns.of(np.isin(np.arange(table.shape[1]), list(levels)), column_names(table), grid)
        curves = {tuple(curve): curve for each in semimetrics for curve in each.curve_positions(columns)}
        for curve in curves.values():
            columns.take(curve).require_numbers()
        is_precomputed = any(isinstance(each, Precomputed) for each in semimetrics)
        has_text_names = all(isinstance(name, str) for name in getattr(X, "columns", [None]))
        schema = cls(columns, levels, list(curves.values()), is_precomputed, has_text_names)
        return schema, schema._checked(table, columns)

    def rows(self, X: Any, grid: Any, model_name: str) -> Rows:
        """New rows, matched to the training columns by name or by abscissa, and resampled if need be."""
        table = X if isinstance(X, pd.DataFrame) and X.size else as_table(X)
        if grid is None and isinstance(table, pd.DataFrame):
            places, grid = _matched(self, *table.columns.tolist())
            if places is not None:
                table = table.iloc[:, places]
        if grid is not None:
            return self._resampled(table, grid)
        if table.shape[1] != len(self.columns):
            remedy = (
                "a distance to each training row" if self.is_precomputed else "the same columns, or grid="
            )
            raise CurvecastError(
                f"X has {table.shape[1]} features, but {model_name} is expecting {len(self.columns)} features "
                f"as input: give {remedy}."
            )
        return self._checked(table, self.columns)

    def match(self, names: list[str] | None) -> "_Match":
        wanted = self.columns.names
        if names is None or names == wanted:
            return _Match(None, None)
        # A table that was saved with pandas' stand-in names, or had its columns moved, still has them.
        counted = [str(place) for place in range(len(self.columns))]
        sought = counted if wanted is None and len(names) == len(counted) else wanted
        places = None if sought is None else column_places(sought, names)
        if places is not None:
            return _Match(np.array(places), None)
        numbers = np.array([number_in(name) for name in names])
        numbered = np.flatnonzero(~np.isnan(numbers))
        if self.has_known_grid and len(numbered):
            return _Match(numbered, numbers[numbered])
        if wanted is not None:
            absent = listing(repr(name) for name in wanted if name not in names)
            raise CurvecastError(
                f"X lacks the training column {absent}: give every column that fit was given."
            )
        return _Match(None, None)

    @property
    def is_one_curve(self) -> bool:
        return len(self.curves) == 1 and len(self.curves[0]) == len(self.columns)

    @property
    def kind(self) -> str:
        """As in `Training`."""
        if self.is_precomputed:
            return "distances"
        return "curve" if self.is_one_curve else "mixed"

    @property
    def has_known_grid(self) -> bool:
        """Whether numeric column names would be in the units of the training grid."""
        given, named = self.columns.given_grid, self.columns.named_grid
        if given is None or named is None:
            return self.is_one_curve and not (given is None and named is None)
        return self.is_one_curve and np.allclose(given, named, rtol=0, atol=1e-3 * np.ptp(given))

    def _resampled(self, table: Any, grid: Any) -> Rows:
        if not self.is_one_curve:
            raise CurvecastError(
                "Only a model of one curve can resample: give the training columns, without grid."
            )
        columns = Columns.of(np.zeros(table.shape[1], bool), column_names(table), grid)
        rows = Schema(columns, {}, [np.arange(len(columns))], False)._checked(table, columns)
        grid, onto = columns.curve_grid(), self.columns.curve_grid()
        if np.array_equal(grid, onto):
            return rows
        values, guessed = resample(rows.values, grid, onto), unreached(grid, onto)
        if guessed:
            warn(
                f"These curves have no point near {guessed} of the model's {len(onto)}: those were interpolated."
            )
        elif (
            len(grid) == len(onto)
            and np.abs(np.sort(grid) - np.sort(onto)).max() > np.ptp(onto) / len(onto) / 20
        ):
            warn(
                "These curves lie on another grid, and were resampled. If their wavelengths are only "
                "rounded, give the exact ones."
            )
        return Rows(values, rows.ids, rows.gaps + guessed, {})

    def _checked(self, table: Any, columns: Columns) -> Rows:
        rows = Rows(np.empty(table.shape), index_ids(table), np.zeros(len(table), int), {})
        rows = rows._replace(values=self._numbers(table, rows))
        values = rows.values
        if values.min() > -LARGEST_VALUE and values.max() < LARGEST_VALUE:  # false for NaN too
            return rows
        huge = np.abs(values) >= LARGEST_VALUE
        if huge.any():
            raise CurvecastError(
                f"X holds infinity, or a value beyond {LARGEST_VALUE:g}, in {rows.label(huge.any(axis=1))}, column "
                f"{columns.label(np.flatnonzero(huge.any(axis=0)))}: mend it, or set it to NaN to mark it missing."
            )
        rows = rows._replace(values=values.copy())
        for curve in self.curves:
            _fill(rows, curve, columns.take(curve).curve_grid())
        empty = np.isnan(rows.values).all(axis=1)
        if empty.any():
            raise CurvecastError(f"Every cell is missing (NaN) in {rows.label(empty)}: leave such rows out.")
        if rows.gaps.any():
            warn(f"Interpolated {rows.gaps.sum()} missing points in {rows.label(rows.gaps > 0)}.")
        return rows

    def _numbers(self, table: Any, rows: Rows) -> np.ndarray:
        if isinstance(table, np.ndarray) and not self.levels:
            return table
        if not self.levels and len(table) <= _FEW_ROWS and (values := table.to_numpy()).dtype == float:
            return np.ascontiguousarray(values)
        table = pd.DataFrame(table).infer_objects()
        if not self.levels and all(dtype.kind in "fiu" for dtype in set(table.dtypes)):
            return np.ascontiguousarray(table.to_numpy(dtype=float, na_value=np.nan))
        for place in range(table.shape[1]):
            cells = table.iloc[:, place]
            if place in self.levels:
                codes = pd.Index(self.levels[place], dtype=object).get_indexer(
                    _spelled(cells)
                )  # unseen is -1
                rows.values[:, place] = np.where(cells.isna(), np.nan, codes)
                continue
            rows.values[:, place] = as_floats(f"Column {table.columns[place]!r}", cells, rows)
        return rows.values


@lru_cache(maxsize=16, typed=True)
def _matched(schema: Schema, *labels: Any) -> _Match:
    """Remembered, because reading a frame's labels takes far longer than predicting one row."""
    return schema.match(column_names(pd.DataFrame(columns=pd.Index(labels, object))))


def _parsed(cells: pd.Series) -> np.ndarray:
    """Cells as floats, times in seconds; NaN for what is missing or is no number."""
    if cells.dtype.kind in "mM":
        zero = pd.Timestamp(0, tz=cells.dt.tz) if cells.dtype.kind == "M" else pd.Timedelta(0)
        cells = (cells - zero).dt.total_seconds()
    return pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)


def as_floats(name: str, cells: pd.Series, rows: Rows) -> np.ndarray:
    numbers = _parsed(cells)
    is_text = np.isnan(numbers) & cells.notna().to_numpy()
    if is_text.any():
        raise CurvecastError(
            f"{name} must hold numbers, but has {cells[is_text].iloc[0]!r} in {rows.label(is_text)}: mend it, or "
            "leave the cell empty."
        )
    return numbers


def _holds_categories(cells: pd.Series) -> bool:
    """Measurements stay measurements when a stray "n.d." has made their column text."""
    if isinstance(cells.dtype, pd.CategoricalDtype) or pd.api.types.infer_dtype(cells) == "boolean":
        return True
    numbers = _parsed(cells.dropna())
    if np.isnan(numbers).sum() > 0.2 * len(numbers):
        return True
    is_codes = (np.nan_to_num(numbers) % 1 == 0).all() and not np.isnan(numbers).any()
    return bool(is_codes and pd.api.types.infer_dtype(cells) == "string")


def _fill(rows: Rows, curve: np.ndarray, grid: np.ndarray) -> None:
    missing = np.isnan(rows.values)[:, curve]
    broken = np.flatnonzero(missing.any(axis=1))
    hopeless = broken[unfillable(missing[broken], grid)]
    if len(hopeless):
        raise CurvecastError(
            f"Too much of the curve is missing (NaN) in {rows.label(hopeless)} to interpolate: over half of its "
            "points, or over a quarter in one stretch. Leave such rows out, or drop the columns that they lack."
        )
    for row in broken:
        rows.values[row, curve] = fill_gaps(rows.values[row, curve], grid)
    rows.gaps[:] += missing.sum(axis=1)


def as_table(X: Any) -> Any:
    """A DataFrame, or a C-ordered float array."""
    if type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size:
        return np.ascontiguousarray(X)
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    if isinstance(X, list | tuple) and all(hasattr(row, "__len__") for row in X):
        lengths = np.array([len(row) for row in X], dtype=int)
        if len(set(lengths)) > 1:
            usual = np.bincount(lengths).argmax()
            raise CurvecastError(
                f"Most curves have {usual} points, but not row {listing(np.flatnonzero(lengths != usual))} (counting "
                "from 0): put all curves on one grid, with NaN where a point is missing."
            )
    if isinstance(X, pd.DataFrame) and X.size:
        return X.infer_objects()
    try:
        return check_array(X, dtype=np.float64, order="C", ensure_all_finite=False)
    except ValueError as error:
        raise CurvecastError(
            f"X must be numbers with one curve a row, or a DataFrame if it has categories. {error}"
        ) from error


def _spelled(cells: pd.Series) -> pd.Series:
    """Categories as text, such that 1, 1.0, "01" and True are one: files and missing cells change their type."""

    def spell(cell: object) -> str:
        number = number_in(cell)
        return str(int(number)) if number.is_integer() and abs(number) < 2**53 else str(cell)

    return cells.astype(object).map(spell, na_action="ignore")


def index_ids(table: Any) -> np.ndarray | None:
    if not isinstance(table, pd.DataFrame | pd.Series) or table.index.equals(pd.RangeIndex(len(table))):
        return None
    index = table.index
    return index.to_numpy(np.int64) if index.dtype.kind in "iu" else np.array(list(map(str, index)))
