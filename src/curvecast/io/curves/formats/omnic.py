"""Thermo OMNIC spectra (SPA) and groups of them (SPG): a directory of blocks, each with a key."""

import struct
from collections import defaultdict

from curvecast.io.curves.spectrum import Spectrum

from ._binary import even_grid, numbers_at, text_of

NAME = "Thermo OMNIC"

_AXIS, _VALUES, _TITLE = 2, 3, 107
_UNITS = {1: "cm-1", 2: "points", 3: "nm", 4: "µm", 32: "cm-1"}
_SIGNALS = {11: "reflectance %", 12: "log(1/R)", 15: "single beam", 16: "transmittance %", 17: "absorbance"}
_SIGNALS |= {20: "Kubelka-Munk", 22: "volts", 26: "photoacoustic", 31: "Raman intensity"}


def recognises(raw: bytes) -> bool:
    return raw.startswith(b"Spectral Data File")


def read(raw: bytes) -> list[Spectrum]:
    blocks = defaultdict(list)
    for entry in range(*struct.unpack_from("<H", raw, 294)):
        key, start, size = struct.unpack_from("<BxII", raw, 304 + 16 * entry)
        blocks[key].append((start, size))
    if len(blocks[_AXIS]) != len(blocks[_VALUES]):
        raise ValueError("its axes and its values do not pair up")
    titles = [text_of(raw[start : start + 256]) for start, _ in blocks[_TITLE]]
    spectra = []
    for at, ((axis, _), (start, size)) in enumerate(zip(blocks[_AXIS], blocks[_VALUES], strict=True)):
        count, unit, signal, first, last = struct.unpack_from("<4xIB3xB3xff", raw, axis)
        title = titles[at] if len(titles) == len(blocks[_AXIS]) > 1 else ""
        grid, values = even_grid(first, last, count), numbers_at(raw, start, "<f4", size // 4)
        spectra.append(
            Spectrum(grid, values, _UNITS.get(unit, ""), _SIGNALS.get(signal, f"type {signal}"), title)
        )
    return spectra
