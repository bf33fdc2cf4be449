"""Masks, channels, calibrations and editions that a library alone would misread."""

import json
import struct

import numpy as np
import pytest
import tifffile

from rakelight.core import RakelightError, read
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.io import ReadOptions
from tests.io.test_instruments import (
    COLUMNS,
    PLATE,
    ROWS,
    SDF,
    assert_is_the_plate,
    gwyddion,
    lines,
    needs_library,
)
from tests.io.test_reopening import stored

DENT = PLATE < 1.9


def serialised(name, components):
    body = b"".join(key.encode() + b"\0" + value for key, value in components.items())
    return name.encode() + b"\0" + struct.pack("<I", len(body)) + body


def field(values, unit):
    def si(symbol):
        return b"o" + serialised("GwySIUnit", {"unitstr": b"s" + symbol.encode() + b"\0"})

    sizes = {"xres": struct.pack("<ci", b"i", COLUMNS), "yres": struct.pack("<ci", b"i", ROWS)}
    sizes |= {"xreal": struct.pack("<cd", b"d", 0.006), "yreal": struct.pack("<cd", b"d", 0.0045)}
    data = struct.pack("<cI", b"D", values.size) + values.astype("<f8").tobytes()
    return b"o" + serialised(
        "GwyDataField", sizes | {"si_unit_xy": si("m"), "si_unit_z": si(unit), "data": data}
    )


def gwy(*channels, mask=None):
    parts = {}
    for number, (title, values, unit) in enumerate(channels):
        parts |= {f"/{number}/data": field(values, unit), f"/{number}/data/title": b"s%s\0" % title.encode()}
    return b"GWYP" + serialised(
        "GwyContainer", parts | ({} if mask is None else {"/0/mask": field(mask, "")})
    )


@needs_library
@pytest.mark.parametrize(("unit", "per_mm"), [("m", 1e-3), ("nm", 1e6)])
def test_heights_under_a_mask_count_unless_they_are_a_filler(opened, unit, per_mm):
    assert_is_the_plate(opened("a.gwy", gwy(("Z", PLATE * per_mm, unit), mask=DENT)))
    filled = gwy(("Z", np.where(DENT, 2.1, PLATE) * per_mm, unit), mask=DENT)
    assert_is_the_plate(opened("a.gwy", filled), np.where(DENT, np.nan, PLATE))


@needs_library
def test_an_inspection_that_left_out_the_masked_points_gains_them(tmp_path):
    (path := tmp_path / "a.gwy").write_bytes(gwy(("Z", PLATE / 1000, "m"), mask=DENT))
    count = int(np.count_nonzero(~DENT))
    saved = SavedInspection.load(stored(path, count, edits={"painted": PointSet(2**count - 1).as_text()}))
    assert_is_the_plate(saved.scan.reopen())
    assert np.array_equal(saved.edits.painted.mask(PLATE.size), ~DENT.ravel())


@needs_library
@pytest.mark.parametrize(("title", "unit"), [("Strom", "A"), ("Amplitude", "m"), ("Z error", "m")])
def test_a_channel_that_is_not_the_surface_is_passed_over(opened, title, unit):
    other = title, PLATE[::-1] / 500, unit
    assert_is_the_plate(opened("a.gwy", gwy(other, ("Height image", PLATE / 1000, "m"))))
    text = gwyddion(title, unit, other[1]) + "\n" + gwyddion("Z", "m", PLATE / 1000)
    assert_is_the_plate(opened("a.txt", text.replace("Kanal", "Channel")))
    with pytest.raises(RakelightError, match="no map of heights"):
        opened("a.gwy", gwy(other))


@needs_library
@pytest.mark.parametrize("title", ["Form error", "Surface Error Map"])
def test_an_error_of_form_is_read_unless_there_are_plain_heights(opened, title):
    plate, other = PLATE / 1000, PLATE[::-1] / 500
    assert_is_the_plate(opened("a.gwy", gwy((title, plate, "m"))))
    assert_is_the_plate(opened("a.gwy", gwy((title, other, "m"), ("Z", plate, "m"))))
    assert_is_the_plate(opened("a.csv", f"Channel,{title}\nPitch,0.25\nUnit,mm\n" + lines(PLATE)))


@needs_library
@pytest.mark.parametrize(
    "comment", [b"", b"\0", b"GelSight\0", b"padded".ljust(24, b"\0"), b"long " * 20 + b"\0"]
)
def test_tmd_as_other_programs_write_it(opened, comment):
    head = (
        b"Binary Truemap Data File v2.0\r\n\0" + comment + struct.pack("<2I4f", COLUMNS, ROWS, 6, 4.5, 0, 0)
    )
    assert_is_the_plate(opened("a.tmd", head + PLATE.astype("<f4").tobytes()))


@needs_library
def test_a_bcr_file_of_currents_is_refused(opened):
    def bcr(unit):
        head = f"fileformat = bcrf\nxpixels = {COLUMNS}\nypixels = {ROWS}\nxlength = 6e6\nylength = 4.5e6\n"
        return f"{head}zunit = {unit}\n".ljust(2048).encode() + (PLATE * 1e6).astype("<f4").tobytes()

    assert_is_the_plate(opened("a.bcrf", bcr("nm")))
    with pytest.raises(RakelightError, match="no map of heights"):
        opened("a.bcrf", bcr("A"))


