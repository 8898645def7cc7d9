"""Models saved by every released format still open, whole."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from saved_models.write import answers, fields
from sklearn.base import clone

import curvecast as cc
from curvecast.io.model_file import FORMAT_VERSION

FOLDER = Path(__file__).parents[2] / "saved_models"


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


def test_no_saved_class_has_changed_without_a_new_version():
    assert fields() == json.loads((FOLDER / f"format-{FORMAT_VERSION}/fields.json").read_text())


def test_every_saveable_class_has_a_model_in_the_current_format():
    saved = set()
    for path in FOLDER.glob(f"format-{FORMAT_VERSION}/*.model"):
        with zipfile.ZipFile(path) as archive:
            saved.update(re.findall(r'"tag": "(\w+)"', archive.read("model.json").decode()))
    assert set(fields()) <= saved


@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
@pytest.mark.parametrize("name", ["auto-gaps", "kernel-gaps", "kernel-precomputed", "local-linear-mixed"])
def test_a_format_1_model_can_be_saved_again(name, tmp_path):
    model = cc.load(FOLDER / f"format-1/{name}.model")
    kind = json.loads((FOLDER / "format-1/expected.json").read_text())[name]["kind"]
    cc.save(model, tmp_path / "model")
    assert answers(cc.load(tmp_path / "model"), kind) == answers(model, kind)
