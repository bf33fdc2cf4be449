"""Each export, read back by code that shares nothing with its writer."""

import csv
import locale
import shutil
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import laspy
import numpy as np
import pypcd4
import pytest
import pyvista
import trimesh

from rakelight.core import RakelightError, Scan, read, write
from rakelight.core.io import RESULT_FIELDS, colours

ADDED = [name for name in RESULT_FIELDS if name != "manual"]


def from_ply(path):
    table = trimesh.load(path, process=False).metadata["_ply_raw"]["vertex"]["data"]
    return {name.removeprefix("scalar_"): table[name] for name in table.dtype.names if name != "quality"}


def from_pcd(path):
    table = pypcd4.PointCloud.from_path(path).pc_data
    return {name: table[name] for name in table.dtype.names}


def from_text(path):
    table = np.genfromtxt(path, delimiter="," if path.suffix == ".csv" else None, names=True, ndmin=1)
    return {name: table[name] for name in table.dtype.names}


def from_las(path):
    """LASzip, the reference implementation, unpacks what lazrs packed."""
    cloud = laspy.read(path, laz_backend=laspy.LazBackend.Laszip)
    names = ["x", "y", "z", *cloud.point_format.extra_dimension_names, "intensity"]
    return {name: np.array(cloud[name]) for name in names}


def from_vtp(path):
    mesh = pyvista.read(path)
    return dict(zip("xyz", mesh.points.T, strict=True)) | dict(mesh.point_data.items())


def from_npz(path):
    with np.load(path) as archive:
        arrays = dict(archive)
    return dict(zip("xyz", arrays.pop("points").T, strict=True)) | arrays


OTHER_READERS = {
    ".ply": from_ply,
    ".pcd": from_pcd,
    ".csv": from_text,
    ".xyz": from_text,
    ".las": from_las,
    ".laz": from_las,
    ".vtp": from_vtp,
    ".npz": from_npz,
}


@pytest.fixture(params=OTHER_READERS)
def target(request, tmp_path):
    return tmp_path / f"out{request.param}"


@pytest.fixture
def exported(target, judged):
    """The points and the fields that another reader finds in a scan's export."""

    def export(scan, **options):
        write(target, scan, judged(scan), **options)
        columns = OTHER_READERS[target.suffix](target)
        return np.column_stack([columns.pop(axis) for axis in "xyz"]), columns

    return export


def assert_same_points(found, points, target):
    step = 3e-9 * np.ptp(points, axis=0).max() + 1e-13 * np.abs(points).max()
    np.testing.assert_allclose(found, points, rtol=0, atol=step if target.suffix in (".las", ".laz") else 0)


def test_points_fields_and_results_come_back(exported, target, judged):
    random = np.random.default_rng(0)
    own = {"label": random.integers(-5, 5, 50), "heat": random.normal(size=50)}
    scan = Scan(random.normal(size=(50, 3)), own | {"intensity": np.arange(50, dtype=np.uint16) * 10})
    points, columns = exported(scan)
    result = judged(scan)
    added = [result.labels, result.scores, result.deviation, result.labels, result.assessed]
    added += [3 * result.labels, np.select([result.labels, ~result.assessed], [1, 3])]
    expected = dict(zip(ADDED, added, strict=True)) | scan.fields
    assert_same_points(points, scan.points, target)
    assert list(columns) == list(expected)
    for name, values in expected.items():
        np.testing.assert_array_equal(columns[name], values, err_msg=name)


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"500000.00{digit} 5400000.123 0\n" for digit in "123"),
        "0 0 0\n0.0004 0 0\n0 0 0.0007\n",
    ],
    ids=["far from the origin", "tiny"],
)
def test_close_points_stay_distinct(opened, exported, text):
    points, _ = exported(opened("a.xyz", text))
    np.testing.assert_allclose(points, np.loadtxt(text.splitlines()), rtol=0, atol=1e-7)


def test_anomalies_only_and_the_reference(exported, target, judged, surface):
    scan = Scan(surface.points, {"row": np.arange(len(surface.points))}, faces=surface.faces)
    result = judged(scan)
    points, columns = exported(scan, content="anomalies")
    assert_same_points(points, scan.points[result.labels], target)
    np.testing.assert_array_equal(columns["row"], np.flatnonzero(result.labels))
    points, _ = exported(scan, content="reference")
    assert_same_points(points, scan.points - result.deviation[:, None] * [0, 0, 1], target)


