"""A tree's arrays and shared objects, as the numbers that stand for them in the manifest."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np


def numbered(tree: Any) -> tuple[Any, list[np.ndarray]]:
    """Pure JSON, and the arrays that it numbers. Objects count from 0, in the order in which they end."""
    arrays: dict[int, tuple[int, np.ndarray]] = {}
    objects: dict[int, int] = {}

    def visit(node: Any) -> Any:
        if isinstance(node, np.ndarray):
            return {"array": arrays.setdefault(id(node), (len(arrays), node))[0]}
        if isinstance(node, list):
            return [visit(item) for item in node]
        if not isinstance(node, dict):
            return node
        if id(node) in objects:
            return {"same": objects[id(node)]}
        visited = {key: visit(item) for key, item in node.items()}
        if _is_object(node):
            objects[id(node)] = len(objects)
        return visited

    return visit(tree), [array for _, array in arrays.values()]


def linked(manifest: Any, read_array: Callable[[int], np.ndarray]) -> Any:
    """The inverse of `numbered`."""
    read_once, objects = cache(read_array), list[Any]()

    def visit(node: Any) -> Any:
        match node:
            case list():
                return [visit(item) for item in node]
            case {"array": int(number)}:
                return read_once(number)
            case {"same": int(number)}:
                return objects[number]
            case dict():
                visited = {key: visit(item) for key, item in node.items()}
                if _is_object(node):
                    objects.append(visited)
                return visited
        return node

    return visit(manifest)


def _is_object(node: dict[str, Any]) -> bool:
    return "tag" in node or "class" in node  # the second is format 1's word
