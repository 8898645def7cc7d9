"""`curvecast update` and `curvecast transfer`, which each make a new model from an old one."""

from pathlib import Path
from typing import Annotated, Any

from .destinations import check_destinations
from .options import CurveReading, Json, ModelFile, Report, Targets, argument, option
from .terminal import heard_warnings, progress, show, tell

NewModel = Annotated[
    Path, option("MODEL", "The new model's file. The old one stays as it is.", "--output", "-o")
]


def update(
    model_file: ModelFile,
    data: Annotated[str, argument("DATA", "New curves with reference values, in any form that fit reads.")],
    output: NewModel,
    reading: CurveReading,
    target: Targets = None,
    group: Annotated[str | None, option("COLUMN", "The new rows' groups, as in fit.")] = None,
    censored: Annotated[str | None, option("COLUMN", "1 or true where the target is a lower bound.")] = None,
    report: Report = None,
    json: Json = False,
) -> None:
    """Add samples from another season, site or instrument, and say how the error changed.

    \b
    curvecast update fat.model autumn.csv -o fat-2.model
    """
    from .. import lab
    from ..io.model_file import save
    from . import columns, formats, saved
    from .roles import Roles

    check_destinations([model_file, data, reading.references], {"--output": output, "--report": report})
    model = saved.curve_model(model_file)
    with heard_warnings() as notes, progress("Updating"):
        samples, X = saved.read_for(model, data, reading)
        arguments = columns.row_arguments(samples, Roles(group=group, censored=censored))
        updated = lab.update(model, X, saved.reference_values(samples, model, target), **arguments)
        save(updated, output)
        tell(f"Saved the new model as {output}.")
        if report is not None:
            from ..report import model_page

            about = f"Updated from {Path(model_file).name} with {formats.about(data, samples)}"
            formats.write_page(model_page(updated, about=about, notes=notes), report)
    _give(updated, samples.attrs["summary"], notes, json)


def transfer(
    model_file: ModelFile,
    old: Annotated[str, option("STANDARDS", "About ten samples, scanned on the model's instrument.")],
    new: Annotated[str, option("STANDARDS", "The same samples, with the same ids, on the other one.")],
    output: NewModel,
    reading: CurveReading,
    report: Report = None,
    json: Json = False,
) -> None:
    """Make a model for a second instrument, with no new reference values.

    \b
    curvecast transfer fat.model --old first.csv --new second.csv -o second.model
    """
    import pandas as pd

    from .. import lab
    from ..io.model_file import save
    from . import formats, saved

    check_destinations([model_file, old, new, reading.references], {"--output": output, "--report": report})
    model = saved.curve_model(model_file)
    with heard_warnings() as notes, progress("Transferring"):
        (old_samples, first), (new_samples, second) = (
            saved.read_for(model, path, reading) for path in (old, new)
        )
        if isinstance(first.index, pd.RangeIndex) or isinstance(second.index, pd.RangeIndex):
            tell("Without ids in both files, the standards are paired in their order.")
            first, second = first.reset_index(drop=True), second.reset_index(drop=True)
        moved = lab.transfer(model, first, second)
        save(moved, output)
        tell(f"Saved the new model as {output}.")
        if report is not None:
            from ..report import transfer_page

            about = (
                f"Transferred from {Path(model_file).name}. Old scans from {formats.about(old, old_samples)} "
                f"New scans from {formats.about(new, new_samples)}"
            )
            formats.write_page(transfer_page(moved, first, second, about=about, notes=notes), report)
    _give(moved, {"old": old_samples.attrs["summary"], "new": new_samples.attrs["summary"]}, notes, json)


def _give(model: Any, read: Any, notes: list[str], json: bool) -> None:
    from ..lab import ModelFacts
    from . import formats

    step = model.fit_.provenance.history[-1]
    if not json:
        return show(step.description)
    content = {
        "read": read,
        "model": formats.facts(ModelFacts.of(model)),
        "summary": model.summary().reset_index(names="response"),
        "change": step.errors,
    }
    return formats.write(formats.as_json(content | {"warnings": notes}))
