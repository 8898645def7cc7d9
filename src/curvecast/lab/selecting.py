"""Which samples to send to the reference method.

Think of the unknown response as a smooth random function of the curve. Each pick is the sample whose value would
most lower that function's variance over all candidates (an I-optimal design, built greedily). A model's training
samples count as measured already.
"""

from typing import Any

import numpy as np

from .._checks import check_count
from ..errors import CurvecastError, warn
from ..estimators.inputs import Rows
from ..neighbors import EuclideanSpace
from ..semimetrics.projections import principal_axes
from .arguments import fitted_state, read_alone, scans_of
from .inspection import oddness

_COMPONENTS = 10
_ABOVE_NOISE = 10
_LENGTH = 5  # over which the function bends, in units of the curves' spread
_NOISE = 1e-3  # a reference value's variance, over the function's
_FEATURES = 200
_MOST_FOR_AXES = 2000
_LANDMARKS = 50


def select_samples(X: Any, n: int, model: Any = None, *, grid: Any = None) -> np.ndarray:
    """The row positions of the `n` curves whose reference values would teach most, the most useful first.

    Without a model they spread over the curves, and odd curves come last. With one, they are those that it knows
    least well, and unlike each other. Of replicate scans, one is picked.
    """
    check_count("n", n)
    if model is None:
        schema, rows = read_alone(X, grid)
        candidates, known = rows.values, rows.values[:0]
    else:
        schema, rows = fitted_state(model, "select_samples").schema, model.prepare(X, grid)
        candidates, known = _as_the_model_sees(model, rows)
    scans = scans_of(schema, rows).labels
    is_odd = oddness(rows.values, scans).unusual if model is None else np.zeros(len(scans), bool)
    # An ordinary scan stands for its sample, if there is one.
    order = np.argsort(is_odd, kind="stable")
    firsts = np.sort(order[np.unique(scans[order], return_index=True)[1]])
    if n > len(firsts):
        scanned = "" if len(firsts) == len(scans) else f" (in {len(scans):,} scans)"
        raise CurvecastError(
            f"n is {n:,}, but there are only {len(firsts):,} samples{scanned}: ask for fewer."
        )
    ordinary, odd = firsts[~is_odd[firsts]], firsts[is_odd[firsts]]
    if len(odd):
        warn(f"Odd curves come last: {rows.label(odd)}. inspect says why they are odd.")
    count = min(n, len(ordinary))
    features = _features(
        _whitened(np.vstack([candidates[ordinary], known])), _FEATURES + min(count, _FEATURES)
    )
    picks = _most_informative(features[: len(ordinary)], features[len(ordinary) :], count)
    return np.concatenate([ordinary[picks], odd])[:n]


def _as_the_model_sees(model: Any, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates of the new rows, and of one scan of each training sample."""
    part = model.fit_.fullest_part
    embedding, firsts = part.fit.embedding, part.training.samples.firsts
    space, points = embedding.space, embedding.place(part.training.queries(rows.values))
    if isinstance(space, EuclideanSpace):
        return points, space.points[firsts]
    landmarks = part.training.samples.sample(_LANDMARKS)
    return np.sqrt(space.squared(points, landmarks)), np.sqrt(space.squared(space.points[firsts], landmarks))


def _whitened(points: np.ndarray) -> np.ndarray:
    """The main components, equally wide: what matters in a spectrum is seldom what varies most.

    The median component is taken for noise, and those near its size are not magnified.
    """
    centred = points - points.mean(axis=0)
    spreads, axes = principal_axes(centred[:: 1 + len(points) // _MOST_FOR_AXES])
    if not len(spreads):
        return centred[:, :1]
    scores = (
        centred @ axes[:, :_COMPONENTS] / np.hypot(spreads[:_COMPONENTS], _ABOVE_NOISE * np.median(spreads))
    )
    return scores / np.sqrt(np.square(scores).sum(axis=1).mean())


def _features(points: np.ndarray, most: int) -> np.ndarray:
    """Rows whose products approximate a Matérn kernel: its pivoted Cholesky factor, in memory linear in n."""
    factor, unexplained = np.zeros((min(most, len(points)), len(points))), np.ones(len(points))
    for step in range(len(factor)):
        pivot = unexplained.argmax()
        if unexplained[pivot] < 1e-12:
            break
        distances = np.sqrt(3) * np.linalg.norm(points - points[pivot], axis=1) / _LENGTH
        column = (1 + distances) * np.exp(-distances) - factor[:step, pivot] @ factor[:step]
        factor[step] = column / np.sqrt(unexplained[pivot])
        unexplained -= factor[step] ** 2
    return factor.T


def _most_informative(candidates: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    """The function is features times weights, so a measurement updates the weights' covariance by rank one."""
    covariance = np.linalg.inv(np.eye(known.shape[1]) + known.T @ known / _NOISE)
    links, moments = candidates @ covariance, candidates.T @ candidates
    variances = _NOISE + np.einsum("ij,ij->i", links, candidates)
    # The sum of a candidate's squared covariances with all candidates.
    reaches = np.einsum("ij,ij->i", links @ moments, links)
    picks: list[int] = []
    for _ in range(count):
        gains = reaches / variances
        gains[picks] = -np.inf
        picks.append(int(gains.argmax()))
        link = links[picks[-1]] / np.sqrt(variances[picks[-1]])
        shared = candidates @ link
        reaches += shared**2 * (shared @ shared) - 2 * shared * (links @ (moments @ link))
        variances -= shared**2
        links -= np.outer(shared, link)
    return np.array(picks, dtype=int)
