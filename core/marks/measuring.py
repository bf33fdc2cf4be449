"""The columns of a region that stands out from a span or from its twins."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rakelight.core.estimates.estimate import AGREED, NOTABLE, SIGNIFICANT, Estimate
from rakelight.core.estimates.lookalikes.novelty import Lookalikes
from rakelight.core.estimates.lookalikes.patches import RADIUS
from rakelight.core.estimates.lookalikes.rings import LARGEST, predict_from_rings
from rakelight.core.estimates.regions import Regions, members_of
from rakelight.core.estimates.twins.repeats import Repeats
from rakelight.core.marks.evidence import evidence_of
from rakelight.core.marks.table import Kind, Proposal, Table, table_of
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.statistics import GEOMETRIC, quantiles
from rakelight.core.surface.links import NEIGHBOURS, as_matrix, quick_tree, spread, widened
from rakelight.core.surface.strays import COMPANY, RARE, STRAY
from rakelight.core.surface.surface import Surface

if TYPE_CHECKING:
    from rakelight.core.marks.proposing import Estimates

BODY, SKIRT = 1 / 5, 1 / 20  # of a region's depth: where its body ends, and its skirt
GAP, RING = 2, 5  # links from the skirt to where the ring begins, and to where it ends
SAME_FACE = 0.9  # the cosine between a ring site's normal and the estimate's
COVERED = 0.7  # in point spacings: with sound points so close beneath it, a region is a second layer
MOST_RINGS = 24  # of each estimate's regions, that are predicted from their rings
MOST_ASKED = 50_000  # points that are asked whether that is so


class Ring(NamedTuple):
    """A row per site around the regions."""

    sites: Ints
    nearest: Ints
    """The nearest site of a region."""
    number: Ints
    gap: Bools
    """Whether it is too near to be clear of the region's skirt."""
    regions: int

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.number, values, self.regions).astype(float)

    def mean(self, values: Floats | Bools) -> Floats:
        """Among crowded marks there is no ring, and what lies between them must do."""
        weights = np.where(self.gap, 0.01, 1)
        return self.total(weights * values.astype(float)) / (self.total(weights) + 1e-9)


