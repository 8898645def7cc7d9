"""Columns that are known in advance, such as a temperature forecast or holidays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError, listing, warn

from .calendar import StampFormat
from .series import GriddedSeries, Panel
from .tables import KEY_COLUMNS, LongTable, read_table

MOST_CATEGORIES = 32


def choose_covariates(
    table: LongTable, named: Sequence[str] | None
) -> tuple[list[str], dict[str, list[str]]]:
    """The columns to keep (those named, else all numeric ones), and the categories of those that are text."""
    frame = table.frame
    others = [name for name in frame.columns if name not in KEY_COLUMNS and isinstance(name, str)]
    if named is None:
        return [name for name in others if _is_numeric(frame[name])], {}
    if absent := [name for name in named if name not in others]:
        raise CurvecastError(
            f"The covariates {listing(map(repr, absent))} are not among the data's other columns "
            f"({listing(others) or 'there are none'}). Add them, or change `covariates`."
        )
    categories = {}
    for name in named:
        if not _is_numeric(frame[name]):
            categories[name] = sorted(set(frame[name].dropna().astype(str)))
            if len(categories[name]) > MOST_CATEGORIES:
                raise CurvecastError(
                    f"The covariate {name!r} is text with {len(categories[name])} different values; at most "
                    f"{MOST_CATEGORIES} can be day types. Convert it to numbers, or merge its values."
                )
    return list(named), categories


def _is_numeric(column: pd.Series) -> bool:
    """One empty cell turns a column of True and False into objects."""
    return column.dropna().infer_objects().dtype.kind in "biuf"


def encode(table: LongTable, names: Sequence[str], categories: dict[str, list[str]]) -> dict[str, np.ndarray]:
    """Each covariate as a matrix: one column of numbers, or a column of 0 and 1 for each category."""
    encoded = {}
    for name in names:
        if name in categories:
            text = table.frame[name].astype(str).to_numpy(dtype=str, na_value="")
            encoded[name] = (text[:, None] == np.array(categories[name], dtype=str)).astype(float)
        else:
            numbers = table.numbers(name)
            encoded[name] = np.where(np.isfinite(numbers), numbers, np.nan)[:, None]
    return encoded


def means_by_step(rows: np.ndarray, steps: np.ndarray, length: int) -> np.ndarray:
    """The mean of the rows at each step, or NaN where there is none."""
    means = np.empty((length, rows.shape[1]))
    for index, column in enumerate(rows.T):
        seen = ~np.isnan(column) & (steps >= 0) & (steps < length)
        counts = np.bincount(steps[seen], minlength=length)
        means[:, index] = np.bincount(steps[seen], column[seen], length) / np.where(counts, counts, np.nan)
    return means


def with_future(panel: Panel, future: Any, timezone: str | None, horizon: int) -> list[GriddedSeries]:
    """The panel's series with the covariate rows of `future`. Rows without ids serve every series."""
    table = read_table(future, with_y=False, wall_clock_if_mixed=timezone is None)
    known = list(panel.series[0].covariates)
    names = [name for name in known if name in table.frame]
    if not names:
        raise CurvecastError(
            f"`future` has none of the covariates that were fitted ({listing(known) or 'there are none'}). "
            "Give the same columns in the data, and name those that are text in `covariates`."
        )
    _check_future(panel, table, names, timezone)
    encoded, rows_by_series = encode(table, names, panel.categories), table.rows_by_series()
    if not panel.has_ids and len(rows_by_series) == 1:
        rows_by_series = {None: next(iter(rows_by_series.values()))}
    series, unserved = [], []
    for one in panel.series:
        rows = rows_by_series.get(one.name, rows_by_series.get(None, np.arange(0)))
        stamps, ahead = one.following(horizon)
        if not np.isin(stamps, table.stamps[rows]).any():
            first = panel.stamp_format.write(stamps[:1])[0]
            unserved.append(f"from {first}" if one.name is None else f"{one.name} from {first}")
        given = {name: encoded[name][rows] for name in names}
        series.append(_extended(one, table.stamps[rows], given, int(ahead.max(initial=1))))
    message = f"`future` has no row for the steps ahead ({listing(unserved, most=3)}). Check its ds and ids."
    if len(unserved) == len(series):
        raise CurvecastError(message)
    if unserved:
        warn(message)
    return series


