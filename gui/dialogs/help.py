"""What the menus cannot show."""

from importlib.metadata import metadata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

HABITS = {
    "Turn": "left drag, or the arrow keys",
    "Move": "right or middle drag, or Shift and the arrow keys",
    "Zoom": "the wheel, or + and −",
    "Set the pivot": "double click",
    "Select a defect": "click it or its row, or Ctrl+D and the arrow keys",
    "Select several": "Ctrl or Shift and a click; A for all like this",
    "Review": "J next, K previous, C confirm, X dismiss",
    "Make a recipe of this part": "Ctrl+M",
    "Lay a gauge": "G straightedge, H section, D distance, I pin; then click, or Enter at the cross",
    "Give the keys back to the part": "Esc",
    "Turn while drawing": "Shift and left drag",
    "Step a slider": "the arrow keys, Page Up and Page Down",
}


def show_habits(parent: QWidget) -> None:
    rows = "".join(f"<tr><td><b>{aim}</b></td><td>{how}</td></tr>" for aim, how in HABITS.items())
    _show(parent, "Mouse and keys", f"<table cellpadding=4 style='white-space: pre'>{rows}</table>")


def show_about(parent: QWidget) -> None:
    about = metadata("rakelight")
    _show(
        parent, "About Rakelight", f"<h3>Rakelight {about['Version']}</h3>{about['Summary']}.<p>MIT licence."
    )


def _show(parent: QWidget, title: str, html: str) -> None:
    box = QMessageBox(parent, text=html, textFormat=Qt.TextFormat.RichText)
    box.setWindowTitle(title)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
