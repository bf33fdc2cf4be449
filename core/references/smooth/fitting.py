"""Θ of equation 8: patches at every scale, the candidates that they leave, and every point measured."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.progress import Progress, portion
from rakelight.core.references.smooth.candidates.ring import Ground
from rakelight.core.references.smooth.candidates.significance import usual_relief
from rakelight.core.references.smooth.candidates.traits import Region
from rakelight.core.references.smooth.candidates.weighing import FEATURE, Candidate, find_candidates
from rakelight.core.references.smooth.patches.blend import measure
from rakelight.core.references.smooth.patches.ladder import climb
from rakelight.core.references.smooth.patches.texture import textured
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.noise import Noise
from rakelight.core.surface.surface import Surface

Key = tuple[int, float, bool]
"""What a reference is fitted with: k, the stiffness, and whether the outside is flipped."""

STRAY = 5.0  # in scatters: noise goes this far once in two million points


@dataclass(frozen=True, eq=False)
class Reference:
    """The finest patches, and the candidates that they may have followed. Signs follow the sites' normals."""

    key: Key
    ground: Ground
    candidates: list[Candidate]
    set_aside: list[Region]
    """Regions that stand out, but may be the part's own form."""
    scatter: Floats
    """Per site: that of sound points."""
    deviation: Floats
    """Per point of the surface."""
    explained: Bools
    """Per point: whether it may be called sound, if it is not found anomalous."""
    doubtful: Bools
    """Per site: in a region that is set aside, and not large. Such a site is not `explained`."""
    noise: float
    """The typical scatter of sound points."""
    resolution: float
    """The depth of a small defect on typical surface, per unit of its significance."""


def fit_reference(surface: Surface, noise: Noise, outward: Floats, key: Key, progress: Progress) -> Reference:
    """Climb the ladder, weigh what stands out, and measure every point."""
    k, stiffness, flip = key
    rungs = climb(surface, k, stiffness, noise, portion(progress, 0, 0.3))
    finest = rungs[0]
    _, normals, scatter = measure(
        surface.sites, np.arange(len(surface.sites) + 1), finest.cell, finest.patches
    )
    normals = np.where(scatter[:, None] > 0, normals, surface.normals)
    ground = Ground(surface.sites, normals, surface.counts, surface.area, surface.links, stiffness, *noise)
    candidates, set_aside = find_candidates(
        surface, rungs, ground, -outward if flip else outward, portion(progress, 0.3, 0.7)
    )
    doubtful = np.zeros(len(surface.sites), bool)
    for region in set_aside:
        doubtful[region.core] |= region.size < FEATURE * len(doubtful)
    progress("Measuring points", 0.7)
    deviation = measure(surface.points, surface.start, finest.cell, finest.patches, normals=False).distance
    judged = (scatter > 0) & ~doubtful & ~textured(surface, rungs, noise)
    scatter = _of_points(surface, deviation, scatter, noise)
    explained = np.abs(deviation) < surface.per_point(np.float32(STRAY) * judged * scatter)
    resolution = max(finest.scatter / 2, usual_relief(rungs)(finest.size), noise.floor)
    typical = float(np.median(scatter))
    return Reference(
        key, ground, candidates, set_aside, scatter, deviation, explained, doubtful, typical, resolution
    )


def _of_points(surface: Surface, deviation: Floats, scatter: Floats, noise: Noise) -> Floats:
    """The sites' scatter, scaled to that of single points. Few sites make a patch's own too low by chance."""
    covered = scatter > 0
    if not covered.any():
        return np.full(len(scatter), noise.least, np.float32)
    ratio = 1.4826 * np.median(np.abs(deviation[surface.start[:-1][covered]]) / scatter[covered])
    return (max(ratio, 1) * np.maximum(scatter, np.median(scatter[covered]))).astype(np.float32)
