"""Measuring one defect against an estimate that was made without it."""

from functools import cached_property, partial

import numpy as np

from rakelight.core.defects.defect import Defect, Kind
from rakelight.core.defects.depth import deepest
from rakelight.core.defects.extent import SLENDER, extent
from rakelight.core.defects.section import Cut
from rakelight.core.estimates.estimate import AGREED, NOTABLE, SIGNIFICANT, Estimate, Source
from rakelight.core.estimates.matching import moved
from rakelight.core.estimates.twins.voting import Twins
from rakelight.core.marks.measuring import SAME_FACE
from rakelight.core.marks.reference import Reference
from rakelight.core.marks.table import Kind as MarkKind
from rakelight.core.support.arrays import Bools, Floats, Ints, evenly
from rakelight.core.surface.links import NEIGHBOURS, around, widened
from rakelight.core.surface.surface import EDGE, Surface

RIM = 0.2  # of the depth: shallower points depend on λ, and do not count towards the kind
FULL = 0.63  # mean over greatest depth from which a hollow has walls: a bowl has 0.69, a smooth dent 0.56
SHARP = 5.0  # width over depth below which any hollow is a pit
GROOVE = 12.0  # in pitches: a long hollow that is wider is a dent or a bow, unless it is sharp
BETWEEN = 1.2  # √π times the 0.7 spacings by which a grid may miss the tip of a cone
PEAK = 1.3  # the greatest depth of a wide defect, over the mean of the sites around that
OVER = 0.7  # the mean cosine between a defect and a nominal that lies over it, and not beside it
OUTLINED = 300  # points that show where a twin lies, at most


