"""What the shape of each region, and of the surface around it, says about how it came to be."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from rakelight.core.geometry.slippage import velocities
from rakelight.core.references.estimate import AGREED, NOTABLE, SIGNIFICANT, Estimate, Source
from rakelight.core.references.lookalikes.source import SEED, Lookalikes
from rakelight.core.references.regions import Regions, divides_surroundings
from rakelight.core.references.smooth.blend import PATCH_NODES
from rakelight.core.references.smooth.growth import UPRIGHT
from rakelight.core.references.smooth.scales import STEP
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.statistics import quantiles
from rakelight.core.surface.borders import borders_of
from rakelight.core.surface.density import quick_tree
from rakelight.core.surface.links import NEIGHBOURS, Links, spread, widened
from rakelight.core.surface.surface import Surface

ENCLOSED = 0.6  # share of a ring: with less of it sound, the region is among edges or at a rim
RIM = 0.08  # share of a region's sites: with more on a border, the scan ends there
ONE_SIDED = 0.4  # the length of the mean direction to a ring: a whole one has 0, and half of one 0.64
FACE = STEP * PATCH_NODES  # sites from which a region's own faces can be searched for damage
SHAPED = 30  # sites that it takes to judge a shape
MOST_UNMATCHED = 0.25  # share of a region's height that look-alikes may leave, and still have its shape
TILTED = 0.9  # cosine between the scan and the estimate, below which a site is on another face
TALL = 0.15  # height over width from which a region may be a boss
ABRUPT_FOOT_SHARE = 1 / 3  # of a boss's area, at most, is in its lowest third: a lens has 0.28, a dent 0.45
UNIFORM = 0.1  # the slope along a groove or a weld, over that across it, at most
LONG = 48.0  # in pitches: as far as the wider patches of look-alikes reach across
SLENDER = 2.0  # length over width from which a region has a direction
SPARSE = 0.25  # share of the rectangle around it that a region fills, if it is made of lines
SIZE_RATIO = 1.35  # ratio of sizes within which features are the same, as a scanner's blur shows them


@dataclass(frozen=True, eq=False)
class Traits:
    """Arrays have a row per region."""

    surface: Surface
    estimate: Estimate
    regions: Regions
    featured: Bools
    """Per site: whether small patches miss it."""
    lookalikes: Lookalikes | None

    @cached_property
    def body(self) -> Bools:
        """Per site: whether it is in a region, and not only in its skirt."""
        regions = self.regions
        return (regions.number > 0) & (np.abs(regions.level) > regions.depth[regions.number] / 5)

    @cached_property
    def _rows(self) -> Ints:
        return np.flatnonzero(self.body)

    @cached_property
    def _means(self) -> csr_array:
        """Times values at `_rows`, it gives their mean in each region."""
        number, count = self.regions.number[self._rows], len(self.regions.size)
        entries = 1 / np.bincount(number)[number], (number, np.arange(len(number)))
        return csr_array(entries, (count, len(number)))

    def mean(self, values: Floats | Bools) -> Floats:
        """Over each one's body."""
        means: Floats = self._means @ values[self._rows]
        return means

    @cached_property
    def width(self) -> Floats:
        """The side of a square of its area."""
        return np.sqrt(np.bincount(self.regions.number, self.surface.area * self.body))

    def quantile(self, values: Floats, share: float) -> Floats:
        """Over each one's body."""
        return quantiles(values[self.body], self.regions.number[self.body], len(self.regions.size), share)

    @cached_property
    def has_lookalikes(self) -> Bools:
        """Look-alikes were sought for it, and it is not one of their own findings."""
        sought = self.mean(self.lookalikes.wanted if self.lookalikes else self.body & False) > 0.25
        has_lookalikes: Bools = sought & (self.estimate.source[self.regions.peak] != Source.LOOKALIKES)
        return has_lookalikes

    @cached_property
    def residual(self) -> Floats:
        """What look-alikes leave of its worst tenth, in scatters of single sites."""
        left = self.lookalikes.pooled_residual if self.lookalikes else 0.0
        return self.quantile(left * self.regions.side[self.regions.number], 0.9)

    @cached_property
    def scatter(self) -> Floats:
        """The larger of the scatters about its estimate and about its look-alikes."""
        theirs = self.lookalikes.patches.scatter * self.lookalikes.wanted if self.lookalikes else 0.0
        return self.mean(np.maximum(self.estimate.scatter, theirs))

    @cached_property
    def usual_scatter(self) -> Floats:
        """`scatter`, but on plain surface that of its estimate alone: look-alikes are noisier there."""
        return np.where(self.mean(self.featured) > 0.5, self.scatter, self.mean(self.estimate.scatter))

    @cached_property
    def mostly_matched(self) -> Bools:
        """Look-alikes match most of its shape. That alone is not design: hail dents match each other too."""
        if not (alike := self.lookalikes):
            return self.has_lookalikes
        level = np.abs(self.regions.level)
        left = np.where(alike.patches.known, np.abs(alike.level), level * self.featured)
        return self.has_lookalikes & (self.mean(left) < MOST_UNMATCHED * self.mean(level))

    @cached_property
    def fully_matched(self) -> Bools:
        """Look-alikes match it to within about their own scatter."""
        return self.mostly_matched & (self.residual < SEED)

    @cached_property
    def on_other_scans(self) -> Bools:
        """Other scans have it too. Their patches follow a wide dent, so it must be narrower than those."""
        elsewhere = (
            self.mean(self.lookalikes.swept[0].on_other_scans if self.lookalikes else self.body & False) > 0.5
        )
        return self.mostly_matched & elsewhere & (self.steep | self.slender | (self.regions.size < FACE))

    @cached_property
    def enclosed(self) -> Bools:
        """On all sides of it, the scan goes on as one plain face, or as its twins do."""
        surface, estimate, count = self.surface, self.estimate, len(self.regions.size)
        inside = (self.regions.significance > SIGNIFICANT / 2)[self.regions.number]
        inside &= np.abs(self.regions.level) > self.regions.depth[self.regions.number] / 20
        nearest = spread(surface.links, inside * np.arange(len(inside), dtype=np.int32), 5)
        ring = np.flatnonzero((nearest > 0) & ~widened(surface.links, inside, 2))
        own, number = nearest[ring], self.regions.number[nearest[ring]]
        plain = (np.vecdot(surface.normals[ring], estimate.normal[own]) > TILTED) & self._thin[ring]
        twinned = estimate.known & (estimate.source == Source.TWINS)
        sound = plain | (
            twinned[ring] & twinned[own] & (np.abs(self.regions.level) < AGREED * estimate.sigma)[ring]
        )
        steps = surface.sites[ring] - surface.sites[own]
        steps -= np.vecdot(steps, estimate.normal[own])[:, None] * estimate.normal[own]
        steps *= (sound / (np.linalg.norm(steps, axis=1) + 1e-30))[:, None]
        aside, counts = (
            np.linalg.norm([np.bincount(number, each, count) for each in steps.T], axis=0),
            np.bincount(number, sound, count),
        )
        enclosed: Bools = (counts > ENCLOSED * np.bincount(number, None, count)) & (
            aside < ONE_SIDED * counts
        )
        return enclosed

    @cached_property
    def among_features(self) -> Bools:
        """Much of the surface within a patch's reach of it is featured, as it is around one rib of many."""
        links, count = self.surface.links, len(self.regions.size)
        numbers = self.regions.numbers_of(self.regions.significance > NOTABLE) * self.body
        ring = spread(links, numbers, 10) * (spread(links, numbers, 4) == 0)
        among_features: Bools = np.bincount(ring, self.featured, count) > 0.4 * np.bincount(ring, None, count)
        return among_features

    @cached_property
    def rim(self) -> Floats:
        """The share of it at which the scan ends, as seen along the estimate's normal.

        In space, the sparse points on a pit's steep walls all look like borders. Seen from above they do not.
        """
        surface, estimate = self.surface, self.estimate
        asked = surface.borders & self.body & (self.regions.significance > NOTABLE)[self.regions.number]
        if not asked.any():
            return self.mean(asked)
        feet = surface.sites - estimate.offset[:, None] * estimate.normal
        near = quick_tree(feet).query(feet[asked], min(2 * NEIGHBOURS, len(feet) - 1) + 1)[1][:, 1:]
        start = np.r_[0, np.cumsum(asked)] * near.shape[1]
        links = Links(start.astype(np.int32), near.ravel().astype(np.int32))
        return self.mean(asked & borders_of(feet, estimate.normal, links))

    @cached_property
    def along_border(self) -> Bools:
        """The scan ends along much of it, as it does at the walls of a deep pocket."""
        return self.mean(self.surface.borders) > RIM

    @cached_property
    def fragment(self) -> Bools:
        """It is steep and largely rim, as what a scanner catches of a wall or a floor is."""
        tall = self.regions.depth > self.width / 2
        fragment: Bools = (self.rim > RIM) & tall & ~self.tapering | (self.rim > 4 * RIM) & self.steep
        return fragment

    @cached_property
    def _thin(self) -> Bools:
        """Per site: whether its neighbours lie about as near to one plane as is usual on this scan."""
        return self.surface.thickness < AGREED * self.surface.noise

    @cached_property
    def level_topped(self) -> Bools:
        """Most of it has nearly its full height, where a dent has a fifth and a bowl a half."""
        sizes = np.abs(self.estimate.offset)
        top = self.quantile(sizes, 0.8)
        return self.mean(sizes > 0.9 * top[self.regions.number]) > 0.6

    @cached_property
    def tapering(self) -> Bools:
        """Much of it is well short of its full depth, as a cone's wall is and a pocket's floor is not."""
        return self.mean(np.abs(self.estimate.offset) < 0.6 * self.regions.depth[self.regions.number]) > 1 / 3

    @cached_property
    def steep(self) -> Bools:
        """It has faces of its own, which lie at an angle to the estimate or a step away from it."""
        tilted = np.abs(np.vecdot(self.surface.normals, self.estimate.normal)) < TILTED
        return (self.mean(tilted) > 0.25) | (self.regions.depth > self.width / 4) | self.level_topped

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        """Its centre and its covariance."""
        sites = self.surface.sites[self._rows]
        centre = self._means @ sites
        x = sites - centre[self.regions.number[self._rows]]
        return centre, (self._means @ (x[:, :, None] * x[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)

    @cached_property
    def axes(self) -> tuple[Floats, Floats, Floats]:
        """Its centre, its standard deviations along its principal axes (ascending), and its longest axis."""
        variances, ways = np.linalg.eigh(self._moments[1])
        return self._moments[0], np.sqrt(np.maximum(variances, 1e-30)), ways[:, :, 2]

    @cached_property
    def slender(self) -> Bools:
        slender: Bools = self.axes[1][:, 2] > SLENDER * self.axes[1][:, 1]
        return slender

    @cached_property
    def linear(self) -> Bools:
        """It is slender, or it covers little of its extent, as scratches that cross do."""
        linear: Bools = self.slender | (self.width**2 < SPARSE * 12 * self.axes[1][:, 1:].prod(axis=1))
        return linear

    @cached_property
    def endless(self) -> Bools:
        """It cuts its surroundings in two, or runs along an edge or a border."""
        regions = self.regions
        across = divides_surroundings(
            self.surface, regions.numbers_of(regions.significant) * self.body, len(regions.size)
        )
        long = np.sqrt(12) * self.axes[1][:, 2] > LONG * self.surface.site_spacing
        runs: Bools = across | (self.slender & long & ~self.enclosed)
        return runs

    @cached_property
    def row(self) -> Ints:
        """A number for each row of two or more slots or ribs of one length side by side, or 0."""
        regions, (centre, sizes, way) = self.regions, self.axes
        at = np.flatnonzero(
            self.mostly_matched & (regions.size >= SHAPED) & (regions.significance > SIGNIFICANT / 2)
        )
        length, steps = np.sqrt(12) * sizes[at, 2], centre[at, None] - centre[at]
        # Each row is a region, and each column the slot that it may lie beside. Two slots may be one region.
        along = np.sqrt(12 * np.abs(np.vecdot(way[at] @ self._moments[1][at], way[at])))
        beside = self.slender[at] & (np.abs(np.log((along + 1e-30) / length)) < np.log(SIZE_RATIO))
        beside &= (np.abs(np.vecdot(steps, way[at])) < length / 5) & (
            np.linalg.norm(steps, axis=2) < 1.5 * length
        )
        deep = np.abs(np.log(regions.depth[at, None] / regions.depth[at])) < np.log(SIZE_RATIO)
        beside &= np.where(
            self.slender[at, None], np.abs(way[at] @ way[at].T) > 0.95, self.steep[at, None] & deep
        )
        beside &= regions.side[at, None] == regions.side[at]
        family, rows = connected_components(beside, directed=False)[1], np.zeros(len(centre), int)
        rows[at] = (family + 1) * (np.bincount(family)[family] >= 2)
        return rows

    def is_a_boss(self, number: int) -> bool:
        """Tall, and it rises from its surroundings abruptly."""
        surface, estimate, sites = self.surface, self.estimate, self.regions.members[number]
        area = surface.area[sites] * np.abs(np.vecdot(surface.normals[sites], estimate.normal[sites]))
        depth = self.regions.depth[number]
        heights = np.abs(estimate.offset[sites]) / depth
        abrupt = (
            area[(heights > 0.03) & (heights < 0.3)].sum() < ABRUPT_FOOT_SHARE * area[heights > 0.03].sum()
        )
        return bool(depth > TALL * np.sqrt(area.sum()) and abrupt)

    def is_a_pocket(self, number: int) -> bool:
        """A floor parallel to the surface, whose outline is its own mirror image across both of its axes."""
        surface, estimate, body = self.surface, self.estimate, self._body_of(number)
        body = body[np.abs(np.vecdot(surface.normals[body], estimate.normal[body])) > UPRIGHT]
        if len(body) < SHAPED:
            return False
        depth, scatter = np.median(estimate.offset[body]), estimate.scatter[body]
        floor = body[np.abs(estimate.offset[body] - depth) < AGREED * scatter]
        if len(floor) < 0.75 * len(body) or abs(depth) < 5 * AGREED * np.median(scatter):
            return False
        flat = surface.sites[floor] - np.average(
            surface.sites[floor], axis=0, weights=surface.pitch[floor] ** 2
        )
        flat = flat @ np.linalg.eigh(flat.T @ flat)[1][:, 1:]
        gaps = quick_tree(flat).query(np.stack([flat * (1, -1), flat * (-1, 1), flat * -0.6]))[0]
        *mirrored, within = np.mean(gaps > 1.1 * np.median(surface.pitch[floor]), axis=1)
        return bool(np.mean(mirrored) < 0.01 + 1.5 * within)

    def keeps_one_profile(self, number: int) -> bool:
        """One rigid motion slides it along itself, ends and all."""
        surface, body = self.surface, self._body_of(number)
        if len(body) < SHAPED:
            return False
        points, normals = surface.sites[body] - surface.sites[body].mean(axis=0), surface.normals[body]
        across = np.mean(np.sum((normals - self.estimate.normal[body]) ** 2, axis=1))
        noise = np.mean((surface.noise / surface.pitch[body]) ** 2) / 6  # of a plane through nine sites
        along = np.mean(velocities(points, normals)[1][0] ** 2) - noise
        return bool(along < max(UNIFORM**2 * across, 2 * noise))

    def _body_of(self, number: int) -> Ints:
        sites = self.regions.members[number]
        return sites[self.body[sites]]
