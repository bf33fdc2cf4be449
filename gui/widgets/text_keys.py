"""Keeps the window's shortcuts working while a text box has the keys."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit, QWidget

CONTESTED = (Qt.Key.Key_D, Qt.Key.Key_E, Qt.Key.Key_K)
"""With Ctrl. On X11 a text box claims them for editing, so that Ctrl+E would not export."""


class TextKeys(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        for kind in (QAbstractSpinBox, QLineEdit, QPlainTextEdit):
            for box in window.findChildren(kind):
                box.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.modifiers() == Qt.KeyboardModifier.ControlModifier
            and event.key() in CONTESTED
        )


def take_typed_text() -> None:
    """A box hands over its number when it loses the focus, which a shortcut does not take from it."""
    if box := QApplication.focusWidget():
        box.clearFocus()
        box.setFocus()
