"""A folder of results has one recipe, and no verdict by another one stands as a pass."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rakelight.core.batch.lot import Lot
from rakelight.core.batch.summary import OTHER_CRITERIA, read_rows
from rakelight.core.cli import batch_job
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.reviewing.signing import sign
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import file_hash

BATCH = "batch scans -o results --unit mm --jobs 1 --max-depth-mm"
RESULTS = Path("results")


def write_plates(folder, **depths):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, depth in depths.items():
        rng = np.random.default_rng(ord(name))
        flat = rng.uniform(-30, 30, (4000, 2))
        dent = depth * np.cos(np.pi / 2 * (np.linalg.norm(flat, axis=1) / 8).clip(0, 1)) ** 2
        np.save(f"{folder}/{name}.npy", np.c_[flat, rng.normal(0, 0.02, len(flat)) - dent])


def listed(key="verdict", results=RESULTS):
    return {row["scan"][0]: row[key] for row in read_rows(results)}


@pytest.mark.parametrize("gone", ["scans/b.npy", "*/b.npy*"], ids=["its scan", "all its files"])
def test_an_absent_part_does_not_pass_by_the_former_limit(cli, gone):
    write_plates("scans", a=0, b=0.8)
    assert cli(f"{BATCH} 2").code == 0
    for path in list(Path().glob(gone)):
        path.unlink()
    run = cli(f"{BATCH} 0.3 --force")
    assert listed() == {"a": "pass", "b": "inconclusive"}
    assert OTHER_CRITERIA in listed("reason")["b"]
    assert ("depth 0.3 mm" in listed("limits")["a"], "depth 2 mm" in listed("limits")["b"]) == (True, True)
    for text in (run.out, (RESULTS / "summary.html").read_text("utf-8")):
        assert f"Limits: {listed('limits')['a']}. Nominal: none." in text


def test_other_scans_cannot_bring_other_limits_unasked(cli):
    write_plates("scans", a=0)
    write_plates("more", b=0)
    cli(f"{BATCH} 2")
    assert "depth 2 mm" in cli(f"{BATCH} 0.3".replace("scans", "more")).refusal
    assert listed() == {"a": "pass"}


def test_a_part_with_a_looser_limit_of_its_own_does_not_pass_in_its_lot(cli):
    write_plates("scans", a=0.8)
    cli(f"{BATCH} 0.3")
    saved = SavedInspection.load(path := RESULTS / "a.npy.rakelight")
    saved.model_copy(update={"tolerances": saved.tolerances.changed(max_depth_mm=2)}).save(path)
    assert (cli(f"{BATCH} 0.3").code, listed()) == (3, {"a": "inconclusive"})
    assert (cli(f"{BATCH} 0.3 --force").code, listed()) == (1, {"a": "fail"})


HOLDING = """
import sys
from pathlib import Path
from rakelight.core.batch.shared import reserved
with reserved(Path("results")):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_second_batch_is_refused_while_one_runs_but_not_after_it_was_killed(cli):
    write_plates("scans", a=0)
    RESULTS.mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDING], **pipes) as other:
        assert other.stdout.readline().strip() == b"held"
        assert "another batch is writing" in cli(f"{BATCH} 2 --force").refusal
        other.kill()
    assert cli(f"{BATCH} 2").code == 0
    assert not list(RESULTS.glob(".*"))


def test_the_summary_and_the_record_agree_that_other_limits_are_not_as_signed(cli):
    write_plates("scans", a=0)
    cli(f"{BATCH} 2")
    saved = SavedInspection.load(path := RESULTS / "a.npy.rakelight")
    findings = inspect(saved.scan.reopen(), saved.settings, saved.tolerances, saved.edits)
    saved.model_copy(update={"record": sign(saved.record.changed(operator="QA"), findings)}).save(path)
    for options, differs in (("2", False), ("1 --force", True)):
        assert cli(f"{BATCH} {options}").code == 0
        assert json.loads((RESULTS / "a.npy.json").read_text())["differs_from_signed"] is differs
        assert listed("differs_from_signed") == {"a": str(int(differs))}
        assert ("No longer as signed" in (RESULTS / "summary.html").read_text("utf-8")) is differs


@pytest.mark.parametrize("nominal", ["--against-lot", "--nominal {0}/scans/a.npy"])
@pytest.mark.parametrize("results", ["results", "scans/results"])
def test_a_lot_that_was_moved_whole_continues_and_reopens(cli, monkeypatch, nominal, results):
    write_plates("job/scans", a=0, b=0, c=1)
    line = f"batch {{0}}/scans -o {{0}}/{results} --unit mm -j 1 --max-depth-mm 0.3 {nominal}"
    assert cli(line.format("job")).code == 1
    shutil.move("job", "archive")
    monkeypatch.delattr(batch_job, "open_file")
    assert "3 kept from an earlier run" in cli(line.format("archive")).out
    lot = Lot.open(Path("archive", results.removesuffix("/results")))
    assert lot.rejudge("c.npy", lot.part("c.npy").recipe())["verdict"] == "fail"
    assert lot.row("b.npy", Recipe())["verdict"] == listed(results=lot.results)["b"] == "pass"


def test_a_folder_from_before_lots_had_a_recipe_says_that_it_mixes_limits(cli):
    for name, limit in (("a", 2), ("b", 1)):
        write_plates(name, **{name: 0})
        cli(f"{BATCH} {limit}".replace("scans", name))
        (RESULTS / "lot.json").unlink()
    for path in RESULTS.glob("*.npy.[jr]*"):
        text = path.read_text().replace('"version": 4', '"version": 3')
        path.write_text(text.replace('"override": false', '"override": false, "verbatim": false'))
    lot = Lot.open(RESULTS)
    assert [lot.row(name, Recipe())["verdict"] for name in lot.scans] == ["pass"] * 2
    assert lot.part("a.npy").batch_recipe().tolerances.max_depth_mm == 2
    lot.report()
    text = (RESULTS / "summary.html").read_text("utf-8")
    assert all(words in text for words in ("not judged alike", "depth 2 mm", "depth 1 mm"))


def test_a_pass_that_came_from_misreading_a_file_does_not_stay_in_its_lot(cli):
    write_plates("scans", a=1)
    np.save("scans/a.npy", np.r_[np.load("scans/a.npy"), [[1, 1, -9999]] * 9])
    cli(f"{BATCH} 0.3")
    lot = Lot.open(RESULTS)
    part = lot.part("a.npy")
    old = json.loads(part.inspection.read_text())
    old["version"], old["scan"]["points"] = 3, 4009
    part.inspection.write_text(json.dumps(old))
    batch = part.batch() | {"inspection": file_hash(part.inspection)}
    part.record.write_text(json.dumps(part.recorded() | {"verdict": "pass", "points": 4009, "batch": batch}))
    assert lot.row("a.npy", Recipe())["verdict"] == "fail"
