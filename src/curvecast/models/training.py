"""The rows that a fit learns from."""

from dataclasses import replace

import numpy as np

from .._state import record
from ..errors import CurvecastError
from ..selection import Holdout
from ..semimetrics.grids import Columns


@record
class Training:
    """The rows `positions` of `all_curves`, which all fits of a model share.

    `holdout` says which rows leave together in validation, and `samples` which are scans of one sample. They
    are one object, unless the groups are batches of many samples. A row's `kind` is "curve", "distances" to all
    rows, or "mixed" columns. Some format-1 files kept no curves.
    """

    all_curves: np.ndarray | None
    columns: Columns
    positions: np.ndarray
    responses: np.ndarray
    weights: np.ndarray
    holdout: Holdout
    samples: Holdout
    kind: str = "curve"

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> "Training":
        """All rows of plain arrays, with identical curves as the only groups."""
        responses = y.reshape(len(X), -1)
        holdout, columns = Holdout.of(X, responses), Columns.of(np.zeros(X.shape[1], bool))
        weights = np.ones(len(X)) if weights is None else weights
        return cls(X, columns, np.arange(len(X)), responses, weights, holdout, holdout)

    def __len__(self) -> int:
        return len(self.responses)

    @property
    def curves(self) -> np.ndarray:
        if self.all_curves is None:
            raise CurvecastError(
                "This model's file, from curvecast 0.1, does not hold its training curves: fit it again on its data."
            )
        if self._is_every_row:
            return self.all_curves
        return self.queries(self.all_curves[self.positions])

    @property
    def _is_every_row(self) -> bool:
        return self.all_curves is not None and np.array_equal(self.positions, np.arange(len(self.all_curves)))

    def queries(self, X: np.ndarray) -> np.ndarray:
        """New rows as the fit reads them: of distances, only those to its own rows."""
        return X.take(self.positions, axis=1) if self.kind == "distances" and not self._is_every_row else X

    @property
    def has_batches(self) -> bool:
        return self.samples is not self.holdout

    @property
    def shares(self) -> np.ndarray:
        """The weights as a column that sums to 1."""
        return self.weights[:, None] / self.weights.sum()

    @property
    def evidence(self) -> np.ndarray:
        """How much each row's error says about new samples.

        A sample counts once however often it was scanned, and a few huge weights cannot silence the rest.
        """
        samples = self.samples.groups
        capped = np.minimum(self.weights, np.quantile(self.weights, 0.9, method="lower"))
        return capped / np.bincount(samples)[samples]

    @property
    def n_independent(self) -> int:
        """The number of samples; fewer, if their weights are uneven."""
        masses = np.bincount(self.samples.groups, self.evidence / self.evidence.max())
        return round(masses.sum() ** 2 / (masses @ masses))

    def take(self, rows: np.ndarray) -> "Training":
        holdout = self.holdout.take(rows)
        return replace(
            self,
            positions=self.positions[rows],
            responses=self.responses[rows],
            weights=self.weights[rows],
            holdout=holdout,
            samples=self.samples.take(rows) if self.has_batches else holdout,
        )

    def without(self, is_unwanted: np.ndarray) -> "Training":
        """Without some rows, provided that the rest can still be validated."""
        if not is_unwanted.any():
            return self
        rest = self.take(np.flatnonzero(~is_unwanted))
        return rest if rest.holdout.is_possible else self

    def require_holdout(self) -> None:
        holdout = self.holdout
        if not holdout.is_possible:
            raise CurvecastError(
                f"Validation needs at least {3 + 2 * holdout.gap} rows that can be held out separately, but the "
                f"{len(self)} rows give {holdout.n_groups} (one group, or identical curves, count once): add "
                "samples, or fix every tuning parameter and ask for no intervals."
            )
