"""Moving a model to a second instrument."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import CurvecastError
from ..estimators.fitted import FittedModel
from ..estimators.samples import Samples
from ..selection.holdout import Holdout, first_copies, joined
from .arguments import refittable_state
from .instruments import InstrumentDifference
from .model_facts import stated_errors
from .revisions import in_words, revised
from .standards import Standards, regridded

_ROWS_WANTED = 240
_MOST_SCANS = 4
_BLOCKS = 3, 10


def transfer(model: Any, old: Any, new: Any, *, old_grid: Any = None, new_grid: Any = None) -> Any:
    """A model for a second instrument, from about ten standards that were scanned on both.

    `old` holds their scans on the instrument that the model works on, and `new` those on the other. Rows pair by
    a frame's index, else by position. No reference values are needed, and the grids may differ.

    The training curves are turned into simulated scans of the new instrument, and the model is fitted again on
    those. So its stated error, intervals and flags are for the new instrument. As `update` does, it fits with
    the model's parameters as they are now.
    """
    earlier = refittable_state(model, "transfer")
    if not earlier.schema.is_one_curve:
        raise CurvecastError(
            "transfer needs a model of one curve, and this one reads other columns too: fit it on the curve "
            "alone, or add samples from the new instrument with update."
        )
    standards = Standards.of(model, old, new, old_grid, new_grid)
    fitted = model.fitted_on(standards.schema, earlier.target, _simulated(earlier, standards))

    before, after = stated_errors(model), stated_errors(model.holding(fitted))
    errors = [
        {"response": name, "stated_before": before[name].error, "stated_after": after[name].error}
        for name in before
    ]
    sentences = [f"Transferred to another instrument with {len(standards.ids)} standards."] + [
        f"For {name}, the error to expect there is {in_words(after[name].error, model)}, where it was "
        f"{in_words(before[name].error, model)}."
        for name in before
    ]
    moved = revised(model, fitted, "transfer", " ".join(sentences), errors)
    return (
        moved
        if standards.schema is earlier.schema
        else moved.set_params(grid=standards.schema.columns.given_grid)
    )


def _simulated(earlier: FittedModel, standards: Standards) -> Samples:
    """The samples as the new instrument might scan them. Few samples are scanned several times."""
    samples = earlier.samples
    assert samples.curves is not None
    ascending = np.argsort(standards.schema.columns.curve_grid())
    difference = InstrumentDifference.of(standards.old[:, ascending], standards.new[:, ascending])
    curves = difference.expected(regridded(samples.curves, earlier.schema, standards.schema)[:, ascending])

    replicates = joined(earlier.samples.replicates(earlier.schema).labels, first_copies(samples.curves))
    blocks = _blocks(samples, replicates, len(difference.contrasts))
    # Replicates share a draw, so that they stay close enough to be found again.
    _, firsts, draws = np.unique([replicates, blocks], axis=1, return_index=True, return_inverse=True)
    n_scans = int(np.clip(_ROWS_WANTED // len(earlier.fullest_part.training), 1, _MOST_SCANS))
    n_scans = n_scans if samples.originals is None else 1
    random = np.random.default_rng(len(earlier.provenance.history))
    scans = np.vstack(
        [curves + difference.scatter(blocks[firsts], random)[draws.ravel()] for _ in range(n_scans)]
    )

    sources = np.tile(np.arange(len(samples)), n_scans)
    return replace(
        samples.take(sources),
        curves=scans.take(np.argsort(ascending), axis=1),
        ids=samples.index[sources],
        originals=sources if samples.originals is None else samples.originals,
        blocks=blocks[sources],
    )


def _blocks(samples: Samples, replicates: np.ndarray, n_contrasts: int) -> np.ndarray:
    """The rows that validation will hold out together: the user's batches, or samples dealt out by their response."""
    assert samples.curves is not None
    if samples.groups is not None and samples.has_batches:
        return np.unique(samples.groups, return_inverse=True)[1]
    if samples.blocks is not None:
        return samples.blocks
    together = replicates if samples.groups is None else samples.groups
    holdout = Holdout.of(samples.curves, np.nan_to_num(samples.responses), together)
    return holdout.fold_numbers(int(np.clip(n_contrasts, *_BLOCKS)))
