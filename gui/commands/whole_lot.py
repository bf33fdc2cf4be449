"""What a lot's parts do for each other: they are each other's nominal, and share decisions on suspects."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.numbers import counted
from rakelight.core.inspection.reviewing.decisions import Decision, decisions_in
from rakelight.core.io import ReadOptions
from rakelight.core.progress import Progress
from rakelight.gui.commands.group import Group
from rakelight.gui.commands.lots import Lots
from rakelight.gui.document import Document
from rakelight.gui.engine import Engine
from rakelight.gui.runner import Job
from rakelight.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from rakelight.core.batch.lot import Lot

OFFER = "These parts are of one size. If they are of one design, each can be judged against the others."
TABLE = " They seem to stand on a table: if so, first press T to remove it."


class WholeLot(Group):
    def __init__(self, window: QMainWindow, document: Document, banner: Banner, lots: Lots) -> None:
        super().__init__(window, document, banner)
        self._lots = lots
        self._unasked: Lot | None = None
        self._awaiting_table: Engine | None = None
        self.against_itself = self.action(
            "The rest of the &lot",
            self._judge,
            tip="Judge each part against the others, with nobody knowing which are good",
            when=lambda: lots.current,
        )
        self.keep = self.action(
            "Keep the decisions on suspects for the &lot",
            self._keep,
            tip="Confirm or dismiss the like suspects of every part that is not signed",
            when=lambda: lots.current and (document.state.edits.rejected or document.state.edits.confirmed),
        )
        lots.opened.connect(self._on_opened)
        document.changed.connect(self._survey)
        document.changed.connect(self._offer_again)

    @property
    def _read(self) -> ReadOptions:
        return self.document.state.recipe.read

    def _on_opened(self) -> None:
        self._unasked = self._lots.lot

    def _survey(self) -> None:
        """Once for each lot that has no nominal yet, after its first findings."""
        lot, document = self._unasked, self.document
        if not (lot and self._lots.current and document.analysis.findings):
            return
        self._unasked, read, state = None, self._read, document.state
        if state.edits.nominal or state.settings.form or state.record.signed:
            return

        def work(progress: Progress) -> tuple[bool, bool]:
            from rakelight.core.inspection.lot_nominal import survey

            return survey(lot.paths(), read, progress)

        def offer(found: tuple[bool, bool]) -> None:
            alike, table = found
            if alike and lot is self._lots.lot and self.banner.isHidden():
                self._offer(table and not document.state.edits.excluded)

        document.runner.submit(Job("Looking at the lot", work, offer, "survey", lambda _: None))

    def _offer(self, table: bool) -> None:
        """A table is never removed unseen, since a flat face of the part can look like one."""
        self._awaiting_table = self.document.engine if table else None
        self.banner.tell(OFFER + TABLE * table, ("Judge against the lot", self._judge))

    def _offer_again(self) -> None:
        if self._awaiting_table is self.document.engine and self.document.state.edits.excluded:
            self._offer(table=False)

    def _judge(self) -> None:
        lot, document = self._lots.lot, self.document
        if lot is None or not self._lots.current:
            return
        engine, excluded, read = document.engine, document.state.edits.excluded, self._read
        self._awaiting_table = None

        def work(progress: Progress) -> NominalSource:
            from rakelight.core.inspection.lot_nominal import lot_nominal
            from rakelight.core.inspection.measuring.table_plane import excluded_table

            table = bool(excluded_table(engine.scan, excluded).any())
            return lot_nominal(lot.paths(), read, table, progress=progress)

        def done(source: NominalSource) -> None:
            if document.engine is engine:
                self.banner.hide()
                document.compare("Judge against the lot", document.state.edits.against(source))
                self._lots.apply.trigger()

        document.runner.submit(Job("Choosing scans of the lot", work, done, "nominal"))

    def _keep(self) -> None:
        lot, engine, state = self._lots.lot, self.document.engine, self.document.state

        def work(progress: Progress) -> tuple[Decision, ...]:
            detected = engine.detected(state, progress)
            if found := decisions_in(engine.scan.points, detected, state.edits, state.scan.title):
                return found
            raise RakelightError(
                "No decision here can be kept. Those on defects, and on suspects that were scanned only in "
                "part, stay with their own part."
            )

        def done(decisions: tuple[Decision, ...]) -> None:
            if lot is self._lots.lot:
                self._lots.share(decisions)
                self.say(f"Keeping {counted(len(decisions), 'decision')} for the parts that are not signed")

        self.document.runner.submit(Job("Keeping the decisions", work, done))
