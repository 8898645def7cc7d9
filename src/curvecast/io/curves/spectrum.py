"""One measured curve, as a file holds it, and the names of what it measures."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from curvecast.io.names import folded, is_named

# What instruments measure, as they spell it. Where a file holds several, the earliest here is taken.
_SIGNALS = {
    "absorbance": r"abs(orbance|orbanz|orption)?|extinction|optical density|od|-?log ?(10)? ?\(?1/[rt]\)?",
    "reflectance": r"refl(ect(ance|ion)?|exion)?|(?<=%)r|r(?= ?%)|tgt\.?/ref",
    "transmittance": r"trans(mittance|mission)?|(?<=%)tr?|t(?= ?%)",
    "Kubelka-Munk": r"kubelka.?m[uo]nk|k-?m",
    "intensity": r"(raman |relative )?intensity|int|(raw |ccd )?(counts?|cts)|arbitrary( units| intensity)?",
    "processed": r"processed|scope( corrected.*)?|.*\(target\)|sample signal|dark subtracted",
}
_UNITS = {
    "cm-1": r"cm ?\^?[-−]1|1/cm|wave ?numbers?|raman ?shift|wellenzahl",
    "nm": r"\bnm\b|nanomet",
    "µm": r"\b[μu]m\b|micromet|micron",
}


@dataclass(frozen=True)
class Spectrum:
    grid: np.ndarray  # in the file's order
    values: np.ndarray
    unit: str = ""  # of the grid, as the file spells it
    signal: str = ""  # what the values are, such as "Absorbance"
    id: str = ""  # if the file names its samples
    is_spare: bool = False  # another signal of the same sample, which is read only on request
    beside: Mapping[str, object] = field(default_factory=dict)  # such as reference values


@lru_cache(maxsize=1024)
def signal_kind(name: str) -> str | None:
    """The usual name of a signal, such as "absorbance" for ``Abs (AU)``; None if it is no known one."""
    for kind, spellings in _SIGNALS.items():
        if is_named(name, rf"%? ?({spellings})\.? ?%?( #1)?") or re.fullmatch(spellings, folded(name)):
            return kind
    return None


@lru_cache(maxsize=1024)
def grid_unit(text: str) -> str | None:
    """The usual name of the unit in a text such as ``Wavelength (nanometers)``."""
    return next((unit for unit, spellings in _UNITS.items() if re.search(spellings, folded(text))), None)


def preferring_one(signals: Sequence[Spectrum]) -> list[Spectrum]:
    """The signals of one sample, with all but the most useful marked as spare."""
    best = min(signals, key=_rank)
    return [replace(each, is_spare=each is not best) for each in signals]


def _rank(spectrum: Spectrum) -> tuple[bool, int, bool]:
    is_unmeasured = not spectrum.values.any()  # some instruments write a column of zeros
    is_blank = is_named(spectrum.signal, r"(dark|ref|background).*")
    return is_unmeasured, [*_SIGNALS, None].index(signal_kind(spectrum.signal)), is_blank
