"""A scan prepared for drawing, and the choice of which of its points to draw."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rakelight.core.result import Result
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Floats, Ints
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.refining import refined

QUICK_POINTS = 40_000
"""As many as software OpenGL draws as a mesh 20 times a second. A larger scan is thinned while it moves."""
THINNED_POINTS = 28_000
PREVIEW_POINTS = 120_000
CHUNK = 500_000
"""Points projected at a time, so that ten million need no second copy."""
PROBES, PROBE_NEIGHBOURS = 2000, 32
"""That many neighbours reach the next line of a line scan."""
DOT_PER_GAP = 2.6
"""A square must reach the middle of a gap from either side, with a little to spare."""
FACETS_ACROSS = 150
"""Of the drawn triangles of a mesh, along the side of a square of its area: outlines follow those."""
EVEN_DOT = 1.9
"""The width, in cells, of squares that close a surface thinned to one point a cell."""


@dataclass(frozen=True, eq=False)
class Patch:
    """The points to draw."""

    rows: Ints
    """Ascending."""
    dot: float
    """The width at which they close the surface, in the scan's unit."""
    faces: Ints | None = None
    """Triangles, by places in `rows`. Without them the points are drawn as dots."""
    normals: Floats | None = None
    """Of those triangles at each point, which are sharper than the surface's."""


