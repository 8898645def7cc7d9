"""The options that commands share. A field has the name of the library's parameter; None means not given."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import CurvecastError

_FLAGS = {
    "random_state": "--seed",
    "lmbda": "--lambda",
    "n_origins": "--calibration-origins",
    "ranges": "--range",
    "id_column": "--id",
}


def flag(parameter: str) -> str:
    return _FLAGS.get(parameter, "--" + parameter.replace("_", "-"))


def option(metavar: str, help: str, *flags: str, panel: str | None = None) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


def number(text: str) -> int | float:
    """An integer stays one, because a rank of 1 is a count and a rank of 1.0 a share."""
    try:
        return int(text)
    except ValueError:
        return float(text)


def numbers(name: str, texts: list[str]) -> list[int | float]:
    """The values of an option that may be repeated, or hold commas."""
    try:
        return list(dict.fromkeys(number(part) for text in texts for part in text.split(",")))
    except ValueError:
        raise CurvecastError(f"{name} takes numbers, with commas between; got {','.join(texts)!r}.") from None


def names(texts: list[str] | None, known: Iterable[object]) -> list[str]:
    """The names in an option that may be repeated. Commas separate them, unless a known name holds the commas."""
    from ..io.names import folded

    whole = {folded(name) for name in known if isinstance(name, str)}
    return [name for text in texts or [] for name in ([text] if folded(text) in whole else text.split(","))]


def candidates(parameter: str, text: str) -> Any:
    """A tuning parameter: "auto", a number, or numbers to choose among."""
    if text == "auto":
        return text
    if parameter == "bandwidth" and text.lower().startswith("quantiles:"):
        from ..selection import Quantiles

        return Quantiles(numbers("--bandwidth quantiles:", [text.partition(":")[2]]))
    values = numbers(flag(parameter), [text])
    return values if len(values) > 1 else values[0]


def wavelength_ranges(texts: list[str]) -> list[tuple[float, float]]:
    ranges = []
    for text in ",".join(texts).split(","):
        try:
            low, high = map(float, text.split(":"))
        except ValueError:
            raise CurvecastError(
                f"--range takes two wavelengths with a colon, as in 950:1500; got {text!r}."
            ) from None
        ranges.append((low, high))
    return ranges


def forecast_levels(texts: list[str] | None) -> list[float]:
    return numbers("--level", texts or ["80,95"])


def forecast_quantiles(texts: list[str] | None) -> list[float] | None:
    return numbers("--quantiles", texts) if texts else None


Json = Annotated[bool, option("", "Give the result as JSON.", "--json")]
Report = Annotated[Path | None, option("PAGE.html", "Write a page with the plots.", "--report")]
CsvOutput = Annotated[Path | None, option("FILE", "Write the result here, not to stdout.", "--output", "-o")]
ModelFile = Annotated[str, argument("MODEL", "A model saved by fit, update or transfer.")]
Targets = Annotated[
    list[str] | None,
    option("COLUMNS", "The reference values, if not under the model's names.", "--target", "-t"),
]
SeriesFile = Annotated[str, argument("DATA", "A table with one series or many; - for standard input.")]
ReportSeries = Annotated[list[str] | None, option("IDS", "The series that the report draws.")]
Horizon = Annotated[int, option("N", "How many steps ahead.")]
Quantiles = Annotated[list[str] | None, option("FRACTIONS", "Quantiles, such as 0.1,0.9.", "--quantiles")]
ForecastLevels = Annotated[list[str] | None, option("PERCENT", "The intervals' levels; 80,95 by default.")]

_reading = partial(option, panel="Reading (each overrides a guess)")


@dataclass
class TableReading:
    id_column: Annotated[str | None, _reading("COLUMN", "The column of ids.", "--id")] = None
    sheet: Annotated[str | None, _reading("NAME", "A workbook's sheet, by name or number.")] = None
    separator: Annotated[str | None, _reading("MARK", "The mark between cells.")] = None
    decimal: Annotated[str | None, _reading("MARK", "The decimal mark.")] = None
    header_row: Annotated[int | None, _reading("N", "The row of column names; 0 for none.")] = None
    missing: Annotated[list[str] | None, _reading("CODES", "What stands for a missing value, as -999.")] = (
        None
    )


@dataclass
class CurveReading(TableReading):
    layout: Annotated[str | None, _reading("NAME", "rows, columns (a sample each) or long.")] = None
    curve: Annotated[str | None, _reading("PREFIX", "Which curve, if there are several; or none.")] = None
    signal: Annotated[str | None, _reading("NAME", "Which signal, if not absorbance or reflectance.")] = None
    references: Annotated[str | None, _reading("FILE", "A table to join to the curves by id.")] = None
    references_sheet: Annotated[str | None, _reading("NAME", "The sheet of that table.")] = None


@dataclass
class SeriesReading(TableReading):
    time: Annotated[str | None, _reading("COLUMNS", "The time, or its parts: year,month; or none.")] = None
    value: Annotated[str | None, _reading("COLUMNS", "The column to forecast, or several.")] = None
    layout: Annotated[str | None, _reading("NAME", "long, or wide for a series in each column.")] = None
    day_first: Annotated[bool | None, _reading("", "Whether 01/02 is 1 February.")] = None
    timezone: Annotated[str | None, _reading("ZONE", "The local zone, for times in UTC.")] = None
    resample: Annotated[str | None, _reading("HOW", "mean or sum, for uneven or changing steps.")] = None
    every: Annotated[str | None, _reading("STEP", "The step to resample to: 15min, 1h, day, month.")] = None


_model = partial(option, panel="Model (VALUES is a number, candidates such as 5,10,20, or auto)")


@dataclass
class ModelOptions:
    model: Annotated[
        str | None,
        _model(
            "NAME", "auto (the default), kernel, local-linear, distance, functional-linear, median or mode."
        ),
    ] = None
    semimetric: Annotated[
        str | None,
        _model(
            "SPEC",
            "l2, derivative, pca, pls, relevance, fourier, shift, band, saturated, euclidean, manhattan, gower or "
            "precomputed, with any parameters, as in band:900,1000 or derivative:order=2,n_basis=20.",
        ),
    ] = None
    fit_semimetric: Annotated[str | None, _model("SPEC", "Another one, for the local linear fit.")] = None
    scatter: Annotated[str | None, _model("NAME", "Scatter correction: snv, msc or detrend.")] = None
    kernel: Annotated[
        str | None,
        _model("NAME", "quadratic, uniform, triangular, biweight, tricube or gaussian.", "--kernel"),
    ] = None
    n_neighbors: Annotated[str | None, _model("VALUES", "A neighbourhood's size, in curves.")] = None
    bandwidth: Annotated[
        str | None, _model("VALUES", "Or its size as a distance, or as in quantiles:0.1,0.2.")
    ] = None
    local_k: Annotated[bool | None, _model("", "Let the size vary by curve.", "--local-k")] = None
    rank: Annotated[str | None, _model("VALUES", "Components of a linear fit, or their share.")] = None
    ridge: Annotated[str | None, _model("VALUES", "The ridge of a linear fit.")] = None
    loss: Annotated[str | None, _model("NAME", "squared or relative.")] = None
    shift: Annotated[float | None, _model("NUMBER", "Take errors relative to y + shift.")] = None
    selector: Annotated[str | None, _model("NAME", "loo (leave-one-out), bootstrap or mixed.")] = None
    n_replicates: Annotated[int | None, _model("N", "The bootstrap's replicates.")] = None
    pilot: Annotated[str | None, _model("NUMBER", "The size of the bootstrap's pilot.")] = None
    random_state: Annotated[int | None, _model("N", "The bootstrap's seed.", "--seed")] = None
    penalty: Annotated[str | None, _model("VALUES", "Roughness penalty of functional-linear.")] = None
    n_basis: Annotated[int | None, _model("N", "B-splines of functional-linear.")] = None
    response_bandwidth: Annotated[str | None, _model("VALUES", "Smoothing of median and mode.")] = None
    gap: Annotated[int | None, _model("N", "Hold out N rows on each side of a row too.")] = None


@dataclass
class FitOptions(ModelOptions):
    model: Annotated[
        str | None,
        _model(
            "NAME",
            "auto (the default), pls, kernel, local-linear, distance, functional-linear, median or mode. For "
            "classes, auto or kernel.",
        ),
    ] = None
    ranges: Annotated[
        list[str] | None,
        _model("LOW:HIGH", "Keep auto or pls to these wavelengths; may be repeated.", "--range"),
    ] = None
    n_components: Annotated[str | None, _model("VALUES", "The components of pls.")] = None
    pretreatment: Annotated[
        list[str] | None, _model("NAMES", "For pls: raw, snv, d1, snv+d1, d2:21+snv and so on.")
    ] = None


_forecaster = partial(option, panel="Forecaster")


@dataclass
class ForecasterOptions:
    period: Annotated[int | None, _forecaster("N", "Steps in a cycle, if not as the times imply.")] = None
    covariates: Annotated[
        list[str] | None,
        _forecaster("COLUMNS", "Columns known in advance: give their future in rows after the last value."),
    ] = None
    holidays: Annotated[str | None, _forecaster("REGION", "Whose holidays matter, such as US or DE-BY.")] = (
        None
    )
    clean: Annotated[
        bool | None, _forecaster("", "Whether codes and glitches are taken as gaps; by default they are.")
    ] = None
    transform: Annotated[str | None, _forecaster("NAME", "box-cox or yeo-johnson.")] = None
    lmbda: Annotated[str | None, _forecaster("VALUES", "The transform's exponent.", "--lambda")] = None
    difference: Annotated[str | None, _forecaster("LAG", "A lag such as 1, or seasonal.")] = None
    n_origins: Annotated[
        int | None, _forecaster("N", "Origins that choose lambda and the intervals.", flag("n_origins"))
    ] = None
    n_jobs: Annotated[int | None, _forecaster("N", "Worker processes; -1 for all cores.")] = None
    scheduler: Annotated[str | None, _forecaster("ADDRESS", "Run on this Dask cluster.")] = None
