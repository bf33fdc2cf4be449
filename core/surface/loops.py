"""Holes in the scan."""

from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.links import components, towards_neighbours, widened
from rakelight.core.surface.surface import Surface

LEAST_RIM_SITES = 6  # border sites that it takes to go round a hole
ASTRAY = 3.0  # in median radii: a site farther off is on another face, which a link across a step led to


class Hole(NamedTuple):
    rim: Ints
    centre: Floats
    width: float
    roundness: float
    """The least radius of its rim, over the radius that holds most of it."""


def holes_of(surface: Surface) -> list[Hole]:
    """The borders that have the surface outside them, and not inside. Widest first."""
    at = np.flatnonzero(surface.borders)
    loop = components(surface.links, widened(surface.links, surface.borders).astype(np.int32))[at]
    inwards = towards_neighbours(surface.links, surface.sites, at)
    inwards /= np.linalg.norm(inwards, axis=1)[:, None] + 1e-30
    found = []
    for members in np.split(np.argsort(loop, kind="stable"), np.cumsum(np.bincount(loop))):
        if len(members) >= LEAST_RIM_SITES:
            sites = surface.sites[at[members]]
            gaps = np.linalg.norm(sites - np.median(sites, axis=0), axis=1)
            own = members[gaps <= ASTRAY * np.median(gaps)]
            radii = surface.sites[at[own]] - (centre := surface.sites[at[own]].mean(axis=0))
            lengths = np.linalg.norm(radii, axis=1)
            if np.vecdot(radii, inwards[own]).sum() > lengths.sum() / 5:
                least, usual, most = np.quantile(lengths, (0, 3 / 4, 1)).tolist()
                found.append(Hole(at[own], centre, 2 * most, least / usual))
    return sorted(found, key=lambda each: -each.width)
