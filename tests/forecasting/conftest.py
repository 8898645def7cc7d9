import numpy as np
import pandas as pd
import pytest

from curvecast import AutoForecaster, KernelForecaster


@pytest.fixture(params=[AutoForecaster, KernelForecaster])
def forecaster(request):
    return request.param


@pytest.fixture
def make_panel():
    """Positive series that share a seasonal shape, at their own levels, with a wandering level and noise."""

    def make(n_series=12, length=120, period=12, seed=0, start=None, freq="MS"):
        random = np.random.default_rng(seed)
        shape = 1 + 0.3 * np.sin(2 * np.pi * np.arange(length) / period)
        ds = np.arange(length) if start is None else pd.date_range(start, periods=length, freq=freq)
        frames = []
        for number in range(n_series):
            noise = 0.01 * random.normal(size=length).cumsum() + 0.04 * random.normal(size=length)
            y = random.uniform(10, 1000) * shape * np.exp(noise)
            frames.append(pd.DataFrame({"unique_id": f"s{number}", "ds": ds, "y": y}))
        return pd.concat(frames, ignore_index=True)

    return make
