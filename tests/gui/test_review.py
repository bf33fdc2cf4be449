"""Reviewing, with real keys and clicks."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from rakelight.core.defects.defect import Feature, Gap, Suspect
from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.report.wording import remarks
from rakelight.gui.panels.item_model import COLUMNS
from rakelight.gui.viewer import views


def states(user):
    return {item.label: item.state for item in user.document.selection.listed}


def cells(user, name):
    rows, place = user.docks.table.rows, [column.name for column in COLUMNS].index(name)
    return [rows.data(rows.index(row, place)) for row in range(rows.rowCount())]


@pytest.fixture
def hail(user, tmp_path):
    """A plate with 36 dents, of which the 9 in one corner are twice as deep."""
    rng = np.random.default_rng(0)
    flat = np.mgrid[:180, :180].reshape(2, -1).T + rng.uniform(-0.3, 0.3, (180**2, 2))
    # Jittered and uneven, so that they are not taken for a pattern.
    centres = np.mgrid[15:180:30, 15:180:30].reshape(2, -1).T + rng.uniform(-6, 6, (36, 2))
    depth = sum(
        (1.3 if (centre < 90).all() else 0.5)
        * rng.uniform(0.9, 1.1)
        * np.cos(np.pi / 2 * (np.linalg.norm(flat - centre, axis=1) / 6).clip(0, 1)) ** 2
        for centre in centres
    )
    table = np.c_[flat, rng.normal(0, 0.02, len(flat)) - depth]
    np.savetxt(tmp_path / "hail.xyz", table, header="Units: mm")
    user.window.open(tmp_path / "hail.xyz")
    user.wait()
    user.choose("unit", "mm")
    user.keys("Esc")
    user.wait()
    assert len(user.document.defects) == 36
    return user


@pytest.fixture
def featured(user, scan_file, monkeypatch):
    """The panel, on which the detection also reports a suspect, two features, a gap and twins."""
    run = Inspector.run

    def more(self, *arguments, **options):
        found, points = run(self, *arguments, **options), self.scan.points

        def disc(x, y):
            rows = np.flatnonzero(np.linalg.norm(points[:, :2] - (x, y), axis=1) < 8)
            return rows, points[rows[np.linalg.norm(points[rows, :2] - (x, y), axis=1).argmin()]]

        (rows, at), gap, rivets = disc(20, -30), disc(90, -50), [disc(x, 45) for x in (0, 30)]
        suspect = Suspect(3.0, at, rows, "It has flat faces.")

        def measure(labels):
            first, *others = found.measure(labels)
            section = replace(first.section, twins=(first.section.reference,))
            return replace(
                first, at_least=True, twins=(points[rivets[0][0]],), find_section=lambda: section
            ), *others

        return replace(
            found,
            measure=measure,
            find_suspects=lambda settled: () if settled[rows].any() else (suspect,),
            find_features=lambda: tuple(Feature(rows, 0.9, at, 1) for rows, at in rivets),
            find_gaps=lambda: (Gap(gap[0], 4.0, gap[1]),),
        )

    monkeypatch.setattr(Inspector, "run", more)
    user.window.open(scan_file)
    user.wait()
    user.choose("unit", "mm")
    user.keys("Esc, Ctrl+D")
    user.wait()
    return user


def shows(user, point, colour):
    spot = user.where(point)
    seen = user.pixels()[spot.y(), spot.x()]
    return np.allclose(seen / seen.max(), np.divide(colour, max(colour)), atol=0.08)


def test_one_key_for_each_decides_it_and_no_number_changes(hail):
    user, places = hail, {item.label: item.position for item in hail.document.selection.listed}
    assert (len(places), len(user.viewer.overlay.markers)) == (36, 10)
    user.keys("J")
    user.wait()
    assert (user.where(places["1"]) - user.view.rect().center()).manhattanLength() <= 3
    for key in "CXX" * 12 + "X":  # with no wait for the answers, and one key too many
        user.keys(key)
    user.wait()
    assert list(states(user).values()) == ["confirmed", "dismissed", "dismissed"] * 12
    assert sorted(defect.number for defect in user.document.defects) == list(range(1, 37, 3))

    user.fill(user.docks.detection.sliders["lam"].box, f"{1.3 * user.result.settings.lam:.2f}")
    user.keys("Esc, Ctrl+Z")
    user.wait()
    assert states(user)["36"] == "defect"
    assert all(
        np.linalg.norm(each.position - places[each.label]) < 3 for each in user.document.selection.listed
    )

    user.window.commands.reviewing.renumber.trigger()
    user.wait()
    assert [defect.number for defect in user.document.defects] == list(range(1, 14))
    user.keys("Ctrl+Z")
    user.wait()
    assert states(user)["36"] == "defect"


def test_all_like_this_go_at_once_and_the_list_filters(hail):
    user = hail
    user.keys("K, A")
    assert len(user.docks.table.selectionModel().selectedRows()) == 27
    user.keys("X")
    user.wait()
    user.choose("state_filter", "To review")
    assert list(states(user)) == list("123456789")
    user.choose("state_filter", "Dismissed")
    user.keys("Ctrl+A, R")
    user.wait()
    assert len(user.document.defects) == 36

    user.choose("state_filter", "Defects")
    user.keys("Ctrl+T")
    user.fill(user.docks.tolerances.boxes["max_depth_mm"], "0.9")
    user.wait()
    user.choose("verdict_filter", "fail")
    assert len(states(user)) == 9
    user.choose("kind_filter", "scratch")
    assert states(user) == {}


def test_merge_split_rename_and_comment_are_undone_and_saved(hail, new_user, tmp_path):
    user = hail
    user.keys("Ctrl+D")
    user.wait()
    user.keys("F")
    first, second = (item.position for item in user.document.selection.listed[:2])
    user.click(user.view, user.where(first))
    at = user.view.mapTo(user.window, user.where(second))
    QTest.mouseClick(
        user.window.windowHandle(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier, at
    )
    user.keys("M")
    user.wait()
    assert (len(user.document.defects), user.selected.number) == (35, 1)

    middle, across = (first + second) / 2, np.cross(second - first, (0, 0, 1))
    user.keys("V")
    for side in (-1, 1):
        user.click(user.view, user.where(middle + side * 8 * across / np.linalg.norm(across)))
    user.wait()
    assert sorted(defect.number for defect in user.document.defects) == list(range(1, 37))

    user.keys("Esc, J, 4")
    user.wait()

    def comment(dialog):
        user.keys("End")
        QTest.keyClicks(QApplication.focusWidget(), "Old repair")
        user.keys("Return")

    with user.answering(comment):
        user.keys("F2")
    user.wait()
    assert (cells(user, "kind")[0], cells(user, "remark")[0]) == ("scratch", "Old repair")
    with user.answering(tmp_path / "hail"):
        user.keys("Ctrl+S")
    before = [cells(user, name) for name in ("number", "kind", "remark", "area")]
    user.keys("Ctrl+Z, Ctrl+Z, Ctrl+Z")
    user.wait()
    assert (len(user.document.defects), cells(user, "remark")[0]) == (35, "")

    user = new_user()
    user.window.open(tmp_path / "hail.rakelight")
    user.wait()
    assert [cells(user, name) for name in ("number", "kind", "remark", "area")] == before
    assert user.message == ""


def test_limits_by_kind_are_undone_and_stay_for_the_next_scan(inspecting):
    user, panel = inspecting, inspecting.docks.tolerances
    user.choose("unit", "mm")
    user.wait()
    kind = user.document.defects[0].kind
    user.keys("Ctrl+T")
    user.fill(panel.boxes["max_depth_mm"], "5")
    user.choose("limits_for", kind)
    assert (panel.boxes["max_depth_mm"].text(), panel.boxes["max_depth_mm"].placeholderText()) == ("", "5")
    user.fill(panel.boxes["max_depth_mm"], "0.2")
    user.wait()
    assert {item.kind for item in user.document.selection.listed if item.outcome == "fail"} == {kind}
    assert user.docks.summary.coverage.toolTip().startswith("This scan can verify")
    tolerances = user.document.state.tolerances
    user.keys("Esc, Ctrl+Z")
    assert (panel.boxes["max_depth_mm"].text(), user.document.state.tolerances.max_depth_mm) == ("", 5)
    user.keys("Ctrl+Y")
    user.window.open_sample("pipe", 5000)
    user.wait()
    assert not user.document.state.tolerances.are_set
    user.click(user.window.banner.remedy)
    user.wait()
    assert user.document.state.tolerances == tolerances
    assert not user.document.modified


def test_a_suspect_is_shown_and_decided(featured):
    user, suspect = featured, featured.result.suspects[0]
    assert shows(user, suspect.position, views.MARKS[1][1])
    assert shows(user, user.result.gaps[0].position, views.MARKS[2][1])
    assert "assessed, 1 suspect" in user.docks.summary.coverage.text()
    assert "The scan has 1 gap" in " ".join(remarks(user.document.scan, user.document.analysis.findings))
    assert (cells(user, "depth")[-1], cells(user, "remark")[-1]) == ("3.00", "It has flat faces.")
    assert cells(user, "depth")[0].startswith("≥ ")
    user.document.selection.select(user.document.analysis.findings.item_among(suspect.indices))
    assert user.docks.reason.words.text().endswith(": It has flat faces.")
    user.document.selection.select(None)
    label = cells(user, "number")[-1]
    user.click(user.view, user.where(suspect.position))
    for key, state in (("C", "confirmed"), ("K, R", "suspect"), ("X", "dismissed")):
        user.keys(key)
        user.wait()
        assert states(user)[label] == state


def test_design_is_coloured_listed_and_can_be_called_a_defect(featured):
    user, count = featured, len(featured.document.defects)
    user.keys("Alt+7")
    assert shows(user, user.result.features[0].position, views.GROUPS[0])
    assert "G1: 2 alike, 0.90 mm high" in dict(user.window.stage.legend.swatches)
    user.choose("state_filter", "Design")
    user.keys("Esc, J, C")
    user.wait()
    assert (len(user.document.defects), len(user.document.selection.listed)) == (count + 1, 1)
    user.keys("Alt+8")
    assert user.window.stage.legend.ramp.title == "Detectable from"


def test_a_selected_defect_shows_its_twins(featured):
    user = featured
    user.click(user.view, user.where(user.document.defects[0].position))
    user.wait()
    ((outline, _),) = user.viewer.overlay.twins
    assert outline.toPolygon().containsPoint(
        user.where(user.result.features[0].position), Qt.FillRule.OddEvenFill
    )
    section = user.docks.plots.section
    assert np.allclose(section.twins.yData[:-1], section.reference.yData, equal_nan=True)


def test_the_signed_findings_are_kept_and_another_answer_is_shown_beside_them(
    inspecting, tmp_path, monkeypatch
):
    user, panel, count = inspecting, inspecting.docks.details, len(inspecting.document.defects)
    user.keys("Ctrl+Return")
    assert panel.boxes["operator"].hasFocus()
    user.fill(panel.boxes["serial"], "SN-7")
    user.fill(panel.boxes["operator"], "R. Roe", "Ctrl+Return")
    assert panel.status.text().startswith("Signed by R. Roe")
    with user.answering(tmp_path / "signed"):
        user.keys("Ctrl+S")
    with user.answering(tmp_path / "signed.html"):
        user.keys("Ctrl+R")
    user.wait()
    assert all(words in (tmp_path / "signed.html").read_text("utf-8") for words in ("SN-7", "Signed by"))

    run = Inspector.run

    def blind(self, *arguments, **options):
        found = run(self, *arguments, **options)
        return found.relabelled(found.labels & (found.defect_id != 1))

    monkeypatch.setattr(Inspector, "run", blind)
    monkeypatch.setattr("rakelight.core.inspection.reviewing.signing.version", lambda _: "9.0")
    user.window.open(tmp_path / "signed.rakelight")
    user.wait()
    assert user.message.startswith("Rakelight 9.0 finds otherwise than was signed by R. Roe")
    lines = []

    def read(dialog):
        table = dialog.findChild(type(user.docks.parts.table))
        lines.extend([table.item(row, side).text() for side in range(3)] for row in range(table.rowCount()))
        user.keys("Return")

    with user.answering(read):
        user.click(user.window.banner.remedy)
    assert len(lines) == 2 + count
    assert lines[2][::2] == ["No. 1", "none"]


def test_a_table_is_offered_for_removal_and_the_banner_covers_nothing(user, tmp_path):
    rng = np.random.default_rng(0)
    flat = rng.uniform(-50, 50, (12_000, 2))
    height = np.sqrt((30**2 - np.square(flat).sum(axis=1)).clip(0))
    np.save(tmp_path / "dome.npy", np.c_[flat, height + rng.normal(0, 0.02, len(flat))])
    user.window.open(tmp_path / "dome.npy")
    user.wait()
    stage = user.window.stage
    assert "table" in user.message
    assert stage.banner.geometry().bottom() < user.view.mapTo(stage, QPoint()).y()
    assert user.view.mapTo(stage, user.view.rect().bottomLeft()).y() < stage.legend.y()
    user.click(stage.banner.remedy)
    user.wait()
    assert user.document.scene.excluded[height == 0].all()
    assert user.message == ""
