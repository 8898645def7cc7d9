"""Columns set apart by spaces, rewritten with one space between cells and the same number of lines."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from curvecast.io.tables.extent import is_value, usual_width
from curvecast.io.tables.numerals import MISSING

_PHRASE = re.compile(r"[^\s]+(?: [^\s]+)*")


def single_spaced(text: bytes, lines: Sequence[str], stretch: slice) -> bytes:
    """``lines`` are the first of the text, and ``stretch`` are those of them that show the table's form."""
    sample = [line for line in lines[stretch] if line.strip()]
    if sample and not any('"' in line for line in sample):
        width = usual_width([line.split() for line in sample])
        ends = _shared_ends(sample, width)
        head = _with_quoted_names(list(lines[: stretch.stop]), width, ends)
        text = "".join(head).encode() + text[len("".join(lines[: stretch.stop]).encode()) :]
        if ends:
            odd_line = rb"(?m)^(?! *(?:\S+ +){%d}\S+ *\r?$)[^\r\n]+" % (width - 1)
            text = re.sub(odd_line, lambda line: _cut_at(ends, line[0].decode()).encode(), text)
    return re.sub(rb"(?m)^ | (?=\r|$)", b"", re.sub(rb"[ \t]+", b" ", text))


def _shared_ends(sample: Sequence[str], width: int) -> tuple[int, ...]:
    """Where each column ends, if the cells are aligned on the right."""
    counts = Counter(tuple(cell.end() for cell in re.finditer(r"\S+", line)) for line in sample)
    ends, count = counts.most_common(1)[0]
    return ends if len(ends) == width and 2 * count > len(sample) else ()


def _cut_at(ends: Sequence[int], line: str) -> str:
    """A row whose cells touch or are blank, cut by position. Any other line stays as it is."""
    cells = [line[start:end].lstrip() for start, end in pairwise([0, *ends])]
    fits = all(cell.lower() in MISSING or (is_value(cell) and " " not in cell) for cell in cells)
    splits_a_number = any(re.fullmatch(r"[-\d.][\d.]", line[end - 1 : end + 1]) for end in ends)
    if not fits or splits_a_number or line[ends[-1] :].strip() or sum(map(bool, cells)) < 2:
        return line
    return " ".join(cell or '""' for cell in cells)


def _with_quoted_names(lines: list[str], width: int, ends: Sequence[int]) -> list[str]:
    """Where the header's words are not one a column, they are grouped by their spacing and position."""
    rows = [line.split() for line in lines]
    first = next((at for at, row in enumerate(rows) if len(row) == width and all(map(is_value, row))), 0)
    if not first or '"' in lines[first - 1] or len(lines[first - 1].lstrip("# ").split()) == width:
        return lines
    header = lines[first - 1].lstrip("# ")
    names, used = [""] * width, 0
    for grouped in _PHRASE.findall(header), re.findall(r"\S+(?: [(\[][^)\]]*[)\]])?", header):
        if len(grouped) == width and not any(map(is_value, grouped)):
            names, used = grouped, 1
    if not used and ends:
        while used < min(first, 2) and (placed := _placed(lines[first - 1 - used], ends)):
            names = [f"{placed.get(at, '')} {name}".strip() for at, name in enumerate(names)]
            used += 1
    if used and 2 * sum(map(bool, names)) > width:
        lines[first - used : first] = ["\n"] * (used - 1) + [" ".join(f'"{name}"' for name in names) + "\n"]
    return lines


def _placed(line: str, ends: Sequence[int]) -> dict[int, str]:
    """A line's phrases by the column below each; nothing unless they are names of separate columns."""
    phrases = list(_PHRASE.finditer(re.sub("^#", " ", line)))
    placed = {bisect_left(ends, (each.start() + each.end()) // 2): each[0] for each in phrases}
    are_names = not any(is_value(name) or name.endswith((":", "=")) for name in placed.values())
    return placed if are_names and 1 < len(placed) == len(phrases) and max(placed) < len(ends) else {}
