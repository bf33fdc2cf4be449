"""What a part that is accepted as a master teaches a recipe."""

import numpy as np
import pytest

from rakelight.core import RakelightError
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import edits_for, follow, inspect
from rakelight.core.inspection.measuring.table_plane import find_table
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.reviewing.accepting import accepted, undecided
from rakelight.core.inspection.reviewing.marking import surroundings
from rakelight.core.inspection.source import open_file
from rakelight.core.nominal.nominal import Zone
from rakelight.core.nominal.zones import within
from tests.lots import plate

LIMITED = Recipe(tolerances={"max_depth_mm": 0.4})


@pytest.fixture
def scanned(tmp_path):
    def write(name, points):
        np.savez(tmp_path / f"{name}.npz", points=points, unit="mm")
        return open_file(tmp_path / f"{name}.npz")

    return write


def reviewed(scan, edits):
    """With every mark dismissed."""
    found = inspect(scan, None, LIMITED.tolerances, edits)
    return inspect(scan, None, LIMITED.tolerances, edits.reject_all(undecided(found), found.result))


def near_dent(scan):
    return np.linalg.norm(scan.points[:, :2] - (14, -10), axis=1) < 10


def test_the_table_and_the_region_hold_for_the_next_part(scanned):
    scan, source = scanned("first", plate(0, table=True))
    edits = Edits().exclude(find_table(scan) | near_dent(scan))
    recipe = accepted(LIMITED, scan, source, reviewed(scan, edits))
    other = scanned("next", plate(1, dent=2, table=True))[0]
    findings = follow(recipe, other)
    assert findings.excluded[near_dent(other) | find_table(other)].mean() > 0.99
    assert not findings.result.defects


def test_damage_on_top_of_a_dismissed_mark_still_fails(scanned):
    scan, source = scanned("first", plate(0, dent=2))
    recipe = accepted(LIMITED, scan, source, reviewed(scan, Edits()))
    assert follow(recipe, scanned("deeper", plate(1, dent=4))[0]).verdict.outcome == "fail"


def test_damage_joins_the_masters_neither_undecided_nor_excluded(scanned):
    scan, source = scanned("first", plate(0))
    recipe = accepted(LIMITED, scan, source, reviewed(scan, Edits()))
    scan, source = scanned("gouged", plate(1, dent=2.5))
    with pytest.raises(RakelightError, match="free of defects"):
        accepted(recipe, scan, source, follow(recipe, scan))
    with pytest.raises(RakelightError, match="excluded surface"):
        accepted(recipe, scan, source, reviewed(scan, edits_for(recipe, scan).exclude(near_dent(scan))))


def test_a_carrier_around_the_part_is_left_out_wherever_it_turns_but_a_clamp_is_no_carrier():
    kept, rng = plate(0), np.random.default_rng(0)
    around = np.c_[rng.uniform(-60, 60, (4000, 2)), np.full(4000, -10)]
    around = around[np.abs(around[:, :2]).max(axis=1) > 37]
    [marked] = surroundings(kept, around, 1)
    zone = Zone("excluded", np.array(marked.centres), marked.radius)
    assert within(zone, np.array([[38, 0, 20.0], [-50, 50, -30], [0, -200, 0]])).all()
    assert not within(zone, np.r_[kept, kept - (0, 0, 30), kept - (0.9, 0, 0)]).any()
    assert surroundings(kept, around[np.abs(around[:, 1]) < 15], 1) == ()
