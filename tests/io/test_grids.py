"""Height maps, organised clouds and the records that hold no point."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from rakelight.core import RakelightError, read, write
from rakelight.core.io import AmbiguousColumns

GRID = np.array([[x, y, 0.0] for y in range(3) for x in range(3)])
HEIGHTS = np.random.default_rng(0).normal(size=(20, 24)).round(3)


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def test_a_grid_whose_centre_is_nan(opened):
    scan = opened("a.xyz", lines(np.where(np.arange(9)[:, None] == 4, np.nan, GRID)))
    assert scan.source_rows.tolist() == [0, 1, 2, 3, 5, 6, 7, 8]
    np.testing.assert_array_equal(scan.points, GRID[scan.source_rows])
    assert (scan.skipped, scan.notices) == (1, ("1 invalid point skipped.",))


def test_rows_of_zeros_far_from_the_surface_are_no_points(opened):
    scan = opened("a.xyz", lines([x, y, 500] for x in range(4) for y in range(3)) + "0 0 0\n" * 4)
    assert (len(scan), scan.skipped) == (12, 4)
    assert "4 points at 0, 0, 0" in scan.notices[0]


@pytest.mark.parametrize("passes", [1, 2])
def test_a_true_corner_at_the_origin_is_kept(opened, passes):
    assert len(opened("a.xyz", lines(GRID) * passes)) == 9 * passes


@pytest.fixture
def image(tmp_path):
    Image.fromarray(np.array([[10, 20, 0], [40, 50, 60]], np.uint16)).save(tmp_path / "a.png")
    return tmp_path / "a.png"


def test_a_height_map_is_not_mirrored_and_zero_is_no_data(image):
    scan = read(image)
    assert scan.points.tolist() == [[0, 1, 10], [1, 1, 20], [0, 0, 40], [1, 0, 50], [2, 0, 60]]
    assert (scan.grid, scan.height_map, scan.viewpoint.tolist()) == ((2, 3), True, [0, 0, 1, 0])
    assert "no pixel pitch or height scale given" in scan.notices[0]


def test_height_map_options(image):
    scan = read(image, pitch=2, pitch_y=3, height_scale=0.5, no_data=20, depths=True, unit="um")
    assert scan.points.tolist() == [[0, 3, -5], [4, 3, 0], [0, 0, -20], [2, 0, -25], [4, 0, -30]]
    assert (scan.unit, scan.notices) == ("µm", ("1 invalid point skipped.",))


def test_zero_is_a_height_in_a_signed_image_whose_tag_names_another_value(tmp_path):
    heights = np.array([[0, -9999], [3, 4]], np.int16)
    tifffile.imwrite(tmp_path / "a.tif", heights, extratags=[(42113, "s", 0, "-9999")])
    assert read(tmp_path / "a.tif").points[:, 2].tolist() == [0, 3, 4]


@pytest.mark.parametrize(
    "text",
    [
        "Height data\n\n" + lines(HEIGHTS, ";").replace(".", ","),
        lines([*row, ""] for row in HEIGHTS).replace(" ", ","),
        lines([["", *range(24)], *([n, *row] for n, row in enumerate(HEIGHTS))], ","),
        lines([["y/x", *np.arange(24) / 4], *([n / 4, *row] for n, row in enumerate(HEIGHTS))], "\t"),
    ],
    ids=["title", "separator at the end", "numbered", "positions"],
)
def test_a_text_matrix_is_a_height_map(opened, text):
    scan = opened("a.csv", text)
    np.testing.assert_array_equal(scan.points[:, 2].reshape(scan.grid), HEIGHTS)


def test_an_esri_grid_states_its_pitch_and_no_data(opened):
    header = "ncols 24\nnrows 20\nxllcorner 0\nyllcorner 0\ncellsize 0.5\nNODATA_value -9999\n"
    scan = opened("a.asc", header + lines(np.where(HEIGHTS > 2, -9999, HEIGHTS)))
    np.testing.assert_array_equal(scan.points[:, 2], HEIGHTS[HEIGHTS <= 2])
    assert scan.points[:, 0].max() == 11.5


def test_a_matrix_that_may_be_either_is_the_users_to_decide(opened):
    text = lines(HEIGHTS[:, :10])
    with pytest.raises(AmbiguousColumns, match="points or heights"):
        opened("a.txt", text)
    assert [len(opened("a.txt", text, height_map=choice)) for choice in (True, False)] == [200, 20]


@pytest.mark.parametrize("camera", [True, False])
def test_an_organised_tiff_has_a_viewpoint_only_if_a_camera_took_it(tmp_path, camera):
    depth = 0.5 + HEIGHTS / 1000
    across = np.moveaxis(np.indices(depth.shape) - 10, 0, 2) / 500 * (depth[..., None] if camera else 0.5)
    depth[3, 4] = 0
    tifffile.imwrite(tmp_path / "a.tiff", np.dstack([across, depth]).astype("f4"), photometric="rgb")
    scan = read(tmp_path / "a.tiff")
    assert (scan.grid, scan.skipped, scan.height_map) == ((20, 24), 1, False)
    assert scan.viewpoint.tolist() == [0, 0, 0, 1] if camera else scan.viewpoint is None


def test_a_mask_lies_on_the_pixels(image, judged, tmp_path):
    scan = read(image)
    write(tmp_path / "mask.png", scan, judged(scan))
    with Image.open(tmp_path / "mask.png") as mask:
        assert np.asarray(mask).tolist() == [[255, 255, 127], [0, 0, 127]]


def test_a_mask_needs_a_grid_and_never_replaces_its_scan(image, make, judged, tmp_path):
    for scan, target, cause in [
        (read(make("points.xyz")), tmp_path / "mask.png", "Only a gridded scan"),
        (read(image), image, "would destroy the scan"),
    ]:
        with pytest.raises(RakelightError, match=cause):
            write(target, scan, judged(scan))
    assert len(read(image)) == 5
