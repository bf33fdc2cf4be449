"""Testing the open scan with virtual defects. They exist only in copies, which the document never sees."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.judging.verdicts import verified
from rakelight.core.progress import Cancelled, Progress, portion
from rakelight.gui.commands.correcting import Correcting
from rakelight.gui.commands.group import Group
from rakelight.gui.dialogs.testing import TestingDialog
from rakelight.gui.document import Document
from rakelight.gui.runner import Job
from rakelight.gui.stage import Stage
from rakelight.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from rakelight.core.evaluation.sensitivity import Sensitivity
    from rakelight.core.evaluation.virtual import Press, VirtualDefect

AIMING = "Click where the virtual defect should be. Esc ends."
OUTDATED = "The scan or its settings have changed. Run the test to see what would be found now."
SUGGESTED_WIDTH = 16
"""In point spacings."""


class Testing(Group):
    """Its work has a worker and an inspector of its own, so that sliders and reviews do not wait for it."""

    def __init__(
        self, window: QMainWindow, document: Document, banner: Banner, stage: Stage, correcting: Correcting
    ) -> None:
        super().__init__(window, document, banner)
        self._stage, self._correcting = stage, correcting
        self.dialog: TestingDialog | None = None
        self._sensitivity: Sensitivity | None = None
        self._subject: object = None
        """What the test on show, or under way, is of."""
        self._suggested_for: object = None
        self._aimed: VirtualDefect | None = None
        self._presses: list[Press] = []
        """The one of `_subject`, once a single defect has needed it."""
        self.test = self.action(
            "&Test this scan…",
            self._test,
            tip="Press virtual defects into copies of the scan, and see from what depth they are found",
            when=lambda: document.analysis.result,
        )
        self.single = self.action(
            "Place a &virtual defect…", self._open, when=lambda: document.analysis.result
        )
        document.changed.connect(self._on_changed)
        stage.pointer.clicked.connect(self._on_click)

    @property
    def reported(self) -> "Sensitivity | None":
        """The test of the scan as it is inspected now, if there is one and it is to go in the report."""
        return self._sensitivity if self.dialog and self.dialog.reported.isChecked() else None

    def _open(self) -> TestingDialog:
        if self.dialog is None:
            self.dialog = TestingDialog(self.window, self.document.tester, self._start, self._aim)
            self.dialog.show_nothing("The test shows from what depth defects would be found on this scan.")
            self.dialog.rejected.connect(self.document.tester.cancel)
        self._suggest()
        self.dialog.show()
        self.dialog.raise_()
        return self.dialog

    def _suggest(self) -> None:
        document, result = self.document, self.document.analysis.result
        if (
            self.dialog
            and result
            and self._suggested_for != (scan := (id(document.engine), document.scan.unit))
        ):
            self._suggested_for, facts = scan, result.facts
            self.dialog.suggest(SUGGESTED_WIDTH * facts.spacing, facts.detectable_depth, document.scan.unit)

    def _test(self) -> None:
        self._open()
        if not (self._sensitivity or self.document.tester.busy):
            self._start()

    def _start(self) -> None:
        dialog, scan, state, subject = self._open(), self.document.scan, self.document.state, self._subject

        def work(progress: Progress) -> "Sensitivity":
            from rakelight.core.evaluation.sensitivity import measure_sensitivity
            from rakelight.core.inspection.findings import inspector_for

            inspector = inspector_for(scan, state.edits, portion(progress, 0, 0))
            return measure_sensitivity(inspector, state.settings, progress=progress)

        def done(sensitivity: "Sensitivity") -> None:
            self._sensitivity = sensitivity
            dialog.show_test(sensitivity, scan.unit)
            self.document.update(record=self.document.state.record.changed(tested=sensitivity.tested))

        def stopped(error: Exception) -> None:
            dialog.start.show()
            if subject is self._subject:
                dialog.show_nothing(self._why(error))

        dialog.start.hide()
        dialog.show_nothing("Inspecting copies of this scan with virtual defects. You can go on working.")
        self.document.tester.submit(Job("Testing the scan", work, done, "test", stopped))

    def _aim(self) -> None:
        from rakelight.core.evaluation.virtual import VirtualDefect

        dialog = self._open()
        try:
            kind, width, depth = dialog.asked()
            self._aimed = VirtualDefect(kind, 0, width, depth)
        except RakelightError as error:
            dialog.show_outcome(str(error))
            return
        dialog.hide()  # It may cover the place.
        self._correcting.put_down()
        self._stage.pointer.choose(None, AIMING)
        self.window.activateWindow()

    def _on_click(self, row: int | None) -> None:
        if row is None or self._aimed is None or self._stage.viewer.overlay.caption != AIMING:
            return
        self._stage.pointer.choose(None)
        dialog, defect, presses = self._open(), replace(self._aimed, row=row), self._presses
        scan, state = self.document.scan, self.document.state

        def work(progress: Progress) -> tuple[str, str]:
            from rakelight.core.evaluation.virtual import Press
            from rakelight.core.inspection.findings import inspector_for
            from rakelight.core.report.virtual import described

            if not presses:
                inspector = inspector_for(scan, state.edits, portion(progress, 0, 0))
                presses.append(Press(inspector, state.settings, progress=portion(progress, 0, 0.5)))
            pressed = presses[0].inspect([defect], progress=portion(progress, 0.5, 1))
            return described(replace(defect, row=pressed.middles[0]), pressed, scan.unit)

        def stopped(error: Exception) -> None:
            dialog.show_outcome(self._why(error))

        dialog.show_outcome("Inspecting a copy with this defect…")
        job = Job("Trying the defect", work, lambda found: dialog.show_outcome(*found), "single", stopped)
        self.document.tester.submit(job)

    def _why(self, error: Exception) -> str:
        if not isinstance(error, Cancelled | RakelightError):
            self.banner.report(error)
        return str(error) if isinstance(error, RakelightError) else "Stopped before it was done."

    def _on_changed(self) -> None:
        document = self.document
        subject = document.scan, document.state.settings, document.state.edits.premises
        if subject != self._subject:
            self._subject, self._sensitivity, self._presses = subject, None, []
            document.tester.cancel()
            if self.dialog:
                self.dialog.show_outcome("")
                self.dialog.start.show()
                self.dialog.show_nothing(OUTDATED)
        if self.dialog:
            found = document.analysis.findings
            backed = found and found.scope.tested and verified(found.scope, found.tolerances, found.unit)
            self.dialog.show_answer(backed or "")
        self._suggest()
