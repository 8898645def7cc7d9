"""One table, saved in the ways in which people save it."""

import gzip
import io
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

from curvecast.errors import CurvecastError, CurvecastWarning
from curvecast.io import sources
from curvecast.io.curves import read_curves
from curvecast.io.series import read_series

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "sample,fat,850,852.5,855\n"
ROWS = "007,22.5,0.51,0.62,0.43\nBœuf é,,0.55,0.66,0.47\nNA,8.4,0.59,0.61,-0.42\n"
CLEAN = HEADER + ROWS
CONTINENTAL = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    [[22.5, 0.51, 0.62, 0.43], [None, 0.55, 0.66, 0.47], [8.4, 0.59, 0.61, -0.42]],
    index=pd.Index(["007", "Bœuf é", "NA"], name="sample"),
    columns=["fat", 850.0, 852.5, 855.0],
)
SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CONTINENTAL,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CONTINENTAL.replace(";", "\t"),
    "quoted": "".join('"' + line.replace(";", '","') + '"\n' for line in CONTINENTAL.splitlines()),
    "aligned": CLEAN.replace(",,", ",NA,").replace("Bœuf é", '"Bœuf é"').replace(",", "   "),
    "spaces": CLEAN.replace(",", " , "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "sep line": "sep=;\n" + CONTINENTAL,
    "titles": "Meat, 2024\nPoints,3\nOperator,Jo\n\n" + CLEAN,
    "group names": "Info,,Spectrum,,\n" + CLEAN,
    "units": HEADER + ",%,AU,AU,AU\n" + ROWS,
    "empty rows": "\n" + CLEAN.replace("\nNA", "\n\n  \n,,,,\nNA") + ",,,,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": HEADER.replace("\n", ",\n") + ROWS,
    "trailing separators in the rows": HEADER + ROWS.replace("\n", ",\n"),
    "trailing separator once": CLEAN.replace("0.47\n", "0.47,\n"),
    "missing spelled out": CLEAN.replace(",,", ",#N/A,"),
    "typographic minus": CLEAN.replace("-", "−"),
    "comment": CLEAN.replace("\nNA", "\n# new lamp\nNA"),
}


def assert_expected(frame):
    pd.testing.assert_frame_equal(frame, EXPECTED)


@pytest.mark.parametrize("name", SAME)
def test_a_saved_form_gives_the_clean_result(saved, name):
    assert_expected(read_curves(saved(SAME[name])))


@pytest.mark.parametrize("extra", ["Total,30.9,1.65,1.89,0.48\n", "Source: our lab\n", HEADER])
def test_a_row_that_is_no_sample_is_left_out_with_a_warning(saved, extra):
    with pytest.warns(CurvecastWarning, match="left out row 5"):
        frame = read_curves(saved(CLEAN + extra))
    assert_expected(frame)
    assert "left out row 5" in frame.attrs["summary"]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert_expected(read_curves("-"))


def test_parquet(tmp_path):
    EXPECTED.rename(columns=str).to_parquet(tmp_path / "data.parquet")
    assert_expected(read_curves(tmp_path / "data.parquet"))


