"""Which sites a shape speaks for. Damage lies off it, but so do a table and whatever a good scan missed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rakelight.core.references.nominal.model import Landing, Model, Shape
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import components, spread, widened
from rakelight.core.surface.surface import Surface

ON = 4.0  # in deviations: a nearer site lies on the shape
STEEP = 0.3  # the cosine between two normals below which they are on different faces
FAR = 0.15  # in radii of the part: no mark stands so high on an abrupt foot
ABRUPT = 0.75  # the cosine between the scan and the shape at such a foot; a dent fades out
FLAT, TABLE = 0.02, 0.1  # a table's thickness in radii of the part, and its least area beside the part's


@dataclass(frozen=True, eq=False)
class Placed:
    """A shape as the scan's frame sees it."""

    shape: Shape
    motion: Floats
    """4×4: takes the scan's points, once they are multiplied by `zoom`, onto the shape."""
    zoom: float = 1.0

    def onto(self, points: Floats) -> Floats:
        return points @ (self.zoom * self.motion[:3, :3].T) + self.motion[:3, 3]

    def back(self, points: Floats) -> Floats:
        return (points - self.motion[:3, 3]) @ self.motion[:3, :3] / self.zoom

    def land(self, points: Floats, facing: Floats | None = None) -> Landing:
        turn = self.motion[:3, :3]
        found = self.shape.land(self.onto(points), None if facing is None else facing @ turn.T)
        offset, slack = found.offset / self.zoom, found.slack / self.zoom
        return found._replace(offset=offset, normal=found.normal @ turn, slack=slack)


class Cover(NamedTuple):
    """A row per site, in the units of the scan's frame. Signs follow the sites' normals."""

    placed: Placed
    shift: Floats
    """How far the site was moved before it was compared."""
    facing: Floats
    """Which way the surface that it was compared with had to face, or 0."""
    side: Floats
    """1 where the shape's normals agree with the sites', and −1 where they oppose them."""
    offset: Floats
    normal: Floats
    slack: Floats
    covered: Bools
    seam: Bools
    """Beside what is covered, and too mixed with it for any source to judge."""
    extra: Floats
    """The height of something that is joined to the part, and is not in the shape; or 0."""


def cover_of(surface: Surface, placed: Placed, noise: float, shift: Floats | None = None) -> Cover:
    shift = np.zeros_like(surface.sites) if shift is None else shift
    sites = surface.sites + shift
    landing = placed.land(sites)
    on = _on(surface, landing, noise)
    cosine = np.vecdot(landing.normal, surface.normals)
    pair = np.unique(surface.piece * (int(landing.piece.max()) + 1) + landing.piece, return_inverse=True)[1]
    side = np.where(np.bincount(pair, cosine * (on + 1e-3)) < 0, -1.0, 1.0)[pair]
    # A dent in a thin wall is nearer to the far side of it, on which only a ring of the dent lies.
    opposed = components(surface.links, ((side * cosine < -STEEP) & ~landing.beyond).astype(np.int32))
    through = (opposed > 0) & (_shares(opposed, on) < 0.5)[opposed]
    facing = surface.normals * (side * through)[:, None]
    if through.any():
        for whole, part in zip(landing, placed.land(sites[through], facing[through]), strict=True):
            whole[through] = part
        on, cosine = _on(surface, landing, noise), np.vecdot(landing.normal, surface.normals)
    covered = ~landing.beyond
    if isinstance(placed.shape, Model) and not placed.shape.solid:
        covered &= on | _borne_out(
            surface, on, ~(landing.doubtful | through | (np.abs(cosine) < STEEP)) & covered
        )
    foreign, extra = _foreign(surface, placed, landing.offset * (covered & ~on), on, np.abs(cosine))
    # Sites at its foot hold points of both.
    seam = widened(surface.links, foreign, 2) & widened(surface.links, covered & ~foreign, 2)
    covered &= ~(foreign | seam)
    offset, normal = side * landing.offset, side[:, None] * landing.normal
    return Cover(placed, shift, facing, side, offset, normal, landing.slack, covered, seam, extra)


def _on(surface: Surface, landing: Landing, noise: float) -> Bools:
    """A site's centre lies inside a tight curve, by up to its thickness."""
    return ~landing.beyond & (
        np.abs(landing.offset) < ON * np.hypot(noise, landing.slack) + surface.thickness
    )


def _shares(number: Ints, chosen: Bools | Floats) -> Floats:
    return np.bincount(number, chosen) / np.maximum(np.bincount(number), 1)


def _borne_out(surface: Surface, on: Bools, sure: Bools) -> Bools:
    """The `sure` sites, and those that are beside damage or ringed by it, as its walls and floor are."""
    damage = sure & ~on
    unsure = components(surface.links, (~sure & ~on).astype(np.int32))
    ring = spread(surface.links, unsure, 2) * (unsure == 0)
    ringed = np.bincount(ring, damage - 0.75, unsure.max() + 1) > 0
    solid = damage & (surface.smoothed(damage) > 0.7)
    # A few sure sites amid unsure ones are on surface that the shape lacks, like them.
    sure = sure & (surface.smoothed(sure | on, 2) > 0.5)
    return sure | widened(surface.links, solid & sure, 3) | (ringed[unsure] & (unsure > 0))


def _foreign(
    surface: Surface, placed: Placed, off: Floats, on: Bools, cosine: Floats
) -> tuple[Bools, Floats]:
    """The sites of things that are no part of the shape, and the heights of those that are joined on."""
    shape, height = placed.shape, np.abs(off)
    radius = min(1.0, 1 / placed.zoom)
    number = components(surface.links, np.sign(np.maximum(off, 0) if shape.solid else off).astype(np.int32))
    foreign, extra, beside = np.zeros(len(off), bool), np.zeros(len(off)), widened(surface.links, on, 3)
    for each in np.unique(number[(height > FAR * radius) & (number > 0)]):
        sites = np.flatnonzero(number == each)
        foot = sites[beside[sites]]
        if len(foot) and np.median(cosine[foot]) > ABRUPT:
            continue
        foreign[sites] = True
        if len(foot) and isinstance(shape, Model) and not _is_a_table(surface, placed, shape, sites):
            extra[sites] = height[sites].max()
    return foreign, extra


def _is_a_table(surface: Surface, placed: Placed, model: Model, sites: Ints) -> bool:
    """Wide and flat, with all of the model on one side."""
    points = placed.onto(surface.sites[sites])
    centre = points.mean(axis=0)
    normal = np.linalg.eigh((points - centre).T @ (points - centre))[1][:, 0]
    heights = (model.samples.points - centre) @ normal
    return bool(
        surface.area[sites].sum() * placed.zoom**2 > TABLE * model.samples.area
        and np.quantile(np.abs((points - centre) @ normal), 0.95) < FLAT
        and min(heights.max(), -heights.min()) < FLAT
    )
