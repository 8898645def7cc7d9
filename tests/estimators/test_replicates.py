"""Replicate scans and batches must not flatter the stated error."""

import numpy as np
import pandas as pd
import pytest
from literal import curves

import curvecast as cc
from curvecast.estimators.replicates import find_replicates

pytestmark = pytest.mark.filterwarnings("ignore:.*unlike the training set")

NAMINGS = {
    "repeated ids": lambda sample, scan: f"S{sample}",
    "scan number": lambda sample, scan: f"S{sample}_{scan}",
    "scan letter": lambda sample, scan: f"oil {sample}{'abc'[scan]}",
    "file names": lambda sample, scan: f"2024-{sample:03} rep{scan}.csv",
    "running numbers": lambda sample, scan: f"scan_{3 * sample + scan}",
}


def scanned_thrice(noise=0.003, n=30):
    random = np.random.default_rng(0)
    X = curves(n)[0].repeat(3, axis=0)
    return X + noise * random.normal(size=X.shape), random.normal(size=n).repeat(3)


def found(X, y, ids=None):
    return find_replicates(X, np.reshape(y, (len(X), -1)), ids).labels


def is_same_partition(labels, truth):
    return np.array_equal(labels[:, None] == labels, truth[:, None] == truth)


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("regressor", [cc.KernelRegressor, cc.DistanceRegressor])
def test_the_stated_error_is_that_with_groups(naming, regressor):
    X, y = scanned_thrice()
    frame = pd.DataFrame(X, [NAMINGS[naming](row // 3, row % 3) for row in range(90)])
    with pytest.warns(cc.CurvecastWarning, match="90 rows for replicate scans of 30 samples"):
        summary = regressor().fit(frame, y).summary()
    assert summary.equals(regressor().fit(frame, y, groups=np.arange(90) // 3).summary())
    assert summary["r2"].item() < 0.1


def test_given_groups_win():
    model = cc.KernelRegressor().fit(*scanned_thrice(), groups=np.arange(90))
    assert model.summary()["r2"].item() > 0.99
    assert not model.notes_


def test_scans_with_their_own_reference_values_are_grouped_by_id():
    X, _ = scanned_thrice()
    samples = np.arange(90) // 3
    assert is_same_partition(found(X, np.arange(90.0) % 7 + samples / 99, samples), samples)


def test_scans_that_differ_as_much_as_samples_do_are_found_by_their_pattern():
    X, y = scanned_thrice(noise=0.15, n=60)
    assert is_same_partition(found(X, y), np.arange(180) // 3)


def test_a_few_rescanned_samples_are_found_in_any_order():
    X, y = curves(100)
    samples = np.random.default_rng(0).permutation(np.r_[0:100, 0:8])
    scans = X[samples] + 1e-3 * np.random.default_rng(1).normal(size=(108, 24))
    assert is_same_partition(found(scans, y[samples]), samples)


@pytest.mark.parametrize("per_level", [4, 12, 30])
@pytest.mark.parametrize("response", [lambda y: y, lambda y: np.tanh(y / 2)], ids=["linear", "saturating"])
def test_the_levels_of_a_designed_experiment_are_no_replicates(per_level, response):
    y = np.repeat([1.0, 2, 3, 4, 5], per_level)
    X = np.outer(response(y), np.hanning(60)) + 1e-3 * np.random.default_rng(0).normal(size=(len(y), 60))
    ids = np.array([f"L{level:g}_{row}" for row, level in enumerate(y)])
    assert len(set(found(X, y, ids))) == len(y)


def test_replicates_within_a_designed_experiment_are_found():
    X, _ = scanned_thrice()
    assert is_same_partition(found(X, np.arange(90) // 18), np.arange(90) // 3)


@pytest.mark.parametrize("decimals", [0, 1])
def test_rounded_values_and_ids_that_repeat_by_accident_are_left_alone(decimals):
    X, y = curves(200)
    assert len(set(found(X, y.round(decimals), np.arange(200) % 100))) == 200


@pytest.mark.parametrize("n_batches", [4, 10, 20])
def test_identical_curves_do_not_chain_batches(tecator, n_batches):
    X, y = tecator[0], tecator[1]["fat"]
    model = cc.KernelRegressor(n_neighbors=1).fit(X, y, groups=np.arange(215) * n_batches // 215)
    holdout = model.fit_.parts[0].training.holdout
    assert holdout.n_groups == n_batches
    assert (X.assign(batch=holdout.groups).groupby(list(X.columns))["batch"].nunique() == 1).all()
    assert np.isfinite(model.predict_interval(X, level=95)).all()


def test_errors_and_intervals_by_batch_hold_for_a_new_batch():
    coverage, stated, suspect = [], [], []
    for seed in range(25):
        X, y = curves(360, seed=seed)
        batches, random = np.arange(360) // 30, np.random.default_rng(seed)
        X, y = X + 0.05 * random.normal(size=(12, 24))[batches], y + 0.6 * random.normal(size=12)[batches]
        model = cc.KernelRegressor().fit(X[:180], y[:180], groups=batches[:180])
        low, high = model.predict_interval(X[180:]).T
        coverage.append(np.mean((low <= y[180:]) & (y[180:] <= high)))
        stated.append([model.summary()["rmse"].item() ** 2, np.mean((model.predict(X[180:]) - y[180:]) ** 2)])
        suspect.append(len(model.suspects()) / 180)
    assert 0.86 <= np.mean(coverage) <= 0.95
    assert np.divide(*np.mean(stated, axis=0)) == pytest.approx(1, abs=0.25)
    assert np.mean(suspect) < 0.04


@pytest.mark.parametrize(
    "naming", ["S{}_{}.0", "S{}_{}_2024-03-01", "rep{1}_S{0}", "S{}/{}", "lot_{}_scan{}_nir.csv"]
)
def test_a_scans_mark_may_stand_anywhere_in_the_id(naming):
    ids = np.array([naming.format(row // 3, row % 3) for row in range(90)])
    labels = find_replicates(None, scanned_thrice()[1][:, None], ids).labels
    assert is_same_partition(labels, np.arange(90) // 3)


def test_scans_whose_reference_values_differ_a_little_are_found():
    X, y = scanned_thrice()
    assert is_same_partition(
        found(X, y + 0.02 * np.random.default_rng(1).normal(size=90)), np.arange(90) // 3
    )


def test_another_targets_gaps_hide_no_replicates():
    X, y = scanned_thrice()
    both = np.column_stack([np.where(np.arange(90) % 3, np.nan, -y), y])
    assert is_same_partition(found(X, both), np.arange(90) // 3)


def test_replicates_of_classes_are_found_among_single_scans():
    X, y = scanned_thrice(noise=3e-4, n=40)
    rows = np.r_[0:60, 60:120:3]
    labels = found(X[rows], np.eye(2)[(y[rows] > 0).astype(int)])
    assert is_same_partition(labels, rows // 3)


@pytest.mark.filterwarnings("ignore:Took 90 rows", "ignore:The model found nothing")
def test_replicates_are_found_beside_other_columns():
    X, y = scanned_thrice()
    model = cc.KernelRegressor("gower").fit(pd.DataFrame(X).assign(site="a").rename(columns=str), y)
    assert model.summary()["r2"].item() < 0.1


@pytest.mark.filterwarnings("ignore:Took 90 rows", "ignore:The model found nothing")
def test_a_sample_in_several_batches_does_not_predict_itself():
    X, y = scanned_thrice()
    with pytest.warns(cc.CurvecastWarning, match="most samples stand in several"):
        assert cc.KernelRegressor().fit(X, y, groups=np.arange(90) % 3).summary()["r2"].item() < 0.1
    straddling = (np.arange(90) + 1) // 15
    training = cc.KernelRegressor().fit(X, y, groups=straddling).fit_.parts[0].training
    assert training.has_batches
    assert not np.ptp(training.holdout.groups.reshape(30, 3), axis=1).any()


def test_lots_of_one_class_and_sorted_batches_are_not_single_samples():
    X, y = curves(100)
    lots = y.argsort().argsort() // 20
    assert np.isfinite(cc.KernelRegressor().fit(X, y, groups=lots).predict_interval(X, 95)).all()
    with pytest.warns(cc.CurvecastWarning, match="a class lies in one of them alone"):
        model = cc.KernelClassifier().fit(X, lots // 2, groups=lots)
    assert model.summary().equals(cc.KernelClassifier().fit(X, lots // 2).summary())


def test_two_batches_or_misaligned_groups_are_refused():
    X, y = curves(40)
    with pytest.raises(cc.CurvecastError, match=r"2 batches.*at least 3"):
        cc.KernelRegressor().fit(X, y, groups=np.arange(40) % 2)
    ids = [f"s{row}" for row in range(40)]
    with pytest.raises(cc.CurvecastError, match="different orders"):
        cc.KernelRegressor().fit(pd.DataFrame(X, ids), y, groups=pd.Series(range(40), ids)[::-1])
