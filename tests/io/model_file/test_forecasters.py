"""A saved forecaster is its settings and its series."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from saved_models.write import forecasters

import curvecast as cc

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
FORMAT_1 = Path(__file__).parents[2] / "saved_models" / "format-1"
RELEASED = [case for case in forecasters() if (FORMAT_1 / f"{case[0]}.model").exists()]


@pytest.mark.parametrize(("name", "model", "data"), RELEASED, ids=[case[0] for case in RELEASED])
def test_a_format_1_forecaster_forecasts_as_a_new_fit_does(name, model, data):
    loaded = cc.load(FORMAT_1 / f"{name}.model")
    assert repr(loaded) == repr(model)
    assert_frame_equal(loaded.predict(3), model.fit(data).predict(3), check_dtype=False)  # pandas 2 has ns


def test_the_series_is_saved_before_cleaning_and_the_scheduler_not_at_all(tmp_path):
    y = 10 + np.arange(40.0) % 4
    y[20] = -999
    model = cc.AutoForecaster(4, scheduler="nonsense://cluster").fit(y)
    cc.save(model, tmp_path / "model")
    assert b"nonsense" not in (tmp_path / "model").read_bytes()
    loaded = cc.load(tmp_path / "model")
    assert loaded.fit_.given.series[0].values.tolist() == y.tolist()
    assert loaded.notes_ == model.notes_ != {}


def test_a_scheduler_in_a_format_1_file_is_not_read(tmp_path):
    with (
        zipfile.ZipFile(FORMAT_1 / "auto-forecaster.model") as old,
        zipfile.ZipFile(tmp_path / "model", "w") as new,
    ):
        manifest = json.loads(old.read("model.json"))
        manifest["model"]["state"]["scheduler"] = "nonsense://cluster"
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "model.json" else old.read(name))
    assert cc.load(tmp_path / "model").scheduler is None
