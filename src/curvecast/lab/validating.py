"""A model's errors on new samples with reference values, beside the error that it stated."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._checks import check_level
from ..errors import CurvecastError, warn
from ..estimators.arguments import as_cells
from ..estimators.fitted import FittedModel
from ..estimators.inputs import Rows
from ..trust import error_summary
from . import verdicts
from .arguments import fitted_state, measured_values, scans_of, seen_in_training, some_rows
from .model_facts import ModelFacts, stated_errors
from .verdicts import FEWEST_SAMPLES, Errors, Mistakes, Stated

NONE_OF_THESE = "none of these"
_BY_COINCIDENCE = 0.1  # of the rows, where ids are only row numbers
_NO_BATCH = "(none)"


@dataclass(frozen=True, repr=False)
class ValidationResult:
    """`summary` has a row a response, and `by_batch` one for each response and batch, if batches were named.

    `predictions` has a row for each scored scan and response. `verdict` is a plain sentence a response.
    """

    summary: pd.DataFrame
    by_batch: pd.DataFrame | None
    predictions: pd.DataFrame
    verdict: str
    level: float
    model: ModelFacts

    def worst(self, count: int = 5) -> pd.DataFrame:
        """For each response, the rows of `predictions` with the largest errors; of classes, the surest mistakes."""
        rows = self.predictions
        if self.model.kind == "classifier":
            return rows[rows["error"]].nlargest(count, "probability")
        largest_first = rows.sort_values("error", key=np.abs, ascending=False, kind="stable")
        return pd.concat(
            largest_first[largest_first["response"] == name].head(count) for name in self.summary.index
        )

    @property
    def confusion(self) -> pd.DataFrame:
        """For a classifier: the scans of each measured class (the rows), by their predicted class."""
        if self.model.kind != "classifier":
            raise AttributeError("Only a classifier's validation has a confusion matrix.")
        counts = pd.crosstab(self.predictions["measured"], self.predictions["predicted"])
        classes = self.model.classes
        measured, predicted = (list(dict.fromkeys([*classes, *labels])) for labels in counts.axes)
        return counts.reindex(index=measured, columns=predicted, fill_value=0)

    def __repr__(self) -> str:
        return f"{self.summary.T}\n{self.verdict}"


def validate(
    model: Any, X: Any, y: Any, *, batches: Any = None, level: float = 90, grid: Any = None
) -> ValidationResult:
    """Predict new curves X, compare with their reference values y, and judge whether the model still holds.

    Replicate scans count once. Rows without a reference value are left out, and so are curves that the model was
    fitted on. `batches` labels each row, for a table by batch. `level` is that of the intervals or sets.
    """
    fitted = fitted_state(model, "validate")
    check_level(level)
    rows, is_classifier = model.prepare(X, grid), model.kind == "classifier"
    measured = measured_values(y, rows, model)
    is_known, is_seen = pd.notna(measured).any(axis=1), seen_in_training(fitted, rows)
    kept = is_known & ~is_seen
    _check_enough(rows, is_known, is_seen)
    labels = None if batches is None else _batch_labels(batches, rows)[kept]
    rows, measured = some_rows(rows, kept), measured[kept]
    if not is_classifier:
        _warn_of_rescans(fitted, rows, measured)
    scans = scans_of(fitted.schema, rows, measured)
    if scans.evidence:
        n_samples = len(np.unique(scans.labels))
        warn(f"Took the {len(measured):,} rows for {n_samples:,} samples, by {' and '.join(scans.evidence)}.")

    shared = {"id": rows.index, "position": np.flatnonzero(kept), "sample": scans.labels}
    shared |= {} if labels is None else {"batch": labels}
    flags = model.diagnose(rows)
    answers = (_class_answers if is_classifier else _number_answers)(model, rows, measured, level)
    predictions = pd.concat(
        pd.DataFrame({"response": name} | shared | columns).assign(
            unusual=flags["unusual"].to_numpy(), reason=flags["reason"].to_numpy()
        )
        for name, columns in answers.items()
    )
    return _judged(model, predictions.dropna(subset="measured").reset_index(drop=True), level)


def _check_enough(rows: Rows, is_known: np.ndarray, is_seen: np.ndarray) -> None:
    repeats = is_known & is_seen
    if is_known.sum() < FEWEST_SAMPLES:
        raise CurvecastError(
            f"Validation needs reference values for at least {FEWEST_SAMPLES} samples, and better 20; "
            f"{is_known.sum()} of these {len(is_known)} have one."
        )
    if is_known.sum() - repeats.sum() < FEWEST_SAMPLES:
        raise CurvecastError(
            f"The model was fitted on {repeats.sum():,} of these {is_known.sum():,} curves, so they cannot test it: "
            "give new samples. The error that fit states is already that of held-out rows."
        )
    if repeats.any():
        warn(f"Left out {rows.label(repeats)}: the model was fitted on these very curves.")
    if not is_known.all():
        warn(f"Left out {rows.label(~is_known)}: no reference value.")


def _warn_of_rescans(fitted: FittedModel, rows: Rows, measured: np.ndarray) -> None:
    """Training samples that were scanned again are a fair check of an instrument, so they stay in."""
    samples = fitted.samples
    if rows.ids is None or samples.ids is None:
        return
    is_rescan = np.zeros(len(measured), bool)
    for known, values in zip(samples.responses.T, measured.T, strict=True):
        learned = set(zip(samples.ids.tolist(), known.tolist(), strict=True))
        is_rescan |= [pair in learned for pair in zip(rows.ids.tolist(), values.tolist(), strict=True)]
    if is_rescan.mean() > _BY_COINCIDENCE:
        warn(
            f"By their ids and reference values, {rows.label(is_rescan)} are training samples that were scanned again. "
            "They check the instrument, but new samples may be predicted less well."
        )


def _batch_labels(batches: Any, rows: Rows) -> np.ndarray:
    labels = as_cells("batches", batches, rows).astype(object)
    # A reader gives the year 2024 as 2024.0.
    return pd.Series(labels).convert_dtypes().astype(object).where(pd.notna(labels), _NO_BATCH).to_numpy()


def _number_answers(model: Any, rows: Rows, measured: np.ndarray, level: float) -> dict[str, dict[str, Any]]:
    predicted = model.predict(rows).reshape(measured.shape)
    try:
        bounds = model.predict_interval(rows, level).reshape(*measured.shape, 2)
    except CurvecastError as error:
        warn(f"No intervals to check. {error}")
        bounds = np.full((*measured.shape, 2), np.nan)
    return {
        name: {
            "measured": measured[:, column],
            "predicted": predicted[:, column],
            "error": predicted[:, column] - measured[:, column],
            "lo": bounds[:, column, 0],
            "hi": bounds[:, column, 1],
        }
        for column, name in enumerate(model.response_names_)
    }


def _class_answers(model: Any, rows: Rows, measured: np.ndarray, level: float) -> dict[str, dict[str, Any]]:
    """A sample of a class that the model lacks is right if it is flagged."""
    classes, labels = model.classes_, measured[:, 0]
    predicted, is_flagged = model.predict(rows).astype(object), model.diagnose(rows)["unusual"].to_numpy()
    is_own = labels[:, None] == classes.astype(object)
    is_foreign = ~is_own.any(axis=1)
    if len(classes) == 1:
        predicted[is_flagged] = NONE_OF_THESE
    try:
        covered = (model.predict_set(rows, level) & is_own).any(axis=1)
    except CurvecastError as error:
        warn(f"No sets to check. {error}")
        covered = np.full(len(labels), np.nan)
    columns = {
        "measured": labels,
        "predicted": predicted,
        "probability": model.predict_proba(rows).max(axis=1),
        "error": np.where(is_foreign, ~is_flagged, predicted != labels),
        "in_set": covered,
        "foreign": is_foreign,
    }
    return {model.response_names_[0]: columns}


def _judged(model: Any, predictions: pd.DataFrame, level: float) -> ValidationResult:
    scores = _class_scores if model.kind == "classifier" else _number_scores
    stated, summary, sentences, by_batch = stated_errors(model), {}, [], []
    for name, rows in predictions.groupby("response", sort=False):
        if rows["sample"].nunique() < FEWEST_SAMPLES:
            raise CurvecastError(
                f"Validation needs at least {FEWEST_SAMPLES} samples, but {name} has reference values for "
                f"{rows['sample'].nunique()}: add samples, or leave that column out."
            )
        summary[name], sentence = scores(name, rows, stated[name])
        sentences.append(sentence)
        for batch, own in rows.groupby("batch", sort=False) if "batch" in rows else []:
            by_batch.append({"response": name, "batch": batch} | scores(name, own, stated[name])[0])
    return ValidationResult(
        pd.DataFrame(summary.values(), index=list(summary)),
        pd.DataFrame(by_batch) if by_batch else None,
        predictions,
        "\n".join(sentences),
        level,
        ModelFacts.of(model),
    )


def _sample_weights(rows: pd.DataFrame) -> np.ndarray:
    return 1 / rows.groupby("sample")["sample"].transform("size").to_numpy()


def _number_scores(name: str, rows: pd.DataFrame, stated: Stated) -> tuple[dict[str, Any], str]:
    measured, predicted, weights = (
        rows["measured"].to_numpy(),
        rows["predicted"].to_numpy(),
        _sample_weights(rows),
    )
    errors, centred = (
        Errors(predicted - measured, weights),
        predicted - np.average(predicted, weights=weights),
    )
    is_covered = rows["measured"].between(rows["lo"], rows["hi"])
    usual = error_summary(measured, predicted, weights) if len(rows) > 1 else {"r2": np.nan, "rpd": np.nan}
    scores = {
        "n": errors.n_samples,
        "stated_rmse": stated.error,
        "rmsep": errors.rmse,
        "bias": errors.bias,
        "bias_p": errors.bias_p,
        "bias_is_significant": errors.bias_p < verdicts.SIGNIFICANCE,
        "sep": errors.sep,
        "slope": weights @ (centred * measured) / (weights @ centred**2) if np.ptp(predicted) else np.nan,
        "r2": usual["r2"],
        "rpd": usual["rpd"],
        "coverage": 100 * np.average(is_covered, weights=weights) if rows["lo"].notna().all() else np.nan,
        "flagged": 100 * np.average(rows["unusual"], weights=weights),
        "verdict": verdicts.verdict_of(errors, stated),
    }
    return scores, verdicts.sentence_for(name, errors, stated, rows["id"].to_numpy())


def _class_scores(name: str, rows: pd.DataFrame, stated: Stated) -> tuple[dict[str, Any], str]:
    weights, is_foreign = _sample_weights(rows), rows["foreign"].to_numpy()

    def share(column: str, among: np.ndarray) -> float:
        return np.average(rows[column][among], weights=weights[among]) if among.any() else np.nan

    own = Mistakes(share("error", ~is_foreign), round(weights[~is_foreign].sum()))
    foreign = Mistakes(share("error", is_foreign), round(weights[is_foreign].sum()))
    scores = {
        "n": own.n_samples,
        "stated_accuracy": 1 - stated.error,
        "accuracy": 1 - own.share,
        "coverage": 100 * share("in_set", ~is_foreign),
        "flagged": 100 * share("unusual", ~is_foreign),
        "n_foreign": foreign.n_samples,
        "foreign_flagged": 100 * (1 - foreign.share),
        "verdict": verdicts.class_verdict_of(own, foreign, stated),
    }
    return scores, verdicts.class_sentence_for(name, own, foreign, stated)
