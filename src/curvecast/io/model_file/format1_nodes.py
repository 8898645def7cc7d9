"""Format 1's objects that only change their shape: semi-metrics, small records, and constructor parameters."""

from typing import Any

import numpy as np

Node = dict[str, Any]

_RECORDS = {"Columns", "Holdout", "LinearRule", "Quantiles", "Shapes"}
# Format 1 left out the attributes that a semi-metric's settings did not need.
_UNUSED: dict[str, Node] = {
    "Derivative": {"matrix_": None},
    "Saturated": {"landmarks_": np.empty((0, 0)), "matrix_": np.empty((0, 0))},
    "ScatterCorrection": {"reference_": np.empty(0), "parabolas_": np.empty(0)},
}


def record(tag: str, **fields: Any) -> Node:
    return {"tag": tag, "fields": fields}


class Converter:
    """What was one object stays one."""

    def __init__(self) -> None:
        self._converted: dict[int, Node] = {}

    def __call__(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "class" not in node:
            return {key: self(item) for key, item in node.items()}
        if id(node) not in self._converted:
            self._converted[id(node)] = self._object(node["class"], node["state"])
        return self._converted[id(node)]

    def parameters(self, state: Node) -> Node:
        return {name: self(item) for name, item in state.items() if name.strip("_") == name}

    def _object(self, tag: str, state: Node) -> Node:
        if tag in _RECORDS:
            return record(tag, **{name: self(item) for name, item in state.items()})
        fit = None
        if not tag.endswith("Regressor"):  # of a regressor that is a parameter, only the settings count
            fit = {name: self(item) for name, item in state.items() if name.endswith("_")}
            fit = _UNUSED.get(tag, {}) | fit if fit else None
        return {"tag": tag, "parameters": self.parameters(state), "fit": fit}
