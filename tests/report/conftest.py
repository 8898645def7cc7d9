from pathlib import Path

import pytest
from matplotlib.figure import Figure

import curvecast as cc


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="session")
def sea():
    return cc.read_series(Path(__file__).parents[2] / "examples" / "elnino.csv").tail(180)
