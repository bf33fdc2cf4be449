"""Height maps as instruments write them: each gives one lopsided plate, to scale and the right way up."""

import gzip
import io
import struct
import sys
import zipfile
from importlib.util import find_spec

import numpy as np
import openpyxl
import pytest
import tifffile
from PIL import Image

from rakelight.core import RakelightError, read, write
from rakelight.core.io import limits
from rakelight.core.scan import MILLIMETRES_PER_UNIT

ROWS, COLUMNS, PITCH = 18, 24, 0.25
PLATE = (2 + np.random.default_rng(0).normal(0, 0.004, (ROWS, COLUMNS)) + np.arange(COLUMNS) / 100).round(4)
PLATE[3:5, 5:8] -= 0.3
"""In millimetres, as seen from above."""
HOLED = np.where(np.random.default_rng(1).random(PLATE.shape) < 0.04, np.nan, PLATE)
X, Y = np.arange(COLUMNS) * PITCH, np.arange(ROWS) * PITCH
GIVEN = {"pitch": PITCH, "height_scale": 1, "unit": "mm"}

needs_library = pytest.mark.skipif(not find_spec("SurfaceTopography"), reason="needs the extra metrology")


def lines(rows, separator=",", gap="", cell="{:.10g}"):
    return "".join(separator.join(cell.format(v) if v == v else gap for v in row) + "\n" for row in rows)


def assert_is_the_plate(scan, plate=PLATE, unit=True, pitch_y=PITCH):
    assert (scan.grid, scan.unit is not None) == (plate.shape, unit)
    row, column = np.divmod(scan.pixel_numbers(), COLUMNS)
    assert sorted(scan.pixel_numbers()) == np.flatnonzero(np.isfinite(plate)).tolist()
    expected = np.column_stack([X[column], (ROWS - 1 - row) * pitch_y, plate[row, column]])
    np.testing.assert_allclose(scan.points * MILLIMETRES_PER_UNIT.get(scan.unit, 1), expected, atol=1e-5)


def gocator(section, values):
    head = f"{section}\nFrame,Row Count,Column Count,X Offset\n1,{ROWS},{COLUMNS},0.0\n"
    return head + "Y\\X," + lines([X]) + lines(np.c_[Y, values[::-1]]) + "End\n\n"


GOCATOR = "Info\nCSV Version,XResolution,YResolution,ZResolution\n2,0.25,0.25,0.001\nEnd\n\n"
KEYENCE = (
    f'"XY Calibration","250.0","um"\n"Horizontal","{COLUMNS}"\n"Vertical","{ROWS}"\n"Unit","mm"\n\n"Height"\n'
)
KEYENCE_ROWS = lines(HOLED, gap='""', cell='"{:.4f}"')
GERMAN = f"XY-Justierung;250000,0;nm\nHorizont.;{COLUMNS}\nVertikal;{ROWS}\nEinheit;µm\n\nHöhe\n"
ZYGO = (
    f'Zygo XYZ Data File - Format 1\n1 1 1 1 ""\n0 0 0 0 0 0\n7 9 {COLUMNS} {ROWS}\n""\n\n""\n'
    "0 0.5 6.328e-07 0 1 0 0.00025 0\n0 0\n#\n"
    + lines(([c + 7, r + 9, 1000 * HOLED[r, c]] for r, c in np.ndindex(ROWS, COLUMNS)), " ", "No Data")
    + "#\n"
)
SHEETS = {
    "Gocator": GOCATOR + gocator("Surface", HOLED),
    "Gocator with intensities": GOCATOR + gocator("Surface", HOLED) + gocator("SurfaceIntensity", PLATE * 50),
    "Keyence": KEYENCE + KEYENCE_ROWS,
    "Keyence through a spreadsheet": "".join(
        line + "," * (COLUMNS - 1 - line.count(",")) + "\n"
        for line in (KEYENCE + KEYENCE_ROWS).replace('"', "").splitlines()
    ),
    "Keyence with intensities": KEYENCE + KEYENCE_ROWS + '\n"Intensity"\n' + lines(PLATE * 50),
    "Keyence with its step in z": KEYENCE.replace('"Unit"', '"Pitch","0.1","um"\n"Unit"') + KEYENCE_ROWS,
    "Keyence in German": GERMAN + lines(1000 * HOLED, ";", cell="{:.1f}").replace(".", ","),
    "positions under a blank corner": "Unit: mm\n," + lines([X]) + lines(np.c_[Y[::-1], HOLED]),
    "positions under a zero": "Unit: mm\n0," + lines([X]) + lines(np.c_[Y[::-1], HOLED]),
    "x falling": "Z unit: mm\ny/x [mm]," + lines([X[::-1]]) + lines(np.c_[Y, HOLED[::-1, ::-1]]),
    "counts": "X pitch (um) = 250\nY pitch (um) = 250\nZ scale = 0.1 um\nNo data = 7\n"
    + lines(np.rint(1e4 * HOLED), "\t", "7"),
    "size": "# Width: 6 mm\n# Height: 4.5 mm\n# Value units: m\n" + lines(HOLED / 1000),
    "Zygo": ZYGO,
}


