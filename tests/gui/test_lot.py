"""A lot of parts, with real keys and clicks."""

import numpy as np
import pytest

from rakelight.core.batch.lot import Lot
from rakelight.core.batch.queue import Turn
from rakelight.core.batch.summary import put_rows, read_rows
from rakelight.core.cli.batch_job import Job
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.io import ReadOptions


@pytest.fixture
def scans(tmp_path):
    """Plates with dents 0.6, 0 and 1 deep, and a file that is no scan."""
    (folder := tmp_path / "lot").mkdir()
    rng = np.random.default_rng(0)
    for name, depth in (("a", 0.6), ("b", 0), ("c", 1)):
        flat = rng.uniform(-40, 40, (6000, 2))
        dent = depth * np.cos(np.pi / 2 * (np.linalg.norm(flat, axis=1) / 9).clip(0, 1)) ** 2
        np.save(folder / f"{name}.npy", np.c_[flat, rng.normal(0, 0.02, len(flat)) - dent])
    (folder / "d.ply").write_text("no scan")
    return folder


def verdicts(user):
    table = user.docks.parts.table
    return [table.item(row, 1).text() for row in range(table.rowCount())]


def summarised(folder):
    return [row["verdict"] for row in sorted(read_rows(folder), key=lambda row: row["scan"])]


def test_a_folder_is_inspected_judged_and_corrected(user, scans):
    with user.answering(scans):
        user.keys("Ctrl+Shift+O")
    user.wait()
    assert verdicts(user) == ["inconclusive"] * 3 + ["error"]
    user.choose("unit", "mm")
    user.keys("Ctrl+T")
    user.fill(user.docks.tolerances.boxes["max_depth_mm"], "0.3", "Ctrl+L")
    user.wait()
    assert verdicts(user) == summarised(scans / "results") == ["fail", "pass", "fail", "error"]
    for stated in (user.docks.parts.criteria.text(), (scans / "results/summary.html").read_text("utf-8")):
        assert "depth 0.3 mm" in stated

    user.keys("Esc, J, X, Ctrl+PgDown")  # before the answer has come, and with no question about saving
    user.wait()
    assert user.document.state.scan.title == "b.npy"
    assert verdicts(user) == summarised(scans / "results") == ["pass", "pass", "fail", "error"]
    assert "<strong>PASS" in (scans / "results/a.npy.html").read_text("utf-8")
    user.keys("Ctrl+PgUp")
    user.wait()
    assert [item.state for item in user.document.selection.listed] == ["dismissed"]
    user.keys("J, R")
    assert user.window.close()
    assert summarised(scans / "results")[0] == "fail"


def test_the_results_of_a_batch_open_and_looking_changes_nothing(user, scans, tmp_path):
    (results := tmp_path / "out").mkdir()
    recipe = Recipe(tolerances={"max_depth_mm": 0.8}, read={"unit": "mm"})
    turns = (Turn(path.name, Job(path, recipe, results, None).run) for path in sorted(scans.iterdir()))
    put_rows(results, [turn.run() for turn in turns])
    before = {path: path.read_bytes() for path in results.iterdir()}
    user.window.open(results)
    user.wait()
    assert verdicts(user) == ["pass", "pass", "fail", "error"]
    table = user.docks.parts.table
    user.click(table.viewport(), table.visualItemRect(table.item(2, 0)).center())
    user.wait()
    assert (user.document.state.scan.title, user.docks.summary.verdict.text()) == ("c.npy", "Fail")
    assert {path: path.read_bytes() for path in results.iterdir()} == before
    user.keys("Esc, J, X")
    user.wait()
    assert summarised(results)[2] == "pass"
    user.keys("Ctrl+PgDown")
    user.wait()
    assert "d.ply has no results" in user.message


def test_the_verdict_of_a_scan_that_has_changed_does_not_stand(user, scans):
    user.window.open(scans)
    user.wait()
    (scans / "b.npy").write_bytes((scans / "c.npy").read_bytes())
    user.window.open(scans)
    user.wait()
    assert verdicts(user)[1] == summarised(scans / "results")[1] == "error"


def test_parts_are_listed_as_people_count_them(tmp_path):
    names = ["a2.ply", "A9.ply", "a10.ply", "b.ply"]
    for name in names:
        (tmp_path / name).touch()
    assert list(Lot.open(tmp_path).scans) == names


def batch(scans, results, **tolerances):
    results.mkdir()
    recipe = Recipe(tolerances=tolerances, read={"unit": "mm"})
    put_rows(results, [Job(scans / "a.npy", recipe, results, None).run()])
    return results


def limit(user, depth):
    user.keys("Ctrl+T")
    user.fill(user.docks.tolerances.boxes["max_depth_mm"], depth)
    user.wait()


def test_a_part_that_is_opened_alone_takes_its_report_and_its_row_along(user, scans, tmp_path):
    results = batch(scans, tmp_path / "out", max_depth_mm=0.8)
    user.window.open(results / "a.npy.rakelight")
    user.wait()
    limit(user, "0.3")
    user.document.amend("Name", operator="QA 2")
    user.keys("Ctrl+Return, Ctrl+S")
    user.wait()
    assert [(row["verdict"], row["signed_by"]) for row in read_rows(results)] == [("fail", "QA 2")]
    assert "<strong>FAIL" in (results / "a.npy.html").read_text("utf-8")

    user.window.open(results)
    user.wait()
    limit(user, "0.8")
    chip = user.docks.summary.verdict
    assert (chip.text(), chip.property("role")) == ("Not as signed", "inconclusive")
    assert "QA 2 signed “fail”" in user.message
    assert user.docks.tolerances.verdict.text() == "Not as signed"
    assert verdicts(user) == summarised(results) == ["fail"]
    assert user.docks.parts.table.item(0, 3).text() == "differs"
    user.keys("Ctrl+Return")
    user.wait()
    assert (chip.text(), user.message, verdicts(user)) == ("Pass", "", ["pass"])
    assert not list(results.glob("*earlier*"))