def test_a_flawless_part_has_an_export_of_no_anomalies(target, judged, surface):
    scan = Scan(surface.points, {"big": np.arange(480), "colors": np.ones((480, 3))}, faces=surface.faces)
    write(target, scan, judged(scan).relabelled(np.zeros(len(scan), bool)), content="anomalies")
    with pytest.raises(RakelightError, match=r"holds no (points|rows)"):
        read(target)


def test_exporting_again_replaces_only_our_fields(exported, target, judged, surface):
    scan = Scan(surface.points, {"label": np.arange(480), "deviation": np.arange(480) / 4})
    result = judged(scan)
    write(target, scan, replace(result, manual=result.labels))
    again = read(target)
    np.testing.assert_array_equal(again.fields["manual"], result.labels)
    _, columns = exported(again)
    assert [name for name in columns if name != "intensity"] == [*ADDED, "label", "original_deviation"]
    np.testing.assert_array_equal(columns["original_deviation"], scan.fields["deviation"])
    assert b"scalar_scalar" not in target.read_bytes()


def test_random_scans_survive_a_round_trip(target, judged):
    random = np.random.default_rng(4)
    names = ["Stärke [%]", "two words", "a,b", 'say "hi"', "=1+1", "classification", "file", "t", "2"]
    for _ in range(1 if target.suffix == ".vtp" else 15):
        count, size = random.integers(3, 60), 10.0 ** random.integers(-6, 6)
        points = (random.normal(size=(count, 3)) + random.choice([0, 1e5])) * size
        fields = {
            str(name): (random.random(count) * 100).astype(random.choice(list("bBhHiIqQfd?")))
            for name in random.permutation(names)
        }
        fields["gaps"] = np.where(random.random(count) < 0.3, np.nan, 0.5)
        scan = Scan(points.astype(random.choice(["f4", "f8"])), fields)
        write(target, scan, judged(scan))
        again = read(target)
        assert_same_points(again.points, scan.points, target)
        for name, values in fields.items():
            np.testing.assert_array_equal(again.fields[name].astype(values.dtype), values, err_msg=name)


@pytest.mark.parametrize("extension", [".ply", ".pcd", ".las", ".vtp", ".npz"])
def test_unit_viewpoint_and_colour_are_kept(tmp_path, judged, surface, extension):
    rgb = np.random.default_rng(0).integers(256, size=(480, 3))
    fields = dict(zip(("red", "green", "blue"), rgb.T / 255, strict=True))
    scan = Scan(surface.points, fields, unit="µm", viewpoint=np.array([0, 0.6, -0.8, 0]))
    write(tmp_path / f"a{extension}", scan, judged(scan))
    again = read(tmp_path / f"a{extension}")
    assert (again.unit, again.viewpoint.tolist()) == ("µm", [0, 0.6, -0.8, 0])
    np.testing.assert_array_equal(colours(again), rgb)


@pytest.mark.parametrize("name", ["a.ply", "a.vtp"])
def test_a_mesh_keeps_its_faces(tmp_path, judged, surface, name):
    scan = Scan(surface.points, faces=surface.faces)
    write(tmp_path / name, scan, judged(scan))
    np.testing.assert_array_equal(pyvista.read(tmp_path / name).regular_faces, surface.faces)


def test_any_path_reads_and_exports(tmp_path, target, judged, surface):
    path = tmp_path / "Prüfung ş" / f"点云 1{target.suffix.upper()}"
    path.parent.mkdir()
    scan = Scan(surface.points)
    write(path, scan, judged(scan))
    assert_same_points(read(path).points, scan.points, target)


def test_a_german_locale_changes_nothing(opened, judged, tmp_path):
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("the German locale is not installed")
    try:
        scan = opened("a.xyz", "1.5 2.25 3.75")
        write(tmp_path / "a.csv", scan, judged(scan))
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)
    assert "\n1.5,2.25,3.75," in (tmp_path / "a.csv").read_text()


def test_text_stays_text_in_a_spreadsheet(tmp_path, judged):
    notes = ["=1+1", "@home", 'a "b", c', "Prüfung", "", "-5"]
    scan = Scan(np.arange(18).reshape(6, 3) / 4, {"+note": np.array(notes)})
    write(tmp_path / "a.csv", scan, judged(scan))
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[-1] for row in csv.reader(file)] == ["'+note", "'=1+1", "'@home", *notes[2:]]
    assert read(tmp_path / "a.csv").fields["+note"].tolist() == notes


