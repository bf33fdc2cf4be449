"""Keeping the inspection, and never losing it unasked."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMessageBox

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.saved import INSPECTION_SUFFIX
from rakelight.core.inspection.source import printable
from rakelight.gui import preferences
from rakelight.gui.commands.group import Group
from rakelight.gui.dialogs import files
from rakelight.gui.document import Document
from rakelight.gui.viewer.viewer import Viewer
from rakelight.gui.widgets.banner import Banner
from rakelight.gui.widgets.text_keys import take_typed_text

Button = QMessageBox.StandardButton


class Saving(Group):
    leaving = Signal()
    """The inspection is about to be closed. What saves it without asking does so now."""
    saved = Signal(object)
    """The user has saved it. Carries the path."""

    def __init__(self, window: QMainWindow, document: Document, banner: Banner, viewer: Viewer) -> None:
        super().__init__(window, document, banner)
        self._viewer = viewer
        self.save = self.action(
            "&Save inspection", self._save, QKeySequence.StandardKey.Save, "content-save-outline"
        )
        self.save_as = self.action("Save inspection &as…", lambda: self._save(ask=True), "Ctrl+Shift+S")

    def may_discard(self) -> bool:
        """True once nothing is unsaved, or the user has said that it may go."""
        take_typed_text()
        self.leaving.emit()
        if not self.document.modified:
            return True
        box = QMessageBox(self.window, text="Save this inspection first?")
        box.setWindowTitle("Unsaved inspection")
        box.setInformativeText("Otherwise its decisions, tolerances and record are lost.")
        box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
        box.setDefaultButton(Button.Save)
        answer = box.exec()
        box.deleteLater()
        return answer == Button.Discard or (answer == Button.Save and self._save())

    def _save(self, ask: bool = False) -> bool:
        document, path = self.document, self.document.path
        if ask or path is None:
            name = path or files.beside(document.state.scan, INSPECTION_SUFFIX)
            path = files.to_save(
                self.window, "Save the inspection", {"Inspection": (INSPECTION_SUFFIX,)}, name
            )
        if path is None or not self.write(path):
            return False
        preferences.add_recent(path)
        self.saved.emit(path)
        self.say(f"Saved {printable(path)}")
        return True

    def write(self, path: Path) -> bool:
        document = self.document
        saved = document.state.holding(document.analysis.findings)
        try:
            saved = saved.model_copy(update={"camera": self._viewer.camera.saved()})
            saved.save(path, revising=path == document.path)
        except RakelightError as error:
            self.banner.report(error)
            return False
        document.mark_saved(path)
        return True
