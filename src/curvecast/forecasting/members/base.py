"""What a member of the automatic forecaster is given, and what it gives back."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ..data.series import GriddedSeries
from .context import covariate_effect
from .cycles import Cycles
from .peers import cohorts_of

Kind = Literal["analogues", "classical", "learned"]


class Block:
    """Series that may learn from each other, and how many cycles back each origin lies."""

    def __init__(self, series: Sequence[GriddedSeries], origins: np.ndarray, horizon: int):
        self.series, self.origins, self.horizon = series, origins, horizon
        self.cohorts = cohorts_of(series)
        self._cycles: dict[tuple[int, bool, bool], Cycles] = {}

    def cycles(self, number: int, *, log: bool, adjusted: bool = False) -> Cycles:
        """Made when first needed, so that the members in one process share them."""
        key = number, log, adjusted
        if key not in self._cycles:
            effect = covariate_effect(self.cycles(number, log=log)) if adjusted else None
            self._cycles[key] = Cycles(self.series[number], log, effect)
        return self._cycles[key]


class Matches(NamedTuple):
    """The curves behind a forecast: the number of each one's series, the step after it, and its weight."""

    series: np.ndarray
    steps: np.ndarray
    weights: np.ndarray


class Forecasts(NamedTuple):
    """What one member makes of one series."""

    values: np.ndarray  # (variants, origins, steps); origin 0 is the present. NaN where there is none.
    matches: Matches | None = None

    @classmethod
    def absent(cls, count: int, origins: np.ndarray, horizon: int) -> "Forecasts":
        return cls(np.full((count, len(origins), horizon), np.nan))


class Member(Protocol):
    """One forecasting method. It may have variants, each of which earns its own weight."""

    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> Kind: ...

    @property
    def prior(self) -> float:
        """The weight of each variant before any rehearsal."""

    def serves(self, block: Block) -> bool: ...

    def forecast(self, block: Block) -> list[Forecasts]:
        """For each series, from each origin, using nothing that came after that origin."""
