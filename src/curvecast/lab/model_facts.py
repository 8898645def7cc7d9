"""What a fitted model is, and what it was fitted on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import listing
from ..estimators.classifier import FALSE_ALARMS_OF_ONE_CLASS
from .verdicts import Stated


@dataclass(frozen=True, repr=False)
class ModelFacts:
    """`summary` is the model's own; a regressor's also has each response's `lowest` and `highest` value.

    A model from curvecast 0.1 has no `fitted_at` and no `data_sha256`.
    """

    kind: str
    estimator: str
    fitted_at: str | None
    version: str
    data_sha256: str | None
    fitted_on: str
    classes: list[Any]
    summary: pd.DataFrame
    notes: list[str]
    history: list[str]

    @classmethod
    def of(cls, model: Any) -> "ModelFacts":
        fitted, classes = model.fit_, getattr(model, "classes_", np.empty(0)).tolist()
        provenance = fitted.provenance
        if model.kind == "forecaster":
            fitted_on, summary, notes = model.summary(), pd.DataFrame(), []
        else:
            fitted_on, summary, notes = _samples_in_words(model), _summary(model), model.notes_
        return cls(
            model.kind,
            " ".join(repr(model).split()),
            provenance.fitted_at,
            provenance.version,
            provenance.data_sha256,
            fitted_on,
            classes,
            summary,
            notes,
            [revision.description for revision in provenance.history],
        )

    def lines(self) -> list[tuple[str, str]]:
        """The facts as pairs of a label and words."""
        unknown = f"not recorded by curvecast {self.version}"
        lines = [
            ("model", self.estimator),
            ("fitted", f"{pd.Timestamp(self.fitted_at):%Y-%m-%d %H:%M} UTC" if self.fitted_at else unknown),
            ("version", f"curvecast {self.version}"),
            ("data", self.fitted_on),
            ("data SHA-256", self.data_sha256 or unknown),
        ]
        if self.classes:
            lines.append(("classes", listing(self.classes, most=30)))
        if "lowest" in self.summary:
            ranges = (
                f"{row.Index} {row.lowest:.4g} to {row.highest:.4g}" for row in self.summary.itertuples()
            )
            lines.append(("calibrated range", listing(ranges, most=30)))
        return lines + [("history", step) for step in self.history]

    def __repr__(self) -> str:
        return "\n".join(f"{label}: {words}" for label, words in self.lines())


def stated_errors(model: Any) -> dict[str, Stated]:
    """For each response, the RMSE that `summary` gives; for a classifier, the share that it gets wrong."""
    summary, stated = model.summary(), {}
    if model.kind == "classifier":
        # With one class, a mistake is a false alarm.
        wrong = 1 - summary["accuracy"].iloc[0] if len(model.classes_) > 1 else FALSE_ALARMS_OF_ONE_CLASS
        return {summary.index[0]: Stated(wrong, model.fit_.parts[0].training.n_independent)}
    for name, part, column in model.fit_.by_response():
        squares = (part.validation.held_out[:, column] - part.training.responses[:, column]) ** 2
        kurtosis = np.mean((squares / squares.mean()) ** 2) if squares.any() else 3.0
        stated[name] = Stated(summary.loc[name, "rmse"], part.training.n_independent, float(kurtosis))
    return stated


def _summary(model: Any) -> pd.DataFrame:
    if not all(part.training.holdout.is_possible for part in model.fit_.parts):
        return pd.DataFrame()
    if model.kind == "classifier":
        return model.summary()
    responses = [part.training.responses[:, column] for _, part, column in model.fit_.by_response()]
    return model.summary().assign(lowest=list(map(np.min, responses)), highest=list(map(np.max, responses)))


def _samples_in_words(model: Any) -> str:
    schema, training = model.fit_.schema, model.fit_.fullest_part.training
    n_rows, n_samples = model.fit_.samples.is_real[training.positions].sum(), training.samples.n_groups
    words = f"{n_samples:,} samples" + (f" in {n_rows:,} scans" if n_rows > n_samples else "")
    if model.fit_.samples.has_batches and model.fit_.fullest_part.training.has_batches:
        words += f" and {training.holdout.n_groups} batches"
    if schema.is_precomputed:
        return f"{words}, as precomputed distances"
    if not schema.is_one_curve:
        return f"{words}; columns {schema.columns.label(np.arange(len(schema.columns)))}"
    words += f"; curves of {len(schema.columns):,} points"
    if schema.columns.given_grid is None and schema.columns.named_grid is None:
        return words
    grid = schema.columns.curve_grid()
    return f"{words} from {grid.min():g} to {grid.max():g}"
