"""What stands out, but is shaped more like design than like damage. It becomes a suspect."""

from dataclasses import replace

import numpy as np

from rakelight.core.references.estimate import AGREED, Doubt, Estimate, Source
from rakelight.core.references.regions import Regions, endless, regions_of
from rakelight.core.references.repeats.slides import velocities
from rakelight.core.references.smooth.blend import PATCH_NODES
from rakelight.core.references.smooth.growth import UPRIGHT
from rakelight.core.references.smooth.scales import STEP
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.density import quick_tree
from rakelight.core.surface.links import spread, widened
from rakelight.core.surface.surface import Surface

FEWEST = 30  # sites that it takes to judge a shape
TALL, LARGE = 0.15, 0.05  # height over width, and share of the scan, of a thing that stands on the surface
FOOT = 1 / 3  # the most of its ground that its lowest third covers: a lens has 0.28, and a dent 0.45
UNIFORM = 0.1  # its slope along its length, over that across, if a machine or a torch drew it
STEEP, EXACT = 1 / 3, 60.0  # depth over width, and over roughness, that a blow on an edge does not reach
RING, MUCH = 4, 0.25  # links that a region's surroundings reach, and a share of them that is not negligible


def doubted(surface: Surface, estimate: Estimate, outward: Floats) -> Estimate:
    """With a doubt on each such region. `outward` is 1 or −1 per site where the outside is known, or 0."""
    regions = regions_of(surface, estimate)
    doubts = np.zeros(len(regions.size), np.int8)
    high = np.abs(regions.level) > regions.depth[regions.number] / 5
    across = endless(surface, regions.numbers_of(regions.clear) * high, len(doubts))
    before = estimate.doubt[regions.peak]
    for number in np.flatnonzero(regions.clear & (regions.size >= FEWEST) & (before <= Doubt.UNSURE)):
        sites = regions.members[number]
        body = sites[high[sites]]
        if regions.side[number] * outward[sites[0]] >= 0 and _is_a_thing(
            surface, estimate, sites, regions.depth[number]
        ):
            doubts[number] = Doubt.PART
        elif _is_a_pocket(surface, estimate, body):
            doubts[number] = Doubt.MACHINED
        elif len(body) >= FEWEST and across[number] and _is_swept(surface, estimate, body):
            doubts[number] = Doubt.SWEPT
    around = spread(surface.links, regions.numbers_of(regions.clear), 2)
    estimate = replace(estimate, doubt=np.where(doubts[around], doubts[around], estimate.doubt))
    doubts = _is_crowded(surface, estimate, regions) * np.int8(Doubt.CROWDED)
    return replace(estimate, doubt=np.where(doubts[around], doubts[around], estimate.doubt))


def _is_crowded(surface: Surface, estimate: Estimate, regions: Regions) -> Bools:
    """Per region: whether its surroundings are too unknown, or too sharply featured, to vouch for it.

    Among edges only twins can, and only for a region that is more than a sliver, and shaped like a blow.
    """
    links, numbers, count = surface.links, regions.numbers_of(regions.clear), len(regions.size)
    ring = spread(links, numbers, RING) * (spread(links, numbers, 1) == 0)
    sizes = np.maximum(np.bincount(ring, minlength=count), 1)
    unknown = np.bincount(ring, ~estimate.known | (estimate.doubt > 0), count) / sizes
    sharp = np.bincount(ring, surface.thickness > AGREED * surface.noise, count) / sizes
    unlikely = regions.share(widened(links, numbers == 0)) > 1 - MUCH
    spanned = estimate.source[regions.peak] == Source.SPAN
    # Where a machined face lacks a twin, it stands off steeply, or far for so flat a face.
    steep = regions.depth > STEEP * np.sqrt(np.bincount(regions.number, surface.area))
    unlikely |= ~spanned & (steep | (regions.depth > EXACT * regions.share(surface.thickness)))
    sharp *= regions.size < STEP * PATCH_NODES  # a wider mark has made the edges around it itself
    # A span has shown by its own ring that its surroundings are known.
    crowded: Bools = (np.where(spanned, sharp, unknown) > MUCH) | (unlikely & (sharp > MUCH / 2))
    crowded &= regions.clear & (estimate.doubt[regions.peak] == 0)
    return crowded


def _is_a_thing(surface: Surface, estimate: Estimate, sites: Ints, depth: float) -> bool:
    """Large and tall, and it rises from its surroundings abruptly, where a dent fades out."""
    area = surface.area[sites] * np.abs(np.vecdot(surface.normals[sites], estimate.normal[sites]))
    heights = np.abs(estimate.offset[sites]) / depth
    abrupt = area[(heights > 0.03) & (heights < 0.3)].sum() < FOOT * area[heights > 0.03].sum()
    return bool(len(sites) > LARGE * len(surface.sites) and depth > TALL * np.sqrt(area.sum()) and abrupt)


def _is_a_pocket(surface: Surface, estimate: Estimate, body: Ints) -> bool:
    """A floor parallel to the surface, whose outline is its own mirror image across both of its axes."""
    body = body[np.abs(np.vecdot(surface.normals[body], estimate.normal[body])) > UPRIGHT]
    depths = estimate.offset[body]
    if len(body) < FEWEST:
        return False
    floor = body[np.abs(depths - np.median(depths)) < AGREED * estimate.scatter[body]]
    if len(floor) < 0.75 * len(body) or abs(np.median(depths)) < 5 * AGREED * np.median(
        estimate.scatter[body]
    ):
        return False
    flat = surface.sites[floor] - np.average(surface.sites[floor], axis=0, weights=surface.pitch[floor] ** 2)
    flat = flat @ np.linalg.eigh(flat.T @ flat)[1][:, 1:]
    gaps = quick_tree(flat).query(np.stack([flat * (1, -1), flat * (-1, 1), flat * -0.6]))[0]
    *mirrored, within = np.mean(gaps > 1.1 * np.median(surface.pitch[floor]), axis=1)
    return bool(np.mean(mirrored) < 0.01 + 1.5 * within)


def _is_swept(surface: Surface, estimate: Estimate, body: Ints) -> bool:
    """One rigid motion slides it along itself, ends and all."""
    points = surface.sites[body] - surface.sites[body].mean(axis=0)
    normals = surface.normals[body]
    across = np.mean(np.sum((normals - estimate.normal[body]) ** 2, axis=1))
    noise = np.mean((surface.noise / surface.pitch[body]) ** 2) / 6  # of a plane through nine sites
    along = np.mean(velocities(points, normals)[1][0] ** 2) - noise
    return bool(along < max(UNIFORM**2 * across, 2 * noise))
