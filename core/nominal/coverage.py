"""Which sites a shape covers. Damage lies off it, but so do a table and whatever a good scan missed."""

from typing import NamedTuple

import numpy as np

from rakelight.core.nominal.model import Landing, Model, Placed
from rakelight.core.nominal.surroundings import STEEP, Surroundings, joined_on, surroundings_of
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import components, spread, widened
from rakelight.core.surface.surface import Surface

ON = 4.0  # in deviations: a nearer site lies on the shape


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
    surroundings: Surroundings
    carrier: "Cover | None" = None
    """Of what the part lies on, if the shape shows that too, but in another pose."""

    def only(self, chosen: Bools) -> "Cover":
        return self._replace(
            covered=self.covered & chosen, seam=self.seam & chosen, extra=self.extra * chosen
        )


def cover_of(surface: Surface, placed: Placed, noise: float, shift: Floats | None = None) -> Cover:
    shift = np.zeros_like(surface.sites) if shift is None else shift
    sites = surface.sites + shift
    landing = placed.land(sites)
    on = _on(surface, landing, noise)
    cosine = np.vecdot(landing.normal, surface.normals)
    pair = np.unique(surface.piece * (int(landing.piece.max()) + 1) + landing.piece, return_inverse=True)[1]
    side = np.where(np.bincount(pair, cosine * (on + 1e-3)) < 0, -1.0, 1.0)[pair]
    surroundings = surroundings_of(surface, placed, landing, on)
    apart = surroundings.table | surroundings.loose
    # A dent in a thin wall is nearer to the far side of it, on which only a ring of the dent lies.
    opposed = components(
        surface.links, ((side * cosine < -STEEP) & ~landing.beyond & ~apart).astype(np.int32)
    )
    through = (opposed > 0) & (_shares(opposed, on) < 0.5)[opposed]
    facing = surface.normals * (side * through)[:, None]
    if through.any():
        for whole, part in zip(landing, placed.land(sites[through], facing[through]), strict=True):
            whole[through] = part
        on, cosine = _on(surface, landing, noise), np.vecdot(landing.normal, surface.normals)
    covered = ~landing.beyond & ~apart
    if isinstance(placed.shape, Model) and not placed.shape.solid:
        covered &= on | _borne_out(
            surface, on, ~(landing.doubtful | through | (np.abs(cosine) < STEEP)) & covered
        )
        # A site on the border may hold points of a face that the shape lacks.
        covered &= ~(landing.doubtful & widened(surface.links, ~covered & (np.abs(cosine) < STEEP)))
    foreign, extra = joined_on(surface, placed, landing.offset * (covered & ~on), on, np.abs(cosine))
    foreign |= apart & ~landing.beyond
    # Sites at its foot hold points of both.
    seam = widened(surface.links, foreign, 2) & widened(surface.links, covered & ~foreign, 2)
    covered &= ~(foreign | seam)
    offset, normal = side * landing.offset, side[:, None] * landing.normal
    return Cover(
        placed, shift, facing, side, offset, normal, landing.slack, covered, seam, extra, surroundings
    )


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