@pytest.mark.skipif(not shutil.which("CloudCompare"), reason="CloudCompare is not installed")
def test_cloudcompare_loads_the_label_as_its_first_scalar_field(tmp_path, judged, surface, monkeypatch):
    scan = Scan(surface.points, {name: np.arange(480) for name in ("intensity", "t")})
    write(tmp_path / "a.ply", scan, judged(scan))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    options = "-SILENT -AUTO_SAVE OFF -C_EXPORT_FMT ASC -ADD_HEADER -O a.ply -SAVE_CLOUDS FILE a.asc"
    subprocess.run(["CloudCompare", *options.split()], cwd=tmp_path, check=True, capture_output=True)
    header = (tmp_path / "a.asc").read_text().splitlines()[0].split()
    assert header[3:] == [*ADDED, *scan.fields]
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "a.asc", skiprows=1)[:, 3], judged(scan).labels)


def test_each_point_has_its_kind_and_its_state(exported, target, judged):
    scan = Scan(np.arange(60).reshape(20, 3) / 4)
    result = replace(
        judged(scan),
        find_suspects=lambda _: (SimpleNamespace(indices=np.array([4])),),
        find_features=lambda: (SimpleNamespace(indices=np.array([2])),),
        find_strays=lambda: np.arange(20) == 9,
    )
    write(target, scan, result, excluded=np.arange(20) == 14)
    columns = OTHER_READERS[target.suffix](target)
    assert columns["point_state"].tolist() == [1, 1, 6, 0, 2, 1, 1, 0, 0, 4, 1, 1, 0, 0, 5, 1, 1, 0, 0, 3]
    assert columns["defect_kind"].tolist() == [3, 3, 0, 0, 0] * 4


@pytest.mark.parametrize(("offset", "size"), [(0, 4), (5e6, 8)])
def test_pcd_has_single_floats_unless_they_blur_and_no_viewpoint_to_move_it(tmp_path, judged, offset, size):
    scan = Scan(np.random.default_rng(0).random((9, 3)) + offset, viewpoint=np.array([5.0, 6, 7, 1]))
    result = judged(scan)
    notices = write(tmp_path / "a.pcd", scan, replace(result, facts=replace(result.facts, noise=0.001)))
    header = pypcd4.PointCloud.from_path(tmp_path / "a.pcd").metadata
    assert (header.size[0], header.viewpoint[:3], len(notices)) == (size, (0, 0, 0), size == 8)
    assert read(tmp_path / "a.pcd").viewpoint.tolist() == [5, 6, 7, 1]


@pytest.mark.parametrize("full", [255, 65535])
def test_colours_have_16_bits_in_las_and_8_in_ply(tmp_path, judged, full):
    scan = Scan(np.eye(3), dict.fromkeys(("red", "green", "blue"), np.array([0, full // 5, full], "u2")))
    for name in ("a.las", "a.ply"):
        write(tmp_path / name, scan, judged(scan))
    assert list(laspy.read(tmp_path / "a.las").red) == [0, 13107, 65535]
    red = from_ply(tmp_path / "a.ply")["red"]
    assert (red.dtype, red.tolist()) == (np.uint8, [0, 51, 255])


def test_meshlab_gets_the_score_as_its_quality_and_a_scans_own_is_kept(tmp_path, judged):
    scan = Scan(np.eye(3), {"quality": np.array([7, 8, 9])})
    write(tmp_path / "a.ply", scan, judged(scan))
    table = trimesh.load(tmp_path / "a.ply", process=False).metadata["_ply_raw"]["vertex"]["data"]
    np.testing.assert_allclose(table["quality"], judged(scan).scores, rtol=1e-6)
    assert read(tmp_path / "a.ply").fields["quality"].tolist() == [7, 8, 9]


def test_las_takes_hundreds_of_fields_with_colons_and_names_its_limit(tmp_path, judged):
    scan = Scan(np.eye(3), {f"band:{number}": np.arange(3) + number for number in range(300)})
    write(tmp_path / "a.las", scan, judged(scan))
    assert read(tmp_path / "a.las").fields["band:299"].tolist() == [299, 300, 301]
    with pytest.raises(RakelightError, match="LAS holds 341 fields"):
        write(tmp_path / "a.las", Scan(np.eye(3), {"bands": np.ones((3, 400))}), judged(scan))
