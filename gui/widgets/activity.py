"""What the worker is doing, with a button to stop it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QToolButton, QWidget

from rakelight.gui.runner import Runner
from rakelight.gui.widgets.parts import label, row

SHOW_AFTER_MS = 200
"""Quicker work would only flicker."""


class Activity(QWidget):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.stage = label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self.stop = QToolButton()
        self.stop.setText("Stop")
        self.stop.clicked.connect(lambda: runner.cancel())
        self.setLayout(row(self.stage, self._bar, self.stop, gap=10))
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the 3D view would change its size
        self.setSizePolicy(policy)
        self._delay = QTimer(self, singleShot=True, interval=SHOW_AFTER_MS)
        self._delay.timeout.connect(self.show)
        runner.progressed.connect(self._on_progress)
        runner.idle.connect(self._delay.stop)
        runner.idle.connect(self.hide)
        self.hide()

    def _on_progress(self, stage: str, done: float) -> None:
        if stage:
            self.stage.setText(f"{stage}…")
        self._bar.setValue(round(100 * done))
        if self.isHidden() and not self._delay.isActive():
            self._delay.start()
