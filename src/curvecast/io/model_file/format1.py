"""The migration from format 1, in which an object was ``{class, state}`` with all of its attributes.

It is a pure function on the tree. It imports no model class, so no change to one can break it.
"""

from typing import Any

from .format1_forecasters import forecaster
from .format1_nodes import Converter, Node
from .format1_regressors import regressor


def migrate(tree: Node, manifest: dict[str, Any]) -> Node:
    estimator = forecaster if manifest["kind"] == "forecaster" else regressor
    return estimator(tree, Converter(), manifest["written_by"])
