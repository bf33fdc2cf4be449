"""Where a pattern stops, and then resumes in step: a missing rivet, worn teeth, a stripped thread.

Each site takes the twins that agree with it best, so like damage vouches for itself. Here a place is compared
with every place that a step of the pattern leads to, and the majority says what should be there.
"""

import numpy as np

from rakelight.core.estimates.estimate import AGREED, SIGNIFICANT
from rakelight.core.estimates.matching import compare_all, moved
from rakelight.core.estimates.twins.part import Part
from rakelight.core.estimates.twins.repeats import Repeats
from rakelight.core.estimates.twins.slides import motions_of_twists
from rakelight.core.geometry.slippage import velocities
from rakelight.core.support.arrays import Floats, Ints, evenly
from rakelight.core.surface.links import components, widened
from rakelight.core.surface.thinning import Level

NODES, PROBES = 12_000, 200  # that are compared, at most; and that a step is tried on
STEPS, REPEATS = 4, 12  # steps that are followed, and how often each way
SAME_PLACE = 4.0  # in pitches: a shorter motion leads nowhere
HOLDS = 0.7  # share of the surface, and of the features, that a step of the pattern lays on their like
SLIDES = 0.85  # share of the features that a short slide lays on themselves
CAMP = 3  # places that it takes to outvote one
LANDS = 0.1  # share of the scan that a repeated step must still lay on it
STEP_TOLERANCE = 0.3  # relative difference between the offsets of one camp
LEAST_GAP_NODES = 3  # linked nodes in a gap


def absences(repeats: Repeats) -> Floats:
    """Per site: how far it is off the shape that most of its pattern has, or 0."""
    part, surface = repeats.part, repeats.part.surface
    if not len(repeats.proposed):
        return np.zeros(len(surface.sites))
    level = next(each for each in surface.levels[1:] if len(each.sites) <= NODES)
    # A site that its twins do not vouch for is in a region already.
    vouched = np.zeros(len(surface.sites), bool)
    for twins in repeats.twins:
        vouched |= twins.regions.agree_with(twins.estimate)
    # Beside a shadow, the rest of a pattern lands on whatever the scanner happened to see.
    vouched &= ~widened(surface.links, surface.borders, 2)
    sites, heights = level.sites, np.zeros(len(level.sites))
    for step in _imperfect_steps(repeats, evenly(sites, 5 * PROBES)):
        heights = np.maximum(heights, _outvoted(part, step, level) * vouched[sites])
    gap = components(level.links, (heights > 0).astype(np.int32))
    # A sliver that is narrower than it is deep has landed on another face, as beside the edge of a box.
    wide = np.bincount(gap[level.cell], surface.area)[gap] > heights**2
    found: Floats = (heights * wide * (np.bincount(gap)[gap] >= LEAST_GAP_NODES))[level.cell]
    return found


def _imperfect_steps(repeats: Repeats, probes: Ints) -> Floats:
    """Some motions that lay most of the part's features on their like, but not all."""
    part, spots = repeats.part, repeats.part.surface.sites[evenly(probes, 20)]
    motions = np.concatenate(
        [repeats.proposed, *(each.motions for each in repeats.twins[len(repeats.slid) :])]
    )
    motions = _without_slide(part, motions[np.linalg.det(motions) > 0], probes)
    # A half turn leads forwards and back to the same place.
    lengths = np.minimum(_lengths(motions, spots), _lengths(motions @ motions, spots))
    order = np.argsort(lengths, kind="stable")
    motions = motions[order[lengths[order] > SAME_PLACE * part.surface.site_spacing]]
    if not len(motions):
        return motions
    landed, agreed = part.tried(motions, probes)
    featured = 1.0 * part.featured[probes]
    holds = np.minimum(
        agreed.sum(axis=1) / (landed.sum(axis=1) + 1e-9), agreed @ featured / (landed @ featured + 1e-9)
    )
    good = (holds > HOLDS) & (landed.mean(axis=1) > HOLDS) & (landed & ~agreed).any(axis=1)
    # Only the shortest has places on both sides of a gap next to the end of a row.
    steps = motions[good]
    return np.concatenate(
        [steps[:1], evenly(steps[1:][np.argsort(holds[good][1:], kind="stable")], STEPS - 1)]
    )


