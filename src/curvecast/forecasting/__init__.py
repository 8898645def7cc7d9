"""Forecast a series by cutting it into curves and regressing what followed each on the curve."""

from .auto import AutoForecaster
from .backtesting import Backtest, backtest
from .published.kernel import KernelForecaster
from .results import Forecast

__all__ = ["AutoForecaster", "Backtest", "Forecast", "KernelForecaster", "backtest"]
