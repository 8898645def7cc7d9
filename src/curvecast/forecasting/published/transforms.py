"""Power transforms and differences, with exact inverses."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from curvecast.errors import CurvecastError

POWER_TRANSFORMS = ("box-cox", "yeo-johnson")
_LARGEST_TRANSFORMED = 1e100


def power(values: np.ndarray, kind: str | None, exponent: float) -> np.ndarray:
    if kind == "box-cox":
        return special.boxcox(values, exponent)
    if kind == "yeo-johnson":
        return _by_sign(special.boxcox1p, values, exponent)
    return values


def inverse_power(values: np.ndarray, kind: str | None, exponent: float) -> np.ndarray:
    """NaN or infinity outside the transform's range."""
    if kind == "box-cox":
        return special.inv_boxcox(values, exponent)
    if kind == "yeo-johnson":
        return _by_sign(special.inv_boxcox1p, values, exponent)
    return values


def _by_sign(function: np.ufunc, values: np.ndarray, exponent: float) -> np.ndarray:
    """Yeo-Johnson is Box-Cox of 1 + |y|, with exponent λ above zero and 2 - λ below."""
    return np.copysign(function(np.abs(values), np.where(values >= 0, exponent, 2 - exponent)), values)


def undo_difference(changes: np.ndarray, before: np.ndarray, lag: int) -> np.ndarray:
    """The values that follow `before`, given their differences at this lag."""
    if not lag:
        return changes
    cycles = np.concatenate([before[-lag:], changes, np.zeros(-len(changes) % lag)]).reshape(-1, lag)
    return cycles.cumsum(axis=0).ravel()[lag : lag + len(changes)]


@dataclass(frozen=True)
class Transform:
    """Box-Cox and then differences, or differences and then Yeo-Johnson. A lag of 0 takes no difference."""

    kind: str | None
    exponent: float
    lag: int

    def apply(self, values: np.ndarray) -> np.ndarray:
        if self.kind == "box-cox":
            return self._difference(self._box_cox(values))
        return power(self._difference(values), self.kind, self.exponent)

    def invert(self, forecast: np.ndarray, history: np.ndarray) -> np.ndarray:
        """A forecast of the transformed `history` on the original scale; not finite if it left the domain."""
        if self.kind == "box-cox":
            levels, unit = undo_difference(forecast, self._box_cox(history), self.lag), self._unit(history)
            return inverse_power(levels / unit**self.exponent, self.kind, self.exponent) * unit
        return undo_difference(inverse_power(forecast, self.kind, self.exponent), history, self.lag)

    def is_reversible(self, values: np.ndarray) -> bool:
        """Whether these values survive the round trip: an extreme λ overflows, or rounds them together."""
        with np.errstate(all="ignore"):
            if self.kind == "box-cox":
                start, forward = values, self._box_cox(values)
                back = Transform(self.kind, self.exponent, 0).invert(forward, values)
            else:
                start, forward = self._difference(values), self.apply(values)
                back = inverse_power(forward, self.kind, self.exponent)
            exact = np.abs(back - start) <= 1e-7 * np.abs(values).max()
            return bool((exact & (np.abs(forward) < _LARGEST_TRANSFORMED)).all())

    def _difference(self, values: np.ndarray) -> np.ndarray:
        return values[self.lag :] - values[: -self.lag] if self.lag else values

    def _box_cox(self, values: np.ndarray) -> np.ndarray:
        if values.min() <= 0:
            raise CurvecastError(
                f"Box-Cox needs positive values, but {np.count_nonzero(values <= 0)} are not (the lowest is "
                f"{values.min():g}). Use transform='yeo-johnson'"
            )
        unit = self._unit(values)
        return unit**self.exponent * power(values / unit, self.kind, self.exponent)

    def _unit(self, values: np.ndarray) -> np.float64:
        """Where y^λ is tiny, (y^λ - 1)/λ rounds to a constant. Another unit than 1 only shifts the result."""
        typical = np.log(values).mean()
        return np.exp(typical) if typical * self.exponent < np.log(1e-3) else np.float64(1)
