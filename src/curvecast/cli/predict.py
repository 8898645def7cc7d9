"""`curvecast predict`."""

from typing import Annotated

from ..errors import CurvecastError
from .destinations import check_destinations
from .options import CsvOutput, CurveReading, Json, argument, numbers, option
from .terminal import heard_warnings, progress

_DISTRIBUTION = "Conditional distribution (for --model median or mode)"


def predict(
    model_file: Annotated[str, argument("MODEL", "A model saved by fit -o.")],
    data: Annotated[str, argument("DATA", "The new curves, in any form that fit reads.")],
    reading: CurveReading,
    level: Annotated[list[str] | None, option("PERCENT", "The intervals' levels; 90 by default.")] = None,
    nearest: Annotated[int | None, option("N", "Add the N nearest training samples.")] = None,
    quantiles: Annotated[list[str] | None, option("NUMBERS", "Such as 0.1,0.9.", panel=_DISTRIBUTION)] = None,
    cdf: Annotated[list[str] | None, option("NUMBERS", "P(y <= each).", panel=_DISTRIBUTION)] = None,
    density: Annotated[
        list[str] | None, option("NUMBERS", "The density at each.", panel=_DISTRIBUTION)
    ] = None,
    output: CsvOutput = None,
    json: Json = False,
) -> None:
    """Predict new curves, with intervals and a flag for unusual ones.

    \b
    curvecast predict fat.model examples/tecator.csv
    curvecast predict fat.model new.xlsx --level 80,95 --nearest 3 -o fat.csv
    """
    from ..io.model_file import load
    from . import columns, formats
    from .predictions import prediction_table

    check_destinations([model_file, data, reading.references], {"--output": output})
    asked = {"quantiles": quantiles, "cdf": cdf, "density": density}
    distribution = {name: numbers(f"--{name}", texts) for name, texts in asked.items() if texts}
    levels = numbers("--level", level) if level else None
    model = load(model_file)
    if not hasattr(model, "diagnose"):
        raise CurvecastError(f"{model_file} holds a forecaster. For a series, use `curvecast forecast DATA`.")
    if distribution and not hasattr(model, "predict_quantiles"):
        raise CurvecastError(
            f"--{next(iter(distribution))} needs a model fitted with --model median or mode, and {model_file} "
            "is not one. Any model gives intervals, with --level."
        )
    with heard_warnings() as notes, progress("Predicting"):
        samples = columns.read_samples(data, reading, columns.model_has_curve(model))
        table = prediction_table(model, columns.new_predictors(samples, model), levels, distribution, nearest)
    result = {"read": samples.attrs["summary"], "predictions": table, "warnings": notes}
    formats.write(formats.as_json(result) if json else formats.as_csv(table), output)
