"""Whether numbers are a scale, such as wavelengths or row numbers, rather than measurements."""

import numpy as np


def is_axis(values: np.ndarray) -> bool:
    """Whether numbers rise or fall in steps as even as those of an instrument's scale."""
    steps = np.diff(values)
    if len(values) < 3 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    # Each step against its neighbour: a scale even in wavenumber drifts in wavelength, and may have a gap.
    return bool(np.mean(np.abs(steps[1:] / steps[:-1] - 1) < 0.02) >= 0.7)


def is_smooth_scale(values: np.ndarray) -> bool:
    """As `is_axis`, but allowing for rounded numbers, repeated points and detectors that overlap."""
    steps = np.diff(values)
    if len(values) < 3 or not np.isfinite(steps).all():
        return False
    steps = steps[steps != 0]
    ratios = steps[1:] / steps[:-1]
    return len(steps) >= max(2, 0.7 * (len(values) - 1)) and bool(
        np.mean(np.sign(steps) == np.sign(np.median(steps))) >= 0.9
        and np.mean((ratios > 0.6) & (ratios < 1.6)) >= 0.8
    )


def is_counter(values: np.ndarray) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())
