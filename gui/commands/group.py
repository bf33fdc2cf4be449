"""What every group of commands has."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow

from rakelight.gui.document import Document
from rakelight.gui.widgets.banner import Banner
from rakelight.gui.widgets.text_keys import take_typed_text

MESSAGE_MS = 10_000


class Group(QObject):
    def __init__(self, window: QMainWindow, document: Document, banner: Banner) -> None:
        super().__init__(window)
        self.window, self.document, self.banner = window, document, banner
        self._conditions: dict[QAction, Callable[[], object]] = {}
        document.changed.connect(self.refresh)
        document.selection.changed.connect(self.refresh)

    def action(
        self,
        title: str,
        run: Callable[[], object],
        keys: str | QKeySequence.StandardKey = "",
        glyph: str = "",
        tip: str = "",
        when: Callable[[], object] | None = lambda: True,
    ) -> QAction:
        """It is enabled while a scan is open and `when` holds or, if that is None, always."""
        action = QAction(title, self)
        action.triggered.connect(take_typed_text)
        action.triggered.connect(lambda: run())
        action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys))
        describe(action, glyph, tip)
        if when:
            self._conditions[action] = when
            action.setEnabled(False)
        return action

    def say(self, message: str) -> None:
        """Good news, which may go unread."""
        self.window.statusBar().showMessage(message, MESSAGE_MS)

    def refresh(self) -> None:
        for action, when in self._conditions.items():
            action.setEnabled(self.document.is_open and bool(when()))


def describe(action: QAction, glyph: str, tip: str = "", short: str = "") -> QAction:
    """`glyph` names a Material Design icon, which the theme draws. `short` is the title in a tool bar."""
    action.setProperty("glyph", glyph)
    action.setIconText(short or action.text().replace("&", "").rstrip("…"))
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip((tip or action.iconText()) + (f" ({keys})" if keys else ""))
    return action
