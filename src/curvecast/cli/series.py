"""The first step of `forecast` and `backtest`: the series, and a forecaster for them."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import CurvecastError
from ..forecasting.data.tables import KEY_COLUMNS
from ..io.names import find_name
from ..io.series import read_future, read_series
from .models import forecaster_of
from .option_groups import given
from .options import ForecasterOptions, ModelOptions, SeriesReading, names
from .terminal import tell


def series_and_forecaster(
    path: str,
    reading: SeriesReading,
    own: ForecasterOptions,
    model_options: ModelOptions,
    future: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, Any]:
    forecaster = forecaster_of(model_options, own)
    if future is not None and "covariates" not in forecaster.get_params():
        raise CurvecastError("Only --model auto takes covariates: leave out --future.")
    covariates: str | list[str] = ",".join(own.covariates or [])
    if future is not None and not covariates:
        # An empty column, such as that of the values, offers nothing.
        covariates = [name for name in future.dropna(axis=1, how="all") if name not in KEY_COLUMNS]
    series = read_series(path, covariates=covariates or (), **given(reading))
    tell(f"Read {series.attrs['summary']}.")
    if own.covariates:  # as the file spells them
        forecaster.set_params(covariates=[name for name in series if name not in KEY_COLUMNS])
    return series, forecaster


def read_future_of(path: str, reading: SeriesReading) -> pd.DataFrame:
    """With those of the data's options that may well hold for this file too."""
    shared = ("time", "id_column", "day_first", "timezone", "missing", "decimal")
    return read_future(path, **{name: value for name, value in given(reading).items() if name in shared})


def series_to_draw(series: pd.DataFrame, typed: list[str] | None, report: Path | None) -> list[str]:
    if not typed:
        return []
    if report is None or "unique_id" not in series:
        raise CurvecastError("--report-series has no effect without --report and a file of several series.")
    ids = series["unique_id"].unique().tolist()
    return list(dict.fromkeys(ids[find_name(ids, name, "The data", "series")] for name in names(typed, ids)))
