"""Defects and parts judged against tolerances."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from rakelight.core.defects.defect import Defect, Suspect
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.scan import MILLIMETRES_PER_UNIT

Outcome = Literal["pass", "fail", "inconclusive"]

NO_TOLERANCES = "No tolerances are set."
UNKNOWN_UNIT = "The scan's unit is unknown, so tolerances in millimetres cannot be applied."
MOST_NAMED = 8
"""Failed defects that a part's reason lists by number."""


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reasons: tuple[str, ...] = ()
    """Whole sentences. A pass has none."""
    broken: tuple[str, ...] = ()
    """The measures of a defect that are out of tolerance, by their names in `Defect`."""

    @property
    def reason(self) -> str:
        return " ".join(self.reasons)


def worth_reporting(defect: Defect, tolerances: Tolerances, unit: str | None) -> bool:
    """False for a mark under a smallest size, unless it is over a largest size in another respect."""
    if unit is None or _oversize(defect, tolerances, unit):
        return True
    scale = MILLIMETRES_PER_UNIT[unit]
    deep_enough = defect.depth * scale >= (tolerances.report_from_depth_mm or 0)
    return deep_enough and defect.length * scale >= (tolerances.report_from_length_mm or 0)


def judge_defect(defect: Defect, tolerances: Tolerances, unit: str | None) -> Verdict:
    if not tolerances.are_set:
        return Verdict("inconclusive", (NO_TOLERANCES,))
    if unit is None and tolerances.ignores_small:
        return Verdict("inconclusive", (UNKNOWN_UNIT,))
    faults = {} if unit is None else _oversize(defect, tolerances, unit)
    if (least := tolerances.min_width_to_depth) is not None and defect.width_to_depth < least:
        faults["width_to_depth"] = f"Width/depth {_beside(defect.width_to_depth, least)} is under {least:g}."
    doubts = [UNKNOWN_UNIT] if unit is None and tolerances.limits_size else []
    return replace(_verdict(list(faults.values()), doubts), broken=tuple(faults))


def judge_part(
    defects: Mapping[int, Verdict],
    tolerances: Tolerances,
    unit: str | None,
    assessed_share: float,
    detectable_depth: float,
    suspect: Suspect | None = None,
) -> Verdict:
    """A fault fails the part, whatever else is in doubt. A pass needs evidence that a fault would show."""
    faults, doubts = [], []
    if failed := [number for number, verdict in defects.items() if verdict.outcome == "fail"]:
        faults.append(_out_of_tolerance(failed))
    countable = unit is not None or not tolerances.ignores_small
    if countable and tolerances.max_count is not None and len(defects) > tolerances.max_count:
        faults.append(f"The number of defects, {len(defects)}, is over {tolerances.max_count}.")

    if not tolerances.are_set:
        doubts.append(NO_TOLERANCES)
    if (assessed := 100 * assessed_share) < (needed := tolerances.min_assessed_percent):
        shown = math.floor(round(10 * assessed, 6)) / 10  # Rounded down, like every share that is shown.
        doubts.append(f"Only {shown:g}% of the surface was assessed; {needed:g}% is needed.")
    if unit is None:
        if tolerances.limits_size or tolerances.ignores_small:
            doubts.append(UNKNOWN_UNIT)
    elif (deciding := _deciding_depth(tolerances)) is not None:
        visible = detectable_depth * MILLIMETRES_PER_UNIT[unit]
        if visible > deciding:
            doubts.append(
                f"Defects show only from about {_beside(visible, deciding)} mm deep, "
                f"but one of {deciding:g} mm could fail the part."
            )
    if suspect and tolerances.are_set and _could_fail(suspect, tolerances, unit):
        size = f"{suspect.depth * MILLIMETRES_PER_UNIT[unit]:.3g} mm" if unit else f"{suspect.depth:.3g}"
        at = ", ".join(f"{x:.4g}" for x in suspect.position)
        doubts.append(
            f"A region {size} deep at ({at}) stands out but is not flagged: exclude it, paint it or lower λ."
        )
    return _verdict(faults, doubts)


def _could_fail(suspect: Suspect, tolerances: Tolerances, unit: str | None) -> bool:
    """Only its depth is known, so any limit but that on depth could be broken, if it is worth reporting."""
    if unit is None:
        return True
    depth_only = not tolerances.changed(max_depth_mm=None).are_set
    least = _deciding_depth(tolerances) if depth_only or tolerances.report_from_depth_mm else 0
    return suspect.depth * MILLIMETRES_PER_UNIT[unit] > (least or 0)


def _deciding_depth(tolerances: Tolerances) -> float | None:
    """The smallest stated depth from which a defect can fail the part."""
    depths = [tolerances.max_depth_mm]
    if tolerances.changed(max_depth_mm=None).are_set:
        depths.append(tolerances.report_from_depth_mm or None)
    return min((depth for depth in depths if depth is not None), default=None)


def _verdict(faults: list[str], doubts: list[str]) -> Verdict:
    return Verdict("fail" if faults else "inconclusive" if doubts else "pass", (*faults, *doubts))


def _oversize(defect: Defect, tolerances: Tolerances, unit: str) -> dict[str, str]:
    scale = MILLIMETRES_PER_UNIT[unit]
    checks = (
        ("Depth", defect.depth * scale, tolerances.max_depth_mm, "mm"),
        ("Length", defect.length * scale, tolerances.max_length_mm, "mm"),
        ("Area", defect.area * scale**2, tolerances.max_area_mm2, "mm²"),
    )
    return {
        name.lower(): f"{name} {_beside(value, limit)} {symbol} is over {limit:g} {symbol}."
        for name, value, limit, symbol in checks
        if limit is not None and value > limit
    }


def _out_of_tolerance(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"Defect {numbers[0]} is out of tolerance."
    if len(numbers) > MOST_NAMED:
        return f"{len(numbers)} defects are out of tolerance."
    return f"Defects {', '.join(map(str, numbers[:-1]))} and {numbers[-1]} are out of tolerance."


def _beside(value: float, limit: float) -> str:
    """`value` to three digits, or to as many as it takes to show which side of `limit` it is on."""
    roundings = (float(f"{value:.{digits}g}") for digits in range(3, 16))
    return f"{next((near for near in roundings if (near - limit) * (value - limit) > 0), value):.15g}"
