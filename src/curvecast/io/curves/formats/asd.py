"""ASD FieldSpec and LabSpec files: a header of 484 bytes, the spectrum and, in later versions, a reference."""

import re
import struct

import numpy as np

from curvecast.io.curves.spectrum import Spectrum

from ._binary import even_grid, numbers_at

NAME = "ASD"

_HEADER_SIZE = 484
_DTYPES = {0: "<f4", 1: "<i2", 2: "<f8"}
_SIGNALS = {
    0: "raw counts",
    1: "reflectance",
    2: "radiance",
    4: "irradiance",
    6: "transmittance",
    8: "absorbance",
}


def recognises(raw: bytes) -> bool:
    return re.match(rb"ASD|as[2-9]", raw) is not None and b"\0" in raw[:_HEADER_SIZE]


def read(raw: bytes) -> list[Spectrum]:
    mode, first, step, storage, count = struct.unpack_from("<B4xffB4xH", raw, 186)
    if storage not in _DTYPES:
        raise ValueError(f"its numbers are of the unknown type {storage}")
    dtype, signal = _DTYPES[storage], _SIGNALS.get(mode, "")
    grid = even_grid(first, first + step * (count - 1), count)
    values = numbers_at(raw, _HEADER_SIZE, dtype, count)
    if raw.startswith(b"ASD"):  # version 1 stores what was shown; later ones store the counts
        return [Spectrum(grid, values, "nm", signal)]
    end = _HEADER_SIZE + count * np.dtype(dtype).itemsize
    has_reference, description_size = struct.unpack_from("<H16xH", raw, end)
    signals = {"raw counts": values}
    if has_reference:
        reference = numbers_at(raw, end + 20 + description_size, dtype, count)
        ratio = np.where(reference != 0, values / reference, np.nan)
        signals["absorbance"] = np.where(ratio > 0, -np.log10(ratio), np.nan)
        signals |= {
            "transmittance" if signal == "transmittance" else "reflectance": ratio,
            "reference": reference,
        }
    shown = signal if signal in signals else "raw counts"
    return [Spectrum(grid, each, "nm", name, is_spare=name != shown) for name, each in signals.items()]
