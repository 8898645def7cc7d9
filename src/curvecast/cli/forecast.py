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
    own: options.ForecasterOptions,
    model_options: options.ModelOptions,
    reading: options.SeriesReading,
    horizon: Annotated[int | None, option("N", "How many steps ahead.")] = None,
    until: Annotated[str | None, option("DATE", "Or the date to forecast every series to.")] = None,
    future: Annotated[str | None, option("FILE", "A table of the covariates' future values.")] = None,
    level: options.ForecastLevels = None,
    quantiles: options.Quantiles = None,
    output: options.CsvOutput = None,
    totals: Annotated[Path | None, option("FILE", "Write each series' sum over the horizon, as CSV.")] = None,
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
    curvecast forecast load.csv --horizon 48 --covariates temperature --future weather.csv
    curvecast forecast sales.csv --until 2025-12-31 --holidays US --totals budget.csv
    """
    from . import formats
    from .series import read_future_of, series_and_forecaster, series_to_draw

    outputs = {"--output": output, "--totals": totals, "--explain": explain, "--report": report}
    check_destinations([data] if future is None else [data, future], outputs)
    if (horizon is None) == (until is None):
        raise CurvecastError("Give either --horizon, a number of steps, or --until, a date.")
    if origins is not None and (report is None or origins < 0):
        raise CurvecastError("--origins sets the backtest of a report: give 0 or more, and --report.")
    levels, fractions = options.forecast_levels(level), options.forecast_quantiles(quantiles)
    with heard_warnings() as notes, progress("Forecasting"):
        ahead = None if future is None else read_future_of(future, reading)
        series, forecaster = series_and_forecaster(data, reading, own, model_options, ahead)
        wanted = series_to_draw(series, report_series, report)
        with warnings.catch_warnings(action="ignore", category=CurvecastWarning):  # the result repeats them
            forecaster.fit(series)
        tell(f"Forecasting {forecaster.summary()}.")
        result = forecaster.forecast(
            horizon, levels, ahead, top, quantiles=fractions, until=_step_or_date(until)
        )
        tell_warnings(result.messages())
        _tell_choices(forecaster, result)
        if report is not None:
            from ..report import forecast_page

            drawn = [name for name in wanted if name not in result.skipped]
            scores, why_not = _backtest_for_report(forecaster, series, result, origins, levels, ahead)
            about = formats.about(data, series)
            page = forecast_page(forecaster, result, scores, series=drawn, about=about, notes=notes + why_not)
            formats.write_page(page, report)
    for table, path in ((result.explanation, explain), (result.totals, totals)):
        if path is not None:
            formats.write(formats.as_csv(table), path)
    whole = {
        "read": series.attrs["summary"],
        "series": forecaster.summary(),
        "forecast": result.frame,
        "totals": result.totals,
        "explanation": result.explanation,
        "shares": result.shares,
        "covariates": result.covariates,
        "lambda": getattr(forecaster, "lambda_", None),
        "skipped": result.skipped,
        "warnings": notes + result.messages(),
    }
    formats.write(formats.as_json(whole) if json else formats.as_csv(result.frame), output)


def _step_or_date(text: str | None) -> int | str | None:
    return int(text) if text is not None and text.removeprefix("-").isdecimal() else text


def _tell_choices(forecaster: Any, result: Any) -> None:
    from ..report.wording import shares_in_words, stamp_texts

    if result.covariates and forecaster.covariates is not None:
        tell(f"Using the covariates {', '.join(map(repr, result.covariates))}.")
    if isinstance(exponent := getattr(forecaster, "lambda_", None), float):
        tell(f"The {forecaster.transform} transform has lambda {exponent:g}.")
    if sentence := shares_in_words(result.shares):
        tell(sentence)
    explanation = result.explanation
    if len(explanation) and "unique_id" not in explanation:
        shares = zip(stamp_texts(explanation["ds"]), explanation["weight"], strict=True)
        dates = ", ".join(f"{ds} ({share:.0%})" for ds, share in shares)
        tell(f"The analogues lean most on what came from {dates}.")


def _backtest_for_report(
    forecaster: Any, series: Any, result: Any, origins: int | None, levels: list[float], future: Any
) -> tuple[Any, list[str]]:
    """The backtest, or why a series that can be forecast has none."""
    from ..forecasting import backtest
    from ..report.choosing import usual_horizon

    if origins == 0:
        return None, []
    count = origins or (1 if len(result.totals) >= _LARGE_PANEL else _ORIGINS_IN_A_REPORT)
    try:
        with warnings.catch_warnings(action="ignore", category=CurvecastWarning):  # the page lists them
            return backtest(
                forecaster, series, usual_horizon(result.frame), count, level=levels, future=future
            ), []
    except CurvecastError as error:
        if origins:
            raise
        tell_warnings(why_not := [f"The report has no backtest. {error}"])
        return None, why_not