@pytest.mark.parametrize("name", SHEETS)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("cp1252", "\r\n"), ("utf-16", "\r\n")])
def test_a_sheet_states_its_scale(opened, name, encoding, ending):
    scan = opened("a.csv", SHEETS[name].replace("\n", ending).encode(encoding))
    assert_is_the_plate(scan, HOLED)
    assert {"pitch", "height_scale", "unit"} <= scan.stated.keys()


@pytest.mark.parametrize("ending", ["", ","])
def test_a_border_with_no_data_keeps_its_place(opened, ending):
    plate = np.pad(PLATE[2:-2, 2:-2], 2, constant_values=np.nan)
    for text in (KEYENCE + lines(plate), GOCATOR + gocator("Surface", plate)):
        assert_is_the_plate(opened("a.csv", text.replace("\n", f"{ending}\n")), plate)


@pytest.mark.parametrize(
    "name", ["Gocator", "Keyence", "x falling", *(n for n in SHEETS if "positions" in n)]
)
def test_empty_rows_that_programs_add_change_nothing(opened, name):
    doubled = SHEETS[name].replace("\n", "\r\r\n")  # as Python's csv module writes by mistake on Windows
    assert_is_the_plate(opened("a.csv", doubled.encode()), HOLED)
    empty = "," * (COLUMNS - (name == "Keyence")) + "\n"
    rows = SHEETS[name].removesuffix("End\n\n").splitlines(True)
    assert_is_the_plate(opened("a.csv", "".join([*rows, empty, empty])), HOLED)
    assert_is_the_plate(opened("a.csv", "".join([*rows[:-ROWS], empty, *rows[-ROWS:], empty])), HOLED)


def test_positions_may_be_uneven_or_one_unit_apart(opened):
    x = np.arange(COLUMNS) ** 2 / 8
    scan = opened("a.csv", "y/x," + lines([x]) + lines(np.c_[np.arange(ROWS), PLATE]))
    np.testing.assert_allclose(scan.points[COLUMNS : 2 * COLUMNS, :2], np.c_[x, np.ones(COLUMNS)])


def gwyddion(channel, unit, values):
    return f"# Kanal: {channel}\n# Breite: 6,00 mm\n# Höhe: 4500 µm\n# Einheiten: {unit}\n" + lines(
        values, "\t"
    )


SDF = f"NumPoints = {COLUMNS}\nNumProfiles = {ROWS}\nXscale = 2.5E-4\nYscale = 2.5E-4\n"
SDF += "Zscale = 1E-3\nDataType = 7"
BY_LIBRARY = {
    "phase_first.txt": gwyddion("Phase", "deg", PLATE * 9) + "\n" + gwyddion("Z", "m", PLATE / 1000),
    "quoted.txt": gwyddion("Z", "m", []) + lines(PLATE / 1000, "\t", cell='"{:.10g}"'),
    "spip.asc": f"# File Format = ASCII\n# x-pixels = {COLUMNS}\n# y-pixels = {ROWS}\n# x-length = 6000000\n"
    "# y-length = 4500000\n# z-unit = nm\n# Start of Data:\n" + lines(PLATE * 1e6, "\t"),
    "wyko.asc": f"Wyko ASCII Data File Format 0\t1\t1\nX Size\t{COLUMNS}\nY Size\t{ROWS}\n"
    "Pixel_size\t7\t4\t0.25\nRAW_DATA\t3\t99\t\n" + lines(PLATE[::-1].T * 1e6, "\t"),
    "iso.sdf": f"aISO-1.0\n{SDF}\n*\n{lines(PLATE[::-1], ' ')}*\n*\n",
    "truemap.tmd": b"Binary TrueMap Data File v2.0\r\n\0Created by TrueMap v6\r\n\0"
    + struct.pack("<2I4f", COLUMNS, ROWS, 6, 4.5, 0, 0)
    + PLATE.astype("<f4").tobytes(),
}


