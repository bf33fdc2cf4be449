"""Findings and settings in the words that the report, the command line and the window share."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from math import isfinite
from pathlib import PureWindowsPath
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from rakelight.core.fit import SHARED_DAMAGE, Fit
from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.judging.verdicts import UNKNOWN_UNIT, verified
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.measuring.pipe import OnPipe, clock
from rakelight.core.inspection.numbers import (
    as_limit,
    counted,
    figure,
    percent,
    plain,
    shown_unit,
    size,
    with_unit,
)
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.source import printable
from rakelight.core.inspection.tolerances import KINDS, Tolerances, unit_of
from rakelight.core.scan import Scan
from rakelight.core.settings import FRAMEWORKS, SLIDERS

if TYPE_CHECKING:  # the window words numbers before it has loaded the detector
    from rakelight.core.defects.defect import Defect
    from rakelight.core.inspection.findings import Findings
    from rakelight.core.inspection.measuring.readings import Reading

MEASURES = {"depth": 1, "length": 1, "width": 1, "width_to_depth": 0, "area": 2, "volume": 3}
"""With the power of length that each is."""
MOST_BULLETS = 5
"""Marks that a verdict names one by one."""
ALL_COVERED = 0.995
"""A nominal that covers this share of a scan leaves out only stray points."""
ROUTINE = re.compile(r"invalid points? skipped|0, 0, 0 skipped|vertices were merged|were converted from")
"""Notices about reading a file that call for no action."""
ITSELF = "This scan is the good part itself, or a copy of it, so it was inspected alone."
ONLY_FOR = {"solver": "decomposition", "descriptor": "local", "outlier_model": "local"}
"""The settings that only one framework heeds."""


class Reason(NamedTuple):
    """One short reason for a verdict, with the mark or the number of the gauge that it is about."""

    text: str
    item: Item | None = None
    gauge: int | None = None


def reasons(findings: "Findings") -> list[Reason]:
    """What fails or, if nothing does, what stands in the way of a pass. The deepest marks come first."""
    verdict, lines = findings.verdict, []
    own = (item for item in findings.items if item.outcome == verdict.outcome and item.reason != UNKNOWN_UNIT)
    marks = sorted(own, key=lambda item: (not item.is_defect, -item.depth)) if verdict.summaries else []
    for item in marks[:MOST_BULLETS]:
        why = item.reason if item.is_defect else "Needs a decision."
        lines.append(Reason(f"{named(item)}: {why[0].lower()}{why[1:]}", item))
    if rest := marks[MOST_BULLETS:]:
        state = "out of tolerance" if verdict.outcome == "fail" else "in doubt"
        lines.append(
            Reason(f"{counted(len(rest), 'more mark')} {'are' if rest[1:] else 'is'} {state}.", rest[0])
        )
    gauges = {each.gauge.title(number): number for number, each in findings.readings.items()}
    others = (text for text in verdict.reasons if text not in verdict.summaries)
    return [*(Reason(text, gauge=gauges.get(text.partition(":")[0])) for text in others), *lines]


def named(item: Item) -> str:
    """Such as "Dent 3"."""
    return f"{(item.kind or item.state).capitalize()} {item.label}"


def gauge_limits(gauge: Gauge, unit: str | None) -> str:
    """Such as "≥ 49.9 mm, ≤ 50.1 mm"."""
    limits = ("≥", gauge.lower_limit_mm), ("≤", gauge.limit_mm)
    return ", ".join(f"{sign} {as_limit(limit, unit)}" for sign, limit in limits if limit is not None)


def measures(defect: "Defect", unit: str | None) -> dict[str, str]:
    """By name, in the `shown_unit`. The depth has its uncertainty. Lower bounds say so, and have no ratio."""
    factor, bound = shown_unit(unit)[1], "≥ " if defect.at_least else ""
    return {
        name: "–" if bound and not power else bound + figure(getattr(defect, name) * factor**power)
        for name, power in MEASURES.items()
    } | {"depth": size(factor * defect.depth, factor * defect.uncertainty, defect.at_least)}


def pipe_measures(place: OnPipe, defect: "Defect", unit: str | None) -> dict[str, str]:
    """By name, with lengths in the `shown_unit`."""
    factor, bound = shown_unit(unit)[1], "≥ " if defect.at_least else ""
    return {
        "axial": figure(place.axial * factor),
        "clock": clock(place.angle),
        "axial_extent": bound + figure(place.axial_extent * factor),
        "circumferential_extent": bound + figure(place.circumferential_extent * factor),
        "depth_share": f"{bound}{figure(100 * place.depth_share, 2)}",
    }


def design_groups(findings: "Findings") -> dict[int, str]:
    """By group, such as "42 alike, 0.90 mm high"."""
    heights = defaultdict[int, list[float]](list)
    for feature in findings.result.features:
        heights[feature.group].append(feature.height)
    words = {}
    for group, own in sorted(heights.items()):
        height, sense = with_unit(abs(median(own)), findings.unit), "high" if median(own) > 0 else "deep"
        words[group] = f"{len(own):,} {'alike' if own[1:] else 'feature'}, {height} {sense}"
    return words


def limits_stated(tolerances: Tolerances, unit: str | None = "mm") -> dict[str, str]:
    """By title."""
    stated = [("", tolerances.model_dump(exclude_none=True, exclude=set[str](KINDS)))]
    stated += [(f", {kind}", own.stated) for kind in KINDS if (own := getattr(tolerances, kind, None))]
    words = {}
    for kind, limits in stated:
        for name, value in limits.items():
            symbol, length = unit_of(name, unit)
            shown = f"{plain(value / length, 6)} {symbol}".strip().replace(" %", "%")
            words[f"{Tolerances.model_fields[name].title}{kind}"] = shown
    return words


def limits_in_words(tolerances: Tolerances, unit: str | None = "mm") -> str:
    stated = (f"{title.lower()} {value}" for title, value in limits_stated(tolerances, unit).items())
    return "; ".join(stated) if tolerances.are_set else "none"


def nominal_in_words(recipe: Recipe) -> str:
    source, form = recipe.nominal, recipe.settings.form
    if source is None:
        return f"the best {form}" if form else "none"
    names = ", ".join(printable(PureWindowsPath(path).name) for path in source.paths)
    marked = f", with {counted(len(source.zones), 'marked region')}" if source.zones else ""
    return (names if source.trusted else source.title) + marked


def criteria_in_words(recipe: Recipe) -> str:
    return f"Limits: {limits_in_words(recipe.tolerances)}. Nominal: {nominal_in_words(recipe)}."


def scope(findings: "Findings") -> str:
    """What the verdict covers."""
    return " ".join(scope_sentences(findings))


def scope_sentences(findings: "Findings") -> list[str]:
    reach, unit, fit = findings.scope, findings.unit, findings.result.fit
    sentences = [verified(reach, findings.tolerances, unit)]
    if reach.depth and reach.width:
        sentences.append(f"That holds for defects at least {with_unit(reach.narrowest, unit)} wide.")
        if isfinite(reach.width):
            sentences.append(
                f"Anything over {with_unit(reach.width, unit)} wide is taken as the part's shape."
            )
        elif fit and fit.covered < reach.assessed:
            sentences.append("Outside the nominal, wide defects may not show.")
    return sentences


def smallest_limit(findings: "Findings") -> str:
    """The one figure for what the scan can verify."""
    return with_unit(findings.scope.depth, findings.unit) if findings.scope.depth else "none"


def taken_for_granted(findings: "Findings") -> list[str]:
    """What one scan cannot tell from damage, or one lot, a sentence each."""
    form, lines = findings.near_form, []
    if features := findings.result.features:
        tallest = with_unit(max(abs(each.height) for each in features), findings.unit)
        lines.append(f"Taken as design: {counted(len(features), 'feature')} up to {tallest} high or deep.")
    if form:
        departure, ideal = (
            with_unit(form.departure, findings.unit),
            "flat" if form.name == "plane" else "round",
        )
        lines.append(f"The part is {departure} out of {ideal}, which is not judged.")
    return lines + caveats(findings)


def caveats(findings: "Findings") -> list[str]:
    """About a nominal that is less than it seems."""
    nominal, lines = findings.edits.nominal, []
    if nominal and not nominal.trusted:
        lines.append(SHARED_DAMAGE)
    elif nominal and not findings.result.fit:
        lines.append(ITSELF)
    return lines


def assumptions(findings: "Findings", readings: Mapping[int, "Reading"]) -> list[str]:
    """What a pass rests on, a sentence each."""
    states = Counter[str](item.state for item in findings.items)
    conditional = {
        f"Undecided, but too shallow to fail: {counted(states['suspect'], 'suspect')}.": "suspect",
        f"Dismissed by the inspector: {counted(states['dismissed'], 'mark')}.": "dismissed",
    }
    unlimited = (
        f"{each.gauge.title(number)} reads {each.figure(findings.unit)}, but has no limit and does not count."
        for number, each in readings.items()
        if not each.gauge.has_limit and each.gauge.kind != "distance" and each.value is not None
    )
    reviewed = (text for text, state in conditional.items() if states[state])
    return [scope(findings), *taken_for_granted(findings), *reviewed, *unlimited]


def compared(fit: Fit, unit: str | None) -> str:
    """How the scan lies on its nominal or form."""
    across = f", {with_unit(fit.diameter, unit, 5)} in diameter" if fit.diameter else ""
    outside = f" {percent(1 - fit.covered)} of the scan has no nominal." * (fit.covered < ALL_COVERED)
    typical = with_unit(fit.deviation, unit)
    return f"Compared with {fit.title}{across}. Sound surface scatters by {typical} about it.{outside}"


def remarks(scan: Scan, findings: "Findings") -> list[str]:
    """Everything that qualifies the findings, a sentence each."""
    result, edits = findings.result, findings.edits
    by_hand = ("painted", edits.painted), ("erased", edits.erased), ("in dismissed regions", edits.rejected)
    corrections = ", ".join(f"{len(points):,} {how}" for how, points in by_hand if points)
    left_out = int((findings.excluded & ~result.table).sum())
    excluded = f"{counted(left_out, 'point')} ({left_out / len(scan):.0%} of the scan)"
    widest_gap = with_unit(result.gaps[0].width, findings.unit) if result.gaps else ""
    strays = int(result.strays.sum())
    design = sum(zone.kind == "design" for zone in edits.nominal.zones) if edits.nominal else 0
    conditional = {
        compared(result.fit, findings.unit) if result.fit else "": result.fit,
        ITSELF: edits.nominal and not result.fit,
        f"Accepted as design on the nominal, up to a set depth: {counted(design, 'region')}.": design
        and result.fit,
        "The scan's unit is unknown, so lengths are in the file's own units.": findings.unit is None,
        f"Excluded, and not counted in the share assessed: {excluded}.": left_out,
        "The pass does not cover the surface that was not assessed.": (
            findings.verdict.outcome == "pass" and findings.scope.assessed < 1
        ),
        f"The scan has {counted(len(result.gaps), 'gap')}, up to {widest_gap} wide.": result.gaps,
        f"Left out as belonging to no surface: {counted(strays, 'stray point')}.": strays,
        "A measure marked ≥ is a lower bound: the defect could be measured only in part.": any(
            defect.at_least for defect in result.defects
        ),
        f"Points labelled manually: {corrections}.": corrections,
        f"Left out as too small to report: {counted(findings.too_small, 'mark')}.": findings.too_small,
        "The outside is not known, so dents and bumps may be swapped.": (
            result.defects and not result.facts.outside_known
        ),
    }
    own = (text for text, applies in conditional.items() if applies)
    return list(dict.fromkeys([*scan.notices, *findings.notices, *own]))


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
