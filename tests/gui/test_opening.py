"""The questions that files raise, and what reading one again keeps."""

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

from rakelight.core import read
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.io import ReadOptions

HEIGHTS = np.random.default_rng(0).normal(5000, 2, (60, 80)).round()


def apply_recipe(user, path, **options):
    Recipe(read=ReadOptions(**options)).save(path)
    with user.answering(path):
        user.window.commands.recipes.apply.trigger()
    user.wait()


def test_only_what_a_height_map_leaves_out_is_asked_for(user, tmp_path):
    np.savetxt(tmp_path / "all.csv", HEIGHTS, "%d", ",", header="Pitch: 0.25 mm\nUnit: um")
    user.window.open(tmp_path / "all.csv")
    user.wait()
    assert (QApplication.activeModalWidget(), user.document.scan.unit) == (None, "µm")

    def give_pitch(dialog):
        assert (list(dialog.numbers), dialog.unit.isVisible()) == (["pitch", "pitch_y", "no_data"], False)
        user.fill(dialog.numbers["pitch"], "250")

    np.savetxt(tmp_path / "some.csv", HEIGHTS, "%d", ",", header="Unit: um")
    with user.answering(give_pitch):
        user.window.open(tmp_path / "some.csv")
    user.wait()
    assert user.document.scan.unit == "µm"
    assert np.array_equal(user.document.scan.points, read(tmp_path / "all.csv").points)


def test_a_depth_image_takes_its_cameras_intrinsics(user, tmp_path):
    def give_camera(dialog):
        user.choose("sense", "camera")
        assert not dialog.numbers["pitch"].isVisible()
        user.fill(dialog.numbers["height_scale"], "0.1")
        assert "all four" in dialog.fault.text()
        for box, value in zip(dialog.intrinsics.values(), ("500", "510", "39,5", "29.5"), strict=True):
            user.fill(box, value)

    Image.fromarray(HEIGHTS.astype(np.uint16)).save(tmp_path / "depth.png")
    with user.answering(give_camera):
        user.window.open(tmp_path / "depth.png")
    user.wait()
    expected = read(tmp_path / "depth.png", intrinsics=(500, 510, 39.5, 29.5), height_scale=0.1)
    assert np.array_equal(user.document.scan.points, expected.points)


def test_a_recipe_keeps_edits_but_never_lays_them_on_an_overwritten_file(inspecting, scan_file, tmp_path):
    user, document = inspecting, inspecting.document
    document.edit("Reject", document.state.edits.reject(document.defects[0], user.result))
    edits = document.state.edits
    apply_recipe(user, tmp_path / "a.toml", unit="mm")
    assert (document.scan.unit, document.state.edits) == ("mm", edits)

    scan_file.write_text(scan_file.read_text().replace("true_label", "true_label\n# another part"))
    apply_recipe(user, tmp_path / "b.toml", unit="cm")
    assert "has changed" in user.message
    assert (document.scan.unit, document.state.edits) == ("mm", edits)


def test_a_recipe_cannot_overrule_a_files_unit_though_the_user_can(user, scan_file, tmp_path):
    scan_file.write_text("# unit: m\n" + scan_file.read_text())
    user.window.open(scan_file)
    user.wait()
    user.choose("unit", "cm")
    assert user.document.state.scan.reopen().unit == "cm"
    apply_recipe(user, tmp_path / "a.toml", unit="mm")
    assert "states its unit as m, and mm was given" in user.message
    assert user.document.scan.unit == "cm"


def test_an_export_offers_its_labels(inspecting, tmp_path):
    user, document = inspecting, inspecting.document
    edits = document.state.edits.reject(document.defects[0], user.result)
    document.edit("Correct", edits.paint(np.arange(20)).exclude(np.arange(100, 150)))
    user.window.export(tmp_path / "labelled.ply")
    user.wait()
    labels, excluded = user.result.labels, document.state.edits.excluded

    user.window.open(tmp_path / "labelled.ply")
    user.wait()
    assert not np.array_equal(user.result.labels, labels)
    user.click(user.window.banner.remedy)
    user.wait()
    assert np.array_equal(user.result.labels, labels)
    assert document.state.edits.excluded == excluded
    document.history.undo()
    assert not document.state.edits.painted
