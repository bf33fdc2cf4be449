"""Holes in the scan."""

import numpy as np

from rakelight.core.defects.defect import Gap
from rakelight.core.surface.links import components, towards_neighbours, widened
from rakelight.core.surface.surface import Surface

FEWEST = 6  # border sites that it takes to go round a hole


def gaps_of(surface: Surface) -> tuple[Gap, ...]:
    """The borders that have the surface outside them, and not inside. Widest first."""
    at = np.flatnonzero(surface.borders)
    loop = components(surface.links, widened(surface.links, surface.borders).astype(np.int32))[at]
    inwards = towards_neighbours(surface.links, surface.sites, at)
    found = []
    for members in np.split(np.argsort(loop, kind="stable"), np.cumsum(np.bincount(loop))):
        if len(members) >= FEWEST:
            centre = surface.sites[at[members]].mean(axis=0)
            radii = surface.sites[at[members]] - centre
            lengths = np.linalg.norm(radii, axis=1)
            if (
                np.vecdot(radii, inwards[members]).sum()
                > lengths @ np.linalg.norm(inwards[members], axis=1) / 5
            ):
                width = 2 * surface.frame.scale * float(lengths.max())
                found.append(Gap(surface.row_of_site[at[members]], width, surface.frame.outward(centre)))
    return tuple(sorted(found, key=lambda each: -each.width))
