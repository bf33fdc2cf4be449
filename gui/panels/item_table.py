"""The list of findings with its filters. Its selection is the document's."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableView

from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.tolerances import KINDS
from rakelight.gui.document import Document
from rakelight.gui.panels.item_model import COLUMNS, OUTCOMES, ItemModel
from rakelight.gui.widgets.parts import chooser, list_rows

PADDING = 16
WIDEST_COLUMN = 34
"""In digits."""
STATES = {
    "All but design": ("defect", "confirmed", "suspect", "dismissed"),
    "To review": ("defect", "suspect"),
    "Defects": ("defect", "confirmed"),
    "Suspects": ("suspect",),
    "Dismissed": ("dismissed",),
    "Design": ("design",),
    "Everything": ("defect", "confirmed", "suspect", "dismissed", "design"),
}
Flag = QItemSelectionModel.SelectionFlag


class ItemTable(QTableView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("defects")
        self.setAccessibleName("Defects")
        self._document, self._selection, self._following = document, document.selection, False
        outcomes = [(name, words.capitalize()) for name, words in OUTCOMES.items() if name]
        self.filters = (
            chooser("state_filter", [(name, name) for name in STATES], self._on_filter),
            chooser(
                "kind_filter",
                [(None, "Any kind"), *((kind, kind.capitalize()) for kind in KINDS)],
                self._on_filter,
            ),
            chooser("verdict_filter", [(None, "Any verdict"), *outcomes], self._on_filter),
        )
        self.rows = ItemModel(self)
        self.rows.wanted = self._wanted
        self.setModel(self.rows)
        list_rows(self)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.selectionModel().selectionChanged.connect(self._on_selection)
        self.rows.modelReset.connect(self._on_reset)
        document.changed.connect(self._refresh)
        self._selection.changed.connect(self._follow_selection)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt's first step would pass over the first row, and never reach an only one."""
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up) and not self.selectionModel().hasSelection():
            self.selectRow(0)
        else:
            super().keyPressEvent(event)

    def _wanted(self, item: Item) -> bool:
        state, kind, outcome = (box.currentData() for box in self.filters)
        return item.state in STATES[state] and kind in (None, item.kind) and outcome in (None, item.outcome)

    def _on_filter(self, chosen: object) -> None:
        """What is no longer listed is no longer selected, so that no key acts on what cannot be seen."""
        self.rows.show(self.rows.findings)
        self._selection.select(*filter(self._wanted, self._selection.items))

    def _refresh(self) -> None:
        """While new findings are on their way, the old ones stay, faded."""
        analysis = self._document.analysis
        self.rows.outdated = analysis.findings is None
        if analysis.latest is not self.rows.findings:
            self.rows.show(analysis.latest)
        self.viewport().update()

    def _on_reset(self) -> None:
        self._fit_columns()
        self._selection.set_listed(self.rows.items)
        self._follow_selection()

    def _fit_columns(self) -> None:
        """Qt's own fit would leave room for a sort arrow in every column, and push the last out of sight."""
        rows, width = self.rows, self.fontMetrics().horizontalAdvance
        count = len(rows.items)
        for place, column in enumerate(COLUMNS):
            self.setColumnHidden(place, not rows.has(column))
            if rows.has(column):
                words = str(rows.headerData(place, Qt.Orientation.Horizontal)).splitlines()
                sampled = range(0, count, 1 + count // 100)
                # A remark takes whatever room is left.
                words += [
                    str(rows.data(rows.index(row, place))) for row in sampled if column.name != "remark"
                ]
                words += ["confirmed"] if column.name == "state" else []  # so that reviewing moves nothing
                self.setColumnWidth(place, min(max(map(width, words)), width("0" * WIDEST_COLUMN)) + PADDING)

    def _follow_selection(self) -> None:
        if self._following:
            return
        self._following = True
        places, chosen = {item: row for row, item in enumerate(self.rows.items)}, QItemSelection()
        indices = [self.rows.index(places[item], 0) for item in self._selection.items if item in places]
        for index in indices:
            chosen.select(index, index)
        self.selectionModel().select(chosen, Flag.ClearAndSelect | Flag.Rows)
        if indices:
            across = self.horizontalScrollBar().value()
            self.selectionModel().setCurrentIndex(indices[-1], Flag.NoUpdate)
            self.scrollTo(indices[-1])
            self.horizontalScrollBar().setValue(across)
        self._following = False

    def _on_selection(self) -> None:
        if not self._following:
            self._following = True
            items = [self.rows.items[index.row()] for index in self.selectionModel().selectedRows()]
            if len(items) == 1:
                self._selection.visit(items[0])
            else:
                self._selection.select(*items)
            self._following = False
