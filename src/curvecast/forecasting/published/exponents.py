"""Choose the λ of a power transform, by the squared error a cycle ahead from origins inside the data."""

from dataclasses import replace

import numpy as np

from curvecast.errors import CurvecastError

from ..data.series import GriddedSeries
from .curve_regression import CurveRegression

AUTOMATIC = np.linspace(-3, 3, 25)
_FIRST_TRIED = (0.0, 1.0, 2.0)
_CLEAR_GAIN = 0.05


def choose_exponent(
    method: CurveRegression, series: GriddedSeries, candidates: np.ndarray | None
) -> tuple[float, np.ndarray]:
    """The λ to use, and each candidate's mean squared error: infinite if not eligible, NaN if not tried.

    With no `candidates`, the automatic ones are searched from coarse to fine. λ stays 1, if that is a
    candidate, unless the best gains 5% and twice its standard error over the origins.
    """
    trials = _Trials(method, series)
    exponents = AUTOMATIC if candidates is None else candidates
    if not trials.origins or len(exponents) == 1:
        return trials.nearest_to_one(exponents), np.full(len(exponents), np.nan)
    if candidates is None:
        trials.search()
    else:
        trials.run(*candidates)
    best = trials.best()
    if np.isinf(trials.score(best)):
        best = trials.nearest_to_one(exponents)
    elif 1.0 in trials.losses and not trials.clearly_beats_one(best):
        best = 1.0
    return best, np.array([trials.score(one) if one in trials.losses else np.nan for one in exponents])


class _Trials:
    def __init__(self, method: CurveRegression, series: GriddedSeries):
        self.method, self.series = method, series
        origins = [origin for origin in method.origins(series) if origin >= method.fewest_values(series)]
        outcomes = series.ahead_of(np.array(origins, dtype=int), series.season.period)
        self.origins = [
            (series.until(origin), actual)
            for origin, actual in zip(origins, outcomes, strict=True)
            if np.isfinite(actual).any()
        ]
        self.losses: dict[float, np.ndarray] = {}  # at each origin, by λ

    def search(self) -> None:
        """Whole numbers outward for as long as they gain, then halves and quarters around the best."""
        self.run(*_FIRST_TRIED)
        while untried := self._untried_around_best(1.0):
            self.run(*untried)
        for step in (0.5, 0.25):
            self.run(*self._untried_around_best(step))

    def _untried_around_best(self, step: float) -> list[float]:
        neighbours = self.best() - step, self.best() + step
        return [one for one in neighbours if one in AUTOMATIC and one not in self.losses]

    def run(self, *exponents: float) -> None:
        for exponent in map(float, exponents):
            trial = self._with(exponent)
            is_eligible = trial.transform.is_reversible(self.series.filled)
            losses = [trial.loss(past, actual) if is_eligible else np.inf for past, actual in self.origins]
            self.losses[exponent] = np.array(losses)

    def score(self, exponent: float) -> float:
        return float(self.losses[exponent].mean())

    def best(self) -> float:
        return min(self.losses, key=lambda exponent: (self.score(exponent), abs(exponent - 1)))

    def clearly_beats_one(self, exponent: float) -> bool:
        if np.isinf(self.score(1.0)):
            return True
        rounding = (1e-9 * np.abs(self.series.filled).max()) ** 2 or 1.0
        gains = np.log((self.losses[1.0] + rounding) / (self.losses[exponent] + rounding))
        noise = gains.std(ddof=1) / np.sqrt(len(gains)) if len(gains) > 1 else 0.0
        is_lower = self.score(exponent) < (1 - _CLEAR_GAIN) * self.score(1.0)
        return bool(is_lower and gains.mean() > max(2 * noise, _CLEAR_GAIN))

    def nearest_to_one(self, exponents: np.ndarray) -> float:
        """Of those that are eligible."""
        for exponent in sorted(exponents.tolist(), key=lambda one: abs(one - 1)):
            if self._with(exponent).transform.is_reversible(self.series.filled):
                return exponent
        raise CurvecastError(
            f"with λ = {', '.join(f'{one:g}' for one in exponents)} its values overflow or round together. "
            "Use a λ nearer to 1, or rescale the series"
        )

    def _with(self, exponent: float) -> CurveRegression:
        return replace(self.method, transform=replace(self.method.transform, exponent=exponent))
