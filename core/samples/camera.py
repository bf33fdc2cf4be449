"""A moulded union as a structured-light camera sees it from one side, in millimetres."""

import numpy as np

from rakelight.core.samples.faces import Face
from rakelight.core.support.arrays import Array, Floats

LENGTH, VIEW = 24.0, 1.2  # half of what is seen: along the axis, and in radians around it
RIBS = 28
WAVES = 40  # that make up a random field


def _union(along: Array, turn: Array) -> tuple[Array, Array, Array]:
    """A thread, a collar and a ribbed grip. Blur in the image flattens them where they slant away."""
    sharpness = np.exp(-0.5 * np.tan(turn) ** 2 / 3)

    def between(first: float, last: float) -> Array:
        return np.asarray((np.tanh(1.5 * (along - first)) - np.tanh(1.5 * (along - last))) / 2)

    thread = 0.4 * np.cos(2 * np.pi * along / 2.2 - turn) * between(-30, -3)
    heights = 0.5 + 0.03 * np.sin(2.4 * np.round(turn * RIBS / (2 * np.pi)))
    ribs = heights * np.cos(RIBS * turn / 2) ** 4 * between(7, 21)
    radius = 14 + 2 * between(-1, 4) + sharpness * (thread + ribs)
    return along, radius * np.sin(turn), radius * np.cos(turn)


UNION = Face(_union, (-LENGTH, LENGTH), (-VIEW, VIEW))


def camera_errors(points: Floats, normals: Floats, seed: int) -> Floats:
    """Along the view, in noise deviations: correlated, and growing towards rims and on slanting surface."""
    rng = np.random.default_rng(seed)

    def field(shortest: float, longest: float) -> Floats:
        angles, rates = rng.uniform(0, 2 * np.pi, WAVES), 2 * np.pi / rng.uniform(shortest, longest, WAVES)
        phases = points[:, :2] @ (rates * [np.cos(angles), np.sin(angles)]) + rng.uniform(0, 2 * np.pi, WAVES)
        values: Floats = np.sin(phases).sum(axis=1) * np.sqrt(2 / WAVES)
        return values

    slant = np.linalg.norm(normals, axis=1) / np.maximum(np.abs(normals[:, 2]), 1e-9)
    around = 14 * (VIEW - np.abs(np.arctan2(points[:, 1], points[:, 2])))
    rim = np.exp(-np.minimum(LENGTH - np.abs(points[:, 0]), around) / 0.4)
    errors: Floats = (0.5 * np.minimum(slant, 4) + 6 * rim) * field(1, 2.5) + 0.8 * field(6, 40)
    return errors
