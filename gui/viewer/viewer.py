"""The 3D view: a quick picture at once, and the full one when things have come to rest."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QObject, QPointF, QTimer, QVariantAnimation, Signal

from rakelight.core.defects.defect import Defect
from rakelight.core.inspection.saved import Camera as SavedCamera
from rakelight.core.support.arrays import Floats
from rakelight.gui.runner import Job, Runner
from rakelight.gui.viewer import picking, views
from rakelight.gui.viewer.baking import Frame, bake
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.canvas import Canvas
from rakelight.gui.viewer.overlay import Marker, Overlay
from rakelight.gui.viewer.scene import Look, Scene
from rakelight.gui.viewer.surface import QUICK_POINTS, Patch

REST_MS = 300
"""The quiet after which the full picture is drawn. That frame is slow, so it must not fall inside a drag."""
FLIGHT_MS = 350
TILT = (-25, -80)
"""The drag, in thousandths of the view's height, that turns the first view from square-on, to show depth."""
MOST_NUMBERS = 30
"""The deepest defects carry their numbers. More would hide the part."""
LARGEST_RING = 0.45
"""Of the view's shorter side, so that the number beside the ring finds room."""
SURROUNDINGS, FEWEST_DOTS = 4, 70
"""A defect is shown in a view this many times its length, but this many dots or half the part high."""


