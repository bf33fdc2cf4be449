"""Defects and parts judged against tolerances."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Literal

from rakelight.core.defects.defect import Defect, Suspect
from rakelight.core.inspection.judging.scope import Scope
from rakelight.core.inspection.numbers import as_limit, limit_unit, percent, plain, size, with_unit
from rakelight.core.inspection.tolerances import Limits, Tolerances
from rakelight.core.scan import MILLIMETRES_PER_UNIT

Outcome = Literal["pass", "fail", "inconclusive"]

NO_TOLERANCES = "No tolerances are set."
UNKNOWN_UNIT = "The scan's unit is unknown, so tolerances in millimetres cannot be applied."
PARTLY_SEEN = "It could be measured only in part, so it may be out of tolerance."
CORNER = 3**0.5
"""How far a square corner has moved, if each of its faces has moved by 1."""
MOST_NAMED = 8
"""Failed defects that a part's reason lists by number."""


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reasons: tuple[str, ...] = ()
    """Whole sentences. A pass has none."""
    broken: tuple[str, ...] = ()
    """The measures of a defect that are out of tolerance, by their names in `Defect`, or "distance"."""
    borderline: bool = False
    """Whether a measure is within its uncertainty of a limit."""
    summaries: tuple[str, ...] = ()
    """Those of a part's `reasons` that sum up its marks, each of which has a reason of its own."""

    @property
    def reason(self) -> str:
        return " ".join(self.reasons)


def worth_reporting(defect: Defect, tolerances: Tolerances, unit: str | None) -> bool:
    """False for a mark that is known to be too small."""
    return defect.at_least or not _is_small(_deeper(defect, 1), tolerances, unit)


def judge_defect(
    defect: Defect, tolerances: Tolerances, unit: str | None, nearest: tuple[int, float] | None = None
) -> Verdict:
    """Lower bounds can break a limit, but never meet one. A depth decides only beyond its uncertainty.

    `nearest` is another dent's number and distance.
    """
    if not tolerances.are_set:
        return Verdict("inconclusive", (NO_TOLERANCES,))
    if unit is None and tolerances.ignores_small:
        return Verdict("inconclusive", (UNKNOWN_UNIT,))
    limits = tolerances.for_kind(defect.kind)
    apart = tolerances.min_dent_distance_mm if defect.kind == "dent" else None
    faults, near = ({}, []) if unit is None else _sized(defect, limits, unit)
    doubts = [UNKNOWN_UNIT] if unit is None and (limits.limits_size or apart is not None) else []
    if unit and apart and nearest and (distance := nearest[1] * MILLIMETRES_PER_UNIT[unit]) < apart:
        faults["distance"] = (
            f"Dent {nearest[0]} is {_length(distance, apart, unit)} away, under {as_limit(apart, unit)}."
        )
    if defect.at_least:  # A ratio of two lower bounds is no bound.
        near.clear()
        if not faults and (limits.stated or apart):
            doubts.append(PARTLY_SEEN)
    elif (least := limits.min_width_to_depth) is not None:
        if defect.width_to_depth < least and defect.width < least * (defect.depth - defect.uncertainty):
            faults["width_to_depth"] = (
                f"Width/depth {_beside(defect.width_to_depth, least)} is under {least:g}."
            )
        elif defect.uncertainty and defect.width < least * (defect.depth + defect.uncertainty):
            near.append(f"Width/depth {defect.width_to_depth:.3g} is too close to {least:g} to decide.")
    farthest = replace(defect, depth=CORNER * defect.depth + defect.uncertainty, uncertainty=0)
    if defect.on_edge and unit and not (faults or doubts or near) and _sized(farthest, limits, unit)[0]:
        doubts.append(PARTLY_SEEN)
    verdict = _verdict(list(faults.values()), near + doubts)
    return replace(verdict, broken=tuple(faults), borderline=bool(near) and not faults)


