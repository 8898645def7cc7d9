"""Whether new errors are what a model stated, as one plain sentence.

The tests are those of an NIR validation: Student's t for the bias, and F for the scatter around it. A difference
must also be large enough to matter, since with many samples any difference is significant.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr

from ..errors import listing

HOLDS, BIAS, NEEDS_UPDATING = "holds", "has a bias", "needs updating"
SIGNIFICANCE = 0.05
FEWEST_SAMPLES = 3
_ENOUGH_SAMPLES = 20
_BIAS_THAT_MATTERS = 0.5  # times the stated error; it adds 12% to the RMSE
_GROWTH_THAT_MATTERS = 1.25
_MISTAKES_THAT_MATTER = 0.02
_MOST_FOREIGN_PASSED = 0.25
_GROSS = 4  # times the stated error


class Stated(NamedTuple):
    """The error that a model stated, the samples behind it, and the kurtosis of their errors."""

    error: float
    n_samples: int
    kurtosis: float = 3.0


class Errors(NamedTuple):
    """Predicted minus measured. The `weights` of one sample's scans sum to 1."""

    values: np.ndarray
    weights: np.ndarray

    @property
    def n_samples(self) -> int:
        return round(self.weights.sum())

    @property
    def bias(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.average(self.values**2, weights=self.weights)))

    @property
    def sep(self) -> float:
        """The standard deviation around the bias."""
        if self.n_samples < 2:
            return np.nan
        return float(np.sqrt(self.weights @ (self.values - self.bias) ** 2 / (self.n_samples - 1)))

    @property
    def bias_p(self) -> float:
        """The two-sided p-value of "there is no bias"."""
        if self.sep == 0:
            return float(self.bias == 0)
        return float(2 * stdtr(self.n_samples - 1, -abs(self.bias) / self.sep * self.n_samples**0.5))


def verdict_of(errors: Errors, stated: Stated) -> str | None:
    if errors.n_samples < FEWEST_SAMPLES:
        return None
    if _scatters_more(errors, stated):
        return NEEDS_UPDATING
    is_biased = errors.bias_p < SIGNIFICANCE and abs(errors.bias) > _BIAS_THAT_MATTERS * stated.error
    return BIAS if is_biased else HOLDS


def _scatters_more(errors: Errors, stated: Stated) -> bool:
    if errors.sep <= _GROWTH_THAT_MATTERS * stated.error:
        return False
    # A variance from errors with heavy tails is as uncertain as one from fewer normal errors.
    worth = 2 / (max(stated.kurtosis, 3) - 1)
    freedoms = [max(2, worth * (n - 1)) for n in (errors.n_samples, stated.n_samples)]
    return stated.error == 0 or fdtrc(*freedoms, (errors.sep / stated.error) ** 2) < SIGNIFICANCE


def sentence_for(name: str, errors: Errors, stated: Stated, ids: np.ndarray) -> str:
    verdict, beside = verdict_of(errors, stated), f"where it stated {figure(stated.error)}"
    if verdict == HOLDS:
        sentence = f"The model holds for {name}{_hedge(errors.n_samples)}: its error is {figure(errors.rmse)}"
        if errors.bias_p < SIGNIFICANCE:
            return f"{sentence}, {beside}, and its bias of {figure(errors.bias)} is significant but small."
        return f"{sentence}, {beside}."
    if verdict == BIAS:
        return (
            f"The model has a bias for {name}: it reads {figure(abs(errors.bias))} too "
            f"{'high' if errors.bias > 0 else 'low'}, and without that its error is {figure(errors.sep)}, {beside}."
        )
    sentence = f"The model needs updating for {name}: its error is {figure(errors.rmse)}, {beside}"
    is_gross = np.abs(errors.values) > _GROSS * stated.error
    others = Errors(errors.values[~is_gross], errors.weights[~is_gross])
    if others.n_samples >= 0.9 * errors.n_samples and verdict_of(others, stated) == HOLDS:
        return f"{sentence}; but first check {listing(dict.fromkeys(ids[is_gross]))}, without which it holds."
    return f"{sentence}."


class Mistakes(NamedTuple):
    """The share of some samples that a classifier got wrong."""

    share: float
    n_samples: int


def class_verdict_of(own: Mistakes, foreign: Mistakes, stated: Stated) -> str | None:
    """`own` samples are of the model's classes. A `foreign` one is wrong if it passes without a flag."""
    if own.n_samples + foreign.n_samples < FEWEST_SAMPLES:
        return None
    passes_foreign = foreign.n_samples >= FEWEST_SAMPLES and foreign.share > _MOST_FOREIGN_PASSED
    return NEEDS_UPDATING if passes_foreign or _errs_more(own, stated) else HOLDS


def _errs_more(own: Mistakes, stated: Stated) -> bool:
    """By the likelihood ratio test of two shares."""
    if not own.share > max(_GROWTH_THAT_MATTERS * stated.error, stated.error + _MISTAKES_THAT_MATTER):
        return False
    counts = np.array([[own.share, 1 - own.share], [stated.error, 1 - stated.error]])
    counts *= [[own.n_samples], [stated.n_samples]]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    seen = counts > 0
    return chdtrc(1, 2 * counts[seen] @ np.log(counts[seen] / expected[seen])) / 2 < SIGNIFICANCE


def class_sentence_for(name: str, own: Mistakes, foreign: Mistakes, stated: Stated) -> str:
    figures = []
    if own.n_samples:
        figures.append(f"it is wrong for {own.share:.1%} of the samples, where it stated {stated.error:.1%}")
    if foreign.n_samples:
        figures.append(
            f"it flags {1 - foreign.share:.0%} of the {foreign.n_samples:,} from classes that it lacks"
        )
    if class_verdict_of(own, foreign, stated) == HOLDS:
        return f"The model holds for {name}{_hedge(own.n_samples + foreign.n_samples)}: {', and '.join(figures)}."
    return f"The model needs updating for {name}: {', and '.join(figures)}."


def _hedge(n_samples: int) -> str:
    return f", as far as {n_samples} samples can show" if n_samples < _ENOUGH_SAMPLES else ""


def figure(value: float) -> str:
    """With three significant digits.

    >>> figure(1.996), figure(215.2)
    ('2.00', '215')
    """
    return f"{value:#.3g}".removesuffix(".")
