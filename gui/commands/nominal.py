"""Saying what the part should be: a form, good parts or a CAD model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import NoFit
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.nominal_source import NominalMissing, NominalSource, Place
from rakelight.core.inspection.numbers import counted
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.io import READ_FORMATS
from rakelight.core.progress import Progress
from rakelight.core.settings import FormName
from rakelight.core.support.arrays import Floats
from rakelight.gui.commands.correcting import FIT_TO, Correcting
from rakelight.gui.commands.group import Group
from rakelight.gui.dialogs import files
from rakelight.gui.dialogs.pairs import PairsDialog
from rakelight.gui.document import Document
from rakelight.gui.runner import Job
from rakelight.gui.viewer.viewer import Viewer
from rakelight.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from rakelight.core.fit import Fit


class Nominals(Group):
    def __init__(
        self,
        window: QMainWindow,
        document: Document,
        banner: Banner,
        viewer: Viewer,
        correcting: Correcting,
        lot: QAction,
    ) -> None:
        """`lot` makes the rest of a lot the nominal."""
        super().__init__(window, document, banner)
        self._correcting = correcting
        titles = {None: "&None: the scan alone"} | {name: f"&{name.title()}" for name in get_args(FormName)}
        self.kinds = {
            name: self.action(title, partial(self._set_form, name)) for name, title in titles.items()
        }
        self.browse = self.action("&Good parts or a CAD model…", self._browse)
        self.lot = lot
        lot.triggered.connect(self.refresh)
        exclusive = QActionGroup(self)
        for action in (*self.kinds.values(), self.browse, lot):
            action.setCheckable(True)
            exclusive.addAction(action)
        self.sound = self.action(
            "&Mark the surface to fit the form to",
            self._mark_sound,
            when=lambda: document.state.settings.form,
        )
        self.whole = self.action(
            "Fit the form to the &whole scan",
            lambda: document.edit("Fit to the whole scan", replace(document.state.edits, sound=PointSet())),
            when=lambda: document.state.edits.sound,
        )
        self.align = self.action("&Align by three pairs of points…", self._align, when=lambda: self._trusted)
        self.keep = self.action(
            "&Keep the marked regions for every part",
            self._keep,
            tip="What is excluded or dismissed here is excluded, or accepted as design, on every part",
            when=lambda: (
                self._trusted
                and self._fit
                and (document.state.edits.excluded or document.state.edits.rejected)
            ),
        )
        self.forget = self.action(
            "&Forget the kept regions",
            lambda: self._change("Forget the kept regions", zones=()),
            when=lambda: self._source and self._source.zones,
        )
        self.overlay = self.action(
            "Show the &overlay",
            lambda: viewer.set_look(nominal=self.overlay.isChecked()),
            when=lambda: self._fit,
        )
        self.overlay.setCheckable(True)
        document.changed.connect(self._withdraw_misfit)
        document.model_chosen.connect(lambda path: self.choose([path]))

    def remedy_for(self, error: Exception) -> tuple[str, Callable[[], object]] | None:
        """What the banner offers if a detection fails for the nominal's sake."""
        if self._source and not self._trusted and isinstance(error, NoFit | NominalMissing):
            return "Inspect it alone", partial(self._set_form, None)
        if isinstance(error, NoFit) and self._source:
            return "Align by three pairs…", self._align
        if isinstance(error, NoFit):
            return "Inspect without the form", partial(self._set_form, None)
        return ("Choose the nominal…", self._browse) if isinstance(error, NominalMissing) else None

    def _withdraw_misfit(self) -> None:
        """Whatever has changed, such as a unit or an exclusion, may have made it fit."""
        if self.document.analysis.pending:
            self.banner.withdraw(self._align)

    def refresh(self) -> None:
        super().refresh()
        if self.document.is_open:
            parts = self.browse if self._trusted else self.lot
            (parts if self._source else self.kinds[self.document.state.settings.form]).setChecked(True)

    @property
    def _source(self) -> NominalSource | None:
        return self.document.state.edits.nominal

    @property
    def _trusted(self) -> bool:
        """Whether there is a nominal of good parts or a CAD model."""
        return bool(self._source and self._source.trusted)

    @property
    def _fit(self) -> "Fit | None":
        findings = self.document.analysis.findings
        return findings.result.fit if findings else None

    def _set(self, title: str, edits: Edits, form: FormName | None = None) -> None:
        self.banner.hide()
        self.document.compare(title, edits, form)
        self.refresh()

    def _set_form(self, form: FormName | None) -> None:
        self._set("Choose the nominal", self.document.state.edits.against(None), form)

    def _change(self, title: str, **changes: object) -> None:
        if self._source:
            self._set(title, self.document.state.edits.against(self._source.changed(**changes)))

    def _submit(self, title: str, work: Callable[[Progress], NominalSource], news: str = "") -> None:
        engine = self.document.engine

        def done(source: NominalSource) -> None:
            if self.document.engine is engine:
                self._set(title, self.document.state.edits.against(source))
                self.say(news)

        self.document.runner.submit(Job(title, work, done, "nominal"))

    def _browse(self) -> None:
        paths = files.several_to_open(self.window, "Choose good parts, or a CAD model", READ_FORMATS)
        self.refresh()
        if paths:
            self.choose(paths)

    def choose(self, paths: list[Path]) -> None:
        """Good parts are read as the open scan was."""
        own = self.document.state.scan
        alike = own.path and all(path.suffix.lower() == own.path.suffix.lower() for path in paths)
        read, scan, excluded = (
            own.read if alike else None,
            self.document.scan,
            self.document.state.edits.excluded,
        )

        def work(progress: Progress) -> NominalSource:
            from rakelight.core.inspection.measuring.table_plane import excluded_table

            table = bool(excluded_table(scan, excluded).any())
            source = NominalSource.of(paths, read).changed(exclude_table=table)
            source.open(progress)
            return source

        self._submit("Choose the nominal", work)

    def _mark_sound(self) -> None:
        self._correcting.draw_region(FIT_TO)

    def _keep(self) -> None:
        source, scan, findings = self._source, self.document.scan, self.document.analysis.findings
        if source is None or findings is None:
            return

        def work(progress: Progress) -> NominalSource:
            from rakelight.core.inspection.measuring.table_plane import excluded_table
            from rakelight.core.inspection.reviewing.marking import zones_of

            zones = zones_of(scan.points, findings, excluded_table(scan, findings.edits.excluded))
            return source.changed(zones=tuple(dict.fromkeys((*source.zones, *zones))))

        self._submit("Keep the marked regions", work, "The regions are kept with the nominal")

    def _align(self) -> None:
        source, surface = self._source, self.document.scene.surface if self.document.scene else None
        if source is None or surface is None:
            return
        engine = self.document.engine

        def work(progress: Progress) -> tuple[Floats, Floats]:
            model = source.carried_over().open(progress).models()[0]
            return model.frame.outward(model.samples.points), model.samples.normals @ model.frame.axes.T

        def answered(pairs: list[tuple[Place, Place]]) -> None:
            from rakelight.core.nominal.nominal import checked_pairs

            checked_pairs(*zip(*pairs, strict=True))
            self._change(f"Align by {counted(len(pairs), 'pair')}", pairs=pairs)

        def ask(nominal: tuple[Floats, Floats]) -> None:
            if self.document.engine is engine:
                rows = surface.quick.rows
                own = surface.scan.points[rows], surface.normals_at(rows)
                PairsDialog(self.window, own, nominal, answered).open()

        self.document.runner.submit(Job("Preparing the nominal", work, ask, "nominal"))
