"""A section that stays closed until it is wanted."""

from PySide6.QtWidgets import QLayout, QToolButton, QWidget

from rakelight.gui.widgets.parts import column


class Fold(QWidget):
    def __init__(self, title: str, content: QLayout) -> None:
        super().__init__()
        self._title = title
        self._body = QWidget()
        self._body.setLayout(content)
        self.toggle = QToolButton()
        self.toggle.setCheckable(True)
        self.toggle.setProperty("role", "fold")
        self.toggle.toggled.connect(self._set_open)
        self.setLayout(column(self.toggle, self._body))
        self._set_open(False)

    def _set_open(self, is_open: bool) -> None:
        self.toggle.setText(f"{'▾' if is_open else '▸'} {self._title}")
        self._body.setVisible(is_open)
