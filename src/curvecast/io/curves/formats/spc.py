"""Galactic (Thermo GRAMS) SPC files, in the layouts of before and after 1996.

A header is followed by the axis, if it is uneven, and by one subfile for each spectrum.
"""

import struct

import numpy as np

from curvecast.io.curves.spectrum import Spectrum

from ._binary import even_grid, numbers_at

NAME = "Galactic SPC"

_NEW, _BIG_ENDIAN, _OLD, _SHIMADZU = 0x4B, 0x4C, 0x4D, 0xCF
_SHORT_VALUES, _SEVERAL, _AXIS_EACH, _UNEVEN = 0x01, 0x04, 0x40, 0x80  # flags
_FLOATS = -128  # in place of the exponent that scales whole numbers
_SUBHEADER_SIZE = 32
_UNITS = {1: "cm-1", 2: "µm", 3: "nm", 4: "s", 5: "min", 6: "Hz", 9: "m/z", 10: "ppm", 13: "cm-1", 14: "eV"}
_SIGNALS = {0: "", 1: "interferogram", 2: "absorbance", 3: "Kubelka-Munk", 4: "counts", 10: "log(1/R)"}
_SIGNALS |= {12: "intensity", 128: "transmittance", 129: "reflectance", 130: "single beam", 131: "emission"}


def recognises(raw: bytes) -> bool:
    return (
        len(raw) > 1
        and raw[1] in (_NEW, _BIG_ENDIAN, _OLD, _SHIMADZU)
        and b"\0\0" in raw[:64]
        and raw[:2] != b"PK"
    )


def read(raw: bytes) -> list[Spectrum]:
    flags, version = raw[:2]
    if version == _SHIMADZU:
        raise ValueError("it is of Shimadzu's own kind")
    order = ">" if version == _BIG_ENDIAN else "<"
    size = 2 if flags & _SHORT_VALUES else 4
    if version == _OLD:
        exponent, points, first, last, unit, signal = struct.unpack_from("<2xhfffBB", raw)
        if not 1 <= points <= len(raw):
            raise ValueError("it ends early")
        at, count, subfiles = 224, int(points), None  # they run to the end of the file
    else:
        exponent, count, first, last, subfiles, unit, signal = struct.unpack_from(order + "3xbIddIBB", raw)
        at = 512
    if flags & _AXIS_EACH:
        grid = np.empty(0)
    elif flags & _UNEVEN:
        grid, at = numbers_at(raw, at, order + "f4", count), at + 4 * count
    else:
        grid = even_grid(first, last, count)
    subfiles = subfiles if flags & _SEVERAL else 1
    spectra: list[Spectrum] = []
    while at < len(raw) if subfiles is None else len(spectra) < subfiles:
        own_exponent, own_count = struct.unpack_from(order + "xb14xI", raw, at)
        at += _SUBHEADER_SIZE
        if flags & _AXIS_EACH:
            grid, at = numbers_at(raw, at, order + "f4", own_count), at + 4 * own_count
        power = own_exponent if flags & _SEVERAL and exponent != _FLOATS else exponent
        if power == _FLOATS:
            values, at = numbers_at(raw, at, order + "f4", len(grid)), at + 4 * len(grid)
        else:
            if version == _OLD and size == 4:  # the more significant half comes first
                high, low = numbers_at(raw, at, "<i2", 2 * len(grid)).reshape(-1, 2).T
                whole = 65536 * high + low % 65536
            else:
                whole = numbers_at(raw, at, f"{order}i{size}", len(grid))
            values, at = np.ldexp(whole, np.clip(power, -128, 127) - 8 * size), at + size * len(grid)
        spectra.append(Spectrum(grid, values, _UNITS.get(unit, ""), _SIGNALS.get(signal, f"type {signal}")))
    return spectra
