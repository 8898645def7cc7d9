from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from curvecast.errors import CurvecastError, CurvecastWarning
from curvecast.io.series import read_series

pytestmark = pytest.mark.filterwarnings("error")

MONTHS = pd.date_range("1967-01-01", periods=30, freq="MS")
DAYS = pd.date_range("2024-01-01", periods=40)
HOURS = pd.date_range("2024-01-01", periods=72, freq="h")
QUARTERS = pd.date_range("2020-01-01", periods=8, freq="QS")


def table(header, labels):
    return f"{header},load\n" + "".join(f"{label},{at}.5\n" for at, label in enumerate(labels))


def assert_series(frame, stamps):
    assert list(frame.columns) == ["ds", "y"]
    assert frame["ds"].tolist() == list(stamps)
    assert frame["y"].tolist() == [at + 0.5 for at in range(len(stamps))]


def test_el_nino():
    data = read_series(Path(__file__).parents[3] / "examples" / "elnino.csv")
    assert data.iloc[0].tolist() == [pd.Timestamp("1950-01-01"), 23.11]
    assert (
        data.attrs["summary"] == "732 values from 1950-01-01 to 2010-12-01; value 'temperature', time 'month'"
    )


@pytest.mark.parametrize(
    ("stamps", "header", "form"),
    [
        (MONTHS, "when", form)
        for form in ["%Y-%m", "%m/%Y", "%m.%Y", "%b %Y", "%B %Y", "%b-%y", "%YM%m", "%Y%m"]
    ]
    + [(MONTHS, "when", form) for form in ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y"]]
    + [
        (DAYS, "when", form)
        for form in ["%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d %b %Y", '"%B %d, %Y"', "%Y%m%d"]
    ]
    + [(DAYS, "when", form) for form in ["%d-%b-%y", "%a %d.%m.%Y", "%d%b%Y", "%d/%m/%y"]]
    + [(HOURS, "when", form) for form in ["%Y-%m-%dT%H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p"]]
    + [
        (MONTHS, "Year,Month", "%Y,%m"),
        (MONTHS, "month,year", "%b,%Y"),
        (HOURS, "date,hour", "%Y-%m-%d,%H"),
        (HOURS, "Date,Time", "%d.%m.%Y,%H:%M"),
        (HOURS, "year,month,day,hour", "%Y,%m,%d,%H"),
        (DAYS[::7], "week", "%G-W%V"),
        (DAYS[::7], "year,week", "%G,%V"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_forms_of_time(saved, stamps, header, form):
    assert_series(read_series(saved(table(header, stamps.strftime(form)))), stamps)


@pytest.mark.parametrize(
    ("header", "labels", "stamps"),
    [
        ("when", [f"{q.year}Q{q.quarter}" for q in QUARTERS], QUARTERS),
        ("when", [f"Q{q.quarter} {q.year}" for q in QUARTERS], QUARTERS),
        ("year,quarter", [f"{q.year},{q.quarter}" for q in QUARTERS], QUARTERS),
        ("date", [f"{45292 + at / 24:.5f}" for at in range(72)], HOURS),
        ("timestamp", [int(hour.timestamp()) for hour in HOURS], HOURS.tz_localize("UTC")),
        ("when", ["2024-01-01 23:00", "2024-01-01 24:00"], HOURS[23:25]),
        ("year", range(1990, 2000), range(1990, 2000)),
        ("ds", range(45000, 45005), range(45000, 45005)),
    ],
)
def test_other_forms_of_time(saved, header, labels, stamps):
    assert_series(read_series(saved(table(header, labels))), stamps)


def test_where_both_orders_are_regular_the_option_decides(saved):
    path = saved(table("date", DAYS[:12].strftime("%d/%m/%Y")))
    with pytest.raises(
        CurvecastError, match=r"row 3, column 'date': '02/01/2024'.*day_first=True \(--day-first\)"
    ):
        read_series(path)
    assert_series(read_series(path, day_first=True), DAYS[:12])
    assert_series(read_series(path, day_first=False), pd.date_range("2024-01-01", periods=12, freq="MS"))


@pytest.mark.parametrize("bad", ["2024-02-30", "03/01/2024", "today", "2024-01-03 25:00", "2024-01", ""])
def test_a_bad_date_has_its_row(saved, bad):
    with pytest.raises(CurvecastError, match="row 4, column 'date'"):
        read_series(saved(table("date", ["2024-01-01", "2024-01-02", bad, "2024-01-04", "2024-01-05"])))


def test_offsets(saved):
    local = pd.date_range("2024-04-07", periods=6, freq="h", tz="Australia/Melbourne")
    data = read_series(saved(table("time", local[:3])))
    assert_series(data, local[:3])
    assert data["ds"].dt.hour.tolist() == [0, 1, 2]
    path = saved(table("time", local))
    assert read_series(path)["ds"].dt.hour.tolist() == [0, 1, 2, 2, 3, 4]
    assert "local clock" in read_series(path).attrs["summary"]
    assert_series(read_series(path, timezone="Australia/Melbourne"), local)
    utc = local.tz_convert(None)
    assert_series(read_series(saved(table("time_utc", utc)), timezone="Australia/Melbourne"), local)
    with pytest.raises(CurvecastError, match="no offset from UTC to convert from"):
        read_series(saved(table("time", utc)), timezone="Australia/Melbourne")
    with pytest.raises(CurvecastError, match=r"row 3.*no offset"):
        read_series(saved(table("time", [local[0], utc[1]])))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_dates(tmp_path, suffix):
    frame, path = pd.DataFrame({"load": np.arange(72) + 0.5}, index=HOURS), tmp_path / f"data.{suffix}"
    (frame.to_excel if suffix == "xlsx" else frame.to_parquet)(path)
    assert_series(read_series(path), HOURS)


def across(corner, labels, rows, count):
    cells = [f"{at}.5" if at < count else "" for at in range(len(labels) * len(rows))]
    body = np.column_stack([rows, np.reshape(cells, (len(rows), -1))])
    return "".join(",".join(map(str, row)) + "\n" for row in [[corner, *labels], *body])


@pytest.mark.parametrize("labels", [MONTHS[:12].strftime("%b"), MONTHS[:12].strftime("%B"), range(1, 13)])
@pytest.mark.parametrize("corner", ["Year", ""])
def test_months_across(saved, corner, labels):
    assert_series(read_series(saved(across(corner, labels, [1967, 1968, 1969], 30))), MONTHS)


@pytest.mark.parametrize("labels", [HOURS[:24].strftime("%H:%M"), HOURS[:24].strftime("H%H"), range(24)])
def test_hours_across(saved, labels):
    assert_series(read_series(saved(across("date", labels, DAYS[:3].strftime("%Y-%m-%d"), 72))), HOURS)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            "year,shop,sales\n2001,007,1\n2002,007,2\n2003,007,3\n2002,NA,4\n2003,NA,5\n",
            {"id_column": "Shop"},
        ),
        ("year,shop id,sales\n2001,007,1\n2002,007,2\n2003,007,3\n2002,NA,4\n2003,NA,5\n", {}),
        ("year,007,NA\n2001,1,\n2002,2,4\n2003,3,5\n", {"layout": "wide"}),
        ("year,007,x,NA\n2001,1,0,\n2002,2,0,4\n2003,3,0,5\n", {"value": "007,NA"}),
        ("shop,2001,2002,2003\n007,1,2,3\nNA,,4,5\n", {}),
    ],
)
def test_panels(saved, content, options):
    assert read_series(saved(content), **options).to_dict("list") == {
        "unique_id": ["007"] * 3 + ["NA"] * 2,
        "ds": [2001, 2002, 2003, 2002, 2003],
        "y": [1, 2, 3, 4, 5],
    }


def test_texts_that_account_for_repeated_times_are_the_id(saved):
    rows = [f"{t},{shop},{item}" for shop in "ab" for item in "xy" for t in range(3)]
    assert read_series(saved(table("t,shop,item", rows)))["unique_id"].unique().tolist() == [
        "a/x",
        "a/y",
        "b/x",
        "b/y",
    ]


def test_day_types_in_words_are_a_covariate(saved):
    path = saved("date,y,day\n2024-01-01,5,open\n2024-01-02,6,NA\n2024-01-03,7,closed\n")
    assert read_series(path, covariates="day")["day"].fillna("?").tolist() == ["open", "?", "closed"]


def test_several_numbers_need_a_choice_and_the_known_future_is_kept(saved):
    path = saved(
        "date,Sales,temp,holiday\n2024-01-01,5,20,TRUE\n2024-01-02,6,21,FALSE\n2024-01-03,,22,FALSE\n"
    )
    with pytest.raises(CurvecastError, match=r"--value Sales.*--layout wide"):
        read_series(path)
    with pytest.raises(CurvecastError, match="Did you mean 'Sales'"):
        read_series(path, value="sale")
    data = read_series(path, covariates=["temp", "holiday"])
    assert data.drop(columns="ds").fillna(-1).to_dict("list") == {
        "y": [5, 6, -1],
        "temp": [20, 21, 22],
        "holiday": [1, 0, 0],
    }
    assert "not used: 'temp', 'holiday'" in read_series(path, value="sales").attrs["summary"]


@pytest.mark.parametrize("header", ["", "Monthly sales\n"])
def test_a_bare_column_keeps_its_first_value_and_its_gaps(saved, header):
    with pytest.warns(CurvecastWarning, match="as a missing value"):
        data = read_series(saved(header + "5\n7\n\n6\n\n"))
    assert data.fillna(-1).to_dict("list") == {"ds": [1, 2, 3, 4], "y": [5, 7, -1, 6]}


@pytest.mark.parametrize("content", ["load\nbroken\n2\n3\n4\n", "t,load\n1,<0.1\n2,3\n3,4\n"])
def test_a_bad_first_value_is_not_taken_for_the_header(saved, content):
    with pytest.raises(CurvecastError, match="row 2, column 'load'"):
        read_series(saved(content))


def test_a_series_without_a_header(saved):
    assert_series(read_series(saved(table("", DAYS.strftime("%Y-%m-%d")).split("\n", 1)[1])), DAYS)


def test_unknown_month_names_do_not_become_gaps(saved):
    labels = "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez"
    with pytest.raises(CurvecastError, match="'Mär', 'Mai', 'Okt' cannot be read"):
        read_series(saved(across("Jahr", labels.split(), [1967, 1968], 24)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,min,max\n2024-01-01,1,5\n2024-01-02,2,6\n", "several columns of numbers: 'min', 'max'"),
        ("date,y\n2024-01-01,9\n2024-01-02,12,5\n2024-01-03,13,5\n", "row 3: 3 cells where the table has 2"),
        ("month,y\nJan,1\nFeb,2\n", "--time none"),
    ],
)
def test_a_tempting_misreading_is_refused(saved, content, message):
    with pytest.raises(CurvecastError, match=message):
        read_series(saved(content))


@pytest.mark.parametrize(
    "form",
    [
        "%Y%m%d%H%M",
        "%Y%m%d%H%M%S",
        "%Y%m%d %H%M",
        "%Y%m%d:%H%M",
        "%Y%m%dT%H%M%S",
        "%Y-%m-%d_%H:%M",
        "%d.%m.%Y %H.%M",
        "%d.%m.%Y %H:%M Uhr",
        "%Y-%m-%d %H:%M CET",
        "%m/%d/%Y %I %p",
        "%d.%m.%Y %H:%M - %d.%m.%Y %H:59",
    ],
)
def test_meters_clocks(saved, form):
    assert_series(read_series(saved(table("timestamp", HOURS.strftime(form)))), HOURS)


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("date,time", "%Y-%m-%d,%H:%M-%H:59"),
        ("date,time", "%Y-%m-%d,%H%M"),
        ("date,time", "%Y-%m-%d,%H"),
        ("year,doy,hour", "%Y,%j,%H"),
        ("meter,timestamp", "40012345,%Y-%m-%d %H:%M"),
    ],
)
def test_meters_columns(saved, header, form):
    assert_series(read_series(saved(table(header, HOURS.strftime(form)))), HOURS)


