"""Holes in the surface, but for shadows (something stands over them) and bores (they have a wall)."""

from itertools import compress

import numpy as np

from rakelight.core.support.arrays import Bools, Floats, evenly
from rakelight.core.surface.links import around, quick_tree, widened
from rakelight.core.surface.loops import Hole, holes_of
from rakelight.core.surface.surface import Surface

NARROWEST = 5.0  # in pitches: points that are sampled at random leave smaller gaps
FLAT = 0.95  # the length of the mean normal around a hole in one face
REGULAR = 0.1  # relative difference of width or spacing within a pattern
PATTERN = 3  # holes that make one
PROBES = 20_000  # sites that may cast a shadow


def punctures(surface: Surface, featured: Bools, outward: Floats, accounted: Bools) -> Floats:
    """The width of the hole that a site is on the rim of, unless like holes lie at like distances.

    `outward` is 1 or −1 per site where the outside is known, or 0. A wide hole may be a dent whose floor gave
    no returns, so it counts among features too: if most of its rim is not `accounted` for, as the wall of
    that dent is not, or if it is round and in full view.
    """
    widths, holes = np.zeros(len(featured)), holes_of(surface)
    if not holes:
        return widths
    near, unaccounted = widened(surface.links, featured, 3), surface.smoothed(~accounted, 3)
    view = surface.normals.mean(axis=0)  # 0 if the part was scanned from all sides

    def counts(hole: Hole) -> bool:
        size = hole.width / NARROWEST / np.median(surface.pitch[hole.rim])
        if size > 2 and unaccounted[hole.rim].mean() > 1 / 2:
            return True
        up = surface.normals[hole.rim].mean(axis=0)  # 0 at the open end of a bore
        plain = near[hole.rim].mean() < 0.25 and np.linalg.norm(up) > FLAT
        # A flank that turns further from the scanner than most of the part may give no returns.
        in_view = np.linalg.norm(up) > 1 / 2 and (view - up) @ view < 1 - FLAT
        exposed = size > 2 and hole.roundness > 1 / 2 and in_view
        return bool(size > 1 and (plain or exposed) and not _is_shadow(surface, hole, outward))

    holes = list(filter(counts, holes))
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
    """Whether something stands over it and its whole rim, as a part does over its table."""
    up = surface.normals[hole.rim].mean(axis=0)
    up /= np.linalg.norm(up)
    lip = around(surface.links, hole.rim, 3 * len(hole.rim), np.zeros(len(outward), bool))
    steps, rim = evenly(surface.sites, PROBES) - hole.centre, (surface.sites[lip] - hole.centre) @ up
    rise, side = steps @ up, np.sign(outward[hole.rim].sum())
    over = (side >= 0) & (rise > rim.max() + hole.width / 20)
    over |= (side <= 0) & (rise < rim.min() - hole.width / 20)
    return bool(np.any(over & (np.vecdot(steps, steps) - rise**2 < (hole.width**2 + rise**2) / 4)))