@needs_library
@pytest.mark.parametrize("name", BY_LIBRARY)
def test_metrology_formats_whole_and_cut(opened, name):
    assert_is_the_plate(opened(name, BY_LIBRARY[name]))
    with pytest.raises(RakelightError, match="incomplete"):
        opened(name, BY_LIBRARY[name][:-301])


def test_without_the_extra_the_error_names_it(opened, monkeypatch):
    monkeypatch.setitem(sys.modules, "SurfaceTopography.IO", None)
    with pytest.raises(RakelightError, match=r"pip install .*\[metrology\]"):
        opened("a.sdf", BY_LIBRARY["iso.sdf"])


ESRI = f"NCOLS {COLUMNS}\nNROWS {ROWS}\nxllcenter 0\nyllcenter 0\ndx 0.25\ndy 0.5\n"


def test_an_esri_grid_may_wrap_its_rows_and_leave_out_its_marker(opened):
    scan = opened("a.asc", ESRI + lines(HOLED.reshape(-1, 8), " ", "-9999"))
    assert_is_the_plate(scan, HOLED, unit=False, pitch_y=0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ESRI + lines(PLATE[:9], " "), "promises 432 heights and holds 216"),
        (KEYENCE + lines(PLATE[:9]), "promises 18 rows and holds 9"),
        (KEYENCE + lines(PLATE)[:-60], "does not have 24 values"),
        ("".join(SHEETS["Gocator"].splitlines(True)[:-5]), "promises 18 rows and holds 15"),
        (SHEETS["Gocator"].replace("X,0,0.25,", "X,0,,"), "lacks the position"),
        (ZYGO[:-2000], "incomplete"),
        ('"Output image data","Laser intensity"\n' + KEYENCE + KEYENCE_ROWS, "not heights"),
        (lines(PLATE[:9]) + "2.O1," + lines(PLATE[9:])[7:], "Line 10"),
        (lines(PLATE[:9]) + "about," + lines(PLATE[9:10, 1:]) + lines(PLATE[10:]), "Line 10"),
    ],
    ids=lambda value: value[:16],
)
def test_a_sheet_that_falls_short_is_refused(opened, text, cause):
    with pytest.raises(RakelightError, match=cause):
        opened("a.csv", text)


@pytest.mark.parametrize("between", ["\n", "Intensity\n", "\n# second\n"])
def test_a_second_matrix_is_not_stacked_on_the_first(opened, between):
    scan = opened("a.csv", lines(PLATE) + between + lines(PLATE * 50), **GIVEN)
    assert_is_the_plate(scan)
    assert "Of 2 matrices" in scan.notices[-1]


def test_empty_lines_and_remarks_do_not_cut_a_matrix(opened):
    for text in (lines(PLATE).replace("\n", "\n\n"), lines(PLATE[:5]) + "# paused\n" + lines(PLATE[5:])):
        assert_is_the_plate(opened("a.csv", text, **GIVEN))


def test_what_is_given_must_agree_with_what_is_stated(opened):
    text = SHEETS["Keyence"]
    assert_is_the_plate(opened("a.csv", text, pitch=250, height_scale=1000, unit="µm"), HOLED)
    for option, both in [({"unit": "m"}, "as mm, and m was"), ({"pitch": 0.5}, "as 0.25 mm, and 0.5 was")]:
        with pytest.raises(RakelightError, match=both):
            opened("a.csv", text, **option)
    overruled = opened("a.csv", text, pitch=0.5, override=True)
    assert np.ptp(overruled.points[:, :2], axis=0).tolist() == [11.5, 8.5]
    assert "in its place" in overruled.notices[0]


