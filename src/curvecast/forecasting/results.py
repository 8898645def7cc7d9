"""What a forecaster finds for one series, and the frames that users get."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from curvecast._checks import levels_of
from curvecast.errors import CurvecastError

from .data.series import GriddedSeries, Panel

KINDS = ("analogues", "classical", "learned")
_CHANCE_OF_A_REAL_CHANGE = 0.2  # where the last value is in doubt
_NOISE_OF_ONE_VALUE = 0.1  # which tells a new level only roughly

Levels = float | Iterable[float] | None
Columns = dict[str, np.ndarray]


def quantile_columns(level: Levels, quantiles: Levels = None) -> dict[str, float]:
    """The probability of each column: lo- and hi- for each level in per cent, then q- for each quantile."""
    columns = {}
    levels, fractions = [] if level is None else levels_of(level), _as_list(quantiles)
    for one in sorted(levels):
        columns[f"lo-{one:.10g}"], columns[f"hi-{one:.10g}"] = (100 - one) / 200, (100 + one) / 200
    for one in fractions:
        if not isinstance(one, Real) or not 0 < float(one) < 1:
            raise CurvecastError(f"quantiles must lie between 0 and 1, such as [0.1, 0.9]; got {one!r}.")
    columns |= {f"q-{100 * one:.10g}": one for one in sorted(fractions)}
    return {name: round(float(probability), 12) for name, probability in columns.items()}


def probabilities_of(columns: dict[str, float]) -> np.ndarray:
    """Ascending, and with the median, which a total needs."""
    return np.unique([0.5, *columns.values()])


def _as_list(values: Levels) -> list[Any]:
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


@dataclass
class SeriesForecast:
    """The last axis runs over the positions after the last value; the first, over the probabilities asked for."""

    point: np.ndarray  # the median
    offsets: np.ndarray  # each quantile less the point
    notes: list[str] = field(default_factory=list)
    analogues: list[tuple[Hashable, int, float]] = field(default_factory=list)  # series, step, weight
    mean: np.ndarray | None = None  # None if it is the point
    total_offsets: np.ndarray | None = None  # each quantile of the sum so far, less the sum of the means
    shares: dict[str, float] = field(default_factory=dict)  # of each of the KINDS of member


@dataclass(frozen=True)
class Prediction:
    """One series' result, at the stamps that were asked for."""

    series: GriddedSeries
    result: SeriesForecast
    probabilities: np.ndarray
    stamps: np.ndarray
    ahead: np.ndarray  # how many positions after the last value each stamp lies

    def by_step(self, wanted: dict[str, float]) -> Columns:
        point = self._at_stamps(self.result.point)
        offsets = self.result.offsets[:, np.maximum(self.ahead - 1, 0)] * (self.probabilities != 0.5)[:, None]
        return {"forecast": point, **self._named(point, offsets, wanted, n_steps=1), "mean": self._means()}

    def in_total(self, wanted: dict[str, float]) -> Columns:
        mean = self._means().sum(keepdims=True)
        columns = self._named(
            mean, self._total_offsets()[:, None], {"forecast": 0.5} | wanted, len(self.ahead)
        )
        return {"start": self.stamps[:1], "end": self.stamps[-1:], **columns, "mean": mean}

    def _total_offsets(self) -> np.ndarray:
        so_far = self.result.total_offsets
        if so_far is None:  # only the median was asked for
            return np.zeros(len(self.probabilities))
        # The steps of a gap that was forecast across are no part of the total. Taking their share of the
        # variance out is exact for independent errors, and errs on the wide side for others.
        reach = max(self.ahead.max(), 1)
        return so_far[:, reach - 1] * np.sqrt(min(len(self.ahead) / reach, 1))

    def _means(self) -> np.ndarray:
        return self._at_stamps(self.result.point if self.result.mean is None else self.result.mean)

    def _at_stamps(self, path: np.ndarray) -> np.ndarray:
        """An hour that the clock repeats is expected to repeat its values."""
        values = np.maximum(path, self.series.lowest)[np.maximum(self.ahead - 1, 0)]
        if (again := self.ahead < 1).any():
            values[again] = self.series.filled[np.maximum(len(self.series) - 1 + self.ahead[again], 0)]
        return values

    def _named(
        self, centre: np.ndarray, offsets: np.ndarray, wanted: dict[str, float], n_steps: int
    ) -> Columns:
        quantiles = np.maximum(centre + offsets + self._shift_for_doubt(centre, n_steps), self.series.lowest)
        rows = np.searchsorted(self.probabilities, list(wanted.values()))
        return dict(zip(wanted, quantiles[rows], strict=True))

    def _shift_for_doubt(self, centre: np.ndarray, n_steps: int) -> np.ndarray | float:
        """The tail on the side of a doubtful last value is that of a series that really has changed so."""
        doubt = self.series.doubt
        if doubt is None:
            return 0.0
        is_fall = doubt.given < doubt.expected
        is_proportional = is_fall and doubt.given >= 0 and self.series.lowest == 0
        change = doubt.given - doubt.expected
        change += np.sign(change) * _NOISE_OF_ONE_VALUE * min(abs(doubt.given), abs(change))
        shift = change * (centre / doubt.expected if is_proportional else n_steps)
        tail = self.probabilities if is_fall else 1 - self.probabilities
        return shift * (tail[:, None] < _CHANCE_OF_A_REAL_CHANGE + 1e-9)


