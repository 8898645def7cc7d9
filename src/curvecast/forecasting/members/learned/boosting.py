"""Boosted trees for a median and the spread on each side of it, which go on learning as more rows become known.

scikit-learn's would need a fit for each quantile and each rehearsed origin; here one run serves them all.
"""

import numpy as np

from curvecast._runtime import compiled

_BINS = 32
_DEPTH = 5
_ROWS_A_TREE = 3000
_FEATURES_A_TREE = 0.35
_RATE = 0.07
_LEAF_PRIOR = 30.0  # rows' worth of belief that a leaf changes nothing
_TAIL = 0.1
_SMALLEST_SPREAD = 0.01


class Booster:
    """Holds its estimates for all rows, those to be forecast too, so that no tree needs to be kept."""

    def __init__(self, features: np.ndarray, known: np.ndarray, answers: np.ndarray):
        """`features` is (features, rows). The `known` rows set the bins and the first spreads."""
        sample = np.sort(features[:, known[:: len(known) // _ROWS_A_TREE + 1]], axis=1)
        self.bins = np.zeros(features.shape, dtype=np.uint8)
        for edge in range(1, _BINS):
            self.bins += features > sample[:, [edge * sample.shape[1] // _BINS]]
        spreads = np.maximum(np.abs(np.quantile(answers, [_TAIL, 1 - _TAIL])), 10 * _SMALLEST_SPREAD)
        self.medians = np.zeros(features.shape[1], dtype=np.float32)
        # How far below and above its median each row's 10% and 90% quantiles lie.
        self.spreads = np.repeat(spreads[:, None], features.shape[1], axis=1).astype(np.float32)
        self.random = np.random.default_rng(0)

    def learn(self, known: np.ndarray, answers: np.ndarray, n_trees: int) -> None:
        """Add trees, each from a sample of the `known` rows and of the features."""
        n_features = len(self.bins)
        for _ in range(n_trees):
            picked = np.flatnonzero(self.random.random(len(known)) < min(_ROWS_A_TREE / len(known), 0.5))
            features = self.random.permutation(n_features)[: max(round(_FEATURES_A_TREE * n_features), 4)]
            rows = known[picked]
            pulls = _pulls(answers[picked] - self.medians[rows], *self.spreads[:, rows])
            leaves = np.zeros(len(self.medians), dtype=np.uint8)
            sums = np.empty((2**_DEPTH * _BINS, 4), dtype=np.float32)
            splits = np.empty((2**_DEPTH, 3))
            _grow(self.bins, rows.astype(np.uint32), features, pulls, leaves, sums, splits)
            count, middle, low, high = (np.bincount(leaves[rows], pull, 2**_DEPTH) for pull in pulls.T)
            step = _RATE / (count + _LEAF_PRIOR)
            moves = np.column_stack([step * middle / 2, np.exp(2 * step * low), np.exp(2 * step * high)])
            _move(leaves, moves, self.medians, self.spreads)


def _pulls(errors: np.ndarray, below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """A count, then how each row pulls on its median and spreads: the quantile loss's slopes, with soft corners."""
    pulls = np.ones((len(errors), 4), dtype=np.float32)
    pulls[:, 1] = (8 * errors / (below + above)).clip(-1, 1)
    for column, reached in ((2, -errors / below), (3, errors / above)):
        is_beyond = (0.5 + 2 * (reached - 1)).clip(0, 1)
        pulls[:, column] = 1.5 * (is_beyond - _TAIL)
    return pulls


@compiled
def _grow(
    bins: np.ndarray,
    rows: np.ndarray,
    features: np.ndarray,
    pulls: np.ndarray,
    nodes: np.ndarray,
    sums: np.ndarray,
    splits: np.ndarray,
) -> None:
    """Grow a tree level by level on the sampled `rows`, and write the leaf of every row into `nodes`.

    `sums` is room for the pulls in each bin of each node, and `splits` for each node's gain, feature and bin.
    """
    for level in range(_DEPTH):
        n_nodes = 1 << level
        for node in range(n_nodes):
            splits[node, 0], splits[node, 1], splits[node, 2] = 0, 0, _BINS
        for feature in features:
            for cell in range(n_nodes * _BINS):
                sums[cell, 0] = sums[cell, 1] = sums[cell, 2] = sums[cell, 3] = 0
            for place in range(len(rows)):
                at = np.uint32(nodes[rows[place]] * _BINS + bins[feature, rows[place]])
                count, middle, low, high = pulls[place, 0], pulls[place, 1], pulls[place, 2], pulls[place, 3]
                sums[at, 0] += count
                sums[at, 1] += middle
                sums[at, 2] += low
                sums[at, 3] += high
            for node in range(n_nodes):
                first, last = node * _BINS, (node + 1) * _BINS - 1
                for cell in range(first, last):
                    for part in range(4):
                        sums[cell + 1, part] += sums[cell, part]
                for cell in range(first, last):
                    left = right = 0.0
                    for part in range(1, 4):
                        rest = sums[last, part] - sums[cell, part]
                        left += sums[cell, part] * sums[cell, part]
                        right += rest * rest
                    n_left, n_right = sums[cell, 0], sums[last, 0] - sums[cell, 0]
                    gain = left / (n_left + _LEAF_PRIOR) + right / (n_right + _LEAF_PRIOR)
                    if gain > splits[node, 0]:
                        splits[node, 0], splits[node, 1], splits[node, 2] = gain, feature, cell - first
        for row in range(len(nodes)):
            parent = nodes[row]
            nodes[row] = 2 * parent + (bins[np.uint32(splits[parent, 1]), row] > splits[parent, 2])


@compiled
def _move(leaves: np.ndarray, moves: np.ndarray, medians: np.ndarray, spreads: np.ndarray) -> None:
    """A median moves in proportion to its row's spread, so that calm rows settle and wild ones still get there."""
    for row in range(len(leaves)):
        medians[row] += moves[leaves[row], 0] * (spreads[0, row] + spreads[1, row])
        for side in range(2):
            spreads[side, row] = max(spreads[side, row] * moves[leaves[row], side + 1], _SMALLEST_SPREAD)