def _check_future(panel: Panel, table: LongTable, names: Sequence[str], timezone: str | None) -> None:
    def kind(form: StampFormat) -> tuple[bool, bool]:
        return form.resolution is None, form.zone is None and timezone is None

    if kind(table.stamp_format) != kind(panel.stamp_format):
        raise CurvecastError(
            "The ds of `future` must be like the data's: whole numbers, or timestamps with or without a zone."
        )
    rows = table.frame[
        [name for name in ("unique_id", "ds", *names) if name in table.frame]
    ].drop_duplicates()
    if (repeated := rows.drop(columns=list(names)).duplicated()).any():
        warn(
            f"`future` has different rows for {listing(rows['ds'][repeated].astype(str))}, which were averaged."
        )
    for name in filter(panel.categories.__contains__, names):
        if unseen := set(table.frame[name].dropna().astype(str)) - set(panel.categories[name]):
            warn(f"The covariate {name!r} never was {listing(sorted(unseen))}, so that counts as blank.")


def _extended(
    series: GriddedSeries, stamps: np.ndarray, rows: dict[str, np.ndarray], reach: int
) -> GriddedSeries:
    positions, on_grid = series.calendar.locate(stamps)
    steps = positions[on_grid] - series.start - len(series)
    covariates = dict(series.covariates)
    for name, values in rows.items():
        known = _padded(covariates[name], len(series) + reach)
        given = means_by_step(values[on_grid], steps, reach)
        known[len(series) :] = np.where(np.isnan(given), known[len(series) :], given)
        covariates[name] = known
    return replace(series, covariates=covariates)


def settle_covariates(
    series: GriddedSeries,
    stamps: np.ndarray,
    ahead: np.ndarray,
    reach: int,
    required: bool,
    stamp_format: StampFormat,
) -> tuple[GriddedSeries, list[str]]:
    """Keep the covariates that are known at all the stamps ahead, with their past gaps bridged; and notes."""
    kept, notes = {}, []
    for name, rows in series.covariates.items():
        known = _padded(rows, len(series) + reach)
        seen = ~np.isnan(known).any(axis=1)
        unknown = ~seen[len(series) - 1 + ahead]
        if unknown.any():
            first = stamp_format.write(stamps[unknown][:1])[0]
            lack = (
                f"the covariate {name!r} is needed for {len(ahead)} steps ahead and known for "
                f"{np.count_nonzero(~unknown)}, first missing at {first}"
            )
            if required:
                raise CurvecastError(f"{lack}. Give it in rows after the last y, or in `future`")
            if not unknown.all():
                notes.append(f"{lack}, so it is not used")
        elif 2 * np.count_nonzero(seen[: len(series)]) < np.count_nonzero(~np.isnan(series.values)):
            notes.append(f"the covariate {name!r} is missing from most of the past, so it is not used")
        elif not np.ptp(known[: len(series)][seen[: len(series)]], axis=0).any():
            if np.ptp(known[seen], axis=0).any():
                notes.append(f"the covariate {name!r} never changed in the past, so its effect is unknown")
        else:
            steps = np.arange(len(known))
            kept[name] = np.column_stack([np.interp(steps, steps[seen], column[seen]) for column in known.T])
            past = kept[name][: len(series)]
            beyond = np.abs(kept[name] - kept[name].clip(past.min(axis=0), past.max(axis=0)))
            if known.shape[1] == 1 and beyond.max() > np.ptp(past):
                notes.append(
                    f"the covariate {name!r} reaches {kept[name].flat[beyond.argmax()]:g}, far outside its past "
                    f"range of {past.min():g} to {past.max():g}, so its effect is extrapolated"
                )
    return replace(series, covariates=kept), notes


def _padded(rows: np.ndarray, length: int) -> np.ndarray:
    return np.vstack([rows[:length], np.full((max(length - len(rows), 0), rows.shape[1]), np.nan)])
