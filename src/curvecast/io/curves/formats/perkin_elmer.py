"""PerkinElmer SP files: blocks of an id, a size and content, which begins with two bytes for its type."""

import struct
from collections import defaultdict

from curvecast.io.curves.spectrum import Spectrum

from ._binary import even_grid, numbers_at, text_of

NAME = "PerkinElmer SP"

_DATA_SET, _RANGE, _COUNT, _UNIT, _SIGNAL, _VALUES = 120, 35698, 35701, 35703, 35704, 35708


def recognises(raw: bytes) -> bool:
    return raw.startswith(b"PEPE2D")


def read(raw: bytes) -> list[Spectrum]:
    blocks: dict[int, bytes] = defaultdict(bytes)
    at = 44
    while at < len(raw) and _VALUES not in blocks:
        key, size = struct.unpack_from("<HI", raw, at)
        at += 6
        if key != _DATA_SET:  # which holds the others
            blocks[key] = raw[at + 2 : at + size]
            at += size
    first, last = struct.unpack_from("<dd", blocks[_RANGE])
    (count,) = struct.unpack_from("<I", blocks[_COUNT])
    unit, signal = (text_of(blocks[key][2:]) for key in (_UNIT, _SIGNAL))
    values = numbers_at(blocks[_VALUES], 4, "<f8", count)
    return [Spectrum(even_grid(first, last, count), values, unit, "absorbance" if signal == "A" else signal)]
