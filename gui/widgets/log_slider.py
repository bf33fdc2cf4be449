"""A logarithmic slider with a number box, an Auto reset and a line for its meaning."""

import math

from PySide6.QtCore import QEvent, QLocale, QPointF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QValidator
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QToolButton, QWidget

from rakelight.core.settings import Slider
from rakelight.gui.widgets.parts import STRETCH, column, label, row

STEPS, KEY_STEP, PAGE_STEP = 1000, 10, 100
DIGITS = 3
HANDLE_WIDTH = 16
"""As in the style sheet."""


class Track(QSlider):
    """A slider that can carry one tick."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(STEPS)
        self.setSingleStep(KEY_STEP)
        self.setPageStep(PAGE_STEP)
        self.tick: int | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.tick is not None:
            with QPainter(self) as painter:
                x = HANDLE_WIDTH / 2 + (self.width() - HANDLE_WIDTH) * self.tick / STEPS
                painter.setPen(QPen(self.palette().windowText().color(), 2))
                painter.drawLine(QPointF(x, 3), QPointF(x, self.height() - 3))
        super().paintEvent(event)


class _NumberBox(QDoubleSpinBox):
    """Shows no idle zeros, and takes a decimal comma as well as a point. Disabled, it is empty."""

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.EnabledChange:
            with QSignalBlocker(self):
                self.setValue(self.value())  # which writes the text afresh

    def textFromValue(self, value: float) -> str:
        if not self.isEnabled():
            return ""
        return f"{value:.{DIGITS}g}" if value < 10**DIGITS / 10 else f"{value:.0f}"

    def valueFromText(self, text: str) -> float:
        return super().valueFromText(self._plain(text))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        state, *_ = super().validate(self._plain(text), position)
        return state, text, position

    def _plain(self, text: str) -> str:
        return text.replace(",", "." if self.decimals() else "")


class LogSlider(QWidget):
    moved = Signal(object)
    """The user's new value, or None for automatic."""

    def __init__(self, name: str, spec: Slider) -> None:
        super().__init__()
        self._spec, self._span = spec, (spec.low, spec.high)
        self.track = Track()
        self.track.setObjectName(name)
        self.track.setAccessibleName(spec.label)
        self.track.valueChanged.connect(self._on_slide)
        self.box = _NumberBox(decimals=0 if spec.integer else 4, minimum=spec.low, maximum=spec.high)
        self.box.setLocale(QLocale.c())
        self.box.setAccessibleName(f"{spec.label} value")
        self.box.setKeyboardTracking(False)
        self.box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.box.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 12))
        self.box.valueChanged.connect(self._emit)
        self.auto = QToolButton()
        self.auto.setText("Auto")
        self.auto.setProperty("role", "auto")
        self.auto.setToolTip("Go back to the value chosen for this scan")
        self.auto.clicked.connect(lambda: self.moved.emit(None))
        self.meaning = label(role="note")
        title = row(label(spec.label, "heading"), STRETCH, self.auto, self.box)
        self.setLayout(column(title, self.track, self.meaning, gap=1))
        self._shown: float | None = None

    def display(self, value: float | None, automatic: float, tick: float | None = None) -> None:
        """Show a state, without emitting `moved`."""
        shown = automatic if value is None else value
        self._span = self._spec.span(automatic)
        with QSignalBlocker(self.track), QSignalBlocker(self.box):
            # The handle stays put if it already stands for the value, or rounding would fight the user.
            if self._value_at(self.track.value()) != shown and not self.track.isSliderDown():
                self.track.setValue(self._position_of(shown))
            if shown != self._shown:  # leave half-typed text alone
                self.box.setValue(shown)
        self._shown = shown
        self.auto.setEnabled(value is not None)
        self.track.tick = None if tick is None else self._position_of(tick)
        self.track.update()

    def _position_of(self, value: float) -> int:
        low, high = self._span
        return round(STEPS * math.log(min(max(value, low), high) / low) / math.log(high / low))

    def _value_at(self, position: int) -> float:
        low, high = self._span
        value = min(max(float(f"{low * (high / low) ** (position / STEPS):.{DIGITS}g}"), low), high)
        return round(value) if self._spec.integer else value

    def _on_slide(self, position: int) -> None:
        self._emit(self._value_at(position))

    def _emit(self, value: float) -> None:
        self.moved.emit(round(value) if self._spec.integer else value)
