"""Holes in plain surface, but for shadows (something stands over them) and bores (they have a wall)."""

from itertools import compress

import numpy as np

from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.density import quick_tree
from rakelight.core.surface.links import widened
from rakelight.core.surface.loops import Hole, holes_of
from rakelight.core.surface.surface import Surface

NARROWEST = 5.0  # in pitches: points that are sampled at random leave smaller gaps
FLAT = 0.95  # the length of the mean normal around a hole in one face
REGULAR = 0.1  # relative difference of width or spacing within a pattern
PATTERN = 3  # holes that make one


def punctures(surface: Surface, featured: Bools, outward: Floats, accounted: Bools) -> Floats:
    """The width of the hole that a site is on the rim of, unless like holes lie at like distances.

    `outward` is 1 or −1 per site where the outside is known, or 0. A wide hole counts wherever it lies, if
    most of its rim is not `accounted` for: that may be the wall of a dent whose floor gave no returns.
    """
    widths, near = np.zeros(len(featured)), widened(surface.links, featured, 3)
    unaccounted = surface.smoothed(~accounted, 3)

    def counts(hole: Hole) -> bool:
        size = hole.width / NARROWEST / np.median(surface.pitch[hole.rim])
        if size > 2 and unaccounted[hole.rim].mean() > 1 / 2:
            return True
        plain = near[hole.rim].mean() < 0.25 and np.linalg.norm(surface.normals[hole.rim].mean(axis=0)) > FLAT
        return bool(size > 1 and plain and not _is_shadow(surface, hole, outward))

    holes = list(filter(counts, holes_of(surface)))
    if holes and len(surface.excluded):
        gaps = quick_tree(surface.excluded).query([each.centre for each in holes])[0]
        holes = [each for each, gap in zip(holes, gaps, strict=True) if gap > each.width / 2]
    if not holes:
        return widths
    centres, sizes = np.array([each.centre for each in holes]), np.array([each.width for each in holes])
    alike = np.abs(sizes[:, None] - sizes) < REGULAR * sizes + 2 * surface.site_spacing
    apart = np.where(
        alike & ~np.eye(len(holes), dtype=bool), np.linalg.norm(centres[:, None] - centres, axis=2), np.inf
    ).min(axis=1)
    with np.errstate(invalid="ignore"):
        regular = (alike & (np.abs(apart[:, None] - apart) < REGULAR / 2 * apart)).sum(axis=1) >= PATTERN
    for each in compress(holes, ~regular):
        widths[each.rim] = each.width
    return widths


def _is_shadow(surface: Surface, hole: Hole, outward: Floats) -> bool:
    """Whether something stands over it, as a part does over its table."""
    up = surface.normals[hole.rim].mean(axis=0)
    steps = surface.sites[:: 1 + len(outward) // 20_000] - hole.centre
    rise = steps @ up / np.linalg.norm(up)
    over = rise * side if (side := np.sign(outward[hole.rim].sum())) else np.abs(rise)
    return bool(
        np.any(
            (over > hole.width / 20) & (np.vecdot(steps, steps) - rise**2 < hole.width**2 / 4 + rise**2 / 4)
        )
    )
