"""Damage that is no region off its surroundings still keeps a part from passing."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from rakelight.core import RakelightError, Scan, detect
from rakelight.core.estimates.estimate import Estimate, Source
from rakelight.core.estimates.regions import regions_of
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.marks.measuring import Measures
from rakelight.core.marks.reasons import REASONS, Doubt
from rakelight.core.marks.signs.unmatched import unmatched
from rakelight.core.report import wording
from rakelight.core.surface.building import build_surface
from tests.detection import shapes
from tests.detection.damage import tube
from tests.detection.shapes import NOISE, dent, marked, scanned

ABOVE = np.array([0, 0, 1.0, 0])


@pytest.fixture(scope="module")
def plate():
    return scanned(shapes.plate)[0]


def judged(points, limit=0.3, edits=None):
    return inspect(Scan(points, unit="mm", viewpoint=ABOVE), None, Tolerances(max_depth_mm=limit), edits)


def lifted(points, heights):
    return points + np.outer(heights, (0, 0, 1))


def only_suspect(findings, doubt):
    assert findings.verdict.outcome == "inconclusive"
    (suspect,) = findings.result.suspects
    assert suspect.reason == REASONS[doubt]
    return suspect


@pytest.mark.parametrize("missing", [None, 1])
def test_a_gap_in_a_row_of_studs_is_a_suspect_and_the_end_of_the_row_is_not(plate, missing):
    number = np.round(plate[:, 0] / 9)
    heads = np.clip(1 - ((plate[:, 0] - 9 * number) ** 2 + plate[:, 1] ** 2) / 7, 0, 1)
    findings = judged(lifted(plate, heads * (np.abs(number) < 4) * (number != missing)))
    if missing is None:
        assert findings.verdict.outcome == "pass"
    else:
        assert only_suspect(findings, Doubt.ABSENT).position[:2] == pytest.approx((9, 0), abs=2)


@pytest.mark.parametrize(("missing", "seed"), [(-4, 0), (-4, 1), (4, 2), (4, 3)])
def test_a_gap_next_to_the_end_of_a_long_row_is_a_suspect(missing, seed):
    rng = np.random.default_rng(seed)
    xy = np.mgrid[-90:90:0.45, -20:20:0.45].reshape(2, -1).T
    xy += rng.uniform(-0.1, 0.1, xy.shape)
    number = np.round(xy[:, 0] / 15)
    heads = np.clip(1 - ((xy[:, 0] - 15 * number) ** 2 + xy[:, 1] ** 2) / 7, 0, 1)
    z = heads * (np.abs(number) < 6) * (number != missing) + rng.normal(0, NOISE, len(xy))
    suspect = only_suspect(judged(np.c_[xy, z]), Doubt.ABSENT)
    assert suspect.position[:2] == pytest.approx((15 * missing, 0), abs=2.5)


def test_repeated_blows_are_one_suspect_and_not_design(plate):
    marks = dent(4, 0.6)(plate[:, 0] % 13 - 6.5, plate[:, 1] - 5) * (np.abs(plate[:, 0]) < 39)
    findings = judged(lifted(plate, marks))
    assert np.isin(np.flatnonzero(marks < -0.4), only_suspect(findings, Doubt.BLOWS).indices).all()


def box_without_a_floor(seed, depth, aside, at_random):
    rng, grid = np.random.default_rng(seed), np.mgrid[-29.5:30, -29.5:30].reshape(2, -1).T
    spread, faces = 30 if at_random else 0.3, [(a, at) for a in range(3) for at in (-30, 30)]
    box = np.concatenate(
        [
            np.insert(grid * (not at_random) + rng.uniform(-spread, spread, grid.shape), *f, axis=1)
            for f in faces
        ]
    )
    box += rng.normal(0, 0.04, box.shape)
    box[:, 0] += (push := dent(10, depth)(np.linalg.norm(box - (30, 30 - aside, 10), axis=1), 0))
    return inspect(Scan(box[push > -0.3 * depth], unit="mm"), None, Tolerances(max_depth_mm=depth / 2))


@pytest.mark.parametrize(("depth", "aside"), [(1.5, 0), (1.5, 2), (1.5, 4), (0.6, 0), (0.6, 3)])
def test_a_dent_across_an_edge_whose_floor_gave_no_returns_is_a_suspect(depth, aside):
    findings = box_without_a_floor(0, depth, aside, at_random=False)
    assert only_suspect(findings, Doubt.HOLE).reach == pytest.approx(14, rel=0.2)


@pytest.mark.parametrize(("seed", "depth", "aside"), [(0, 1.5, 0), (21, 1.5, 1), (23, 0.8, 3), (2, 0.6, 2)])
def test_so_it_is_where_the_points_lie_at_random(seed, depth, aside):
    suspect = only_suspect(box_without_a_floor(seed, depth, aside, at_random=True), Doubt.HOLE)
    assert suspect.position == pytest.approx((30, 30 - aside, 10), abs=10)


@pytest.mark.parametrize(("count", "passes"), [(0, True), (5, False), (7, False)])
@pytest.mark.parametrize("seed", [0, 3])
def test_a_pit_of_a_few_points_blocks_a_pass_in_a_dusty_scan(plate, seed, count, passes):
    rng = np.random.default_rng(seed)
    dust = rng.choice(plate, len(plate) // 30) + rng.normal(0, 6, (len(plate) // 30, 3))
    gaps = np.linalg.norm(plate - rng.choice(plate[np.abs(plate).max(axis=1) < 20]), axis=1)
    pitted = lifted(plate, -1.5 * (np.argsort(np.argsort(gaps)) < count))
    assert (judged(np.r_[pitted, dust], 1).verdict.outcome == "pass") == passes


@pytest.mark.parametrize("seed", [12, 27])
def test_a_pair_of_specks_that_is_left_of_much_dust_is_no_mark(plate, seed):
    rng = np.random.default_rng(seed)
    dust = rng.choice(plate, len(plate) // 10) + rng.normal(0, 6, (len(plate) // 10, 3))
    assert judged(np.r_[plate, dust], 1).verdict.outcome == "pass"


@pytest.mark.parametrize(("depth", "strays", "dust"), [(0, 100, True), (0, 10, False), (0.2, 100, False)])
def test_such_a_pair_is_dust_only_among_strays_and_outside_a_dent(plate, depth, strays, dust):
    pair = np.argsort(np.argsort(np.hypot(*plate[:, :2].T))) < 2
    surface = build_surface(lifted(plate, dent(4, depth)(*plate[:, :2].T) - 2.4 * pair), joined=True)
    surface = replace(surface, stray_points=surface.points[:strays])
    origin, top = surface.frame.inward(np.array([[0, 0, 0.0], [0, 0, surface.frame.scale]]))
    normal, noise = (
        np.broadcast_to(top - origin, surface.sites.shape),
        np.full(len(surface.sites), NOISE / surface.frame.scale),
    )
    level = Estimate.of(Source.RING, np.vecdot(surface.sites - origin, normal), normal, noise / 2, noise)
    regions = regions_of(surface, level)
    assert Measures(surface, level, regions).dust()[np.argmax(regions.depth)] == dust


@pytest.mark.parametrize(("x", "listed"), [(0, True), (12, False)])
def test_a_round_hole_on_a_ridge_is_a_suspect_and_one_on_its_flank_is_not(plate, x, listed):
    ridge = lifted(plate, 16 * np.exp(-((plate[:, 0] / 14) ** 2)) + 0.4 * np.sin(1.5 * plate[:, 1]))
    holed = ridge[np.hypot(plate[:, 0] - x, plate[:, 1]) > 5]
    assert any(each.reason == REASONS[Doubt.HOLE] for each in judged(holed).result.suspects) == listed


def test_a_puncture_is_a_suspect_but_a_row_of_holes_or_an_exclusion_is_not(plate):
    hole = np.hypot(plate[:, 0] - 7, plate[:, 1]) < 4
    suspect = only_suspect(judged(plate[~hole]), Doubt.HOLE)
    assert (suspect.reach, suspect.measures.width) == pytest.approx((8, 8), rel=0.3)
    assert wording.measures(suspect.measures, "mm")["depth"] == "unknown"
    assert judged(plate, edits=Edits().exclude(hole)).verdict.outcome == "pass"
    row = (np.hypot(plate[:, 0] % 16 - 8, plate[:, 1]) < 4) & (np.abs(plate[:, 0]) < 32)
    assert judged(plate[~row]).verdict.outcome == "pass"


def test_a_pit_of_three_points_blocks_a_pass_and_a_stray_does_not(plate):
    rank = np.argsort(np.argsort(np.hypot(plate[:, 0] - 3, plate[:, 1] + 11)))
    assert judged(lifted(plate, -1.0 * (rank < 3))).verdict.outcome != "pass"
    assert judged(lifted(plate, -1.0 * (rank < 1))).verdict.outcome == "pass"


def test_the_depth_of_a_speck_is_no_surer_than_its_points(plate):
    points = plate.copy()
    points[np.argsort(np.hypot(*plate[:, :2].T))[:3], 2] -= 0.6
    (speck,) = detect(points).suspects
    assert speck.reason == REASONS[Doubt.SPECK]
    assert NOISE < speck.measures.uncertainty < 4 * NOISE


def test_a_gentle_step_to_the_border_is_a_suspect(plate):
    step = -0.6 * np.clip((plate[:, 0] - 12) / 12, 0, 1) - plate[:, 1] ** 2 / 700
    findings = judged(lifted(plate, step))
    assert findings.verdict.outcome != "pass"
    assert not (findings.result.assessed & ~findings.result.labels)[plate[:, 0] > 26].mean() > 0.5


def test_a_band_worn_over_a_third_of_a_tube_does_not_pass():
    points, _ = scanned(tube, count=30_000)
    points[:, :2] *= 1 + dent(np.ptp(points[:, 2]) / 5, 0.6)(points[:, 2], 0)[:, None] / 18
    assert inspect(Scan(points, unit="mm"), None, Tolerances(max_depth_mm=0.3)).verdict.outcome != "pass"


def test_a_suspect_over_much_of_the_scan_may_be_half_as_deep_again_and_sets_no_claim():
    points, _ = scanned(tube, count=30_000)
    points[:, :2] *= 1 + dent(np.ptp(points[:, 2]) / 5, 0.6)(points[:, 2], 0)[:, None] / 18
    findings = inspect(Scan(points, unit="mm"), None, Tolerances(max_depth_mm=0.7))
    suspect = findings.result.suspects[0]
    assert suspect.measures.uncertainty == pytest.approx(suspect.depth / 2)
    assert findings.verdict.outcome == "inconclusive"
    assert findings.scope.depth < suspect.depth


def test_scratches_that_fade_and_cross_are_each_one_defect():
    points, _ = scanned(shapes.plate, count=120_000)
    x, y, _ = points.T
    fading = np.abs(x + 20) > 3
    grooves = (np.abs(y - 0.2 * x) < 0.2) & (np.abs(x) < 33) & fading | (np.abs(x - 10) < 0.2) & (
        np.abs(y) < 25
    )
    defects = detect(Scan(lifted(points, -12 * NOISE * grooves), viewpoint=ABOVE)).defects
    assert sorted(each.length for each in defects) == pytest.approx([50, 67], rel=0.1)
    assert max(each.width for each in defects) < 0.8


def test_a_boss_is_no_bump_and_a_dent_on_its_top_is_found():
    points, _ = scanned(shapes.plate, count=30_000)
    x, y, _ = points.T
    hollow = dent(3, 0.4)(x - 4, y)
    result = detect(Scan(lifted(points, 5 * (np.maximum(abs(x), abs(y)) < 14) + hollow), viewpoint=ABOVE))
    (found,) = result.defects
    assert (found.kind, found.depth) == ("dent", pytest.approx(0.4, rel=0.15))
    assert [each.depth for each in result.suspects] == pytest.approx([5], rel=0.1)


def test_a_wide_dent_must_be_deeper_than_a_narrow_one_on_a_free_form():
    points, _ = scanned(shapes.plate)
    result = detect(lifted(points, np.sin(points[:, 0] / 13) * np.sin(points[:, 1] / 17 + points[:, 0] / 31)))
    narrow, wide = (np.median(result.detectable_at(width)) for width in (6, 40))
    assert 3 * NOISE < narrow <= 1.01 * np.median(result.detectable) < wide
    with pytest.raises(RakelightError, match="width"):
        result.detectable_at(0)


def test_the_same_blow_on_five_teeth_is_not_design():
    def gear(count, rng):
        points, normals = tube(count, rng)
        turn = np.arctan2(points[:, 1], points[:, 0])
        tooth = np.round(6 * turn / np.pi)
        blows = dent(3.5, 0.5)(points[:, 2], 20 * (turn - tooth * np.pi / 6)) * (np.abs(tooth) <= 2)
        return points + (2 * np.clip(0.5 + np.cos(12 * turn), 0, 1) + blows)[:, None] * normals, normals

    points = scanned(gear, count=60_000)[0]
    assert inspect(Scan(points, unit="mm"), None, Tolerances(max_depth_mm=0.35)).verdict.outcome != "pass"


def test_deep_cones_that_are_alike_are_defects():
    def cone(u, v):
        return -3 * np.clip(1 - np.hypot(u, v) / 2.5, 0, None)

    points, moved = scanned(shapes.saddle, *(((x, y, 0), cone) for x, y in ((-9, 3), (-2, 5), (21, -17))))
    result = detect(points)
    assert len(result.defects) == 3
    assert result.labels[(moved < -0.5) & ~result.strays].all()


@pytest.mark.parametrize("regular", [False, True], ids=["pits", "rivets"])
def test_crowded_pits_are_defects_and_rows_of_rivets_are_no_scratch(regular):
    points, count = marked(500, regular)
    result = detect(points)
    assert len(result.defects) < 0.02 * count if regular else len(result.defects) > 0.75 * count


@pytest.mark.parametrize("count", [1000, 1500, 5000])
def test_a_plate_that_is_crowded_with_pits_gets_sites_that_can_follow_them(count):
    surface = build_surface(marked(count, regular=False)[0])
    assert surface.noise * surface.frame.depth_scale < 2 * shapes.NOISE
    assert len(surface.sites) > 35 * count


def test_a_flap_that_stands_upright_on_a_plate_does_not_pass(plate):
    along, up = np.mgrid[0:12:24j, 0:6:18j].reshape(2, -1)
    flap = np.c_[along, np.random.default_rng(0).normal(0, NOISE, len(up)), up]
    findings = inspect(Scan(np.r_[plate, flap], unit="mm"), tolerances=Tolerances(max_depth_mm=1))
    assert findings.verdict.outcome != "pass"


def folded(points, length, height, tapered):
    """With a stretch of one edge turned upright, either torn free at its ends or twisting back to flat."""
    x, y, z = points.T
    beyond, along = np.maximum(y - 40 + height, 0), np.abs(x - 5) / (length / 2)
    angle = np.pi / 2 * (np.clip(3 - 3 * along, 0, 1) if tapered else along < 1) * (beyond > 0)
    cos, sin = np.cos(angle), np.sin(angle)
    return np.c_[x, y + beyond * (cos - 1) - z * sin, beyond * sin + z * cos]


@pytest.mark.parametrize("shape", [(10, 3, False), (40, 6, False), (24, 4, True), (40, 6, True)])
def test_an_edge_that_is_folded_upright_does_not_pass_as_its_own_twin(plate, shape):
    findings = inspect(Scan(folded(plate, *shape), unit="mm"), tolerances=Tolerances(max_depth_mm=1.5))
    assert findings.verdict.outcome != "pass"
    assert max(each.depth for each in findings.result.suspects) == pytest.approx(shape[1], rel=0.15)


def test_a_flange_along_the_whole_edge_is_design(plate):
    assert judged(folded(plate, 200, 4, False), 1.5).verdict.outcome == "pass"


def test_a_stretch_that_nothing_is_like_is_a_suspect_and_a_few_such_sites_are_not(plate):
    surface = build_surface(plate)
    gaps = np.linalg.norm(surface.frame.outward(surface.sites), axis=1)

    def widths(radius):
        alike = SimpleNamespace(wanted=gaps < 30, estimate=SimpleNamespace(known=gaps > radius))
        repeats = SimpleNamespace(part=SimpleNamespace(surface=surface), twins=[])
        return surface.frame.scale * unmatched(alike, repeats, gaps < 0)

    assert widths(6) == pytest.approx((gaps <= 6) * 6 * np.pi**0.5, rel=0.15)
    assert not widths(2).any()
