"""Results as tables of text, for the terminal and the page alike."""

from typing import Any, NamedTuple

import pandas as pd

from .wording import percent, rounded, stamp_texts


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    is_numeric: list[bool]


def text_table(labels: list[str], figures: list[str], rows: list[list[str]]) -> TextTable:
    return TextTable(labels + figures, rows, [False] * len(labels) + [True] * len(figures))


def error_table(summary: pd.DataFrame) -> TextTable:
    """From a model's `summary()`, with PLS below each response if it was compared."""
    if "accuracy" in summary:
        return _class_error_table(summary)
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
    return text_table(["target", "model"], ["n", "RMSE", "R²", "bias", "RPD"], rows)


def _class_error_table(summary: pd.DataFrame) -> TextTable:
    name, row = str(summary.index[0]), summary.iloc[0]
    shares = [percent(100 * row[score]) for score in ("accuracy", "balanced_accuracy")]
    rows = [[name, "curvecast", f"{row['n']:,}", *shares, rounded(row["log_loss"], 1, digits=4)]]
    if "pls_accuracy" in row:
        rows.append([name, "PLS-DA", f"{row['n']:,}", percent(100 * row["pls_accuracy"]), "-", "-"])
    return text_table(["target", "model"], ["n", "right", "right, by class", "log loss"], rows)


def confusion_table(counts: pd.DataFrame) -> TextTable:
    rows = [[str(label), *(f"{count:,}" for count in row)] for label, row in counts.iterrows()]
    return text_table(["measured"], list(map(str, counts.columns)), rows)


def validation_scheme(model: Any) -> str:
    """What a model's stated error is the error of."""
    training = model.fit_.fullest_part.training
    if model.fit_.samples.has_batches and model.fit_.fullest_part.training.has_batches:
        return f"on a new batch, by holding out whole batches (there are {training.holdout.n_groups})"
    if model.fit_.samples.originals is not None:
        return "on new samples, by cross-validation on simulated scans of the new instrument"
    return "on new samples, by cross-validation"


def choices(model: Any, response: str) -> list[str]:
    """What was chosen for a response, and how many rows it could not use."""
    row, samples = model.summary().loc[response], model.fit_.samples
    part = model.fit_.parts[model.response_names_.index(response) if len(model.fit_.parts) > 1 else 0]
    lines = [f"Model for {response}: {row['model']}."]
    if "pls_model" in row:
        lines.append(f"Baseline for {response}: {row['pls_model']}.")
    n_samples, n_rows = part.training.samples.n_groups, samples.is_real.sum()
    if n_samples < row["n"]:
        lines.append(f"For {response}, the {row['n']:,} rows count as {n_samples:,} samples.")
    if n_samples < 20:
        lines.append(f"With only {n_samples} samples, these figures are rough.")
    if unused := n_rows - row["n"] - samples.is_real[part.set_aside].sum():
        lines.append(f"For {response}, {unused:,} of {n_rows:,} rows have no value, are censored or weigh 0.")
    return lines


def worst_first(suspects: pd.DataFrame) -> pd.DataFrame:
    """Rows that were set aside lead. The responses take turns, each with its largest errors first."""
    if "probability" in suspects:
        return suspects.sort_values(["odd_response", "probability"], ascending=False)
    errors = (suspects["predicted"] - suspects["measured"]).abs()
    turns = errors.groupby(suspects["response"]).rank(method="first", ascending=False)
    return suspects.assign(turn=turns).sort_values(["set_aside", "turn"], ascending=[False, True])


def suspects_in_words(suspects: pd.DataFrame) -> str:
    n_aside = suspects["set_aside"].sum() if "set_aside" in suspects else 0
    if not n_aside:
        return f"Suspect rows, all kept in the model ({len(suspects):,})"
    return f"Suspect rows: {n_aside:,} set aside, {len(suspects) - n_aside:,} kept in the model"


def suspect_table(suspects: pd.DataFrame, most: int) -> TextTable:
    """From a model's `suspects()`."""
    shown = worst_first(suspects).head(most)
    is_classes = "probability" in shown
    odd_value = "odd label" if is_classes else "odd reference value"
    reasons = {(True, False): "odd curve", (False, True): odd_value, (True, True): "both odd"}
    labels = [
        [
            str(row.id),
            row.response,
            "set aside" if getattr(row, "set_aside", False) else reasons[row.odd_curve, row.odd_response],
        ]
        for row in shown.itertuples()
    ]
    if is_classes:
        rows = [
            [*cells, str(row.measured), str(row.predicted)]
            for cells, row in zip(labels, shown.itertuples(), strict=True)
        ]
        return text_table(["id", "target", "why", "measured", "predicted"], [], rows)
    # Enough decimals to show a response's smaller errors here, and the same in all its rows.
    errors = (shown["predicted"] - shown["measured"]).abs().clip(lower=shown["measured"].abs() / 1e6)
    scales = errors.clip(upper=shown["predicted"].abs().max()).groupby(shown["response"]).transform("median")
    rows = [
        [*cells, rounded(row.measured, scale), rounded(row.predicted, scale)]
        for cells, row, scale in zip(labels, shown.itertuples(), scales, strict=True)
    ]
    return text_table(["id", "target", "why"], ["measured", "predicted"], rows)


def backtest_table(summary: pd.DataFrame) -> TextTable:
    """From a backtest's `summary`, with a method a column, which fits a phone."""
    rows = [
        [str(name), *(rounded(value, 10 if "coverage" in str(name) else values.min()) for value in values)]
        for name, values in summary.items()
    ]
    return text_table(["score"], list(summary.index), rows)


def forecast_table(frame: pd.DataFrame, most: int) -> TextTable:
    """The first rows of one series' forecast."""
    figures = frame.drop(columns=["unique_id", "ds"], errors="ignore")
    spread = figures.max(axis=None) - figures.min(axis=None) or figures.abs().max(axis=None)
    rows = [
        [stamp, *(rounded(value, spread, digits=3 if spread < 10 else 4) for value in values)]
        for stamp, values in zip(stamp_texts(frame["ds"])[:most], figures.to_numpy()[:most], strict=True)
    ]
    return text_table(["time"], list(figures.columns), rows)
