"""What a forecaster finds for one series, and the frames that users get."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .data.series import GriddedSeries, Panel


@dataclass
class SeriesForecast:
    """The last axis runs over the positions after the last value; the first, over the probabilities asked for."""

    point: np.ndarray  # the median
    offsets: np.ndarray  # each quantile less the point
    notes: list[str] = field(default_factory=list)
    analogues: list[tuple[Hashable, int, float]] = field(default_factory=list)  # series, step, weight
    mean: np.ndarray | None = None  # None if it is the point
    total_offsets: np.ndarray | None = None  # each quantile of the sum so far, less the sum of the means
    shares: dict[str, float] = field(default_factory=dict)  # of "analogues", "classical" and "learned"

    def columns(self, series: GriddedSeries, levels: np.ndarray, ahead: np.ndarray) -> dict[str, np.ndarray]:
        """At so many positions ahead. An hour that the clock repeats is expected to repeat its values."""
        path = np.concatenate([series.filled, np.maximum(self.point, series.lowest)])
        point = path[np.maximum(len(series) - 1 + ahead, 0)]
        columns = {"forecast": point}
        quantiles = np.maximum(point + self.offsets[:, np.maximum(ahead - 1, 0)], series.lowest)
        for place, level in enumerate(levels):
            columns[f"lo-{level_name(level)}"] = quantiles[len(levels) - 1 - place]
            columns[f"hi-{level_name(level)}"] = quantiles[len(levels) + place]
        return columns


@dataclass(frozen=True)
class Forecast:
    """Everything that one run finds. A lone series has the id None in `notes` and `skipped`."""

    frame: pd.DataFrame  # as `predict` returns it
    explanation: pd.DataFrame  # as `explain` returns it
    notes: dict[Hashable, list[str]]
    skipped: dict[Hashable, str]

    def messages(self) -> list[str]:
        return messages(self.notes, self.skipped)


def level_name(level: float) -> str:
    return f"{100 * level:.10g}"


def messages(notes: dict[Hashable, list[str]], skipped: dict[Hashable, str]) -> list[str]:
    """Sentences for a person, those about skipped series first."""
    lines = [f"Series {name} was skipped: {reason}." for name, reason in skipped.items()]
    for name, remarks in notes.items():
        lines += [
            f"{note[0].upper()}{note[1:]}." if name is None else f"Series {name}: {note}." for note in remarks
        ]
    return lines


def long_frame(
    panel: Panel, parts: Sequence[tuple[Hashable, dict[str, np.ndarray]]], stamps: Sequence[str] = ("ds",)
) -> pd.DataFrame:
    """Stack the columns of each series under its id, writing the columns of `stamps` as the user did."""
    columns = {name: np.concatenate([part[name] for _, part in parts]) for name in parts[0][1]}
    frame = pd.DataFrame(columns | {name: panel.stamp_format.write(columns[name]) for name in stamps})
    if panel.has_ids:
        ids = pd.Index([name for name, _ in parts])
        frame.insert(0, "unique_id", ids.repeat([len(part["ds"]) for _, part in parts]))
    return frame