@dataclass(frozen=True)
class Forecast:
    """Everything that one run finds. A lone series has the id None in `notes` and `skipped`."""

    frame: pd.DataFrame  # as `predict` returns it
    explanation: pd.DataFrame  # as `explain` returns it
    notes: dict[Hashable, list[str]]
    skipped: dict[Hashable, str]
    totals: pd.DataFrame  # as `totals` returns it
    shares: pd.DataFrame  # a row a series: how much comes from analogues, classical and learned members
    covariates: list[str]  # those that some series used
    ignored: dict[str, str]  # why no series used each other column
    remarks: list[str]  # sentences about the run as a whole

    def messages(self) -> list[str]:
        return self.remarks + messages(self.notes, self.skipped)


def messages(notes: dict[Hashable, list[str]], skipped: dict[Hashable, str]) -> list[str]:
    """Sentences for a person, those about skipped series first."""
    lines = [f"Series {name} was skipped: {reason}." for name, reason in skipped.items()]
    for name, remarks in notes.items():
        lines += [
            f"{note[0].upper()}{note[1:]}." if name is None else f"Series {name}: {note}." for note in remarks
        ]
    return lines


def long_frame(
    panel: Panel, parts: Sequence[tuple[Hashable, Columns]], stamps: Sequence[str] = ("ds",)
) -> pd.DataFrame:
    """Stack the columns of each series under its id, writing the columns of `stamps` as the user did."""
    columns = {name: np.concatenate([part[name] for _, part in parts]) for name in parts[0][1]}
    frame = pd.DataFrame(columns | {name: panel.stamp_format.write(columns[name]) for name in stamps})
    if panel.has_ids:
        ids, first = pd.Index([name for name, _ in parts]), next(iter(columns))
        frame.insert(0, "unique_id", ids.repeat([len(part[first]) for _, part in parts]))
    return frame


def shares_frame(panel: Panel, found: Sequence[Prediction]) -> pd.DataFrame:
    parts = [
        (one.series.name, {kind: np.array([one.result.shares.get(kind, 0.0)]) for kind in KINDS})
        for one in found
    ]
    return long_frame(panel, parts, stamps=())


def explanation_frame(panel: Panel, found: Sequence[Prediction]) -> pd.DataFrame:
    by_name = {one.name: one for one in panel.series}
    rows: list[tuple] = []
    calendars = defaultdict(list)  # the rows whose source is on each
    for one in found:
        shares = [one.result.shares.get(kind, 0.0) for kind in KINDS]
        for source, step, weight in one.result.analogues:
            calendars[by_name[source].calendar].append(len(rows))
            rows.append((one.series.name, source, by_name[source].start + step, weight, *shares))
    figures = dict.fromkeys(["weight", *KINDS], float)
    frame = pd.DataFrame(rows, columns=["unique_id", "source", "ds", *figures]).astype(figures)
    stamps = np.empty(len(frame), dtype=np.int64)
    for calendar, own in calendars.items():
        stamps[own] = calendar.existing_stamps(frame["ds"].to_numpy()[own])
    frame["ds"] = panel.stamp_format.write(stamps)
    return frame if panel.has_ids else frame[["ds", *figures]]
