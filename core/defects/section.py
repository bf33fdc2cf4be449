"""A cut across a defect."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from rakelight.core.defects.defect import Section
from rakelight.core.defects.plane_section import PlaneSection
from rakelight.core.estimates.estimate import Estimate
from rakelight.core.estimates.matching import compare_all
from rakelight.core.estimates.twins.part import Part
from rakelight.core.geometry.plane_cut import GAP, SLAB, crossings, traced
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.surface import Surface


@dataclass(frozen=True)
class Cut:
    """The plane through `origin` that holds `up` and `across`."""

    surface: Surface
    origin: Floats
    up: Floats
    across: Floats

    def section(
        self, estimate: Estimate, sign: float, sites: Ints, twins: Floats, part: Part | None
    ) -> Section:
        """Through the points of `sites`: the scan, the estimate, and what each motion of `twins` meets."""
        surface, along = self.surface, np.cross(self.up, self.across)
        along = along / (np.linalg.norm(along) or 1)
        axes = np.array([np.cross(along, self.up), self.up, along])
        aside = np.abs((surface.sites[sites] - self.origin) @ along)
        sites = sites[aside <= max(SLAB * np.median(surface.pitch[sites]), aside.min())]
        spacing = float(np.median(surface.pitch[sites] / np.sqrt(surface.counts[sites])))
        points = surface.points[surface.points_of(sites)]
        own = np.repeat(np.arange(len(sites)), surface.counts[sites].astype(int))
        normals = sign * estimate.normal[sites[own]]
        rise = np.vecdot(points - surface.sites[sites[own]], normals)
        offsets: Floats = estimate.offset[sites][None]
        if part and len(twins):
            offsets = np.r_[offsets, compare_all(part.target, part.movers, twins, sites).offset]

        local = (points - self.origin) @ axes.T
        local[np.linalg.norm(local, axis=1).argmin(), 2] = 0  # The deepest point is on every cut.
        places = crossings(local, np.c_[normals @ axes[:2].T, (sign * offsets[:, own] + rise).T], spacing)
        deepest = int(np.linalg.norm(places[:, :2], axis=1).argmin())
        first, last = _ends(places[:, :2], deepest, spacing)
        curve = traced(places, [first, deepest, last], spacing).values
        tall = surface.frame.depth_scale
        flat = (curve[:, :2] + (0, np.nan_to_num(places[deepest, 4]))) * (surface.frame.scale, tall)
        return PlaneSection.of(flat, curve[:, 2:4], tall * curve[:, 4:].T)


def _ends(flat: Floats, middle: int, spacing: float) -> list[int]:
    """The farthest places along the two arms from the middle, left first. A wall's far side is on neither."""
    tree = cKDTree(flat)
    links = tree.sparse_distance_matrix(tree, 2 * GAP * spacing, output_type="coo_matrix")
    piece = connected_components(links, directed=False)[1]
    reach = np.linalg.norm(flat, axis=1)
    joined = piece == piece[middle]
    if np.ptp(flat[joined, 0]) < np.ptp(flat[:, 0]) / 2:  # A pit's floor, whose walls were not scanned.
        joined[:] = True
    reach = np.where(joined, reach, np.nan)
    first = int(np.nanargmax(reach))
    other_arm = flat @ flat[first] <= 0.5 * reach * reach[first]
    return sorted(
        [first, int(np.nanargmax(np.where(other_arm, reach, -reach)))], key=lambda end: flat[end, 0]
    )
