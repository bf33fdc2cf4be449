"""The report of one inspection: what it says, in which order."""

import os
from importlib.metadata import version
from pathlib import PureWindowsPath

from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.sensitivity import Sensitivity
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.measuring.readings import Reading
from rakelight.core.inspection.numbers import percent, shown_unit, time_now, with_unit
from rakelight.core.inspection.reviewing.signing import snapshot_of
from rakelight.core.inspection.source import Source
from rakelight.core.progress import Progress, silent
from rakelight.core.report import listings, wording
from rakelight.core.report.blocks import (
    Banner,
    Block,
    Bullets,
    Facts,
    Heading,
    Lists,
    Paragraph,
    Report,
    Signature,
)
from rakelight.core.report.illustrations import Illustrations
from rakelight.core.report.rendering import REPORT_SUFFIXES, render
from rakelight.core.report.sensitivity_page import sensitivity_blocks
from rakelight.core.scan import Scan

__all__ = ["REPORT_SUFFIXES", "write_report"]

MOST_PICTURED = 10
"""Of what fails or is in doubt, this many get a close-up and a section: two pages. The tables list all."""


def write_report(
    path: str | os.PathLike[str],
    scan: Scan,
    source: Source,
    findings: Findings,
    notes: str = "",
    *,
    sensitivity: Sensitivity | None = None,
    progress: Progress = silent,
) -> tuple[str, ...]:
    """As PDF or HTML, by the extension. Returns what the user should know about the file."""
    record, date = findings.record, time_now()
    if record.limited != {number: reading.gauge for number, reading in findings.readings.items()}:
        raise RakelightError("The verdict does not count these gauges' limits: give the record to `inspect`.")
    signed = record.signed[-1] if record.signed else None
    difference = signed.difference(snapshot_of(findings)) if signed else None
    shown = Illustrations(scan, findings, MOST_PICTURED)
    blocks: list[Block] = [Facts(record.details)] if record.details else []
    blocks += _verdict(findings, difference, shown.readings)
    if signed and difference:
        blocks += listings.as_signed(signed, findings)
    blocks += [_headline(findings), Bullets(wording.remarks(scan, findings))]
    if notes.strip():
        blocks += [Heading("Notes"), Paragraph(notes.strip())]
    progress("Drawing the part", 0)
    blocks += shown.overview()
    blocks += listings.everything(findings, {item.number for item in shown.pictured})
    progress("Drawing the map", 0.35)
    blocks += [*shown.depth_map(), *shown.gauges(), *shown.details(progress)]
    blocks += sensitivity_blocks(sensitivity, findings.unit) if sensitivity else []
    blocks += _provenance(scan, source, findings)
    if signed and not difference:
        blocks.append(Signature({"Signed by": signed.by, "Date": signed.time, "Signature": ""}))
    else:
        blocks.append(Signature(dict.fromkeys(("Inspected by", "Date", "Signature"), "")))
    footer = f"{date}, scan {source.sha256[:12]}{', not as signed' if difference else ''}"
    progress("Laying out the report", 0.95)
    issued = [date, f"Rakelight {version('rakelight')}"]
    return render(path, Report("Surface inspection report", source.title, issued, footer, blocks))


def _verdict(findings: Findings, difference: str | None, readings: dict[int, Reading]) -> list[Block]:
    outcome = findings.verdict.outcome
    reason = findings.verdict.reason or "Every tolerance is met, and enough of the surface was assessed."
    warning = " ".join(filter(None, (findings.record.dissent(outcome), difference)))
    tone = "inconclusive" if difference and outcome == "pass" else outcome
    if outcome == "pass":
        return [Banner(tone, outcome.upper(), reason, warning, wording.assumptions(findings, readings))]
    return [Banner(tone, outcome.upper(), reason, warning), Paragraph(wording.scope(findings))]


def _headline(findings: Findings) -> Facts:
    result, unit = findings.result, findings.unit
    deepest = max(result.defects, key=lambda defect: defect.depth, default=None)
    entries = {
        "Defects": f"{len(result.defects):,}",
        "Suspects": f"{len(result.suspects):,}",
        "Deepest": f"{wording.measures(deepest, unit)['depth']} {shown_unit(unit)[0]}" if deepest else "–",
        "Surface assessed": percent(findings.assessed_share),
        "Detectable from": with_unit(result.facts.detectable_depth, unit) if findings.assessed_share else "–",
    }
    return Facts(entries, large=True)


def _provenance(scan: Scan, source: Source, findings: Findings) -> list[Block]:
    """Files go by their names, since their folders may be private."""
    result, unit, nominal = findings.result, findings.unit, findings.edits.nominal
    facts = {
        "Points": f"{len(scan):,}",
        "Invalid, skipped": f"{scan.skipped:,}",
        "Flagged": f"{int(result.labels.sum()):,}",
        "Unit": unit or "unknown",
        "Spacing": with_unit(result.facts.spacing, unit),
        "Noise": with_unit(result.facts.noise, unit),
    }
    read = wording.labelled(source.read.model_dump(exclude_defaults=True, exclude={"unit"}))
    settings, limits = wording.settings_used(findings), wording.limits_stated(findings.tolerances, unit)
    files = [f"Scan: {source.title}\nSHA-256 {source.sha256}"]
    for part in nominal.parts if nominal and result.fit else ():
        files.append(f"Nominal: {PureWindowsPath(part.path).name}\nSHA-256 {part.sha256 or 'not noted'}")
    return [
        Lists({"Scan": facts, "Settings": settings | read, "Tolerances": limits}),
        Paragraph("\n".join(files), quiet=True),
    ]
