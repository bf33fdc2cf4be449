"""The 3D view: a quick picture at once, and the full one when things have come to rest."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QObject, QPointF, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QPolygonF

from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.saved import Camera as SavedCamera
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Floats
from rakelight.gui.runner import Job, Runner
from rakelight.gui.viewer import markers, picking
from rakelight.gui.viewer.baking import Frame, bake
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.canvas import Canvas
from rakelight.gui.viewer.markers import Marked
from rakelight.gui.viewer.overlay import Overlay
from rakelight.gui.viewer.scene import Look, Scene
from rakelight.gui.viewer.skin import Skin
from rakelight.gui.viewer.surface import Patch

REST_MS = 300
"""The quiet after which the full picture is drawn. That frame is slow, so it must not fall inside a drag."""
RECOLOURED_POINTS = 70_000
"""A picture of no more points follows a slider as it is, without thinning."""
FLIGHT_MS = 350
TILT = (-25, -80)
"""The drag, in thousandths of the view's height, that turns the first view from square-on, to show depth."""
SURROUNDINGS, ENDS, FEWEST_DOTS = 4, 2, 70
"""A defect is shown in a view so many times its width, its length and a dot high, whichever is most."""
WIDER_FOR_A_TWIN = 3
"""It may be this many times wider, to take in the nearest twin."""


