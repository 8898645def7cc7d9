"""Whether numbers are a scale, such as wavelengths or row numbers, rather than measurements."""

import numpy as np


def is_axis(values: np.ndarray) -> bool:
    """Whether numbers rise or fall in steps as even as those of an instrument's scale."""
    steps = np.diff(values)
    if len(values) < 3 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    # Each step against its neighbour: a scale even in wavenumber drifts in wavelength, and may have a gap.
    return bool(np.mean(np.abs(steps[1:] / steps[:-1] - 1) < 0.02) >= 0.7)


def is_counter(values: np.ndarray) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())
