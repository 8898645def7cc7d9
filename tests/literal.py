"""Slow, literal versions of the published formulas, and small data to try them on."""

import numpy as np

KERNELS = {
    "quadratic": lambda u: 1.5 * (1 - u**2) * (u <= 1),
    "uniform": lambda u: 1.0 * (u <= 1),
    "triangular": lambda u: (1 - u) * (u <= 1),
    "biweight": lambda u: (1 - u**2) ** 2 * (u <= 1),
    "tricube": lambda u: (1 - u**3) ** 3 * (u <= 1),
    "gaussian": lambda u: np.exp(-(u**2) / 2),
}


def curves(n, points=24, seed=0, noise=0.1):
    """Smooth random curves, and a positive response that is nonlinear in them."""
    random = np.random.default_rng(seed)
    scores = random.normal(size=(n, 4)) / [1, 1.5, 3, 5]
    X = scores @ np.sin(np.pi * np.outer([1, 2, 3, 4], np.linspace(0.1, 1, points)))
    X += 0.01 * random.normal(size=X.shape)
    return X, 6 + np.sin(scores[:, 0]) + scores[:, 1] ** 2 / 2 + noise * random.normal(size=n)


def banded_spectra(n, n_bands=100, points=200, seed=0):
    """Mixtures of narrow bands. The response is the amount of the one in the middle of the axis."""
    random = np.random.default_rng(seed)
    centres = np.append(0.5, np.linspace(0, 1, n_bands)[np.abs(np.linspace(-1, 1, n_bands)) > 0.08])
    amounts = random.normal(size=(n, len(centres)))
    X = amounts @ np.exp(-(((np.linspace(0, 1, points) - centres[:, None]) / 0.012) ** 2))
    return X + 0.01 * random.normal(size=X.shape), amounts[:, 0]


def weights(distances, kernel="quadratic", bandwidth=None, n_neighbors=None):
    if bandwidth is None:
        bandwidth = np.sort(distances)[n_neighbors - 1 : n_neighbors + 1].mean()
    return KERNELS[kernel](distances / bandwidth)


def distance_based(among, toward, y, w, rank=None, ridge=0.0):
    """One prediction from squared distances, in the matrices of Boj, Delicado and Fortiana."""
    w = w / w.sum()
    J, root = np.eye(len(w)) - np.outer(np.ones(len(w)), w), np.diag(np.sqrt(w))
    values, vectors = np.linalg.eigh(root @ (-0.5 * J @ among @ J.T) @ root)
    positive = np.flatnonzero(values > 1e-11 * values[-1])[::-1]
    kept = positive[:rank]
    inverse = (
        vectors[:, kept] @ np.diag(1 / (values[kept] + ridge * values[positive].sum())) @ vectors[:, kept].T
    )
    return w @ y + (-0.5 * J @ (toward - among @ w)) @ root @ inverse @ root @ (y - w @ y)


def least_squares(design, y, w, at):
    design, root = np.column_stack([np.ones(len(y)), design]), np.sqrt(w)
    return np.append(1, at) @ np.linalg.lstsq(design * root[:, None], y * root, rcond=None)[0]


def refitted(model, X, y, groups, sample_weight=None):
    """Each row's prediction by a model fitted without its group."""
    predictions = np.empty(len(y))
    for group in np.unique(groups):
        out = groups == group
        model.fit(X[~out], y[~out], None if sample_weight is None else sample_weight[~out])
        predictions[out] = model.predict(X[out])
    return predictions
