"""Format 1's regressors, which held their fitted state themselves, as format 2's records."""

from collections import Counter
from typing import Any

import numpy as np

from .format1_nodes import Converter, Node, record

_INFINITY = {"float": "inf"}


def regressor(tree: Node, convert: Converter, version: str) -> Node:
    state = tree["state"]
    schema, parts = state["schema_"]["state"], [part["state"] for part in state.get("estimators_", [tree])]
    n_rows = _count_rows(parts, state["interpolated_rows_"])
    curves = _all_curves(parts, n_rows)
    assessed, n_responses = [], 0
    for part in parts:
        training = _training(part, curves, schema, convert)
        columns = n_responses + np.arange(len(part["response_names_"]))
        n_responses += len(columns)
        fit = _Fits(part, training, convert).of(tree["class"])
        assessed.append(
            record(
                "AssessedFit",
                fit=fit,
                columns=columns,
                set_aside=np.empty(0, int),
                widens=False,
                **_trust(part, convert),
            )
        )
    has_all_curves = all(part["curves_"] is not None for part in parts)
    fitted = record(
        "FittedModel",
        schema=record("Schema", **convert(schema), has_text_names="feature_names_in_" in state),
        target=record("Numbers", names=state["response_names_"], is_flat=state["is_flat_"]),
        samples=_samples(state, parts, n_rows, curves if has_all_curves else None),
        parts=assessed,
        provenance=record("Provenance", fitted_at=None, version=version, data_sha256=None, history=[]),
        notes=[],
    )
    return {"tag": tree["class"], "parameters": convert.parameters(state), "fit": {"fit_": fitted}}


def _rows(part: Node) -> Node:
    return part["training_"]["state"]


def _count_rows(parts: list[Node], interpolated: np.ndarray) -> int:
    used = 1 + int(np.concatenate([interpolated, *(_rows(part)["positions"] for part in parts)]).max())
    return max(used, *(len(_rows(part)["positions"]) + int(np.max(part["n_missing_"])) for part in parts))


def _all_curves(parts: list[Node], n_rows: int) -> np.ndarray | None:
    """Each part had its own copy, until it was asked for diagnostics. Rows that none used were not kept."""
    holders = [part for part in parts if part["curves_"] is not None]
    if not holders:
        return None
    curves = np.zeros((n_rows, holders[0]["curves_"].shape[1]))
    for part in holders:
        curves[_rows(part)["positions"]] = part["curves_"]
    return curves


def _samples(state: Node, parts: list[Node], n_rows: int, curves: np.ndarray | None) -> Node:
    """A row that no part used gets the weight 0, and as many missing responses as the file counted."""
    interpolated, responses = state["interpolated_rows_"], []
    ids, weights = np.zeros(n_rows, _rows(parts[0])["ids"].dtype).astype(object), np.zeros(n_rows)
    groups, gaps = np.arange(n_rows), np.isin(np.arange(n_rows), interpolated).astype(int)
    for part in parts:
        rows = _rows(part)
        used, own_groups = rows["positions"], rows["holdout"]["state"]["groups"]
        ids[used], weights[used] = rows["ids"], rows["weights"]
        firsts = used[np.unique(own_groups, return_index=True)[1]]
        groups[used] = groups[firsts[own_groups]]
    for part in parts:
        rows = _rows(part)
        columns = np.full((n_rows, rows["responses"].shape[1]), np.nan)
        unused = np.flatnonzero(weights == 0)
        columns[unused[: n_rows - len(rows["positions"]) - int(np.max(part["n_missing_"]))]] = 0.0
        columns[rows["positions"]] = rows["responses"]
        responses.append(columns)
    return record(
        "Samples",
        curves=curves,
        ids=np.array(ids.tolist()),
        gaps=gaps,
        responses=np.hstack(responses),
        weights=weights,
        groups=groups if len(np.unique(groups)) < n_rows else None,
        censored=None,
        originals=None,
        blocks=None,
    )


def _training(part: Node, curves: np.ndarray | None, schema: Node, convert: Converter) -> Node:
    rows, kind = _rows(part), "curve" if part.get("curves_") is not None or part.get("_shapes") else "mixed"
    holdout = convert(rows["holdout"])
    return record(
        "Training",
        all_curves=None if part.get("curves_") is None else curves,
        columns=convert(schema["columns"]),
        positions=rows["positions"],
        responses=rows["responses"],
        weights=rows["weights"],
        holdout=holdout,
        samples=holdout,
        kind="distances" if schema["is_precomputed"] else kind,
    )


def _trust(part: Node, convert: Converter) -> Node:
    """What had been worked out when the model was saved."""
    scale = novelty = None
    if "_calibration" in part:
        old = part["_calibration"]["state"]
        scale = record(
            "ErrorScale", **{name: old[name] for name in ("errors", "expected", "usual_isolation", "power")}
        )
        if part.get("_shapes"):
            shapes, measures = convert(part["_shapes"])["tuple"]
            firsts = np.unique(_rows(part)["holdout"]["state"]["groups"], return_index=True)[1]
            isolations = old["isolation"][firsts]
            novelty = record(
                "Novelty", shapes=shapes, shape_measures=measures, reference=firsts, isolations=isolations
            )
    return {"known_error_scale": scale, "known_novelty": novelty}


