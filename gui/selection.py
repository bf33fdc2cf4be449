"""Which findings are listed, and which of them or of the gauges are selected."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from rakelight.core.inspection.judging.items import Item

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings


class Selection(QObject):
    changed = Signal()
    listed_changed = Signal()
    visited = Signal(object)
    """The user went to this item, and wants to see it."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.listed: tuple[Item, ...] = ()
        """As the list is filtered and sorted."""
        self.items: tuple[Item, ...] = ()
        self.gauge: int | None = None
        """A place in the record's gauges. Then no item is selected."""

    @property
    def current(self) -> Item | None:
        """The one that was selected last."""
        return self.items[-1] if self.items else None

    @property
    def defects(self) -> list[Item]:
        return [item for item in self.items if item.is_defect]

    def select(self, *items: Item | None, gauge: int | None = None) -> None:
        chosen = tuple(dict.fromkeys(filter(None, items)))
        if (chosen, gauge) != (self.items, self.gauge):
            self.items, self.gauge = chosen, gauge
            self.changed.emit()

    def visit(self, item: Item | None) -> None:
        self.select(item)
        if item:
            self.visited.emit(item)

    def toggle(self, item: Item) -> None:
        self.select(*(each for each in self.items if each is not item), None if item in self.items else item)

    def set_listed(self, items: Sequence[Item]) -> None:
        self.listed = tuple(items)
        self.listed_changed.emit()

    def beside(self, step: int, wrap: bool = True) -> Item | None:
        """The next (1) or previous (−1) listed item that is not selected."""
        order, selected = self.listed[::step], set(self.items)
        start = order.index(self.current) + 1 if self.current in order else 0
        onward = order[start:] + (order[:start] if wrap else ())
        return next((item for item in onward if item not in selected), None)

    def most_urgent(self, undecided: Callable[[Item], bool]) -> Item | None:
        """Of the listed items that are not selected: one that fails, or else may fail, or else the next."""
        start = self.listed.index(self.current) + 1 if self.current in self.listed else 0
        onward, selected = self.listed[start:] + self.listed[:start], set(self.items)
        ranked = sorted(onward, key=lambda item: (item.outcome != "fail", item.outcome != "inconclusive"))
        return next((item for item in ranked if item not in selected and undecided(item)), None)

    def follow(self, findings: "Findings | None") -> None:
        """Select what has become of each selected item."""
        if self.items:
            self.select(*(findings.item_among(item.indices) for item in self.items if findings))
