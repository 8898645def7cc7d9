"""The frame layer that all forecasters share: checks, calendars, covariates, notes and output."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from curvecast._checks import check_count
from curvecast.errors import CurvecastError, warn
from curvecast.regression.trust import check_level

from .data.calendar import NO_STAMP
from .data.covariates import settle_covariates, with_future
from .data.gridding import NothingUsable, read_panel, with_seasons
from .data.series import GriddedSeries, Panel, with_holidays
from .results import Forecast, SeriesForecast, long_frame, messages

LONGEST_HORIZON = 100_000
LONGEST_PERIOD = 100_000
MOST_FORECAST_ROWS = 20_000_000
_MESSAGES_IN_A_WARNING = 5

Levels = float | Iterable[float] | None
Outcome = SeriesForecast | str  # or the reason why there is none


class Forecaster(BaseEstimator):
    """Subclasses forecast gridded series; this class turns frames into those, and their results into frames."""

    period: int | None
    timezone: str | None
    n_jobs: int | None
    scheduler: str | None

    def fit(self, data: Any) -> Self:
        """Take a 1-D array, a Series, or a long frame with columns y, ds and (for a panel) unique_id."""
        self._fit_panel(self._read(data))
        warn_of(messages(self.notes_, self.skipped_), "notes_ and skipped_")
        return self

    def predict(self, horizon: int, level: Levels = (80, 95), future: Any = None) -> pd.DataFrame:
        """The next `horizon` steps: unique_id (for a panel), ds, forecast, then lo- and hi- for each level.

        `future` is a frame with ds, unique_id for a panel, and the covariates' values at those steps.
        """
        result = self.forecast(horizon, level, future, top=0)
        known = set(messages(self.notes_, self.skipped_))
        warn_of([line for line in result.messages() if line not in known], "the result of forecast()")
        return result.frame

    def explain(self, horizon: int, top: int = 5, future: Any = None) -> pd.DataFrame:
        """The past dates that the forecast leans on most: ds (where what followed a match began) and weight.

        A panel also has unique_id, the series forecast, and source, the series that the match is from.
        """
        check_count("top", top)
        return self.forecast(horizon, None, future, top).explanation

    def forecast(self, horizon: int, level: Levels = (80, 95), future: Any = None, top: int = 5) -> Forecast:
        """The forecast, its explanation and all notes from one run, without warnings."""
        check_is_fitted(self)
        check_count("top", top, least=0)
        panel, levels = self.panel_, read_levels(level)
        horizon = check_horizon(horizon, len(panel.series))
        series = panel.series if future is None else with_future(panel, future, self.timezone, horizon)
        following = {one.name: one.following(horizon) for one in series}
        reach = max(int(ahead.max(initial=1)) for _, ahead in following.values())
        found, notes, skipped = self._run(series, following, reach, levels, top)
        parts = []
        for one, result in found:
            stamps, ahead = following[one.name]
            parts.append((one.name, {"ds": stamps, **result.columns(one, levels, ahead)}))
        return Forecast(long_frame(panel, parts), self._explanation(found), notes, skipped)

    def history(self) -> pd.DataFrame:
        """The series on their regular grids: unique_id (for a panel), ds, y with gaps filled, and filled."""
        check_is_fitted(self)
        parts = []
        for one in self.panel_.series:
            stamps = one.stamps(np.arange(len(one)))
            columns = {"ds": stamps, "y": one.filled, "filled": np.isnan(one.values)}
            parts.append((one.name, {name: values[stamps != NO_STAMP] for name, values in columns.items()}))
        return long_frame(self.panel_, parts)

    def summary(self) -> str:
        """One line, such as ``414 series, hourly, period 24, 700 to 960 values``."""
        check_is_fitted(self)
        series = self.panel_.series
        kinds = dict.fromkeys(f"{one.calendar.frequency}, period {one.season.period}" for one in series)
        lengths = " to ".join(f"{n:,}" for n in sorted({min(map(len, series)), max(map(len, series))}))
        skipped = f", {len(self.skipped_)} skipped" if self.skipped_ else ""
        return f"{len(series):,} series, {' and '.join(kinds)}, {lengths} values{skipped}"

    @property
    def period_(self) -> int:
        """The period in use; in a panel of several frequencies, the commonest."""
        return Counter(one.season.period for one in self.panel_.series).most_common(1)[0][0]

    @property
    def notes_(self) -> dict[Hashable, list[str]]:
        """What was mended in each series, by id; a lone series has the id None."""
        return self.panel_.notes

    @property
    def skipped_(self) -> dict[Hashable, str]:
        """Why each unusable series was left out, by id."""
        return self.panel_.skipped

    def _read(self, data: Any) -> Panel:
        if self.period is not None:
            check_limit("period", self.period, LONGEST_PERIOD)
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise CurvecastError(
                f"n_jobs must be a number of processes, or -1 for all cores, not {self.n_jobs!r}."
            )
        return read_panel(data, self.timezone, self._named_covariates())

    def _named_covariates(self) -> list[str] | None:
        """None stands for every numeric column whose future is known."""
        return []

    def _region(self) -> str | None:
        return getattr(self, "holidays", None)

    def _fit_panel(self, panel: Panel) -> None:
        self.panel_ = with_seasons(panel, None if self.period is None else int(self.period))

    def _forecast_series(
        self, series: list[GriddedSeries], horizon: int, probabilities: np.ndarray, top: int
    ) -> list[Outcome]:
        raise NotImplementedError

    def _run(
        self,
        series: Sequence[GriddedSeries],
        following: dict[Hashable, tuple[np.ndarray, np.ndarray]],
        reach: int,
        levels: np.ndarray,
        top: int,
    ) -> tuple[list[tuple[GriddedSeries, SeriesForecast]], dict[Hashable, list[str]], dict[Hashable, str]]:
        notes = {name: list(remarks) for name, remarks in self.notes_.items()}
        skipped, ready = dict(self.skipped_), []
        required = self._named_covariates() is not None
        for one in series:
            try:
                settled, remarks = settle_covariates(
                    one, *following[one.name], reach, required, self.panel_.stamp_format
                )
            except CurvecastError as error:
                skipped[one.name] = str(error)
            else:
                ready.append(settled)
                notes.setdefault(one.name, []).extend(remarks)
        found = []
        probabilities = np.sort(np.concatenate([1 - levels, 1 + levels]) / 2)
        outcomes = self._forecast_series(
            with_holidays(ready, self._region(), reach), reach, probabilities, top
        )
        for one, outcome in zip(ready, outcomes, strict=True):
            if isinstance(outcome, str):
                skipped[one.name] = outcome
            else:
                found.append((one, outcome))
                notes[one.name] += outcome.notes
        if not found:
            raise NothingUsable(skipped)
        return found, {name: remarks for name, remarks in notes.items() if remarks}, skipped

    def _explanation(self, found: Sequence[tuple[GriddedSeries, SeriesForecast]]) -> pd.DataFrame:
        by_name = {one.name: one for one in self.panel_.series}
        rows = [
            (one.name, source, by_name[source].existing_stamps(np.array([step]))[0], weight)
            for one, result in found
            for source, step, weight in result.analogues
        ]
        frame = pd.DataFrame(rows, columns=["unique_id", "source", "ds", "weight"]).astype({"weight": float})
        frame["ds"] = self.panel_.stamp_format.write(frame["ds"].to_numpy(dtype=np.int64))
        return frame if self.panel_.has_ids else frame[["ds", "weight"]]


def check_limit(name: str, value: int, most: int) -> None:
    check_count(name, value)
    if value > most:
        raise CurvecastError(f"{name} is {value:,}, but the limit is {most:,}.")


def check_horizon(horizon: int, n_forecasts: int) -> int:
    check_limit("horizon", horizon, LONGEST_HORIZON)
    horizon = int(horizon)
    if horizon * n_forecasts > MOST_FORECAST_ROWS:
        raise CurvecastError(
            f"{n_forecasts:,} forecasts of {horizon:,} steps exceed the limit of {MOST_FORECAST_ROWS:,} rows. "
            "Shorten the horizon, or take the series in batches."
        )
    return horizon


def read_levels(level: Levels) -> np.ndarray:
    """Percentages as ascending fractions."""
    if level is None:
        return np.empty(0)
    levels: list[Any] = list(level) if isinstance(level, Iterable) and not isinstance(level, str) else [level]
    for one in levels:
        check_level(one)
    return np.unique(np.array(levels, dtype=float)) / 100


def warn_of(lines: Sequence[str], where: str) -> None:
    if lines:
        more = len(lines) - _MESSAGES_IN_A_WARNING
        warn(
            " ".join(lines[:_MESSAGES_IN_A_WARNING]) + (f" See {where} for {more} more." if more > 0 else "")
        )
