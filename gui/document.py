"""What is open, with its settings and edits."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from rakelight.core.defects.defect import Defect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.progress import Progress
from rakelight.core.scan import Scan
from rakelight.core.settings import SLIDERS, FrameworkName, Settings
from rakelight.core.support.arrays import Ints
from rakelight.gui.analysis import Analysis
from rakelight.gui.engine import Engine
from rakelight.gui.runner import Job, Runner
from rakelight.gui.viewer.scene import Scene

Loader = Callable[[Progress], tuple[Scan, SavedInspection]]

UNDO_STEPS = 200
"""A step can hold a bit for every point, so this caps the history at 250 MB for ten million."""


class Document(QObject):
    """Panels and commands change it through its methods, and show it afresh on `changed`."""

    opened = Signal()
    changed = Signal()
    selection_changed = Signal()
    truth_loaded = Signal()

    # These three exist once `is_open`.
    engine: Engine
    scan: Scan
    """With the unit that the user chose."""
    state: SavedInspection

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = Runner(self)
        self.analysis = Analysis(self.runner, self)
        self.analysis.changed.connect(self._on_answer)
        self.history = QUndoStack(self, undoLimit=UNDO_STEPS)
        self.scene: Scene | None = None
        self.path: Path | None = None
        """Of the saved inspection, if there is one."""
        self.selected: Defect | None = None
        self.truth_name: str | None = None
        self._sliders: dict[FrameworkName, Settings] = {}
        self._interrupted = False
        """Whether opening a file cut short the work on the scan that is open."""

    @property
    def is_open(self) -> bool:
        return self.scene is not None

    @property
    def busy(self) -> bool:
        return self.runner.busy or self.analysis.pending

    @property
    def defects(self) -> tuple[Defect, ...]:
        return self.analysis.findings.result.defects if self.analysis.findings else ()

    @property
    def truth(self) -> Ints | None:
        return self.scene.truth if self.scene else None

    @property
    def modified(self) -> bool:
        """Whether closing would lose work. Sliders count only once the inspection has a file."""
        kept = ("edits", "tolerances", "notes", *(("settings", "scan") if self.path else ()))
        return self.is_open and any(getattr(self.state, name) != getattr(self._saved, name) for name in kept)

    def open(
        self,
        load: Loader,
        done: Callable[[], object],
        failed: Callable[[Exception], object],
        path: Path | None = None,
    ) -> None:
        """Load in the background. If that fails, what is open stays."""

        def work(progress: Progress) -> tuple[Engine, SavedInspection]:
            scan, state = load(progress)
            return Engine(scan, progress), state

        def adopt(loaded: tuple[Engine, SavedInspection]) -> None:
            self._adopt(*loaded, path)
            done()

        def carry_on(error: Exception) -> None:
            if not (self.runner.expects("open") or self.runner.closed):
                if self._interrupted:  # a scan that failed would fail again, and hide this error with its own
                    self._interrupted = False
                    self.resume()
                failed(error)

        self._interrupted |= self.analysis.pending
        self.analysis.pause()
        self.runner.cancel_droppable()
        self.runner.submit(Job("Opening", work, adopt, "open", carry_on))

    def resume(self) -> None:
        """Ask again for findings that were cancelled."""
        if self.is_open and not self.analysis.findings:
            self.analysis.request(self.engine, self.state)
            self.changed.emit()

    def update(self, **changes: object) -> None:
        """Replace fields of `state`."""
        state = self.state.model_copy(update=changes)
        if state != self.state:
            self.state = state
            if changes.keys() != {"notes"}:
                self.analysis.request(self.engine, state)
            self.changed.emit()

    def tune(self, **changes: object) -> None:
        """Replace fields of the settings."""
        self.update(settings=self.state.settings.changed(**changes))

    def switch(self, framework: FrameworkName) -> None:
        """The sliders mean something else in each framework, so each keeps its own."""
        self._sliders[self.state.settings.framework] = self.state.settings
        self.tune(
            framework=framework, **self._sliders.get(framework, Settings()).model_dump(include=set(SLIDERS))
        )

    def set_unit(self, unit: str | None) -> None:
        self.scan = replace(self.engine.scan, unit=unit or self.engine.scan.unit)
        self._show(unit=self.scan.unit)
        contradicts = unit is not None and self.scan.stated.get("unit", unit) != unit
        self.update(scan=self.state.scan.with_unit(unit, override=contradicts))

    def set_truth(self, name: str | None, truth: Ints | None) -> None:
        self.truth_name = name
        self._show(truth=truth)
        self.changed.emit()
        if truth is not None:
            self.truth_loaded.emit()

    def edit(self, title: str, edits: Edits) -> None:
        """As a step that can be undone."""
        if edits != self.state.edits:
            self.history.push(_Edit(title, self, edits))

    def select(self, defect: Defect | None) -> None:
        if defect is not self.selected:
            self.selected = defect
            self.selection_changed.emit()

    def defect_among(self, rows: Ints) -> Defect | None:
        """The defect that holds most of some points."""
        if not self.analysis.findings:
            return None
        shares = np.bincount(self.analysis.findings.result.defect_id[rows])[1:]
        return self.defects[shares.argmax()] if shares.any() else None

    def mark_saved(self, path: Path) -> None:
        self.path, self._saved = path, self.state
        self.changed.emit()

    def close(self) -> None:
        self.analysis.pause()
        self.runner.close()

    def _adopt(self, engine: Engine, state: SavedInspection, path: Path | None) -> None:
        self.analysis.clear()
        self.runner.cancel_droppable()
        self.engine, self.scan, self.path = engine, engine.scan, path
        self.state = self._saved = state
        self.scene = Scene(engine.preview, engine.scan.unit, own_colours=engine.own_colours)
        self.truth_name, self._interrupted = None, False
        self._sliders.clear()
        self.history.clear()
        self.select(None)
        self.analysis.request(engine, state)
        self.opened.emit()
        self.changed.emit()

    def _show(self, **changes: object) -> None:
        if self.scene and any(getattr(self.scene, name) is not value for name, value in changes.items()):
            self.scene = replace(self.scene, **changes)  # type: ignore[arg-type]

    def _on_answer(self) -> None:
        sketch = self.analysis.sketch
        if sketch:
            self._show(surface=sketch.surface)
        self._show(result=self.analysis.result, excluded=sketch.excluded if sketch else None)
        settled = self.analysis.findings or not sketch
        if settled and self.selected and self.selected not in self.defects:
            self.select(self.defect_among(self.selected.indices))
        self.changed.emit()


class _Edit(QUndoCommand):
    def __init__(self, title: str, document: Document, edits: Edits) -> None:
        super().__init__(title)
        self._document, self._before, self._after = document, document.state.edits, edits

    def redo(self) -> None:
        self._document.update(edits=self._after)

    def undo(self) -> None:
        self._document.update(edits=self._before)
