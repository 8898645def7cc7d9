"""A robust ridge regression whose coefficients change with the step ahead."""

import numpy as np

_PENALTY = 150.0  # on a coefficient, and on how far a band's lies from that of all steps together
_REWEIGHTINGS = 2
_MOST_ROWS = 12_000
_EXTREME = 3.0  # times the median size of a row's features


def linear_estimates(
    design: np.ndarray, bands: np.ndarray, known: np.ndarray, answers: np.ndarray
) -> np.ndarray:
    """For all rows of the design, from the `known` ones. A band with none borrows from the one before."""
    stride = len(known) // _MOST_ROWS + 1
    known, answers = known[::stride], answers[::stride]
    features, known_bands = design[known].astype(float), bands[known]
    sizes = np.linalg.norm(features, axis=1)
    trust = 1 / np.maximum(sizes / (_EXTREME * np.median(sizes)), 1)
    overall = _least_absolute(features, answers, trust, np.zeros(design.shape[1]), _REWEIGHTINGS + 1)
    estimates, coefficients = np.empty(len(design)), overall
    for band in range(bands.max() + 1):
        if (inside := known_bands == band).any():
            coefficients = _least_absolute(
                features[inside], answers[inside], trust[inside], overall, _REWEIGHTINGS
            )
        estimates[bands == band] = np.einsum("ij,j->i", design[bands == band], coefficients)
    return estimates


def _least_absolute(
    features: np.ndarray, answers: np.ndarray, trust: np.ndarray, prior: np.ndarray, rounds: int
) -> np.ndarray:
    """Nearly so: a few rounds of reweighted least squares, shrunk towards the `prior` coefficients."""
    coefficients, rest = prior, answers - features @ prior
    for _ in range(rounds):
        errors = np.abs(answers - features @ coefficients)
        roots = np.sqrt(trust / np.maximum(errors, 0.5 * np.median(errors) + 1e-6))
        weighted = features * roots[:, None]
        gram = weighted.T @ weighted
        gram[np.diag_indices_from(gram)] += _PENALTY + 1e-10 * np.diag(gram)
        coefficients = prior + np.linalg.solve(gram, (roots * rest) @ weighted)
    return coefficients
