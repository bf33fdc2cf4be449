"""What a person adds for the report: whose part it is, the gauges, and the findings as they were signed."""

import math
from importlib.metadata import version
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.edits import Vector
from rakelight.core.inspection.numbers import time_now
from rakelight.core.inspection.verdicts import Outcome
from rakelight.core.settings import Checked

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings

GaugeKind = Literal["straightedge", "section", "distance"]

DETAILS = {
    "part": "Part",
    "serial": "Serial number",
    "operator": "Operator",
    "scanner": "Scanner",
    "date": "Date of scan",
}
SAME_MEASURE = 0.005
"""Measures that differ by less than this share are the same: computers differ in the last digits."""


class Gauge(Checked):
    """Laid between two points of the scan."""

    kind: GaugeKind
    start: int
    end: int
    reported: bool = True
    limit_mm: float | None = Field(None, ge=0)
    """A gauge that reads more fails the part."""

    def title(self, number: int) -> str:
        return f"{self.kind.capitalize()} {number}"


class KeptDefect(Checked):
    number: int
    kind: str
    depth: float
    length: float
    width: float
    area: float
    at_least: bool
    position: Vector
    verdict: Outcome

    def matches(self, other: Self) -> bool:
        sizes = ((getattr(self, name), getattr(other, name)) for name in ("depth", "length", "width", "area"))
        words = ("number", "kind", "at_least", "verdict")
        return all(getattr(self, name) == getattr(other, name) for name in words) and all(
            math.isclose(*pair, rel_tol=SAME_MEASURE) for pair in sizes
        )


class Snapshot(Checked):
    """Findings as plain values, which no later release can change. Lengths are in `unit`."""

    release: str
    time: str
    by: str = ""
    """Who signed them, if anybody did."""
    verdict: Outcome
    reasons: tuple[str, ...]
    unit: str | None = None
    tolerances: dict[str, object] = Field(default_factory=dict)
    suspects: int
    defects: tuple[KeptDefect, ...]
    gauges: tuple[Gauge, ...] | None = None
    """Those that have a limit, if any has."""

    @classmethod
    def of(cls, findings: "Findings", by: str = "") -> Self:
        measures = KeptDefect.model_fields.keys() - {"position", "verdict"}
        defects = (
            KeptDefect(
                **{name: getattr(defect, name) for name in measures},
                position=defect.position.tolist(),
                verdict=findings.defect_verdicts[defect.number].outcome,
            )
            for defect in sorted(findings.result.defects, key=lambda defect: defect.number)
        )
        return cls(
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

    def difference(self, now: Self) -> str | None:
        """One sentence if `now` are other findings, or are judged by other limits."""
        whole = ("verdict", "unit", "tolerances", "suspects", "gauges")
        same = len(self.defects) == len(now.defects) and all(
            map(KeptDefect.matches, self.defects, now.defects)
        )
        if same and all(getattr(self, name) == getattr(now, name) for name in whole):
            return None
        kept = f"signed by {self.by}" if self.by else "saved"
        if self.release == now.release:
            return f"The findings or their limits differ from those {kept} on {self.time}."
        return f"Rakelight {now.release} finds otherwise than was {kept} on {self.time} with {self.release}."


class Record(Checked):
    """None of it changes what is found, and only the gauges' limits change the verdict."""

    part: str = ""
    serial: str = ""
    operator: str = ""
    scanner: str = ""
    date: str = ""
    gauges: tuple[Gauge, ...] = ()
    without_form: bool = False
    """Whether sections show heights above the reference."""
    colour_range: float | None = Field(None, gt=0)
    """The deviation that has full colour, in the scan's unit, or None to reach the deepest defect."""
    signed: tuple[Snapshot, ...] = ()
    """Oldest first. Signing again adds one."""

    @property
    def details(self) -> dict[str, str]:
        """Those that are filled in, by title."""
        return {title: text for name, title in DETAILS.items() if (text := getattr(self, name).strip())}

    @property
    def limited(self) -> dict[int, Gauge]:
        """The gauges that count in the verdict, by number. They are reported, ticked or not."""
        numbered = enumerate(self.gauges, 1)
        return {number: each.changed(reported=True) for number, each in numbered if each.limit_mm is not None}

    @property
    def named_rows(self) -> list[int]:
        return [row for gauge in self.gauges for row in (gauge.start, gauge.end)]

    def dissent(self, verdict: str) -> str | None:
        """One sentence if the last signature is under another verdict."""
        if not self.signed or (last := self.signed[-1]).verdict == verdict:
            return None
        return f"{last.by} signed “{last.verdict}” on {last.time}, but the verdict is now “{verdict}”."

    def sign(self, findings: "Findings") -> Self:
        if not self.operator.strip():
            raise RakelightError("Enter the operator's name to sign.")
        return self.changed(signed=(*self.signed, Snapshot.of(findings, self.operator.strip())))

    def carried_over(self) -> Self:
        """What still holds for the next scan at the same bench."""
        return type(self)(operator=self.operator, scanner=self.scanner)