class _Fits:
    """The fit of one part, or of one member of an automatic model."""

    def __init__(self, state: Node, training: Node, convert: Converter):
        self.state, self.training, self.convert = state, training, convert

    def of(self, tag: str) -> Node:
        makers = {
            "KernelRegressor": self._kernel,
            "LocalLinearRegressor": self._local_linear,
            "DistributionRegressor": self._distribution,
            "DistanceRegressor": self._distance,
            "FunctionalLinearRegressor": self._spline,
            "AutoCurveRegressor": self._average,
            "PLSMember": self._pls,
        }
        fit = makers[tag]()
        old = self.state.get("_validation", {}).get("state")
        fit["fields"]["validation"] = old and record(
            "Validation", candidates=old["table"], held_out=old["held_out"]
        )
        return fit

    def _embedding(self, semimetric: Node | None = None, points: Any = None) -> Node:
        if semimetric is None:
            semimetric, points = self.state["semimetric_"], self.state["points_"]
        semimetric = self.convert(semimetric)
        if semimetric["tag"] == "Precomputed":  # it had the columns of the rows left out too
            used = record("Columns", names=None, categorical=np.zeros(points.shape[1], bool), given_grid=None)
            semimetric = semimetric | {"fit": {"columns_": used}}
        return record("Embedding", semimetric=semimetric, training=self.training, stored_points=points)

    def _windows(self, near: Node, along: Node | None) -> Node:
        sizes = self.state["size_"]
        by_count, fewest = self.state["n_neighbors_"] is not None, 1 if along is None else 3
        rule = record("WindowRule", kernel=self.state["kernel"], counts_neighbors=by_count, fewest=fewest)
        return {"geometry": record("Geometry", near=near, along=along), "rule": rule, "sizes": sizes}

    def _smoother(self, local_fit: str, windows: Node, local_sizes: np.ndarray | None) -> Node:
        state = self.state
        ranks, ridges = state["setting_"]["tuple"]
        is_relative = state["loss"] == "relative"
        return record(
            "SmootherFit",
            **windows,
            local_fit=record(local_fit),
            loss=record("RelativeLoss", shift=state["shift"]) if is_relative else record("SquaredLoss"),
            selector=state["selector"],
            ranks=ranks,
            ridges=ridges,
            local_sizes=local_sizes,
        )

    def _kernel(self) -> Node:
        local_sizes = None
        if "local_choice_" in self.state:
            candidates = dict(self.state["_validation"]["state"]["table"]["dict"])["n_neighbors"]
            local_sizes = candidates[self.state["local_choice_"]]
        return self._smoother("KernelMean", self._windows(self._embedding(), None), local_sizes)

    def _local_linear(self) -> Node:
        state = self.state
        near = along = self._embedding()
        if state["fit_semimetric_"] is not None:
            points, axes = state["fit_points_"], state["fit_axes_"]
            along = self._embedding(state["fit_semimetric_"], points if axes is None else points @ axes.T)
        return self._smoother("LocalLine", self._windows(near, along), None)

    def _distribution(self) -> Node:
        windows, state = self._windows(self._embedding(), None), self.state
        return record(
            "DistributionFit", **windows, statistic=state["statistic"], smoothings=state["smoothing_"]
        )

    def _distance(self) -> Node:
        state = self.state
        rank, rule = (
            _INFINITY if state["rank_"] is None else float(state["rank_"]),
            self.convert(state["rule_"]),
        )
        return record("LinearFit", embedding=self._embedding(), rank=rank, ridge=state["ridge_"], rule=rule)

    def _spline(self) -> Node:
        state = self.state
        fields = {"n_basis": state["n_basis"], "penalty": state["penalty_"], "level": state["level_"]}
        return record("SplineFit", embedding=self._embedding(), **fields, coefficient=state["coef_"])

    def _pls(self) -> Node:
        state, slopes = self.state, self.state["slopes_"]
        learned = {"columns_": self.training["fields"]["columns"], "centre_": np.zeros(len(slopes))}
        semimetric = {"tag": "Euclidean", "parameters": {}, "fit": learned}
        return record(
            "LinearFit",
            embedding=record("Embedding", semimetric=semimetric, training=self.training, stored_points=None),
            rank=float(state["n_components_"]),
            ridge=0.0,
            rule=record("LinearRule", intercept=np.array([state["intercept_"]]), slopes=slopes[:, None]),
        )

    def _average(self) -> Node:
        state, views = self.state, dict(self.state["views_"]["dict"])
        old_members, members = [member["state"] for member in state["members_"]], []
        for old in old_members:
            model = old["model"]["state"]
            training = _training(model, None, model["schema_"]["state"], self.convert)
            fit = _Fits(model, training, self.convert).of(old["model"]["class"])
            members.append(
                record("ScoreMember", view=self.convert(views[old["view"]]), scales=old["scales"], fit=fit)
            )
        return record(
            "Average",
            embedding=self._embedding(),
            level=state["mean_"],
            weights=state["weights_"],
            members=members,
            description=_describe(old_members, state["weights_"]),
            baseline=record(
                "Baseline", held_out=state["pls_held_out_"][:, None], description=state["pls_model_"]
            ),
        )


def _describe(members: list[Node], weights: np.ndarray) -> str:
    if not members:
        return "the mean response: no model of the curves clearly predicts held-out rows better"

    def main(aspect: str) -> str:
        shares: Any = Counter()
        for member, weight in zip(members, weights, strict=True):
            shares[member[aspect]] += weight / weights.sum()
        return ", ".join(f"{name} {share:.0%}" for name, share in shares.most_common(3))

    return f"an average of {len(members)} models; main fits: {main('fit')}; main views: {main('view')}"
