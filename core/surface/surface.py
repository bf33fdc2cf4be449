"""The scan as a surface: evenly spaced sites, linked to their neighbours, that own the points near them.

Every framework works on sites, so that neither the number of points nor the pattern of the scanner
sets its cost or its neighbourhoods. Lengths are in the units of `Surface.frame`.
"""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rakelight.core.support.arrays import Array, Bools, Floats, Ints, read_only
from rakelight.core.surface.borders import borders_of
from rakelight.core.surface.cloud import Frame
from rakelight.core.surface.links import Links, averaged, towards_neighbours
from rakelight.core.surface.noise import FINEST, PLANE_FIT
from rakelight.core.surface.thinning import Level, pyramid

EDGE = 0.3  # the turning of normals from which a site is on an edge


@dataclass(frozen=True, eq=False)
class Surface:
    """What all frameworks need of one scan, whatever the settings."""

    frame: Frame
    points: Floats
    """(M, 3) float32: the distinct points, site by site."""
    place: Ints
    """Where each point of the scan is in `points`, or −1 for one that is stray or excluded."""
    strays: Ints
    """The points of the scan that belong to no surface."""
    start: Ints
    """Site s owns `points[start[s]:start[s + 1]]`."""
    sites: Floats
    """(S, 3): the centroid of each site's points."""
    links: Links
    normals: Floats
    """(S, 3): consistent within a piece, leaving its convex side."""
    piece: Ints
    """The connected piece of each site."""
    thickness: Floats
    """The scatter of each site's neighbourhood about its tangent plane."""
    area: Floats
    """The share of the surface that each site stands for."""
    floor: float
    """The least scatter to believe, however smooth the scan looks."""
    resolution: Floats
    """The same for each site, and never less: on a mesh, how far its facets cut across the true surface."""
    stray_points: Floats
    excluded: Floats
    """Some of the points that a person left out."""

    @cached_property
    def noise(self) -> float:
        """The scatter of typical sites that is independent from one to the next."""
        return max(PLANE_FIT * float(np.median(self.thickness)), self.floor / 2)

    @cached_property
    def counts(self) -> Floats:
        """The number of points that each site owns."""
        return np.diff(self.start).astype(np.float64)

    @cached_property
    def pitch(self) -> Floats:
        """The distance between sites, around each."""
        return np.exp(self.smoothed(np.log(self.area + 1e-30), 2) / 2)

    @cached_property
    def bounded_area(self) -> Floats:
        """For sums, which one lone site with a vast area would otherwise decide."""
        return np.minimum(self.area, 10 * np.quantile(self.area, 0.99))

    @cached_property
    def site_spacing(self) -> float:
        """The side of the square that a typical site stands for."""
        return float(np.sqrt(np.median(self.area)))

    @cached_property
    def spacing(self) -> float:
        """The side of the square that a typical point stands for."""
        return self.site_spacing * float(np.sqrt(len(self.sites) / len(self.points)))

    @cached_property
    def levels(self) -> list[Level]:
        """Ever coarser copies of the sites."""
        return pyramid(self.sites, self.links, self.pitch)

    def level(self, number: int) -> Level:
        """The copy with about 4 ** `number` sites to a node, or the coarsest."""
        return self.levels[min(number, len(self.levels) - 1)]

    @cached_property
    def borders(self) -> Bools:
        """Per site: whether the scan ends there."""
        return borders_of(self.sites, self.normals, self.links)

    @cached_property
    def lopsidedness(self) -> Floats:
        """Per site, in pitches: how far its neighbours lie to one side, as they do at rims."""
        steps = towards_neighbours(self.links, self.sites, np.arange(len(self.sites)))
        return self.smoothed(np.linalg.norm(np.cross(steps, self.normals), axis=1) / self.pitch, 2)

    @cached_property
    def site_of(self) -> Ints:
        """The site of each point of the scan, or −1."""
        owners = np.r_[self.per_point(np.arange(len(self.sites), dtype=np.int32)), np.int32(-1)]
        sites: Ints = owners.take(self.place)
        return sites

    @cached_property
    def row_of_site(self) -> Ints:
        """A point of the scan for each site."""
        rows = np.empty(len(self.sites) + 1, np.int64)
        rows[self.site_of] = np.arange(len(self.place))
        return rows[:-1]

    def turned(self, signs: Floats) -> "Surface":
        """With each normal times 1 or −1, and all that was worked out so far."""
        other = copy.copy(self)
        object.__setattr__(other, "normals", self.normals * signs[:, None])
        return other

    def faceted(self, errors: Floats) -> "Surface":
        """With the `errors` of the scan's points, in its unit, under the resolution and the floor."""
        kept = self.site_of >= 0
        site, scale = self.site_of[kept], self.frame.depth_scale
        # A facet is known only by its angles to the next ones, so one facet's figure says little.
        own = self.smoothed(np.bincount(site, errors[kept]) / np.bincount(site) / scale, 2)
        floor = max(FINEST * self.spacing, float(np.median(own)))
        return replace(self, floor=floor, resolution=np.maximum(own, floor))

    def smoothed(self, values: Array, rounds: int = 1) -> Floats:
        """Each site's value averaged with its neighbours', so many times over."""
        return averaged(self.links, values, self.counts, rounds)

    def turning(self, normals: Floats, rounds: int) -> Floats:
        """Per site: the sine of the typical angle between the `normals` around it and their mean."""
        mean = np.linalg.norm(self.smoothed(normals, rounds), axis=1)
        sines: Floats = np.sqrt(np.maximum(1 - mean**2, 0))
        return sines

    def per_point(self, values: Array) -> Array:
        """Each site's value, for every point that it owns."""
        return np.repeat(values, np.diff(self.start), axis=0)

    def points_of(self, sites: Ints) -> Ints:
        """The points that these sites own, in their order."""
        counts = self.start[sites + 1] - self.start[sites]
        points: Ints = np.repeat(self.start[sites + 1] - np.cumsum(counts), counts) + np.arange(counts.sum())
        return points

    def per_scan_point(self, values: Array) -> Array:
        """From a row per point of the surface to a read-only one per point of the scan, 0 for the rest."""
        return _taken(values, self.place)

    def from_sites(self, values: Array) -> Array:
        """The same, from a row per site."""
        return _taken(values, self.site_of)


def _taken(values: Array, rows: Ints) -> Array:
    return read_only(np.concatenate([values, np.zeros_like(values[:1])]).take(rows, axis=0))
