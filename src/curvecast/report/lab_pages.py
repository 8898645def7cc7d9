"""The pages of an inspection, a selection, a validation and a transfer."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from ..errors import listing
from ..lab.inspection import inspect_curves
from .curve_plots import MOST_CURVES
from .lab_plots import (
    plot_distances,
    plot_odd_curves,
    plot_scores,
    plot_standards,
    plot_validation,
    plot_validation_errors,
)
from .lab_tables import batch_table, odd_curve_table, prediction_table, validation_table, worst_table
from .model_pages import MOST_RESPONSES, facts_section, model_sections
from .rendering import Listing, Picture, Section, render
from .tables import confusion_table, text_table
from .validation_plots import plot_confusion

_MOST_ODD = 50
_WORST = 5
_MOST_LISTED = 1000
_SCORES = {
    "regressor": "Replicate scans count as one sample. RMSEP is the typical error, in the target's units. Bias is the "
    "mean of predicted minus measured, and SEP the scatter around it. The slope is that of measured on predicted. "
    "RPD is these samples' standard deviation over the RMSEP.",
    "classifier": "Replicate scans count as one sample. A sample of a class that the model lacks should be flagged.",
}


def inspection_page(inspection: Any, *, about: str = "", notes: Sequence[str] = ()) -> str:
    """The HTML report of `inspect`'s result for curves."""
    samples, n_odd = inspection.samples, inspection.samples["odd"].sum()
    some = f"{MOST_CURVES} of the ordinary curves are drawn. " if len(samples) - n_odd > MOST_CURVES else ""
    filled = "Missing points are interpolated." if samples["missing"].any() else ""
    section = Section("What the curves show", list(inspection.findings))
    section.pictures = [
        Picture(
            "Curves",
            some + filled,
            partial(plot_odd_curves, inspection),
            is_wide=True,
        ),
        Picture(
            "Scores",
            "The two directions in which the curves vary most. Clusters are often batches, products or instruments.",
            partial(plot_scores, inspection),
        ),
        Picture(
            "Distances",
            "Far to the right is an extreme sample of the usual kind; far up, one of another kind, or a bad scan.",
            partial(plot_distances, inspection),
        ),
    ]
    if n_odd:
        caption = "The oddest first. About 1% of good curves have a novelty just over 1; scan those far above it again."
        section.detail = Listing(
            f"Odd curves ({n_odd:,})", odd_curve_table(samples, _MOST_ODD), caption, n_odd > 12
        )
    return render(f"A look at {len(samples):,} curves", about, [section], notes)


def selection_page(X: Any, picks: Any, *, about: str = "", notes: Sequence[str] = ()) -> str:
    """The HTML report of the positions that `select_samples` picked among the curves X."""
    inspection = inspect_curves(X)
    caption = "The first picks are numbered. They were chosen in more directions than these two."
    section = Section("The selected samples")
    section.pictures = [Picture("Scores", caption, partial(plot_scores, inspection, picks), is_wide=True)]
    rows = [[str(name), str(rank)] for rank, name in enumerate(inspection.samples.index[picks], start=1)]
    section.detail = Listing("The most useful first", text_table(["id"], ["rank"], rows))
    return render(f"{len(picks):,} of {len(inspection.samples):,} curves to measure", about, [section], notes)


def validation_page(result: Any, *, about: str = "", notes: Sequence[str] = ()) -> str:
    """The HTML report of `validate`'s result: what a lab files, with the model's date, data hash and version."""
    names = list(result.summary.index)
    sections = [
        Section(
            "On the new samples", lead=Listing("Scores", validation_table(result), _SCORES[result.model.kind])
        )
    ]
    if result.model.kind == "classifier":
        caption = "Scans by their measured and their predicted class."
        sections[0].pictures = [
            Picture("Confusion matrix", caption, partial(plot_confusion, result.confusion))
        ]
        sections[0].detail = Listing(
            "The matrix as a table", confusion_table(result.confusion), is_folded=True
        )
    else:
        sections += [_response_section(result, name) for name in names[:MOST_RESPONSES]]
    if result.by_batch is not None:
        sections.append(Section("By batch", lead=Listing("By batch", batch_table(result))))
    samples = Section("Samples")
    if len(result.worst(_WORST)):
        samples.lead = Listing("The worst samples", worst_table(result, _WORST), "The worst samples.")
    listed = result.predictions.head(_MOST_LISTED)
    extent = "All" if len(listed) == len(result.predictions) else "The first"
    samples.detail = Listing(
        f"{extent} {len(listed):,} results", prediction_table(result, listed), is_folded=True
    )
    about = f"{about} Validated on {datetime.now(UTC):%Y-%m-%d}.".strip()
    sections += [samples, facts_section(result.model)]
    return render(
        f"Validation of {listing(names, most=4)}", about, sections, notes, result.verdict.split("\n")
    )


def _response_section(result: Any, name: str) -> Section:
    pictures = [
        Picture(
            "Predicted against measured",
            "Intervals are drawn for the samples that were not flagged.",
            partial(plot_validation, result, name),
        ),
        Picture(
            "Errors",
            "While the model holds, about 19 of 20 lie in the band. A trend shows drift.",
            partial(plot_validation_errors, result, name),
        ),
    ]
    return Section(name, pictures=pictures)


def transfer_page(model: Any, old: Any, new: Any, *, about: str = "", notes: Sequence[str] = ()) -> str:
    """The HTML report of a transferred model, and of the standards' scans that `transfer` was given."""
    caption = "The model was fitted again on its training curves, changed as these differ."
    picture = Picture("On both instruments", caption, partial(plot_standards, old, new), is_wide=True)
    sections = [Section("The standards", pictures=[picture]), *model_sections(model)]
    return render(
        f"Transfer of {listing(model.response_names_, most=4)}", about, sections, notes, model.history_[-1:]
    )
