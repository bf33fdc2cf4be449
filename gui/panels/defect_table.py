"""The list of defects, whose selection is the document's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPalette
from PySide6.QtWidgets import QApplication, QTableView

from rakelight.core.defects.defect import Defect
from rakelight.core.inspection import numbers
from rakelight.core.report import wording
from rakelight.gui import text, theme
from rakelight.gui.document import Document
from rakelight.gui.widgets.parts import list_rows

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
TOP = QModelIndex()
PADDING = 16
ARROWS = {Qt.SortOrder.AscendingOrder: " ▴", Qt.SortOrder.DescendingOrder: " ▾"}


@dataclass(frozen=True)
class Column:
    name: str
    """An attribute of `Defect`, or "verdict"."""
    title: str
    tip: str
    power: int = 0
    """Of the unit of length."""


COLUMNS = (
    Column("number", "No.", "Deepest first"),
    Column("kind", "Kind", "✎ marks a defect that was painted or trimmed by hand"),
    Column("verdict", "Verdict", "Against the tolerances"),
    Column("depth", "Depth", "Or height, from a reference fitted to the surroundings", 1),
    Column("length", "Length", "Along the defect, following its curve", 1),
    Column("width", "Width", "Across the defect", 1),
    Column("width_to_depth", "Width/\ndepth", "Low for a sharp defect, high for a gentle one"),
    Column("area", "Area", "On the reference surface", 2),
    Column("volume", "Volume", "Between the scan and the reference", 3),
    Column("position", "Position", "x, y and z of the deepest point", 1),
)
WORDS = ("kind", "verdict", "position")
"""Columns that are aligned left."""


class DefectModel(QAbstractTableModel):
    """It sorts its own rows: a proxy would call back into Python for every comparison."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.findings: Findings | None = None
        self.defects: list[Defect] = []
        self.outdated = False
        self._order = (0, Qt.SortOrder.AscendingOrder)

    def show(self, findings: "Findings | None") -> None:
        self.beginResetModel()
        self.findings, self.defects = findings, list(findings.result.defects if findings else ())
        name, descending = COLUMNS[self._order[0]].name, self._order[1] == Qt.SortOrder.DescendingOrder
        self.defects.sort(key=lambda defect: self._value(defect, name), reverse=descending)
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        self.show(self.findings)

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.defects)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        column = COLUMNS[section]
        if role == Role.DisplayRole:
            own = self.findings.unit if self.findings else None
            unit = own if own and column.name == "position" else numbers.shown_unit(own)[0]
            arrow = ARROWS[self._order[1]] if section == self._order[0] else ""
            return column.title + arrow + (f"\n{unit}{text.POWERS[column.power]}" if column.power else "")
        if role == Role.TextAlignmentRole:
            return _side(column) | Qt.AlignmentFlag.AlignTop
        return column.tip if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        defect, column, findings = self.defects[index.row()], COLUMNS[index.column()], self.findings
        if findings is None:
            return None
        if role == Role.DisplayRole:
            return self._words(defect, column.name, findings)
        if role == Role.TextAlignmentRole:
            return _side(column) | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ForegroundRole and self.outdated:
            return QApplication.palette().color(QPalette.ColorRole.Mid)
        if role == Role.ForegroundRole and column.name == "verdict":
            return QColor(theme.current().of_outcome(findings.defect_verdicts[defect.number].outcome))
        if role == Role.ToolTipRole and column.name == "verdict":
            return findings.defect_verdicts[defect.number].reason
        return None

    def _value(self, defect: Defect, name: str) -> Any:
        if name == "verdict":
            return self.findings and self.findings.defect_verdicts[defect.number].outcome
        return defect.position.tolist() if name == "position" else getattr(defect, name)

    def _words(self, defect: Defect, name: str, findings: "Findings") -> str:
        value = self._value(defect, name)
        if name == "position":
            return text.position(value, findings.result.facts.spacing)
        if name == "kind" and defect.number in findings.corrected:
            return f"{value} ✎"
        return str(value) if name in ("number", *WORDS) else wording.measures(defect, findings.unit)[name]


def _side(column: Column) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignLeft if column.name in WORDS else Qt.AlignmentFlag.AlignRight


class DefectTable(QTableView):
    chosen = Signal(object)
    """The user selected this defect's row."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("defects")
        self.setAccessibleName("Defects")
        self._document, self._following = document, False
        self.rows = DefectModel(self)
        self.setModel(self.rows)
        list_rows(self)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.selectionModel().selectionChanged.connect(self._on_selection)
        self.rows.modelReset.connect(self._fit_columns)
        self.rows.modelReset.connect(self._follow_selection)
        document.changed.connect(self._refresh)
        document.selection_changed.connect(self._follow_selection)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt's first step would pass over the first row, and never reach an only one."""
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up) and not self.selectionModel().hasSelection():
            self.selectRow(0)
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        """While new findings are on their way, the old ones stay, faded."""
        analysis = self._document.analysis
        self.rows.outdated = analysis.findings is None
        if analysis.findings is not self.rows.findings and (analysis.findings or analysis.result is None):
            self.rows.show(analysis.findings)
        self.viewport().update()

    def _fit_columns(self) -> None:
        """Qt's own fit would leave room for a sort arrow in every column, and push the last out of sight."""
        rows, width = self.rows, self.fontMetrics().horizontalAdvance
        judged = rows.findings and rows.findings.tolerances.are_set
        for place in range(len(COLUMNS)):
            words = str(rows.headerData(place, Qt.Orientation.Horizontal)).splitlines()
            words += [
                str(rows.data(rows.index(row, place)))
                for row in range(0, len(rows.defects), 1 + len(rows.defects) // 20)
            ]
            self.setColumnHidden(place, COLUMNS[place].name == "verdict" and not judged)
            self.setColumnWidth(place, max(map(width, words)) + PADDING)

    def _follow_selection(self) -> None:
        self._following = True
        if (selected := self._document.selected) and selected in self.rows.defects:
            self.selectRow(self.rows.defects.index(selected))
        else:
            self.clearSelection()
        self._following = False

    def _on_selection(self) -> None:
        if not self._following:
            rows = self.selectionModel().selectedRows()
            defect = self.rows.defects[rows[0].row()] if rows else None
            self._document.select(defect)
            if defect:
                self.chosen.emit(defect)
