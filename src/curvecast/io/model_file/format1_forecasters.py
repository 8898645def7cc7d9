"""Format 1's forecasters. Their settings and series are kept; what was derived from those is dropped."""

from .format1_nodes import Converter, Node, record

_WHERE_IT_RUNS = ("n_jobs", "scheduler")


def forecaster(node: Node, convert: Converter, version: str) -> Node:
    state = node["state"]
    parameters = convert.parameters(state)
    settings = [[name, value] for name, value in parameters.items() if name not in _WHERE_IT_RUNS]
    fields = {
        "settings": {"dict": settings},
        "given": _panel(state["panel_"]["state"]),
        "provenance": record("Provenance", fitted_at=None, version=version, data_sha256=None, history=[]),
    }
    if node["class"] == "KernelForecaster":
        fit = record("KernelForecasterFit", **fields, exponents=state["exponents_"], scores=state["scores_"])
    else:
        fit = record("ForecasterFit", **fields)
    parameters.pop("scheduler")
    return {"tag": node["class"], "parameters": parameters, "fit": {"fit_": fit}}


def _panel(state: Node) -> Node:
    return record(
        "GivenPanel",
        series=[_series(one["state"]) for one in state["series"]],
        stamp_format=record("StampFormat", **state["stamp_format"]["state"]),
        categories=state["categories"],
        notes=state["notes"],
        skipped=state["skipped"],
        unusable_columns={"dict": []},
    )


def _series(state: Node) -> Node:
    kept = {name: state[name] for name in ("name", "start", "values", "last_stamp", "covariates")}
    return record("GivenSeries", calendar=record("Calendar", **state["calendar"]["state"]), **kept)