def test_a_count_of_half_hours_is_not_a_clock(saved):
    with pytest.raises(CurvecastError, match="'25' is not an hour"):
        read_series(saved(table("date,time", [f"2024-01-01,{slot}" for slot in range(1, 49)])))


def grid_of(header, labels, values):
    rows = (",".join([label, *map(str, row)]) for label, row in zip(labels, values, strict=True))
    return "\n".join([",".join(header), *rows])


@pytest.mark.parametrize("corner", ["Month", ""])
def test_a_year_a_column_is_one_series(saved, corner):
    months, values = pd.date_range("2020", periods=36, freq="MS"), np.arange(36).reshape(3, 12).T + 0.5
    text = grid_of([corner, "2020", "2021", "2022"], months[:12].strftime("%b"), values)
    assert_series(read_series(saved(text)).sort_values("ds"), months)


def test_a_day_a_column_is_one_series(saved):
    values = np.arange(72).reshape(3, 24).T + 0.5
    text = grid_of(["time", *DAYS[:3].strftime("%Y-%m-%d")], HOURS[:24].strftime("%H:%M"), values)
    assert_series(read_series(saved(text)).sort_values("ds"), HOURS)


def test_hours_across_beside_a_date_in_parts(saved):
    header = ["year,month,day", *(f"h{hour}" for hour in range(24))]
    text = grid_of(header, DAYS[:3].strftime("%Y,%m,%d"), np.arange(72).reshape(3, 24) + 0.5)
    assert_series(read_series(saved(text)), HOURS)


@pytest.mark.parametrize("form", ["${}.50", "{},5 €", "{}.5%"])
def test_a_sign_on_every_value_is_a_format(saved, form):
    rows = [f"{day:%Y-%m-%d};{form.format(at)}" for at, day in enumerate(DAYS)]
    assert_series(read_series(saved("\n".join(["date;sales", *rows]))), DAYS)
    with pytest.raises(CurvecastError, match="is not a number"):
        read_series(saved("\n".join(["date;sales", *rows, "2024-02-10;4"])))
