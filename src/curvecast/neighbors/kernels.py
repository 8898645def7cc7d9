"""The kernels. Constant factors cancel in every fit, so each kernel here is 1 at distance 0."""

import numpy as np

from .._runtime import compiled

KERNELS = ("quadratic", "uniform", "triangular", "biweight", "tricube", "gaussian")
QUADRATIC, UNIFORM, TRIANGULAR, BIWEIGHT, TRICUBE, GAUSSIAN = range(len(KERNELS))

# Squared distances this close are tied. Without it, a change of units would break ties by rounding.
TIE = 1e-8
# Beyond 30 bandwidths a Gaussian weight is under 1e-195, and sums of such weights underflow.
_GAUSSIAN_SUPPORT = 30.0**2


def squared_support(kernel: int) -> float:
    """The (d/h)² from which a kernel's weights are 0."""
    return {UNIFORM: 1 + TIE, GAUSSIAN: _GAUSSIAN_SUPPORT}.get(kernel, 1 - TIE)


@compiled
def kernel_weights(kernel: int, squared: np.ndarray, squared_radius: float, out: np.ndarray) -> None:
    """Write K(d / h) into `out`, given finite d² and h². Only the uniform kernel takes h = 0."""
    scale = 1.0 / squared_radius
    count = len(squared)
    if kernel == QUADRATIC:
        for j in range(count):
            out[j] = _inside(1.0 - squared[j] * scale)
    elif kernel == UNIFORM:
        edge = squared_radius * (1 + TIE)
        for j in range(count):
            out[j] = 1.0 if squared[j] <= edge else 0.0
    elif kernel == TRIANGULAR:
        for j in range(count):
            out[j] = _inside(1.0 - np.sqrt(squared[j] * scale))
    elif kernel == BIWEIGHT:
        for j in range(count):
            root = _inside(1.0 - squared[j] * scale)
            out[j] = root * root
    elif kernel == TRICUBE:
        for j in range(count):
            ratio = squared[j] * scale
            root = _inside(1.0 - ratio * np.sqrt(ratio))
            out[j] = root * root * root
    else:
        for j in range(count):
            ratio = squared[j] * scale
            out[j] = np.exp(-ratio / 2) if ratio < _GAUSSIAN_SUPPORT else 0.0


@compiled
def _inside(margin: float) -> float:
    return margin if margin > TIE / 4 else 0.0
