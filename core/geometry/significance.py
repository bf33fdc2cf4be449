"""How far a region stands out from the surface around it."""

import math
from collections.abc import Callable

import numpy as np

from rakelight.core.arrays import Floats
from rakelight.core.geometry.fit import BEND, QUARTIC_PART, SCATTER, WARP
from rakelight.core.geometry.ladder import Rung
from rakelight.core.geometry.regions import Region
from rakelight.core.geometry.surface import Surface

CLEAR = 8.0  # significance that a textured but flawless surface does not reach by chance
UNFITTED = 1.4  # the finest patches absorb some of the relief that they are fitted to
TRUSTED = 2.5  # a ring may be this much smoother than the scan at large and still be believed
WHOLE = 0.96  # share of a ring that is sound when noise is all there is
BROKEN = 0.68  # with less, the ring is not one surface
OPEN = 0.42  # a region that leaks along more of its outline is a step or a ridge
WALLED = 0.32  # one with more of its sites upright is a boss, a bore or a handle
PART_SHARE, PART_HEIGHT = (
    0.025,
    0.15,
)  # so large, and so tall for its width: a handle, or a part on its table,
PROUD, HUGE = 40, 150  # if it stands so many scatters out of the part, or so many to an unknown side


def usual_relief(rungs: list[Rung]) -> Callable[[float], float]:
    """The scatter to expect of a ring around so many sites: what patches up to four times as large leave."""
    finest = rungs[0].smooth[np.isfinite(rungs[0].smooth)]
    first = UNFITTED * 1.4826 * np.median(np.abs(finest)) if len(finest) else 0.0
    left = np.sqrt(np.cumsum(np.square([first, *(rung.scatter for rung in rungs[1:])])))
    sizes = np.log([rung.size for rung in rungs])
    return lambda size: float(np.interp(math.log(4 * size), sizes, left))


def ring_scatter(region: Region, usual: float) -> float:
    """That of the region's ring, which may be lower than `usual` by luck."""
    return min(max(usual, region.scatter), TRUSTED * region.scatter)


def misfit(region: Region, waviness: float) -> float:
    """The depth that the part's own form may give, where a quartic is too simple for it.

    A span errs in proportion to its highest terms, and the more so the less of the ring pins it down.
    If it needs those terms, what it leaves of the ring is more form, which grows towards the middle.
    """
    bend, warp, quartic = region.patch[[BEND, WARP, QUARTIC_PART]]
    missing, unsound = 1 - region.ringed * (1 - region.leak), max(WHOLE - region.sound, 0)
    unpinned = (
        missing
        * math.hypot(
            min(3.2 * warp, 20 * math.hypot(waviness, region.scatter / 3)), 1.5 * region.patch[SCATTER]
        ),
        (0.15 * missing + 1.3 * unsound) * bend,
    )
    return math.hypot(0.2 * quartic, *unpinned, 2.7 * waviness * warp / (warp + region.scatter))


def support(region: Region) -> float:
    """The most significance that the region's sites vouch for. Stray points have no close company."""
    return float(2 * region.shared_depth / region.patch[SCATTER])


def designed(region: Region, surface: Surface, outward: Floats) -> bool:
    """Whether the region is shaped as no damage is. `outward` is the sites' outer side, or 0 if unknown."""
    out = region.side * outward[region.core[0]]
    width = surface.site_spacing * math.sqrt(region.size)
    tall = out >= 0 and region.depth > max(PART_HEIGHT * width, (PROUD if out else HUGE) * region.scatter)
    unringed = region.leak + region.walls > OPEN or region.sound < BROKEN
    return unringed or region.walls > WALLED or bool(tall and region.size > PART_SHARE * len(surface.sites))
