"""A box for a number that may be left empty."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.numbers import plain


class NumberEdit(QLineEdit):
    def __init__(self, name: str, title: str, placeholder: str, tip: str | None = None) -> None:
        super().__init__(placeholderText=placeholder)
        self.setObjectName(name)
        self.setAccessibleName(title)
        self.setToolTip(tip or "")
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._kept: tuple[str, float | None] = "", None

    def value(self) -> float | None:
        """A comma is a decimal comma."""
        words = self.text().strip()
        try:
            return float(words.replace(",", ".").replace("−", "-")) if words else None
        except ValueError:
            raise RakelightError(f"{self.accessibleName()} must be a plain number, not {words!r}.") from None

    def set_value(self, value: float | None) -> None:
        self.setText("" if value is None else f"{value:.12g}")

    def set_scaled(self, value: float | None, size: float) -> None:
        """Show a value in a unit that is `size` times the one in which it is kept."""
        self.setText("" if value is None else plain(value / size, 6 if size != 1 else 12))
        self.setCursorPosition(0)
        self._kept = self.text(), value

    def scaled_value(self, size: float) -> float | None:
        """What `set_scaled` was given, unrounded, until something else is typed."""
        if self.text() == self._kept[0]:
            return self._kept[1]
        return None if (value := self.value()) is None else float(f"{value * size:.12g}")
