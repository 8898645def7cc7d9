import json
import shlex
import shutil
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from curvecast.cli import app

EXAMPLES = Path(__file__).parents[2] / "examples"


@dataclass
class Outcome:
    out: str
    err: str

    @property
    def table(self):
        return pd.read_csv(StringIO(self.out))

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with tecator.csv, elnino.csv, and meat.csv and sea.csv, which are quicker parts of them."""
    monkeypatch.chdir(tmp_path)
    for name in ("tecator.csv", "elnino.csv"):
        shutil.copy(EXAMPLES / name, name)
    meat = pd.read_csv("tecator.csv").head(60)
    meat[[*meat.columns[:4], *meat.columns[4::3]]].to_csv("meat.csv", index=False)
    pd.read_csv("elnino.csv").tail(180).to_csv("sea.csv", index=False)
    return tmp_path


@pytest.fixture
def meat():
    return pd.read_csv("meat.csv", index_col="sample")


@pytest.fixture
def run():
    def run(line, status=0, stdin=None):
        result = CliRunner().invoke(app, shlex.split(line), input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return Outcome(result.stdout, result.stderr)

    return run


@pytest.fixture
def refusal(run):
    """The message of a command that must refuse its input."""

    def refusal(line):
        outcome = run(line, status=2)
        assert outcome.out == ""
        assert outcome.err.splitlines()[-1].startswith("Error: ")
        return outcome.err.splitlines()[-1]

    return refusal
