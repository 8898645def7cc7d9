from . import semimetrics as semimetrics
from .errors import CurvecastError as CurvecastError
from .errors import CurvecastWarning as CurvecastWarning
from .forecasting import AutoForecaster as AutoForecaster
from .forecasting import KernelForecaster as KernelForecaster
from .forecasting import backtest as backtest
from .io.curves import curve_columns as curve_columns
from .io.curves import numeric_column as numeric_column
from .io.curves import read_curves as read_curves
from .io.models import load as load
from .io.models import save as save
from .io.series import read_series as read_series
from .metrics import mad_outliers as mad_outliers
from .metrics import relative_squared_error as relative_squared_error
from .regression import AutoCurveRegressor as AutoCurveRegressor
from .regression import DistanceRegressor as DistanceRegressor
from .regression import DistributionRegressor as DistributionRegressor
from .regression import FunctionalLinearRegressor as FunctionalLinearRegressor
from .regression import KernelRegressor as KernelRegressor
from .regression import LocalLinearRegressor as LocalLinearRegressor
from .selection import Quantiles as Quantiles
from .simulation import simulate_garch as simulate_garch

__version__: str
