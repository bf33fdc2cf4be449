"""Triangles between a scan's points, so that it can be drawn as a surface. They are never measured."""

import numpy as np
from scipy.spatial import KDTree

from rakelight.core.progress import Progress, silent
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.gui.viewer.refining import side_lengths

JUMP = 10
"""A triangle this many times as long as a grid's usual one spans a shadow, and is no surface."""
NEIGHBOURS, PROBES = (14, 28, 56), 500
"""The first is enough for an even cloud. A line scan needs more, to reach the next line."""
SPARE = 24
"""Further neighbours among which triangles are chosen, since a random cloud has a few wide ones."""
ROUND = 0.3
"""The variance across a neighbourhood over that along it, from which it is more than a line."""
JITTER = 0.03
"""Of the spacing. It settles which diagonal a square of points gets, the same way for each corner."""
LONGEST_SIDE = 1.3
"""In reaches of a corner's neighbours. A longer side would tie a stray point to the surface."""
BITS = 21
"""Of a point's number, so that a triangle fits one integer."""


def grid_faces(points: Floats, pixels: Ints, columns: int) -> Ints:
    """Two triangles for each square of pixels, or one where a corner has no point."""
    row, column = np.divmod(pixels, columns)
    row, column = row - row.min(), column - column.min()
    image = np.full((row.max() + 1, column.max() + 1), -1, np.int32)
    image[row, column] = np.arange(len(points))
    a, b, c, d = (each.ravel() for each in (image[:-1, :-1], image[1:, :-1], image[1:, 1:], image[:-1, 1:]))
    faces = np.concatenate(
        [np.c_[a, b, c], np.c_[a, c, d], np.c_[a, b, d][c < 0], np.c_[b, c, d][a < 0]],
    )
    faces = faces[faces.min(axis=1) >= 0]
    longest = _longest_sides(points, faces)
    return np.asarray(faces[longest <= JUMP * np.median(longest)] if len(faces) else faces)


