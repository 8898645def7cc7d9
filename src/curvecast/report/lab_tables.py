"""A validation and an inspection as tables of text, for the terminal and the page alike."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from .tables import TextTable, text_table
from .wording import percent, rounded

_BATCH_SCORES = ("samples", "RMSEP", "bias", "SEP", "right", "flagged")


def _scores(result: Any) -> dict[str, Callable[[pd.Series], str]]:
    """How to spell each score, from a row of `summary` or `by_batch`."""

    def in_units(name: str) -> Callable[[pd.Series], str]:
        return lambda row: rounded(row[name], row["stated_rmse"] or None)

    samples = {"samples": lambda row: f"{row['n']:,}"}
    coverage, flagged = (
        (lambda row: percent(row["coverage"])),
        {"flagged": lambda row: percent(row["flagged"])},
    )
    if result.model.kind == "classifier":
        scores = samples | {
            "right": lambda row: percent(100 * row["accuracy"]),
            "right, as stated": lambda row: percent(100 * row["stated_accuracy"]),
            f"in their {result.level:g}% set": coverage,
        }
        foreign = {
            "samples of other classes": lambda row: f"{row['n_foreign']:,}",
            "of those, flagged": lambda row: percent(row["foreign_flagged"]),
        }
        return scores | flagged | (foreign if result.summary["n_foreign"].any() else {})
    return (
        samples
        | {
            "RMSEP": in_units("rmsep"),
            "RMSE, as stated": in_units("stated_rmse"),
            "bias": in_units("bias"),
            "bias significant": lambda row: (
                f"{'yes' if row['bias_is_significant'] else 'no'}, {_p_value(row['bias_p'])}"
            ),
            "SEP": in_units("sep"),
            "slope": lambda row: rounded(row["slope"], 1, digits=4),
            "R²": lambda row: rounded(row["r2"], 1, digits=4),
            "RPD": lambda row: rounded(row["rpd"], 1, digits=2),
            f"in their {result.level:g}% interval": coverage,
        }
        | flagged
    )


def _p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def validation_table(result: Any) -> TextTable:
    """With a response a column, which fits a phone."""
    rows = [
        [name, *(spell(row) for _, row in result.summary.iterrows())]
        for name, spell in _scores(result).items()
    ]
    return text_table(["score"], list(result.summary.index), rows)


def batch_table(result: Any) -> TextTable:
    scores = {
        name: spell for name, spell in _scores(result).items() if name in _BATCH_SCORES or "their" in name
    }
    rows = [
        [
            row["response"],
            str(row["batch"]),
            "too few samples" if pd.isna(row["verdict"]) else row["verdict"],
            *(spell(row) for spell in scores.values()),
        ]
        for _, row in result.by_batch.iterrows()
    ]
    return text_table(
        ["target", "batch", "verdict"], ["covered" if "their" in name else name for name in scores], rows
    )


def worst_table(result: Any, count: int) -> TextTable:
    return prediction_table(result, result.worst(count))


def prediction_table(result: Any, predictions: pd.DataFrame) -> TextTable:
    """From rows of a validation's `predictions`. The flag's reason is last, since it is long."""
    is_classes, rows = result.model.kind == "classifier", []
    for row in predictions.itertuples():
        if is_classes:
            cells = [str(row.measured), str(row.predicted), f"{row.probability:.2f}"]
        else:
            scale = result.summary.loc[row.response, "stated_rmse"] or None
            cells = [rounded(value, scale) for value in (row.measured, row.predicted, row.error)]
        rows.append([str(row.id), row.response, *cells, row.reason])
    header = ["id", "target", "measured", "predicted", "probability" if is_classes else "error", "flag"]
    return TextTable(header, rows, [False, False, not is_classes, not is_classes, True, False])


def odd_curve_table(samples: pd.DataFrame, most: int) -> TextTable:
    """From an inspection's `samples`, the oddest first."""
    odd = samples[samples["odd"]].sort_values("novelty", ascending=False, na_position="first").head(most)
    # In a cluster, curves vouch for each other, so their novelty says nothing.
    odd = odd.assign(novelty=odd["novelty"].where(odd["novelty"] > 1))
    rows = [[str(row.Index), row.reason, rounded(row.novelty, 1, digits=2)] for row in odd.itertuples()]
    return text_table(["id", "why"], ["novelty"], rows)
