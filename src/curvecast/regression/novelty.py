"""One scale for several measures of how strange a curve is."""

import numpy as np

_FALSE_ALARMS = 0.01
_TAIL = 0.2  # the share of the training rows from which a measure's tail is learned
_SLOWEST_DECAY = 0.02


def novelty(measures: np.ndarray, held_out_measures: np.ndarray) -> np.ndarray:
    """A score for each row of `measures` that about 1% of ordinary curves push over 1.

    Both arrays are (rows, measures); the second holds the training rows', each taken without its own group.
    The logarithm of each measure gets an exponential tail, so that all can be compared by how far out they
    are. The limit is the conformal quantile of the farthest, continued along the tail in small samples.
    """
    start = np.quantile(held_out_measures, 1 - _TAIL, axis=0)
    start = np.where(start > 0, start, np.maximum(held_out_measures.max(axis=0), 1e-150))
    logs, held_out_logs = (np.log(np.maximum(each / start, 1)) for each in (measures, held_out_measures))
    tail = np.sort(held_out_logs, axis=0)[-max(1, round(_TAIL * len(held_out_logs))) :]
    # Capped, so that gross outliers among the training rows do not hide others of their kind.
    decay = np.maximum(np.minimum(tail, 4 * np.median(tail, axis=0)).mean(axis=0), _SLOWEST_DECAY)
    scores = np.sort((held_out_logs / decay).max(axis=1))
    expected_alarms = (len(scores) + 1) * _FALSE_ALARMS
    limit = np.interp(len(scores) - expected_alarms, np.arange(len(scores)), scores) - min(
        0, np.log(expected_alarms)
    )
    by_the_tails = np.log(_TAIL * measures.shape[1] / _FALSE_ALARMS)
    return (logs / decay).max(axis=1) / np.clip(limit, 1, 1.5 * by_the_tails)
