"""A saved model of curves, and the new samples that a command gives it."""

from typing import Any

import pandas as pd

from ..errors import CurvecastError, warn
from ..io.curves import find_column, numeric_column
from ..io.model_file import load
from ..io.names import folded, quoted
from . import columns
from .options import CurveReading
from .targets import class_column


def curve_model(path: str) -> Any:
    model = load(path)
    if model.kind == "forecaster":
        raise CurvecastError(f"{path} holds a forecaster. For a series, use `curvecast forecast DATA`.")
    return model


def read_for(model: Any, path: str, reading: CurveReading) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The samples, and the model's X among their columns."""
    samples = columns.read_samples(path, reading, columns.model_has_curve(model))
    return samples, columns.new_predictors(samples, model)


def reference_values(samples: pd.DataFrame, model: Any, target: list[str] | None) -> pd.DataFrame:
    """y, under the model's names: the columns of --target in order, or else those that have these names."""
    names = model.response_names_
    if target:
        given = columns.named_columns(samples, target)
        by_name = {name: label for name in names for label in given if folded(name) == folded(label)}
        if len(by_name) < len(given) and len(given) != len(names):
            raise CurvecastError(
                f"--target names {quoted(given)}, but the model predicts {quoted(names)}: name some of those, or "
                "one column for each, in that order."
            )
        found = by_name if len(by_name) == len(given) else dict(zip(names, given, strict=True))
    else:
        present = {folded(label) for label in samples if isinstance(label, str)}
        found = {name: find_column(samples, name) for name in names if folded(name) in present}
        if not found:
            raise CurvecastError(
                f"{samples.attrs['source']} has no reference values for {quoted(names)}: name their column with "
                "--target, or their file with --references."
            )
        if absent := [name for name in names if name not in found]:
            warn(f"{samples.attrs['source']} has no reference values for {quoted(absent)}.")
    is_classifier = model.kind == "classifier"
    return pd.concat(
        [
            (class_column if is_classifier else numeric_column)(samples, label).rename(name)
            for name, label in found.items()
        ],
        axis=1,
    )
