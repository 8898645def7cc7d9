"""`curvecast forecast`."""

import warnings
from pathlib import Path
from typing import Annotated, Any

from ..errors import CurvecastError, CurvecastWarning
from . import options
from .destinations import check_destinations
from .options import option
from .terminal import heard_warnings, progress, tell, tell_warnings

_ORIGINS_IN_A_REPORT = 3
_LARGE_PANEL = 50  # so many series give steady scores from one origin


def forecast(
    data: options.SeriesFile,
    horizon: options.Horizon,
    own: options.ForecasterOptions,
    model_options: options.ModelOptions,
    reading: options.SeriesReading,
    level: options.ForecastLevels = None,
    output: options.CsvOutput = None,
    explain: Annotated[Path | None, option("FILE", "Write the past dates that it leans on, as CSV.")] = None,
    top: Annotated[int, option("N", "How many such dates for each series; 5 by default.")] = 5,
    report: options.Report = None,
    report_series: options.ReportSeries = None,
    origins: Annotated[int | None, option("N", "Origins of the report's backtest; 0 for none.")] = None,
    json: options.Json = False,
) -> None:
    """Forecast one series or many, with intervals, as CSV.

    \b
    curvecast forecast examples/elnino.csv --horizon 12 --report sea.html
    curvecast forecast examples/elnino.csv --horizon 12 --transform box-cox
    curvecast forecast load.csv --horizon 48 --covariates temperature,holiday
    """
    from . import formats
    from .series import series_and_forecaster, series_to_draw

    check_destinations([data], {"--output": output, "--explain": explain, "--report": report})
    if origins is not None and (report is None or origins < 0):
        raise CurvecastError("--origins sets the backtest of a report: give 0 or more, and --report.")
    levels = options.forecast_levels(level)
    with heard_warnings() as notes, progress("Forecasting"):
        series, forecaster = series_and_forecaster(data, reading, own, model_options)
        wanted = series_to_draw(series, report_series, report)
        with warnings.catch_warnings(action="ignore", category=CurvecastWarning):  # the result repeats them
            forecaster.fit(series)
        tell(f"Forecasting {forecaster.summary()}.")
        result = forecaster.forecast(horizon, levels, top=top)
        tell_warnings(result.messages())
        _tell_choices(forecaster, result.explanation)
        if report is not None:
            from ..report import forecast_page

            drawn = [name for name in wanted if name not in result.skipped]
            scores, why_not = _backtest_for_report(forecaster, series, horizon, origins, levels)
            page = forecast_page(
                forecaster,
                result,
                scores,
                series=drawn,
                about=formats.about(data, series),
                notes=notes + why_not,
            )
            formats.write_page(page, report)
    if explain is not None:
        formats.write(formats.as_csv(result.explanation), explain)
    whole = {
        "read": series.attrs["summary"],
        "series": forecaster.summary(),
        "forecast": result.frame,
        "explanation": result.explanation,
        "lambda": getattr(forecaster, "lambda_", None),
        "skipped": result.skipped,
        "warnings": notes + result.messages(),
    }
    formats.write(formats.as_json(whole) if json else formats.as_csv(result.frame), output)


def _tell_choices(forecaster: Any, explanation: Any) -> None:
    from ..report.wording import stamp_texts

    if isinstance(exponent := getattr(forecaster, "lambda_", None), float):
        tell(f"The {forecaster.transform} transform has lambda {exponent:g}.")
    if len(explanation) and "unique_id" not in explanation:
        shares = zip(stamp_texts(explanation["ds"]), explanation["weight"], strict=True)
        tell(f"It leans most on what came from {', '.join(f'{ds} ({share:.0%})' for ds, share in shares)}.")


def _backtest_for_report(
    forecaster: Any, series: Any, horizon: int, origins: int | None, levels: list[float]
) -> tuple[Any, list[str]]:
    """The backtest, or why a series that can be forecast has none."""
    from ..forecasting import backtest

    if origins == 0:
        return None, []
    usual = 1 if len(forecaster.panel_.series) >= _LARGE_PANEL else _ORIGINS_IN_A_REPORT
    try:
        with warnings.catch_warnings(action="ignore", category=CurvecastWarning):  # the page lists them
            return backtest(forecaster, series, horizon, origins or usual, level=levels), []
    except CurvecastError as error:
        if origins:
            raise
        tell_warnings(why_not := [f"The report has no backtest. {error}"])
        return None, why_not
