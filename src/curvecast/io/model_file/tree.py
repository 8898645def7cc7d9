"""A model as a tree of JSON values, and back.

What JSON lacks is an object whose first key names its type. A record is ``{tag, fields}``, and an estimator or
a semi-metric ``{tag, parameters, fit}``. In the tree, arrays stand as they are and what is shared is one
object; `references.py` numbers both for the file.
"""

import dataclasses
import math
from typing import Any

import numpy as np

from curvecast._state import SAVEABLE, stored_names, stored_values
from curvecast.errors import CurvecastError


class Encoder:
    def __init__(self) -> None:
        self._nodes: dict[int, tuple[dict[str, Any], Any]] = {}

    def encode(self, value: Any) -> Any:
        if hasattr(value, "to_numpy"):  # a grid or candidates given as a pandas or polars column
            value = value.to_numpy()
        if isinstance(value, np.generic):
            return {"scalar": np.asarray(value)} if value.dtype.kind in "mM" else self.encode(value.item())
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray):
            return {"objects": self.encode(value.tolist())} if value.dtype == object else value
        if type(value) is list:
            return [self.encode(item) for item in value]
        if type(value) is tuple:
            return {"tuple": self.encode(list(value))}
        if isinstance(value, slice | range):
            return {type(value).__name__: self.encode([value.start, value.stop, value.step])}
        if isinstance(value, dict):
            return {"dict": [self.encode(list(pair)) for pair in value.items()]}
        if SAVEABLE.get(type(value).__name__) is not type(value):
            raise CurvecastError(
                f"A model file holds plain data, but this model holds a {type(value).__name__}: use a built-in or "
                "precomputed semi-metric and an integer random_state, or store the model with pickle."
            )
        if id(value) not in self._nodes:
            self._nodes[id(value)] = self._node(value), value  # held, so that its id is not reused
        return self._nodes[id(value)][0]

    def _node(self, value: Any) -> dict[str, Any]:
        tag = type(value).__name__
        if dataclasses.is_dataclass(value):
            return {"tag": tag, "fields": self._each(stored_values(value))}
        learned = {name: item for name, item in vars(value).items() if name.endswith("_")}
        declared = stored_names(type(value))
        if learned and not set(declared) <= set(learned) <= {*declared, "feature_names_in_"}:
            raise CurvecastError(
                f"This {tag} has learned {sorted(learned)}, but its class annotates {sorted(declared)}, which is "
                "what a model file holds: annotate every fitted attribute, and set them all in fit."
            )
        parameters = self._each(_saved_parameters(type(value), value.get_params(deep=False)))
        return {
            "tag": tag,
            "parameters": parameters,
            "fit": self._each(stored_values(value)) if learned else None,
        }

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.encode(item) for name, item in values.items()}


class Decoder:
    def __init__(self) -> None:
        self._built: dict[int, Any] = {}

    def decode(self, node: Any) -> Any:
        match node:
            case list():
                return [self.decode(item) for item in node]
            case {"tag": tag} if tag in SAVEABLE:
                if id(node) not in self._built:
                    self._built[id(node)] = self._build(SAVEABLE[tag], node)
                return self._built[id(node)]
            case {"float": text}:
                return float(text)
            case {"scalar": array}:
                return array[()]
            case {"objects": items}:
                return np.array(self.decode(items), dtype=object)
            case {"tuple": items}:
                return tuple(self.decode(items))
            case {"slice": bounds}:
                return slice(*self.decode(bounds))
            case {"range": bounds}:
                return range(*self.decode(bounds))
            case {"dict": pairs}:
                return dict(self.decode(pairs))
            case dict():
                raise ValueError(f"it holds an unknown kind of value, {node.get('tag', list(node)[:1])}")
        return node

    def _build(self, cls: type, node: dict[str, Any]) -> Any:
        if dataclasses.is_dataclass(cls):
            return cls(**self._stored(cls, node["fields"]))
        # Through the constructor, so that a parameter newer than the file takes its default.
        built = cls(**self._each(_saved_parameters(cls, node["parameters"])))
        if node["fit"] is not None:
            vars(built).update(self._stored(cls, node["fit"]))
        return built

    def _stored(self, cls: type, nodes: dict[str, Any]) -> dict[str, Any]:
        if odd := set(nodes) ^ set(stored_names(cls)):
            raise ValueError(f"its {cls.__name__} differs from the format in {', '.join(sorted(odd))}")
        return self._each(nodes)

    def _each(self, nodes: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(item) for name, item in nodes.items()}


def _saved_parameters(cls: type, parameters: dict[str, Any]) -> dict[str, Any]:
    """Some parameters, such as a cluster's address, are for whoever runs the model to give."""
    return {
        name: value
        for name, value in parameters.items()
        if name not in getattr(cls, "unsaved_parameters", ())
    }
