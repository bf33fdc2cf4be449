"""True labels, and the ways to choose settings other than by hand."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow

from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.source import printable
from rakelight.core.io import READ_FORMATS
from rakelight.core.progress import Progress
from rakelight.core.result import Result
from rakelight.core.settings import FRAMEWORKS, SLIDERS, Settings
from rakelight.core.support.arrays import Ints
from rakelight.gui.commands.group import Group
from rakelight.gui.dialogs import files
from rakelight.gui.dialogs.comparison import ComparisonDialog
from rakelight.gui.document import Document
from rakelight.gui.runner import Job
from rakelight.gui.viewer.linked import LinkedViews
from rakelight.gui.viewer.scene import Scene
from rakelight.gui.viewer.viewer import Viewer
from rakelight.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from rakelight.core.evaluation.compare import Comparison


class Tuning(Group):
    def __init__(self, window: QMainWindow, document: Document, banner: Banner, viewer: Viewer) -> None:
        super().__init__(window, document, banner)
        self._viewer = viewer
        self.reset = self.action(
            "&Automatic settings", lambda: document.tune(**dict.fromkeys(SLIDERS)), "Ctrl+0"
        )
        self.compare = self.action("&Compare frameworks…", self._compare)
        self.search = self.action(
            "&Search for the best settings",
            self._search,
            tip="Try a grid of λ, k and smoothness, and keep the settings with the highest DICE",
            when=lambda: document.truth is not None,
        )

    def flag_share(self, share: float) -> None:
        engine, state = self.document.engine, self.document.state

        def work(progress: Progress) -> tuple[Settings, str]:
            from rakelight.core.evaluation.tuning import flagged_share, lam_for_share

            result = lam_for_share(engine.inspector(state.edits), share, state.settings, progress=progress)
            news = f"The nearest that any λ comes is {flagged_share(result):.2%} of the assessed surface"
            return state.settings.changed(lam=result.settings.lam), news

        self.document.runner.submit(Job("Bisecting λ", work, self._adopt, "tuning"))

    def truth_from_field(self, name: str) -> None:
        scan = self.document.scan

        def work(progress: Progress) -> Ints:
            from rakelight.core.evaluation.truth import labels_from_field

            return labels_from_field(scan, name)

        self._load_truth(name, work)

    def truth_from_file(self) -> None:
        scan, path = self.document.scan, files.to_open(self.window, "Load true labels", READ_FORMATS)
        if path is None:
            return

        def work(progress: Progress) -> Ints:
            from rakelight.core.evaluation.truth import labels_from_file

            return labels_from_file(scan, path)

        self._load_truth(printable(path.name), work)

    def _load_truth(self, name: str, work: Callable[[Progress], Ints]) -> None:
        self.document.runner.submit(
            Job("Reading true labels", work, partial(self.document.set_truth, name), "truth")
        )

    def _search(self) -> None:
        engine, state, truth = self.document.engine, self.document.state, self.document.truth
        if truth is None:
            return

        def work(progress: Progress) -> tuple[Settings, str]:
            from rakelight.core.evaluation.tuning import grid_search

            trials = grid_search(engine.inspector(state.edits), truth, state.settings, progress=progress)
            best = trials[0]
            return best.settings, f"The best of {len(trials)} settings has DICE {best.confusion.dice:.3f}"

        self.document.runner.submit(Job("Searching", work, self._adopt, "tuning"))

    def _adopt(self, found: tuple[Settings, str]) -> None:
        self.document.update(settings=found[0])
        self.say(found[1])

    def _compare(self) -> None:
        scan, state, truth = self.document.scan, self.document.state, self.document.truth
        shown = self.document.scene
        if shown is None:
            return
        scenes: dict[str, Scene] = {}

        def keep(result: Result) -> None:
            from rakelight.core.inspection.findings import conclude

            findings = conclude(result, scan.points, scan.unit, state.tolerances, Edits())
            _ = (
                findings.regions,
                findings.marks,
            )  # computed on first use, so not on the GUI thread
            surface, title = (
                shown.surface.completed(result),
                FRAMEWORKS[result.settings.framework].title,
            )
            scenes[title] = Scene(surface, shown.unit, result, shown.excluded, findings=findings)

        def work(progress: Progress) -> list["Comparison"]:
            from rakelight.core.evaluation.compare import compare

            excluded = state.edits.excluded.mask(len(scan)) if state.edits.excluded else None
            nominal = state.edits.nominal.open(progress, scan) if state.edits.nominal else None
            sound = state.edits.sound.mask(len(scan)) if state.edits.sound else None
            return compare(
                scan,
                truth,
                state.settings,
                excluded,
                nominal=nominal,
                sound=sound,
                keep=keep,
                progress=progress,
            )

        def done(rows: list["Comparison"]) -> None:
            ComparisonDialog(
                self.window, rows, LinkedViews(scenes, self._viewer), self.document.switch
            ).open()

        self.document.runner.submit(Job("Comparing frameworks", work, done, "compare"))
