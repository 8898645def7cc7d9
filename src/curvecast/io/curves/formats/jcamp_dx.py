"""JCAMP-DX: text in which each ``##LABEL=`` starts a record, and a block of records holds a spectrum."""

import re
from collections.abc import Iterator

import numpy as np

from curvecast.io.curves.spectrum import Spectrum
from curvecast.io.sources import as_utf8, check_limit

from ._binary import even_grid
from ._jcamp_numbers import decode_lines, decode_pairs

NAME = "JCAMP-DX"

Block = dict[str, str]  # by label, in capitals and without the spaces and marks that the standard ignores


def recognises(raw: bytes) -> bool:
    start = rb"(\xef\xbb\xbf)?(\s*(\$\$|##)[^\r\n]*[\r\n])*?\s*##\s*(TITLE|JCAMP.?DX)\s*="
    return re.match(start, raw[:2000], re.I) is not None


def read(raw: bytes) -> list[Spectrum]:
    text = as_utf8(raw.rstrip(b"\0\x1a"), "it").decode()
    text = re.sub(r"\$\$.*", "", text.replace("\r\n", "\n").replace("\r", "\n"))
    blocks = list(_blocks(text))
    if not blocks:
        raise ValueError("it has no XYDATA or XYPOINTS; a table of peaks or a structure is no curve")
    check_limit("it", "spreadsheet cells", sum(_count(block) or 0 for block in blocks))
    several = sum("ISSPARE" not in block for block in blocks) > 1
    return [_spectrum(block, block.get("TITLE", "") if several else "") for block in blocks]


def _blocks(text: str) -> Iterator[Block]:
    """Each block, or page of a block, that holds a curve. A LINK block has others inside it."""
    opened: list[Block] = []
    for record in re.split(r"(?m)^[ \t]*##", text)[1:]:
        label, _, value = record.partition("=")
        label = re.sub(r"[\s/_-]", "", label).upper()
        if not opened or (label == "TITLE" and label in opened[-1]):
            opened.append({})
        block = opened[-1]
        if label in ("XYDATA", "XYPOINTS"):
            label = "XYDATA"
            if label in block:
                raise ValueError("a block has two tables of data")
        block[label] = value.strip()
        if label == "DATATABLE" and "PEAK" not in value.partition("\n")[0].upper():
            yield _page(block)
        elif label == "END" and "XYDATA" in opened.pop():
            yield block
    if opened:
        raise ValueError("it ends early, without ##END=")


def _page(block: Block) -> Block:
    """A page of NTUPLES as a plain block. There, a record lists its value for each variable."""

    def of(symbol: str, label: str) -> str:
        symbols = re.sub(r"\s", "", block.get("SYMBOL", "")).split(",")
        return dict(zip(symbols, block.get(label, "").split(","), strict=False)).get(symbol, "").strip()

    if not (form := re.match(r"\((\w+?)(?:\+\+\()?(\w+?)\.\.", block["DATATABLE"].replace(" ", ""))):
        raise ValueError("a DATA TABLE is of an unknown form")
    x, y = form.groups()
    page = {"XYDATA": block["DATATABLE"], "TITLE": block.get("PAGE", "")}
    page |= {
        "NPOINTS": block.get("NPOINTS") or of(x, "VARDIM"),
        "FIRSTX": of(x, "FIRST"),
        "LASTX": of(x, "LAST"),
    }
    page |= {"XFACTOR": of(x, "FACTOR"), "YFACTOR": of(y, "FACTOR"), "XUNITS": of(x, "UNITS")}
    return page | ({"YUNITS": "imaginary", "ISSPARE": ""} if y == "I" else {"YUNITS": of(y, "UNITS")})


def _number(block: Block, label: str, default: float | None = None) -> float:
    if not block.get(label) and default is not None:
        return default
    try:
        if np.isfinite(number := float(block[label].split()[0].replace(",", "."))):
            return number
    except (LookupError, ValueError):
        pass
    raise ValueError(f"##{label}= is missing, or is not a number")


def _count(block: Block) -> int | None:
    return int(_number(block, "NPOINTS")) if block.get("NPOINTS") else None


def _spectrum(block: Block, title: str) -> Spectrum:
    form, _, table = block["XYDATA"].partition("\n")
    if any(
        re.fullmatch(r"-?\d+,\d+(e.*)?", block.get(label, ""), re.I)
        for label in ("FIRSTX", "LASTX", "FIRSTY")
    ):
        table = re.sub(r"(?<=\d),(?=\d)", ".", table)  # written under a locale with decimal commas
    x_factor = _number(block, "XFACTOR", 1)
    if "++" in form:
        grid = even_grid(_number(block, "FIRSTX"), _number(block, "LASTX"), int(_number(block, "NPOINTS")))
        values = decode_lines(table, grid, x_factor)
    else:
        grid, values = decode_pairs(table, _count(block))
        grid = grid * x_factor
    signal = block.get("YUNITS", "")
    values = values * _number(block, "YFACTOR", 1)
    signal = {"A": "absorbance", "T": "transmittance"}.get(signal, signal)
    return Spectrum(grid, values, block.get("XUNITS", ""), signal, title, is_spare="ISSPARE" in block)
