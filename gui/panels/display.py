"""How the scan is coloured and lit."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QWidget

from rakelight.gui.document import Document
from rakelight.gui.viewer import views
from rakelight.gui.viewer.viewer import Viewer
from rakelight.gui.widgets.parts import choose, chooser, column, label, row, slider


class Display(QWidget):
    def __init__(self, document: Document, viewer: Viewer) -> None:
        super().__init__()
        self._document, self._viewer = document, viewer
        self.view = chooser("view", [], self._on_view)
        self.raking = QCheckBox("Raking light")
        self.raking.setToolTip("A low light that shows the faintest relief (L)")
        self.raking.clicked.connect(lambda on: viewer.set_look(raking=on))
        self._azimuth = slider("Direction of the light", 0, 360, 15, lambda to: viewer.set_look(azimuth=to))
        self.setLayout(column(row(label("View", "heading"), self.view), row(self.raking, self._azimuth)))
        for changed in (document.changed, viewer.look_changed):
            changed.connect(self._refresh)
        self._refresh()

    def _on_view(self, view: str) -> None:
        self._viewer.set_look(view=view)

    def _refresh(self) -> None:
        look, scene = self._viewer.look, self._document.scene
        offered = {
            name: title
            for name, (title, _) in views.VIEWS.items()
            if (look.research or name not in views.RESEARCH) and (not scene or views.available(scene, name))
        }
        if list(offered) != [self.view.itemData(place) for place in range(self.view.count())]:
            self.view.clear()
            for name, title in offered.items():
                self.view.addItem(title, name)
        choose(self.view, look.view)
        self.raking.setChecked(look.raking)
        self._azimuth.setVisible(look.raking)
        with QSignalBlocker(self._azimuth):
            self._azimuth.setValue(look.azimuth)