@dataclass(frozen=True, eq=False)
class Measures:
    """Results have a row per region."""

    surface: Surface
    estimate: Estimate
    regions: Regions

    def table(self, kind: Kind, part: "Estimates") -> Table:
        """Without the columns that need look-alikes."""
        surface, regions = self.surface, self.regions
        if len(regions.size) == 1:
            return table_of(kind, regions)
        heights = np.abs(self.estimate.offset) / (regions.depth[regions.number] + 1e-30)
        top = quantiles(heights[self._body], self._number, len(regions.size), 0.8)
        clarity = regions.depth / self._grain()
        return table_of(
            kind,
            regions,
            # Noise is local: where the scanner is noisier, a mean over a site and its neighbours is too.
            significance=np.minimum(regions.significance, np.sqrt(NEIGHBOURS + 1) * clarity),
            sites=self._sizes,
            height=regions.depth / surface.site_spacing,
            clarity=clarity,
            looseness=self._mean(np.minimum(self.estimate.sigma, 1)) / part.smooth.noise,
            facing=regions.side * part.outward[regions.peak],
            slenderness=self._slenderness(),
            steepness=self._steepness(),
            flatness=self._mean(heights > 0.9 * top[regions.number]),
            fading=1 - regions.share(heights > 0.3) / (regions.share(heights > 0.03) + 1e-30),
            doubled=self.doubled(),
            dust=self.dust(),
            featured=part.featured_share,
            rim=regions.share(surface.borders),
            **self.of_twins(part.repeats),
            **self._of_ring(kind),
        )

    def proposal(self, table: Table, alike: Lookalikes | None) -> Proposal:
        """With the rest of the `table`'s columns, which stay 0 where no look-alikes were sought."""
        if alike and len(table) > 1:
            table = table.copy()
            table.on_other_parts = self._on_other_parts(alike)
            table.misfit = self._mean(np.abs(alike.level) / alike.estimate.scatter)
            table.miss, table.ring_miss = (
                self._mean(alike.miss),
                self._ring.mean(alike.miss[self._ring.sites]),
            )
            self._foretell(table, alike)
        return Proposal(self.regions, table, self.estimate)

    def _foretell(self, marks: Table, alike: Lookalikes) -> None:
        """That costs a search each, so it is measured only where it could matter."""
        asked = (evidence_of(marks) > NOTABLE) & (self._matched(alike) > 1 / 2) & (marks.sites < LARGEST)
        numbers = np.flatnonzero(asked)[np.argsort(-marks.slenderness[asked], kind="stable")[:MOST_RINGS]]
        if len(numbers):
            bodies = members_of(self._numbers, len(marks))
            rings = predict_from_rings(alike.bank, [bodies[n] for n in numbers], alike.swept)
            windows, depths = rings.windows, self._depths[rings.windows.sites]
            taken = np.maximum(depths - np.abs(rings.level), 0) * rings.known
            marks.foretold[numbers] = windows.mean(taken, windows.region) / windows.mean(
                depths, windows.region
            )

    def _grain(self) -> Floats:
        """The scatter from site to site in and around it. A geometric mean heeds no wall."""
        number = spread(self.surface.links, self._numbers, GAP) * self.estimate.independent
        sizes = np.log(np.abs(self.estimate.offset - self.regions.level) + self.surface.floor / 10)
        counts = np.maximum(np.bincount(number, minlength=len(self._sizes)), 1)
        return np.exp(np.bincount(number, sizes, len(counts)) / counts) / GEOMETRIC

    def _matched(self, alike: Lookalikes) -> Floats:
        return self._of_volume(np.where(alike.estimate.known, np.abs(alike.level), np.inf))

    @cached_property
    def _depths(self) -> Floats:
        return np.abs(self.regions.level)

    def _deeper_than(self, share: float) -> Ints:
        """Per site: the number of its region if it is over that share of its depth, or 0."""
        regions = self.regions
        deep = self._depths > share * regions.depth[regions.number]
        deep[regions.peak] = True
        return regions.number * deep

    @cached_property
    def _numbers(self) -> Ints:
        return self._deeper_than(BODY)

    @cached_property
    def _body(self) -> Ints:
        return np.flatnonzero(self._numbers)

    @cached_property
    def _number(self) -> Ints:
        return self._numbers[self._body]

    @cached_property
    def _sizes(self) -> Ints:
        return np.maximum(np.bincount(self._number), 1)

    def _mean(self, values: Floats | Bools) -> Floats:
        return np.bincount(self._number, values[self._body]) / self._sizes

    def _of_volume(self, left: Floats) -> Floats:
        """The share of the volume that another estimate takes away, if it leaves `left` of each site."""
        return self._mean(np.maximum(self._depths - left, 0)) / (self._mean(self._depths) + 1e-30)

    def of_twins(self, repeats: Repeats) -> dict[str, Floats]:
        left, regular = np.full((2, len(self._depths)), np.inf)
        columns = {}
        for twins in repeats.twins:
            if twins.estimate is self.estimate:
                columns["twins"] = self._mean((twins.sites >= 0).sum(axis=1))
                continue
            own = np.hypot(twins.regions.level, twins.estimate.sigma)
            left = np.minimum(left, own)
            if twins is repeats.stepped:
                others = twins.sites[self._body]
                apart = spread(self.surface.links, self.regions.number, GAP)[others] != self._number[:, None]
                regular[self._body] = np.where(((others >= 0) & apart).any(axis=1), own[self._body], np.inf)
        return columns | {"explained": self._of_volume(left), "repeated": self._of_volume(regular)}

    def _on_other_parts(self, alike: Lookalikes) -> Floats | float:
        if not alike.bank.others:
            return 0.0
        number = self.regions.number
        outline = self.regions.share(widened(self.surface.links, number == 0))
        # Four times the area over the outline is the diameter of a disc, and twice the width of a strip.
        narrow = 1 / (1 + (4 / (outline + 1e-9) / (5 * RADIUS)) ** 4)
        return narrow * self._matched(alike) * np.minimum(2 * self._mean(alike.swept[0].on_other_scans), 1)

    @cached_property
    def _ring(self) -> Ring:
        links, inside = self.surface.links, self._deeper_than(SKIRT) > 0
        nearest = spread(links, inside * np.arange(1, len(inside) + 1, dtype=np.int32), RING) - 1
        sites = np.flatnonzero((nearest >= 0) & ~inside)
        gap = widened(links, inside, GAP)[sites]
        return Ring(sites, nearest[sites], self.regions.number[nearest[sites]], gap, len(self.regions.size))

    def _of_ring(self, kind: Kind) -> dict[str, Floats]:
        surface, estimate, regions = self.surface, self.estimate, self.regions
        (around, own, number, gap, _), mean, total = self._ring, self._ring.mean, self._ring.total
        plain = np.vecdot(surface.normals[around], estimate.normal[own]) > SAME_FACE
        held = plain = plain & (surface.thickness[around] < AGREED * surface.noise)
        if kind == Kind.TWINS:
            near = np.maximum(AGREED * estimate.sigma[around], SKIRT * regions.depth[number])
            held = estimate.known[around] & (self._depths[around] < near)
        steps = surface.sites[around] - surface.sites[own]
        steps -= np.vecdot(steps, estimate.normal[own])[:, None] * estimate.normal[own]
        backing = np.where(gap, mean(held)[number] / 2, held)
        steps *= (backing / (np.linalg.norm(steps, axis=1) + 1e-30))[:, None]
        return {
            "plain": mean(plain),
            "held": mean(held),
            "one_sided": np.linalg.norm([total(each) for each in steps.T], axis=0) / (total(backing) + 1e-9),
        }

    def _slenderness(self) -> Floats:
        sites, number = self.surface.sites, self._number
        x = sites[self._body] - np.stack([self._mean(each) for each in sites.T], axis=1)[number]
        moments = np.array([[np.bincount(number, a * b) / self._sizes for a in x.T] for b in x.T])
        _, across, along = np.linalg.eigvalsh(moments.T).T + self.surface.site_spacing**2 / 12
        # A strip has 12 along / area as its length over its width however it bends, and a disc has 0.95.
        area = np.bincount(number, self.surface.area[self._body]) + 1e-30
        return np.maximum(np.sqrt(along / across), 12 * along / area)  # type: ignore[no-any-return]

    def _steepness(self) -> Floats:
        """The mean angle of its links to the estimate, each weighted by the square of its rise."""
        number, inside = self.regions.number, np.flatnonzero(self.regions.number)
        rows, others = as_matrix(self.surface.links)[inside].nonzero()
        own = inside[rows]
        steps = self.surface.sites[others] - self.surface.sites[own]
        estimate = self.estimate
        measured = estimate.independent[others] & (estimate.group[others] == estimate.group[own])
        rise = np.where(
            measured, estimate.offset[others] - estimate.offset[own], np.vecdot(steps, estimate.normal[own])
        )
        squares = rise**2
        angles = np.arcsin(np.sqrt(np.minimum(squares / (np.vecdot(steps, steps) + 1e-30), 1)))
        sums, weights = (
            np.bincount(number[own], each, len(self._sizes)) for each in (angles * squares, squares)
        )
        return sums / (weights + 1e-30)

    @cached_property
    def _points(self) -> tuple[Floats, Ints, Floats]:
        """The points in and beside the regions, with the site and the deviation of each."""
        surface, estimate = self.surface, self.estimate
        sites = np.flatnonzero(widened(surface.links, self.regions.number > 0, GAP) & estimate.known)
        points = surface.points[surface.points_of(sites)]
        site = np.repeat(sites, np.diff(surface.start)[sites])
        rise = np.vecdot(points - surface.sites[site], estimate.normal[site])
        return points, site, estimate.offset[site] + rise

    def dust(self) -> Bools:
        """Where strays are common they keep each other company, and a pair is left when the rest are gone."""
        surface, count = self.surface, len(self.regions.size)
        if len(surface.stray_points) < RARE * len(surface.points):
            return np.zeros(count, bool)
        _, site, deviation = self._points
        number, tops = self.regions.number[site], np.zeros(count)
        np.maximum.at(tops, number, heights := np.abs(deviation) / self.estimate.scatter[site])
        rest = heights <= BODY * tops[number]
        body, others, excess = (
            np.bincount(number, each, count) for each in (~rest, rest, rest * (heights**2 - 1))
        )
        # The pair may lie in a dent, so the other points must scatter as sound surface does.
        return (body > 0) & (body <= COMPANY) & (excess <= SIGNIFICANT * np.sqrt(2 * others))

    def doubled(self) -> Floats:
        surface, estimate, number = self.surface, self.estimate, self.regions.number
        points, site, deviation = self._points
        level = np.abs(deviation) < 2 * estimate.scatter[site]
        off = np.flatnonzero((number[site] > 0) & (np.abs(deviation) > STRAY * estimate.scatter[site]))
        off = off[:: 1 + len(off) // MOST_ASKED]
        if not level.any() or not len(off):
            return np.zeros(len(self._sizes))
        feet = points[off] - deviation[off, None] * estimate.normal[site[off]]
        reach = COVERED * (surface.pitch / np.sqrt(surface.smoothed(surface.counts)))[site[off]]
        covered = quick_tree(points[level]).query(feet, distance_upper_bound=reach.max())[0] < reach
        sums, counts = (np.bincount(number[site[off]], each, len(self._sizes)) for each in (covered, None))
        return sums / np.maximum(counts, 1)
