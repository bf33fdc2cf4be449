"""Laying patches on their look-alikes, each by a motion of its own, and what those then predict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rakelight.core.estimates.lookalikes.bank import DISTINCT, Donor, Others, proposed
from rakelight.core.estimates.lookalikes.patches import Patches
from rakelight.core.estimates.matching import Movers, compare, refined
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.core.surface.surface import Surface

MISFIT_FLOOR = 0.06  # in pitches: a fit gains little by coming closer than this
LANDED = 0.4  # share of a patch that must meet its look-alike's surface
MISS_PENALTY = 2.0  # the log of what it costs a fit to meet none of it


class Poses(NamedTuple):
    """A row per patch, and in it a column per look-alike, the best first."""

    motions: Floats
    """4×4, in the unit of the donor."""
    donor: Ints
    """Its number in the bank, or −1 for none."""
    misfit: Floats
    """The geometric mean of the members' distances, so that damage to a few hardly counts; inf for none."""

    def take(self, index: Any) -> "Poses":
        return Poses(*(each[index] for each in self))


def side_by_side(*poses: Poses) -> Poses:
    """More columns for the same patches."""
    return Poses(*(np.concatenate(each, axis=1) for each in zip(*poses, strict=True)))


class Prediction(NamedTuple):
    """A row per site. Signs point out of the part."""

    offset: Floats
    """The weighted median over its look-alikes, or NaN if it has none."""
    normal: Floats
    disagreement: Floats
    """How far the two nearest of the others lie from that, or inf if there are no others."""
    thickness: Floats
    """The look-alikes' own thickness, which damage at the site does not raise."""
    on_other_scans: Floats
    """The share of their weight that lies on other scans."""


