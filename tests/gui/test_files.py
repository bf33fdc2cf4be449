import json

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from rakelight.core import read
from rakelight.core.inspection.recipe import Recipe
from rakelight.gui import preferences

Button = QMessageBox.StandardButton


@pytest.fixture
def height_map(tmp_path):
    y, x = np.mgrid[:90, :120]
    heights = np.random.default_rng(0).normal(30_000, 10, x.shape) - 400 * np.exp(
        -((x - 70) ** 2 + (y - 30) ** 2) / 30
    )
    Image.fromarray(heights.astype(np.uint16)).save(tmp_path / "plate.png")
    return tmp_path / "plate.png"


@pytest.fixture
def saved(inspecting, tmp_path):
    """An inspection with an edit."""
    inspecting.document.edit("Paint", inspecting.document.state.edits.paint(np.arange(20)))
    with inspecting.answering(tmp_path / "kept.rakelight"):
        inspecting.keys("Ctrl+S")
    return tmp_path / "kept.rakelight"


def test_a_bad_file_gets_a_sentence_and_the_open_scan_stays(inspecting, tmp_path):
    user, labels = inspecting, inspecting.result.labels
    (tmp_path / "empty.ply").touch()
    user.window.open(tmp_path / "empty.ply")
    user.wait()
    assert user.message == "empty.ply: The file is empty."
    assert np.array_equal(user.result.labels, labels)


def test_a_scan_that_cannot_be_inspected_is_not_called_sound(user, tmp_path):
    np.save(tmp_path / "few.npy", np.random.default_rng(0).random((5, 3)))
    user.window.open(tmp_path / "few.npy")
    user.window.export(tmp_path / "out.ply")
    assert "points" in user.message
    assert user.docks.summary.headline.text() == "No result"
    assert not (tmp_path / "out.ply").exists()


def test_a_dropped_file_opens_and_is_listed_as_recent(user, scan_file):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(scan_file)])
    for kind in (QDragEnterEvent, QDropEvent):
        buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        event = kind(QPointF(700, 400), Qt.DropAction.CopyAction, data, *buttons)
        QApplication.sendEvent(user.window.windowHandle(), event)
    user.wait()
    assert user.document.scan.path == scan_file
    assert preferences.recent() == [scan_file]


def test_a_height_map_asks_for_its_scale_and_remembers_it(user, height_map, tmp_path):
    def give_scale(dialog):
        user.fill(dialog.numbers["pitch"], "-1")
        assert dialog.fault.text() == "Pixel pitch must be above 0."
        user.choose("unit", "mm")
        user.fill(dialog.numbers["pitch"], "0,5")
        assert dialog.numbers["height_scale"].value() == 0.01
        assert "is a guess" in dialog.fault.text()
        user.fill(dialog.numbers["height_scale"], "0.002")

    for answer in (give_scale, lambda dialog: user.keys("Return")):
        with user.answering(answer):
            user.window.open(height_map)
        user.wait()
        assert user.document.scan.unit == "mm"
        assert np.array_equal(
            user.document.scan.points, read(height_map, pitch=0.5, height_scale=0.002).points
        )

    user.window.export(tmp_path / "mask.png")
    with Image.open(tmp_path / "mask.png") as mask:
        assert mask.getpixel((70, 30)) == 255


def test_an_ambiguous_table_asks_for_its_columns(user, part, tmp_path):
    table = np.c_[part.scan.points[:, ::-1], part.deviation]
    np.savetxt(tmp_path / "odd.csv", table, "%.17g", ",", header="up,across,along,gap", comments="")

    def pick(dialog):
        user.choose("x", "along")
        user.click(dialog.buttons.buttons()[0])
        assert dialog.fault.text() == "Choose three different columns."
        user.choose("z", "up")
        user.click(dialog.buttons.buttons()[0])

    with user.answering(pick):
        user.window.open(tmp_path / "odd.csv")
    user.wait()
    assert np.array_equal(user.document.scan.points, part.scan.points)


