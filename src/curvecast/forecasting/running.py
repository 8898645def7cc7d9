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
    gaps = _gaps_to_cross(panel.series)
    reaches = {name: gap + wanted[name].reach for name, gap in gaps.items()}
    for group in _groups(panel.series, reaches):
        reach = max(reaches[one.name] for one in group)
        ready, ahead = [], {}
        for one in group:
            steps, gap = wanted[one.name], gaps[one.name]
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


def _groups(panel: Sequence[GriddedSeries], reaches: dict[Hashable, int]) -> list[list[GriddedSeries]]:
    """Series that need far more steps than most are run apart, so that they do not stretch the others' horizon."""
    usual = np.median(list(reaches.values()))
    near: list[GriddedSeries] = []
    far: list[GriddedSeries] = []
    for one in panel:
        is_far = reaches[one.name] > _FAR_BEHIND * max(usual, one.season.period)
        (far if is_far else near).append(one)
    return [group for group in (near, far) if group]


def _gaps_to_cross(panel: Sequence[GriddedSeries]) -> dict[Hashable, int]:
    """How long a gap at each series' end is forecast across: filling it would feign knowledge.

    A brief gap that most of its peers lack is filled after all, so that the series ends with them.
    """
    lengths = {one.name: int(np.isnan(one.values[::-1]).argmin()) for one in panel}
    longest_filled = 0 if np.median(list(lengths.values())) > 0 else _LONGEST_FILLED_END
    return {name: length if length > longest_filled else 0 for name, length in lengths.items()}


def _without_end(series: GriddedSeries, gap: int, reach: int) -> GriddedSeries:
    if not gap:
        return series
    shorter = series.until(len(series) - gap)
    covariates = {name: rows[: len(shorter) + reach] for name, rows in series.covariates.items()}
    return replace(shorter, covariates=covariates)
