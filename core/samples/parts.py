"""The drawings of the sample parts. Every number is a dimension, in millimetres or radians."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rakelight.core.samples.camera import UNION
from rakelight.core.samples.faces import Face
from rakelight.core.samples.flaws import Flaw
from rakelight.core.support.arrays import Array, Bools

Coordinates = tuple[Array, Array, Array]
FULL_TURN = (0, 2 * np.pi)


@dataclass(frozen=True)
class Part:
    title: str
    faces: tuple[Face, ...]
    flaws: tuple[Flaw, ...]
    noise: float
    """The standard deviation of the scanner in every direction."""
    viewpoint: tuple[float, float, float, float] | None = None
    camera: bool = False
    """Its noise is that of a camera above it, and not even and independent."""
    table_noise: float = 0.0
    """If set, its last face is a dark table, which returns half of its points, with this noise."""
    meshed: bool = False
    """Its one face is given as triangles, which are large where it is plain."""


def _wing(u: Array, v: Array) -> Coordinates:
    """A crowned pressing that tapers to the nose, with a soft shoulder and a flared wheel arch."""
    crown = -(u**2) / 1100 - v**2 / 330
    shoulder = -2.2 * np.tanh((v - 46 - 0.04 * u) / 15)
    flare = 4.5 * np.exp(-(((np.hypot(u + 38, v + 84) - 44) / 24) ** 2))
    return u + 0.08 * v, v - (v + 70) * ((u - 120) / 240) ** 2 * 0.2, crown + shoulder + flare


def _wheel_arch(u: Array, v: Array) -> Bools:
    return np.asarray(np.hypot(u + 38, v + 84) < 50)


def _knob(polar: Array, azimuth: Array) -> Coordinates:
    """A flattened superellipsoid with five lobes."""
    out, up = np.sin(polar), np.cos(polar)
    radius = (np.abs(out / 56) ** 2.6 + np.abs(up / 25) ** 2.6) ** (-1 / 2.6)
    lobed = radius * out * (1 + 0.085 * (radius * out / 56) ** 5 * np.cos(5 * azimuth))
    return lobed * np.cos(azimuth), lobed * np.sin(azimuth), radius * up


def _bend(along: Array, around: Array) -> Coordinates:
    """A tube of radius 24 that turns a right angle of radius 80 between two straights."""
    angle = np.clip(along / 80, 0, np.pi / 2)
    straight, out = along - 80 * angle, 80 - 24 * np.sin(around)
    return (
        out * np.cos(angle) - straight * np.sin(angle),
        out * np.sin(angle) + straight * np.cos(angle),
        24 * np.cos(around),
    )


def _blade(span: Array, chord: Array) -> Coordinates:
    """A swept, cambered and twisted sheet."""
    across = chord * (46 + 0.1 * span - span**2 / 900) + span**2 / 650
    return span, across, across * span / 260 - across**2 / 260


def _wall(radius: float, heights: tuple[float, float], x: float = 0, y: float = 0, *, bore: bool) -> Face:
    sense = -1 if bore else 1
    return Face(lambda u, z: (x + radius * np.cos(u), y + sense * radius * np.sin(u), z), FULL_TURN, heights)


def _ring(inner: float, outer: float, z: float, holes: Callable[[Array, Array], Array], *, up: bool) -> Face:
    return Face(
        lambda x, y: (x, y if up else -y, z),
        (-outer, outer),
        (-outer, outer),
        lambda x, y: (np.hypot(x, y) < inner) | (np.hypot(x, y) > outer) | holes(x, y),
    )


def _flange() -> tuple[Face, ...]:
    """A disc with a hub, a bore and four bolt holes."""

    def holes(x: Array, y: Array) -> Array:
        return np.asarray(np.hypot(np.abs(x) - 34, np.abs(y) - 34) < 5.5)

    return (
        _ring(21, 62, 12, holes, up=True),
        _ring(12, 21, 24, holes, up=True),
        _ring(12, 62, 0, holes, up=False),
        _wall(62, (0, 12), bore=False),
        _wall(21, (12, 24), bore=False),
        _wall(12, (0, 24), bore=True),
        *(_wall(5.5, (0, 12), x, y, bore=True) for x in (-34, 34) for y in (-34, 34)),
    )


def _gear(teeth: int = 24) -> tuple[Face, ...]:
    """A spur gear with rounded teeth and a bore, without its underside."""

    def outline(turn: Array) -> Array:
        return np.asarray(40 + 3 * np.tanh(1.5 * np.cos(teeth * turn)))

    def beyond(x: Array, y: Array) -> Array:
        return np.asarray(np.hypot(x, y) > outline(np.arctan2(y, x)))

    flanks = Face(lambda u, z: (outline(u) * np.cos(u), outline(u) * np.sin(u), z), FULL_TURN, (0, 16))
    return flanks, _ring(14, 43, 16, beyond, up=True), _wall(14, (0, 16), bore=True)


def _bolt(pitch: float = 3.0) -> tuple[Face, ...]:
    """A rolled thread on its side, without its ends. u runs across the turns, and v along them."""

    def along(u: Array, v: Array) -> Array:
        return np.asarray(u + pitch * v / (2 * np.pi))

    def thread(u: Array, v: Array) -> Coordinates:
        radius = 11 + 0.8 * np.tanh(1.3 * np.cos(2 * np.pi * u / pitch))
        return along(u, v), radius * np.sin(v), radius * np.cos(v)

    return (Face(thread, (-26, 26), (-np.pi, np.pi), lambda u, v: np.abs(along(u, v)) > 24),)


def _skin(u: Array, v: Array) -> Coordinates:
    """A curved sheet with three rows of domed rivets."""
    gap = np.hypot(u % 20 - 10, (v + 25) % 50 - 25)
    return u, v, 0.9 * np.cos(np.pi / 2 * np.minimum(gap / 4.5, 1)) - v**2 / 900


def _cover(u: Array, v: Array) -> Coordinates:
    """A crowned lid with soft shoulders and a flat rim."""
    out = ((u / 62) ** 4 + (v / 42) ** 4) ** 0.25
    return u, v, (14 - u**2 / 1500 - v**2 / 900) * (1 - np.tanh(9 * (out - 1))) / 2


def _shadow_of_bend(x: Array, y: Array) -> Bools:
    """What the bend hides of a table, with a margin in which the scanner sees neither."""
    centre_line = np.where(y < 0, x, np.where(x < 0, y, np.hypot(x, y)))
    return np.asarray((np.abs(centre_line - 80) < 27) & (np.minimum(x, y) > -43))


PARTS = {
    "panel": Part(
        "Car wing panel",
        (Face(_wing, (-120, 120), (-70, 70), _wheel_arch),),
        (
            Flaw("dent", (62, -26), depth=0.9, width=30),
            Flaw("bump", (-72, 14), depth=0.55, width=18),
            Flaw("pit", (84, 20), depth=1.3, width=6.5),
            Flaw("scratch", (4, 10), depth=0.35, width=4.5, run=56),
        ),
        noise=0.02,
        viewpoint=(0, 0, 600, 1),
    ),
    "casting": Part(
        "Cast hand knob",
        (Face(_knob, (0, np.pi), FULL_TURN),),
        (
            Flaw("dent", (0.8, 5.2), depth=1.0, width=22),
            Flaw("bump", (0.9, 3.6), depth=0.7, width=14),
            Flaw("pit", (0.95, 0.3), depth=1.3, width=6),
            Flaw("scratch", (0.68, 1.7), depth=0.45, width=4, run=32),
        ),
        noise=0.03,
    ),
    "pipe": Part(
        "Pipe bend",
        (Face(_bend, (-40, 166), (-np.pi, np.pi)),),
        (
            Flaw("dent", (104, 0.15), depth=1.0, width=22),
            Flaw("bump", (-16, 0), depth=0.6, width=14),
            Flaw("pit", (144, -0.1), depth=1.3, width=6.5),
            Flaw("scratch", (42, 0.1), depth=0.4, width=4.5, run=44),
        ),
        noise=0.025,
    ),
    "flange": Part(
        "Machined flange",
        _flange(),
        (
            Flaw("dent", (42, 0), depth=0.6, width=20),
            Flaw("bump", (-42, 2), depth=0.4, width=14),
            Flaw("pit", (3, 42), depth=1.3, width=6.5),
            Flaw("scratch", (0, -44), depth=0.3, width=4.5, run=32),
        ),
        noise=0.012,
    ),
    "gear": Part(
        "Spur gear",
        _gear(),
        (
            Flaw("dent", (-np.pi / 3, 9), depth=0.9, width=9, wraps=True),
            Flaw("dent", (-np.pi / 12, 7), depth=0.6, width=8, wraps=True),
            Flaw("pit", (-20, -16), depth=1.1, width=5, face=1),
            Flaw("scratch", (4, 24), depth=0.35, width=3.5, run=24, face=1),
        ),
        noise=0.015,
    ),
    "bolt": Part(
        "Threaded bolt",
        _bolt(),
        (
            Flaw("dent", (-9, 0.1), depth=0.4, width=7, wraps=True),
            Flaw("bump", (12, -0.4), depth=0.3, width=4, wraps=True),
        ),
        noise=0.008,
    ),
    "riveted": Part(
        "Riveted panel",
        (Face(_skin, (-110, 110), (-72, 72)),),
        (
            Flaw("dent", (-42, 3), depth=1.0, width=44),
            Flaw("dent", (64, -28), depth=0.5, width=16),
            Flaw("scratch", (34, 22), depth=0.35, width=4.5, run=50),
        ),
        noise=0.02,
        viewpoint=(0, 0, 600, 1),
    ),
    "union": Part(
        "Threaded union, from a camera",
        (UNION,),
        (
            Flaw("dent", (-13, 0.2), depth=0.6, width=6, wraps=True),
            Flaw("bump", (14, -0.3), depth=0.6, width=3.5, wraps=True),
        ),
        noise=0.02,
        viewpoint=(0, 0, 500, 1),
        camera=True,
    ),
    "cover": Part(
        "Pressed cover, as a mesh",
        (Face(_cover, (-84, 84), (-60, 60)),),
        (
            Flaw("dent", (-22, 6), depth=0.9, width=20),
            Flaw("bump", (24, -14), depth=0.6, width=12),
            Flaw("pit", (18, 16), depth=1.2, width=9),
        ),
        noise=0.01,
        meshed=True,
    ),
    "table": Part(
        "Pipe bend on a table",
        (
            Face(_bend, (-40, 166), (-1.2, 1.2)),
            Face(lambda x, y: (x, y, -24), (-55, 120), (-55, 120), _shadow_of_bend),
        ),
        (Flaw("dent", (104, 0.15), depth=1.0, width=22), Flaw("bump", (10, 0), depth=0.6, width=14)),
        noise=0.025,
        viewpoint=(30, 30, 900, 1),
        table_noise=0.3,
    ),
    "flawless": Part(
        "Flawless fan blade", (Face(_blade, (-110, 110), (-1, 1)),), (), noise=0.02, viewpoint=(0, 0, 600, 1)
    ),
}
