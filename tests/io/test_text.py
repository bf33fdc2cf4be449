"""Text as people and spreadsheets save it gives the clean file's points, or a message."""

import itertools

import numpy as np
import pytest

from rakelight.core import RakelightError
from rakelight.core.io import AmbiguousColumns, blocks, colours

POINTS = (np.random.default_rng(0).normal(size=(700, 3)) * [1500, 20, 1]).round(3)


@pytest.fixture(autouse=True)
def many_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "TEXT_BLOCK", 8000)


def rows(pattern="{x},{y},{z}", spec=".3f"):
    return "".join(
        pattern.format(i=i, **{axis: format(value, spec) for axis, value in zip("xyz", point, strict=True)})
        + "\n"
        for i, point in enumerate(POINTS)
    )


def german(text):
    return text.replace(",", ";").replace(".", ",")


def changed_line(text, number, line):
    lines = text.splitlines()
    lines[number - 1] = line
    return "\n".join(lines)


SPACED = rows("{x} {y} {z}")
SAME_POINTS = {
    "commas in an xyz file": rows(),
    "aligned": rows("  {x}\t {y}   {z} "),
    "rows saved as one cell": '"x,y,z"\n' + rows('"{x},{y},{z}"'),
    "bars": rows("{x}|{y}|{z}"),
    "separator at the end": rows("{x},{y},{z},"),
    "exponents": rows(spec="+.9E"),
    "thousands": "x;y;z\n" + rows("{x};{y};{z}", ",.3f"),
    "quoted decimal commas": "x,y,z\n" + rows('"{x}";"{y}";"{z}"').replace(".", ",").replace(";", ","),
    "separator hint": "sep=;\n" + german(rows()),
    "old Mac lines": SPACED.replace("\n", "\r"),
    "no last line break": SPACED.rstrip(),
    "minus signs and hard spaces": SPACED.replace("-", "−").replace(" ", "\xa0"),
    "titles": "Scan of x y z points\n31.12.2026 09:30\n\n" + SPACED,
    "numbers in a title": "Resolution,0.1,0.1\n" + rows("{x},{y},{z},7"),
    "comments": "# by hand\n" + rows("{x} {y} {z} # ok\n// next"),
    "empty rows": "x,y,z\n" + ",,\n" * 600 + rows("{x},{y},{z}\n\n,,"),
    "empty lines first": "\n" * 600 + SPACED,
    "zeros before decimal commas": "0;0;0\n" * 2000 + german(rows()),
    "footer": "x,y,z\n" + rows() + "Total,1.5,2.5,3.5\nEnd of data\n",
    "repeated header": "x,y,z\n" + rows("{x},{y},{z}\nx,y,z"),
    "quoted names in any order": '"Z","id","x","Y"\n' + rows("{z},{i},{x},{y}"),
    "names that differ in one letter": "id,PZ,PY,PX\n" + rows("{i},{z},{y},{x}"),
    "survey names": "Northing,Easting,Elevation\n" + rows("{y},{x},{z}"),
    "CloudCompare": f"//X Y Z\n{len(POINTS)}\n" + SPACED,
    "ParaView": '"heat","Points:0","Points:1","Points:2"\n' + rows("0.5,{x},{y},{z}"),
    "pandas": ",0,1,2\n" + rows("{i},{x},{y},{z}"),
    "index": rows("{i} {x} {y} {z}"),
    "point names": german(rows("P{i},{x},{y},{z}")),
}


