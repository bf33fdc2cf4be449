"""From a scan to its corrected result and verdicts: the one path that the window and the commands share."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from rakelight.core.defects.defect import Defect
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.scope import Scope, scope_of
from rakelight.core.inspection.table_plane import NO_TABLE, find_table
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.inspection.verdicts import (
    Verdict,
    deciding_depth,
    judge_defect,
    judge_part,
    worth_reporting,
)
from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.result import Result
from rakelight.core.scan import Scan
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools

DETECTING = 0.9
"""Detection's share of the progress bar. Measuring takes the rest."""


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
    notices: tuple[str, ...]

    @property
    def assessed_share(self) -> float:
        """Of the points that are neither excluded nor stray."""
        return self.scope.assessed


def inspect(
    scan: Scan,
    settings: Settings | None = None,
    tolerances: Tolerances | None = None,
    edits: Edits | None = None,
    *,
    progress: Progress = silent,
) -> Findings:
    """Detect, correct, measure and judge. To keep stages between calls, use its two halves instead."""
    edits = edits or Edits()
    detected = inspector_for(scan, edits).run(settings, progress=portion(progress, 0, DETECTING))
    progress("Measuring defects", DETECTING)
    return conclude(detected, scan.unit, tolerances or Tolerances(), edits)


def follow(recipe: Recipe, scan: Scan, *, progress: Progress = silent) -> Findings:
    """`inspect` as a recipe says, for a scan that was read with its options."""
    edits = edits_for(recipe, scan)
    findings = inspect(scan, recipe.settings, recipe.tolerances, edits, progress=progress)
    if recipe.exclude_table and not edits.excluded:
        return replace(findings, notices=(*findings.notices, NO_TABLE))
    return findings


def edits_for(recipe: Recipe, scan: Scan) -> Edits:
    """The table excluded, if the recipe asks for that and there is one."""
    if recipe.exclude_table:
        with suppress(RakelightError):
            return Edits().exclude(find_table(scan))
    return Edits()


def inspector_for(scan: Scan, edits: Edits) -> Inspector:
    """The first half of `inspect`. It serves for as long as `edits.excluded` stays equal."""
    if len(edits.excluded) == len(scan) > 0:
        raise RakelightError("Every point is excluded, so there is nothing to inspect.")
    return Inspector(scan, excluded=edits.excluded.mask(len(scan)) if edits.excluded else None)


def conclude(detected: Result, unit: str | None, tolerances: Tolerances, edits: Edits) -> Findings:
    """The second half of `inspect`. It measures defects, which can take a while."""
    result = edits.applied_to(detected)
    unpainted = (defect for defect in result.defects if not _is_painted(defect, result))
    if small := {defect for defect in unpainted if not worth_reporting(defect, tolerances, unit)}:
        result = _without(result, small)
    judged = {defect: judge_defect(defect, tolerances, unit) for defect in result.defects}
    scope = scope_of(result, edits.excluded.mask(len(result.labels)), deciding_depth(tolerances, unit))
    verdict = judge_part(judged, result.suspects, scope, tolerances, unit)
    verdicts = {defect.number: each for defect, each in judged.items()}
    corrected = _corrected(detected, result)
    return Findings(
        result, verdict, verdicts, corrected, scope, len(small), unit, tolerances, edits, result.notices
    )


def _corrected(detected: Result, result: Result) -> frozenset[int]:
    """The defects that hold a label set by hand, or are what is left of one that did."""
    if result.manual is None:
        return frozenset()
    touched = result.manual.copy()
    for defect in detected.defects:
        touched[defect.indices] = result.manual[defect.indices].any()
    return frozenset(defect.number for defect in result.defects if touched[defect.indices].any())


def _is_painted(defect: Defect, result: Result) -> bool:
    return result.manual is not None and bool(result.manual[defect.indices].any())


def _without(result: Result, dropped: set[Defect]) -> Result:
    """`result` less some defects. The others close up their numbers and keep their measures."""
    labels = result.labels.copy()
    for defect in dropped:
        labels[defect.indices] = False
    others = (defect for defect in result.defects if defect not in dropped)
    kept = tuple(replace(defect, number=number) for number, defect in enumerate(others, 1))

    def measure(asked: Bools) -> tuple[Defect, ...]:
        return kept if np.array_equal(asked, labels) else result.measure(asked)

    suspects = result.suspects  # A mark that is too small does not come back as one.
    return replace(
        result.relabelled(labels, result.manual), measure=measure, find_suspects=lambda _: suspects
    )