class Viewer(QObject):
    look_changed = Signal()
    moved = Signal()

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
        self._skin: Skin | None = None
        self.marked = Marked()
        self._numbered: list[Item] = []
        self._held = False
        self._radius: float | None = None
        self._refit = False
        self._fitted = False
        """Whether the whole part was asked for, and so stays in view when a panel takes some room."""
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
            self.marked, self._numbered, self._refit = Marked(), [], False
            self._skin = Skin(scene.surface)
            camera = replace(self.camera, centre=scene.surface.centre).facing(
                scene.surface.front(), scene.surface.up()
            )
            dx, dy = np.array(TILT) * camera.size[1] / 1000
            self.fit(camera.orbited(dx, dy, camera.centre))
        elif (self._refit and scene.excluded is not earlier.excluded) or (
            self._fitted and (scene.table is None) != (earlier.table is None)
        ):
            self._refit = False
            self.fit()
        else:
            self._redraw()

    def set_look(self, **changes: object) -> None:
        self.look = replace(self.look, **changes)  # type: ignore[arg-type]
        self._redraw()
        self.look_changed.emit()

    def mark(self, marked: Marked) -> None:
        self.marked, self._numbered = marked, marked.by_priority()
        self._annotate()

    def point_out(self, row: int | None) -> None:
        point = self.scene.surface.scan.points[row] if self.scene and row is not None else None
        self.overlay.cross = None if point is None else markers.on_screen(point, self.camera)
        self.overlay.update()

    def move(self, camera: Camera) -> None:
        self._flight.stop()
        self._fitted = False
        self._aim(camera)
        self.moved.emit()

    def follow(self, other: "Viewer") -> None:
        """Look from where `other` does."""
        self.pivot, self._fitted = other.pivot, False
        self._aim(other.camera)

    def show_neighbourhood(self, radius: float | None) -> None:
        """Draw a circle of this radius on the part, in the middle of the view; or none."""
        self._radius = radius
        self._annotate()

    def restore(self, saved: SavedCamera) -> None:
        self.move(self.camera.restored(saved))
        self.pivot = self.camera.centre

    def fit(self, camera: Camera | None = None) -> None:
        """Show all that is not excluded, from the direction of `camera`."""
        if self.scene:
            rows, excluded = self.scene.surface.quick.rows, self.scene.excluded
            if excluded is not None and self.scene.surface.vertices is not None:
                excluded = excluded[self.scene.surface.vertices]
            included = rows if excluded is None or excluded[rows].all() else rows[~excluded[rows]]
            self.move((camera or self.camera).fitted(self.scene.surface.scan.points[included]))
            self.pivot, self._fitted = self.camera.centre, True

    def fit_what_remains(self) -> None:
        """`fit`, once an exclusion that is on its way is shown."""
        self._refit = True

    def fly_to(self, item: Item) -> None:
        """Turn its outside to the eye by the shortest way, and close in."""
        if self.scene:
            surface = self.scene.surface
            width = item.defect.width if item.defect else item.length / 2
            closest = min(FEWEST_DOTS * surface.dot, surface.diameter / 2)
            span = max(SURROUNDINGS * width, ENDS * item.length, closest)
            if item.defect and item.defect.twins:
                nearest = min(
                    np.linalg.norm(each - item.position, axis=1).max() for each in item.defect.twins
                )
                if span < 2.2 * nearest <= WIDER_FOR_A_TWIN * span:
                    span = 2.2 * nearest
            self._fly_to(item.position, item.normal, min(span, surface.diameter))

    def fly_to_point(self, row: int) -> None:
        if self.scene and self.scene.result and (normal := self.scene.result.normals[row]).any():
            self._fly_to(self.scene.surface.scan.points[row], normal.astype(float), self.camera.span)

    def point_at(self, position: QPointF) -> int | None:
        """The row of the point that is seen at a place in the widget."""
        if self.scene is None or self.drawn is None:
            return None
        row = picking.point_at(self.scene.surface, self.drawn, self.camera, position)
        return None if row is None else int(self.scene.file_rows(np.array([row]))[0])

    def hold(self, held: bool) -> None:
        """While the user drags something, a slow full picture would only get in the way."""
        self._held = held
        if not held and self._skin and self.drawn is self._skin.moving:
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
            if self._fitted and self.scene:
                self.fit(replace(self.camera, size=self._size))
            else:
                self._aim(self.camera)
        return False

    @property
    def _size(self) -> tuple[int, int]:
        return max(1, self.widget.width()), max(1, self.widget.height())

    def _fly_to(self, position: Floats, normal: Floats, span: float) -> None:
        up = self.camera.axes[np.abs(self.camera.axes[1:] @ normal).argmin() + 1]
        right = np.cross(up, normal)
        right /= np.linalg.norm(right)
        axes = np.array([right, np.cross(normal, right), normal])
        self.pivot, self._fitted = position, False
        self._flight.stop()
        self._route = self.camera, replace(self.camera, centre=position, axes=axes, span=span)
        self._flight.start()

    def _fly(self, share: float) -> None:
        self._aim(self._route[0].blended(self._route[1], share))

    def _aim(self, camera: Camera) -> None:
        self.camera = replace(camera, size=self._size)
        self.drawn = None
        self._redraw()

    def _redraw(self) -> None:
        if self.scene is None or self._skin is None:
            return
        self._baker.cancel()
        patch, moving = self.drawn, self._skin.moving
        # Zoomed in, the points in view may be few enough to draw them all at once.
        if patch is None or patch.faces is None or len(patch.rows) > RECOLOURED_POINTS:
            patch = moving
        self._draw(bake(self.scene, patch, self.camera, self.look, moving))
        self._annotate()
        if moving.faces is None:
            self._refine()
        elif len(patch.rows) < len(self.scene.surface.scan):
            self._rest.start()

    def _refine(self) -> None:
        scene, skin, camera, look = self.scene, self._skin, self.camera, self.look
        if scene is None or skin is None:
            return
        if skin.moving.faces is None:
            self._baker.submit(Job("Drawing", lambda _: skin.prepare(scene.surface), self._on_joined, "bake"))
        elif not (self._held or scene.preview):

            def fine(progress: Progress) -> Frame:
                return bake(scene, skin.fine(scene.surface, camera, progress), camera, look, skin.moving)

            self._baker.submit(Job("Drawing", fine, self._draw, "bake"))

    def _on_joined(self, _: Patch) -> None:
        self._redraw()

    def _draw(self, frame: Frame) -> None:
        if self.scene:
            self.drawn = frame.patch
            self.canvas.draw(frame, self.scene.surface, self.camera, self.look)

    def _annotate(self) -> None:
        if scene := self.scene:
            overlay, camera, selected = self.overlay, self.camera, self.marked.selected
            overlay.camera, overlay.unit, overlay.preview = camera, scene.unit, scene.preview is not None
            numbered = () if scene.preview else self._numbered if self.look.numbers else selected
            overlay.markers = markers.markers(numbered, selected, scene, camera)
            overlay.twins = markers.twins(selected[-1] if selected else None, scene.surface, camera)
            fit = scene.result.fit if scene.result and self.look.nominal else None
            overlay.nominal = markers.lattice(fit.overlay, camera) if fit else QPolygonF()
            overlay.disc = QPolygonF()
            if self._radius:
                middle = self.point_at(QPointF(self.widget.rect().center()))
                overlay.disc = markers.disc(middle, self._radius, scene.surface, camera)
            overlay.lines = markers.lines(self.marked, camera, scene.unit)
            overlay.update()
