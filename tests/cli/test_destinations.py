"""Outputs on Windows, whose behaviour is imitated here, and inside an input folder."""

import os
from pathlib import Path

import pytest

from curvecast import CurvecastError
from curvecast.cli.destinations import check_destinations
from curvecast.io.atomic import written_atomically


def refused(*_, **__):
    raise PermissionError(13, "Permission denied")


def test_a_drive_without_inodes_tells_files_by_name(monkeypatch):
    real = Path.stat

    def without_inode(path, **options):
        mode, _, *rest = real(path, **options)
        return os.stat_result([mode, 0, *rest])

    monkeypatch.setattr(Path, "stat", without_inode)
    check_destinations(["meat.csv"], {"--output": Path("sea.csv")})
    with pytest.raises(CurvecastError, match="same file as the input"):
        check_destinations(["./meat.csv"], {"--output": Path("meat.csv")})


def test_an_output_that_is_open_in_excel_is_refused_before_the_work(monkeypatch):
    monkeypatch.setattr(Path, "open", refused)
    with pytest.raises(CurvecastError, match="open in another program, such as Excel"):
        check_destinations(["meat.csv"], {"--output": Path("sea.csv")})


def test_an_output_that_is_opened_during_the_work_gets_the_same_remedy(monkeypatch):
    monkeypatch.setattr(Path, "replace", refused)
    with pytest.raises(CurvecastError, match="Close the file"), written_atomically("sea.csv") as stream:
        stream.write(b"new")
    assert Path("sea.csv").read_text().startswith("month")


def test_in_an_input_folder_only_its_spectra_are_protected():
    Path("scan.0").write_text("400,1\n402,2\n404,3\n")
    Path("old.model").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    check_destinations(["."], {"--output": Path("old.model")})
    with pytest.raises(CurvecastError, match=r"same file as the input scan\.0"):
        check_destinations(["."], {"--output": Path("scan.0")})
