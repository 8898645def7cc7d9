"""Instruments' file formats, one a module.

A module has a `NAME`, `recognises(raw)`, which looks at a file's first bytes, and `read(raw)`, which returns
its spectra. For a damaged file, `read` raises `ValueError` with the cause. List the module in `FORMATS`.
"""

import re
import struct
from types import ModuleType

import numpy as np

from curvecast.errors import CurvecastError
from curvecast.io.curves.spectrum import Spectrum

from . import asd, jcamp_dx, matlab, omnic, opus, perkin_elmer, spc

FORMATS = [jcamp_dx, opus, omnic, perkin_elmer, matlab, asd, spc]

# Kinds that are only named, by their first bytes.
_NOT_READ = {
    rb"Spectral Exte File": "a Thermo OMNIC series",
    rb"PEPE": "a PerkinElmer image",
    rb"MATLAB 7\.3": "a MATLAB 7.3 file (one saved with -v7 is read)",
    rb"WDF1": "a Renishaw WDF file",
    rb"WIT_(PR|DA)": "a WITec project",
    rb"LabSpec6": "a Horiba LabSpec 6 file",
    rb"AVS\d\d": "an Avantes AvaSoft file",
    rb"NIRCAL Project": "a BUCHI NIRCal project",
    rb"\x89HDF": "an HDF5 file",
    rb"CDF[\x01\x02]": "a netCDF file",
    rb"\x93NUMPY": "a NumPy array",
    rb"RD[AX]\d\n": "an R data file",
    rb"%PDF": "a PDF document",
    rb"(\xef\xbb\xbf)?<\?xml": "an XML file",
}
_COMPOUND_FILE, _WORKBOOK_STREAMS = b"\xd0\xcf\x11\xe0", ("Workbook", "Book", "EncryptedPackage")


def format_of(raw: bytes) -> ModuleType | None:
    return next((module for module in FORMATS if module.recognises(raw)), None)


def read_format(module: ModuleType, raw: bytes, source: str) -> list[Spectrum]:
    try:
        with np.errstate(all="ignore"):  # damaged bytes may overflow; the results are checked
            spectra = module.read(raw)
        if all(each.is_spare for each in spectra) or not all(
            len(each.grid) == len(each.values) > 0 for each in spectra
        ):
            raise ValueError("it holds no whole spectrum")
    except CurvecastError as error:  # from a shared step, which calls the file "it"
        cause = str(error).split(". ")[0]
    except (ValueError, struct.error) as error:
        cause = "it ends early" if isinstance(error, struct.error) else str(error)
    else:
        return spectra
    raise CurvecastError(
        f"{source} cannot be read as {module.NAME}: {cause}. Copy it again, or export it as CSV."
    )


def refuse_other_formats(raw: bytes, source: str) -> None:
    kind = next((kind for start, kind in _NOT_READ.items() if re.match(start, raw)), None)
    if raw.startswith(_COMPOUND_FILE) and not any(
        name.encode("utf-16-le") in raw for name in _WORKBOOK_STREAMS
    ):
        kind = "a compound file with no workbook in it, such as JASCO's JWS or Shimadzu's SPC"
    if kind:
        raise CurvecastError(
            f"{source} is {kind}, which curvecast cannot read. Export it as CSV or JCAMP-DX."
        )
