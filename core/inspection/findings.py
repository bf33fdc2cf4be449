"""From a scan to its corrected result and verdicts: the one path that the window and the commands share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rakelight.core.defects.defect import Defect
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.edits import Edits, Region
from rakelight.core.inspection.judging.gauge_verdicts import judge_gauge
from rakelight.core.inspection.judging.items import Item, Listing, dismissed_from, marks_of
from rakelight.core.inspection.judging.regrouping import as_reviewed
from rakelight.core.inspection.judging.scope import Scope, Tested, scope_of
from rakelight.core.inspection.judging.verdicts import (
    Outcome,
    Verdict,
    deciding_depth,
    judge_defect,
    judge_part,
    worth_reporting,
)
from rakelight.core.inspection.measuring.colours import ColourScale, colour_scale
from rakelight.core.inspection.measuring.near_form import NearForm, near_form
from rakelight.core.inspection.measuring.pipe import OnPipe, Pipe, find_pipe
from rakelight.core.inspection.measuring.readings import Reading, read_gauge
from rakelight.core.inspection.measuring.spacing import nearest_dents
from rakelight.core.inspection.measuring.table_plane import NO_TABLE, table_or_nothing
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.on_samples import edits_on
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.storing.anchors import Regions, numbered
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.nominal.nominal import Nominal, Parts
from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.result import Result, Sampled
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Array, Bools, Floats, Ints

DETECTING = 0.9
"""Detection's share of the progress bar. Measuring takes the rest."""
MARKED_ON_TABLE = "A defect was marked on what is left out as the table: include the table to judge it."


@dataclass(frozen=True, eq=False)
class Findings:
    """All that an inspection found. Nothing in it is left to compute."""

    result: Result
    """Corrected, and without the marks that are too small to report. This is what is exported."""
    verdict: Verdict
    defect_verdicts: dict[int, Verdict]
    """By the defect's number."""
    corrected: frozenset[int]
    """The numbers of the defects that a person painted, in whole or in part, or trimmed."""
    scope: Scope
    too_small: int
    """Marks that were left out."""
    unit: str | None
    tolerances: Tolerances
    edits: Edits
    """With every number that has been given."""
    notices: tuple[str, ...]
    items: tuple[Item, ...]
    """Defects, suspects and what was dismissed, by number; then features."""
    pipe: Pipe | None
    """The cylinder that the part is, if it is one."""
    on_pipe: dict[int, OnPipe]
    near_form: NearForm | None = None
    """The form that a nearly flat or round part was taken to depart from by design."""
    record: Record = field(default_factory=Record)
    """What a person added for the report."""
    readings: dict[int, Reading] = field(default_factory=dict)
    """Of the gauges that have a limit, and so count in the verdict, by number."""
    sampled: "Findings | None" = None
    """For a mesh: the same findings on its samples, which are `result.sampled.scan`."""

    def in_detail(self, scan: Scan) -> tuple[Scan, "Findings"]:
        """What to draw: the scan and these findings or, for a mesh, its samples and theirs."""
        if self.sampled and self.result.sampled:
            return self.result.sampled.scan, replace(self.sampled, record=self.record)
        return scan, self

    @property
    def gauge_verdicts(self) -> dict[int, Verdict]:
        return {number: judge_gauge(reading, self.unit) for number, reading in self.readings.items()}

    @property
    def judged(self) -> bool:
        """Whether a verdict was asked for."""
        return self.tolerances.are_set or bool(self.readings)

    @property
    def deepest(self) -> float:
        """The depth of the deepest defect, or 0."""
        return max((defect.depth for defect in self.result.defects), default=0)

    @property
    def depth_limit(self) -> float:
        """The tightest limit on any defect's depth, in the scan's unit, or 0."""
        stated = [each.max_depth_mm for each in self.tolerances.every_kind if each.max_depth_mm is not None]
        return min(stated) / MILLIMETRES_PER_UNIT[self.unit] if stated and self.unit else 0

    @property
    def colours(self) -> ColourScale:
        return self.colours_for(self.result, self.record.colour_range)

    def colours_for(self, result: Result, reach: float | None) -> ColourScale:
        """For a `result` that may be newer than these findings."""
        return colour_scale(result, reach, self.deepest, self.depth_limit, self.result.fit is not None)

    @cached_property
    def regions(self) -> Regions:
        """Of `items`."""
        return Regions([item.indices for item in self.items], len(self.result.labels))

    def item_among(self, rows: Ints) -> Item | None:
        """The item that holds most of some points."""
        shares = np.bincount(self.regions.owner[rows] + 1)[1:]
        return self.items[shares.argmax()] if shares.any() else None

    @cached_property
    def marks(self) -> Array:
        """The `Mark` of each point."""
        return marks_of(self.result)

    @cached_property
    def excluded(self) -> Bools:
        """Per point. A table that was left out is among them."""
        return excluded_in(self.result, self.edits)

    @property
    def assessed_share(self) -> float:
        """Of the points that are neither excluded nor stray or, for a mesh, of their area."""
        return self.scope.assessed


