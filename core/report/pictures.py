"""The report's pictures: overviews that show every defect, and a close-up of each."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from rakelight.core.defects.defect import Defect
from rakelight.core.inspection.judging.items import Item, Mark, marks_of
from rakelight.core.inspection.measuring.colours import ColourScale
from rakelight.core.report.canvas import Canvas, Frame, axes_facing
from rakelight.core.report.plots import round_step
from rakelight.core.result import Result
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Array, Bools, Floats, Ints

COLOURS = {
    "sound": (192, 199, 208),
    "defect": (240, 100, 20),
    "unassessed": (140, 110, 200),
    "cleared": (160, 205, 130),
    "suspect": (240, 190, 30),
    "design": (120, 180, 225),
    "gap": (0, 150, 140),
    "outline": (28, 37, 48),
    "excluded": (242, 238, 226),
    "low": (25, 95, 175),
    "level": (228, 232, 228),
    "high": (205, 70, 20),
}
LIGHT = np.array([-0.62, 0.56, 0.55])
"""Low and from the upper left, in the camera's axes, so that shallow marks show."""
SHADES = (-1, 0, 0.55, 1), (0.5, 0.62, 0.94, 1.2)
"""Brightness by the cosine to the light. Faces in shadow keep their shape and colour."""
OVERVIEW, CLOSE_UP = (1400, 620), 300
"""In pixels. An overview's width is the page's, so two of a compact part fit side by side."""
MOST_POINTS = 1_000_000
"""An overview has no pixels for more."""
MOST_VIEWS = 4
TILT = 0.45
"""Overviews look a little from below the picture, so that the part does not seem flat."""
FACING_Z = 0.9
"""The mean z of a scan's normals from which it is a map of heights, whatever its file."""
FAR_SIDE_FROM = 0.2
"""The share of points hidden in the first view from which the far side is shown too."""
SHOWN_FROM = 0.25
"""The share of a defect's points in view from which it is numbered. A steep one hides many of its own."""
BADGE = 21
"""The radius of a defect's number, in pixels."""


@dataclass(frozen=True)
class Marker:
    number: int
    target: tuple[float, float]
    badge: tuple[float, float]


@dataclass(frozen=True)
class Picture:
    uri: str
    frame: Frame
    bar: float
    """The length of the scale bar, in the scan's unit."""
    markers: Sequence[Marker] = ()


def overviews(
    points: Floats,
    result: Result,
    excluded: Bools,
    defects: Sequence[Defect | Item],
    front: Floats | None = None,
    scale: ColourScale | None = None,
) -> list[Picture]:
    """The broad side, the far side if there is one, then more views until all `defects` have been seen.

    `front` are the axes of a view that shows all. With a `scale`, the colours are the deviation.
    """
    marks = marks_of(result)
    drawn = _thinned(np.flatnonzero(marks != Mark.STRAY))
    spacing = result.facts.spacing * max(1, len(points) / MOST_POINTS) ** 0.5
    cloud, included = points[drawn], points[_thinned(np.flatnonzero(~excluded & (marks != Mark.STRAY)))]
    broad, _, long = np.linalg.eigh(np.cov(included.T))[1].T
    long = long * np.sign(long[np.abs(long).argmax()])
    # Normals cancel out on a closed part, and then the defects decide which side comes first.
    outward = result.normals[drawn].mean(axis=0) + 0.2 * np.sum([d.normal for d in defects[:3]], axis=0)
    directions = [broad if outward @ broad >= 0 else -broad]

    pictures: list[Picture] = []
    unseen, aim = list(defects), None
    while directions and len(pictures) < MOST_VIEWS:
        right, up, towards = axes_facing(directions.pop(), long)
        axes = axes_facing(towards - TILT * up, right) if front is None else front
        frame = Frame.around(included, axes, OVERVIEW)
        canvas = Canvas(frame, cloud, spacing)
        seen = [
            defect
            for defect in defects
            if front is not None or defect is aim or _shows(canvas, drawn, defect)
        ]
        if not pictures and front is None and 1 - canvas.visible[~excluded[drawn]].mean() > FAR_SIDE_FROM:
            directions.append(-towards)
        unseen = [defect for defect in unseen if defect not in seen]
        if unseen and not directions:
            aim = unseen[0]
            directions.append(aim.normal)
        if scale:
            colour = _deviation_colours(canvas, result, drawn, marks, scale)
            colour = _mixed(colour, "excluded", canvas.spread(excluded[drawn]))
        else:
            colour = _label_colours(canvas, result, drawn, excluded, marks)
        pictures.append(_picture(canvas, colour, _markers(frame, points, seen)))
    return pictures