def cloud_faces(points: Floats, normals: Floats, progress: Progress = silent) -> Ints:
    """Each point's Delaunay triangles among its nearest neighbours, in its own tangent plane."""
    if len(points) < 3:
        return np.empty((0, 3), np.int32)
    tree = KDTree(points, balanced_tree=False)
    count, spacing = _neighbourhood(tree, points[:: 1 + len(points) // PROBES])
    points = points + spacing * np.random.default_rng(0).uniform(-JITTER, JITTER, points.shape)
    normals, reach = np.array(normals, float), np.empty(len(points))

    def around(first: int, last: int) -> Ints:
        distances, near = tree.query(tree.data[first:last], min(count + SPARE, len(points)))
        reach[first:last] = distances[:, -1]
        if count > NEIGHBOURS[0]:  # Normals that were fitted to fewer points have seen only one line.
            normals[first:last] = np.linalg.eigh(_scatter(tree.data[near]))[1][..., 0]
        return _fans(points, normals, reach, first, near)

    keys = np.sort(np.concatenate(in_chunks(around, len(points), progress=progress)))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    faces = ((keys[:, None] >> (BITS * np.arange(3))) & ((1 << BITS) - 1)).astype(np.int32)
    return np.asarray(faces[_longest_sides(points, faces) <= LONGEST_SIDE * reach[faces].min(axis=1)])


def _neighbourhood(tree: KDTree, probes: Floats) -> tuple[int, float]:
    """The fewest neighbours that lie all around most points, and the spacing of those points."""
    for count in np.minimum(NEIGHBOURS, tree.n).tolist():
        distances, near = tree.query(probes, count)
        _, narrow, wide = np.linalg.eigvalsh(_scatter(tree.data[near])).T
        if np.mean(narrow > ROUND * wide) > 0.75:
            break
    return count, float(np.median(distances[:, -1]) * np.sqrt(np.pi / count))


def _scatter(neighbourhoods: Floats) -> Floats:
    offsets = neighbourhoods - neighbourhoods.mean(axis=1, keepdims=True)
    return np.asarray(offsets.transpose(0, 2, 1) @ offsets)


def _longest_sides(points: Floats, faces: Ints) -> Floats:
    return np.asarray(side_lengths(points, faces).max(axis=1))


@kernel
def _fans(points: Floats, normals: Floats, reach: Floats, first: int, near: Ints) -> Ints:
    """The triangles about the points from `first` on, as packed numbers.

    The nearest neighbour a is a Delaunay one. The next, b, is that on the chosen side which sees the
    side to a at the widest angle, and so has the least cot = b·(b − a) / (a × b). Their circle has the
    diameter |a| √(1 + cot²). One that is wider than the neighbourhood spans a bay in the scan's border.
    """
    count = near.shape[1]
    keys, found = np.empty(len(near) * count, np.int64), 0
    x, y, used = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    for place in range(len(near)):
        own = first + place
        nx, ny, nz = normals[own, 0], normals[own, 1], normals[own, 2]
        sign = 1.0 if nz >= 0 else -1.0
        shear = -1 / (sign + nz)
        start = 0
        for j in range(1, count):
            other = near[place, j]
            dx = points[other, 0] - points[own, 0]
            dy = points[other, 1] - points[own, 1]
            dz = points[other, 2] - points[own, 2]
            u = dx * (1 + sign * nx * nx * shear) + dy * sign * nx * ny * shear - dz * sign * nx
            v = dx * nx * ny * shear + dy * (sign + ny * ny * shear) - dz * ny
            # Turned into the plane at its true distance, so that a wall's far side loses to the near one.
            stretch = np.sqrt((dx * dx + dy * dy + dz * dz) / (u * u + v * v))
            x[j], y[j], used[j] = u * stretch, v * stretch, other == own or not stretch < 4
            if start == 0 and not used[j]:
                start = j
        closed = start == 0
        used[start] = True
        for side in (1.0, -1.0):
            a = start
            while not closed:
                b, least = 0, np.inf
                for j in range(1, count):
                    cross = side * (x[a] * y[j] - y[a] * x[j])
                    if cross > 0 and (j == start or not used[j]):
                        cot = (x[j] * (x[j] - x[a]) + y[j] * (y[j] - y[a])) / cross
                        if cot < least:
                            b, least = j, cot
                if b == 0 or (x[a] ** 2 + y[a] ** 2) * (1 + least**2) > (2 * reach[own]) ** 2:
                    break
                p, q = near[place, a], near[place, b]
                low, high = min(own, p, q), max(own, p, q)
                keys[found] = low | (own + p + q - low - high) << BITS | high << 2 * BITS
                found += 1
                a, used[b], closed = b, True, b == start
    return keys[:found]


def vertex_normals(points: Floats, faces: Ints, rough: Floats) -> Floats:
    """At each point, the mean of its triangles by area, pointing either way. A lone point keeps `rough`."""
    return _summed_normals(np.array(points, float), np.array(faces, np.int32), np.array(rough, np.float32))


@kernel
def _summed_normals(points: Floats, faces: Ints, rough: Floats) -> Floats:
    sums = np.zeros_like(rough)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ux, uy, uz = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
        vx, vy, vz = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        for at in (a, b, c):
            sign = 1 if x * sums[at, 0] + y * sums[at, 1] + z * sums[at, 2] >= 0 else -1
            sums[at, 0] += sign * x
            sums[at, 1] += sign * y
            sums[at, 2] += sign * z
    for at in range(len(sums)):
        size = np.sqrt(float(sums[at, 0]) ** 2 + float(sums[at, 1]) ** 2 + float(sums[at, 2]) ** 2)
        for axis in range(3):
            sums[at, axis] = sums[at, axis] / size if size > 0 else rough[at, axis]
    return sums