class Viewer(QObject):
    look_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.canvas = Canvas()
        self.widget = self.canvas.widget
        self.overlay = Overlay(self.widget)
        self.scene: Scene | None = None
        self.look = Look()
        self.camera = Camera(np.zeros(3), np.eye(3), 1.0, (self.widget.width(), self.widget.height()))
        self.pivot: Floats = np.zeros(3)
        self.drawn: Patch | None = None
        """The points that are on screen."""
        self._defects: tuple[Defect, ...] = ()
        self._selected: Defect | None = None
        self._held = False
        self._baker = Runner(self)
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._refine)
        self._flight = QVariantAnimation(self, duration=FLIGHT_MS, startValue=0.0, endValue=1.0)
        self._flight.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._route = (self.camera, self.camera)
        self._flight.valueChanged.connect(self._fly)
        self.widget.installEventFilter(self)

    @property
    def busy(self) -> bool:
        """Whether a better picture is yet to come."""
        return self._rest.isActive() or self._baker.busy or self._flight.state() == self._flight.State.Running

    def show(self, scene: Scene) -> None:
        """The camera stays, unless the scene has another scan's points."""
        earlier, self.scene = self.scene, scene
        if earlier is None or earlier.surface.quick is not scene.surface.quick:
            self._defects, self._selected = (), None
            camera = replace(self.camera, centre=scene.surface.centre).facing(scene.surface.front())
            dx, dy = np.array(TILT) * camera.size[1] / 1000
            self.fit(camera.orbited(dx, dy, camera.centre))
        else:
            self._redraw()

    def set_look(self, **changes: object) -> None:
        self.look = replace(self.look, **changes)  # type: ignore[arg-type]
        self._redraw()
        self.look_changed.emit()

    def mark(self, defects: tuple[Defect, ...], selected: Defect | None) -> None:
        if (defects, selected) != (self._defects, self._selected):
            self._defects, self._selected = defects, selected
            self._annotate()

    def move(self, camera: Camera) -> None:
        self._flight.stop()
        self._aim(camera)

    def restore(self, saved: SavedCamera) -> None:
        self.move(self.camera.restored(saved))
        self.pivot = self.camera.centre

    def fit(self, camera: Camera | None = None) -> None:
        """Show all that is not excluded, from the direction of `camera`."""
        if self.scene:
            rows, excluded = self.scene.surface.quick.rows, self.scene.excluded
            included = rows if excluded is None or excluded[rows].all() else rows[~excluded[rows]]
            self.move((camera or self.camera).fitted(self.scene.surface.scan.points[included]))
            self.pivot = self.camera.centre

    def fly_to(self, defect: Defect) -> None:
        """Turn the defect's outside to the eye by the shortest way, and close in."""
        if self.scene:
            up = self.camera.axes[np.abs(self.camera.axes[1:] @ defect.normal).argmin() + 1]
            right = np.cross(up, defect.normal)
            right /= np.linalg.norm(right)
            axes = np.array([right, np.cross(defect.normal, right), defect.normal])
            surface = self.scene.surface
            closest = min(FEWEST_DOTS * surface.dot, surface.diameter / 2)
            span = min(max(SURROUNDINGS * defect.length, closest), surface.diameter)
            self.pivot = defect.position
            self._flight.stop()
            self._route = self.camera, replace(self.camera, centre=defect.position, axes=axes, span=span)
            self._flight.start()

    def point_at(self, position: QPointF) -> int | None:
        """The row of the point that is seen at a place in the widget."""
        if self.scene is None or self.drawn is None:
            return None
        return picking.point_at(self.scene.surface, self.drawn, self.camera, position)

    def hold(self, held: bool) -> None:
        """While the user drags something, a slow full picture would only get in the way."""
        self._held = held
        if not held and self.scene and self.drawn is self.scene.surface.quick:
            self._rest.start()

    def close(self) -> None:
        self._flight.stop()
        self._rest.stop()
        self.scene = None
        self._baker.close()
        self.widget.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.overlay.resize(self.widget.size())
            self._aim(self.camera)
        return False

    def _fly(self, share: float) -> None:
        self._aim(self._route[0].blended(self._route[1], share))

    def _aim(self, camera: Camera) -> None:
        self.camera = replace(camera, size=(max(1, self.widget.width()), max(1, self.widget.height())))
        self.drawn = None
        self._redraw()

    def _redraw(self) -> None:
        if self.scene is None:
            return
        self._baker.cancel()
        surface, patch = self.scene.surface, self.drawn
        # Zoomed in, the points in view may be few enough to draw them all at once.
        if patch is None or len(patch.rows) > QUICK_POINTS:
            patch = surface.quick
        self._draw(bake(self.scene, patch, self.camera, self.look))
        self._annotate()
        if len(patch.rows) < len(surface.scan):
            self._rest.start()

    def _refine(self) -> None:
        scene, camera, look = self.scene, self.camera, self.look
        if scene and not self._held and len(scene.surface.quick.rows) < len(scene.surface.scan):
            job = Job(
                "Drawing", lambda _: bake(scene, scene.surface.fine(camera), camera, look), self._draw, "bake"
            )
            self._baker.submit(job)

    def _draw(self, frame: Frame) -> None:
        if self.scene:
            self.drawn = frame.patch
            self.canvas.draw(frame, self.scene.surface, self.camera, self.look.dot_scale)

    def _annotate(self) -> None:
        if scene := self.scene:
            colouring, overlay = views.colouring(scene, self.look.view), self.overlay
            overlay.camera, overlay.unit, overlay.ramp = self.camera, scene.unit, colouring.ramp
            overlay.swatches = [(name, (colour,)) for name, colour in colouring.swatches]
            if scene.result and self.look.view not in views.UNJUDGING:
                overlay.swatches.append(("Not assessed", views.NOT_ASSESSED))
            if scene.excluded is not None:
                overlay.swatches.append(("Excluded", (views.EXCLUDED,)))
            overlay.markers = self._markers(scene)
            overlay.update()

    def _markers(self, scene: Scene) -> list[Marker]:
        defects = list(self._defects[:MOST_NUMBERS]) if self.look.numbers else []
        if self._selected and self._selected not in defects:
            defects.append(self._selected)
        positions = np.reshape([defect.position for defect in defects], (-1, 3))
        seen = picking.unhidden(scene.surface, self.camera, positions)
        markers = []
        for defect, (x, y, _), visible in zip(defects, self.camera.project(positions).T, seen, strict=True):
            selected = defect is self._selected
            radius = (0.65 * defect.length if selected else 0.4 * defect.width) * self.camera.scale + 6
            radius = min(radius, LARGEST_RING * min(self.camera.size))
            markers.append(Marker(defect.number, QPointF(x, y), radius, selected, hidden=not visible))
        return markers
