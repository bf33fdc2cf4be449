"""A lot of parts: inspecting them in the background, going from one to the next, and keeping corrections."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.reviewing.decisions import Decision, decided
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import ScanChanged, printable
from rakelight.core.progress import Progress
from rakelight.core.scan import Scan
from rakelight.gui.commands.exporting import REPORTS
from rakelight.gui.commands.group import Group
from rakelight.gui.commands.opening import offer_carried
from rakelight.gui.commands.saving import Saving
from rakelight.gui.dialogs import files
from rakelight.gui.document import Document
from rakelight.gui.runner import Job, Runner, wait_while
from rakelight.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from rakelight.core.batch.lot import Lot
    from rakelight.core.batch.queue import ReviewQueue

Row = dict[str, Any]

KEEP_AFTER_MS = 1500
"""The pause in a review after which the part's report and the summary are written again."""


class Lots(Group):
    """One worker of its own writes all the lot's files but the open part's saved inspection."""

    changed = Signal()
    opened = Signal()
    set_up_wanted = Signal()

    def __init__(self, window: QMainWindow, document: Document, banner: Banner, saving: Saving) -> None:
        super().__init__(window, document, banner)
        self._saving, self.runner = saving, Runner(self)
        self.queue: ReviewQueue | None = None
        self._unranked = False
        self.wanted: str | None = None
        """The part that is open, or is being opened."""
        self._as_opened: int | None = None
        self._as_found = Recipe()
        """The open part's, when it was opened or was last applied to all."""
        self._unspread = False
        """Whether it has changed since."""
        self._first = False
        """Whether no part of the lot has been opened yet."""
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
        tip = "Give every part this one's limits, and choose what they are compared with"
        self.set_up = self.action(
            "&Set up the lot…", self.set_up_wanted.emit, tip=tip, when=lambda: self.current
        )
        self.report = self.action("Write the lot's &report…", self._ask_report, when=None)
        document.opened.connect(self._on_opened)
        document.changed.connect(self._on_changed)
        document.followed.connect(self._on_followed)
        document.analysis.stopped.connect(self._on_stopped)
        saving.leaving.connect(self.keep)
        saving.saved.connect(self._on_saved)
        self.runner.failed.connect(banner.report)
        self.changed.connect(self._rank)
        self.changed.connect(self._enable)
        self._enable()

    @property
    def lot(self) -> "Lot | None":
        return self.queue.lot if self.queue else None

    @property
    def rows(self) -> dict[str, Row]:
        return self.queue.rows if self.queue else {}

    @property
    def recipe(self) -> Recipe:
        """The lot's. A change to the open part's limits, nominal, settings or scale is a change to this."""
        return self.queue.recipe if self.queue else Recipe()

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

    @property
    def _own(self) -> Recipe:
        """The open part's. Which side is outside is a matter of each scan."""
        own = self.document.state.recipe
        return own.model_copy(update={"settings": own.settings.changed(flip=self.recipe.settings.flip)})

    def is_pending(self, name: str) -> bool:
        unkept = name == self.wanted and (self._pause.isActive() or self.document.analysis.pending)
        return self._unspread or unkept or bool(self.queue and self.queue.is_pending(name))

    def open(self, folder: Path) -> None:
        if not self._saving.may_discard():
            return
        released = self.document.is_open and self.document.state

        def work(progress: Progress) -> "ReviewQueue":
            from rakelight.core.batch.lot import Lot
            from rakelight.core.batch.queue import ReviewQueue
            from rakelight.core.batch.shared import recipe_in

            return ReviewQueue(lot := Lot.open(folder), recipe_in(lot.results) or Recipe())

        def done(queue: "ReviewQueue") -> None:
            self.keep()
            self._adopt(queue, ask=self.document.is_open and self.document.state != released)

        self.runner.submit(Job("Opening the lot", work, done))

    def go_to(self, name: str, ask: bool = True) -> None:
        queue, document = self.queue, self.document
        if queue is None or name == self.wanted == self.current or (ask and not self._saving.may_discard()):
            return
        lot, recipe = queue.lot, queue.recipe
        carried = (
            document.state.record.carried_over(same_design=bool(self.current))
            if document.is_open
            else Record()
        )
        rejudging, self.wanted = bool(self.rows[name].get("outdated")), name
        queue.waiting.pop(name, None)
        if name in queue.working:
            self.runner.cancel("part")

        def load(progress: Progress) -> tuple[Scan, SavedInspection]:
            nonlocal rejudging
            rejudging = rejudging or lot.is_outdated(name)
            scan, saved = (lot.following if rejudging else lot.load)(name, recipe, progress)
            return scan, saved if saved.record != Record() else saved.model_copy(update={"record": carried})

        def done() -> None:
            if rejudging or not (
                lot.part(name).inspection.exists() and "sha256" in lot.part(name).recorded()
            ):
                self._kept = None
            elif not self.rows[name]:
                queue.hasten(name)
                self._carry_on()
            if self._first:
                self._first = False
                offer_carried(document, self.banner)
            self._on_changed()

        def failed(error: Exception) -> None:
            renewal = "Inspect the new scan", partial(self._renew, lot, name)
            self.banner.report(error, renewal if isinstance(error, ScanChanged) else None)
            if "sha256" not in self.rows[name] or rejudging or isinstance(error, ScanChanged):
                queue.hasten(name, rejudging)
                self._carry_on()

        document.open(load, done, failed, lot.part(name).inspection)
        self.changed.emit()

    def keep(self) -> None:
        """Save the open part if it has changed, and have its report and the summary follow."""
        self._pause.stop()
        lot, name, document = self.lot, self.current, self.document
        if self._unspread:
            # A part may have limits of its own, which moving a slider must not hand to the others.
            base = self.recipe if self.recipe.asks_anything else self._own
            changes = {name: value for name, value in self._own if value != getattr(self._as_found, name)}
            self._spread(base.model_copy(update=changes | {"exclude_table": self.recipe.exclude_table}))
        if lot and name and document.state != self._kept and self._saving.write(lot.part(name).inspection):
            self._follow(lot, name)
        self.changed.emit()

    def share(self, decisions: tuple[Decision, ...]) -> None:
        """Make the open part's decisions about the like suspects of the others."""
        if self.queue:
            self.queue.share(decisions, self.rows.keys() - {self.current})
            self._carry_on()

    def close(self) -> None:
        self._pause.stop()
        self.runner.close()

    def _browse(self) -> None:
        if folder := files.folder_to_open(self.window, "Open a folder of scans, or a batch's results"):
            self.open(folder)

    def _follow(self, lot: "Lot", name: str) -> None:
        """Have the report and the summary follow the open part, which has just been saved."""
        from rakelight.core.batch.queue import Turn

        document = self.document
        self._kept = document.state
        task = partial(lot.keep, name, document.scan, document.state, document.analysis.findings)
        self._on_row(lot, name, {"verdict": "…"})

        def stopped(error: Exception) -> None:
            self._on_row(lot, name, {"verdict": "error", "reason": str(error)})
            self.banner.report(error)

        def done(row: Row) -> None:
            self._on_row(lot, name, row)
            if row["verdict"] == "error" and self.banner.isHidden():
                self.banner.tell(f"{name} has no verdict in the summary. {row['reason']}")

        turn = Turn(name, lambda progress: task(progress=progress), lot.failed)
        self.runner.submit(Job("Updating the lot", turn.run, done, stopped=stopped))
        self._update_report(lot)

    def _update_report(self, lot: "Lot") -> None:
        """Once every part has its verdict."""
        queue = self.queue
        if not (queue and lot.results == queue.lot.results and (queue.waiting or queue.working)):
            self.runner.submit(Job("Writing the lot's report", partial(lot.report, None), lambda _: None))

    def _ask_report(self) -> None:
        if not (lot := self.lot):
            return
        name = lot.folder.with_name(f"{lot.folder.name}-lot.pdf")
        if path := files.to_save(self.window, "Write the lot's report", REPORTS, name):
            self.keep()
            wait_while(lambda: self.busy)

            def done(notices: tuple[str, ...]) -> None:
                self.say(f"Wrote {printable(path)}")
                if notices:
                    self.banner.tell(" ".join(notices))

            self.runner.submit(Job("Writing the lot's report", partial(lot.report, path), done))

    def _on_saved(self, path: Path) -> None:
        """A part that was opened alone still belongs to the results that it is saved among."""
        from rakelight.core.batch.lot import Lot

        if self.current:
            self._kept = None
            self.keep()
        elif lot := Lot.around(path, self.document.state.scan.path):
            self._follow(lot, *lot.scans)

    def _on_stopped(self, error: Exception) -> None:
        """A part that can no longer be inspected must lose its verdict."""
        if isinstance(error, RakelightError):
            self.keep()

    def _renew(self, lot: "Lot", name: str) -> None:
        def done(row: Row) -> None:
            self._on_row(lot, name, row)
            self._update_report(lot)
            if lot is self.lot:
                self.go_to(name)

        self.runner.submit(Job("Inspecting the new scan", partial(lot.renew, name, self.recipe), done))

    def _adopt(self, queue: "ReviewQueue", ask: bool) -> None:
        self.runner.cancel("part")
        self.queue, self.wanted, self._as_opened = queue, None, queue.lot.summarised()
        self._unranked = self._first = True
        self._as_found, self._unspread = self._own if self.document.is_open else Recipe(), False
        self._kept = self.document.state if self.document.is_open else None
        self.opened.emit()
        if self.rows:
            self.go_to(next(iter(self.rows)), ask)
        self._carry_on()

    def _step(self, step: int) -> None:
        if names := list(self.rows)[::step]:
            self.go_to(names[min(names.index(self.wanted) + 1, len(names) - 1) if self.wanted else 0])

    def _on_followed(self, recipe: Recipe) -> None:
        if self.current:
            self._spread(self._own.model_copy(update={"exclude_table": recipe.exclude_table}))
            self.keep()

    def _spread(self, recipe: Recipe) -> None:
        """Make a recipe the lot's, and judge the other parts by it."""
        from rakelight.core.batch.summary import refresh_rows

        self._as_found, self._unspread = self._own, False
        if (queue := self.queue) is None:
            return
        try:
            queue.change_recipe(recipe, spared=self.current)
        except RakelightError as error:
            self.banner.tell(f"The change applies to this part only. {error}")
            return
        edits = self.document.state.edits.following(recipe.nominal_in_use)
        self._as_found = self._own.model_copy(update={"nominal": recipe.nominal_in_use})
        self._unranked, self._kept = True, None
        self.document.update(edits=edits)
        self.runner.cancel("part")
        results = queue.lot.results
        self.runner.submit(Job("Updating the lot", lambda _: refresh_rows(results, recipe), lambda _: None))
        self._carry_on()

    def _carry_on(self) -> None:
        """One part at a time, so that a correction never waits for the whole lot."""
        if (queue := self.queue) and (turn := queue.take(spared=self.wanted)):

            def ended(outcome: Row | Exception) -> None:
                queue.finish(turn.name, None if isinstance(outcome, Exception) else outcome)
                self._carry_on()
                if queue is self.queue and queue.lot.summarised() != self._as_opened:
                    self._update_report(queue.lot)  # Looking changes no file.

            self.runner.submit(Job("Inspecting the lot", turn.run, ended, "part", ended))
        self.changed.emit()

    def _rank(self) -> None:
        """A lot that is judged against itself, once it has its verdicts. A review then moves no row."""
        if not (self.queue and self._unranked and self.current):
            return
        if any(self.is_pending(name) or row.get("verdict") == "…" for name, row in self.rows.items()):
            return
        self._unranked, nominal = False, self.document.state.edits.nominal
        if nominal and not nominal.trusted:
            self.queue.rank()
            if self.current != (worst := next(iter(self.rows))) and self.banner.isHidden():
                remedy = "Open the worst", partial(self.go_to, worst)
                self.banner.tell("The lot is ranked, worst first.", remedy)

    def _decide_here(self) -> None:
        """The open part takes shared decisions as a step that can be undone."""
        document, findings = self.document, self.document.analysis.findings
        decisions = self.queue.undecided.pop(self.current or "", ()) if findings and self.queue else ()
        if findings and decisions and not document.state.record.signed:
            document.edit("Decide like another part", decided(decisions, document.scan.points, findings))

    def _on_row(self, lot: "Lot", name: str, row: Row) -> None:
        if self.lot and lot.results == self.lot.results and name in self.rows:
            self.rows[name] = row
            self.changed.emit()

    def _on_opened(self) -> None:
        self.wanted, self._kept = self.current, self.document.state
        self._as_found, self._unspread = self._own, False
        if self.queue and self.queue.undecided:  # The part that was left may not have had its turn.
            self._carry_on()

    def _on_changed(self) -> None:
        if self.lot:
            self._decide_here()
            self._unspread = bool(self.current) and self._own != self._as_found
            if self.current and self.document.state != self._kept:
                self._pause.start() if self.document.analysis.findings else self._pause.stop()
            self.changed.emit()

    def _enable(self) -> None:
        for action in (self.next, self.previous, self.report):
            action.setEnabled(bool(self.rows))
