import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import curvecast as cc
from curvecast.estimators.inputs import Rows
from curvecast.lab.arguments import read_alone, scans_of


def test_scores_and_distances_are_those_of_the_ordinary_curves_components(mixtures):
    X = mixtures(50)[0]
    X.iloc[7, 20] = -999
    result = cc.inspect(X)
    samples, curves = result.samples, X.to_numpy()
    pca = PCA(4).fit(curves[~samples["odd"]])
    scores = pca.transform(curves)
    assert result.explained == pytest.approx(pca.explained_variance_ratio_)
    assert samples.filter(like="pc").abs().to_numpy() == pytest.approx(np.abs(scores))
    assert samples["score_distance"].to_numpy() == pytest.approx(
        np.sqrt((scores**2 / pca.explained_variance_).sum(1))
    )
    assert samples["residual_distance"].to_numpy() == pytest.approx(
        np.linalg.norm(curves - pca.inverse_transform(scores), axis=1)
    )
    assert samples["reason"][samples["odd"]].to_dict() == {"S0x7": "a spike"}


@pytest.mark.filterwarnings("ignore:Interpolated")
def test_gaps_replicates_and_an_odd_cluster_are_found(mixtures):
    X = mixtures(40)[0]
    X.iloc[:4, 30:] += 3
    X.iloc[10, 1], X.iloc[11, 2:35] = np.nan, np.nan
    X = pd.concat([X, X[20:] + 1e-4]).drop(columns=X.columns[24:27])
    result = cc.inspect(X)
    assert np.flatnonzero(result.samples["odd"]).tolist() == [0, 1, 2, 3, 11]
    assert result.samples["missing"].iloc[9:12].tolist() == [0, 1, 30]
    assert result.samples["sample"].iloc[40:].tolist() == result.samples["sample"].iloc[20:40].tolist()
    assert result.grid_gaps == [(X.columns[23], X.columns[24])]
    assert "Replicates: 40 curves are scans of 20 samples" in repr(result)


def test_clean_curves_have_nothing_to_report(mixtures):
    assert cc.inspect(mixtures(50)[0].to_numpy()).findings[1:] == [
        "Odd curves: none.",
        "Replicates: none found.",
        "Gaps: none.",
    ]
    assert "all the same" in repr(cc.inspect(np.ones((12, 20))))
    with pytest.raises(cc.CurvecastError, match="at least 3"):
        cc.inspect(mixtures(2)[0])


def test_chance_clusters_among_a_few_curves_are_no_replicates(tecator):
    X, random = tecator[0].drop_duplicates().to_numpy(), np.random.default_rng(0)
    schema = read_alone(X, None)[0]
    tens = [Rows(X[random.permutation(len(X))[:10]], None, np.zeros(10), {}) for _ in range(60)]
    assert not any(scans_of(schema, rows).evidence for rows in tens)
    scanned_twice = np.vstack([X[:8], X[:8] + random.normal(0, 1e-5, (8, 100))])
    assert cc.inspect(scanned_twice).samples["sample"].tolist() == [*range(8)] * 2


def test_a_model_says_what_it_is(model, mixtures):
    facts = cc.inspect(model)
    assert facts.fitted_on == "60 samples; curves of 40 points from 1000 to 1600"
    assert facts.summary.loc["oil", "highest"] == mixtures(60)[1].max()
    assert model.fit_.provenance.data_sha256 in repr(facts)
    assert "PLSRegressor(pretreatment='raw')" in repr(facts)
