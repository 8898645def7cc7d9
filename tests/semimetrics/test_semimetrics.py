import numpy as np
import pandas as pd
import pytest
from literal import curves
from scipy.signal import savgol_filter
from scipy.spatial.distance import cdist
from sklearn import decomposition
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import curvecast as cc
from curvecast import CurvecastError, DistanceRegressor, KernelRegressor, LocalLinearRegressor
from curvecast.semimetrics import (
    L2,
    NAMED,
    PCA,
    PLS,
    Band,
    Combined,
    Derivative,
    Fourier,
    Gower,
    ScatterCorrection,
    Shift,
    as_semimetric,
)

GRIDS = {
    "even": np.linspace(0, 2, 201),
    "uneven": 2 * np.linspace(0, 1, 201) ** 1.5,
    "descending": 2 * np.linspace(1, 0, 201) ** 1.5,
}


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
@pytest.mark.parametrize(
    ("semimetric", "order"),
    [
        (L2(), 0),
        *[(Derivative(order), order) for order in range(4)],
        (Derivative(1, window=5), 1),
        (Derivative(2, window=5), 2),
        (Fourier(3), 0),
        (Fourier(3, order=2), 2),
        (PCA(1), 0),
        (Shift(0), 0),
    ],
    ids=str,
)
def test_integral_of_a_sine(semimetric, order, grid):
    X = np.array([grid**2, grid**2 + np.sin(np.pi * grid)])  # the q-th derivative's norm is π^q
    assert semimetric.fit(X, grid=grid).distances(X)[0, 1] == pytest.approx(np.pi**order, rel=2e-3)


@pytest.mark.parametrize(
    "semimetric", [L2("msc"), Derivative(2), PCA(5, whiten=True), Fourier(), Shift()], ids=str
)
def test_duplicates_are_at_exactly_zero(semimetric):
    X = np.tile(curves(37, points=53)[0] * 1e3 + 1e6, (3, 1))
    distances = semimetric.fit(X).distances(X)
    assert np.array_equal(distances == 0, np.tile(np.eye(37, dtype=bool), (3, 3)))


def test_savitzky_golay_is_scipys():
    X, _ = curves(5, points=41)
    slopes = savgol_filter(X, 7, 2, deriv=1, delta=1 / 40)
    expected = np.sqrt(np.trapezoid((slopes[:, None] - slopes) ** 2, dx=1 / 40))
    np.testing.assert_allclose(Derivative(1, window=7).fit(X).distances(X), expected, atol=1e-10)


@pytest.mark.parametrize("whiten", [False, True])
def test_pca_is_that_of_the_weighted_curves(whiten):
    X, _ = curves(60, points=201)
    grid = GRIDS["uneven"]
    roots = np.sqrt(np.trapezoid(np.eye(201), grid))
    scores = decomposition.PCA(3, whiten=whiten, svd_solver="full").fit_transform(X * roots)
    np.testing.assert_allclose(
        PCA(3, whiten).fit(X, grid=grid).distances(X), cdist(scores, scores), atol=1e-9
    )


def test_pls_is_scikit_learns():
    X, y = curves(60)
    scores = PLSRegression(3, scale=False).fit(X, y).transform(X)
    np.testing.assert_allclose(PLS(3, "euclidean").fit(X, y).distances(X), cdist(scores, scores), atol=1e-8)


@pytest.mark.parametrize("regressor", [KernelRegressor, LocalLinearRegressor, DistanceRegressor])
def test_pls_cannot_validate_itself_on_noise(regressor):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(80, 300)), random.normal(size=80)
    assert regressor(PLS(3)).fit(X, y).cv_results_["score"].min() > 0.8 * y.var()


def test_band_integrates_over_its_stretch_alone():
    grid = np.linspace(10, 0, 101)
    X = np.array([0 * grid, grid**2 / 2])
    distance = Band(1.99, 5.01, Derivative(1)).fit(X, grid=grid).distances(X)[0, 1]
    assert distance**2 == pytest.approx((5**3 - 2**3) / 3)


def test_shift_forgives_only_what_it_is_allowed():
    grid = np.arange(100.0)
    X = np.exp(-(((grid - np.array([[40], [44], [52]])) / 5) ** 2))
    distances = Shift(5).fit(X, grid=grid).distances(X)
    assert distances[0, 1] < 1e-9 < distances[1, 2] < distances[0, 2]
    np.testing.assert_allclose(distances, distances.T)


@pytest.mark.parametrize("method", ["snv", "msc", "detrend"])
def test_scatter_correction_removes_baseline_and_gain(tecator, method):
    X, y = tecator[0].to_numpy(), tecator[1]["fat"]
    model = KernelRegressor(Derivative(1, scatter=method), n_neighbors=8).fit(X[:160], y[:160])
    piped = make_pipeline(ScatterCorrection(method), KernelRegressor(Derivative(1), n_neighbors=8))
    np.testing.assert_allclose(
        model.predict(1.3 * X[160:] - 0.7), piped.fit(X[:160], y[:160]).predict(X[160:])
    )


