"""How the window keeps up: xvfb-run -a -s "-screen 0 1366x768x24" python -m tests.benchmarks.window"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from rakelight.core import samples
from rakelight.core.settings import FRAMEWORKS
from rakelight.gui.main_window import MainWindow
from rakelight.gui.runner import wait_while
from tests.gui.fidgeting import fidget, pause

FIRST_FRAME = """
import os
from PySide6.QtCore import QSettings
from rakelight.gui import app, startup
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {folder!r})
def run(path, run=app._run):
    from rakelight.gui.main_window import MainWindow
    show = MainWindow.show
    MainWindow.show = lambda self: (self.viewer.widget.frameSwapped.connect(lambda: os._exit(0)), show(self))
    return run(path)
app._run = run
app.main()
"""


class Clock(QObject):
    """Notes when each frame reaches the screen, and how long the event loop is held up by anything else."""

    def __init__(self, window):
        super().__init__(window)
        self.frames, self.stall, self._last = [], 0.0, perf_counter()
        self.beat = QTimer(self, interval=5, timeout=self._note)
        window.installEventFilter(self)
        window.viewer.widget.frameSwapped.connect(self._on_frame)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.UpdateRequest:
            self._note()
        return False

    def longest_stall(self):
        """Since it was last asked."""
        stall, self.stall, self._last = self.stall, 0.0, perf_counter()
        return stall

    def seconds_to_show(self, act, done):
        """From `act` to the first frame that is drawn once `done` holds."""
        start = perf_counter()
        act()
        wait_while(lambda: not done())
        seen = len(self.frames)
        self.parent().update()
        wait_while(lambda: len(self.frames) == seen)
        return self.frames[seen] - start

    def _note(self):
        self.stall, self._last = max(self.stall, perf_counter() - self._last), perf_counter()

    def _on_frame(self):
        self._last = perf_counter()
        self.frames.append(self._last)


def tell(what, value, unit, target=""):
    print(f"{what:<52}{value:>9.3f} {unit:<5}{target}", flush=True)


def appearing(folder):
    times = []
    for _ in range(3):
        start = perf_counter()
        subprocess.run([sys.executable, "-c", FIRST_FRAME.format(folder=str(folder))], check=True)
        times.append(perf_counter() - start)
    tell("The window appears, median of 3", np.median(times), "s", "at most 3")


def opening(window, clock, folder, points):
    print(f"\n{points:,} points")
    np.save(folder / "scan.npy", samples.sample("panel", points).points)
    document, before, start = window.document, window.document.scan, perf_counter()
    clock.longest_stall()
    bare = clock.seconds_to_show(
        lambda: window.open(folder / "scan.npy"), lambda: document.scan is not before
    )
    tell("The bare scan on screen", bare, "s")
    analysis = document.analysis
    clock.seconds_to_show(lambda: None, lambda: analysis.preview or analysis.result or not document.busy)
    tell("First colours on screen", perf_counter() - start, "s", "at most 1.5 at a million")
    clock.seconds_to_show(lambda: None, lambda: analysis.result or not document.busy)
    tell("The whole scan's colours on screen", perf_counter() - start, "s")
    window.wait_until_idle()
    tell("Longest stall while opening", clock.longest_stall(), "s", "at most 0.1")


def sliding(window, clock):
    analysis = window.document.analysis
    for framework in reversed(FRAMEWORKS):
        window.document.switch(framework)
        window.wait_until_idle()
        for name, slider in window.docks.detection.sliders.items():
            times = []
            for _ in range(3):
                act = partial(slider.track.setValue, slider.track.value() + 15)
                times.append(
                    clock.seconds_to_show(act, lambda: analysis.preview or analysis.colours_are_current)
                )
                window.wait_until_idle()
            tell(f"New colours, {framework}, {name}, median of 3", np.median(times), "s", "at most 0.3")
    tell("Longest stall while sliding", clock.longest_stall(), "s", "at most 0.1")


def orbiting(window, clock):
    handle, middle = window.windowHandle(), window.viewer.widget.geometry().center()
    QTest.mouseMove(handle, middle)
    wait_while(lambda: not window.readout.text())
    QTest.mousePress(handle, Qt.MouseButton.LeftButton, pos=middle)
    first = len(clock.frames)
    for step in range(1, 61):
        at = middle + QPoint(round(60 * np.sin(step / 10)), step)
        seen = len(clock.frames)
        QTest.mouseMove(handle, at)
        wait_while(lambda seen=seen: len(clock.frames) == seen)
    gaps = [later - earlier for earlier, later in pairwise(clock.frames[first:])]
    QTest.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=at)
    window.wait_until_idle()
    tell("Frames while orbiting", 1 / np.mean(gaps), "/s", "at least 20")
    tell("Longest stall while pointing and orbiting", clock.longest_stall(), "s", "at most 0.1")


def zooming(window, clock):
    viewer = window.viewer
    for factor in (2, 4):
        viewer.move(viewer.camera.zoomed(factor, *np.divide(viewer.camera.size, 2)))
        seconds = clock.seconds_to_show(lambda: None, lambda: not viewer.busy)
        tell(f"The full surface after zooming, {len(viewer.drawn.rows):,} points", seconds, "s")
    viewer.fit()
    window.wait_until_idle()


def idling(clock):
    pause(1)
    clock.beat.stop()
    loop, start = QEventLoop(), process_time()
    QTimer.singleShot(5000, loop.quit)
    loop.exec()
    tell("Processor time in 5 idle seconds", process_time() - start, "s", "none")
    clock.beat.start()


def enduring(window):
    from rakelight.core.inspection.findings import inspect

    print("\nEndurance")
    document = window.document
    window.open_sample(points=20_000)
    window.wait_until_idle()
    fidget(window, np.random.default_rng(0), 1000)
    fresh = inspect(document.scan, document.state.settings, edits=document.state.edits).result
    differing = np.count_nonzero(fresh.labels != document.analysis.findings.result.labels)
    tell("Labels unlike a fresh run's after 1,000 moves", differing, "", "none")
    held = []
    for turn in range(50):
        window.open_sample(list(samples.SAMPLES)[turn % len(samples.SAMPLES)], 100_000)
        window.wait_until_idle()
        held.append(megabytes("VmRSS"))
    tell("Memory over scans 11 to 20 of 50, median", np.median(held[10:20]), "MB")
    tell("Memory over scans 41 to 50, median", np.median(held[40:]), "MB", "no more")


def megabytes(name):
    """As Linux counts them."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith(name)), np.nan)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=1_000_000, help="of the scan that is tuned; 0 skips it")
    parser.add_argument(
        "--large", type=int, default=10_000_000, help="of the scan that is only opened; 0 skips it"
    )
    parser.add_argument("--endurance", action="store_true", help="also make 1,000 moves and open 50 scans")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        appearing(folder)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, name)
        QApplication([])
        window = MainWindow()
        clock = Clock(window)
        window.show()
        window.open_sample()  # so that no figure includes compiling
        window.wait_until_idle()
        clock.beat.start()
        if options.points:
            opening(window, clock, folder, options.points)
            sliding(window, clock)
            orbiting(window, clock)
            zooming(window, clock)
            idling(clock)
        if options.endurance:
            enduring(window)
        if options.large:
            opening(window, clock, folder, options.large)
            tell("Most memory held", megabytes("VmHWM"), "MB")
        window.close()


if __name__ == "__main__":
    main()
