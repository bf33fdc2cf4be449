"""The window: wiring only."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy

from rakelight.core.errors import RakelightError
from rakelight.core.samples import DEFAULT_POINTS, FIRST_SAMPLE
from rakelight.gui import preferences
from rakelight.gui.commands.all import Commands
from rakelight.gui.docks import Docks
from rakelight.gui.document import Document
from rakelight.gui.menus import add_menus, add_tool_bars
from rakelight.gui.panels.readout import readout
from rakelight.gui.runner import wait_while
from rakelight.gui.stage import Stage
from rakelight.gui.widgets.activity import Activity
from rakelight.gui.widgets.parts import label
from rakelight.gui.widgets.text_keys import TextKeys

FIRST_SIZE = QSize(1280, 700)
"""Fits a screen of 1366×768 beside its task bar."""
FRAME = QSize(0, 32)
"""Room for the title bar, on a screen that is smaller than that."""
LAYOUT = 2
"""The version of the set of panels. A layout that was kept for another set is not restored."""
SWITCH_INTERVAL = 0.001
"""Seconds. After each NumPy call the window may wait this long for a busy worker to yield."""


class MainWindow(QMainWindow):
    """Scripts drive it with `open`, `export` and `wait_until_idle`."""

    def __init__(self) -> None:
        super().__init__(animated=False)
        self.setWindowTitle("Rakelight")
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        sys.setswitchinterval(SWITCH_INTERVAL)
        self.document = Document(self)
        self.stage = Stage(self.document)
        self.viewer, self.banner = self.stage.viewer, self.stage.banner
        self.setCentralWidget(self.stage)
        self.commands = Commands(self, self.document, self.stage)
        self.docks = Docks(self, self.document, self.stage, self.commands)
        self.tools = add_tool_bars(self, self.commands, self.docks)
        first_layout = self.saveState(LAYOUT)
        reset = self.commands.viewing.action(
            "&Reset the layout", lambda: self.restoreState(first_layout, LAYOUT), when=None
        )
        add_menus(self, self.commands, self.docks, self.tools, reset)
        self.readout, self.activity = label(role="note"), Activity(self.document.runner)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.readout.setIndent(10)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addWidget(self.readout, 1)
        self.statusBar().addPermanentWidget(self.activity)
        self._hovered: int | None = None
        TextKeys(self)
        self._connect()
        self._restore()
        self.viewer.widget.setFocus()

    def open(self, path: str | os.PathLike[str]) -> None:
        """Start to open a scan, a saved inspection or a lot's folder. If that fails, the window says why."""
        (self.commands.lots if os.path.isdir(path) else self.commands.opening).open(Path(path))  # noqa: PTH112 (never raises)

    def open_sample(self, name: str = FIRST_SAMPLE, points: int = DEFAULT_POINTS) -> None:
        self.commands.opening.open_sample(name, points)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the labelled scan, and return once it is written or the window has said why not."""
        wait_while(lambda: self.document.busy)
        if not self.document.is_open:
            raise RakelightError("No scan is open, so there is nothing to export.")
        self.commands.exporting.cloud(Path(path))
        wait_while(lambda: self.document.busy)

    def wait_until_idle(self) -> None:
        """Run the event loop until all work is done and drawn."""
        wait_while(lambda: self.document.busy or self.viewer.busy or self.commands.lots.busy)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if Path(paths[0]).is_dir():
            self.open(paths[0])
        else:
            self.commands.opening.choose(Path(paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.document.runner.closed:
            return
        runners = self.document.runner, self.commands.lots.runner
        if not (self.commands.saving.may_discard() and all(each.finish_writing() for each in runners)):
            event.ignore()
            return
        preferences.store().setValue("geometry", self.saveGeometry())
        preferences.store().setValue("layout", self.saveState(LAYOUT))
        self.hide()  # a kernel that is being compiled cannot be cancelled, and nobody need watch it
        self.commands.lots.close()
        self.document.close()
        self.viewer.close()

    def _connect(self) -> None:
        document, viewer = self.document, self.viewer
        document.opened.connect(self._on_opened)
        document.changed.connect(self._on_changed)
        document.truth_loaded.connect(lambda: viewer.set_look(view="truth"))
        document.runner.failed.connect(self.banner.report)
        document.analysis.stopped.connect(
            lambda error: self.banner.report(
                error, self.commands.nominals.remedy_for(error) or ("Try again", document.resume)
            )
        )
        self.docks.detection.held.connect(viewer.hold)
        self.docks.detection.reaching.connect(viewer.show_neighbourhood)
        self.stage.pointer.click_settled.connect(self._on_click_settled)
        self.stage.hovered.connect(self._on_hover)

    def _restore(self) -> None:
        store = preferences.store()
        self.commands.viewing.set_theme(str(store.value("theme", "system")))
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize() - FRAME))
        if isinstance(geometry := store.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if isinstance(layout := store.value("layout"), QByteArray):
            self.restoreState(layout, LAYOUT)
        self.docks.lot.hide()  # No lot is open yet.

    def _on_opened(self) -> None:
        self._on_hover(None)
        self.statusBar().clearMessage()

    def _on_changed(self) -> None:
        document = self.document
        if document.analysis.pending:
            self.banner.withdraw(document.resume)
        self._on_hover(self._hovered)
        self.setWindowTitle(f"{document.state.scan.title}[*] – Rakelight")
        self.setWindowModified(document.modified)

    def _on_click_settled(self) -> None:
        """Opening the list moves the part, which must not happen between the halves of a double click."""
        if self.document.selection.items:
            self.docks.defects.show()

    def _on_hover(self, row: int | None) -> None:
        self._hovered = row
        self.readout.setText("" if row is None else readout(self.document, row, self.viewer.look.research))
