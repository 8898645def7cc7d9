import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import curvecast as cc

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
FORMAT_1 = Path(__file__).parents[1] / "saved_models" / "format-1"


def titles(name):
    return re.findall("<h3>(.*?)</h3>", Path(name).read_text("utf-8"))


@pytest.fixture
def model(run, meat):
    """Fitted on the first 40 samples; new.csv has the others."""
    meat[:40].to_csv("first.csv")
    meat[40:].assign(site=["a", "b"] * 10).to_csv("new.csv")
    run("fit first.csv -t fat --model pls --pretreatment d2+snv -o m")
    return cc.load("m")


def test_inspect_lists_odd_curves_and_describes_models(run, refusal, meat, model):
    meat.iloc[3, 20] = 50
    meat.to_csv("odd.csv")
    outcome = run("inspect odd.csv -o each.csv --report page.html")
    assert re.search(r"M004 +a spike", outcome.out)
    assert pd.read_csv("each.csv", index_col="id").loc["M004", "odd"]
    assert titles("page.html") == ["Curves", "Scores", "Distances"]
    assert run("inspect m --json").json["model"]["data_sha256"] == model.fit_.provenance.data_sha256
    assert "is a model" in refusal("inspect m -o each.csv")


@pytest.mark.parametrize("name", ["auto-mean", "kernel-precomputed", "local-linear-mixed", "auto-forecaster"])
def test_inspect_opens_released_models(run, name):
    assert "not recorded by curvecast 0.1.0" in run(f"inspect '{FORMAT_1 / name}.model'").out


def test_select_names_the_library_s_picks(run, meat, model):
    X = meat.iloc[:, 3:]
    picks = run("select meat.csv -n 6 --report page.html").table
    assert picks["sample"].tolist() == X.index[cc.select_samples(X, 6)].tolist()
    assert titles("page.html") == ["Scores"]
    picks = run("select new.csv -n 3 --model m --json").json["selected"]
    assert [row["sample"] for row in picks] == X.index[40 + cc.select_samples(X[40:], 3, model)].tolist()


def test_validate_ends_in_the_verdict_and_files_the_model_s_identity(run, refusal, meat, model):
    expected = cc.validate(model, meat.iloc[40:, 3:], meat["fat"][40:])
    assert run("validate m new.csv --batch site --report page.html").out.splitlines()[-1] == expected.verdict
    page, provenance = Path("page.html").read_text("utf-8"), model.fit_.provenance
    assert all(fact in page for fact in (provenance.data_sha256, provenance.fitted_at[:10], expected.verdict))
    meat[40:].rename(columns={"fat": "lab"}).to_csv("renamed.csv")
    assert "--target" in refusal("validate m renamed.csv")
    result = run("validate m renamed.csv -t lab --json").json
    assert result["summary"][0]["rmsep"] == pytest.approx(expected.summary.loc["fat", "rmsep"])


def test_update_and_transfer_leave_the_old_file_alone(run, refusal, meat, model):
    saved, X = Path("m").read_bytes(), meat.iloc[:, 3:]
    assert "same file" in refusal("update m new.csv -o m")
    assert run("update m new.csv -o m2 --json").json["summary"][0]["n"] == 57  # three curves repeat
    X[:10].to_csv("old.csv")
    (0.9 * X[:10] + 0.2 * np.sin(np.arange(34) / 3))[::-1].to_csv("second.csv")
    outcome = run("transfer m2 --old old.csv --new second.csv -o m3 --report page.html")
    assert outcome.out.startswith("Transferred to another instrument with 10 standards.")
    assert {"On both instruments", "Wavelengths that matter", "Regression vector"} < set(titles("page.html"))
    assert run("predict m3 second.csv").table["fat"].to_numpy() == pytest.approx(meat["fat"][9::-1], abs=3)
    assert run("inspect m3").out.count("history:") == 2
    assert Path("m").read_bytes() == saved


