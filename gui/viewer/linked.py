"""Several results on one part, side by side. Turning one view turns them all."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from rakelight.gui.viewer import views
from rakelight.gui.viewer.legend import Legend
from rakelight.gui.viewer.pointer import Pointer
from rakelight.gui.viewer.scene import Scene
from rakelight.gui.viewer.viewer import Viewer
from rakelight.gui.widgets.parts import column, label, row

SMALLEST = (300, 300)


class LinkedViews(QWidget):
    """Call `release` before it is deleted."""

    def __init__(self, scenes: Mapping[str, Scene], like: Viewer) -> None:
        """Each scene gets its title above it, and the direction and background of `like`."""
        super().__init__()
        self.viewers = [Viewer(self) for _ in scenes]
        panes, legend = row(), Legend()
        for viewer, (title, scene) in zip(self.viewers, scenes.items(), strict=True):
            Pointer(viewer)
            viewer.widget.setMinimumSize(*SMALLEST)
            viewer.widget.setAccessibleName(f"3D view of {title}")
            viewer.canvas.set_background(*like.canvas.background)
            viewer.show(scene)
            viewer.fit(viewer.camera.facing(like.camera.axes[2], like.camera.axes[1]))
            viewer.moved.connect(partial(self._follow, viewer))
            pane = column(label(title, "heading"), viewer.widget, gap=4)
            pane.setStretchFactor(viewer.widget, 1)
            panes.addLayout(pane, 1)
        keys = {name: hues for scene in scenes.values() for name, hues in views.swatches(scene, "labels")}
        legend.describe(list(keys.items()), None, None, None)
        layout = column(panes, legend, gap=4)
        layout.setStretchFactor(panes, 1)
        self.setLayout(layout)

    def release(self) -> None:
        for viewer in self.viewers:
            viewer.close()

    def _follow(self, leader: Viewer) -> None:
        for viewer in self.viewers:
            if viewer is not leader:
                viewer.follow(leader)
