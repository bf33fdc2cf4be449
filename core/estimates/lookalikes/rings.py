"""A region predicted without looking at it: look-alikes are chosen and fitted by the ring around it alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rakelight.core.estimates.lookalikes.laying import Bank, Prediction, side_by_side
from rakelight.core.estimates.lookalikes.patches import RADIUS, patches_at
from rakelight.core.estimates.lookalikes.sweep import KEPT, LEVELS, TRIED, Sweep
from rakelight.core.support.arrays import Bools, Floats, Ints, evenly
from rakelight.core.support.statistics import quantiles
from rakelight.core.surface.links import POOLED, Links, around, averaged, within
from rakelight.core.surface.surface import Surface

MARGIN = 0.6  # area left out around a region, over the region's: damage fades out beyond its outline
RING = 700  # sites in a ring, at least: as many as reach the next rib or turn of a thread
FITTED = 160  # of those, that a fit reads
LARGEST = 2500  # sites in a region: beyond that, a ring has no like
ASKED = 6  # places in the ring whose patches' motions are tried


@dataclass(frozen=True, eq=False)
class Windows:
    """Regions with their surroundings, which may overlap. Arrays have a row per site of each in turn."""

    surface: Surface
    sites: Ints
    start: Ints
    region: Bools
    ring: Bools
    """Beyond the region's margin."""

    @classmethod
    def around(cls, surface: Surface, regions: list[Ints]) -> "Windows":
        seen, sizes = np.zeros(len(surface.sites), bool), np.array([len(each) for each in regions])
        inner = (1 + MARGIN) * sizes + 30
        totals = (inner + np.maximum(RING, 2 * sizes)).astype(int)
        walks = [
            around(surface.links, each.astype(np.int32), total, seen)
            for each, total in zip(regions, totals, strict=True)
        ]
        counts = np.array([len(each) for each in walks])
        start = np.r_[0, np.cumsum(counts)]
        rank = np.arange(start[-1]) - start[:-1].repeat(counts)
        return cls(
            surface, np.concatenate(walks), start, rank < sizes.repeat(counts), rank >= inner.repeat(counts)
        )

    def __len__(self) -> int:
        return len(self.start) - 1

    @cached_property
    def owner(self) -> Ints:
        return np.arange(len(self)).repeat(np.diff(self.start))

    @cached_property
    def links(self) -> Links:
        return within(self.surface.links, self.sites, self.start)

    def split(self, chosen: Bools) -> list[Ints]:
        """Per window: its chosen sites."""
        return np.split(
            self.sites[chosen], np.cumsum(np.bincount(self.owner[chosen], minlength=len(self)))[:-1]
        )

    def mean(self, values: Floats | Bools, chosen: Bools) -> Floats:
        """Per window, over its chosen rows."""
        owner = self.owner[chosen]
        return np.bincount(owner, values[chosen], len(self)) / np.maximum(
            np.bincount(owner, None, len(self)), 1
        )

    def quantile(self, values: Floats, chosen: Bools, share: float, empty: float = 0.0) -> Floats:
        """Per window, over its chosen rows."""
        return quantiles(values[chosen], self.owner[chosen], len(self), share, empty)

    def highest(self, values: Floats, chosen: Bools) -> Ints:
        """Per window: the chosen row with the greatest value."""
        return np.lexsort((np.where(chosen, values, -np.inf), self.owner))[self.start[1:] - 1]


@dataclass(frozen=True, eq=False)
class RingPrediction:
    """What the look-alikes of some rings predict. Arrays have the windows' rows."""

    windows: Windows
    predicted: Prediction

    @cached_property
    def known(self) -> Bools:
        known: Bools = np.isfinite(self.predicted.offset)
        return known

    @cached_property
    def level(self) -> Floats:
        """The offsets, averaged with their neighbours'."""
        return self.smoothed(np.nan_to_num(self.predicted.offset))

    def smoothed(self, values: Floats) -> Floats:
        return averaged(self.windows.links, values, self.known * 1.0)


def predict_from_rings(bank: Bank, regions: list[Ints], swept: list[Sweep]) -> RingPrediction:
    """The motions of the `swept` patches are tried too."""
    surface, pitch = bank.surface, bank.surface.site_spacing
    windows = Windows.around(surface, regions)
    rows, middles, apart = np.full((len(regions), FITTED), -1, np.int32), [], []
    for n, (region, ring) in enumerate(zip(regions, windows.split(windows.ring), strict=True)):
        rows[n, : len(ring)] = evenly(ring, FITTED)
        gaps = np.linalg.norm(surface.sites[region] - surface.sites[region].mean(axis=0), axis=1)
        middles.append(region[gaps.argmin()])
        apart.append(max(2 * gaps.max(), 2 * RADIUS * pitch))
    middle, away = np.array(middles), np.array(apart)
    places = surface.sites[middle], away
    marks, radius = np.zeros(len(surface.sites), np.int32), RADIUS * 2 ** LEVELS[0] * pitch
    for part in (~windows.ring, windows.region):
        marks[windows.sites[part]] = windows.owner[part] + 1
    poses = bank.alike(patches_at(surface, middle, radius, marks), radius, 2 * TRIED, away)
    poses = bank.fitted(poses, rows[:, ::2], np.geomspace(radius / 8, pitch / 2, 4), *places)
    asked = np.c_[middle, rows[:, :: FITTED // ASKED + 1]].T
    borrowed = [each.poses.take(np.s_[each.patch[at], :3]) for each in swept for at in asked]
    poses = side_by_side(poses.take(np.s_[:, : 2 * KEPT]), *borrowed)
    poses = bank.fitted(poses, rows[:, 1::2], pitch * np.array([1, 0.6, 0.4]), *places).take(
        np.s_[:, : 2 * KEPT]
    )
    poses = bank.fitted(poses, rows, pitch * np.array([0.5, 0.3, 0.3]), *places)
    best, owner = poses.take(np.s_[:, :KEPT]), windows.owner[:, None]
    predicted = bank.predicted(best, windows.sites, owner, np.ones(owner.shape), 0.0)
    return RingPrediction(windows, on_one_face(windows, predicted, swept[-1]))


def on_one_face(windows: Windows, predicted: Prediction, sweep: Sweep) -> Prediction:
    """Two predictions of one face differ smoothly. Where they jump apart, the ring's has met another face."""
    gaps = predicted.offset - sweep.offset[windows.sites]
    both = np.isfinite(gaps) & sweep.known[windows.sites]
    usual = averaged(windows.links, np.nan_to_num(gaps), both * 1.0, POOLED)
    jumps = both & (np.abs(gaps - usual) > np.maximum(np.abs(usual), windows.surface.site_spacing))
    return predicted._replace(offset=predicted.offset - np.where(jumps, gaps - usual, 0))
