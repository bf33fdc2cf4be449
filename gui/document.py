"""What is open, with its settings and edits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from rakelight.core.defects.defect import Defect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.storing.anchors import Anchor
from rakelight.core.progress import Progress
from rakelight.core.scan import Scan
from rakelight.core.settings import SLIDERS, FormName, FrameworkName, Settings
from rakelight.core.support.arrays import Ints
from rakelight.gui.analysis import Analysis
from rakelight.gui.carried import Carried
from rakelight.gui.derived import Derived
from rakelight.gui.engine import Engine
from rakelight.gui.named_recipe import NamedRecipe
from rakelight.gui.runner import Job, Runner
from rakelight.gui.selection import Selection
from rakelight.gui.viewer.scene import Scene

if TYPE_CHECKING:
    from rakelight.core.inspection.measuring.readings import Reading

Loader = Callable[[Progress], tuple[Scan, SavedInspection]]

UNDO_STEPS = 200
"""A step can hold a bit for every point, so this caps the history at 250 MB for ten million."""


class Document(QObject):
    """Panels and commands change it through its methods, and show it afresh on `changed`."""

    opened = Signal()
    changed = Signal()
    truth_loaded = Signal()
    model_chosen = Signal(object)
    """A CAD file was opened, which can only be the nominal. Carries its path."""
    recipe_chosen = Signal(object)
    """The recipe that was offered is wanted. Carries its path."""
    followed = Signal(object)
    """A whole recipe was put in force. Carries it."""

    # These three exist once `is_open`.
    engine: Engine
    scan: Scan
    """With the unit that the user chose."""
    state: SavedInspection

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = Runner(self)
        self.tester = Runner(self)
        """For the test with virtual defects, which no other work must wait for."""
        self.analysis = Analysis(self.runner, self)
        self.analysis.changed.connect(self._on_answer)
        self.history = QUndoStack(self, undoLimit=UNDO_STEPS)
        self.scene: Scene | None = None
        self.path: Path | None = None
        """Of the saved inspection, if there is one."""
        self.selection = Selection(self)
        self.selection.changed.connect(self._on_selection)
        self.readings = Derived[tuple["Reading", ...]](self.runner, "Reading the gauges")
        self.truth_name: str | None = None
        self.offered: Carried | None = None
        """What the last part that had limits or a nominal can hand on."""
        self.named: NamedRecipe | None = None
        """The recipe that this part was last under. It may have been changed since."""
        self._sliders: dict[FrameworkName, Settings] = {}
        self._openings = 0
        self._interrupted = False
        """Whether opening a file cut short the work on the scan that is open."""

    @property
    def is_open(self) -> bool:
        return self.scene is not None

    @property
    def busy(self) -> bool:
        return self.runner.busy or self.tester.busy or self.analysis.pending

    @property
    def defects(self) -> tuple[Defect, ...]:
        return self.analysis.findings.result.defects if self.analysis.findings else ()

    @property
    def truth(self) -> Ints | None:
        return self.scene.truth if self.scene else None

    @property
    def modified(self) -> bool:
        """Whether closing would lose work. Sliders count only once the inspection has a file."""
        kept = ("edits", "tolerances", "notes", "record", *(("settings", "scan") if self.path else ()))
        return self.is_open and any(getattr(self.state, name) != getattr(self._saved, name) for name in kept)

    def open(
        self,
        load: Loader,
        done: Callable[[], object],
        failed: Callable[[Exception], object],
        path: Path | None = None,
        again: bool = False,
    ) -> None:
        """Load in the background. If that fails, what is open stays. `again` is for the same part."""

        def work(progress: Progress) -> tuple[Engine, SavedInspection]:
            scan, state = load(progress)
            return Engine(scan, progress), state

        def adopt(loaded: tuple[Engine, SavedInspection]) -> None:
            self._adopt(*loaded, path, again)
            done()

        def carry_on(error: Exception) -> None:
            if opening == self._openings and not self.runner.closed:
                if self._interrupted:  # a scan that failed would fail again, and hide this error with its own
                    self._interrupted = False
                    self.resume()
                failed(error)

        opening = self._openings = self._openings + 1
        self._interrupted |= self.analysis.pending
        self.analysis.pause()
        self.runner.cancel_droppable()
        self.runner.submit(Job("Opening", work, adopt, "open", carry_on, overtakes=True))

    @property
    def question(self) -> str | None:
        """Whether to `take_over`, if that is open."""
        return (
            self.offered.question(self.scan) if self.offered and not self.state.recipe.asks_anything else None
        )

    @property
    def in_force(self) -> NamedRecipe | None:
        return self.named if self.named and self.named.recipe.terms == self.state.recipe.terms else None

    def recipe(self) -> Recipe:
        """All that would carry over to another scan, with the removal of a table."""
        from rakelight.core.inspection.measuring.table_plane import excluded_table

        removed = bool(excluded_table(self.scan, self.state.edits.excluded).any())
        return self.state.recipe.model_copy(update={"exclude_table": removed})

    def take_over(self) -> None:
        """The recipe, or the limits and the nominal, that are `offered`."""
        if (carried := self.offered) and carried.named:
            self.recipe_chosen.emit(carried.named.path)
        elif carried:
            if self.scan.unit is None and carried.recipe.read.unit:
                self.set_unit(carried.recipe.read.unit)
            self.follow("Use the last part's limits and nominal", carried.completing(self.state.recipe))

    def follow(self, title: str, recipe: Recipe) -> None:
        """As a step that can be undone. On an untouched part, it is no work that closing would lose."""
        from rakelight.core.inspection.findings import edits_for

        untouched, edits = not (self.modified or self.path), edits_for(recipe, self.scan, self.state.edits)
        self.change(title, settings=recipe.settings, tolerances=recipe.tolerances, edits=edits)
        if untouched:
            self._saved = self.state
        self.changed.emit()
        self.followed.emit(recipe)

    def resume(self) -> None:
        """Ask again for findings that were cancelled."""
        if self.is_open and not self.analysis.findings:
            self.analysis.request(self.engine, self.state)
            self.changed.emit()

    def update(self, **changes: object) -> None:
        """Replace fields of `state`."""
        if isinstance(edits := changes.get("edits"), Edits):  # A number that was given stays given.
            changes["edits"] = replace(edits, numbers=self.state.edits.numbers or edits.numbers)
        state = self.state.model_copy(update=changes)
        if state != self.state:
            before, self.state = self.state.record, state
            judged = (state.record.limited, state.record.tested) != (before.limited, before.tested)
            if changes.keys() - {"notes", "record"} or judged:
                self.analysis.request(self.engine, state)
            if state.record.signed != before.signed:
                self.keep_numbers()
            self._follow_record()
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

    def change(self, title: str, **changes: object) -> None:
        """`update`, as a step that can be undone."""
        before = {name: getattr(self.state, name) for name in changes}
        if before != changes:
            self.history.push(_Step(title, partial(self.update, **changes), partial(self.update, **before)))

    def edit(self, title: str, edits: Edits) -> None:
        self.change(title, edits=edits)

    def compare(self, title: str, edits: Edits, form: FormName | None = None) -> None:
        """With the nominal of `edits`, or with a form, as a step that can be undone."""
        self.change(title, edits=edits, settings=self.state.settings.changed(form=form))

    def amend(self, title: str, **changes: object) -> None:
        """Replace fields of the record, as a step that can be undone."""
        self.change(title, record=self.state.record.changed(**changes))

    def keep_numbers(self) -> None:
        """From now on, since a person has referred to one. Until then every answer is numbered from 1."""
        if (latest := self.analysis.latest) and not self.state.edits.numbers:
            self._number(latest.edits.numbers, afresh=self.analysis.pending)

    def renumber(self) -> None:
        """From 1 again, deepest first."""
        anew, as_before = (partial(self._number, numbers) for numbers in ((), self.state.edits.numbers))
        self.history.push(_Step("Renumber", anew, as_before))

    def reading(self, place: int | None) -> "Reading | None":
        """Of one of the record's gauges, if it is ready."""
        if place is None or place >= len(gauges := self.state.record.gauges):
            return None
        laid = gauges[place].changed(reported=True)
        return next(
            (each for each in self.readings.value or () if each.gauge.changed(reported=True) == laid), None
        )

    def mark_saved(self, path: Path) -> None:
        self.keep_numbers()
        self.path, self._saved = path, self.state
        self.changed.emit()

    def close(self) -> None:
        self.analysis.close()
        self.tester.close()
        self.runner.close()

    def _adopt(self, engine: Engine, state: SavedInspection, path: Path | None, again: bool) -> None:
        self.analysis.clear()
        self.readings.clear()
        self.runner.cancel_droppable()
        if self.is_open and not again:
            self.offered = Carried.of(self.scan, self.state, self.in_force) or self.offered
            self.named = None
        self.engine, self.scan, self.path = engine, engine.scan, path
        if self.is_open and path is None and state.record == Record():
            state = state.model_copy(update={"record": self.state.record.carried_over()})
        self.state = self._saved = state
        self.scene = Scene(engine.surface, self.scan.unit, own_colours=engine.own_colours)
        self.truth_name, self._interrupted = None, False
        self._sliders.clear()
        self.history.clear()
        self.selection.select()
        self._follow_record()
        self.analysis.request(engine, state)
        self.opened.emit()
        self.changed.emit()

    def _show(self, **changes: object) -> None:
        if self.scene and any(getattr(self.scene, name) is not value for name, value in changes.items()):
            self.scene = replace(self.scene, **changes)  # type: ignore[arg-type]

    def _number(self, numbers: tuple[Anchor, ...], afresh: bool = True) -> None:
        self.state = self.state.model_copy(update={"edits": replace(self.state.edits, numbers=numbers)})
        if afresh:
            self.analysis.request(self.engine, self.state)
            self.changed.emit()

    def _follow_record(self) -> None:
        record, findings, points = self.state.record, self.analysis.findings, self.scan.points
        self._show(colour_range=record.colour_range)
        if (self.selection.gauge or 0) >= len(record.gauges):
            self.selection.select(*self.selection.items)
        if not record.gauges or not self.analysis.latest:
            self.readings.clear()
        elif findings:

            def read() -> tuple["Reading", ...]:
                from rakelight.core.inspection.measuring.readings import read_gauge

                return tuple(read_gauge(gauge, points, findings.result) for gauge in record.gauges)

            self.readings.ask((findings, record.gauges), read)

    def _on_selection(self) -> None:
        if self.selection.items:
            self.keep_numbers()

    def _on_answer(self) -> None:
        sketch, latest = self.analysis.sketch, self.analysis.latest
        if sketch:
            self._show(surface=sketch.surface)
        if (findings := self.analysis.findings) and self.state.edits.numbers:
            self._number(findings.edits.numbers, afresh=False)
        news = self.scene is not None and self.scene.findings is not latest
        self._show(
            result=self.analysis.result,
            findings=latest,
            excluded=sketch.excluded if sketch else None,
            preview=self.analysis.preview,
        )
        if news:
            self.selection.follow(latest)
        self._follow_record()
        self.changed.emit()


class _Step(QUndoCommand):
    def __init__(self, title: str, redo: Callable[[], None], undo: Callable[[], None]) -> None:
        super().__init__(title)
        self._redo, self._undo = redo, undo

    def redo(self) -> None:
        self._redo()

    def undo(self) -> None:
        self._undo()
