"""From each site's twins to an estimate: a robust mean, whose sigma is the error at the twins' own places."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from rakelight.core.estimates.estimate import SIGNIFICANT, Estimate, Source
from rakelight.core.estimates.matching import Matches, Target, compare, compare_all, moved
from rakelight.core.estimates.regions import Regions, regions_of
from rakelight.core.estimates.twins.part import Part
from rakelight.core.support.arrays import Bools, Floats, Ints, evenly
from rakelight.core.support.kernels import in_chunks, inner, kernel
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.links import (
    as_matrix,
    averaged,
    gap_squared,
    spread,
    widened,
)
from rakelight.core.surface.thinning import Level

TWINS = 7  # of a site, at most
FEATURE_WEIGHT = 8.0  # the weight of a featured site in choosing motions, since plain surface fits nearly any
EXACTLY = 0.95  # share of the surface around a site that must agree, for a motion to be exact there
FAR = 16.0  # in pitches: how far an exact motion must lead, so that it leaves a mark
ACROSS_A_DENT = 1 / 3  # of the side of a square of the scan's area
LANDS = 0.2  # share of the surface around a site that a motion must lay on the scan
NEARLY = 0.8  # a motion is used where it agrees at least this well, relative to the best one there
APART = 1.2  # in widths of a mark: a twin within the same mark must be so far away to say anything
NEIGHBOURHOOD = 4.0  # in pitches: a nearer twin is the same place
ROUNDS = 4  # of voting again without displaced surface, at most
GROWING = 0.03  # share of the scan that must be newly displaced for a further round
MOST_DISPLACED = 0.6  # share of the scan: with more displaced, no further round is made
SAMPLING = 0.08  # in pitches: the error of a site's offset at the sharpest edge
CLEAR = 3.0  # in pitches: beyond the blur of an edge, an upright flap lies off its twins too
ACCOUNTED = 1.5  # times the depth of a region: how deep its twins may seem
PROBES = 400  # sites that show whether motions hold all over
MAJORITY = 2  # twins from which their median can tell which place is the odd one


class Marks(NamedTuple):
    """Per site: the regions that stand out from the smooth surface, with their surroundings."""

    number: Ints
    width: Floats


@dataclass(frozen=True, eq=False)
class Twins:
    estimate: Estimate
    regions: Regions
    sites: Ints
    """A row per site: its twins, and −1 for the rest."""
    motions: Floats
    choice: Ints
    """A row per site: the motion that leads to each twin."""


class Ballot(NamedTuple):
    target: Target
    motions: Floats
    choice: Ints
    """A row per site: the motions that it takes its twins from, or −1."""


def chosen(part: Part, motions: Floats, marks: Marks | None = None) -> Ballot:
    """Each site takes the motions that hold best over a wide neighbourhood.

    With `marks`, those that hold exactly right around a site, and lead far away, are preferred.
    Damage has no such twins, but a bead has them in the next bead, whatever the rest of the part does.
    """
    surface = part.surface
    nodes, fine, cells = surface.level(1).sites, surface.level(2), surface.level(3)
    target = _target_for(part, motions)
    matches = compare_all(target, part.movers, motions, nodes)
    if marks:
        itself = (marks.number[matches.twin] == marks.number[nodes]) & np.isinf(marks.width[nodes])
        matches.offset[itself] = np.nan
    landed, agreed = np.isfinite(matches.offset).T, np.abs(matches.offset.T) < part.tolerance[nodes, None]
    weight = 1 + FEATURE_WEIGHT * part.telling[nodes, None]
    tallies = weight * np.c_[landed, agreed, np.ones(len(nodes))]
    near_landed, near_agreed = _shares(fine, nodes, tallies, 1)
    far_landed, far_agreed = _shares(cells, nodes, tallies, min(max(len(cells.sites) // 20, 6), 60))
    # What holds for the whole part serves even where damage outweighs the neighbourhood.
    share = (far_agreed / (far_landed + 1e-9))[cells.cell[fine.sites]]
    overall = np.sum(weight * agreed, axis=0) / (weight.sum() if marks else np.sum(weight * landed, axis=0))
    share = np.maximum(share, overall) + overall / 10
    gaps = np.linalg.norm(moved(motions, surface.sites[fine.sites]) - surface.sites[fine.sites], axis=2).T
    if part.waves is not None:  # No span shows a wide dent among waves, so it could be its own twin.
        gaps *= gaps > ACROSS_A_DENT * surface.site_spacing * np.sqrt(len(surface.sites))
    share *= (gaps > 2 * NEIGHBOURHOOD * surface.pitch[fine.sites, None]) & (near_landed > LANDS)
    share *= share > np.maximum(NEARLY * share.max(axis=1, keepdims=True), 0.3)
    if marks:
        width = np.where(np.isfinite(marks.width), marks.width, 0)
        least = np.maximum(FAR * surface.pitch, APART * width)[fine.sites, None]
        exact = (near_agreed > EXACTLY * near_landed) & (near_landed > EXACTLY - LANDS) & (gaps > least)
        share = np.where(exact.any(axis=1, keepdims=True), (share + near_agreed) * exact, share)
    best = np.argsort(-share, axis=1, kind="stable")[:, :TWINS]
    choice = np.where(np.take_along_axis(share, best, axis=1), best, -1).astype(np.int32)
    return Ballot(target, motions, choice[fine.cell])


def _target_for(part: Part, motions: Floats) -> Target:
    """Under motions that hold all over the part, a wall that meets no wall is out of place."""
    target = part.target._replace(clear=CLEAR)
    probes = evenly(np.arange(len(target.sites)), PROBES)
    offsets = compare_all(target, part.movers, motions, probes).offset
    exact = np.sum(np.abs(offsets) < part.tolerance[probes]) > EXACTLY * np.isfinite(offsets).sum()
    return target if exact else part.target


def _shares(level: Level, nodes: Ints, tallies: Floats, rounds: int) -> list[Floats]:
    """A row per cell and a column per motion: the shares of the nodes around that land, and that agree.

    `tallies` has a row per node: its weight wherever it lands, then wherever it agrees, and then alone.
    """
    entries = np.ones(len(nodes)), (level.cell[nodes], np.arange(len(nodes)))
    sums, links = coo_array(entries, (len(level.sites), len(nodes))) @ tallies, as_matrix(level.links)
    mean = (links / np.maximum(links.sum(axis=1), 1)[:, None]).tocsr()
    for _ in range(rounds):
        sums = (sums + 3 * (mean @ sums)) / 4
    return np.hsplit(sums[:, :-1] / (sums[:, -1:] + 1e-9), 2)


def vote(part: Part, ballot: Ballot, marks: Marks) -> Twins:
    """Estimate each site from its twins, and repeat while much more surface turns out to be displaced.

    Displaced surface may be damage, so later rounds use it neither as a twin nor for the typical error.
    """
    target, motions, choice = ballot
    surface, own = part.surface, np.arange(len(choice))[:, None]
    offsets, twin = compare(target, part.movers, motions, choice, own)
    in_chunks(_apart, len(own), surface.sites, surface.pitch, marks, Matches(offsets, twin))
    few = np.isfinite(offsets).sum(axis=1) < MAJORITY
    # With so few twins, one that lies in a mark must not make an unmarked site look displaced.
    offsets[
        (few & (marks.number == 0))[:, None]
        & (marks.number[twin] > 0)
        & (np.abs(offsets) > part.tolerance[:, None])
    ] = np.nan
    displaced = np.zeros(len(own), bool)
    first = _estimate(part, Matches(offsets, twin), motions, choice, displaced)
    regions = regions_of(surface, first)
    for turn in range(ROUNDS):
        off = (regions.significance > SIGNIFICANT / 2) & (regions.share(few) < 0.5)
        # At a border, a motion that is only nearly true lifts off, and that is a part of its error.
        within = widened(surface.links, (off & (regions.share(surface.borders) == 0))[regions.number], 2)
        grown = np.mean(within & ~displaced) > GROWING and np.mean(within | displaced) < MOST_DISPLACED
        if not (grown if turn else off.any()):
            break
        displaced |= within
        # A displaced twin accounts for no region that is far deeper than its own.
        region = spread(surface.links, regions.numbers_of(off), 2) * (within if turn else 1)
        offsets[regions.depth[regions.number, None] < ACCOUNTED * regions.depth[region[twin]]] = np.nan
        few = np.isfinite(offsets).sum(axis=1) < MAJORITY
        first = _estimate(part, Matches(offsets, twin), motions, choice, displaced)
        regions = regions_of(surface, first)
    # Where the estimate turns within a few sites, one may be measured from the wrong face.
    least = np.maximum(SAMPLING * surface.pitch * surface.turning(first.normal, 2), surface.resolution)
    first = replace(first, sigma=np.maximum(first.sigma, least))
    return Twins(first, regions_of(surface, first), np.where(np.isfinite(offsets), twin, -1), motions, choice)


def _estimate(part: Part, matches: Matches, motions: Floats, choice: Ints, displaced: Bools) -> Estimate:
    surface, count = part.surface, len(choice)
    offset, ranges, normal = np.zeros(count), np.full(count, np.inf), surface.normals.copy()
    in_chunks(_medians, count, matches, part.normals, motions, choice, offset, ranges, normal)
    known = np.isfinite(ranges)
    weights, sound = known * surface.counts, known & ~displaced
    level = averaged(surface.links, offset, weights)
    # Errors are capped by the typical one and the local thickness, so that damage does not raise sigma.
    sizes = []
    for values in (level, offset):
        typical = max(deviation_of(values[sound if sound.any() else known]), surface.floor)
        most = np.hypot(3 * typical, surface.thickness)
        own = np.sqrt(averaged(surface.links, np.minimum(values**2, most**2), weights, 2))
        own, others = np.maximum(own, surface.thickness / 3), np.zeros(count)
        in_chunks(_of_twins, count, matches, own, others)
        sizes.append(np.maximum(others, typical))
    sigma, scatter = sizes
    disagreement = averaged(surface.links, np.where(known, ranges, 0), weights)
    sigma = np.sqrt(sigma**2 + np.maximum(disagreement**2 - scatter**2, 0))
    within = part.noise**2 * (len(surface.points) / count - 1)
    return Estimate.of(
        Source.TWINS, offset, normal, np.where(known, sigma, np.inf), np.sqrt(scatter**2 + within)
    )


@kernel
def _apart(first: int, last: int, sites: Floats, pitch: Floats, marks: Marks, matches: Matches) -> None:
    """Forget the twins that lie in a site's own neighbourhood, or in that of another of its twins."""
    for i in range(first, last):
        for n, twin in enumerate(matches.twin[i]):
            least = max(NEIGHBOURHOOD * pitch[i], 2 * abs(matches.offset[i, n]))
            if marks.number[twin] == marks.number[i] > 0:
                least = max(least, APART * marks.width[i])
            if gap_squared(sites, i, sites, twin) < least**2:
                matches.offset[i, n] = np.nan
            for other in range(n):
                same = (
                    gap_squared(sites, matches.twin[i, other], sites, twin) < (NEIGHBOURHOOD * pitch[i]) ** 2
                )
                if same and not np.isnan(matches.offset[i, other]):
                    matches.offset[i, n] = np.nan


