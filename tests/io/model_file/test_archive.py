import json
import pickle
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from literal import curves
from scipy.spatial.distance import cdist

from curvecast import CurvecastError, KernelRegressor, load, save


@pytest.fixture
def path(tmp_path):
    save(KernelRegressor().fit(*curves(30)), tmp_path / "model.curvecast")
    return tmp_path / "model.curvecast"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: raw[: len(raw) // 2],
        lambda raw: b"",
        lambda raw: pickle.dumps({}),
        lambda raw: raw[:7000] + b"XX" + raw[7002:],
    ],
    ids=["truncated", "empty", "pickle", "two bytes changed"],
)
def test_damaged_or_foreign_file(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(CurvecastError, match="not a curvecast model, or is truncated or damaged"):
        load(path)


def test_newer_format(path):
    rewrite(path, "model.json", lambda raw: json.dumps(json.loads(raw) | {"format_version": 99}))
    with pytest.raises(CurvecastError, match=r"format 99.*upgrade"):
        load(path)


def test_only_listed_classes_are_built(path):
    rewrite(path, "model.json", lambda raw: raw.replace(b'"L2"', b'"Path"'))
    with pytest.raises(CurvecastError, match="unknown kind of value, Path"):
        load(path)


def test_pickled_arrays_are_not_read(path):
    pickled = BytesIO()
    np.save(pickled, np.array([{}], dtype=object))
    rewrite(path, "0.npy", lambda raw: pickled.getvalue())
    with pytest.raises(CurvecastError, match="allow_pickle"):
        load(path)


def test_a_failed_save_keeps_the_old_file(path, monkeypatch):
    before = path.read_bytes()

    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    with pytest.raises(CurvecastError, match="holds a function"):
        save(KernelRegressor(cdist).fit(*curves(30)), path)
    with pytest.raises(CurvecastError, match="not fitted"):
        save(KernelRegressor(), path)
    monkeypatch.setattr(np, "save", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save(KernelRegressor().fit(*curves(40)), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def without(name):
    def change(raw):
        assert f'"{name}"'.encode() in raw
        return json.dumps(
            json.loads(raw, object_hook=lambda node: {key: node[key] for key in node if key != name})
        )

    return change


@pytest.mark.parametrize("name", ["sizes", "centre_", "local_sizes", "known_novelty"])
def test_a_missing_field_is_found_on_loading(path, name):
    rewrite(path, "model.json", without(name))
    with pytest.raises(CurvecastError, match=f"damaged.*{name}"):
        load(path)


@pytest.mark.parametrize("name", ["size_", "centre_", "setting_"])
def test_so_it_is_in_format_1(path, name):
    path.write_bytes((Path(__file__).parents[2] / "saved_models/format-1/kernel.model").read_bytes())
    rewrite(path, "model.json", without(name))
    with pytest.raises(CurvecastError, match=f"damaged.*{name}"):
        load(path)


def test_a_parameter_that_is_newer_than_the_file_takes_its_default(path):
    rewrite(path, "model.json", without("n_replicates"))
    assert load(path).get_params() == KernelRegressor().get_params()
