"""A person's corrections. They name points, not defects, so they outlast any change of settings."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rakelight.core.defects.defect import Defect
from rakelight.core.inspection.point_set import PointSet
from rakelight.core.result import Result
from rakelight.core.support.arrays import Bools, Floats, Ints

SAME_DEFECT_SHARE = 0.25
"""A region is a rejected defect with a new outline if rejected points hold this share of its volume.

A growing outline adds only a shallow skirt: the middle tenth of a smooth dent holds 30% of its volume.
A real dent found around a rejected speck has nearly all its volume elsewhere.
"""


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
        return replace(self, painted=self.painted - stroke, erased=self.erased | stroke)

    def reject(self, defect: Defect, shown: Result) -> Self:
        """Declare one of `shown.defects` false."""
        points = PointSet.of(defect.indices)
        deepest = [each.indices[np.abs(shown.deviation[each.indices]).argmax()] for each in shown.defects]
        spared = (self.spared | PointSet.of(np.array(deepest, int))) - points
        return replace(self, painted=self.painted - points, rejected=self.rejected | points, spared=spared)

    def without_corrections(self) -> Self:
        """Only the excluded region."""
        return type(self)(excluded=self.excluded)

    @property
    def corrects_labels(self) -> bool:
        return bool(self.painted or self.erased or self.rejected)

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
        manual = ((self.painted | self.erased | rejected) - self.excluded).mask(len(result.labels))
        labels = np.where(manual, self.painted.mask(len(manual)), result.labels)
        return result.relabelled(labels, manual)


def _is_rejected(region: Ints, deviation: Floats, rejected: Bools, spared: Bools) -> bool:
    """Whether a region is a rejected defect and nothing more, whatever its outline is now."""
    if not rejected[region].any() or spared[region].any():
        return False
    depths = np.abs(deviation[region])
    return bool(depths[rejected[region]].sum() >= SAME_DEFECT_SHARE * depths.sum())