def square_on(scan: Scan, result: Result) -> Floats | None:
    """The axes from which a gridded scan looks like its image. Any other that faces z is seen from there."""
    if scan.height_map:
        return np.eye(3)
    if scan.grid is None:
        facing = result.normals[:, 2].sum(dtype=float) / max(1, np.count_nonzero(result.normals.any(axis=1)))
        return np.diag([1, np.sign(facing), np.sign(facing)]) if abs(facing) > FACING_Z else None
    rows = np.arange(0, len(scan), 1 + len(scan) // 10_000)
    image = np.c_[*np.divmod(scan.pixel_numbers()[rows], scan.grid[1]), np.ones(len(rows))]
    down, right, _ = np.linalg.lstsq(image, scan.points[rows] - scan.points[0])[0]
    if not (towards := np.cross(down, right)).any():
        return None
    outside = result.normals[rows].sum(axis=0) @ towards >= 0
    return axes_facing(towards if outside else -towards, right / np.linalg.norm(right))


def close_up(points: Floats, result: Result, defect: Defect | Item, marks: Array | None = None) -> Picture:
    """The deviation about a defect or a suspect, seen along its normal. Full colour is its depth."""
    own = points[defect.indices]
    centre = (own.min(axis=0) + own.max(axis=0)) / 2
    radius, spacing = float(np.linalg.norm(own - centre, axis=1).max()), result.facts.spacing
    reach = max(1.35 * radius + 4 * spacing, 12 * spacing)
    near = np.flatnonzero(np.abs(points[:, 0] - centre[0]) < 1.6 * reach)
    near = near[np.linalg.norm(points[near] - centre, axis=1) < 1.6 * reach]
    axes = axes_facing(defect.normal, np.array([1.0, 0, 0]))
    aside, height = (
        np.linalg.norm((points[near] - centre) @ axes[:2].T, axis=1),
        (points[near] - centre) @ axes[2],
    )
    # What overhangs the region is cut away.
    near = near[height <= ((own - centre) @ axes[2]).max() + 4 * spacing + np.maximum(aside - radius, 0)]
    frame = Frame(centre, axes, CLOSE_UP / (2 * reach), CLOSE_UP, CLOSE_UP)
    canvas = Canvas(frame, points[near], spacing)
    marks = marks_of(result) if marks is None else marks
    colour = _deviation_colours(canvas, result, near, marks, ColourScale(defect.depth or 1))
    inside = canvas.spread(np.isin(near, defect.indices))
    colour = _mixed(colour, "outline", _contour(inside, max(0.5 * inside.max(), 0.05)))
    return _picture(canvas, colour, ())


def deviation_colours(level: Floats) -> Floats:
    """Full colour is at −1 and 1."""
    scale = np.transpose([COLOURS[name] for name in ("low", "level", "high")])
    return np.stack([np.interp(level, (-1, 0, 1), channel) for channel in scale], axis=-1)


def _thinned(indices: Ints) -> Ints:
    return indices[np.random.default_rng(0).random(len(indices)) < MOST_POINTS / len(indices)]


def _shows(canvas: Canvas, drawn: Ints, defect: Defect | Item) -> bool:
    """Whether a defect is in plain view, neither hidden nor at a grazing angle."""
    visible = canvas.visible[np.isin(drawn, defect.indices, kind="table")]
    facing = abs(defect.normal @ canvas.frame.axes[2]) > 0.35
    return bool(facing and visible.sum() >= SHOWN_FROM * len(visible))


def _label_colours(canvas: Canvas, result: Result, drawn: Ints, excluded: Bools, marks: Array) -> Floats:
    colour: Floats = np.array(COLOURS["sound"], float)
    layers = {"design": marks >= Mark.DESIGN, "cleared": result.manual, "unassessed": ~result.assessed}
    layers |= {"gap": marks == Mark.GAP, "suspect": marks == Mark.SUSPECT, "excluded": excluded}
    for name, mask in (*layers.items(), ("defect", result.labels)):
        if mask is not None and mask.any():
            colour = _mixed(colour, name, canvas.spread(mask[drawn]))
    return colour


def _deviation_colours(
    canvas: Canvas, result: Result, drawn: Ints, marks: Array, scale: ColourScale
) -> Floats:
    """Each point is coloured before it is spread, so that no narrow pit is averaged into the neutral band."""
    suspect = marks[drawn] == Mark.SUSPECT
    colour = deviation_colours(canvas.spread(scale.levels(result.deviation[drawn])))
    colour = _mixed(colour, "unassessed", canvas.spread(~result.assessed[drawn] & ~suspect))
    return _mixed(colour, "suspect", _contour(canvas.spread(suspect), 0.5, 2.5))


def _contour(values: Floats, level: float, width: float = 1) -> Floats:
    """A line about so many pixels wide where `values` cross `level`, as a share for `_mixed`."""
    pixels_away = np.abs(values - level) / (np.hypot(*np.gradient(values)) + 1e-9)
    return np.asarray(0.42 - 0.15 * pixels_away / width)


def _mixed(colour: Floats, name: str, share: Floats) -> Floats:
    """`colour` with another laid over it where `share` passes a third, so that single points still show."""
    cover = np.clip(5 * share - 1.2, 0, 1)[..., None]
    return np.asarray(colour + cover * (COLOURS[name] - colour))


def _picture(canvas: Canvas, colour: Floats, markers: Sequence[Marker]) -> Picture:
    """Lit by the scan's own shape, so that it owes nothing to the detection."""
    light = np.interp(canvas.normals() @ LIGHT, *SHADES)
    on_white = 255 + (colour * light[..., None] - 255) * canvas.opacity[..., None]
    file = io.BytesIO()
    Image.fromarray(on_white.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=88, subsampling=0)
    uri = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
    return Picture(uri, canvas.frame, round_step(canvas.frame.width / canvas.frame.scale / 12), markers)


def _markers(frame: Frame, points: Floats, defects: Sequence[Defect | Item]) -> list[Marker]:
    """Each number goes on a ring about its defect, where it is clearest of all else that is drawn."""
    outlines = [frame.project(points[d.indices[:: 1 + len(d.indices) // 200]])[:, :2] for d in defects]
    scale_bar = np.linspace((0, frame.height - BADGE), (frame.width / 5 + 5 * BADGE, frame.height - BADGE))
    taken = np.concatenate([scale_bar, *outlines])
    angles = np.radians(np.arange(-45, 315, 30))
    ring = np.concatenate([BADGE * radius * np.c_[np.cos(angles), np.sin(angles)] for radius in (3, 4.5, 7)])
    markers = []
    for defect in defects:
        target = frame.project(defect.position)[:2]
        places = np.clip(target + ring, BADGE + 2, (frame.width - BADGE - 2, frame.height - BADGE - 2))
        room = np.linalg.norm(places[:, None] - taken, axis=-1).min(axis=1)
        badge = places[np.minimum(room, 2.2 * BADGE).argmax()]
        taken = np.vstack([taken, badge])
        markers.append(Marker(defect.number, (target[0], target[1]), (badge[0], badge[1])))
    return markers