@needs_library
@pytest.mark.parametrize("edition", ["ISO-1.0", "ISO-2.0", "BCR-1.0"])
def test_every_edition_of_sdf(opened, edition):
    assert_is_the_plate(opened("a.sdf", f"a{edition}\n{SDF}\n*\n{lines(PLATE[::-1], ' ')}*\n*\n"))
    layout = f"<34s2{'I' if edition == 'ISO-2.0' else 'H'}4d3B"
    head = struct.pack(layout, b" " * 34, COLUMNS, ROWS, 2.5e-4, 2.5e-4, 1e-3, -1, 0, 7, 0)
    assert_is_the_plate(opened("a.sdf", f"b{edition}".encode() + head + PLATE[::-1].astype("<f8").tobytes()))


STEPS = np.rint(PLATE * 1e4)
IMAGEJ = {
    "line": ((STEPS - 5000).astype("u2"), {"cf": 0, "c0": 0.5, "c1": 1e-4, "vunit": "mm"}),
    "falling": ((60_000 - STEPS).astype("u2"), {"cf": 0, "c0": 6000, "c1": -0.1, "vunit": "\\u00B5m"}),
    "signed": (STEPS.astype("i2"), {"cf": 0, "c0": -3.2768, "c1": 1e-4, "vunit": "mm"}),
    "parabola": (STEPS.astype("u2"), {"cf": 1, "c0": 0, "c1": 1e-4, "c2": 1e-30, "vunit": "mm"}),
    "floats": ((PLATE * 1000).astype("f4"), {"vunit": "micron"}),
}


def imagej(path, values, keys, rows_per_unit=4):
    tifffile.imwrite(path, values, imagej=True, resolution=(4, rows_per_unit), metadata={"unit": "mm"} | keys)
    return path


@pytest.mark.parametrize("name", IMAGEJ)
def test_imagejs_calibration_is_applied(tmp_path, name):
    values, keys = IMAGEJ[name]
    assert_is_the_plate(read(imagej(tmp_path / "a.tif", values, keys)))
    assert_is_the_plate(read(imagej(tmp_path / "a.tif", values, keys | {"yunit": "um"}, 0.002)), pitch_y=0.5)


def test_a_calibration_that_gives_no_heights_is_not_taken_for_them(tmp_path):
    values, keys = IMAGEJ["line"]
    assert read(imagej(tmp_path / "a.tif", values, keys | {"vunit": "Gray Value"})).unit is None
    with pytest.raises(RakelightError, match="no polynomial"):
        read(imagej(tmp_path / "a.tif", values, keys | {"cf": 4}))


def test_an_inspection_whose_scale_was_typed_keeps_it_and_the_files_pitch(tmp_path):
    path = imagej(tmp_path / "a.tif", STEPS.astype("u2"), {"cf": 0, "c0": 0, "c1": 3, "vunit": "mm"})
    assert_is_the_plate(SavedInspection.load(stored(path, PLATE.size, {"height_scale": 1e-4})).scan.reopen())


def glb(corners, kind, **more):
    data = np.pad(corners, ((0, 0), (0, 1))).tobytes()
    accessor = {
        "bufferView": 0,
        "componentType": kind,
        "count": 3,
        "type": "VEC3",
        "normalized": kind != 5126,
    }
    content = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [0.08] * 3, "translation": [1, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": len(data) // 3}],
        "accessors": [accessor],
    }
    text = json.dumps(content | more).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(data), b"BIN") + data


@pytest.mark.parametrize(("kind", "dtype"), [(5120, "i1"), (5121, "u1"), (5122, "<i2"), (5123, "<u2")])
def test_normalized_positions_are_scaled(opened, kind, dtype):
    scan = opened("a.glb", glb(np.eye(3, dtype=dtype) * np.iinfo(dtype).max, kind))
    np.testing.assert_allclose(scan.points, 0.08 * np.eye(3) + (1, 0, 0))


def test_an_extension_that_would_change_the_shape_is_refused(opened):
    with pytest.raises(RakelightError, match="needs the extension EXT_mesh_gpu_instancing"):
        opened("a.glb", glb(np.eye(3, dtype="<f4"), 5126, extensionsRequired=["EXT_mesh_gpu_instancing"]))


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": n} for n in (4, 6)]}]}, "fans"),
        ({"extensionsUsed": ["EXT_mesh_gpu_instancing"]}, "instancing"),
    ],
)
def test_triangles_that_would_be_passed_over_are_refused(opened, more, cause):
    with pytest.raises(RakelightError, match=cause):
        opened("a.glb", glb(np.eye(3, dtype="<f4"), 5126, **more))


def test_the_unit_of_a_glb_nominal_can_be_overridden(tmp_path):
    (path := tmp_path / "a.glb").write_bytes(glb(np.eye(3, dtype="<f4"), 5126))
    for source in (
        NominalSource.of([path], ReadOptions(override=True), "mm"),
        NominalSource.of([path]).with_unit("mm"),
    ):
        assert read(path, source.parts[0].read).unit == "mm"
    with pytest.raises(RakelightError, match="add override"):
        read(path, NominalSource.of([path], ReadOptions(), "mm").parts[0].read)


@pytest.mark.parametrize("separator", ["\t", " ; ", " | ", ", "])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("name", ["Point {}", "{} left edge"])
def test_a_name_may_hold_a_space(opened, separator, header, name):
    points = PLATE[:, :3]
    rows = [["name", *"xyz"]] * header + [[name.format(n), *map(str, row)] for n, row in enumerate(points)]
    scan = opened("a.tsv", "".join(separator.join(row) + "\n" for row in rows))
    assert np.array_equal(scan.points, points)


def test_one_odd_row_does_not_make_a_names_number_a_column(opened):
    rows = [f"Point {n}\t{x}\t{y}\t{z}\n" for n, (x, y, z) in enumerate(PLATE[:, :3])]
    with pytest.raises(RakelightError, match=r"Line 19 holds '2\.1-'"):
        opened("a.tsv", "".join(rows) + "Point 18\t2.1-\t2.0\t2.0\n")