@pytest.mark.parametrize("name", SAME_POINTS)
def test_the_same_points(opened, name):
    np.testing.assert_array_equal(opened("a.xyz", SAME_POINTS[name]).points, POINTS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_dialect_in_every_encoding(opened, encoding):
    random = np.random.default_rng(1)
    for separator, decimal in itertools.product(",;\t ", ".,"):
        if separator == decimal:
            continue
        order = random.permutation(["x", "y", "z", "i"])
        header = separator.join("Stärke" if name == "i" else f"{name.upper()} [µm]" for name in order)
        body = rows(separator.join(f"{{{name}}}" for name in order), "").replace(".", decimal)
        text = f"Prüfung Nr. 7\n\n{header}\n{body}".replace("\n", random.choice(["\n", "\r\n"]))
        scan = opened("a.csv", text.encode(encoding))
        np.testing.assert_array_equal(scan.points, POINTS)
        assert (scan.unit, scan.fields["Stärke"].tolist()) == ("µm", list(range(len(POINTS))))


@pytest.mark.parametrize("line", ["1.5 2.25 3.75", "1,5;2,25;3,75", "1,5 2,25 3,75", "1.5,2.25,3.75"])
def test_one_point_with_either_decimal_mark(opened, line):
    assert opened("a.txt", line).points.tolist() == [[1.5, 2.25, 3.75]]


@pytest.mark.parametrize("count", ["", f"{len(POINTS)}\n"])
def test_pts_with_or_without_its_count(opened, count):
    scan = opened("a.pts", count + rows("{x} {y} {z} -{i} 10 20 30"))
    np.testing.assert_array_equal(scan.points, POINTS)
    assert scan.fields["intensity"][5] == -5
    assert colours(scan)[0].tolist() == [10, 20, 30]


@pytest.mark.parametrize(
    ("head", "unit"),
    [
        ("x,y,z", None),
        ("X (mm),Y (mm),Z (mm)", "mm"),
        ("x_um,y_um,z_um", "µm"),
        ("x,y,z\nm,m,m", "m"),
        ("# Units: inches", "in"),
        ("# Lateral unit: mm\n# Height unit: um", "mm"),
    ],
)
def test_the_unit_is_the_files_or_unknown(opened, head, unit):
    assert opened("a.csv", f"{head}\n{rows()}").unit == unit
    assert opened("a.csv", f"{head}\n{rows()}", unit="cm", override=True).unit == "cm"


@pytest.mark.parametrize(
    ("header", "unit", "factors"),
    [("x [mm],y [mm],z [µm]", "mm", [1, 1, 1e-3]), ("x [nm],y [nm],z [nm]", "µm", 1e-3)],
)
def test_axes_are_brought_to_one_known_unit(opened, header, unit, factors):
    scan = opened("a.csv", f"{header}\n{rows()}")
    np.testing.assert_allclose(scan.points, POINTS * factors)
    assert scan.unit == unit
    assert unit in scan.notices[0]


@pytest.mark.parametrize("cell", ["", "NaN", "inf", "n/a", "#DIV/0!", "-1.#IND", "3.4e38"])
@pytest.mark.parametrize("line", [1, 650])
def test_a_missing_value_skips_its_point(opened, cell, line):
    scan = opened("a.csv", changed_line(rows(), line, f"{cell},1.5,2.5"))
    np.testing.assert_array_equal(scan.points, np.delete(POINTS, line - 1, axis=0))
    assert (scan.skipped, scan.notices) == (1, ("1 invalid point skipped.",))


@pytest.mark.parametrize("title", ["35 20", "1.5 2.5\n"])
def test_numbers_taken_for_a_title_are_named(opened, title):
    scan = opened("a.xyz", f"{title}\n{SPACED}")
    np.testing.assert_array_equal(scan.points, POINTS)
    assert scan.notices == (f"The line {title.strip()!r} above the rows was taken for a title.",)
    assert opened("a.xyz", f"{len(POINTS)}\n{SPACED}").notices == ()


def test_text_and_long_integers_are_kept(opened):
    text = "x,y,z,time,note\n" + rows("{x},{y},{z},1700000000000000001,")
    scan = opened("a.csv", changed_line(german(text), 601, "1;2;3;1700000000000000003;Nr. 1, tief"))
    assert scan.fields["time"][598:600].tolist() == [1700000000000000001, 1700000000000000003]
    assert scan.fields["note"][598:600].tolist() == ["", "Nr. 1, tief"]


def test_an_open_quote_swallows_no_rows(opened):
    text = "x,y,z,note\n" + rows("{x},{y},{z},ok").replace("ok", '"2 inch', 1)
    np.testing.assert_array_equal(opened("a.csv", text).points, POINTS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (changed_line(rows(), 650, "1.5,2.5"), "Line 650 does not have 3 values"),
        (changed_line(rows(), 650, "1.5,2.5,3.5,4.5"), "Line 650 does not have 3 values"),
        (changed_line(rows(), 1, "1.5,2.5"), "Line 1 does not have 3 values"),
        (changed_line(rows(), 1, "1.5"), "Line 1 does not have 3 values"),
        (changed_line(rows(), 1, "1.5,2.5,3.5,4.5"), "Line 1 does not have 3 values"),
        ("x,y,z\n1.5,2.5\n" + rows(), "Line 2 does not have 3 values"),
        (changed_line(rows(), 650, "1.5,2.S,3.5"), "Line 650 holds '2.S'"),
        (changed_line(rows(), 1, "about 1.5,2.5,3.5"), "Line 1 holds 'about 1.5'"),
        (rows().replace(".", ","), "both separator and decimal mark"),
        ("x,y,z\n" + rows().replace(".", ","), "Line 1 names 3 columns"),
        ("1,234;5;6\n987;5;7\n", "decimals or thousands"),
        ("x,y\n1.5,2.5\n", "fewer than three columns"),
        ("x,y,z\n", "no rows"),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_read_is_named(opened, text, cause):
    with pytest.raises(RakelightError, match=cause):
        opened("a.csv", text)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,d\n" + rows("0.5,{x},{y},{z}"),
        "x,x,y,z\n" + rows("0.5,{x},{y},{z}"),
        "t,lon,lat,alt,vx,vy,vz\n" + rows("0.5,{x},{y},{z},1,2,3"),
        rows("{i}.5,{x},{y},{z}"),
        rows("7,{x},{y},{z}"),
    ],
    ids=lambda text: text[:12],
)
def test_the_user_picks_ambiguous_columns(opened, text):
    with pytest.raises(AmbiguousColumns, match="choose the columns") as raised:
        opened("a.csv", text)
    assert raised.value.rows[0][1:4] == tuple(map(str, POINTS[0]))
    for columns in (raised.value.names[1:4], "2,3,4"):
        np.testing.assert_array_equal(opened("a.csv", text, columns=columns).points, POINTS)


@pytest.mark.parametrize("first", ["16.372", "0.363"])
def test_a_comma_and_a_space_after_three_decimals_is_no_thousands_mark(opened, first):
    scan = opened("a.csv", f"x, y, z\n{first}, 18.370, 1.997\n" + "18.324, 11.485, 1.981\n" * 30)
    assert scan.points[0].tolist() == [float(first), 18.37, 1.997]
