"""Join a frame of the covariates' future values to the series."""

from collections.abc import Hashable
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from curvecast.errors import CurvecastError, listing

from .calendar import StampFormat
from .covariates import as_categories, as_numbers, folded, match_name, means_by_step, other_columns, padded
from .horizons import StepsAhead
from .series import GriddedSeries, Panel
from .tables import LongTable, read_table

_MISSPELT = 0.8  # of the letters agree


def with_future(
    panel: Panel, future: Any, timezone: str | None, wanted: dict[Hashable, StepsAhead]
) -> tuple[Panel, dict[str, str], list[str]]:
    """The panel with the rows of `future`; why each of its other columns is ignored; and remarks.

    Rows without ids serve every series.
    """
    table = read_table(future, with_y=False, wall_clock_if_mixed=timezone is None)
    _check_stamps(panel.stamp_format, table.stamp_format, timezone)
    columns, ignored = _match_columns(panel, table)
    encoded, categories = {}, dict(panel.categories)
    for name, column in columns.items():
        if name in categories:
            encoded[name], categories[name] = as_categories(table, column, categories[name])
        else:
            # Where a flag is mostly on, a blank is more likely a gap than a tick left out.
            pasts = [one.covariates[name] for one in panel.series]
            is_flag = all(map(is_a_flag, pasts)) and 2 * sum(map(np.nansum, pasts)) <= sum(map(len, pasts))
            encoded[name] = as_numbers(table, column, is_flag)

    rows_by_id = {str(name): rows for name, rows in table.rows_by_series().items()}
    serves_all = "unique_id" not in table.frame or (not panel.has_ids and len(rows_by_id) == 1)
    series, unserved = [], {}
    for one in panel.series:
        rows = np.arange(len(table.stamps)) if serves_all else rows_by_id.get(str(one.name), np.arange(0))
        steps = wanted[one.name]
        if not np.isin(steps.stamps, table.stamps[rows]).any():
            unserved[one.name] = steps.stamps
        given = {name: values[rows] for name, values in encoded.items()}
        series.append(_extended(one, table.stamps[rows], given, steps.reach))
    remarks = _disagreements(table, list(columns.values()))
    if len(unserved) == len(series):
        raise CurvecastError(_lack_of_rows(unserved, panel.stamp_format))
    if unserved:
        remarks.append(_lack_of_rows(unserved, panel.stamp_format))
    return replace(panel, series=series, categories=categories), ignored, remarks


def is_a_flag(rows: np.ndarray) -> bool:
    return bool(((rows == 0) | (rows == 1) | np.isnan(rows)).all())


def _check_stamps(fitted: StampFormat, given: StampFormat, timezone: str | None) -> None:
    numbered_alike = (fitted.resolution is None) == (given.resolution is None)
    zoned_alike = timezone is not None or (fitted.zone is None) == (given.zone is None)
    if not (numbered_alike and zoned_alike):
        raise CurvecastError(
            "The ds of `future` must be like the data's: whole numbers, or timestamps with or without a zone."
        )


def _match_columns(panel: Panel, table: LongTable) -> tuple[dict[str, str], dict[str, str]]:
    """The table's column for each covariate that it holds, and why each of its other columns is ignored."""
    known, given = list(panel.series[0].covariates), other_columns(table)
    columns = {name: column for name in known if (column := match_name(name, given)) is not None}
    lacking = {folded(name): name for name in known if name not in columns}
    ignored = {}
    for column in given:
        if column in columns.values():
            continue
        if meant := get_close_matches(folded(column), lacking, n=1, cutoff=_MISSPELT):
            raise CurvecastError(
                f"`future` has a column {column!r}, but the data has {lacking[meant[0]]!r}. Spell them alike, "
                "or drop it."
            )
        ignored[column] = panel.unusable_columns.get(
            column, "it is not among the covariates that were fitted"
        )
    if not columns:
        raise CurvecastError(
            f"`future` has none of the covariates that were fitted ({listing(known) or 'there are none'}); its "
            f"columns are {listing(table.frame.columns)}. Give the same columns in the data and in `future`."
        )
    return columns, ignored


def _disagreements(table: LongTable, columns: list[str]) -> list[str]:
    keys = [key for key in ("unique_id", "ds") if key in table.frame]
    rows = table.frame[keys + columns].drop_duplicates()
    repeated = rows["ds"][rows.duplicated(keys)].astype(str)
    return (
        [f"`future` has different rows for {listing(repeated)}, which were averaged."]
        if len(repeated)
        else []
    )


def _lack_of_rows(unserved: dict[Hashable, np.ndarray], stamp_format: StampFormat) -> str:
    starts = (
        f"{'' if name is None else f'{name} '}from {stamp_format.listed(stamps[:1])}"
        for name, stamps in unserved.items()
    )
    return f"`future` has no row for the steps ahead ({listing(starts, most=3)}). Check its ds and ids."


def _extended(
    series: GriddedSeries, stamps: np.ndarray, rows: dict[str, np.ndarray], reach: int
) -> GriddedSeries:
    positions, on_grid = series.calendar.locate(stamps)
    steps = positions[on_grid] - series.start - len(series)
    covariates = dict(series.covariates)
    for name, values in rows.items():
        known = padded(covariates[name], len(series) + reach)
        new_categories = values.shape[1] - known.shape[1]
        known = np.hstack([known, np.zeros((len(known), new_categories))])
        given = means_by_step(values[on_grid], steps, reach)
        known[len(series) :] = np.where(np.isnan(given), known[len(series) :], given)
        covariates[name] = known
    return replace(series, covariates=covariates)