def judge_length(
    name: str, value: float, uncertainty: float, at_least: bool, limit: float, unit: str, power: int = 1
) -> Verdict:
    """A measure in the scan's unit against the largest that is allowed, in millimetres to that `power`."""
    value, uncertainty = (each * MILLIMETRES_PER_UNIT[unit] ** power for each in (value, uncertainty))
    if value + uncertainty <= limit:
        return Verdict("pass")
    (symbol, length), most = limit_unit(unit, power), as_limit(limit, unit, power)
    if at_least and value - uncertainty <= limit:
        return Verdict("inconclusive", (PARTLY_SEEN,))
    if at_least or not uncertainty:
        shown = "of at least " * at_least + _beside((value - uncertainty) / length, limit / length)
    else:
        shown = size(value / length, uncertainty / length)
    start = f"{name} {shown} {symbol}"
    if value - uncertainty > limit:
        return Verdict("fail", (f"{start} exceeds {most}.",))
    return Verdict("inconclusive", (f"{start} is too close to {most} to decide.",), borderline=True)


def judge_part(
    defects: Mapping[Defect, Verdict],
    suspects: Mapping[int, Suspect],
    scope: Scope,
    tolerances: Tolerances,
    unit: str | None,
    gauges: Mapping[str, Verdict],
) -> Verdict:
    """A fault fails the part, whatever else is in doubt. A pass needs evidence that a fault would show.

    `gauges` are those that have a limit, by name. A failed part gives only its faults as reasons.
    """
    faults, doubts, summaries = list[str](), list[str](), list[str]()
    if failed := [defect.number for defect, verdict in defects.items() if verdict.outcome == "fail"]:
        faults.append(f"{_named(failed)} out of tolerance.")
        summaries += faults
    for name, verdict in gauges.items():
        if verdict.outcome != "pass":
            sentence = f"{name}: {verdict.reason[0].lower()}{verdict.reason[1:]}"
            (faults if verdict.outcome == "fail" else doubts).append(sentence)
    if (most := tolerances.max_count) is not None and (unit is not None or not tolerances.ignores_small):
        certain = sum(not _may_be_small(each, tolerances, unit) for each in defects)
        if certain > most:
            faults.append(f"The number of defects, {certain}, exceeds {most}.")
        elif len(defects) > most:
            doubts.append(f"With marks that may be too small to count, there may be over {most} defects.")

    if faults:
        return Verdict("fail", tuple(faults), summaries=tuple(summaries))

    if not tolerances.are_set:
        doubts.append(NO_TOLERANCES)
    if unit is None and tolerances.need_a_unit:
        doubts.append(UNKNOWN_UNIT)
    doubts += _too_little_seen(scope, tolerances, unit)
    if partly := [defect.number for defect, verdict in defects.items() if PARTLY_SEEN in verdict.reasons]:
        summaries.append(f"{_named(partly)} measured only in part, and may be out of tolerance.")
    if near := [defect.number for defect, verdict in defects.items() if verdict.borderline]:
        summaries.append(f"{_named(near)} too close to a limit to decide.")
    if blocking := {number: each for number, each in suspects.items() if could_fail(each, tolerances, unit)}:
        start = _named(list(blocking), "suspect")
        deep = [each for each in blocking.values() if not each.reach]
        several, bounded = len(blocking) > 1, any(each.at_least for each in deep)
        bound = f"{'the deepest ' * several}at least " if bounded else "up to " * several
        depth = f" {bound}{with_unit(max(each.depth for each in deep), unit, 3)} deep," if deep else ""
        summaries.append(f"{start} undecided,{depth} and could break a limit.")
    return replace(_verdict([], doubts + summaries), summaries=tuple(summaries))


def could_fail(suspect: Suspect, tolerances: Tolerances, unit: str | None) -> bool:
    """Its outline is not sure, so any limit but that on depth could be broken, if it is worth reporting."""
    if unit is None or not tolerances.are_set:
        return tolerances.are_set
    if tolerances.beyond_depth and not tolerances.report_from_depth_mm:
        return True
    farthest = suspect.depth * (CORNER if suspect.on_edge else 1)
    farthest += suspect.measures.uncertainty if suspect.measures else 0
    farthest = suspect.reach or (inf if suspect.at_least else farthest)
    return farthest > (deciding_depth(tolerances, unit) or 0)


def deciding_depth(tolerances: Tolerances, unit: str | None) -> float | None:
    """The smallest stated depth from which a defect can fail the part, in the scan's unit."""
    depths = [limits.max_depth_mm for limits in tolerances.every_kind]
    if tolerances.beyond_depth:
        depths.append(tolerances.report_from_depth_mm or None)
    stated = [depth for depth in depths if depth is not None]
    return min(stated) / MILLIMETRES_PER_UNIT[unit] if stated and unit else None


