"""Even samples of a mesh, whose own vertices crowd on edges and leave faces bare."""

from typing import NamedTuple

import numpy as np

from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import THREADS
from rakelight.core.surface.density import BASE_SITES, PACKING
from rakelight.core.surface.facets import Facets
from rakelight.core.surface.links import quick_tree
from rakelight.core.surface.thinning import spread_out

MOST_SAMPLES = 250_000  # unless the mesh has more vertices than that
LARGE = 1.5  # in spacings: a triangle with a longer side than a grid's diagonal is filled in
SURPLUS = 3  # candidates for each sample of a large triangle
CHUNK = 100_000  # places at a time, which bounds the memory
PLASTIC = 1.324717957244746  # multiples of its inverse and of that squared cover a square evenly


class Samples(NamedTuple):
    scan: Scan
    """With the normals and the errors of the facets, and without faces."""
    owner: Ints
    """Per sample: the nearest corner of its triangle."""
    nearest: Ints
    """Per vertex: the nearest sample."""
    areas: Floats
    """The surface that each sample stands for."""


def samples_of(mesh: Scan, facets: Facets, vertices: Ints) -> Samples:
    """As far apart as typical `vertices`. Those come first, since they were measured, and facets fill in.

    So a dense and even mesh gives its own vertices.
    """
    total, corners = float(facets.areas.sum()), facets.corners

    def around(values: Floats) -> Floats:
        """Per vertex: the sum over its triangles, each weighted by a third of its area."""
        weights = values * facets.areas / 3
        return np.asarray(sum(np.bincount(each, weights, len(mesh)) for each in corners.T))[vertices]

    own = around(np.ones(1))
    count = float(np.clip(total / np.median(own[own > 0]), BASE_SITES, max(MOST_SAMPLES, len(vertices))))
    spacing = np.sqrt(total / count)
    large = facets.sides.max(axis=1) > LARGE * spacing
    face, inner = _scattered(mesh.points, corners, facets.areas * large, each := total / count / SURPLUS)
    candidates = np.r_[mesh.points[vertices], inner]
    del inner
    taken = spread_out(candidates, PACKING * spacing)
    points, first = candidates[taken], int(np.searchsorted(taken, len(vertices)))

    sample = np.full(len(candidates), -1, np.int32)
    sample[taken] = np.arange(len(taken))
    sample[sample < 0] = quick_tree(points).query(candidates[sample < 0], workers=THREADS)[1]
    nearest = np.full(len(mesh), -1, np.int32)
    nearest[vertices] = sample[: len(vertices)]
    areas = np.bincount(sample, np.r_[around(1.0 * ~large), np.full(len(face), each)]).astype(float)
    face = face[taken[first:] - len(vertices)]

    def at_samples(values: Floats) -> Floats:
        means = around(values) / np.where(own > 0, own, 1)
        return np.asarray(np.r_[means[taken[:first]], values[face]], np.float32)

    scan = Scan(
        points,
        {name: at_samples(values) for name, values in zip(("nx", "ny", "nz"), facets.normals.T, strict=True)},
        unit=mesh.unit,
        viewpoint=mesh.viewpoint,
        path=mesh.path,
        facet_errors=at_samples(facets.errors),
    )
    closest = np.linalg.norm(mesh.points[corners[face]] - points[first:, None], axis=2).argmin(axis=1)
    return Samples(scan, np.r_[vertices[taken[:first]], corners[face, closest]], nearest, areas)


def _scattered(points: Floats, corners: Ints, areas: Floats, each: float) -> tuple[Ints, Floats]:
    """One place for `each` much of the `areas`, and the triangle that it lies in."""
    steps = np.arange(int(areas.sum() / each)) + 0.5
    face, places = np.searchsorted(np.cumsum(areas), steps * each), np.empty((len(steps), 3))
    for start in range(0, len(steps), CHUNK):
        rows = slice(start, start + CHUNK)
        u, v = steps[rows] / PLASTIC % 1, steps[rows] / PLASTIC**2 % 1
        u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
        places[rows] = np.einsum("ij,ijk->ik", np.c_[1 - u - v, u, v], points[corners[face[rows]]])
    return face, places
