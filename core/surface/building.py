"""From a scan's points to its surface."""

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools, Floats, Ints, evenly
from rakelight.core.support.kernels import THREADS, kernel
from rakelight.core.surface.cloud import Frame, canonical
from rakelight.core.surface.density import seeds_of
from rakelight.core.surface.intake import FEWEST_POINTS, height_stretch, require_area, require_together
from rakelight.core.surface.links import NEIGHBOURS, mutual, quick_tree
from rakelight.core.surface.loose import loose_of
from rakelight.core.surface.noise import PLANE_FIT, depth_floor
from rakelight.core.surface.normals import sharpened, tangent_planes
from rakelight.core.surface.pieces import bridged, oriented, stepped
from rakelight.core.surface.strays import RARE, Clusters, strays_of
from rakelight.core.surface.surface import Surface
from rakelight.core.surface.thinning import owners_of
from rakelight.core.surface.view import facing

SIEVINGS = 3  # times that strays are looked for, unless they are rare
MOST_EXCLUDED = 50_000  # points that show where the scan was cut away
STAGE = "Finding neighbours"


def surface_of(scan: Scan, progress: Progress = silent, excluded: Bools | None = None) -> Surface:
    """Of the scan that `inspected` gives, with all that it states about itself."""
    joined = scan.facet_errors is not None
    return facing(build_surface(scan.points, progress, height_stretch(scan), excluded, joined=joined), scan)


def build_surface(
    scan_points: Floats,
    progress: Progress = silent,
    stretch: float = 1.0,
    excluded: Bools | None = None,
    *,
    joined: bool = False,
) -> Surface:
    """Group the points into sites, leave out the strays, and link the sites.

    Samples of a mesh are `joined` by triangles, so one that stands out is the tip of a mark, and no stray.
    """
    strays = np.zeros(len(scan_points), bool)
    rows = slice(None) if excluded is None else np.flatnonzero(~excluded)
    _require(len(included := scan_points[rows]))
    require_together(included)
    frame, spacing, (clusters, place, distances, variances) = _grouped(
        included, stretch, portion(progress, 0, 0.6)
    )
    if (loose := loose_of(clusters, distances)[place]).any():
        # They have had a say in the frame and the seeds, so those are found again.
        strays[rows] = loose
        rows = np.arange(len(scan_points))[rows][~loose]
        frame, spacing, (clusters, place, distances, variances) = _grouped(
            scan_points[rows], stretch, portion(progress, 0.6, 0.8)
        )
    floor = depth_floor(clusters, spacing)
    for _ in range(0 if joined else SIEVINGS):
        counts = np.diff(clusters.start)
        noise = PLANE_FIT * float(np.median(clusters.thickness * np.sqrt(counts)))
        stray = strays_of(clusters, max(noise, floor), spacing)
        if stray.any():
            owner = np.repeat(np.arange(len(counts)), counts)[~stray]
            owner = np.cumsum(np.diff(owner, prepend=owner[:1]) > 0, dtype=np.int64)
            clusters, _, distances, variances = _clustered(clusters.points[~stray], owner)
            place = np.r_[np.where(stray, -1, np.cumsum(~stray) - 1), -1][place]
        if stray.mean() < RARE:
            break
    progress(STAGE, 0.85)
    points, start, sites, neighbours, normals, thickness = clusters
    require_area(sites, variances)
    area = np.pi * np.mean(distances[:, NEIGHBOURS // 2 :] ** 2, axis=1) / (0.75 * NEIGHBOURS + 0.5)
    face = sharpened(sites, neighbours, normals, variances)
    links = bridged(stepped(mutual(neighbours, distances), sites, normals[face], np.sqrt(area)), sites)
    bend = np.sqrt(variances[:, 0] / (variances[:, 1] + 1e-30))
    normals, piece = oriented(sites, normals[face], bend[face], area, links)
    places = np.full(len(scan_points), -1, np.int32)
    places[rows], strays[rows] = place, place < 0
    return Surface(
        frame,
        points,
        places,
        np.flatnonzero(strays),
        start,
        sites,
        links,
        normals,
        piece,
        thickness,
        area,
        floor,
        np.full(len(sites), floor),
        frame.inward(scan_points[strays]),
        frame.inward(scan_points[:0] if excluded is None else evenly(scan_points[excluded], MOST_EXCLUDED)),
    )


def _require(count: int) -> None:
    if count < FEWEST_POINTS:
        raise RakelightError(f"There are only {count} distinct points, and inspection needs {FEWEST_POINTS}.")


def _grouped(
    included: Floats, stretch: float, progress: Progress
) -> tuple[Frame, float, tuple[Clusters, Ints, Floats, Floats]]:
    """The frame, the typical spacing of the points, and what `_clustered` makes of them."""
    progress(STAGE, 0.0)
    frame, points, place = canonical(included, stretch)
    _require(len(points))
    progress(STAGE, 0.3)
    seeds, spacing = seeds_of(points)
    progress(STAGE, 0.6)
    everything = len(seeds) == len(points)
    owner = np.arange(len(points)) if everything else owners_of(points, seeds)
    progress(STAGE, 1.0)
    clusters, moved, distances, variances = _clustered(points, owner)
    return frame, spacing, (clusters, moved[place], distances, variances)


def _clustered(points: Floats, owner: Ints) -> tuple[Clusters, Ints, Floats, Floats]:
    """The sites; where each point went; and each site's distances and variances among its neighbours."""
    count = int(owner.max(initial=0)) + 1
    if count <= 2 * NEIGHBOURS:
        raise RakelightError("The points lie in a few clumps, so there is no surface to inspect.")
    points, moved, start, sites = _by_site(points, owner, count)
    distances, neighbours = quick_tree(sites).query(sites, NEIGHBOURS + 1, workers=THREADS)
    normals, variances = tangent_planes(sites, neighbours)
    return (
        Clusters(points, start, sites, neighbours, normals, np.sqrt(variances[:, 0])),
        moved,
        distances,
        variances,
    )


@kernel
def _by_site(points: Floats, owner: Ints, count: int) -> tuple[Floats, Ints, Ints, Floats]:
    """The points sorted by owner, where each went, where each site starts, and the sites' centroids."""
    start = np.zeros(count + 1, np.int32)
    for site in owner:
        start[site + 1] += 1
    for site in range(count):
        start[site + 1] += start[site]
    free, moved = start.copy(), np.empty(len(points), np.int32)
    ordered, sites = np.empty_like(points), np.zeros((count, 3))
    for i, site in enumerate(owner):
        moved[i] = free[site]
        free[site] += 1
        for a in range(3):
            ordered[moved[i], a] = points[i, a]
            sites[site, a] += np.float64(points[i, a]) / (start[site + 1] - start[site])
    return ordered, moved, start, sites