def test_the_other_exports(inspecting, tmp_path):
    user = inspecting
    anomalies, reference, mask, table, _, picture = user.window.commands.exporting.others
    assert not mask.isEnabled()
    for action, name in ((anomalies, "a"), (reference, "r 1.5"), (table, "t.json"), (picture, "p.png")):
        with user.answering(tmp_path / name):
            action.trigger()
    user.wait()
    points = user.document.scan.points
    assert np.array_equal(read(tmp_path / "a.ply").points, points[user.result.labels])
    assert np.allclose(read(tmp_path / "r 1.5.ply").points, user.result.reference(points))
    assert len(json.loads((tmp_path / "t.json").read_text())["defects"]) == len(user.document.defects)
    with Image.open(tmp_path / "p.png") as image:
        red, _, blue = np.array(image.convert("RGB"), int).T
    assert np.count_nonzero(red > blue + 60) == pytest.approx(user.orange(), rel=0.3)


def test_the_open_scan_is_never_overwritten(inspecting, scan_file):
    before = scan_file.read_bytes()
    inspecting.window.export(scan_file)
    assert "never overwritten" in inspecting.message
    assert scan_file.read_bytes() == before


def test_a_moved_scan_is_located_again(inspecting, saved, scan_file, tmp_path):
    user, edits = inspecting, inspecting.document.state.edits
    moved = scan_file.rename(tmp_path / "elsewhere.csv")
    user.window.open(saved)
    user.wait()
    assert "no longer at" in user.message
    with user.answering(moved):
        user.click(user.window.banner.remedy)
    user.wait()
    assert (user.document.scan.path, user.document.state.edits, user.message) == (moved, edits, "")


def test_a_changed_scan_is_noticed(inspecting, saved, scan_file):
    user = inspecting
    scan_file.write_text(scan_file.read_text() + "0,0,9,0\n")
    user.window.open(saved)
    user.wait()
    assert "has changed" in user.message
    user.click(user.window.banner.remedy)
    user.wait()
    assert not user.document.state.edits.painted
    assert user.document.path is None


def test_closing_with_unsaved_edits_asks_first(inspecting, saved):
    user, before = inspecting, saved.read_text()
    user.keys("Ctrl+Z")
    with user.answering(lambda box: user.click(box.button(Button.Cancel))):
        user.keys("Ctrl+Q")
    assert user.window.isVisible()
    assert saved.read_text() == before
    with user.answering(lambda box: user.click(box.button(Button.Save))):
        user.keys("Ctrl+Q")
    assert not user.window.isVisible()
    assert "painted" in before
    assert "painted" not in saved.read_text()


def test_a_recipe_carries_settings_tolerances_and_unit(inspecting, scan_file, tmp_path):
    user, recipes = inspecting, inspecting.window.commands.recipes
    user.choose("unit", "mm")
    user.document.tune(lam=7)
    user.document.update(tolerances=user.document.state.tolerances.changed(max_depth_mm=0.2))
    state = user.document.state
    with user.answering(tmp_path / "wing.toml"):
        recipes.save.trigger()
    user.window.open(scan_file)
    user.wait()
    assert Recipe.load(tmp_path / "wing.toml").settings.lam == 7
    assert user.document.state != state
    with user.answering(tmp_path / "wing.toml"):
        recipes.apply.trigger()
    user.wait()
    assert user.document.state == state
    assert user.docks.summary.verdict.text() == "Fail"


def test_the_layout_and_theme_are_remembered(new_user):
    first = new_user()
    first.tool("Tolerances")
    first.window.commands.viewing.themes["light"].trigger()
    first.window.close()
    second = new_user()
    assert second.docks.limits.isVisible()
    assert second.pixels().min() > 200


def test_the_error_of_a_file_is_not_hidden_by_that_of_the_open_scan(user, tmp_path):
    np.save(tmp_path / "few.npy", np.random.default_rng(0).random((20, 3)))
    (tmp_path / "empty.ply").touch()
    user.window.open(tmp_path / "few.npy")
    user.wait()
    assert "20" in user.message
    user.window.open(tmp_path / "empty.ply")
    user.wait()
    assert "empty.ply" in user.message
