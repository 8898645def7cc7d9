"""Text as instruments write it: preambles, logs, several signals, and grids that need mending."""

import warnings
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curvecast import CurvecastError, CurvecastWarning, curve_columns, read_curves
from curvecast.io.curves.files import CurveOptions, read_file

pytestmark = pytest.mark.filterwarnings("error")

X = np.arange(400.0, 424.0, 2)
Y = np.array([-0.05, 0.2, 0.31, 0.4, 0.35, 0.22, 0.1, 0.15, 0.6, 0.52, 0.47, 0.3])


def rows(form, x=X, y=Y):
    return "".join(form.format(x=a, y=b, twice=2 * b) + "\n" for a, b in zip(x, y, strict=True))


def assert_curves(frame, *curves, grid=X):
    np.testing.assert_allclose(curve_columns(frame), grid)
    np.testing.assert_allclose(frame[curve_columns(frame)], curves, atol=1e-12)


TABS, COMMAS = rows("{x}\t{y}"), rows("{x},{y}")
LOG = "\n7,\n7\nCollection Time: 5/10/2018 5:14:12 PM\nStart (nm)   400\nOld:0, New:2, at 9:00\n<Current> , 701.0\n"
ONE_SPECTRUM = {
    "bare": TABS,
    "exponents": rows("{x:e},{y:e}"),
    "descending": rows("{x} {y}", X[::-1], Y[::-1]),
    "decimal commas": rows("{x};{y}").replace(".", ","),
    "names of its own": "position,response\n" + COMMAS,
    "JASCO": f"TITLE\t\nXUNITS\tNM\nFIRSTX\t400\nMINY\t0.1\nXYDATA\n{TABS}\n##### Extended\nBand\t2\n",
    "JASCO with commas": f"TITLE,a\nYUNITS,ABSORBANCE\nNPOINTS,12\nXYDATA\n{COMMAS}\n[Detail]\nDate,2024/01/02 10:00\n",
    "PerkinElmer": "PE IR  SPECTRUM  ASCII 1.60\n -1\nA.SP\n07/12/10\n"
    + "400.000\n" * 9
    + "#GR\nNM\n12\n#DATA\n"
    + TABS,
    "Cary": "7,,\nWavelength (nm),Abs,\n" + rows("{x},{y},") + LOG,
    "Ocean": f"SpectraSuite Data File\n++++\nPixels: 12\n>>>>>Begin<<<<<\n{TABS}>>>>>End<<<<<\n",
    "Jaz": "Jaz Data File\n>>>>>Begin<<<<<\nW\tD\tR\tS\tP\n"
    + rows("{x}\t1\t900\t70\t{y}")
    + ">>>>>End<<<<<\n",
    "Avantes": "Time [ms]: 5\nWave ;Sample ;Dark ;Reference;Transmittance\n[nm];[counts];[counts];[counts];[%]\n\n"
    + rows("{x};900;5;1000;{y}"),
    "Avantes without names": "Integration time: 5.00 ms\nAverage: 10 scans\nWave;Reflectance\n\n"
    + rows("{x};{y}"),
    "B&W Tek": "Version;4\nPixel;Wavelength;Dark;Dark Subtracted #1;Absorbance #1;\n"
    + rows("{x:.0f};{x};5;{y};0;"),
    "raw signals": "Wavelength,Dark,Reference,Sample\n" + rows("{x},1,9,{y}"),
    "Shimadzu": '"a - RawData"\n"Wavelength nm.","Abs."\n' + COMMAS,
    "NIRscan": "Method:,Column 1,,\nShift:,-3.9,0.04,-9e-05,,\nGain:,64,,\n"
    "Wavelength (nm),Absorbance (AU),Reference Signal,Sample Signal\n" + rows("{x},{y},900,700"),
    "SVC": "/*** Spectra Vista SIG Data ***/\ntemp= 30.1, -5.0, -9.9\ndata= \n"
    + rows("{x}  100.0  10.0  {y}"),
    "Spectral Evolution": "Comment: \nVersion: 2.2\nColumns [4]:\nData:\nWvl\tRad. (Ref.)\tRad. (Target)\tTgt./Ref. %\n"
    + rows(" {x}\t9.1\t7.2\t{y}"),
    "USGS": "Library 6\n   wavelength   reflectance   standard deviation\n-----\nAsphalt 366\ncopy of lib r 932\n"
    + rows("{x:12.4f}{y:12.4f}      0.0000"),
    "RRUFF": "##NAMES=Quartz\n##CELL=a: 4.9, b: 4.9, c: 5.4\n" + rows("{x}, {y}") + "##END=\n",
    "EMSA": "#FORMAT : EMSA/MAS\n#NPOINTS : 12.\n#SPECTRUM : Data Starts Here\n"
    + rows("{x}, {y}")
    + "#ENDOFDATA :\n",
    "Renishaw": "#Wave\t\t#Intensity\n" + TABS,
    "WITec": "[Header]\nSizeX = 1\n\n[Data]\nX-Axis,Spectrum 1\nrel. 1/cm,CCD cts\n" + COMMAS,
    "names with spaces": "Wavelength (nm) Absorbance (AU)\n" + rows("{x} {y}"),
    "a title of two words": "Green leaf\n" + rows("{x} {y}"),
    "a rule below the names": "nm   Abs\n----  ----\n" + rows("{x} {y}"),
    "a long preamble": "# a remark, of 3 words\n" * 300 + COMMAS,
    "a DOS ending": COMMAS + "\x1a",
}


