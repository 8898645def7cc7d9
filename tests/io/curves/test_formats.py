"""Instruments' formats, on small files written here from the formats' layouts."""

import struct
from contextlib import suppress
from io import BytesIO
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from curvecast import CurvecastError, curve_columns, read_curves
from curvecast.io.curves.files import CurveOptions, read_file

pytestmark = pytest.mark.filterwarnings("error", "ignore::curvecast.CurvecastWarning")

X = np.array([1000.0, 1002, 1004, 1006, 1008])
Y = np.array([0.5, -0.25, 0.75, 1.5, 0.125]) + 2.0**-12


def packed(size, *fields):
    """So many bytes, with each (offset, format, values...) written into them."""
    raw = bytearray(size)
    for offset, form, *values in fields:
        struct.pack_into(form, raw, offset, *values)
    return bytes(raw)


def stored(values, dtype):
    return np.asarray(values).astype(dtype).tobytes()


def spc(flags, exponent, *subfiles, axis=b"", order="<"):
    version = 0x4B if order == "<" else 0x4C
    header = packed(
        512, (0, order + "BBxbIddIBB", flags, version, exponent, 5, 1000, 1008, len(subfiles), 3, 2)
    )
    return header + axis + b"".join(packed(32, (1, order + "b14xI", own, 5)) + data for own, data in subfiles)


def old_spc():
    halves = np.frombuffer(stored(Y * 2**30, "<i4"), "<u2").reshape(-1, 2)[:, ::-1]
    return packed(256, (0, "<BBhfffBB", 0, 0x4D, 2, 5, 1000, 1008, 3, 2)) + halves.tobytes()


def omnic(*curves):
    entries, body = [], b""
    for curve in curves:
        entries += [(2, 560 + len(body), 24), (3, 584 + len(body), 20)]
        body += packed(24, (4, "<IB3xB3xff", 5, 1, 17, 1008, 1000)) + stored(curve[::-1], "<f4")
    directory = [(304 + 16 * at, "<BxII", *entry) for at, entry in enumerate(entries)]
    return packed(560, (0, "18s", b"Spectral Data File"), (294, "<H", len(entries)), *directory) + body


def perkin_elmer():
    blocks = {35698: struct.pack("<dd", 1000, 1008), 35701: struct.pack("<I", 5), 35703: b"\2\0nm"}
    blocks |= {35704: b"\1\0A", 35708: struct.pack("<I", 40) + stored(Y, "<f8")}
    body = b"".join(struct.pack("<HI2x", key, len(data) + 2) + data for key, data in blocks.items())
    return (
        b"PEPE2D constant interval DataSet file".ljust(44, b"\0") + struct.pack("<HI", 120, len(body)) + body
    )


def asd(version, mode):
    header = packed(
        484, (0, "3s", version), (186, "<B4xffB4xH", mode, 1000, 2, 0 if version == b"ASD" else 2, 5)
    )
    if version == b"ASD":
        return header + stored(Y, "<f4")
    counts = Y * 800 if mode == 1 else Y
    return header + stored(counts, "<f8") + struct.pack("<H16xH", 65535, 2) + b"ab" + stored([800] * 5, "<f8")


