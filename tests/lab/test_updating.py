import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import curvecast as cc

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
FORMAT_1 = Path(__file__).parents[1] / "saved_models" / "format-1"


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


@pytest.mark.parametrize(
    "estimator",
    [cc.KernelRegressor(), cc.DistanceRegressor(), cc.DistributionRegressor(), cc.PLSRegressor()],
    ids=repr,
)
def test_it_equals_a_fit_on_all_samples(estimator, mixtures):
    (X, y), (more, more_y), probes = mixtures(30), mixtures(10, 1), mixtures(5, 2)[0]
    before = estimator.fit(X, y).predict(probes)
    updated = cc.update(estimator, more, more_y)
    assert estimator.predict(probes) == pytest.approx(before)
    whole = estimator.fit(pd.concat([X, more]), pd.concat([y, more_y]))
    assert updated.predict(probes) == pytest.approx(whole.predict(probes))
    pd.testing.assert_frame_equal(updated.held_out(), whole.held_out())


@pytest.mark.parametrize(
    ("estimator", "batches"), [(cc.AutoCurveRegressor(), None), (cc.PLSRegressor(), np.arange(60) % 4)]
)
def test_another_instrument_is_learned_and_the_gain_is_told(estimator, batches, mixtures, second_instrument):
    first = estimator.fit(*mixtures(60), groups=batches)
    (X, y), (later, later_y) = mixtures(9, 1), mixtures(100, 2)
    updated = cc.update(first, second_instrument(X), y)
    change = updated.fit_.provenance.history[-1].errors[0]
    assert change["before"] == pytest.approx(rmse(first, second_instrument(X), y))
    assert change["after"] < 0.05 < 0.15 < change["before"]
    assert rmse(updated, second_instrument(later, 1), later_y) < 0.06
    assert not updated.held_out()["set_aside"].any()
    assert updated.fit_.samples.has_batches == (batches is not None)
    assert updated.history_[0].startswith("Updated with 9 samples. For oil, the held-out error on them went")


def test_the_error_after_is_held_out_with_replicates_together(mixtures):
    random = np.random.default_rng(0)
    noise = cc.KernelRegressor(n_neighbors=1).fit(
        mixtures(30)[0], random.normal(size=30), groups=np.arange(30)
    )
    X = pd.concat([mixtures(12, 1)[0]] * 3) + random.normal(0, 1e-3, (36, 40))
    change = cc.update(noise, X, np.tile(random.normal(size=12), 3)).fit_.provenance.history[-1].errors[0]
    assert change["n"] == 12
    assert change["after"] > 0.7


def test_samples_that_stay_harder_are_not_hidden_in_the_stated_error(model, mixtures):
    X, y = mixtures(8, 1)
    with pytest.warns(cc.CurvecastWarning, match="remain harder to predict"):
        cc.update(model, X, y + 0.1 * (-1) ** np.arange(8))
    with warnings.catch_warnings(action="error"):
        cc.update(model, X, y)


def test_a_classifier_learns_a_new_class(kinds):
    classifier, (X, y) = cc.KernelClassifier().fit(*kinds(40)), kinds(16, 1)
    X.iloc[:8, 30:] += 5
    y.iloc[:8] = "gritty"
    with pytest.warns(cc.CurvecastWarning, match="new class 'gritty'"):
        updated = cc.update(classifier, X, y.str.capitalize().replace("Gritty", "gritty"))
    assert updated.confusion().to_numpy().tolist() == [[8, 0, 0], [0, 24, 0], [0, 0, 24]]
    assert list(updated.classes_) == ["gritty", "high", "low"]
    assert list(classifier.classes_) == ["high", "low"]


def test_samples_are_not_added_twice(model, mixtures):
    X, y = mixtures(6, 1)
    updated = cc.update(model, X[:4], y[:4])
    assert cc.update(updated, X, y).summary().loc["oil", "n"] == 66
    with pytest.raises(cc.CurvecastError, match="already fitted on all these curves"):
        cc.update(updated, X[:4], y[:4])
    with pytest.raises(cc.CurvecastError, match="use transfer"):
        cc.update(model, X, y * np.nan)


def test_a_format_1_model_is_updated_or_told_what_it_lacks(tecator):
    X, y = (table[100:110] for table in tecator)
    whole = cc.load(FORMAT_1 / "kernel.model")
    assert (cc.update(whole, 1.001 * X, y).summary()["n"] == whole.summary()["n"] + 10).all()
    with pytest.raises(cc.CurvecastError, match="Fit it once more on its original data"):
        cc.update(cc.load(FORMAT_1 / "auto.model"), X, y)
