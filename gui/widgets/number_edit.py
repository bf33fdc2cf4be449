"""A box for a number that may be left empty."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from rakelight.core.errors import RakelightError


class NumberEdit(QLineEdit):
    def __init__(self, name: str, title: str, placeholder: str, tip: str | None = None) -> None:
        super().__init__(placeholderText=placeholder)
        self.setObjectName(name)
        self.setAccessibleName(title)
        self.setToolTip(tip or "")
        self.setAlignment(Qt.AlignmentFlag.AlignRight)

    def value(self) -> float | None:
        """A comma is a decimal comma."""
        words = self.text().strip()
        try:
            return float(words.replace(",", ".").replace("−", "-")) if words else None
        except ValueError:
            raise RakelightError(f"{self.accessibleName()} must be a plain number, not {words!r}.") from None

    def set_value(self, value: float | None) -> None:
        self.setText("" if value is None else f"{value:.12g}")
