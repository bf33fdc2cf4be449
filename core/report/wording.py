"""Numbers and settings in the words that the report, the command line and the window share."""

import math
from typing import TYPE_CHECKING

from rakelight.core.scan import Scan
from rakelight.core.settings import FRAMEWORKS, SLIDERS

if TYPE_CHECKING:  # the window words numbers before it has loaded the detector
    from rakelight.core.defects.defect import Defect
    from rakelight.core.inspection.findings import Findings

MEASURES = {"depth": 1, "length": 1, "width": 1, "width_to_depth": 0, "area": 2, "volume": 3}
"""With the power of length that each is."""
ONLY_FOR = {"solver": "decomposition", "descriptor": "local", "outlier_model": "local"}
"""The settings that only one framework heeds."""


def figure(value: float, digits: int = 3) -> str:
    """To at least `digits` significant digits, and with an exponent only in place of many zeros."""
    if 0 < abs(value) < 1e-5:
        return f"{value:.{digits - 1}e}"
    rounded = float(f"{value:.{digits}g}")
    decimals = digits - 1 - math.floor(math.log10(abs(rounded))) if rounded and math.isfinite(rounded) else 0
    return f"{value:,.{max(decimals, 0)}f}"


def shown_unit(unit: str | None) -> tuple[str, float]:
    """The unit in which people read the measures of a scan in `unit`, and how many make one of the scan's."""
    return ("mm", 1000) if unit == "m" else (unit or "units", 1)


def with_unit(length: float, unit: str | None) -> str:
    symbol, factor = shown_unit(unit)
    return f"{figure(length * factor, 2)} {symbol}"


def measures(defect: "Defect", unit: str | None) -> dict[str, str]:
    """By name, in the `shown_unit`."""
    factor = shown_unit(unit)[1]
    return {name: figure(getattr(defect, name) * factor**power) for name, power in MEASURES.items()}


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(round(1000 * share, 6)) / 10:g}%"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def remarks(scan: Scan, findings: "Findings") -> list[str]:
    """Everything that qualifies the findings, a sentence each."""
    result, edits = findings.result, findings.edits
    by_hand = ("painted", edits.painted), ("erased", edits.erased), ("in rejected defects", edits.rejected)
    corrections = ", ".join(f"{len(points):,} {how}" for how, points in by_hand if points)
    excluded = f"{counted(len(edits.excluded), 'point')} ({len(edits.excluded) / len(scan):.0%} of the scan)"
    conditional = {
        "The scan's unit is unknown, so lengths are in the file's own units.": findings.unit is None,
        f"Excluded, and not counted in the share assessed: {excluded}.": edits.excluded,
        "The pass does not cover the surface that was not assessed.": (
            findings.verdict.outcome == "pass" and findings.assessed_share < 1
        ),
        f"Points labelled manually: {corrections}.": edits.corrects_labels,
        f"Left out as too small to report: {counted(findings.too_small, 'mark')}.": findings.too_small,
        "The outside is not known, so dents and bumps may be swapped.": (
            result.defects and not result.facts.outside_known
        ),
    }
    return [*scan.notices, *findings.notices, *(text for text, applies in conditional.items() if applies)]


def settings_used(findings: "Findings") -> dict[str, str]:
    """By label: the framework, the sliders, and any other setting that is not at its default."""
    used, automatic = findings.result.settings, findings.result.automatic
    words = {"Framework": FRAMEWORKS[used.framework].title}
    for name, slider in SLIDERS.items():
        value = getattr(used, name)
        number = f"{value:,}" if slider.integer else f"{value:.4g}"
        words[slider.label] = f"{number} (automatic)" if value == getattr(automatic, name) else number
    unheeded = (name for name, framework in ONLY_FOR.items() if framework != used.framework)
    return words | labelled(
        used.model_dump(exclude_defaults=True, exclude={"framework", *SLIDERS, *unheeded})
    )


def labelled(options: dict[str, object]) -> dict[str, str]:
    """Options by name, as words."""
    return {name.replace("_", " ").capitalize(): _word(value) for name, value in options.items()}


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, tuple) else str(value)
