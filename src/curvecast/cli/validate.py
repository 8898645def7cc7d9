"""`curvecast validate`."""

from pathlib import Path
from typing import Annotated, Any

from .destinations import check_destinations
from .options import CurveReading, Json, ModelFile, Report, Targets, argument, option
from .terminal import heard_warnings, progress, show, show_table

_WORST = 5


def validate(
    model_file: ModelFile,
    data: Annotated[str, argument("DATA", "New curves with reference values, in any form that fit reads.")],
    reading: CurveReading,
    target: Targets = None,
    batch: Annotated[str | None, option("COLUMN", "Also score each batch.", "--batch", "--group")] = None,
    level: Annotated[float, option("PERCENT", "The level of the intervals to check; 90 by default.")] = 90,
    output: Annotated[
        Path | None, option("FILE", "Write each sample's result as CSV.", "--output", "-o")
    ] = None,
    report: Report = None,
    json: Json = False,
) -> None:
    """Test a model on new samples with reference values, and say whether it still holds.

    \b
    curvecast validate fat.model march.csv --report march.html
    curvecast validate fat.model scans/ --references lab.xlsx --batch site
    """
    from .. import lab
    from . import columns, formats, saved

    check_destinations([model_file, data, reading.references], {"--output": output, "--report": report})
    model = saved.curve_model(model_file)
    with heard_warnings() as notes, progress("Validating"):
        samples, X = saved.read_for(model, data, reading)
        batches = None if batch is None else columns.labels_in(samples, batch)
        result = lab.validate(
            model, X, saved.reference_values(samples, model, target), batches=batches, level=level
        )
        if output is not None:
            formats.write(formats.as_csv(result.predictions), output)
        if report is not None:
            from ..report import validation_page

            about = f"Model {Path(model_file).name}. Samples from {formats.about(data, samples)}"
            formats.write_page(validation_page(result, about=about, notes=notes), report)
    if not json:
        return _show(result)
    content = {
        "read": samples.attrs["summary"],
        "model": formats.facts(result.model),
        "summary": result.summary.reset_index(names="response"),
        "by_batch": result.by_batch,
        "predictions": result.predictions,
    }
    return formats.write(formats.as_json(content | {"verdict": result.verdict, "warnings": notes}))


def _show(result: Any) -> None:
    from ..report.lab_tables import batch_table, validation_table, worst_table
    from ..report.tables import confusion_table

    tables = {"On the new samples:": validation_table(result)}
    if result.model.kind == "classifier":
        tables["Measured classes, by their prediction:"] = confusion_table(result.confusion)
    if result.by_batch is not None:
        tables["By batch:"] = batch_table(result)
    if len(result.worst(_WORST)):
        tables["The worst samples:"] = worst_table(result, _WORST)
    for title, table in tables.items():
        show(title)
        show_table(table)
        show()
    for sentence in result.verdict.split("\n"):
        show(sentence)
