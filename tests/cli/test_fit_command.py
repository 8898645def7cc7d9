import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import curvecast as cc
from curvecast.neighbors import KERNELS
from curvecast.semimetrics import L2, NAMED, PCA, PLS, Band, Combined, Derivative, Fourier, Saturated, Shift

QUICK = "--model kernel --n-neighbors 5"


def curves(meat):
    return meat.iloc[:, 3:]


def assert_predicts_as(run, model, X, file="meat.csv"):
    assert run(f"predict m {file}").table["fat"].to_numpy() == pytest.approx(model.predict(X), rel=1e-8)


def test_a_target_is_all_that_fit_needs(run, folder):
    before = set(folder.iterdir())
    outcome = run("fit tecator.csv --target fat")
    ours, pls = (line.split() for line in outcome.out.splitlines()[2:4])
    assert (ours[:3], pls[:3]) == (["fat", "curvecast", "215"], ["fat", "PLS", "215"])
    assert float(ours[3]) < 0.8 * float(pls[3]) < 0.8
    assert "Model for fat: " in outcome.out
    assert "215 curves of 100 points from 850 to 1050" in outcome.err
    assert set(folder.iterdir()) == before


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("", lambda: cc.AutoCurveRegressor()),
        (
            "--model kernel --kernel gaussian --bandwidth 1,2",
            lambda: cc.KernelRegressor("l2", "gaussian", [1, 2]),
        ),
        ("--model kernel --loss relative --shift 2", lambda: cc.KernelRegressor(loss="relative", shift=2)),
        (
            "--model kernel --selector bootstrap --n-replicates 7 --pilot 4 --seed 3",
            lambda: cc.KernelRegressor(selector="bootstrap", n_replicates=7, pilot=4, random_state=3),
        ),
        ("--model kernel --selector mixed --gap 1", lambda: cc.KernelRegressor(selector="mixed", gap=1)),
        ("--local-k --scatter snv", lambda: cc.KernelRegressor(L2("snv"), local_k=True)),
        (
            "--semimetric derivative:2 --fit-semimetric pca:4 --rank 1,3 --scatter msc",
            lambda: cc.LocalLinearRegressor(
                Derivative(2, scatter="msc"), PCA(4, base=L2("msc")), rank=[1, 3]
            ),
        ),
        ("--model distance --rank 1", lambda: cc.DistanceRegressor(rank=1)),
        ("--model distance --rank 1.0 --ridge 1e-4", lambda: cc.DistanceRegressor(rank=1.0, ridge=1e-4)),
        ("--penalty 0.1 --n-basis 12", lambda: cc.FunctionalLinearRegressor(0.1, n_basis=12)),
        (
            "--model mode --response-bandwidth 5",
            lambda: cc.DistributionRegressor("mode", response_bandwidth=5),
        ),
        ("--model median", lambda: cc.DistributionRegressor()),
        (
            "--model kernel --bandwidth quantiles:0.1,0.3",
            lambda: cc.KernelRegressor(bandwidth=cc.Quantiles([0.1, 0.3])),
        ),
    ],
)
def test_options_give_the_library_s_model(run, meat, options, model):
    expected = model().fit(curves(meat), meat["fat"])
    (summary,) = run(f"fit meat.csv -t fat -o m --json {options}").json["summary"]
    assert summary["rmse"] == pytest.approx(expected.summary()["rmse"].item(), rel=1e-8)
    assert_predicts_as(run, expected, curves(meat))


@pytest.mark.parametrize(
    ("spec", "semimetric"),
    [
        ("derivative:order=2,n-basis=12,scatter=detrend", Derivative(2, 12, scatter="detrend")),
        ("pca:2,whiten=true,base=derivative,base.order=2", PCA(2, True, Derivative(2))),
        ("PLS:3", PLS(3)),
        ("band:900,1000,derivative,base.order=2", Band(900, 1000, Derivative(2))),
        ("band:high=950 --scatter snv", Band(high=950, base=L2("snv"))),
        ("saturated:band,0.5,shape=matern,base.low=900", Saturated(Band(900), 0.5, "matern")),
        ("fourier:3,order=1", Fourier(3, 1)),
        ("shift:max_shift=12.5", Shift(12.5)),
        ("euclidean", "euclidean"),
        ("manhattan", "manhattan"),
    ],
)
def test_semimetrics_take_their_parameters(run, meat, spec, semimetric):
    run(f"fit meat.csv -t fat -o m {QUICK} --semimetric {spec}")
    expected = cc.KernelRegressor(semimetric, n_neighbors=5).fit(curves(meat), meat["fat"])
    assert_predicts_as(run, expected, curves(meat))


