"""`curvecast select`."""

from typing import Annotated

from .destinations import check_destinations
from .options import CsvOutput, CurveReading, Json, Report, argument, option
from .terminal import heard_warnings, progress


def select(
    data: Annotated[str, argument("DATA", "The candidates' curves, in any form that fit reads.")],
    count: Annotated[int, option("N", "How many samples to pick.", "--count", "-n")],
    reading: CurveReading,
    model_file: Annotated[
        str | None, option("MODEL", "Pick what this model knows least well.", "--model")
    ] = None,
    output: CsvOutput = None,
    report: Report = None,
    json: Json = False,
) -> None:
    """Pick the samples to send to the reference method, the most useful first.

    \b
    curvecast select examples/tecator.csv -n 20
    curvecast select autumn.csv -n 10 --model fat.model -o send.csv
    """
    import pandas as pd

    from .. import lab
    from .._checks import check_count
    from . import columns, formats, saved

    check_destinations([model_file, data, reading.references], {"--output": output, "--report": report})
    check_count("-n", count)
    model = None if model_file is None else saved.curve_model(model_file)
    with heard_warnings() as notes, progress("Selecting"):
        samples, X = (
            columns.read_curves_alone(data, reading)
            if model is None
            else saved.read_for(model, data, reading)
        )
        rows = X if model is None else model.prepare(X)
        picks = lab.select_samples(rows, count, model)
        table = pd.DataFrame({"rank": range(1, count + 1)}, X.index[picks])
        if model is not None:
            flags = model.diagnose(rows).iloc[picks]
            table = table.assign(unusual=flags["unusual"].to_numpy(), reason=flags["reason"].to_numpy())
        table = table.reset_index(names=X.index.name + "_" * (X.index.name in table))
        if report is not None:
            from ..report import selection_page

            curves = columns.curve_in(samples)
            page = selection_page(curves, picks, about=formats.about(data, samples), notes=notes)
            formats.write_page(page, report)
    result = {"read": samples.attrs["summary"], "selected": table, "warnings": notes}
    formats.write(formats.as_json(result) if json else formats.as_csv(table), output)