class Gauge:
    """Measures the defects among the `labelled` sites. `signs` turn each site's normal outwards."""

    def __init__(self, surface: Surface, reference: Reference, signs: Floats, labelled: Bools) -> None:
        self._surface, self._reference, self._signs, self._labelled = surface, reference, signs, labelled
        self._seen = np.zeros(len(labelled), bool)

    def measure(self, rows: Ints) -> Defect:
        """The defect that these rows of the scan make."""
        surface = self._surface
        points, first = np.unique(surface.place[rows], return_index=True)
        site = surface.site_of[rows[first]]
        sites = np.unique(site)
        estimate, sure = self._estimate(sites)
        where, normals = surface.points[points].astype(np.float64), estimate.normal[site]
        heights = estimate.offset[site] + np.vecdot(where - surface.sites[site], normals)
        if estimate is self._reference.estimate:
            heights = self._reference.points.deviation[points].astype(np.float64)
        side = 1.0 if np.sum(heights**3) >= 0 else -1.0
        depths = side * heights
        # A point on an edge may be measured from the wrong face. Only a chip has nothing better to go by.
        if estimate is self._reference.estimate and self.edge[sites].mean() < 1 / 3:
            most = PEAK * np.abs(self._reference.regions.level[site])
            depths = np.where(self.edge[site], np.minimum(depths, most), depths)
        feet = where - heights[:, None] * normals
        at, depth = deepest(feet, normals, depths, float(np.median(estimate.scatter[sites])))
        depth = max(depth, surface.floor)
        # Each point stands for its share of its site, seen from above.
        tilt = np.abs(np.vecdot(surface.normals[site], normals))
        above = normals
        if estimate.source[site[at]] == Source.NOMINAL and tilt.mean() < OVER:
            # Beneath a missing pad, the nearest faces of the nominal are its walls, which outline nothing.
            feet, above, tilt = where, surface.normals[site], np.ones(len(site))
        areas = surface.area[site] / surface.counts[site] * np.maximum(tilt, 0.1)
        area, volume = float(areas.sum()), float(areas @ np.abs(depths))
        plane = np.linalg.svd(above.sum(axis=0)[None])[2][1:]
        length, width, across = extent(feet, feet @ plane.T, area, np.sqrt(area / len(points)))
        sign, scale, tall = self._signs[site[at]], surface.frame.scale, surface.frame.depth_scale
        # A twin's normal is that of a single site, and is noisy.
        near = estimate.normal[around(surface.links, site[[at]], NEIGHBOURS + 1, self._seen)]
        up = sign * near[near @ normals[at] > SAME_FACE].sum(axis=0)
        up, twins = up / (np.linalg.norm(up) or 1), self._twins(estimate, site[at])
        nearby = around(surface.links, sites, 3 * len(sites) + 60, self._seen)
        repeats = self._reference.repeats
        cut = Cut(surface, where[at], up, across @ plane)
        deep = sites[side * estimate.offset[sites] > min(depth / 10, AGREED * estimate.scatter[site[at]])]
        return Defect(
            number=0,
            indices=rows,
            kind="bump" if side * sign > 0 else _hollow(depth, length, width, depths, surface.site_spacing),
            depth=tall * depth,
            length=scale * length,
            width=scale * width,
            area=scale**2 * area,
            volume=scale**2 * tall * volume,
            position=surface.frame.outward(where[at]),
            normal=surface.frame.axes @ up,
            find_section=partial(
                cut.section, estimate, sign, nearby, twins, repeats.part if repeats else None
            ),
            at_least=not sure or bool(surface.borders[deep].any()),
            on_edge=bool(self.edge[site[depths > depth / 3]].any()),
            uncertainty=tall * _uncertainty(estimate, site[at], depth, len(points)),
            twins=tuple(surface.frame.outward(each) for each in moved(twins, evenly(feet, OUTLINED))),
        )

    def _estimate(self, sites: Ints) -> tuple[Estimate, bool]:
        """One that owes nothing to these sites, and whether there is any.

        Where they stand out from the reference, that serves, so that λ does not change the depth.
        """
        reference, surface = self._reference, self._surface
        region = reference.points.region[sites]
        if (reference.regions.significance[region] > NOTABLE).mean() > 0.5:
            return reference.estimate, bool((reference.marks.kind[region] < MarkKind.ABSENT).all())
        nominal = (reference.estimate.known & (reference.estimate.source == Source.NOMINAL))[
            sites
        ].mean() > 0.5
        if nominal or not (reference.smooth and reference.repeats):
            return reference.estimate, bool(nominal)
        found = [twins.estimate for twins in reference.repeats.twins if self._twins_cover(twins, sites)]
        if spanned := reference.smooth.across(surface, sites, self._left_out):
            found.append(spanned)
        if not found:
            return reference.estimate, False
        best = min(found, key=lambda estimate: np.median(estimate.sigma[sites]))
        sigma = np.median(best.sigma[sites])
        return best, bool(
            AGREED * sigma < max(np.abs(best.offset[sites]).max(), SIGNIFICANT * reference.noise)
        )

    def _twins_cover(self, twins: Twins, sites: Ints) -> bool:
        """Whether nearly all of these sites have twins, most of which are not labelled themselves."""
        others = twins.sites[sites]
        apart = np.sum((others >= 0) & ~self._labelled[others], axis=1) > np.sum(others >= 0, axis=1) / 2
        return bool(np.mean(apart & twins.estimate.known[sites]) > 0.9)

    @cached_property
    def edge(self) -> Bools:
        """Per site: whether the reference has one there."""
        return self._surface.turning(self._reference.estimate.normal, 1) > EDGE

    @cached_property
    def _left_out(self) -> Bools:
        return widened(self._surface.links, self._labelled)

    def _twins(self, estimate: Estimate, site: int) -> Floats:
        """The motions that lead to the twins that a site was judged against."""
        repeats = self._reference.repeats
        for twins in reversed(repeats.twins if repeats else []):
            if (repeats and twins is repeats.stepped and twins.estimate.known[site]) or (
                estimate.source[site] == Source.TWINS and twins.estimate.offset[site] == estimate.offset[site]
            ):
                motions: Floats = twins.motions[twins.choice[site][twins.sites[site] >= 0]]
                return motions
        return np.zeros((0, 4, 4))


def _uncertainty(estimate: Estimate, site: int, depth: float, count: int) -> float:
    """Two deviations of the estimate, and of the few points that bear out the depth.

    To those comes what the defect's `count` points may miss of its peak, which lies between them.
    """
    sigma = estimate.sigma[site] if estimate.known[site] else estimate.scatter[site]
    missed = depth * min(BETWEEN / np.sqrt(count), 1 / 3)
    return float(np.linalg.norm([2 * sigma, estimate.scatter[site], missed]))


def _hollow(depth: float, length: float, width: float, depths: Floats, pitch: float) -> Kind:
    if length > SLENDER * width and width < max(SHARP * depth, GROOVE * pitch):
        return "scratch"
    body = depths[depths >= min(RIM * depth, depths.max())]
    return "pit" if body.mean() > FULL * depth or width < SHARP * depth else "dent"