@inner
def _insert(values: Floats, count: int, value: float) -> None:
    """Into the first `count` of `values`, which ascend."""
    while count and values[count - 1] > value:
        values[count], count = values[count - 1], count - 1
    values[count] = value


@kernel
def _medians(
    first: int,
    last: int,
    matches: Matches,
    normals: Floats,
    motions: Floats,
    choice: Ints,
    offset: Floats,
    scatter: Floats,
    normal: Floats,
) -> None:
    """The mean of the half of each site's twins that agree best, their range, and the middle one's normal."""
    values = np.empty(choice.shape[1])
    for i in range(first, last):
        count = 0
        for value in matches.offset[i]:
            if not np.isnan(value):
                _insert(values, count, value)
                count += 1
        if count:
            half, best = count // 2, 0
            for n in range(count - half):
                if values[n + half] - values[n] < values[best + half] - values[best]:
                    best = n
            scatter[i] = (values[best + half] - values[best]) / 1.5
            middle, total, used, nearest = (values[best] + values[best + half]) / 2, 0.0, 0, np.inf
            for n, value in enumerate(matches.offset[i]):
                if abs(value - middle) <= 3 * scatter[i]:
                    total, used = total + value, used + 1
                if abs(value - middle) < nearest:
                    nearest, best = abs(value - middle), n
            offset[i], m, twin = total / max(used, 1), choice[i, best], matches.twin[i, best]
            for a in range(3):
                normal[i, a] = 0.0
                for b in range(3):
                    normal[i, a] += motions[m, b, a] * normals[twin, b]


@kernel
def _of_twins(first: int, last: int, matches: Matches, own: Floats, others: Floats) -> None:
    """The lower median of `own` over each site's twins."""
    values = np.empty(matches.twin.shape[1])
    for i in range(first, last):
        count = 0
        for n, twin in enumerate(matches.twin[i]):
            if not np.isnan(matches.offset[i, n]):
                _insert(values, count, own[twin])
                count += 1
        others[i] = values[(count - 1) // 2] if count else 0.0
