"""Fitted state as plain data, and which classes may stand in a model file."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Any, Generic, TypeVar, dataclass_transform

_Class = TypeVar("_Class", bound=type)
_Value = TypeVar("_Value")

SAVEABLE: dict[str, type] = {}


def saveable(cls: _Class) -> _Class:
    """Allow a dataclass, or a class with `get_params`, in model files. Its bare name is its tag there.

    What it stores (see `stored_names`) must be plain data: None, numbers, text, NumPy arrays, lists, tuples,
    dicts and other saveable objects. The tag and those names are part of the file format.
    """
    if SAVEABLE.setdefault(cls.__name__, cls).__module__ != cls.__module__:
        raise TypeError(f"two saveable classes are named {cls.__name__}")
    return cls


@dataclass_transform(eq_default=False, frozen_default=True)
def record(cls: _Class) -> _Class:
    """A frozen, saveable dataclass. Its pickles and copies hold its fields, and nothing `derived`."""
    cls.__getstate__ = stored_values  # type: ignore[method-assign, assignment]
    dataclasses.dataclass(frozen=True, eq=False)(cls)
    return saveable(cls)


def stored_names(cls: type) -> list[str]:
    """A dataclass's fields; or the fitted attributes, ending in an underscore, that a class annotates."""
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    annotated = [name for base in reversed(cls.__mro__) for name in inspect.get_annotations(base)]
    return [name for name in dict.fromkeys(annotated) if name.endswith("_")]


def stored_values(instance: object) -> dict[str, Any]:
    return {name: getattr(instance, name) for name in stored_names(type(instance))}


class derived(Generic[_Value]):
    """A value that follows from the stored ones: worked out on first use, and never saved.

    Python 3.11's `cached_property` holds one lock for all instances, which would make threads take turns.
    """

    def __init__(self, compute: Callable[[Any], _Value]):
        self.compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> _Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self.compute.__name__, self.compute(instance))
