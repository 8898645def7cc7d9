"""`curvecast backtest`."""

import warnings
from pathlib import Path
from typing import Annotated

from ..errors import CurvecastWarning
from . import options
from .destinations import check_destinations
from .options import option
from .terminal import heard_warnings, progress, show, show_table, tell_warnings


def backtest(
    data: options.SeriesFile,
    horizon: options.Horizon,
    own: options.ForecasterOptions,
    model_options: options.ModelOptions,
    reading: options.SeriesReading,
    origins: Annotated[int, option("N", "How many past origins; 3 by default.")] = 3,
    step: Annotated[int | None, option("N", "Steps between origins; the horizon by default.")] = None,
    max_history: Annotated[
        int | None, option("N", "Fit on the latest N values only: a sliding window.")
    ] = None,
    compare: Annotated[
        list[str] | None, option("MODELS", "Other models to score on the same origins.")
    ] = None,
    level: options.ForecastLevels = None,
    quantiles: options.Quantiles = None,
    output: Annotated[
        Path | None, option("FILE", "Write the scored forecasts as CSV.", "--output", "-o")
    ] = None,
    report: options.Report = None,
    report_series: options.ReportSeries = None,
    json: options.Json = False,
) -> None:
    """Score forecasts from past origins, beside seasonal naive.

    \b
    curvecast backtest examples/elnino.csv --horizon 12
    curvecast backtest examples/elnino.csv --horizon 12 --origins 10 --json
    curvecast backtest examples/elnino.csv --horizon 12 --compare kernel,local-linear
    """
    from .. import forecasting
    from ..report.tables import backtest_table
    from ..report.wording import backtest_extent
    from . import formats
    from .models import rival_forecasters
    from .series import series_and_forecaster, series_to_draw

    check_destinations([data], {"--output": output, "--report": report})
    levels = options.forecast_levels(level)
    with heard_warnings() as notes, progress("Backtesting"):
        rivals = rival_forecasters(options.names(compare, known=()), own)
        series, forecaster = series_and_forecaster(data, reading, own, model_options)
        wanted = series_to_draw(series, report_series, report)
        with warnings.catch_warnings(action="ignore", category=CurvecastWarning):  # the result repeats them
            result = forecasting.backtest(
                {type(forecaster).__name__: forecaster, **rivals} if rivals else forecaster,
                series,
                horizon,
                origins,
                step=step,
                level=levels,
                quantiles=options.forecast_quantiles(quantiles),
                max_history=max_history,
            )
        tell_warnings(result.messages())
        if output is not None:
            formats.write(formats.as_csv(result.forecasts), output)
        if report is not None:
            from ..report import backtest_page

            drawn = [name for name in wanted if name not in result.skipped]
            formats.write_page(
                backtest_page(result, series=drawn, about=formats.about(data, series), notes=notes), report
            )
    if json:
        whole = {
            "read": series.attrs["summary"],
            "series": result.description,
            "summary": result.summary.reset_index(),
            "by_step": result.by_step,
            "covariates": result.covariates,
            "skipped": result.skipped,
            "warnings": notes + result.messages(),
        }
        formats.write(formats.as_json(whole))
    else:
        show(backtest_extent(result))
        show_table(backtest_table(result.summary))
