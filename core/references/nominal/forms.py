"""A plane, a cylinder or a sphere as the nominal, fitted to the scan."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rakelight.core.references.nominal.model import Landing, Shape
from rakelight.core.settings import FormName
from rakelight.core.support.arrays import Floats
from rakelight.core.support.statistics import deviation_of

GUESSES, FITTED = 200, 6000  # forms through a few points each; and the points that judge and refine them
BEST = 5  # guesses that are refined
STEPS = 20


@dataclass(frozen=True, eq=False)
class Form(Shape):
    name: FormName
    centre: Floats
    """A point of the plane or of the axis, or the centre of the sphere."""
    axis: Floats
    """The plane's normal or the cylinder's axis. 0 for a sphere."""
    radius: float = 0.0

    def land(self, points: Floats, facing: Floats | None = None, reach: float = np.inf) -> Landing:
        way = points - self.centre
        along, none = way @ self.axis, np.zeros(len(points), bool)
        if self.name == "plane":
            offset, normal = along, np.tile(self.axis, (len(points), 1))
        else:
            way -= along[:, None] * self.axis
            distance = np.sqrt(np.vecdot(way, way)) + 1e-30
            offset, normal = distance - self.radius, way / distance[:, None]
        return Landing(offset, normal, np.zeros(len(points)), none, none.copy(), none.astype(np.int8))

    def refined(self, points: Floats, floor: float) -> Self:
        """Gauss–Newton steps on Σ w d², with w = (1 + d² / scale²)⁻² at three times the typical d."""
        form = self
        for _ in range(STEPS):
            offset, normal, *_ = form.land(points)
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


def fit_form(name: FormName, points: Floats, normals: Floats, floor: float) -> Form:
    """The form that leaves the least median distance, so that up to half of the points may be off it."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(points))[:FITTED]
    points, normals = points[rows], normals[rows]

    def misfit(form: Form, count: int = FITTED) -> float:
        return deviation_of(form.land(points[:count]).offset)

    picks = [rng.integers(len(points), size=4) for _ in range(GUESSES)]
    guesses = sorted(
        (_through(name, points[each], normals[each]) for each in picks), key=lambda f: misfit(f, 500)
    )
    return min((each.refined(points, floor) for each in guesses[:BEST]), key=misfit)


def _through(name: FormName, points: Floats, normals: Floats) -> Form:
    """From four points. A round one solves ‖p‖² = 2 c · p + d by least squares, across its axis."""
    middle = points.mean(axis=0)
    if name == "plane":
        return Form(name, middle, np.linalg.svd(points - middle)[2][2])
    axis = np.linalg.svd(normals)[2][2] * (name == "cylinder")
    flat = points - middle - ((points - middle) @ axis)[:, None] * axis
    centre = np.linalg.lstsq(np.c_[2 * flat, np.ones(4)], np.vecdot(flat, flat), rcond=1e-9)[0][:3]
    return Form(name, middle + centre, axis, float(np.linalg.norm(flat - centre, axis=1).mean()))
