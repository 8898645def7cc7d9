"""Semi-metrics as typed: ``band:900,1000``, or ``pca:n_components=5,base=derivative,base.order=2``."""

import inspect
from contextlib import suppress
from typing import Any

from ..errors import CurvecastError
from ..io.names import find_name
from ..semimetrics import NAMED, Semimetric, as_semimetric
from .options import number


def semimetric_of(spec: str, scatter: str | None = None) -> Semimetric:
    name, _, listed = spec.partition(":")
    semimetric = _named(name)
    settings = [setting.strip() for setting in listed.split(",")] if listed else []
    for place, setting in enumerate(settings):
        key, is_named, text = setting.rpartition("=")
        if not is_named and any("=" in earlier for earlier in settings[:place]):
            raise CurvecastError(f"In {spec!r}, write {setting!r} as name=value, like the one before it.")
        _set(semimetric, key.replace("-", "_") or place, text)
    if scatter is not None:
        _correct_scatter(semimetric, scatter)
    return semimetric


def _named(name: str) -> Semimetric:
    return as_semimetric(list(NAMED)[find_name(list(NAMED), name, "curvecast", "semi-metric")])


def _set(semimetric: Any, key: str | int, text: str) -> None:
    """A number is a parameter's position, and ``base.order`` one of the base's."""
    parameters = inspect.signature(type(semimetric)).parameters
    names = list(parameters)
    owner = f"The semi-metric {type(semimetric).__name__.lower()}"
    if not names:
        raise CurvecastError(f"{owner} has no parameters: give its name alone.")
    if isinstance(key, int):
        if key >= len(names):
            raise CurvecastError(f"{owner} takes only {', '.join(names)}: leave out {text!r}.")
        key = names[key]
    key, _, inner = key.partition(".")
    name = names[find_name(names, key, owner, "parameter")]
    if inner and name == "base":
        semimetric.base = as_semimetric(semimetric.base)
        _set(semimetric.base, inner, text)
    elif inner:
        raise CurvecastError(
            f"{owner} has no parameter '{key}.{inner}': only base has parameters of its own."
        )
    elif isinstance(parameters[name].default, float) and type(_value(text)) not in (int, float):
        raise CurvecastError(f"{owner} takes one number as {name}, not {text!r}: put commas between values.")
    else:
        setattr(semimetric, name, _named(text) if name == "base" else _value(text))


def _value(text: str) -> Any:
    with suppress(ValueError):
        return number(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def _correct_scatter(semimetric: Any, scatter: str) -> None:
    if hasattr(semimetric, "base"):
        semimetric.base = as_semimetric(semimetric.base)
        _correct_scatter(semimetric.base, scatter)
    elif not hasattr(semimetric, "scatter"):
        raise CurvecastError(
            f"--scatter corrects curves, but {type(semimetric).__name__.lower()} compares separate columns: "
            "leave it out, or use a semi-metric such as l2."
        )
    elif semimetric.scatter not in (None, scatter):
        raise CurvecastError(f"--scatter {scatter} contradicts scatter={semimetric.scatter}: give only one.")
    else:
        semimetric.scatter = scatter
