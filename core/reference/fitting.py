"""Θ of equation 8: patches at every scale, the candidates that they leave, and every point measured."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.arrays import Bools, Floats
from rakelight.core.candidates.ring import Ground
from rakelight.core.candidates.significance import usual_relief
from rakelight.core.candidates.weighing import Candidate, find_candidates
from rakelight.core.geometry.noise import Noise
from rakelight.core.geometry.surface import Surface
from rakelight.core.patches.blend import measure
from rakelight.core.patches.ladder import climb
from rakelight.core.patches.texture import textured
from rakelight.core.progress import Progress, portion

STRAY = 5.0  # in scatters: noise goes this far once in two million points


@dataclass(frozen=True, eq=False)
class Reference:
    """The finest patches, and the candidates that they may have followed. Signs follow the sites' normals."""

    key: tuple[int, float]
    """The k and the stiffness that it was fitted with."""
    ground: Ground
    candidates: list[Candidate]
    scatter: Floats
    """Per site: that of sound points."""
    deviation: Floats
    """Per point of the surface."""
    explained: Bools
    """Per point: whether it may be called sound, if it is not found anomalous."""
    doubtful: Bools
    """Per site: it stands out, but may be the part's own form. Such a site is not `explained`."""
    noise: float
    """The typical scatter of sound points."""
    resolution: float
    """The depth of a small defect on typical surface, per unit of its significance."""


def fit_reference(
    surface: Surface, noise: Noise, outward: Floats, k: int, stiffness: float, progress: Progress
) -> Reference:
    """Climb the ladder, weigh what stands out, and measure every point."""
    rungs = climb(surface, k, stiffness, noise, portion(progress, 0, 0.3))
    finest = rungs[0]
    _, normals, scatter = measure(
        surface.sites, np.arange(len(surface.sites) + 1), finest.cell, finest.patches
    )
    normals = np.where(scatter[:, None] > 0, normals, surface.normals)
    ground = Ground(surface.sites, normals, surface.counts, surface.area, surface.links, stiffness, *noise)
    candidates, doubtful = find_candidates(surface, rungs, ground, outward, portion(progress, 0.3, 0.7))
    progress("Measuring points", 0.7)
    deviation = measure(surface.points, surface.start, finest.cell, finest.patches, normals=False).distance
    judged = (scatter > 0) & ~doubtful & ~textured(surface, rungs, noise)
    scatter = _of_points(surface, deviation, scatter, noise)
    explained = np.abs(deviation) < surface.per_point(np.float32(STRAY) * judged * scatter)
    resolution = max(finest.scatter / 2, usual_relief(rungs)(finest.size), noise.floor)
    typical = float(np.median(scatter))
    return Reference(
        (k, stiffness), ground, candidates, scatter, deviation, explained, doubtful, typical, resolution
    )


def _of_points(surface: Surface, deviation: Floats, scatter: Floats, noise: Noise) -> Floats:
    """The sites' scatter, scaled to that of single points. Few sites make a patch's own too low by chance."""
    covered = scatter > 0
    if not covered.any():
        return np.full(len(scatter), noise.least, np.float32)
    ratio = 1.4826 * np.median(np.abs(deviation[surface.start[:-1][covered]]) / scatter[covered])
    return (max(ratio, 1) * np.maximum(scatter, np.median(scatter[covered]))).astype(np.float32)
