"""The reference at every scale: each rung smooths the one below it with patches twice as wide."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.progress import Progress
from rakelight.core.references.smooth.patches.blend import Offsets, Patches, fit_patches, measure
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.links import averaged
from rakelight.core.surface.noise import Noise
from rakelight.core.surface.surface import Surface
from rakelight.core.surface.thinning import Level

PATCH_NODES = 128  # ten to a term: enough to outvote a defect, few enough to be fast
STEP = 4  # the ratio of one rung's patch area to the next
CENTRE_LEVELS = 2  # patch centres come from this many levels up: every 16th node
STAGE = "Fitting the reference"


@dataclass(frozen=True, eq=False)
class Rung:
    """Patches of one size, and what they leave unexplained at the nodes of a level."""

    level: Level
    patches: Patches
    cell: Ints
    """The patch of each site."""
    offsets: Offsets
    smooth: Floats
    """Each node's distance, averaged with its neighbours'; NaN far from any patch."""
    scatter: float
    """The median over the nodes that have a patch."""
    size: float
    """Sites in a patch."""


def rung_count(surface: Surface) -> int:
    """As many as reach from the finest patch to one as large as the scan."""
    return max(1, 1 + round(np.log(len(surface.sites) / PATCH_NODES) / np.log(STEP)))


def automatic_k(surface: Surface) -> int:
    """Points in a patch of the middle rung, when the lowest has `PATCH_NODES` sites."""
    sites: int = PATCH_NODES * STEP ** (rung_count(surface) // 2)
    return round(sites * len(surface.points) / len(surface.sites))


def climb(surface: Surface, k: int, stiffness: float, scan_noise: Noise, progress: Progress) -> list[Rung]:
    """Fit the rungs, finest first. All scale with `k`, as far as the sites and the scan allow."""
    shift = np.log(k / automatic_k(surface)) / np.log(STEP)
    lowest, count, levels = int(np.floor(shift + 0.5)), rung_count(surface), surface.levels
    size = round(PATCH_NODES * STEP ** (shift - lowest))
    numbers = np.unique(np.clip(np.arange(lowest, lowest + count), 0, count - 1))
    positions, normals, roughness = surface.sites.copy(), surface.normals.copy(), surface.thickness.copy()
    noise, floor = scan_noise
    rungs: list[Rung] = []
    for number in numbers:
        progress(STAGE, 1 - 0.25 ** len(rungs))
        level, above = (levels[min(n, len(levels) - 1)] for n in (number, number + CENTRE_LEVELS))
        at = level.sites
        nodes = positions[at]
        rows = fit_patches(
            nodes,
            normals[at],
            roughness[at],
            level.links,
            level.cell[above.sites],
            size,
            stiffness,
            noise,
            floor,
        )
        patches = Patches(rows, above.links)
        offsets = measure(nodes, np.arange(len(at) + 1, dtype=np.int32), above.cell[at], patches)
        covered = offsets.scatter > 0
        scatter = float(np.median(offsets.scatter[covered])) if covered.any() else 0.0
        smooth = np.where(covered, averaged(level.links, offsets.distance, covered * 1.0), np.nan)
        rungs.append(
            Rung(level, patches, above.cell, offsets, smooth, scatter, size * len(positions) / len(at))
        )
        positions[at] = nodes - offsets.distance[:, None] * offsets.normals
        normals[at[covered]], roughness[at] = (
            offsets.normals[covered],
            np.where(covered, offsets.scatter, np.inf),
        )
        noise /= 3  # patches have averaged it
    return rungs
