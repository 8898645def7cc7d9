"""`curvecast fit`."""

from pathlib import Path
from typing import Annotated, Any

from .destinations import check_destinations
from .options import CurveReading, Json, ModelOptions, Report, argument, option
from .roles import Roles
from .terminal import heard_warnings, progress, show, show_table, tell

_MOST_SUSPECTS = 10


def fit(
    data: Annotated[
        str, argument("DATA", "A table of curves, or a folder of spectra; - for standard input.")
    ],
    target: Annotated[list[str], option("COLUMNS", "The column to predict, or several.", "--target", "-t")],
    roles: Roles,
    model_options: ModelOptions,
    reading: CurveReading,
    output: Annotated[Path | None, option("MODEL", "Save the model, for predict.", "--output", "-o")] = None,
    report: Report = None,
    json: Json = False,
) -> None:
    """Tune a model, and print the error to expect on new samples.

    \b
    curvecast fit examples/tecator.csv --target fat
    curvecast fit examples/tecator.csv -t fat,water -o m.model --report m.html
    curvecast fit examples/tecator.csv -t fat --semimetric derivative:2
    curvecast fit spectra/ --references lab.xlsx -t protein --group batch
    """
    from ..io.model_file import save
    from . import columns, formats, models

    check_destinations([data, reading.references], {"--output": output, "--report": report})
    roles.check()
    model = models.regressor_of(model_options, roles.mixing)
    with heard_warnings() as notes, progress("Fitting"):
        samples = columns.read_samples(data, reading, has_curve=not models.takes_distances(model))
        targets = columns.named_columns(samples, target)
        X = columns.training_predictors(samples, targets, roles, model)
        model.fit(X, **columns.fit_arguments(samples, targets, roles))
        summary, suspects = model.summary(), model.suspects()
        if output is not None:
            save(model, output)
            tell(f"Saved the model as {output}.")
        if report is not None:
            from ..report import regression_page

            page = regression_page(model, X, about=formats.about(data, samples), notes=notes)
            formats.write_page(page, report)
    if json:
        result = {"read": samples.attrs["summary"], "summary": summary.reset_index(names="response")}
        formats.write(formats.as_json(result | {"suspects": suspects, "warnings": notes}))
    else:
        _show_fit(summary, suspects, len(samples))
        if output is None:
            tell("Add -o FILE to keep the model for `curvecast predict`.")


def _show_fit(summary: Any, suspects: Any, n_rows: int) -> None:
    from ..report.tables import choices, error_table, suspect_table

    show("Error to expect on new samples, by cross-validation:")
    show_table(error_table(summary))
    show()
    for response in summary.index:
        for line in choices(summary, response, n_rows):
            show(line)
    if len(suspects):
        show()
        show(f"Suspect rows, all kept in the model ({len(suspects):,}):")
        show_table(suspect_table(suspects, _MOST_SUSPECTS))
        if len(suspects) > _MOST_SUSPECTS:
            show(f"and {len(suspects) - _MOST_SUSPECTS:,} more; --json lists them all.")
