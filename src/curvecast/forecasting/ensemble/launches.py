"""A series that was zero for long and has been alive ever since began at its launch."""

import numpy as np

from ..data.series import GriddedSeries

SURE_OF_A_LAUNCH = 8  # after so many values without a zero; fewer may be a run of sparse demand


def since_launch(series: GriddedSeries) -> GriddedSeries:
    is_zero = series.values == 0
    if not is_zero.any():
        return series
    launch = int(np.flatnonzero(is_zero)[-1]) + 1
    before, after = series.values[:launch], series.values[launch:]
    was_dormant = launch >= SURE_OF_A_LAUNCH and not np.nan_to_num(before).any()
    is_alive = np.count_nonzero(after > 0) >= SURE_OF_A_LAUNCH and not np.isnan(after[0])
    return series.latest(len(after)) if was_dormant and is_alive else series
