"""Series as agencies and spreadsheets write them, and steps that need resampling."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font

from curvecast import CurvecastError, CurvecastWarning, read_curves, read_series

pytestmark = pytest.mark.filterwarnings("error")

MONTHS = pd.date_range("2016-01-01", periods=68, freq="MS")
DAYS = pd.date_range("2023-01-01", periods=60)
HOURS = pd.date_range("2024-01-01", periods=72, freq="h")


def values(count):
    return np.arange(count) % 7 * 1.5 - 0.5


def rows(form, stamps=MONTHS):
    return "".join(
        form.format(t=t, y=y, decimal=t.year + (t.month - 0.5) / 12) + "\n"
        for t, y in zip(stamps, values(len(stamps)), strict=True)
    )


def across(form, gap):
    cells = [form.format(y) for y in values(len(MONTHS))] + [gap] * 4
    return "".join(f"{2016 + at}{''.join(year)}\n" for at, year in enumerate(np.reshape(cells, (-1, 12))))


def assert_series(frame, stamps):
    assert frame["ds"].tolist() == list(stamps)
    np.testing.assert_array_equal(frame["y"], values(len(stamps)))


REMARKS = "# Means at a station, since 2020, for anyone to use\n" * 30
NAMES = MONTHS[:12].strftime("%b")
MONTHLY = {
    "exponents": rows("{t:%Y-%m-%d},{y:e}"),
    "a commented header": REMARKS + "# year month date mean\n" + rows("{t:%Y %m} {decimal:.3f} {y}"),
    "names by position": REMARKS
    + "#        decimal  monthly   st.dev\n#           date  average  of days\n"
    + rows("{t.year}{t.month:3} {decimal:.3f}{y:9.2f}     0.25"),
    "no names": REMARKS + rows("{t.year} {t.month} {y}"),
    "years with decimals": "% Anomalies\n" + rows("{decimal:.3f} {y}"),
    "flags": "month,index\n"
    + rows("{t:%Y-%m},{y}").replace("2.5\n", "2.5 bp\n").replace("7.0\n", "7.0(P)\n"),
    "stars": f"Year,{','.join(NAMES)}\n" + across(",{}", ",***"),
    "stars that touch": f"Index, base 1951\nYear   {'   '.join(NAMES)}\n"
    + across("{:6.1f}", "******")
    + "\nDivide by 100 to get degrees.\n",
    "months without names": " 2016 2021\n" + across("{:7.2f}", "     NA") + "  -99.99\nNino 3.4 index\n",
    "notes below": "date,y\n"
    + rows("{t:%Y-%m},{y}")
    + "\nNotes:\nRevised in 2021, 2022, and 2023\nSource,Office\n",
}


@pytest.mark.parametrize("name", MONTHLY)
def test_monthly_files(saved, name):
    assert_series(read_series(saved(MONTHLY[name])), MONTHS)


@pytest.mark.parametrize(
    "text",
    [
        "Year #day Vol\n" + rows("{t.year} {t.day_of_year} {y}", DAYS),
        rows("{t.year} {t.day_of_year} {y}", DAYS),
        rows("{t.year} {t.month} {t.day} {y}", DAYS),
        "date,y\n" + rows("{t:%Y-%j},{y}", DAYS),
    ],
    ids=["named", "unnamed", "with months", "ordinal"],
)
def test_daily_files(saved, text):
    assert_series(read_series(saved(text)), DAYS)


@pytest.mark.parametrize(
    "text",
    [
        "unit,geo\\time\t2019 \t2020 \t2021 \nJAN,AA\t10 \t11 b\t: c\nJAN,BB\t20 \t21 e\t22 \n",
        "Series,Country,2019 [YR2019],2020 [YR2020],2021 [YR2021]\nGDP,AA,10,11,..\nGDP,BB,20,21,22\n",
    ],
    ids=["Eurostat", "World Bank"],
)
def test_panels(saved, text):
    assert read_series(saved(text)).to_dict("list") == {
        "unique_id": ["AA"] * 2 + ["BB"] * 3,
        "ds": [2019, 2020, 2019, 2020, 2021],
        "y": [10, 11, 20, 21, 22],
    }


@pytest.mark.parametrize("cell", ["5 k", "5 kg", "5 m", "5b"])
def test_a_unit_is_no_flag(saved, cell):
    with pytest.raises(CurvecastError, match="is not a number"):
        read_series(saved(f"t,y\n1,3\n2,{cell}\n3,4\n"))


def test_codes_for_missing_values(saved):
    path = saved("date,hour,y\n2024-01-01,0,-200.0\n2024-01-01,1,M\n2024-01-01,2,0\n2024-01-01,3,-2\n")
    for missing in [-200, "m", 0], "-200,M,0":
        assert read_series(path, missing=missing)["y"].fillna(9).tolist() == [9, 9, 9, -2]
    with pytest.raises(CurvecastError, match="one code or two"):
        read_series(path, missing="-999,9")
    text = "# -99.99 is missing; -1 means no data for days\nt,y\n1,-1\n2,-99.99\n3,4\n"
    assert read_series(saved(text))["y"].fillna(9).tolist() == [-1, 9, 4]


def test_windows_1252_of_many_accents(saved):
    text = "date,shop,y\n" + rows("{t:%Y-%m-%d},Süßöl,{y}", DAYS) + rows("{t:%Y-%m-%d},Rüböl,{y}", DAYS)
    assert set(read_series(saved(text.encode("cp1252")))["unique_id"]) == {"Süßöl", "Rüböl"}


def test_parquet_keeps_its_types(tmp_path):
    path, paris = tmp_path / "data.parquet", HOURS.tz_localize("Europe/Paris")
    pd.DataFrame({"y": values(len(MONTHS))}, index=MONTHS.to_period()).to_parquet(path)
    assert_series(read_series(path), MONTHS)
    pd.DataFrame({"ds": paris, "y": values(72), "tags": [["a"]] * 72}).to_parquet(path)
    assert_series(read_series(path), paris)
    assert str(read_series(path)["ds"].dt.tz) == "Europe/Paris"
    pd.DataFrame(np.eye(3), pd.RangeIndex(101, 104, name="sample"), ["850", "852", "854"]).to_parquet(path)
    assert read_curves(path).index.tolist() == ["101", "102", "103"]


def workbook(path, cells, form=None):
    book = openpyxl.Workbook()
    for row in cells:
        book.active.append(row)
    for (cell,) in book.active.iter_rows(min_row=2, min_col=2, max_col=2) if form else ():
        cell.number_format = form
    book.save(path)
    return book


def test_hours_that_drift_in_a_sheet_beside_a_far_format(tmp_path):
    drifting = HOURS - pd.to_timedelta(np.arange(72) // 30, unit="ms")
    book = workbook(path := tmp_path / "data.xlsx", [["time", "y"], *zip(drifting, values(72), strict=True)])
    book.create_sheet("Notes")["XFD1000000"].font = Font(bold=True)
    book.save(path)
    assert_series(read_series(path), HOURS)
    book["Notes"]["XFD1000000"] = 1
    book.save(path)
    assert_series(read_series(path, sheet=1), HOURS)


@pytest.mark.parametrize("form", ["h:mm", "[h]:mm"])
def test_hour_24_in_a_sheet(tmp_path, form):
    cells = [[t.date(), (t.hour + 1) / 24, y] for t, y in zip(HOURS, values(72), strict=True)]
    workbook(tmp_path / "data.xlsx", [["date", "time", "y"], *cells], form)
    assert_series(read_series(tmp_path / "data.xlsx"), HOURS + datetime.timedelta(hours=1))


def csv_of(stamps, y, **more):
    return pd.DataFrame({"ds": stamps, "y": y, **more}).to_csv(index=False)


def test_a_step_that_changes_is_resampled_to_the_coarser(saved):
    stamps = HOURS[:20].append(pd.date_range(HOURS[20], periods=52 * 4, freq="15min"))
    path = saved(csv_of(stamps, stamps.hour + stamps.minute / 15, heat=stamps.minute))
    mean = read_series(path, resample="mean", covariates="heat")
    assert mean["ds"].tolist() == list(HOURS)
    assert mean["y"].tolist() == [*range(20), *(HOURS.hour[20:] + 1.5)]
    assert mean["heat"].tolist() == [0] * 20 + [22.5] * 52
    assert read_series(path, resample="sum")["y"].tolist() == [*range(20), *(4 * HOURS.hour[20:] + 6)]


def test_a_sum_that_lacks_a_part_is_missing(saved):
    days = pd.date_range("2023-01-10", "2023-05-20")
    y = np.where(days == "2023-03-05", np.nan, 1)
    data = read_series(saved(csv_of(days, y)), resample="sum", every="month")
    assert data["y"].fillna(-1).tolist() == [-1, 28, -1, 30, -1]


def test_resampling_follows_each_series_and_its_clock(saved):
    hours = pd.date_range("2024-10-26", "2024-10-28 23:00", freq="h", tz="Europe/Paris")
    path = saved(csv_of(hours.append(hours), [1] * 73 + [2] * 73, unique_id=["b"] * 73 + ["a"] * 73))
    data = read_series(path, resample="sum", every="day", timezone="Europe/Paris")
    assert data["unique_id"].tolist() == list("bbbaaa")
    assert data["y"].tolist() == [24, 25, 24, 48, 50, 48]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"every": "day"}, "needs resample"), ({"resample": "sum", "every": "7h"}, "a part of a day")],
)
def test_bad_resampling_options(saved, options, message):
    with pytest.raises(CurvecastError, match=message):
        read_series(saved(csv_of(HOURS, 1)), **options)


def test_a_header_repeated_down_the_page_is_left_out(saved):
    header = "year month y\n"
    with pytest.warns(CurvecastWarning, match="repeat of the header"):
        data = read_series(saved(header + rows("{t:%Y %m} {y}").replace("2021 01", header + "2021 01")))
    assert_series(data, MONTHS)
