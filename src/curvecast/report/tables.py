"""Results as tables of text, for the terminal and the page alike."""

from typing import NamedTuple

import pandas as pd

from .wording import rounded, stamp_texts


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    is_numeric: list[bool]


def _table(labels: list[str], figures: list[str], rows: list[list[str]]) -> TextTable:
    return TextTable(labels + figures, rows, [False] * len(labels) + [True] * len(figures))


def error_table(summary: pd.DataFrame) -> TextTable:
    """From a regressor's `summary()`, with PLS below each response if it was compared."""
    methods = {"curvecast": "", "PLS": "pls_"} if "pls_rmse" in summary else {"curvecast": ""}
    rows = [
        [
            str(response),
            method,
            f"{row['n']:,}",
            rounded(row[f"{prefix}rmse"], row["rmse"]),
            rounded(row[f"{prefix}r2"], 1, digits=4),
            rounded(row[f"{prefix}bias"], row["rmse"]),
            rounded(row[f"{prefix}rpd"], 1, digits=2),
        ]
        for response, row in summary.iterrows()
        for method, prefix in methods.items()
    ]
    return _table(["target", "model"], ["n", "RMSE", "R²", "bias", "RPD"], rows)


def choices(summary: pd.DataFrame, response: str, n_rows: int) -> list[str]:
    """What was chosen for a response, and how many of the `n_rows` it could not use."""
    row = summary.loc[response]
    lines = [f"Model for {response}: {row['model']}."]
    if "pls_model" in row:
        lines.append(f"Baseline for {response}: {row['pls_model']}.")
    if row["n"] < 20:
        lines.append(f"With only {row['n']} rows, these figures are rough.")
    if unused := n_rows - row["n"]:
        lines.append(f"For {response}, {unused:,} of {n_rows:,} rows have no value, are censored or weigh 0.")
    return lines


def worst_first(suspects: pd.DataFrame) -> pd.DataFrame:
    """The responses take turns, each with its largest errors first."""
    errors = (suspects["predicted"] - suspects["measured"]).abs()
    turns = errors.groupby(suspects["response"]).rank(method="first", ascending=False)
    return suspects.loc[turns.sort_values(kind="stable").index]


def suspect_table(suspects: pd.DataFrame, most: int) -> TextTable:
    """From a regressor's `suspects()`."""
    reasons = {(True, False): "odd curve", (False, True): "odd reference value", (True, True): "both odd"}
    shown = worst_first(suspects).head(most)
    # Enough decimals to show a response's usual error here, and the same in all its rows.
    scales = (shown["predicted"] - shown["measured"]).abs().clip(lower=shown["measured"].abs() / 1e6)
    rows = [
        [
            str(row.id),
            row.response,
            reasons[row.odd_curve, row.odd_response],
            *(rounded(value, scale) for value in (row.measured, row.predicted)),
        ]
        for row, scale in zip(
            shown.itertuples(), scales.groupby(shown["response"]).transform("median"), strict=True
        )
    ]
    return _table(["id", "target", "why"], ["measured", "predicted"], rows)


def backtest_table(summary: pd.DataFrame) -> TextTable:
    """From a backtest's `summary`, with a method a column, which fits a phone."""
    rows = [
        [str(name), *(rounded(value, 10 if "coverage" in str(name) else values.min()) for value in values)]
        for name, values in summary.items()
    ]
    return _table(["score"], list(summary.index), rows)


def forecast_table(frame: pd.DataFrame, most: int) -> TextTable:
    """The first rows of one series' forecast."""
    figures = frame.drop(columns=["unique_id", "ds"], errors="ignore")
    spread = figures.max(axis=None) - figures.min(axis=None) or figures.abs().max(axis=None)
    rows = [
        [stamp, *(rounded(value, spread, digits=3 if spread < 10 else 4) for value in values)]
        for stamp, values in zip(stamp_texts(frame["ds"])[:most], figures.to_numpy()[:most], strict=True)
    ]
    return _table(["time"], list(figures.columns), rows)
