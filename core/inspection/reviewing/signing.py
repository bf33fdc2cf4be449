"""Freezing findings as plain values, to be saved or signed."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.numbers import time_now
from rakelight.core.inspection.record import KeptDefect, Record, Snapshot

if TYPE_CHECKING:  # The window loads this module before it loads the detector.
    from rakelight.core.inspection.findings import Findings


def snapshot_of(findings: "Findings", by: str = "") -> Snapshot:
    measures = KeptDefect.model_fields.keys() - {"position", "verdict"}
    defects = (
        KeptDefect(
            **{name: getattr(defect, name) for name in measures},
            position=defect.position.tolist(),
            verdict=findings.defect_verdicts[defect.number].outcome,
        )
        for defect in sorted(findings.result.defects, key=lambda defect: defect.number)
    )
    return Snapshot(
        release=version("rakelight"),
        time=time_now(),
        by=by,
        verdict=findings.verdict.outcome,
        reasons=findings.verdict.reasons,
        unit=findings.unit,
        tolerances=findings.tolerances.model_dump(exclude_none=True),
        suspects=len(findings.result.suspects),
        defects=tuple(defects),
        gauges=tuple(reading.gauge for reading in findings.readings.values()) or None,
    )


def sign(record: Record, findings: "Findings") -> Record:
    """The record with one more signature, in its operator's name."""
    if not record.operator.strip():
        raise RakelightError("Enter the operator's name to sign.")
    return record.changed(signed=(*record.signed, snapshot_of(findings, record.operator.strip())))