def inspect(
    scan: Scan,
    settings: Settings | None = None,
    tolerances: Tolerances | None = None,
    edits: Edits | None = None,
    *,
    nominal: NominalSource | Nominal | Parts | None = None,
    record: Record | None = None,
    progress: Progress = silent,
) -> Findings:
    """Detect, correct, measure and judge. To keep stages between calls, use its two halves instead."""
    edits = edits or Edits()
    if nominal is not None:
        edits = edits.against(nominal if isinstance(nominal, NominalSource) else None)
    inspector = inspector_for(scan, edits, portion(progress, 0, 0))
    if nominal is not None and not isinstance(nominal, NominalSource):
        inspector = Inspector(scan, inspector.excluded, nominal=nominal)
    detected = inspector.run(settings, progress=portion(progress, 0, DETECTING))
    progress("Measuring defects", DETECTING)
    findings = conclude(detected, scan.points, scan.unit, tolerances or Tolerances(), edits, record)
    return replace(findings, record=record) if record else findings


def follow(recipe: Recipe, scan: Scan, *, progress: Progress = silent) -> Findings:
    """`inspect` as a recipe says, for a scan that was read with its options."""
    edits = edits_for(recipe, scan)
    findings = inspect(scan, recipe.settings, recipe.tolerances, edits, progress=progress)
    if recipe.exclude_table and not edits.excluded:
        return replace(findings, notices=(*findings.notices, NO_TABLE))
    return findings


def edits_for(recipe: Recipe, scan: Scan, made: Edits | None = None) -> Edits:
    """Those already `made`, with the recipe's nominal; and without any table, if it asks for that."""
    edits = (made or Edits()).following(recipe.nominal_in_use)
    return edits.exclude(table_or_nothing(scan)) if recipe.exclude_table else edits


def inspector_for(scan: Scan, edits: Edits, progress: Progress = silent) -> Inspector:
    """The first half of `inspect`. It serves for as long as `edits.premises` stay equal."""
    if len(edits.excluded) == len(scan) > 0:
        raise RakelightError("Every point is excluded, so there is nothing to inspect.")
    excluded, sound = (each.mask(len(scan)) if each else None for each in (edits.excluded, edits.sound))
    return Inspector(
        scan, excluded, nominal=edits.nominal.open(progress, scan) if edits.nominal else None, sound=sound
    )


def conclude(
    detected: Result,
    points: Floats,
    unit: str | None,
    tolerances: Tolerances,
    edits: Edits,
    record: Record | None = None,
) -> Findings:
    """The second half of `inspect`. It measures defects, which can take a while.

    Of `record` it takes only the test of the scan, and the gauges that have a limit.
    """
    sampled, limited = detected.sampled, record.limited if record else {}
    tested = record.tested if record else None

    def read(result: Result) -> dict[int, Reading]:
        result = sampled.on_vertices(result) if sampled and limited else result
        return {number: read_gauge(gauge, points, result) for number, gauge in limited.items()}

    if sampled is None:
        found = _concluded(detected, points, None, unit, tolerances, edits, read, tested)
    else:
        own = sampled.result, sampled.scan.points, sampled.areas
        found = _on_vertices(
            _concluded(*own, unit, tolerances, edits_on(sampled, edits), read, tested), sampled, edits
        )
    if (((edits.painted | edits.confirmed) - edits.excluded).mask(len(points)) & detected.table).any():
        outcome: Outcome = "fail" if found.verdict.outcome == "fail" else "inconclusive"
        reasons = (*found.verdict.reasons, MARKED_ON_TABLE)
        return replace(found, verdict=replace(found.verdict, outcome=outcome, reasons=reasons))
    return found