def opus():
    def status(values):
        numbers = {b"FXV": 1000, b"LXV": 1008, b"CSF": 1, b"MNY": min(values), b"MXY": max(values)}
        doubles = b"".join(struct.pack("<4shhd", key, 1, 4, number) for key, number in numbers.items())
        return doubles + struct.pack("<4shhi4shh4s8s", b"NPT", 0, 2, 5, b"DXU", 3, 2, b"WN", b"END")

    absorbance, sample = 0x100F, 0x0407  # the types of blocks; 0x10 more is that of their parameters
    blocks = {absorbance: stored(Y, "<f4"), absorbance + 16: status(Y), sample + 16: status(2 * Y)}
    blocks[sample] = stored(2 * Y, "<f4")
    starts = 84 + np.cumsum([0, *map(len, blocks.values())])
    entries = [
        struct.pack("<3i", kind, len(data) // 4, at)
        for (kind, data), at in zip(blocks.items(), starts, strict=False)
    ]
    return struct.pack("<4sd3i", b"\n\n\xfe\xfe", 920622, 24, 5, 4) + b"".join(
        [*entries, bytes(12), *blocks.values()]
    )


def matlab(**variables):
    savemat(stream := BytesIO(), variables)
    return stream.getvalue()


def jcamp(table, count=5, form="XYDATA=(X++(Y..Y))", more=""):
    labels = f"##TITLE=t\n##JCAMP-DX=4.24\n##FIRSTX=1\n##LASTX={count}\n##NPOINTS={count}\n{more}"
    return f"{labels}##{form}\n{table}\n##END=\n".encode()


FLOATS = stored(Y, "<f4")
FILES = {
    "SPC floats": (spc(0, -128, (0, FLOATS)), [Y]),
    "SPC scaled by the header": (spc(0, 2, (7, stored(Y * 2**30, "<i4"))), [Y]),
    "SPC big-endian": (spc(0, -128, (0, stored(Y, ">f4")), order=">"), [Y]),
    "SPC short, several": (
        spc(5, 0, (2, stored(Y * 2**14, "<i2")), (3, stored(Y * 2**14, "<i2"))),
        [Y, 2 * Y],
    ),
    "SPC with an axis": (spc(0x80, -128, (0, FLOATS), axis=stored(X, "<f4")), [Y]),
    "SPC with an axis each": (spc(0xC4, -128, *[(0, stored(X, "<f4") + FLOATS)] * 2), [Y, Y]),
    "old SPC": (old_spc(), [Y]),
    "SPA": (omnic(Y), [Y]),
    "SPG": (omnic(Y, 2 * Y), [Y, 2 * Y]),
    "SP": (perkin_elmer(), [Y]),
    "ASD 1": (asd(b"ASD", 1), [Y]),
    "ASD reflectance": (asd(b"as7", 1), [Y]),
    "ASD raw": (asd(b"as8", 0), [Y]),
    "OPUS": (opus(), [Y]),
    "MATLAB": (matlab(X=[Y, 2 * Y], wl=X), [Y, 2 * Y]),
    "MATLAB turned, in a structure": (matlab(data={"spectra": np.c_[Y, 2 * Y], "v": X}), [Y, 2 * Y]),
}


def values_in(raw):
    curves = read_file(raw, "file", CurveOptions()).as_curves("file")
    return curves.values


@pytest.mark.parametrize("name", FILES)
def test_a_binary_file(saved, name):
    raw, curves = FILES[name]
    data = read_curves(saved(raw, "scan.bin"))
    assert curve_columns(data) == X.tolist()
    np.testing.assert_allclose(data, curves, rtol=1e-12)


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_is_refused(name):
    raw = FILES[name][0]
    for length in len(raw) - 9, len(raw) // 2, 40:
        with pytest.raises(CurvecastError, match="cannot be read as"):
            values_in(raw[:length])


@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
@pytest.mark.parametrize("name", [name for name in FILES if "MATLAB" not in name])  # SciPy parses those
@given(changes=st.lists(st.tuples(st.integers(0, 99_999), st.integers(0, 255)), min_size=1, max_size=30))
def test_a_changed_file_is_read_or_refused(name, changes):
    raw = bytearray(FILES[name][0])
    in_use = np.flatnonzero(np.convolve(np.frombuffer(raw, np.uint8), np.ones(5), "same"))[4:]
    for at, byte in changes:
        raw[in_use[at % len(in_use)]] = byte
    with suppress(CurvecastError):
        assert not np.isinf(values_in(bytes(raw))).any()


def test_other_signals_on_request(saved):
    np.testing.assert_array_equal(read_curves(saved(opus()), signal="Sample Spectrum"), [2 * Y])
    np.testing.assert_array_equal(read_curves(saved(asd(b"as7", 1)), signal="raw counts"), [800 * Y])


def test_a_folder_of_formats_needs_one_unit(saved):
    saved(perkin_elmer(), "scans/a.sp")
    folder = saved(old_spc(), "scans/b.spc").parent
    np.testing.assert_array_equal(read_curves(folder), [Y, Y])
    saved(asd(b"as7", 1), "scans/c.asd")
    with pytest.raises(CurvecastError, match=r"a\.sp is in 'absorbance', but .*c\.asd is in 'reflectance'"):
        read_curves(folder)


def test_matlab_keeps_ids_and_reference_values(saved):
    curves = np.outer([1, 2, 3], np.tile(Y, 4))
    ids = np.array(["a", "b", "c"], dtype=object)
    data = read_curves(
        saved(matlab(X=curves, wavelengths=np.arange(900, 920), fat=[1, 2, 3.5], sample_ids=ids))
    )
    assert data["fat"].to_dict() == {"a": 1, "b": 2, "c": 3.5}
    np.testing.assert_array_equal(data[curve_columns(data)], curves)


@pytest.mark.parametrize(
    ("raw", "kind"),
    [(b"WDF1\0\0", "Renishaw"), (b"MATLAB 7.3 MAT-file", "MATLAB 7.3"), (b"\xd0\xcf\x11\xe0\0", "JASCO")],
)
def test_a_kind_that_is_not_read_is_named(saved, raw, kind):
    with pytest.raises(CurvecastError, match=f"{kind}.*cannot read"):
        read_curves(saved(raw))


PAGES = (
    b"##TITLE=t\n##NTUPLES=NMR SPECTRUM\n##SYMBOL=X,R,I,N\n##VAR_DIM=3,3,3,2\n##FIRST=1,2,8,1\n##LAST=3,6,8,2\n"
    b"##FACTOR=1,2,2,1\n##PAGE=N=1\n##DATA TABLE=(X++(R..R)), XYDATA\n1ABC\n##PAGE=N=2\n"
    b"##DATA TABLE=(X++(I..I)), XYDATA\n1DU\n##END NTUPLES=NMR SPECTRUM\n##END=\n"
)


@pytest.mark.parametrize(
    ("raw", "values"),
    [
        (jcamp("1A0JJB0J"), [10, 11, 12, 20, 21]),
        (jcamp("1AJS2\n13A3", 13), range(1, 14)),
        (jcamp("1A1TA2A3", 4), [11, 11, 12, 13]),
        (jcamp("1D8JJJ\n4E1", 4), [48, 49, 50, 51]),
        (jcamp("1E1E2\n3e3", 3), [51, 52, -53]),
        (jcamp("1 1E1 2.5e-1-3+4", 4), [10, 0.25, -3, 4]),
        (jcamp("1 1 2 ? 4 5") + b"\x1a", [1, 2, np.nan, 4, 5]),
        (jcamp("1 10 20 $$ remark\n3 30", 3, more="##Y FACTOR=0.5\n"), [5, 10, 15]),
        (jcamp("1,5, 0,11\n2,5, 0,12", 2, "XYPOINTS=(XY..XY)", "##FIRSTY=0,11\n"), [0.11, 0.12]),
        (jcamp("1,7; 2,8 3,9", 3, "XYPOINTS=(XY..XY)"), [7, 8, 9]),
        (PAGES, [2, 4, 6]),
    ],
    ids=lambda _: "",
)
def test_jcamp_tables(raw, values):
    np.testing.assert_array_equal(values_in(raw), [values])


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (jcamp("4 40 50 60\n1 10 20 30", 6), "X check"),
        (jcamp("1AJJ\n3DJJ"), "Y check"),
        (jcamp("1 1 2 3 4"), "4 values, where NPOINTS is 5"),
        (jcamp("1As99999999999"), "more values than NPOINTS"),
        (jcamp("1 1 2 3 4 5")[:-8], "ends early"),
        (jcamp("1,5", 1, "PEAK TABLE=(XY..XY)"), "table of peaks"),
    ],
    ids=lambda _: "",
)
def test_a_jcamp_file_that_fails_its_checks_is_refused(raw, cause):
    with pytest.raises(CurvecastError, match=cause):
        values_in(raw)


