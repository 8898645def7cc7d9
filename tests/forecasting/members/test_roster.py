from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from curvecast import AutoForecaster
from curvecast.forecasting.ensemble import pool
from curvecast.forecasting.members.base import Block, Forecasts
from curvecast.forecasting.members.histories import from_histories
from curvecast.forecasting.members.roster import MEMBERS

LENGTH, ORIGIN, HORIZON = 4 * 430, 4 * 400, 6


@pytest.fixture(scope="module")
def panel():
    """Four values a day for over a year, with a covariate, so that every member has something to say."""
    random, times = np.random.default_rng(0), pd.date_range("2022-01-01", periods=LENGTH + HORIZON, freq="6h")
    frames = []
    for number in range(3):
        price = random.uniform(size=len(times))
        y = 30 + times.hour + 5 * (times.day_of_week > 4) - 9 * price + random.normal(size=len(times))
        frames.append(pd.DataFrame({"unique_id": number, "ds": times, "y": y, "price": price}))
    fitted = AutoForecaster(covariates=["price"]).fit(pd.concat(frames)).fit_.panel.series
    return [series.until(LENGTH) for series in fitted]


@pytest.mark.parametrize("member", MEMBERS, ids=lambda member: member.name)
def test_no_rehearsal_sees_its_own_future(member, panel):
    def forecasts(series):
        origins = [np.array([LENGTH, ORIGIN, ORIGIN - 40])] * len(series)
        return np.array([part.values for part in member.forecast(Block(series, origins, HORIZON))])

    later = np.arange(LENGTH) >= ORIGIN
    plain = forecasts(panel)
    changed = forecasts(
        [replace(one, values=np.where(later, 9 * one.values[::-1], one.values)) for one in panel]
    )
    assert np.isfinite(plain).all()
    assert_allclose(changed[:, :, 1:], plain[:, :, 1:], rtol=1e-7)
    assert not np.allclose(changed[:, :, 0], plain[:, :, 0])


def test_a_new_member_needs_only_a_line_in_the_list_and_earns_its_weight(monkeypatch):
    class ElevenStepsAgo:
        name, kind, prior = "eleven steps ago", "learned", 1.0

        def forecast(self, block) -> list[Forecasts]:
            back = 11 - np.arange(block.horizon) % 11
            return from_histories(block, 11, lambda past: past.at(back)[None])

    y = np.tile(np.random.default_rng(0).uniform(size=11), 4)
    without = AutoForecaster(1).fit(y[:-3]).predict(3)
    monkeypatch.setattr(pool, "MEMBERS", (*MEMBERS, ElevenStepsAgo()))
    result = AutoForecaster(1).fit(y[:-3]).forecast(3)
    assert_allclose(result.frame["forecast"], y[-3:])
    assert result.shares["learned"].item() == pytest.approx(1)
    assert not np.allclose(without["forecast"], y[-3:], rtol=0.01)
