"""Ordinary tables that resemble an instrument's or an agency's notation are read as they stand."""

import openpyxl
import pandas as pd
import pytest

import curvecast as cc
from curvecast.io.curves.folders import holds_spectra
from curvecast.io.series.future import read_future


def days(count):
    return pd.date_range("2024-01-01", periods=count).strftime("%Y-%m-%d")


@pytest.mark.parametrize("names", ["light,medium,dark", "cis,trans,mix", "AB,JS,KM"])
def test_samples_may_be_named_like_signals(saved, names):
    rows = "".join(f"{400 + 2 * at},{at},{at + 0.5},{2 * at}\n" for at in range(20))
    assert list(cc.read_curves(saved(f"wavelength,{names}\n{rows}")).index) == names.split(",")


def test_short_rows_below_a_comment_are_data(saved):
    rows = [f"{day},{at},1,2,3,4" if at < 20 else f"{day},{at},,,," for at, day in enumerate(days(28))]
    text = "\n".join(["date,a,b,c,d,e", *rows[:20], "# b to e closed", *rows[20:]])
    assert cc.read_series(saved(text), value="a")["y"].tolist() == list(range(28))


def test_labels_with_letters_stay_apart(saved):
    lots = ["1(a)", "1(b)", "2(a)", "2(b)"]
    rows = "".join(f"s{at},{lot},1,2,3,4,{at}\n" for at, lot in enumerate(lots))
    assert cc.read_curves(saved(f"id,lot,400,402,404,406,408\n{rows}"))["lot"].tolist() == lots


def test_a_guess_among_columns_of_numbers_is_told(saved):
    rows = "".join(f"{day},{at * at},{at + 0.5}\n" for at, day in enumerate(days(20)))
    with pytest.warns(cc.CurvecastWarning, match="took 'average' as the value, and not 'sales'"):
        cc.read_series(saved(f"date,sales,average\n{rows}"))


def test_a_code_blanks_only_itself(saved):
    rows = "".join(f"{day},{99999990 + at}\n" for at, day in enumerate(days(20)))
    assert cc.read_series(saved(f"date,y\n{rows}"), missing=99999999)["y"].count() == 19
    future = saved("date,heat\n2024-02-01,3\n2024-02-02,-999\n2024-02-03,4\n")
    assert read_future(future, missing=-999)["heat"].isna().tolist() == [False, True, False]


def test_a_step_stays_whole_when_the_clocks_change(saved):
    stamps = pd.date_range("2024-10-26", "2024-10-28 23:45", freq="15min", tz="Europe/Berlin")
    path = saved("time,y\n" + "".join(f"{stamp.isoformat()},1\n" for stamp in stamps))
    series = cc.read_series(path, timezone="Europe/Berlin", resample="sum", every="12h")
    assert series["y"].tolist() == [48, 48, 52, 48, 48, 48]


def test_a_day_in_each_year_is_a_value(saved):
    rows = "".join(f"{2000 + at},{100 + at * 7 % 20}\n" for at in range(20))
    assert cc.read_series(saved(f"year,day\n{rows}"))["y"].tolist()[:3] == [100, 107, 114]


def test_a_workbook_in_a_folder_counts_as_input_whatever_its_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes", "only"])
    book.save(tmp_path / "s1.xlsx")
    assert holds_spectra(tmp_path / "s1.xlsx")
