"""Model files: a ZIP archive of one JSON manifest and NumPy arrays. Loading one runs none of its content."""

import json
import math
import zipfile
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from .. import __version__
from .._state import SAVEABLE, stored_attributes
from ..errors import CurvecastError
from .atomic import written_atomically

FORMAT = "curvecast-model"
FORMAT_VERSION = 1
_MANIFEST = "model.json"
_PACKAGES = {"regressor": "curvecast.regression", "forecaster": "curvecast.forecasting"}


def save(model: Any, path: str | Path) -> None:
    """Write a fitted regressor or forecaster. An existing file is replaced only by a complete new one."""
    kinds = [kind for kind, package in _PACKAGES.items() if type(model).__module__.startswith(package)]
    if not kinds or not hasattr(model, "fit"):
        raise CurvecastError(
            f"save(model, path) takes a curvecast regressor or forecaster, not a {type(model).__name__}. In "
            "place of a Pipeline, put the steps in the semi-metric, as in Derivative(scatter='snv')."
        )
    try:
        check_is_fitted(model)
    except NotFittedError as error:
        raise CurvecastError(f"This {type(model).__name__} is not fitted: call fit before save.") from error
    encoder = _Encoder()
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__, "kind": kinds[0]}
    manifest = json.dumps(header | {"model": encoder.encode(model)}, allow_nan=False)
    with written_atomically(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest)
        for number, array in enumerate(encoder.arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load(path: str | Path) -> Any:
    """Read a model that `save` wrote, in this release or an earlier one."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > 100 * Path(path).stat().st_size:
                raise ValueError("it unpacks to far more than a model does")
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] != FORMAT:
                raise ValueError("its manifest names another format")
            if manifest["format_version"] > FORMAT_VERSION:
                raise CurvecastError(
                    f"{path} has model format {manifest['format_version']}, from a newer curvecast; this one "
                    f"({__version__}) reads up to format {FORMAT_VERSION}: upgrade curvecast."
                )
            import_module(_PACKAGES[manifest["kind"]])  # its classes register themselves
            model = _Decoder(archive).decode(manifest["model"])
            check_is_fitted(model)
            return model
    except CurvecastError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise CurvecastError(f"Cannot read the model {path}: {error.strerror}. Check the path.") from error
    except Exception as error:  # damage surfaces as any of a dozen kinds, from zipfile, json or NumPy
        raise CurvecastError(
            f"{path} is not a curvecast model, or is truncated or damaged ({error}): give a file written by "
            "`curvecast fit -o` or save(), or fit the model again."
        ) from error


class _Encoder:
    """Anything that JSON lacks becomes a JSON object whose first key names its type."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self._numbers: dict[int, int] = {}
        self._objects: dict[int, tuple[int, Any]] = {}

    def encode(self, value: Any) -> Any:
        if hasattr(value, "to_numpy"):  # a grid or candidates given as a pandas or polars column
            value = value.to_numpy()
        if isinstance(value, np.generic):
            return (
                {"scalar": self.encode(np.asarray(value))}
                if value.dtype.kind in "mM"
                else self.encode(value.item())
            )
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray):
            if value.dtype == object:
                return {"objects": self.encode(value.tolist())}
            if id(value) not in self._numbers:
                self._numbers[id(value)] = len(self.arrays)
                self.arrays.append(value)
            return {"array": self._numbers[id(value)]}
        if type(value) is list:
            return [self.encode(item) for item in value]
        if type(value) is tuple:
            return {"tuple": self.encode(list(value))}
        if isinstance(value, slice | range):
            return {type(value).__name__: self.encode([value.start, value.stop, value.step])}
        if isinstance(value, dict):
            return {"dict": [self.encode(list(pair)) for pair in value.items()]}
        if SAVEABLE.get(type(value).__name__) is type(value):
            return self._encode_object(value)
        raise CurvecastError(
            f"A model file holds plain data, but this model holds a {type(value).__name__}: use a built-in or "
            "precomputed semi-metric and an integer random_state, or store the model with pickle."
        )

    def _encode_object(self, value: Any) -> dict[str, Any]:
        if id(value) in self._objects:
            return {"same": self._objects[id(value)][0]}
        attributes = value._asdict() if isinstance(value, tuple) else stored_attributes(value)  # type: ignore[attr-defined]
        state = {name: self.encode(item) for name, item in attributes.items()}
        self._objects[id(value)] = len(self._objects), value  # held, so that its id is not reused
        return {"class": type(value).__name__, "state": state}


class _Decoder:
    def __init__(self, archive: zipfile.ZipFile):
        self._archive = archive
        self._arrays: dict[int, np.ndarray] = {}
        self._objects: list[Any] = []

    def decode(self, value: Any) -> Any:
        match value:
            case list():
                return [self.decode(item) for item in value]
            case {"float": text}:
                return float(text)
            case {"scalar": array}:
                return self.decode(array)[()]
            case {"array": int(number)}:
                if number not in self._arrays:
                    self._arrays[number] = np.load(
                        BytesIO(self._archive.read(f"{number}.npy")), allow_pickle=False
                    )
                return self._arrays[number]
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
            case {"same": int(number)}:
                return self._objects[number]
            case {"class": name, "state": state} if name in SAVEABLE:
                cls, attributes = SAVEABLE[name], {key: self.decode(item) for key, item in state.items()}
                if issubclass(cls, tuple):
                    self._objects.append(cls(**attributes))
                else:
                    self._objects.append(object.__new__(cls))
                    vars(self._objects[-1]).update(attributes)
                return self._objects[-1]
            case dict():
                raise ValueError(f"it holds an unknown kind of value, {value.get('class', list(value)[:1])}")
        return value
