"""What every framework returns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NoReturn, Self

import numpy as np

from rakelight.core.defects.defect import Defect, Feature, Gap, Suspect
from rakelight.core.errors import RakelightError
from rakelight.core.fit import Fit
from rakelight.core.scan import Scan
from rakelight.core.settings import Settings
from rakelight.core.stand_ins import StandIns
from rakelight.core.support.arrays import Bools, Floats, Ints

COLOURED = ("labels", "scores", "deviation", "assessed", "normals", "relief")


@dataclass(frozen=True)
class Facts:
    """What a scan and its settings mean in the part's terms. Lengths are in the scan's unit."""

    spacing: float
    noise: float
    """The typical scatter of sound surface about the reference."""
    detectable_depth: float
    """The depth from which typical surface is flagged at this λ."""
    radius: float
    """The radius of a neighbourhood of k points."""
    outside_known: bool
    """False if the sign of the deviation follows a rule of thumb, which `Settings.flip` reverses."""
    widest: float = 0.0
    """The width up to which a defect would show on typical surface. Anything wider is taken as form.

    It is inf against a nominal.
    """
    widths: tuple[float, ...] = ()
    """Of the narrowest and the widest dent that a verdict must cover."""


@dataclass(frozen=True, eq=False)
class Sampled:
    """The even samples of a mesh, which are inspected in place of its vertices."""

    scan: Scan
    areas: Floats
    """The surface that each sample stands for."""
    owner: Ints
    """Per sample: the nearest corner of its triangle."""
    result: "Result"
    """With a row for each sample."""
    stand_ins: Callable[[], StandIns] = field(repr=False)
    on_vertices: Callable[["Result"], "Result"] = field(repr=False)
    """Gives a corrected `result` a row for each vertex."""

    def rows_at(self, vertices: Ints) -> Ints:
        """The samples of a region, given its `indices`."""
        chosen = np.zeros(len(self.stand_ins().sample), bool)
        chosen[vertices] = True
        return np.flatnonzero(self.stand_ins().samples_at(chosen))

    def relabelled(self, labels: Bools, manual: Bools | None) -> Self:
        """As the vertices are."""
        at = self.stand_ins().samples_at
        return replace(
            self, result=self.result.relabelled(at(labels), None if manual is None else at(manual))
        )


@dataclass(frozen=True, eq=False)
class Result:
    """One judgement of every point of a scan, in the scan's order. Arrays are read-only."""

    labels: Bools
    """True for an anomaly. Such a point is always assessed."""
    scores: Floats
    """Finite, and higher where more anomalous."""
    deviation: Floats
    """Signed distance from the reference surface: negative where material is missing."""
    assessed: Bools
    normals: Floats
    """(N, 3) outward unit normals of the reference surface."""
    relief: Floats
    """The same of the scan itself, lightly smoothed: what a raking light shows."""
    settings: Settings
    """As used: no slider is None."""
    automatic: Settings
    """The same, with every slider at the value chosen for this scan."""
    facts: Facts
    measure: Callable[[Bools], tuple[Defect, ...]] = field(repr=False)
    """Groups any labels of this scan into measured defects."""
    manual: Bools | None = None
    """True where a person set the label, or None if nobody did."""
    notices: tuple[str, ...] = ()
    find_suspects: Callable[[Bools], tuple[Suspect, ...]] = field(default=lambda _: (), repr=False)
    """Finds the regions that stand out, apart from those at the given points."""
    find_features: Callable[[], tuple[Feature, ...]] = field(default=tuple, repr=False)
    find_gaps: Callable[[], tuple[Gap, ...]] = field(default=tuple, repr=False)
    find_strays: Callable[[], Bools] | None = field(default=None, repr=False)
    find_detectable: Callable[[float | None], Floats] | None = field(default=None, repr=False)
    fit: Fit | None = field(default=None, repr=False)
    """How the scan lies on its nominal or form, if it has one."""
    unbent: Floats | None = field(default=None, repr=False)
    find_shrinkage: Callable[[], Floats] | None = field(default=None, repr=False)
    find_waves: Callable[[], Floats] | None = field(default=None, repr=False)
    find_table: Callable[[], Bools] | None = field(default=None, repr=False)
    sampled: Sampled | None = field(default=None, repr=False)
    """For a mesh: the same result in full detail."""

    @property
    def measured(self) -> Floats:
        """The deviation that measures and verdicts read: from the reference before any slider bends it."""
        return self.deviation if self.unbent is None else self.unbent

    @cached_property
    def anomaly(self) -> Floats:
        """A in Y = X + A + E, along `normals`: 0 where not flagged. E is `deviation` less this."""
        shrinkage = np.sign(self.deviation) * self.find_shrinkage() if self.find_shrinkage else 0
        return np.where(self.labels, self.deviation - shrinkage, 0)

    @cached_property
    def waviness(self) -> Floats:
        """The height of X over the part's wide form, along `normals`: what a stiffer X gives up."""
        return (self.find_waves() if self.find_waves else 0) + self.measured - self.deviation

    @cached_property
    def defects(self) -> tuple[Defect, ...]:
        """Measured on first use, so that colours need not wait."""
        return self.measure(self.labels)

    @cached_property
    def defect_id(self) -> Ints:
        """The number of each point's defect, or 0."""
        numbers = np.zeros(len(self.labels), np.int32)
        for defect in self.defects:
            numbers[defect.indices] = defect.number
        return numbers

    @cached_property
    def suspects(self) -> tuple[Suspect, ...]:
        """Regions that stand out, but that are not flagged and that no person has labelled. Deepest first."""
        return self.find_suspects(self.labels if self.manual is None else self.labels | self.manual)

    @property
    def suspect(self) -> Suspect | None:
        """The deepest of `suspects`."""
        return next(iter(self.suspects), None)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """What was taken as design, group by group."""
        return self.find_features()

    @cached_property
    def gaps(self) -> tuple[Gap, ...]:
        """Widest first."""
        return self.find_gaps()

    @cached_property
    def strays(self) -> Bools:
        """True for a point that belongs to no surface. It is not assessed, and counts in no share."""
        return self.find_strays() if self.find_strays else np.zeros(len(self.labels), bool)

    @cached_property
    def table(self) -> Bools:
        """True for a point of a table that was left out. It is not assessed, and counts in no share."""
        return self.find_table() if self.find_table else np.zeros(len(self.labels), bool)

    @cached_property
    def detectable(self) -> Floats:
        """The depth from which narrow and wide dents alike would show at each point; inf if not assessed."""
        return self._detectable(None)

    def detectable_at(self, width: float) -> Floats:
        """The depth from which nine in ten dents of this width would show at each point, or inf."""
        if not 0 < width < np.inf:
            raise RakelightError(f"A dent's width must be a length above 0, not {width}.")
        return self._detectable(width)

    def _detectable(self, width: float | None) -> Floats:
        depths = self.find_detectable(width) if self.find_detectable else self.facts.detectable_depth
        return np.where(self.assessed, depths, np.inf)

    def relabelled(self, labels: Bools, manual: Bools | None = None) -> Self:
        """This result with other labels, whose defects are measured afresh."""
        sampled = self.sampled and self.sampled.relabelled(labels, manual)
        return replace(self, labels=labels, assessed=self.assessed | labels, manual=manual, sampled=sampled)

    def in_detail(self, points: Floats) -> tuple[Floats, "Result"]:
        """The scan's `points` and this result or, for a mesh, its samples and theirs."""
        return (self.sampled.scan.points, self.sampled.result) if self.sampled else (points, self)

    def spread(self, rows: Ints) -> "Result":
        """For colouring other points, each of which takes after one of these. It cannot be measured."""
        return Result(
            **{name: getattr(self, name).take(rows, axis=0) for name in COLOURED},
            manual=None if self.manual is None else self.manual[rows],
            settings=self.settings,
            automatic=self.automatic,
            facts=self.facts,
            measure=_refuse,
            find_shrinkage=lambda: np.abs(self.deviation - self.anomaly)[rows],
            find_waves=lambda: self.waviness[rows],
            find_detectable=lambda width: self._detectable(width)[rows],
            find_table=lambda: self.table[rows],
        )

    def reference(self, points: Floats) -> Floats:
        """X in Y = X + A + E: the scan's `points` moved onto the reference surface."""
        moved: Floats = points - self.deviation[:, None] * self.normals
        return moved


def _refuse(labels: Bools) -> NoReturn:
    raise ValueError("A result that only holds colours is never measured.")
