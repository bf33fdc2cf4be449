"""What the 3D view shows, and how. Both are values, so that another thread can draw from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.measuring.colours import ColourScale, colour_scale
from rakelight.core.result import Result, Sampled
from rakelight.core.support.arrays import Array, Bools, Floats, Ints
from rakelight.gui.viewer.surface import Patch, Surface

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings


@dataclass(frozen=True, eq=False)
class Preview:
    """A coarse answer, with a row for each point of `Surface.quick`. It is only ever drawn."""

    result: Result
    excluded: Bools | None
    seconds: float
    """That it took."""


@dataclass(frozen=True, eq=False)
class Scene:
    surface: Surface
    unit: str | None = None
    result: Result | None = None
    excluded: Bools | None = None
    truth: Ints | None = None
    own_colours: Array | None = None
    findings: "Findings | None" = None
    """The latest, for suspects, gaps and design. `result` may be newer."""
    colour_range: float | None = None
    """As the user has set it."""
    preview: Preview | None = None
    """Newer than `result`, and drawn in its place."""
    refined_marks: Array | None = None
    """In place of those of `findings`, for the rows of a refined mesh."""

    @property
    def marks(self) -> Array | None:
        """The `Mark` of each row."""
        return self.findings.marks if self.findings and self.refined_marks is None else self.refined_marks

    @cached_property
    def table(self) -> Bools | None:
        """The rows of a table that was left out, if there is one."""
        return self.result.table if self.result and self.result.table.any() else None

    @cached_property
    def drawn(self) -> "Scene":
        """With a row for each point that is drawn: those of a refined mesh, or a preview's quick ones."""
        if self.surface.vertices is not None:
            return self._refined(self.surface.vertices)
        if self.preview is None:
            return self
        rows = self.surface.quick.rows
        return Scene(
            self.surface.only_quick(),
            self.unit,
            self.preview.result,
            self.preview.excluded,
            truth=None if self.truth is None else self.truth[rows],
            own_colours=None if self.own_colours is None else self.own_colours[rows],
            colour_range=self.colours.reach if self.result else self.colour_range,
        )

    def file_rows(self, rows: Ints) -> Ints:
        """The points of the file that stand for some rows of the surface."""
        vertices = self.surface.vertices
        if vertices is None:
            return rows
        if not (self.findings and (inspected := self._on_samples(self.findings.result))):
            return np.asarray(vertices[rows])
        stand_ins, samples = inspected[0].stand_ins(), inspected[1][rows]
        in_region = stand_ins.claimed[samples] & ~self.findings.result.table[vertices[rows]]
        return np.where(in_region, stand_ins.vertex[samples], vertices[rows])

    def points_of(self, item: Item) -> Floats:
        """The points that an item covers, which on a mesh are samples."""
        findings = self.findings
        if findings and findings.sampled and findings.result.sampled and item in findings.items:
            return findings.result.sampled.scan.points[
                findings.sampled.items[findings.items.index(item)].indices
            ]
        return self.surface.scan.points[item.indices]

    def _on_samples(self, result: Result | None) -> tuple[Sampled, Ints] | None:
        """None unless `result` is of the samples that the surface knows."""
        known = self.surface.samples
        return (
            (result.sampled, known[1])
            if result and result.sampled and known and known[0] is result.sampled.scan
            else None
        )

    def _refined(self, vertices: Ints) -> "Scene":
        result, findings, marks = self.result, self.findings, None
        if result:
            inspected, table = self._on_samples(result), result.table[vertices]
            result = inspected[0].result.spread(inspected[1]) if inspected else result.spread(vertices)
            result = replace(result, find_table=lambda: table)
        if findings:
            inspected = self._on_samples(findings.result)
            marks = (
                findings.sampled.marks[inspected[1]]
                if findings.sampled and inspected
                else findings.marks[vertices]
            )
        return replace(
            self,
            surface=replace(self.surface, vertices=None),
            result=result,
            excluded=None if self.excluded is None else self.excluded[vertices],
            truth=None if self.truth is None else self.truth[vertices],
            own_colours=None if self.own_colours is None else self.own_colours[vertices],
            refined_marks=marks,
        )

    @cached_property
    def outlines(self) -> WeakKeyDictionary[Patch, Floats]:
        """Of the suspects, on each patch that has been drawn with them."""
        return WeakKeyDictionary()

    @cached_property
    def colours(self) -> ColourScale:
        if self.result is None:
            return ColourScale(self.colour_range or 1.0)
        return (self.findings.colours_for if self.findings else colour_scale)(self.result, self.colour_range)


@dataclass(frozen=True)
class Look:
    view: str = "labels"
    """A key of `views.VIEWS`."""
    raking: bool = False
    azimuth: int = 315
    """Where the light comes from, in degrees clockwise from the top of the screen."""
    dots: bool = False
    """Whether the points are drawn apart, and not as a surface."""
    dot_scale: float = 1.0
    numbers: bool = True
    nominal: bool = False
    """Whether the nominal is laid over the scan."""
    research: bool = False
    """Whether the views of `views.RESEARCH` are offered."""
