import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rakelight.core import RakelightError, Scan
from rakelight.core.inspection.measuring.table_plane import find_table
from rakelight.core.samples import SAMPLES, sample


def on_a_table(name, table_points, noise):
    part, rng = sample(name, 8000).points, np.random.default_rng(0)
    part = part - (*part[:, :2].mean(axis=0), part[:, 2].min())
    table = np.c_[rng.uniform(-150, 150, (table_points, 2)), rng.normal(0, noise, table_points)]
    return np.r_[table, part]


@pytest.mark.parametrize("name", ["casting", "pipe", "flange"])
@pytest.mark.parametrize(("table_points", "noise"), [(2500, 0.05), (30_000, 0.2), (8000, 0)])
@pytest.mark.parametrize("scale", [1, 0.001])
def test_finds_the_table_in_any_pose_and_unit(name, table_points, noise, scale):
    points = on_a_table(name, table_points, noise)
    table = find_table(Scan(Rotation.from_rotvec([2, 1, 0.3]).apply(points) * scale + 5e5 * scale))
    assert table[:table_points].all()
    assert not table[points[:, 2] > 2].any()


def test_the_floor_goes_with_the_table():
    points = on_a_table("casting", 8000, 0.05)
    points[:300, 2] -= 80
    assert find_table(Scan(points))[:8000].all()


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "table"])
@pytest.mark.parametrize("points", [8000, 12_000])
def test_a_part_alone_has_no_table_wherever_the_scanner_was(name, points):
    with pytest.raises(RakelightError, match="No table"):
        find_table(Scan(sample(name, points).points))


def test_a_hollow_in_a_flat_surface_is_not_a_part_on_a_table():
    x, y = np.random.default_rng(0).uniform(-50, 50, (2, 8000))
    road = np.c_[x, y, np.minimum(0, np.hypot(x, y) - 20)]
    assert find_table(Scan(road, viewpoint=np.array([0, 0, -1.0, 0]))).mean() > 0.8
    with pytest.raises(RakelightError, match="No table"):
        find_table(Scan(road, viewpoint=np.array([0, 0, 1.0, 0])))


@pytest.mark.parametrize("points", [np.zeros((0, 3)), np.ones((50, 3)), np.outer(np.arange(50), [1, 2, 3])])
def test_degenerate_scans_have_no_table(points):
    with pytest.raises(RakelightError, match="No table"):
        find_table(Scan(points))


@pytest.mark.parametrize(("distance", "heights"), [(900, (-700, -100)), (150, (0, 300))])
@pytest.mark.parametrize("wall_points", [5000, 20_000])
def test_a_wall_behind_the_table_is_not_taken_for_it(distance, heights, wall_points):
    points, rng = on_a_table("casting", 10_000, 0.1), np.random.default_rng(1)
    x, y, z = (
        rng.uniform(-300, 300, wall_points),
        rng.normal(distance, 0.1, wall_points),
        rng.uniform(*heights, wall_points),
    )
    table = find_table(Scan(np.r_[points, np.c_[x, y, z]]))[: len(points)]
    assert table[:10_000].all()
    assert not table[points[:, 2] > 3].any()


def test_the_flat_top_of_a_cap_that_is_seen_from_one_side_is_no_table():
    rng = np.random.default_rng(0)
    radius, turn = 19 * np.sqrt(rng.random(6000)), rng.uniform(0, 2 * np.pi, 6000)
    top = np.c_[radius * np.cos(turn), radius * np.sin(turn), np.zeros(6000)]
    down, turn = rng.uniform(0, 20, 4000), rng.uniform(-1.3, 1.3, 4000)
    wall = np.c_[(19 + down / 20) * np.cos(turn), (19 + down / 20) * np.sin(turn), -down]
    with pytest.raises(RakelightError, match="No table"):
        find_table(Scan(np.r_[top, wall] + rng.normal(0, 0.02, (10_000, 3))))