@dataclass(frozen=True, eq=False)
class Surface:
    scan: Scan
    centre: Floats
    extent: Floats
    dot: float
    """The width at which all the points together close the surface."""
    quick: Patch
    """Drawn while things move."""
    normals: Floats
    """Unit normals of the scan itself, pointing either way."""
    normal_rows: Ints | None
    """The rows that have normals so far, or None if all have."""
    vertices: Ints | None = None
    """If `scan` is a refined mesh, whose first rows are the file's: the nearest of those to each row."""
    samples: tuple[Scan, Ints] | None = None
    """The samples of that mesh which were inspected, and the nearest to each row."""

    @classmethod
    def of(cls, scan: Scan) -> Self:
        """Of the scan's points, with more of them inside the large triangles of a mesh."""
        from scipy.spatial import KDTree

        if scan.faces is None or not len(scan.faces):
            return cls._of_points(scan)
        a, b, c = scan.points[scan.faces[:: (step := 1 + len(scan.faces) // PREVIEW_POINTS)].T]
        longest = np.sqrt(step * np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2) / FACETS_ACROSS
        points, faces = refined(scan.points, scan.faces, longest or np.inf)
        nearest = KDTree(scan.points, balanced_tree=False).query(points[len(scan) :], workers=-1)[1]
        surface = cls._of_points(Scan(points, faces=faces, viewpoint=scan.viewpoint))
        return replace(surface, vertices=np.r_[: len(scan), nearest], dot=max(surface.dot, longest / 2))

    @classmethod
    def _of_points(cls, scan: Scan) -> Self:
        """Made in about the same short time whatever the size of the scan."""
        from rakelight.core.surface.preview import preview_normals

        rows = np.sort(np.random.default_rng(0).choice(len(scan), min(len(scan), PREVIEW_POINTS), False))
        points = scan.points[rows]
        spacing, dot = _spacing_and_dot(points)
        if len(scan) <= QUICK_POINTS:
            quick = Patch(rows, dot)
        else:
            cell = spacing * np.sqrt(len(rows) / THINNED_POINTS)
            quick = Patch(rows[_one_per_cell(points, cell)], max(EVEN_DOT * cell, dot))
        low, high = np.array([(column.min(), column.max()) for column in scan.points.T]).T
        dot *= np.sqrt(len(rows) / len(scan))
        normal_rows = quick.rows if len(rows) < len(scan) else None
        normals = preview_normals(points, points if normal_rows is None else scan.points[normal_rows])
        return cls(scan, (low + high) / 2, high - low, dot, quick, normals, normal_rows)

    def completed(self, result: Result) -> Self:
        """This surface with a normal for every point. One that has none in `result` takes a neighbour's."""
        from scipy.spatial import KDTree

        relief, samples = result.relief, self.samples
        if (sampled := result.sampled) and self.vertices is not None:
            if samples is None or samples[0] is not sampled.scan:
                tree = KDTree(sampled.scan.points, balanced_tree=False)
                on_part, nearest = ~result.table[self.vertices], np.zeros(len(self.scan), np.int32)
                nearest[on_part] = tree.query(self.scan.points[on_part], workers=-1)[1]
                samples = sampled.scan, nearest
            relief = sampled.result.relief[samples[1]] * ~result.table[self.vertices, None]
        if len(missing := np.flatnonzero(np.einsum("ij,ij->i", relief, relief) == 0)):
            known, relief = self.quick.rows, relief.copy()
            _, nearest = KDTree(self.scan.points[known]).query(self.scan.points[missing], eps=1, workers=-1)
            relief[missing] = self.normals_at(known[nearest])
        return replace(self, normals=relief, normal_rows=None, samples=samples)

    def only_quick(self) -> Self:
        """As if the quick points were the whole scan."""
        rows = self.quick.rows
        scan, quick = Scan(self.scan.points[rows]), Patch(np.arange(len(rows)), self.quick.dot)
        return replace(self, scan=scan, quick=quick, normals=self.normals_at(rows), normal_rows=None)

    @property
    def diameter(self) -> float:
        return float(np.linalg.norm(self.extent)) or 1.0

    def normals_at(self, rows: Ints) -> Floats:
        return self.normals.take(
            rows if self.normal_rows is None else np.searchsorted(self.normal_rows, rows), axis=0
        )

    def projected(self, camera: Camera) -> Iterator[tuple[int, Floats]]:
        """Every point on screen, a chunk at a time, each with its first row."""
        for start in range(0, len(self.scan), CHUNK):
            yield start, camera.project(self.scan.points[start : start + CHUNK])

    def within(self, camera: Camera, left: float, top: float, right: float, bottom: float) -> Ints:
        """The rows that are seen inside a rectangle on screen, at any depth."""
        return np.concatenate(
            [
                (start + np.flatnonzero((left <= x) & (x <= right) & (top <= y) & (y <= bottom))).astype(
                    np.int32
                )
                for start, (x, y, _) in self.projected(camera)
            ]
        )

    def front(self) -> Floats:
        """The direction from which most of the scan is seen: the scanner's, or else its thinnest."""
        viewpoint = self.scan.viewpoint
        if viewpoint is not None and (towards := viewpoint[:3] - viewpoint[3] * self.centre).any():
            return np.asarray(towards)
        points = self.scan.points[self.quick.rows]
        points = points - points.mean(axis=0)
        thinnest: Floats = np.linalg.eigh(points.T @ points)[1][:, 0]
        image = self._image_axes()
        likely = (0.1, -0.3, 1) if image is None else np.cross(*image)  # from above, else from the front
        return thinnest if thinnest @ likely > 0 else -thinnest

    def up(self) -> Floats | None:
        """Towards the first row of a gridded scan, so that a camera's scan stands as its image does."""
        return None if (image := self._image_axes()) is None else np.asarray(-image[0])

    def _image_axes(self) -> Floats | None:
        """The directions in which the rows and the columns of a gridded scan are counted."""
        if self.scan.grid is None or self.scan.height_map:
            return None
        rows = self.quick.rows
        image = np.c_[*np.divmod(self.scan.pixel_numbers()[rows], self.scan.grid[1]), np.ones(len(rows))]
        return np.linalg.lstsq(image, self.scan.points[rows] - self.centre)[0][:2]


def _spacing_and_dot(points: Floats) -> tuple[float, float]:
    """√(area per point), which is r √(π/n) if n neighbours reach r, and the width of the gaps in the surface.

    Gaps are probed at random places between neighbours, which serves grids, lines and random clouds alike.
    """
    from scipy.spatial import KDTree

    tree, count = KDTree(points, balanced_tree=False), min(PROBE_NEIGHBOURS, len(points))
    origins = points[:: max(1, len(points) // PROBES)]
    reach, neighbours = tree.query(origins, [1, (count + 1) // 2, count])
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), len(origins))
    gaps, _ = tree.query(np.einsum("ij,ijk->ik", weights, points[neighbours]))
    spacing = float(np.median(reach[:, -1]) * np.sqrt(np.pi / count)) or 1.0
    return spacing, max(DOT_PER_GAP * float(np.percentile(gaps, 99)), spacing)


def _one_per_cell(points: Floats, cell: float) -> Ints:
    """An even thinning: the ascending rows of the points nearest to the middles of a grid's cubes."""
    position = (points - points.min(axis=0)) / cell
    order = np.argsort(np.square(position % 1 - 0.5).sum(axis=1))
    keys = position[order].astype(np.int64) @ (1 << 42, 1 << 21, 1)
    return np.sort(order[np.unique(keys, return_index=True)[1]])
