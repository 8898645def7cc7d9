"""The data that a model was fitted on, and the training rows that it gives each response."""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._state import derived, record
from ..errors import CurvecastError
from ..fits.censoring import censoring_weights
from ..models import Training
from ..selection import Holdout
from .arguments import as_flags, as_group_codes, as_weights
from .inputs import Rows, Schema
from .replicates import Replicates, are_classes, curves_agree, find_replicates

if TYPE_CHECKING:
    from .grouping import Grouping

_FEWEST_IN_A_BATCH = 5  # rows, on average
_MOST_LOTS, _AS_ALIKE_AS_SCANS = 20, 0.02
_VARIED = 0.1  # the variance within groups, as a share of that among all rows


@record
class Samples:
    """Every row that `fit` was given, checked. `responses` is (rows, responses), with NaN for a missing one.

    `gaps` counts each curve's interpolated points. Some format-1 files kept no `curves`. A transfer adds
    simulated scans: `originals` then has, for each row, the real row that it copies or is. Each of its
    `blocks` of rows was simulated from other standards, so validation holds out whole blocks.
    """

    curves: np.ndarray | None
    ids: np.ndarray | None
    gaps: np.ndarray
    responses: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None
    censored: np.ndarray | None
    originals: np.ndarray | None = None
    blocks: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        rows: Rows,
        responses: np.ndarray,
        sample_weight: Any = None,
        groups: Any = None,
        censored: Any = None,
    ) -> "Samples":
        if censored is not None and responses.shape[1] > 1:
            raise CurvecastError("censored describes one response: fit each censored response on its own.")
        flags = None if censored is None else as_flags(censored, rows)
        weights, codes = as_weights(sample_weight, rows), as_group_codes(groups, rows)
        # A copy, which a later change of the user's X cannot reach.
        return cls(rows.values.copy(), rows.ids, rows.gaps, responses, weights, codes, flags)

    def __len__(self) -> int:
        return len(self.responses)

    @property
    def index(self) -> np.ndarray:
        return np.arange(len(self)) if self.ids is None else self.ids

    @property
    def is_real(self) -> np.ndarray:
        return np.ones(len(self), bool) if self.originals is None else self.originals == np.arange(len(self))

    def take(self, rows: np.ndarray) -> "Samples":
        """Some rows, by position. All then count as real."""
        curves, groups, censored = (
            None if each is None else each[rows] for each in (self.curves, self.groups, self.censored)
        )
        ids = None if self.ids is None else self.ids[rows]
        return Samples(
            curves, ids, self.gaps[rows], self.responses[rows], self.weights[rows], groups, censored
        )

    def label(self, rows: np.ndarray) -> str:
        if self.originals is not None:
            rows = np.unique(self.originals[rows])
        return Rows(self.responses, self.ids, self.gaps, {}).label(rows)

    def sha256(self) -> str:
        """Of the numbers that a fit depends on, in the rows' order."""
        digest = hashlib.sha256()
        for values in (self.curves, self.responses, self.weights, self.groups, self.censored):
            digest.update(repr(None if values is None else values.shape).encode())
            if values is not None:
                digest.update(np.ascontiguousarray(values, "<f8").data)
        return digest.hexdigest()

    def replicates(self, schema: Schema) -> Replicates:
        """Scans of one sample, among the rows that have a response."""
        used = np.flatnonzero(~np.isnan(self.responses).all(axis=1) & (self.weights > 0) & self.is_real)
        labels = len(self) + np.arange(len(self))
        if len(used) < 3:
            return Replicates(labels, [])
        curves = self.curves
        if curves is not None and len(used) < len(self):
            curves = curves[used]
        if curves is not None and not schema.is_one_curve:
            curves = curves[:, schema.curves[0] if schema.curves else ~schema.columns.categorical]
            curves = curves[:, ~np.isnan(curves).any(axis=0)]
        found = find_replicates(curves, self.responses[used], None if self.ids is None else self.ids[used])
        labels[used] = found.labels
        return Replicates(labels, found.evidence)

    @property
    def has_classes(self) -> bool:
        return are_classes(self.responses)

    @derived
    def has_batches(self) -> bool:
        """Whether the groups hold many samples each, as seasons or sites do, and not scans of one."""
        if self.groups is None:
            return False
        responses, groups = pd.DataFrame(self.responses[self.is_real]), self.groups[self.is_real]
        n_groups, within = len(np.unique(groups)), responses.groupby(groups).var().mean()
        if n_groups == 1 or len(groups) < _FEWEST_IN_A_BATCH * n_groups:
            return False
        if (within > _VARIED * responses.var()).any():
            return True
        # Lots of one class, or batches sorted by the response: only their curves tell them from scans.
        may_be_lots = n_groups <= _MOST_LOTS and (self.has_classes or (within > 0).any())
        curves = None if self.curves is None else np.nan_to_num(self.curves[self.is_real])
        return bool(may_be_lots and not curves_agree(groups, curves, _AS_ALIKE_AS_SCANS))

    def trainings(
        self,
        schema: Schema,
        names: list[str],
        shares_fit: bool,
        grouping: "Grouping",
        joins_duplicates: bool,
        gap: int,
    ) -> Iterator[tuple[np.ndarray, Training]]:
        """The responses of each fit, by number, and its rows. One fit serves all only if the same rows have them."""
        assert self.curves is not None
        missing, every = np.isnan(self.responses), np.arange(len(names))
        is_shared = shares_fit and (missing == missing[:, :1]).all()
        for columns in [every] if is_shared else every[:, None]:
            weights = self._weights_for(columns[0])
            used = np.flatnonzero(weights)
            if len(used) < 2:
                raise CurvecastError(
                    f"{len(used)} sample of the {len(self)} has a known {names[columns[0]]!r} (not NaN, censored "
                    "or of weight 0), and a fit needs at least 2: add rows with reference values."
                )
            responses, X = self.responses[np.ix_(used, columns)], self.curves
            if len(used) < len(self):
                X = X[np.ix_(used, used)] if schema.is_precomputed else X[used]
            batches = None if gap and grouping.batches is self.blocks else grouping.batches
            scans = Holdout.of(
                X, responses, grouping.scans[used], joins_duplicates, gap if batches is None else 0
            )
            holdout = scans
            if batches is not None:
                holdout = Holdout.of(
                    X, responses, batches[used], joins_duplicates and batches is not self.blocks, gap
                )
            layout = schema.columns.take(used) if schema.is_precomputed else schema.columns
            training = Training(
                self.curves, layout, used, responses, weights[used], holdout, scans, schema.kind
            )
            yield columns, training

    def _weights_for(self, response: int) -> np.ndarray:
        y = self.responses[:, response]
        weights = np.where(np.isnan(y), 0.0, self.weights)
        used = weights > 0
        if self.censored is not None and used.any():
            weights[used] *= censoring_weights(y[used], self.censored[used], weights[used])
        return weights
