from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from curvecast.errors import CurvecastError, CurvecastWarning
from curvecast.io.curves import curve_columns, numeric_column, read_curves

pytestmark = pytest.mark.filterwarnings("error")

TECATOR = Path(__file__).parents[3] / "examples" / "tecator.csv"
GRID = [998.0, 1000.0, 1002.0, 1004.0, 1006.0]
A, B = [0.5, 0.7, 0.4, 0.8, 0.6], [0.15, 0.35, 0.25, 0.45, 0.2]


def lines(*rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def assert_curves(frame, ids=("a", "b"), grid=GRID):
    assert frame.index.tolist() == list(ids)
    assert curve_columns(frame) == grid
    np.testing.assert_allclose(frame[curve_columns(frame)], [A, B])


def jcamp(title, values, units="ABSORBANCE"):
    return (
        f"##TITLE={title}\n##JCAMP-DX=4.24 $$ remark\n##XUNITS=NANOMETERS\n##YUNITS={units}\n##YFACTOR=0.01\n"
        f"##FIRSTX=998\n##LASTX=1006\n##NPOINTS=5\n##XYDATA=(X++(Y..Y))\n{values}\n##END=\n"
    )


PLAIN_A, SQUEEZED_B = "998 50 70 40\n1004 80 60", "998A5K0j0\n1002B5K0k5\n1006B0"


def test_tecator():
    data = read_curves(TECATOR)
    assert data.attrs["summary"].startswith("215 curves of 100 points from 850 to 1050, one a row")
    assert data.loc["M001"].tolist()[:4] == [22.5, 60.5, 16.7, 2.61776]
    assert data[curve_columns(data)].shape == (215, 100)
    data.iloc[0, -1] = 0  # the caller may write to it


def test_tecator_turned_and_in_long_form(tmp_path):
    data = read_curves(TECATOR)
    data.T.rename_axis("wavelength").to_csv(tmp_path / "turned.csv")
    data.reset_index().melt(["sample", "fat", "water", "protein"], var_name="nm").to_csv(
        tmp_path / "long.csv", index=False
    )
    for name in "turned.csv", "long.csv":
        pd.testing.assert_frame_equal(read_curves(tmp_path / name), data)


@pytest.mark.parametrize(
    "form",
    ["{}", "{}.0", "{} nm", "{}nm", "X{}", "x_{:04}", "NIR.{}.nm", "Abs ({} cm-1)", "{:.4e}", '"{:,}"'],
)
@pytest.mark.parametrize("step", [1, -1])
def test_labels(saved, form, step):
    labels = [form.format(int(x)) for x in GRID]
    text = lines(["id", *labels[::step], "C18"], ["a", *A[::step], 3], ["b", *B[::step], 4])
    data = read_curves(saved(text))
    assert_curves(data)
    assert data["C18"].tolist() == [3, 4]


@pytest.mark.parametrize("grid", [GRID, [400.0, 410.0, 455.0, 600.0, 610.0]])
def test_a_header_of_numbers_alone(saved, grid):
    data = read_curves(saved(lines(grid, A, B)))
    assert_curves(data, ids=[1, 2], grid=grid)
    assert data.index.name == "row"


def test_a_row_number_is_not_part_of_the_curve(saved):
    assert_curves(read_curves(saved(lines(["", *GRID], [0, *A], [1, *B]))), ids="01")


def test_without_a_header_the_layout_must_be_named(saved):
    path = saved(lines(["a", *A], ["b", *B]))
    with pytest.raises(CurvecastError, match=r"layout='rows' \(--layout rows\)"):
        read_curves(path)
    with pytest.warns(CurvecastWarning, match="without a header"):
        assert_curves(read_curves(path, layout="rows"), grid=[1, 2, 3, 4, 5])


@pytest.mark.parametrize("corner", ["Wavelength (nm)", "", "x"])
@pytest.mark.parametrize("ids", ["ab", "12"])
def test_one_curve_a_column(saved, corner, ids):
    assert_curves(read_curves(saved(lines([corner, *ids], *zip(GRID, A, B, strict=True)))), ids)


def test_numbered_samples_are_not_taken_for_a_curve(saved):
    path = saved(lines(["sample", *(f"M{n}" for n in range(1, 6))], *([x, *A] for x in GRID)))
    with pytest.raises(CurvecastError, match="which way its curves run"):
        read_curves(path)
    assert read_curves(path, layout="columns").loc["M2"].tolist() == [0.7] * 5


def test_a_bad_cell_in_a_turned_table_has_its_place_in_the_file(saved):
    with pytest.warns(CurvecastWarning, match=r"row 2 \('fat'\), column 3: '<1'"):
        read_curves(saved(lines(["nm", "a", "b"], ["fat", 4, "<1"], *zip(GRID, A, B, strict=True))))


def test_long_form_has_each_point_at_most_once(saved):
    rows = [(name, x, y) for name, curve in (("a", A), ("b", B)) for x, y in zip(GRID, curve, strict=True)]
    assert_curves(read_curves(saved(lines(["id", "x", "value"], *rows))))
    assert_curves(read_curves(saved(lines("pqr", *rows)), layout="long"))
    holed = read_curves(saved(lines(["id", "wavelength", "value"], *rows[:-1])))
    assert list(holed.isna().loc["b"]) == [False] * (len(GRID) - 1) + [True]
    assert "1 point missing" in holed.attrs["summary"]
    with pytest.raises(CurvecastError, match=r"sample 'b' .1 point.*share no range"):
        read_curves(saved(lines(["id", "wavelength", "value"], *rows[: len(GRID) + 1])), layout="long")
    with pytest.raises(CurvecastError, match="row 12, column 'x'"):
        read_curves(saved(lines(["id", "x", "value"], *rows, rows[0])))


def test_two_curves_need_a_choice(saved):
    labels = [f"{prefix}_{x:g}" for prefix in ("nir", "mir") for x in GRID]
    path = saved(lines(["id", *labels], ["a", *B, *A], ["b", *A, *B]))
    with pytest.raises(CurvecastError, match=r"'nir', 'mir'.*--curve nir"):
        read_curves(path)
    assert_curves(read_curves(path, curve="MIR"))
    assert curve_columns(read_curves(path, curve="none")) == []


def test_numbered_responses_stay_beside_the_curve(saved):
    data = read_curves(
        saved(lines(["id", *(f"y{n}" for n in range(1, 6)), *GRID], ["a", *B, *A], ["b", *A, *B]))
    )
    assert_curves(data)
    assert data["y1"].tolist() == [0.15, 0.5]


def test_odd_labels_within_the_curve(saved):
    with pytest.warns(CurvecastWarning, match="'1OO2' stands among"):
        read_curves(saved(lines(["id", 998, 1000, "1OO2", 1004, 1006], ["a", *A], ["b", *B])))
    with pytest.raises(CurvecastError, match="wavelength 1000 more than once"):
        read_curves(saved(lines(["id", 998, 1000, 1000.0, 1004, 1006], ["a", *A], ["b", *B])))


def test_numbers_and_categories_without_a_curve(saved):
    data = read_curves(saved("x1,x2,x3,soil,price\n1,5,2,clay,3.5\n4,2,2,none,\n2,2,9,,4\n"))
    assert curve_columns(data) == []
    assert data["soil"].fillna("?").tolist() == ["clay", "none", "?"]
    assert numeric_column(data, " PRICE ").fillna(-1).tolist() == [3.5, -1, 4]
    with pytest.raises(CurvecastError, match="Did you mean 'price'"):
        numeric_column(data, "prize")
    with pytest.raises(CurvecastError, match="row 2, column 'soil': 'clay' is not a number"):
        numeric_column(data, "soil")


def test_a_bad_response_warns_when_read_and_fails_when_used(saved):
    place = "row 3, column 'fat': '<0.1' is not a number"
    with pytest.warns(CurvecastWarning, match=place):
        data = read_curves(saved(lines(["id", "fat", *GRID], ["a", 2, *A], ["b", "<0.1", *B])))
    assert data["fat"].tolist() == ["2", "<0.1"]
    with pytest.raises(CurvecastError, match=place):
        numeric_column(data, "Fat")


def test_a_folder_joined_to_its_references(saved):
    saved(lines(["Points", 5], ["nm", "Abs"], *zip(GRID, A, strict=True)), "scans/007.csv")
    saved(lines(*zip(GRID[::-1], B[::-1], strict=True), separator=" ").replace(".", ","), "scans/b.TXT")
    saved("", "scans/photo.png")
    lab = saved("fat,Sample\n9,c\n2.5,007.csv\n", "scans/lab.csv")
    with pytest.warns(CurvecastWarning) as caught:
        data = read_curves(lab.parent, references=lab)
    assert_curves(data, ids=["007", "b"])
    assert data["fat"].fillna(-1).tolist() == [2.5, -1]
    assert [str(each.message)[-5:] for each in caught] == [" 'b'.", " 'c'."]
    assert "left out 'photo.png'" in data.attrs["summary"]
    with pytest.warns(CurvecastWarning, match=r"lab\.csv has no curve.*--references"):
        assert_curves(read_curves(lab.parent), ids=["007", "b"])
    saved(lines(*zip(range(5), A, strict=True)), "scans/c.csv")
    with pytest.raises(CurvecastError, match=r"c\.csv \(5 points from 0 to 4\) differ"):
        read_curves(lab.parent, references=lab)


def test_references(saved):
    path = saved(lines(["id", *GRID], ["a", *A], ["b", *B], ["a", *B]))
    for options in {}, {"id_column": "tag"}, {"id_column": "id"}:
        data = read_curves(path, references=saved("tag;fat\nB;2,5\na;1\n", "lab.csv"), **options)
        assert data["fat"].tolist() == [1, 2.5, 1]
    for text, message in [
        ("id,fat\nc,1\n", "No id in column 'id'"),
        ("id,fat\na,1\na,2\n", "row 3, column 'id'"),
    ]:
        with pytest.raises(CurvecastError, match=message):
            read_curves(path, references=saved(text, "lab.csv"))


def test_a_bad_first_reference_is_not_taken_for_the_header(saved):
    lab = saved("id,fat\na,pending\nb,2\nc,3\n", "lab.csv")
    with pytest.warns(CurvecastWarning, match="row 2, column 'fat': 'pending'"):
        read_curves(saved(lines(["id", *GRID], ["a", *A], ["b", *B], ["c", *B])), references=lab)


def test_jcamp_files(saved, capsys):
    saved(jcamp("first", PLAIN_A), "scans/a.jdx")
    folder = saved(jcamp("second", SQUEEZED_B), "scans/b.dx").parent
    assert_curves(read_curves(folder))
    link = "##TITLE=both\n##DATA TYPE=LINK\n" + jcamp("007", PLAIN_A) + jcamp("b", SQUEEZED_B) + "##END=\n"
    assert_curves(read_curves(saved(link, "both.jdx")), ids=["007", "b"])
    saved(jcamp("third", PLAIN_A, "TRANSMITTANCE"), "scans/c.jdx")
    with pytest.raises(CurvecastError, match="same units"):
        read_curves(folder)
    for damaged in PLAIN_A[:-3], SQUEEZED_B.replace("B5", "B6"), "998 50 ! 40 80 60":
        with pytest.raises(CurvecastError, match="cannot be read as JCAMP-DX"):
            read_curves(saved(jcamp("bad", damaged), "bad.jdx"))
    assert capsys.readouterr().out == ""


def test_wavelengths_below_a_row_of_names_are_the_header(saved):
    assert_curves(read_curves(saved(lines(["", *"pqrst"], ["id", *GRID], ["a", *A], ["b", *B]))))


def test_a_smooth_first_curve_is_not_taken_for_the_header(saved):
    with pytest.raises(CurvecastError, match="which way its curves run"):
        read_curves(saved(lines(*np.exp(np.outer([1, 0.7, 1.2], np.linspace(0, 1, 200))))))


@pytest.mark.parametrize(("before", "after"), [([0], []), ([2023, 2024], []), ([], [1]), ([0], [2024])])
def test_a_number_far_from_the_wavelengths_names_another_column(saved, before, after):
    grid, values = list(range(850, 910, 2)), np.random.default_rng(0).random((4, 30)).round(3)
    rows = [[f"s{at}", *[7] * len(before), *row, *[7] * len(after)] for at, row in enumerate(values)]
    path = saved(lines(["id", *before, *grid, *after], *rows))
    with pytest.warns(CurvecastWarning, match="not part of the curve"):
        data = read_curves(path)
    assert curve_columns(data) == grid
    np.testing.assert_array_equal(data[curve_columns(data)], values)
    assert numeric_column(data, str([*before, *after][0])).tolist() == [7] * 4
    assert curve_columns(read_curves(path, curve="numbers")) == sorted(before + grid + after)


@pytest.mark.parametrize("upper", [["Absorbance"] * 5, [1, 2, 3, 4, 5]])
def test_a_header_of_two_rows(saved, upper):
    data = read_curves(saved(lines(["id", "fat", *upper], ["", "", *GRID], ["a", 3, *A], ["b", 4, *B])))
    assert_curves(data)
    assert data["fat"].tolist() == [3, 4]


def test_names_above_pairs_of_columns_are_the_ids(saved):
    header = ["a", "", "b", "", ""], ["Wavelength (nm)", "Abs"] * 2 + [""]
    assert_curves(read_curves(saved(lines(*header, *zip(GRID, A, GRID, B, [""] * 5, strict=True)))))


@pytest.mark.parametrize("name", ["Wvl", "WavelengthNm", "Longueur d'onde"])
def test_other_names_of_the_wavelength(saved, name):
    assert_curves(read_curves(saved(lines([name, "a", "b"], *zip(GRID, A, B, strict=True)))))


def test_statistics_below_a_mean_are_not_samples(saved):
    rows = ["id", *GRID], ["a", *A], ["b", *B]
    with pytest.warns(CurvecastWarning, match="total or a footnote"):
        assert_curves(read_curves(saved(lines(*rows, ["Min", *B], ["Mean", *A], ["SD", *B], ["Max", *A]))))
    assert_curves(read_curves(saved(lines(*rows[:2], ["Max", *B]))), ids=["a", "Max"])