def test_heights_in_a_unit_have_none_until_the_pitch_is_known(opened):
    text = "Unit: mm\n" + lines(PLATE)
    assert opened("a.csv", text).unit is None
    assert_is_the_plate(opened("a.csv", text, pitch=PITCH))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_lies_as_a_viewer_shows_it_and_so_does_its_mask(tmp_path, judged, orientation):
    path, tags = tmp_path / "a.tif", [(274, "H", 1, orientation)]
    tifffile.imwrite(path, (PLATE.T if orientation > 4 else PLATE).astype("f4"), extratags=tags)
    with path.open("rb") as file, Image.open(file) as image:
        shown = np.array(image)
    scan = read(path, **GIVEN)
    assert_is_the_plate(scan, shown)
    write(tmp_path / "mask.png", scan, judged(scan).relabelled(scan.points[:, 2] < 1.9))
    with Image.open(tmp_path / "mask.png") as mask:
        assert np.array_equal(np.array(mask) == 255, shown < 1.9)


def geo_keys(*pairs):
    return 34735, "H", 4 + 4 * len(pairs), [1, 1, 0, len(pairs), *(n for k, v in pairs for n in (k, 0, 1, v))]


def test_the_scale_in_a_tiffs_tags(tmp_path):
    path, pixel = tmp_path / "a.tif", (33550, "d", 3, (PITCH, 0.5, 0))
    scale = (
        42112,
        "s",
        0,
        '<GDALMetadata><Item name="SCALE" sample="0" role="scale">1e-4</Item></GDALMetadata>',
    )
    tifffile.imwrite(path, np.rint(PLATE * 1e4).astype("i2"), extratags=[pixel, scale])
    assert_is_the_plate(read(path), unit=False, pitch_y=0.5)
    tifffile.imwrite(path, PLATE.astype("f4"), imagej=True, resolution=(4, 4), metadata={"unit": "mm"})
    assert_is_the_plate(read(path, height_scale=1))

    tifffile.imwrite(path, PLATE, extratags=[pixel, geo_keys((1024, 1), (3076, 9001), (4099, 9002))])
    np.testing.assert_allclose(read(path).points[-1], [X[-1], 0, PLATE[-1, -1] * 0.3048])
    tifffile.imwrite(path, PLATE, extratags=[pixel, geo_keys((1024, 1), (3076, 9001))])
    assert "pixels of 0.25 m are applied once" in read(path).notices[-1]
    assert (read(path).unit, read(path, height_scale=1).unit) == (None, "m")
    tifffile.imwrite(path, PLATE, extratags=[pixel, geo_keys((1024, 2))])
    with pytest.raises(RakelightError, match="degrees"):
        read(path)


def test_three_pages_are_coordinates_only_if_two_run_like_x_and_y(tmp_path):
    path, noise = tmp_path / "a.tif", np.random.default_rng(2).random((2, ROWS, COLUMNS))
    tifffile.imwrite(path, np.array([PLATE, *noise], "f4"), photometric="minisblack")
    assert_is_the_plate(read(path, **GIVEN))
    tifffile.imwrite(path, np.array([*np.meshgrid(X, Y[::-1]), PLATE], "f4"), photometric="minisblack")
    assert_is_the_plate(read(path), unit=False)


def test_an_organised_tiff_heeds_its_value_for_no_data(tmp_path):
    image = np.dstack([*np.meshgrid(X, Y[::-1]), np.nan_to_num(HOLED, nan=1.5)])
    tifffile.imwrite(tmp_path / "a.tif", image, photometric="rgb", extratags=[(42113, "s", 0, "1.5")])
    assert len(read(tmp_path / "a.tif")) == np.isfinite(HOLED).sum()


def x3p(heights, increment):
    axes = "".join(
        f"<C{axis}><AxisType>{kind}</AxisType><DataType>D</DataType><Increment>{step}</Increment></C{axis}>"
        for axis, kind, step in zip("XYZ", "IIA", (PITCH / 1000, PITCH / 1000, increment), strict=True)
    )
    size = f"<MatrixDimension><SizeX>{COLUMNS}</SizeX><SizeY>{ROWS}</SizeY><SizeZ>1</SizeZ></MatrixDimension>"
    link = "<DataLink><PointDataLink>d.bin</PointDataLink></DataLink>"
    main = f"<r><Record1><Axes>{axes}</Axes></Record1><Record3>{size}{link}</Record3></r>"
    return zipped({"main.xml": main, "d.bin": heights[::-1].astype("<f8").tobytes()})


