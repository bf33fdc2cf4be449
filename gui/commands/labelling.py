"""Editing true labels, which are kept with the inspection and change nothing that is found."""

from functools import partial

import numpy as np
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QMainWindow

from rakelight.core.inspection.source import printable
from rakelight.core.inspection.storing.true_labels import TrueLabels
from rakelight.core.io.atomic import refuse_input
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Ints
from rakelight.gui.commands.correcting import Correcting
from rakelight.gui.commands.group import Group
from rakelight.gui.dialogs import files
from rakelight.gui.document import Document
from rakelight.gui.runner import Job
from rakelight.gui.stage import Stage
from rakelight.gui.viewer import picking

EDITED = "Edited here"
BRUSHES = {"Defect": 1, "Sound": 0, "Not scored": -1}


class Labelling(Group):
    def __init__(self, window: QMainWindow, document: Document, stage: Stage, correcting: Correcting) -> None:
        super().__init__(window, document, stage.banner)
        self._stage, self._correcting = stage, correcting
        self._shown: TrueLabels | None = None
        self._loaded: tuple[str | None, Ints | None] = None, None
        """What was on show before the first edit, to which undoing it returns."""
        self.start = self.action(
            "Start from the result",
            self._start,
            tip="Copy the defects on screen as true labels. What was not assessed is not scored",
            when=lambda: document.analysis.findings,
        )
        loaded = partial(self.action, when=lambda: document.truth is not None)
        self.brushes = [
            loaded(name, partial(self._take, name), tip=f"Brush true labels: {name.lower()}")
            for name in BRUSHES
        ]
        self.export = loaded("Export the true labels…", self._export)
        document.opened.connect(self._on_opened)
        document.changed.connect(self._follow_record)

    @property
    def edited(self) -> TrueLabels | None:
        kept = self.document.state.record.true_labels
        return kept if kept and kept.sha256 == self.document.state.scan.sha256 else None

    def show_edited(self) -> None:
        if self.document.truth_name != EDITED:
            self._loaded = self.document.truth_name, self.document.truth
        if edited := self.edited:
            self.document.set_truth(EDITED, edited.labels(len(self.document.scan)))
        else:
            self.document.set_truth(*self._loaded)

    def _on_opened(self) -> None:
        self._shown, self._loaded = None, (None, None)

    def _follow_record(self) -> None:
        if self.edited != self._shown:
            self._shown = self.edited
            self.show_edited()

    def _keep(self, title: str, labels: Ints) -> None:
        self.document.amend(title, true_labels=TrueLabels.of(labels, self.document.state.scan.sha256))
        self.show_edited()

    def _start(self) -> None:
        if findings := self.document.analysis.findings:
            result = findings.result
            self._keep("Start true labels", np.select([result.labels, result.assessed], [1, 0], -1))

    def _take(self, name: str) -> None:
        self._correcting.put_down()
        self._stage.viewer.set_look(view="truth")
        caption = f"True labels: brush what is {name.lower().replace('defect', 'a defect')}. Esc ends."
        self._stage.pointer.brush(caption, partial(self._on_stroke, BRUSHES[name]))

    def _on_stroke(self, value: int, area: QPainterPath) -> None:
        scene = self.document.scene
        if scene and scene.truth is not None:
            labels = scene.truth.copy()
            labels[
                scene.file_rows(picking.visible_inside(scene.surface, self._stage.viewer.camera, area))
            ] = value
            self._keep("Brush true labels", labels)

    def _export(self) -> None:
        from rakelight.core.evaluation.truth_files import TRUTH_FORMATS, write_truth

        scan, state, truth = self.document.scan, self.document.state, self.document.truth
        formats = {title: ends for title, ends in TRUTH_FORMATS.items() if scan.grid or ends != (".png",)}
        path = files.to_save(
            self.window, "Export the true labels", formats, files.beside(state.scan, "-truth.npz")
        )
        if path is None or truth is None:
            return

        def work(progress: Progress) -> None:
            refuse_input(path, state.inputs)
            write_truth(path, scan, truth)

        self.document.runner.submit(Job("Exporting", work, lambda _: self.say(f"Wrote {printable(path)}")))