def compressed(values, width, with_differences):
    """A table in the standard's SQZ or DIF form, with DUP for repeats."""

    def lettered(number, letters, negative=""):
        digits = str(abs(number))
        return (negative if number < 0 else letters)[int(digits[0])] + digits[1:]

    lines = []
    for at in range(0, len(values), width):
        own = values[at : at + width + with_differences]
        items = [lettered(value, "@ABCDEFGHI", " abcdefghi") for value in own]
        if with_differences:
            items[1:] = [lettered(step, "%JKLMNOPQR", " jklmnopqr") for step in np.diff(own).tolist()]
        runs = [(item, len(list(run))) for item, run in groupby(items)]
        lines.append(f"{at + 1}" + "".join(item + lettered(n, " STUVWXYZs") * (n > 1) for item, n in runs))
    return "\n".join(lines)


@settings(max_examples=150)
@given(
    st.lists(st.integers(-2, 2) | st.integers(-(10**9), 10**9), min_size=2), st.integers(1, 15), st.booleans()
)
def test_compressed_tables_give_their_values_back(values, width, with_differences):
    raw = jcamp(compressed(values, width, with_differences), len(values))
    np.testing.assert_array_equal(values_in(raw), [values])


@settings(max_examples=150)
@given(st.text("0123456789 .,+-?@%AEeaJjSTs#=$\n", max_size=30))
def test_any_table_gives_as_many_values_as_promised_or_is_refused(table):
    with suppress(CurvecastError):
        assert values_in(jcamp(table)).shape == (1, 5)
