"""Boosted trees for a median and the spread on each side of it, which go on learning as more rows become known.

scikit-learn's would need a fit for each quantile and each rehearsed origin; here one run serves them all.
"""

import numpy as np

from curvecast._runtime import compiled

_BINS = 32
_DEPTH = 5
_ROWS_A_TREE = 3000
_FEATURES_A_TREE = 0.35
_RATE = 0.1
_LEAF_PRIOR = 30.0  # rows' worth of belief that a leaf changes nothing
_SMALLEST_SPREAD = 0.01


class Booster:
    """Holds its estimates for all rows, those to be forecast too, so that no tree needs to be kept."""

    def __init__(self, features: np.ndarray, known: np.ndarray, answers: np.ndarray):
        """`features` is (features, rows). The `known` rows set the bins and the first spreads."""
        sample = np.sort(features[:, known[:: len(known) // _ROWS_A_TREE + 1]], axis=1)
        edges = sample[:, np.arange(1, _BINS) * sample.shape[1] // _BINS]
        self.bins = _binned(features, np.ascontiguousarray(edges))
        self.medians = np.zeros(features.shape[1], dtype=np.float32)
        spreads = np.maximum(np.abs(np.quantile(answers, [0.1, 0.9])), 10 * _SMALLEST_SPREAD)
        self.spreads = np.repeat(spreads[:, None], features.shape[1], axis=1).astype(np.float32)
        self.random = np.random.default_rng(0)

    def learn(self, known: np.ndarray, answers: np.ndarray, n_trees: int) -> None:
        """Add trees, each from a sample of the `known` rows."""
        n_features = len(self.bins)
        for _ in range(n_trees):
            picked = np.flatnonzero(self.random.random(len(known)) < min(_ROWS_A_TREE / len(known), 0.5))
            rows = known[picked]
            features = self.random.permutation(n_features)[: max(round(_FEATURES_A_TREE * n_features), 4)]
            errors, (below, above) = answers[picked] - self.medians[rows], self.spreads[:, rows]
            # A spread is the distance to the 10% or the 90% quantile. Each column is a unit-free pull on one estimate.
            pulls = np.column_stack(
                [
                    np.ones(len(rows)),
                    np.clip(8 * errors / (below + above), -1, 1),
                    1.5 * (np.clip(0.5 - 2 * (errors / below + 1), 0, 1) - 0.1),
                    1.5 * (np.clip(0.5 + 2 * (errors / above - 1), 0, 1) - 0.1),
                ]
            )
            _add_tree(
                self.bins,
                rows,
                features,
                pulls.astype(np.float32),
                self.medians,
                self.spreads,
                _RATE,
                _LEAF_PRIOR,
                _DEPTH,
            )


@compiled
def _binned(features: np.ndarray, edges: np.ndarray) -> np.ndarray:
    bins = np.zeros(features.shape, dtype=np.uint8)
    for feature in range(len(features)):
        values, counts = features[feature], bins[feature]
        for edge in edges[feature]:
            for row in range(len(values)):
                counts[row] += values[row] > edge
    return bins


@compiled
def _add_tree(
    bins: np.ndarray,
    rows: np.ndarray,
    features: np.ndarray,
    pulls: np.ndarray,
    medians: np.ndarray,
    spreads: np.ndarray,
    rate,
    prior,
    depth,
) -> None:
    """Grow a tree level by level on the sampled rows, and move the estimates of all rows by their leaves."""
    nodes = np.zeros(bins.shape[1], dtype=np.uint8)
    sampled = np.zeros(len(rows), dtype=np.uint32)
    for level in range(depth):
        n_nodes = 1 << level
        best_gain = np.zeros(n_nodes)
        best_feature, best_bin = np.zeros(n_nodes, dtype=np.uint32), np.full(n_nodes, _BINS, dtype=np.uint8)
        for feature in features:
            sums, column = np.zeros((n_nodes * _BINS, 4), dtype=np.float32), bins[feature]
            for place in range(len(rows)):
                cell = np.uint32(sampled[place] * _BINS + column[np.uint32(rows[place])])
                count, middle, low, high = pulls[place, 0], pulls[place, 1], pulls[place, 2], pulls[place, 3]
                sums[cell, 0] += count
                sums[cell, 1] += middle
                sums[cell, 2] += low
                sums[cell, 3] += high
            for node in range(n_nodes):
                own = sums[node * _BINS : (node + 1) * _BINS]
                for edge in range(1, _BINS):
                    for part in range(4):
                        own[edge, part] += own[edge - 1, part]
                for edge in range(_BINS - 1):
                    left = right = np.float32(0)
                    for part in range(1, 4):
                        left += own[edge, part] ** 2
                        right += (own[_BINS - 1, part] - own[edge, part]) ** 2
                    gain = left / (own[edge, 0] + prior) + right / (own[_BINS - 1, 0] - own[edge, 0] + prior)
                    if gain > best_gain[node]:
                        best_gain[node], best_feature[node], best_bin[node] = gain, feature, edge
        for row in range(len(nodes)):
            node = nodes[row]
            nodes[row] = 2 * node + (bins[best_feature[node], row] > best_bin[node])
        for place in range(len(rows)):
            sampled[place] = nodes[rows[place]]

    leaves = np.zeros((1 << depth, 4), dtype=np.float32)
    for place in range(len(rows)):
        for part in range(4):
            leaves[sampled[place], part] += pulls[place, part]
    for leaf in leaves:
        step = rate / (leaf[0] + prior)
        leaf[1], leaf[2], leaf[3] = (
            0.5 * step * leaf[1],
            np.exp(2 * step * leaf[2]),
            np.exp(2 * step * leaf[3]),
        )
    for row in range(len(nodes)):
        node = nodes[row]
        medians[row] += leaves[node, 1] * (spreads[0, row] + spreads[1, row])
        spreads[0, row] = max(spreads[0, row] * leaves[node, 2], _SMALLEST_SPREAD)
        spreads[1, row] = max(spreads[1, row] * leaves[node, 3], _SMALLEST_SPREAD)
