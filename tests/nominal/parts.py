"""Parts to hold against a nominal, in millimetres."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from rakelight.core import Scan
from tests.detection import shapes
from tests.detection.shapes import NOISE, posed

COUNT = 12_000


def bracket_height(x, y, flange=0.0):
    """A crowned sheet with a bead and a boss, each of which one scan alone takes for damage."""
    bead = 1.5 * np.exp(-((np.hypot(np.maximum(np.abs(x + 5) - 15, 0), y - 18) / 4) ** 2))
    boss = 2 * np.exp(-((np.hypot(x - 20, y + 15) / 5) ** 2))
    return bead + boss - y * y / 300 + flange * np.maximum(-x - 15, 0) ** 2 / 625


def bracket(*defects, seed=0, flange=0.0, count=COUNT, noise=NOISE):
    """Its points as drawn, and how far the `defects` moved each. Its left end lifts by `flange`."""

    def shape(count, rng):
        return shapes.heights(lambda x, y: bracket_height(x, y, flange), shapes.grid(count, rng))

    return shapes.scanned(shape, *defects, count=count, noise=noise, seed=seed)


def anywhere(points, seed=0):
    return Scan(posed(points, seed), unit="mm")


def block():
    """A CAD model of 20 triangles: an L-shaped bar with a sloping end."""
    outline = np.array([(0, 0), (60, 0), (52, 12), (16, 12), (16, 40), (0, 40)], float)
    cap = np.array([(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5)])
    return trimesh.creation.extrude_triangulation(outline, cap, 25)


def as_cad(mesh, unit="mm"):
    return Scan(np.array(mesh.vertices), faces=np.array(mesh.faces), unit=unit)


def of_mesh(mesh, *defects, count=COUNT, seed=0, view=None):
    """A scan of a mesh from all round, or of the faces that look towards `view`."""

    def shape(count, rng):
        points, face = trimesh.sample.sample_surface(mesh, count, seed=seed)
        normals = mesh.face_normals[face]
        seen = np.ones(count, bool) if view is None else normals @ shapes.unit(np.array(view, float)) > 0.3
        return points[seen], normals[seen]

    return shapes.scanned(shape, *defects, count=count, seed=seed)


def stud(start, *defects, seed=0):
    """One side of a head and a shoulder, over a thread that starts at the angle `start`."""

    def shape(count, rng):
        turn, z = (shapes.grid(count, rng) * (1 / 40, 0.4)).T

        def place(turn, z):
            thread = 10 + 0.45 * np.sin(2 * np.pi * z / 2 - turn - start) * np.clip(2 - z, 0, 1)
            radius = (
                thread + 1.5 * (1 + np.tanh(z - 5)) + 0.5 * (1 + np.tanh(z - 10)) * np.cos(3 * turn + 0.5)
            )
            return np.c_[radius * np.cos(turn), radius * np.sin(turn), z]

        points = place(turn, z)
        return points, shapes.unit(np.cross(place(turn + 1e-6, z) - points, place(turn, z + 1e-6) - points))

    return shapes.scanned(shape, *defects, count=30_000, noise=NOISE / 2, seed=seed)


def turned(points, degrees):
    return Rotation.from_euler("z", degrees, degrees=True).apply(points)


def box(low, high):
    return trimesh.creation.box(bounds=(low, high))


def from_above(height, half=30.0, pitch=0.6, seed=0):
    """A height map of a square, whose walls give no returns."""
    x, y = (each.ravel() for each in np.meshgrid(*2 * [np.arange(-half + pitch / 2, half, pitch)]))
    z = height(x, y) + np.random.default_rng(seed).normal(0, NOISE, len(x))
    return Scan(np.c_[x, y, z][np.isfinite(z)], unit="mm", viewpoint=np.array([0, 0, 1.0, 0]))


def outer_scan(bodies, *defects, count=COUNT):
    """From all round boxes that touch or overlap."""
    points = of_mesh(trimesh.util.concatenate(bodies), *defects, count=count)[0]
    inside = [
        ((points > each.bounds[0] - 0.1) & (points < each.bounds[1] + 0.1)).all(axis=1) for each in bodies
    ]
    return points[np.sum(inside, axis=0) < 2]
