"""A short stretch of a border that is folded over. No span bridges it, and it slides and mirrors itself."""

import numpy as np

from rakelight.core.estimates.regions import members_of
from rakelight.core.estimates.twins.repeats import LARGE, Repeats
from rakelight.core.estimates.twins.voting import CLEAR, MAJORITY
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.links import NEIGHBOURS, components, spread, widened

SHORT = 2 / 3  # of the scan's length that way: a longer fold is a flange


def flaps(repeats: Repeats, listed: Bools) -> Floats:
    """Per site: how far it stands off the face that it is folded from, or 0.

    Only a part that is nearly all large faces has flaps. On any other, such folds are where shadows begin.
    """
    surface = repeats.part.surface
    links, sites, heights = surface.links, surface.sites, np.zeros(len(listed))
    face = components(links, (~widened(links, repeats.part.featured)).astype(np.int32))
    rest = (face == 0) | (np.bincount(face) < LARGE * len(face))[face]
    if rest.mean() > 2 * LARGE:
        return heights
    number = components(links, rest.astype(np.int32))
    count = number.max() + 1
    feet = members_of(spread(links, number, 2) * ~rest, count)
    for n, own in enumerate(members_of(number, count)):
        if not (len(feet[n]) and surface.borders[own].any()):
            continue
        foot, normal = sites[feet[n]], surface.normals[feet[n]].mean(axis=0)
        normal /= np.linalg.norm(normal)
        level, levels = sites[own] @ normal, foot @ normal
        off = np.maximum(level - levels.max(), levels.min() - level)
        clear = own[off > CLEAR * surface.site_spacing]
        if len(clear) < 2 * NEIGHBOURS or listed[clear].mean() > 1 / 2:
            continue
        along = np.linalg.eigh(np.cov(foot.T))[1][:, -1]
        twins = np.r_[number, 0][repeats.stepped.sites[own]] if repeats.stepped else np.zeros((1, 0), int)
        repeated = np.median(np.sum((twins > 0) & (twins != n), axis=1)) >= MAJORITY
        if np.ptp(foot @ along) < SHORT * np.ptp(sites @ along) and not repeated:
            heights[own] = np.maximum(off, 0)
    return heights