def _on_vertices(found: Findings, sampled: Sampled, edits: Edits) -> Findings:
    """The findings on a mesh's samples, with its vertices named in their place."""
    result, stand_ins = sampled.on_vertices(found.result), sampled.stand_ins()
    defects = dict(zip(found.result.defects, result.defects, strict=True))
    items = tuple(
        replace(
            item,
            indices=rows,
            defect=item.defect and defects.get(item.defect, replace(item.defect, indices=rows)),
        )
        for item, rows in zip(
            found.items, stand_ins.vertices_of([item.indices for item in found.items]), strict=True
        )
    )
    given = (
        tuple(stand_ins.vertex[list(rows)].tolist()) for rows in found.edits.numbers[len(edits.numbers) :]
    )
    edits = replace(edits, numbers=(*edits.numbers, *given))
    return replace(found, result=result, items=items, edits=edits, notices=result.notices, sampled=found)


def _concluded(
    detected: Result,
    points: Floats,
    areas: Floats | None,
    unit: str | None,
    tolerances: Tolerances,
    edits: Edits,
    read: Callable[[Result], dict[int, Reading]],
    tested: Tested | None,
) -> Findings:
    result, count = edits.applied_to(detected), len(points)
    by_hand = (edits.painted | edits.confirmed).mask(count)
    found = as_reviewed(detected, result, points, edits)
    kept = [each for each in found if by_hand[each.indices].any() or worth_reporting(each, tolerances, unit)]

    dismissed = dismissed_from(detected, result, edits)
    regions: list[Region] = [*kept, *result.suspects, *dismissed]
    numbers, given = numbered([each.indices for each in regions], result.deviation, edits.numbers)
    defects = tuple(replace(defect, number=number) for defect, number in zip(kept, numbers, strict=False))
    result = _holding(defects, result, detected)

    excluded = excluded_in(result, edits)
    nearest = nearest_dents(defects, points) if tolerances.min_dent_distance_mm else {}
    judged = {each: judge_defect(each, tolerances, unit, nearest.get(each.number)) for each in defects}
    suspects = dict(zip(numbers[len(defects) :], result.suspects, strict=False))
    needed = tolerances.min_assessed_percent / 100
    scope = scope_of(result, excluded, deciding_depth(tolerances, unit), needed, areas, tested)
    listing = Listing(points, result, edits, tolerances, unit)
    pipe = find_pipe(points, result, ~(excluded | result.strays))
    readings = read(result)
    gauges = {each.gauge.title(number): judge_gauge(each, unit) for number, each in readings.items()}
    return Findings(
        result=result,
        verdict=judge_part(judged, suspects, scope, tolerances, unit, gauges),
        defect_verdicts={defect.number: verdict for defect, verdict in judged.items()},
        corrected=_corrected(detected, result),
        scope=scope,
        too_small=len(found) - len(kept),
        unit=unit,
        tolerances=tolerances,
        edits=replace(edits, numbers=given),
        notices=result.notices,
        items=listing.items(judged, dismissed, numbers),
        pipe=pipe,
        on_pipe={each.number: pipe.locate(each, points, result) for each in defects} if pipe else {},
        near_form=near_form(points, detected) if tolerances.are_set or readings else None,
        readings=readings,
    )


def excluded_in(result: Result, edits: Edits) -> Bools:
    """Per point: whether it is excluded on this scan or on its nominal, or was left out as a table."""
    excluded = edits.excluded.mask(len(result.labels)) | result.table
    return excluded | result.fit.excluded if result.fit and result.fit.excluded is not None else excluded


def _corrected(detected: Result, result: Result) -> frozenset[int]:
    """The defects that hold a label set by hand, or are what is left of one that did."""
    if result.manual is None:
        return frozenset()
    touched = result.manual.copy()
    for defect in detected.defects:
        touched[defect.indices] = result.manual[defect.indices].any()
    return frozenset(defect.number for defect in result.defects if touched[defect.indices].any())


def _holding(defects: tuple[Defect, ...], result: Result, detected: Result) -> Result:
    """`result` with these defects and no other labels. A mark that is too small does not become a suspect."""
    labels = np.zeros(len(result.labels), bool)
    for defect in defects:
        labels[defect.indices] = True

    def measure(asked: Bools) -> tuple[Defect, ...]:
        return defects if np.array_equal(asked, labels) else result.measure(asked)

    return replace(
        result.relabelled(labels, result.manual),
        measure=measure,
        find_suspects=lambda _: result.suspects,
        find_features=lambda: detected.features,
        find_gaps=lambda: detected.gaps,
    )
