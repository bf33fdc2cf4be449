"""A lot that is judged against itself."""

from pathlib import Path

import numpy as np
import pytest

from rakelight.core import Nominal
from rakelight.core.batch.summary import read_rows
from rakelight.core.evaluation.virtual import Press, VirtualDefect
from rakelight.core.inspection.findings import edits_for, inspector_for
from rakelight.core.inspection.lot_nominal import lot_nominal
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.io import read
from tests.lots import plate, write_lot

BATCH = "batch lot -o out --against-lot --unit mm --max-depth-mm 0.3 -j 1"


def test_damaged_parts_come_first_and_odd_files_spoil_no_other(cli):
    write_lot(Path("lot"), table=True)
    ball = np.random.default_rng(0).normal(size=(4000, 3))
    np.save("lot/ball.npy", 5 * ball / np.linalg.norm(ball, axis=1, keepdims=True))
    rows = cli(f"{BATCH} --exclude-table --json").json
    assert [row["scan"] for row in rows] == [row["scan"] for row in read_rows(Path("out"))]
    assert [(row["scan"], row["verdict"]) for row in rows[:4]] == [
        ("p3.npy", "fail"),
        ("p1.npy", "fail"),
        ("ball.npy", "error"),
        ("unreadable.ply", "error"),
    ]
    assert [row["defects"] for row in rows[4:]] == [0, 0, 0]
    for name in ("p0", "p3"):
        assert Path(f"out/{name}.npy.html").read_text("utf-8").count("most of the lot shares") == 1

    again = cli("reopen out/p3.npy.rakelight --json")
    assert (again.code, again.json["nominal"]["title"]) == (1, "4 other parts of its lot")
    np.save("lot/p0.npy", plate(9))
    assert "The lot's scan p0.npy has changed" in cli("reopen out/p3.npy.rakelight").refusal


def test_a_lot_needs_three_different_scans_and_no_other_nominal(cli):
    write_lot(Path("lot"), (0, 0))
    np.save("lot/copy.npy", plate(0))
    assert "takes 3 different scans" in cli(BATCH).refusal
    assert "no form" in cli(f"{BATCH} --form plane").refusal
    assert not Path("out").exists()


def test_a_large_lot_names_few_scans_which_a_recipe_does_not_come_to_trust(tmp_path):
    paths = sorted(write_lot(tmp_path / "lot", [0] * 40).iterdir())
    paths[0].write_text("damaged")
    source = lot_nominal(paths)
    assert len(source.parts) == len(Nominal.bank_rows(200)) < 20
    Recipe(nominal=source).save(tmp_path / "lot.toml")
    assert Recipe.load(tmp_path / "lot.toml").nominal == source


@pytest.mark.parametrize("table", [False, True])
def test_a_copy_with_a_virtual_defect_is_not_compared_with_its_own_scan(tmp_path, table):
    paths = sorted(write_lot(tmp_path / "lot", (0, 0, 0), table).iterdir())
    recipe, scan = Recipe(exclude_table=table, nominal=lot_nominal(paths, None, table)), read(paths[0])
    press = Press(inspector_for(scan, edits_for(recipe, scan)))
    pressed = press.inspect([VirtualDefect("dent", int(press.sound.argmax()), 10, 0.5)])
    assert pressed.result.fit.title == press.before.fit.title == "2 other parts of its lot"
