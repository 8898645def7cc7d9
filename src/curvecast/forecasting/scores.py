"""Accuracy and coverage of a table of forecasts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def score(
    forecasts: pd.DataFrame, methods: dict[str, str], levels: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores overall and by step ahead, for methods given as name and column. The first has the intervals.

    Overall, each series counts equally, and within it each origin.
    """
    y = forecasts["y"]
    series = forecasts.get("unique_id", pd.Series(0, forecasts.index))
    overall: dict[str, pd.Series] = {}
    by_step = {}
    for method, column in methods.items():
        error, size = (forecasts[column] - y).abs(), forecasts[column].abs() + y.abs()
        terms = {
            "MASE": error / forecasts["scale"],
            "sMAPE": 200 * error / size.where(size > 0, 1),
            "RMSE": error**2,
        }
        for level in () if overall else levels:
            terms[f"coverage-{level}"] = 100.0 * y.between(forecasts[f"lo-{level}"], forecasts[f"hi-{level}"])
        table = pd.DataFrame(terms)
        by_origin = table.groupby([series, forecasts["origin"]], sort=False).mean()
        overall[method] = by_origin.groupby(level=0, sort=False).mean().mean()
        by_step[method] = table.groupby(forecasts["step"]).mean()
    summary = pd.DataFrame(list(overall.values()), index=pd.Index(list(overall), name="method"))
    steps = pd.concat(by_step, names=["method"]).reset_index()
    return summary.assign(RMSE=np.sqrt(summary["RMSE"])), steps.assign(RMSE=np.sqrt(steps["RMSE"]))
