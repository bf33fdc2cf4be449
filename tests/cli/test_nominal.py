"""A nominal on the command line, in recipes, in saved inspections and in a batch."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from rakelight.core import RakelightError, read
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import follow, inspect
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.reviewing.marking import zones_of
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import open_file
from rakelight.core.nominal.good import GoodPart
from tests.detection import shapes
from tests.detection.shapes import dent, posed
from tests.nominal.parts import block, bracket, of_mesh

LIMIT = "--unit mm --max-depth-mm 0.3"
DENT = (5, -5, 0), dent(6, 0.6)


def write(name, *defects, seed=0):
    Path(name).parent.mkdir(exist_ok=True)
    points = bracket(*defects, seed=seed, count=8000)[0]
    np.save(name, posed(points, seed))
    return points


@pytest.fixture
def files(cli):
    write("good.npy", seed=1)
    write("lot/a.npy", seed=2)
    write("lot/b.npy", DENT, seed=3)


def test_a_saved_inspection_keeps_its_nominal_through_a_move_and_notices_a_change(cli, files, tmp_path):
    run = cli(f"detect lot/b.npy --nominal good.npy {LIMIT} --save b.rakelight --report b.html --json")
    assert (run.code, len(run.json["defects"]), run.json["nominal"]["title"]) == (1, 1, "good.npy")
    assert re.search(r"Compared with\s*(<[^>]*>\s*)*good\.npy", Path("b.html").read_text("utf-8"))
    (tmp_path / "moved").mkdir()
    for name in ("good.npy", "lot", "b.rakelight"):
        shutil.move(name, "moved")
    assert cli("reopen moved/b.rakelight --json").json["defects"] == run.json["defects"]
    write("moved/good.npy", DENT, seed=1)
    assert "good.npy has changed" in cli("reopen moved/b.rakelight").refusal
    Path("moved/good.npy").unlink()
    assert "good.npy is not at" in cli("reopen moved/b.rakelight").refusal


def test_a_cad_file_in_inches(cli):
    block().apply_scale(1 / 25.4).export("block.stl")
    np.save("scan.npy", posed(of_mesh(block())[0]))
    assert "1 in is to 1 mm" in cli(f"detect scan.npy --nominal block.stl {LIMIT}").refusal
    run = cli(f"detect scan.npy --nominal block.stl --nominal-unit in {LIMIT}")
    assert run.code == 0
    assert "Compared with block.stl" in run.out


def test_a_form_gives_its_size(cli):
    np.save("ball.npy", shapes.scanned(shapes.ball, count=6000)[0])
    assert "the best sphere, 50.00" in cli(f"detect ball.npy --form sphere {LIMIT}").out
    assert "is no plane" in cli("detect ball.npy --form plane").refusal


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ("--nominal good.npy --form plane", "not both"),
        ("--nominal nowhere.stl", "nowhere.stl is not at"),
        ("--nominal-unit mm", "needs --nominal"),
        ("--nominal good.npy -o good.npy --force", "good.npy"),
    ],
)
def test_refusals(cli, files, options, fault):
    assert fault in cli(f"detect lot/a.npy {options}").refusal


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_batch_prepares_a_typed_recipe_s_nominal_once(cli, files, monkeypatch, jobs):
    made, prepare = [], GoodPart.__init__
    monkeypatch.setattr(GoodPart, "__init__", lambda *args: made.append(prepare(*args)))
    np.save("lot/c.npy", shapes.scanned(shapes.ball, count=4000)[0])
    Path("r.toml").write_text(
        'format = "rakelight-recipe"\nversion = 2\n[[nominal.parts]]\npath = "good.npy"\n'
    )
    line = f"batch lot -o out --recipe r.toml {LIMIT} -j {jobs} --json"
    rows = cli(line).json
    assert ([row["verdict"] for row in rows], len(made)) == (["pass", "fail", "error"], 1)
    assert "does not fit the nominal" in rows[2]["reason"]
    write("good.npy", seed=5)
    assert "another scan, recipe or release" in cli(line).refusal


def test_regions_that_are_marked_once_hold_for_every_part(files):
    logo, label = ((-20, -20, 0), dent(5, 0.5)), ((25, 25, 0), dent(5, 2.0))
    points = write("first.npy", logo, label, seed=4)
    scan, nominal = read("first.npy", unit="mm"), NominalSource.of(["good.npy"])
    edits = Edits(nominal=nominal).exclude(np.linalg.norm(points[:, :2] - 25, axis=1) < 8)
    found = inspect(scan, edits=edits).result
    findings = inspect(scan, edits=edits.reject(found.defects[0], found))
    marked = nominal.changed(zones=zones_of(scan.points, findings, np.zeros(len(scan), bool)))
    Recipe(nominal=marked, tolerances={"max_depth_mm": 0.3}).save("r.toml")
    recipe = Recipe.load("r.toml")
    assert recipe.nominal == marked

    def judged(*defects):
        write("next.npy", *defects, seed=6)
        return follow(recipe, read("next.npy", unit="mm"))

    alike = judged(logo, label)
    assert (alike.verdict.outcome, alike.items) == ("pass", ())
    assert alike.excluded.mean() == pytest.approx(np.pi * 9**2 / 80**2, rel=0.3)
    assert alike.assessed_share > 0.98
    assert judged((logo[0], dent(5, 1.5))).verdict.outcome == "fail"
    assert len(judged(logo, DENT).result.defects) == 1


def test_a_nominal_that_is_not_on_file_is_not_silently_left_out_of_a_saved_inspection(files):
    scan, source = open_file("lot/a.npy")
    with pytest.raises(RakelightError, match="as files"):
        SavedInspection.of(source, inspect(scan, nominal=read("good.npy")))
