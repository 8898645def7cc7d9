"""What the studies share: their options, Markdown tables with standard errors, and figure files."""

import argparse
import sys
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import curvecast as cc

EXAMPLES = Path(__file__).parents[1] / "examples"
Options = argparse.Namespace


def run(description: str | None, parts: Mapping[str, Callable[[Options], None]]) -> None:
    """Run the parts of a study that the command line asks for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, metavar="DIR", help="the data files named in docs/studies.md")
    parser.add_argument("--figures", type=Path, metavar="DIR", help="draw the figures into this folder")
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts), help="run these parts")
    parser.add_argument("--repeats", type=int, metavar="N", help="replications, splits or test years")
    options = parser.parse_args()
    if options.repeats is not None and options.repeats < 2:
        parser.error("a standard error needs --repeats of at least 2")
    # Among thousands of fits some curves are always unusual, and the outliers are planted.
    warnings.simplefilter("ignore", cc.CurvecastWarning)
    try:
        for name in options.only:
            parts[name](options)
    except cc.CurvecastError as error:
        parser.exit(2, f"{error}\n")


def read_data(options: Options, name: str) -> pd.Series | None:
    """A series from the --data folder; None, with a note, if no folder was given."""
    if options.data is None:
        print(f"Skipped the part that needs {name}: give its folder with --data.", file=sys.stderr)
        return None
    return cc.read_series(options.data / name).set_index("ds")["y"]


def with_error(values: pd.Series, digits: int = 2) -> str:
    """The mean and its standard error."""
    return f"{values.mean():z.{digits}f} ± {values.sem():.{digits}f}"


def summarised(results: pd.DataFrame, by: list[str], digits: int = 2) -> pd.DataFrame:
    """Each other column's mean and standard error, in groups that keep their order."""
    return results.groupby(by, sort=False).agg(partial(with_error, digits=digits))


def print_table(title: str, table: pd.DataFrame) -> None:
    table = table.reset_index()
    print(f"### {title}\n")
    for row in [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def panels(*titles: str, width: float = 4.6) -> tuple[Figure, list[Axes]]:
    figure = Figure((width * len(titles), 3.4), layout="constrained")
    axes = list(figure.subplots(1, len(titles), squeeze=False)[0])
    for ax, title in zip(axes, titles, strict=True):
        ax.set_title(title, loc="left", size="medium", weight="bold")
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def draw_means(ax: Axes, results: pd.DataFrame, x: str, y: str, by: str, joined: bool = True) -> None:
    """For each value of `by`, the mean of y at each x, with bars of two standard errors."""
    places = results[x].unique()
    for rank, (label, rows) in enumerate(results.groupby(by, sort=False)):
        groups, offset = rows.groupby(x, sort=False)[y], 0.08 * (rank - (results[by].nunique() - 1) / 2)
        positions = pd.RangeIndex(len(places)) + offset
        look = {"marker": "osD^v"[rank % 5], "ms": 4, "ls": "-" if joined else "", "label": label}
        ax.errorbar(positions, groups.mean(), 2 * groups.sem(), **look)
    ax.set_xticks(range(len(places)), places)
    ax.set(xlabel=x, ylabel=y)
    ax.set_ylim(bottom=min(0, ax.get_ylim()[0]))
    ax.legend(frameon=False, fontsize="small")


def save_figure(options: Options, figure: Figure, name: str) -> None:
    if options.figures is not None:
        options.figures.mkdir(parents=True, exist_ok=True)
        figure.savefig(options.figures / f"study-{name}.png", dpi=90)
