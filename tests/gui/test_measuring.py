"""Gauges and maps, with real keys and clicks."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF

from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.tolerances import Tolerances


def bell(r):
    return np.cos(np.pi / 2 * np.clip(r, 0, 1)) ** 2


def opened(user, path, points):
    np.save(path, points)
    user.window.open(path)
    user.wait()
    user.choose("unit", "mm")
    user.keys("Esc")
    user.wait()
    return user


@pytest.fixture
def plate(user, tmp_path):
    """With a dent 1.5 deep in its middle."""
    rng = np.random.default_rng(0)
    flat = rng.uniform(-40, 40, (20_000, 2))
    heights = rng.normal(0, 0.03, len(flat)) - 1.5 * bell(np.linalg.norm(flat, axis=1) / 10)
    opened(user, tmp_path / "plate.npy", np.c_[flat, heights]).keys("Ctrl+1")
    return user


@pytest.fixture
def pipe(user, tmp_path):
    """Half of one along x, with a dent 3.2 deep at x = 60 and 1 o'clock."""
    rng = np.random.default_rng(0)
    x, angle = rng.uniform(0, 160, 25_000), rng.uniform(-1.5, 1.5, 25_000)
    radius = 50 + rng.normal(0, 0.03, len(x)) - 3.2 * bell(np.hypot(x - 60, 50 * (angle - np.pi / 6)) / 14)
    return opened(user, tmp_path / "pipe.npy", np.c_[x, -radius * np.sin(angle), radius * np.cos(angle)])


def lay(user, key, *points):
    user.keys(key)
    for point in points:
        user.click(user.view, user.where(point))
    user.wait()
    return user.document.readings.value[-1]


def test_gauges_read_true_and_are_kept_reported_and_undone(plate, tmp_path):
    user, entries = plate, plate.docks.readings.list
    assert lay(user, "G", (-25, 0, 0), (25, 0, 0)).value == pytest.approx(1.5, rel=0.05)
    assert user.docks.plots.section.edge.isVisible()
    user.keys("F")
    assert lay(user, "D", (-15, -20, 0), (15, 20, 0)).value == pytest.approx(50, abs=1.2)
    assert [line.words for line in user.viewer.overlay.lines] == [
        each.figure("mm") for each in user.document.readings.value
    ]
    user.keys("Ctrl+G, Ctrl+G, Space")
    with user.answering(tmp_path / "plate"):
        user.keys("Ctrl+S")
    with user.answering(tmp_path / "plate.html"):
        user.keys("Ctrl+R")
    user.wait()
    kept = SavedInspection.load(tmp_path / "plate.rakelight").record.gauges
    assert [(each.kind, each.reported) for each in kept] == [("straightedge", True), ("distance", False)]
    report = (tmp_path / "plate.html").read_text("utf-8")
    assert user.document.readings.value[0].words("mm") in report
    assert "Distance 2" not in report
    user.keys("Backspace")
    assert entries.count() == 1
    user.keys("Ctrl+Z")
    assert entries.count() == 2


def test_keys_alone_lay_a_gauge_and_escape_gives_it_up(plate):
    user = plate
    user.keys("D, Return, Esc, Return")
    assert user.document.state.record.gauges == ()
    step = 0.05 * user.viewer.camera.span
    for keys in ("D, Return", *["Shift+Left"] * 4, "Return"):
        user.keys(keys)
    user.wait()
    assert user.document.readings.value[0].value == pytest.approx(4 * step, abs=1.2)


def test_the_form_comes_out_of_a_section(pipe):
    user, section = pipe, pipe.docks.plots.section
    user.keys("Ctrl+1")
    lay(user, "H", (60, 20, 45.8), (60, -40, 30))
    assert np.ptp(section.scan.yData) > 8
    user.keys("O")
    assert np.ptp(section.scan.yData) == pytest.approx(3.2, rel=0.15)
    user.keys("J")
    assert not np.nanmax(np.abs(section.reference.yData))


def test_the_colours_reach_the_deepest_defect_until_a_range_is_set(pipe):
    user, legend = pipe, pipe.window.stage.legend
    user.keys("Alt+2")
    assert 1 <= legend.ramp.high / user.document.defects[0].depth < 1.05
    before = user.pixels()
    user.fill(legend.range, "0,5")
    assert (legend.ramp.low, legend.ramp.high, user.document.state.record.colour_range) == (-0.5, 0.5, 0.5)
    assert (user.pixels() != before).any()
    user.keys("Esc, Ctrl+Z")
    assert (legend.range.text(), legend.ramp.high > 3) == ("", True)