def test_pls_and_ranges_reach_the_library(run, refusal, meat):
    run("fit meat.csv -t fat --model pls --range 880:940 --range 1000:1040 --n-components 2,3 -o m")
    expected = cc.PLSRegressor([2, 3], ranges=[(880, 940), (1000, 1040)]).fit(meat.iloc[:, 3:], meat["fat"])
    assert cc.load("m").coef_ == pytest.approx(expected.coef_)
    assert "950:1500" in refusal("fit meat.csv -t fat --range 950-1500")
    assert "does not take --range" in refusal("fit meat.csv -t fat --model kernel --range 900:1000")


def test_words_are_classified(run, refusal, meat):
    meat.assign(cut=np.where(meat["fat"] > 15, "fatty", "lean")).to_csv("cuts.csv")
    outcome = run("fit cuts.csv -t cut --semimetric derivative:2 -o m --report page.html")
    counts = cc.load("m").confusion()
    assert re.search(rf"\nfatty +{counts.iat[0, 0]} +{counts.iat[0, 1]}\n", outcome.out)
    assert "Confusion matrix" in titles("page.html")
    meat.iloc[0, 3:] += np.sin(np.arange(34))
    meat.to_csv("new.csv")
    table = run("predict m new.csv").table
    assert (table["cut"] == np.where(table["cut-probability-lean"] > 0.5, "lean", "fatty")).all()
    assert table["cut-set-90"][0] == "none of these"
    assert "predicts numbers" in refusal("fit cuts.csv -t cut --model pls")
    assert "model of their own" in refusal("fit cuts.csv -t cut,fat")


def test_one_class_is_a_check_of_authenticity(run, meat):
    meat.assign(product="mince").to_csv("genuine.csv")
    run("fit genuine.csv -t product -o m")
    meat.iloc[0, 3:] += np.sin(np.arange(34))
    meat[:2].to_csv("new.csv")
    assert run("predict m new.csv").table["product"].tolist() == ["none of these", "mince"]


@pytest.mark.parametrize("cells", [["n.d.", *range(59)], ["n.d."] * 57 + [1.5, 2, 3], ["<0.1", "5 %"] * 30])
def test_numbers_with_stray_words_are_no_classes(refusal, meat, cells):
    meat.assign(fat=cells).to_csv("bad.csv")
    assert "fat" in refusal("fit bad.csv -t fat --model kernel")


def test_words_for_a_missing_value_are_named_and_are_no_class(run, refusal, meat):
    meat.assign(origin=["EU", "NA"] * 30).to_csv("two.csv")
    assert "only one class beside 'NA'" in refusal("fit two.csv -t origin --model kernel")
    meat.assign(origin=["EU", "US"] * 29 + ["n.d.", "NA"]).to_csv("gaps.csv")
    result = run("fit gaps.csv -t origin --model kernel --json").json
    assert {row["measured"] for row in result["confusion"]} == {"EU", "US"}
    assert "read 'NA', 'n.d.' as missing" in result["warnings"][0]


def test_numbers_are_classes_on_request(run, meat):
    meat.assign(grade=[None, *(meat["fat"][1:] > 15) + 1]).to_csv("grades.csv")
    confusion = run("fit grades.csv -t grade --classify --model kernel --json").json["confusion"]
    assert {row["measured"] for row in confusion} == {"1", "2"}
    assert sum(row["count"] for row in confusion) == 59


def test_replicates_gross_errors_and_flags_are_each_told_once(run, meat):
    meat = meat[:30].copy()
    meat.loc["M005", "fat"] = -999
    scans = pd.concat(
        [(meat + ([0] * 3 + [1e-4 * scan] * 34)).add_suffix(f"_{scan}", axis=0) for scan in (1, 2)]
    )
    scans.to_csv("scans.csv")
    outcome = run("fit scans.csv -t fat,water -o m")
    assert outcome.err.count("replicate scans of") == outcome.err.count("Set aside") == 1
    assert re.search(r"M005_1 +fat +set aside", outcome.out)
    assert "weigh 0" not in outcome.out
    meat.iloc[3, 20] = -999
    meat[:5].to_csv("new.csv")
    outcome = run("predict m new.csv")
    assert outcome.err.count("Warning") == 1
    assert "fat below its calibrated range" in outcome.table["reason"][3]
