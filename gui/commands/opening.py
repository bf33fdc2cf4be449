"""Opening scans, samples and saved inspections, with the questions that some of them raise."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.reviewing.exported_labels import with_exclusions, with_labels
from rakelight.core.inspection.saved import INSPECTION_SUFFIX, SavedInspection
from rakelight.core.inspection.source import ScanChanged, ScanMissing, open_file, open_sample, printable
from rakelight.core.io import READ_FORMATS, AmbiguousColumns, ReadOptions
from rakelight.core.io.exports.labelled import is_export
from rakelight.core.io.formats import STEP
from rakelight.core.progress import Progress
from rakelight.core.samples import DEFAULT_POINTS, SAMPLES
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Ints
from rakelight.gui import preferences
from rakelight.gui.carried import load_under
from rakelight.gui.commands.group import Group
from rakelight.gui.dialogs import files
from rakelight.gui.dialogs.columns import ColumnsDialog
from rakelight.gui.dialogs.height_map import HeightMapDialog, guess_step
from rakelight.gui.document import Document
from rakelight.gui.runner import Job
from rakelight.gui.widgets.banner import Banner

Loaded = tuple[Scan, SavedInspection]

OPENABLE = {"Inspection": (INSPECTION_SUFFIX,), **READ_FORMATS}
SCALE = ("pitch", "height_scale", "unit")
"""A height map that states all of these raises no question."""


class _OtherPoints(RakelightError):
    """Other options have given other points, to which edits do not apply."""


class Opening(Group):
    def __init__(
        self, window: QMainWindow, document: Document, banner: Banner, may_discard: Callable[[], bool]
    ) -> None:
        super().__init__(window, document, banner)
        self._may_discard = may_discard
        tip = "Open a scan or a saved inspection"
        self.browse = self.action(
            "&Open…", self._browse, QKeySequence.StandardKey.Open, "folder-open-outline", tip, when=None
        )
        self.rescale = self.action(
            "&Height map scale…", self._ask_scale, when=lambda: document.scan.height_map
        )
        self.samples = [
            self.action(title, partial(self._choose_sample, name), when=None)
            for name, title in SAMPLES.items()
        ]
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)

    def choose(self, path: Path) -> None:
        """`open`, unless the user would rather keep unsaved work."""
        if path.suffix.lower() in STEP.extensions or self._may_discard():
            self.open(path)

    def open(self, path: Path, options: ReadOptions | None = None) -> None:
        if path.suffix.lower() == INSPECTION_SUFFIX:
            self._open_inspection(path)
            return
        if path.suffix.lower() in STEP.extensions:
            self._offer_model(path)
            return

        named = None if options else self.document.in_force

        def load(progress: Progress) -> Loaded:
            return (named and load_under(named, path, progress)) or _load_file(path, options, progress)

        def done() -> None:
            preferences.add_recent(path)
            scan = self.document.scan
            offer_carried(self.document, self.banner)
            if in_force := self.document.in_force:
                self.say(f"Opened under the recipe “{in_force.name}”")
            elif scan.height_map and not all(name in scan.stated for name in SCALE):
                self._ask_scale()
            elif is_export(scan) and not self.document.question:
                offer = ("Take over its labels", partial(self._take_over_labels, scan))
                self.banner.tell(f"{path.name} is an export, with labels of its own.", offer)

        def failed(error: Exception) -> None:
            if isinstance(error, AmbiguousColumns):
                ColumnsDialog(self.window, error, partial(self.open, path)).open()
            else:
                self.banner.report(error)

        self.document.open(load, done, failed)

    def open_sample(self, name: str, points: int) -> None:
        def load(progress: Progress) -> Loaded:
            scan, source = open_sample(name, points)
            return scan, SavedInspection(scan=source)

        self.document.open(load, partial(offer_carried, self.document, self.banner), self.banner.report)

    def read_again(
        self, options: ReadOptions, then: Callable[[], object] = lambda: None, discard: bool = False
    ) -> None:
        """The very same file with other options. All work on it is kept, unless it gives other points.

        `discard` accepts other points, or a file that has changed, without the work that names points.
        """
        document = self.document
        before, shown = document.state, document.scan
        bare = before.for_changed_scan(before.scan)

        def load(progress: Progress) -> Loaded:
            if discard and before.scan.path:
                return _load_file(before.scan.path, options, progress)
            scan, source = before.scan.reread(options, progress=progress)
            if len(scan) != len(shown) or not np.array_equal(_records(scan), _records(shown)):
                raise _OtherPoints
            return scan, SavedInspection(scan=source)

        def done() -> None:
            kept = bare if discard else before
            document.update(**{name: value for name, value in kept if name not in ("scan", "findings")})
            then()
            offer_carried(self.document, self.banner)

        def start_afresh() -> None:
            if before == bare or self._may_discard():
                self.read_again(options, then, discard=True)

        def failed(error: Exception) -> None:
            if isinstance(error, _OtherPoints):
                start_afresh()
            elif isinstance(error, ScanChanged):
                self.banner.report(error, ("Open it without the edits", start_afresh))
            else:
                self.banner.report(error)

        document.open(load, done, failed, None if discard else document.path, again=True)

    def _offer_model(self, path: Path) -> None:
        if self.document.is_open:
            offer = "Use it as the nominal", partial(self.document.model_chosen.emit, path)
            self.banner.tell(f"{path.name} is a CAD model, which a scan can be compared with.", offer)
        else:
            self.banner.tell(f"{path.name} is a CAD model. Open a scan, and choose this as its nominal.")

    def _take_over_labels(self, scan: Scan) -> None:
        document = self.document
        if not document.is_open or document.engine.scan is not scan:
            return
        engine, state = document.engine, document.state

        def work(progress: Progress) -> Edits:
            excluding = state.model_copy(update={"edits": with_exclusions(state.edits, scan)})
            return with_labels(excluding.edits, scan, engine.findings(excluding, progress).result)

        def adopt(edits: Edits) -> None:
            if document.engine is engine:
                document.edit("Take over the labels", edits)

        document.runner.submit(Job("Taking over the labels", work, adopt))

    def _browse(self) -> None:
        if path := files.to_open(self.window, "Open a scan", OPENABLE):
            self.choose(path)

    def _choose_sample(self, name: str) -> None:
        if self._may_discard():
            self.open_sample(name, DEFAULT_POINTS)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in preferences.recent():
            self.recent.addAction(printable(path).replace("&", "&&"), partial(self.choose, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _ask_scale(self) -> None:
        source, stated = self.document.state.scan, self.document.scan.stated
        shown = source.read
        if not (stated.keys() & SCALE or shown.pitch or shown.height_scale or shown.intrinsics):
            shown = shown.changed(**preferences.height_map_options().model_dump(exclude_defaults=True))
        unscaled = not (stated.keys() & SCALE or shown.height_scale or source.read.pitch or shown.intrinsics)
        guess = guess_step(self.document.engine.surface.extent, shown.pitch) if unscaled else None

        def answered(options: ReadOptions) -> None:
            if not stated.keys() & SCALE and (options.unit or not guess or options.height_scale != guess):
                preferences.set_height_map_options(options)
            if self.document.state.scan == source and options != source.read:
                self.read_again(options)

        HeightMapDialog(self.window, source.title, shown, stated, guess, answered).open()

    def _open_inspection(self, path: Path, moved: Path | None = None, changed: bool = False) -> None:
        """`moved` is where its scan is now, and `changed` accepts a scan that is no longer the same."""

        def load(progress: Progress) -> Loaded:
            saved = SavedInspection.load(path, moved)
            if changed:
                scan, source = saved.scan.open_as_it_is(progress=progress)
                return scan, saved.for_changed_scan(source)
            return saved.scan.reopen(progress=progress), saved

        def locate() -> None:
            if self._may_discard() and (found := files.to_open(self.window, "Locate the scan", READ_FORMATS)):
                self._open_inspection(path, found)

        def accept_change() -> None:
            if self._may_discard():
                self._open_inspection(path, moved, changed=True)

        def failed(error: Exception) -> None:
            if isinstance(error, ScanMissing):
                self.banner.report(error, ("Locate it…", locate))
            elif isinstance(error, ScanChanged):
                self.banner.report(error, ("Open it without the edits", accept_change))
            else:
                self.banner.report(error)

        # Saving must not replace the edits that a changed scan had to do without.
        self.document.open(load, partial(preferences.add_recent, path), failed, None if changed else path)


def offer_carried(document: Document, banner: Banner) -> None:
    """Ask before a part takes the last one's limits and nominal."""
    if question := document.question:
        banner.tell(question, ("Apply", document.take_over))


def _records(scan: Scan) -> Ints:
    return np.arange(len(scan)) if scan.source_rows is None else scan.source_rows


def _load_file(path: Path, options: ReadOptions | None, progress: Progress) -> Loaded:
    scan, source = open_file(path, options, progress=progress)
    return scan, SavedInspection(scan=source)
