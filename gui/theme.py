"""The light and the dark look."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

RESOURCES = files("rakelight.resources")


@dataclass(frozen=True)
class Theme:
    window: str
    field: str
    button: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    good: str
    bad: str
    doubt: str
    view_top: str
    view_bottom: str

    def of_outcome(self, outcome: str) -> str:
        return {"pass": self.good, "fail": self.bad}.get(outcome, self.doubt)


THEMES = {
    "light": Theme(
        window="#f3f4f6",
        field="#ffffff",
        button="#fbfbfc",
        line="#d3d7dd",
        text="#1d232b",
        muted="#5f6975",
        accent="#1a6fd0",
        on_accent="#ffffff",
        good="#0b7a5b",
        bad="#c23b0c",
        doubt="#8a6100",
        view_top="#ffffff",
        view_bottom="#e3e7ed",
    ),
    "dark": Theme(
        window="#23272e",
        field="#1a1d22",
        button="#323842",
        line="#3c434e",
        text="#e4e7eb",
        muted="#9aa4b1",
        accent="#3d8bea",
        on_accent="#ffffff",
        good="#3fc79c",
        bad="#ff8552",
        doubt="#e6b84a",
        view_top="#2a303a",
        view_bottom="#111317",
    ),
}


def named(name: str) -> Theme:
    """One of `THEMES` or, for any other name, the one that suits the desktop."""
    light = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    return THEMES.get(name, THEMES["light" if light else "dark"])


def current() -> Theme:
    """The one that was last applied."""
    return THEMES[
        "light" if QApplication.palette().window().color() == QColor(THEMES["light"].window) else "dark"
    ]


def apply(theme: Theme, window: QWidget) -> None:
    """Fusion is the one style that takes a palette faithfully on every system."""
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("fusion")
    QApplication.setPalette(_palette(theme))
    sheet = Template((RESOURCES / "style.qss").read_text("utf-8"))
    window.setStyleSheet(sheet.substitute(asdict(theme), tick=Path(str(RESOURCES / "tick.svg")).as_posix()))
    window.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    for action in window.findChildren(QAction):
        if glyph := action.property("glyph"):
            action.setIcon(qtawesome.icon(f"mdi6.{glyph}", color=theme.text, color_disabled=theme.line))


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.button), QColor(theme.window)), QPalette.ColorRole
    for colour, roles in (
        (theme.field, (role.Base, role.ToolTipBase)),
        (theme.window, (role.AlternateBase,)),
        (theme.line, (role.Mid,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    faded = QColor(theme.muted)
    faded.setAlpha(150)
    for each in (role.WindowText, role.Text, role.ButtonText, role.ToolTipText):
        palette.setColor(each, QColor(theme.text))
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded)
    return palette
