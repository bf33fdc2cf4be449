"""The rows and columns of the list of findings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from rakelight.core.inspection import numbers
from rakelight.core.inspection.judging.items import Item
from rakelight.core.report import wording
from rakelight.gui import theme

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
TOP = QModelIndex()
ARROWS = {Qt.SortOrder.AscendingOrder: " ▴", Qt.SortOrder.DescendingOrder: " ▾"}
OUTCOMES = {"fail": "fail", "inconclusive": "may fail", "pass": "pass", None: ""}
"""Worst first."""


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    tip: str
    power: int = 0
    """Of the unit of length."""


PIPE = (
    Column("axial", "Axial", "Along the pipe from the start of the scan", 1),
    Column("clock", "Clock", "Looking along the axis, with 12 at the top"),
    Column("axial_extent", "Along", "Extent along the axis", 1),
    Column("circumferential_extent", "Around", "Extent around the pipe", 1),
    Column("depth_share", "Depth\n% of ⌀", "Depth as a share of the diameter"),
)
COLUMNS = (
    Column("number", "No.", "It stays through edits and slider moves. G is a group of features"),
    Column("state", "State", "A person confirms or dismisses defects and suspects"),
    Column("kind", "Kind", "✎ marks a defect that was painted or trimmed by hand"),
    Column("verdict", "Verdict", "Against the tolerances"),
    Column("depth", "Depth", "Or height, ± its uncertainty. ≥ marks one that was measured only in part", 1),
    Column("length", "Length", "Along the defect, following its curve", 1),
    Column("width", "Width", "Across the defect", 1),
    *PIPE,
    Column("position", "Position", "x, y and z of the deepest point", 1),
    Column("remark", "Remark", "Your comment, or why a suspect is not called a defect"),
    Column("width_to_depth", "Width/\ndepth", "Low for a sharp defect, high for a gentle one"),
    Column("area", "Area", "On the reference surface", 2),
    Column("volume", "Volume", "Between the scan and the reference", 3),
)
WORDS = ("state", "kind", "verdict", "remark", "position")
"""Columns that are aligned left."""


class ItemModel(QAbstractTableModel):
    """It sorts and filters its own rows: a proxy would call back into Python for every comparison."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.findings: Findings | None = None
        self.items: list[Item] = []
        self.outdated = False
        self.wanted: Callable[[Item], bool] = lambda _: True
        self._order = (0, Qt.SortOrder.AscendingOrder)

    def show(self, findings: "Findings | None") -> None:
        self.beginResetModel()
        self.findings, self.items = findings, list(filter(self.wanted, findings.items if findings else ()))
        name, descending = COLUMNS[self._order[0]].name, self._order[1] == Qt.SortOrder.DescendingOrder
        self.items.sort(key=lambda item: self._key(item, name), reverse=descending)
        self.endResetModel()

    def has(self, column: Column) -> bool:
        """Whether a column has anything to say."""
        if column.name == "remark":
            return any(map(_remark, self.items))
        if column.name == "verdict":
            return bool(self.findings and self.findings.tolerances.are_set)
        return column not in PIPE or bool(self.findings and self.findings.pipe)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        self.show(self.findings)

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.items)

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
            return column.title + arrow + (f"\n{unit}{numbers.POWERS[column.power]}" if column.power else "")
        if role == Role.TextAlignmentRole:
            return _side(column) | Qt.AlignmentFlag.AlignTop
        return column.tip if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        item, column = self.items[index.row()], COLUMNS[index.column()]
        if role == Role.DisplayRole and self.findings:
            return _words(item, column.name, self.findings)
        if role == Role.TextAlignmentRole:
            return _side(column) | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ForegroundRole and (self.outdated or item.state == "dismissed"):
            return QColor(theme.current().muted)
        if role == Role.ForegroundRole and column.name == "verdict" and item.outcome:
            return QColor(theme.current().of_outcome(item.outcome))
        return (item.comment or item.reason) if role == Role.ToolTipRole else None

    def _key(self, item: Item, name: str) -> Any:
        place = self.findings.on_pipe.get(item.number) if self.findings and item.is_defect else None
        match name:
            case "number":
                return item.state == "design", item.number
            case "verdict":
                return list(OUTCOMES).index(item.outcome)
            case "state" | "kind":
                return getattr(item, name) or ""
            case "depth" | "length":
                return getattr(item, name)
            case "remark":
                return _remark(item)
            case "position":
                return item.position.tolist()
        return getattr(item.defect if name in wording.MEASURES else place, name.replace("clock", "angle"), -1)


def _remark(item: Item) -> str:
    return item.comment or (item.reason if item.state == "suspect" else "")


def _words(item: Item, name: str, findings: "Findings") -> str:
    defect, unit = item.defect, findings.unit
    match name:
        case "number":
            return item.label
        case "state":
            return item.state
        case "kind":
            return f"{item.kind or ''}{' ✎' if item.is_defect and item.number in findings.corrected else ''}"
        case "verdict":
            return OUTCOMES[item.outcome]
        case "remark":
            return _remark(item)
        case "position":
            return numbers.coordinates(item.position, findings.result.facts.spacing)
    if defect is None:
        return (
            numbers.figure(getattr(item, name) * numbers.shown_unit(unit)[1])
            if name in ("depth", "length")
            else ""
        )
    if name in wording.MEASURES:
        return wording.measures(defect, unit)[name]
    place = findings.on_pipe.get(item.number)
    return wording.pipe_measures(place, defect, unit)[name] if place else ""


def _side(column: Column) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignLeft if column.name in WORDS else Qt.AlignmentFlag.AlignRight