def _too_little_seen(scope: Scope, tolerances: Tolerances, unit: str | None) -> list[str]:
    needed, deciding = tolerances.min_assessed_percent, deciding_depth(tolerances, unit)
    if 100 * scope.assessed < needed:
        return [f"Only {percent(scope.assessed)} of the surface was assessed; {needed:g}% is needed."]
    if scope.adequate:
        return []
    if deciding is None or not scope.depth:
        return [
            f"A defect would show on only {percent(scope.covered)} of the surface; {needed:g}% is needed."
        ]
    return [verified(scope, tolerances, unit)]


def verified(scope: Scope, tolerances: Tolerances, unit: str | None) -> str:
    """One sentence with the smallest limit that the scan can verify, and whether that covers the one set."""
    start = "Tested with virtual defects, this scan" if scope.tested else "This scan"
    deciding = deciding_depth(tolerances, unit)
    if not scope.depth:
        return f"{start} can verify no limit on depth."
    start = f"{start} can verify a depth limit of {with_unit(scope.depth, unit)} or more"
    if deciding is None or unit is None:
        return f"{start}."
    covered = "adequate" if scope.adequate else "not adequate"
    return f"{start}, so it is {covered} for {as_limit(deciding * MILLIMETRES_PER_UNIT[unit], unit)}."


def _is_small(defect: Defect, tolerances: Tolerances, unit: str | None) -> bool:
    """Under a smallest size, and over no largest size."""
    if unit is None or _sized(defect, tolerances.for_kind(defect.kind), unit)[0]:
        return False
    scale = MILLIMETRES_PER_UNIT[unit]
    shallow = defect.depth * scale < (tolerances.report_from_depth_mm or 0)
    return shallow or defect.length * scale < (tolerances.report_from_length_mm or 0)


def _may_be_small(defect: Defect, tolerances: Tolerances, unit: str | None) -> bool:
    """Of one that is reported. What a person painted counts, however small it is."""
    surely = not defect.at_least and _is_small(_deeper(defect, 1), tolerances, unit)
    return not surely and _is_small(_deeper(defect, -1), tolerances, unit)


def _deeper(defect: Defect, times: float) -> Defect:
    """As if its depth were known, and were so many uncertainties more."""
    return replace(defect, depth=max(defect.depth + times * defect.uncertainty, 0), uncertainty=0)


def _verdict(faults: list[str], doubts: list[str]) -> Verdict:
    return Verdict("fail" if faults else "inconclusive" if doubts else "pass", (*faults, *doubts))


def _sized(defect: Defect, limits: Limits, unit: str) -> tuple[dict[str, str], list[str]]:
    """What is too large, by the measure's name, and what may be."""
    checks = (
        ("depth", defect.depth, defect.uncertainty, limits.max_depth_mm, 1),
        ("length", defect.length, 0, limits.max_length_mm, 1),
        ("area", defect.area, 0, limits.max_area_mm2, 2),
    )
    verdicts = {
        name: judge_length(_title(name, defect), value, uncertainty, defect.at_least, limit, unit, power)
        for name, value, uncertainty, limit, power in checks
        if limit is not None
    }
    faults = {name: verdict.reason for name, verdict in verdicts.items() if verdict.outcome == "fail"}
    return faults, [verdict.reason for verdict in verdicts.values() if verdict.borderline]


def _title(measure: str, defect: Defect) -> str:
    return "Height" if (measure, defect.kind) == ("depth", "bump") else measure.capitalize()


def _length(millimetres: float, limit: float, unit: str) -> str:
    symbol, length = limit_unit(unit)
    return f"{_beside(millimetres / length, limit / length)} {symbol}"


def _named(numbers: list[int], thing: str = "defect") -> str:
    """The start of a sentence about them."""
    numbers = sorted(numbers)
    if len(numbers) == 1:
        return f"{thing.capitalize()} {numbers[0]} is"
    if len(numbers) > MOST_NAMED:
        return f"{len(numbers)} {thing}s are"
    return f"{thing.capitalize()}s {', '.join(map(str, numbers[:-1]))} and {numbers[-1]} are"


def _beside(value: float, limit: float) -> str:
    """`value` to three digits, or to as many as it takes to show which side of `limit` it is on."""
    roundings = (float(f"{value:.{digits}g}") for digits in range(3, 16))
    return plain(next((near for near in roundings if (near - limit) * (value - limit) > 0), value), 15)
