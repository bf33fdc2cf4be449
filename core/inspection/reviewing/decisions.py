"""What a person decided about the suspects of one part, for the like suspects of others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.judging.items import Item, remarked
from rakelight.core.result import Result
from rakelight.core.support.arrays import Floats, Ints

if TYPE_CHECKING:  # The window loads this module before it loads the detector.
    from rakelight.core.inspection.findings import Findings

ALIKE = 1.25
"""Scans of one feature differ in depth and in length by less than this factor."""
LINKED = 3
"""Points of a suspect that lie within so many point spacings are in one place."""


@dataclass(frozen=True)
class Likeness:
    """What a suspect looks like, wherever it lies. Lengths are in the scan's unit."""

    reason: str
    raised: bool | None
    """None if the scan does not show which side is outside."""
    depth: float
    length: float
    """Of its longest place."""
    places: int

    @classmethod
    def of(cls, points: Floats, result: Result, rows: Ints, depth: float, reason: str) -> Self:
        from scipy.sparse.csgraph import connected_components
        from scipy.spatial import KDTree

        rows = result.sampled.rows_at(rows) if result.sampled else rows
        points, result = result.in_detail(points)
        own = points[rows]
        tree = KDTree(own)
        count, place = connected_components(tree.sparse_distance_matrix(tree, LINKED * result.facts.spacing))
        pieces = (own[place == each] for each in range(count))
        length = max(2 * float(np.linalg.norm(each - each.mean(axis=0), axis=1).max()) for each in pieces)
        raised = bool(result.deviation[rows].sum() > 0) if result.facts.outside_known else None
        return cls(reason, raised, depth, length, count)

    def covers(self, other: Self) -> bool:
        """One more place than was decided on may be damage that looks like the rest."""
        sizes = (self.depth, other.depth), (self.length, other.length)
        same = (self.reason, self.raised) == (other.reason, other.raised) and other.places <= self.places
        return same and all(max(pair) <= ALIKE * min(pair) for pair in sizes)


@dataclass(frozen=True)
class Decision:
    likeness: Likeness
    confirmed: bool
    """Or else it was dismissed."""
    origin: str
    """The name of the part on which it was made."""


def decisions_in(points: Floats, detected: Result, edits: Edits, origin: str) -> tuple[Decision, ...]:
    """About the suspects of an uncorrected result. One of unknown depth stays with its part."""
    confirmed, rejected = (each.mask(len(points)) for each in (edits.confirmed, edits.rejected))
    return tuple(
        Decision(Likeness.of(points, detected, each.indices, each.depth, each.reason), sense, origin)
        for each in detected.suspects
        for sense, decided in ((True, confirmed), (False, rejected))
        if decided[each.indices].mean() > 0.5 and not each.at_least
    )


def decided(decisions: Sequence[Decision], points: Floats, findings: "Findings") -> Edits:
    """The edits of another part, with the same decisions about its undecided suspects, and a comment on each.

    If it has more suspects of some look than were decided on, one may be damage, and all of them stay open.
    """
    result, edits = findings.result, findings.edits
    items = [item for item in findings.items if item.state == "suspect"]
    bounded = {int(each.indices[0]) for each in result.suspects if not each.at_least}
    looks = {item: Likeness.of(points, result, item.indices, item.depth, item.reason) for item in items}
    fitting = {item: [each for each in decisions if each.likeness.covers(looks[item])] for item in items}

    def rivals(item: Item) -> int:
        return sum(any(each in fitting[other] for each in fitting[item]) for other in items)

    for item, found in fitting.items():
        agreed = len({each.confirmed for each in found}) == 1
        if agreed and int(item.indices[0]) in bounded and rivals(item) <= len(found):
            edits = edits.confirm([item]) if found[0].confirmed else edits.reject(item, result)
            verb = "Confirmed" if found[0].confirmed else "Dismissed"
            comment = f"{verb} like a suspect of {found[0].origin}."
            edits = remarked(edits, [item], result, comment=f"{item.comment} {comment}".strip())
    return edits
