"""The smooth surface at every scale: each smooths the one below it with patches twice as wide."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rakelight.core.estimates.spans.blend import PATCH_NODES, Blend, blend, fit_patches
from rakelight.core.estimates.spans.patch import Nodes
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Floats, coarsened
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.links import averaged
from rakelight.core.surface.surface import Surface
from rakelight.core.surface.thinning import Level

STEP = 4  # the ratio of one scale's patch area to the next
UNFITTED = 1.4  # the finest patches absorb some of the relief that they are fitted to
STAGE = "Fitting the reference"


@dataclass(frozen=True, eq=False)
class Scale:
    """What patches of one size leave unexplained at the nodes of a level."""

    level: Level
    blend: Blend
    smooth: Floats
    """Each node's offset, averaged with its neighbours'; NaN far from any patch."""
    scatter: float
    """The median over the nodes that have a patch."""
    size: float
    """Sites in a patch."""

    @cached_property
    def relief(self) -> float:
        """The scatter of the smoothed offsets."""
        return deviation_of(self.smooth[np.isfinite(self.smooth)])


def scale_count(surface: Surface) -> int:
    """As many as reach from the finest patch to one as large as the scan."""
    return max(1, 1 + round(np.log(len(surface.sites) / PATCH_NODES) / np.log(STEP)))


def automatic_k(surface: Surface) -> int:
    """Points in a patch of the middle scale."""
    sites: int = PATCH_NODES * STEP ** (scale_count(surface) // 2)
    return round(sites * len(surface.points) / len(surface.sites))


def fit_scales(surface: Surface, progress: Progress) -> list[Scale]:
    """Finest first."""
    positions, normals, roughness = surface.sites.copy(), surface.normals.copy(), surface.thickness.copy()
    scales: list[Scale] = []
    for number in range(scale_count(surface)):
        progress(STAGE, 1 - 0.25**number)
        level, above = surface.level(number), surface.level(number + 2)  # a patch for every 16th node
        at = level.sites
        # Each scale's patches average the noise down to about a third for the next.
        nodes = Nodes(positions[at], normals[at], surface.noise / 3**number, surface.floor)
        patches = fit_patches(nodes, roughness[at], level.links, level.cell[above.sites])
        blended = blend(nodes.points, above.cell[at], patches, above.links)
        covered = blended.scatter > 0
        blended.normals[~covered] = nodes.normals[~covered]
        scatter = float(np.median(blended.scatter[covered])) if covered.any() else 0.0
        smooth = np.where(covered, averaged(level.links, blended.offset, covered * 1.0), np.nan)
        scales.append(
            Scale(level, blended, coarsened(smooth), scatter, PATCH_NODES * len(positions) / len(at))
        )
        positions[at] = nodes.points - blended.offset[:, None] * blended.normals
        normals[at], roughness[at] = blended.normals, np.where(covered, coarsened(blended.scatter), np.inf)
    return scales


def usual_relief(scales: list[Scale], sizes: Floats) -> Floats:
    """The scatter to expect of a ring around so many sites: what patches up to four times as large leave."""
    first = UNFITTED * scales[0].relief
    left = np.sqrt(np.cumsum(np.square([first, *(scale.scatter for scale in scales[1:])])))
    relief: Floats = np.interp(np.log(STEP * sizes), np.log([scale.size for scale in scales]), left)
    return relief
