import numpy as np
import pandas as pd
import polars as pl
import pytest
from literal import curves
from sklearn.exceptions import NotFittedError

from curvecast import CurvecastError, CurvecastWarning, KernelRegressor, LocalLinearRegressor
from curvecast.semimetrics import Derivative


@pytest.fixture(scope="module")
def fitted(tecator):
    X, y = tecator[0], tecator[1]["fat"]
    model = LocalLinearRegressor(Derivative(2)).fit(X[:160], y[:160])
    return model, X[160:], model.predict(X[160:])


def test_numpy_pandas_and_polars_agree():
    X, y = curves(40)
    expected = KernelRegressor(bandwidth=1).fit(X, y).predict(X)
    for table, response in (
        (pd.DataFrame(X), pd.Series(y)),
        (pd.DataFrame(X).astype("Float64"), pd.Series(y, dtype="Float64")),
        (pl.DataFrame(X), pl.Series(y)),
        (X.tolist(), y.tolist()),
        (np.asfortranarray(X), y),
    ):
        np.testing.assert_allclose(KernelRegressor(bandwidth=1).fit(table, response).predict(table), expected)


def test_columns_match_by_wavelength(fitted):
    model, X, expected = fitted
    shuffled = X.sample(frac=1, axis=1, random_state=0).rename(columns=float).assign(note="x")
    np.testing.assert_allclose(model.predict(shuffled), expected)


def test_descending_axis_changes_nothing(tecator, fitted):
    X, y = tecator[0].iloc[:, ::-1], tecator[1]["fat"]
    model = LocalLinearRegressor(Derivative(2), grid=X.columns.astype(float)).fit(X.to_numpy()[:160], y[:160])
    np.testing.assert_allclose(model.predict(X.to_numpy()[160:]), fitted[2])


@pytest.mark.filterwarnings("ignore:These curves have no point near")
def test_another_grid_is_resampled_if_it_covers_the_range(fitted):
    model, X, expected = fitted
    coarse = X.iloc[:, ::-3]
    np.testing.assert_allclose(model.predict(coarse), expected, atol=0.6)
    np.testing.assert_allclose(model.predict(coarse.to_numpy(), grid=coarse.columns), model.predict(coarse))
    with pytest.raises(CurvecastError, match="needs 850 to 1050"):
        model.predict(X.iloc[:, 2:])


def test_a_gap_is_interpolated_and_touches_no_other_row(fitted):
    model, X, expected = fitted
    holed = X.copy()
    holed.iloc[3, [0, 40, 41]] = np.nan
    with pytest.warns(CurvecastWarning, match="3 missing points in row M164"):
        predictions = model.predict(holed)
    np.testing.assert_allclose(np.delete(predictions, 3), np.delete(expected, 3))
    assert predictions[3] == pytest.approx(expected[3], abs=0.3)
    assert holed.isna().sum().sum() == 3


def test_one_nan_in_training_spoils_nothing():
    X, y = curves(50)
    expected = KernelRegressor(n_neighbors=9).fit(X, y).predict(X)
    holed = X.copy()
    holed[7, 5] = np.nan
    with pytest.warns(CurvecastWarning, match="row 7"):
        model = KernelRegressor(n_neighbors=9).fit(holed, y)
    assert list(model.interpolated_rows_) == [7]
    np.testing.assert_allclose(model.predict(X), expected, atol=0.01)


def test_a_model_keeps_its_own_copy_of_the_data():
    X, y = curves(30)
    model, queries = KernelRegressor("manhattan").fit(X, y), X.copy()
    expected = model.predict(queries)
    X[:], y[:] = 0, 0
    np.testing.assert_array_equal(model.predict(queries), expected)


def changed(array, where, value):
    array = array.astype(object if isinstance(value, str) else float)
    array[where] = value
    return array


