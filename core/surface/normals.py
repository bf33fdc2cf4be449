"""Tangent planes."""

from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, inner, kernel
from rakelight.core.surface.links import dot

SHARPER = 3.0  # a neighbour's plane replaces a site's own if it fits this many times better


class Plane(NamedTuple):
    """normal · x = level, with the principal variances of the points that it was fitted to."""

    normal: tuple[float, float, float]
    level: float
    least: float
    middle: float
    most: float


def tangent_planes(points: Floats, neighbours: Ints) -> tuple[Floats, Floats]:
    """Per row of `neighbours`: an unoriented normal, and the three principal variances, ascending."""
    normals, variances = np.empty((len(neighbours), 3)), np.empty((len(neighbours), 3))
    in_chunks(_planes, len(neighbours), points, neighbours, normals, variances)
    return normals, variances


def frames_of(normals: Floats) -> Floats:
    """Per normal: rows of two tangents and itself."""
    first = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    first /= np.linalg.norm(first, axis=1, keepdims=True) + 1e-30
    return np.stack([first, np.cross(normals, first), normals], axis=1)


@kernel
def sharpened(points: Floats, neighbours: Ints, normals: Floats, variances: Floats) -> Ints:
    """For each point, the one whose plane suits it. Beside an edge or a step, that lies on one face."""
    best = np.arange(len(points))
    for i in range(len(points)):
        least = variances[i, 0] / SHARPER**2
        for j in neighbours[i]:
            misfit = variances[j, 0] + (dot(normals, j, points, i) - dot(normals, j, points, j)) ** 2 / 4
            if misfit < least:
                best[i], least = j, misfit
    return best


@kernel
def _planes(
    first: int, last: int, points: Floats, neighbours: Ints, normals: Floats, variances: Floats
) -> None:
    for i in range(first, last):
        plane = plane_of(points, neighbours[i])
        normals[i, 0], normals[i, 1], normals[i, 2] = plane.normal
        variances[i, 0], variances[i, 1], variances[i, 2] = plane.least, plane.middle, plane.most


@inner
def plane_of(points: Floats, rows: Ints) -> Plane:
    """Of least squares through `points[rows]`."""
    x = y = z = xx = yy = zz = xy = xz = yz = 0.0
    share, origin = 1 / len(rows), (points[rows[0], 0], points[rows[0], 1], points[rows[0], 2])
    for j in rows:
        a, b, c = points[j, 0] - origin[0], points[j, 1] - origin[1], points[j, 2] - origin[2]
        x, y, z = x + a * share, y + b * share, z + c * share
        xx, yy, zz = xx + a * a * share, yy + b * b * share, zz + c * c * share
        xy, xz, yz = xy + a * b * share, xz + a * c * share, yz + b * c * share
    xx, yy, zz, xy, xz, yz = xx - x * x, yy - y * y, zz - z * z, xy - x * y, xz - x * z, yz - y * z
    centre = origin[0] + x, origin[1] + y, origin[2] + z
    # The eigenvalues of a symmetric 3×3 matrix, by the trigonometric solution of its cubic.
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    size = np.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6) + 1e-100
    determinant = a * b * c + 2 * xy * xz * yz - a * yz * yz - b * xz * xz - c * xy * xy
    angle = np.arccos(min(max(determinant / (2 * size**3), -1.0), 1.0)) / 3
    most, least = mean + 2 * size * np.cos(angle), mean + 2 * size * np.cos(angle + 2 * np.pi / 3)
    # Every column of the adjugate of (covariance − least) lies along the normal: take the longest.
    a, b, c = xx - least, yy - least, zz - least
    x, y, z = b * c - yz * yz, a * c - xz * xz, a * b - xy * xy
    if x > max(y, z):
        y, z = xz * yz - c * xy, xy * yz - b * xz
    elif y > z:
        x, z = xz * yz - c * xy, xy * xz - a * yz
    else:
        x, y, z = xy * yz - b * xz, xy * xz - a * yz, z + 1e-100
    length = np.sqrt(x * x + y * y + z * z)
    x, y, z = x / length, y / length, z / length
    level = x * centre[0] + y * centre[1] + z * centre[2]
    return Plane((x, y, z), level, max(least, 0.0), 3 * mean - most - least, most)
