"""One-line makers of the pieces that panels share. A `role` picks a rule of the style sheet."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSlider,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

GAP = 6
STRETCH = None
"""In a row or a column: the spare room goes here."""

Item = QWidget | QLayout | None


def label(words: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Its text is never taken for markup, so it may hold a file's name."""
    widget = QLabel(words, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def say(widget: QLabel, words: str) -> None:
    """An empty label takes no room."""
    widget.setText(words)
    widget.setVisible(bool(words))


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def button(words: str, pressed: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(words)
    widget.setToolTip(tip)
    widget.clicked.connect(lambda: pressed())
    return widget


def tool(action: QAction, style: Qt.ToolButtonStyle = Qt.ToolButtonStyle.ToolButtonIconOnly) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setToolButtonStyle(style)
    return widget


def chooser(
    name: str, options: Iterable[tuple[object, str]], chosen: Callable[..., object] | None = None
) -> QComboBox:
    """`options` are values with their titles. `chosen` hears only of the user's own choices."""
    widget = QComboBox()
    widget.setObjectName(name)
    widget.setAccessibleName(name.replace("_", " "))
    for value, title in options:
        widget.addItem(title, value)
    if chosen:
        widget.activated.connect(lambda: chosen(widget.currentData()))
    return widget


def choose(widget: QComboBox, value: object) -> None:
    widget.setCurrentIndex(max(0, widget.findData(value)))


def slider(title: str, low: int, high: int, step: int, moved: Callable[[int], object]) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setAccessibleName(title)
    widget.setToolTip(title)
    widget.setRange(low, high)
    widget.setSingleStep(step)
    widget.setPageStep(3 * step)
    widget.valueChanged.connect(moved)
    return widget


def list_rows(table: QTableView) -> None:
    """Make a table a plain list, of which one row can be selected."""
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(table.SelectionBehavior.SelectRows)
    table.setSelectionMode(table.SelectionMode.SingleSelection)
    table.setHorizontalScrollMode(table.ScrollMode.ScrollPerPixel)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 9)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setStretchLastSection(True)


def row(*items: Item, gap: int = GAP) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, gap, 0)


def column(*items: Item, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margin)


def _filled(layout: QBoxLayout, items: Iterable[Item], gap: int, margin: int) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
