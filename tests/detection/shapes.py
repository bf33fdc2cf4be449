"""Flawless shapes in millimetres, as points and outward normals, and defects to press into them."""

import numpy as np
from scipy.spatial.transform import Rotation

NOISE = 0.02
CELL = 14  # the side of the square of points around each of many marks


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def grid(count, rng, aspect=1.0):
    columns = round((count * aspect) ** 0.5)
    u, v = np.meshgrid(np.linspace(-40, 40, columns), np.linspace(-40, 40, count // columns))
    return np.c_[u.ravel(), v.ravel()] + rng.normal(0, 2 / columns, (u.size, 2))


def heights(function, uv):
    """The graph of z = function(x, y)."""
    x, y = uv.T
    z, h = function(x, y), 1e-6
    return np.c_[uv, z], unit(np.c_[z - function(x + h, y), z - function(x, y + h), np.full(len(z), h)])


def turned(profile, count, rng):
    """A polyline of (radius, z), turned about z. The outside is to its left."""
    start, step = np.array(profile[:-1], float), np.diff(profile, axis=0).astype(float)
    share = np.linalg.norm(step, axis=1) * (2 * start[:, 0] + step[:, 0])
    side, turn = rng.choice(len(step), count, p=share / share.sum()), rng.uniform(0, 2 * np.pi, count)
    # Evenly by area: the square of the radius is uniform.
    first, last, t = start[side, 0], start[side, 0] + step[side, 0], rng.random(count)
    radius = np.sqrt(first**2 + t * (last**2 - first**2))
    t = np.divide(radius - first, last - first, out=t, where=last != first)
    ring, along = np.c_[np.cos(turn), np.sin(turn)], unit(step)[side]
    points = np.c_[radius[:, None] * ring, start[side, 1] + t * step[side, 1]]
    return points, np.c_[-along[:, 1:] * ring, along[:, 0]]


def plate(count, rng):
    return heights(lambda x, y: 0 * x, grid(count, rng))


def saddle(count, rng):
    return heights(lambda x, y: (x * x - y * y) / 180 + np.sin(x / 15), grid(count, rng))


def line_scan(count, rng):
    return heights(lambda x, y: 2 * np.cos(x / 25) + np.sin(y / 20), grid(count, rng, aspect=20))


def stairs(count, rng):
    return heights(lambda x, y: 1.5 * (x > 22) + 4.0 * (x > 31) + 0.4 * (y > 25), grid(count, rng))


def bead(count, rng):
    """A pressed stiffening bead, right across the sheet."""
    return heights(lambda x, y: 2 * np.exp(-(((x - 27) / 3.5) ** 2)), grid(count, rng))


def on_table(count, rng):
    """A lens-shaped part, whose foot blends into the table."""
    return heights(lambda x, y: 12 * np.clip(1 - (x * x + y * y) / 900, 0, None), 1.6 * grid(count, rng))


def ball(count, rng):
    normals = unit(rng.normal(size=(count, 3)))
    return 25 * normals, normals


def torus(count, rng):
    turn = np.linspace(np.pi, -np.pi, 400)
    return turned(np.c_[30 + 14 * np.cos(turn), 14 * np.sin(turn)], count, rng)


def puck(count, rng):
    """Closed, with one chamfered and one sharp edge."""
    return turned([(0, 0), (28, 0), (30, -2), (30, -14), (0, -14)], count, rng)


def shaft(count, rng):
    """With a shoulder, a groove and a taper."""
    profile = [
        (0, 0),
        (16, 0),
        (16, -8),
        (14, -8),
        (14, -11),
        (16, -11),
        (16, -25),
        (10, -25),
        (7, -45),
        (0, -45),
    ]
    return turned(profile, count, rng)


def cup(count, rng):
    """Both faces of a 2 mm wall, with a blind bore in the base."""
    outer = [(0, 0), (26, 0), (26, -12), (24, -12), (24, -5), (4, -5), (4, -2), (0, -2)]
    return turned(outer, count, rng)


def thread(count, rng):
    z = np.linspace(0, -50, 501)
    return turned(np.c_[15 + 0.6 * np.abs(z % 4 - 2), z], count, rng)


SMOOTH = (plate, saddle, line_scan, ball, torus)
FEATURED = (stairs, bead, on_table, puck, shaft, cup)


def dent(radius, depth):
    return lambda u, v: -depth * (1 + np.cos(np.pi * np.minimum(np.hypot(u, v) / radius, 1))) / 2


def pit(radius, depth):
    return lambda u, v: -depth * np.sqrt(np.clip(1 - (u * u + v * v) / radius**2, 0, None))


def scratch(length, width, depth, bend=1e6):
    """Flat along its floor, on an arc of radius `bend`."""

    def height(u, v):
        along = bend * np.arctan2(u, bend - v)
        aside = np.hypot(np.maximum(np.abs(along) - (length - width) / 2, 0), np.hypot(u, bend - v) - bend)
        return -depth * np.clip(1 - (2 * aside / width) ** 2, 0, None)

    return height


def scanned(shape, *defects, count=20_000, noise=NOISE, seed=0):
    """The noisy points of `shape`, and how far each was moved by the `defects`: pairs of place and height."""
    rng = np.random.default_rng(seed)
    points, normals = shape(count, rng)
    moved = np.zeros(len(points))
    for place, height in defects:
        centre = np.argmin(np.linalg.norm(points - place, axis=1))
        normal, offsets = normals[centre], points - points[centre]
        across = unit(np.cross(normal, (1, 0.01, 0.02)))
        near = (normals @ normal > 0.5) & (np.abs(offsets @ normal) < 6)
        moved += near * height(offsets @ np.cross(across, normal), offsets @ across)
    scatter = noise(points) if callable(noise) else noise
    return points + (moved + scatter * rng.normal(size=len(points)))[:, None] * normals, moved


def posed(points, seed=0):
    return Rotation.random(random_state=seed).apply(points) + np.array([120, -75, 310])


def dice(labels, moved, noise=NOISE):
    """Against points that moved by 3 noise deviations. The faint rim below that is not scored."""
    truth, scored = np.abs(moved) >= 3 * noise, (np.abs(moved) >= 3 * noise) | (np.abs(moved) < noise / 2)
    return 2 * np.sum(labels & truth) / (np.sum(labels & scored) + truth.sum())


def graded():
    """A faintly wavy plate with dents of three widths and three depths; their heights; and their radii."""
    rng = np.random.default_rng(0)
    xy = np.mgrid[:100:0.6, :100:0.6].reshape(2, -1).T
    xy += rng.uniform(-0.1, 0.1, xy.shape)
    moved, radii = np.zeros((2, len(xy)))
    for column, radius in enumerate((1.8, 4, 11)):
        for row, depth in enumerate((7, 12, 25)):
            dip = dent(radius, depth * NOISE)(*(xy - (15 + 30 * column + 3 * row, 18 + 31 * row + column)).T)
            moved, radii = moved + dip, np.where(dip < -depth * NOISE / 2, radius, radii)
    waves = NOISE / 2 * np.sin(xy @ rng.normal(0, 0.18, (2, 8)) + rng.uniform(0, 7, 8)).sum(axis=1)
    return np.c_[xy, rng.normal(waves + moved, NOISE)], moved, radii


def marked(count, regular):
    """A plate with so many marks: rivets in rows, or pits of any size that lie anywhere in their cells."""
    rng, cells = np.random.default_rng(0), round(count**0.5)
    flat = np.indices((cells * CELL,) * 2).reshape(2, -1).T + rng.uniform(0.3, 0.7, ((cells * CELL) ** 2, 2))
    own = tuple((flat // CELL).astype(int).T)
    centres = CELL / 2 + (not regular) * rng.uniform(-3, 3, (cells, cells, 2))
    tops = np.full((cells, cells), 0.9) if regular else -rng.uniform(0.5, 1.2, (cells, cells))
    heights = tops[own] * np.clip(1 - np.sum((flat % CELL - centres[own]) ** 2, axis=1) / 3**2, 0, None)
    return np.c_[flat, rng.normal(heights, NOISE)], cells**2
