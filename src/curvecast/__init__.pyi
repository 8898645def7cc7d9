from . import semimetrics as semimetrics
from .errors import CurvecastError as CurvecastError
from .errors import CurvecastWarning as CurvecastWarning
from .estimators import AutoCurveClassifier as AutoCurveClassifier
from .estimators import AutoCurveRegressor as AutoCurveRegressor
from .estimators import DistanceRegressor as DistanceRegressor
from .estimators import DistributionRegressor as DistributionRegressor
from .estimators import FunctionalLinearRegressor as FunctionalLinearRegressor
from .estimators import KernelClassifier as KernelClassifier
from .estimators import KernelRegressor as KernelRegressor
from .estimators import LocalLinearRegressor as LocalLinearRegressor
from .estimators import PLSRegressor as PLSRegressor
from .forecasting import AutoForecaster as AutoForecaster
from .forecasting import KernelForecaster as KernelForecaster
from .forecasting import backtest as backtest
from .io.curves import curve_columns as curve_columns
from .io.curves import numeric_column as numeric_column
from .io.curves import read_curves as read_curves
from .io.model_file import load as load
from .io.model_file import save as save
from .io.series import read_series as read_series
from .metrics import mad_outliers as mad_outliers
from .metrics import relative_squared_error as relative_squared_error
from .selection import Quantiles as Quantiles
from .simulation import simulate_garch as simulate_garch

__version__: str
