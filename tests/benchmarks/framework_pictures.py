"""The pictures of frameworks.md: xvfb-run -a python -m tests.benchmarks.framework_pictures"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from rakelight.gui.main_window import MainWindow
from tests.benchmarks.screenshots import IMAGES, shoot
from tests.detection.shapes import NOISE, dent, graded
from tests.gui.fidgeting import pause


def grounds():
    """Plates with the damage that each framework is best at."""
    rng = np.random.default_rng(0)
    x, y = np.mgrid[-50:50:0.5, -50:50:0.5].reshape(2, -1) + rng.uniform(-0.1, 0.1, (2, 40_000))
    r, turn = np.hypot(x - 5, y - 3), np.arctan2(y - 3, x - 5)
    heights = {
        "outlines": -0.4 * (r < 12 + 3 * np.sin(3 * turn) + 2 * np.sin(11 * turn)),
        "faint": dent(11, 1.5 * NOISE)(x - 5, y - 3),
        "texture": 0.1 * np.sin(1.8 * x + 0.6 * y) * np.clip(r - 11, 0, 1),
    }
    return {name: np.c_[x, y, rng.normal(z, NOISE)] for name, z in heights.items()}


def save(name, *widgets):
    """Side by side, in few colours."""
    parts = [Image.fromqpixmap(each).convert("RGB") for each in widgets]
    joined = Image.fromarray(np.hstack(parts))
    joined.resize((900, 900 * joined.height // joined.width)).quantize(256, Image.Quantize.MAXCOVERAGE).save(
        IMAGES / name, optimize=True
    )


def opened(window, folder, name, points):
    np.save(folder / f"{name}.npy", points)
    window.open(folder / f"{name}.npy")
    window.wait_until_idle()


def tour(window, folder):
    for name, points in grounds().items():
        opened(window, folder, name, points)
        window.commands.tuning.compare.trigger()
        window.wait_until_idle()
        dialog = QApplication.activeModalWidget()
        dialog.resize(1100, 600)
        pause(2)
        save(f"best-{name}.png", dialog.views.grab())
        dialog.reject()

    opened(window, folder, "wavy", graded()[0])
    window.viewer.set_look(view="reference", numbers=False)
    stages = []
    for smoothness in (0.01, 100):
        window.document.tune(smoothness=smoothness)
        window.wait_until_idle()
        stages.append(window.stage.grab())
    save("stiffening.png", *stages)

    window.document.tune(smoothness=None)
    window.viewer.set_look(view="labels", numbers=True)
    window.docks.detection.sliders["k"].track.setSliderDown(True)
    shoot(window, "neighbourhood")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, temporary)
        application, main = QApplication([]), MainWindow()
        main.resize(1366, 768)
        main.show()
        tour(main, Path(temporary))
        main.close()
