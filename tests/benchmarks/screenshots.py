"""The manual's pictures: xvfb-run -a -s "-screen 0 1366x768x24" python -m tests.benchmarks.screenshots"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageOps
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy.spatial import KDTree

from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.reviewing.signing import sign
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.report.page import write_report
from rakelight.gui.main_window import MainWindow
from tests.gui.fidgeting import pause

IMAGES = Path(__file__).parents[2] / "docs" / "images"
LARGEST = 400_000
"""Bytes."""


def shoot(window, name):
    for _ in range(2):  # a panel that has just opened changes the view's size
        pause(0.2)
        window.wait_until_idle()
    path = IMAGES / f"{name}.png"
    window.grab().save(str(path))
    with Image.open(path) as grabbed:
        picture = grabbed.convert("RGB")
    for bits in (8, 7, 6):
        ImageOps.posterize(picture, bits).save(path, optimize=True)
        if path.stat().st_size < LARGEST:
            break
    print(f"{path.name}: {path.stat().st_size / 1000:.0f} kB")


def drag(window, *corners):
    """`corners` are shares of the view's width and height."""
    view = window.viewer.widget
    places = [
        view.mapTo(window, QPoint(round(x * view.width()), round(y * view.height()))) for x, y in corners
    ]
    QTest.mousePress(window.windowHandle(), Qt.MouseButton.LeftButton, pos=places[0])
    for place in places[1:]:
        QTest.mouseMove(window.windowHandle(), place)
    QTest.mouseRelease(window.windowHandle(), Qt.MouseButton.LeftButton, pos=places[-1])
    window.wait_until_idle()


def dented_pipe():
    """The upper half of a straight one, along x."""
    rng = np.random.default_rng(0)
    x, angle = rng.uniform(0, 300, 70_000), rng.uniform(-1.6, 1.6, 70_000)
    radius = rng.normal(80, 0.04, len(x))
    for at, turned, reach, depth in ((110, 0.4, 26, 2.6), (215, -0.5, 14, 1.3), (245, 0.9, 9, 0.5)):
        radius -= (
            depth * np.cos(np.pi / 2 * (np.hypot(x - at, 80 * (angle - turned)) / reach).clip(0, 1)) ** 2
        )
    return np.c_[x, -radius * np.sin(angle), radius * np.cos(angle)]


def tour(window, folder):
    document, docks, viewer = window.document, window.docks, window.viewer
    correcting = window.commands.correcting
    window.open_sample()
    shoot(window, "opened")

    viewer.set_look(view="surface", raking=True, numbers=False)
    shoot(window, "raking")

    viewer.set_look(view="labels", raking=False, numbers=True)
    correcting.tools["Lasso"].trigger()
    pause(0.2)
    drag(window, (0.02, 0.2), (0.2, 0.15), (0.19, 0.5), (0.15, 0.95), (0.02, 0.95))
    correcting.tools["Paint"].trigger()
    drag(window, (0.52, 0.56), (0.55, 0.6))
    shoot(window, "correcting")

    document.history.setIndex(0)
    window.tools.toggleViewAction().trigger()
    window.wait_until_idle()
    window.commands.reviewing.renumber.trigger()
    docks.limits.show()
    viewer.set_look(view="deviation")
    document.update(tolerances=document.state.tolerances.changed(max_depth_mm=0.6))
    shoot(window, "verdict")

    docks.limits.hide()
    docks.defects.show()
    viewer.set_look(view="labels")
    document.selection.select(largest(document))
    shoot(window, "window")

    report(window, folder)
    limits = document.state.tolerances
    document.update(tolerances=Tolerances())  # The next parts are no panels.
    window.open_sample("gear")
    window.wait_until_idle()
    tooth = max(
        (each for each in document.selection.listed if each.defect and each.defect.twins),
        key=lambda each: np.linalg.norm(each.position - viewer.scene.surface.centre),
    )
    document.selection.select(tooth)
    viewer.fit(viewer.camera.facing(tooth.normal + np.array([0, 0, 0.6])))
    shoot(window, "twins")

    docks.defects.hide()
    window.open_sample("riveted")
    viewer.set_look(view="design")
    shoot(window, "design")

    docks.defects.show()
    np.save(folder / "pipe.npy", dented_pipe())
    window.open(folder / "pipe.npy")
    window.wait_until_idle()
    document.set_unit("mm")
    document.update(tolerances=limits)
    window.wait_until_idle()
    viewer.set_look(view="deviation")
    window.commands.viewing.map.trigger()
    dent, along = largest(document), document.analysis.findings.pipe.axes[0]
    start, end = KDTree(document.scan.points).query(dent.position + np.outer([-1, 1], dent.length * along))[1]
    document.amend("", gauges=[Gauge(kind="straightedge", start=start, end=end)])
    document.selection.select(gauge=0)
    shoot(window, "map")
    document.mark_saved(None)


def report(window, folder):
    """Its first two pages, side by side."""
    document = window.document
    record = sign(Record(part="Wing panel", serial="0417", operator="QA 2"), document.analysis.findings)
    findings = replace(document.analysis.findings, record=record)
    write_report(folder / "report.pdf", document.scan, document.state.scan, findings)
    pages = pypdfium2.PdfDocument(folder / "report.pdf")
    spread = np.hstack([pages[number].render(scale=1.15).to_pil().convert("RGB") for number in range(2)])
    pages.close()
    Image.fromarray(spread).save(IMAGES / "report.png", optimize=True)


def largest(document):
    return max(document.selection.listed, key=lambda item: item.defect.area if item.defect else 0)


def main():
    IMAGES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        QApplication([])
        window = MainWindow()
        window.commands.viewing.set_theme("dark")
        window.resize(1366, 740)
        window.show()
        tour(window, Path(folder))
        window.close()


if __name__ == "__main__":
    main()
