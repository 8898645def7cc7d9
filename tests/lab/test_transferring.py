import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline

import curvecast as cc
from curvecast.semimetrics import PCA, Combined

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


@pytest.fixture(scope="module")
def standards(mixtures, second_instrument):
    old = mixtures(10, 2)[0]
    return old, second_instrument(old, 2)


@pytest.fixture(scope="module")
def routine(mixtures, second_instrument):
    X, y = mixtures(200, 3)
    return second_instrument(X, 3), y


@pytest.mark.parametrize(
    "estimator",
    [
        cc.AutoCurveRegressor(),
        cc.PLSRegressor(),
        cc.FunctionalLinearRegressor(),
        cc.LocalLinearRegressor(PCA(6)),
    ],
    ids=repr,
)
def test_the_error_intervals_and_flags_hold_on_the_second_instrument(estimator, mixtures, standards, routine):
    first = estimator.fit(*mixtures(40))
    before = rmse(first, *routine)
    scores = cc.validate(cc.transfer(first, *standards), *routine).summary.iloc[0]
    assert before == rmse(first, *routine) > 0.08
    assert scores["rmsep"] < 0.035
    assert 0.7 < scores["stated_rmse"] / scores["rmsep"] < 1.5
    assert scores["coverage"] > 80
    assert scores["flagged"] < 6


def test_a_gain_is_undone_and_not_merely_ignored(model, mixtures, standards):
    X, y = mixtures(100, 3)
    assert rmse(cc.transfer(model, standards[0], 0.7 * standards[0]), 0.7 * X, y) < 1.15 * rmse(model, X, y)


def test_simulated_scans_are_neither_counted_nor_listed(model, standards, routine):
    moved = cc.transfer(model, *standards)
    assert moved.summary().loc["oil", "n"] == 60
    assert moved.held_out()["id"].tolist() == model.held_out()["id"].tolist()
    assert moved.nearest(routine[0][:1], 8)["id"].is_unique
    assert cc.inspect(moved).fitted_on.startswith("60 samples; curves")


@pytest.mark.parametrize("settings", [{}, {"group_duplicates": False}, {"gap": 1}])
def test_simulated_scans_do_not_leak_into_the_stated_error(settings, mixtures, standards):
    X, _y = mixtures(40)
    noise = cc.KernelRegressor(n_neighbors=2, **settings).fit(X, np.random.default_rng(0).normal(size=40))
    assert cc.transfer(noise, *standards).summary()["r2"].item() < 0.2


def test_replicates_found_by_closeness_stay_together(mixtures, standards):
    random = np.random.default_rng(0)
    X = np.repeat(mixtures(25)[0].to_numpy(), 3, axis=0) + random.normal(0, 0.001, (75, 40))
    noise = cc.KernelRegressor(n_neighbors=2).fit(X, np.repeat(random.normal(size=25), 3))
    moved = cc.transfer(noise, *(scans.to_numpy() for scans in standards))
    assert cc.inspect(moved).fitted_on.startswith("25 samples in 75 scans")


def test_it_is_saved_updated_and_transferred_again(
    model, mixtures, second_instrument, standards, routine, tmp_path
):
    cc.save(cc.transfer(model, *standards), tmp_path / "m")
    X, y = mixtures(8, 4)
    cc.save(cc.update(cc.load(tmp_path / "m"), second_instrument(X, 4), y), tmp_path / "m")
    third = cc.transfer(cc.load(tmp_path / "m"), standards[1], 1.1 * standards[1] - 0.3)
    assert rmse(third, 1.1 * routine[0] - 0.3, routine[1]) < 0.04
    assert [step.split()[0] for step in third.history_] == ["Transferred", "Updated", "Transferred"]
    assert third.fit_.provenance.history[0].parent_sha256 == model.fit_.provenance.data_sha256
    assert third.summary().loc["oil", "n"] == 68


@pytest.mark.filterwarnings("error:These curves")
@pytest.mark.parametrize("grid", [np.linspace(1700, 1070, 70), np.linspace(1000, 1600, 25)])
def test_the_grids_may_differ(grid, model, standards, routine):
    def on_grid(X):
        return pd.DataFrame(CubicSpline(X.columns, X, axis=1)(grid.clip(1000, 1600)), X.index, grid)

    moved = cc.transfer(model, standards[0], on_grid(standards[1]))
    assert rmse(moved, on_grid(routine[0]), routine[1]) < 0.035
    bare = cc.transfer(model, standards[0].to_numpy(), on_grid(standards[1]).to_numpy(), new_grid=grid)
    assert bare.predict(on_grid(routine[0]), grid) == pytest.approx(moved.predict(on_grid(routine[0])))


def test_standards_pair_by_id(model, standards, routine):
    old, new = standards
    shuffled = cc.transfer(model, old, pd.concat([new[::-1], routine[0][:1], new[:2]]))
    assert shuffled.predict(routine[0]) == pytest.approx(cc.transfer(model, old, new).predict(routine[0]))


def test_replicate_scans_of_a_standard_count_once(model, standards):
    old, new = (
        pd.concat([(scans + 1e-4 * k).add_suffix(f"_{k}", axis=0) for k in (1, 2)]) for scans in standards
    )
    assert "with 10 standards" in cc.transfer(model, old, new).history_[0]


def test_a_bad_scan_of_a_standard_is_left_out(model, standards, routine):
    old, new = standards[0], standards[1].copy()
    new.iloc[9, 20] = -999
    with pytest.warns(cc.CurvecastWarning, match="standard S2x9 differ far more"):
        moved = cc.transfer(model, old, new)
    assert moved.predict(routine[0]) == pytest.approx(
        cc.transfer(model, old[:9], new[:9]).predict(routine[0])
    )
    assert "with 10 standards" in cc.transfer(model, old, old + 1).history_[0]


def test_a_classifier_is_transferred(kinds, second_instrument):
    first, old, (X, y) = cc.KernelClassifier().fit(*kinds(60)), kinds(10, 1)[0], kinds(60, 2)
    moved = cc.transfer(first, old, second_instrument(old) + 2)
    new = second_instrument(X, 1) + 2
    assert first.diagnose(new)["unusual"].all()
    assert moved.diagnose(new)["unusual"].mean() < 0.1
    assert (moved.predict(new) == y).all()
    assert moved.confusion().to_numpy().sum() == 60


def test_wrong_standards_are_refused(model, mixtures, standards):
    old, new = standards
    X, y = mixtures(20)
    mixed = cc.KernelRegressor(Combined([("l2", slice(0, 40)), ("gower", ["site"])])).fit(
        X.assign(site="a"), y
    )
    for arguments, cause in [
        ((model, new, old), "swap them"),
        ((model, old, old), "are the same"),
        ((model, old.to_numpy(), new.to_numpy()[::-1]), "mixed up"),
        ((model, old.to_numpy(), new.to_numpy()[:8]), "no id pairs them"),
        ((model, old[:2], new[:2]), "at least 3"),
        ((model, old, new.rename(columns=lambda nm: 1e7 / nm)), "one unit"),
        ((mixed, old, new), "one curve"),
    ]:
        with pytest.raises(cc.CurvecastError, match=cause):
            cc.transfer(*arguments)
