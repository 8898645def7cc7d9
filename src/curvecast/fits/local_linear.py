"""Distance-based local linear regression, for all window sizes, shrinkages and responses at once.

Each window gives a symmetric system (C + penalty) u = q. With coordinates Z, centred and scaled by W^½,
C is the smaller of ZᵀZ and ZZᵀ; with distances alone it is W^½ G W^½. The last two, with a row for each curve,
are the "dual" route. One factorisation C = Q T Qᵀ then serves every setting: T is tridiagonal for plain ridges,
which is several times cheaper, and otherwise diagonal. A lone ridge has nothing to share, and takes a Cholesky
factor. The prediction is a weighted sum of the responses, with weights that do not depend on them.
"""

import numpy as np

from .._runtime import compiled
from ..errors import CurvecastError
from ..neighbors import EuclideanSpace, Space, Windows
from ..neighbors.kernels import kernel_weights
from ..semimetrics.spaces import ROUNDING
from .lapack import cross_product, diagonalize, rotate, solve_positive, tridiagonalize
from .shrinkage import EIGENVALUE_FLOOR, Shrinkage, count_kept, weighted_gram

FEWEST_FOR_LINEAR = 3
MOST_FOR_GRAM = 5000
# A slope that multiplies the variance of the responses' noise by more than this rests on a direction that
# the window hardly spans. The penalty is then raised until it adds no more than one response's variance.
_WILDEST_GAIN = 25.0
_SMALLEST_PENALTY = 1e-290  # below it, the system has lost digits to underflow
_SMALL_GRAM_POINTS, _SHARED_GRAM_POINTS = 150, 1500


