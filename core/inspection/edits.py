"""What a person has said of a scan. Corrections name points, so they outlast any change of settings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, Self

import numpy as np

from rakelight.core.defects.defect import Defect, Kind
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.storing.anchors import Anchor
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.result import Result
from rakelight.core.support.arrays import Bools, Floats, Ints, Vector

SAME_DEFECT_SHARE = 0.25
"""A region is a rejected defect with a new outline if rejected points hold this share of its volume.

A growing outline adds only a shallow skirt: the middle tenth of a smooth dent holds 30% of its volume.
A real dent found around a rejected speck has nearly all its volume elsewhere.
"""


class Region(Protocol):
    """A defect, a suspect or a feature."""

    @property
    def indices(self) -> Ints: ...


@dataclass(frozen=True)
class Regrouping:
    """The defects that hold any of some points are one or, given a plane, are cut in two along it."""

    anchor: Anchor
    plane: tuple[Vector, Vector] | None = None
    """A point of it, and its normal."""


@dataclass(frozen=True)
class Remark:
    """What a person said about a region. None leaves what was said before."""

    anchor: Anchor
    kind: Kind | None = None
    comment: str | None = None
    by: str | None = None
    """Who last confirmed or dismissed it."""


@dataclass(frozen=True)
class Edits:
    """Each action returns a new value, so an undo history is a list of them.

    Actions take a mask over the scan or indices into it. Where they disagree, the later one wins.
    """

    excluded: PointSet = field(default_factory=PointSet)
    """Take no part in the detection, and are not assessed."""
    painted: PointSet = field(default_factory=PointSet)
    erased: PointSet = field(default_factory=PointSet)
    rejected: PointSet = field(default_factory=PointSet)
    """The points that rejected defects had at the time."""
    spared: PointSet = field(default_factory=PointSet)
    """The deepest points of the defects that were on show then, and were not rejected."""
    confirmed: PointSet = field(default_factory=PointSet)
    """The points of regions that a person has called defects. No setting takes their labels away."""
    regroupings: tuple[Regrouping, ...] = ()
    remarks: tuple[Remark, ...] = ()
    numbers: tuple[Anchor, ...] = field(default=(), compare=False)
    """Where each number has been given. `Findings.edits` has the latest, to keep them for the next time."""
    nominal: NominalSource | None = None
    """What the part should be."""
    sound: PointSet = field(default_factory=PointSet)
    """The surface to which a form is fitted, or none for all of it."""

    @property
    def premises(self) -> tuple[PointSet, NominalSource | None, PointSet]:
        """What the detection itself depends on. The rest only corrects its labels."""
        return self.excluded, self.nominal, self.sound

    def against(self, nominal: NominalSource | None) -> Self:
        return replace(self, nominal=nominal)

    def following(self, nominal: NominalSource | None) -> Self:
        """Against a recipe's nominal. Pairs that were picked on the same first part still hold."""
        if nominal and self.nominal and nominal.parts[0].sha256 == self.nominal.parts[0].sha256:
            nominal = nominal.model_copy(update={"pairs": self.nominal.pairs})
        return self.against(nominal)

    def mark_sound(self, points: Bools | Ints) -> Self:
        return replace(self, sound=self.sound | PointSet.of(points))

    def exclude(self, points: Bools | Ints) -> Self:
        return replace(self, excluded=self.excluded | PointSet.of(points))

    def include(self, points: Bools | Ints) -> Self:
        """Take excluded points back in."""
        return replace(self, excluded=self.excluded - PointSet.of(points))

    def keep_only(self, inside: Bools) -> Self:
        """Exclude everything outside a mask."""
        return self.exclude(~inside)

    def paint(self, points: Bools | Ints) -> Self:
        stroke = PointSet.of(points)
        return replace(self, painted=self.painted | stroke, erased=self.erased - stroke)

    def erase(self, points: Bools | Ints) -> Self:
        stroke = PointSet.of(points)
        painted, confirmed = self.painted - stroke, self.confirmed - stroke
        return replace(self, painted=painted, confirmed=confirmed, erased=self.erased | stroke)

    def reject(self, defect: Region, shown: Result) -> Self:
        """Declare one of `shown.defects` or `shown.suspects` false."""
        return self.reject_all([defect], shown)

    def reject_all(self, regions: Sequence[Region], shown: Result) -> Self:
        rejected = self.rejected | (points := _points_of(regions))
        deepest = [each.indices[np.abs(shown.deviation[each.indices]).argmax()] for each in shown.defects]
        spared = (self.spared | PointSet.of(np.array(deepest, int))) - rejected
        painted, confirmed = self.painted - points, self.confirmed - points
        return replace(self, painted=painted, confirmed=confirmed, rejected=rejected, spared=spared)

    def confirm(self, regions: Sequence[Region]) -> Self:
        """Declare defects true, or turn suspects and features into defects."""
        points = _points_of(regions)
        erased, rejected = self.erased - points, self.rejected - points
        return replace(self, confirmed=self.confirmed | points, erased=erased, rejected=rejected)

    def reopen(self, regions: Sequence[Region]) -> Self:
        """Take back `confirm` and `reject`, so that each is again what the detection made of it."""
        points = _points_of(regions)
        return replace(self, confirmed=self.confirmed - points, rejected=self.rejected - points)

    def regroup(self, regrouping: Regrouping) -> Self:
        return replace(self, regroupings=(*self.regroupings, regrouping))

    def remark(self, remarks: Iterable[Remark]) -> Self:
        return replace(self, remarks=(*self.remarks, *remarks))

    def without_corrections(self) -> Self:
        """With no label set by hand."""
        nothing = PointSet()
        return replace(
            self, painted=nothing, erased=nothing, rejected=nothing, spared=nothing, confirmed=nothing
        )

    @property
    def corrects_labels(self) -> bool:
        return bool(self.painted or self.erased or self.rejected or self.confirmed)

    @property
    def named_rows(self) -> list[int]:
        """The last point of each set, and every point of an anchor: what a scan must have."""
        ends = [each.extent - 1 for each in vars(self).values() if isinstance(each, PointSet) and each]
        anchors = (
            *self.numbers,
            *(each.anchor for each in self.regroupings),
            *(each.anchor for each in self.remarks),
        )
        return [*ends, *(row for anchor in anchors for row in anchor)]

    def sketched_on(self, result: Result) -> Result:
        """`applied_to` at once, for the first colours: the skirt of a rejected defect that grew is left."""
        return self._stamped(result, self.rejected)

    def applied_to(self, result: Result) -> Result:
        """`result`, from an inspector that left out the excluded points, with the labels corrected."""
        if not self.rejected:
            return self.sketched_on(result)
        rejected, spared = (points.mask(len(result.labels)) for points in (self.rejected, self.spared))
        cleared = rejected.copy()
        for defect in result.defects:
            if _is_rejected(defect.indices, result.deviation, rejected, spared):
                cleared[defect.indices] = True
        return self._stamped(result, PointSet.of(cleared))

    def _stamped(self, result: Result, rejected: PointSet) -> Result:
        if not self.corrects_labels:
            return result
        left_out = self.excluded | PointSet.of(result.table)
        manual = ((self.painted | self.erased | rejected) - left_out).mask(len(result.labels))
        labels = np.where(manual, self.painted.mask(len(manual)), result.labels)
        if self.confirmed:
            held = (self.confirmed - left_out).mask(len(labels))
            manual, labels = manual | (held & ~labels), labels | held
        return replace(result.relabelled(labels, manual), measure=partial(_measured, result))


def _points_of(regions: Sequence[Region]) -> PointSet:
    return PointSet.of(np.concatenate([np.empty(0, int), *(region.indices for region in regions)]))


def _measured(detected: Result, labels: Bools) -> tuple[Defect, ...]:
    """Where whole defects were cleared and nothing else has changed, the rest need no measuring again."""
    if not (labels & ~detected.labels).any():
        kept = [defect for defect in detected.defects if labels[defect.indices].all()]
        if sum(len(defect.indices) for defect in kept) == np.count_nonzero(labels):
            return tuple(replace(defect, number=number) for number, defect in enumerate(kept, 1))
    return detected.measure(labels)


def _is_rejected(region: Ints, deviation: Floats, rejected: Bools, spared: Bools) -> bool:
    """Whether a region is a rejected defect and nothing more, whatever its outline is now."""
    if not rejected[region].any() or spared[region].any():
        return False
    depths = np.abs(deviation[region])
    return bool(depths[rejected[region]].sum() >= SAME_DEFECT_SHARE * depths.sum())
