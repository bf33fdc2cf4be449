"""How far a region stands out from the surface around it."""

import math
from collections.abc import Callable

import numpy as np

from rakelight.core.references.smooth.candidates.traits import Region
from rakelight.core.references.smooth.patches.fit import BEND, QUARTIC_PART, SCATTER, WARP
from rakelight.core.references.smooth.patches.ladder import Rung
from rakelight.core.support.arrays import Floats
from rakelight.core.surface.surface import Surface

CLEAR = 8.0  # significance that a textured but flawless surface does not reach by chance
UNFITTED = 1.4  # the finest patches absorb some of the relief that they are fitted to
TRUSTED = 2.5  # a ring may be this much smoother than the scan at large and still be believed
WHOLE = 0.96  # share of a ring that is sound when noise is all there is
BROKEN = 0.71  # with less, the ring is not one surface
OPEN = 0.38  # a region with more of its outline leaking, or upright, is a step or a ridge
WALLED = 0.32  # one with more of its sites upright is a boss, a bore or a handle

# So many scatters deep, a region that runs right across is a groove or a bead; one so flat-floored, a pocket.
MACHINED, FLOORED = 30, 0.25

# A region this large, tall for its width, and far above its ring's scatter is a handle or a part on a table.
# Where the outside is unknown it could be a deep hollow, and must stand higher.
PART_SHARE, PART_HEIGHT, PROUD, HUGE = 0.025, 0.15, 40, 150

# How far a span may miss a smooth form. These were set on scans of flawless parts and real objects.
BY_QUARTIC = 0.2  # of what its top degree adds in the middle
BY_WAVES = 2.7  # of the waves that it leaves in the ring, if it needed high degrees
BY_UNSOUND = 1.3  # of its bend, per share of the ring that it does not explain
BY_SCATTER, BY_WARP = 1.5, 3.2  # of each of these, per share of the ring that is missing
BY_LEAK = 3.0  # of the depth, per share of the outline that leaks and of the ring that is unexplained
SEEN = 20  # warp counts only up to this many times the lack of fit that shows in the ring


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
    warped = min(BY_WARP * warp, SEEN * math.hypot(waviness, region.scatter / 3))
    return math.hypot(
        BY_QUARTIC * quartic,
        BY_WAVES * waviness * warp / (warp + region.scatter),
        (missing**2 + BY_UNSOUND * unsound) * bend,
        region.divides * (2 * warp + bend / 3),
        1.3 * region.leak * math.hypot(min(bend, region.depth), BY_LEAK * unsound * region.depth),
        missing * math.hypot(warped, BY_SCATTER * region.patch[SCATTER]),
    )


def support(region: Region) -> float:
    """The most significance that the region's sites vouch for. Stray points have no close company."""
    return float(2 * region.shared_depth / region.patch[SCATTER])


def unringed(region: Region) -> bool:
    """Whether the region is no patch of one face, but a piece of an edge, a step or a bore."""
    return region.leak + region.walls > OPEN or region.sound < BROKEN or region.walls > WALLED


def designed(region: Region, surface: Surface, outward: Floats) -> bool:
    """Whether damage is seldom shaped so. `outward` is the sites' outer side, or 0 if unknown."""
    if region.depth > MACHINED * region.patch[SCATTER] and (region.divides or region.floor > FLOORED):
        return True
    out = region.side * outward[region.core[0]]
    width = surface.site_spacing * math.sqrt(region.size)
    tall = out >= 0 and region.depth > max(PART_HEIGHT * width, (PROUD if out else HUGE) * region.scatter)
    return bool(tall and region.size > PART_SHARE * len(surface.sites))
