"""How finely the scan resolves depth."""

from typing import NamedTuple

import numpy as np

from rakelight.core.surface.surface import Surface

PLANE_FIT = 1.3  # a plane fitted to nine sites leaves this much less than their scatter
FINEST = 0.003  # in point spacings: no scanner resolves less, and noise-free data are held to it
EXACT = 1e-3  # in site spacings: a neighbourhood this thin is exactly flat
TERRACE = 0.2  # in depth steps: the scatter to assume of rounded depths, so that two steps are no defect


class Noise(NamedTuple):
    """In the units of the surface's frame."""

    sites: float
    """The scatter of typical sites that is independent from one to the next."""
    floor: float
    """The least scatter to believe, however smooth the scan looks."""

    @property
    def least(self) -> float:
        """The scatter of a flawless scan's sites."""
        return max(self)


def noise_of(surface: Surface) -> Noise:
    """Medians, so that neither defects nor edges count."""
    floor = max(FINEST * surface.spacing, TERRACE * _depth_step(surface))
    return Noise(PLANE_FIT * float(np.median(surface.thickness)), floor)


def _depth_step(surface: Surface) -> float:
    """The step to which the scanner rounded depths, or 0. It leaves flat, evenly spaced terraces."""
    flat = surface.normals[surface.thickness < EXACT * surface.site_spacing]
    if not len(flat):
        return 0.0
    axis = np.linalg.eigh(flat.T @ flat)[1][:, -1]
    axis = np.median(flat * np.sign(flat @ axis)[:, None], axis=0)
    facing = surface.per_point(np.abs(surface.normals @ axis) > 0.8)
    gaps = np.diff(np.sort(surface.points[facing] @ axis))
    gaps = gaps[(gaps > 3 * FINEST * surface.spacing) & (gaps < 2 * surface.site_spacing)]
    if len(gaps) < 2:
        return 0.0
    step = float(np.median(gaps))
    return step if np.mean(np.abs(gaps / step - 1) < 0.1) > 0.7 else 0.0