@pytest.mark.parametrize(("factor", "increment"), [(1e-3, 1), (1e3, 1e-6), (1e-3, 1e-6)])
def test_an_x3p_surface_is_scaled_once_and_seen_from_above(opened, factor, increment):
    assert_is_the_plate(opened("a.x3p", x3p(PLATE * factor, increment)))


def test_an_x3p_increment_that_may_or_may_not_apply_is_named(opened):
    with pytest.raises(RakelightError, match=r"in metres or in steps of 0\.001 m"):
        opened("a.x3p", x3p(PLATE / 1000, 1e-3))
    assert opened("a.x3p", x3p(PLATE / 1000, 1e-3), override=True).points[0, 2] == pytest.approx(2e-6, 0.01)


def test_a_depth_image_lies_on_its_cameras_rays(tmp_path):
    Image.fromarray(np.array([[0, 5000, 4000], [2000, 0, 0]], np.uint16)).save(tmp_path / "a.png")
    scan = read(tmp_path / "a.png", intrinsics="100,200,1,0.5", height_scale=0.1, unit="mm")
    np.testing.assert_allclose(scan.points, [[0, -1.25, 500], [4, -1, 400], [-2, 0.5, 200]])
    assert scan.viewpoint.tolist() == [0, 0, 0, 1]
    for options, cause in [
        ({"intrinsics": "1,2,3"}, "four"),
        ({"intrinsics": "1,1,0,0", "pitch": 1}, "not both"),
    ]:
        with pytest.raises(RakelightError, match=cause):
            read(tmp_path / "a.png", **options)


def test_a_camera_is_found_though_its_rays_scatter_from_pixel_to_pixel(opened):
    row, column = np.indices((60, 80))
    depth = 500 - 160 * np.exp(-((row - 30) ** 2 + (column - 40) ** 2) / 900)
    scatter = np.random.default_rng(0).normal(0, 0.1, (2, 60, 80))
    points = np.dstack([*((np.array([column - 40, row - 30]) + scatter) * depth / 100), depth])
    head = "ply\nformat binary_little_endian 1.0\nobj_info num_cols 80\nobj_info num_rows 60\n"
    head += "element vertex 4800\n"
    head += "".join(f"property float {axis}\n" for axis in "xyz") + "end_header\n"
    scan = opened("a.ply", head.encode() + points.astype("<f4").tobytes())
    assert (scan.grid, scan.viewpoint.tolist()) == ((60, 80), [0, 0, 0, 1])


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


PACKED = {
    "a.csv.gz": gzip.compress(SHEETS["Keyence"].encode()),
    "a.zip": zipped(
        {"lot/a.CSV": SHEETS["Keyence"], "readme.txt": "", "__MACOSX/lot/._a.CSV": "", "a.png": ""}
    ),
}


@pytest.mark.parametrize("name", PACKED)
def test_a_scan_in_an_archive_within_the_limits(opened, monkeypatch, name):
    scan = opened(name, PACKED[name])
    assert_is_the_plate(scan, HOLED)
    assert scan.path.name == name
    with pytest.raises(RakelightError, match="incomplete"):
        opened(name, PACKED[name][:-200])
    monkeypatch.setattr(limits, "MAX_BYTES", len(PACKED[name]))
    with pytest.raises(RakelightError, match="the limit is"):
        opened(name, PACKED[name])


def test_an_archive_must_show_its_one_scan(opened):
    with pytest.raises(RakelightError, match="must hold one scan, and holds 2"):
        opened("a.zip", zipped({"a.ply": "", "b.ply": ""}))
    with pytest.raises(RakelightError, match="must show the format"):
        opened("a.gz", PACKED["a.csv.gz"])


def test_a_workbook_with_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Lot", 7])
    sheet = book.create_sheet("Heights")
    heights = ([None if np.isnan(value) else value for value in row] for row in HOLED.tolist())
    for row in [["XY Calibration", 250, "µm"], ["Unit", "mm"], [], *heights]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert_is_the_plate(read(tmp_path / "a.xlsx"), HOLED)