@pytest.mark.parametrize("name", ONE_SPECTRUM)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_one_spectrum(saved, name, newline):
    assert_curves(read_curves(saved(ONE_SPECTRUM[name].replace("\n", newline))), Y)


def test_another_signal_on_request(saved):
    path = saved(ONE_SPECTRUM["NIRscan"])
    assert "took 'Absorbance (AU)', not 'Reference Signal'" in read_curves(path).attrs["summary"]
    assert_curves(read_curves(path, signal="sample signal"), [700] * 12)
    assert_curves(read_curves(path, signal="absorbance"), Y)
    with pytest.raises(CurvecastError, match="Did you mean 'Sample Signal'"):
        read_curves(path, signal="sampel signal")


HEADER = "\t".join(map(str, X))
TWO_SPECTRA = {
    "bare columns": rows("{x},{y},{twice},"),
    "numbered samples": "nm,Abs,Abs.1\n" + rows("{x},{y},{twice}"),
    "named samples": "nm,Abs 1,Abs 2\n" + rows("{x},{y},{twice}"),
    "a reference among samples": "nm,reference,leaf\n" + rows("{x},{y},{twice}"),
    "pairs": "a,,b,,\nWavelength (nm),Abs,Wavelength (nm),Abs,\n" + rows("{x},{y},{x},{twice},") + LOG,
    "bare pairs": rows("{x},{y},{x},{twice}"),
    "a series in blocks": rows("0\t{x}\t{y}") + rows("7\t{x}\t{twice}"),
    "a map in blocks": "#X\t\t#Y\t\t#Wave\t\t#Intensity\n"
    + rows("1\t1\t{x}\t{y}")
    + rows("1\t2\t{x}\t{twice}"),
    "a map in rows": "#Range=\tOff\n" * 9
    + f"\t\t{HEADER}\n"
    + "".join(f"1\t{n}\t" + "\t".join(map(str, n * Y)) + "\n" for n in (1, 2)),
}


@pytest.mark.parametrize("name", TWO_SPECTRA)
def test_two_spectra(saved, name):
    data = read_curves(saved(TWO_SPECTRA[name]))
    assert_curves(data, Y, 2 * Y)
    assert data.index.is_unique


def test_pairs_in_different_units_are_not_mixed_silently(saved):
    path = saved("a,,b,,\nWavelength (nm),Abs,Wavelength (nm),%T,\n" + rows("{x},{y},{x},{twice},"))
    with pytest.warns(CurvecastWarning, match="different units, 'Abs', '%T'"):
        assert read_curves(path).index.tolist() == ["a", "b"]
    assert_curves(read_curves(path, signal="%T"), 2 * Y)


