"""The inspection report: one HTML file that needs nothing else."""

import os
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined

from rakelight.core.defects.defect import Defect, Section
from rakelight.core.inspection import numbers
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.flat_map import flat_map
from rakelight.core.inspection.gauges import Reading, read_gauge
from rakelight.core.inspection.pipe import axial_profile
from rakelight.core.inspection.record import Snapshot
from rakelight.core.inspection.sections import without_form
from rakelight.core.inspection.source import Source, printable
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.io.atomic import atomic_write
from rakelight.core.progress import Progress, silent
from rakelight.core.report import pictures, wording
from rakelight.core.report.maps import map_picture
from rakelight.core.report.plots import Plot, section_plot
from rakelight.core.report.tables import summary
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan

REPORT_SUFFIXES = (".html", ".htm")
MOST_PICTURED = 100
"""Defects that get a number on the overviews and a section: 25 printed pages. The table lists them all."""


def write_report(
    path: str | os.PathLike[str],
    scan: Scan,
    source: Source,
    findings: Findings,
    notes: str = "",
    *,
    progress: Progress = silent,
) -> None:
    result, record, unit = findings.result, findings.record, findings.unit
    symbol, factor = numbers.shown_unit(unit)
    listed = [item for item in findings.items if item.is_defect or item.state == "suspect"]
    pictured = sorted(listed, key=lambda item: (item.outcome != "fail", not item.is_defect, -item.depth))
    pictured = sorted(pictured[:MOST_PICTURED], key=lambda item: item.number)
    progress("Drawing the part", 0)
    overviews = pictures.overviews(scan.points, result, findings.excluded, pictured)
    progress("Drawing the map", 0.35)
    flat = map_picture(flat_map(scan.points, findings), findings, {item.number for item in pictured}, factor)
    details = {}
    for done, item in enumerate(pictured):
        progress("Drawing defects", 0.5 + 0.5 * done / len(pictured))
        if item.defect:
            details[item.number] = _details(item.defect, scan, findings)
    readings = {
        n: read_gauge(gauge, scan.points, result)
        for n, gauge in enumerate(record.gauges, 1)
        if gauge.reported
    }
    signed = record.signed[-1] if record.signed else None

    page = (
        _environment()
        .get_template("report.html")
        .render(
            summary(scan, source, findings),
            findings=findings,
            style=_resource("report.css"),
            title=source.title,
            date=numbers.time_now(),
            notes=notes.strip(),
            symbol=symbol,
            factor=factor,
            measures={defect.number: wording.measures(defect, unit) for defect in result.defects},
            on_pipe={
                defect.number: wording.pipe_measures(findings.on_pipe[defect.number], defect, unit)
                for defect in result.defects
                if findings.pipe
            },
            judged=findings.tolerances.are_set,
            verdicts=findings.defect_verdicts,
            limits=_limits(findings.tolerances, symbol),
            overviews=overviews,
            flat_map=flat,
            axial_plot=section_plot(axial_profile(scan.points, findings.pipe, result), factor)
            if findings.pipe
            else None,
            details=details,
            gauges={n: (reading, _gauge_plot(reading, findings)) for n, reading in readings.items()},
            groups=wording.design_groups(findings),
            signed=signed,
            difference=signed and signed.difference(Snapshot.of(findings)),
            colours=pictures.COLOURS,
            badge=pictures.BADGE,
            page_width=pictures.OVERVIEW[0],
            settings=wording.settings_used(findings)
            | wording.labelled(source.read.model_dump(exclude_defaults=True, exclude={"unit"})),
            tolerances=wording.limits_stated(findings.tolerances),
        )
    )
    with atomic_write(path) as temporary:
        temporary.write_text(printable(page), encoding="utf-8")


def _details(
    defect: Defect, scan: Scan, findings: Findings
) -> tuple[pictures.Picture, Plot | None, Plot | None]:
    """Its close-up, its section and, on a pipe, its greatest depth along the axis."""
    place, factor = findings.on_pipe.get(defect.number), numbers.shown_unit(findings.unit)[1]
    axial = section_plot(place.profile, factor) if place else None
    return pictures.close_up(scan.points, findings.result, defect), _plot(defect.section, findings), axial


def _gauge_plot(reading: Reading, findings: Findings) -> Plot | None:
    return _plot(reading.section, findings) if reading.section else None


def _plot(section: Section, findings: Findings) -> Plot | None:
    shown = without_form(section) if findings.record.without_form else section
    return section_plot(shown, numbers.shown_unit(findings.unit)[1])


def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_resource),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        name: getattr(numbers, name) for name in ("figure", "with_unit", "percent", "coordinates")
    }
    return environment


def _resource(name: str) -> str:
    return files("rakelight.resources").joinpath(name).read_text(encoding="utf-8")


def _limits(tolerances: Tolerances, symbol: str) -> dict[str, str]:
    """To stand under the table's headings, by measure and in its unit, unless they differ by kind."""
    limits = dict.fromkeys(wording.MEASURES, "")
    if any(each.stated != tolerances.stated for each in tolerances.every_kind):
        return limits
    if tolerances.min_width_to_depth is not None:
        limits["width_to_depth"] = f"≥ {tolerances.min_width_to_depth:g}"
    largest = tolerances.max_depth_mm, tolerances.max_length_mm, tolerances.max_area_mm2
    for name, limit in zip(("depth", "length", "area"), largest, strict=True):
        if limit is not None and symbol in MILLIMETRES_PER_UNIT:
            limits[name] = f"≤ {limit / MILLIMETRES_PER_UNIT[symbol] ** wording.MEASURES[name]:,.6g}"
    return limits
