"""Laying gauges on the part."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMainWindow

from rakelight.core.inspection.measuring.gauge import Gauge, GaugeKind
from rakelight.gui.commands.correcting import Correcting
from rakelight.gui.commands.group import Group
from rakelight.gui.document import Document
from rakelight.gui.viewer.pointer import Pointer
from rakelight.gui.widgets.banner import Banner

GAUGES: dict[GaugeKind, tuple[str, str, str, str]] = {
    "straightedge": ("Strai&ghtedge", "G", "ruler", "The greatest gap under a straight line"),
    "section": ("&Section", "H", "chart-bell-curve", "The heights along a line"),
    "distance": ("&Distance", "D", "arrow-expand-horizontal", "The distance between two points"),
    "pin": ("&Pin", "I", "pin-outline", "The deviation at one point"),
}
"""Title, key, glyph and hint."""


class Measuring(Group):
    laid = Signal()

    def __init__(
        self, window: QMainWindow, document: Document, banner: Banner, correcting: Correcting
    ) -> None:
        super().__init__(window, document, banner)
        self._correcting = correcting
        self.gauges = [
            self.action(
                title,
                partial(self._pick, kind),
                keys,
                glyph,
                tip,
            )
            for kind, (title, keys, glyph, tip) in GAUGES.items()
        ]
        self.remove = self.action(
            "&Remove the gauge", self._remove, "Backspace", when=lambda: document.selection.gauge is not None
        )
        self.level = self.action(
            "&Level the sections",
            lambda: document.amend("Level the sections", without_form=not document.state.record.without_form),
            "O",
            tip="Show sections as heights above the reference",
        )
        self.level.setCheckable(True)
        document.changed.connect(lambda: self.level.setChecked(document.state.record.without_form))

    def _pick(self, kind: GaugeKind) -> None:
        self._correcting.put_down()
        self.window.findChildren(Pointer)[0].pick_line(
            kind.capitalize(), partial(self._lay, kind), kind == "pin"
        )

    def _lay(self, kind: GaugeKind, start: int, end: int) -> None:
        gauges = self.document.state.record.gauges
        self.document.amend(f"Lay a {kind}", gauges=(*gauges, Gauge(kind=kind, start=start, end=end)))
        self.document.selection.select(gauge=len(gauges))
        self.laid.emit()

    def _remove(self) -> None:
        gauges, place = self.document.state.record.gauges, self.document.selection.gauge
        self.document.selection.select()
        self.document.amend("Remove a gauge", gauges=[each for n, each in enumerate(gauges) if n != place])