def test_help_names_every_kernel_and_semimetric(run):
    text = run("fit --help").out
    assert all(name in text for name in [*KERNELS, *NAMED, "curvecast fit examples/tecator.csv --target fat"])


def test_a_natural_model_is_announced(run):
    assert "Using --model local-linear" in run("fit meat.csv -t fat --loss relative").err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-t fatt", "Did you mean 'fat'?"),
        ("-t sample", "was read as the ids"),
        ("-t fat --model kernal", "Did you mean 'kernel'?"),
        (
            "-t fat --model auto --loss relative",
            "does not take --loss: leave that out, or use --model local-linear",
        ),
        ("-t fat --model kernel --rank 2", "does not take --rank"),
        ("-t fat --model functional-linear --predictor water", "does not take --predictor"),
        ("-t fat --penalty 1 --rank 2", "No model takes"),
        ("-t fat --shift 3", "no effect without --loss relative"),
        ("-t fat --seed 3", "no effect without --selector"),
        ("-t fat --selector mixed --seed -1", "--seed must lie"),
        ("-t fat --predictor-weight 3", "no effect without --predictor"),
        ("-t fat --second-weight 3", "no effect without --second-curve"),
        ("-t fat --references-sheet 2", "no effect without --references"),
        ("-t fat --n-neighbors few", "--n-neighbors takes numbers"),
        ("-t fat --n-neighbors 5 --bandwidth 1", "not both"),
        ("-t fat --kernel box", "must be one of"),
        ("-t fat --semimetric derivate", "Did you mean 'derivative'?"),
        ("-t fat --semimetric derivative:oder=2", "Did you mean 'order'?"),
        ("-t fat --semimetric derivative:two", "order must be a whole number"),
        ("-t fat --semimetric derivative:order=1,2", "name=value"),
        ("-t fat --semimetric l2:snv,2", "takes only scatter"),
        ("-t fat --semimetric band:900-1000", "takes one number as low"),
        ("-t fat --semimetric gower:1", "has no parameters"),
        ("-t fat --semimetric euclidean --scatter snv", "--scatter corrects curves"),
        ("-t fat --semimetric l2:msc --scatter snv", "contradicts"),
        ("-t fat --predictor fat", "cannot be a predictor too"),
        ("-t fat --curve none", "Name those to predict from with --predictor"),
        ("-t fat --semimetric precomputed", "no column of distances to 'M001'"),
    ],
)
def test_refusals_name_the_remedy(refusal, options, message):
    assert message in refusal(f"fit meat.csv {options}")


def test_groups_weights_and_censoring_reach_the_fit_and_are_no_predictors(run, meat):
    roles = {
        "groups": np.arange(60) // 3,
        "sample_weight": 1 + np.arange(60) % 4,
        "censored": np.arange(60) % 7 == 0,
    }
    meat.assign(**roles).to_csv("roles.csv")
    outcome = run(
        "fit roles.csv -t fat -o m --model kernel --group groups --weight sample_weight --censored censored"
    )
    expected = cc.KernelRegressor().fit(curves(meat), meat["fat"], **roles)
    assert cc.load("m").summary()["rmse"].item() == pytest.approx(expected.summary()["rmse"].item())
    assert "9 of 60 rows" in outcome.out
    assert_predicts_as(run, expected, curves(meat))


