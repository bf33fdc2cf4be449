"""Markers for no data are skipped, and surface that only resembles one is not."""

import numpy as np
import pytest
import tifffile

from rakelight.core import RakelightError, read

RANDOM = np.random.default_rng(0)
ROW, COLUMN = np.indices((40, 50))
NOISE = RANDOM.normal(0, 0.004, ROW.shape)
SCATTER = RANDOM.random(ROW.shape) < 0.03
DISC = np.hypot(ROW - 20, COLUMN - 20) < 6


@pytest.fixture(params=["map", "list"])
def kept(request, tmp_path):
    """Which of some heights are read, from a height map or from a list of points."""

    def read_back(heights, **options):
        points = np.column_stack([1 + COLUMN.ravel(), ROW.ravel(), heights.ravel()]).astype(heights.dtype)
        np.save(tmp_path / "a.npy", heights if request.param == "map" else points)
        scan = read(tmp_path / "a.npy", **options)
        if scan.skipped and not options:
            assert "taken for no data" in " ".join(scan.notices)
        return np.isin(np.arange(heights.size), scan.pixel_numbers()).reshape(heights.shape)

    return read_back


@pytest.mark.parametrize("marker", [-99.9999, -999.25, -9999, -99999.9999, 9999.99, -32768, 65535, 1e10, 0])
@pytest.mark.parametrize("kind", ["f4", "f8"])
def test_a_marker_is_skipped(kept, marker, kind):
    heights = np.where(SCATTER, marker, 2 + NOISE).astype(kind)
    assert np.array_equal(kept(heights), ~SCATTER)


def test_two_markers_in_one_file(kept):
    heights = np.select([DISC, SCATTER], [-99.9997, -99.9999], NOISE)
    assert np.array_equal(kept(heights), ~DISC & ~SCATTER)


def test_any_value_can_be_named(kept):
    assert np.array_equal(kept(np.where(DISC, -7.3, NOISE).astype("f4"), no_data=-7.3), ~DISC)


@pytest.mark.parametrize(
    "heights",
    [
        np.where(DISC, -12.5, NOISE),
        np.where(DISC, 0.0, 2.0),
        np.where(DISC, -2 + NOISE, 0.0),
        np.maximum(np.hypot(ROW - 20, COLUMN - 20) - 6 + NOISE, 0),
        np.round(NOISE, 2),
        np.clip(ROW * -30.0 + NOISE, -999, None),
    ],
    ids=["flat floor", "drawn pit", "pit in a level plate", "clipped bowl", "coarse steps", "slope to -999"],
)
def test_surface_is_kept(kept, heights):
    assert kept(heights).all()


def test_zeros_within_the_range_of_a_tilted_map_go_where_they_are_far_from_it(tmp_path):
    plate = (COLUMN - 25.5) / 5 + NOISE
    np.save(tmp_path / "a.npy", np.where(SCATTER, 0, plate))
    points = read(tmp_path / "a.npy").points
    assert len(points) >= (~SCATTER).sum()
    assert np.abs(points[:, 2] - (points[:, 0] - 25.5) / 5).max() < 2.5


@pytest.mark.parametrize(
    "name", ["points.xyz", "heights.txt", "mesh.obj", "text.ply", "binary.ply", "points.las", "binary.stl"]
)
def test_a_file_that_turns_to_nul_bytes_is_refused(make, name):
    path = make(name)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 2 // 3].ljust(len(data), b"\0"))
    with pytest.raises(RakelightError, match="ends in NUL bytes"):
        read(path)


@pytest.mark.parametrize("name", ["a.ply", "a.pcd", "a.npy", "heights.npy", "heights.tif"])
def test_binary_records_that_turn_to_nul_bytes_are_not_taken_for_no_data(tmp_path, name):
    rng, path = np.random.default_rng(0), tmp_path / name
    values = rng.normal(5, 0.01, (50, 60) if "heights" in name else (1000, 3)).astype("<f4")
    headers = {
        ".ply": "ply\nformat binary_little_endian 1.0\nelement vertex 1000\n"
        + "".join(f"property float {axis}\n" for axis in "xyz")
        + "end_header\n",
        ".pcd": "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 1000\nDATA binary\n",
    }

    def saved():
        if path.suffix in headers:
            path.write_bytes(headers[path.suffix].encode() + values.tobytes())
        else:
            (np.save if path.suffix == ".npy" else tifffile.imwrite)(path, values)
        return path

    values.ravel()[-999:] = 0
    with pytest.raises(RakelightError, match="ends in NUL bytes"):
        read(saved())
    values.ravel()[300:303] = 0
    assert read(saved()).skipped == (1002 if "heights" in name else 334)


def test_a_height_map_may_end_in_empty_rows(tmp_path):
    heights = np.random.default_rng(0).normal(5, 0.01, (50, 60))
    heights[-7:] = 0
    np.save(tmp_path / "a.npy", heights)
    assert len(read(tmp_path / "a.npy")) == 43 * 60
