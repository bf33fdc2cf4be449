"""The OpenGL widget. All that touches VTK is here, and runs on the GUI thread."""

import numpy as np
import pyvista as pv
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor
from vtkmodules.vtkRenderingCore import vtkPolyDataMapper

from rakelight.core.inspection.judging.items import Mark
from rakelight.core.support.arrays import Array
from rakelight.gui.viewer.baking import Frame
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.scene import Look
from rakelight.gui.viewer.surface import Patch, Surface
from rakelight.gui.viewer.views import MARKS

LARGEST_DOT = 48
"""In logical pixels. Beyond it the user wants to see single points."""
LONE_DOT = 4
"""The same, for points that need not close a surface."""
OUTLINE = ((28, 32, 38), 4), (MARKS[Mark.SUSPECT][1], 2)
"""Colours and widths. The dark line beneath shows the bright one on any colour scale."""


class Canvas:
    """Draws one frame at a time."""

    def __init__(self) -> None:
        # The defaults would redraw while idle, and treble a frame's cost by anti-aliasing.
        self._plotter = QtInteractor(auto_update=False, multi_samples=0, lighting="none")
        self.widget: QWidget = self._plotter
        self.widget.setObjectName("viewer")
        self.widget.setAccessibleName("3D view")
        self.widget.setAcceptDrops(False)
        self._drawn: tuple[Patch, bool] | None = None
        self._mesh, self._lines = pv.PolyData(), pv.PolyData()
        self._actor = self._add(self._mesh)
        self._actor.GetMapper().SetColorModeToDirectScalars()
        self._outliners = [self._add(self._lines) for _ in OUTLINE]
        self._outlined: Array | None = None
        self.background = "white", "white"

    def _add(self, shape: pv.PolyData) -> pv.Actor:
        mapper, actor = vtkPolyDataMapper(), pv.Actor()
        mapper.SetInputData(shape)
        actor.SetMapper(mapper)
        actor.prop.lighting = False
        self._plotter.renderer.AddActor(actor)
        return actor

    def set_background(self, bottom: str, top: str) -> None:
        self.background = bottom, top
        self._plotter.set_background(bottom, top=top)
        self.widget.update()

    def draw(self, frame: Frame, surface: Surface, camera: Camera, look: Look) -> None:
        patch, ratio = frame.patch, self.widget.devicePixelRatioF()
        if (patch, look.dots) != self._drawn:
            self._drawn = patch, look.dots
            self._mesh.ShallowCopy(_mesh(frame.points, None if look.dots else patch.faces))
        self._mesh.point_data.set_scalars(frame.rgba, "rgba")
        dot = patch.dot * camera.scale
        if look.dots or patch.faces is not None:
            dot = min(dot / 2, LONE_DOT)
        self._actor.prop.point_size = max(1, round(min(dot, LARGEST_DOT) * look.dot_scale * ratio + 0.3))
        if frame.outlines is not self._outlined:
            self._outlined = frame.outlines
            self._lines.ShallowCopy(_segments(frame.outlines))
        for layer, (actor, (colour, width)) in enumerate(zip(self._outliners, OUTLINE, strict=True), 1):
            actor.prop.color, actor.prop.line_width = colour, width * ratio
            actor.position = (
                layer * max(patch.dot / 2, 3 / camera.scale) * camera.axes[2]
            )  # clear of the surface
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
    """A point that no triangle holds stays a dot, so that nothing scanned goes unseen."""
    if faces is None or not len(faces):
        return pv.PolyData(points)
    mesh: pv.PolyData = pv.PolyData.from_regular_faces(points, faces)
    lone = np.flatnonzero(np.bincount(faces.ravel(), minlength=len(points)) == 0)
    if len(lone):
        mesh.verts = np.c_[np.ones_like(lone), lone]
    return mesh


def _segments(ends: Array) -> pv.PolyData:
    return pv.line_segments_from_points(ends.reshape(-1, 3)) if len(ends) else pv.PolyData()
