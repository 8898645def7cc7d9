"""Checks of the models, curves and reference values that the lab's functions are given."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import CurvecastError, listing
from ..estimators.arguments import as_responses
from ..estimators.fitted import FittedModel
from ..estimators.inputs import Rows, Schema
from ..estimators.replicates import Replicates, find_replicates
from ..estimators.targets import Classes
from ..selection.holdout import first_copies, joined
from ..semimetrics import L2
from ..semimetrics.grids import number_in

_FEW_CURVES = 30
_FEWEST_TELLING_POINTS = 8  # different samples may agree in fewer


def fitted_state(model: Any, task: str) -> FittedModel:
    if getattr(model, "kind", None) not in ("regressor", "classifier"):
        raise CurvecastError(
            f"{task} takes a curvecast regressor or classifier, not a {type(model).__name__}. "
            "To open a model file, use load; to judge a forecaster, backtest."
        )
    if not hasattr(model, "fit_"):
        raise CurvecastError(f"This {type(model).__name__} is not fitted: call fit before {task}.")
    return model.fit_


def refittable_state(model: Any, task: str) -> FittedModel:
    fitted = fitted_state(model, task)
    if fitted.samples.curves is None:
        raise CurvecastError(
            f"{task} fits the training curves again, but curvecast 0.1 saved this model without them. Fit it "
            f"once more on its original data (`curvecast fit`), and then {task} that model."
        )
    if fitted.schema.is_precomputed:
        raise CurvecastError(
            f"{task} needs curves, and this model has only precomputed distances: compute the distances among "
            "all samples, and fit again."
        )
    return fitted


def read_alone(X: Any, grid: Any) -> tuple[Schema, Rows]:
    """Curves that belong to no model."""
    return Schema.learn(X, grid, [L2()])


def measured_values(y: Any, rows: Rows, model: Any) -> np.ndarray:
    """y as (rows, the model's responses). A frame's columns match by name, and one that is absent is NaN."""
    names = model.response_names_
    if hasattr(y, "to_pandas"):
        y = y.to_pandas()
    if isinstance(y, pd.Series) and y.name in names:
        y = y.to_frame()
    if isinstance(y, pd.DataFrame) and y.columns.isin(names).any():
        y = y.reindex(columns=names)
    given = list(y.columns) if isinstance(y, pd.DataFrame) else [getattr(y, "name", None)]
    if model.kind == "classifier":
        return _measured_classes(y, rows, model)[:, None]
    has_own_names = names[0] not in ("y", "y0")
    if has_own_names and all(isinstance(name, str) for name in given) and given != names:
        raise CurvecastError(
            f"y holds {listing(map(repr, given))}, but the model predicts {listing(map(repr, names))}: give "
            "those values, or rename y if it does hold them."
        )
    values = as_responses(y, rows).reshape(len(rows.values), -1)
    if values.shape[1] != len(names):
        raise CurvecastError(
            f"y has {values.shape[1]} columns, but the model predicts {listing(map(repr, names))}: give a column "
            "for each, or name y's columns."
        )
    return values


def _measured_classes(y: Any, rows: Rows, model: Any) -> np.ndarray:
    """y's labels as the model spells them, with None for a missing one. A class that it lacks stays as it is."""
    given, indicators = Classes.read(
        y.iloc[:, 0] if isinstance(y, pd.DataFrame) and y.shape[1] == 1 else y, rows
    )
    known = model.classes_.tolist()
    spellings = {_folded(label): label for label in known} | {str(label): label for label in known}
    labels = [
        spellings.get(str(label), spellings.get(_folded(label), label)) for label in given.labels.tolist()
    ]
    measured = np.array(labels, object)[indicators.argmax(axis=1)]
    measured[np.isnan(indicators[:, 0])] = None
    return measured


def _folded(label: object) -> str | float:
    """1, 1.0 and "1" are one class, and so are "Durum" and "durum "."""
    number = number_in(label)
    return " ".join(str(label).casefold().split()) if np.isnan(number) else number


def seen_in_training(fitted: FittedModel, rows: Rows) -> np.ndarray:
    """Which rows repeat a curve that the model learned from."""
    samples = fitted.samples
    if samples.curves is None or not _tells_samples_apart(fitted.schema):
        return np.zeros(len(rows.values), bool)
    is_used = (samples.weights > 0) & ~np.isnan(samples.responses).all(axis=1)
    learned = set(map(_fingerprint, samples.curves[is_used]))
    return np.array([_fingerprint(curve) in learned for curve in rows.values])


def _fingerprint(curve: np.ndarray) -> bytes:
    """The same after a trip through a text file, which may change the last digits."""
    mantissas, exponents = np.frexp(curve + 0.0)
    return mantissas.astype(np.float32).tobytes() + exponents.tobytes()


def scans_of(schema: Schema, rows: Rows, measured: np.ndarray | None = None) -> Replicates:
    """Which of some new rows are scans of one sample, with labels from 0 in the rows' order."""
    responses = np.empty((len(rows.values), 0)) if measured is None else measured
    if responses.dtype == object:
        responses = pd.get_dummies(responses[:, 0]).to_numpy(float)
    labels, evidence = find_replicates(rows.values if schema.is_one_curve else None, responses, rows.ids)
    # Among a few curves, chance makes clusters; but seldom of one size, as a lab's replicates are.
    is_few_and_uneven = len(labels) < _FEW_CURVES and np.ptp(np.unique(labels, return_counts=True)[1]) > 0
    if is_few_and_uneven and evidence == ["close curves"]:
        labels, evidence = np.arange(len(labels)), []
    if _tells_samples_apart(schema):
        united = joined(labels, first_copies(rows.values))
        if len(np.unique(united)) < len(np.unique(labels)):
            labels, evidence = united, [*evidence, "identical curves"]
    return Replicates(pd.factorize(labels)[0], evidence)


def _tells_samples_apart(schema: Schema) -> bool:
    return not schema.is_precomputed and sum(map(len, schema.curves)) >= _FEWEST_TELLING_POINTS


def some_rows(rows: Rows, kept: np.ndarray) -> Rows:
    """Rows that stay prepared for their model, and keep their ids or their first positions as ids."""
    if kept.all():
        return rows
    return Rows(rows.values[kept], rows.index[kept], rows.gaps[kept], {"schema": rows.results["schema"]})
