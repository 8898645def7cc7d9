import literal
import numpy as np
import pandas as pd
import pytest
from literal import curves
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import curvecast as cc

pytestmark = pytest.mark.filterwarnings("ignore:.*(unlike the training set|found nothing in the curves)")

CLASSIFIERS = [cc.KernelClassifier, cc.AutoCurveClassifier]
NAMES = np.array(["barley", "oats", "rye"])


def grains(n, seed=0, noise=0.3):
    X, y = curves(n, seed=seed, noise=noise)
    return X, NAMES[np.digitize(y, [5.8, 6.6])]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
def test_scikit_learn_checks(classifier):
    check_estimator(classifier(), on_skip=None)


def test_probabilities_are_the_published_estimate():
    X, y = grains(60)
    model = cc.KernelClassifier("euclidean", "biweight", n_neighbors=9).fit(X[:50], y[:50])
    weights = np.array([literal.weights(row, "biweight", n_neighbors=9) for row in cdist(X[50:], X[:50])])
    expected = weights @ (y[:50, None] == NAMES) / weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.predict_proba(X[50:]), expected)
    assert list(model.predict(X[50:])) == list(NAMES[expected.argmax(axis=1)])


def test_k_is_chosen_by_the_squared_error_of_refits():
    X, y = grains(40)
    model = cc.KernelClassifier(n_neighbors=[2, 6, 30]).fit(X, y)
    expected = []
    for k in (2, 6, 30):
        fixed, others = cc.KernelClassifier(n_neighbors=k), ~np.eye(40, dtype=bool)
        refits = [fixed.fit(X[kept], y[kept]).predict_proba(X[~kept])[0] for kept in others]
        expected.append(np.square(refits - 1.0 * (y[:, None] == NAMES)).sum(axis=1).mean())
    np.testing.assert_allclose(model.cv_results_["score"], expected)
    assert model.n_neighbors_ == (2, 6, 30)[np.argmin(expected)]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_probabilities_sets_and_stated_accuracy_hold_on_new_samples(classifier):
    results = []
    for seed in range(4):
        X, y = grains(750, seed)
        model, new, truth = classifier().fit(X[:150], y[:150]), X[150:], y[150:, None] == NAMES
        accuracy, sets = model.score(new, y[150:]), model.predict_set(new, 90)
        confidence = model.predict_proba(new).max(axis=1).mean()
        stated, flagged = model.summary()["accuracy"].item(), model.diagnose(new)["unusual"].mean()
        results.append(
            [confidence - accuracy, stated - accuracy, sets[truth].mean(), sets.sum(1).mean(), flagged]
        )
    overconfidence, optimism, coverage, size, flagged = np.mean(results, axis=0)
    assert abs(overconfidence) < 0.07
    assert abs(optimism) < 0.07  # the mean of four training sets varies by 0.02
    assert 0.85 <= coverage <= 0.95  # the mean of four training sets varies by 0.012
    assert size < 2
    assert flagged < 0.04


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_foreign_curve_is_none_of_these(classifier):
    X, y = grains(100)
    model, foreign = classifier().fit(X[:90], y[:90]), X[90:] + 0.8 * np.cos(np.linspace(0, 25, 24))
    assert model.diagnose(foreign)["unusual"].all()
    assert not model.predict_set(foreign).any()
    with pytest.warns(cc.CurvecastWarning, match="10 of 10 samples unlike"):
        model.predict(foreign)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_one_class_checks_authenticity(classifier):
    X, _ = curves(700)
    model = classifier().fit(X[:100], ["genuine"] * 100)
    adulterated = X[100:] + 0.3 * np.cos(np.linspace(0, 25, 24))
    assert model.diagnose(X[100:])["unusual"].mean() < 0.1
    assert model.diagnose(adulterated)["reason"].str.contains(".").mean() > 0.95
    assert model.predict_set(X[100:], 80).mean() == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_saved_classifier_is_whole(classifier, tmp_path):
    X, y = grains(70)
    model = classifier().fit(X[:60], pd.Series(y[:60], name="grain"))
    cc.save(model, tmp_path / "model")
    loaded = cc.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X[60:]), model.predict_proba(X[60:]))
    assert list(loaded.predict(X[60:])) == list(model.predict(X[60:]))
    assert loaded.summary().equals(model.summary())
    assert repr(clone(loaded)) == repr(model)


def test_the_confusion_matrix_counts_the_held_out_rows():
    model = cc.KernelClassifier().fit(*grains(90))
    rows = model.held_out()
    np.testing.assert_array_equal(model.confusion(), pd.crosstab(rows["measured"], rows["predicted"]))


def test_typed_labels_are_one_class_and_blanks_are_left_out():
    X, y = grains(60)
    typed = pd.Series(y, dtype=object)
    typed[:4] = [y[0].upper(), f" {y[1]} ", None, ""]
    with pytest.warns(cc.CurvecastWarning, match="Read the class"):
        model = cc.KernelClassifier().fit(X, typed)
    kept = ~np.isin(np.arange(60), [2, 3])
    np.testing.assert_allclose(
        model.predict_proba(X), cc.KernelClassifier().fit(X[kept], y[kept]).predict_proba(X)
    )
    assert list(cc.KernelClassifier().fit(X, ["AA", "Aa", "aa"] * 20).classes_) == ["AA", "Aa", "aa"]


@pytest.mark.parametrize("labels", [[True, False], [3, 7], ["a", "b"]])
def test_labels_keep_their_type_beside_a_missing_one(labels):
    X, y = curves(60)
    given = [np.nan, *(labels[int(high)] for high in y[1:] > 6.2)]
    model = cc.KernelClassifier().fit(X, pd.Series(given, dtype=object) if labels[0] is True else given)
    assert sorted(model.classes_) == sorted(labels)
    assert model.score(X, given) == np.mean(model.predict(X)[1:] == np.array(given[1:]))


def test_noise_gives_chance_accuracy_and_says_so():
    with pytest.warns(cc.CurvecastWarning, match="found nothing"):
        model = cc.KernelClassifier().fit(curves(60)[0], ["a", "b"] * 30)
    assert model.summary()["accuracy"].item() == 0.5
