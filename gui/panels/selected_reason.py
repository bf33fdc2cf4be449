"""Under the list: why the selected mark is a suspect."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from rakelight.core.report.wording import named
from rakelight.gui.document import Document
from rakelight.gui.widgets.parts import column, label, say


class SelectedReason(QWidget):
    """The Remark column has room for only the first words."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._selection, self.words = document.selection, label(wrap=True)
        self.words.setMargin(4)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setLayout(column(self.words))
        for changed in (self._selection.changed, self._selection.listed_changed):
            changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        item = self._selection.current
        say(self.words, f"{named(item)}: {item.reason}" if item and item.state == "suspect" else "")
