"""Time the readers against pandas.read_csv on the same large files, in the same run.

python benchmarks/reading.py [--megabytes 200] [--repeats 5]
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import print_table, seconds

from curvecast.io.curves import read_curves
from curvecast.io.series import read_series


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    continental = partial(write_spectra, separator=";", decimal=",")
    cases = [
        ("spectra", write_spectra, read_curves, {}),
        ("spectra, semicolons and decimal commas", continental, read_curves, {"sep": ";", "decimal": ","}),
        ("hourly panel, dates parsed", write_panel, read_series, {"parse_dates": ["ds"]}),
    ]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        for name, write, read, told in cases:
            write(path, arguments.megabytes * 1_000_000)
            readers = partial(read, path), partial(pd.read_csv, path, **told)
            # In turns, so that a busy spell slows both.
            times = [[seconds(reader, 1) for reader in readers] for _ in range(arguments.repeats)]
            ours, theirs = np.min(times, axis=0)
            rows.append([name, round(path.stat().st_size / 1e6), ours, theirs, ours / theirs])
    print_table(["file", "MB", "curvecast (s)", "pandas.read_csv (s)", "ratio"], rows)


if __name__ == "__main__":
    main()