def test_pairs_that_share_no_range_keep_their_own(saved):
    text = "nm,a,nm,b\n400,1,500,4\n402,2,502,5\n404,3,504,6\n,,506,7\n"
    with pytest.warns(CurvecastWarning, match="share no range"):
        data = read_curves(saved(text))
    assert data.fillna(0).to_numpy().tolist() == [[1, 2, 3, 0, 0, 0, 0], [0, 0, 0, 4, 5, 6, 7]]


@pytest.mark.parametrize("restart", [405, 404])
@pytest.mark.parametrize("layout", ["bare", "columns", "rows"])
def test_an_overlap_of_detectors_is_cut(saved, layout, restart):
    x = np.r_[np.arange(390, 409, 2), np.arange(restart, restart + 16, 2)]
    y = np.r_[np.zeros(10), np.ones(8)]
    text = {
        "bare": rows("{x},{y}", x, y),
        "columns": "nm,a,b\n" + rows("{x},{y},{y}", x, y),
        "rows": f"id,{','.join(map(str, x))}\na,{','.join(map(str, y))}\n",
    }[layout]
    data, kept = read_curves(saved(text)), (y == 0) | (x > 408)
    assert_curves(data.head(1), y[kept], grid=x[kept])
    assert "run back at 408" in data.attrs["summary"]


def test_labels_sorted_as_text_are_no_overlap(saved):
    labels = sorted(map(str, range(1, 41)))
    data = read_curves(saved(f"id,{','.join('x' + n for n in labels)}\na,{','.join(labels)}\n"))
    assert_curves(data, range(1, 41), grid=range(1, 41))


def test_two_curves_end_to_end_are_refused(saved):
    with pytest.raises(CurvecastError, match="start again at 401"):
        read_curves(saved(COMMAS + rows("{x},{y}", X + 1)))


def test_a_repeated_point_gets_its_mean(saved):
    data = read_curves(saved("wavenumber\tcounts\n400\t1\n402\t2\n404\t3\n404\t5\n406\t4\n"))
    assert_curves(data, [1, 2, 4, 4], grid=X[:4])
    assert "mean at the repeated wavelength 404" in data.attrs["summary"]


@pytest.mark.parametrize("mark", [" ", "\xa0", "'"])
def test_wavelengths_with_grouped_digits(saved, mark):
    data = read_curves(saved(f"id;950;975;1{mark}000;1{mark}025\na;0,1;0,2;0,3;0,4\n"))
    assert curve_columns(data) == [950, 975, 1000, 1025]


def test_a_declared_code_is_missing(saved):
    data = read_curves(saved("( -1.23e34 indicates a deleted number)\n" + COMMAS.replace("0.31", "-1.23e34")))
    assert_curves(data, np.where(Y == 0.31, np.nan, Y))


def test_a_predictor_in_order_is_not_a_scale(saved):
    dose = np.sort(np.random.default_rng(0).random(30)).round(4)
    assert curve_columns(read_curves(saved("dose,response\n" + rows("{x},{y}", dose, dose)))) == []


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (COMMAS.replace("-0.05", "oops"), "row 1, column 2: 'oops'"),
        (COMMAS.replace("0.2\n", "oops\n"), "row 2, column 2: 'oops'"),
        (COMMAS.replace("0.3\n", "oops\n"), "row 12, column 2: 'oops'"),
        (COMMAS.replace("410.0", "break\n410.0"), "row 6"),
        ("nm,Abs\n" + COMMAS.replace("402.0", "break\n402.0"), "row 3"),
    ],
    ids=["first", "early", "last", "middle", "below the first row"],
)
def test_a_fault_among_the_data_is_no_preamble_or_log(saved, damaged, message):
    with pytest.raises(CurvecastError, match=message):
        read_curves(saved(damaged))


