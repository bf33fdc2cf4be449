"""The OpenGL widget. All that touches VTK is here, and runs on the GUI thread."""

import numpy as np
import pyvista as pv
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor

from rakelight.core.support.arrays import Array
from rakelight.gui.viewer.baking import Frame
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.surface import Patch, Surface

LARGEST_DOT = 48
"""In logical pixels. Beyond it the user wants to see single points."""


class Canvas:
    """Draws one frame at a time."""

    def __init__(self) -> None:
        # The defaults would redraw while idle, and treble a frame's cost by anti-aliasing.
        self._plotter = QtInteractor(auto_update=False, multi_samples=0, lighting="none")
        self.widget: QWidget = self._plotter
        self.widget.setObjectName("viewer")
        self.widget.setAccessibleName("3D view")
        self.widget.setAcceptDrops(False)
        self._patch: Patch | None = None
        self._mesh = pv.PolyData()
        self._mapper = pv.DataSetMapper(self._mesh)
        self._mapper.SetColorModeToDirectScalars()
        self._mapper.interpolate_before_map = False
        self._actor = pv.Actor(self._mapper)
        self._actor.prop.lighting = False
        self._plotter.renderer.AddActor(self._actor)

    def set_background(self, bottom: str, top: str) -> None:
        self._plotter.set_background(bottom, top=top)
        self.widget.update()

    def draw(self, frame: Frame, surface: Surface, camera: Camera, dot_scale: float) -> None:
        if frame.patch is not self._patch:
            self._patch = frame.patch
            self._mapper.dataset = self._mesh = _mesh(frame.points, frame.patch.faces)
        self._mesh.point_data.set_scalars(frame.rgba, "rgba")
        dot = min(frame.patch.dot * camera.scale, LARGEST_DOT) * dot_scale
        self._actor.prop.point_size = max(1, round(dot * self.widget.devicePixelRatioF() + 0.3))
        self._aim(camera, surface)
        self.widget.update()

    def _aim(self, camera: Camera, surface: Surface) -> None:
        _, up, towards = camera.axes
        target = camera.centre - surface.centre
        target -= np.dot(target, towards) * towards  # level with the middle of the part, to clip none of it
        lens = self._plotter.renderer.GetActiveCamera()
        lens.ParallelProjectionOn()
        lens.SetParallelScale(camera.span / 2)
        lens.SetFocalPoint(*target)
        lens.SetPosition(*(target + 2 * surface.diameter * towards))
        lens.SetViewUp(*up)
        lens.SetClippingRange(surface.diameter, 3 * surface.diameter)


def _mesh(points: Array, faces: Array | None) -> pv.PolyData:
    return pv.PolyData(points) if faces is None else pv.PolyData.from_regular_faces(points, faces)
