"""Inputs of any size."""

import numpy as np
import pandas as pd


def spectra(n: int, points: int = 100, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Mixtures of eight bands with a baseline, a gain and noise; a positive, nonlinear response."""
    random, grid = np.random.default_rng(seed), np.linspace(0, 1, points)
    bands = np.exp(-(((grid - np.linspace(0.1, 0.9, 8)[:, None]) / random.uniform(0.04, 0.15, (8, 1))) ** 2))
    amounts = random.normal(size=(n, 8)) / np.arange(1, 9)
    X = np.empty((n, points))
    for rows in np.array_split(np.arange(n), 1 + n // 2000):  # in blocks, so that peak memory is the model's
        noise = random.normal(size=(len(rows), points + 2))
        X[rows] = (
            (3 + amounts[rows]) @ bands * (1 + 0.02 * noise[:, :1])
            + 0.1 * noise[:, 1:2]
            + 0.02 * noise[:, 2:]
        )
    signal = 10 + 2 * np.sin(1.5 * amounts[:, 0]) + 2 * amounts[:, 1] ** 2 + 3 * amounts[:, 2]
    return X, signal + 0.3 * random.normal(size=n)


def meters(n: int, days: int = 42, seed: int = 0) -> pd.DataFrame:
    """Hourly load of `n` meters, with a daily shape of their own, quiet weekends and a wandering level."""
    random, stamps = np.random.default_rng(seed), pd.date_range("2024-01-01", periods=24 * days, freq="h")
    daily = np.sin(2 * np.pi * (stamps.hour.to_numpy() / 24 + random.random((n, 1))))
    wander = 0.01 * random.normal(size=daily.shape).cumsum(axis=1) + 0.05 * random.normal(size=daily.shape)
    load = np.exp(3 + random.normal(size=(n, 1)) + 0.4 * daily - 0.3 * (stamps.dayofweek >= 5) + wander)
    ids = np.repeat([f"M{meter}" for meter in range(n)], len(stamps))
    return pd.DataFrame({"unique_id": ids, "ds": np.tile(stamps, n), "y": load.ravel()})