def test_repeated_ids_can_be_the_groups(run, meat):
    meat.set_axis(pd.Index([f"S{row // 3}" for row in range(60)], name="sample")).to_csv("scans.csv")
    run(f"fit scans.csv -t fat -o m {QUICK} --group sample")
    expected = cc.KernelRegressor(n_neighbors=5).fit(curves(meat), meat["fat"], groups=np.arange(60) // 3)
    assert cc.load("m").summary()["rmse"].item() == pytest.approx(expected.summary()["rmse"].item())


def test_each_target_has_its_own_missing_cells(run, meat):
    meat.iloc[:10, 1] = np.nan
    meat.to_csv("gaps.csv")
    summary = run(f"fit gaps.csv -t FAT,water -t protein {QUICK} --json").json["summary"]
    assert [(row["response"], row["n"]) for row in summary] == [("fat", 60), ("water", 50), ("protein", 60)]


def test_a_wrong_reference_is_listed_as_typed_and_kept(run, meat):
    meat.loc["M010", "fat"] = 400
    meat.rename(index={"M010": "[/bold]:smile:"}).to_csv("typo.csv")
    lines = run("fit typo.csv -t fat --model median").out.splitlines()
    assert lines[2].split()[2] == "60"
    assert any(line.startswith("[/bold]:smile:") and "odd reference value" in line for line in lines)


def test_json_has_null_where_a_score_is_undefined(run, meat):
    meat.assign(fat=1.0).to_csv("flat.csv")
    assert run(f"fit flat.csv -t fat {QUICK} --json").json["summary"][0]["r2"] is None


def test_a_table_without_a_curve_goes_through_gower(run, meat):
    table = meat[["fat", "water"]].assign(site=["north", "south", None] * 20, line=[1, 2, 3, 9] * 15)
    table.to_csv("table.csv")
    run(f"fit table.csv -t fat -o m {QUICK} --predictor water,site --category line")
    X = table.drop(columns="fat").astype({"line": "category"})
    assert_predicts_as(run, cc.KernelRegressor("gower", n_neighbors=5).fit(X, meat["fat"]), X, "table.csv")


def test_an_unseen_category_is_told(run, meat):
    meat.assign(site=["north", "south"] * 30).to_csv("sites.csv")
    meat[:2].assign(site=["north", "suoth"]).to_csv("new.csv")
    run(f"fit sites.csv -t fat -o m {QUICK} --predictor site")
    assert "For M002, 'site' is none of 'north', 'south'" in run("predict m new.csv").err


def test_an_empty_scalar_is_not_filled_from_other_columns(refusal, meat):
    meat.assign(a=1.0, b=[np.nan, *range(59)], c=2.0).to_csv("gap.csv")
    line = "fit gap.csv -t fat --curve none --predictor water,a,b,c,protein --semimetric euclidean"
    assert "'b' is missing" in refusal(line)


def test_a_spoilt_number_does_not_turn_a_predictor_into_categories(refusal, meat):
    meat.assign(water=["<0.1", *meat["water"][1:]]).to_csv("spoilt.csv")
    assert "row 2, column 'water': '<0.1' is not a number" in refusal(
        "fit spoilt.csv -t fat --predictor water"
    )


def test_a_curve_combines_with_scalars(run, meat):
    run(f"fit meat.csv -t fat -o m {QUICK} --semimetric derivative --predictor water --predictor-weight 0.2")
    X = curves(meat).join(meat["water"])
    joined = Combined([(Derivative(), slice(0, -1)), ("gower", ["water"], 0.2)])
    assert_predicts_as(run, cc.KernelRegressor(joined, n_neighbors=5).fit(X, meat["fat"]), X)


def test_a_second_curve_keeps_its_own_uneven_grid(run, meat):
    first, second = curves(meat).iloc[:, :12], curves(meat).iloc[:, [12, 13, 14, 20, 21, 33]]
    pd.concat([meat["fat"], first.add_prefix("vis_"), second.add_prefix("nir_")], axis=1).to_csv("two.csv")
    run(
        f"fit two.csv -t fat -o m {QUICK} --curve vis --second-curve nir --second-semimetric l2:snv --second-weight 3"
    )
    X, joined = first.join(second), Combined([("l2", slice(0, 12)), (L2("snv"), slice(12, None), 3)])
    expected = cc.KernelRegressor(joined, n_neighbors=5).fit(X, meat["fat"])
    assert_predicts_as(run, expected, X, "two.csv --curve vis")


def test_precomputed_distances_match_by_id(run, meat):
    matrix = pd.DataFrame(cdist(curves(meat), curves(meat)), meat.index, meat.index)
    meat[["fat", "water"]].join(matrix.iloc[:50, 49::-1], how="right").to_csv("train.csv")
    matrix.iloc[50:].to_csv("new.csv")
    run(f"fit train.csv -t fat -o m {QUICK} --semimetric precomputed --report page.html")
    expected = cc.KernelRegressor("euclidean", n_neighbors=5).fit(curves(meat)[:50], meat["fat"][:50])
    assert_predicts_as(run, expected, curves(meat)[50:], "new.csv")


def test_standard_input_and_references(run, meat):
    meat[["fat"]][:-2].to_csv("lab.csv", sep=";", decimal=",")
    outcome = run(f"fit - --references lab.csv -t fat {QUICK} --json", stdin=curves(meat).to_csv())
    assert outcome.json["summary"][0]["n"] == 58
    assert "Warning: lab.csv: no reference for 2 curves: 'M059', 'M060'.\n" in outcome.err
