"""`curvecast predict`."""

from typing import Annotated

from ..errors import CurvecastError
from .destinations import check_destinations
from .options import CsvOutput, CurveReading, Json, ModelFile, argument, numbers, option
from .terminal import heard_warnings, progress

_DISTRIBUTION = "Conditional distribution (for --model median or mode)"


def predict(
    model_file: ModelFile,
    data: Annotated[str, argument("DATA", "The new curves, in any form that fit reads.")],
    reading: CurveReading,
    level: Annotated[
        list[str] | None, option("PERCENT", "The levels of the intervals or sets; 90 by default.")
    ] = None,
    nearest: Annotated[int | None, option("N", "Add the N nearest training samples.")] = None,
    quantiles: Annotated[list[str] | None, option("NUMBERS", "Such as 0.1,0.9.", panel=_DISTRIBUTION)] = None,
    cdf: Annotated[list[str] | None, option("NUMBERS", "P(y <= each).", panel=_DISTRIBUTION)] = None,
    density: Annotated[
        list[str] | None, option("NUMBERS", "The density at each.", panel=_DISTRIBUTION)
    ] = None,
    output: CsvOutput = None,
    json: Json = False,
) -> None:
    """Predict new curves, with intervals or sets of classes, and a flag for unusual ones.

    \b
    curvecast predict fat.model examples/tecator.csv
    curvecast predict fat.model new.xlsx --level 80,95 --nearest 3 -o fat.csv
    """
    from . import formats, saved
    from .predictions import prediction_table

    check_destinations([model_file, data, reading.references], {"--output": output})
    asked = {"quantiles": quantiles, "cdf": cdf, "density": density}
    distribution = {name: numbers(f"--{name}", texts) for name, texts in asked.items() if texts}
    levels = numbers("--level", level) if level else None
    model = saved.curve_model(model_file)
    if distribution and not hasattr(model, "predict_quantiles"):
        raise CurvecastError(
            f"--{next(iter(distribution))} needs a model fitted with --model median or mode, and {model_file} "
            "is not one. Any model gives intervals, with --level."
        )
    with heard_warnings() as notes, progress("Predicting"):
        samples, X = saved.read_for(model, data, reading)
        table = prediction_table(model, X, levels, distribution, nearest)
    result = {"read": samples.attrs["summary"], "predictions": table, "warnings": notes}
    formats.write(formats.as_json(result) if json else formats.as_csv(table), output)
