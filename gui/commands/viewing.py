"""Where the camera stands, and how things look."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow

from rakelight.gui import preferences, theme
from rakelight.gui.commands.group import Group
from rakelight.gui.document import Document
from rakelight.gui.stage import Stage
from rakelight.gui.viewer import views
from rakelight.gui.viewer.camera import STANDARD_VIEWS
from rakelight.gui.widgets.banner import Banner

THEME_TITLES = {"system": "As the &desktop", "light": "&Light", "dark": "Dar&k"}
TERM_KEYS = {"reference": "Shift+X", "anomaly": "Shift+A", "noise": "Shift+E"}
DOT_STEP, DOT_RANGE = 1.25, (0.2, 4.0)


class Viewing(Group):
    def __init__(self, window: QMainWindow, document: Document, banner: Banner, stage: Stage) -> None:
        super().__init__(window, document, banner)
        self._viewer = viewer = stage.viewer
        self.fit = self.action("&Fit", stage.fit, "F", "fit-to-screen-outline", "Show the whole part")
        self.sides = [
            self.action(name, partial(self._look_from, towards), f"Ctrl+{number}")
            for number, (name, towards) in enumerate(STANDARD_VIEWS.items(), 1)
        ]
        self.colourings = {
            name: self.action(
                title,
                partial(viewer.set_look, view=name),
                TERM_KEYS.get(name, f"Alt+{number}"),
                when=partial(self._offers, name),
            )
            for number, (name, (title, _)) in enumerate(views.VIEWS.items(), 1)
        }
        self.raking = self._switch("&Raking light", "raking", "L")
        self.numbers = self._switch("Defect &numbers", "numbers", "N")
        self.map = self.action("Flat ma&p", lambda: stage.show_map(stage.flat.isHidden()), "U")
        self.map.setCheckable(True)
        self.points = self._switch("Points &only", "dots", "Q")
        self.dots = [
            self.points,
            self.action("&Larger points", partial(self._scale_dots, DOT_STEP), "]"),
            self.action("S&maller points", partial(self._scale_dots, 1 / DOT_STEP), "["),
        ]
        self.themes = {
            name: self.action(title, partial(self.set_theme, name), when=None)
            for name, title in THEME_TITLES.items()
        }
        for choices in (self.colourings, self.themes):
            exclusive = QActionGroup(self)
            for action in choices.values():
                action.setCheckable(True)
                exclusive.addAction(action)
        viewer.look_changed.connect(self._on_look)
        document.changed.connect(self._keep_view_possible)
        self.set_research(preferences.store().value("research") == "on")

    def set_research(self, on: bool) -> None:
        preferences.store().setValue("research", "on" if on else "off")
        view = self._viewer.look.view
        self._viewer.set_look(research=on, view="labels" if view in views.RESEARCH and not on else view)

    def set_theme(self, name: str) -> None:
        preferences.store().setValue("theme", name)
        self.themes.get(name, self.themes["system"]).setChecked(True)
        look = theme.named(name)
        theme.apply(look, self.window)
        self._viewer.canvas.set_background(look.view_bottom, look.view_top)

    def _switch(self, title: str, name: str, keys: str) -> QAction:
        viewer = self._viewer
        action = self.action(title, lambda: viewer.set_look(**{name: not getattr(viewer.look, name)}), keys)
        action.setCheckable(True)
        return action

    def _offers(self, view: str) -> bool:
        return self.document.scene is not None and views.available(self.document.scene, view)

    def _keep_view_possible(self) -> None:
        if not self._offers(self._viewer.look.view):
            self._viewer.set_look(view="labels")

    def _look_from(self, towards: tuple[int, int, int]) -> None:
        self._viewer.fit(self._viewer.camera.facing(towards))

    def _scale_dots(self, factor: float) -> None:
        self._viewer.set_look(
            dot_scale=min(max(self._viewer.look.dot_scale * factor, DOT_RANGE[0]), DOT_RANGE[1])
        )

    def _on_look(self) -> None:
        look = self._viewer.look
        for name in views.RESEARCH:
            self.colourings[name].setVisible(look.research)
        self.colourings[look.view].setChecked(True)
        self.raking.setChecked(look.raking)
        self.numbers.setChecked(look.numbers)
        self.points.setChecked(look.dots)
