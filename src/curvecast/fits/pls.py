"""Partial least squares for many pre-treatments and many sets of rows at once.

Every pre-treatment is a linear map times a gain for each curve. So the treated curves are never formed: each
component of all the fits together costs two matrix products with the curves as they are.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..semimetrics.pretreatments import View

# A component whose scores are this small beside the curves' own size is rounding noise.
_SCORE_FLOOR = 1e-13


class Component(NamedTuple):
    """What one more component adds, for each view and each set of rows."""

    slopes: np.ndarray  # (views, sets, points), on the treated curves
    predictions: np.ndarray  # (views, sets, rows), for all rows, in the set or not


def pls_components(
    curves: np.ndarray, views: Sequence[View], y: np.ndarray, weights: np.ndarray, most: int
) -> Iterator[Component]:
    """The improved kernel algorithm of Dayal and MacGregor, for one response.

    `weights` is (sets, rows), with 0 for the rows that a set leaves out. Before the first component, a set
    predicts its weighted mean of y.
    """
    gains = np.array([view.gains(curves) for view in views])[:, None]
    shares = weights / weights.sum(axis=1, keepdims=True)
    shape = len(views), len(shares), -1

    def scores_along(directions: np.ndarray) -> np.ndarray:
        on_curves = np.vstack([view.map_back(each.T).T for view, each in zip(views, directions, strict=True)])
        scores = (on_curves @ curves.T).reshape(shape)
        scores *= gains
        scores -= np.einsum("vsi,si->vs", scores, shares)[..., None]
        return scores

    def covariances_with(centred: np.ndarray) -> np.ndarray:
        sums = ((centred * gained_shares).reshape(-1, len(curves)) @ curves).reshape(shape)
        return np.array([view.map(each.T).T for view, each in zip(views, sums, strict=True)])

    gained_shares = gains * shares
    floors = _SCORE_FLOOR * np.sqrt(gains**2 * shares @ np.einsum("ij,ij->i", curves, curves))
    unexplained = covariances_with(y - (shares @ y)[:, None])
    rotations, loadings = np.zeros((2, len(views), len(shares), most, curves.shape[1]))
    for count in range(most):
        lengths = np.linalg.norm(unexplained, axis=2, keepdims=True)
        directions = unexplained / np.where(lengths > 0, lengths, np.inf)
        overlaps = loadings[:, :, :count] @ directions[..., None]
        directions -= (overlaps.swapaxes(2, 3) @ rotations[:, :, :count])[:, :, 0]
        scores = scores_along(directions)
        sizes = np.sqrt(np.einsum("vsi,vsi,si->vs", scores, scores, shares))
        sizes = np.where(sizes > floors, sizes, np.inf)[..., None]
        scores /= sizes
        rotations[:, :, count], loadings[:, :, count] = directions / sizes, covariances_with(scores)
        pulls = np.einsum("vsp,vsp->vs", rotations[:, :, count], unexplained)[..., None]
        unexplained -= pulls * loadings[:, :, count]
        scores *= pulls
        yield Component(pulls * rotations[:, :, count], scores)
