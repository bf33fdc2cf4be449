"""Points that are no surface are refused with that cause, and narrow or scattered surfaces are not."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rakelight.core import RakelightError, detect, read
from rakelight.core.surface.building import build_surface

RNG = np.random.default_rng(0)
X = np.linspace(0, 100, 3000)
TURN = X * 2 * np.pi / 100
PROFILE = np.c_[X, 0 * X, X**2 / 900 - 2 * np.exp(-(((X - 40) / 3) ** 2))]
CIRCLE = 20 * np.c_[np.cos(TURN), np.sin(TURN), 0 * X]
TILT = Rotation.from_rotvec((0.3, 0.5, 0.2)).as_matrix()


def noisy(points, sigma):
    return points + RNG.normal(0, sigma, points.shape)


def plate(count, length=40, width=40, dent=0.0):
    flat = RNG.uniform(-0.5, 0.5, (count, 2)) * (length, width)
    return noisy(np.c_[flat, -dent * np.exp(-(flat**2).sum(axis=1) / 9)], (0, 0, 0.01))


CURVES = {
    "profile": PROFILE,
    "noisy profile": noisy(PROFILE, (0, 0, 0.02)),
    "rough profile": noisy(PROFILE, (0, 0, 0.3)),
    "tilted profile": noisy(PROFILE, (0, 0, 0.1)) @ TILT,
    "rounded profile": (noisy(PROFILE, (0, 0, 0.02)) @ TILT).round(3),
    "shaky profile": noisy(PROFILE, 0.1),
    "three profiles": noisy(np.vstack([PROFILE + np.array([0, y, 0]) for y in (0, 30, 60)]), 0.01),
    "circle": CIRCLE,
    "noisy circle": noisy(CIRCLE, 0.02),
    "helix": CIRCLE + np.outer(X, (0, 0, 1)),
}
ALONG, AROUND = RNG.uniform(0, 1, (2, 20_000)) * [[500], [2 * np.pi]]
SURFACES = {
    "seam": plate(20_000, 1000, 8),
    "wire": noisy(np.c_[ALONG, 2 * np.cos(AROUND), 2 * np.sin(AROUND)], 0.01),
    "twenty profiles": noisy(np.vstack([PROFILE[::3] + np.array([0, 3 * y, 0]) for y in range(20)]), 0.01),
    "exact plane": plate(3000) * (1, 1, 0),
    "wild points": np.vstack(
        [plate(70_000), RNG.normal(0, 1e9, (210, 3)) * 10 ** RNG.uniform(-4, 0, (210, 1))]
    ),
    "far from the origin": plate(3000) + 1e9,
}


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_is_refused(name):
    with pytest.raises(RakelightError, match="follow a curve"):
        detect(CURVES[name])


@pytest.mark.parametrize("name", SURFACES)
def test_a_surface_is_taken(name):
    assert len(build_surface(SURFACES[name]).strays) < 0.05 * len(SURFACES[name])


@pytest.mark.parametrize("shift", [(1e9, 1e9, 1e9), (0, 0, 1e9), (1e7, 0, 0)])
@pytest.mark.parametrize("near", [3000, 100_000])
def test_a_dented_piece_far_from_the_rest_is_neither_dropped_nor_passed(tmp_path, shift, near):
    points = np.vstack([plate(near), plate(3000, dent=1) + shift])
    np.save(tmp_path / "two.npy", points)
    scan = read(tmp_path / "two.npy")
    assert (len(scan), scan.notices) == (len(points), ())
    with pytest.raises(RakelightError, match="too far apart"):
        detect(scan)
