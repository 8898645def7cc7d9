"""Writing and reading the archive."""

import json
import zipfile
from copy import copy
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from curvecast import __version__
from curvecast.errors import CurvecastError

from ..atomic import written_atomically
from . import format1
from .references import linked, numbered
from .tree import Decoder, Encoder

FORMAT = "curvecast-model"
FORMAT_VERSION = 2
_MIGRATIONS = {1: format1.migrate}  # each gives the tree of the next version
_MANIFEST = "model.json"
_PACKAGES = {
    "regressor": "curvecast.estimators",
    "classifier": "curvecast.estimators",
    "forecaster": "curvecast.forecasting",
}


def save(model: Any, path: str | Path) -> None:
    """Write a fitted regressor, classifier or forecaster. An existing file is replaced only by a complete one."""
    kind = getattr(model, "kind", None)
    if not isinstance(model, BaseEstimator) or kind not in _PACKAGES:
        raise CurvecastError(
            f"save(model, path) takes a curvecast regressor, classifier or forecaster, not a {type(model).__name__}. "
            "In place of a Pipeline, put the steps in the semi-metric, as in Derivative(scatter='snv')."
        )
    try:
        check_is_fitted(model)
    except NotFittedError as error:
        raise CurvecastError(f"This {type(model).__name__} is not fitted: call fit before save.") from error
    if hasattr(model.fit_, "completed"):
        model = copy(model)
        model.fit_ = model.fit_.completed()
    tree, arrays = numbered(Encoder().encode(model))
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__, "kind": kind}
    manifest = json.dumps(header | {"model": tree}, allow_nan=False)
    with written_atomically(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest)
        for number, array in enumerate(arrays):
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
            tree = linked(manifest["model"], partial(_read_array, archive))
            for version in range(manifest["format_version"], FORMAT_VERSION):
                tree = _MIGRATIONS[version](tree, manifest)
            model = Decoder().decode(tree)
            check_is_fitted(model)
            return model
    except CurvecastError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise CurvecastError(f"Cannot read the model {path}: {error.strerror}. Check the path.") from error
    except Exception as error:  # damage surfaces as any of a dozen kinds, from zipfile, json or NumPy
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise CurvecastError(
            f"{path} is not a curvecast model, or is truncated or damaged ({reason}): give a file written by "
            "`curvecast fit -o` or save(), or fit the model again."
        ) from error


def is_model_file(path: str | Path) -> bool:
    """By its content; a file that is no whole archive counts by its name, so that `load` can say what is wrong."""
    if not Path(path).is_file():  # a pipe can be read only once
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return _MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return Path(path).suffix.lower() == ".model"


def _read_array(archive: zipfile.ZipFile, number: int) -> np.ndarray:
    return np.load(BytesIO(archive.read(f"{number}.npy")), allow_pickle=False)
