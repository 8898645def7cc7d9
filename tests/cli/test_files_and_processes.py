import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import curvecast as cc
from curvecast import _progress
from curvecast.cli import terminal

COMMAND = [sys.executable, "-m", "curvecast"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit meat.csv -t fat -o ./meat.csv", "same file as the input meat.csv"),
        ("fit meat.csv -t fat --report soft", "same file as the input meat.csv"),
        ("fit meat.csv -t fat -o hard", "same file as the input meat.csv"),
        ("fit meat.csv -t fat --references sea.csv -o sea.csv", "same file as the input sea.csv"),
        ("fit . -t fat -o tecator.csv", "same file as the input tecator.csv"),
        ("fit meat.csv -t fat -o new --report dangling", "same file as --output new"),
        ("fit meat.csv -t fat -o absent/m", "does not exist"),
        ("fit meat.csv -t fat -o .", "is a folder"),
        ("fit meat.csv -t fat -o -", "takes a file's name"),
        ("fit - -t fat --references -", "Only one input"),
        ("predict sea.csv meat.csv -o sea.csv", "same file as the input sea.csv"),
        ("forecast sea.csv --horizon 2 --explain sea.csv", "same file as the input sea.csv"),
        ("backtest sea.csv --horizon 2 -o sea.csv", "same file as the input sea.csv"),
    ],
)
def test_outputs_are_checked_before_anything_is_read(run, folder, line, message):
    Path("soft").symlink_to("meat.csv")
    Path("dangling").symlink_to("new")
    Path("hard").hardlink_to("meat.csv")
    before = {file: file.read_bytes() for file in folder.iterdir() if file.exists()}
    (said,) = run(line, status=2).err.splitlines()
    assert message in said
    assert {file: file.read_bytes() for file in folder.iterdir() if file.exists()} == before


def test_a_file_on_standard_input_is_an_input_too():
    with Path("sea.csv").open() as stdin:
        line = [*COMMAND, "forecast", "-", "--horizon", "1", "-o", "sea.csv"]
        done = subprocess.run(line, stdin=stdin, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "same file as the input on standard input" in done.stderr


def test_ctrl_c_while_saving_keeps_the_old_model(run, folder, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    Path("m").write_text("old")
    before = set(folder.iterdir())
    monkeypatch.setattr(os, "fsync", interrupt)
    assert "Interrupted" in run("fit meat.csv -t fat --model kernel -o m", status=130).err
    assert (Path("m").read_text(), set(folder.iterdir())) == ("old", before)


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    line = [*COMMAND, "forecast", "sea.csv", "--horizon", "2", "--model", "kernel"]
    done = subprocess.run(line, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == 141
    assert "pipe" not in done.stderr.lower()


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "curvecast", "fit", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "sklearn", "numba", "matplotlib", "jinja2"}


def test_version(run):
    assert run("--version").out == f"curvecast {cc.__version__}\n"


def test_control_characters_do_not_reach_the_terminal(refusal):
    assert "\\x1b[2J.csv" in refusal("fit '\x1b[2J.csv' -t fat")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(capsys, monkeypatch, is_terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(terminal, "_SECONDS_BEFORE_PROGRESS", 0)
    with terminal.progress("Fitting"):
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer) and thread.interval == 0:
                thread.join()
        _progress.report("Comparing curves", 1, 2)
    shown = capsys.readouterr()
    assert ("Comparing curves" in shown.err, shown.out) == (is_terminal, "")
