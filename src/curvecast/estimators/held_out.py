"""The frame of a regressor's training rows, as validation saw them."""

import numpy as np
import pandas as pd

from ..trust import AssessedFit
from ..trust.suspects import odd_responses
from .samples import Samples


def held_out_rows(
    samples: Samples, name: str, part: AssessedFit, column: int, levels: dict[str, float]
) -> pd.DataFrame:
    """`levels` has each interval's level, by the ending of its columns' names."""
    training, predicted, baseline = part.training, part.validation.held_out, part.fit.baseline
    positions, expected = training.positions, part.error_scale.expected
    odd_curves = part.odd_curves
    odd_values = odd_responses(part.error_scale, predicted, training) | part.gross_errors()
    if len(part.set_aside):
        # The fit has not seen these rows, so its own predictions are held-out ones.
        assert samples.curves is not None
        curves, embedding = training.queries(samples.curves[part.set_aside]), part.fit.embedding
        points = embedding.place(curves)
        positions = np.append(positions, part.set_aside)
        predicted = np.vstack([predicted, part.fit.predict(curves).values])
        expected = np.vstack([expected, part.error_scale.expected_at(embedding, points)])
        odd_curves = np.append(odd_curves, part.novelty.scores(embedding, curves, points).max(axis=1) > 1)
        odd_values = np.pad(odd_values, [(0, len(curves)), (0, 0)], constant_values=True)
    columns = {
        "response": name,
        "id": samples.index[positions],
        "position": positions,
        "measured": samples.responses[positions, part.columns[column]],
        "predicted": predicted[:, column],
        "odd_curve": odd_curves,
        "odd_response": odd_values[:, column],
        "set_aside": np.arange(len(positions)) >= len(training),
    }
    for ending, level in levels.items():
        low, high = part.bounds(predicted, expected, np.zeros(len(positions)), level)[:, column].T
        columns |= {f"lo{ending}": low, f"hi{ending}": high}
    if baseline is not None:
        columns["pls"] = np.append(baseline.held_out[:, column], np.full(len(part.set_aside), np.nan))
    return pd.DataFrame(columns)[samples.is_real[positions]].sort_values("position")
