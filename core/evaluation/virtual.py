"""Virtual defects, pressed into a copy of a scan to see whether they would be found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.pipeline.standing_in import parts_that_are, standing_in
from rakelight.core.progress import Progress, silent
from rakelight.core.result import Result
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.intake import height_stretch

VirtualKind = Literal["dent", "bump", "scratch"]
Shown = Literal["defect", "suspect", "not assessed", "sound"]

SCRATCH_RUN = 6
"""The length of a scratch's centre line, in its widths."""
SHOWING = 0.25
"""The share of a virtual defect's deeper half that must be marked. A stray label nearby is no find."""


@dataclass(frozen=True)
class VirtualDefect:
    """It moves the surface by depth · cos²(π d / width), at d from its centre line. In the scan's unit."""

    kind: VirtualKind
    row: int
    """The point of the scan at its middle."""
    width: float
    depth: float
    turn: float = 0.0
    """The direction of a scratch, in radians."""

    def __post_init__(self) -> None:
        if self.kind not in get_args(VirtualKind):
            raise RakelightError(f"A virtual defect is a dent, a bump or a scratch, not {self.kind!r}.")
        if not (0 < self.width < np.inf and 0 < self.depth < np.inf):
            raise RakelightError("A virtual defect needs a width and a depth above 0.")

    @property
    def reach(self) -> float:
        """From its middle to its farthest end."""
        return self.width * (1 + SCRATCH_RUN * (self.kind == "scratch")) / 2


@dataclass(frozen=True, eq=False)
class Pressed:
    """A copy of a scan with virtual defects, and what was made of it. Of a mesh, its samples are copied."""

    points: Floats
    result: Result
    cores: list[Ints]
    """Per defect, the points that moved by more than half its depth."""
    shown: list[Shown]
    middles: list[int]
    """Per defect, the one of `points` at its middle."""


class Press:
    """Makes and inspects damaged copies of an inspector's scan. The scan itself is never changed."""

    def __init__(
        self, inspector: Inspector, settings: Settings | None = None, *, progress: Progress = silent
    ) -> None:
        self._inspector, self._settings, scan = inspector, settings, inspector.scan
        self.before = inspector.run(settings, progress=progress)
        self.sound = _sound(self.before)
        """Per point. Only here can a find be put down to a virtual defect."""
        self.places: Floats = scan.points if height_stretch(scan) == 1 else scan.points * (1, 1, 0)
        """The points, as widths are measured between them."""
        sampled = self.before.sampled
        self.areas = np.bincount(sampled.owner, sampled.areas, len(scan)) if sampled else np.ones(len(scan))
        """In proportion to the surface that each point stands for."""
        self._places, self._before = self.before.in_detail(self.places)

    def inspect(self, defects: Sequence[VirtualDefect], *, progress: Progress = silent) -> Pressed:
        """One copy with all of `defects`, inspected from the start."""
        own, sampled, sound = self._inspector, self.before.sampled, _sound(self._before)
        scan = sampled.scan if sampled else own.scan
        points, cores, middles = scan.points.copy(), [], []
        for defect in defects:
            if not 0 <= defect.row < len(self.places):
                raise RakelightError(f"The scan has no point {defect.row}.")
            middles.append(int(sampled.stand_ins().sample[defect.row]) if sampled else defect.row)
            rows, profile, outward = self._imprint(replace(defect, row=middles[-1]))
            cores.append(core := rows[(profile > 0.5) & sound[rows]])
            if not len(core) or self.before.table[defect.row]:
                raise RakelightError("Place a virtual defect on surface that was assessed and is sound.")
            points[rows] += np.outer(profile, outward * defect.depth * (1 if defect.kind == "bump" else -1))
        copy, nominal = replace(scan, points=points), own.nominal
        if nominal and not nominal.trusted:  # Its undamaged self would be too good a witness.
            nominal = standing_in(nominal, copy, parts_that_are(own.scan, nominal))
        excluded, fitted = (
            mask[sampled.owner] if sampled and mask is not None else mask
            for mask in (own.excluded, own.sound)
        )
        inspector = Inspector(copy, excluded, nominal=nominal, sound=fitted)
        result = inspector.run(self._settings, progress=progress)
        marks: dict[Shown, Bools] = {"defect": result.labels, "suspect": result.labels | _suspected(result)}
        marks["not assessed"] = marks["suspect"] | ~result.assessed
        shown: list[Shown] = [
            next((name for name, marked in marks.items() if marked[core].mean() >= SHOWING), "sound")
            for core in cores
        ]
        return Pressed(points, result, cores, shown, middles)

    def _imprint(self, defect: VirtualDefect) -> tuple[Ints, Floats, Floats]:
        """The points that it moves, the share of its depth for each, and the direction out of the part."""
        middle = self._places[defect.row]
        rows = np.flatnonzero(np.abs(self._places[:, 0] - middle[0]) < defect.reach)
        offsets, normals = self._places[rows] - middle, self._before.normals[rows].astype(float)
        own = self._before.normals[defect.row]
        # The far side of a thin wall would cancel the near side's normals.
        outward = normals[(np.linalg.norm(offsets, axis=1) < defect.width / 2) & (normals @ own > 0)].sum(0)
        outward /= np.linalg.norm(outward) or 1
        distance = np.linalg.norm(offsets, axis=1)
        if defect.kind == "scratch":  # It follows the surface up and down, as seen along the normal.
            first, second = np.linalg.svd(outward[None])[2][1:]
            along = np.cos(defect.turn) * first + np.sin(defect.turn) * second
            beyond = np.maximum(np.abs(offsets @ along) - SCRATCH_RUN * defect.width / 2, 0)
            aside = np.hypot(beyond, offsets @ np.cross(outward, along))
            distance = np.where((distance < defect.reach) & (normals @ outward > 0), aside, np.inf)
        inside = distance < defect.width / 2
        return rows[inside], np.cos(np.pi * distance[inside] / defect.width) ** 2, outward


def _sound(result: Result) -> Bools:
    return result.assessed & ~result.labels & ~_suspected(result)


def _suspected(result: Result) -> Bools:
    marked = np.zeros(len(result.labels), bool)
    for suspect in result.suspects:
        marked[suspect.indices] = True
    return marked
