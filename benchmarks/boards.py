"""Tasks of the GIFT-Eval and fev-bench boards, scored as those boards score them, for forecasting.py."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast import AutoForecaster

DECILES = ["lo-80", "lo-60", "lo-40", "lo-20", "forecast", "hi-20", "hi-40", "hi-60", "hi-80"]
KEYS = ["unique_id", "ds"]


class Scores(NamedTuple):
    mase: float
    loss: float
    below: float  # the share of values under the 10% quantile
    above: float  # and over the 90% one


def read_series(path: Path) -> pd.DataFrame:
    frame = pd.read_csv(path)
    return frame if frame["ds"].dtype.kind == "i" else frame.assign(ds=pd.to_datetime(frame["ds"]))


def forecast(past: pd.DataFrame, ahead: pd.DataFrame, horizon: int, period: int | None) -> pd.DataFrame:
    """`ahead` with its deciles. Series that end in equally long gaps are forecast together, across the gap."""
    covariates = [name for name in past if name not in (*KEYS, "y")]
    known = past
    if covariates:
        known = pd.concat([past, ahead.assign(y=np.nan)]).sort_values(KEYS, ignore_index=True)
        known[covariates] = known.groupby("unique_id")[covariates].transform(
            lambda column: column.ffill().bfill()
        )
    gaps = past.groupby("unique_id")["y"].agg(lambda y: int(y.isna()[::-1].cumprod().sum()))
    gaps = gaps.where(ahead.groupby("unique_id")["y"].count() > 0, 0)
    parts = []
    for gap, ids in gaps.groupby(gaps).groups.items():
        model = AutoForecaster(period, covariates=covariates).fit(known[known["unique_id"].isin(ids)])
        parts.append(model.predict(horizon + gap, level=[20, 40, 60, 80]))
    return ahead[[*KEYS, "y"]].merge(pd.concat(parts), how="left")


def score(frame: pd.DataFrame, task: dict[str, Any]) -> Scores:
    """Over `windows` horizons that lie back to back at the end of each series."""
    frame, horizon, parts = frame.sort_values(KEYS, ignore_index=True), task["horizon"], []
    left = frame.groupby("unique_id").cumcount(ascending=False) // horizon
    for origin in range(task["windows"]):
        past = frame[left > origin]
        scales = past.groupby("unique_id")["y"].diff(task["season"]).abs().groupby(past["unique_id"]).mean()
        rows = forecast(past, frame[left == origin], horizon, task["period"] or None).dropna(subset="y")
        parts.append(rows.assign(origin=origin, scale=rows["unique_id"].map(scales)))
    rows = pd.concat(parts, ignore_index=True)
    if rows[DECILES].isna().any(axis=None):
        raise ValueError(f"{task['file']}: a value has no forecast")
    errors, probabilities = rows[["y"]].to_numpy() - rows[DECILES].to_numpy(), np.arange(1, 10) / 10
    rows["error"] = np.abs(errors[:, 4])
    rows["loss"] = 2 * np.maximum(probabilities * errors, (probabilities - 1) * errors).mean(axis=1)
    moving = rows[rows["scale"] > 0]
    scaled = moving[["error", "loss"]].div(moving["scale"], axis=0)
    if task["board"] == "gift":
        mase, loss = scaled["error"].mean(), rows["loss"].sum() / rows["y"].abs().sum()
    else:
        groups = ["origin", "unique_id"] if task["board"] == "fev-columns" else ["origin"]
        mase, loss = scaled.groupby([moving[name] for name in groups]).mean().mean()
    return Scores(mase, loss, (errors[:, 0] < 0).mean(), (errors[:, -1] > 0).mean())
