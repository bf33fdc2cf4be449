"""A message above the 3D view. Unlike a dialog it stops nobody, and no script."""

import logging
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.source import printable
from rakelight.core.progress import Cancelled
from rakelight.gui.widgets.parts import button, label, row

NARROW = 60
"""In digits."""


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy = button("", self._apply_remedy)
        self._remedy: Callable[[], object] | None = None
        self._layout = row(self.message, row(self.remedy, button("Close", self.hide)))
        self._layout.setStretch(0, 1)
        self._layout.setContentsMargins(12, 8, 8, 8)
        self.setLayout(self._layout)
        self.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow view the buttons go below the message, which would otherwise push the part out."""
        narrow = self.width() < self.fontMetrics().horizontalAdvance("0" * NARROW)
        ways = self._layout.Direction
        self._layout.setDirection(ways.TopToBottom if narrow else ways.LeftToRight)

    def tell(self, message: str, remedy: tuple[str, Callable[[], object]] | None = None) -> None:
        """`remedy` is a button's title, and what it does."""
        self.message.setText(printable(message))
        title, self._remedy = remedy or ("", None)
        self.remedy.setText(title)
        self.remedy.setVisible(remedy is not None)
        self.show()

    def report(self, error: Exception, remedy: tuple[str, Callable[[], object]] | None = None) -> None:
        if isinstance(error, RakelightError):
            self.tell(str(error), remedy)
        elif isinstance(error, Cancelled):
            self.tell("Stopped before it was done.", remedy)
        elif isinstance(error, MemoryError):
            self.tell("There is not enough memory for this. Your edits are kept, and can be saved.", remedy)
        else:
            logging.getLogger("rakelight").error("Unexpected failure", exc_info=error)
            self.tell(f"Something went wrong ({error!r}). Your edits are kept, and can be saved.", remedy)

    def withdraw(self, remedy: Callable[[], object]) -> None:
        """Hide the message if `remedy` is its button, which is no longer needed."""
        if self._remedy == remedy:
            self.hide()

    def _apply_remedy(self) -> None:
        self.hide()
        if self._remedy:
            self._remedy()
