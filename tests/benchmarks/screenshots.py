"""The manual's pictures: xvfb-run -a -s "-screen 0 1366x768x24" python -m tests.benchmarks.screenshots"""

import tempfile
from pathlib import Path

from PIL import Image, ImageOps
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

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


def tour(window):
    document, docks, viewer, correcting = (
        window.document,
        window.docks,
        window.viewer,
        window.commands.correcting,
    )
    window.open_sample()
    shoot(window, "opened")

    viewer.set_look(view="surface", raking=True, numbers=False)
    shoot(window, "raking")

    viewer.set_look(view="labels", raking=False, numbers=True)
    docks.defects.show()
    document.select(max(document.defects, key=lambda defect: defect.area))
    shoot(window, "window")

    docks.defects.hide()
    document.select(None)
    correcting.tools["Lasso"].trigger()
    pause(0.2)
    drag(window, (0.02, 0.2), (0.2, 0.15), (0.19, 0.5), (0.15, 0.95), (0.02, 0.95))
    correcting.tools["Paint"].trigger()
    drag(window, (0.52, 0.56), (0.55, 0.6))
    shoot(window, "correcting")

    correcting.undo.trigger()
    window.tools.toggleViewAction().trigger()
    docks.defects.show()
    docks.limits.show()
    docks.plots.setCurrentWidget(docks.plots.histogram)
    viewer.set_look(view="deviation")
    document.update(
        tolerances=document.state.tolerances.changed(max_depth_mm=0.6), notes="Batch 7, left side"
    )
    shoot(window, "verdict")
    document.mark_saved(None)


def main():
    IMAGES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        QApplication([])
        window = MainWindow()
        window.commands.viewing.set_theme("dark")
        window.resize(1366, 740)
        window.show()
        tour(window)
        window.close()


if __name__ == "__main__":
    main()
