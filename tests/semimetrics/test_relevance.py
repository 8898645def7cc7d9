import numpy as np
import pytest
from literal import banded_spectra, curves
from scipy.linalg import null_space

import curvecast as cc
from curvecast.semimetrics import Relevance
from curvecast.semimetrics.evidence import Process, Scans


def test_the_weight_goes_to_the_band_that_matters():
    weights = Relevance("l2").fit(*banded_spectra(60)).scales_ ** 2
    assert weights[92:108].sum() > 0.95 * weights.sum()


@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
@pytest.mark.parametrize("regressor", [cc.KernelRegressor, cc.LocalLinearRegressor, cc.DistanceRegressor])
def test_regressors_gain_from_it(regressor):
    X, y = banded_spectra(160)
    plain, learned = (
        regressor(each).fit(X[:60], y[:60]).score(X[60:], y[60:]) for each in ("l2", Relevance("l2"))
    )
    assert 1 - learned < (1 - plain) / 5


def test_the_fit_and_its_evidence_follow_the_formulas():
    X, y = curves(12, noise=0.5)
    samples = np.array([0, 1, 1, 2, 3, 3, 3, 4, 5, 6, 7, 1])
    y, kernel = (y - y.mean())[samples, None], X @ X.T / 10
    scans = Scans(samples, np.ones(12))
    posterior = Process(kernel, y, scans).most_likely()
    sizes = np.bincount(samples)[samples]

    def evidence(ridge):
        """Of the samples' means, given that the differences between scans are 0."""
        covariance = kernel + 1 + np.diag(ridge * sizes)
        means = np.eye(8)[samples] / sizes[:, None]
        differences = null_space(means.T)
        link = means.T @ covariance @ differences
        given = means.T @ covariance @ means - link @ np.linalg.solve(
            differences.T @ covariance @ differences, link.T
        )
        of_means = means.T @ y[:, 0]
        return -4 * np.log(of_means @ np.linalg.solve(given, of_means) / 8) - np.linalg.slogdet(given)[1] / 2

    assert posterior.evidence == pytest.approx(evidence(posterior.ridge))
    assert posterior.evidence >= max(map(evidence, 10 ** np.arange(-6, 3.1, 0.5))) - 1e-9
    expected = np.linalg.solve(kernel + 1 + np.diag(posterior.ridge * sizes), y)
    np.testing.assert_allclose(posterior.duals(scans), expected, rtol=1e-6)


def test_it_needs_responses():
    with pytest.raises(cc.CurvecastError, match="needs the responses"):
        Relevance().fit(curves(10)[0])
