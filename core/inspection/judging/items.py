"""The one list that a person reviews: defects, suspects, what was dismissed, and features taken as design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

import numpy as np

from rakelight.core.defects.defect import Defect, Feature, Kind, Suspect
from rakelight.core.inspection.edits import Edits, Regrouping, Remark
from rakelight.core.inspection.judging.verdicts import Outcome, Verdict, could_fail
from rakelight.core.inspection.storing.anchors import Regions, anchor_of
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.result import Result
from rakelight.core.support.arrays import Array, Floats, Ints

State = Literal["defect", "confirmed", "suspect", "dismissed", "design"]

ALIKE = 1.6
"""Regions are alike if neither is this many times as deep or as long as the other."""


class Mark(IntEnum):
    """What a point is, apart from its label. Group g of the features is `DESIGN + g - 1`."""

    NONE = 0
    SUSPECT = 1
    GAP = 2
    STRAY = 3
    DESIGN = 4


@dataclass(frozen=True, eq=False)
class Item:
    """Lengths are in the scan's unit."""

    number: int
    """A feature has its group's."""
    state: State
    indices: Ints
    position: Floats
    normal: Floats
    depth: float
    length: float
    defect: Defect | None = None
    """Its measures, unless it is a feature."""
    outcome: Outcome | None = None
    """None if it is not judged."""
    reason: str = ""
    comment: str = ""
    by: str = ""
    """Who confirmed or dismissed it, if that is known."""

    @property
    def kind(self) -> Kind | None:
        """None unless it is a defect, or was one before it was dismissed."""
        return self.defect.kind if self.defect and self.defect.number else None

    @property
    def is_defect(self) -> bool:
        return self.state in ("defect", "confirmed")

    @property
    def label(self) -> str:
        return f"G{self.number}" if self.state == "design" else str(self.number)

    def is_like(self, other: "Item") -> bool:
        if "design" in (self.state, other.state):
            return self.label == other.label
        sizes = (self.depth, other.depth), (self.length, other.length)
        same = (self.state, self.kind) == (other.state, other.kind)
        return same and all(max(pair) <= ALIKE * min(pair) for pair in sizes)


@dataclass(frozen=True)
class Listing:
    """Makes the items of one inspection."""

    points: Floats
    result: Result
    edits: Edits
    tolerances: Tolerances
    unit: str | None

    def items(
        self, judged: Mapping[Defect, Verdict], dismissed: Sequence[Defect | Suspect], numbers: Sequence[int]
    ) -> tuple[Item, ...]:
        """`numbers` are those of the defects, the suspects and the dismissed, in that order."""
        result, judging = self.result, self.tolerances.are_set
        confirmed, items = self.edits.confirmed.mask(len(self.points)), []
        for defect, verdict in judged.items():
            item = self._item(defect, "confirmed" if confirmed[defect.indices].mean() > 0.25 else "defect")
            items.append(replace(item, outcome=verdict.outcome, reason=verdict.reason) if judging else item)
        for suspect in result.suspects:
            outcome: Outcome = "inconclusive" if could_fail(suspect, self.tolerances, self.unit) else "pass"
            item = self._item(suspect, "suspect")
            items.append(replace(item, outcome=outcome if judging else None, reason=suspect.reason))
        items += [self._item(region, "dismissed") for region in dismissed]
        items = [replace(item, number=number) for item, number in zip(items, numbers, strict=True)]
        items.sort(key=lambda item: item.number)
        items += [
            self._item(each, "design")
            for each in result.features
            if result.labels[each.indices].mean() <= 0.5
        ]
        return self._commented(items)

    def _item(self, region: Defect | Suspect | Feature, state: State) -> Item:
        rows, position = region.indices, region.position
        if isinstance(region, Defect):
            return Item(0, state, rows, position, region.normal, region.depth, region.length, region)
        if isinstance(region, Suspect) and (own := region.measures):
            return Item(0, state, rows, position, own.normal, region.depth, own.length, own)
        some = rows[:: 1 + len(rows) // 500]
        normal = self.result.normals[some].sum(axis=0, dtype=float)
        normal = normal / size if (size := np.linalg.norm(normal)) else np.array([0.0, 0, 1])
        places = self.points[some]
        length = 2 * float(np.linalg.norm(places - places.mean(axis=0), axis=1).max()) if len(places) else 0
        number, depth = (
            (region.group, abs(region.height)) if isinstance(region, Feature) else (0, region.depth)
        )
        return Item(number, state, rows, position, normal, depth, length)

    def _commented(self, items: list[Item]) -> tuple[Item, ...]:
        if self.edits.remarks:
            regions = Regions([item.indices for item in items], len(self.points))
            for remark in self.edits.remarks:
                said = {
                    name: text for name in ("comment", "by") if (text := getattr(remark, name)) is not None
                }
                if said and (place := regions.find(remark.anchor)) is not None:
                    items[place] = replace(items[place], **said)
        return tuple(items)


def dismissed_from(detected: Result, result: Result, edits: Edits) -> list[Defect | Suspect]:
    """The defects and suspects of `detected` that a person has rejected, and of which nothing is left."""
    if not edits.rejected:
        return []
    rejected, left = edits.rejected.mask(len(result.labels)), result.labels.copy()
    for suspect in result.suspects:
        left[suspect.indices] = True
    regions: list[Defect | Suspect] = [*detected.defects, *detected.suspects]
    return [each for each in regions if rejected[each.indices].any() and not left[each.indices].any()]


def marks_of(result: Result) -> Array:
    marks = np.zeros(len(result.labels), np.uint8)
    for feature in result.features:
        marks[feature.indices] = min(Mark.DESIGN + feature.group - 1, 255)
    marks[result.strays] = Mark.STRAY
    for gap in result.gaps:
        marks[gap.rim] = Mark.GAP
    for suspect in result.suspects:
        marks[suspect.indices] = Mark.SUSPECT
    return marks


def merged(edits: Edits, items: Sequence[Item], result: Result) -> Edits:
    """With the defects among `items` made one."""
    anchors = (anchor_of(item.indices, result.deviation) for item in items if item.is_defect)
    return edits.regroup(Regrouping(tuple(row for anchor in anchors for row in anchor)))


def split(edits: Edits, item: Item, result: Result, start: Floats, end: Floats) -> Edits:
    """With a defect cut along the line from `start` to `end`, square to the surface."""
    plane = tuple(start.tolist()), tuple(np.cross(end - start, item.normal).tolist())
    return edits.regroup(Regrouping(anchor_of(item.indices, result.deviation), plane))


def remarked(
    edits: Edits,
    items: Sequence[Item],
    result: Result,
    kind: Kind | None = None,
    comment: str | None = None,
    by: str | None = None,
) -> Edits:
    return edits.remark(
        Remark(anchor_of(item.indices, result.deviation), kind, comment, by) for item in items
    )