def _without_slide(part: Part, motions: Floats, probes: Ints) -> Floats:
    """Each slid back as far as it goes, if the features slide along themselves as teeth and threads do."""
    rows = probes[part.featured[probes]]
    if len(rows) < len(probes) / 10 or not len(motions):
        return motions
    points, centre = part.surface.sites[rows], part.surface.sites[rows].mean(axis=0)
    twists = velocities(points - centre, part.surface.normals[rows])[0]
    landed, agreed = part.tried(
        motions_of_twists(SAME_PLACE * part.surface.site_spacing * twists[:1], centre), rows
    )
    if agreed.sum() < SLIDES * landed.sum():
        return motions
    points = evenly(points, PROBES)
    for _ in range(2 * STEPS):
        images = moved(motions, points)
        ways = np.cross(twists[0, :3], images - centre) + twists[0, 3:]
        amounts = np.vecdot(points - images, ways).sum(axis=1) / np.vecdot(ways, ways).sum(axis=1)
        motions = motions_of_twists(amounts[:, None] * twists[0], centre) @ motions
    return part.fitted(motions, evenly(probes, PROBES))


def _lengths(motions: Floats, spots: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(moved(motions, spots) - spots, axis=2).mean(axis=1)
    return lengths


def _outvoted(part: Part, step: Floats, level: Level) -> Floats:
    """The offset that most of a site's pattern agrees on, if that is featured and lies both ways from it."""
    sites = level.sites
    spots, probes = part.surface.sites[evenly(sites, 20)], evenly(sites, PROBES)
    # A turn comes full circle, and the places that it then reaches again have voted already.
    lengths = _lengths(np.array([np.linalg.matrix_power(step, n) for n in range(1, 2 * REPEATS + 2)]), spots)
    period = 1 + int(np.argmax(np.r_[lengths[:-1] < SAME_PLACE * part.surface.site_spacing, True]))
    powers = np.r_[-((period - 1) // 2) : 0, 1 : period // 2 + 1]
    motions = part.fitted(np.array([np.linalg.matrix_power(step, n) for n in powers]), probes, reach=0)
    used = part.tried(motions, probes)[0].mean(axis=1) > LANDS
    if used.sum() < CAMP:
        return np.zeros(len(sites))
    # What is missing lands nowhere, so the votes are counted at the places on which the others land.
    met = compare_all(part.target, part.movers, motions[used], sites)
    power, node = np.nonzero(np.isfinite(met.offset))
    offsets, featured = np.full(met.offset.shape, np.nan), np.zeros(met.offset.shape, bool)
    at = power, level.cell[met.twin[power, node]]
    offsets[at], featured[at] = (
        met.offset[power, node],
        widened(part.surface.links, part.featured)[sites[node]],
    )
    landed = np.isfinite(offsets).sum(axis=0)
    middle = np.sort(offsets, axis=0)[landed // 2, np.arange(len(sites))]
    camp = np.abs(offsets - middle) < STEP_TOLERANCE * np.abs(middle)
    camp &= featured
    # A real part is never exactly regular, and what its best places differ by says how much that is.
    least = np.maximum(
        AGREED * part.tolerance[sites], 2 * SIGNIFICANT * np.nanquantile(np.abs(offsets), 1 / 4)
    )
    outvoted = (camp.sum(axis=0) >= np.maximum(landed / 2 + 1, CAMP)) & (np.abs(middle) > least)
    for way in (powers[used] > 0, powers[used] < 0):
        outvoted &= widened(level.links, camp[way].any(axis=0))  # A lone voter's nodes land between these.
    # If only every other step disagrees, the pattern has twice that step.
    outvoted &= (camp[1:] & camp[:-1] & (np.diff(powers[used]) == 1)[:, None]).any(axis=0)
    return np.where(outvoted, np.abs(middle), 0)
