"""Seeded damage of every kind, width and depth on plain shapes."""

import zlib

import numpy as np

from tests.detection import shapes
from tests.detection.shapes import dent, pit, posed, scanned, scratch


def tube(count, rng):
    return shapes.turned([(18, 45), (18, -45)], count, rng)


PLACES = {
    shapes.plate: (0, 0, 0),
    shapes.saddle: (0, 0, 0),
    tube: (0, 18, 0),
    shapes.ball: (0, 0, 25),
    shapes.torus: (0, 30, 14),
}


def sheer(radius, depth):
    """A flat floor within a ragged outline."""
    return lambda u, v: -depth * (np.hypot(u, v) < radius * (1 + 0.25 * np.sin(3 * np.arctan2(v, u))))


KINDS = {
    "dent": dent,
    "wide dent": lambda radius, depth: dent(8 + radius, depth),
    "bump": lambda radius, depth: dent(radius, -depth),
    "pit": pit,
    "sheer pit": sheer,
    "crease": lambda radius, depth: scratch(20 + radius, radius, depth, bend=60),
}


def damaged(shape, kind, seed):
    """The points, how far each moved, and the greatest depth."""
    rng = np.random.default_rng([seed, zlib.crc32(f"{shape.__name__} {kind}".encode())])
    height = KINDS[kind](rng.uniform(3, 7), np.exp(rng.uniform(np.log(0.4), np.log(3))))
    place = PLACES[shape] + rng.uniform(-8, 8, 3)
    points, moved = scanned(shape, (place, height), count=int(rng.uniform(10_000, 30_000)), seed=seed)
    return posed(points, seed), moved, np.abs(moved).max()
