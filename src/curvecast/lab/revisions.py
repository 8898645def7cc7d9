"""A new model from an old one and other samples, with a record of the step."""

from dataclasses import replace
from typing import Any

from ..errors import warn
from ..estimators.fitted import FittedModel, Revision
from .verdicts import figure


def revised(
    model: Any, fitted: FittedModel, action: str, description: str, errors: list[dict[str, Any]]
) -> Any:
    """The old model's estimator around the new fit. Notes that the old model had are not news, and no warning."""
    earlier = model.fit_.provenance
    step = Revision(action, fitted.provenance.fitted_at or "", earlier.data_sha256, description, errors)
    for note in fitted.notes:
        if note not in model.fit_.notes:
            warn(note)
    return model.holding(
        replace(fitted, provenance=replace(fitted.provenance, history=[*earlier.history, step]))
    )


def in_words(error: float, model: Any) -> str:
    """An RMSE, or the share of samples that a classifier gets wrong."""
    return f"{error:.1%}" if model.kind == "classifier" else figure(error)
