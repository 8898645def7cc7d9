import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

# The workers inherit this, and have a core each. .ci/run also tests with two threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    # Numba's cache is not safe when two processes write to it at once.
    os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parents[1] / ".numba_cache" / worker)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tecator():
    """The spectra, with wavelengths as column names, and the three responses."""
    table = pd.read_csv(Path(__file__).parents[1] / "examples" / "tecator.csv", index_col="sample")
    return table.iloc[:, 3:], table.iloc[:, :3]
