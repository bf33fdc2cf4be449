"""How far a region stands out from the surface around it."""

import numpy as np

from rakelight.core.geometry.fit import BEND, DOUBT, QUARTIC_PART, SCATTER, WARP
from rakelight.core.geometry.ladder import Rung
from rakelight.core.geometry.regions import Region

CLEAR = 10.0  # significance that a textured but flawless surface does not reach by chance
TRUSTED = 2.5  # a ring may be this much smoother than the scan at large and still be believed
WHOLE = 0.96  # share of a ring that is sound when noise is all there is
OPEN = 0.35  # a region that leaks along more of its outline is a step or a ridge
WALLED = 0.32  # one with more of its sites upright is a boss, a bore or a handle
PART_SHARE, PART_HEIGHT, PART_STANDING = 0.04, 0.15, 100  # so large, tall and clear: a part on its table


def waviness(rungs: list[Rung], size: float) -> float:
    """What all but the finest rung leave, up to patches four times `size` sites: the scan's usual relief."""
    left = np.sqrt(np.cumsum([0, *(rung.scatter**2 for rung in rungs[1:])]))
    return float(np.interp(np.log(4 * size), np.log([rung.size for rung in rungs]), left))


def chance(region: Region, usual: float) -> float:
    """The depth that sound surface gives by chance: its scatter, and that of the span across the region."""
    return float(np.hypot(min(max(usual, region.scatter), TRUSTED * region.scatter), region.patch[DOUBT]))


def misfit(region: Region) -> float:
    """The depth that the part's own form may give, where a quartic is too simple for it.

    A span errs in proportion to its highest terms, and the more so the less of the ring pins it down.
    """
    patch, missing = region.patch, 1 - region.facing * (1 - region.leak)
    terms = (
        0.15 * patch[QUARTIC_PART],
        3 * missing * patch[WARP],
        0.5 * max(WHOLE - region.sound, 0) * patch[BEND],
    )
    return float(np.linalg.norm(terms))


def support(region: Region) -> float:
    """The most significance that the region's sites vouch for. Stray points have no close company."""
    return float(2 * region.shared_depth / region.patch[SCATTER])


def designed(region: Region, spacing: float, sites: int) -> bool:
    """Whether the region is shaped as no damage is."""
    tall = region.depth > max(PART_HEIGHT * spacing * np.sqrt(region.size), PART_STANDING * region.scatter)
    return region.leak > OPEN or region.walls > WALLED or bool(tall and region.size > PART_SHARE * sites)
