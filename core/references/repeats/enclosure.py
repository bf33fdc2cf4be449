"""Where twins disagree, a motion may just have ceased to hold. Damage has sound surface around it."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array

from rakelight.core.references.estimate import AGREED, SIGNIFICANT, Doubt, Estimate
from rakelight.core.references.regions import Regions
from rakelight.core.references.smooth.blend import PATCH_NODES
from rakelight.core.references.smooth.scales import STEP
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.links import Links, components, dot, widened
from rakelight.core.surface.surface import Surface

GROWTH = 3.0  # sigma gains this many times `waves` per standard deviation by which a sound rim is off centre
ONE_SIDED = 1.2  # in standard deviations: half a disc has 0.8, and a corner, a strip or a tube's end 1.7
COMPACT = 0.4  # area over the square of the sound outline: a disc has 0.08, and a quarter of one 0.32
SWITCH_SHARE = 0.25  # share of the steps around a region that may come from a change of twins
MOST_UNEXPLAINED = 0.1  # share of the scan that twins may miss, and still be trusted for its form
FACE_SHARE = 0.02  # share of the scan from which a one-sided region is another face of the part
LARGEST_SHARE = 0.4  # share of the scan from which any region is


def weakened_where_open(surface: Surface, estimate: Estimate, regions: Regions, featured: Bools) -> Estimate:
    """With less or no evidence in regions that agreeing surface does not enclose.

    A large one that lies to one side is another face of the part. Others keep a doubt, and are not sound.
    """
    off = (regions.significance > SIGNIFICANT / 2)[regions.number]
    zone = components(surface.links, widened(surface.links, off, 2).astype(np.int32))
    rim, size = (zone > 0) & (regions.number == 0) & estimate.known, np.bincount(zone)
    lopsided, steps = _lopsided(surface, estimate, zone, rim), np.zeros((len(size), 2))
    _twin_switch_steps(
        surface.links,
        surface.sites,
        estimate.normal,
        estimate.offset,
        estimate.scatter,
        zone * off,
        rim,
        steps,
    )
    outline = np.bincount(zone[rim], minlength=len(size)) / 3  # two rows of links are nearly three sites deep
    twin_switch = steps[:, 1] > SWITCH_SHARE * steps[:, 0]
    not_enclosed = (size > COMPACT * outline**2) | twin_switch
    not_enclosed |= size > np.where(lopsided > ONE_SIDED, FACE_SHARE, LARGEST_SHARE) * len(zone)
    not_enclosed[0] = False
    # Waves grow on beyond the last sound surface.
    growth = GROWTH * np.minimum(lopsided, 2) + np.minimum(size / (FACE_SHARE * len(zone)), 1) / 2
    growth[0] = 0
    # What little departs from a form that all the rest keeps may be damage, even if it lies to one side.
    limit = (
        LARGEST_SHARE
        if off.mean() < MOST_UNEXPLAINED and estimate.known.mean() > 1 - MOST_UNEXPLAINED
        else FACE_SHARE
    )
    small = size < np.where(lopsided > ONE_SIDED / 2, limit, LARGEST_SHARE) * len(zone)
    # Away from a border, damage that is narrower than a patch would show in the patches too.
    small &= (size > STEP * PATCH_NODES) | (np.bincount(zone, featured | surface.borders) > 0)
    no_evidence = not_enclosed & (~small | twin_switch)
    sigma = np.where(no_evidence[zone], np.inf, estimate.sigma + growth[zone] * estimate.waves)
    unsure = small[zone] & (~no_evidence[zone] | regions.significant[regions.number])
    doubt = np.where(not_enclosed[zone], Doubt.UNSURE * unsure, estimate.doubt).astype(np.int8)
    return replace(estimate, sigma=sigma, doubt=doubt)


def _lopsided(surface: Surface, estimate: Estimate, zone: Ints, rim: Bools) -> Floats:
    """Per zone: how far its rim's centre lies aside from its own, in its standard deviations that way."""
    rows = np.flatnonzero(zone)
    shape, number = (zone.max() + 1, len(rows)), zone[rows]
    members = coo_array((np.ones(len(rows)), (number, np.arange(len(rows)))), shape).tocsr()

    def mean(values: Floats, weights: Floats) -> Floats:
        means: Floats = members @ (weights[:, None] * values) / np.maximum(members @ weights, 1)[:, None]
        return means

    everywhere = np.ones(len(rows))
    places = surface.sites[rows] - mean(surface.sites[rows], everywhere)[number]
    shift, normal = mean(places, rim[rows] * 1.0), mean(estimate.normal[rows], everywhere)
    spread = mean((places[:, :, None] * places[:, None]).reshape(-1, 9), everywhere).reshape(-1, 3, 3)
    # Discount the shift along the normal: every hollow's rim lies above its middle.
    spread += np.einsum("zii->z", spread + 1e-30)[:, None, None] * (
        normal[:, :, None] * normal[:, None] + 1e-3 * np.eye(3)
    )
    deviations: Floats = np.sqrt(np.vecdot(shift, np.linalg.solve(spread, shift[:, :, None])[:, :, 0]))
    return deviations


@kernel
def _twin_switch_steps(
    links: Links,
    sites: Floats,
    normals: Floats,
    offset: Floats,
    scatter: Floats,
    zone: Ints,
    rim: Bools,
    steps: Floats,
) -> None:
    """Sum each zone's steps to its rim, and those that the estimate takes but the scan does not.

    A step in the offset with no step in the scan means that other twins were chosen there.
    """
    for i in range(len(sites)):
        for j in links.to[links.start[i] : links.start[i + 1] if zone[i] else 0]:
            if rim[j]:
                step = abs(offset[i] - offset[j])
                # Along the mean of the two normals, a curve between the sites adds nothing to their rise.
                rise = dot(normals, i, sites, i) - dot(normals, i, sites, j)
                rise += dot(normals, j, sites, i) - dot(normals, j, sites, j)
                sudden = step > AGREED * scatter[j] and abs(rise) / 2 < step / 3
                steps[zone[i], 0] += step
                steps[zone[i], 1] += step * (sudden and dot(normals, i, normals, j) > 0.9)
