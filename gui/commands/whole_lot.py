"""What a lot's parts do for each other: they are each other's nominal, and share decisions on suspects."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.decisions import Decision, decisions_in
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.numbers import counted
from rakelight.core.io import ReadOptions
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Bools
from rakelight.gui.commands.group import Group
from rakelight.gui.commands.lots import Lots
from rakelight.gui.document import Document
from rakelight.gui.runner import Job
from rakelight.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from rakelight.core.batch.lot import Lot


class WholeLot(Group):
    def __init__(self, window: QMainWindow, document: Document, banner: Banner, lots: Lots) -> None:
        super().__init__(window, document, banner)
        self._lots = lots
        self._unasked: Lot | None = None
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

    @property
    def _read(self) -> ReadOptions:
        """How the lot's scans are read. An override was meant for the open file alone."""
        return self.document.state.scan.read.changed(override=False)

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
                without = ", without the table that they seem to stand on" * table
                self.banner.tell(
                    f"These parts are of one size. If they are of one design, each can be judged against the "
                    f"others{without}. No good part is needed.",
                    ("Judge against the lot", partial(self._judge, table)),
                )

        document.runner.submit(Job("Looking at the lot", work, offer, "survey", lambda _: None))

    def _judge(self, remove_table: bool = False) -> None:
        lot, document = self._lots.lot, self.document
        if lot is None or not self._lots.current:
            return
        engine, excluded, read = document.engine, document.state.edits.excluded, self._read

        def work(progress: Progress) -> tuple[NominalSource, Bools]:
            from rakelight.core.inspection.lot_nominal import lot_nominal
            from rakelight.core.inspection.table_plane import excluded_table, table_or_nothing

            table = table_or_nothing(engine.scan) if remove_table else excluded_table(engine.scan, excluded)
            return lot_nominal(lot.paths(), read, remove_table or bool(table.any()), progress=progress), table

        def done(found: tuple[NominalSource, Bools]) -> None:
            if document.engine is engine:
                source, table = found
                self.banner.hide()
                document.compare("Judge against the lot", document.state.edits.exclude(table).against(source))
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
