"""The first step of `forecast` and `backtest`: the series, and a forecaster for them."""

from typing import Any

import pandas as pd

from ..forecasting.tables import KEY_COLUMNS
from ..io.series import read_series
from ..io.sources import source_name
from .models import forecaster_of
from .option_groups import given
from .options import ForecasterOptions, ModelOptions, SeriesReading
from .terminal import tell


def series_and_forecaster(
    path: str, reading: SeriesReading, own: ForecasterOptions, model_options: ModelOptions
) -> tuple[pd.DataFrame, Any]:
    forecaster = forecaster_of(model_options, own)
    series = read_series(path, covariates=",".join(own.covariates or []) or (), **given(reading))
    tell(f"Read {series.attrs['summary']}.")
    if own.covariates:  # as the file spells them
        forecaster.set_params(covariates=[name for name in series if name not in KEY_COLUMNS])
    return series, forecaster


def about(path: str, series: pd.DataFrame) -> str:
    return f"{source_name(path)}: {series.attrs['summary']}."
