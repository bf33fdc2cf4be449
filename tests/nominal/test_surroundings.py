"""Tables, clamps and carriers are no part of the part, and damage is never taken for one of them."""

import numpy as np
import pytest

from rakelight.core import Nominal
from rakelight.core.errors import NoFit
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from tests.detection.shapes import NOISE, dent
from tests.nominal.parts import anywhere, as_cad, block, box, from_above, of_mesh, turned

LIMIT = Tolerances(max_depth_mm=0.3)
VIEW = (-1, -1, 1)


def outcome(scan, nominal):
    try:
        return inspect(scan, None, LIMIT, nominal=nominal).verdict.outcome
    except NoFit:
        return "refused"


def clamped(*defects, clamp, table):
    """One view of the block and a box, and which points are the box's."""
    clamp = box(*clamp)
    own, other = (
        of_mesh(mesh, *marks, count=int(2 * mesh.area), view=VIEW)[0]
        for mesh, marks in ((block(), defects), (clamp, ()))
    )
    rng, count = np.random.default_rng(0), 14_000 * table
    ground = np.c_[rng.uniform(-15, 75, count), rng.uniform(-20, 55, count), rng.normal(0, NOISE, count)]
    x, y, _ = ground.T
    under = (x > 0) & (y > 0) & (((x < 16) & (y < 40)) | ((y < 12) & (x < 60 - y * 8 / 12)))
    under |= ((ground > clamp.bounds[0] - (0, 0, 1)) & (ground < clamp.bounds[1])).all(axis=1)
    points = np.r_[other, own, ground[~under]]
    return anywhere(points), np.arange(len(points)) < len(other)


@pytest.mark.parametrize("table", [False, True])
def test_a_loose_clamp_is_left_out(table):
    clamp = (32, 22, 0), (50, 36, 14)
    scan, on_clamp = clamped(clamp=clamp, table=table)
    findings = inspect(scan, None, LIMIT, nominal=as_cad(block()))
    assert findings.verdict.outcome == "pass"
    assert findings.result.fit.excluded[on_clamp].mean() > 0.98
    assert any("clamp" in each for each in findings.result.notices)
    scan, _ = clamped(((8, 20, 25), dent(5, 0.6)), clamp=clamp, table=table)
    [defect] = inspect(scan, None, LIMIT, nominal=as_cad(block())).result.defects
    assert (defect.kind, round(defect.depth, 1)) == ("dent", 0.6)


def test_a_clamp_that_touches_the_part_is_for_a_person_to_judge():
    scan, _ = clamped(clamp=((30, 12, 0), (48, 30, 14)), table=True)
    assert outcome(scan, as_cad(block())) == "inconclusive"


@pytest.mark.parametrize(
    "nominal",
    [as_cad(box((0, 0, 0), (60, 60, 9))), from_above(lambda x, _: 0 * x, seed=1)],
    ids=["CAD", "good"],
)
@pytest.mark.parametrize(
    "height",
    [
        lambda x, y: 8.0 * (np.hypot(x, y) < 4),
        lambda x, y: 8.0 * (np.hypot(x, y) < 19),
        lambda x, y: -8.0 * (np.hypot(x, y) < 16),
        lambda x, _: -0.6 * np.maximum(x - 12, 0),
        lambda x, _: 1.5 * np.maximum(x - 16, 0),
    ],
    ids=["pin", "pad", "pocket", "bent down", "bent up"],
)
def test_tall_flat_damage_is_neither_a_table_nor_loose(nominal, height):
    assert outcome(from_above(height), nominal) != "pass"


def test_a_missing_pad_is_one_defect_of_its_own_size():
    plate = box((0, 0, 0), (80, 60, 8))
    scan = anywhere(of_mesh(plate, count=60_000)[0])
    [defect] = inspect(
        scan, None, LIMIT, nominal=as_cad(plate + box((20, 16, 7), (40, 24, 11)))
    ).result.defects
    assert (defect.depth, defect.length, defect.width) == pytest.approx((3, 20, 8), rel=0.1)
    assert defect.kind == "pit"


def on_carrier(degrees=0, shift=0, *, boss=3.0, depth=0.0, seed=0):
    """A disc with a rib and a boss, on a table between two rails."""

    def step(inside):
        return (1 + np.tanh(inside / 0.8)) / 2

    def height(x, y):
        u, v = turned(np.c_[x - shift, y, 0 * x], -degrees)[:, :2].T
        disc = 4 * step(20 - np.hypot(u, v)) + dent(4, depth)(np.hypot(u + 2, v + 11), 0)
        disc += boss * step(5 - np.hypot(u - 9, v - 4)) + 2 * step(2.5 - np.abs(u + 9)) * step(9 - np.abs(v))
        return disc + 5 * step(3 - np.abs(x + 34)) + 3 * step(3 - np.abs(y - 34)) * step(x + 20)

    return from_above(height, 40, seed=seed)


@pytest.fixture(scope="module")
def carried():
    return Nominal(on_carrier(seed=1))


@pytest.mark.parametrize(("degrees", "shift"), [(130, 0), (40, 7)])
def test_a_part_is_aligned_and_not_its_carrier(carried, degrees, shift):
    findings = inspect(on_carrier(degrees, shift, depth=0.6), None, LIMIT, nominal=carried)
    result = findings.result
    assert [(each.kind, round(each.depth, 1)) for each in result.defects] == [("dent", 0.6)]
    assert result.fit.pose[:3, :3] == pytest.approx(turned(np.eye(3), degrees), abs=0.01)


def test_a_part_that_has_moved_on_its_carrier_may_be_a_boss_in_the_wrong_place(carried):
    assert outcome(on_carrier(), carried) == "pass"
    findings = inspect(on_carrier(130), None, LIMIT, nominal=carried)
    assert (findings.verdict.outcome, len(findings.result.suspects)) == ("inconclusive", 1)
    assert any("carrier" in each for each in findings.result.notices)


@pytest.mark.parametrize(("degrees", "boss"), [(0, 0.0), (130, 0.0), (130, 6.0)])
def test_another_part_on_the_same_carrier_does_not_pass(carried, degrees, boss):
    assert outcome(on_carrier(degrees, boss=boss), carried) != "pass"


def test_edges_that_are_all_worn_alike_do_not_pass():
    def plateau(width, seed):
        return from_above(
            lambda x, y: 2 + 2 * np.tanh((12 - np.maximum(np.abs(x), np.abs(y))) / width), 45, seed=seed
        )

    assert outcome(plateau(0.6, 0), plateau(0.6, 1)) == "pass"
    assert outcome(plateau(1.6, 0), plateau(0.6, 1)) != "pass"


def test_a_bent_flange_has_not_moved_on_a_table():
    def flanged(slope, seed):
        return from_above(lambda x, _: slope * np.maximum(x - 15, 0), seed=seed)

    assert outcome(flanged(0.6, 0), flanged(0.45, 1)) == "fail"
