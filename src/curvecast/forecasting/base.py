"""What all forecasters share: they take frames, and give frames."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from copy import deepcopy
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from curvecast._checks import check_count
from curvecast.errors import CurvecastError, listing, warn

from .data.calendar import NO_STAMP
from .data.future import with_future
from .data.gridding import read_panel
from .data.holidays import read_region
from .data.horizons import check_limit, steps_wanted
from .data.series import GivenPanel, GriddedSeries, Panel
from .fitted import ForecasterFit
from .results import (
    Forecast,
    Levels,
    explanation_frame,
    long_frame,
    messages,
    probabilities_of,
    quantile_columns,
    shares_frame,
)
from .running import Outcome, run_method

LONGEST_PERIOD = 100_000
_MESSAGES_IN_A_WARNING = 5


class Forecaster(BaseEstimator):
    """Subclasses forecast gridded series; this class turns frames into those, and their results into frames."""

    kind = "forecaster"
    # A file from someone else must not decide where `predict` connects.
    unsaved_parameters = ("scheduler",)

    fit_: ForecasterFit
    period: int | None
    timezone: str | None
    n_jobs: int | None
    scheduler: str | None
    clean: bool

    def fit(self, data: Any) -> Self:
        """Take a 1-D array, a Series, or a long frame with columns y, ds and (for a panel) unique_id."""
        self._fit_panel(self._read(data))
        warn_of(messages(self.notes_, self.skipped_), "notes_ and skipped_")
        return self

    def predict(
        self,
        horizon: int | None = None,
        level: Levels = (80, 95),
        future: Any = None,
        quantiles: Levels = None,
        *,
        until: Any = None,
    ) -> pd.DataFrame:
        """The next `horizon` steps of each series, or all steps `until` a date.

        The columns are unique_id (for a panel), ds, forecast (the median), lo- and hi- for each level in per
        cent, q- for each of the `quantiles` (0.9 gives q-90), and mean. `future` is a frame with ds,
        unique_id for a panel, and the covariates' values at those steps.
        """
        return self._warned(self.forecast(horizon, level, future, 0, quantiles=quantiles, until=until)).frame

    def totals(
        self,
        horizon: int | None = None,
        level: Levels = (80, 95),
        future: Any = None,
        quantiles: Levels = None,
        *,
        until: Any = None,
    ) -> pd.DataFrame:
        """Each series' sum over the horizon: the columns of `predict`, with start and end in place of ds."""
        return self._warned(self.forecast(horizon, level, future, 0, quantiles=quantiles, until=until)).totals

    def explain(
        self, horizon: int | None = None, top: int = 5, future: Any = None, *, until: Any = None
    ) -> pd.DataFrame:
        """The past dates that the analogues lean on most: ds (where what followed a match began) and weight.

        The columns analogues, classical and learned are the shares of the forecast from each kind of member.
        A panel also has unique_id, the series forecast, and source, the series that the match is from.
        """
        check_count("top", top)
        return self.forecast(horizon, None, future, top, until=until).explanation

    def forecast(
        self,
        horizon: int | None = None,
        level: Levels = (80, 95),
        future: Any = None,
        top: int = 5,
        *,
        quantiles: Levels = None,
        until: Any = None,
    ) -> Forecast:
        """The forecast, its totals, its explanation and all notes from one run, without warnings."""
        check_is_fitted(self)
        check_count("top", top, least=0)
        panel, columns = self.panel_, quantile_columns(level, quantiles)
        wanted = steps_wanted(panel, horizon, until)
        ignored: dict[str, str] = {}
        remarks: list[str] = []
        if future is not None:
            panel, ignored, remarks = with_future(panel, future, self.fit_.settings.get("timezone"), wanted)
        remarks += [f"The column {name!r} is not used: {reason}." for name, reason in ignored.items()]
        run = run_method(self._forecast_series, self.fit_, panel, wanted, probabilities_of(columns), top)
        used = run.covariates
        if used and not self.fit_.has_named_covariates:
            remarks.append(
                f"Used as covariates, since their future is given: {listing(map(repr, used), 20)}."
            )
        ignored = panel.unusable_columns | ignored | run.ignored
        steps = [(one.series.name, {"ds": one.stamps, **one.by_step(columns)}) for one in run.found]
        totals = [(one.series.name, one.in_total(columns)) for one in run.found]
        return Forecast(
            frame=long_frame(panel, steps),
            explanation=explanation_frame(panel, run.found),
            notes=run.notes,
            skipped=run.skipped,
            totals=long_frame(panel, totals, stamps=("start", "end")),
            shares=shares_frame(panel, run.found),
            covariates=used,
            ignored={name: reason for name, reason in ignored.items() if name not in used},
            remarks=remarks,
        )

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
    def panel_(self) -> Panel:
        return self.fit_.panel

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

    def _read(self, data: Any) -> GivenPanel:
        if self.period is not None:
            check_limit("period", self.period, LONGEST_PERIOD)
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise CurvecastError(
                f"n_jobs must be a number of processes, or -1 for all cores, not {self.n_jobs!r}."
            )
        if not isinstance(self.clean, bool | np.bool_):
            raise CurvecastError(f"clean must be True or False, not {self.clean!r}.")
        settings = self._settings()
        if (region := settings.get("holidays")) is not None:
            read_region(region)
        given = read_panel(data, self.timezone, _column_names(settings.get("covariates", [])))
        if region is not None and given.stamp_format.resolution is None:
            raise CurvecastError(f"holidays={region!r} needs dates, but the steps are numbered. Drop it.")
        return given

    def _settings(self) -> dict[str, Any]:
        parameters = self.get_params(deep=False)
        del parameters["n_jobs"], parameters["scheduler"]
        if "covariates" in parameters:
            parameters["covariates"] = _column_names(parameters["covariates"])
        return deepcopy(parameters)

    def _fit_panel(self, given: GivenPanel) -> None:
        self.fit_ = ForecasterFit.of(self._settings(), given)

    def _forecast_series(
        self, series: list[GriddedSeries], horizon: int, probabilities: np.ndarray, top: int
    ) -> list[Outcome]:
        raise NotImplementedError

    def _warned(self, result: Forecast) -> Forecast:
        known = set(messages(self.notes_, self.skipped_))
        warn_of([line for line in result.messages() if line not in known], "the result of forecast()")
        return result


def _column_names(covariates: Any) -> list[str] | None:
    if covariates is None:
        return None
    if not isinstance(covariates, Iterable):
        raise CurvecastError(f"covariates must be a list of column names, not {covariates!r}.")
    return [covariates] if isinstance(covariates, str) else list(dict.fromkeys(map(str, covariates)))


def warn_of(lines: Sequence[str], where: str) -> None:
    if lines:
        more = len(lines) - _MESSAGES_IN_A_WARNING
        warn(
            " ".join(lines[:_MESSAGES_IN_A_WARNING]) + (f" See {where} for {more} more." if more > 0 else "")
        )
