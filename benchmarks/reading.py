"""Time the readers against pandas.read_csv on the same files, in the same run.

python benchmarks/reading.py [--megabytes 200] [--files 2000] [--repeats 5]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import print_table

from curvecast import read_curves, read_series


def write_spectra(path: Path, size: int, separator: str = ",", decimal: str = ".") -> None:
    rng = np.random.default_rng(0)
    block = pd.DataFrame(rng.random((200, 701)), columns=["fat", *range(1100, 2500, 2)])
    text = block.to_csv(index=False, sep=separator, decimal=decimal, float_format="%.7f")
    header, *rows = text.splitlines(keepends=True)
    with path.open("w") as file:
        file.write(f"sample{separator}{header}")
        file.writelines(f"S{at}{separator}{rows[at % len(rows)]}" for at in range(size // len(rows[0])))


def write_panel(path: Path, size: int) -> None:
    hours = pd.date_range("2023-01-01", periods=8760, freq="h")
    year = pd.DataFrame({"unique_id": "@", "ds": hours, "y": np.random.default_rng(0).random(len(hours))})
    text = year.to_csv(index=False, header=False, float_format="%.5f")
    with path.open("w") as file:
        file.write("unique_id,ds,y\n")
        meters = max(size // (len(text) + 4 * len(hours)), 1)
        file.writelines(text.replace("@", f"M{meter:04}") for meter in range(meters))


def write_folder(folder: Path, count: int) -> None:
    folder.mkdir()
    points = np.c_[np.arange(1100, 2500, 2), np.random.default_rng(0).random(700)]
    text = "Wavelength (nm),Abs\n" + "".join(f"{x:.1f},{y:.7f}\n" for x, y in points)
    for at in range(count):
        (folder / f"S{at}.csv").write_text(text)


def compared(name: str, ours: Callable[[], object], theirs: Callable[[], object], repeats: int) -> list:
    """CPU time, which counts all threads. In turns, so that a busy spell slows both."""
    times = np.empty((repeats, 2))
    for turn, side in np.ndindex(times.shape):
        start = time.process_time()
        (ours, theirs)[side]()
        times[turn, side] = time.process_time() - start
    best, best_of_theirs = times.min(axis=0)
    return [name, best, best_of_theirs, best / best_of_theirs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    continental = partial(write_spectra, separator=";", decimal=",")
    large = arguments.megabytes
    cases = [
        ("spectra", 1, write_spectra, read_curves, {}),
        ("spectra", large, write_spectra, read_curves, {}),
        (
            "spectra with semicolons and decimal commas",
            large,
            continental,
            read_curves,
            {"sep": ";", "decimal": ","},
        ),
        ("hourly panel, dates parsed", large, write_panel, read_series, {"parse_dates": ["ds"]}),
    ]
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        path, folder = Path(scratch) / "table.csv", Path(scratch) / "scans"
        for name, megabytes, write, read, told in cases:
            write(path, megabytes * 1_000_000)
            readers = partial(read, path), partial(pd.read_csv, path, **told)
            rows.append(compared(f"{name}, {megabytes} MB", *readers, arguments.repeats))
        write_folder(folder, arguments.files)
        readers = partial(read_curves, folder), lambda: [pd.read_csv(file) for file in folder.iterdir()]
        rows.append(compared(f"folder of {arguments.files:,} spectra as text", *readers, repeats=1))
    print_table(["input", "curvecast (s)", "pandas.read_csv (s)", "ratio"], rows)


if __name__ == "__main__":
    main()
