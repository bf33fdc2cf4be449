"""A lot that is judged against itself, and what is carried to all its parts."""

import pytest
from PySide6.QtWidgets import QApplication

from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.report import pictures
from tests.lots import write_lot


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    monkeypatch.setattr(pictures, "OVERVIEW", (320, 240))
    monkeypatch.setattr(pictures, "CLOSE_UP", 60)


def listed(user):
    table = user.docks.parts.table
    return [(table.item(row, 0).text(), table.item(row, 1).text()) for row in range(table.rowCount())]


def set_limit(user):
    user.choose("unit", "mm")
    user.keys("Ctrl+T")
    user.fill(user.docks.tolerances.boxes["max_depth_mm"], "0.3", "Ctrl+L")
    user.wait()


def set_up(user, way):
    user.click(user.docks.parts.set_up)
    user.wait(QApplication.activeModalWidget)
    user.choose("compare_with", way)
    user.keys("Return")
    user.wait()


def test_one_set_up_ranks_a_lot_and_one_decision_serves_it_all(user, tmp_path):
    user.window.open(write_lot(tmp_path / "lot", table=True))
    user.wait()
    user.keys("T")
    user.wait()
    set_limit(user)
    set_up(user, "lot")
    assert listed(user)[:3] == [("p3.npy", "fail"), ("p1.npy", "fail"), ("unreadable.ply", "error")]
    assert {verdict for _, verdict in listed(user)[3:]} == {"inconclusive"}
    assert "most of the lot shares" in user.docks.summary.assumed.words.text()
    assert "most of the lot shares" not in user.docks.detection.notices.text()

    user.keys("Esc, J, X")
    user.wait()
    user.window.commands.whole_lot.keep.trigger()
    user.wait()
    assert [verdict for _, verdict in listed(user)] == ["fail", "fail", "error", "pass", "pass", "pass"]
    saved = SavedInspection.load(tmp_path / "lot/results/p4.npy.rakelight")
    assert saved.edits.excluded
    assert [each.comment for each in saved.edits.remarks] == ["Dismissed like a suspect of p0.npy."]


def test_a_set_up_removes_the_table_from_every_part_and_from_good_parts(user, tmp_path):
    folder = write_lot(tmp_path / "lot", (0, 0.6), table=True)
    user.window.open(folder)
    user.wait()
    assert not user.message
    set_limit(user)
    user.window.commands.nominals.choose([write_lot(tmp_path / "good", (0, 0, 0), table=True) / "p2.npy"])
    user.wait()
    user.window.commands.correcting.remove_table.trigger()
    user.wait()
    set_up(user, "own")
    edits = SavedInspection.load(folder / "results/p1.npy.rakelight").edits
    assert edits.excluded
    assert edits.nominal.exclude_table
    assert listed(user)[:2] == [("p0.npy", "pass"), ("p1.npy", "fail")]


def test_the_open_part_becomes_the_master_of_its_lot(user, tmp_path):
    user.window.open(write_lot(tmp_path / "lot", (0, 2, 0)))
    user.wait()
    set_limit(user)
    set_up(user, "master")
    with user.answering(tmp_path / "plate.toml"):
        user.click(user.window.banner.remedy)
    user.wait()
    assert listed(user)[1:3] == [("p1.npy", "fail"), ("p2.npy", "pass")]
    assert user.document.in_force.name == "plate"
