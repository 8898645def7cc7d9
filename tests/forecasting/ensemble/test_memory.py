import numpy as np
import pandas as pd
from pandas.testing import assert_frame_equal

from curvecast import AutoForecaster
from curvecast.forecasting import auto


def test_one_run_serves_predict_explain_and_totals_but_no_other_question(monkeypatch):
    runs, run = [], auto.forecast_block
    monkeypatch.setattr(auto, "forecast_block", lambda *arguments: runs.append(1) or run(*arguments))
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"ds": np.arange(43), "price": random.uniform(size=43)})
    frame["y"] = 20 - 9 * frame["price"] + random.normal(0, 0.1, 43)
    model, future = AutoForecaster(4, covariates=["price"]).fit(frame[:40]), frame[40:]

    model.explain(3, future=future)
    first = model.predict(3, future=future)
    expected = first.copy()
    first["forecast"] *= 0
    model.totals(3, future=future)
    assert_frame_equal(model.predict(3, future=future), expected)
    assert len(runs) == 1

    assert (
        model.predict(3, future=future.assign(price=future["price"] / 2))["forecast"] > expected["forecast"]
    ).all()
    assert (model.fit(frame[:40].assign(y=frame["y"] + 50)).predict(3, future=future)["forecast"] > 55).all()