def test_a_folder_takes_what_can_be_read_in_natural_order(saved):
    saved(ONE_SPECTRUM["JASCO"], "scans/s10.anything")
    saved("Wvl\tAbs\n" + rows("{x}\t{twice}"), "scans/s2.sed")
    saved(b"\x89PNG" + bytes(range(256)), "scans/photo.png")
    data = read_curves(saved("Measured on Monday.\n", "scans/notes.md").parent)
    assert_curves(data, 2 * Y, Y)
    assert data.index.tolist() == ["s2", "s10"]
    assert "left out 'notes.md', 'photo.png'" in data.attrs["summary"]


def test_a_damaged_spectrum_stops_its_folder(saved):
    saved(COMMAS, "scans/a.csv")
    with pytest.raises(CurvecastError, match=r"b\.csv, row 2"):
        read_curves(saved(COMMAS.replace("0.2\n", "oops\n"), "scans/b.csv").parent)


@pytest.mark.parametrize(
    "header",
    ["nm,%T", "Created as New,Sample 1 By Analyst\nnm,%T", "cm-1,Abs", "YUNITS,TRANSMITTANCE\nXYDATA"],
)
def test_a_folder_in_different_units_is_refused(saved, header):
    saved("Wavelength (nm),Absorbance\n" + COMMAS, "scans/a.csv")
    with pytest.raises(CurvecastError, match="same units"):
        read_curves(saved(f"{header}\n{COMMAS}", "scans/b.csv").parent)


def test_shifted_grids_are_resampled_on_their_shared_range(saved):
    saved(rows("{x},{y}", X, 3 * X), "scans/a.csv")
    folder = saved(rows("{x},{y}", X + 0.5, 3 * X + 1.5), "scans/b.csv").parent
    long = saved("id,nm,value\n" + rows("a,{x},{y}", X, 3 * X) + rows("b,{x},{y}", X + 0.5, 3 * X + 1.5))
    for data in read_curves(folder), read_curves(long):
        assert_curves(data, 3 * X[1:], 3 * X[1:], grid=X[1:])
        assert "resampled" in data.attrs["summary"]
    saved(rows("{x},{y}", X[:5], Y[:5]), "scans/c.csv")
    with pytest.warns(CurvecastWarning, match=r"cut short; the shortest is .*c\.csv"):
        read_curves(folder)


def test_a_skipped_band_is_not_interpolated(saved):
    saved(COMMAS, "scans/a.csv")
    saved(COMMAS, "scans/b.csv")
    kept = (X < 406) | (X > 416)
    data = read_curves(saved(rows("{x},{y}", X[kept], Y[kept]), "scans/c.csv").parent)
    assert_curves(data, Y, Y, np.where(kept, Y, np.nan))


@pytest.mark.parametrize("lab", ["id,fat\na,1\nb,2\n", "file,fat\na.0,1\na.1,1\nb.0,2\n"])
def test_numbered_scans_find_their_references(saved, lab):
    for name in "a.0", "a.1", "b.0":
        folder = saved(COMMAS, f"scans/{name}").parent
    data = read_curves(folder, references=saved(lab, "lab.csv"))
    assert data["fat"].to_dict() == {"a.0": 1, "a.1": 1, "b.0": 2}


@settings(max_examples=150)
@given(
    st.sampled_from([*ONE_SPECTRUM.values(), *TWO_SPECTRA.values()]),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 200), st.text('09.,;\t \n\r"#:=*e-', max_size=3)),
        max_size=3,
    ),
)
def test_changed_text_is_read_or_refused(text, changes):
    for place, length, new in changes:
        at = int(place * len(text))
        text = text[:at] + new + text[at + length :]
    with suppress(CurvecastError), warnings.catch_warnings(action="ignore", category=CurvecastWarning):
        curves = read_file(text.encode(), "file", CurveOptions()).as_curves("file")
        assert curves.values.shape == (len(curves.ids), len(curves.grid))
        assert (np.diff(curves.grid) > 0).all()
