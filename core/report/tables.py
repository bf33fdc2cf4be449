"""Findings as plain values, and as CSV and JSON files."""

import csv
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from rakelight.core.defects.defect import Defect, Gap
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.judging.items import Item, State
from rakelight.core.inspection.measuring.pipe import clock
from rakelight.core.inspection.record import DETAILS
from rakelight.core.inspection.reviewing.signing import snapshot_of
from rakelight.core.inspection.source import Source, printable
from rakelight.core.io.atomic import atomic_write
from rakelight.core.io.spreadsheet import as_text
from rakelight.core.report.wording import MEASURES, design_groups, remarks, scope
from rakelight.core.scan import Scan

TABLE_SUFFIXES = (".csv", ".json")
COLUMNS = (
    *("number", "kind", *MEASURES, "x", "y", "z", "unit", "points"),
    *("manual", "verdict", "reason", "at_least", "confirmed", "comment", "uncertainty"),
)
PIPE_COLUMNS = ("axial", "clock", "axial_extent", "circumferential_extent", "depth_share")


def defect_rows(findings: Findings) -> list[dict[str, Any]]:
    """One for each defect, in the scan's unit, with the keys of `COLUMNS` and on a pipe `PIPE_COLUMNS`."""
    items = {item.defect: item for item in findings.items}
    return [_row(defect, items[defect], findings) for defect in findings.result.defects]


def _row(defect: Defect, item: Item, findings: Findings) -> dict[str, Any]:
    verdict, place = findings.defect_verdicts[defect.number], findings.on_pipe.get(defect.number)
    row = {
        "number": int(defect.number),
        "kind": defect.kind,
        **{name: float(getattr(defect, name)) for name in MEASURES},
        **_place(defect),
        "unit": findings.unit,
        "points": len(defect.indices),
        "manual": defect.number in findings.corrected,
        "verdict": verdict.outcome,
        "reason": verdict.reason,
        "at_least": bool(defect.at_least),
        "confirmed": item.state == "confirmed",
        "comment": item.comment,
        "uncertainty": float(defect.uncertainty),
    }
    if place:
        row |= {
            name: clock(place.angle) if name == "clock" else getattr(place, name) for name in PIPE_COLUMNS
        }
    return row


def _regions(findings: Findings, state: State) -> list[dict[str, Any]]:
    return [
        {
            "number": item.number,
            "depth": float(item.depth),
            **{
                name: item.defect and float(getattr(item.defect, name))
                for name in ("length", "width", "area")
            },
            "at_least": bool(item.defect and item.defect.at_least),
            **_place(item),
            "points": len(item.indices),
            "verdict": item.outcome,
            "reason": item.reason,
            "comment": item.comment,
        }
        for item in findings.items
        if item.state == state
    ]


def _place(found: Defect | Item | Gap) -> dict[str, float]:
    return dict(zip("xyz", found.position.tolist(), strict=True))


def summary(scan: Scan, source: Source, findings: Findings) -> dict[str, Any]:
    """All but the per-point values, ready for JSON."""
    result, signed = findings.result, findings.record.signed
    return {
        "rakelight": version("rakelight"),
        "scan": printable(source.path or source.title),
        "sha256": source.sha256,
        "unit": findings.unit,
        "verdict": findings.verdict.outcome,
        "reasons": list(findings.verdict.reasons),
        "points": len(scan),
        "skipped_points": int(scan.skipped),
        "excluded_points": int(np.count_nonzero(findings.excluded)),
        "flagged_points": int(np.count_nonzero(result.labels)),
        "manual_points": 0 if result.manual is None else int(np.count_nonzero(result.manual)),
        "assessed_share": findings.assessed_share,
        "covered_share": findings.scope.covered,
        "smallest_limit": findings.scope.depth or None,
        "scope": scope(findings),
        "detectable_depth": float(result.facts.detectable_depth),
        "spacing": float(result.facts.spacing),
        "noise": float(result.facts.noise),
        "outside_known": bool(result.facts.outside_known),
        "too_small_to_report": findings.too_small,
        "notices": remarks(scan, findings),
        "settings": result.settings.model_dump(),
        "tolerances": findings.tolerances.model_dump(),
        "read": source.read.model_dump(),
        "widest": float(result.facts.widest) if np.isfinite(result.facts.widest) else None,
        "nominal": _nominal(findings),
        "stray_points": int(np.count_nonzero(result.strays)),
        "diameter": 2 * findings.pipe.radius if findings.pipe else None,
        "differs_from_signed": bool(signed and signed[-1].difference(snapshot_of(findings))),
        "record": findings.record.model_dump(include=set(DETAILS)),
        "defects": defect_rows(findings),
        "suspects": _regions(findings, "suspect"),
        "dismissed": _regions(findings, "dismissed"),
        "design": list(design_groups(findings).values()),
        "gaps": [{"width": float(gap.width), **_place(gap)} for gap in result.gaps],
    }


def _nominal(findings: Findings) -> dict[str, Any] | None:
    if not (fit := findings.result.fit):
        return None
    parts = findings.edits.nominal.parts if findings.edits.nominal else ()
    return {
        "title": printable(fit.title),
        "files": [{"path": printable(part.path), "sha256": part.sha256} for part in parts],
        "covered_share": fit.covered,
        "deviation": fit.deviation,
        "diameter": fit.diameter,
        "pose": None if fit.pose is None else fit.pose.tolist(),
    }


def write_table(path: str | os.PathLike[str], scan: Scan, source: Source, findings: Findings) -> None:
    """The defect table as CSV, or the whole `summary` as JSON, by the extension."""
    suffix = Path(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise RakelightError(f"A defect table's name must end in {' or '.join(TABLE_SUFFIXES)}.")
    if suffix == ".csv":
        write_csv(path, (*COLUMNS, *(PIPE_COLUMNS if findings.pipe else ())), defect_rows(findings))
    else:
        write_json(path, summary(scan, source, findings))


def write_json(path: str | os.PathLike[str], content: object) -> None:
    with atomic_write(path) as temporary:
        temporary.write_text(json.dumps(content, indent=2) + "\n", encoding="ascii")


def write_csv(
    path: str | os.PathLike[str], columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    """With a byte order mark, without which Excel misreads anything but ASCII."""
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow(columns)
        table.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(printable(value))
    return int(value) if isinstance(value, bool) else value
