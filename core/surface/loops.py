"""Holes in the scan."""

from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.links import components, towards_neighbours, widened
from rakelight.core.surface.surface import Surface

LEAST_RIM_SITES = 6  # border sites that it takes to go round a hole


class Hole(NamedTuple):
    rim: Ints
    centre: Floats
    width: float


def holes_of(surface: Surface) -> list[Hole]:
    """The borders that have the surface outside them, and not inside. Widest first."""
    at = np.flatnonzero(surface.borders)
    loop = components(surface.links, widened(surface.links, surface.borders).astype(np.int32))[at]
    inwards = towards_neighbours(surface.links, surface.sites, at)
    found = []
    for members in np.split(np.argsort(loop, kind="stable"), np.cumsum(np.bincount(loop))):
        if len(members) >= LEAST_RIM_SITES:
            centre = surface.sites[at[members]].mean(axis=0)
            radii = surface.sites[at[members]] - centre
            lengths = np.linalg.norm(radii, axis=1)
            if (
                np.vecdot(radii, inwards[members]).sum()
                > lengths @ np.linalg.norm(inwards[members], axis=1) / 5
            ):
                found.append(Hole(at[members], centre, 2 * float(lengths.max())))
    return sorted(found, key=lambda each: -each.width)
