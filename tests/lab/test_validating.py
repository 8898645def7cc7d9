import numpy as np
import pandas as pd
import pytest
from scipy import stats

import curvecast as cc
from curvecast.lab.verdicts import HOLDS, Errors, Stated, verdict_of

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


def test_the_scores_are_the_textbook_ones(model, mixtures):
    X, y = mixtures(40, 1)
    predicted, (low, high) = model.predict(X), model.predict_interval(X, 80).T
    errors, result = predicted - y, cc.validate(model, X, y, level=80)
    expected = {
        "n": 40,
        "stated_rmse": model.summary().loc["oil", "rmse"],
        "rmsep": np.sqrt(np.mean(errors**2)),
        "bias": errors.mean(),
        "bias_p": stats.ttest_1samp(errors, 0).pvalue,
        "sep": errors.std(ddof=1),
        "slope": stats.linregress(predicted, y).slope,
        "r2": 1 - np.mean(errors**2) / y.var(ddof=0),
        "rpd": y.std(ddof=1) / np.sqrt(np.mean(errors**2)),
        "coverage": 100 * y.between(low, high).mean(),
        "flagged": 100 * model.diagnose(X)["unusual"].mean(),
    }
    assert result.summary.loc["oil", list(expected)].to_dict() == pytest.approx(expected)
    assert result.worst(3)["id"].tolist() == errors.abs().nlargest(3).index.tolist()
    assert result.verdict.startswith("The model holds for oil:")


def test_a_bias_and_a_scatter_get_their_own_verdicts_by_batch(model, mixtures):
    X, y = mixtures(91, 1)
    batches = np.repeat(["same", "shifted", "noisy", None], [30, 30, 30, 1])
    y = y - 0.1 * (batches == "shifted") + np.random.default_rng(0).normal(0, 0.1, 91) * (batches == "noisy")
    by_batch = cc.validate(model, X, y, batches=batches).by_batch
    assert by_batch["batch"].tolist() == ["same", "shifted", "noisy", "(none)"]
    assert by_batch["verdict"][:3].tolist() == ["holds", "has a bias", "needs updating"]
    assert pd.isna(by_batch["verdict"][3])
    assert "too high" in cc.validate(model, X[30:60], y[30:60]).verdict


@pytest.mark.parametrize("n", [5, 20, 200])
@pytest.mark.parametrize("freedom", [4, 1000])
def test_a_sound_model_is_seldom_condemned(n, freedom):
    random, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        held_out = random.standard_t(freedom, 60)
        stated = Stated(np.sqrt(np.mean(held_out**2)), 60, stats.kurtosis(held_out, fisher=False))
        alarms += verdict_of(Errors(random.standard_t(freedom, n), np.ones(n)), stated) != HOLDS
    assert alarms < 0.14 * 300


def test_one_wrong_reference_value_is_named(model, mixtures):
    X, y = mixtures(30, 1)
    y.iloc[4] *= 10
    assert cc.validate(model, X, y).verdict.endswith("but first check S1x4, without which it holds.")


def test_replicate_scans_do_not_make_a_bias_significant(model, mixtures):
    X, y = mixtures(15, 1)
    scans = pd.concat([X] * 4) + np.random.default_rng(0).normal(0, 1e-7, (60, 40))
    once, often = cc.validate(model, X, y), cc.validate(model, scans, pd.concat([y] * 4))
    scores = ["n", "rmsep", "sep", "bias_p"]
    assert often.summary[scores].to_numpy() == pytest.approx(once.summary[scores].to_numpy(), rel=1e-3)


def test_training_curves_and_rows_without_a_value_are_left_out(model, mixtures):
    (X, y), (seen, seen_y) = mixtures(20, 1), mixtures(60)
    y.iloc[0] = np.nan
    with pytest.warns(cc.CurvecastWarning, match="S0x0, S0x1: the model was fitted on these very curves"):
        result = cc.validate(model, pd.concat([seen[:2].round(12), X]), pd.concat([seen_y[:2], y]))
    assert result.predictions["position"].tolist() == list(range(3, 22))
    with pytest.raises(cc.CurvecastError, match="cannot test it"):
        cc.validate(model, seen, seen_y)
    with pytest.warns(cc.CurvecastWarning, match="training samples that were scanned again"):
        cc.validate(model, seen + 1e-4, seen_y)


def test_responses_match_by_name(mixtures):
    (X, y), (new, new_y) = mixtures(40), mixtures(20, 1)
    both = cc.DistanceRegressor().fit(X, pd.DataFrame({"oil": y, "rest": 10 - y}))
    swapped = cc.validate(both, new, pd.DataFrame({"rest": 10 - new_y, "note": "a", "oil": new_y}))
    assert swapped.summary["rmsep"].to_dict() == pytest.approx({"oil": 0.02, "rest": 0.02}, abs=0.01)
    assert list(cc.validate(both, new, new_y).summary.index) == ["oil"]
    with pytest.raises(cc.CurvecastError, match="y holds 'water', but the model predicts 'oil', 'rest'"):
        cc.validate(both, new, new_y.rename("water"))


def test_a_classifier_is_judged_on_its_classes_and_on_foreign_ones(kinds):
    classifier, (X, y) = cc.KernelClassifier().fit(*kinds(60)), kinds(30, 1)
    X.iloc[:4, 30:] += 5
    y.iloc[:4], y.iloc[4], y.iloc[5] = "sand", "low", "LOW"
    result = cc.validate(classifier, X, y)
    scores = result.summary.iloc[0]
    assert scores[["n", "accuracy", "n_foreign", "foreign_flagged"]].tolist() == pytest.approx(
        [26, 25 / 26, 4, 100]
    )
    assert result.confusion.loc["low"].to_dict() == {"high": 1, "low": 13}
    assert result.worst()["id"].tolist() == ["S1x4"]
    assert "needs updating" in cc.validate(classifier, X, y.to_numpy()[::-1]).verdict


def test_bad_arguments_name_their_cause(model, mixtures):
    X, y = mixtures(10, 1)
    for call, cause in [
        (lambda: cc.validate(model, X[:2], y[:2]), "at least 3"),
        (lambda: cc.validate(model, X, y, batches=[1, 2]), "one value of batches for each row"),
        (lambda: cc.validate(model, X, y, batches=(y > 1.5)[::-1]), "in different orders"),
        (lambda: cc.validate(cc.PLSRegressor(), X, y), "not fitted"),
        (lambda: cc.validate("oil.model", X, y), "use load"),
    ]:
        with pytest.raises(cc.CurvecastError, match=cause):
            call()
