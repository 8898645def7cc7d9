"""Accuracy and coverage of tables of forecasts."""

import numpy as np
import pandas as pd

QUANTILE_LOSS = "quantile-loss"


def quantile_loss(actual: np.ndarray, quantiles: dict[float, np.ndarray]) -> np.ndarray:
    """Twice the pinball loss, averaged over the probabilities: for the median alone, the absolute error."""
    p, errors = np.array(list(quantiles))[:, None], actual - np.array(list(quantiles.values()))
    return 2 * np.maximum(p * errors, (p - 1) * errors).mean(axis=0)


def score(forecasts: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each method's scores, overall and by step ahead. Overall, each series counts equally, and each origin."""
    overall, by_step = {}, {}
    for method, rows in forecasts.items():
        terms = _terms(rows)
        series = rows.get("unique_id", pd.Series(0, rows.index))
        by_origin = terms.groupby([series, rows["origin"]], sort=False).mean()
        overall[method] = by_origin.groupby(level=0, sort=False).mean().mean()
        by_step[method] = terms.groupby(rows["step"]).mean()
    summary = pd.DataFrame(list(overall.values()), index=pd.Index(list(overall), name="method"))
    steps = pd.concat(by_step, names=["method"]).reset_index()
    return summary.assign(RMSE=np.sqrt(summary["RMSE"])), steps.assign(RMSE=np.sqrt(steps["RMSE"]))


def _terms(rows: pd.DataFrame) -> pd.DataFrame:
    """What each row adds to each score."""
    y = rows["y"]
    error, size = (rows["forecast"] - y).abs(), rows["forecast"].abs() + y.abs()
    terms = {"MASE": error / rows["scale"], "sMAPE": 200 * error / size.where(size > 0, 1), "RMSE": error**2}
    for level in (name.removeprefix("lo-") for name in rows if name.startswith("lo-")):
        terms[f"coverage-{level}"] = 100.0 * y.between(rows[f"lo-{level}"], rows[f"hi-{level}"])
    if QUANTILE_LOSS in rows:
        terms[QUANTILE_LOSS] = rows[QUANTILE_LOSS] / rows["scale"]
    return pd.DataFrame(terms)
