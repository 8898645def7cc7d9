"""The page of a fitted regressor."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from ..errors import CurvecastError, listing
from .choosing import held_out_rows, part_for
from .curve_plots import MOST_CURVES, curve_of, has_curve, plot_coefficient, plot_curves, plot_suspects
from .rendering import Listing, Picture, Section, render
from .tables import choices, error_table, suspect_table
from .validation_plots import plot_comparison, plot_predictions, plot_residuals, plot_selection
from .wording import USUAL_LEVEL

_MOST_RESPONSES = 6
_MOST_SUSPECTS = 50
_SCORES = (
    "By cross-validation, with replicates and identical curves held out together. RMSE is the typical error, in "
    "the target's units. Bias is the mean of predicted minus measured. RPD is the target's standard deviation "
    "over the RMSE: 1 is no better than the mean."
)


def regression_page(model: Any, X: Any, *, about: str = "", notes: Sequence[str] = ()) -> str:
    """The HTML report of a regressor and the X it was fitted on. `about` and `notes` go under the title."""
    summary, suspects = model.summary(), model.suspects()
    names = list(summary.index)
    overview = Section(
        "Error to expect on new samples", lead=Listing("Errors", error_table(summary), _SCORES)
    )
    if len(names) > _MOST_RESPONSES:
        overview.paragraphs.append(f"The plots are of the first {_MOST_RESPONSES} of {len(names)} targets.")
    sections = [overview]
    for name in names[:_MOST_RESPONSES]:
        section = Section(name, choices(summary, name, len(X)))
        section.pictures = _validation_pictures(model, name, "pls_rmse" in summary)
        odd = suspects[suspects["response"] == name]
        if has_curve(model):
            section.pictures += _curve_pictures(model, X, name, len(odd) > 0)
        if len(odd):
            section.detail = _suspects(odd)
        else:
            section.paragraphs.append("No training row is suspect.")
        sections.append(section)
    return render(f"Calibration of {listing(names, most=4)}", about, sections, notes)


def _validation_pictures(model: Any, name: str, has_pls: bool) -> list[Picture]:
    level: float | None = USUAL_LEVEL
    seen = "Each sample as predicted without its own reference value."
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
    selection = "The validation score of each candidate setting."
    if has_pls:
        selection = "The fits that the model combines, by their weight in it."
        caption = "Held-out errors on the same samples. The curve that rises sooner is the better model."
        pictures.append(Picture("Comparison with PLS", caption, partial(plot_comparison, model, name)))
    pictures.append(Picture("Selection", selection, partial(plot_selection, model, name)))
    if hasattr(part_for(model, name)[0], "coef_"):
        caption = "The prediction is a constant plus the integral of this function times the curve."
        pictures.append(Picture("Coefficient function", caption, partial(plot_coefficient, model, name)))
    return pictures


def _curve_pictures(model: Any, X: Any, name: str, has_suspects: bool) -> list[Picture]:
    curves, grid = curve_of(model, X)
    rows = held_out_rows(model, name)[1]
    y = pd.Series(rows["measured"].to_numpy(), rows["position"], name=name).reindex(range(len(curves)))
    some = f"{MOST_CURVES} of the {len(rows):,}" if len(rows) > MOST_CURVES else f"The {len(rows)}"
    caption = f"{some} training curves, coloured by {name}."
    pictures = [Picture("Curves", caption, partial(plot_curves, curves, y, grid=grid))]
    if has_suspects:
        caption = "An odd curve is far from all others. An odd reference value is far from its prediction."
        pictures.append(Picture("Suspect samples", caption, partial(plot_suspects, model, X, name)))
    return pictures


def _suspects(odd: pd.DataFrame) -> Listing:
    caption = "The model keeps them all. Check each, and correct or remove only those that are wrong."
    if len(odd) > _MOST_SUSPECTS:
        caption = f"The {_MOST_SUSPECTS} with the largest errors. {caption}"
    table = suspect_table(odd, _MOST_SUSPECTS)
    return Listing(f"Suspect rows ({len(odd):,})", table, caption, is_folded=len(odd) > 12)