def test_the_unrolled_map_is_linked_to_the_view_and_exported(pipe, tmp_path):
    user, flat, defect = pipe, pipe.window.stage.flat, pipe.document.defects[0]
    user.keys("U, Ctrl+D")
    user.wait()
    seen = user.viewer.camera.project(user.document.scan.points)[:2].T
    assert ((seen > 0) & (seen < user.view.size().toTuple())).all()
    assert user.document.analysis.findings.on_pipe[1].angle == pytest.approx(np.pi / 6, abs=0.03)
    place = flat.flat.value.place_of(defect.indices)
    assert place[0] == pytest.approx(60, abs=2)
    user.click(
        flat.plot.viewport(), flat.plot.mapFromScene(flat.plot.getViewBox().mapViewToScene(QPointF(*place)))
    )
    user.wait()
    assert user.selected is defect
    assert (user.where(defect.position) - user.view.rect().center()).manhattanLength() <= 3
    user.move(user.view, user.view.rect().center() + QPoint(1, 0))
    user.wait(lambda: len(flat.cross.data))
    assert np.ravel(flat.cross.getData()) == pytest.approx(place, abs=3)

    tabs = user.docks.plots.tabBar()
    user.click(tabs, tabs.tabRect(2).center())
    user.wait()
    assert np.nanmax(np.abs(user.docks.plots.axial.scan.yData)) == pytest.approx(3.2, rel=0.1)
    with user.answering(tmp_path / "map.csv"):
        next(each for each in user.window.commands.exporting.others if "grid" in each.text()).trigger()
    user.wait()
    grid = np.genfromtxt(tmp_path / "map.csv", delimiter=",", skip_header=1, encoding="utf-8-sig")
    assert np.nanmax(np.abs(grid[:, 2:])) == pytest.approx(3.2, rel=0.1)


def test_limits_are_typed_in_the_unit_of_the_scan(plate):
    user, panel = plate, plate.docks.tolerances
    user.choose("unit", "µm")
    user.keys("Esc, Ctrl+T")
    user.fill(panel.boxes["max_depth_mm"], "0,05")
    user.wait()
    assert (user.document.state.tolerances.max_depth_mm, panel.units["max_area_mm2"].text()) == (5e-5, "µm²")
    assert user.document.analysis.findings.defect_verdicts[1].reason.endswith("µm exceeds 0.05 µm.")
    user.choose("unit", "in")
    user.click(panel.boxes["max_depth_mm"])
    user.keys("Return")
    assert (user.document.state.tolerances.max_depth_mm, panel.units["max_depth_mm"].text()) == (5e-5, "in")


def test_a_gauges_limit_fails_a_signed_part_until_it_is_undone(plate, tmp_path):
    user, document = plate, plate.document
    document.update(tolerances=document.state.tolerances.changed(max_depth_mm=5))
    document.amend("", operator="R. Roe")
    lay(user, "G", (-25, 0, 0), (25, 0, 0))
    user.keys("Ctrl+Return")
    with user.answering(tmp_path / "passed.html"):
        user.keys("Ctrl+R")
    user.wait()
    assert "but has no limit and does not count" in (tmp_path / "passed.html").read_text("utf-8")

    user.fill(user.docks.readings.boxes["limit_mm"], "1,2")
    user.wait()
    assert user.docks.readings.list.item(0).text().startswith("Straightedge 1 ≤ 1.2 mm: fail")
    with user.answering(tmp_path / "plate"):
        user.keys("Ctrl+S")
    with user.answering(tmp_path / "failed.html"):
        user.keys("Ctrl+R")
    user.wait()
    saved, report = (
        SavedInspection.load(tmp_path / "plate.rakelight"),
        (tmp_path / "failed.html").read_text("utf-8"),
    )
    assert (saved.findings.verdict, saved.record.gauges[0].limit_mm) == ("fail", 1.2)
    assert "Limit: ≤ 1.2 mm" in report
    assert "R. Roe signed “pass”" in report
    user.keys("Esc, Ctrl+Z")
    user.wait()
    assert document.analysis.findings.verdict.outcome == "pass"


def test_numbers_start_from_one_until_a_person_refers_to_one(inspecting):
    user, document = inspecting, inspecting.document

    def numbers(**limits):
        document.update(tolerances=Tolerances(**limits))
        user.wait()
        return sorted(defect.number for defect in document.defects)

    user.choose("unit", "mm")
    user.wait()
    least = 0.99 * max(defect.length for defect in document.defects)
    assert len(numbers()) > 1
    longest = max(document.defects, key=lambda defect: defect.length)
    assert numbers(report_from_length_mm=least) == [1] != [longest.number]
    numbers()
    user.select(longest)
    assert numbers(report_from_length_mm=least) == [longest.number]
