"""Tables, clamps and carriers are no part of the part, and damage is never taken for one of them."""

import numpy as np
import pytest

from rakelight.core.errors import NoFit
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from tests.detection.shapes import NOISE, dent
from tests.nominal.parts import anywhere, as_cad, block, box, from_above, of_mesh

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
