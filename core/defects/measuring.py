"""Measuring one defect against the surface that spans it."""

import numpy as np

from rakelight.core.defects.defect import Defect, Kind, Section
from rakelight.core.defects.depth import deepest
from rakelight.core.defects.extent import SLENDER, extent
from rakelight.core.references.smooth.candidates.ring import new_window, spanning
from rakelight.core.references.smooth.patches.fit import offsets
from rakelight.core.references.smooth.spans import Spans
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.surface import Surface

RIM = 0.2  # of the depth: shallower points depend on λ, and do not count towards the kind
FULL = 0.63  # mean over greatest depth from which a hollow has walls: a bowl has 0.69, a smooth dent 0.56
SHARP = 5.0  # width over depth below which any hollow is a pit
CUT_STEPS = 160  # of a section, at most


class Gauge:
    """Measures defects of one surface. `signs` turn each site's normal outwards."""

    def __init__(self, surface: Surface, spans: Spans, signs: Floats) -> None:
        self._surface, self._spans, self._signs = surface, spans, signs
        self._window = new_window(len(surface.sites))

    def measure(self, rows: Ints, points: Ints) -> Defect:
        """The defect whose `rows` of the scan are these ascending `points` of the surface."""
        surface, spans, reference = self._surface, self._spans, self._spans.reference
        site = np.searchsorted(surface.start, points, side="right") - 1
        around, patch = self._surroundings(np.unique(site))
        nearby = surface.points_of(around)
        heights = spans.deviation[nearby] if patch is None else offsets(patch, surface.points, nearby)
        own = np.searchsorted(nearby, points)
        side = 1.0 if heights[own].sum() >= 0 else -1.0
        where, depths = surface.points[points].astype(np.float64), side * heights[own].astype(np.float64)
        normals = spans.normals[site]
        plane = np.linalg.svd(normals.sum(axis=0)[None])[2][1:]
        at, depth = deepest(where @ plane.T, depths, float(np.median(reference.scatter[around])))
        depth = max(depth, reference.ground.floor)
        # Each point stands for its share of its site, seen from above.
        tilt = np.abs(np.einsum("ij,ij->i", surface.normals[site], normals))
        areas = surface.area[site] / surface.counts[site] * np.maximum(tilt, 0.1)
        area, volume = float(areas.sum()), float(areas @ np.maximum(depths, 0))
        feet = where - side * depths[:, None] * normals
        length, width, across = extent(feet, feet @ plane.T, area, np.sqrt(area / len(points)))
        sign, scale, tall = self._signs[site[at]], surface.frame.scale, surface.frame.depth_scale
        up = sign * normals[at]
        offset = surface.points[nearby] - where[at]
        distance, level, height = _cut(offset, sign * heights, up, across @ plane, surface.spacing)
        return Defect(
            number=0,
            indices=rows,
            kind="bump" if side * sign > 0 else _hollow(depth, length, width, depths),
            depth=tall * depth,
            length=scale * length,
            width=scale * width,
            area=scale**2 * area,
            volume=scale**2 * tall * volume,
            position=surface.frame.outward(where[at]),
            normal=surface.frame.axes @ up,
            section=Section(scale * distance, tall * (level + height), tall * level),
        )

    def _surroundings(self, sites: Ints) -> tuple[Ints, Floats | None]:
        """The ascending sites in and around a defect, and its span unless the reference is the best there is.

        Where a candidate spans the defect, that span serves, so that λ does not change the depth.
        """
        reference = self._spans.reference
        owners, counts = np.unique(self._spans.owner[sites], return_counts=True)
        owner = owners[np.argmax(counts)]
        around, patch, spanned = spanning(reference.ground, self._window, sites.astype(np.int32))
        if owner >= 0:
            region = reference.candidates[owner].region
            if len(sites) <= 2 * len(region.sites):
                return np.sort(around), region.patch
        return np.sort(around), patch if spanned else None


def _hollow(depth: float, length: float, width: float, depths: Floats) -> Kind:
    if length > SLENDER * width:
        return "scratch"
    body = depths[depths >= min(RIM * depth, depths.max())]
    return "pit" if body.mean() > FULL * depth or width < SHARP * depth else "dent"


def _cut(
    offset: Floats, heights: Floats, up: Floats, across: Floats, spacing: float
) -> tuple[Floats, Floats, Floats]:
    """Along a strip through the origin of `offset`: distance, the reference's level, and height above it."""
    along = np.cross(up, across)
    distance, aside = offset @ np.cross(along, up), np.abs(offset @ along)
    step = max(spacing, np.ptp(distance) / CUT_STEPS)
    strip = aside <= step
    steps = np.unique(np.round(distance[strip] / step), return_inverse=True)[1]
    distance, rise, height = (
        np.bincount(steps, values[strip]) / np.bincount(steps) for values in (distance, offset @ up, heights)
    )
    reference = rise - height
    return distance, reference - reference[np.argmin(np.abs(distance))], height
