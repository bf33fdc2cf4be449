"""Where the scan ends: at its outline, at gaps, and around what is excluded."""

import numpy as np

from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.support.kernels import in_chunks, inner, kernel
from rakelight.core.surface.links import Links, dot

SECTORS, EMPTY = 16, 5  # a site is on a border if so many sectors in a row hold no site within two links


def borders_of(sites: Floats, normals: Floats, links: Links, *, oriented: bool = True) -> Bools:
    """Per site: whether the surface is missing on one side of it."""
    borders = np.zeros(len(sites), bool)
    in_chunks(_borders, len(sites), sites, normals, links, -2.0 if oriented else 0.0, borders)
    return borders


@kernel
def _borders(
    first: int, last: int, sites: Floats, normals: Floats, links: Links, opposed: float, borders: Bools
) -> None:
    start, to = links
    axes = np.empty((2, 3))
    for i in range(first, last):
        # Seen along the mean normal, the two faces of an edge lie to either side.
        x, y, z = normals[i, 0], normals[i, 1], normals[i, 2]
        for j in to[start[i] : start[i + 1]]:
            sign = 1.0 if dot(normals, i, normals, j) > opposed else -1.0
            x, y, z = x + sign * normals[j, 0], y + sign * normals[j, 1], z + sign * normals[j, 2]
        tangents(x, y, z, axes)
        u, v, seen = dot(axes, 0, sites, i), dot(axes, 1, sites, i), 0
        for j in to[start[i] : start[i + 1]]:
            seen |= sector(dot(axes, 0, sites, j) - u, dot(axes, 1, sites, j) - v)
        if _is_open(seen):
            for j in to[start[i] : start[i + 1]]:
                for k in to[start[j] : start[j + 1]]:
                    if k != i:
                        seen |= sector(dot(axes, 0, sites, k) - u, dot(axes, 1, sites, k) - v)
            borders[i] = _is_open(seen)


@inner
def tangents(x: float, y: float, z: float, axes: Floats) -> None:
    """Fill two rows of `axes` with unit vectors that make a right-handed basis with (x, y, z)."""
    length = np.sqrt(x * x + y * y + z * z) + 1e-30
    x, y, z = x / length, y / length, z / length
    side = 1.0 if z >= 0 else -1.0
    f = -1 / (side + z)
    axes[0, 0], axes[0, 1], axes[0, 2] = 1 + side * x * x * f, side * x * y * f, -side * x
    axes[1, 0], axes[1, 1], axes[1, 2] = x * y * f, side + y * y * f, -y


@inner
def turn_tangents(axes: Floats, uu: float, uv: float, vv: float) -> None:
    """Turn those two rows in their plane, to the principal axes of second moments along them."""
    angle = np.arctan2(2 * uv, uu - vv) / 2
    cosine, sine = np.cos(angle), np.sin(angle)
    for a in range(3):
        u, v = axes[0, a], axes[1, a]
        axes[0, a], axes[1, a] = cosine * u + sine * v, cosine * v - sine * u


@inner
def sector(u: float, v: float) -> int:
    """The bit of the sector that holds a direction."""
    share = abs(v) / (abs(u) + abs(v) + 1e-30)  # rises with the angle, from 0 to 1 in each quadrant
    turn = (share if u > 0 else 2 - share) if v > 0 else (4 - share if u > 0 else 2 + share)
    return 1 << min(int(turn * SECTORS / 4), SECTORS - 1)


@inner
def _is_open(seen: int) -> bool:
    empty = ~(seen | seen << SECTORS)
    for _ in range(EMPTY - 1):
        empty &= empty >> 1
    return empty & (1 << SECTORS) - 1 != 0
