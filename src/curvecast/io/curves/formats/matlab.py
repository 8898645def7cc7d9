"""MATLAB files up to version 7: a matrix of curves, with vectors of wavelengths, ids and reference values."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np

from curvecast.io.curves.spectrum import Spectrum
from curvecast.io.names import AXIS_NAME, ID_NAME, is_named
from curvecast.io.tables.scales import is_counter, is_smooth_scale

NAME = "MATLAB"

Arrays = dict[str, np.ndarray]


def recognises(raw: bytes) -> bool:
    return raw.startswith(b"MATLAB 5.0 MAT-file")


def read(raw: bytes) -> list[Spectrum]:
    from scipy.io import loadmat

    try:
        variables = loadmat(BytesIO(raw), squeeze_me=True)
    except Exception as error:  # SciPy raises many kinds
        raise ValueError(f"it is damaged or ends early ({error})") from None
    arrays = {key: array for name, value in variables.items() for key, array in _arrays(name, value)}
    numeric = [name for name, array in arrays.items() if array.dtype.kind == "f"]
    scales = {name: arrays[name] for name in numeric if _is_scale(name, arrays[name])}
    matrices = [name for name in numeric if name not in scales]
    if not matrices:
        raise ValueError("it holds no plain array of numbers")
    largest = max(arrays[name].size for name in matrices)
    rivals = sorted(
        (name for name in matrices if 5 * arrays[name].size > largest), key=lambda name: -arrays[name].size
    )
    others = {name: array for name, array in arrays.items() if name not in rivals}
    return [
        each for name in rivals for each in _spectra(name, arrays[name], scales, others, name != rivals[0])
    ]


def _arrays(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    """The vectors and matrices in a variable, as floats or text. A structure's fields are ``name.field``."""
    if not isinstance(value, np.ndarray) or name.startswith("_"):
        return
    fields = value.dtype.names or ()
    if {"data", "axisscale", "label"} <= set(fields) and value.size == 1:  # a data set of PLS_Toolbox
        yield from _arrays(name, value["data"].item())
        scales, labels = (value[field].item() for field in ("axisscale", "label"))
        yield from _arrays(f"{name}.wavelength", scales[1].flat[0])
        yield from _arrays(f"{name}.id", labels[0].flat[0])
    elif fields and value.size == 1:
        for field in fields:
            yield from _arrays(f"{name}.{field}", value[field].item())
    elif value.size and value.ndim in (1, 2) and value.dtype.kind in "fiub":
        yield name, np.asarray(value, dtype=float)
    elif value.size and value.ndim == 1 and all(isinstance(item, str) for item in value):
        yield name, np.char.strip(np.asarray(value, dtype=str))


def _is_scale(name: str, array: np.ndarray) -> bool:
    if array.ndim > 1:
        return False
    return _is_called(name, f"{AXIS_NAME}|.*axis.*") or (is_smooth_scale(array) and not is_counter(array))


def _is_called(name: str, pattern: str) -> bool:
    return is_named(name.rpartition(".")[2], pattern)


def _spectra(name: str, matrix: np.ndarray, scales: Arrays, others: Arrays, is_spare: bool) -> list[Spectrum]:
    matrix = np.atleast_2d(matrix)
    lengths = {len(scale) for scale in scales.values()}
    if matrix.shape[0] in lengths and matrix.shape[1] not in lengths:
        matrix = matrix.T
    count, points = matrix.shape
    fitting = sorted(
        (key for key in scales if len(scales[key]) == points), key=lambda key: not key.startswith(name)
    )
    grid = scales[fitting[0]] if fitting else np.arange(1.0, points + 1)
    columns: Arrays = {}
    for key, array in others.items():
        array = array if len(array) == count else array.T
        if len(array) == count > 1 and key not in fitting:
            parts = (
                {key: array}
                if array.ndim == 1
                else {f"{key} {at}": part for at, part in enumerate(array.T, 1)}
            )
            columns |= parts
    id_name = next((key for key in columns if _is_called(key, rf"({ID_NAME}|(obj ?)?label)s?")), None)
    ids = (
        [""] * count if id_name is None else [re.sub(r"\.0$", "", str(each)) for each in columns.pop(id_name)]
    )
    return [
        Spectrum(grid, row, "", name, ids[at], is_spare, {key: column[at] for key, column in columns.items()})
        for at, row in enumerate(matrix)
    ]
