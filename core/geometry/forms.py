"""Planes, cylinders and spheres, fitted to points."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.support.statistics import deviation_of

Kind = Literal["plane", "cylinder", "sphere"]

GUESSES, FITTED = 200, 6000  # forms through a few points each; and the points that judge and refine them
BEST = 5  # guesses that are refined
STEPS = 20
TRIPLES = 1000  # enough to hit a plane that holds a fifth of the points, 9,996 times in 10,000
BAND_IN_DEVIATIONS = 5  # half a plane's thickness: wide enough that noise leaves no specks of it behind
REFITS = 5


@dataclass(frozen=True, eq=False)
class Form:
    name: Kind
    centre: Floats
    """A point of the plane or of the axis, or the centre of the sphere."""
    axis: Floats
    """The plane's normal or the cylinder's axis. 0 for a sphere."""
    radius: float = 0.0

    def measured(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's signed distance, and the normal along which that is taken."""
        way = points - self.centre
        along = way @ self.axis
        if self.name == "plane":
            return along, np.tile(self.axis, (len(points), 1))
        way -= along[:, None] * self.axis
        distance = np.sqrt(np.vecdot(way, way)) + 1e-30
        return distance - self.radius, way / distance[:, None]

    def refined(self, points: Floats, floor: float) -> Self:
        """Gauss–Newton steps on Σ w d², with w = (1 + d² / scale²)⁻² at three times the typical d."""
        form = self
        for _ in range(STEPS):
            offset, normal = form.measured(points)
            root = 1 / (1 + (offset / (3 * max(deviation_of(offset), floor))) ** 2)
            way = points - form.centre
            tilt = -way if self.name == "plane" else normal * (way @ form.axis)[:, None]
            terms = np.c_[normal, tilt, np.full(len(points), self.name != "plane")]
            if self.name == "plane":
                terms[:, 3:6] += offset[:, None] * form.axis
            step = np.linalg.lstsq(terms * root[:, None], offset * root, rcond=1e-9)[0]
            axis = (form.axis + step[3:6]) / (np.linalg.norm(form.axis + step[3:6]) or 1)
            axis *= self.name != "sphere"
            form = replace(form, centre=form.centre + step[:3], axis=axis, radius=form.radius + step[6])
        return form


def plane_through(points: Floats) -> Form:
    """Of least squares."""
    middle = points.mean(axis=0)
    return Form("plane", middle, _least_way(points - middle))


def form_through(name: Kind, points: Floats, normals: Floats) -> Form:
    """Of least squares. A round one solves ‖p‖² = 2 c · p + d, across the axis that the normals leave."""
    if name == "plane":
        return plane_through(points)
    middle, axis = points.mean(axis=0), _least_way(normals) * (name == "cylinder")
    flat = points - middle - ((points - middle) @ axis)[:, None] * axis
    size = np.abs(flat).max() or 1.0  # keeps the columns alike in any unit
    terms = np.c_[2 * flat, np.full(len(flat), size)]
    centre = np.linalg.lstsq(terms, np.vecdot(flat, flat), rcond=1e-9)[0][:3]
    return Form(name, middle + centre, axis, float(np.median(np.linalg.norm(flat - centre, axis=1))))


def fit_form(name: Kind, points: Floats, normals: Floats, floor: float) -> Form:
    """The form that leaves the least median distance, so that up to half of the points may be off it."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(points))[:FITTED]
    points, normals = points[rows], normals[rows]

    def misfit(form: Form, count: int = FITTED) -> float:
        return deviation_of(form.measured(points[:count])[0])

    picks = [rng.integers(len(points), size=4) for _ in range(GUESSES)]
    guesses = sorted(
        (form_through(name, points[each], normals[each]) for each in picks), key=lambda f: misfit(f, 500)
    )
    return min((each.refined(points, floor) for each in guesses[:BEST]), key=misfit)


def largest_plane(points: Floats, band: float, rng: np.random.Generator) -> tuple[Form, float]:
    """The one with most of a few thousand `points` within `band`, by RANSAC; and half its true thickness."""
    centred = np.subtract(points, points[0], dtype=float)
    a, b, c = centred[rng.integers(len(points), size=(3, TRIPLES))]
    normals = np.cross(b - a, c - a)
    levels, bands = np.vecdot(a, normals), band * np.linalg.norm(normals, axis=1)
    best = _counts(centred.T.copy(), normals, levels, bands).argmax()
    members = points[np.abs(centred @ normals[best] - levels[best]) < bands[best]]
    if len(members) < 3:
        return Form("plane", points[0], np.eye(3)[2]), band
    for _ in range(REFITS):
        plane = plane_through(members)
        deviation = deviation_of(plane.measured(members)[0])
        # The floor serves noise-free and quantised scans, and the ceiling stops a curved face from growing.
        fitted = float(np.clip(BAND_IN_DEVIATIONS * deviation, band / 10, band * 4))
        members = points[np.abs(plane.measured(points)[0]) <= fitted]
    return plane, fitted


@kernel
def _counts(axes: Floats, normals: Floats, levels: Floats, bands: Floats) -> Ints:
    """Per plane: the points within its band. `axes` has a row for each of their coordinates."""
    counts = np.zeros(len(normals), np.int64)
    for n in range(len(normals)):
        a, b, c, level, band, count = normals[n, 0], normals[n, 1], normals[n, 2], levels[n], bands[n], 0
        for i in range(axes.shape[1]):
            count += abs(a * axes[0, i] + b * axes[1, i] + c * axes[2, i] - level) < band
        counts[n] = count
    return counts


def _least_way(vectors: Floats) -> Floats:
    """The direction along which they have least."""
    return np.linalg.eigh(vectors.T @ vectors)[1][:, 0]
