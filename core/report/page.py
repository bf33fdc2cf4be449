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
    Terms,
)
from rakelight.core.report.figures import svg
from rakelight.core.report.illustrations import Illustrations
from rakelight.core.report.rendering import REPORT_SUFFIXES, render
from rakelight.core.report.sensitivity_page import sensitivity_blocks
from rakelight.core.scan import Scan

__all__ = ["REPORT_SUFFIXES", "write_report"]

MOST_PICTURED = 10
"""Of what fails or is in doubt, this many get a close-up and a section: two pages. The tables list all."""
MEANINGS = {
    "pass": "The part meets every limit.",
    "fail": "The part is out of tolerance.",
    "inconclusive": "The part can be neither accepted nor rejected yet.",
}
ALONE = "Its own surrounding surface. No CAD model or good part was used."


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
    details = record.changed(part="", serial="", company="").details
    blocks: list[Block] = [Facts(details)] if details else []
    blocks += [_verdict(findings, difference, shown.readings), _terms(findings), _headline(findings)]
    progress("Drawing the part", 0)
    blocks += [*shown.overview(), *listings.dismissed(findings)]
    if signed and difference:
        blocks += listings.as_signed(signed, findings)
    blocks += listings.everything(findings, {item.number for item in shown.pictured})
    said = [] if wording.reasons(findings) else wording.caveats(findings)
    said += [wording.compared(findings.result.fit, findings.unit)] if findings.result.fit else []
    remarks = [
        text
        for text in wording.remarks(scan, findings)
        if text not in said and not wording.ROUTINE.search(text)
    ]
    if remarks or notes.strip():
        blocks += [Heading("Notes"), *[Paragraph(notes.strip())] * bool(notes.strip()), Bullets(remarks)]
    progress("Drawing the map", 0.35)
    blocks += [*shown.deviations(), *shown.gauges(), *shown.details(progress)]
    blocks += sensitivity_blocks(sensitivity, findings.unit) if sensitivity else []
    blocks += _provenance(scan, source, findings)
    if signed and not difference:
        blocks.append(Signature({"Signed by": signed.by, "Date": signed.time, "Signature": ""}))
    else:
        blocks.append(Signature(dict.fromkeys(("Inspected by", "Date", "Signature"), "")))
    footer = f"{date}, scan {source.sha256[:12]}{', not as signed' if difference else ''}"
    progress("Laying out the report", 0.95)
    issued = [date, f"Rakelight {version('rakelight')}"]
    title = ", ".join(
        filter(None, (record.part or source.title, record.serial and f"serial {record.serial}"))
    )
    logo = record.logo and svg("logo", record.logo)
    return render(
        path, Report("Surface inspection report", title, issued, footer, blocks, record.company, logo)
    )


def _verdict(findings: Findings, difference: str | None, readings: dict[int, Reading]) -> Banner:
    outcome = findings.verdict.outcome
    warning = " ".join(filter(None, (findings.record.dissent(outcome), difference)))
    tone = "inconclusive" if difference and outcome == "pass" else outcome
    points = [each.text for each in wording.reasons(findings)] or wording.assumptions(findings, readings)
    return Banner(tone, outcome.upper(), MEANINGS[outcome], warning, points)


def _terms(findings: Findings) -> Terms:
    """What the part was judged by."""
    unit, fit = findings.unit, findings.result.fit
    limits = [f"{title} {value}" for title, value in wording.limits_stated(findings.tolerances, unit).items()]
    limits *= findings.tolerances.are_set
    limits += [
        f"{each.gauge.title(n)} {wording.gauge_limits(each.gauge, unit)}"
        for n, each in findings.readings.items()
    ]
    against = wording.compared(fit, unit).removeprefix("Compared with ") if fit else ALONE
    terms = {"Limits": "; ".join(limits) or "None", "Compared with": against}
    reasons = findings.verdict.reasons
    capability = " ".join(each for each in wording.scope_sentences(findings) if each not in reasons)
    return Terms(terms | {"Capability": capability} if capability and reasons else terms)


def _headline(findings: Findings) -> Facts:
    result, unit = findings.result, findings.unit
    deepest = max(result.defects, key=lambda defect: defect.depth, default=None)
    entries = {
        "Defects": f"{len(result.defects):,}",
        "Suspects": f"{len(result.suspects):,}",
        "Deepest defect": f"{wording.measures(deepest, unit)['depth']} {shown_unit(unit)[0]}"
        if deepest
        else "–",
        "Surface assessed": percent(findings.assessed_share),
        "Smallest verifiable depth limit": wording.smallest_limit(findings),
    }
    return Facts(entries, large=True)


def _provenance(scan: Scan, source: Source, findings: Findings) -> list[Block]:
    """Files go by their names, since their folders may be private."""
    result, unit, nominal = findings.result, findings.unit, findings.edits.nominal
    facts = {
        "Points": f"{len(scan):,}",
        "Invalid points": f"{scan.skipped:,}",
        "Unit": unit or "unknown",
        "Spacing": with_unit(result.facts.spacing, unit),
        "Noise": with_unit(result.facts.noise, unit),
    }
    read = wording.labelled(source.read.model_dump(exclude_defaults=True, exclude={"unit"}))
    settings = wording.settings_used(findings)
    files = [f"Scan: {source.title}\nSHA-256 {source.sha256}"]
    for part in nominal.parts if nominal and result.fit else ():
        files.append(f"Nominal: {PureWindowsPath(part.path).name}\nSHA-256 {part.sha256 or 'not noted'}")
    return [
        Lists({"Scan": facts, "Settings": settings | read}),
        Paragraph("\n".join(files), quiet=True),
    ]
