"""What is marked on the part, as places on screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPolygonF

from rakelight.core.inspection.judging.items import Item
from rakelight.core.support.arrays import Floats, evenly
from rakelight.gui.viewer import picking
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.scene import Scene
from rakelight.gui.viewer.surface import Surface

if TYPE_CHECKING:
    from rakelight.core.inspection.measuring.readings import Reading

MOST_NUMBERS, MOST_SELECTED = 10, 80
"""In one view. More would hide the part, and zooming in brings up the others."""
APART = 40
"""Pixels. Of marks that are closer, only the one that matters most is numbered."""
MOST_TRIED = 60
"""Places that are tested for being hidden, which takes time on every frame."""
MOST_TWINS = 60
LATTICE = 8
"""Pixels between the dots that show the nominal."""
LARGEST_RING = 0.45
"""Of the view's shorter side, so that a number finds room beside its mark."""
OUTLINED, CLEARANCE = 1000, 9
"""The points of a selected mark that its ring goes around, and its distance from them in pixels."""
AROUND = np.array([(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 48, False)])
DISC_CORNERS, DISC_POINTS = 48, 15_000
"""Of the circle that shows a neighbourhood, and of the surface that it is laid on."""


@dataclass(frozen=True)
class Marked:
    """What the document wants marked."""

    items: tuple[Item, ...] = ()
    listed: tuple[Item, ...] = ()
    selected: tuple[Item, ...] = ()
    readings: tuple["Reading", ...] = ()
    gauge: int | None = None

    def by_priority(self) -> list[Item]:
        """Selected, then failed, in doubt and listed. In each, defects before suspects, and deepest first."""
        selected, listed = set(self.selected), set(self.listed)
        wanted = [
            each for each in self.items if each in selected or each.is_defect or each.state == "suspect"
        ]
        return sorted(
            wanted,
            key=lambda item: (
                item not in selected,
                item.outcome != "fail",
                item.outcome != "inconclusive",
                item not in listed,
                not item.is_defect,
                -item.depth,
            ),
        )


@dataclass(frozen=True)
class Marker:
    item: Item
    centre: QPointF
    radius: float
    """Within which its number would hide it."""
    ring: QPolygonF | None
    """Around it, if it is selected."""
    hidden: bool
    """Behind the part. It is drawn faintly, to show which way to turn."""

    @property
    def selected(self) -> bool:
        return self.ring is not None


@dataclass(frozen=True)
class Line:
    """A gauge."""

    start: QPointF
    end: QPointF
    at: QPointF | None
    words: str
    selected: bool


def markers(items: Sequence[Item], selected: Sequence[Item], scene: Scene, camera: Camera) -> list[Marker]:
    """For the selected, and the first others in view. Of those behind the part, only for what failed."""
    positions, chosen = np.reshape([item.position for item in items], (-1, 3)), set(selected)
    screen = camera.project(positions)[:2].T
    shown = np.flatnonzero(((screen >= 0) & (screen <= camera.size)).all(axis=1))
    shown = shown[: MOST_TRIED + min(len(chosen), MOST_SELECTED)]
    seen = dict(zip(shown.tolist(), picking.unhidden(scene.surface, camera, positions[shown]), strict=True))
    wanted = [at for at in seen if seen[at] or items[at] in chosen or items[at].outcome == "fail"]
    found = []
    for kept in uncrowded(screen[wanted], sum(items[at] in chosen for at in wanted)):
        place = wanted[kept]
        item = items[place]
        size = 0.4 * item.defect.width if item.defect else 0
        radius = min(size * camera.scale + 6, LARGEST_RING * min(camera.size))
        ring = _around(evenly(scene.points_of(item), OUTLINED), camera, CLEARANCE) if item in chosen else None
        found.append(Marker(item, QPointF(*screen[place]), radius, ring, not seen[place]))
    return found


def uncrowded(screen: Floats, selected: int) -> list[int]:
    """Which of some places in pixels, most important first, get a number. The first few are `selected`."""
    kept = list(range(min(selected, MOST_SELECTED)))
    for place in range(selected, len(screen)):
        if len(kept) >= MOST_NUMBERS:
            break
        if np.linalg.norm(screen[kept] - screen[place], axis=1).min(initial=APART) >= APART:
            kept.append(place)
    return kept


def twins(item: Item | None, surface: Surface, camera: Camera) -> list[tuple[QPolygonF, bool]]:
    """The outline of each place that a defect was judged against, and whether it is hidden."""
    outlines = [each for each in (item.defect.twins if item and item.defect else ()) if len(each)][
        :MOST_TWINS
    ]
    seen = picking.unhidden(surface, camera, np.reshape([each[0] for each in outlines], (-1, 3)))
    return [(_around(points, camera, 0), not visible) for points, visible in zip(outlines, seen, strict=True)]


def _around(points: Floats, camera: Camera, clearance: float) -> QPolygonF:
    """Their convex outline on screen, so many pixels away from them."""
    screen = camera.project(points)[:2].T
    corners = screen[(screen @ AROUND.T).argmax(axis=0)] + clearance * AROUND
    return QPolygonF([QPointF(x, y) for x, y in corners])


def disc(row: int | None, radius: float, surface: Surface, camera: Camera) -> QPolygonF:
    """A circle laid on the surface around a row or, without one, nearest the view's middle."""
    rows = surface.quick.rows[:: 1 + len(surface.quick.rows) // DISC_POINTS]
    points = surface.scan.points[rows]
    if row is None:
        x, y, _ = camera.project(points)
        row = int(rows[np.hypot(x - camera.size[0] / 2, y - camera.size[1] / 2).argmin()])
    offsets = points - surface.scan.points[row]
    squares = np.vecdot(offsets, offsets)
    near = offsets[squares <= max(radius**2, np.sort(squares)[:12].max())]
    normal, *plane = np.linalg.eigh(np.cov(near.T))[1].T
    turn = np.linspace(0, 2 * np.pi, DISC_CORNERS, endpoint=False)
    ring = radius * np.c_[np.cos(turn), np.sin(turn)] @ plane
    ring += np.outer(offsets[(squares - 2 * ring @ offsets.T).argmin(axis=1)] @ normal, normal)
    return QPolygonF([QPointF(x, y) for x, y in camera.project(ring + surface.scan.points[row])[:2].T])


def lattice(points: Floats, camera: Camera) -> QPolygonF:
    """Enough of a surface's points to show it, and few enough to show the scan between them."""
    screen = camera.project(points)[:2].T
    screen = screen[((screen >= 0) & (screen < camera.size)).all(axis=1)]
    cells = (screen // LATTICE).astype(int)
    order = np.argsort(np.square(screen % LATTICE - LATTICE / 2).sum(axis=1))
    chosen = order[np.unique((cells[:, 0] * camera.size[1] + cells[:, 1])[order], return_index=True)[1]]
    return QPolygonF([QPointF(x, y) for x, y in screen[chosen].tolist()])


def lines(marked: Marked, camera: Camera, unit: str | None) -> list[Line]:
    return [
        Line(
            start=on_screen(_ends(reading)[0], camera),
            end=on_screen(_ends(reading)[1], camera),
            at=None if reading.at is None else on_screen(reading.at, camera),
            words=reading.figure(unit),
            selected=place == marked.gauge,
        )
        for place, reading in enumerate(marked.readings)
    ]


def _ends(reading: "Reading") -> Floats:
    """A straightedge is drawn where it rests, so that it passes through no material."""
    return reading.ends if reading.rests is None else reading.rests


def on_screen(point: Floats, camera: Camera) -> QPointF:
    return QPointF(*camera.project(point[None])[:2, 0])
