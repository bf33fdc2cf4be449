"""Screw threads, which start at another angle on every part, and so fit the nominal only once slid along."""

from typing import NamedTuple

import numpy as np

from rakelight.core.geometry.forms import fit_form
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.links import components, widened
from rakelight.core.surface.surface import Surface

RIBBED = 0.96  # the length of the mean of normals that swing by 16° to either side
LEAST_THREAD_SITES = 300  # sites
ACROSS = 0.3  # the normals' typical part around the axis, over that along it. A knurl or a gear has more
LONG = 4.0  # length over depth: a thread has several turns, where a groove or a fillet has one
PERIODS = 200  # pitches that are tried
REGULAR = 0.5  # the correlation of its profile with a wave of one pitch


class Thread(NamedTuple):
    sites: Ints
    axis: Floats
    pitch: float
    depth: float
    inner: Ints
    """The sites that are over a pitch from either end, where the runout differs from part to part."""


def threads_of(surface: Surface) -> list[Thread]:
    mean = np.linalg.norm(surface.smoothed(surface.normals, 2), axis=1)
    ribbed = surface.smoothed(mean < RIBBED, 6) > 0.6
    number = components(surface.links, widened(surface.links, ribbed, 2).astype(np.int32)) * ribbed
    large = np.flatnonzero(np.bincount(number)[1:] >= LEAST_THREAD_SITES) + 1
    if not len(large):
        return []
    broad = surface.smoothed(surface.normals, 12)
    return [thread for n in large if (thread := _thread(surface, np.flatnonzero(number == n), broad))]


def _thread(surface: Surface, sites: Ints, broad: Floats) -> Thread | None:
    """Its normals swing about the `broad` ones along an axis, and its radius rises and falls at one pitch."""
    normals, broad = surface.normals[sites], broad[sites]
    variances, ways = np.linalg.eigh((normals - broad).T @ (normals - broad))
    if variances[1] > variances[2] / 2:
        return None
    flat = normals - np.outer(normals @ ways[:, 2], ways[:, 2])
    cylinder = fit_form("cylinder", surface.sites[sites], flat, surface.floor)
    rise, out = cylinder.measured(surface.sites)
    along, side = surface.sites @ cylinder.axis, np.cross(cylinder.axis, out)
    (low, high), (first, last) = (
        np.quantile(rise[sites], [0.05, 0.95]),
        np.quantile(along[sites], [0.01, 0.99]),
    )
    depth, turning = high - low, np.median(np.abs(np.vecdot(normals, side[sites])))
    if turning > ACROSS * np.median(np.abs(normals @ cylinder.axis)) or not LONG * depth < min(
        last - first, 2 * cylinder.radius
    ):
        return None
    some = sites[:: 1 + len(sites) // 3000]
    turn = np.arctan2(out[some] @ side[some[0]], out[some] @ out[some[0]])
    waves = np.linspace(2 * np.pi / (last - first) * 2.5, 2 * np.pi / depth, PERIODS)
    profile = np.clip(rise[some], low, high) - rise[some].mean()
    # One start, to the right or to the left. Plain rings have no angle to start at.
    phases = np.exp(1j * np.outer(waves, along[some]))
    fits = np.abs(phases @ (profile * np.exp(1j * np.outer((1, -1), turn))).T).max(axis=1)
    if fits.max() * np.sqrt(2) < REGULAR * len(some) * profile.std():
        return None
    pitch = 2 * np.pi / waves[fits.argmax()]
    band = np.abs(rise - (low + high) / 2) < depth
    whole = np.flatnonzero(band & (along > first - pitch) & (along < last + pitch))
    inner = whole[(along[whole] > first + pitch) & (along[whole] < last - pitch)]
    return Thread(whole, cylinder.axis, float(pitch), float(depth), inner)
