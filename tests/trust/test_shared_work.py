"""The short cuts inside `predict` give what the long way gives."""

import numpy as np
import pandas as pd
import pytest
from literal import curves
from numpy.testing import assert_allclose, assert_array_equal

import curvecast as cc
from curvecast.trust.shapes import Shapes

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


@pytest.mark.parametrize(
    "model",
    [
        cc.KernelRegressor(n_neighbors=1),
        cc.KernelRegressor(bandwidth=1e-6),
        cc.KernelRegressor("shift", local_k=True),
        cc.LocalLinearRegressor("pca", "l2", n_neighbors=20, ridge=0.1),
        cc.DistributionRegressor(n_neighbors=9, response_bandwidth=1.0),
    ],
    ids=str,
)
def test_novelty_from_the_predictions_search_is_that_of_a_search_of_its_own(model):
    X, y = curves(120)
    new = X[80:] * np.geomspace(1, 9, 40)[:, None]
    part = model.fit(X[:80], y[:80]).fit_.parts[0]
    embedding = part.fit.embedding
    expected = part.novelty.scores(embedding, new, embedding.place(new)).max(axis=1)
    assert_allclose(model.diagnose(new)["novelty"], expected, rtol=1e-9)


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
@pytest.mark.parametrize("smallest", [1e-2, 1e-9])
def test_shapes_are_the_singular_vectors_however_fast_their_spreads_fall(shape, smallest):
    random = np.random.default_rng(0)
    X = random.normal(size=(shape[0], 8)) * np.geomspace(1, smallest, 8) @ random.normal(size=(8, shape[1]))
    _, spreads, axes = np.linalg.svd(X - X.mean(axis=0))
    shapes = Shapes.of(X, 7)
    assert_allclose(shapes.deviations * len(X) ** 0.5, spreads[:7], rtol=1e-6)
    assert_allclose(np.abs(axes[:7] @ shapes.axes), np.eye(7), atol=1e-6)


def test_each_frame_is_matched_by_its_own_labels():
    X, y = curves(60, points=10)
    frame = pd.DataFrame(X, columns=np.arange(10.0))
    model = cc.KernelRegressor().fit(frame, y)
    expected, backward = model.predict(X), frame.iloc[:, ::-1]
    for same in (frame, backward, frame.assign(id="a"), frame.astype("Float64"), frame):
        assert_array_equal(model.predict(same), expected)
    # 0, 1, 2, ... equal these labels, but are pandas' stand-ins, and so are read in their order.
    reversed_model = cc.KernelRegressor().fit(backward, y)
    assert_allclose(reversed_model.predict(frame), expected)
    assert_allclose(reversed_model.predict(pd.DataFrame(X[:, ::-1])), expected)
