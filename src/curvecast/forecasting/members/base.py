"""What a member of the automatic forecaster is given, and what it gives back."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ..data.series import GriddedSeries
from .cycles import Cycles
from .peers import Cohort, cohorts_of

Kind = Literal["analogues", "classical", "learned"]


class Block:
    """Series that may learn from each other, and the origins to forecast them from.

    An origin is a count of values. Those of a series descend from its length, which is the present.
    """

    def __init__(
        self,
        series: Sequence[GriddedSeries],
        origins: Sequence[np.ndarray],
        horizon: int,
        given: Sequence[GriddedSeries] | None = None,
    ):
        self.given = given or series  # before the calendar's effects were taken out
        self.series, self.origins, self.horizon = series, origins, horizon
        self.season, self.cohorts = series[0].season, cohorts_of(series)

    @cached_property
    def cycles(self) -> dict[bool, list[Cycles]]:
        """The series cut into curves, by whether they are logged. The members in one process share them."""
        pairs = list(zip(self.series, self.origins, strict=True))
        return {log: [Cycles(series, origins, log) for series, origins in pairs] for log in (False, True)}

    def teachers(self, cohort: Cohort) -> list[GriddedSeries]:
        """The cohort's peers, then what had been seen by its end of the series that end later."""
        first = self.series[cohort.targets.start]
        end, teachers = first.moments(np.array([len(first) - 1]))[0], list(self.series[: cohort.n_peers])
        for series in self.given[cohort.n_peers :]:
            if length := int(np.searchsorted(series.moments(np.arange(len(series))), end, "right")):
                teachers.append(series.until(length))
        return teachers

    def by_series(self, values: np.ndarray, numbers: range | None = None) -> list[np.ndarray]:
        """Split (variants, the origins of these series in turn, steps) into an array for each series."""
        counts = [len(self.origins[number]) for number in numbers or range(len(self.series))]
        return np.split(values, np.cumsum(counts)[:-1], axis=1)


class Matches(NamedTuple):
    """The curves behind a forecast: the number of each one's series, the step after it, and its weight."""

    series: np.ndarray
    steps: np.ndarray
    weights: np.ndarray


class Forecasts(NamedTuple):
    """What one member makes of one series. NaN stands where it has nothing to say."""

    values: np.ndarray  # (variants, origins, steps)
    matches: Matches | None = None
    spreads: np.ndarray | None = None  # (2, origins, steps): the errors that it expects below and above
    emphasis: np.ndarray | None = None  # a factor on its prior weight at each step


class Member(Protocol):
    """One forecasting method. It may have variants, each of which earns its own weight."""

    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> Kind: ...

    @property
    def prior(self) -> float:
        """The weight of each variant before any rehearsal."""

    def forecast(self, block: Block) -> list[Forecasts]:
        """For each series, from each origin, using nothing after that origin. Empty if it does not apply."""
