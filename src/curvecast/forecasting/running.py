"""One run over a panel: screen the covariates, call the forecaster's method, and gather what it says."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from curvecast.errors import CurvecastError

from .data.gridding import NothingUsable
from .data.horizons import StepsAhead
from .data.screening import screen_covariates
from .data.series import GriddedSeries, Panel, with_holidays
from .fitted import ForecasterFit
from .results import Prediction, SeriesForecast

_LONGEST_FILLED_END = 2  # steps
_FAR_BEHIND = 3  # times the steps that most series need

Outcome = SeriesForecast | str  # or the reason why there is none
Method = Callable[[list[GriddedSeries], int, np.ndarray, int], list[Outcome]]


@dataclass
class Run:
    notes: dict[Hashable, list[str]]
    skipped: dict[Hashable, str]
    found: list[Prediction] = field(default_factory=list)
    ignored: dict[str, str] = field(
        default_factory=dict
    )  # a reason for each covariate that some series left out

    @property
    def covariates(self) -> list[str]:
        return list(dict.fromkeys(name for one in self.found for name in one.series.covariates))


def run_method(
    method: Method,
    fit: ForecasterFit,
    panel: Panel,
    wanted: dict[Hashable, StepsAhead],
    probabilities: np.ndarray,
    top: int,
) -> Run:
    run = Run(
        defaultdict(list, {name: list(lines) for name, lines in panel.notes.items()}), dict(panel.skipped)
    )
    found = {}
    for group in _groups(panel.series, wanted):
        reach = max(_empty_end(one) + wanted[one.name].reach for one in group)
        ready, ahead = [], {}
        for one in group:
            steps, gap = wanted[one.name], _empty_end(one)
            try:
                screened = screen_covariates(one, panel, steps, reach, fit.has_named_covariates)
            except CurvecastError as error:
                run.skipped[one.name] = str(error)
                continue
            run.notes[one.name] += screened.notes
            run.ignored |= screened.ignored
            ready.append(_without_end(screened.series, gap, reach))
            ahead[one.name] = steps.ahead + gap
        if not ready:
            continue
        ready = with_holidays(ready, fit.settings.get("holidays"), reach)
        for one, outcome in zip(ready, method(ready, reach, probabilities, top), strict=True):
            stamps = wanted[one.name].stamps
            if isinstance(outcome, str) or not len(stamps):
                run.skipped[one.name] = outcome if isinstance(outcome, str) else "it has no step to forecast"
            else:
                found[one.name] = Prediction(one, outcome, probabilities, stamps, ahead[one.name])
                run.notes[one.name] += outcome.notes
    if not found:
        raise NothingUsable(run.skipped)
    run.found = [found[one.name] for one in panel.series if one.name in found]
    run.notes = {name: lines for name, lines in run.notes.items() if lines}
    return run


def _groups(panel: Sequence[GriddedSeries], wanted: dict[Hashable, StepsAhead]) -> list[list[GriddedSeries]]:
    """Series that need far more steps than most are run apart, so that they do not stretch the others' horizon."""
    reaches = np.array([_empty_end(one) + wanted[one.name].reach for one in panel])
    is_far = reaches > _FAR_BEHIND * max(np.median(reaches), panel[0].season.period)
    groups = [[one for one, far in zip(panel, is_far, strict=True) if far == kind] for kind in (False, True)]
    return [group for group in groups if group]


def _empty_end(series: GriddedSeries) -> int:
    """The length of a long gap at the end. It is forecast across, since filling it would feign knowledge."""
    if not np.isnan(series.values[-1]):
        return 0
    length = int(np.isnan(series.values[::-1]).argmin())
    return length if length > _LONGEST_FILLED_END else 0


def _without_end(series: GriddedSeries, gap: int, reach: int) -> GriddedSeries:
    if not gap:
        return series
    shorter = series.until(len(series) - gap)
    covariates = {name: rows[: len(shorter) + reach] for name, rows in series.covariates.items()}
    return replace(shorter, covariates=covariates)
