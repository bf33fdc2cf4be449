"""The inspection report: one HTML file that needs nothing else."""

import math
import os
from datetime import datetime
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from rakelight.core.inspection import numbers
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.source import Source, printable
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.io.atomic import atomic_write
from rakelight.core.progress import Progress, silent
from rakelight.core.report import pictures, wording
from rakelight.core.report.plots import section_plot
from rakelight.core.report.tables import summary
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan

REPORT_SUFFIXES = (".html", ".htm")
MOST_PICTURED = 100
"""Defects that get a number on the overviews and a section: 25 printed pages. The table lists them all."""
TOLERANCE_UNITS = {"mm": " mm", "mm2": " mm²", "percent": "%"}
"""By the last word of a tolerance's name."""


def write_report(
    path: str | os.PathLike[str],
    scan: Scan,
    source: Source,
    findings: Findings,
    notes: str = "",
    *,
    progress: Progress = silent,
) -> None:
    result, verdicts = findings.result, findings.defect_verdicts
    failed_first = sorted(result.defects, key=lambda defect: verdicts[defect.number].outcome != "fail")
    pictured = sorted(failed_first[:MOST_PICTURED], key=lambda defect: defect.number)
    progress("Drawing the part", 0)
    overviews = pictures.overviews(scan.points, result, findings.edits.excluded.mask(len(scan)), pictured)
    symbol, factor = numbers.shown_unit(findings.unit)
    details = {}
    for done, defect in enumerate(pictured):
        progress("Drawing defects", 0.5 + 0.5 * done / len(pictured))
        plot = section_plot(defect.section, factor)
        details[defect.number] = pictures.close_up(scan.points, result, defect), plot

    page = (
        _environment()
        .from_string(_resource("report.html"))
        .render(
            summary(scan, source, findings),
            style=_resource("report.css"),
            title=source.title,
            date=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %z"),
            notes=notes.strip(),
            symbol=symbol,
            factor=factor,
            measures={defect.number: wording.measures(defect, findings.unit) for defect in result.defects},
            judged=findings.tolerances.are_set,
            verdicts=verdicts,
            limits=_limits(findings.tolerances, symbol),
            overviews=overviews,
            details=details,
            colours=pictures.COLOURS,
            badge=pictures.BADGE,
            page_width=pictures.OVERVIEW[0],
            settings=wording.settings_used(findings)
            | wording.labelled(source.read.model_dump(exclude_defaults=True, exclude={"unit"})),
            tolerances=_tolerances(findings.tolerances),
            decimals=max(0, 1 - math.floor(math.log10(result.facts.spacing))),
        )
    )
    with atomic_write(path) as temporary:
        temporary.write_text(printable(page), encoding="utf-8")


def _environment() -> Environment:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {name: getattr(numbers, name) for name in ("figure", "with_unit", "percent")}
    return environment


def _resource(name: str) -> str:
    return files("rakelight.resources").joinpath(name).read_text(encoding="utf-8")


def _limits(tolerances: Tolerances, symbol: str) -> dict[str, str]:
    """To stand under the table's headings, by measure and in the table's unit."""
    limits = dict.fromkeys(wording.MEASURES, "")
    if tolerances.min_width_to_depth is not None:
        limits["width_to_depth"] = f"≥ {tolerances.min_width_to_depth:g}"
    largest = tolerances.max_depth_mm, tolerances.max_length_mm, tolerances.max_area_mm2
    for name, limit in zip(("depth", "length", "area"), largest, strict=True):
        if limit is not None and symbol in MILLIMETRES_PER_UNIT:
            limits[name] = f"≤ {limit / MILLIMETRES_PER_UNIT[symbol] ** wording.MEASURES[name]:,.6g}"
    return limits


def _tolerances(tolerances: Tolerances) -> dict[str, str]:
    return {
        str(Tolerances.model_fields[name].title): f"{value:g}{TOLERANCE_UNITS.get(name.split('_')[-1], '')}"
        for name, value in tolerances.model_dump(exclude_none=True).items()
    }
