"""How much each member counts, learned from what the members said of rows that they did not see."""

from dataclasses import replace

import numpy as np

from ..._state import record
from .members import Opinions

_MOST_MEMBERS = 20
_SMALLEST_SHARE, _SMALLEST_RESERVE = 0.02, 1e-3  # beside the largest share
_WILD_ERROR = 9.0  # times the squared error that nine rows in ten stay under
_STRAIGHTENING = 0.5  # in deviations of the response


@record
class Blend:
    """`trust` × an average of the members, for responses that are about 0 and of size 1.

    For each curve, a member's share falls as its doubt passes its `usual_doubts`: a disturbance that one view
    shows is often invisible in another. Past the `limits` of the known responses, bent members give way to
    their linear siblings, since a kernel falls back to what it has seen. Class scores have no limits.
    """

    shares: np.ndarray
    usual_doubts: np.ndarray
    limits: np.ndarray | None
    trust: float

    @classmethod
    def of(
        cls, said: Opinions, y: np.ndarray, weights: np.ndarray, samples: np.ndarray, views: np.ndarray
    ) -> "Blend":
        """`views` numbers each member's view."""
        weights = weights * _tameness(said, y)
        limits = np.array([y.min(), y.max()]) if y.shape[1] == 1 else None
        shares = _shares(squared_errors(said.values, y).T @ weights, np.bincount(samples, weights), views)
        blend = cls(shares, np.median(said.doubts, axis=0), limits, 1.0)
        return replace(blend, trust=_trust(blend(said), y, weights, samples))

    def __call__(self, said: Opinions) -> np.ndarray:
        # Relative to the calmest member that counts, so that a wild curve cannot take all shares to 0.
        surprises = np.where(self.shares > 0, said.doubts / self.usual_doubts, np.inf)
        shares = self.shares * (surprises.min(axis=1, keepdims=True) / surprises) ** 2
        shares = (shares / shares.sum(axis=1, keepdims=True))[:, None]
        average = (shares @ said.values)[:, 0]
        if self.limits is not None:
            beyond = np.maximum(self.limits[0] - average, average - self.limits[1])
            if beyond.max() > 0:
                average += np.clip(beyond / _STRAIGHTENING, 0, 1) * ((shares @ said.straight)[:, 0] - average)
        return self.trust * average

    def only(self, members: np.ndarray) -> "Blend":
        return replace(self, shares=self.shares[members], usual_doubts=self.usual_doubts[members])


def squared_errors(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """As (rows, members)."""
    return np.square(values - y[:, None]).sum(axis=2)


def _tameness(said: Opinions, y: np.ndarray) -> np.ndarray:
    """A factor for each row's weight, so that one row which every member misses by far does not decide."""
    if y.shape[1] > 1:  # a row of the wrong class is the very thing to learn from
        return np.ones(len(y))
    errors = np.quantile(squared_errors(said.values, y), 0.25, axis=1)
    cap = _WILD_ERROR * np.quantile(errors, 0.9, method="lower")
    return cap / np.maximum(errors, cap) if cap else np.ones(len(y))


def _shares(errors: np.ndarray, masses: np.ndarray, views: np.ndarray) -> np.ndarray:
    """Proportional to error^-√n: the likelihood of n samples, tempered because members are chosen by luck too.

    The best few are kept, and each view's best as a reserve for curves that surprise the others.
    """
    n_samples = masses.sum() ** 2 / (masses @ masses)
    errors = np.maximum(errors, 1e-100)
    shares = (errors.min() / errors) ** np.sqrt(n_samples)
    ranking = np.argsort(-shares, kind="stable")
    best, reserves = ranking[:_MOST_MEMBERS], ranking[np.unique(views[ranking], return_index=True)[1]]
    kept = np.union1d(best[shares[best] >= _SMALLEST_SHARE], reserves[shares[reserves] >= _SMALLEST_RESERVE])
    return np.isin(np.arange(len(shares)), kept) * shares / shares[kept].sum()


def _trust(predicted: np.ndarray, y: np.ndarray, weights: np.ndarray, samples: np.ndarray) -> float:
    """The slope of y on its held-out predictions, up to 1, less the part that luck explains (James-Stein)."""
    agreement, size = weights @ (predicted * y).sum(axis=1), weights @ np.square(predicted).sum(axis=1)
    if agreement <= 0:
        return 0.0
    slope = agreement / size
    luck = np.square(np.bincount(samples, weights * (predicted * (y - slope * predicted)).sum(axis=1))).sum()
    return float(np.clip(slope * (1 - luck / agreement**2), 0, 1))
