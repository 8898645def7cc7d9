"""What the learned member knows about a step ahead of an origin: a row of numbers, none from after the origin."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...data.seasons import Season
from ...data.series import GriddedSeries
from ..histories import mean_of_known, median_of_known
from .tracks import Means, Rows, Tracks

_REPEATS = 8  # of a cycle or a week, looked back on
_YEARS = 6

Columns = list[np.ndarray]


class Features(NamedTuple):
    """The answer to a row is (its value - anchor) / scale. The matrices are (features, rows)."""

    linear: np.ndarray  # differences in units of the scale, to which the answer may be proportional
    other: np.ndarray  # such as the step ahead and the calendar
    anchors: np.ndarray
    scales: np.ndarray  # NaN where the past shows no change


class _Question(NamedTuple):
    """Where the rows lie on the tracks."""

    tracks: Tracks
    mean: Means  # of the values
    last: np.ndarray  # the place of the last value before each origin
    target: np.ndarray
    ahead: np.ndarray
    anchors: np.ndarray


def describe(tracks: Tracks, rows: Rows) -> Features:
    season, values, period = tracks.season, tracks.values, tracks.season.period
    target = tracks.places(rows)
    last, mean = target - rows.ahead - 1, tracks.means(values)
    widths = {
        1,
        2,
        4,
        max(period // 4, 1),
        period,
        max(2 * period, 8),
        max(7 * period, 20),
        max(28 * period, 60),
    }
    levels = {width: mean(last, width) for width in sorted(widths)}
    anchors = levels[period]
    for level in levels.values():
        anchors = np.where(np.isnan(anchors), level, anchors)
    question = _Question(tracks, mean, last, target, rows.ahead, anchors)

    by_step, by_cycle = (
        tracks.means(np.abs(values - tracks.at(values, tracks.everywhere, lag))) for lag in (1, period)
    )

    def usual_change(width: int) -> np.ndarray:
        step, cycle = by_step(last, width), by_cycle(last, width)
        return np.where(np.isnan(cycle), step, (step + cycle) / 2)

    long = max(8 * period, 40)
    scales = usual_change(long)
    scales[~(scales > 1e-9 * np.abs(anchors))] = np.nan

    linear = [level - anchors for level in levels.values()]
    linear += [_drift(question, span) for span in (period, max(3 * period, 5), long)]
    if period > 1:
        linear += _repeats(question, season)
    else:
        linear += [tracks.at(values, last, back) - anchors for back in (2, 4)]
    if season.cycles_a_week:
        linear += _repeats(question, Season(season.week, season.week))
    if 0 < season.year < tracks.sizes.max():
        linear += _earlier_years(question)
    causes, states = _covariates(question)

    unrest = [by_step(last, max(min(period, 24), 4)), by_cycle(last, max(period, 2)), by_step(last, long)]
    steadiness = np.where(tracks.is_log[rows.series], scales, anchors / scales)
    other = [
        rows.ahead,
        anchors,
        steadiness,
        *(size / scales for size in unrest),
        *_calendar(tracks, rows),
        *states,
    ]
    return Features(_matrix([column / scales for column in linear] + causes), _matrix(other), anchors, scales)


def _matrix(columns: Columns) -> np.ndarray:
    """Single precision also makes equal what only rounding had set apart. What is unknown counts as 0."""
    matrix = np.empty((len(columns), len(columns[0])), dtype=np.float32)
    for row, column in zip(matrix, columns, strict=True):
        row[:] = column.clip(-1e30, 1e30)
    matrix[np.isnan(matrix)] = 0
    return matrix


def _drift(question: _Question, span: int) -> np.ndarray:
    """How far the level would move by the target, at its pace over so many steps."""
    tracks, mean, last, _, ahead, _ = question
    period = tracks.season.period
    spans = np.clip(tracks.steps[last] + 1 - period, 0, span)
    change = mean(last, period) - mean(last - spans, period)
    return change * (ahead + (period + 1) / 2) / np.maximum(spans, period)


def _repeats(question: _Question, season: Season) -> Columns:
    """How the target's phase, and the origin's, stood against the level in earlier repeats of a season."""
    tracks, mean, last, target, ahead, anchors = question
    level = mean(tracks.everywhere, season.period)
    departures = tracks.values - level
    nearest = np.ceil((ahead + 0.51) / season.length).astype(np.int64)  # the first repeat before the origin
    back = season.lags(nearest[:, None] + np.arange(_REPEATS))
    at_target = tracks.at(departures, target[:, None], back)
    at_origin = tracks.at(departures, last[:, None], season.lags(np.arange(1, _REPEATS + 1)))
    columns = [tracks.at(tracks.values, target, back[:, 0]) - anchors]
    for repeats in (at_target, at_origin):
        columns += [repeats[:, 0], mean_of_known(repeats[:, :3], axis=1), median_of_known(repeats)]
    if season.period > 12:  # the phases on each side steady a long, noisy shape
        centred = np.maximum(back - 2, ahead[:, None] + 1)
        around = tracks.at(mean(tracks.everywhere, 5) - level, target[:, None], centred)
        columns.append(mean_of_known(around, axis=1))
    return columns


def _earlier_years(question: _Question) -> Columns:
    """How the level moved from the origin to the target in earlier years, and how the target's day stood out."""
    tracks, mean, last, target, ahead, anchors = question
    season, values, week = tracks.season, tracks.values, tracks.season.week
    n_years = min(_YEARS, tracks.sizes.max() // season.year)
    years = (ahead[:, None] + week) // season.year + np.arange(1, n_years + 1)
    day = season.period if season.cycles_a_week else 1
    by_weekday = season.years(years)
    by_date = np.rint(years * season.cycles_a_year * season.period / day).astype(np.int64) * day
    by_date = np.where(by_date > ahead[:, None], by_date, by_weekday)

    weekly, target = mean(tracks.everywhere, week), target[:, None]
    levels = tracks.at(weekly, target, by_weekday - week // 2)
    moves = levels - tracks.at(weekly, last[:, None], by_weekday)
    weeks_before = tracks.at(values, tracks.everywhere[:, None], week * np.arange(1, 4))
    surprises = values - median_of_known(weeks_before)
    return [
        median_of_known(levels) - anchors,
        median_of_known(tracks.at(values, target, by_weekday)) - anchors,
        moves[:, 0],
        median_of_known(moves),
        median_of_known(tracks.at(surprises, target, by_weekday)),
        median_of_known(tracks.at(surprises, target, by_date)),
    ]


def _calendar(tracks: Tracks, rows: Rows) -> Columns:
    """The target's place in the cycle, the week and the year, counted from the start of the first series."""
    season = tracks.season
    firsts = np.array([series.start - tracks.panel[0].start for series in tracks.panel])
    positions = firsts[rows.series] + rows.origins + rows.ahead
    columns = [positions % season.length]
    if season.cycles_a_week:
        columns.append(positions % season.week)
    if 0 < 1.5 * season.year < tracks.sizes.max():
        columns.append(positions % (season.cycles_a_year * season.period))
    if tracks.panel[0].holidays is not None:
        columns.append(tracks.track(GriddedSeries.days_off)[tracks.places(rows)])
    return columns


def _covariates(question: _Question) -> tuple[Columns, Columns]:
    """Each covariate at the target against its own past, in units of its usual spread; and as it is."""
    tracks, _, last, target, ahead, _ = question
    season, period = tracks.season, tracks.season.period
    causes, states, long = [], [], max(28 * period, 60)
    for track, is_day_type in _covariate_tracks(tracks):
        mean, now = tracks.means(track), track[target]
        unit = tracks.means(np.abs(track - mean(tracks.everywhere, long)))(last, len(track))
        references = [mean(last, period), mean(last, long)]
        if not is_day_type:
            references += [track[last], tracks.at(track, target, 1), mean(target, max(period // 4, 4))]
            lags = sorted({period, season.week} - {0, 1})
            references += [tracks.at(track, target, (ahead // lag + 1) * lag) for lag in lags]
        causes += [(now - reference) / np.where(unit > 0, unit, np.nan) for reference in references]
        states.append(now)
    return causes, states


def _covariate_tracks(tracks: Tracks) -> Iterator[tuple[np.ndarray, bool]]:
    """Those that changed in the past, near 1 in size, in an order that owes nothing to that of the user's columns."""
    widths = {name: known.shape[1] for series in tracks.panel for name, known in series.covariates.items()}
    for name, width in sorted(widths.items()):
        columns = [tracks.track(partial(_covariate, name, column)) for column in range(width)]
        for track in sorted(columns, key=np.nanargmax):
            past = track[~np.isnan(tracks.values + track)]
            if len(past) and np.ptp(past) > 0:
                yield track / np.abs(past).max(), width > 1


def _covariate(name: str, column: int, series: GriddedSeries, steps: np.ndarray) -> np.ndarray:
    known = series.covariates.get(name)
    return np.full(len(steps), np.nan) if known is None else known[steps, column]