X, Y = curves(12)
NAMED = pd.DataFrame(X, columns=np.arange(24) + 400, index=list("abcdefghijkl"))


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({"loss": "relative"}, (X, changed(Y, [2, 5], 0)), r"rows 2, 5 .*shift"),
        ({"loss": "relative"}, (NAMED, changed(Y, 2, -1)), r"row c: .*shift above 1"),
        ({}, (changed(X, (4, 3), np.inf), Y), r"infinity.* row 4 .*column 3: mend"),
        ({}, (X, changed(Y, 6, -np.inf)), r"infinite in row 6"),
        ({}, (X, changed(Y, 6, "<0.1")), r"'<0.1' in row 6"),
        ({}, (changed(X, (9, slice(0, 24, 1)), np.nan), Y), r"missing \(NaN\) in row 9"),
        ({}, (changed(X, (9, slice(5, 13)), np.nan), Y), r"missing \(NaN\) in row 9"),
        ({}, ([*X[:5], X[5, :20], *X[6:]], Y), r"24 points, but not row 5"),
        ({}, (X, Y[:11]), r"12 rows but y has shape \(11,\)"),
        ({}, (X[:1], Y[:1]), "at least 2"),
        ({}, (X[:2], Y[:2]), "at least 3 rows"),
        ({}, (X, Y, None, np.zeros(12)), "12 rows give 1"),
        ({}, (X, Y, changed(Y, 1, -1)), "negative or not finite in row 1"),
        ({}, (NAMED.assign(water=Y), Y), "'water', which would become part of the curve"),
        ({}, (NAMED.assign(site="a"), Y), "'site' holds text"),
        ({"grid": np.arange(23)}, (X, Y), "23 values"),
        ({"grid": np.arange(24) // 2}, (X, Y), "grid repeats"),
        ({"n_neighbors": 13}, (X, Y), "at least 13 training rows"),
        ({"n_neighbors": 2.5}, (X, Y), "whole number"),
        ({"bandwidth": 0}, (X, Y), "positive number"),
        ({"bandwidth": 1, "n_neighbors": 3}, (X, Y), "not both"),
        ({"kernel": "cosine"}, (X, Y), "'tricube'"),
    ],
)
def test_bad_input_names_the_place_and_leaves_no_model(options, arguments, message):
    model = KernelRegressor().fit(X, Y).set_params(**options)
    with pytest.raises(CurvecastError, match=message):
        model.fit(*arguments)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_hole_in_the_grid_is_reported_or_refused(fitted):
    model, X, _ = fitted
    with pytest.warns(CurvecastWarning, match="no point near 4 of the model's 100"):
        assert set(model.diagnose(X.drop(columns=X.columns[35:39]))["interpolated"]) == {4}
    with pytest.raises(CurvecastError, match=r"no point between 888\.38"):
        model.predict(X.drop(columns=X.columns[20:60]))


def test_stand_in_names_are_positions_not_abscissae():
    model = KernelRegressor(grid=np.linspace(0, 1, 24)).fit(X, Y)
    for table in (pd.DataFrame(X).rename(columns=str), pd.DataFrame(X).iloc[:, ::-1]):
        np.testing.assert_array_equal(model.predict(table), model.predict(X))


def test_names_with_units_give_the_order(tecator, fitted):
    table = tecator[0].add_suffix(" nm").sort_index(axis=1)  # "1001 nm" now comes before "850 nm"
    model = LocalLinearRegressor(Derivative(2)).fit(table[:160], tecator[1]["fat"][:160])
    np.testing.assert_allclose(model.predict(table[160:]), fitted[2])


def test_responses_in_another_order_are_refused():
    with pytest.raises(CurvecastError, match="different orders"):
        KernelRegressor().fit(NAMED, pd.Series(Y, index=NAMED.index)[::-1])


def test_separate_measurements_are_never_interpolated():
    table = pd.DataFrame(X[:, :3], columns=["heat", "pH", "mass"])
    with pytest.raises(CurvecastError, match=r"'pH' is missing.*gower"):
        KernelRegressor("euclidean").fit(table, Y).predict(table.assign(pH=np.nan))


def test_a_table_keeps_its_kinds_of_column():
    table = pd.DataFrame({"dose": Y, "on": Y > 6, "day": pd.date_range("2020", periods=12)})
    model = KernelRegressor("gower", n_neighbors=4).fit(table, Y)
    plain = table.assign(on=table["on"].astype(int), day=np.arange(12))
    np.testing.assert_allclose(
        model.predict(table.assign(on=plain["on"])), model.fit(plain, Y).predict(plain)
    )
    with pytest.raises(CurvecastError, match=r"'dose' must hold numbers, but has 'n\.d\.' in row 4"):
        model.fit(table.assign(dose=changed(Y, 4, "n.d.")), Y)