def local_linear(
    windows: Windows,
    space: Space,
    queries: np.ndarray,
    weights: np.ndarray,
    responses: np.ndarray,
    shrinkage: Shrinkage,
) -> np.ndarray:
    """Predictions as (queries, sizes, shrinkage settings, responses).

    `space` and `queries` (one row for each of the windows' queries) are those of the fit's semi-metric.
    `weights` is (points,), or (points, responses) when they differ; `responses` is (points, responses).
    """
    if weights.ndim == 2 and weights.shape[1] > 1:
        each = [
            local_linear(windows, space, queries, weights[:, column], responses[:, [column]], shrinkage)
            for column in range(responses.shape[1])
        ]
        return np.concatenate(each, axis=-1)
    weights, responses = np.ascontiguousarray(weights).ravel(), np.ascontiguousarray(responses)
    found = windows.neighborhoods
    predictions = np.empty((*windows.kernels.shape, len(shrinkage.ranks), responses.shape[1]))

    is_gram = not isinstance(space, EuclideanSpace)
    ranks = None if shrinkage.is_plain_ridge and not is_gram else shrinkage.ranks

    def fit(
        rows: slice, index: np.ndarray, points: np.ndarray, at: np.ndarray, used: np.ndarray | slice
    ) -> None:
        """Fill in the predictions of `rows`. `index` numbers their neighbours among the points `used`."""
        _fit_windows(
            found.found[rows], index, found.squared[rows], windows.squared_radii[rows], windows.kernels[rows],
            np.ascontiguousarray(points), np.ascontiguousarray(at), is_gram or None, weights[used],
            responses[used], ranks, shrinkage.ridges, predictions[rows],
        )  # fmt: skip

    def fit_by_gram(first: int, stop: int) -> None:
        # Queries share one block of distances among their neighbours, as long as it stays small and
        # costs less than a block each would.
        rows = slice(first, stop)
        used, index = np.unique(found.index[rows], return_inverse=True)
        break_even = np.sqrt(np.square(found.found[rows]).sum())
        worthwhile = np.clip(break_even, _SMALL_GRAM_POINTS, _SHARED_GRAM_POINTS)
        if len(used) > worthwhile and stop - first > 1:
            fit_by_gram(first, (first + stop) // 2)
            fit_by_gram((first + stop) // 2, stop)
            return
        check_gram_size(len(used), "A neighbourhood holds", "use a smaller bandwidth or n_neighbors")
        among, toward = space.squared(space.points[used], used), space.squared(queries[rows], used)
        fit(rows, index.astype(np.int32), among, toward, used)

    if is_gram:
        fit_by_gram(0, len(queries))
    else:
        fit(slice(None), found.index, space.points, queries, slice(None))
    return predictions


def check_gram_size(count: int, subject: str, remedy: str) -> None:
    if count > MOST_FOR_GRAM:
        raise CurvecastError(
            f"{subject} {count:,} rows, but a fit from distances alone decomposes their full matrix and is "
            f"limited to {MOST_FOR_GRAM:,}: {remedy}, or a semi-metric with coordinates, such as 'l2'."
        )


@compiled
def _fit_windows(
    found: np.ndarray,
    index: np.ndarray,
    squared: np.ndarray,
    squared_radii: np.ndarray,
    kernels: np.ndarray,
    points: np.ndarray,
    queries: np.ndarray,
    is_gram: bool | None,
    weights: np.ndarray,
    responses: np.ndarray,
    ranks: np.ndarray | None,
    ridges: np.ndarray,
    predictions: np.ndarray,
) -> None:
    """On the Gram route, `points` and `queries` hold squared distances to the points, not coordinates.

    `ranks` is None for plain ridges, and `is_gram` None for coordinates. Numba does not compile a branch that a
    None rules out, which shortens the first run.
    """
    shares, members = np.empty(index.shape[1]), np.empty(index.shape[1], np.int64)
    for row in range(len(found)):
        for size in range(kernels.shape[1]):
            kernel_weights(kernels[row, size], squared[row, : found[row]], squared_radii[row, size], shares)
            count, total = 0, 0.0
            for place in range(found[row]):
                if shares[place] > 0:
                    members[count] = index[row, place]
                    shares[count] = shares[place] * weights[members[count]]
                    total += shares[count]
                    count += 1
            if count == 0:  # every point was barred
                predictions[row, size] = np.nan
                continue
            share, concentration = shares[:count], 0.0  # Σ w², the variance of a weighted mean of unit noise
            values = np.empty((count, responses.shape[1]))
            for member in range(count):
                share[member] /= total
                concentration += share[member] * share[member]
                for column in range(responses.shape[1]):
                    values[member, column] = responses[members[member], column]

            if is_gram is not None:
                system, target = _gram_system(points, queries[row], members[:count], share)
                design, is_dual = system, True
            else:
                design, offset = _centred_design(points, queries[row], members[:count], share)
                is_dual = count <= design.shape[1]
                system = cross_product(design, is_dual)
                target = np.dot(design, offset) if is_dual else offset
            solved = np.zeros((len(ridges), len(target)))
            if ranks is not None:
                _solve_ranks(system, target, is_dual, concentration, ranks, ridges, solved)
            elif len(ridges) > 1 or not _solve_one_ridge(
                system, target, is_dual, concentration, ridges[0], solved[0]
            ):
                _solve_ridges(system, target, is_dual, concentration, ridges, solved)
            hat = solved if is_dual else np.dot(solved, design.T)
            for setting in range(len(ridges)):
                drift = 0.0  # zero but for rounding, which would leak the responses' level
                for member in range(count):
                    hat[setting, member] *= np.sqrt(share[member])
                    drift += hat[setting, member]
                for member in range(count):
                    hat[setting, member] += share[member] * (1 - drift)
            np.dot(hat, values, predictions[row, size])


@compiled
def _centred_design(
    points: np.ndarray, query: np.ndarray, members: np.ndarray, share: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """W^½(Z - z̄) and the query's offset from z̄. Members that differ by rounding alone give zeros."""
    width = points.shape[1]
    offset, design = np.zeros(width), np.empty((len(members), width))
    for member in range(len(members)):
        for axis in range(width):
            offset[axis] += share[member] * points[members[member], axis]
    spread, size = 0.0, 0.0
    for member in range(len(members)):
        root = np.sqrt(share[member])
        for axis in range(width):
            value = root * (points[members[member], axis] - offset[axis])
            design[member, axis] = value
            spread += value * value
    for axis in range(width):
        size += offset[axis] * offset[axis]
        offset[axis] = query[axis] - offset[axis]
    if spread <= ROUNDING * size:
        design.fill(0.0)
    return design, offset


@compiled
def _gram_system(
    among: np.ndarray, toward: np.ndarray, members: np.ndarray, share: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """W^½ G W^½ and W^½ g, with g = -½ J(δ - Δw)."""
    count = len(members)
    inner, target, level = np.empty((count, count)), np.empty(count), 0.0
    for i in range(count):
        target[i] = toward[members[i]]
        for j in range(count):
            inner[i, j] = among[members[i], members[j]]
            target[i] -= inner[i, j] * share[j]
        level += share[i] * target[i]
    for i in range(count):
        target[i] = 0.5 * (level - target[i]) * np.sqrt(share[i])
    return weighted_gram(inner, share), target


@compiled
def _solve_ranks(
    system: np.ndarray,
    target: np.ndarray,
    is_dual: bool,
    concentration: float,
    ranks: np.ndarray,
    ridges: np.ndarray,
    solved: np.ndarray,
) -> None:
    """Write each setting's u into a row of `solved`, which holds zeros. Overwrites `system` and `target`."""
    size = len(target)
    ascending, eigenvalues, turned = np.empty(size), np.empty(size), np.empty(size)
    diagonalize(system, ascending)
    projections, usable = np.dot(system, target), 0
    for axis in range(size - 1, -1, -1):
        if ascending[axis] > max(EIGENVALUE_FLOOR * ascending[-1], 0.0):
            eigenvalues[usable], target[usable] = ascending[axis], projections[axis]
            usable += 1
    if usable == 0:
        return
    trace, beside = eigenvalues[:usable].sum(), np.zeros(size)
    for setting in range(len(ranks)):
        kept = count_kept(eigenvalues[:usable], ranks[setting])
        _solve_tamely(
            eigenvalues, beside, trace, target, is_dual, concentration, ridges[setting], turned[:kept]
        )
        for component in range(kept):
            eigenvector = system[size - 1 - component]
            for i in range(size):
                solved[setting, i] += turned[component] * eigenvector[i]


@compiled
def _solve_ridges(
    system: np.ndarray,
    target: np.ndarray,
    is_dual: bool,
    concentration: float,
    ridges: np.ndarray,
    solved: np.ndarray,
) -> None:
    """As `_solve_ranks`, for settings that keep every direction."""
    size = len(target)
    diagonal, beside = np.empty(size), np.zeros(size)
    scales = tridiagonalize(system, diagonal, beside)
    trace = diagonal.sum()
    if trace <= 0:
        return
    rotate(system, scales, target.reshape(1, size), True)
    for setting in range(len(ridges)):
        _solve_tamely(
            diagonal, beside, trace, target, is_dual, concentration, ridges[setting], solved[setting]
        )
    rotate(system, scales, solved, False)


@compiled
def _solve_one_ridge(
    system: np.ndarray,
    target: np.ndarray,
    is_dual: bool,
    concentration: float,
    ridge: float,
    solution: np.ndarray,
) -> bool:
    """Whether it has written u into `solution`: not if the penalty must be raised. It halves a prediction's time."""
    size, penalty = len(target), 0.0
    for i in range(size):
        penalty += ridge * system[i, i]
    if not _SMALLEST_PENALTY < penalty < np.inf:
        return False
    penalised = system.copy()
    for i in range(size):
        solution[i] = target[i]
        penalised[i, i] += penalty
    solve_positive(penalised, solution)
    return not _gain(solution, target, penalty, is_dual) * concentration > _WILDEST_GAIN


@compiled
def _solve_tamely(
    diagonal: np.ndarray,
    beside: np.ndarray,
    trace: float,
    target: np.ndarray,
    is_dual: bool,
    concentration: float,
    ridge: float,
    solution: np.ndarray,
) -> None:
    """Solve the first `len(solution)` rows of a tridiagonal system, raising the penalty if the slope is wild."""
    penalty, most, pivots = ridge * trace, _WILDEST_GAIN, np.empty(len(solution))
    while True:
        _solve_tridiagonal(diagonal, beside, penalty, target, pivots, solution)
        if not _gain(solution, target, penalty, is_dual) * concentration > most:
            return
        penalty, most = max(4 * penalty, EIGENVALUE_FLOOR * trace), 1.0


@compiled
def _gain(solution: np.ndarray, target: np.ndarray, penalty: float, is_dual: bool) -> float:
    """|u|² on the dual route, uᵀCu on the primal: the same number."""
    gain = 0.0
    for i in range(len(solution)):
        gain += solution[i] * (solution[i] if is_dual else target[i] - penalty * solution[i])
    return gain


@compiled
def _solve_tridiagonal(
    diagonal: np.ndarray,
    beside: np.ndarray,
    penalty: float,
    target: np.ndarray,
    pivots: np.ndarray,
    solution: np.ndarray,
) -> None:
    size = len(solution)
    pivots[0], solution[0] = diagonal[0] + penalty, target[0]
    for i in range(1, size):
        factor = beside[i - 1] / pivots[i - 1]
        pivots[i] = diagonal[i] + penalty - factor * beside[i - 1]
        solution[i] = target[i] - factor * solution[i - 1]
    solution[size - 1] /= pivots[size - 1]
    for i in range(size - 2, -1, -1):
        solution[i] = (solution[i] - beside[i] * solution[i + 1]) / pivots[i]
