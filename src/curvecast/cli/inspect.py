"""`curvecast inspect`."""

from pathlib import Path
from typing import Annotated

from ..errors import CurvecastError
from .destinations import check_destinations
from .option_groups import given
from .options import CurveReading, Json, Report, argument, flag, option
from .terminal import heard_warnings, progress, show, show_table

_MOST_ODD = 10


def inspect(
    path: Annotated[str, argument("DATA_OR_MODEL", "Curves in any form that fit reads, or a model file.")],
    reading: CurveReading,
    output: Annotated[
        Path | None, option("FILE", "Write each curve's result as CSV.", "--output", "-o")
    ] = None,
    report: Report = None,
    json: Json = False,
) -> None:
    """Look at curves that have no target yet, or say what a model is.

    \b
    curvecast inspect examples/tecator.csv --report scans.html
    curvecast inspect fat.model
    """
    from ..io.model_file import is_model_file

    check_destinations([path, reading.references], {"--output": output, "--report": report})
    if not is_model_file(path):
        return _inspect_curves(path, reading, output, report, json)
    if idle := [*given(reading), *["output"] * (output is not None)]:
        raise CurvecastError(f"{path} is a model, on which {flag(idle[0])} has no effect: leave it out.")
    return _inspect_model(path, report, json)


def _inspect_curves(
    path: str, reading: CurveReading, output: Path | None, report: Path | None, json: bool
) -> None:
    from ..lab.inspection import inspect_curves
    from ..report.lab_tables import odd_curve_table
    from . import columns, formats

    with heard_warnings() as notes, progress("Inspecting"):
        samples, X = columns.read_curves_alone(path, reading)
        result = inspect_curves(X)
        table = result.samples.reset_index(names="id")
        if output is not None:
            formats.write(formats.as_csv(table), output)
        if report is not None:
            from ..report import inspection_page

            formats.write_page(
                inspection_page(result, about=formats.about(path, samples), notes=notes), report
            )
    if json:
        content = {"read": samples.attrs["summary"], "findings": result.findings, "samples": table}
        content |= {"explained": result.explained, "grid_gaps": result.grid_gaps, "warnings": notes}
        formats.write(formats.as_json(content))
        return
    for finding in result.findings:
        show(finding)
    if n_odd := result.samples["odd"].sum():
        show()
        show_table(odd_curve_table(result.samples, _MOST_ODD))
        if n_odd > _MOST_ODD:
            show(f"and {n_odd - _MOST_ODD:,} more; -o and --json list them all.")


def _inspect_model(path: str, report: Path | None, json: bool) -> None:
    from ..io.model_file import load
    from ..lab import ModelFacts
    from . import formats
    from .fit import show_summary

    model = load(path)
    facts = ModelFacts.of(model)
    if report is not None:
        from ..report import model_page

        formats.write_page(model_page(model, about=f"From {Path(path).name}.", notes=facts.notes), report)
    if json:
        content = {"model": formats.facts(facts), "summary": facts.summary.reset_index(names="response")}
        formats.write(formats.as_json(content | {"warnings": facts.notes}))
        return
    for label, words in [*facts.lines(), *(("note", note) for note in facts.notes)]:
        show(f"{label + ':':<18}{words}")
    if len(facts.summary):
        show()
        show_summary(model)
