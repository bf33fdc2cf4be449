"""The real window on a virtual screen, and a user who works it with real mouse and key events."""

import os
import shutil
import sys
import threading
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QScrollArea, QToolButton
from shiboken6 import isValid

from rakelight.core import samples
from rakelight.core.pipeline.inspector import Inspector
from rakelight.gui.main_window import MainWindow

POINTS = 12_000
PATIENCE_MS = 300_000
"""The first run compiles the kernels."""
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture(scope="session")
def qapp_args():
    """Starts Xvfb first, on a desktop too, where a hand on the mouse would disturb the tests."""
    if sys.platform == "linux" and shutil.which("Xvfb"):
        reading, writing = os.pipe()
        # It ends by itself when this process does. Ending it sooner would abort Qt.
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-terminate"]
        outputs = [(os.POSIX_SPAWN_DUP2, writing, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
        os.posix_spawnp("Xvfb", command, os.environ, file_actions=outputs)
        os.close(writing)
        with os.fdopen(reading) as announcement:
            os.environ.update(DISPLAY=f":{announcement.readline().strip()}", QT_QPA_PLATFORM="xcb")
        os.environ.pop("WAYLAND_DISPLAY", None)
    elif sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        pytest.fail("The window's tests need a display or Xvfb, which ./run test installs.")
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    return ["rakelight"]


@pytest.fixture
def new_user(qtbot, tmp_path, monkeypatch):
    """Each call starts the application afresh, with the preferences that the last one left."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))
    monkeypatch.chdir(tmp_path)
    users = []

    def start():
        users.append(User(qtbot))
        return users[-1]

    yield start
    for each in users:
        each.window.commands.saving.may_discard = lambda: True
        each.window.close()
        each.window.deleteLater()


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture(scope="session")
def part():
    return samples.generate("panel", POINTS)


@pytest.fixture
def scan_file(part, tmp_path):
    """Of unknown unit, with the true labels in a column."""
    path = tmp_path / "panel.csv"
    table = np.column_stack([part.scan.points, part.scan.fields["true_label"]])
    np.savetxt(path, table, "%.17g", ",", header="x,y,z,true_label", comments="")
    return path


@pytest.fixture
def inspecting(user, scan_file):
    """A user who has `scan_file` open."""
    user.window.open(scan_file)
    user.wait()
    assert user.document.defects
    return user


@pytest.fixture
def gate(monkeypatch):
    """While `gate.shut` is set, a detection waits, and can be cancelled. `gate.error` makes it fail."""
    run = Inspector.run

    class Gate:
        shut, waiting, error = threading.Event(), threading.Event(), None

    def gated(self, settings=None, *, progress=lambda *_: None, **changes):
        while Gate.shut.is_set():
            Gate.waiting.set()
            progress("Held", 0.5)
            threading.Event().wait(0.005)
        if Gate.error:
            raise Gate.error
        return run(self, settings, progress=progress, **changes)

    monkeypatch.setattr(Inspector, "run", gated)
    yield Gate
    Gate.shut.clear()


class User:
    """Events enter through the top-level window, so they reach only what is visible, enabled and on top."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = MainWindow()
        self.document, self.viewer, self.docks = self.window.document, self.window.viewer, self.window.docks
        self.view = self.viewer.widget
        with qtbot.waitExposed(self.window):
            self.window.show()
        self._activate(self.window)

    @property
    def result(self):
        return self.document.analysis.findings.result

    @property
    def selected(self):
        item = self.document.selection.current
        return item and item.defect

    def select(self, defect):
        self.document.selection.select(self.document.analysis.findings.item_among(defect.indices))

    @property
    def message(self):
        return self.window.banner.message.text() if self.window.banner.isVisible() else ""

    def wait(self, condition=None):
        condition = condition or (
            lambda: not (self.document.busy or self.viewer.busy or self.window.commands.lots.busy)
        )
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
        QApplication.processEvents()

    def press(self, widget, at, button=LEFT, modifier=PLAIN):
        QTest.mousePress(widget.window().windowHandle(), button, modifier, _place(widget, at))

    def move(self, widget, at):
        QTest.mouseMove(widget.window().windowHandle(), _place(widget, at))

    def release(self, widget, at, button=LEFT):
        QTest.mouseRelease(widget.window().windowHandle(), button, PLAIN, _place(widget, at))

    def click(self, widget, at=None):
        QApplication.processEvents()
        assert widget.isVisible()
        for column in self.window.findChildren(QScrollArea):
            if column.isAncestorOf(widget):
                column.ensureWidgetVisible(widget)
        QTest.mouseClick(
            widget.window().windowHandle(), LEFT, PLAIN, _place(widget, at or widget.rect().center())
        )

    def drag(self, widget, *corners, button=LEFT):
        self.press(widget, corners[0], button)
        for start, end in pairwise(corners):
            for share in (0.25, 0.5, 0.75, 1):
                self.move(widget, start + (end - start) * share)
        self.release(widget, corners[-1], button)

    def keys(self, keys):
        top = QApplication.activeModalWidget() or self.window
        self._activate(top)
        QTest.keySequence(top.windowHandle(), QKeySequence(keys))

    def fill(self, box, words, then="Return"):
        self.click(box)
        self.keys("Ctrl+A, Backspace")
        QTest.keyClicks(QApplication.focusWidget(), words)
        self.keys(then)

    def tool(self, title):
        self.click(next(each for each in self.window.findChildren(QToolButton) if each.text() == title))

    def choose(self, name, value):
        box = (QApplication.activeModalWidget() or self.window).findChild(QComboBox, name)
        self.click(box)
        self.wait(box.view().isVisible)
        for key in (Qt.Key.Key_Home, *[Qt.Key.Key_Down] * box.findData(value), Qt.Key.Key_Return):
            QTest.keyClick(box.view(), key)

    @contextmanager
    def answering(self, answer):
        """`answer` is called with the dialog that the block opens; a path is typed into a file dialog."""
        asked, timer = [], QTimer(interval=20)

        def look():
            if (dialog := QApplication.activeModalWidget()) and not asked:
                asked.append(dialog)
                try:
                    if callable(answer):
                        answer(dialog)
                    else:
                        name = dialog.findChild(QLineEdit, "fileNameEdit")
                        name.setText(str(answer))
                        QTest.keyClick(name, Qt.Key.Key_Return)
                    assert QApplication.activeModalWidget() is not dialog
                finally:
                    if isValid(dialog):
                        dialog.close()  # a failed answer must not hang the test

        timer.timeout.connect(look)
        timer.start()
        try:
            yield
            self.qtbot.waitUntil(lambda: bool(asked), timeout=60_000)
        finally:
            timer.stop()

    def handle(self, name):
        """A slider, and the place of its handle."""
        track = self.docks.detection.sliders[name].track
        return track, QPoint(8 + (track.width() - 16) * track.value() // track.maximum(), track.height() // 2)

    def where(self, point):
        x, y, _ = self.viewer.camera.project(np.array([point]))[:, 0]
        return QPoint(round(x), round(y))

    def pixels(self):
        """What OpenGL drew, without the legend and the numbers."""
        image = self.view.grabFramebuffer().convertToFormat(QImage.Format.Format_RGBA8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)

    def orange(self):
        red, green, blue = self.pixels().transpose(2, 0, 1)
        return np.count_nonzero((red > blue + 60) & (red > 1.5 * green))

    def _activate(self, top):
        """Again and again: with no window manager, a dialog that is closing may take the focus back."""
        if not top.isActiveWindow():
            self.qtbot.waitUntil(lambda: top.isActiveWindow() or bool(top.activateWindow()), timeout=60_000)


def _place(widget, at):
    return widget.mapTo(widget.window(), at)
