"""Regions, brushes and the table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QPainterPath
from PySide6.QtWidgets import QMainWindow

from rakelight.core.inspection import numbers
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Bools
from rakelight.gui.commands.group import Group, describe
from rakelight.gui.document import Document
from rakelight.gui.runner import Job
from rakelight.gui.viewer import picking
from rakelight.gui.viewer.pointer import Pointer, Shape
from rakelight.gui.viewer.viewer import Viewer
from rakelight.gui.widgets.banner import Banner
from rakelight.gui.widgets.parts import choose, chooser, slider

FIT_TO = "Fit the form to"
REGIONS = {
    "Exclude": Edits.exclude,
    "Keep only": Edits.keep_only,
    "Include": Edits.include,
    FIT_TO: Edits.mark_sound,
}
BRUSHES = {"Paint": Edits.paint, "Erase": Edits.erase}
TOOLS: dict[str, tuple[Shape | None, str, str, str]] = {
    "Navigate": (None, "Esc", "cursor-default-outline", "Turn the part and pick defects"),
    "Lasso": ("lasso", "S", "lasso", "Draw round a region"),
    "Box": ("box", "B", "selection-drag", "Drag a box over a region"),
    "Paint": ("brush", "P", "brush", "Paint over a defect that was missed"),
    "Erase": ("brush", "E", "eraser", "Brush away what is no defect"),
}
"""Shape, key, glyph and hint."""


class Correcting(Group):
    def __init__(
        self, window: QMainWindow, document: Document, banner: Banner, viewer: Viewer, pointer: Pointer
    ) -> None:
        super().__init__(window, document, banner)
        self._viewer, self._pointer, self._tool = viewer, pointer, "Navigate"
        self.tools = {
            name: self.action(name, partial(self._take, name), keys, glyph, hint)
            for name, (_, keys, glyph, hint) in TOOLS.items()
        }
        exclusive = QActionGroup(self)
        for action in self.tools.values():
            action.setCheckable(True)
            exclusive.addAction(action)
        self.tools[self._tool].setChecked(True)
        self.region = chooser("region", [(name, name) for name in REGIONS], lambda _: self._on_region())
        self.region.setToolTip("What the lasso and the box do with the points behind them")
        self.brush = slider("Brush width", 6, 120, 4, partial(setattr, pointer, "brush_width"))
        self.brush.setFixedWidth(80)
        self.brush.setValue(pointer.brush_width)
        self.remove_table = self.action(
            "Remove &table",
            self._remove_table,
            "T",
            "table-furniture",
            "Exclude the table that the part stands on",
        )
        self.include_table = self.action(
            "Inspect the ta&ble too",
            self._toggle_table,
            tip="Inspect the table that was left out, as a face of the part",
            when=lambda: document.state.settings.include_table or self._table_left_out,
        )
        self.include_table.setCheckable(True)
        self.include_all = self.action(
            "&Include everything", self._include_all, when=lambda: document.state.edits.excluded
        )
        self.clear = self.action(
            "&Clear manual labels",
            lambda: document.edit("Clear manual labels", document.state.edits.without_corrections()),
            when=lambda: document.state.edits.corrects_labels,
        )
        self.undo = _history(document.history.createUndoAction(self), ["Ctrl+Z"], "Undo")
        self.redo = _history(document.history.createRedoAction(self), ["Ctrl+Shift+Z", "Ctrl+Y"], "Redo")
        pointer.drawn.connect(self._on_drawn)
        self._unasked = False
        document.opened.connect(self._on_opened)
        document.changed.connect(self._offer_table)

    @property
    def _table_left_out(self) -> bool:
        return self.document.scene is not None and self.document.scene.table is not None

    def refresh(self) -> None:
        super().refresh()
        self.include_table.setChecked(self.document.is_open and self.document.state.settings.include_table)

    def pick_line(self, purpose: str, then: Callable[[int, int], object]) -> None:
        self.put_down()
        self._pointer.pick_line(purpose, then)

    def draw_region(self, purpose: str) -> None:
        """Take up the lasso or the box for one of `REGIONS`."""
        choose(self.region, purpose)
        self._on_region()

    def put_down(self) -> None:
        """Go back to navigating."""
        self.tools["Navigate"].setChecked(True)
        self._tool = "Navigate"
        self._pointer.choose(None)

    def _on_opened(self) -> None:
        self._unasked = self.document.path is None
        self.put_down()

    def _take(self, tool: str) -> None:
        """Esc steps back: it puts the tool down and gives the keys to the part, or else deselects."""
        view = self._viewer.widget
        if tool == self._tool == "Navigate" and view.hasFocus() and not self._pointer.picking:
            self.document.selection.select()
        view.setFocus()
        self._tool = tool
        shape, _, _, hint = TOOLS[tool]
        if shape and tool not in BRUSHES:
            hint += f" to {self.region.currentText().lower().replace('keep only', 'keep')}"
        self._pointer.choose(shape, f"{hint}. Shift+drag turns; Esc ends." if shape else "")

    def _on_region(self) -> None:
        self.tools["Box" if self._tool == "Box" else "Lasso"].trigger()

    def _on_drawn(self, area: QPainterPath) -> None:
        scene, edits = self.document.scene, self.document.state.edits
        if scene is None:
            return
        if self._tool in BRUSHES:
            rows = picking.visible_inside(scene.surface, self._viewer.camera, area)
            self.document.edit(self._tool, BRUSHES[self._tool](edits, scene.file_rows(rows)))
            return
        inside = picking.points_inside(scene.surface, self._viewer.camera, area)[: len(self.document.scan)]
        if inside.any():
            region = self.region.currentText()
            self.document.edit(f"{region} region", REGIONS[region](edits, inside))

    def _remove_table(self) -> None:
        self._find_table(self._exclude_table)

    def _offer_table(self) -> None:
        """Once for each scan that is opened, after its first findings."""
        document = self.document
        if self._unasked and document.analysis.findings:
            self._unasked = False

            def offer(table: Bools) -> None:
                # A recipe's masters have settled it.
                if self.banner.isHidden() and not (document.state.edits.excluded or document.in_force):
                    remedy = "Remove the table", partial(self._exclude_table, table)
                    self.banner.tell(
                        "The part seems to stand on a table, which is inspected with it.", remedy
                    )

            if not self._table_left_out:
                self._find_table(offer, lambda _: None)
            elif self.banner.isHidden():
                self.banner.tell(
                    "The table under the part is not inspected.", ("Include it", self._toggle_table)
                )

    def _toggle_table(self) -> None:
        settings = self.document.state.settings
        self.banner.hide()
        title = "Leave the table out" if settings.include_table else "Include the table"
        self.document.change(title, settings=settings.changed(include_table=not settings.include_table))

    def _find_table(
        self, done: Callable[[Bools], None], stopped: Callable[[Exception], None] | None = None
    ) -> None:
        scan = self.document.scan

        def work(progress: Progress) -> Bools:
            from rakelight.core.inspection.measuring.table_plane import find_table

            return find_table(scan)

        self.document.runner.submit(Job("Looking for a table", work, done, "table", stopped))

    def _exclude_table(self, table: Bools) -> None:
        self.banner.hide()
        self._viewer.fit_what_remains()
        edits = self.document.state.edits.exclude(table)
        nominal = edits.nominal and edits.nominal.changed(exclude_table=True)  # Good parts stand on it too.
        self.document.edit("Remove table", edits.against(nominal))
        self.say(f"Excluded the table: {numbers.counted(int(table.sum()), 'point')}")

    def _include_all(self) -> None:
        self.document.edit("Include everything", replace(self.document.state.edits, excluded=PointSet()))


def _history(action: QAction, keys: list[str], title: str) -> QAction:
    action.setShortcuts([QKeySequence(each) for each in keys])
    return describe(action, title.lower(), short=title)