def test_scatter_correction_formulas(tecator):
    X = tecator[0].to_numpy()[:9]
    snv = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, ddof=1, keepdims=True)
    gain, baseline = np.polyfit(X.mean(axis=0), X[3], 1)
    np.testing.assert_allclose(ScatterCorrection("snv").fit_transform(X), snv)
    np.testing.assert_allclose(ScatterCorrection("msc").fit_transform(X)[3], (X[3] - baseline) / gain)
    np.testing.assert_array_equal(ScatterCorrection("snv").fit_transform(np.full((1, 7), 0.1)), 0)


def test_scatter_correction_is_a_scikit_learn_transformer():
    check_estimator(ScatterCorrection(), on_skip=None)


def test_gower_by_hand():
    table = pd.DataFrame(
        {"x": [0, 10, 4, np.nan], "colour": ["red", "red", None, "blue"], "on": [True, False, True, True]}
    )
    model = KernelRegressor(Gower(), n_neighbors=2).fit(table, [1, 2, 3, 4])
    query = pd.DataFrame({"colour": ["mauve"], "on": [True], "x": [20]})  # unseen, and beyond the range
    found = model.nearest(query, 4).sort_values("id")
    np.testing.assert_allclose(found["distance"] ** 2, [(2 + 1) / 3, (1 + 1 + 1) / 3, 1.6 / 2, 1 / 2])


@pytest.mark.parametrize("second", ["euclidean", "manhattan"])
def test_combined_is_a_weighted_sum_of_squares(second):
    X, _ = curves(20, points=30)
    combined = Combined([(Derivative(1), slice(25), 2.0), (second, [27, 28], 0.5)], normalize=False)
    first = Derivative(1).fit(X[:, :25]).distances(X[:, :25])
    other = cdist(X[:, 27:29], X[:, 27:29], "cityblock" if second == "manhattan" else second)
    np.testing.assert_allclose(combined.fit(X).distances(X) ** 2, 2 * first**2 + 0.5 * other**2, atol=1e-12)


def test_curve_with_scalars_ignores_their_units():
    X, y = curves(120)
    random = np.random.default_rng(1)
    table = pd.DataFrame(X, columns=np.arange(400, 424.0)).assign(
        dose=random.random(120), site=["a", "b"] * 60
    )
    y = y + 3 * table["dose"] + 2 * (table["site"] == "a")
    table.loc[3, 410.0] = table.loc[5, "dose"] = np.nan
    model = LocalLinearRegressor(Combined([("l2", table.columns[:24]), ("gower", ["dose", "site"])]))
    with pytest.warns(match="Interpolated 1 missing points in row 3"):
        predictions = model.fit(table[:100], y[:100]).predict(table[100:])
        rescaled = table.assign(dose=table["dose"] * 1000)
        np.testing.assert_allclose(model.fit(rescaled[:100], y[:100]).predict(rescaled[100:]), predictions)
    assert np.std(predictions - y[100:]) < 0.4 * y.std()


@pytest.mark.parametrize(
    ("semimetric", "message"),
    [
        ("cosine", "one of 'l2'"),
        (Derivative(-1), "order must be a whole number"),
        (Derivative(n_basis=99), "at least 99 points"),
        (Derivative(window=4), "odd window"),
        (Shift(0.9), "grid's units"),
        (PCA(base="manhattan"), "must have coordinates"),
        (L2("emsc"), "'snv'"),
        (Combined([("l2", ["nir"])]), "no column 'nir'"),
        (lambda A, B: np.ones(len(A)), "returned shape"),
        (lambda A, B: -cdist(A, B), "negative"),
        ("precomputed", "square"),
    ],
)
def test_wrong_semimetric(semimetric, message):
    with pytest.raises(CurvecastError, match=message):
        KernelRegressor(semimetric).fit(*curves(30))


@pytest.mark.parametrize("semimetric", ["l2", "derivative", "pca", "band"])
def test_alone_a_semimetric_reads_a_frame_as_a_regressor_does(tecator, semimetric):
    X, y = tecator[0][:30], tecator[1]["fat"][:30]
    inside = cc.KernelRegressor(semimetric, n_neighbors=3).fit(X[1:], y[1:]).nearest(X[:1], 1)["distance"]
    alone = as_semimetric(semimetric).fit(X[1:]).distances(X[:1].iloc[:, ::-1], X[1:])
    assert alone.min() == pytest.approx(inside.item())


@pytest.mark.parametrize("semimetric", sorted(set(NAMED) - {"precomputed"}))
def test_rows_of_another_width_are_refused(semimetric):
    X, y = np.random.default_rng(0).random((20, 16)), np.arange(20)
    with pytest.raises(cc.CurvecastError, match=r"X has 1 columns, but .* was fitted on 16"):
        as_semimetric(semimetric).fit(X, y).transform(X[:, :1])
