"""A date means the same in a frame as in a file."""

import numpy as np
import pandas as pd
import pytest

from curvecast import CurvecastError, KernelForecaster, read_series

DAYS = pd.date_range("2023-12-01", periods=40)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y%m%d", "%Y-%m-%dT00"])
def test_a_frame_and_a_file_give_the_same_dates(tmp_path, form):
    pd.DataFrame({"ds": DAYS.strftime(form), "y": np.arange(40) % 7}).to_csv(tmp_path / "y.csv", index=False)
    assert read_series(tmp_path / "y.csv")["ds"].tolist() == list(DAYS)
    forecast = KernelForecaster().fit(pd.read_csv(tmp_path / "y.csv")).predict(1)
    assert forecast["ds"].tolist() == [pd.Timestamp("2024-01-10")]


def test_a_bad_date_among_numbers_has_its_row():
    numbers = DAYS.strftime("%Y%m%d").astype(int).tolist()
    numbers[5] = 20231232
    with pytest.raises(CurvecastError, match="row 5: '20231232' is not a date"):
        KernelForecaster().fit(pd.DataFrame({"ds": numbers, "y": 1.0}))
