"""Which columns of a table a model learns from and predicts from. Beside the curve, only those named."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import CurvecastError
from ..io.curves import curve_columns, find_column, numeric_column, read_curves
from ..io.curves.wavelengths import choose_axis
from ..io.names import folded, quoted
from ..io.tables.numerals import TRUTHS
from ..semimetrics import Combined, Euclidean, Manhattan
from ..semimetrics.grids import number_in
from .models import takes_distances
from .option_groups import given
from .options import CurveReading, flag, names
from .roles import Roles
from .semimetric_specs import semimetric_of
from .terminal import tell


def read_samples(path: str, reading: CurveReading, has_curve: bool = True) -> pd.DataFrame:
    if not has_curve:  # else labels such as x1 to x9, or the ids above a matrix, would be read as a curve
        reading = replace(reading, curve=reading.curve or "none", layout=reading.layout or "rows")
    if reading.references_sheet is not None and reading.references is None:
        raise CurvecastError("--references-sheet has no effect without --references.")
    samples = read_curves(path, **given(reading))
    if isinstance(samples.index, pd.RangeIndex):
        samples.attrs["summary"] += "; no ids, so the samples are numbered from 1"
    tell(f"Read {samples.attrs['summary']}.")
    return samples


def read_curves_alone(path: str, reading: CurveReading) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The samples, and their curves."""
    samples = read_samples(path, reading)
    return samples, curve_in(samples)


def curve_in(samples: pd.DataFrame) -> pd.DataFrame:
    if not curve_columns(samples):
        raise CurvecastError(
            f"{samples.attrs['source']} has no curve (columns named by wavelength). Check the file, and --layout."
        )
    return samples[curve_columns(samples)]


def named_columns(samples: pd.DataFrame, options: list[str] | None) -> list[str]:
    wanted = names(options, samples.columns)
    for name in wanted:
        if _is_id(samples, name):
            raise CurvecastError(
                f"{name!r} was read as the ids. If it is not, name the ids' column with --id."
            )
    return list(dict.fromkeys(find_column(samples, name) for name in wanted))


def _is_id(samples: pd.DataFrame, name: str) -> bool:
    return not isinstance(samples.index, pd.RangeIndex) and folded(name) == folded(samples.index.name)


def labels_in(samples: pd.DataFrame, name: str) -> Any:
    """A column that sorts the rows into groups; it may be that of the ids."""
    return samples.index if _is_id(samples, name) else samples[find_column(samples, name)]


def row_arguments(samples: pd.DataFrame, roles: Roles) -> dict[str, Any]:
    """The arguments of `fit` after X and y."""
    arguments = {}
    if roles.group is not None:
        arguments["groups"] = labels_in(samples, roles.group)
    if roles.weight is not None:
        arguments["sample_weight"] = numeric_column(samples, roles.weight)
    if roles.censored is not None:
        cells = samples[find_column(samples, roles.censored)]
        truths = cells.astype("str").str.lower().map(TRUTHS)
        arguments["censored"] = truths if truths.notna().all() else numeric_column(samples, roles.censored)
    return arguments


def training_predictors(samples: pd.DataFrame, targets: list[str], roles: Roles, model: Any) -> pd.DataFrame:
    """X. If it is more than one curve, the model gets the semi-metric that joins its parts."""
    if takes_distances(model):
        return _distances(samples, targets, roles)
    curve = samples[curve_columns(samples)]
    scalars = _scalars(samples, roles)
    second, second_grid = _second_curve(samples, roles.second_curve)
    if leaks := [name for name in targets if name in scalars or name in second]:
        raise CurvecastError(f"{quoted(leaks)} is a target, and cannot be a predictor too: leave it out.")
    if curve.empty:
        return _table_alone(samples, scalars, targets, roles, model)
    if scalars.empty and second.empty:
        return curve
    others = [
        (second, roles.second_semimetric or "l2", roles.second_weight),
        (scalars, roles.predictor_semimetric or "gower", roles.predictor_weight),
    ]
    parts, start = [], curve.shape[1]
    for columns, spec, weight in others:
        if not columns.empty:
            place = slice(start, start := start + columns.shape[1])
            parts.append((semimetric_of(spec), place, 1.0 if weight is None else weight))
    for name in ("semimetric", "fit_semimetric"):
        if (of_curve := getattr(model, name, None)) is not None:
            setattr(model, name, Combined([(of_curve, slice(0, curve.shape[1])), *parts]))
    if not second.empty:  # its labels have a prefix, so they do not spell its grid
        model.grid = np.concatenate([curve_columns(samples), second_grid, np.arange(scalars.shape[1])])
    return pd.concat([curve, second, scalars], axis=1)


