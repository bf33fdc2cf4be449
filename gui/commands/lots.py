"""A lot of parts: inspecting them in the background, going from one to the next, and keeping corrections."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.progress import Cancelled, Progress
from rakelight.core.scan import Scan
from rakelight.gui.commands.group import Group
from rakelight.gui.commands.opening import check_solver
from rakelight.gui.commands.saving import Saving
from rakelight.gui.dialogs import files
from rakelight.gui.document import Document
from rakelight.gui.runner import Job, Runner
from rakelight.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from rakelight.core.batch.lot import Lot

Row = dict[str, Any]
Task = Callable[[Progress], Row]

KEEP_AFTER_MS = 1500
"""The pause in a review after which the part's report and the summary are written again."""


class Lots(Group):
    """One worker of its own writes all the lot's files but the open part's saved inspection."""

    changed = Signal()
    opened = Signal()

    def __init__(self, window: QMainWindow, document: Document, banner: Banner, saving: Saving) -> None:
        super().__init__(window, document, banner)
        self._saving, self.runner = saving, Runner(self)
        self.lot: Lot | None = None
        self.rows: dict[str, Row] = {}
        self._waiting: dict[str, Task] = {}
        self._working: str | None = None
        self.wanted: str | None = None
        """The part that is open, or is being opened."""
        self._recipe = Recipe()
        self._kept: SavedInspection | None = None
        self._pause = QTimer(self, singleShot=True, interval=KEEP_AFTER_MS)
        self._pause.timeout.connect(self.keep)
        self.browse = self.action("Open a &lot…", self._browse, "Ctrl+Shift+O", when=None)
        self.next = self.action(
            "&Next part", partial(self._step, 1), "Ctrl+PgDown", "chevron-down", when=None
        )
        self.previous = self.action(
            "Pre&vious part", partial(self._step, -1), "Ctrl+PgUp", "chevron-up", when=None
        )
        tip = "Judge every part by this one's settings and tolerances. Their corrections stay"
        self.apply = self.action("&Judge all like this part", self._apply, tip=tip, when=lambda: self.current)
        document.opened.connect(self._on_opened)
        document.changed.connect(self._on_changed)
        saving.leaving.connect(self.keep)
        self.runner.failed.connect(banner.report)
        self.changed.connect(self._enable)
        self._enable()

    @property
    def current(self) -> str | None:
        """The part that is open."""
        lot, name = self.lot, self.wanted
        if lot and name and lot.part(name).inspection == self.document.path:
            return name
        return next(
            (name for name in self.rows if lot and lot.part(name).inspection == self.document.path), None
        )

    @property
    def busy(self) -> bool:
        return self.runner.busy or self._pause.isActive()

    def is_pending(self, name: str) -> bool:
        unkept = name == self.wanted and (self._pause.isActive() or self.document.analysis.pending)
        return name in self._waiting or name == self._working or unkept

    def open(self, folder: Path) -> None:
        """Scans without results are judged by the tolerances and the nominal that are in force."""

        def work(progress: Progress) -> "Lot":
            from rakelight.core.batch.lot import Lot

            return Lot.open(folder)

        if self._saving.may_discard():
            self.runner.submit(Job("Opening the lot", work, self._adopt))

    def go_to(self, name: str) -> None:
        lot, document = self.lot, self.document
        if lot is None or name == self.wanted == self.current or not self._saving.may_discard():
            return
        recipe, carried = self._recipe, document.state.record.carried_over() if document.is_open else Record()
        rejudging, self.wanted = self.rows[name].get("outdated"), name
        self._waiting.pop(name, None)
        if self._working == name:
            self.runner.cancel("part")

        def load(progress: Progress) -> tuple[Scan, SavedInspection]:
            scan, saved = lot.load(name, recipe, progress)
            check_solver(saved.settings)
            return scan, saved if saved.record != Record() else saved.model_copy(update={"record": carried})

        def done() -> None:
            if not (lot.part(name).inspection.exists() and "sha256" in lot.part(name).recorded()):
                self._kept = None
            elif not (rejudging or self.rows[name]):
                self._waiting = {name: partial(lot.row, name, recipe)} | self._waiting
                self._carry_on()
            if rejudging:
                edits = document.state.edits.following(recipe.nominal_in_use)
                document.update(settings=recipe.settings, tolerances=recipe.tolerances, edits=edits)
                if document.scan.unit is None and recipe.read.unit:
                    document.set_unit(recipe.read.unit)
            self._on_changed()

        def failed(error: Exception) -> None:
            self.banner.report(error)
            if "sha256" not in self.rows[name] or rejudging:
                self._waiting[name] = partial(lot.rejudge if rejudging else lot.row, name, recipe)
                self._carry_on()

        document.open(load, done, failed, lot.part(name).inspection)
        self.changed.emit()

    def keep(self) -> None:
        """Save the open part if it has changed, and have its report and the summary follow."""
        self._pause.stop()
        lot, name, document = self.lot, self.current, self.document
        if lot and name and document.state != self._kept and self._saving.write(lot.part(name).inspection):
            self._kept = document.state
            task = partial(lot.keep, name, document.scan, document.state, document.analysis.findings)
            self.rows[name] = {"verdict": "…"}
            self.runner.submit(
                Job(
                    "Updating the lot",
                    lambda progress: task(progress=progress),
                    partial(self._on_row, lot, name),
                )
            )
        self.changed.emit()

    def close(self) -> None:
        self._pause.stop()
        self._waiting.clear()
        self.runner.close()

    def _browse(self) -> None:
        if folder := files.folder_to_open(self.window, "Open a folder of scans, or a batch's results"):
            self.open(folder)

    def _adopt(self, lot: "Lot") -> None:
        self.runner.cancel("part")
        self._recipe = Recipe()
        if self.document.is_open:
            state = self.document.state
            settings = self._recipe.settings.changed(form=state.settings.form)
            nominal = state.edits.nominal
            read = self._recipe.read.changed(unit=state.scan.read.unit if nominal else None)
            self._recipe = Recipe(settings=settings, tolerances=state.tolerances, read=read, nominal=nominal)
        self.lot, self.rows, self.wanted = lot, {name: {} for name in lot.scans}, None
        self._kept = self.document.state if self.document.is_open else None
        self._waiting = {name: partial(lot.row, name, self._recipe) for name in lot.scans}
        self.opened.emit()
        self._step(1)
        self._carry_on()

    def _step(self, step: int) -> None:
        if names := list(self.rows)[::step]:
            self.go_to(names[min(names.index(self.wanted) + 1, len(names) - 1) if self.wanted else 0])

    def _apply(self) -> None:
        if lot := self.lot:
            state = self.document.state
            read = Recipe().read.changed(unit=state.scan.read.unit)
            self._recipe = Recipe(
                settings=state.settings, tolerances=state.tolerances, read=read, nominal=state.edits.nominal
            )
            self.runner.cancel("part")
            self._waiting = {
                name: partial(lot.rejudge, name, self._recipe) for name in lot.scans if name != self.current
            }
            self.rows |= {name: {"outdated": True} for name in self._waiting}
            self.keep()
            self._carry_on()

    def _carry_on(self) -> None:
        """One part at a time, so that a correction never waits for the whole lot."""
        if (lot := self.lot) and self._working is None and self._waiting:
            name = self._working = next(iter(self._waiting))
            task = self._waiting.pop(name)

            def work(progress: Progress) -> Row:
                try:
                    return task(progress)
                except (RakelightError, MemoryError) as error:
                    return lot.failed(name, error)

            def ended(outcome: Row | Exception) -> None:
                self._working = None
                if not isinstance(outcome, Exception):
                    self._on_row(lot, name, outcome)
                elif not isinstance(outcome, Cancelled):
                    self._on_row(lot, name, {"verdict": "error", "reason": str(outcome)})
                self._carry_on()

            self.runner.submit(Job("Inspecting the lot", work, ended, "part", ended))
        self.changed.emit()

    def _on_row(self, lot: "Lot", name: str, row: Row) -> None:
        if lot is self.lot:
            self.rows[name] = row
            self.changed.emit()

    def _on_opened(self) -> None:
        self.wanted, self._kept = self.current, self.document.state

    def _on_changed(self) -> None:
        if self.lot:
            if self.current and self.document.state != self._kept:
                self._pause.start() if self.document.analysis.findings else self._pause.stop()
            self.changed.emit()

    def _enable(self) -> None:
        for action in (self.next, self.previous):
            action.setEnabled(bool(self.rows))
