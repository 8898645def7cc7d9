"""Column names as people type them, and options as messages spell them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache

from curvecast.errors import CurvecastError, listing

ID_NAME = (
    r"(unique |sample ?|spectrum |curve )?(id|name)"
    r"|(sample|specimen|probe|file ?name|file)( ?(no\.?|nr\.?|number|code|#))?|lab (id|no\.?|number)"
)
AXIS_NAME = (
    r"wave ?(length|number)s?(\b.*|nm)|wave|wellen(länge|zahl)|longueur d.onde|longitud de onda|x.?axis"
    r"|raman ?shift.*|lambda|λ|wv?l|wn|nm|nanometers?|[μu]m|cm ?\^?-1|1/cm|m/z"
)


def option(keyword: str, value: object = ...) -> str:
    """An option in both spellings: ``decimal=',' (--decimal ',')``."""
    flag = "id" if keyword == "id_column" else keyword.replace("_", "-")
    if value is ...:
        return f"{keyword}= (--{flag})"
    if isinstance(value, bool):
        return f"{keyword}={value} (--{'' if value else 'no-'}{flag})"
    return f"{keyword}={value!r} (--{flag} {value if str(value).isalnum() else repr(value)})"


def check_choice(keyword: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise CurvecastError(f"{option(keyword)} takes one of {quoted(choices)}, not {value!r}.")


def quoted(names: Iterable[object]) -> str:
    return listing(repr(str(name)) for name in names)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """A name without the differences that nobody means: case, spaces, underscores, Unicode form."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


def is_named(name: str, pattern: str) -> bool:
    """Whether a column's name, less a unit in brackets, is one of the pattern's."""
    return re.fullmatch(pattern, re.sub(r"(?<=.)[(\[].*[)\]]$", "", folded(name)).strip()) is not None


def find_name(names: Sequence[str], wanted: str, source: str, kind: str = "column") -> int:
    """The position of a name, whatever its case and spaces. A mistyped one suggests the nearest."""
    keys = [folded(name) for name in names]
    found = [at for at, name in enumerate(names) if name == wanted]
    found = found or [at for at, key in enumerate(keys) if key == folded(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        raise CurvecastError(f"{source} has {len(found)} {kind}s named {wanted!r}. Rename all but one.")
    nearest = get_close_matches(folded(wanted), keys, n=1)
    hint = f" Did you mean {names[keys.index(nearest[0])]!r}?" if nearest else ""
    choices = f" The choices are {quoted(names)}." if names else ""
    raise CurvecastError(f"{source} has no {kind} {wanted!r}.{hint}{choices}")
