"""What a person adds for the report: whose part it is, the gauges, and the findings as they were signed."""

import math
from typing import Self

from pydantic import Field

from rakelight.core.inspection.judging.scope import Tested
from rakelight.core.inspection.judging.verdicts import Outcome
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.storing.true_labels import TrueLabels
from rakelight.core.settings import Checked
from rakelight.core.support.arrays import Vector

DETAILS = {
    "part": "Part",
    "serial": "Serial number",
    "revision": "Drawing revision",
    "order": "Order",
    "company": "Company",
    "operator": "Operator",
    "scanner": "Scanner",
    "date": "Date of scan",
}
SAME_MEASURE = 0.005
"""Measures that differ by less than this share are the same: computers differ in the last digits."""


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
    """None of it changes what is found, and only the gauges' limits and the test change the verdict."""

    part: str = ""
    serial: str = ""
    revision: str = ""
    order: str = ""
    company: str = ""
    logo: str = Field("", pattern=r"^(data:image/png;base64,[A-Za-z0-9+/=]+)?$")
    operator: str = ""
    scanner: str = ""
    date: str = ""
    gauges: tuple[Gauge, ...] = ()
    without_form: bool = False
    """Whether sections show heights above the reference."""
    colour_range: float | None = Field(None, gt=0)
    """The deviation that has full colour, in the scan's unit, or None for the automatic one."""
    signed: tuple[Snapshot, ...] = ()
    """Oldest first. Signing again adds one."""
    true_labels: TrueLabels | None = None
    tested: Tested | None = None

    @property
    def details(self) -> dict[str, str]:
        """Those that are filled in, by title."""
        return {title: text for name, title in DETAILS.items() if (text := getattr(self, name).strip())}

    @property
    def limited(self) -> dict[int, Gauge]:
        """The gauges that count in the verdict, by number. They are reported, ticked or not."""
        numbered = enumerate(self.gauges, 1)
        return {number: each.changed(reported=True) for number, each in numbered if each.has_limit}

    @property
    def named_rows(self) -> list[int]:
        return [row for gauge in self.gauges for row in (gauge.start, gauge.end)]

    def dissent(self, verdict: str) -> str | None:
        """One sentence if the last signature is under another verdict."""
        if not self.signed or (last := self.signed[-1]).verdict == verdict:
            return None
        return f"{last.by} signed “{last.verdict}” on {last.time}, but the verdict is now “{verdict}”."

    def carried_over(self, same_design: bool = False) -> Self:
        """What still holds for the next scan at the same bench, or for the next part of the same design."""
        kept = {"company", "logo", "operator", "scanner", *(("part", "revision", "order") * same_design)}
        return type(self)(**self.model_dump(include=kept))
