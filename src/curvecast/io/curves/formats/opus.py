"""Bruker OPUS files, which hold a result such as absorbance beside the signals that it came from."""

import warnings
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from curvecast.io.curves.spectrum import Spectrum, preferring_one
from curvecast.io.sources import LIMITS

NAME = "Bruker OPUS"

_UNITS = {"WN": "cm-1", "MI": "µm", "NM": "nm", "PNT": "points", "MIN": "min"}


def recognises(raw: bytes) -> bool:
    return raw.startswith(b"\n\n\xfe\xfe")


def read(raw: bytes) -> list[Spectrum]:
    library = _library()
    try:
        directory = library.directory.FileDirectory(raw)  # its OPUSFile would take only a path
        if any(each.start + each.size > len(raw) for each in directory.blocks + directory.parse_error_blocks):
            raise ValueError("it ends early")
        signals: dict[str, Spectrum] = {}
        for block, status in library.block.pair_data_and_status_blocks(directory.blocks):  # the latest first
            if status.data["npt"] <= LIMITS["columns"]:
                kind = library.data.DataSeries if block.is_data_series() else library.data.Data
                data = kind(block, status, key="", vel=0)
                spectrum = Spectrum(
                    data.x, data.y.astype(float), _UNITS.get(data.dxu, str(data.dxu)), data.label
                )
                signals.setdefault(data.label, spectrum)
    except (LookupError, AttributeError, TypeError) as error:
        raise ValueError(f"a block is damaged ({error!r})") from None
    # Results, then the sample's signals, then the reference's; a spectrum before its interferogram.
    names = sorted(
        signals,
        key=lambda name: (name.startswith("Reference"), name.startswith("Sample"), "Spectrum" not in name),
    )
    ranked = preferring_one([signals[name] for name in names])
    return [replace(each, values=row) for each in ranked for row in np.atleast_2d(each.values)]


@cache
def _library() -> Any:
    with warnings.catch_warnings(action="ignore"):  # compiling its docstrings warns of their backslashes
        import brukeropus.file

    return brukeropus.file