@dataclass(frozen=True, eq=False)
class Bank:
    """The scan itself, and then any others. Lengths are in the unit of the scan's frame."""

    own: Donor
    others: Others | None = None

    @property
    def surface(self) -> Surface:
        return self.own.surface

    @cached_property
    def donors(self) -> list[Donor]:
        return [self.own, *(donor for donor, _ in (self.others.donors if self.others else ()))]

    @cached_property
    def unit_factors(self) -> Floats:
        """Per donor: the factor from lengths in the scan's frame to those in its own."""
        return np.array([1.0, *(factor for _, factor in (self.others.donors if self.others else ()))])

    @property
    def equal_votes(self) -> int:
        """So many of the best look-alikes count alike. In a lot, one with the same damage is outvoted."""
        return 3 if self.others and not self.others.trusted else 1

    @cached_property
    def _movers(self) -> list[Movers]:
        return [Movers(self.surface.sites * factor, self.surface.normals) for factor in self.unit_factors]

    def alike(self, patches: Patches, radius: float, count: int, apart: Floats) -> Poses:
        """The `count` most alike by their heights, and as many again from other scans. Not yet fitted."""
        found = []
        for n, (donor, factor) in enumerate(zip(self.donors, self.unit_factors, strict=True)):
            scaled = patches._replace(origins=patches.origins * factor)
            motions, costs = proposed(
                donor, scaled, radius * factor, count // 2 if n else count, apart * (n == 0)
            )
            found.append(Poses(motions, np.where(np.isfinite(costs), n, -1), costs))
        if len(found) == 1:
            return found[0]
        return side_by_side(found[0], _sorted(side_by_side(*found[1:])).take(np.s_[:, :count]))

    def fitted(self, poses: Poses, rows: Ints, scales: Floats, origins: Floats, apart: Floats) -> Poses:
        """Each pose, refined on its patch's `rows`.

        One is dropped if it ends within `apart` of the patch itself, or at the same place as a better one.
        """
        motions, offsets = (
            poses.motions.copy(),
            np.full((*poses.donor.shape, rows.shape[1]), np.nan, np.float32),
        )
        for n, (donor, movers, factor) in enumerate(
            zip(self.donors, self._movers, self.unit_factors, strict=True)
        ):
            patch, column = np.nonzero(poses.donor == n)
            if len(patch):
                fits = refined(donor.target, movers, motions[patch, column], rows[patch], scales * factor)
                met = compare(donor.target, movers, fits, np.arange(len(fits))[:, None], rows[patch])
                motions[patch, column], offsets[patch, column] = fits, met.offset / factor
        landed = np.isfinite(offsets).sum(axis=2)
        share = landed / np.maximum((rows >= 0).sum(axis=1, keepdims=True), 1)
        close = np.float32(MISFIT_FLOOR * self.surface.site_spacing)
        logs = np.nansum(np.log(close**2 + offsets**2), axis=2) / np.maximum(landed, 1)
        logs = logs + MISS_PENALTY * (1 - share)
        unit_factors = self.unit_factors[poses.donor][..., None]
        places = np.vecdot(motions[..., :3, :3], origins[:, None, None]) + motions[..., :3, 3] / unit_factors
        home = (poses.donor == 0) & (np.linalg.norm(places - origins[:, None], axis=2) < apart[:, None])
        misfit = np.where((share > LANDED) & ~home, np.exp(logs / 2), np.inf)
        same = np.linalg.norm(places[:, :, None] - places[:, None], axis=3) < DISTINCT * apart[:, None, None]
        rank = np.argsort(np.argsort(misfit, axis=1, kind="stable"), axis=1)
        same &= (poses.donor[:, :, None] == poses.donor[:, None]) & (rank[:, None] < rank[:, :, None])
        misfit[same.any(axis=2)] = np.inf
        return _sorted(Poses(motions, np.where(np.isfinite(misfit), poses.donor, -1), misfit))

    def predicted(
        self, poses: Poses, sites: Ints, patches: Ints, nearness: Floats, least: float = 0.01
    ) -> Prediction:
        """Each of `sites` from the look-alikes of its row of `patches`, by their nearness and their fit."""
        count, misfit = poses.donor.shape[1], poses.misfit[patches]
        ranked = np.sort(poses.misfit, axis=1)
        last = np.clip(np.isfinite(ranked).sum(axis=1), 1, self.equal_votes) - 1
        bar = ranked[np.arange(len(last)), last][patches].min(axis=1)[:, None, None]
        ratios = np.divide(bar, misfit, out=np.isfinite(misfit) * 1.0, where=misfit > bar)
        weights = (np.square(ratios * ratios) * nearness[..., None]).reshape(len(sites), -1)
        which = (patches[..., None] * count + np.arange(count)).reshape(weights.shape)
        source = np.where(weights > least, poses.donor.ravel()[which], -1)
        offsets, thickness = np.full(weights.shape, np.nan, np.float32), np.zeros(weights.shape, np.float32)
        twins, motions = np.zeros(weights.shape, np.int32), poses.motions.reshape(-1, 4, 4)
        for n, (donor, movers, factor) in enumerate(
            zip(self.donors, self._movers, self.unit_factors, strict=True)
        ):
            own = np.flatnonzero(source == n)
            met = compare(donor.target, movers, motions, which.take(own), sites[own // weights.shape[1]])
            offsets.put(own, met.offset / factor)
            twins.put(own, met.twin)
            thickness.put(own, donor.surface.thickness[met.twin] / factor)
        weights *= np.isfinite(offsets)
        middle, disagreement = np.zeros(len(sites), np.int64), np.empty(len(sites))
        in_chunks(_medians, len(sites), offsets, weights, middle, disagreement)
        at, total = (np.arange(len(sites)), middle), weights.sum(axis=1)
        normal = self.surface.normals[sites]
        for n, donor in enumerate(self.donors):
            row = np.flatnonzero((source[at] == n) & (total > 0))
            turns = motions[which[at][row], :3, :3]
            normal[row] = np.vecdot(turns.mT, donor.surface.normals[twins[at][row], None])

        offset = np.where(total > 0.05, offsets[at], np.nan).astype(float)
        disagreement[np.isnan(offset)] = np.inf
        means = (np.sum(weights * each, axis=1) / (total + 1e-30) for each in (thickness, source > 0))
        return Prediction(offset, normal, disagreement, *means)


def _sorted(poses: Poses) -> Poses:
    order = np.argsort(poses.misfit, axis=1, kind="stable")
    return poses.take((np.arange(len(order))[:, None], order))


@kernel
def _medians(
    first: int, last: int, values: Floats, weights: Floats, middle: Ints, disagreement: Floats
) -> None:
    """Per row: the column whose value has the least weighted distance to the rest, and its two nearest."""
    for i in range(first, last):
        least = nearest = second = np.inf
        for n in range(values.shape[1]):
            if weights[i, n] > 0:
                distance = 0.0
                for m in range(values.shape[1]):
                    if weights[i, m] > 0:
                        distance += weights[i, m] * abs(values[i, m] - values[i, n])
                if distance < least:
                    least, middle[i] = distance, n
        for n in range(values.shape[1]):
            gap = abs(values[i, n] - values[i, middle[i]])
            if n != middle[i] and gap < second:
                nearest, second = min(nearest, gap), max(nearest, gap)
        disagreement[i] = (nearest + second) / 2 if second < np.inf else nearest