def test_a_scan_that_was_replaced_after_a_batch_can_be_inspected_anew(user, scans, tmp_path):
    results = batch(scans, tmp_path / "out", max_depth_mm=0.8)
    (scans / "a.npy").write_bytes((scans / "c.npy").read_bytes())
    user.window.open(results)
    user.wait()
    assert verdicts(user) == summarised(results) == ["error"]
    user.click(user.window.banner.remedy)
    user.wait()
    assert verdicts(user) == summarised(results) == ["fail"]


def test_a_part_that_does_not_fit_has_no_verdict_and_is_not_awaited(user, scans, tmp_path):
    results = batch(scans, tmp_path / "out", max_depth_mm=0.8)
    np.save(tmp_path / "small.npy", np.load(scans / "b.npy") / 20)
    user.window.open(results)
    user.wait()
    user.window.commands.nominals.choose([tmp_path / "small.npy"])
    user.wait()
    assert verdicts(user) == summarised(results) == ["error"]
    assert not (results / "a.npy.html").exists()
    user.document.edit("Exclude", user.document.state.edits.exclude(np.arange(50)))
    with user.answering(lambda _: user.keys("Return")):
        user.click(user.docks.parts.set_up)
    user.wait()
    assert user.docks.parts.tally.text() == "out: 1 error"
    user.window.commands.nominals.kinds[None].trigger()
    user.wait()
    assert verdicts(user) == summarised(results) == ["pass"]


def test_a_lot_of_the_same_size_asks_once_to_save_and_before_it_takes_the_limits(user, scans, tmp_path):
    np.save(tmp_path / "other.npy", np.load(scans / "b.npy"))
    for name in ("b.npy", "d.ply"):
        (scans / name).unlink()
    user.window.open(tmp_path / "other.npy")
    user.wait()
    user.document.update(tolerances=user.document.state.tolerances.changed(max_count=5))
    saving, asked = user.window.commands.saving, []
    saving.may_discard = lambda: not asked.append(True)
    user.window.open(scans)
    user.wait()
    assert (len(asked), verdicts(user)) == (1, ["inconclusive"] * 2)
    assert "Judge this part as other.npy was judged? Limits:" in user.message
    user.click(user.window.banner.remedy)
    user.wait()
    assert verdicts(user) == ["pass"] * 2


def test_a_change_reaches_every_part_even_if_the_window_is_closed_at_once(new_user, scans, tmp_path):
    (results := tmp_path / "out").mkdir()
    (scans / "c.npy").write_bytes((scans / "a.npy").read_bytes())
    recipe = Recipe(tolerances={"max_depth_mm": 2}, read={"unit": "mm"})
    put_rows(results, [Job(scans / f"{name}.npy", recipe, results, None).run() for name in "abc"])
    user = new_user()
    user.window.open(results)
    user.wait()
    assert summarised(results) == ["pass"] * 3
    user.keys("Ctrl+T")
    user.fill(user.docks.tolerances.boxes["max_depth_mm"], "0.3")
    assert verdicts(user) == ["…"] * 3
    assert user.window.close()
    assert "pass" not in summarised(results)[::2]

    user = new_user()
    user.window.open(results)
    user.wait()
    assert verdicts(user) == summarised(results) == ["fail", "pass", "fail"]
    assert len({row["limits"] for row in read_rows(results)}) == 1


def test_a_lot_keeps_its_recipe_for_scans_that_come_later(user, scans):
    later = (scans / "c.npy").rename(scans.parent / "c.npy")
    user.window.open(scans)
    user.wait()
    user.choose("unit", "mm")
    limit(user, "0.3")
    user.document.tune(lam=12)
    user.wait()
    later.rename(scans / "c.npy")
    user.window.open(scans)
    user.wait()
    assert verdicts(user) == ["fail", "pass", "fail", "error"]
    assert {Lot.open(scans).part(f"{name}.npy").saved().settings.lam for name in "abc"} == {12}


def test_the_scale_of_one_height_map_serves_its_lot(user, tmp_path):
    (folder := tmp_path / "maps").mkdir()
    dent = 600 * np.exp(-(np.mgrid[-40:40, -40:40] ** 2).sum(axis=0) / 40)
    for seed in range(2):
        np.save(folder / f"{seed}.npy", np.random.default_rng(seed).normal(2000, 10, (80, 80)) - seed * dent)
    user.window.open(folder)
    user.wait()
    user.window.commands.opening.read_again(ReadOptions(pitch=0.5, height_scale=0.001, unit="mm"))
    user.wait()
    limit(user, "0.3")
    assert verdicts(user) == ["pass", "fail"]
    [depth] = (row["max_depth"] for row in read_rows(folder / "results") if row["scan"] == "1.npy")
    assert float(depth) == pytest.approx(0.6, abs=0.1)
