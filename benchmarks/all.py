"""Run every benchmark, and write its tables into the docs. Takes about half an hour on two idle cores.

python benchmarks/all.py --data DIR [--only SCRIPT ...]

A printed table replaces the one with the same header in the script's page. The sentences around the tables,
and the README's headline figures, are yours to check.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
PAGES = {
    "regression_speed": "benchmarks.md",
    "pls_speed": "benchmarks.md",
    "reading": "file-formats.md",
    "forecasting": "benchmarks-forecasting.md",
    "features": "benchmarks.md",
    "regression_accuracy": "benchmarks.md",
    "lab": "benchmarks.md",
}
NEED_DATA = ("regression_accuracy", "lab", "forecasting")
TABLE = re.compile(r"^(\|.*\n)(?:\|.*\n)*", re.MULTILINE)


def run(script: str, data: Path) -> str:
    command = [sys.executable, HERE / f"{script}.py", *(["--data", data] if script in NEED_DATA else [])]
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} if script == "forecasting" else {}
    environment = os.environ | one_thread | {"PYTHONUTF8": "1"}
    return subprocess.run(
        command, stdout=subprocess.PIPE, encoding="utf-8", check=True, env=environment
    ).stdout


def write_tables(output: str, page: Path) -> None:
    tables, text = {match[1]: match[0] for match in TABLE.finditer(output)}, page.read_text("utf-8")
    if homeless := set(tables) - set(TABLE.findall(text)):
        raise SystemExit(f"{page.name} has no table with the header {homeless.pop()}")
    page.write_text(TABLE.sub(lambda match: tables.get(match[1], match[0]), text), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=PAGES, default=list(PAGES))
    arguments = parser.parse_args()
    for script in arguments.only:
        output = run(script, arguments.data)
        print(output, flush=True)
        write_tables(output, HERE.parent / "docs" / PAGES[script])


if __name__ == "__main__":
    main()
