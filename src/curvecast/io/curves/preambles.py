"""What the lines above an instrument's table say of its columns."""

import re
from dataclasses import replace

from curvecast.io.curves.spectrum import signal_kind
from curvecast.io.names import AXIS_NAME, is_named
from curvecast.io.tables.table import Table

# Instruments that do not spell out their columns' names, by the start of the file.
_KNOWN_COLUMNS = {
    r".*Spectra Vista|///GER": ["wavelength (nm)", "reference", "target", "reflectance %"],
    r"Jaz .*Data File": ["wavelength (nm)", "dark", "reference", "sample", "processed"],
}


def with_names_from_preamble(table: Table) -> Table:
    lines = [" ".join(row).strip() for row in table.preamble]
    known = [names for start, names in _KNOWN_COLUMNS.items() if lines and re.match(start, lines[0])]
    if not any(table.header):  # a line may list the columns; those past the signal do not matter
        listed = [words for line in lines if len(words := line.split()) >= len(table.header) > 2]
        known += [
            words[:2] + table.names[2:]
            for words in listed
            if is_named(words[0], AXIS_NAME) and signal_kind(words[1])
        ]
    return next((replace(table, header=names) for names in known if len(names) == len(table.header)), table)


def declared_unit(table: Table, axis: str) -> str:
    """The unit that the preamble gives for "x" or "y", as in ``YUNITS ABSORBANCE``."""
    found = (
        re.match(rf"\W*{axis}.?(?:axis)?units?\b[\s:=]*(.*)", " ".join(row), re.I) for row in table.preamble
    )
    return next((match[1].strip() for match in found if match), "")
