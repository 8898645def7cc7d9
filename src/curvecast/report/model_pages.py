"""The page of a fitted model."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..errors import CurvecastError, listing
from ..lab import ModelFacts
from .choosing import held_out_rows, part_for
from .curve_plots import (
    MOST_CURVES,
    curve_of,
    has_curve,
    plot_classes,
    plot_coefficient,
    plot_curves,
    plot_importance,
    plot_suspects,
)
from .rendering import Listing, Picture, Section, render
from .tables import (
    choices,
    confusion_table,
    error_table,
    suspect_table,
    suspects_in_words,
    text_table,
    validation_scheme,
)
from .validation_plots import (
    plot_comparison,
    plot_confusion,
    plot_predictions,
    plot_residuals,
    plot_selection,
)
from .wording import USUAL_LEVEL, is_one_class

MOST_RESPONSES = 6
_MOST_SUSPECTS = 50
_SCORES = {
    "regressor": "RMSE is the typical error, in the target's units. Bias is the mean of predicted minus measured. "
    "RPD is the target's standard deviation over the RMSE: 1 is no better than the mean.",
    "classifier": 'In "right, by class" every class counts the same, however small. Log loss judges the '
    "probabilities: 0 is perfect.",
}


def model_page(model: Any, *, about: str = "", notes: Sequence[str] = ()) -> str:
    """The HTML report of a fitted model. `about` and `notes` go under the title."""
    return regression_page(model, None, about=about, notes=notes)


def regression_page(model: Any, X: Any = None, *, about: str = "", notes: Sequence[str] = ()) -> str:
    """As `model_page`, but drawing the curves of X, the table that the model was fitted on."""
    facts = ModelFacts.of(model)
    if facts.summary.empty:  # a forecaster, or too few rows to validate
        return render(f"A curvecast {facts.kind}", about, [facts_section(facts)], notes)
    noun = "Calibration" if model.kind == "regressor" else "Classifier"
    title = f"{noun} of {listing(model.response_names_, most=4)}"
    return render(title, about, model_sections(model, X), notes, facts.history[-1:])


def facts_section(facts: ModelFacts) -> Section:
    rows = [list(line) for line in facts.lines()]
    return Section("The model", lead=Listing("The model", text_table(["", ""], [], rows)))


def model_sections(model: Any, X: Any = None) -> list[Section]:
    summary, suspects, names = model.summary(), model.suspects(), model.response_names_
    X = model.fit_.samples.curves if X is None else X
    errors = Listing(
        "Errors", error_table(summary), f"Replicates are held out together. {_SCORES[model.kind]}"
    )
    sections = (
        [] if is_one_class(model) else [Section(f"Error to expect {validation_scheme(model)}", lead=errors)]
    )
    if len(names) > MOST_RESPONSES:
        sections[0].paragraphs.append(f"The plots are of the first {MOST_RESPONSES} of {len(names)} targets.")
    for name in names[:MOST_RESPONSES]:
        section, odd = Section(name, choices(model, name)), suspects[suspects["response"] == name]
        if model.kind == "regressor":
            section.pictures = _number_pictures(model, name, "pls_rmse" in summary)
        elif not is_one_class(model):
            section.lead = Listing("Confusion matrix", confusion_table(model.confusion()))
            caption = "Each row as classified without its own sample. Off the diagonal are the mistakes."
            section.pictures = [
                Picture("Confusion matrix", caption, partial(plot_confusion, model.confusion()))
            ]
        if not is_one_class(model):
            section.pictures += _choice_pictures(model, name)
        if has_curve(model) and X is not None:
            section.pictures += _curve_pictures(model, X, name, len(odd) > 0)
        if len(odd):
            section.detail = _suspects(odd)
        else:
            section.paragraphs.append("No training row is suspect.")
        sections.append(section)
    return [*sections, facts_section(ModelFacts.of(model))]


def _number_pictures(model: Any, name: str, has_pls: bool) -> list[Picture]:
    level: float | None = USUAL_LEVEL
    seen = "Each sample as predicted without its own reference value."
    if held_out_rows(model, name)[1]["set_aside"].any():
        seen += " Rows that were set aside are not drawn."
    try:
        held_out_rows(model, name, level)
    except CurvecastError as error:
        level, seen = None, f"{seen} There are no intervals. {error}"
    pictures = [
        Picture("Predicted against measured", seen, partial(plot_predictions, model, name, level=level)),
        Picture(
            "Residuals",
            "A trend or a funnel shows where the model is weak.",
            partial(plot_residuals, model, name),
        ),
    ]
    if has_pls:
        caption = "Held-out errors on the same samples. The curve that rises sooner is the better model."
        pictures.append(Picture("Comparison with PLS", caption, partial(plot_comparison, model, name)))
    return pictures


def _choice_pictures(model: Any, name: str) -> list[Picture]:
    """What was chosen, and what the model reads."""
    part, caption = part_for(model, name)[0], "The validation score of each candidate setting."
    if "weight" in part.cv_results_:
        caption = "The fits that the model combines, by their weight in it."
    pictures = [Picture("Selection", caption, partial(plot_selection, model, name))]
    if model.fit_.schema.is_one_curve and model.fit_.samples.curves is not None:
        caption = "How much of the predictions' variation goes when a stretch of the curve is taken out."
        response = name if model.kind == "regressor" else None
        pictures.append(
            Picture("Wavelengths that matter", caption, partial(plot_importance, model, response))
        )
    if hasattr(part, "pretreatment_"):
        caption = (
            f"The prediction is a constant plus the sum of this vector times the curve, pre-treated by "
            f"{np.ravel(part.pretreatment_)[0]}."
        )
        pictures.append(Picture("Regression vector", caption, partial(plot_coefficient, model, name)))
    elif hasattr(part, "coef_"):
        caption = "The prediction is a constant plus the integral of this function times the curve."
        pictures.append(Picture("Coefficient function", caption, partial(plot_coefficient, model, name)))
    return pictures


def _curve_pictures(model: Any, X: Any, name: str, has_suspects: bool) -> list[Picture]:
    curves, grid = curve_of(model, X)
    rows = held_out_rows(model, name)[1]
    rows = rows[~rows["set_aside"]] if "set_aside" in rows else rows
    curves, y = curves.iloc[rows["position"]], pd.Series(rows["measured"].to_numpy(), name=name)
    if model.kind == "classifier":
        caption = "Each class's mean curve, in a band that holds 80% of its curves; at most the six largest classes."
        pictures = [Picture("Curves", caption, partial(plot_classes, curves, y, grid=grid))]
    else:
        some = f"{MOST_CURVES} of the {len(rows):,}" if len(rows) > MOST_CURVES else f"The {len(rows)}"
        caption = f"{some} training curves, coloured by {name}."
        pictures = [Picture("Curves", caption, partial(plot_curves, curves, y, grid=grid))]
    if has_suspects:
        caption = "An odd curve is far from all others. An odd reference value is far from its prediction."
        pictures.append(Picture("Suspect samples", caption, partial(plot_suspects, model, X, name)))
    return pictures


def _suspects(odd: pd.DataFrame) -> Listing:
    caption = "Check each, and correct or remove only those that are wrong."
    if len(odd) > _MOST_SUSPECTS:
        caption = f"The {_MOST_SUSPECTS} with the largest errors. {caption}"
    return Listing(
        suspects_in_words(odd), suspect_table(odd, _MOST_SUSPECTS), caption, is_folded=len(odd) > 12
    )
