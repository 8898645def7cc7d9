"""`curvecast fit`."""

from pathlib import Path
from typing import Annotated, Any

from ..errors import CurvecastError
from ..report.wording import is_one_class
from .destinations import check_destinations
from .options import CurveReading, FitOptions, Json, Report, argument, option
from .roles import Roles
from .terminal import heard_warnings, progress, show, show_table, tell

_MOST_SUSPECTS = 10


def fit(
    data: Annotated[
        str, argument("DATA", "A table of curves, or a folder of spectra; - for standard input.")
    ],
    target: Annotated[list[str], option("COLUMNS", "The column to predict, or several.", "--target", "-t")],
    roles: Roles,
    model_options: FitOptions,
    reading: CurveReading,
    classify: Annotated[
        bool, option("", "Take a target of numbers for classes, as words are.", "--classify")
    ] = False,
    output: Annotated[Path | None, option("MODEL", "Save the model, for predict.", "--output", "-o")] = None,
    report: Report = None,
    json: Json = False,
) -> None:
    """Tune a model of numbers or of classes, and print the error to expect on new samples.

    \b
    curvecast fit examples/tecator.csv --target fat
    curvecast fit examples/tecator.csv -t fat,water -o m.model --report m.html
    curvecast fit examples/tecator.csv -t fat --model pls --range 900:1000
    curvecast fit spectra/ --references lab.xlsx -t protein --group batch
    """
    from ..io.model_file import save
    from . import columns, formats, models
    from .targets import read_target

    check_destinations([data, reading.references], {"--output": output, "--report": report})
    roles.check()
    with heard_warnings() as notes, progress("Fitting"):
        samples = columns.read_samples(data, reading, has_curve=not models.names_distances(model_options))
        targets = columns.named_columns(samples, target)
        y, is_classes = read_target(samples, targets, classify)
        if is_classes and roles.censored is not None:
            raise CurvecastError("--censored has no effect on classes: leave it out.")
        model = models.estimator_of(model_options, roles.mixing, is_classes)
        X = columns.training_predictors(samples, targets, roles, model)
        model.fit(X, y, **columns.row_arguments(samples, roles))
        summary, suspects = model.summary(), model.suspects()
        if output is not None:
            save(model, output)
            tell(f"Saved the model as {output}.")
        if report is not None:
            from ..report import model_page

            formats.write_page(model_page(model, about=formats.about(data, samples), notes=notes), report)
    if json:
        result = {"read": samples.attrs["summary"], "summary": summary.reset_index(names="response")}
        if is_classes:
            result["confusion"] = model.confusion().stack().reset_index(name="count")
        formats.write(formats.as_json(result | {"suspects": suspects, "warnings": notes}))
    else:
        show_summary(model)
        _show_suspects(suspects)
        if output is None:
            tell("Add -o FILE to keep the model for `curvecast predict`.")


def show_summary(model: Any) -> None:
    from ..report.tables import choices, confusion_table, error_table, validation_scheme

    if not is_one_class(model):
        show(f"Error to expect {validation_scheme(model)}:")
        show_table(error_table(model.summary()))
        show()
        if model.kind == "classifier":
            show("Measured classes, by their held-out prediction:")
            show_table(confusion_table(model.confusion()))
            show()
    for response in model.response_names_:
        for line in choices(model, response):
            show(line)


def _show_suspects(suspects: Any) -> None:
    from ..report.tables import suspect_table, suspects_in_words

    if len(suspects):
        show()
        show(f"{suspects_in_words(suspects)}:")
        show_table(suspect_table(suspects, _MOST_SUSPECTS))
        if len(suspects) > _MOST_SUSPECTS:
            show(f"and {len(suspects) - _MOST_SUSPECTS:,} more; --json lists them all.")
