"""The mouse and the keys in the 3D view. None of them reach VTK, which binds habits of its own."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainterPath, QPainterPathStroker, QWheelEvent
from PySide6.QtWidgets import QApplication

from rakelight.gui.viewer.markers import Line, on_screen
from rakelight.gui.viewer.viewer import Viewer

Shape = Literal["lasso", "box", "brush"]

ZOOM_PER_NOTCH = 1.25
NOTCH = 120
"""Qt's `angleDelta` for one notch of a wheel."""
ZOOM_RANGE = (1e-5, 20)
"""The view's height, in diameters of the scan."""
KEY_STEP = 0.05
"""Of the view's height."""
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
ZOOM_KEYS: dict[int, int] = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
HOVER_MS = 60
PIVOT_RADIUS = 4
SHIFT = Qt.KeyboardModifier.ShiftModifier


class Pointer(QObject):
    """Left drag orbits or, with a `shape` chosen, draws it. Right or middle drag pans. The wheel zooms."""

    clicked = Signal(object)
    hovered = Signal(object)
    """Both carry the row of a point, or None."""
    click_settled = Signal()
    """The last click was not the start of a double click."""
    drawn = Signal(QPainterPath)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__(viewer)
        self._viewer = viewer
        self._shape: Shape | None = None
        self.brush_width = 28
        self._trail: list[QPointF] = []
        """Where the mouse has been since its button went down."""
        self._drawing = False
        self._position = QPointF()
        self._hover = QTimer(self, singleShot=True, interval=HOVER_MS)
        self._hover.timeout.connect(self._report_hover)
        self._settling = QTimer(self, singleShot=True, interval=QApplication.doubleClickInterval())
        self._settling.timeout.connect(self.click_settled)
        self._double = False
        self._on_line: Callable[[int, int], object] | None = None
        self._on_stroke: Callable[[QPainterPath], object] | None = None
        self._first: int | None = None
        self._single = False
        viewer.widget.installEventFilter(self)

    @property
    def picking(self) -> bool:
        """Whether a click picks an end of a line."""
        return self._on_line is not None

    def choose(self, shape: Shape | None, caption: str = "") -> None:
        self._shape, self._drawing, self._trail = shape, False, []
        self._on_line = self._on_stroke = self._first = None
        overlay = self._viewer.overlay
        overlay.caption, overlay.trial, overlay.aiming = caption, None, False
        overlay.update()
        self._viewer.widget.setCursor(Qt.CursorShape.CrossCursor if caption else Qt.CursorShape.ArrowCursor)
        self._show(QPainterPath())

    def brush(self, caption: str, then: Callable[[QPainterPath], object]) -> None:
        """Until another tool is chosen, strokes go to `then` and not to `drawn`."""
        self.choose("brush", caption)
        self._on_stroke = then

    def pick_line(self, purpose: str, then: Callable[[int, int], object], single: bool = False) -> None:
        """`then` gets the rows of two points, or a `single` one twice. Enter picks the middle of the view."""
        self.choose(None, f"{purpose}: click {'a point' if single else 'two points'}, or Enter at the cross")
        self._single = single
        self._on_line, self._viewer.overlay.aiming = then, True
        self._viewer.widget.setFocus()

    def pick(self, row: int | None) -> None:
        then, first = self._on_line, self._first
        if then is None or row is None or row == first:
            return
        if first is None and not self._single:
            self._first = row
            self._show_trial(None)
        else:
            self.choose(None)
            then(row if first is None else first, row)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Leave:
            self._hover.stop()
            self.hovered.emit(None)
            self._show(QPainterPath())
        elif isinstance(event, QWheelEvent):
            self._zoom(event.angleDelta().y() / NOTCH, event.position())
            return True
        elif isinstance(event, QKeyEvent) and event.key() not in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            if kind == QEvent.Type.KeyPress:
                self._key(event)
            return kind != QEvent.Type.ShortcutOverride
        elif isinstance(event, QMouseEvent):
            if kind == QEvent.Type.MouseMove:
                self._move(event)
            elif kind == QEvent.Type.MouseButtonRelease:
                self._release(event)
            else:
                self._press(event)
            return True
        return False

    def _press(self, event: QMouseEvent) -> None:
        viewer, left = self._viewer, event.button() == Qt.MouseButton.LeftButton
        self._trail = [event.position()]
        self._drawing = left and self._shape is not None and not event.modifiers() & SHIFT
        viewer.hold(True)
        self._settling.stop()
        self._double = event.type() == QEvent.Type.MouseButtonDblClick and left and not self._drawing
        if self._double and viewer.scene and (row := viewer.point_at(event.position())) is not None:
            viewer.pivot = viewer.scene.surface.scan.points[row]
            self._show_pivot()

    def _move(self, event: QMouseEvent) -> None:
        viewer, self._position = self._viewer, event.position()
        if not self._trail:
            self._hover.start()
            self._show_trial(self._position)
            if self._shape == "brush":
                self._show(self._area([self._position]))
            return
        step = self._position - self._trail[-1]
        if len(self._trail) == 1 and step.manhattanLength() < QApplication.startDragDistance() / 2:
            return  # still a click
        self._trail.append(self._position)
        if self._drawing:
            self._show(self._area(self._trail))
        elif event.buttons() & Qt.MouseButton.LeftButton:
            viewer.move(viewer.camera.orbited(step.x(), step.y(), viewer.pivot))
            self._show_pivot()
        else:
            viewer.move(viewer.camera.panned(step.x(), step.y()))

    def _release(self, event: QMouseEvent) -> None:
        trail, self._trail = self._trail, []
        self._viewer.hold(False)
        self._show(QPainterPath())
        if self._drawing and trail:
            (self._on_stroke or self.drawn.emit)(self._area(trail))
        elif len(trail) == 1 and event.button() == Qt.MouseButton.LeftButton and not self._double:
            row = self._viewer.point_at(event.position())
            if self.picking:
                self.pick(row)
            else:
                self._settling.start()
                self.clicked.emit(row)
        self._show_trial(event.position())

    def _key(self, event: QKeyEvent) -> None:
        viewer, camera = self._viewer, self._viewer.camera
        if event.key() in ARROWS:
            dx, dy = (sign * KEY_STEP * camera.size[1] for sign in ARROWS[event.key()])
            viewer.move(
                camera.panned(dx, dy) if event.modifiers() & SHIFT else camera.orbited(dx, dy, viewer.pivot)
            )
        elif event.key() in ZOOM_KEYS:
            self._zoom(ZOOM_KEYS[event.key()], QPointF(*camera.size) / 2)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.pick(viewer.point_at(QPointF(*camera.size) / 2))
        self._show_trial(QPointF(*camera.size) / 2)

    def _zoom(self, notches: float, at: QPointF) -> None:
        if scene := self._viewer.scene:
            camera = self._viewer.camera
            least, most = (limit * scene.surface.diameter for limit in ZOOM_RANGE)
            span = min(max(camera.span / ZOOM_PER_NOTCH**notches, least), most)
            self._viewer.move(camera.zoomed(camera.span / span, at.x(), at.y()))

    def _area(self, trail: list[QPointF]) -> QPainterPath:
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        if self._shape == "box":
            path.addRect(QRectF(trail[0], trail[-1]).normalized())
        elif self._shape == "lasso":
            path.addPolygon([*trail, trail[0]])
        elif len(trail) == 1:
            path.addEllipse(trail[0], self.brush_width / 2, self.brush_width / 2)
        else:
            path.addPolygon(trail)
            stroker = QPainterPathStroker()
            stroker.setWidth(self.brush_width)
            stroker.setCapStyle(Qt.PenCapStyle.RoundCap)
            stroker.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            return stroker.createStroke(path).simplified()
        return path

    def _show(self, area: QPainterPath) -> None:
        overlay = self._viewer.overlay
        if area != overlay.stroke:
            overlay.stroke = area
            overlay.update()

    def _show_trial(self, end: QPointF | None) -> None:
        viewer = self._viewer
        if viewer.scene and self._first is not None:
            start = on_screen(viewer.scene.surface.scan.points[self._first], viewer.camera)
            viewer.overlay.trial = Line(start, start if end is None else end, None, "", selected=True)
            viewer.overlay.update()

    def _show_pivot(self) -> None:
        dot = QPainterPath()
        dot.addEllipse(on_screen(self._viewer.pivot, self._viewer.camera), PIVOT_RADIUS, PIVOT_RADIUS)
        self._show(dot)

    def _report_hover(self) -> None:
        self.hovered.emit(self._viewer.point_at(self._position))