def test_workbook_sheets_and_errors(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "data.xlsx"
    sheet = book.create_sheet("Spectra")
    for row in [["Meat"], [], ["sample", *EXPECTED.columns], *EXPECTED.itertuples()]:
        sheet.append([None if pd.isna(cell) else cell for cell in row])
    book.save(path)
    for options in {}, {"sheet": "spectra"}, {"sheet": "2"}, {"decimal": ","}:
        assert_expected(read_curves(path, **options))
    with pytest.raises(CurvecastError, match="Did you mean 'Spectra'"):
        read_curves(path, sheet="Spektra")
    book["Sheet"].append(["Read me"])
    book.save(path)
    with pytest.warns(CurvecastWarning, match="largest sheet, 'Spectra', and not 'Sheet'"):
        assert_expected(read_curves(path))
    del book["Sheet"]
    sheet["C5"] = "#DIV/0!"
    book.save(path)
    with pytest.raises(CurvecastError, match="row 5, column '850': '#DIV/0!'"):
        read_curves(path)
    sheet["ZZ900000"] = 1
    book.save(path)
    with pytest.raises(CurvecastError, match="limit of 100,000,000 spreadsheet cells"):
        read_curves(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (HEADER, "no rows of data"),
        (bytes(range(256)) * 4, "is not text"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged gzip"),
        (b"PK\x03\x04 cut short", "cannot be opened as a workbook"),
        (b"PAR1 cut short", "Parquet"),
        ("Title\n\n" + CLEAN.replace("0.66", "<0.1"), r"row 5, column '852.5': '<0.1' is not a number"),
        (CLEAN.replace("\nNA", "\n\nNA").replace("0.61", "inf"), "row 5, column '852.5': 'inf'"),
        (CLEAN.replace("0.66", '"0,66"'), "row 3, column '852.5'.*one decimal mark"),
        (CLEAN.replace("0.66", '"2,618"'), "row 3, column '852.5'.*decimals or thousands"),
        (CLEAN.replace("0.66", "0,66"), "row 3: 6 cells where the table has 5"),
        (CLEAN.replace("0.66,", ""), "row 3: 4 cells where the table has 5"),
        (CLEAN.replace("Bœuf", '"Bœuf'), "row 3: a quote is never closed"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(saved, content, message):
    with pytest.raises(CurvecastError, match=message):
        read_curves(saved(content))


def test_a_missing_file(tmp_path):
    with pytest.raises(CurvecastError, match="No such file"):
        read_curves(tmp_path / "absent.csv")


@pytest.mark.parametrize(("what", "limit"), [("bytes", 5000), ("rows", 100), ("columns", 3), ("cells", 900)])
def test_limits_hold_after_unpacking(saved, monkeypatch, what, limit):
    monkeypatch.setitem(sources.LIMITS, what, limit)
    with pytest.raises(CurvecastError, match=f"limit of {limit:,} {what}"):
        read_curves(saved(gzip.compress((HEADER + ROWS * 100).encode())))


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ('t,y\n1,"1,234.5"\n2,"1,240"\n3,999\n', {}, [1234.5, 1240, 999]),
        ("t;y\n1;1.234,5\n2;1\xa0240,25\n3;999\n", {}, [1234.5, 1240.25, 999]),
        ("t;y\n1;1,234\n2;1,24\n", {}, [1.234, 1.24]),
        ("t,y\n1,1.234\n2,1.241\n", {}, [1.234, 1.241]),
        ("t;y\n1;1,234\n2;999\n", {"decimal": "."}, [1234, 999]),
        ("t;y\n1;1,234\n2;999\n", {"decimal": ","}, [1.234, 999]),
        ("sales\n12,5\n13,25\n11\n14,5\n", {}, [12.5, 13.25, 11, 14.5]),
        ("sales\n12,5\n13,25\n14,5\n", {"separator": "tab"}, [12.5, 13.25, 14.5]),
        ("1,50\n2,47\n3,52\n", {}, [50, 47, 52]),
        ('"t" "y"\n"a" 1 7.5\n"b" 2 8.5\n', {}, [7.5, 8.5]),
        ("3,4\nt,y\n1,5\n2,6\n", {"header_row": 2}, [5, 6]),
    ],
)
def test_numbers(saved, content, options, values):
    assert read_series(saved(content), **options)["y"].tolist() == values


@pytest.mark.parametrize("content", ['t,y\n1,"1,234"\n2,999\n', "t;y\n1;1.234\n2;999\n"])
def test_a_mark_that_may_be_either_asks_for_the_option(saved, content):
    with pytest.raises(CurvecastError, match=r"row 2, column 'y'.*decimal=',' \(--decimal ','\)"):
        read_series(saved(content))


def test_a_comma_that_may_separate_asks_for_the_option(saved):
    with pytest.raises(CurvecastError, match="'12,5' may be two cells or one number"):
        read_series(saved("sales\n12,5\n13,25\n14,5\n"))


def test_a_file_of_many_blocks_keeps_its_order_and_row_numbers(saved):
    rows = "".join(f"{t};{t},5;{'x' * 40}\n" for t in range(400_000))
    frame = read_series(saved(f"t;y;note\n{rows}"))
    assert len(frame) == 400_000
    assert (frame["y"] == frame["ds"] + 0.5).all()
    with pytest.raises(CurvecastError, match="row 400002: 4 cells"):
        read_series(saved(f"t;y;note\n{rows}1;2;3;4\n"))


def test_the_readers_import_no_heavy_library():
    heavy = {"sklearn", "numba", "scipy", "brukeropus", "python_calamine", "pyarrow.parquet"}
    code = f"import sys, curvecast.io.curves, curvecast.io.series; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
