"""A part that has moved on its table or carrier, where the scan of the good part shows that too."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from rakelight.core.estimates.matching import moved
from rakelight.core.geometry.forms import largest_plane, plane_through
from rakelight.core.nominal.alignment import Aligner
from rakelight.core.nominal.coverage import ON, Cover
from rakelight.core.nominal.surroundings import CONTACT, FLAT, SOUGHT
from rakelight.core.support.arrays import Bools, Floats, evenly
from rakelight.core.surface.links import components, quick_tree, spread, widened
from rakelight.core.surface.surface import Surface

PLANES = 3  # the largest that are tried, since faces of the part may be larger than what shows of the table
SHARE = 0.1  # of the scan, which a table has at least; and of what stands on it, for one body
AROUND = 0.25  # of a table, which shows beside all that stands on it. A face of the part has none
GRADUAL = 0.25  # of a plane: a curved face has 0.4 as much again or more, within a thickness above it
SLID = 0.1  # rise over distance of a part that moves on a table. A bent flange rises more
EXPLAINED = 2 / 3  # of what one pose leaves far off: with less on the model in a second, that is no body
OUTLINE_LINKS = 6  # links: across the strip of carrier that is not compared, and onto the part
LEAST_POSE_SITES = 200  # sites that a pose is sought for


class Carried(NamedTuple):
    """The 4×4 motions that lay each of the two on the model."""

    part: Floats
    carrier: Floats
    on_carrier: Bools
    """Per site."""


def table_of(surface: Surface) -> Bools:
    """The sites of a plane that all the rest stands on, if there is one."""
    sites, rng = surface.sites, np.random.default_rng(0)
    left = evenly(np.arange(len(sites)), SOUGHT)
    for _ in range(PLANES):
        if len(left) < SHARE * min(SOUGHT, len(sites)):
            break
        plane, band = largest_plane(sites[left], FLAT / 2, rng)
        heights = plane.measured(sites)[0]
        heights *= np.sign(heights.mean())
        level, above = np.abs(heights) <= max(band, FLAT / 2), heights > max(band, FLAT)
        abrupt = np.sum(~level & (heights > 0) & (heights < 3 * max(band, FLAT / 2))) < GRADUAL * level.sum()
        if (
            abrupt
            and level.mean() > SHARE
            and above.sum() > max(LEAST_POSE_SITES, (~level & (heights < 0)).sum() / SHARE)
        ):
            flat = sites @ np.linalg.svd(plane.axis[None])[2][1:].T
            sides = ConvexHull(flat[above], qhull_options="QJ").equations
            if ((flat[level] @ sides[:, :2].T + sides[:, 2]).max(axis=1) > 0).mean() > AROUND:
                return level | (heights < 0)
        left = left[~level[left]]
    return np.zeros(len(sites), bool)


def carried(
    surface: Surface, table: Bools, aligner: Aligner, motion: Floats, hints: Floats
) -> Carried | None:
    """If `motion` lays the table on the model, but a second is needed for much of what stands on it."""
    everything = np.arange(len(table))

    def share_on(motion: Floats) -> Floats:
        """Per site, of those around it. One surface meets another by chance only along a line."""
        return surface.smoothed(
            aligner.offsets(motion[None], everything, aligner.spacing)[0] < ON * aligner.noise, 2
        )

    first = share_on(motion)
    off = ~table & (first < 0.25)
    if first[table].mean() < 0.25 or off.sum() < max(LEAST_POSE_SITES, SHARE * (~table).sum()):
        return None
    other = aligner.of(off).search(hints)
    second = share_on(other)
    points = aligner.scan.points[off]
    way = moved((np.linalg.inv(motion) @ other)[None], points)[0] - points
    rise = np.abs(way @ plane_through(surface.sites[table]).axis)
    if second[off].mean() < EXPLAINED or np.median(rise) > SLID * np.median(np.linalg.norm(way, axis=1)):
        return None
    only = [~table & (one > 0.75) & (two < 0.25) for one, two in ((first, second), (second, first))]
    # The carrier reaches around the part. A plain table fits in both poses, and has no sites of its own.
    sizes = [
        surface.sites[each].var(axis=0).sum() if each.sum() >= LEAST_POSE_SITES else np.inf for each in only
    ]
    part, carrier = np.argsort(sizes)
    # A missing boss leaves a flat that the carrier's pose may explain too, but that does not reach the table.
    piece = components(surface.links, (table | only[carrier]).astype(np.int32))
    grounded = (np.bincount(piece, table) > 0)[piece] & (piece > 0)
    piece = components(surface.links, (~grounded & ((first, second)[part] > 0.5)).astype(np.int32))
    own = (np.bincount(piece, only[part]) > SHARE * np.bincount(piece))[piece] & (piece > 0)
    on_carrier = spread(surface.links, (grounded + 2 * own).astype(np.int32), len(table)) == 1
    if min(on_carrier.sum(), (~on_carrier).sum()) < LEAST_POSE_SITES:
        return None
    # Each pose was drawn towards the other body, where that nearly fits too.
    hints = np.r_[hints, [motion, other]]
    return Carried(aligner.of(~on_carrier).search(hints), aligner.of(on_carrier).search(hints), on_carrier)


def with_carrier(surface: Surface, cover: Cover, carrier: Cover, on_carrier: Bools) -> Cover:
    """Each for its own sites. Where the good part stood, its scan says nothing of the carrier."""
    rows = np.flatnonzero(on_carrier)
    feet = carrier.placed.onto(surface.sites[rows] - carrier.offset[rows, None] * carrier.normal[rows])
    part = quick_tree(cover.placed.onto(surface.sites[~on_carrier]))
    reach, shown = CONTACT * surface.site_spacing * cover.placed.zoom, on_carrier.copy()
    shown[rows] = part.query(feet, distance_upper_bound=reach)[0] > reach
    return cover.only(~on_carrier)._replace(carrier=carrier.only(shown))


def moved_by(surface: Surface, covers: list[Cover], noise: float) -> Floats:
    """On the part's outline: how far it has moved on its carrier. 0 if some good part lies as it does.

    No scan tells a part that has moved on its carrier from a boss that is in the wrong place on its plate.
    """
    cover = next((each for each in covers if each.carrier), covers[0])

    def share_on(other: Cover) -> float:
        on = other.covered & (np.abs(other.offset) < ON * np.hypot(noise, other.slack))
        return float(on[cover.covered].mean())

    alike = (share_on(each) > (1 - SHARE / 2) * share_on(cover) for each in covers if not each.carrier)
    if not cover.carrier or any(alike):
        return np.zeros(len(surface.sites))
    own = surface.sites[cover.covered]
    distance = np.linalg.norm(cover.carrier.placed.back(cover.placed.onto(own)) - own, axis=1).max()
    outline = cover.covered & widened(surface.links, cover.carrier.covered, OUTLINE_LINKS)
    if not outline.any():
        outline = cover.covered & widened(surface.links, ~cover.covered | surface.borders)
    piece = components(surface.links, outline.astype(np.int32))
    return float(distance) * (piece == np.bincount(piece, outline).argmax())  # type: ignore[no-any-return]
