import numpy as np
import pandas as pd
import pytest

import curvecast as cc
from curvecast.lab.selecting import _NOISE, _most_informative

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


def test_each_pick_lowers_the_summed_variance_most():
    features = np.random.default_rng(0).normal(size=(25, 8)) / 10
    candidates, known, picks = features[:22], features[22:], []

    def variance_after(rows):
        measured = np.vstack([known, candidates[rows]])
        return np.trace(candidates @ np.linalg.inv(np.eye(8) + measured.T @ measured / _NOISE) @ candidates.T)

    for _ in range(10):
        picks.append(min(set(range(22)) - set(picks), key=lambda row: variance_after([*picks, row])))
    assert _most_informative(candidates, known, 10).tolist() == picks


def test_picks_beat_random_ones(mixtures):
    (X, _y), (new, _new_y) = mixtures(150), mixtures(200, 1)

    def error(rows):
        design = np.column_stack([np.ones(150), X.iloc[:, [8, 17, 22, 33]]])
        slopes = np.linalg.lstsq(design[rows], np.eye(7), rcond=None)[0]
        return np.square(np.column_stack([np.ones(200), new.iloc[:, [8, 17, 22, 33]]]) @ slopes).sum()

    random = np.random.default_rng(0)
    assert error(cc.select_samples(X, 7)) < np.median([error(random.permutation(150)[:7]) for _ in range(50)])


@pytest.mark.parametrize("estimator", [cc.PLSRegressor(), cc.KernelRegressor("manhattan")], ids=repr)
def test_a_model_asks_for_what_it_has_not_seen(estimator, mixtures):
    X = mixtures(60, 1)[0]
    X.iloc[50:] += np.outer(np.linspace(0.5, 1, 10), np.sin(np.arange(40) / 3))
    assert cc.select_samples(X, 3, estimator.fit(*mixtures(60)))[0] >= 50


def test_one_scan_of_a_sample_is_picked_and_a_broken_one_last(mixtures):
    X = mixtures(30)[0]
    X.iloc[3, 20] = -999
    scans = pd.concat([X, X[10:] + 1e-4])
    picks = cc.select_samples(scans, 30)
    assert sorted(scans.index[picks]) == sorted(X.index)
    assert 3 in picks[-2:]
    assert cc.select_samples(scans, 5).tolist() == picks[:5].tolist()
    with pytest.raises(cc.CurvecastError, match=r"only 30 samples \(in 50 scans\)"):
        cc.select_samples(scans, 31)


@pytest.mark.parametrize(
    "X", [np.ones((1, 20)), np.ones((12, 20)), np.eye(2, 20)], ids=["one", "flat", "two"]
)
def test_there_may_be_next_to_nothing_to_choose_from(X):
    assert cc.select_samples(X, 1).tolist() == [0]