def _scalars(samples: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    categories = named_columns(samples, roles.category)
    scalars = samples[list(dict.fromkeys(named_columns(samples, roles.predictor) + categories))].copy()
    for name, cells in scalars.items():
        if name in categories:
            scalars[name] = cells.astype("category")
        elif pd.to_numeric(cells, errors="coerce").notna().any():
            try:
                numeric_column(samples, name)
            except CurvecastError as error:
                raise CurvecastError(f"{error} If these are categories, give --category.") from None
    return scalars


def _second_curve(samples: pd.DataFrame, prefix: str | None) -> tuple[pd.DataFrame, np.ndarray]:
    labels = [label for label in samples if isinstance(label, str)]
    axis = None if prefix is None else choose_axis(labels, prefix, samples.attrs["source"], None)
    if axis is None and prefix is not None:
        raise CurvecastError(f"--second-curve {prefix} names no curve: leave it out.")
    if axis is None:
        return samples[[]], np.empty(0)
    return pd.concat([numeric_column(samples, labels[at]) for at in axis.positions], axis=1), axis.grid


def _table_alone(
    samples: pd.DataFrame, scalars: pd.DataFrame, targets: list[str], roles: Roles, model: Any
) -> pd.DataFrame:
    if scalars.empty:
        free = quoted(label for label in samples if label not in targets) or "no other column"
        raise CurvecastError(
            f"{samples.attrs['source']} has no curve (columns named by wavelength), and no other column is used "
            f"unasked. Name those to predict from with --predictor; the file has {free}."
        )
    if idle := [name for name in roles.mixing if name not in ("predictor", "category")]:
        raise CurvecastError(f"{flag(idle[0])} has no effect without a curve: leave it out.")
    if isinstance(model.semimetric, str):  # the default, which is for curves
        model.semimetric = "gower"
    elif isinstance(model.semimetric, Euclidean | Manhattan):
        # Alone, these take columns such as x1, x2, x3 for a curve, and would fill an empty cell from the others.
        model.semimetric = Combined([(model.semimetric, slice(None))], normalize=False)
    return scalars


def _distances(samples: pd.DataFrame, targets: list[str], roles: Roles) -> pd.DataFrame:
    if roles.mixing:
        raise CurvecastError(
            f"Precomputed distances cannot be mixed with {flag(roles.mixing[0])}: leave it out."
        )
    ids = samples.index.astype("str")
    if ids.has_duplicates:
        raise CurvecastError(
            f"The ids {quoted(ids[ids.duplicated()])} repeat: give each row of distances its own."
        )
    if len(absent := ids[~ids.isin(samples.columns) | ids.isin(targets)]):
        raise CurvecastError(
            f"{samples.attrs['source']} has no column of distances to {quoted(absent)}: head each column of the "
            "matrix with the id of its sample."
        )
    return pd.concat([numeric_column(samples, name) for name in ids], axis=1)


def model_has_curve(model: Any) -> bool:
    labels = model.fit_.schema.columns.names
    return not model.fit_.schema.is_precomputed and (
        labels is None or any(np.isfinite(list(map(number_in, labels))))
    )


def new_predictors(samples: pd.DataFrame, model: Any) -> pd.DataFrame:
    """X for a fitted model: the curve, and the other columns that it was fitted on."""
    columns, has_curve = model.fit_.schema.columns, model_has_curve(model)
    curve = samples[curve_columns(samples)]
    if has_curve and curve.empty:
        raise CurvecastError(
            f"{samples.attrs['source']} has no curve (columns named by wavelength), but the model needs one. "
            "Check the file, and --layout."
        )
    if columns.names is None and model.fit_.schema.is_precomputed:
        raise CurvecastError("The model's distances have no ids to match by: fit it on a DataFrame.")
    if columns.names is None and columns.given_grid is None:
        tell("The model has no wavelengths, so the curve's points are matched in ascending order.")
    others = [
        (samples[find_column(samples, name)] if is_category else numeric_column(samples, name)).rename(name)
        for name, is_category in zip(columns.names or [], columns.categorical, strict=False)
        if not has_curve or np.isnan(number_in(name))
    ]
    return pd.concat([curve, *others], axis=1)
