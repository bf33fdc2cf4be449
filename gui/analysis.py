"""Keeps the answer in step with the question: a preview if need be, colours, measures, the limit of λ."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.progress import Cancelled, Progress
from rakelight.core.result import Result
from rakelight.core.settings import Settings
from rakelight.gui.engine import Engine, Sketch
from rakelight.gui.runner import Job, Runner
from rakelight.gui.viewer.scene import Preview

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings

T = TypeVar("T")
Asked = tuple[Engine, SavedInspection]
Move = tuple[str, ...]
"""A framework, and the settings in which a request differs from the colours on show."""

QUIET_MS = 150
"""A pause this long ends a stream of requests. Only then is an old run cancelled, or a defect measured."""
LATE_MS = 100
"""If a large scan's colours take longer than this, a preview stands in for them."""


class Analysis(QObject):
    """The answers about one scan."""

    changed = Signal()
    stopped = Signal(object)
    """The newest request failed or was cancelled. Carries the exception."""

    def __init__(self, runner: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self._runner = runner
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._on_quiet)
        self._late = QTimer(self, singleShot=True, interval=LATE_MS)
        self._late.timeout.connect(self._ask_preview)
        self._previewer = Runner(self)
        """A worker of its own, as the other is busy with what is late."""
        self.preview: Preview | None = None
        """Only for the view. Whatever measures, judges or exports reads `findings`."""
        self._previewing = False
        self.dragging = False
        """While a slider is held, every run may finish, so that colours keep coming however slow they are."""
        self.clear()

    def clear(self) -> None:
        """Forget the scan."""
        self.pause()
        self.sketch: Sketch | None = None
        """The latest colours. They may answer an earlier request."""
        self.findings: Findings | None = None
        """Always of the newest request."""
        self.latest: Findings | None = None
        """The last findings, which stay on show and can be reviewed while newer ones are on their way."""
        self.max_lam: float | None = None
        self.automatic: Settings | None = None
        self._sketched: SavedInspection | None = None
        self._took: dict[Move, float] = {}
        self._preview_took: dict[Move, float] = {}
        """Seconds, the last time."""

    def pause(self) -> None:
        """Give up the newest request without a word."""
        self._asked: Asked | None = None
        self._quiet.stop()
        self._end_preview()
        for kind in ("sketch", "findings", "limit"):
            self._runner.cancel(kind)

    def close(self) -> None:
        self.pause()
        self._previewer.close()

    @property
    def result(self) -> Result | None:
        """The best that there is to show."""
        return self.findings.result if self.findings else self.sketch.result if self.sketch else None

    @property
    def colours_are_current(self) -> bool:
        if self._asked is None or self._sketched is None:
            return self.findings is not None
        asked = self._asked[1]
        return (self._sketched.settings, self._sketched.edits) == (asked.settings, asked.edits)

    @property
    def pending(self) -> bool:
        """Whether findings are on their way."""
        return self._asked is not None and self.findings is None

    def request(self, engine: Engine, state: SavedInspection) -> None:
        if self.findings and self.sketch:  # go on showing the finished colours until there are newer ones
            self.sketch = replace(self.sketch, result=self.findings.result)
        self._asked, self.findings = (engine, state), None
        self._runner.cancel("findings")
        self._runner.cancel("limit")
        self._quiet.start()
        took, preview_took = self._took.get(move := self._move(state), 0), self._preview_took.get(move, 0)
        slow = took > LATE_MS / 1000
        helps = engine.coarse and not (slow and preview_took > took / 2)
        if helps and self._detecting and (slow or self._previewing or self.sketch is None):
            self._ask_preview()
            return
        self._ask_sketch()
        if not self._detecting:
            shown = self.preview
            self._end_preview()
            if shown:
                self.changed.emit()
        elif helps and not self._late.isActive():
            self._late.start()

    @property
    def _detecting(self) -> bool:
        """Whether the colours wait for a detection, and not merely for labels that were set by hand."""
        if self._asked is None or self._sketched is None:
            return self._asked is not None
        asked, shown = self._asked[1], self._sketched
        return (shown.settings, shown.edits.premises) != (asked.settings, asked.edits.premises)

    def _move(self, state: SavedInspection) -> Move:
        shown = self._sketched.settings if self._sketched else None
        differing = (name for name, value in state.settings if shown and getattr(shown, name) != value)
        return state.settings.framework, *differing

    def _ask_sketch(self) -> None:
        if self.colours_are_current:
            self._runner.cancel("sketch")
        elif self._asked:
            self._submit("Detecting", "sketch", Engine.sketch, partial(self._on_sketch, self._asked[1]))

    def _ask_preview(self) -> None:
        """It gets the cores first, and the real answer follows. If it fails, that is left to say why."""
        if self._asked:
            engine, state = self._asked
            self._asked = asked = engine, state  # Asked anew, so that this cancel does not count as a stop.
            self._previewing = True
            self._runner.cancel("sketch")
            done, stopped = partial(self._on_preview, asked), partial(self._on_no_preview, asked)
            # The first one may have to compile, which only the usual worker shows and lets the user stop.
            runner = self._previewer if self.sketch else self._runner
            runner.submit(Job("Previewing", partial(Engine.preview, *asked), done, "preview", stopped))

    def _on_preview(self, asked: Asked, preview: Preview | None) -> None:
        self.preview = preview
        if preview:
            self._preview_took[self._move(asked[1])] = preview.seconds
        if asked is self._asked:
            self._ask_sketch()
        self.changed.emit()

    def _on_no_preview(self, asked: Asked, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self._on_preview(asked, None)
        elif self._previewing:
            self._on_stopped(asked, error)

    def _end_preview(self) -> None:
        self.preview, self._previewing = None, False
        self._late.stop()
        for runner in (self._runner, self._previewer):
            runner.cancel("preview")

    def _submit(
        self,
        title: str,
        kind: str,
        step: Callable[[Engine, SavedInspection, Progress], T],
        done: Callable[[T], None],
    ) -> None:
        if asked := self._asked:
            stopped = partial(self._on_stopped, asked) if kind != "limit" else None
            self._runner.submit(Job(title, partial(step, *asked), done, kind, stopped))

    def _on_quiet(self) -> None:
        if self.colours_are_current:
            self._submit("Measuring defects", "findings", Engine.findings, self._on_findings)
        elif self.dragging:
            self._quiet.start()
        else:
            self._runner.cancel_superseded()

    def _on_sketch(self, state: SavedInspection, sketch: Sketch) -> None:
        if self._sketched and self._sketched.settings.changed(lam=None) != state.settings.changed(lam=None):
            self.max_lam = None
        self._took[self._move(state)] = sketch.seconds
        self.sketch, self._sketched, self.automatic = sketch, state, sketch.result.automatic
        if not self._detecting:
            self._end_preview()
        elif self._late.isActive():  # Colours keep coming, so they are not late.
            self._late.start()
        if self.colours_are_current and not self._quiet.isActive():
            self._on_quiet()
        self.changed.emit()

    def _on_findings(self, findings: "Findings") -> None:
        self.findings = self.latest = findings
        self._submit("Finding the limit of λ", "limit", Engine.max_lam, self._on_limit)
        self.changed.emit()

    def _on_limit(self, max_lam: float) -> None:
        self.max_lam = max_lam
        self.changed.emit()

    def _on_stopped(self, asked: Asked, error: Exception) -> None:
        if asked is self._asked:  # the colours on show answer another question, and must go
            self.pause()
            self.sketch = self._sketched = self.latest = self.max_lam = None
            self.changed.emit()
            self.stopped.emit(error)
