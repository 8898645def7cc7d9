"""Models saved by every released format still open, whole."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from saved_models.write import answers
from sklearn.base import clone

import curvecast as cc
from curvecast._state import SAVEABLE
from curvecast.io.models import FORMAT_VERSION

FOLDER = Path(__file__).parent / "saved_models"


@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.model")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_still_gives_its_answers(path):
    expected = json.loads((path.parent / "expected.json").read_text())[path.stem]
    model = cc.load(path)
    assert repr(clone(model)) == repr(model)
    for name, values in answers(model, expected["kind"]).items():
        np.testing.assert_allclose(values, expected["answers"][name], rtol=1e-5, atol=1e-8, err_msg=name)


def test_every_saveable_class_has_a_fixture_in_the_current_format():
    assert cc.AutoForecaster.__name__ in SAVEABLE  # and importing it has registered all others
    saved = set()
    for path in FOLDER.glob(f"format-{FORMAT_VERSION}/*.model"):
        with zipfile.ZipFile(path) as archive:
            saved.update(re.findall(r'"class": "(\w+)"', archive.read("model.json").decode()))
    assert set(SAVEABLE) <= saved
