"""The parts of a page, and their rendering into one file that needs no network and runs no script."""

import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from io import BytesIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import __version__
from .tables import TextTable

_NARROW, _WIDE = (4.9, 3.6), (10.2, 3.6)  # inches
_MOST_NOTES = 50
# Text stays text, so the browser's fonts draw the scripts that Matplotlib's lack.
_SVG_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "curvecast", "font.size": 10.5}


@dataclass
class Picture:
    title: str
    caption: str
    draw: Callable[..., Axes]  # called with ax=
    is_wide: bool = False  # it is then drawn twice, for wide screens and for narrow ones

    def source(self, is_wide: bool = False) -> str:
        with style.context(["default", _SVG_STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure = Figure(_WIDE if is_wide else _NARROW, layout="constrained")
            self.draw(ax=figure.add_subplot())
            stream = BytesIO()
            figure.savefig(stream, format="svg", dpi=150, metadata=dict.fromkeys(["Date", "Creator", "Type"]))
        return "data:image/svg+xml;base64," + b64encode(stream.getvalue()).decode()


@dataclass
class Listing:
    title: str
    table: TextTable
    caption: str = ""
    is_folded: bool = False


@dataclass
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    lead: Listing | None = None  # before the pictures
    detail: Listing | None = None  # after them


def render(
    title: str, about: str, sections: Sequence[Section], notes: Sequence[str], headline: Sequence[str] = ()
) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"And {len(notes) - _MOST_NOTES:,} more."]
    template = environment.get_template("page.html")
    return template.render(
        title=title, about=about, sections=sections, notes=notes, headline=headline, version=__version__
    )
