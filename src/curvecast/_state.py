"""Which classes may stand in a model file."""

from functools import cached_property
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)

SAVEABLE: dict[str, type] = {}


def saveable(cls: _Class) -> _Class:
    """Allow a class in model files, under its bare name, so that it can move between modules.

    Its attributes must be plain data: None, numbers, text, NumPy arrays, lists, tuples, dicts and other
    saveable objects. The class name and the attribute names are part of the file format.
    """
    if SAVEABLE.setdefault(cls.__name__, cls).__module__ != cls.__module__:
        raise TypeError(f"two saveable classes are named {cls.__name__}")
    return cls


class derived(cached_property):
    """A cached attribute that is cheap to rebuild, and so is left out of model files."""


def stored_attributes(instance: object) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(instance).items()
        if not isinstance(getattr(type(instance), name, None), derived)
    }


def build_derived(instance: object) -> None:
    for cls in type(instance).__mro__:
        for name, attribute in vars(cls).items():
            if isinstance(attribute, derived):
                getattr(instance, name)
